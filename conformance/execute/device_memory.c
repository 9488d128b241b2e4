#include "device_memory.h"

#include "dense_operands.h"
#include "execute.h"
#include "views.h"

static bool is_opaque(const dt_backend *backend) {
    return backend->flags & DT_OPAQUE_MEMORY;
}

static uint64_t *offset_in_slot(dt_call *call, int slot) {
    return slot < DT_MAX_INPUTS ? &call->in_offsets[slot]
                                : &call->out_offsets[slot - DT_MAX_INPUTS];
}

dt_status upload_to(const dt_backend *backend, void *block, uint64_t offset, const void *host,
                    uint64_t bytes, dt_error *error) {
    return is_opaque(backend) ? backend->upload_at(block, offset, host, bytes, error)
                              : backend->upload((char *)block + offset, host, bytes, error);
}

dt_status download_from(const dt_backend *backend, void *host, void *block, uint64_t offset,
                        uint64_t bytes, dt_error *error) {
    return is_opaque(backend) ? backend->download_at(host, block, offset, bytes, error)
                              : backend->download(host, (char *)block + offset, bytes, error);
}

void point_at_block(const dt_backend *backend, dt_call *call, int slot, void *block,
                    uint64_t offset) {
    view_in_slot(call, slot)->data = is_opaque(backend) ? block : (char *)block + offset;
    *offset_in_slot(call, slot) = is_opaque(backend) ? offset : 0;
}

unsigned describe_given_views(const dt_backend *backend, const dt_call *call) {
    if (wants_dense(backend)) {
        return 0;
    }
    if (!is_opaque(backend)) {
        return describe_views(call);
    }
    /* Each handle stands for an address of its own, far from the others, which is never read. */
    dt_call given = *call, located = *call;
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        int first = 0;
        while (view_in_slot(&given, first)->data != view_in_slot(&given, slot)->data) {
            first++;
        }
        uintptr_t address = UINTPTR_MAX / 16 * (uintptr_t)(first + 1) & ~(uintptr_t)0xffff;
        address += *offset_in_slot(&given, slot);
        memcpy(&view_in_slot(&located, slot)->data, &address, sizeof address);
    }
    return describe_views(&located);
}
