/* Keeps a tensor's scale and zero point with its codes. */
#include "object.h"

const dt_quantization *dt_tensor_quantization(const dt_tensor *tensor) {
    return tensor && tensor->quantization.scale ? &tensor->quantization : NULL;
}

dt_status dt_carry_quantization(dt_tensor *codes, const dt_call *call, const dt_operand *inputs,
                                dt_error *error) {
    dt_quantization *carried = &codes->quantization;
    carried->axis = call->axis;
    carried->block_size = call->op == DT_OP_QUANTIZE_BLOCKED ? call->block_size : 0;
    DT_TRY(dt_need_tensor(inputs[1].tensor, error));
    DT_TRY(dt_need_tensor(inputs[2].tensor, error));
    DT_TRY(dt_new_copy(inputs[1].tensor, &carried->scale, error));
    return dt_new_copy(inputs[2].tensor, &carried->zero_point, error);
}

dt_status dt_tensor_quantize(dt_tensor *x, dt_dtype dtype, float scale, int32_t zero_point,
                             dt_tensor **result, dt_error *error) {
    DT_TRY(dt_begin(x, result, error));
    dt_call call = dt_call_of(DT_OP_QUANTIZE);
    call.dtype = dtype;
    dt_operand inputs[DT_MAX_INPUTS] = {dt_of(x)};
    dt_status status =
        dt_tensor_from(&(dt_spec){.dtype = DT_F32}, DT_F32, &scale, 1, &inputs[1].tensor, error);
    status = status ? status
                    : dt_tensor_from(&(dt_spec){.dtype = DT_I32}, DT_I32, &zero_point, 1,
                                     &inputs[2].tensor, error);
    status = status ? status : dt_tensor_apply(&call, inputs, result, error);
    dt_tensor_release(inputs[1].tensor);
    dt_tensor_release(inputs[2].tensor);
    return status;
}

dt_status dt_tensor_from_codes(dt_tensor *codes, dt_dtype dtype, float scale, int32_t zero_point,
                               dt_tensor **result, dt_error *error) {
    DT_TRY(dt_begin(codes, result, error));
    if (codes->view.dtype != dt_format_of(dtype)->part || codes->quantization.scale) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "%s needs plain %s codes, not this %s; cast them first", dt_name(dtype),
                       dt_name(dt_format_of(dtype)->part), dt_name(codes->view.dtype));
    }
    /* Quantizing one zero checks the parameters, and leaves them in a tensor to take them from. */
    dt_tensor *zero = NULL, *sample = NULL;
    dt_status status = dt_tensor_zeros(&(dt_spec){.dtype = DT_F32}, &zero, error);
    status = status ? status : dt_tensor_quantize(zero, dtype, scale, zero_point, &sample, error);
    status = status ? status : dt_new_alias(codes, &codes->view, result, error);
    if (status == DT_OK) {
        (*result)->view.dtype = dtype;
        (*result)->quantization = sample->quantization;
        sample->quantization.scale = sample->quantization.zero_point = NULL;
    }
    dt_tensor_release(zero);
    dt_tensor_release(sample);
    return status;
}

dt_status dt_tensor_dequantize(dt_tensor *codes, dt_tensor **result, dt_error *error) {
    DT_TRY(dt_begin(codes, result, error));
    const dt_quantization *carried = dt_tensor_quantization(codes);
    if (!carried) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "this %s tensor carries no scale; give it one with dt_tensor_from_codes",
                       dt_name(codes->view.dtype));
    }
    dt_call call = dt_call_of(carried->block_size ? DT_OP_DEQUANTIZE_BLOCKED : DT_OP_DEQUANTIZE);
    call.axis = carried->axis;
    call.block_size = carried->block_size;
    dt_operand inputs[DT_MAX_INPUTS] = {dt_of(codes), dt_of(carried->scale),
                                        dt_of(carried->zero_point)};
    return dt_tensor_apply(&call, inputs, result, error);
}
