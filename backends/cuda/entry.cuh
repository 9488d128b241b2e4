/* Makes kernels, and their rows of table.h, out of the shared bodies. */
#ifndef DTCHECK_CUDA_ENTRY_CUH
#define DTCHECK_CUDA_ENTRY_CUH

#include "platform.cuh"

#include "table.h"

namespace gpu {

template <int Id> struct Body;
#define CUDA_BODY(id, body, Word)                                                                  \
    template <> struct Body<GPU_##id> {                                                            \
        template <int Op>                                                                          \
        static GPU_FUNCTION void run(gpu_recipe recipe, const gpu_launch &launch,                  \
                                     Operands operands, uint64_t index) {                          \
            body<Op, Word>(recipe, launch, operands, index);                                       \
        }                                                                                          \
    };
GPU_KERNELS(CUDA_BODY)
GPU_DOUBLE_KERNELS(CUDA_BODY)

template <int Id, int Op>
GPU_FUNCTION void run_thread(gpu_recipe recipe, const cuda_arguments &arguments) {
    uint64_t index = arguments.launch.first + uint64_t(blockIdx.x) * GPU_GROUP + threadIdx.x;
    uint8_t *const *at = arguments.operands;
    if (index < arguments.launch.end) {
        Body<Id>::template run<Op>(recipe, arguments.launch,
                                   Operands{{at[0], at[1], at[2], at[3], at[4]}}, index);
    }
}

/* Serves every recipe. All threads have the same one, so its branches never diverge. */
template <int Id> __global__ void general(const __grid_constant__ cuda_arguments arguments) {
    run_thread<Id, 0>(arguments.launch.recipe, arguments);
}

/* Serves one recipe. With no `Out`, the output's dtype is still the launch's to give. */
template <int Id, int Op, int Lanes, dt_dtype Out, dt_dtype A, dt_dtype B, dt_dtype C>
__global__ void special(const __grid_constant__ cuda_arguments arguments) {
    gpu_recipe recipe = gpu_recipe_of(Op, Lanes, Out, A, B, C);
    if (Out == DT_NO_DTYPE) {
        recipe.formats[0] = arguments.launch.recipe.formats[0];
    }
    run_thread<Id, Op>(recipe, arguments);
}

template <int Id> constexpr cuda_kernel general_row() {
    return {general<Id>, Id, 0, 0, {}};
}

template <int Id, int Op, int Lanes, dt_dtype Out, dt_dtype A, dt_dtype B = DT_NO_DTYPE,
          dt_dtype C = DT_NO_DTYPE>
constexpr cuda_kernel special_row() {
    return {special<Id, Op, Lanes, Out, A, B, C>, Id, Op, Lanes, {Out, A, B, C}};
}

#define CUDA_SIZE(id, name, numpy, kind, bits, ...) ((bits) + 7) / 8,
constexpr int sizes[] = {0, DT_DTYPES(CUDA_SIZE)};

constexpr int vector_lanes(dt_dtype out, dt_dtype a, dt_dtype b, dt_dtype c) {
    const int all[] = {sizes[a], sizes[b], sizes[c]};
    int least = sizes[out], greatest = least;
    for (int size : all) {
        least = size > 0 && size < least ? size : least;
        greatest = size > greatest ? size : greatest;
    }
    return GPU_LANES(least, greatest);
}

/* A pointwise kernel for whole vectors. */
template <int Id, int Op, dt_dtype Out, dt_dtype A, dt_dtype B = DT_NO_DTYPE,
          dt_dtype C = DT_NO_DTYPE>
constexpr cuda_kernel vector_row() {
    return special_row<Id, Op, vector_lanes(Out, A, B, C), Out, A, B, C>();
}

} // namespace gpu

#endif
