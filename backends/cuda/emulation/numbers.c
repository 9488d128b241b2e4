#include "numbers.h"

#include <float.h>
#include <math.h>

static const struct layout {
    uint32_t sign, largest;
    int fraction_bits, bias;
    bool has_inf, saturates;
} layouts[] = {
    [PTX_F16] = {0x8000, 0x7bff, 10, 15, true, false},
    [PTX_BF16] = {0x8000, 0x7f7f, 7, 127, true, false},
    [PTX_E4M3] = {0x80, 0x7e, 3, 7, false, true},
    [PTX_E5M2] = {0x80, 0x7b, 2, 15, true, true},
};

static bool rounds_inward(bool negative, ptx_rounding rounding) {
    return rounding == PTX_RZ || rounding == (negative ? PTX_RP : PTX_RM);
}

double ptx_whole(double x, ptx_rounding rounding) {
    return rounding == PTX_RN   ? rint(x)
           : rounding == PTX_RZ ? trunc(x)
           : rounding == PTX_RM ? floor(x)
                                : ceil(x);
}

uint32_t ptx_encoded(double x, ptx_format format, ptx_rounding rounding) {
    const struct layout *to = &layouts[format];
    if (isnan(x)) {
        return to->sign - 1;
    }
    bool negative = signbit(x), finite = to->saturates;
    uint32_t code = UINT32_MAX;
    if (!isinf(x)) {
        int exponent = ptx_exponent(x);
        exponent = exponent < 1 - to->bias ? 1 - to->bias : exponent;
        double ulps = fabs(ptx_whole(x * ptx_two_to(to->fraction_bits - exponent), rounding));
        code = ((uint32_t)(exponent + to->bias - 1) << to->fraction_bits) + (uint32_t)ulps;
        finite = finite || rounds_inward(negative, rounding);
    }
    uint32_t top = to->largest + !finite;
    return (negative ? to->sign : 0) | (code < top ? code : top);
}

float ptx_decoded(uint32_t code, ptx_format format) {
    const struct layout *from = &layouts[format];
    uint32_t magnitude = code & (from->sign - 1), field = magnitude >> from->fraction_bits;
    uint32_t binades = field > 0 ? field - 1 : 0;
    double value = (magnitude - (binades << from->fraction_bits)) *
                   ptx_two_to((int)binades + 1 - from->bias - from->fraction_bits);
    if (magnitude > from->largest) {
        value = from->has_inf && magnitude == from->largest + 1 ? INFINITY : NAN;
    }
    return (float)(code & from->sign ? -value : value);
}

uint32_t ptx_f16_pair(uint32_t two_codes, ptx_format format) {
    return ptx_encoded(ptx_decoded(two_codes >> 8, format), PTX_F16, PTX_RN) << 16 |
           ptx_encoded(ptx_decoded(two_codes, format), PTX_F16, PTX_RN);
}

/* The exact value is x + rest, where rest is below half an ulp of x. */
static float directed(double x, double rest, ptx_rounding rounding) {
    float nearest = (float)x;
    if (!isfinite(x)) {
        return nearest;
    }
    double excess = x == nearest ? rest : x - nearest;
    bool upward = rounding == PTX_RP || (rounding == PTX_RZ && x < 0);
    return (upward ? excess > 0 : excess < 0) ? nextafterf(nearest, upward ? INFINITY : -INFINITY)
                                              : nearest;
}

float ptx_to_f32(double x, ptx_rounding rounding) {
    return rounding == PTX_RN ? (float)x : directed(x, 0, rounding);
}

float ptx_approximate(double x) {
    return fabs(x) < 0x1p128 ? directed(x, 0, PTX_RZ) : (float)x;
}

float ptx_directed_sum(double a, double b, ptx_rounding rounding) {
    double sum = a + b, of_b = sum - a;
    if (sum == 0 && rounding == PTX_RM) {
        return (float)-(-a - b); /* -0, unless both are +0 */
    }
    return directed(sum, (a - (sum - of_b)) + (b - of_b), rounding);
}

uint64_t ptx_to_integer(double whole, int from_width, int to_width, bool is_signed) {
    uint64_t top_bit = UINT64_C(1) << (to_width - 1);
    if (isnan(whole)) {
        return from_width == 64 || to_width == 64 ? top_bit : 0;
    }
    double end = ptx_two_to(to_width - is_signed);
    if (whole >= end) {
        return is_signed ? top_bit - 1 : UINT64_MAX;
    }
    if (whole < 0) {
        return is_signed ? (uint64_t)(int64_t)fmax(whole, -end) : 0;
    }
    return (uint64_t)whole;
}

float ptx_flushed(float x) {
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

double ptx_flushed_f64(double x) {
    return fabs(x) < DBL_MIN ? copysign(0, x) : x;
}

double ptx_high_half(double x) {
    uint64_t bits = isnan(x) ? INT64_MAX : (ptx_f64){.value = x}.bits;
    return (ptx_f64){.bits = bits >> 32 << 32}.value;
}

double ptx_greater(double a, double b) {
    return isnan(a) || a < b || (a == b && signbit(a)) ? b : a;
}

uint64_t ptx_quotient(int64_t a, int64_t b) {
    return b == 0 ? UINT64_MAX : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

uint64_t ptx_reversed(uint64_t x) {
    uint64_t reversed = 0;
    for (int bit = 0; bit < 64; bit++) {
        reversed = reversed << 1 | (x >> bit & 1);
    }
    return reversed;
}

/* The top bit of a selector asks for the sign of the byte, in all eight bits. */
uint32_t ptx_permuted(uint64_t bytes, uint32_t selectors) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        uint32_t byte = bytes >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t ones(uint8_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

uint64_t ptx_field(uint64_t x, uint64_t position, uint64_t length, bool is_signed) {
    uint64_t mask = ones((uint8_t)length), fill = is_signed && x >> 63 ? UINT64_MAX : 0;
    uint64_t field =
        ((uint8_t)position < 64 ? (x ^ fill) >> (uint8_t)position ^ fill : fill) & mask;
    return is_signed && field > mask / 2 ? field | ~mask : field;
}

uint64_t ptx_with_field(uint64_t field, uint64_t x, uint64_t position, uint64_t length) {
    if ((uint8_t)position >= 64) {
        return x;
    }
    uint64_t mask = ones((uint8_t)length) << (uint8_t)position;
    return (x & ~mask) | (field << (uint8_t)position & mask);
}
