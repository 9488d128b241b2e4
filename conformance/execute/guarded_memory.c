#include "guarded_memory.h"

#include "fatal.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A multiple of every page size in use, and wide enough that a wrong stride lands in it. */
enum { GUARD_BYTES = 1 << 20 };

void guarded_free(guarded_buffer *buffer, const dt_backend *backend) {
    if (buffer->host) {
        munmap(buffer->host - GUARD_BYTES, buffer->capacity + 2 * (size_t)GUARD_BYTES);
    }
    if (buffer->on_device) {
        backend->release(buffer->device);
    }
    free(buffer->shadow);
    *buffer = (guarded_buffer){0};
}

dt_status guarded_reserve(guarded_buffer *buffer, size_t bytes, const dt_backend *backend,
                          dt_error *error) {
    if (bytes <= buffer->capacity) {
        return DT_OK;
    }
    guarded_free(buffer, backend);
    size_t capacity = (bytes / GUARD_BYTES + 1) * GUARD_BYTES;
    void *device = NULL;
    dt_status status = backend->allocate ? backend->allocate(capacity, &device, error) : DT_OK;
    if (status != DT_OK) {
        return status;
    }
    char *mapping = mmap(NULL, capacity + 2 * (size_t)GUARD_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED ||
        mprotect(mapping + GUARD_BYTES, capacity, PROT_READ | PROT_WRITE) != 0) {
        fatal("out of memory");
    }
    *buffer = (guarded_buffer){mapping + GUARD_BYTES, reallocate(NULL, capacity, 1), device,
                               capacity, backend->allocate != NULL};
    return DT_OK;
}

int guard_page_at(const guarded_buffer *buffer, const void *address) {
    uintptr_t start = (uintptr_t)buffer->host, at = (uintptr_t)address;
    if (!buffer->host) {
        return 0;
    }
    return (at - (start + buffer->capacity) < GUARD_BYTES) - (start - 1 - at < GUARD_BYTES);
}
