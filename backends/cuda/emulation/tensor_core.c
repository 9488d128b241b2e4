#include "tensor_core.h"

#include "numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { LEAST_ALIGNMENT = -133, NO_EXPONENT = -1000 };

static bool is_f8(cudaDataType type) {
    return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}

static ptx_format format_of(cudaDataType type) {
    return type == CUDA_R_16F       ? PTX_F16
           : type == CUDA_R_16BF    ? PTX_BF16
           : type == CUDA_R_8F_E4M3 ? PTX_E4M3
                                    : PTX_E5M2;
}

/* A subnormal has the least normal exponent, and a zero has no say in the alignment. */
static int exponent_of(double x, int least) {
    int exponent = ptx_exponent(x);
    return x == 0 || !isfinite(x) ? NO_EXPONENT : exponent < least ? least : exponent;
}

factor *read_factors(const void *data, cudaDataType type, int64_t lines, int64_t line_stride,
                     int64_t terms, int64_t term_stride) {
    static const int least[] = {
        [PTX_F16] = -14, [PTX_BF16] = -126, [PTX_E4M3] = -6, [PTX_E5M2] = -14};
    const ptx_format format = format_of(type);
    factor *all = malloc((size_t)(lines * terms) * sizeof *all);
    for (int64_t i = 0; all && i < lines * terms; i++) {
        int64_t at = i / terms * line_stride + i % terms * term_stride;
        float value = ptx_decoded(
            is_f8(type) ? ((const uint8_t *)data)[at] : ((const uint16_t *)data)[at], format);
        all[i] = (factor){value, exponent_of(value, least[format])};
    }
    return all;
}

/* Every value here is exact in a double. */
static double add_block(double sum, const factor *a, const factor *b, int count, int bits) {
    int top = exponent_of(sum, FLT_MIN_EXP - 1);
    double plain = sum;
    for (int i = 0; i < count; i++) {
        top = a[i].exponent + b[i].exponent > top ? a[i].exponent + b[i].exponent : top;
        plain += (double)a[i].value * b[i].value;
    }
    if (!isfinite(plain)) {
        return plain;
    }
    const int grid = (top < LEAST_ALIGNMENT ? LEAST_ALIGNMENT : top) - bits;
    const double per_step = ptx_two_to(-grid);
    int64_t steps = (int64_t)(sum * per_step);
    for (int i = 0; i < count; i++) {
        steps += (int64_t)((double)a[i].value * b[i].value * per_step);
    }
    if (steps == 0) {
        return 0;
    }
    double total = (double)steps * ptx_two_to(grid);
    int last_bit = exponent_of(total, FLT_MIN_EXP - 1) - (bits < 23 ? bits : 23);
    return (float)((double)(int64_t)(total * ptx_two_to(-last_bit)) * ptx_two_to(last_bit));
}

float tensor_core_dot(const factor *a, const factor *b, int64_t terms, cudaDataType type) {
    const int block = is_f8(type) ? 32 : 16, bits = is_f8(type) ? 13 : 25;
    double sum = 0;
    for (int64_t first = 0; first < terms; first += block) {
        sum = add_block(sum, a + first, b + first,
                        (int)(terms - first < block ? terms - first : block), bits);
    }
    return (float)sum;
}

void write_result(void *data, cudaDataType type, int64_t index, float value) {
    if (type == CUDA_R_32F) {
        ((float *)data)[index] = value;
    } else {
        ((uint16_t *)data)[index] = (uint16_t)ptx_encoded(value, format_of(type), PTX_RN);
    }
}
