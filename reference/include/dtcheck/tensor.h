/* Tensors that own or share their memory: making, reading and viewing them. */
#ifndef DTCHECK_TENSOR_H
#define DTCHECK_TENSOR_H

#include <dtcheck/rules.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Counted by reference. In every header, a function that takes `dt_tensor **result` gives the
 * caller one reference there, or NULL when it fails, and only borrows its other arguments. Beside
 * the failures that it names, it fails with DT_ERROR_MEMORY, and with DT_ERROR_VALUE for a NULL
 * tensor, result or other pointer but `error`. Threads may share a tensor, as long as none writes
 * its data or its gradient. */
typedef struct dt_tensor dt_tensor;

/* Adds a reference, and returns the tensor. Both functions accept NULL. */
DT_API dt_tensor *dt_tensor_retain(dt_tensor *tensor);
DT_API void dt_tensor_release(dt_tensor *tensor);

/* A tag that decides which dtypes a tensor may have. The data and the work stay on the host. */
typedef int32_t dt_device;
enum { DT_DEVICE_CPU, DT_DEVICE_CUDA, DT_DEVICE_MPS, DT_DEVICE_END };

/* "cpu", "cuda", "mps" or "unknown", in static storage. */
DT_API const char *dt_device_name(dt_device device);

/* Making a tensor that its device does not support, a result included, is DT_ERROR_DTYPE. */
DT_API bool dt_device_supports(dt_device device, dt_dtype dtype);

/* The three settings below belong to the calling thread. */

/* The dtype of a tensor made without one; f32 at first. If it is f16, bf16, f32 or f64, it is also
 * the float that integers promote to. A quantized dtype fails with DT_ERROR_DTYPE. */
DT_API dt_status dt_set_default_dtype(dt_dtype dtype, dt_error *error);
DT_API dt_dtype dt_default_dtype(void);

/* Copies the rules that operations on tensors follow; NULL restores the reference's. A value that
 * its rule lacks fails with DT_ERROR_VALUE, and a default float that is none with DT_ERROR_DTYPE.
 */
DT_API dt_status dt_set_tensor_rules(const dt_rules *rules, dt_error *error);

typedef struct dt_allocator {
    void *(*allocate)(void *context, size_t size); /* aligned as by malloc; NULL when it fails */
    void (*release)(void *context, void *memory);
    void *context;
} dt_allocator;

/* Copies the allocator of new tensors; NULL restores malloc. Memory returns to the allocator that
 * gave it, whose context must last until then. */
DT_API void dt_set_allocator(const dt_allocator *allocator);

/* What to make. Left at zero, the fields mean a 0-d tensor of the default dtype on the CPU. */
typedef struct dt_spec {
    int32_t rank;
    int64_t shape[DT_MAX_RANK];
    dt_dtype dtype;
    dt_device device;
} dt_spec;

/* &(dt_spec){DT_SHAPE(2, 3), .dtype = DT_F16} */
#define DT_SHAPE(...)                                                                              \
    .rank = sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), .shape = {__VA_ARGS__}

/* Fails with DT_ERROR_SHAPE for a rank over DT_MAX_RANK, a negative extent, or over 2^62 bytes. An
 * extent of 0 counts as 1 here, so that strides cannot overflow either. */
static inline dt_status dt_check_shape(dt_dtype dtype, int rank, const int64_t *shape,
                                       dt_error *error) {
    if (rank < 0 || rank > DT_MAX_RANK || (rank > 0 && !shape)) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "the shape is missing or of rank %d; give 0 to %d extents", rank,
                       DT_MAX_RANK);
    }
    int64_t room = (PTRDIFF_MAX / 2 + 1) / (dt_size(dtype) > 0 ? dt_size(dtype) : 1);
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0 || shape[axis] > room) {
            return dt_fail(error, DT_ERROR_SHAPE, "the extent %lld of axis %d %s",
                           (long long)shape[axis], axis,
                           shape[axis] < 0
                               ? "is negative; give 0 or more"
                               : "overflows the count of elements; use a smaller shape");
        }
        room /= shape[axis] > 0 ? shape[axis] : 1;
    }
    return DT_OK;
}

/* The makers fail as dt_check_shape does, and with DT_ERROR_DTYPE for a quantized dtype, which
 * needs quantized.h. */

/* Every element is the dtype's dt_default_value. */
DT_API dt_status dt_tensor_zeros(const dt_spec *spec, dt_tensor **result, dt_error *error);

/* Copies `count` row-major values of dtype `source`, and casts them. A count that is not the
 * shape's fails with DT_ERROR_SHAPE. */
DT_API dt_status dt_tensor_from(const dt_spec *spec, dt_dtype source, const void *values,
                                int64_t count, dt_tensor **result, dt_error *error);

/* Standard normal floats. `state` starts as any seed, and moves on when the call succeeds. */
DT_API dt_status dt_tensor_normal(const dt_spec *spec, uint64_t *state, dt_tensor **result,
                                  dt_error *error);

/* A CPU tensor over the caller's memory, with no copy. Once nothing uses the memory, `release` is
 * called with `context`, unless it is NULL or this call failed. Data that is missing or misaligned
 * fails with DT_ERROR_VALUE. */
DT_API dt_status dt_tensor_wrap(const dt_view *view, void (*release)(void *context), void *context,
                                dt_tensor **result, dt_error *error);

/* Records that nobody may write the tensor's memory, which its views share. The mark stays, and
 * DLPack passes it on. The library itself never writes an operand. Both accept NULL. */
DT_API void dt_tensor_mark_read_only(dt_tensor *tensor);
DT_API bool dt_tensor_is_read_only(const dt_tensor *tensor);

/* The dtype, shape, strides and data, valid while the tensor is. Unless it is read-only the data
 * may be written, and the tensor's views see the change. For a NULL tensor these give NULL and
 * DT_DEVICE_END. */
DT_API const dt_view *dt_tensor_view(const dt_tensor *tensor);
DT_API dt_device dt_tensor_device(const dt_tensor *tensor);

/* Casts the elements into the caller's `count` row-major values; with the tensor's own dtype, it
 * copies the bits. A count that is not the tensor's fails with DT_ERROR_SHAPE. */
DT_API dt_status dt_tensor_read(const dt_tensor *tensor, dt_dtype dtype, void *values,
                                int64_t count, dt_error *error);

/* A row-major copy with the tag `device`. */
DT_API dt_status dt_tensor_to_device(dt_tensor *tensor, dt_device device, dt_tensor **result,
                                     dt_error *error);

/* Views share the tensor's memory and keep it alive. Axes count from 0. A bad axis, range or shape
 * fails with DT_ERROR_SHAPE, and a tensor quantized per axis or per block with DT_ERROR_DTYPE. */

DT_API dt_status dt_tensor_transpose(dt_tensor *tensor, int axis, int other_axis,
                                     dt_tensor **result, dt_error *error);

/* The `count` indices `start`, `start + step`, ... of an axis. The step may be negative. */
DT_API dt_status dt_tensor_slice(dt_tensor *tensor, int axis, int64_t start, int64_t count,
                                 int64_t step, dt_tensor **result, dt_error *error);

DT_API dt_status dt_tensor_broadcast(dt_tensor *tensor, int rank, const int64_t *shape,
                                     dt_tensor **result, dt_error *error);

/* A view of a row-major tensor, and a copy of any other. */
DT_API dt_status dt_tensor_reshape(dt_tensor *tensor, int rank, const int64_t *shape,
                                   dt_tensor **result, dt_error *error);

#ifdef __cplusplus
}
#endif

#endif
