/* Operations on floats that read signs and orders from the bits, and so never widen. */
#include "loops.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* As a signed integer, a code is above that of -inf if it is positive or NaN. The neighbours of a
 * number are the codes next to its own. */
#define DEFINE_CODE_MATH(id, name, type, bits_type, inf)                                           \
    INLINE type magnitude_##name(type code) {                                                      \
        return code & (type)((bits_type)-1 >> 1);                                                  \
    }                                                                                              \
    INLINE type sign_##name(type code) {                                                           \
        return code & (type) ~((bits_type)-1 >> 1);                                                \
    }                                                                                              \
    INLINE type next_##name(type a, type b) {                                                      \
        type from = magnitude_##name(a), to = magnitude_##name(b), largest = MAX(from, to);        \
        bool outward = (from < to) & ((type)(a ^ b) >= 0);                                         \
        type next = (type)((bits_type)a + (outward ? 1 : -1));                                     \
        next = from == 0 ? sign_##name(b) | 1 : next;                                              \
        next = ((a == b) | (largest == 0)) ? b : next;                                             \
        return largest > (inf) ? largest : next;                                                   \
    }                                                                                              \
    BINARY(copysign_##name, type, type, type, magnitude_##name(a) | sign_##name(b))                \
    UNARY(signbit_##name, u8, type, a < 0)                                                         \
    UNARY(isfinite_##name, u8, type, magnitude_##name(a) < (inf))                                  \
    UNARY(relu_##name, type, type, a > (type)(sign_##name(-1) | (inf)) ? a : 0)                    \
    BINARY(nextafter_##name, type, type, type, next_##name(a, b))

/* Of two values, one order of comparison picks the first and the other the second only if they are
 * zeros, or one is NaN. The bits that both have make the greater zero, and those that either has
 * make the lesser one, or a NaN. */
#define DEFINE_WIDE_CLIP(id, type, bits_type)                                                      \
    INLINE type clipped_##type(type x, type low, type high) {                                      \
        type raised = type##_from_bits(type##_bits(MAX(x, low)) & type##_bits(MAX(low, x)));       \
        bits_type bits = type##_bits(MIN(raised, high)) | type##_bits(MIN(high, raised));          \
        return isunordered(x, low) ? (type)NAN : type##_from_bits(bits);                           \
    }                                                                                              \
    LIMITED(clip_to_##type, type, clipped_##type(a, low, high))

/* NOLINTEND(bugprone-macro-parentheses) */

IEEE_CODES(DEFINE_CODE_MATH)
FLOAT_TYPES(DEFINE_WIDE_CLIP)

/* A format without -0 has its one NaN there, which has no sign. */
INLINE bool is_lone_nan(u8 code, const cpu_format *format) {
    return (format->row.specials == DT_FNUZ) & (code == (u8)format->sign_bit);
}

INLINE u8 small_magnitude(u8 code, const cpu_format *format) {
    return code & (u8)(format->sign_bit - 1);
}

INLINE u8 small_sign(u8 code, const cpu_format *format) {
    return is_lone_nan(code, format) ? 0 : code & (u8)format->sign_bit;
}

INLINE bool is_small_nan(u8 code, const cpu_format *format) {
    u8 last_number = format->largest_magnitude + (format->row.specials == DT_IEEE);
    return (small_magnitude(code, format) > last_number) | is_lone_nan(code, format);
}

INLINE u8 small_code(u8 magnitude, u8 sign, const cpu_format *format) {
    return is_lone_nan(magnitude | sign, format) ? 0 : magnitude | sign;
}

INLINE u8 next_small(u8 a, u8 b, const cpu_format *format) {
    u8 from = small_magnitude(a, format), to = small_magnitude(b, format);
    u8 sign = small_sign(from == 0 ? b : a, format);
    bool same_side = sign == small_sign(b, format);
    u8 step = (same_side & (from <= to)) ? from != to : UINT8_MAX;
    u8 next = small_code((u8)(from + step), sign, format);
    return (is_small_nan(a, format) | is_small_nan(b, format)) ? (u8)format->nan_code : next;
}

BINARY(copysign_small, u8, u8, u8,
       is_lone_nan(a, &from) ? a
                             : small_code(small_magnitude(a, &from), small_sign(b, &from), &from))
UNARY(signbit_small, u8, u8, small_sign(a, &from) != 0)
BINARY(nextafter_small, u8, u8, u8, next_small(a, b, &from))

/* The codes of f8e8m0 are in the order of its values. A result of 0 or less is NaN.
 * X(id, name, expression) */
enum { SCALE_ONE = 127, SCALE_NAN = 255 };
#define OF_ONE_SCALE(X)                                                                            \
    X(DT_OP_NEGATIVE, negative, a | SCALE_NAN)                                                     \
    X(DT_OP_ABS, abs, a)                                                                           \
    X(DT_OP_SIGN, sign, a == SCALE_NAN ? a : SCALE_ONE)                                            \
    X(DT_OP_FLOOR, floor, a < SCALE_ONE ? SCALE_NAN : a)                                           \
    X(DT_OP_CEIL, ceil, MAX(a, SCALE_ONE))                                                         \
    X(DT_OP_ISNAN, isnan, a == SCALE_NAN)                                                          \
    X(DT_OP_ISINF, isinf, a & 0)                                                                   \
    X(DT_OP_ISFINITE, isfinite, a != SCALE_NAN)
#define OF_TWO_SCALES(X)                                                                           \
    X(DT_OP_MINIMUM, minimum, (u8)MAX(a, b) == SCALE_NAN ? SCALE_NAN : MIN(a, b))                  \
    X(DT_OP_MAXIMUM, maximum, MAX(a, b))                                                           \
    X(DT_OP_EQUAL, equal, (a == b) & (b != SCALE_NAN))                                             \
    X(DT_OP_NOT_EQUAL, not_equal, (a != b) | (b == SCALE_NAN))                                     \
    X(DT_OP_LESS, less, (a < b) & (b != SCALE_NAN))                                                \
    X(DT_OP_LESS_EQUAL, less_equal, (a <= b) & (b != SCALE_NAN))

#define DEFINE_OF_ONE_SCALE(id, name, expression) UNARY(name##_scale, u8, u8, expression)
#define DEFINE_OF_TWO_SCALES(id, name, expression) BINARY(name##_scale, u8, u8, u8, expression)
OF_ONE_SCALE(DEFINE_OF_ONE_SCALE)
OF_TWO_SCALES(DEFINE_OF_TWO_SCALES)

void CPU_PER_ISA(cpu_fill_float_codes)(cpu_kernels *table) {
    cpu_kernel(*op)[DT_DTYPE_END] = table->op;
#define FILL_SCALE(id, name, expression) op[id][DT_F8E8M0] = name##_scale;
    OF_ONE_SCALE(FILL_SCALE)
    OF_TWO_SCALES(FILL_SCALE)
    op[DT_OP_TRUNC][DT_F8E8M0] = op[DT_OP_ROUND][DT_F8E8M0] = floor_scale;
#define FILL_SIGNS(id, name)                                                                       \
    op[DT_OP_COPYSIGN][id] = copysign_##name;                                                      \
    op[DT_OP_SIGNBIT][id] = signbit_##name;                                                        \
    op[DT_OP_NEXTAFTER][id] = nextafter_##name;
#define FILL_CODE_MATH(id, name, ...)                                                              \
    FILL_SIGNS(id, name)                                                                           \
    op[DT_OP_ISFINITE][id] = isfinite_##name;                                                      \
    op[DT_OP_RELU][id] = relu_##name;
    IEEE_CODES(FILL_CODE_MATH)
#define FILL_WIDE_CLIP(id, type, bits_type) table->clip_to[id] = clip_to_##type;
    FLOAT_TYPES(FILL_WIDE_CLIP)
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (dt_is(dtype, DT_KIND_SMALL_FLOAT)) {
            FILL_SIGNS(dtype, small)
        }
    }
}
