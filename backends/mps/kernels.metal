/* The Metal library. The build joins this file and what it includes into one text, which `mps`
 * has Metal compile, and `mps-emulated` is compiled from. */

/* Safe math alone would still fuse a multiply and an add. */
#pragma METAL fp math_mode(safe)
#pragma METAL fp contract(off)

#include <metal_stdlib>

#define GPU_FUNCTION METAL_FUNC
#define GPU_DEVICE device
#define GPU_CONSTANT constant
/* The function constants fix the count of lanes; a loop whose count stays open is left rolled. */
#define GPU_UNROLL(count) _Pragma("clang loop unroll(full)")
#define GPU_ROLLED _Pragma("clang loop unroll(disable)")

#include "../../reference/include/dtcheck/dtype.h"
#include "../../reference/include/dtcheck/op.h"

#include "../../reference/include/dtcheck/block.h"

#include "../gpu/kernels/kernels.h"
#include "bindings.h"
#include "functions.h"

constant int out_dtype [[function_constant(MPS_CONSTANT_OUT)]];
constant int a_dtype [[function_constant(MPS_CONSTANT_A)]];
constant int b_dtype [[function_constant(MPS_CONSTANT_B)]];
constant int c_dtype [[function_constant(MPS_CONSTANT_C)]];
constant int recipe_op [[function_constant(MPS_CONSTANT_OP)]];
constant int recipe_lanes [[function_constant(MPS_CONSTANT_LANES)]];

METAL_FUNC gpu_recipe recipe_of(constant gpu_launch &launch) {
    if (recipe_lanes > 0) {
        return gpu_recipe_of(recipe_op, recipe_lanes, out_dtype, a_dtype, b_dtype, c_dtype);
    }
    constant gpu_recipe &given = launch.recipe;
    return gpu_recipe_of(given.op, given.lanes, given.formats[0].dtype, given.formats[1].dtype,
                         given.formats[2].dtype, given.formats[3].dtype);
}

#define MPS_KERNEL(id, body, Word)                                                                 \
    kernel void run_##id(device uint8_t *out [[buffer(MPS_BUFFER_OUT)]],                           \
                         device uint8_t *a [[buffer(MPS_BUFFER_A)]],                               \
                         device uint8_t *b [[buffer(MPS_BUFFER_B)]],                               \
                         device uint8_t *c [[buffer(MPS_BUFFER_C)]],                               \
                         device uint8_t *partials [[buffer(MPS_BUFFER_PARTIALS)]],                 \
                         constant mps_offsets &offsets [[buffer(MPS_BUFFER_OFFSETS)]],             \
                         constant gpu_launch &launch [[buffer(MPS_BUFFER_LAUNCH)]],                \
                         uint position [[thread_position_in_grid]]) {                              \
        gpu_recipe recipe = recipe_of(launch);                                                     \
        gpu::Operands operands = {                                                                 \
            {out + offsets.bytes[MPS_BUFFER_OUT], a + offsets.bytes[MPS_BUFFER_A],                 \
             b + offsets.bytes[MPS_BUFFER_B], c + offsets.bytes[MPS_BUFFER_C],                     \
             partials + offsets.bytes[MPS_BUFFER_PARTIALS]}};                                      \
        if (launch.first + position < launch.end) {                                                \
            gpu::body<0, Word>(recipe, launch, operands, launch.first + position);                 \
        }                                                                                          \
    }
GPU_KERNELS(MPS_KERNEL)
