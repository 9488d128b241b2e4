/* What the host tells a kernel. It is read as C by the host, and as CUDA C++ or Metal by the
 * kernels, each after the tables of dtypes, operations and block formats. */
#ifndef DTCHECK_GPU_LAUNCH_H
#define DTCHECK_GPU_LAUNCH_H

#ifndef GPU_FUNCTION
#define GPU_FUNCTION static inline
#endif

enum {
    GPU_OPERANDS = 4,
    GPU_PARTIALS = GPU_OPERANDS, /* one more buffer, for the results of the chunks of long rows */
    GPU_BUFFERS,
    GPU_MAX_RANK = 16,
    GPU_GROUP = 256,    /* threads in a block, or threadgroup */
    GPU_WARP = 32,      /* threads in a warp, or SIMD-group */
    GPU_VECTOR = 16,    /* bytes in the widest access */
    GPU_TILE = 4,       /* rows and columns of a product that one thread computes */
    GPU_BLOCK_LANES = 8 /* elements of a block that one thread moves at once */
};

/* A kernel works in words of 32 or 64 bits: the wider of its operands, or of their parts. */
/* clang-format off */
#define GPU_KERNELS(X) \
/*    id           body              word */ \
    X(SCALAR,      store_scalar,     uint64_t) \
    X(CAST_32,     map_cast,         uint32_t) \
    X(CAST_64,     map_cast,         uint64_t) \
    X(STOCHASTIC,  map_stochastic,   uint32_t) \
    X(LOGIC_32,    map_logic,        uint32_t) \
    X(LOGIC_64,    map_logic,        uint64_t) \
    X(INTEGER_32,  map_integer,      uint32_t) \
    X(INTEGER_64,  map_integer,      uint64_t) \
    X(FLOAT_32,    map_float,        uint32_t) \
    X(FUNCTION_32, map_function,     uint32_t) \
    X(COMPLEX_32,  map_complex,      uint32_t) \
    X(QUANTIZE,    map_quantization, uint32_t) \
    X(MX,          quantize_mx,      uint32_t) \
    X(PACK,        repack,           uint32_t) \
    X(DECODE,      decode_block,     uint32_t) \
    X(ENCODE,      encode_block,     uint32_t) \
    X(REDUCE_32,   reduce,           uint32_t) \
    X(SEARCH_32,   search_row,       uint32_t) \
    X(SCAN_32,     scan_row,         uint32_t) \
    X(ROW_32,      normalise_row,    uint32_t) \
    X(MATMUL_32,   multiply_tile,    uint32_t)

/* These need f64 arithmetic. */
#define GPU_DOUBLE_KERNELS(X) \
    X(FLOAT_64,    map_float,        uint64_t) \
    X(FUNCTION_64, map_function,     uint64_t) \
    X(COMPLEX_64,  map_complex,      uint64_t) \
    X(REDUCE_64,   reduce,           uint64_t) \
    X(SEARCH_64,   search_row,       uint64_t) \
    X(SCAN_64,     scan_row,         uint64_t) \
    X(ROW_64,      normalise_row,    uint64_t) \
    X(MATMUL_64,   multiply_tile,    uint64_t)
/* clang-format on */

#define GPU_KERNEL_ID(id, body, word) GPU_##id,
enum { GPU_KERNELS(GPU_KERNEL_ID) GPU_DOUBLE_KERNELS(GPU_KERNEL_ID) GPU_KERNEL_END };

/* The two steps that end choose_qparams, as operations on the least and the greatest element. */
enum { GPU_OP_AFFINE_SCALE = DT_OP_END, GPU_OP_AFFINE_ZERO_POINT, GPU_OP_SYMMETRIC_SCALE };

/* An element is `parts` numbers of the dtype `part`, which the remaining fields describe. */
typedef struct gpu_format {
    int32_t dtype;
    int32_t parts;
    int32_t part;
    int32_t kind;
    int32_t bits;
    int32_t size;
    int32_t mantissa_bits;
    int32_t bias;
    int32_t specials;
} gpu_format;

/* Switches, unlike the table's array, fold away in a kernel whose dtypes are constants. */
GPU_FUNCTION dt_dtype gpu_part_of(dt_dtype dtype) {
#define GPU_PART_ROW(id, name, numpy, kind, bits, exponent, mantissa, bias, specials, part, code)  \
    case DT_##id:                                                                                  \
        return DT_##part;
    switch (dtype) {
        DT_DTYPES(GPU_PART_ROW) /* NOLINT(bugprone-branch-clone) */
    default:
        return DT_NO_DTYPE;
    }
}

/* DT_NO_DTYPE gives a format of no parts, which marks an operand that is not in use. */
GPU_FUNCTION gpu_format gpu_format_of(dt_dtype dtype) {
#define GPU_FORMAT_ROW(id, name, numpy, kind, bits, exponent, mantissa, bias, specials, ...)       \
    case DT_##id: {                                                                                \
        gpu_format row = {dtype,    parts, DT_##id,      DT_KIND_##kind, bits, ((bits) + 7) / 8,   \
                          mantissa, bias,  DT_##specials};                                         \
        return row;                                                                                \
    }
    int32_t parts = dtype == DT_C64 || dtype == DT_C128 ? 2 : 1;
    switch (gpu_part_of(dtype)) {
        DT_DTYPES(GPU_FORMAT_ROW)
    default: {
        gpu_format none = {DT_NO_DTYPE, 0, DT_NO_DTYPE, 0, 0, 0, 0, 0, 0};
        return none;
    }
    }
}

/* All that a kernel can be specialised on. Operand 0 is the output. */
typedef struct gpu_recipe {
    int32_t op;    /* in GPU_DECODE and GPU_ENCODE, the block format */
    int32_t lanes; /* elements that a thread moves at once; above 1, every access is aligned */
    gpu_format formats[GPU_OPERANDS];
} gpu_recipe;

GPU_FUNCTION gpu_recipe gpu_recipe_of(int32_t op, int32_t lanes, dt_dtype out, dt_dtype a,
                                      dt_dtype b, dt_dtype c) {
    gpu_recipe recipe = {
        op, lanes, {gpu_format_of(out), gpu_format_of(a), gpu_format_of(b), gpu_format_of(c)}};
    return recipe;
}

/* The lanes of a pointwise kernel, from its least and greatest element size: one vector of the
 * narrowest operand, but no more than two of the widest, so that a warp stays coalesced. */
#define GPU_LANES(least, greatest)                                                                 \
    ((least) < GPU_VECTOR && 2 * (least) > (greatest) ? GPU_VECTOR / (least)                       \
                                                      : 2 * GPU_VECTOR / (greatest))

/* Divides by multiplying, since a 64-bit division costs a GPU about a hundred instructions. */
typedef struct gpu_divisor {
    uint64_t value;
    uint64_t reciprocal;
    uint64_t shift;
} gpu_divisor;

typedef struct gpu_axis {
    gpu_divisor length;
    int64_t strides[GPU_OPERANDS]; /* in bytes */
} gpu_axis;

/* The elements that one thread, or one team, goes through. */
typedef struct gpu_run {
    int64_t length;
    int64_t steps[GPU_OPERANDS]; /* in bytes */
} gpu_run;

/* The launches of an operation on rows that have several chunks. Each but the last leaves a result
 * for every chunk in GPU_PARTIALS. Rows of one chunk need only the last. */
enum { GPU_FIRST_PASS, GPU_SECOND_PASS, GPU_LAST_PASS };

/* A team takes one chunk of one run. In the output of GPU_REDUCE, chunks lie run.steps[0] apart. */
typedef struct gpu_reduction {
    gpu_divisor outputs; /* the count of runs */
    int64_t chunk;
    int64_t team;       /* 1 or GPU_WARP */
    int64_t mean_count; /* what to divide the sum by, or 0 */
    int32_t chunks;
    int32_t pass;
} gpu_reduction;

/* The run is the inner axis. A matrix has `tiles` threads, `across` of them in each row. */
typedef struct gpu_product {
    gpu_divisor tiles;
    gpu_divisor across;
    gpu_run rows;
    gpu_run columns;
} gpu_product;

typedef struct gpu_launch {
    gpu_recipe recipe;
    int32_t rank;
    int32_t parameter; /* the codes of choose_qparams, or the count of random bits */
    uint64_t first;    /* the index of thread 0, as a long launch is made in pieces */
    uint64_t end;
    uint64_t scalar[2]; /* the parts of a host scalar */
    gpu_run run;
    gpu_reduction reduction;
    gpu_product product;
    gpu_axis axes[GPU_MAX_RANK]; /* innermost first; they turn an index into addresses */
} gpu_launch;

#endif
