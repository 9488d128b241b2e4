/* Every operation of the table, on tensors and host scalars. */
#ifndef DTCHECK_OPERATIONS_H
#define DTCHECK_OPERATIONS_H

#include <dtcheck/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A borrowed tensor, or else a host scalar. Make one with the functions below. */
typedef struct dt_operand {
    dt_tensor *tensor;
    dt_dtype dtype; /* of the scalar */
    union {
        double parts[2];
        int64_t integer;
        uint64_t natural;
        uint8_t truth;
    } scalar;
} dt_operand;

static inline dt_operand dt_of(dt_tensor *tensor) {
    dt_operand operand = {tensor, DT_NO_DTYPE, {{0, 0}}};
    return operand;
}

static inline dt_operand dt_of_bool(bool value) {
    dt_operand operand = {NULL, DT_BOOL, {{0, 0}}};
    operand.scalar.truth = value;
    return operand;
}

static inline dt_operand dt_of_int(int64_t value) {
    dt_operand operand = {NULL, DT_I64, {{0, 0}}};
    operand.scalar.integer = value;
    return operand;
}

static inline dt_operand dt_of_uint(uint64_t value) {
    dt_operand operand = {NULL, value > INT64_MAX ? DT_U64 : DT_I64, {{0, 0}}};
    operand.scalar.natural = value;
    return operand;
}

static inline dt_operand dt_of_float(double value) {
    dt_operand operand = {NULL, DT_F64, {{value, 0}}};
    return operand;
}

static inline dt_operand dt_of_complex(double real, double imaginary) {
    dt_operand operand = {NULL, DT_C128, {{real, imaginary}}};
    return operand;
}

/* Operands broadcast and promote. A result is a new row-major tensor on the operands' device. All
 * of these fail as dt_prepare and dt_compute do; with DT_ERROR_DEVICE for operands on two devices;
 * and with DT_ERROR_VALUE for an operation of another form than the function's. */

DT_API dt_status dt_tensor_cast(dt_tensor *x, dt_dtype dtype, dt_tensor **result, dt_error *error);

DT_API dt_status dt_tensor_unary(dt_op op, dt_tensor *x, dt_tensor **result, dt_error *error);

/* An elementwise operation, or DT_OP_MATMUL. */
DT_API dt_status dt_tensor_binary(dt_op op, dt_operand a, dt_operand b, dt_tensor **result,
                                  dt_error *error);

/* An elementwise operation of three operands, such as DT_OP_FMA or DT_OP_CLIP. */
DT_API dt_status dt_tensor_ternary(dt_op op, dt_operand a, dt_operand b, dt_operand c,
                                   dt_tensor **result, dt_error *error);

DT_API dt_status dt_tensor_where(dt_tensor *condition, dt_operand a, dt_operand b,
                                 dt_tensor **result, dt_error *error);

/* Over one axis, or DT_NO_AXIS for all. */
DT_API dt_status dt_tensor_reduce(dt_op op, dt_tensor *x, int32_t axis, dt_tensor **result,
                                  dt_error *error);

/* One that keeps the shape, such as DT_OP_SOFTMAX or DT_OP_CUMULATIVE_SUM. It needs an axis. */
DT_API dt_status dt_tensor_along_axis(dt_op op, dt_tensor *x, int32_t axis, dt_tensor **result,
                                      dt_error *error);

/* Along the last axis. The weight and the bias are 1-d, of that length and of the dtype of x. */
DT_API dt_status dt_tensor_rms_norm(dt_tensor *x, dt_tensor *weight, double epsilon,
                                    dt_tensor **result, dt_error *error);
DT_API dt_status dt_tensor_layer_norm(dt_tensor *x, dt_tensor *weight, dt_tensor *bias,
                                      double epsilon, dt_tensor **result, dt_error *error);

/* Any operation. `call` gives the operation and its parameters, and its views are ignored. op.h
 * says how many inputs it reads and how many results it writes. */
DT_API dt_status dt_tensor_apply(const dt_call *call, const dt_operand *inputs, dt_tensor **results,
                                 dt_error *error);

#ifdef __cplusplus
}
#endif

#endif
