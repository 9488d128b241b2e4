/* The arithmetic of PTX that C has no operator for. */
#ifndef DTCHECK_CUDA_NUMBERS_H
#define DTCHECK_CUDA_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

typedef union ptx_f32 {
    uint32_t bits;
    float value;
} ptx_f32;

typedef union ptx_f64 {
    uint64_t bits;
    double value;
} ptx_f64;

/* `exponent` is that of a normal f64. */
static inline double ptx_two_to(int exponent) {
    return (ptx_f64){.bits = (uint64_t)(exponent + 1023) << 52}.value;
}

/* The exponent field less its bias, which is -1023 for a zero. */
static inline int ptx_exponent(double x) {
    return (int)((ptx_f64){.value = x}.bits >> 52 & 0x7ff) - 1023;
}

/* To nearest even, toward zero, toward minus infinity, and toward plus infinity. */
typedef enum ptx_rounding { PTX_RN, PTX_RZ, PTX_RM, PTX_RP } ptx_rounding;

typedef enum ptx_format { PTX_F16, PTX_BF16, PTX_E4M3, PTX_E5M2 } ptx_format;

/* The two f8 formats saturate, since every conversion to them is `.satfinite`. */
uint32_t ptx_encoded(double x, ptx_format format, ptx_rounding rounding);
float ptx_decoded(uint32_t code, ptx_format format);
uint32_t ptx_f16_pair(uint32_t two_codes, ptx_format format);

float ptx_to_f32(double x, ptx_rounding rounding);
double ptx_whole(double x, ptx_rounding rounding);

/* Truncated, except that an overflow gives inf. */
float ptx_approximate(double x);

/* The exact sum, rounded once in a direction. */
float ptx_directed_sum(double a, double b, ptx_rounding rounding);

/* It saturates. The widths are those of the float and of the integer. */
uint64_t ptx_to_integer(double whole, int from_width, int to_width, bool is_signed);

float ptx_flushed(float x);
double ptx_flushed_f64(double x);
double ptx_high_half(double x);

/* A NaN loses to a number, and -0 to +0. */
double ptx_greater(double a, double b);

uint64_t ptx_quotient(int64_t a, int64_t b);
uint64_t ptx_reversed(uint64_t x);
uint32_t ptx_permuted(uint64_t bytes, uint32_t selectors);

/* Only the low bytes of `position` and `length` count. A signed `x` comes extended. */
uint64_t ptx_field(uint64_t x, uint64_t position, uint64_t length, bool is_signed);
uint64_t ptx_with_field(uint64_t field, uint64_t x, uint64_t position, uint64_t length);

#endif
