/* The reference behind a table with flags. It aborts if it gets what the flags rule out.
 *
 * FLAGGED holds words: `dense`; `opaque`, with handles that count from 0; a fault of the kernel; or
 * a mistake in the table. */
#include <dtcheck/compute.h>
#include <dtcheck/plugin.h>
#include <dtcheck/promotion.h>

#include <stdlib.h>

enum { MOST_BLOCKS = 32 };

static struct block {
    char *bytes;
    uint64_t size;
} blocks[MOST_BLOCKS];

static bool has(const char *word) {
    const char *words = getenv("FLAGGED");
    return words && strstr(words, word);
}

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "flagged: expected %s\n", what);
        abort();
    }
}

static char *locate(const void *handle, uint64_t offset, uint64_t bytes) {
    uintptr_t index = (uintptr_t)handle;
    require(index < MOST_BLOCKS && blocks[index].bytes, "a handle from allocate");
    require(offset <= blocks[index].size && bytes <= blocks[index].size - offset, "room");
    return blocks[index].bytes + offset;
}

static dt_status allocate(uint64_t bytes, void **memory, dt_error *error) {
    uintptr_t index = 0;
    while (index < MOST_BLOCKS && blocks[index].bytes) {
        index++;
    }
    require(index < MOST_BLOCKS && bytes > 0, "few blocks, and no empty one");
    blocks[index] = (struct block){malloc(bytes), bytes};
    memcpy(memory, &index, sizeof index);
    return blocks[index].bytes ? DT_OK : dt_fail(error, DT_ERROR_MEMORY, "no memory");
}

static void release(void *memory) {
    free(locate(memory, 0, 0));
    blocks[(uintptr_t)memory].bytes = NULL;
}

static dt_status upload_at(void *memory, uint64_t offset, const void *host, uint64_t bytes,
                           dt_error *error) {
    (void)error;
    memcpy(locate(memory, offset, bytes), host, bytes);
    return DT_OK;
}

static dt_status download_at(void *host, void *memory, uint64_t offset, uint64_t bytes,
                             dt_error *error) {
    (void)error;
    memcpy(host, locate(memory, offset, bytes), bytes);
    return DT_OK;
}

static dt_status copy(void *to, const void *from, uint64_t bytes, dt_error *error) {
    return upload_at(to, 0, locate(from, 0, bytes), bytes, error);
}

static dt_status synchronise(dt_error *error) {
    (void)error;
    return DT_OK;
}

static void require_dense_shapes(const dt_call *call) {
    const dt_view *out = &call->out[0];
    bool matmul = call->op == DT_OP_MATMUL;
    require(dt_view_is_dense(out), "a dense output");
    for (const dt_view *in = call->in; in < call->in + dt_operation_of(call->op)->inputs; in++) {
        require(dt_view_is_dense(in), "a dense input");
        if (!in->flags && (matmul || dt_op_is_pointwise(call->op))) {
            size_t bytes = sizeof(int64_t) * (size_t)(out->rank - 2 * matmul);
            require(in->rank == out->rank && memcmp(in->shape, out->shape, bytes) == 0,
                    "the output's shape");
        }
    }
}

static dt_status supports(const dt_call *call, dt_error *error) {
    if (has("dense")) {
        require_dense_shapes(call);
    }
    return dt_can_compute(call, NULL, error);
}

static void resolve(dt_view *view, uint64_t offset) {
    if (view->flags || !has("opaque")) {
        require(offset == 0, "no offset beside an address");
        require(view->flags || !has("dense") || (uintptr_t)view->data % 64 == 0, "alignment");
        return;
    }
    require(!has("dense") || offset % 256 == 0, "an aligned offset");
    dt_span span = dt_view_span(view);
    view->data = locate(view->data, offset + span.first, span.end - span.first) - span.first;
}

static dt_status run(const dt_call *given, dt_error *error) {
    dt_call call = *given;
    const dt_operation *operation = dt_operation_of(call.op);
    const dt_view *out = &call.out[0];
    for (int i = 0; i < operation->outputs; i++) {
        resolve(&call.out[i], call.out_offsets[i]);
    }
    for (int i = 0; i < operation->inputs; i++) {
        resolve(&call.in[i], call.in_offsets[i]);
        require(!has("dense") ||
                    (call.in[i].data != out->data && !dt_views_collide(out, &call.in[i])),
                "separate operands");
    }
    if (has("dense")) {
        require_dense_shapes(&call);
    }
    int64_t count = dt_view_count(out), bytes = count * dt_size(out->dtype);
    require(!has("crash") || count != 67, "another length");
    if (call.op == DT_OP_CAST && call.in[0].dtype == DT_U8 && call.dtype == DT_I8 &&
        count > 1 << 20) {
        memcpy(out->data, call.in[0].data, count); /* quick enough for the huge case */
        return DT_OK;
    }
    dt_status status = dt_compute(&call, NULL, error);
    if (has("stray") && count == 67) {
        ((char *)out->data)[bytes] = 0;
    }
    uint32_t *inputs = call.in[0].data;
    for (int64_t i = 0, end = has("rare_inputs") ? count : 0; i < end; i++) {
        ((uint16_t *)out->data)[i] ^= (inputs[i] & 0xfffff) == 0x12345;
    }
    if (has("matrices") && out->rank == 2 && count) {
        memset(out->data, 1, bytes);
    }
    return status;
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    return dt_result_dtype(call, NULL, result, error);
}

static void set_threads(int32_t count) {
    require(!has("threads") || count != 3, "another count of threads");
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend table = {.size = sizeof table,
                               .name = "flagged",
                               .supports = supports,
                               .run = run,
                               .result_dtype = result_dtype,
                               .set_threads = set_threads};
    table.abi_version = abi_version;
    table.flags = (has("dense") ? DT_DENSE_OPERANDS : 0) | (has("newer") ? 1 << 9 : 0) |
                  (has("opaque") || has("no_hooks") ? DT_OPAQUE_MEMORY : 0);
    if (has("opaque") || has("no_flag")) {
        table.allocate = allocate;
        table.release = release;
        table.upload_at = upload_at;
        table.download_at = download_at;
        table.synchronise = synchronise;
        table.copy = copy;
    }
    table.upload = has("by_address") ? copy : NULL;
    table.call_size = has("short_call") ? DT_CALL_FIRST_SIZE : 0;
    return &table;
}
