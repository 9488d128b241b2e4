/* Allocates, shares and frees tensors and their memory. */
#include "object.h"

#include <string.h>

/* Counted apart from tensors, so that a view keeps memory alive without its base's history. */
struct dt_storage {
    atomic_size_t references;
    void (*release)(void *context);
    void *context;
    bool read_only;
    max_align_t elements[]; /* unless they are borrowed */
};

static void release_storage(dt_storage *storage) {
    if (atomic_fetch_sub(&storage->references, 1) == 1) {
        if (storage->release) {
            storage->release(storage->context);
        }
        dt_deallocate(storage);
    }
}

static dt_tensor *new_header(const dt_view *view, dt_device device, dt_storage *storage,
                             dt_error *error) {
    dt_tensor *tensor = dt_allocate(sizeof *tensor, error);
    if (tensor) {
        *tensor = (dt_tensor){.view = *view, .device = device, .storage = storage};
        atomic_init(&tensor->references, 1);
        atomic_fetch_add(&storage->references, 1);
    }
    return tensor;
}

static dt_tensor *new_with_storage(const dt_view *view, dt_device device, size_t bytes,
                                   dt_error *error) {
    dt_storage *storage = dt_allocate(sizeof *storage + bytes, error);
    if (!storage) {
        return NULL;
    }
    atomic_init(&storage->references, 0);
    storage->release = NULL;
    storage->read_only = false;
    dt_tensor *tensor = new_header(view, device, storage, error);
    if (!tensor) {
        dt_deallocate(storage);
    }
    return tensor;
}

dt_status dt_new_tensor(const dt_view *like, dt_device device, dt_tensor **result,
                        dt_error *error) {
    *result = NULL;
    DT_TRY(dt_check_shape(like->dtype, like->rank, like->shape, error));
    dt_view view = dt_dense_view(NULL, like->dtype, like->rank, like->shape);
    *result = new_with_storage(&view, device, dt_view_count(&view) * dt_size(view.dtype), error);
    if (!*result) {
        return DT_ERROR_MEMORY;
    }
    (*result)->view.data = (*result)->storage->elements;
    return DT_OK;
}

dt_status dt_new_borrower(const dt_view *view, void (*release)(void *), void *context,
                          dt_tensor **result, dt_error *error) {
    *result = new_with_storage(view, DT_DEVICE_CPU, 0, error);
    if (!*result) {
        return DT_ERROR_MEMORY;
    }
    (*result)->storage->release = release;
    (*result)->storage->context = context;
    return DT_OK;
}

static void share_quantization(dt_tensor *to, const dt_tensor *from) {
    to->quantization = from->quantization;
    dt_tensor_retain(to->quantization.scale);
    dt_tensor_retain(to->quantization.zero_point);
}

dt_status dt_new_alias(const dt_tensor *base, const dt_view *view, dt_tensor **result,
                       dt_error *error) {
    *result = new_header(view, base->device, base->storage, error);
    if (!*result) {
        return DT_ERROR_MEMORY;
    }
    share_quantization(*result, base);
    return DT_OK;
}

dt_status dt_new_copy(const dt_tensor *source, dt_tensor **result, dt_error *error) {
    DT_TRY(dt_new_tensor(&source->view, source->device, result, error));
    dt_copy_elements(&(*result)->view, &source->view);
    share_quantization(*result, source);
    return DT_OK;
}

void dt_copy_elements(const dt_view *to, const dt_view *from) {
    int64_t count = dt_view_count(to);
    size_t size = dt_size(to->dtype);
    if (count > 0 && dt_view_is_dense(to) && dt_view_is_dense(from)) {
        memmove(to->data, from->data, count * size);
        return;
    }
    for (int64_t index = 0; index < count; index++) {
        memmove(dt_view_at(to, to, index), dt_view_at(from, to, index), size);
    }
}

dt_status dt_keep_if_ok(dt_status status, dt_tensor **result) {
    if (status != DT_OK) {
        dt_tensor_release(*result);
        *result = NULL;
    }
    return status;
}

dt_tensor *dt_tensor_retain(dt_tensor *tensor) {
    if (tensor) {
        atomic_fetch_add(&tensor->references, 1);
    }
    return tensor;
}

/* Drops a reference, and lists the tensor as dead if that was its last. */
static void drop(dt_tensor *tensor, dt_tensor **dead) {
    if (tensor && atomic_fetch_sub(&tensor->references, 1) == 1) {
        tensor->next = *dead;
        *dead = tensor;
    }
}

/* A loop, since a history may be deeper than the stack. */
void dt_tensor_release(dt_tensor *tensor) {
    dt_tensor *dead = NULL;
    drop(tensor, &dead);
    while (dead) {
        dt_tensor *last = dead;
        dead = last->next;
        for (int input = 0; input < DT_INPUTS_END; input++) {
            drop(last->origin.inputs[input].tensor, &dead);
        }
        drop(last->grad, &dead);
        drop(last->quantization.scale, &dead);
        drop(last->quantization.zero_point, &dead);
        release_storage(last->storage);
        dt_deallocate(last);
    }
}

const dt_view *dt_tensor_view(const dt_tensor *tensor) {
    return tensor ? &tensor->view : NULL;
}

dt_device dt_tensor_device(const dt_tensor *tensor) {
    return tensor ? tensor->device : DT_DEVICE_END;
}

void dt_tensor_mark_read_only(dt_tensor *tensor) {
    if (tensor) {
        tensor->storage->read_only = true;
    }
}

bool dt_tensor_is_read_only(const dt_tensor *tensor) {
    return tensor && tensor->storage->read_only;
}
