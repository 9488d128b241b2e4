/* One call as a graph of ggml. Operands stay where they are on the device, unless ggml wants them
 * in another order; the host then moves their bytes. */
#ifndef DTCHECK_GGML_JOB_H
#define DTCHECK_GGML_JOB_H

#include <dtcheck/plugin.h>
#include <ggml-alloc.h>
#include <ggml-backend.h>

typedef struct ggml_tensor tensor;
typedef struct ggml_context graph_context;

/* The device that is open. */
extern ggml_backend_t device_backend;

/* What type_of gives for a dtype that ggml lacks. */
#define NO_TYPE GGML_TYPE_COUNT
enum ggml_type type_of(dt_dtype dtype);

static inline bool is_float(dt_dtype dtype) {
    return dtype == DT_F32 || dtype == DT_F16 || dtype == DT_BF16;
}

/* Calls `build`, which makes and computes the graph, and then frees all that the job holds. Any
 * function below may end the job early, and this then gives the cause. */
typedef void job_function(graph_context *context, const dt_call *call);
dt_status run_job(job_function *build, const dt_call *call, dt_error *error);

/* A job's graph is kept for the same call again. Call this before a buffer is freed. */
void forget_job(void);

/* Ends the job, as a call that ggml lacks. */
_Noreturn void decline(const char *reason);

/* A dense tensor as rows along one axis. Neighbours in a row are `step` elements apart. */
typedef struct rows {
    int64_t count, length, step;
} rows;

/* DT_NO_AXIS makes one row of it all, and so does a 0-d view. */
rows rows_along(const dt_view *view, int axis);

static inline rows last_rows(const dt_view *view) {
    return rows_along(view, view->rank ? view->rank - 1 : DT_NO_AXIS);
}

static inline int64_t index_in(rows shape, int64_t row, int64_t place) {
    return (row / shape.step * shape.length + place) * shape.step + row % shape.step;
}

/* Zeros on the host, and a copy of an input there. The job owns them. */
void *host_bytes(int64_t count);
void *read_input(int input);

/* A matrix of `count` rows. The first gets its bytes from the host before the graph runs. */
tensor *tensor_from(const void *bytes, enum ggml_type type, int64_t length, int64_t count);
tensor *input_rows(int input, rows shape);
tensor *input_blocks(int input, enum ggml_type type);

/* The value of a host scalar, as the float that ggml's functions take. */
float scalar_of(const dt_view *view);

/* Each computes the graph. The first output gets the result, or the job a copy on the host. */
void compute_output(tensor *result, rows shape);
void *compute_on_host(tensor *result);

void write_output(int output, const void *bytes);

/* The first `bytes` of a buffer. The context needs room for one tensor. */
tensor *bytes_in(graph_context *context, ggml_backend_buffer_t buffer, uint64_t bytes);

/* Moves bytes to or from a buffer of the device. */
void transfer(ggml_backend_buffer_t buffer, uint64_t offset, void *host, uint64_t bytes,
              bool to_device);

/* A context for tensors that have no memory yet. Free it with ggml_free. */
graph_context *new_context(size_t tensors, size_t more_bytes);

#endif
