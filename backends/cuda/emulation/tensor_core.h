/* The tensor cores of an H100, as docs/accumulators.md describes them, for the stand-ins of cuBLAS
 * and cuBLASLt. It shares no code with the reference's model. */
#ifndef DTCHECK_CUDA_TENSOR_CORE_H
#define DTCHECK_CUDA_TENSOR_CORE_H

#include <library_types.h>
#include <stdint.h>

typedef struct factor {
    float value;
    int exponent;
} factor;

/* Decodes `lines` lines of `terms` factors each, of f16, bf16 or f8. Strides count elements. The
 * caller frees the result, which is NULL if there is no memory. */
factor *read_factors(const void *data, cudaDataType type, int64_t lines, int64_t line_stride,
                     int64_t terms, int64_t term_stride);

/* The sum of the products, from 0, on the unit for that type. */
float tensor_core_dot(const factor *a, const factor *b, int64_t terms, cudaDataType type);

/* Rounds to f32, f16 or bf16. */
void write_result(void *data, cudaDataType type, int64_t index, float value);

#endif
