/* What a backend with DT_DENSE_OPERANDS gets in place of a view. */
#ifndef DTCHECK_DENSE_OPERANDS_H
#define DTCHECK_DENSE_OPERANDS_H

#include "test_call.h"

#include <dtcheck/plugin.h>

/* Each operand starts at a multiple of these: an address on the host, and an offset in a block of
 * a device. The second is the most that Vulkan may require of a storage buffer. */
enum { HOST_ALIGNMENT = 64, DEVICE_ALIGNMENT = 256 };

/* The placements that leave an operand dense. */
enum { PLACE_DENSELY = PLACE_AT_END | PLACE_AT_START };

static inline bool wants_dense(const dt_backend *backend) {
    return backend->flags & DT_DENSE_OPERANDS;
}

/* An input in the shape that such a backend gets, with strides of 0 where it is broadcast: that of
 * the output in an elementwise operation, and its batches in a matmul. A host scalar stays. */
dt_view broadcast_input(const dt_call *call, int input);

/* The view with strides that pass dt_view_is_dense, even if it is empty. */
dt_view with_dense_strides(dt_view view);

/* The call with those shapes and strides. Its data is the same, so it is only to ask
 * about, or to give new memory. */
dt_call with_dense_views(const dt_call *call);

/* Whether an operand is strided or broadcast. */
bool needs_dense_copy(const dt_call *call);

/* Whether the call asks for a layout that such a backend never gets. */
bool has_layout(const test_call *call);

#endif
