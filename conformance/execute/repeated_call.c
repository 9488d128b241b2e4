/* A call that runs again and again with new inputs, as the block of a sweep does. */
#include "execute.h"

#include "dense_copy.h"
#include "device_memory.h"

/* Only the inputs and the first output are in use, and all are dense. */
static dt_status allocate_operands(executor *exec, dt_call *call, dt_error *error) {
    const dt_backend *backend = exec->backend;
    kept_operand *each = exec->kept.operands;
    dt_status status = DT_OK;
    for (int slot = 0; status == DT_OK && slot < OPERAND_SLOTS; slot++, each++) {
        const dt_view *view = view_in_slot(call, slot);
        if (slot_is_used(call, slot) && !each->bytes) {
            status = backend->allocate(bytes_of(view), &each->device, error);
            each->bytes = status == DT_OK ? bytes_of(view) : 0;
            bool pins = each->bytes && backend->pin && backend->unpin;
            each->pinned =
                pins && backend->pin(view->data, each->bytes, error) == DT_OK ? view->data : NULL;
        }
    }
    return status;
}

static void release_operand(const dt_backend *backend, kept_operand *operand) {
    if (operand->pinned) {
        backend->unpin(operand->pinned);
    }
    if (operand->bytes) {
        backend->release(operand->device);
    }
    *operand = (kept_operand){0};
}

static dt_status upload_poison(const dt_backend *backend, void *block, const dt_view *out,
                               dt_error *error) {
    return upload_to(backend, block, 0, memset(out->data, POISON, bytes_of(out)), bytes_of(out),
                     error);
}

/* Keeps the pattern in a block of its own, if the device has room for one. */
static void keep_poison(executor *exec, const dt_view *out, dt_error *error) {
    const dt_backend *backend = exec->backend;
    kept_operand *poison = &exec->kept.poison;
    if (backend->allocate(bytes_of(out), &poison->device, error) != DT_OK) {
        return;
    }
    poison->bytes = bytes_of(out);
    if (upload_poison(backend, poison->device, out, error) != DT_OK) {
        release_operand(backend, poison);
    }
}

/* An output that is left unwritten must not keep the last result, which may well be right. */
static dt_status poison_output(executor *exec, const dt_view *out, dt_error *error) {
    const dt_backend *backend = exec->backend;
    kept_operand *poison = &exec->kept.poison, *output = &exec->kept.operands[DT_MAX_INPUTS];
    if (backend->copy && poison->bytes &&
        backend->copy(output->device, poison->device, output->bytes, error) == DT_OK) {
        return DT_OK;
    }
    release_operand(backend, poison);
    return upload_poison(backend, output->device, out, error);
}

dt_status execute_repeatedly(executor *exec, const dt_call *call, dt_error *error) {
    const dt_backend *backend = exec->backend;
    if (!backend->allocate) {
        return execute_unguarded(exec, call, error);
    }
    announce_call(exec, call, NULL);
    const kept_operand *kept = exec->kept.operands, *output = &kept[DT_MAX_INPUTS];
    dt_call moved = *call;
    const bool is_first = output->bytes == 0;
    dt_status status = allocate_operands(exec, &moved, error);
    if (status == DT_OK && is_first && backend->copy) {
        keep_poison(exec, &call->out[0], error);
    }
    for (int slot = 0; status == DT_OK && slot <= DT_MAX_INPUTS; slot++) {
        if (kept[slot].bytes) {
            status = slot == DT_MAX_INPUTS
                         ? poison_output(exec, &call->out[0], error)
                         : upload_to(backend, kept[slot].device, 0, call->in[slot].data,
                                     kept[slot].bytes, error);
            point_at_block(backend, &moved, slot, kept[slot].device, 0);
        }
    }
    status = status == DT_OK ? run_and_wait(exec, &moved, error) : status;
    if (status == DT_OK) {
        status = download_from(backend, call->out[0].data, output->device, 0, output->bytes, error);
    }
    announce_call(exec, NULL, NULL);
    return status;
}

void end_repeating(executor *exec) {
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        release_operand(exec->backend, &exec->kept.operands[slot]);
    }
    release_operand(exec->backend, &exec->kept.poison);
}
