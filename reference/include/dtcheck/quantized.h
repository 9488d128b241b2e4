/* Tensors of codes that carry their scale and zero point. */
#ifndef DTCHECK_QUANTIZED_H
#define DTCHECK_QUANTIZED_H

#include <dtcheck/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such a tensor comes from the functions below, or per axis or block from dt_tensor_apply of
 * DT_OP_QUANTIZE or DT_OP_QUANTIZE_BLOCKED. It takes no arithmetic until it is dequantized. */
typedef struct dt_quantization {
    dt_tensor *scale;      /* f32, f16 or bf16 */
    dt_tensor *zero_point; /* i32 */
    int32_t axis;          /* DT_NO_AXIS: one scale for the whole tensor */
    int64_t block_size;    /* 0 unless it is quantized per block */
} dt_quantization;

/* Borrowed from the tensor; NULL if it carries none. */
DT_API const dt_quantization *dt_tensor_quantization(const dt_tensor *tensor);

/* These two fail with DT_ERROR_VALUE for a scale that is not finite and positive, or a zero point
 * outside the codes, and with DT_ERROR_DTYPE for a dtype that `quantize` does not give. */
DT_API dt_status dt_tensor_quantize(dt_tensor *x, dt_dtype dtype, float scale, int32_t zero_point,
                                    dt_tensor **result, dt_error *error);

/* A view of existing codes, such as i8 for qint8, as a quantized tensor of `dtype`. */
DT_API dt_status dt_tensor_from_codes(dt_tensor *codes, dt_dtype dtype, float scale,
                                      int32_t zero_point, dt_tensor **result, dt_error *error);

/* Gives the scale's dtype. A tensor that carries no scale fails with DT_ERROR_DTYPE. */
DT_API dt_status dt_tensor_dequantize(dt_tensor *codes, dt_tensor **result, dt_error *error);

#ifdef __cplusplus
}
#endif

#endif
