/* A backend's own memory, whether `allocate` gives addresses or opaque handles. A block is what
 * `allocate` gave, and only these functions may combine one with an offset. */
#ifndef DTCHECK_DEVICE_MEMORY_H
#define DTCHECK_DEVICE_MEMORY_H

#include <dtcheck/plugin.h>

dt_status upload_to(const dt_backend *backend, void *block, uint64_t offset, const void *host,
                    uint64_t bytes, dt_error *error);
dt_status download_from(const dt_backend *backend, void *host, void *block, uint64_t offset,
                        uint64_t bytes, dt_error *error);

/* Makes the view in a slot of the call start at `offset` in the block. */
void point_at_block(const dt_backend *backend, dt_call *call, int slot, void *block,
                    uint64_t offset);

/* describe_views, for a call as the backend gets it. */
unsigned describe_given_views(const dt_backend *backend, const dt_call *call);

#endif
