/* Exports the inline DLPack helper, so that ctypes can call it. */
#include <dtcheck/dlpack.h>

DT_API dt_status to_dl(dt_tensor *tensor, DLManagedTensor **result, dt_error *error) {
    return dt_tensor_to_dl(tensor, result, error);
}

DT_API dt_status from_dl(DLManagedTensor *managed, dt_tensor **result, dt_error *error) {
    return dt_tensor_from_dl(managed, result, error);
}

DT_API dt_status to_dl_versioned(dt_tensor *tensor, DLManagedTensorVersioned **result,
                                 dt_error *error) {
    return dt_tensor_to_dl_versioned(tensor, false, result, error);
}

DT_API dt_status from_dl_versioned(DLManagedTensorVersioned *managed, dt_tensor **result,
                                   dt_error *error) {
    return dt_tensor_from_dl_versioned(managed, result, error);
}
