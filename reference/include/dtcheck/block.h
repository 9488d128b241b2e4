/* The table of block formats. Header-only, like the dtype table. */
#ifndef DTCHECK_BLOCK_H
#define DTCHECK_BLOCK_H

#include <dtcheck/op.h>

/* How `block_quantize` is specified for a format. */
enum {
    DT_ENCODER_RULE = 1, /* pinned, under the choices that its row names */
    DT_ENCODER_SEARCH    /* bounded, by the error of a plain encoder */
};

/* A row's position is its id: rows are only ever appended. A block is `bytes` bytes, which hold
 * `elements` values with their scales. `ggml` is the format's ggml_type, or -1. */
/* clang-format off */
#define DT_BLOCK_FORMATS(X) \
/*    id      name    elements bytes ggml encoder rules of its encoder */ \
    X(Q4_0,   q4_0,         32,   18,   2, RULE,   DT_BY(BLOCK_FMA)) \
    X(Q4_1,   q4_1,         32,   20,   3, RULE,   DT_BY(BLOCK_FMA)) \
    X(Q5_0,   q5_0,         32,   22,   6, RULE,   DT_BY(BLOCK_FMA)) \
    X(Q5_1,   q5_1,         32,   24,   7, RULE,   DT_BY(BLOCK_FMA)) \
    X(Q8_0,   q8_0,         32,   34,   8, RULE,   DT_BY(Q8_0_ENCODER)) \
    X(Q2_K,   q2_k,        256,   84,  10, SEARCH, 0) \
    X(Q3_K,   q3_k,        256,  110,  11, SEARCH, 0) \
    X(Q4_K,   q4_k,        256,  144,  12, SEARCH, 0) \
    X(Q5_K,   q5_k,        256,  176,  13, SEARCH, 0) \
    X(Q6_K,   q6_k,        256,  210,  14, SEARCH, 0) \
    X(IQ4_NL, iq4_nl,       32,   18,  20, SEARCH, 0) \
    X(MXFP4,  mxfp4,        32,   17,  39, RULE,   DT_BY(MXFP4_SCALE) | DT_BY(MXFP4_TIES)) \
    X(NF4,    nf4,          64,   36,  -1, RULE,   DT_BY(NF4_ENCODER))
/* clang-format on */

/* DT_BLOCK_Q4_0 (1), ... Ids run from DT_NO_BLOCK_FORMAT + 1 to DT_BLOCK_FORMAT_END - 1. */
typedef int32_t dt_block_format;
#define DT_BLOCK_ID(id, ...) DT_BLOCK_##id,
enum { DT_NO_BLOCK_FORMAT, DT_BLOCK_FORMATS(DT_BLOCK_ID) DT_BLOCK_FORMAT_END };
#undef DT_BLOCK_ID

/* No format has more in one block. */
enum { DT_MAX_BLOCK_ELEMENTS = 256, DT_MAX_BLOCK_BYTES = 256 };

typedef struct dt_block_info {
    const char *name;
    int elements;
    int bytes;
    int ggml_type;
    int encoder;
    uint64_t rules; /* bit N for rule N */
} dt_block_info;

/* The row of a format, in static storage. An unknown id gives a row of 0 elements. */
static inline const dt_block_info *dt_block_of(dt_block_format format) {
#define DT_BLOCK_ROW(id, name, elements, bytes, ggml, encoder, rules)                              \
    {#name, elements, bytes, ggml, DT_ENCODER_##encoder, rules},
    static const dt_block_info rows[] = {{"none", 0, 0, -1, 0, 0}, DT_BLOCK_FORMATS(DT_BLOCK_ROW)};
#undef DT_BLOCK_ROW
    return &rows[format > DT_NO_BLOCK_FORMAT && format < DT_BLOCK_FORMAT_END ? format : 0];
}

#endif
