/* Products, quotients and moduli of complex numbers, whose parts stay in pairs of lanes. Also
 * `hypot`, which is such a modulus, `trunc_divide`, `minimum`, `maximum` and `clip`. */
#include "real_kernels.h"

/* The vector of `type` whose lane `lane` is `element`. */
#define LANES_OF(type, element)                                                                    \
    __extension__({                                                                                \
        type made = {0};                                                                           \
        UNROLLED(lane, REAL_LANES) {                                                               \
            made[lane] = (element);                                                                \
        }                                                                                          \
        made;                                                                                      \
    })

/* Each lane is the one at `index` of the vectors `a` and `b`, taken in order. */
#if defined(__clang__)
#define PICKED(a, b, index)                                                                        \
    LANES_OF(vreal, ((index) < REAL_LANES ? (a) : (b))[(index) % REAL_LANES])
#else
#define PICKED(a, b, index) __builtin_shuffle(a, b, LANES_OF(vbits, index))
#endif

#define FINITE ((range){0, INFINITY})

/* Only c64 has a wider dtype to turn to. */
typedef f64 vwide __attribute__((vector_size(REAL_LANES * sizeof(f64))));
#define WIDE(x) __builtin_convertvector(x, vwide)
#define NARROW(x) __builtin_convertvector(x, vreal)

/* A product is a * b_re + swapped * b_im, where b_im is negated in the real lanes. */
typedef struct factors {
    vreal swapped, b_re, b_im;
} factors;

INLINE factors factors_of(vreal a, vreal b) {
    /* NOLINTBEGIN(bugprone-branch-clone): both vectors to pick from are b */
    return (factors){SWAPPED_LANES(a, 1), PICKED(b, b, lane & ~1),
                     flipped_as(PICKED(b, b, lane | 1), LANES_OF(vreal, lane % 2 ? 1 : -1))};
    /* NOLINTEND(bugprone-branch-clone) */
}

INLINE vreal loaded_once(vreal x) {
    return (vreal)held((vu8)x);
}

/* With no fused step, it commutes, and z times its conjugate is real. */
INLINE vreal product(vreal a, vreal b) {
#if VECTOR_BYTES == 32 && REAL_BITS == 32 /* the sum has the signs */
    a = loaded_once(a);
    b = loaded_once(b);
    return _mm256_addsub_ps(a * _mm256_moveldup_ps(b), SWAPPED_LANES(a, 1) * _mm256_movehdup_ps(b));
#else
    factors f = factors_of(a, b);
    return a * f.b_re + f.swapped * f.b_im;
#endif
}

/* A part of c64 that overflows on the way is found again in f64. */
INLINE vreal any_product(vreal a, vreal b) {
    factors f = factors_of(a, b);
    return if_within(FINITE, (vbits)magnitude(product(a, b)), product(a, b),
                     NARROW(WIDE(a) * WIDE(f.b_re) + WIDE(f.swapped) * WIDE(f.b_im)));
}

#define DEFINE_PRODUCT(name, value_of_fixed, b)                                                    \
    DEFINE_LOOP(name, 2, value_of_fixed, REAL_BITS == 64, FINITE,                                  \
                (vbits)magnitude(product(INPUT(0), b)),                                            \
                BY_WIDTH(usual, true) ? product(INPUT(0), b) : any_product(INPUT(0), b))
DEFINE_PRODUCT(complex_multiply, all(0), INPUT(1))
DEFINE_PRODUCT(complex_scale, LANES_OF(vreal, ((const real *)work->in[2])[lane % 2]), fixed)

INLINE vreal norm_of(vreal z) {
    vreal squares = z * z;
    return squares + SWAPPED_LANES(squares, 1);
}

INLINE vreal quotient(vreal a, vreal b) {
    factors f = factors_of(a, b);
    return (a * f.b_re - f.swapped * f.b_im) / norm_of(b);
}

INLINE vreal sum_of_sizes(vreal z) {
    vreal sizes = magnitude(z);
    return sizes + SWAPPED_LANES(sizes, 1);
}

#if REAL_BITS == 32

/* No step overflows or underflows if the norm of the divisor, and the size of a dividend that is
 * not zero, lie here. */
#define SAFE_TO_DIVIDE ((range){0x1p-64, 0x1p64})

INLINE vbits quotient_places(vreal a, vreal b) {
    vreal size = sum_of_sizes(a);
    return later(place_in(SAFE_TO_DIVIDE, norm_of(b)),
                 place_in(SAFE_TO_DIVIDE, size) & (vbits)(size != 0));
}

INLINE vreal any_quotient(vreal a, vreal b) {
    factors f = factors_of(a, b);
    vwide re = WIDE(f.b_re), im = WIDE(f.b_im);
    return if_within(SAFE_TO_DIVIDE, quotient_places(a, b), quotient(a, b),
                     NARROW((WIDE(a) * re - WIDE(f.swapped) * im) / (re * re + im * im)));
}

#else

#define SAFE_TO_DIVIDE ((range){0x1p-500, 0x1p501})

INLINE vbits quotient_places(__attribute__((unused)) vreal a, vreal b) {
    return place_in(SAFE_TO_DIVIDE, sum_of_sizes(b));
}

/* The divisor is brought to where the squares of its parts neither overflow nor vanish. */
INLINE vreal any_quotient(vreal a, vreal b) {
    vreal scale = if_within(SAFE_TO_DIVIDE, quotient_places(a, b), all(1),
                            if_less(sum_of_sizes(b), all(1), all(0x1p600), all(0x1p-600)));
    return quotient(a, b * scale) * scale;
}

#endif

DEFINE_GUARDED(complex_divide, 2, false, SAFE_TO_DIVIDE, quotient_places(INPUT(0), INPUT(1)),
               usual ? quotient(INPUT(0), INPUT(1)) : any_quotient(INPUT(0), INPUT(1)))

/* The parts are scaled by the power of two of the greater, kept to where its inverse is normal. */
INLINE vreal modulus(vreal re, vreal im) {
    const vbits exponent = (vbits)all(INFINITY);
    vu32 power = (vu32)later((vbits)re & exponent, (vbits)im & exponent);
    power = min_u32(max_u32(power, (vu32)all(LEAST_NORMAL)), (vu32)all(1 / LEAST_NORMAL));
    const vreal scale = inverse_power((vreal)power);
    re *= scale;
    im *= scale;
    return root(fused(re, re, im * im)) * (vreal)power;
}

/* `first` is 0 for the real parts of a vector of complex numbers, and 1 for the others. */
INLINE vreal parts_at(const real *numbers, int first) {
    const vreal low = load_reals(numbers), high = load_reals(numbers + REAL_LANES);
    return PICKED(low, high, 2 * lane + first);
}

#define PARTS(first) parts_at(in[0] + 2 * (i + k * REAL_LANES), first)
DEFINE_KERNEL(complex_abs, modulus(PARTS(0), PARTS(1)))

/* An infinity outweighs a NaN. */
INLINE vreal hypot_of(vreal a, vreal b) {
    return chosen((vbits)((magnitude(a) == INFINITY) | (magnitude(b) == INFINITY)), all(INFINITY),
                  modulus(a, b));
}

DEFINE_KERNEL(hypot, hypot_of(INPUT(0), INPUT(1)))

/* Up to here, every integer is a real. */
#define EXACT_QUOTIENTS ((range){0, 2 * FIRST_WITHOUT_FRACTION})

/* A quotient that was rounded away from zero leaves a rest whose sign is not the dividend's. One
 * step back, it truncates as the exact one does. Beyond the usual quotients, the method is that of
 * portable/float_math.c. */
INLINE vreal truncated_quotient(vreal a, vreal b, bool usual) {
    vreal quotient = a / b, rest = flipped_as(fused(-quotient, b, a), a);
    vreal result = truncated((vreal)((vbits)quotient + (vbits)(rest < 0)));
    vreal size = magnitude(quotient), below = (vreal)((vbits)size >> 1 << 1);
    vreal large = if_less(fused((size - below) / 2, magnitude(b), rest), magnitude(b), below, size);
    return usual ? result
                 : if_less(all(EXACT_QUOTIENTS.high), size, signed_as(large, quotient), result);
}

DEFINE_GUARDED(any_trunc_divide, 1, false, EXACT_QUOTIENTS, (vbits)magnitude(INPUT(0) / INPUT(1)),
               truncated_quotient(INPUT(0), INPUT(1), usual))

/* A quotient that is not whole truncates as the exact one does. Whole ones seldom come alone, so
 * from the first a long run goes the other way. */
static void trunc_divide_kernel(const cpu_work *work) {
    enum { GROUP = TOGETHER * REAL_LANES, RUN = 1024 };
    const real *const in[] = {work->in[0], work->in[1]};
    real *out = work->out;
    for (int64_t i = 0, count = work->count; i < count; i += GROUP) {
        vreal results[TOGETHER];
        vbits whole = {0};
        UNROLLED(k, TOGETHER) {
            results[k] = truncated(INPUT(0) / INPUT(1));
            whole |= (vbits)(results[k] == INPUT(0) / INPUT(1));
        }
        if (__builtin_expect(any((vi8)whole), 0)) {
            any_trunc_divide_kernel(&(cpu_work){
                .out = out + i, .in = {in[0] + i, in[1] + i}, .count = cpu_min(RUN, count - i)});
            i += RUN - GROUP;
            continue;
        }
        UNROLLED(k, TOGETHER) {
            store_vector(out + i + k * REAL_LANES, (vu8)results[k]);
        }
    }
}

/* The two orders of a comparison pick different operands only if those are zeros, or one is NaN. */
INLINE vreal greatest(vreal a, vreal b) {
    vreal first = BY_WIDTH(max_f32, max_f64)(a, b), second = BY_WIDTH(max_f32, max_f64)(b, a);
    return (vreal)(((vbits)first & (vbits)second) | (vbits)(first != second));
}

INLINE vreal least(vreal a, vreal b) {
    return (vreal)((vbits)BY_WIDTH(min_f32, min_f64)(a, b) |
                   (vbits)BY_WIDTH(min_f32, min_f64)(b, a));
}

DEFINE_KERNEL(maximum, greatest(loaded_once(INPUT(0)), loaded_once(INPUT(1))))
DEFINE_KERNEL(minimum, least(loaded_once(INPUT(0)), loaded_once(INPUT(1))))

/* The general kernel of `clip` to constants. */
static cpu_kernel any_clip;

/* The comparisons keep x where it is NaN or equals a limit. That is wrong only for zeros of unlike
 * signs. Adding a low limit of +0 mends one case. */
INLINE void clip_simply(const cpu_work *work, real low, real high, bool adds_low) {
    const bool has_low = !(__builtin_constant_p(low) && low == -INFINITY);
    const bool has_high = !(__builtin_constant_p(high) && high == INFINITY);
    const real *in = work->in[0];
    real *out = work->out;
    for (int64_t i = 0, count = work->count; i < count; i += TOGETHER * REAL_LANES) {
        UNROLLED(k, TOGETHER) {
            vreal x = load_reals(in + i + k * REAL_LANES);
            x = has_low ? BY_WIDTH(max_f32, max_f64)(all(low), x) : x;
            x = adds_low ? x + low : x;
            x = has_high ? BY_WIDTH(min_f32, min_f64)(all(high), x) : x;
            store_vector(out + i + k * REAL_LANES, (vu8)x);
        }
    }
}

/* Inlined, its copy of the pointers would stall every call on the stores that advanced them. */
static __attribute__((noinline, cold)) void clip_slowly(const cpu_work *work, real low, real high) {
    const real limits[] = {low, high};
    any_clip(
        &(cpu_work){work->out, {work->in[0], NULL, limits}, work->from, work->to, work->count});
}

INLINE void clip_between(const cpu_work *work, real low, real high) {
    if (isnan(low) || isnan(high) || (high == 0 && signbit(high))) {
        clip_slowly(work, low, high);
    } else if (low == 0) {
        clip_simply(work, low, high, true);
    } else {
        clip_simply(work, low, high, false);
    }
}

static void clip_to(const cpu_work *work) {
    clip_between(work, ((const real *)work->in[2])[0], ((const real *)work->in[2])[1]);
}

static void minimum_by_scalar(const cpu_work *work) {
    clip_between(work, -INFINITY, *(const real *)work->in[2]);
}

static void maximum_by_scalar(const cpu_work *work) {
    clip_between(work, *(const real *)work->in[2], INFINITY);
}

static void fill_arithmetic(cpu_kernels *table) {
    const dt_dtype complex = BY_WIDTH(DT_C64, DT_C128);
    table->op[DT_OP_MULTIPLY][complex] = complex_multiply_kernel;
    cpu_by_scalar[DT_OP_MULTIPLY][complex] = complex_scale_kernel;
    cpu_scalar_first[DT_OP_MULTIPLY][complex] = complex_scale_kernel;
    table->op[DT_OP_DIVIDE][complex] = complex_divide_kernel;
    table->op[DT_OP_ABS][complex] = complex_abs_kernel;
    table->op[DT_OP_HYPOT][REAL_DTYPE] = hypot_kernel;
    table->op[DT_OP_TRUNC_DIVIDE][REAL_DTYPE] = trunc_divide_kernel;
    table->op[DT_OP_MAXIMUM][REAL_DTYPE] = maximum_kernel;
    table->op[DT_OP_MINIMUM][REAL_DTYPE] = minimum_kernel;
    cpu_by_scalar[DT_OP_MINIMUM][REAL_DTYPE] = minimum_by_scalar;
    cpu_scalar_first[DT_OP_MINIMUM][REAL_DTYPE] = minimum_by_scalar;
    cpu_by_scalar[DT_OP_MAXIMUM][REAL_DTYPE] = maximum_by_scalar;
    cpu_scalar_first[DT_OP_MAXIMUM][REAL_DTYPE] = maximum_by_scalar;
    any_clip = table->clip_to[REAL_DTYPE];
    table->clip_to[REAL_DTYPE] = clip_to;
}
