/* Runs one oneDNN primitive, over the differences between versions 2 and 3 of its interface. */
#ifndef DTCHECK_ONEDNN_PRIMITIVES_H
#define DTCHECK_ONEDNN_PRIMITIVES_H

#include <oneapi/dnnl/dnnl.h>

/* Whether matmul takes f8, integer weights beside floats, and scales in groups. */
#define DT_DNNL_HAS_NARROW_PRODUCTS (DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR >= 307)

/* Whether layer normalization can leave out the mean. */
#define DT_DNNL_HAS_RMS_NORM (DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR >= 309)

enum { DT_DNNL_MAX_TENSORS = 5 };

/* The places of a scaled matmul's scales among the tensors. They are dense matrices, and the
 * last may be left out. */
enum { DT_DNNL_B_SCALE = 3, DT_DNNL_A_SCALE };

typedef struct dt_dnnl_tensor {
    void *data;
    dnnl_data_type_t type;
    int rank;
    dnnl_dims_t dims;
    dnnl_dims_t strides;
} dt_dnnl_tensor;

typedef struct dt_dnnl_job {
    dnnl_primitive_kind_t kind;
    dnnl_alg_kind_t algorithm;
    int count;
    dt_dnnl_tensor tensors[DT_DNNL_MAX_TENSORS]; /* the output, then the inputs */
    struct {
        float alpha, beta; /* of an eltwise algorithm */
        int axis;          /* of a softmax */
        float epsilon;     /* of a normalization, as are the flags */
        unsigned flags;
    } parameters;
} dt_dnnl_job;

/* Makes the CPU engine and its stream, which last as long as the process. */
dnnl_status_t dt_dnnl_start(void);

/* Runs the job to its end. It borrows the data. The primitive is kept, and serves the next job if
 * that differs in its data alone. Gives dnnl_unimplemented for whatever oneDNN
 * declines to describe, and any other failure as it is. */
dnnl_status_t dt_dnnl_execute(const dt_dnnl_job *job);

/* Drops the kept primitives, which were made for one count of threads. */
void dt_dnnl_forget(void);

#endif
