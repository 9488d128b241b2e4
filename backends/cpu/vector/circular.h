/* The circular functions and their inverses. Each series is (f(x) - x) / x^3 as a polynomial in
 * x^2, fitted so that the greatest relative error of f is least. That is within 0.4 u. */
#include "functions/functions.h"
#include "functions/libraries.h"
#include "real_kernels.h"

/* sin to 1.585, tan to half of that, asin to 0.5, and atan to 1. */
/* clang-format off */
#if REAL_BITS == 32
static const real pi_parts[] = {3.1415927f, -8.742278e-08f, -3.430249e-15f};
static const real sin_series[] = {-0.1666666f, 0.008333065f, -0.00019809222f, 2.6045336e-06f};
static const real tan_series[] = {
    0.33333132f, 0.13339452f, 0.053356923f, 0.024625404f, 0.0028045771f, 0.009573289f};
static const real asin_series[] = {
    0.16666752f, 0.0749531f, 0.04546902f, 0.024185503f, 0.042157013f};
static const real atan_series[] = {
    -0.33333153f, 0.19993769f, -0.14211023f, 0.1066588f, -0.075519525f, 0.043208793f, -0.01636605f,
    0.0029202239f};
#else
static const real pi_parts[] = {3.141592653589793, 1.2246467991473532e-16, -2.9947698097183397e-33};
static const real sin_series[] = {
    -0.16666666666666666, 0.008333333333333201, -0.00019841269841209454, 2.7557319210913565e-06,
    -2.5052106834820644e-08, 1.6058937123807513e-10, -7.642910397311788e-13, 2.720201940670967e-15};
static const real tan_series[] = {
    0.33333333333332593, 0.1333333333343982, 0.05396825391471143, 0.02186948989348776,
    0.008863215186898853, 0.003592324690030669, 0.00145454324853103, 0.0005959616470711081,
    0.00021975298221335235, 0.00014190321561565397, -3.392220755484724e-05, 9.633960411203663e-05,
    -4.857421628711276e-05, 2.1747726341756398e-05};
static const real asin_series[] = {
    0.16666666666665408, 0.07500000000337026, 0.04464285682836766, 0.030381959134258094,
    0.022371758130029243, 0.017359703435126883, 0.013885249328912802, 0.012169117770500544,
    0.006528388016100546, 0.01952712710802496, -0.01622246384842977, 0.03191104627659158};
static const real atan_series[] = {
    -0.3333333333333186, 0.1999999999975516, -0.1428571427133995, 0.11111110678852285,
    -0.09090901236698423, 0.07692212941710692, -0.06665860431313964, 0.05877308077928067,
    -0.05239234040817737, 0.046739522971603116, -0.04092643571848544, 0.03406789297817821,
    -0.02582689362202281, 0.016978122984885758, -0.009184617831386369, 0.0038560034277569178,
    -0.0011640812227958408, 0.00022302431269951125, -2.0258730427474776e-05};
#endif
/* clang-format on */

#define PI 3.14159265358979323846

/* Three parts of pi reduce these angles, and the rest stays within the range of the series. */
#define MODEST_ANGLES ((range){0, BY_WIDTH(0x1p17, 0x1p44)})

/* x less `turns` times `unit` pi. The first step is exact. */
INLINE vreal reduced_angle(vreal x, vreal turns, f64 unit) {
    UNROLLED(part, 3) {
        x = fused(turns, all(-unit * pi_parts[part]), x);
    }
    return x;
}

/* The sum of an integer and this has the integer's lowest bit. */
#define SHIFT all(1.5 * FIRST_WITHOUT_FRACTION)

INLINE vreal negative_if_odd(vreal shifted) {
    return (vreal)((vbits)shifted << (REAL_BITS - 1));
}

/* Rounding could carry it just past 1. */
INLINE vreal reduced_sin(vreal r) {
    return at_least(at_most(odd_series(WITH_COUNT(sin_series), r, r * r), 1), -1);
}

INLINE vreal modest_sin(vreal x) {
    vreal size = magnitude(x), shifted = fused(size, all(1 / PI), SHIFT);
    vreal result = reduced_sin(reduced_angle(size, shifted - SHIFT, 1));
    return flipped_as(flipped_as(result, negative_if_odd(shifted)), x);
}

/* With n the nearest integer to |x| / pi + 1/2, it is (-1)^n sin(|x| - (n - 1/2) pi). */
INLINE vreal modest_cos(vreal x) {
    vreal size = magnitude(x), shifted = fused(size, all(1 / PI), all(0.5)) + SHIFT;
    vreal result = reduced_sin(reduced_angle(size, shifted - SHIFT - 0.5f, 1));
    return flipped_as(result, negative_if_odd(shifted));
}

INLINE vreal modest_tan(vreal x) {
    vreal size = magnitude(x), shifted = fused(size, all(2 / PI), SHIFT);
    vreal r = reduced_angle(size, shifted - SHIFT, 0.5);
    vreal t = odd_series(WITH_COUNT(tan_series), r, r * r);
    return flipped_as(if_negative(negative_if_odd(shifted), -1 / t, t), x);
}

static cpu_library_function from_library[DT_OP_END];

/* Huge angles go to a library, or else to the scalar loop. Those of f64 always go there, since
 * glibc reduces them with too few bits. */
static __attribute__((noinline)) vreal with_huge_angles(dt_op op, vreal x, vreal results) {
    const vbits is_huge = (vbits)(magnitude(x) >= all(MODEST_ANGLES.high));
    if (from_library[op]) {
        return any((vi8)is_huge) ? chosen(is_huge, ((vreal(*)(vreal))from_library[op])(x), results)
                                 : results;
    }
    const cpu_format *format = cpu_format_of(REAL_DTYPE);
    for (int lane = 0; lane < REAL_LANES; lane++) {
        if (is_huge[lane]) {
            real value = x[lane];
            cpu_plain_functions[op].BY_WIDTH(f32,
                                             f64)(&(cpu_work){&value, {&value}, format, format, 1});
            results[lane] = value;
        }
    }
    return results;
}

#define DEFINE_CIRCULAR(id, name)                                                                  \
    DEFINE_GUARDED(name, 1, false, MODEST_ANGLES, (vbits)magnitude(INPUT(0)),                      \
                   usual ? modest_##name(INPUT(0))                                                 \
                         : with_huge_angles(DT_OP_##id, INPUT(0), modest_##name(INPUT(0))))
DEFINE_CIRCULAR(SIN, sin)
DEFINE_CIRCULAR(COS, cos)
DEFINE_CIRCULAR(TAN, tan)

/* asin |x| up to 0.5, and from there asin(sqrt((1 - |x|) / 2)), which is half of acos |x|. */
INLINE vreal reduced_asin(vreal size) {
    vreal square = if_less(size, all(0.5), size * size, fused(size, all(-0.5), all(0.5)));
    return odd_series(WITH_COUNT(asin_series), if_less(size, all(0.5), size, root(square)), square);
}

INLINE vreal asin_of(vreal x) {
    vreal size = magnitude(x), angle = reduced_asin(size);
    return signed_as(if_less(size, all(0.5), angle, fused(angle, all(-2), all(PI / 2))), x);
}

INLINE vreal acos_of(vreal x) {
    vreal size = magnitude(x), angle = signed_as(reduced_asin(size), x);
    vreal far = fused(angle, all(2), if_less(x, all(0), all(PI), all(0)));
    return if_less(size, all(0.5), all(PI / 2) - angle, far);
}

/* The angle of a point in the first quadrant. `slope` is the lesser coordinate over the greater. */
INLINE vreal first_quadrant(vreal y, vreal x, vreal slope) {
    vreal angle = odd_series(WITH_COUNT(atan_series), slope, slope * slope);
    return if_less(x, y, all(PI / 2) - angle, angle);
}

INLINE vreal atan_of(vreal x) {
    vreal size = magnitude(x);
    return signed_as(first_quadrant(size, all(1), at_most(size, 1) / at_least(size, 1)), x);
}

/* The slope is 0 for two zeros, and 1 for two infinities. A NaN is one of `low` and `high`. */
INLINE vreal atan2_of(vreal a, vreal b) {
    vreal y = magnitude(a), x = magnitude(b);
    vreal low = BY_WIDTH(min_f32, min_f64)(x, y), high = BY_WIDTH(max_f32, max_f64)(y, x);
    vreal slope = if_less(all(LARGEST_REAL), low, at_most(high, 1),
                          low / at_least(high, BY_WIDTH(FLT_TRUE_MIN, DBL_TRUE_MIN)));
    vreal angle = first_quadrant(y, x, slope);
    return signed_as(if_negative(b, all(PI) - angle, angle), a);
}

DEFINE_KERNEL(asin, asin_of(INPUT(0)))
DEFINE_KERNEL(acos, acos_of(INPUT(0)))
DEFINE_KERNEL(atan, atan_of(INPUT(0)))
DEFINE_KERNEL(atan2, atan2_of(INPUT(0), INPUT(1)))

static void fill_circular(cpu_kernels *table) {
    static const struct {
        dt_op op;
        cpu_kernel kernel;
    } rows[] = {{DT_OP_SIN, sin_kernel},    {DT_OP_COS, cos_kernel},   {DT_OP_TAN, tan_kernel},
                {DT_OP_ASIN, asin_kernel},  {DT_OP_ACOS, acos_kernel}, {DT_OP_ATAN, atan_kernel},
                {DT_OP_ATAN2, atan2_kernel}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        table->op[rows[i].op][REAL_DTYPE] = rows[i].kernel;
        from_library[rows[i].op] = cpu_find_in_libraries(rows[i].op, REAL_DTYPE, VECTOR_BYTES);
    }
}
