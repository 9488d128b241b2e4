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

static inline dt_type dt_type_from_dl(DLDataType type) {
    dt_type same = {type.code, type.bits, type.lanes};
    return same;
}

static inline DLDataType dt_type_to_dl(dt_type type) {
    DLDataType same = {type.code, type.bits, type.lanes};
    return same;
}

/* `result` borrows the view's data, shape and strides. A quantized view gives its codes. Sub-byte
 * dtypes fail with DT_ERROR_DTYPE, since a bare DLTensor has them packed. So do described formats.
 */
static inline dt_status dt_view_to_dl(const dt_view *view, DLTensor *result, dt_error *error) {
    if (!view || !result) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the view or the result is NULL; pass a valid pointer");
    }
    if (dt_is_described(view->dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE, "DLPack has no described formats; cast it first");
    }
    if (dt_format_of(view->dtype)->bits < 8) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "a DLTensor cannot hold unpacked %s; pack it or cast it first",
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

/* `result` borrows the data. Fails with DT_ERROR_DEVICE unless that is in host memory, with
 * DT_ERROR_DTYPE for a vector, sub-byte or unknown type, and with DT_ERROR_SHAPE. */
static inline dt_status dt_view_from_dl(const DLTensor *tensor, dt_view *result, dt_error *error) {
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
    if (dt_format_of(dtype)->bits < 8) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "no view has DLPack's code %d with %d bits and %d lanes; view it as bytes",
                       type.code, type.bits, type.lanes);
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

/* The two deleters below; not for callers. */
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
 * tensor's device tag, as that is where the data is. Fails as dt_view_to_dl does. */
static inline dt_status dt_tensor_to_dl(dt_tensor *tensor, DLManagedTensor **result,
                                        dt_error *error) {
    DLTensor borrowed;
    if (!result) {
        return dt_fail(error, DT_ERROR_VALUE, "the result is NULL; pass a valid pointer");
    }
    *result = NULL;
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

#endif
