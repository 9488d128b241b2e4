/* Calls with no guards around their operands. */
#include "execute.h"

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

dt_status execute_unguarded(executor *exec, const dt_call *call, dt_error *error) {
    const dt_backend *backend = exec->backend;
    if (!backend->allocate) {
        return run_and_wait(exec, call, error);
    }
    dt_call moved = *call;
    void *blocks[OPERAND_SLOTS] = {0};
    char *on_host[OPERAND_SLOTS] = {0};
    uint64_t sizes[OPERAND_SLOTS] = {0};
    dt_status status = DT_OK;
    for (int slot = 0; status == DT_OK && slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(&moved, slot);
        if (slot_is_used(call, slot) && !view->flags) {
            dt_span span = dt_view_span(view);
            on_host[slot] = (char *)view->data + span.first;
            sizes[slot] = (uint64_t)(span.end - span.first);
            if ((status = backend->allocate(sizes[slot], &blocks[slot], error)) == DT_OK) {
                view->data = (char *)blocks[slot] - span.first;
                status = backend->upload(blocks[slot], on_host[slot], sizes[slot], error);
            }
        }
    }
    status = status == DT_OK ? run_and_wait(exec, &moved, error) : status;
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        if (blocks[slot] && status == DT_OK && slot >= DT_MAX_INPUTS) {
            status = backend->download(on_host[slot], blocks[slot], sizes[slot], error);
        }
        if (blocks[slot]) {
            backend->release(blocks[slot]);
        }
    }
    return status;
}
