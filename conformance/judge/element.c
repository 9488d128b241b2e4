#include "element.h"

#include <dtcheck/compute.h>
#include <dtcheck/traits.h>
#include <float.h>
#include <math.h>
#include <string.h>

static uint64_t bits_of(const dt_format *format, const void *element) {
    uint64_t bits = 0;
    /* Constant sizes compile to single loads. */
    switch (format->size) {
    case 1:
        memcpy(&bits, element, 1);
        break;
    case 2:
        memcpy(&bits, element, 2);
        break;
    case 4:
        memcpy(&bits, element, 4);
        break;
    default:
        memcpy(&bits, element, 8);
    }
    return bits;
}

static uint64_t all_ones(int bits) {
    return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

uint64_t stored_bits(dt_dtype dtype, const void *element) {
    return bits_of(dt_format_of(dtype), element);
}

uint64_t stray_bits(dt_dtype dtype, const void *element) {
    return stored_bits(dtype, element) & ~all_ones(dt_format_of(dtype)->bits);
}

dt_dtype working_dtype(dt_dtype dtype) {
    bool is_wide = dt_is_described(dtype) ? !dt_dtype_holds(DT_F32, dtype)
                                          : dt_format_of(dtype)->part == DT_F64;
    return is_wide ? DT_F64 : DT_F32;
}

double ulps_in(dt_dtype dtype, double ulps) {
    if (!is_narrow(dtype)) {
        return ulps;
    }
    int spare =
        dt_format_of(working_dtype(dtype))->mantissa_bits - dt_format_of(dtype)->mantissa_bits;
    return fmax(1, fmin(ulps, 0.5 + ldexp(ulps, -spare)));
}

static int magnitude_bits(const dt_format *format) {
    return format->exponent_bits + format->mantissa_bits;
}

uint64_t largest_finite(const dt_format *format) {
    uint64_t top = all_ones(magnitude_bits(format));
    switch (format->specials) {
    case DT_IEEE:
        return top - all_ones(format->mantissa_bits) - 1;
    case DT_NAN_ONLY:
    case DT_EXPONENT_ONLY:
        return top - 1;
    case DT_P3109:
        return top - 1 - !has_sign_bit(format);
    default:
        return top;
    }
}

static unsigned classify_float(const dt_format *format, uint64_t bits) {
    uint64_t magnitude = bits & all_ones(magnitude_bits(format)), largest = largest_finite(format);
    uint64_t least_normal = UINT64_C(1) << format->mantissa_bits;
    unsigned sign = bits != magnitude ? IS_NEGATIVE : 0;
    if (magnitude > largest) {
        return has_inf_code(format) && magnitude == largest + 1 ? IS_INF | sign : IS_NAN;
    }
    if (magnitude < least_normal && has_zero_code(format)) {
        bool nan = !has_minus_zero(format) && sign && !magnitude;
        return nan ? IS_NAN : sign | (magnitude ? IS_SUBNORMAL : IS_ZERO);
    }
    return sign | (magnitude == largest ? IS_EXTREME : 0) |
           (magnitude == least_normal ? IS_LEAST_NORMAL : 0);
}

static unsigned classify_integer(const dt_format *format, uint64_t bits) {
    uint64_t ones = all_ones(format->bits);
    uint64_t top = format->kind == DT_KIND_SIGNED ? ones >> 1 : ones;
    bool negative = bits > top;
    uint64_t magnitude = negative ? -bits & ones : bits;
    return (negative ? IS_NEGATIVE : 0) | (magnitude ? 0 : IS_ZERO) |
           (magnitude == top + negative ? IS_EXTREME : 0) |
           (magnitude > UINT64_C(1) << 24 ? IS_ABOVE_2_24 : 0) |
           (magnitude >= UINT64_C(1) << 31 ? IS_ABOVE_2_31 : 0) |
           (magnitude > UINT64_C(1) << 53 ? IS_ABOVE_2_53 : 0);
}

/* Stray high bits make an element no value at all. */
static unsigned classify_part(const dt_format *part, const void *element) {
    uint64_t bits = bits_of(part, element);
    if (bits > all_ones(part->bits)) {
        return 0;
    }
    return part->kind & DT_FLOATS ? classify_float(part, bits) : classify_integer(part, bits);
}

unsigned classify(dt_dtype dtype, const void *element) {
    const dt_format *format = dt_format_of(dtype), *part = dt_format_of(format->part);
    unsigned first = classify_part(part, element);
    if (format->kind != DT_KIND_COMPLEX) {
        return first;
    }
    unsigned second = classify_part(part, (const char *)element + part->size);
    return ((first | second) & ~IS_ZERO) | (first & second & IS_ZERO);
}

bool same_element(dt_dtype dtype, const void *a, const void *b, bool any_zero) {
    const dt_format *format = dt_format_of(dtype), *part = dt_format_of(format->part);
    for (int at = 0; at < format->size; at += part->size) {
        const char *x = (const char *)a + at, *y = (const char *)b + at;
        if (bits_of(part, x) != bits_of(part, y) &&
            !(classify_part(part, x) & classify_part(part, y) &
              (IS_NAN | (any_zero ? IS_ZERO : 0)))) {
            return false;
        }
    }
    return true;
}

/* Bounds read every term of every sum, so the usual elements are spared a call of the library. */
static double real_value(const dt_format *format, const void *element) {
    uint64_t bits = bits_of(format, element) & all_ones(format->bits);
    if (format->bits <= 32 && (format->kind & DT_INTEGERS)) {
        uint64_t sign = format->kind == DT_KIND_SIGNED ? UINT64_C(1) << (format->bits - 1) : 0;
        return (double)((int64_t)(bits ^ sign) - (int64_t)sign);
    }
    if (format->dtype == DT_F64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (!(format->kind & DT_FLOATS)) {
        return dt_to_double(format->dtype, element);
    }
    unsigned classes = classify_float(format, bits);
    if (classes & (IS_NAN | IS_INF)) {
        return dt_to_double(format->dtype, element);
    }
    if (classes & IS_SUBNORMAL) {
        double steps = (double)(bits & all_ones(format->mantissa_bits));
        return ldexp(classes & IS_NEGATIVE ? -steps : steps,
                     1 - format->bias - format->mantissa_bits);
    }
    const int fraction = DBL_MANT_DIG - 1;
    uint64_t wide = (bits & all_ones(magnitude_bits(format))) << (fraction - format->mantissa_bits);
    wide += classes & IS_ZERO ? 0 : (uint64_t)(DBL_MAX_EXP - 1 - format->bias) << fraction;
    double size;
    memcpy(&size, &wide, sizeof size);
    return classes & IS_NEGATIVE ? -size : size;
}

double part_value(dt_dtype dtype, const void *element, int part) {
    const dt_format *real = dt_format_of(dt_format_of(dtype)->part);
    return part && real->dtype == dtype
               ? 0
               : real_value(real, (const char *)element + (ptrdiff_t)part * real->size);
}

static const dt_format *part_format(dt_dtype dtype) {
    return dt_format_of(dt_format_of(dtype)->part);
}

double largest_value(dt_dtype dtype) {
    uint64_t bits = largest_finite(part_format(dtype));
    return real_value(part_format(dtype), &bits);
}

double least_normal_of(dt_dtype dtype) {
    return dt_is(dtype, DT_FLOATS) ? ldexp(1, 1 - dt_format_of(dtype)->bias) : 0;
}

double unit_roundoff(dt_dtype dtype) {
    return ldexp(1, -part_format(dtype)->mantissa_bits - 1);
}

double ulp_at(dt_dtype dtype, double value) {
    const dt_format *part = part_format(dtype);
    int least = has_zero_code(part) - part->bias;
    /* A result may round to the first binade past the range. */
    double most = fmin(fmax(logb(largest_value(dtype)) + 1, least), DBL_MAX_EXP - 1);
    double exponent = fmin(fmax(logb(value), least), most);
    return ldexp(1, (int)exponent - part->mantissa_bits);
}

/* A number that rises by one from each value of the format to the next. */
static uint64_t ordinal_of(const dt_format *part, const void *element) {
    uint64_t bits = bits_of(part, element), middle = UINT64_C(1) << 63;
    if (part->kind & DT_FLOATS) {
        uint64_t magnitude = bits & all_ones(magnitude_bits(part));
        return bits != magnitude ? middle - magnitude : middle + magnitude;
    }
    uint64_t sign = all_ones(part->bits) / 2 + 1;
    return part->kind == DT_KIND_SIGNED ? bits ^ sign : bits;
}

double ulp_distance(dt_dtype dtype, const void *a, const void *b) {
    const dt_format *format = dt_format_of(dtype), *part = dt_format_of(format->part);
    if (dtype == DT_BOOL || ((classify(dtype, a) | classify(dtype, b)) & IS_NAN)) {
        return INFINITY;
    }
    double worst = 0;
    for (int at = 0; at < format->size; at += part->size) {
        uint64_t x = ordinal_of(part, (const char *)a + at),
                 y = ordinal_of(part, (const char *)b + at);
        worst = fmax(worst, (double)(x > y ? x - y : y - x));
    }
    return worst;
}
