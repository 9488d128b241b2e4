/* Operations that read signs and orders from the codes of narrow floats, and so never widen. The
 * including file defines CODE_BITS, the width of a lane: 16 for f16 and bf16, 8 for small floats.
 */
#include "vector/fused.h"
#include "vector/narrow_lanes.h"

#if CODE_BITS == 16
typedef i16 code;
typedef vi16 codes;
typedef vu16 unsigned_codes;
#define OF_CODES(name) name##_i16
#else
typedef i8 code;
typedef vi8 codes;
typedef vu8 unsigned_codes;
#define OF_CODES(name) name##_i8
#endif

enum { BYTES = CODE_BITS / 8, SIGN = -(1 << (CODE_BITS - 1)), MAGNITUDE = ~SIGN };

/* A format, with its sign moved to the top of the lane. */
typedef struct lifted_format {
    int spare_bits;
    code one, largest;
    code last;        /* the greatest magnitude that is not NaN */
    code inf;         /* -1 if there is none */
    code has_one_nan; /* all ones if that is in the place of -0 */
} lifted_format;

INLINE lifted_format lift_format(const dt_format *row) {
    const int spare_bits = BYTES == 1 ? 8 - row->bits : 0, step = 1 << spare_bits;
    const int binade = step << row->mantissa_bits, end = MAGNITUDE + 1;
    const bool has_inf = BYTES == 2 || row->specials == DT_IEEE;
    const int last = end - (has_inf ? binade : row->specials == DT_NAN_ONLY ? 2 : step);
    return (lifted_format){.spare_bits = spare_bits,
                           .one = (code)(row->bias * binade),
                           .largest = (code)(last - has_inf),
                           .last = (code)last,
                           .inf = (code)(has_inf ? last : -1),
                           .has_one_nan = (code) - (BYTES == 1 && row->specials == DT_FNUZ)};
}

INLINE codes lift(const code *from, const lifted_format *f) {
    return (codes)((vu16)load_vector(from) << f->spare_bits) & (code)(~0u << f->spare_bits);
}

/* No spare bit may be set. */
INLINE codes lower(codes x, const lifted_format *f) {
    return (codes)((vu16)x >> f->spare_bits);
}

INLINE codes is_the_one_nan(codes x, const lifted_format *f) {
    return (x == (code)SIGN) & f->has_one_nan;
}

INLINE codes is_nan(codes x, const lifted_format *f) {
    return ((x & MAGNITUDE) > f->last) | is_the_one_nan(x, f);
}

INLINE codes either_is_nan(codes x, codes y, const lifted_format *f) {
    return (OF_CODES(greater)(x & MAGNITUDE, y & MAGNITUDE) > f->last) |
           is_the_one_nan(OF_CODES(lesser)(x, y), f);
}

/* All ones is a NaN, in every format that has more than one. */
INLINE codes with_nans(codes x, codes nans, const lifted_format *f) {
    return (x | nans) ^ (nans & (code)(f->has_one_nan & MAGNITUDE));
}

/* The sign bit, but for a zero or NaN that has no twin of the other sign. */
INLINE codes sign_place(codes x, const lifted_format *f) {
    return ~(((x & MAGNITUDE) == 0) & f->has_one_nan) & (code)SIGN;
}

/* As integers, these are in the order of the values, and -0 is 0. */
INLINE codes key(codes x) {
    return OF_CODES(signed_as)(x & MAGNITUDE, x);
}

#if CODE_BITS == 16
#define least_unsigned min_u16
#define greatest_unsigned max_u16
#else
#define least_unsigned lesser_u8
#define greatest_unsigned max_u8
#endif

/* Read as unsigned, negative codes are above the rest, and grow with their magnitudes. So the
 * lesser of two values of one sign is the lower code if they are positive, and else the higher. */
INLINE codes least(codes x, codes y) {
    unsigned_codes higher = greatest_unsigned((unsigned_codes)x, (unsigned_codes)y);
    return (codes)greatest_unsigned(least_unsigned((unsigned_codes)x, (unsigned_codes)y),
                                    (unsigned_codes)OF_CODES(lesser)((codes)higher, (codes){0}));
}

INLINE codes greatest(codes x, codes y) {
    codes positive = OF_CODES(greater)(OF_CODES(greater)(x, y), (codes){0});
    return (codes)greatest_unsigned(least_unsigned((unsigned_codes)x, (unsigned_codes)y),
                                    (unsigned_codes)positive);
}

INLINE codes clipped(codes x, codes low, codes high, const lifted_format *f) {
    return with_nans(least(greatest(x, low), high), is_nan(x, f) | either_is_nan(low, high, f), f);
}

INLINE codes sign_of(codes x, const lifted_format *f) {
    codes is_kept = ((x & MAGNITUDE) == 0) | ((x & MAGNITUDE) > f->last);
    return (x & (is_kept | (code)SIGN)) | (~is_kept & f->one);
}

/* Above the least number, a code is positive or NaN. */
INLINE codes rectified(codes x, const lifted_format *f) {
    return x & ((x > (code)(SIGN | f->last)) | is_the_one_nan(x, f));
}

/* Sets `values[k]` to `expression`, of the vectors `x`, `y` and `z` and the format `f`. */
#define EACH_VECTOR(inputs, expression)                                                            \
    const lifted_format lifted = lift_format(&from.row), *f = &lifted;                             \
    codes values[BYTES];                                                                           \
    UNROLLED(k, BYTES) {                                                                           \
        const int64_t at = i + k * STEP / BYTES;                                                   \
        __attribute__((unused)) const codes x = lift(a + at, f),                                   \
                                            y = (inputs) > 1 ? lift(b + at, f) : x,                \
                                            z = (inputs) > 2 ? lift(c + at, f) : x;                \
        values[k] = expression;                                                                    \
    }

#define STORE_VALUES(inputs, expression)                                                           \
    EACH_VECTOR(inputs, expression)                                                                \
    UNROLLED(k, BYTES) {                                                                           \
        store_vector(results + k * STEP / BYTES, (vu8)lower(values[k], f));                        \
    }

#define DEFINE_VALUES(id, name, inputs, expression)                                                \
    FUSED(name, code, code, STORE_VALUES(inputs, expression))

INLINE vu8 as_bools(const codes masks[BYTES]) {
    return 1 & (BYTES == 1 ? (vu8)masks[0]
                           : two_in_order((vu8)pack_i8((vi16)masks[0], (vi16)masks[BYTES - 1])));
}

#define DEFINE_TEST(id, name, inputs, expression)                                                  \
    FUSED(name, code, u8, EACH_VECTOR(inputs, expression) store_vector(results, as_bools(values)))

/* X(id, name, inputs, expression) */
#define VALUES(X)                                                                                  \
    X(DT_OP_NEGATIVE, negative, 1, x ^ sign_place(x, f))                                           \
    X(DT_OP_ABS, absolute, 1, x & ~sign_place(x, f))                                               \
    X(DT_OP_SIGN, sign, 1, sign_of(x, f))                                                          \
    X(DT_OP_RELU, relu, 1, rectified(x, f))                                                        \
    X(DT_OP_MINIMUM, minimum, 2, with_nans(least(x, y), either_is_nan(x, y, f), f))                \
    X(DT_OP_MAXIMUM, maximum, 2, with_nans(greatest(x, y), either_is_nan(x, y, f), f))             \
    X(DT_OP_CLIP, clip, 3, clipped(x, y, z, f))

#define TESTS(X)                                                                                   \
    X(DT_OP_ISNAN, test_nan, 1, is_nan(x, f))                                                      \
    X(DT_OP_ISINF, test_inf, 1, (x & MAGNITUDE) == f->inf)                                         \
    X(DT_OP_ISFINITE, test_finite, 1, ~(((x & MAGNITUDE) > f->largest) | is_the_one_nan(x, f)))    \
    X(DT_OP_SIGNBIT, test_sign, 1, (x < 0) & ~is_the_one_nan(x, f))                                \
    X(DT_OP_EQUAL, equal, 2, (key(x) == key(y)) & ~either_is_nan(x, y, f))                         \
    X(DT_OP_NOT_EQUAL, not_equal, 2, (key(x) != key(y)) | either_is_nan(x, y, f))                  \
    X(DT_OP_LESS, less, 2, (key(x) < key(y)) & ~either_is_nan(x, y, f))                            \
    X(DT_OP_LESS_EQUAL, less_equal, 2, ~((key(x) > key(y)) | either_is_nan(x, y, f)))

VALUES(DEFINE_VALUES)
TESTS(DEFINE_TEST)

INLINE codes lift_each(code value, const lifted_format *f) {
    return (codes){0} + (code)((u16)value << f->spare_bits);
}

/* in[2] holds the one low and the one high limit. */
FUSED_AFTER(clip_to, code, code, const code low = c[0];
            const code high = c[1],
            STORE_VALUES(1, clipped(x, lift_each(low, f), lift_each(high, f), f)))

static void fill_code_math(cpu_kernels *table) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (dt_is(dtype, DT_TAKES_FLOATS) && dt_size(dtype) == BYTES) {
#define FILL(id, name, ...) table->op[id][dtype] = name;
            VALUES(FILL)
            TESTS(FILL)
            table->clip_to[dtype] = clip_to;
        }
    }
}
