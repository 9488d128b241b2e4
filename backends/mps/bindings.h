/* The indices that the host and the kernels share. Metal checks none of them, so both sides take
 * them from here. */
#ifndef DTCHECK_MPS_BINDINGS_H
#define DTCHECK_MPS_BINDINGS_H

/* The operands come first, in order, as whole buffers. A binding's own offset must be a multiple
 * of 4, which a view's need not be, so the offsets travel as data. */
enum {
    MPS_BUFFER_OUT,
    MPS_BUFFER_A,
    MPS_BUFFER_B,
    MPS_BUFFER_C,
    MPS_BUFFER_PARTIALS,
    MPS_BUFFER_OFFSETS,
    MPS_BUFFER_LAUNCH
};

typedef struct mps_offsets {
    uint64_t bytes[GPU_BUFFERS];
} mps_offsets;

/* Function constants, each an `int`: a recipe, for which Metal compiles a pipeline of its own. With
 * all of them 0, the pipeline serves every recipe, and reads it from the launch. */
enum {
    MPS_CONSTANT_OUT,
    MPS_CONSTANT_A,
    MPS_CONSTANT_B,
    MPS_CONSTANT_C,
    MPS_CONSTANT_OP,
    MPS_CONSTANT_LANES,
    MPS_CONSTANTS
};

#endif
