/* Calls with no guards around their operands. */
#include "execute.h"

#include "dense_copy.h"
#include "dense_operands.h"
#include "device_memory.h"

#include <stdlib.h>

dt_status run_and_wait(executor *exec, const dt_call *call, dt_error *error) {
    dt_fail(error, DT_OK, "it gave no message");
    exec->running = call;
    dt_status status = exec->backend->run(call, error);
    if (status == DT_OK && exec->backend->synchronise) {
        status = exec->backend->synchronise(error);
    }
    exec->running = NULL;
    return status;
}

static dt_status run_in_own_memory(executor *exec, const dt_call *call, dt_error *error) {
    const dt_backend *backend = exec->backend;
    if (!backend->allocate) {
        return run_and_wait(exec, call, error);
    }
    dt_call moved = *call;
    struct {
        bool allocated;
        void *block;
        char *on_host;
        uint64_t bytes;
    } operands[OPERAND_SLOTS] = {0}, *each = operands;
    dt_status status = DT_OK;
    for (int slot = 0; status == DT_OK && slot < OPERAND_SLOTS; slot++, each++) {
        const dt_view *view = view_in_slot(&moved, slot);
        if (!slot_is_used(call, slot) || view->flags) {
            continue;
        }
        dt_span span = dt_view_span(view);
        each->on_host = (char *)view->data + span.first;
        each->bytes = (uint64_t)(span.end - span.first);
        /* OpenCL and Vulkan have no empty buffer. */
        status = backend->allocate(each->bytes ? each->bytes : 1, &each->block, error);
        each->allocated = status == DT_OK;
        if (each->allocated) {
            point_at_block(backend, &moved, slot, each->block, (uint64_t)-span.first);
        }
        if (each->allocated && each->bytes) {
            status = upload_to(backend, each->block, 0, each->on_host, each->bytes, error);
        }
    }
    status = status == DT_OK ? run_and_wait(exec, &moved, error) : status;
    for (each = operands; each < operands + OPERAND_SLOTS; each++) {
        if (each->bytes && status == DT_OK && each >= operands + DT_MAX_INPUTS) {
            status = download_from(backend, each->on_host, each->block, 0, each->bytes, error);
        }
        if (each->allocated) {
            backend->release(each->block);
        }
    }
    return status;
}

static dt_status run_densely(executor *exec, const dt_call *call, dt_error *error) {
    dt_call given = *call, dense = with_dense_views(call);
    void *copies[OPERAND_SLOTS] = {0};
    dt_status status = DT_OK;
    exec->made_dense |= needs_dense_copy(call);
    for (int slot = 0; status == DT_OK && slot < OPERAND_SLOTS; slot++) {
        dt_view view =
            slot < DT_MAX_INPUTS ? broadcast_input(call, slot) : *view_in_slot(&given, slot);
        if (!slot_is_used(call, slot) || view.flags ||
            (dt_view_is_dense(&view) && (uintptr_t)view.data % HOST_ALIGNMENT == 0)) {
            continue;
        }
        copies[slot] =
            aligned_alloc(HOST_ALIGNMENT, (bytes_of(&view) / HOST_ALIGNMENT + 1) * HOST_ALIGNMENT);
        if (copies[slot]) {
            gather(&view, copies[slot]);
            view_in_slot(&dense, slot)->data = copies[slot];
        } else {
            status = dt_fail(error, DT_ERROR_MEMORY, "no memory for a dense copy of an operand");
        }
    }
    status = status == DT_OK ? run_in_own_memory(exec, &dense, error) : status;
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        if (copies[slot] && status == DT_OK && slot >= DT_MAX_INPUTS) {
            scatter(view_in_slot(&given, slot), copies[slot]);
        }
        free(copies[slot]);
    }
    return status;
}

dt_status execute_unguarded(executor *exec, const dt_call *call, dt_error *error) {
    announce_call(exec, call, NULL);
    dt_status status =
        (wants_dense(exec->backend) ? run_densely : run_in_own_memory)(exec, call, error);
    announce_call(exec, NULL, NULL);
    return status;
}
