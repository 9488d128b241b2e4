/* What the kernels of matrix products take. A line is a row of a or a column of b, and depth is the
 * axis that is summed. */
#ifndef DTCHECK_CPU_PRODUCT_KERNELS_H
#define DTCHECK_CPU_PRODUCT_KERNELS_H

#include "formats.h"

enum {
    CPU_PANEL_LINES = 64,
    CPU_PANEL_STEPS = 256, /* the most that a panel has */
    CPU_STEP_BYTES = 4
};

/* Lines packed for register tiles, or a range of their steps. A step is the elements of a line that
 * share a 32-bit lane: one f32, two bf16 or four bytes. The lines are cut into strips that are one
 * vector wide, and a strip has a vector for each step. */
typedef struct cpu_panel {
    void *strips;
    int64_t pitch; /* the vectors from one strip to the next: a multiple of 16 */
    int64_t first, steps;
    int64_t lines;     /* those after them are zeros */
    float *scales;     /* for each line; NULL in a product without scales */
    uint32_t flip;     /* of bytes: the bits of each lane that packing inverts */
    uint32_t *offsets; /* of bytes: what each line adds to its sums */
} cpu_panel;

/* Memory that will soon be packed, for a kernel to prefetch a little at a time while it works. */
typedef struct cpu_prefetch {
    const char *row;
    int64_t rows, row_bytes, pitch;
    int64_t done; /* the bytes of this row */
} cpu_prefetch;

/* to = from + the product of two panels, times their scales. Sums of bytes are u32 if there are no
 * scales, and all others are f32. Lines after a panel's last may be written too. */
typedef struct cpu_block {
    cpu_panel a, b;
    const void *from; /* with a pitch of CPU_PANEL_LINES; NULL for zeros */
    void *to;
    int64_t to_pitch;
    bool to_bf16;           /* rounds the results */
    cpu_prefetch *prefetch; /* moves on by what was fetched */
} cpu_block;

/* The least and the greatest exponent field of some bf16, zeros left out. */
typedef struct cpu_exponents {
    int least, greatest;
} cpu_exponents;

typedef struct cpu_packed_kernels {
    int element_size;

    /* These fill a panel from rows that are `pitch` bytes apart. Each row is a line, padded to 16
     * steps, for the first; for the second it has an element of each line. */
    void (*transpose)(const cpu_panel *panel, const void *rows, int64_t pitch);
    void (*interleave)(const cpu_panel *panel, const void *rows, int64_t pitch);

    /* Floats: multiplies each line by its scale. Returns false if a bf16 result is not exact. */
    bool (*scale)(const cpu_panel *panel, const float *scales);

    /* bf16 */
    cpu_exponents (*exponents)(const cpu_panel *panel);

    /* Bytes: the flip that gives codes of `dtype` the sign that the instruction needs, and the
     * offsets that make up for it in a product with `other`. */
    uint32_t (*flip_for)(dt_dtype dtype, bool is_b);
    void (*set_offsets)(const cpu_panel *panel, bool is_b, dt_dtype dtype, dt_dtype other);

    void (*multiply)(const cpu_block *block);
} cpu_packed_kernels;

/* A matrix, whose rows are dense and whole granules, times a vector that is padded with zeros to
 * whole granules. */
typedef struct cpu_by_vector {
    const char *matrix;
    const cpu_format *format;
    int64_t rows, length, pitch; /* the pitch is in bytes */
    int64_t rows_after;          /* that the matrix has, and that may be prefetched */
    const void *vector;
    bool vector_is_signed; /* of bytes */
    void *sums;

    /* Floats; NULL for none. `dot` has a row of scales for each row, and `groups` says which serves
     * each CPU_SCALED_RUN elements. `combine` has one scale for each sum. */
    const float *scales;
    int64_t scale_pitch, group; /* the elements of a row that share a scale */
    const uint16_t *groups;
} cpu_by_vector;

enum { CPU_SCALED_RUN = 16 };

/* The vector is f32 or bf16, and the sums f32; or they are bytes and u32. */
typedef struct cpu_vector_kernels {
    void (*dot)(const cpu_by_vector *work);     /* sums[row] += that row times the vector */
    void (*combine)(const cpu_by_vector *work); /* sums += each row times vector[row] */
} cpu_vector_kernels;

#endif
