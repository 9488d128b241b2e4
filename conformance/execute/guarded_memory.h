/* Memory for one operand, between two pages that fault when touched. */
#ifndef DTCHECK_GUARDED_MEMORY_H
#define DTCHECK_GUARDED_MEMORY_H

#include <dtcheck/plugin.h>

/* All zeros is an empty buffer. */
typedef struct guarded_buffer {
    char *host;
    char *shadow; /* what `host` should hold */
    void *device; /* a block as large, on a backend with memory of its own */
    size_t capacity;
    bool on_device; /* a handle may be 0 */
} guarded_buffer;

/* Grows the buffer to at least `bytes`, losing what it held. Only device memory can fail. */
dt_status guarded_reserve(guarded_buffer *buffer, size_t bytes, const dt_backend *backend,
                          dt_error *error);
void guarded_free(guarded_buffer *buffer, const dt_backend *backend);

/* -1 if `address` is in the guard before the buffer, 1 if in the one after, and else 0. */
int guard_page_at(const guarded_buffer *buffer, const void *address);

#endif
