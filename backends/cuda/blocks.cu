/* The kernels of the block formats. Every decoder is specialised, and the encoders that run while a
 * model does. */
#include "entry.cuh"

using namespace gpu;

#define DECODER(id, ...) special_row<GPU_DECODE, DT_BLOCK_##id, GPU_BLOCK_LANES, DT_F32, DT_U8>(),
#define ENCODER(id) special_row<GPU_ENCODE, DT_BLOCK_##id, GPU_BLOCK_LANES, DT_U8, DT_F32>()

const cuda_kernel cuda_block_kernels[] = {
    ENCODER(Q4_0),
    ENCODER(Q8_0),
    DT_BLOCK_FORMATS(DECODER) general_row<GPU_DECODE>(),
    general_row<GPU_ENCODE>(),
    {},
};
