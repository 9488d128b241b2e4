/* The kernels of elementwise operations, specialised for those in common use. */
#include "entry.cuh"

using namespace gpu;

#define UNARY(id, op, dtype) vector_row<id, DT_OP_##op, dtype, dtype>()
#define BINARY(id, op, dtype) vector_row<id, DT_OP_##op, dtype, dtype, dtype>()
#define TERNARY(op, dtype) vector_row<GPU_FLOAT_32, DT_OP_##op, dtype, dtype, dtype, dtype>()
#define COMPARISON(id, op, dtype) vector_row<id, DT_OP_##op, DT_BOOL, dtype, dtype>()
#define WHERE(dtype) vector_row<GPU_LOGIC_32, DT_OP_WHERE, dtype, DT_BOOL, dtype, dtype>()

#define RING(id, dtype)                                                                            \
    BINARY(id, ADD, dtype), BINARY(id, SUBTRACT, dtype), BINARY(id, MULTIPLY, dtype)
#define FIELD(id, dtype) RING(id, dtype), BINARY(id, DIVIDE, dtype), UNARY(id, SQRT, dtype)
#define ORDER(id, dtype)                                                                           \
    BINARY(id, MINIMUM, dtype), BINARY(id, MAXIMUM, dtype), COMPARISON(id, EQUAL, dtype),          \
        COMPARISON(id, LESS, dtype), COMPARISON(id, GREATER, dtype)
#define COMMON_FLOAT(dtype)                                                                        \
    FIELD(GPU_FLOAT_32, dtype), ORDER(GPU_FLOAT_32, dtype), UNARY(GPU_FLOAT_32, NEGATIVE, dtype),  \
        UNARY(GPU_FLOAT_32, ABS, dtype), UNARY(GPU_FLOAT_32, RELU, dtype),                         \
        UNARY(GPU_FLOAT_32, SQUARE, dtype), TERNARY(FMA, dtype), TERNARY(CLIP, dtype),             \
        WHERE(dtype)

const cuda_kernel cuda_elementwise_kernels[] = {
    COMMON_FLOAT(DT_F32),
    COMMON_FLOAT(DT_F16),
    COMMON_FLOAT(DT_BF16),
    FIELD(GPU_FLOAT_64, DT_F64),
    BINARY(GPU_FLOAT_32, ADD, DT_F8E4M3FN),
    BINARY(GPU_FLOAT_32, MULTIPLY, DT_F8E4M3FN),
    BINARY(GPU_COMPLEX_32, ADD, DT_C64),
    BINARY(GPU_COMPLEX_32, MULTIPLY, DT_C64),
    RING(GPU_INTEGER_32, DT_I32),
    RING(GPU_INTEGER_64, DT_I64),
    BINARY(GPU_INTEGER_32, ADD, DT_I8),
    BINARY(GPU_INTEGER_32, ADD, DT_U8),
    general_row<GPU_LOGIC_32>(),
    general_row<GPU_LOGIC_64>(),
    general_row<GPU_INTEGER_32>(),
    general_row<GPU_INTEGER_64>(),
    general_row<GPU_FLOAT_32>(),
    general_row<GPU_FLOAT_64>(),
    general_row<GPU_COMPLEX_32>(),
    general_row<GPU_COMPLEX_64>(),
    {},
};
