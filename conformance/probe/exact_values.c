#include "exact_values.h"

#include "element.h"

#include <string.h>

exponent_range exponents_of(dt_dtype dtype) {
    const dt_format *format = dt_format_of(dtype);
    if (!dt_is(dtype, DT_FLOATS)) {
        return (exponent_range){0, 0,
                                format->bits ? format->bits - 1 - dt_is(dtype, DT_KIND_SIGNED) : 0};
    }
    int top_code = (int)(largest_finite(format) >> format->mantissa_bits);
    return (exponent_range){1 - format->bias - format->mantissa_bits, 1 - format->bias,
                            top_code - format->bias};
}

int fraction_bits_at(dt_dtype dtype, int exponent) {
    const dt_format *format = dt_format_of(dtype);
    exponent_range range = exponents_of(dtype);
    if (!dt_is(dtype, DT_FLOATS)) {
        return exponent;
    }
    /* NaN and inf may take the last one or two codes of the top exponent. */
    uint64_t taken = ~largest_finite(format) & ((UINT64_C(1) << format->mantissa_bits) - 1);
    int lost = exponent == range.highest ? (int)taken : 0;
    return clamped(exponent - range.lowest, 0, format->mantissa_bits - lost);
}

static uint64_t float_code(const dt_format *format, double value) {
    enum { F64_FRACTION = 52, F64_BIAS = 1023 };
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (format->dtype == DT_F64 || value == 0) {
        return value == 0 ? 0 : bits;
    }
    int field = (int)(bits << 1 >> (F64_FRACTION + 1)) - F64_BIAS + format->bias;
    uint64_t fraction = bits & ((UINT64_C(1) << F64_FRACTION) - 1);
    int dropped = F64_FRACTION - format->mantissa_bits;
    uint64_t magnitude = field > 0 || !has_zero_code(format)
                             ? (uint64_t)field << format->mantissa_bits | fraction >> dropped
                             : (fraction | UINT64_C(1) << F64_FRACTION) >> dropped >> (1 - field);
    return (uint64_t)(value < 0) << (format->bits - 1) | magnitude;
}

void store_exact(dt_dtype dtype, void *array, int64_t index, double value) {
    const dt_format *format = dt_format_of(dtype);
    uint64_t code = format->kind & DT_FLOATS
                        ? float_code(format, value)
                        : (uint64_t)(int64_t)value & ((UINT64_C(1) << format->bits) - 1);
    switch (format->size) {
    case 1:
        ((uint8_t *)array)[index] = (uint8_t)code;
        break;
    case 2:
        ((uint16_t *)array)[index] = (uint16_t)code;
        break;
    case 4:
        ((uint32_t *)array)[index] = (uint32_t)code;
        break;
    default:
        ((uint64_t *)array)[index] = code;
    }
}
