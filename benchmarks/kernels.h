/* The kernels that can be timed, and the call that each makes. */
#ifndef DTCHECK_BENCH_KERNELS_H
#define DTCHECK_BENCH_KERNELS_H

#include <dtcheck/call.h>

/* As the second dtype of a binary operation: a host scalar. Of `clip`: two of them. */
enum { BENCH_SCALAR = -1 };

typedef struct bench_kernel {
    char id[64]; /* a case id without its check */
    dt_op op;
    dt_dtype first;
    dt_dtype second; /* DT_NO_DTYPE where the id names one dtype */
    dt_dtype result; /* of `scaled_matmul`; or the 16-bit scale of a blocked quantization */
    int shape;       /* of a product; see products.h */
    int scales;
    dt_block_format format; /* `first` is then the dtype of the floats, or u8 if none are read */
} bench_kernel;

/* Whether it has a shape; see products.h. */
static inline bool bench_is_product(dt_op op) {
    return dt_op_is_product(op) || op == DT_OP_BLOCK_MATMUL;
}

/* Steps through every kernel in the order of the tables. Start from a zeroed one; false ends. */
bool bench_next_kernel(bench_kernel *kernel);

/* Whether the kernel is timed when no selector is given, and whether in its shape and scales. */
bool bench_is_default(const bench_kernel *kernel);
bool bench_is_default_variant(const bench_kernel *kernel);

/* The kernel's call on about `elements` elements, with views that have no gaps and no data yet. An
 * operation on rows or blocks has rows of 4,096, and a product a square matrix. Both round down,
 * but not below one block.
 * Fails as dt_prepare does. */
dt_status bench_describe(const bench_kernel *kernel, int64_t elements, dt_call *call,
                         dt_error *error);

/* Whether the input is a host scalar that has been written to since the last bench_describe. */
bool bench_scalar_has_changed(const dt_view *input);

/* The elements of the call's main operand, which in a product is the second. Blocks count as the
 * elements that they hold. */
int64_t bench_elements(const dt_call *call);

/* Its work: elements, or the multiply-adds of a product. */
int64_t bench_items(const dt_call *call);

/* The bytes that it reads and writes, leaving out 0-d operands. */
int64_t bench_bytes(const dt_call *call);

/* Operands start on pages, so their alignment is the same in every run. */
enum { BENCH_PAGE = 4096 };

static inline int64_t bench_whole_pages(int64_t bytes) {
    return (bytes + BENCH_PAGE - 1) / BENCH_PAGE * BENCH_PAGE;
}

/* The memory that the call, or a copy of its bytes, needs, with a page of margin after it. */
static inline int64_t bench_footprint(const dt_call *call) {
    return bench_whole_pages(bench_bytes(call)) + (DT_MAX_INPUTS + DT_MAX_OUTPUTS + 1) * BENCH_PAGE;
}

static inline int64_t bench_view_bytes(const dt_view *view) {
    return dt_view_count(view) * dt_size(view->dtype);
}

#endif
