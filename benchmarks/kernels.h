/* The kernels that can be timed, and the call that each makes. */
#ifndef DTCHECK_BENCH_KERNELS_H
#define DTCHECK_BENCH_KERNELS_H

#include <dtcheck/call.h>

/* As the second dtype of a binary operation: a host scalar. Of `clip`: two of them. */
enum { BENCH_SCALAR = -1 };

enum { BENCH_MAX_RANK = 4 };

typedef struct bench_kernel {
    char id[64]; /* a case id without its check */
    dt_op op;
    dt_dtype first;
    dt_dtype second; /* DT_NO_DTYPE where the id names one dtype */
    dt_dtype result; /* of `scaled_matmul`; or the 16-bit scale of a blocked quantization */
    int shape;       /* of a product; see products.h */
    int scales;
    dt_block_format format; /* `first` is then the dtype of the floats, or u8 if none are read */
    int layout;             /* see layouts.h */
    int rank;               /* of `extents`; 0 for the usual shape of so many elements */
    int64_t extents[BENCH_MAX_RANK]; /* of the first input; of a product, [B,] M, K and N */
} bench_kernel;

static inline int64_t bench_least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* The whole blocks in a length, and at least one. A `block` of 0 is the whole length. */
static inline int64_t bench_blocks_in(int64_t length, int block) {
    return block > 0 && length >= block ? length / block : 1;
}

/* Whether it has a shape; see products.h. */
static inline bool bench_is_product(dt_op op) {
    return dt_op_is_product(op) || op == DT_OP_BLOCK_MATMUL;
}

/* Steps through every kernel in the order of the tables. Start from a zeroed one; false ends. */
bool bench_next_kernel(bench_kernel *kernel);

/* Whether the kernel is timed when no selector is given, and whether in its shape and scales. */
bool bench_is_default(const bench_kernel *kernel);
bool bench_is_default_variant(const bench_kernel *kernel);

/* The kernel's call, with no data yet: on its extents, or else on about `elements` elements. An
 * operation on rows or blocks then has rows of 4,096, and a product a square matrix. Both round
 * down, but not below one block.
 * DT_ERROR_SHAPE says why the layout, shape or extents do not suit the kernel. */
dt_status bench_describe(const bench_kernel *kernel, int64_t elements, dt_call *call,
                         dt_error *error);

/* Whether the input is a host scalar that has been written to since the last bench_describe. */
bool bench_scalar_has_changed(const dt_view *input);

/* The elements of the call's main operand, which in a product is the second, unless that is one
 * column. Blocks count as the elements that they hold. */
int64_t bench_elements(const dt_call *call);

/* Its work: elements, or the multiply-adds of a product. */
int64_t bench_items(const dt_call *call);

/* The terms of each result of an operation on rows, or of a product. */
int64_t bench_terms(const dt_call *call);

/* Of a product, two for each multiply-add; otherwise 0. */
static inline int64_t bench_operations(const dt_call *call) {
    return bench_is_product(call->op) ? 2 * bench_items(call) : 0;
}

/* The bytes that it reads and writes, leaving out 0-d operands and the gaps in a view. */
int64_t bench_bytes(const dt_call *call);

/* Operands start on pages, so their alignment is the same in every run. */
enum { BENCH_PAGE = 4096 };

static inline int64_t bench_whole_pages(int64_t bytes) {
    return (bytes + BENCH_PAGE - 1) / BENCH_PAGE * BENCH_PAGE;
}

/* The memory that the call, or a copy of its bytes, needs, with a page of margin after it. */
int64_t bench_footprint(const dt_call *call);

/* The memory of a view, with its gaps. No stride is negative. */
static inline int64_t bench_view_bytes(const dt_view *view) {
    return dt_view_span(view).end;
}

#endif
