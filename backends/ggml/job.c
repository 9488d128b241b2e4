#include "job.h"

#include <setjmp.h>
#include <stdlib.h>

enum { MOST_TENSORS = 32, MOST_COPIES = 16 };

ggml_backend_t device_backend;

static struct {
    const dt_call *call;
    graph_context *context;
    void *copies[MOST_COPIES];
    int copy_count;
    struct {
        tensor *to;
        const void *from;
    } uploads[MOST_COPIES];
    int upload_count;
    dt_error *error;
    dt_status status;
    struct ggml_cgraph *graph;
    bool uses_host; /* so its graph alone would not repeat it */
} job;

/* The last job, if its graph was all of it. The same call again only computes that. */
static struct {
    dt_call call;
    graph_context *context;
    struct ggml_cgraph *graph;
} kept;

static jmp_buf end_of_job;

enum ggml_type type_of(dt_dtype dtype) {
    switch (dtype) {
    case DT_F32:
        return GGML_TYPE_F32;
    case DT_F16:
        return GGML_TYPE_F16;
    case DT_BF16:
        return GGML_TYPE_BF16;
    case DT_I32:
        return GGML_TYPE_I32;
    default:
        break;
    }
    /* By name, since only later versions have it. */
    for (enum ggml_type type = 0; dtype == DT_F8E4M3FN && type < GGML_TYPE_COUNT; type++) {
        const char *name = ggml_type_name(type);
        if (name && strcmp(name, "f8_e4m3") == 0) {
            return type;
        }
    }
    return NO_TYPE;
}

static _Noreturn void stop(dt_status status, const char *reason, const char *detail) {
    job.status = dt_fail(job.error, status, "%s%s", reason, detail);
    longjmp(end_of_job, 1);
}

void decline(const char *reason) {
    stop(DT_UNSUPPORTED, reason, "");
}

graph_context *new_context(size_t tensors, size_t more_bytes) {
    return ggml_init(
        (struct ggml_init_params){tensors * ggml_tensor_overhead() + more_bytes, NULL, true});
}

void forget_job(void) {
    if (kept.context) {
        ggml_free(kept.context);
        kept.context = NULL;
    }
}

static dt_status run_graph(struct ggml_cgraph *graph, dt_error *error) {
    enum ggml_status status = ggml_backend_graph_compute(device_backend, graph);
    if (status == GGML_STATUS_SUCCESS) {
        return DT_OK;
    }
    return dt_fail(error, status == GGML_STATUS_ALLOC_FAILED ? DT_ERROR_MEMORY : DT_ERROR_DEVICE,
                   "%s", ggml_status_to_string(status));
}

dt_status run_job(job_function *build, const dt_call *call, dt_error *error) {
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other padding only costs a rebuild */
    if (kept.context && call->size == sizeof *call && memcmp(call, &kept.call, sizeof *call) == 0) {
        return run_graph(kept.graph, error);
    }
    forget_job();
    memset(&job, 0, sizeof job);
    job.call = call;
    job.error = error;
    job.context = new_context(MOST_TENSORS, ggml_graph_overhead_custom(MOST_TENSORS, false));
    if (setjmp(end_of_job) == 0) {
        build(job.context, job.call);
    }
    for (int i = 0; i < job.copy_count; i++) {
        free(job.copies[i]);
    }
    if (job.status == DT_OK && job.graph && !job.uses_host && job.call->size == sizeof kept.call) {
        memcpy(&kept.call, job.call, sizeof kept.call);
        kept.context = job.context;
        kept.graph = job.graph;
    } else {
        ggml_free(job.context);
    }
    return job.status;
}

rows rows_along(const dt_view *view, int axis) {
    int64_t count = dt_view_count(view);
    return axis == DT_NO_AXIS
               ? (rows){1, count, 1}
               : (rows){count / view->shape[axis], view->shape[axis], view->strides[axis]};
}

static tensor *placed(tensor *made, ggml_backend_buffer_t buffer, uint64_t offset) {
    ggml_backend_tensor_alloc(buffer, made, (char *)ggml_backend_buffer_get_base(buffer) + offset);
    return made;
}

tensor *bytes_in(graph_context *context, ggml_backend_buffer_t buffer, uint64_t bytes) {
    return placed(ggml_new_tensor_1d(context, GGML_TYPE_I8, (int64_t)bytes), buffer, 0);
}

void transfer(ggml_backend_buffer_t buffer, uint64_t offset, void *host, uint64_t bytes,
              bool to_device) {
    graph_context *context = new_context(1, 0);
    tensor *all = bytes_in(context, buffer, offset + bytes);
    if (to_device) {
        ggml_backend_tensor_set(all, host, offset, bytes);
    } else {
        ggml_backend_tensor_get(all, host, offset, bytes);
    }
    ggml_free(context);
}

static int64_t bytes_of(const dt_view *view) {
    return dt_view_count(view) * dt_size(view->dtype);
}

void *host_bytes(int64_t count) {
    job.uses_host = true;
    void *bytes = job.copy_count < MOST_COPIES ? calloc((size_t)count + 1, 1) : NULL;
    if (!bytes) {
        stop(DT_ERROR_MEMORY, "no memory for a copy of an operand", "");
    }
    return job.copies[job.copy_count++] = bytes;
}

void *read_input(int input) {
    const dt_view *view = &job.call->in[input];
    void *copy = host_bytes(bytes_of(view));
    transfer(view->data, job.call->in_offsets[input], copy, bytes_of(view), false);
    return copy;
}

void write_output(int output, const void *bytes) {
    const dt_view *view = &job.call->out[output];
    job.uses_host = true;
    transfer(view->data, job.call->out_offsets[output], (void *)bytes, bytes_of(view), true);
}

tensor *tensor_from(const void *bytes, enum ggml_type type, int64_t length, int64_t count) {
    tensor *made = ggml_new_tensor_2d(job.context, type, length, count);
    ggml_set_input(made);
    job.uses_host = true;
    job.uploads[job.upload_count].to = made;
    job.uploads[job.upload_count++].from = bytes;
    return made;
}

static bool lies_in_rows(rows shape) {
    return shape.step == 1 || shape.length == 1;
}

/* A copy with each row in one piece, or the reverse. */
static void *reordered(const char *from, rows shape, size_t size, bool to_rows) {
    char *to = host_bytes(shape.count * shape.length * (int64_t)size);
    for (int64_t row = 0; row < shape.count; row++) {
        int64_t apart = index_in(shape, row, 0), joined = row * shape.length;
        for (int64_t i = 0; i < shape.length; i++, apart += shape.step, joined++) {
            memcpy(to + (to_rows ? joined : apart) * size, from + (to_rows ? apart : joined) * size,
                   size);
        }
    }
    return to;
}

tensor *input_rows(int input, rows shape) {
    const dt_view *view = &job.call->in[input];
    enum ggml_type type = type_of(view->dtype);
    if (!lies_in_rows(shape)) {
        return tensor_from(reordered(read_input(input), shape, ggml_type_size(type), true), type,
                           shape.length, shape.count);
    }
    return placed(ggml_new_tensor_2d(job.context, type, shape.length, shape.count), view->data,
                  job.call->in_offsets[input]);
}

/* A device may pad the blocks of a tensor, or store them in an order of its own. */
static bool can_place(enum ggml_type type, ggml_backend_buffer_t buffer) {
    return !ggml_is_quantized(type) || ggml_backend_buffer_is_host(buffer);
}

tensor *input_blocks(int input, enum ggml_type type) {
    const dt_view *view = &job.call->in[input];
    rows bytes = last_rows(view);
    int64_t length = bytes.length / (int64_t)ggml_type_size(type) * ggml_blck_size(type);
    if (!can_place(type, view->data)) {
        return tensor_from(read_input(input), type, length, bytes.count);
    }
    return placed(ggml_new_tensor_2d(job.context, type, length, bytes.count), view->data,
                  job.call->in_offsets[input]);
}

float scalar_of(const dt_view *view) {
    job.uses_host = true;
    switch (view->dtype) {
    case DT_BOOL:
        return *(const uint8_t *)view->data;
    case DT_I64:
        return (float)*(const int64_t *)view->data;
    case DT_U64:
        return (float)*(const uint64_t *)view->data;
    default:
        return (float)*(const double *)view->data;
    }
}

static void compute(tensor *result) {
    static ggml_gallocr_t allocator;
    struct ggml_cgraph *graph = ggml_new_graph_custom(job.context, MOST_TENSORS, false);
    ggml_set_output(result);
    ggml_build_forward_expand(graph, result);
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++) {
        if (!ggml_backend_supports_op(device_backend, ggml_graph_node(graph, i))) {
            stop(DT_UNSUPPORTED, "the device lacks this ", ggml_op_desc(ggml_graph_node(graph, i)));
        }
    }
    if (!allocator) {
        allocator = ggml_gallocr_new(ggml_backend_get_default_buffer_type(device_backend));
    }
    /* Without a new plan, a graph with as many nodes would get the places of the last one. */
    if (!ggml_gallocr_reserve(allocator, graph) || !ggml_gallocr_alloc_graph(allocator, graph)) {
        stop(DT_ERROR_MEMORY, "no memory on the device for the graph", "");
    }
    for (int i = 0; i < job.upload_count; i++) {
        tensor *to = job.uploads[i].to;
        ggml_backend_tensor_set(to, job.uploads[i].from, 0, ggml_nbytes(to));
    }
    job.graph = graph;
    job.status = run_graph(graph, job.error);
    if (job.status != DT_OK) {
        longjmp(end_of_job, 1);
    }
}

void *compute_on_host(tensor *result) {
    compute(result);
    void *copy = host_bytes((int64_t)ggml_nbytes(result));
    ggml_backend_tensor_get(result, copy, 0, ggml_nbytes(result));
    return copy;
}

void compute_output(tensor *result, rows shape) {
    const dt_view *out = &job.call->out[0];
    if ((int64_t)ggml_nbytes(result) != bytes_of(out)) {
        stop(DT_ERROR_SHAPE, "the output does not fit ggml's result of ", ggml_op_desc(result));
    }
    if (!lies_in_rows(shape)) {
        write_output(0,
                     reordered(compute_on_host(result), shape, ggml_element_size(result), false));
    } else if (result->view_src || !can_place(result->type, out->data)) {
        write_output(0, compute_on_host(result));
    } else {
        compute(placed(result, out->data, job.call->out_offsets[0]));
    }
}
