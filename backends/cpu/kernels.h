/* The table of kernels: loops over dense blocks, chosen once for the machine. */
#ifndef DTCHECK_CPU_KERNELS_H
#define DTCHECK_CPU_KERNELS_H

#include "block_products/block_product_kernels.h"
#include "blocks/block_kernels.h"
#include "formats.h"
#include "products/product_kernels.h"

/* Every array that a kernel gets holds a whole number of granules, with zeros after the inputs'
 * last element. So a vector loop needs no scalar tail, and never leaves its buffer. */
enum { CPU_GRANULE = 64, CPU_LONGEST_BLOCK = 65536, CPU_LINE = 64 };

static inline int64_t cpu_padded(int64_t count) {
    return (count + CPU_GRANULE - 1) & -(int64_t)CPU_GRANULE;
}

static inline int64_t cpu_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t cpu_round_up(int64_t value, int64_t unit) {
    return (value + unit - 1) / unit * unit;
}

/* `out` may be the very array of an input. */
typedef struct cpu_work {
    void *out;
    const void *in[3];
    const cpu_format *from; /* of the first input */
    const cpu_format *to;
    int64_t count;
} cpu_work;

typedef void (*cpu_kernel)(const cpu_work *work);

/* Rows of a strided array, to be copied to or from a dense one. Strides count elements. */
typedef struct cpu_rows {
    char *data;
    int64_t length, stride;
    int64_t rows, row_stride;
} cpu_rows;

/* An entry is NULL where the work takes several kernels. Arrays are indexed by the dtype of the
 * (first) input, or by the size of an element in bytes. */
typedef struct cpu_kernels {
    /* A cast to a small float saturates if `to` says so, and a float to an integer always. */
    cpu_kernel cast[DT_DTYPE_END][DT_DTYPE_END];
    cpu_kernel clamp[DT_DTYPE_END];     /* to the finite range of `to` */
    cpu_kernel round_odd[DT_DTYPE_END]; /* f64 to f32, and 64-bit integers to f64 */
    cpu_kernel look_up[5];              /* the casts of lookups.h, by the size of the result */
    cpu_kernel bytes_by_table;          /* the byte at each code in the table in[2] */
    cpu_kernel copy;

    cpu_kernel op[DT_OP_END][DT_DTYPE_END];
    cpu_kernel select[17];
    cpu_kernel order_mixed;             /* i64 against u64: -1, 0 or 1 as i8 */
    cpu_kernel plus_zero[DT_DTYPE_END]; /* turns -0 into +0 */
    cpu_kernel clip_to[DT_DTYPE_END]; /* clip, whose in[2] is the one low and the one high limit */
    cpu_kernel fma_odd;               /* of narrow floats held in f64; it rounds to odd */

    cpu_kernel quantize[DT_DTYPE_END];       /* from f32; by the dtype of the codes */
    cpu_kernel dequantize_odd[DT_DTYPE_END]; /* to an f32 that rounds to 16 bits as if exact */
    cpu_kernel mx_largest, mx_scale, mx_divide, mx_divide_blocks, mx_round, mx_fraction;
    cpu_kernel scale_blocks[DT_MX_BLOCK + 1]; /* by the length of a block */
    cpu_block_kernels blocks;

    void (*gather[17])(void *dense, const cpu_rows *rows);
    void (*scatter[17])(const void *dense, const cpu_rows *rows);
    /* Copies whole lines past the caches, to an address that starts one. */
    void (*stream)(void *to, const void *from, int64_t bytes);

    const struct cpu_wide_kernels *wide[DT_DTYPE_END]; /* by the dtype of the sums */
    const cpu_packed_kernels *packed_f32, *packed_bf16, *packed_bytes;
    cpu_block_product block_products[DT_BLOCK_FORMAT_END];
    cpu_vector_kernels by_floats[DT_DTYPE_END]; /* by the dtype of the matrix */
    cpu_vector_kernels by_bytes, by_pairs;      /* the second of 4-bit codes by bf16 */
} cpu_kernels;

extern cpu_kernels cpu;

/* Fills `cpu` for the named instruction set, or for the machine's best if `name` is NULL or empty.
 * Fails with DT_ERROR_VALUE for an unknown one, and DT_ERROR_DEVICE for one the machine lacks. */
dt_status cpu_choose_isa(const char *name, dt_error *error);
const char *cpu_isa_name(void);

/* Files under portable/ and vector/ are compiled once for each instruction set, which CPU_ISA
 * names. That name ends the name of each file's one function. */
#define CPU_JOIN(name, isa) name##_##isa
#define CPU_EXPAND_JOIN(name, isa) CPU_JOIN(name, isa)
#define CPU_PER_ISA(name) CPU_EXPAND_JOIN(name, CPU_ISA)

#endif
