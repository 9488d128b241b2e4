#include "data.h"

#include "long_rows.h"
#include "products.h"

#include <dtcheck/compute.h>

#include <math.h>
#include <string.h>

/* Values lie around `centre`, less than `reach` away from it. */
typedef struct recipe {
    double centre;
    double reach;
    bool positive;
} recipe;

/* The bell's standard deviation is 0.29 of its reach, so floats look like normalised activations.
 */
static const double float_reach = 4;

/* Wide integers stop here: past what f32 holds exactly, and short of overflowing a sum. */
static const double integer_reach = 0x1p40;

static dt_dtype part_of(dt_dtype dtype) {
    return dt_format_of(dtype)->part;
}

static bool is_unsigned(dt_dtype dtype) {
    return dt_is(part_of(dtype), DT_KIND_UNSIGNED | DT_KIND_SCALE);
}

static void saturate(double *values, int64_t count, dt_dtype dtype, void *elements) {
    dt_call call = dt_call_of(DT_OP_SATURATE_CAST);
    call.dtype = dtype;
    call.in[0] = dt_dense_view(values, DT_F64, 1, &count);
    call.out[0] = dt_dense_view(elements, dtype, 1, &count);
    dt_compute(&call, NULL, NULL);
}

static double largest(dt_dtype dtype) {
    double infinity = INFINITY;
    uint64_t element = 0;
    saturate(&infinity, 1, part_of(dtype), &element);
    return dt_to_double(part_of(dtype), &element);
}

static recipe usual(dt_dtype dtype) {
    bool integer = dt_is(part_of(dtype), DT_INTEGERS);
    return (recipe){0, integer ? fmin(largest(dtype), integer_reach) : float_reach,
                    is_unsigned(dtype)};
}

/* Keeps to half of the target's range, so that no rounding on the way carries a value out of it.
 * Half of the range of i2 would give only zeros, so that gets all that no dtype rounds up to 2. */
static recipe cast_source(dt_dtype from, dt_dtype to) {
    recipe result = usual(from);
    if (dt_is(to, DT_INTEGERS)) {
        result.reach = fmin(largest(from), integer_reach);
    }
    if (to != DT_BOOL) {
        result.reach = fmin(result.reach, fmax(largest(to) / 2, 1.45));
    }
    result.positive |= from == DT_BOOL ? dt_is(to, DT_KIND_SCALE) : is_unsigned(to);
    return result;
}

/* The scale and zero point that spread the usual floats over the codes. */
static recipe quantization_parameter(dt_dtype codes, int index) {
    double zero_point = is_unsigned(codes) ? ceil(largest(codes) / 2) : 0;
    double scale = float_reach / (largest(codes) - zero_point);
    return index == 1 ? (recipe){scale, scale / 4, true} : (recipe){zero_point, 0, false};
}

/* The scale that brings an operand of a product to the usual floats. Its reach spans more than a
 * factor of two, so that scales of f8e8m0 differ too. */
static recipe product_scale(const dt_call *call, int operand) {
    if (operand == 0 && bench_is_weight_only(call)) {
        return (recipe){1, 0, true};
    }
    double scale = float_reach / usual(call->in[operand].dtype).reach;
    return (recipe){scale, 0.75 * scale, true};
}

/* Limits that never cross, and that leave about half of the usual values as they are. */
static recipe clip_limit(recipe x, bool is_high) {
    double centre = is_high ? x.reach / 4 : x.positive ? x.reach / 16 : -x.reach / 4;
    return (recipe){centre, x.reach / 16, x.positive};
}

static recipe recipe_for(const dt_call *call, int index) {
    dt_dtype dtype = call->in[index].dtype;
    recipe result = usual(dtype);
    switch (dt_operation_of(call->op)->form) {
    case DT_FORM_CAST:
    case DT_FORM_STOCHASTIC:
        return cast_source(dtype, call->dtype);
    case DT_FORM_QUANTIZE:
        return index > 0 ? quantization_parameter(call->dtype, index) : result;
    case DT_FORM_DEQUANTIZE:
        return index > 0 ? quantization_parameter(call->in[0].dtype, index) : result;
    case DT_FORM_SCALED_MATMUL:
        return index > 1 ? product_scale(call, index - 2) : result;
    case DT_FORM_NVFP4_QUANTIZE:
        return index > 0
                   ? (recipe){float_reach / (largest(DT_F8E4M3FN) * largest(DT_F4E2M1)), 0, true}
                   : result;
    case DT_FORM_NVFP4:
        result.positive = index > 0;
        return result;
    default:
        break;
    }
    switch (call->op) {
    case DT_OP_SQRT:
    case DT_OP_RSQRT:
    case DT_OP_LOG:
    case DT_OP_LOG2:
    case DT_OP_LOG10:
    case DT_OP_LOG1P:
        result.positive = dtype != DT_BOOL;
        return result;
    case DT_OP_ASIN:
    case DT_OP_ACOS:
    case DT_OP_ATANH:
        return (recipe){0, 0.9, false};
    case DT_OP_ACOSH:
        return (recipe){3, 2, true};
    case DT_OP_CLIP:
        return index > 0 ? clip_limit(result, index == 2) : result;
    case DT_OP_PROD:
        return dt_is(dtype, DT_FLOATS) ? (recipe){1, 0.1, true} : result;
    case DT_OP_POW:
        return (recipe){0, fmin(result.reach, index == 0 ? 10 : 3), true};
    case DT_OP_DIVIDE:
    case DT_OP_FLOOR_DIVIDE:
    case DT_OP_REMAINDER:
    case DT_OP_TRUNC_DIVIDE:
    case DT_OP_FMOD:
        result.reach = index == 1 ? fmin(result.reach, 100) : result.reach;
        result.positive |= index == 1 && dtype == DT_BOOL;
        result.positive |= index == 0 && dtype == DT_I2; /* -2 / -1 overflows */
        return result;
    case DT_OP_BITWISE_LEFT_SHIFT:
    case DT_OP_BITWISE_RIGHT_SHIFT:
        return index == 1 ? (recipe){0, dt_format_of(dtype)->bits - 1, true} : result;
    default:
        return result;
    }
}

/* A linear congruential generator with Knuth's MMIX constants. Its top bits are the good ones. */
static uint64_t next_random(uint64_t *state) {
    return *state = *state * 6364136223846793005u + 1442695040888963407u;
}

/* Within (-1, 1): the mean of four uniform numbers, which is close to normal. */
static double bell(uint64_t *state) {
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        sum += (double)(next_random(state) >> 11) * 0x1p-53;
    }
    return sum / 2 - 1;
}

/* A value that rounded to zero is replaced by the last one that did not. */
static void replace_zeros(dt_dtype dtype, char *elements, int64_t count) {
    int size = dt_size(dtype);
    double one = 1;
    uint64_t last = 0;
    saturate(&one, 1, dtype, &last);
    for (char *element = elements; element < elements + count * size; element += size) {
        if (dt_to_double(dtype, element) == 0) {
            memcpy(element, &last, size);
        }
        memcpy(&last, element, size);
    }
}

enum { MOST_PARTS = 2 * BENCH_PERIOD };

/* A product must not come to zero, nor overflow in any order. So integers are odd. Small floats
 * have no values close enough to 1, and in a long row no float does: they are 1 or -1 but for a
 * few. */
static double as_factor(dt_dtype dtype, double value, int64_t index, int64_t terms) {
    if (dt_is(dtype, DT_INTEGERS)) {
        return 2 * floor(value / 2) + 1;
    }
    if (terms > BENCH_LONG_ROW) {
        return copysign((index + 1) % (terms / 3) == 0 ? 1.5 : 1, value - 1);
    }
    return dt_is(dtype, DT_KIND_SMALL_FLOAT) ? copysign(index % 2039 == 0 ? 1.5 : 1, value - 1)
                                             : value;
}

/* A bell within a 2-bit integer would truncate to 0 nearly everywhere. This gives each of the three
 * other values a third of the bell. */
static double as_two_bits(dt_dtype dtype, double share) {
    static const double values[2][3] = {{-2, -1, 1}, {1, 2, 3}};
    return values[is_unsigned(dtype)][(share > -0.13) + (share > 0.13)];
}

/* `factors` is how many of them a product has, or 0. */
static void generate(dt_dtype dtype, recipe wanted, int64_t factors, uint64_t seed,
                     void *elements) {
    static double values[MOST_PARTS];
    dt_dtype part = part_of(dtype);
    int64_t count = BENCH_PERIOD * (dt_is(dtype, DT_KIND_COMPLEX) ? 2 : 1);
    bool fills_two_bits = dt_format_of(dtype)->bits == 2 && wanted.centre == 0 &&
                          wanted.reach >= largest(dtype) && wanted.positive == is_unsigned(dtype);
    for (int64_t i = 0; i < count; i++) {
        double share = bell(&seed), offset = wanted.reach * share;
        double value = wanted.positive ? fabs(wanted.centre + offset) : wanted.centre + offset;
        value = fills_two_bits ? as_two_bits(dtype, share) : value;
        values[i] = dtype == DT_BOOL ? value > 0
                    : factors        ? as_factor(dtype, value, i, factors)
                                     : value;
    }
    saturate(values, count, part, elements);
    if (dtype != DT_BOOL && wanted.reach > 0) {
        replace_zeros(part, elements, count);
    }
}

static bool holds_blocks(const dt_call *call, int index) {
    return dt_role_of(call->op, index) == DT_ROLE_BLOCKS;
}

/* The bytes of the whole blocks that fit in a period. */
static int64_t period_of_blocks(dt_block_format format) {
    return bench_blocks_in(BENCH_PERIOD, dt_block_of(format)->bytes) * dt_block_of(format)->bytes;
}

/* The usual floats, as the reference encodes them. So scales are valid, and codes are spread as
 * those of real weights are. */
static void generate_blocks(dt_block_format format, uint64_t seed, char *bytes) {
    const dt_block_info *block = dt_block_of(format);
    float values[DT_MAX_BLOCK_ELEMENTS];
    dt_call call = dt_call_of(DT_OP_BLOCK_QUANTIZE);
    call.block_format = format;
    call.in[0] = dt_dense_view(values, DT_F32, 1, (int64_t[]){block->elements});
    for (int64_t at = 0; at < period_of_blocks(format); at += block->bytes) {
        for (int i = 0; i < block->elements; i++) {
            values[i] = (float)(float_reach * bell(&seed));
        }
        call.out[0] = dt_dense_view(bytes + at, DT_U8, 1, (int64_t[]){block->bytes});
        dt_compute(&call, NULL, NULL);
    }
}

static const void *remembered_blocks(dt_block_format format, bench_data set) {
    static struct {
        bool made;
        char bytes[BENCH_PERIOD];
    } sets[DT_BLOCK_FORMAT_END][BENCH_DATA_SETS];
    if (!sets[format][set].made) {
        generate_blocks(format, 1 + DT_MAX_INPUTS * (int)set, sets[format][set].bytes);
        sets[format][set].made = true;
    }
    return sets[format][set].bytes;
}

/* How far apart the ones of BENCH_EXACT_DATA must be. The sums also fit the fraction bits of any
 * matrix unit, and two scales multiply them by up to 4. */
static int64_t spacing_of_ones(const dt_call *call, int index) {
    enum { MOST_BITS = 10 };
    bool scaled = call->op == DT_OP_SCALED_MATMUL;
    int bits = dt_format_of(scaled ? call->dtype : part_of(call->in[0].dtype))->mantissa_bits;
    int64_t most = INT64_C(1) << (bits < MOST_BITS ? bits : MOST_BITS);
    return index > 0 ? 1 : bench_terms(call) * (scaled ? 4 : 1) / most + 1;
}

/* About half of the places hold a one, so that rows have different sums. */
static void generate_ones(dt_dtype dtype, int64_t spacing, uint64_t seed, void *elements) {
    static double values[BENCH_PERIOD];
    for (int64_t i = 0; i < BENCH_PERIOD; i++) {
        values[i] = i % spacing == 0 && bell(&seed) > 0;
    }
    saturate(values, BENCH_PERIOD, dtype, elements);
}

/* Ones and twos, but for a scale that never varies. */
static void generate_exact_scales(dt_dtype dtype, bool varies, uint64_t seed, void *elements) {
    static double values[BENCH_PERIOD];
    for (int64_t i = 0; i < BENCH_PERIOD; i++) {
        values[i] = 1 + (varies && (i == 0 || bell(&seed) > 0));
    }
    saturate(values, BENCH_PERIOD, dtype, elements);
}

static void generate_for_long_rows(const dt_call *call, uint64_t seed, void *elements) {
    static double values[BENCH_PERIOD + 1];
    for (int64_t i = 0; i < BENCH_PERIOD; i++) {
        values[i] = bell(&seed);
    }
    bench_make_long_row_values(call, values);
    saturate(values, BENCH_PERIOD + 1, call->in[0].dtype, elements);
}

static const void *random_bits(int bit_count, bench_data set) {
    static uint32_t values[BENCH_PERIOD];
    uint64_t state = 2 + DT_MAX_INPUTS * (uint64_t)set;
    for (int i = 0; i < BENCH_PERIOD; i++) {
        values[i] = (uint32_t)(next_random(&state) >> (64 - bit_count));
    }
    return values;
}

/* Interleaved repetitions ask for the same few inputs over and over. */
enum { REMEMBERED = 32 };

const void *bench_values(const dt_call *call, int index, bench_data set) {
    static struct remembered {
        dt_dtype dtype;
        int seed;
        recipe made;
        int64_t factors;
        uint64_t elements[MOST_PARTS];
    } slots[REMEMBERED];
    static int oldest;

    if (holds_blocks(call, index)) {
        return remembered_blocks(call->block_format, set);
    }
    if (dt_role_of(call->op, index) == DT_ROLE_RANDOM_BITS) {
        return random_bits(call->bit_count, set);
    }
    dt_dtype dtype = call->in[index].dtype;
    recipe wanted = recipe_for(call, index);
    int64_t factors = call->op == DT_OP_PROD ? bench_terms(call) : 0;
    int seed = 1 + index + DT_MAX_INPUTS * (int)set;
    if (set == BENCH_EXACT_DATA || set == BENCH_LONG_ROW_DATA) {
        static uint64_t exact[MOST_PARTS + 2];
        if (index > 1) {
            generate_exact_scales(dtype, wanted.reach > 0, seed, exact);
        } else if (index == 0 && set == BENCH_LONG_ROW_DATA) {
            generate_for_long_rows(call, seed, exact);
        } else {
            generate_ones(dtype, spacing_of_ones(call, index), seed, exact);
        }
        return exact;
    }
    for (struct remembered *slot = slots; slot < slots + REMEMBERED; slot++) {
        if (slot->dtype == dtype && slot->seed == seed && slot->made.centre == wanted.centre &&
            slot->made.reach == wanted.reach && slot->made.positive == wanted.positive &&
            slot->factors == factors) {
            return slot->elements;
        }
    }
    struct remembered *slot = &slots[oldest];
    oldest = (oldest + 1) % REMEMBERED;
    slot->dtype = dtype;
    slot->seed = seed;
    slot->made = wanted;
    slot->factors = factors;
    generate(dtype, wanted, factors, seed, slot->elements);
    return slot->elements;
}

int64_t bench_value_bytes(const dt_call *call, int index) {
    return holds_blocks(call, index) ? period_of_blocks(call->block_format)
                                     : (int64_t)BENCH_PERIOD * dt_size(call->in[index].dtype);
}
