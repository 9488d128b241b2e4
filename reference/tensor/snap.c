/* CJC's typed-tensor record: a marker byte, a tag byte, then the rank, each extent and the length
 * of the payload as little-endian 64-bit words, and the row-major payload. */
#include "object.h"

#include <string.h>

enum { MARKER = 0x12, WORD = 8, RANK_AT = 2, SHAPE_AT = RANK_AT + WORD };

static size_t header_size(int rank) {
    return SHAPE_AT + (size_t)WORD * (rank + 1);
}

static size_t payload_size(const dt_view *view) {
    return (size_t)dt_view_count(view) * dt_size(view->dtype);
}

static void put_word(uint8_t *bytes, uint64_t word) {
    for (int index = 0; index < WORD; index++) {
        bytes[index] = (uint8_t)(word >> 8 * index);
    }
}

static uint64_t get_word(const uint8_t *bytes) {
    uint64_t word = 0;
    for (int index = 0; index < WORD; index++) {
        word |= (uint64_t)bytes[index] << 8 * index;
    }
    return word;
}

dt_status dt_snap_size(const dt_tensor *tensor, size_t *size, dt_error *error) {
    uint8_t tag;
    DT_TRY(dt_need_tensor(tensor, error));
    DT_TRY(dt_need(size, "size", error));
    DT_TRY(dt_to_snap_tag(tensor->view.dtype, &tag, error));
    *size = header_size(tensor->view.rank) + payload_size(&tensor->view);
    return DT_OK;
}

dt_status dt_snap_write(const dt_tensor *tensor, void *buffer, size_t capacity, dt_error *error) {
    size_t size = 0;
    DT_TRY(dt_snap_size(tensor, &size, error));
    if (capacity < size) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the snap record does not fit in %zu bytes; give a buffer of %zu", capacity,
                       size);
    }
    DT_TRY(dt_need(buffer, "buffer", error));
    const dt_view *view = &tensor->view;
    uint8_t *bytes = buffer, *payload = bytes + header_size(view->rank);
    bytes[0] = MARKER;
    DT_TRY(dt_to_snap_tag(view->dtype, &bytes[1], error));
    put_word(bytes + RANK_AT, view->rank);
    for (int axis = 0; axis < view->rank; axis++) {
        put_word(bytes + SHAPE_AT + WORD * axis, view->shape[axis]);
    }
    put_word(payload - WORD, payload_size(view));
    dt_view to = dt_dense_view(payload, view->dtype, view->rank, view->shape);
    dt_copy_elements(&to, view);
    return DT_OK;
}

static dt_status need(size_t size, size_t needed, dt_error *error) {
    if (size < needed) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the snap record is truncated at %zu bytes; it needs at least %zu", size,
                       needed);
    }
    return DT_OK;
}

/* Fills in the dtype, rank and shape. */
static dt_status read_header(const uint8_t *bytes, size_t size, dt_view *view, dt_error *error) {
    DT_TRY(need(size, header_size(0), error));
    if (bytes[0] != MARKER) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the snap record starts with 0x%02x; only a typed tensor (0x%02x) is read",
                       bytes[0], MARKER);
    }
    DT_TRY(dt_from_snap_tag(bytes[1], &view->dtype, error));
    uint64_t rank = get_word(bytes + RANK_AT);
    if (rank > DT_MAX_RANK) {
        return dt_fail(error, DT_ERROR_SHAPE, "the snap record has rank %llu; the limit is %d",
                       (unsigned long long)rank, DT_MAX_RANK);
    }
    view->rank = (int32_t)rank;
    DT_TRY(need(size, header_size(view->rank), error));
    for (int axis = 0; axis < view->rank; axis++) {
        uint64_t extent = get_word(bytes + SHAPE_AT + WORD * axis);
        view->shape[axis] = extent > INT64_MAX ? INT64_MAX : (int64_t)extent;
    }
    return dt_check_shape(view->dtype, view->rank, view->shape, error);
}

dt_status dt_snap_read(const void *record, size_t size, dt_tensor **result, dt_error *error) {
    dt_view view = {.data = NULL};
    DT_TRY(dt_clear_result(result, error));
    DT_TRY(size ? dt_need(record, "record", error) : DT_OK);
    DT_TRY(read_header(record, size, &view, error));
    size_t header = header_size(view.rank), length = payload_size(&view);
    const uint8_t *payload = (const uint8_t *)record + header;
    if (get_word(payload - WORD) != length) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the snap record declares a payload of %llu bytes; its shape needs %zu",
                       (unsigned long long)get_word(payload - WORD), length);
    }
    DT_TRY(need(size, header + length, error));
    if (size > header + length) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the snap record is oversized at %zu bytes; pass only its own %zu", size,
                       header + length);
    }
    DT_TRY(dt_new_tensor(&view, DT_DEVICE_CPU, result, error));
    memcpy((*result)->view.data, payload, length);
    return DT_OK;
}
