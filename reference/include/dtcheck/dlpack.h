/* Views and tensors to and from DLPack's, with no copy. Header-only, and needs DLPack 0.6 or later:
 * include your own dlpack.h first, or have <dlpack/dlpack.h>. Only the dt_tensor_ functions need
 * the library. */
#ifndef DTCHECK_DLPACK_H
#define DTCHECK_DLPACK_H

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#include <dtcheck/tensor.h>
#include <dtcheck/type.h>

#include <stdlib.h>

/* A header from before DLPack 1.0 lacks the versioned struct, so it is declared here. */
#ifndef DLPACK_MAJOR_VERSION
typedef struct {
    uint32_t major, minor;
} DLPackVersion;

typedef struct DLManagedTensorVersioned {
    DLPackVersion version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
} DLManagedTensorVersioned;
#endif

/* DLPack's flags, which older headers lack. With DT_DL_PADDED a sub-byte element has its own byte,
 * as in a view. */
enum { DT_DL_READ_ONLY = 1 << 0, DT_DL_PADDED = 1 << 2 };

static inline dt_type dt_type_from_dl(DLDataType type) {
    dt_type same = {type.code, type.bits, type.lanes};
    return same;
}

static inline DLDataType dt_type_to_dl(dt_type type) {
    DLDataType same = {type.code, type.bits, type.lanes};
    return same;
}

/* Functions that start with dt_dl_ are not for callers. */
static inline dt_status dt_dl_describe(const dt_view *view, bool padded, DLTensor *result,
                                       dt_error *error) {
    if (!view || !result) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the view or the result is NULL; pass a valid pointer");
    }
    if (dt_is_described(view->dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE, "DLPack has no described formats; cast it first");
    }
    if (dt_format_of(view->dtype)->bits < (padded ? 1 : 8)) {
        return dt_fail(
            error, DT_ERROR_DTYPE,
            "a DLTensor cannot hold unpacked %s; pack it, cast it, or use the versioned struct",
            dt_name(view->dtype));
    }
    result->data = view->data;
    result->device.device_type = kDLCPU;
    result->device.device_id = 0;
    result->ndim = view->rank;
    result->dtype = dt_type_to_dl(dt_to_dlpack(view->dtype));
    result->shape = (int64_t *)view->shape;
    result->strides = (int64_t *)view->strides;
    result->byte_offset = 0;
    return DT_OK;
}

static inline dt_status dt_dl_view(const DLTensor *tensor, bool padded, dt_view *result,
                                   dt_error *error) {
    if (!tensor || !result) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the DLTensor or the result is NULL; pass a valid pointer");
    }
    DLDataType type = tensor->dtype;
    dt_dtype dtype = dt_from_dlpack(dt_type_from_dl(type));
    if (tensor->device.device_type != kDLCPU && tensor->device.device_type != kDLCUDAHost) {
        return dt_fail(error, DT_ERROR_DEVICE,
                       "the DLTensor is on device type %d; copy it to the host first",
                       (int)tensor->device.device_type);
    }
    if (dt_format_of(dtype)->bits < (padded ? 1 : 8)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "no view has DLPack's code %d with %d bits and %d lanes%s; view it as bytes",
                       type.code, type.bits, type.lanes, dtype == DT_NO_DTYPE ? "" : ", packed");
    }
    dt_status status = dt_check_shape(dtype, tensor->ndim, tensor->shape, error);
    if (status) {
        return status;
    }
    char *data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    *result = dt_dense_view(data, dtype, tensor->ndim, tensor->shape);
    for (int axis = 0; tensor->strides && axis < tensor->ndim; axis++) {
        result->strides[axis] = tensor->strides[axis];
    }
    return DT_OK;
}

/* `result` borrows the view's data, shape and strides. A quantized view gives its codes. Sub-byte
 * dtypes fail with DT_ERROR_DTYPE, since a bare DLTensor has them packed. So do described formats.
 */
static inline dt_status dt_view_to_dl(const dt_view *view, DLTensor *result, dt_error *error) {
    return dt_dl_describe(view, false, result, error);
}

/* `result` borrows the data. Fails with DT_ERROR_DEVICE unless that is in host memory, with
 * DT_ERROR_DTYPE for a vector, sub-byte or unknown type, and with DT_ERROR_SHAPE. */
static inline dt_status dt_view_from_dl(const DLTensor *tensor, dt_view *result, dt_error *error) {
    return dt_dl_view(tensor, false, result, error);
}

/* As dt_view_to_dl, but a sub-byte dtype goes as it is, padded. `result` says DLPack 1.1, and has
 * no deleter. */
static inline dt_status dt_view_to_dl_versioned(const dt_view *view, bool read_only,
                                                DLManagedTensorVersioned *result, dt_error *error) {
    dt_status status = dt_dl_describe(view, true, result ? &result->dl_tensor : NULL, error);
    if (status) {
        return status;
    }
    result->version.major = result->version.minor = 1;
    result->manager_ctx = NULL;
    result->deleter = NULL;
    result->flags = (read_only ? DT_DL_READ_ONLY : 0) |
                    (dt_format_of(view->dtype)->bits < 8 ? DT_DL_PADDED : 0);
    return DT_OK;
}

/* As dt_view_from_dl, but it takes a sub-byte dtype that is padded. A view cannot be read-only, so
 * the caller must heed that flag. A major version other than 1 is DT_UNSUPPORTED. */
static inline dt_status dt_view_from_dl_versioned(const DLManagedTensorVersioned *managed,
                                                  dt_view *result, dt_error *error) {
    if (managed && managed->version.major != 1) {
        return dt_fail(error, DT_UNSUPPORTED,
                       "the tensor is of DLPack %u.%u; ask its producer for version 1",
                       managed->version.major, managed->version.minor);
    }
    return dt_dl_view(managed ? &managed->dl_tensor : NULL,
                      managed && (managed->flags & DT_DL_PADDED) != 0, result, error);
}

static inline void dt_dl_delete_export(DLManagedTensor *managed) {
    dt_tensor_release((dt_tensor *)managed->manager_ctx);
    free(managed);
}

static inline void dt_dl_delete_import(void *context) {
    DLManagedTensor *managed = (DLManagedTensor *)context;
    if (managed->deleter) {
        managed->deleter(managed);
    }
}

/* The result keeps the tensor alive until its deleter is called. It says kDLCPU whatever the
 * tensor's device tag, as that is where the data is. Fails as dt_view_to_dl does, and with
 * DT_ERROR_VALUE for a read-only tensor, which this struct cannot mark. */
static inline dt_status dt_tensor_to_dl(dt_tensor *tensor, DLManagedTensor **result,
                                        dt_error *error) {
    DLTensor borrowed;
    if (!result) {
        return dt_fail(error, DT_ERROR_VALUE, "the result is NULL; pass a valid pointer");
    }
    *result = NULL;
    if (dt_tensor_is_read_only(tensor)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "a DLManagedTensor cannot be read-only; use the versioned struct");
    }
    dt_status status = tensor ? dt_view_to_dl(dt_tensor_view(tensor), &borrowed, error)
                              : dt_fail(error, DT_ERROR_VALUE, "cannot export NULL; pass a tensor");
    if (status) {
        return status;
    }
    *result = (DLManagedTensor *)malloc(sizeof **result);
    if (!*result) {
        return dt_fail(error, DT_ERROR_MEMORY, "no memory for a DLManagedTensor; free some");
    }
    (*result)->dl_tensor = borrowed;
    (*result)->manager_ctx = dt_tensor_retain(tensor);
    (*result)->deleter = dt_dl_delete_export;
    return DT_OK;
}

/* Takes over `managed` on success, and leaves it to the caller on failure. Fails as dt_view_from_dl
 * and dt_tensor_wrap do. */
static inline dt_status dt_tensor_from_dl(DLManagedTensor *managed, dt_tensor **result,
                                          dt_error *error) {
    dt_view view;
    if (!result) {
        return dt_fail(error, DT_ERROR_VALUE, "the result is NULL; pass a valid pointer");
    }
    *result = NULL;
    dt_status status = dt_view_from_dl(managed ? &managed->dl_tensor : NULL, &view, error);
    return status ? status : dt_tensor_wrap(&view, dt_dl_delete_import, managed, result, error);
}

static inline void dt_dl_delete_versioned_export(DLManagedTensorVersioned *managed) {
    dt_tensor_release((dt_tensor *)managed->manager_ctx);
    free(managed);
}

static inline void dt_dl_delete_versioned_import(void *context) {
    DLManagedTensorVersioned *managed = (DLManagedTensorVersioned *)context;
    if (managed->deleter) {
        managed->deleter(managed);
    }
}

/* As dt_tensor_to_dl, but fails as dt_view_to_dl_versioned does. The result is read-only if the
 * tensor is, or if `read_only` is set. */
static inline dt_status dt_tensor_to_dl_versioned(dt_tensor *tensor, bool read_only,
                                                  DLManagedTensorVersioned **result,
                                                  dt_error *error) {
    DLManagedTensorVersioned borrowed;
    if (!result) {
        return dt_fail(error, DT_ERROR_VALUE, "the result is NULL; pass a valid pointer");
    }
    *result = NULL;
    dt_status status = dt_view_to_dl_versioned(
        dt_tensor_view(tensor), read_only || dt_tensor_is_read_only(tensor), &borrowed, error);
    if (status) {
        return status;
    }
    *result = (DLManagedTensorVersioned *)malloc(sizeof **result);
    if (!*result) {
        return dt_fail(error, DT_ERROR_MEMORY,
                       "no memory for a DLManagedTensorVersioned; free some");
    }
    **result = borrowed;
    (*result)->manager_ctx = dt_tensor_retain(tensor);
    (*result)->deleter = dt_dl_delete_versioned_export;
    return DT_OK;
}

/* As dt_tensor_from_dl, but fails as dt_view_from_dl_versioned does. The result is read-only if
 * `managed` is. */
static inline dt_status dt_tensor_from_dl_versioned(DLManagedTensorVersioned *managed,
                                                    dt_tensor **result, dt_error *error) {
    dt_view view;
    if (!result) {
        return dt_fail(error, DT_ERROR_VALUE, "the result is NULL; pass a valid pointer");
    }
    *result = NULL;
    dt_status status = dt_view_from_dl_versioned(managed, &view, error);
    status = status ? status
                    : dt_tensor_wrap(&view, dt_dl_delete_versioned_import, managed, result, error);
    if (!status && managed && (managed->flags & DT_DL_READ_ONLY)) {
        dt_tensor_mark_read_only(*result);
    }
    return status;
}

#endif
