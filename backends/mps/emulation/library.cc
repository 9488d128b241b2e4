#include "library.h"

#include "library.metal"

#define KERNEL_ENTRY(id, body, word) run_##id,
static decltype(run_SCALAR) *const entries[] = {GPU_KERNELS(KERNEL_ENTRY)};

struct Grid {
    decltype(run_SCALAR) *entry;
    void *const *buffers;
};

/* A C++ compiler drops the attributes, so each parameter takes the buffer of its position. A test
 * holds the attributes to the same order. */
static void run_thread(void *context) {
    const Grid &grid = *static_cast<Grid *>(context);
    uint8_t *const *bytes = reinterpret_cast<uint8_t *const *>(grid.buffers);
    grid.entry(bytes[0], bytes[1], bytes[2], bytes[3], bytes[4],
               *static_cast<mps_offsets *>(grid.buffers[5]),
               *static_cast<gpu_launch *>(grid.buffers[6]), gpu_emulated_thread);
}

bool mps_emulate(int kernel_id, const int32_t *constants, void *const *buffers, uint32_t threads) {
    int *const in_order[] = {&out_dtype, &a_dtype, &b_dtype, &c_dtype, &recipe_op, &recipe_lanes};
    for (int i = 0; i < MPS_CONSTANTS; i++) {
        *in_order[i] = constants[i];
    }
    Grid grid = {entries[kernel_id], buffers};
    return gpu_emulate_grid(threads, true, run_thread, &grid);
}
