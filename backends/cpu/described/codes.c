#include "codes.h"

#include <math.h>

enum { F64_FRACTION = 52, F64_BIAS = 1023 };

/* Where the codes of one sign end. They are wide enough to go on past that. */
typedef struct layout {
    dt_description format;
    int least_exponent; /* of a normal number */
    uint64_t sign_bit;  /* 0 if there is none */
    uint64_t largest;
    uint64_t nan;
    bool has_inf;  /* after the largest */
    bool one_zero; /* NaN has the code of -0 */
} layout;

static layout layout_of(const dt_description *format) {
    const uint64_t count = UINT64_C(1) << (format->exponent_bits + format->mantissa_bits);
    const int specials = format->specials;
    layout made = {.format = *format,
                   .least_exponent = format->has_zero - format->bias,
                   .sign_bit = format->has_sign ? count : 0,
                   .has_inf = specials == DT_IEEE || specials == DT_P3109,
                   .one_zero = format->has_sign && (specials == DT_FNUZ || specials == DT_P3109)};
    uint64_t taken = specials == DT_IEEE     ? UINT64_C(1) << format->mantissa_bits
                     : specials == DT_FINITE ? 0
                                             : (uint64_t)made.has_inf + !made.one_zero;
    made.largest = count - 1 - taken;
    made.nan = specials == DT_FINITE ? 0 : made.one_zero ? count : count - 1;
    return made;
}

static double value_of(const layout *from, uint64_t code) {
    const int kept = from->format.mantissa_bits;
    const uint64_t size = code & ((UINT64_C(1) << (from->format.exponent_bits + kept)) - 1);
    const double sign = code & from->sign_bit ? -1 : 1;
    if (from->one_zero && size == 0) {
        return sign < 0 ? NAN : 0;
    }
    if (size > from->largest) {
        return copysign(from->has_inf && size == from->largest + 1 ? INFINITY : NAN, sign);
    }
    const int field = (int)(size >> kept);
    const bool is_normal = field > 0 || !from->format.has_zero;
    const uint64_t significand = (size & ((UINT64_C(1) << kept) - 1)) | (uint64_t)is_normal << kept;
    return sign * ldexp((double)significand, field + !is_normal - from->format.bias - kept);
}

/* The signs and sizes of neighbouring elements are unrelated, so a branch would be mispredicted. */
static inline uint64_t choose(bool condition, uint64_t if_true, uint64_t if_false) {
    return if_false ^ ((if_true ^ if_false) & -(uint64_t)condition);
}

/* The code of the nearest magnitude, as if there were no largest. inf is past any. */
static inline uint64_t nearest_code(const layout *to, uint64_t magnitude) {
    const int kept = to->format.mantissa_bits;
    const int64_t binades = (int64_t)(magnitude >> F64_FRACTION) - F64_BIAS - to->least_exponent;
    const uint64_t above = choose(binades < 0, 0, (uint64_t)binades);
    const uint64_t wanted = (uint64_t)(F64_FRACTION - kept - binades) + above;
    const uint64_t dropped = choose(wanted < 63, wanted, 63), below = above << kept;
    const uint64_t one = UINT64_C(1) << F64_FRACTION, significand = one | (magnitude & (one - 1));
    /* Just under half, and one more where a tie goes up: to an even code, or always if no zero. */
    const uint64_t tie = ((below + (significand >> dropped)) & 1) | !to->format.has_zero;
    const uint64_t code =
        below + ((significand + (UINT64_C(1) << (dropped - 1)) - 1 + tie) >> dropped);
    return code - (!to->format.has_zero & (code != 0));
}

static inline uint64_t code_for(const layout *to, double value, bool saturates) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t magnitude = bits << 1 >> 1, sign = choose(bits >> 63, to->sign_bit, 0);
    if (isnan(value)) {
        return to->nan ? to->nan | sign : 0;
    }
    const uint64_t limit = to->largest + (!saturates && to->nan);
    const uint64_t nearest = nearest_code(to, magnitude);
    const uint64_t code = choose(nearest < limit, nearest, limit);
    if (to->sign_bit) {
        return code | choose(to->one_zero & (code == 0), 0, sign);
    }
    const bool has_no_code = magnitude ? bits >> 63 : !to->format.has_zero;
    return choose(has_no_code, saturates ? 0 : to->nan, code);
}

void cpu_decode_described(const dt_description *format, const dt_view *codes, double *values) {
    const layout from = layout_of(format);
    const dt_view view = *codes;
    for (int64_t i = 0, count = dt_view_count(&view); i < count; i++) {
        const void *element = dt_view_at(&view, &view, i);
        values[i] = value_of(&from, format->size == 1   ? *(const uint8_t *)element
                                    : format->size == 2 ? *(const uint16_t *)element
                                                        : *(const uint32_t *)element);
    }
}

void cpu_encode_described(const dt_description *format, const double *values, bool saturates,
                          const dt_view *codes) {
    const layout to = layout_of(format);
    const dt_view view = *codes;
    const bool is_dense = dt_view_is_dense(&view);
    for (int64_t i = 0, count = dt_view_count(&view); i < count; i++) {
        void *element =
            is_dense ? (char *)view.data + i * to.format.size : dt_view_at(&view, &view, i);
        const uint64_t code = code_for(&to, values[i], saturates);
        if (to.format.size == 1) {
            *(uint8_t *)element = (uint8_t)code;
        } else if (to.format.size == 2) {
            *(uint16_t *)element = (uint16_t)code;
        } else {
            *(uint32_t *)element = (uint32_t)code;
        }
    }
}
