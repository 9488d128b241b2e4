/* `pow`, as e^(y log |x|). The exponent is carried in two reals, since its error is a relative one
 * of the result. So results are within 2 ulp, and a power that is a real comes out exact.
 *
 * The chain of steps is long. Short loops over a chunk let those of several vectors overlap. */
#include "own_functions.h"

enum { POWER_CHUNK = 32 };

/* With s = 2 (m - 1) / (m + 1), log m is s + s^3 (1/12 + s^2 P(s^2)). This is P for |s| <= 0.4. */
/* clang-format off */
#if REAL_BITS == 32
static const real power_series[] = {0.012500122f, 0.0022285671f, 0.00046624456f};
#else
static const real power_series[] = {
    0.012499999999999914, 0.002232142857154476, 0.0004340277771729392, 8.877842541665422e-05,
    1.8779793315720256e-05, 4.071393928336986e-06, 8.844275321086561e-07, 2.397801811417819e-07};
#endif
/* clang-format on */

/* 1/12 less the real nearest to it. */
#define TWELFTH_REST BY_WIDTH(-2.483526865641276e-09, 4.625929269271485e-18)

/* From here on, an exponent is even, and makes 0 or inf of every base but 1 and -1. */
#define HUGE_EXPONENT BY_WIDTH(0x1p32, 0x1p64)

/* With a normal base, such an exponent gives a logarithm that twofold_exp can reduce. */
#define USUAL_EXPONENTS BELOW(BY_WIDTH(0x1p10, 0x1p30))

/* A sum of two reals, of which `low` is a few ulps of `high` at most. */
typedef struct twofold {
    vreal high, low;
} twofold;

/* a * b + c, where the product is less than c or c is 0. */
INLINE twofold exact_fused(vreal a, vreal b, vreal c) {
    vreal high = fused(a, b, c);
    return (twofold){high, fused(a, b, c - high)};
}

INLINE twofold exact_product(vreal a, vreal b) {
    return (twofold){a * b, fused(a, b, -(a * b))};
}

INLINE twofold series_argument(vreal mantissa) {
    vreal f = mantissa - 1, inverse = 2 / (mantissa + 1), s = f * inverse;
    return (twofold){s, fused(s, f * -0.5f, f - s) * inverse};
}

INLINE twofold mantissa_log(twofold s) {
    twofold square = exact_product(s.high, s.high), cube = exact_product(square.high, s.high);
    const vreal z = square.high;
    twofold weight = exact_fused(z, horner(WITH_COUNT(power_series), 0, 1, z), all(1.0 / 12));
    twofold log = exact_fused(cube.high, weight.high, s.high);
    vreal slope = fused(BY_WIDTH(all(0.257), fused(z, all(1.0 / 16), all(0.25))), z, all(1));
    vreal low = fused(cube.high, weight.low + all(TWELFTH_REST), s.low * slope);
    return (twofold){log.high,
                     log.low + fused(fused(square.low, s.high, cube.low), weight.high, low)};
}

/* y log(m 2^exponent) */
INLINE twofold log_of_power(twofold log, vreal exponent, vreal y) {
    vreal high = fused(exponent, all(LN_2), log.high);
    vreal low =
        (fused(exponent, all(LN_2), -high) + log.high) + fused(exponent, all(LN_2_REST), log.low);
    twofold product = exact_product(y, high);
    return (twofold){product.high, fused(y, low, product.low)};
}

/* Where the high part is cut, the low one is cut to less than the margin that is left. */
INLINE twofold within_range(twofold x) {
    return (twofold){at_least(below_overflow(x.high), LEAST_POWER * LN_2),
                     at_least(at_most(x.low, 0.25), -0.25)};
}

INLINE vreal twofold_exp(twofold x) {
    vreal power = rounded_product(x.high, LOG2_E), r = fused(power, all(-LN_2), x.high);
    vreal high = 1 + r;
    vreal low = fused(r * r, polynomial(WITH_COUNT(exp_tail), r), (1 - high) + r);
    return scaled(high + fused(fused(power, all(-LN_2_REST), x.low), high + low, low),
                  HAS_SCALING ? power : at_least(at_most(power, GREATEST_POWER), LEAST_POWER));
}

/* C's special values, and the sign, given the power of |x|. */
INLINE vreal with_special_values(vreal result, vreal x, vreal y) {
    const vreal size = magnitude(x), zero = all(0), half = y * 0.5f;
    const vbits is_edge = (vbits)((size == 0) | (size == INFINITY));
    const vbits is_whole = (vbits)(truncated(y) == y), is_odd = (vbits)(truncated(half) != half);
    vreal direction = if_less(size, all(1), -y, y);
    result =
        chosen(is_edge, if_less(zero, direction, all(INFINITY), at_least(direction, 0)), result);
    result = chosen((vbits)(x < 0) & ~(is_whole | is_edge), all(NAN), result);
    result = (vreal)((vbits)result | (sign_of(x) & is_whole & is_odd));
    return chosen((vbits)((x == 1) | (y == 0)), all(1), result);
}

/* Loops over the vectors `k` of a chunk, `step` at a time. A granule holds whole steps. */
#define EACH_VECTOR()                                                                              \
    ROLLED for (int first = 0; first < count; first += step)                                       \
        _Pragma("GCC unroll 2") for (int k = first, left = step; left > 0; k++, left--)

INLINE void powers_if(real *out, const real *xs, const real *ys, int y_step, int count,
                      bool usual) {
    const int step = usual && VECTOR_BYTES == 64 ? 2 : 1;
    twofold values[POWER_CHUNK];
    vreal exponents[POWER_CHUNK];
    EACH_VECTOR() {
        vreal x = load_reals(xs + k * REAL_LANES);
        parts split = usual ? usual_parts_of(x) : parts_of(magnitude(x));
        values[k] = series_argument(split.mantissa);
        exponents[k] = split.exponent;
    }
    EACH_VECTOR() {
        values[k] = mantissa_log(values[k]);
    }
    EACH_VECTOR() {
        vreal y = load_reals(ys + k * y_step);
        twofold log = log_of_power(values[k], exponents[k],
                                   usual ? y : at_least(at_most(y, HUGE_EXPONENT), -HUGE_EXPONENT));
        values[k] = usual ? log : within_range(log);
    }
    EACH_VECTOR() {
        vreal result = twofold_exp(values[k]);
        if (!usual) {
            result = with_special_values(result, load_reals(xs + k * REAL_LANES),
                                         load_reals(ys + k * y_step));
        }
        store_vector(out + k * REAL_LANES, (vu8)result);
    }
}

/* `y_step` is 0 where the exponents are one vector for all. */
static void powers(real *out, const real *xs, const real *ys, int y_step, int count) {
    vbits x_places = {0}, y_places = {0};
    ROLLED for (int k = 0; k < count; k++) {
        x_places = later(x_places, place_in(NORMAL, load_reals(xs + k * REAL_LANES)));
        y_places = later(y_places, (vbits)magnitude(load_reals(ys + k * y_step)));
    }
    if (all_within(NORMAL, x_places) && all_within(USUAL_EXPONENTS, y_places)) {
        powers_if(out, xs, ys, y_step, count, true);
    } else {
        powers_if(out, xs, ys, y_step, count, false);
    }
}

static void powers_in_chunks(const cpu_work *work, const real *ys, int y_step) {
    const int64_t vectors = (work->count + REAL_LANES - 1) / REAL_LANES;
    for (int64_t k = 0; k < vectors; k += POWER_CHUNK) {
        powers((real *)work->out + k * REAL_LANES, (const real *)work->in[0] + k * REAL_LANES,
               ys + k * y_step, y_step, (int)cpu_min(POWER_CHUNK, vectors - k));
    }
}

static void pow_kernel(const cpu_work *work) {
    powers_in_chunks(work, work->in[1], REAL_LANES);
}

/* These are within 2 ulp too. Only a square of the reciprocal reaches the subnormals. */
DEFINE_KERNEL(cube, INPUT(0) * INPUT(0) * INPUT(0))
DEFINE_KERNEL(inverse_square, (1 / INPUT(0)) * (1 / INPUT(0)))

static void pow_by_scalar(const cpu_work *work) {
    const real y = *(const real *)work->in[2];
    const cpu_kernel simple = y == 1       ? cpu.copy
                              : y == 3     ? cube_kernel
                              : y == -2    ? inverse_square_kernel
                              : y == 0.5f  ? half_power_kernel
                              : y == -0.5f ? inverse_half_power_kernel
                                           : NULL;
    if (simple) {
        simple(work);
        return;
    }
    const vreal ys = all(y);
    powers_in_chunks(work, (const real *)&ys, 0);
}

static void fill_powers(cpu_kernels *table) {
    table->op[DT_OP_POW][REAL_DTYPE] = pow_kernel;
    cpu_by_scalar[DT_OP_POW][REAL_DTYPE] = pow_by_scalar;
}
