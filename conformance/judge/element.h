/* One element: its class, its value, and its distance from another. */
#ifndef DTCHECK_ELEMENT_H
#define DTCHECK_ELEMENT_H

#include <dtcheck/describe.h>

enum {
    IS_NAN = 1 << 0,
    IS_INF = 1 << 1,
    IS_ZERO = 1 << 2,
    IS_SUBNORMAL = 1 << 3,
    IS_NEGATIVE = 1 << 4,
    IS_EXTREME = 1 << 5, /* the largest finite magnitude, or an end of an integer's range */
    IS_LEAST_NORMAL = 1 << 6,
    IS_ABOVE_2_24 = 1 << 7, /* these three are of integers only */
    IS_ABOVE_2_31 = 1 << 8,
    IS_ABOVE_2_53 = 1 << 9,
    CLASS_BITS = 10
};

/* Of a float format. */
static inline bool has_sign_bit(const dt_format *format) {
    return format->bits > format->exponent_bits + format->mantissa_bits;
}

static inline bool has_inf_code(const dt_format *format) {
    return format->specials == DT_IEEE || format->specials == DT_P3109;
}

static inline bool has_zero_code(const dt_format *format) {
    return format->kind != DT_KIND_SCALE;
}

static inline bool has_minus_zero(const dt_format *format) {
    return has_sign_bit(format) && format->specials != DT_FNUZ && format->specials != DT_P3109;
}

/* Whether it has fewer bits than f32, and so is worked out in a wider dtype. */
static inline bool is_narrow(dt_dtype dtype) {
    return dt_format_of(dtype)->bits < 32;
}

/* That wider dtype, or what a sum of any float may be added in: f32 if it holds all the values. */
dt_dtype working_dtype(dt_dtype dtype);

/* The bound of a function that has `ulps` in f32 and f64. A narrow dtype has that error of its
 * working dtype and one rounding, or 1 ulp if that is more, as it is in every built-in one. */
double ulps_in(dt_dtype dtype, double ulps);

/* The bits of a real element's storage, and those above its own, which are zero in a right one. */
uint64_t stored_bits(dt_dtype dtype, const void *element);
uint64_t stray_bits(dt_dtype dtype, const void *element);

/* Of a complex element: what either part is, but zero only if both are. */
unsigned classify(dt_dtype dtype, const void *element);

/* The magnitude bits of a float format's largest finite value. */
uint64_t largest_finite(const dt_format *format);

/* Part by part: the same bits, or both NaN, or (if `any_zero`) both zero. */
bool same_element(dt_dtype dtype, const void *a, const void *b, bool any_zero);

/* The real (0) or imaginary (1) part as the nearest double. */
double part_value(dt_dtype dtype, const void *element, int part);

/* These three are of a float dtype, or of the parts of a complex one. `ulp_at` is the spacing of
 * its numbers around `value`. */
double largest_value(dt_dtype dtype);
double unit_roundoff(dt_dtype dtype);
double ulp_at(dt_dtype dtype, double value);

/* Of a real float dtype; 0 for any other. */
double least_normal_of(dt_dtype dtype);

/* How many representable values apart they are; infinite if that has no meaning. */
double ulp_distance(dt_dtype dtype, const void *a, const void *b);

#endif
