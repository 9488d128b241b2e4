/* Makes tensors from values, memory or a seed, and reads them back. */
#include "object.h"

#include <math.h>
#include <string.h>

enum { MAX_ELEMENT_SIZE = sizeof(double[2]) };

static dt_status check_plain(dt_device device, dt_dtype dtype, dt_error *error) {
    if (dt_is_quantized(dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "%s needs a scale; use dt_tensor_quantize or dt_tensor_from_codes",
                       dt_name(dtype));
    }
    return dt_check_device(device, dtype, error);
}

/* The view that a spec asks for, with no data. */
static dt_status plan(const dt_spec *spec, dt_view *view, dt_error *error) {
    DT_TRY(dt_need(spec, "spec", error));
    dt_dtype dtype = spec->dtype == DT_NO_DTYPE ? dt_default_dtype() : spec->dtype;
    DT_TRY(check_plain(spec->device, dtype, error));
    DT_TRY(dt_check_shape(dtype, spec->rank, spec->shape, error));
    *view = dt_dense_view(NULL, dtype, spec->rank, spec->shape);
    return DT_OK;
}

static dt_status check_values(const dt_view *view, const void *values, int64_t count,
                              dt_error *error) {
    if (count != dt_view_count(view)) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "%lld values do not fit a tensor of %lld elements; give one for each",
                       (long long)count, (long long)dt_view_count(view));
    }
    if (count > 0 && !values) {
        return dt_fail(error, DT_ERROR_VALUE, "the values are NULL; give %lld", (long long)count);
    }
    return DT_OK;
}

/* One dtype is copied, not cast, so that NaN payloads and quantized codes pass untouched. */
static dt_status convert(const dt_view *to, const dt_view *from, dt_error *error) {
    if (to->dtype == from->dtype) {
        dt_copy_elements(to, from);
        return DT_OK;
    }
    dt_rules rules = dt_thread_rules();
    dt_call call = dt_call_of(DT_OP_CAST);
    call.dtype = to->dtype;
    call.in[0] = *from;
    call.out[0] = *to;
    return dt_compute(&call, &rules, error);
}

dt_status dt_tensor_zeros(const dt_spec *spec, dt_tensor **result, dt_error *error) {
    dt_view view;
    DT_TRY(dt_clear_result(result, error));
    DT_TRY(plan(spec, &view, error));
    DT_TRY(dt_new_tensor(&view, spec->device, result, error));
    /* Every default value is one byte, repeated. */
    unsigned char element[MAX_ELEMENT_SIZE];
    dt_default_value(view.dtype, element);
    memset((*result)->view.data, element[0], dt_view_count(&view) * dt_size(view.dtype));
    return DT_OK;
}

dt_status dt_tensor_from(const dt_spec *spec, dt_dtype source, const void *values, int64_t count,
                         dt_tensor **result, dt_error *error) {
    dt_view view;
    DT_TRY(dt_clear_result(result, error));
    DT_TRY(plan(spec, &view, error));
    DT_TRY(check_values(&view, values, count, error));
    DT_TRY(dt_new_tensor(&view, spec->device, result, error));
    view.data = (void *)values;
    view.dtype = source;
    return dt_keep_if_ok(convert(&(*result)->view, &view, error), result);
}

dt_status dt_tensor_read(const dt_tensor *tensor, dt_dtype dtype, void *values, int64_t count,
                         dt_error *error) {
    DT_TRY(dt_need_tensor(tensor, error));
    DT_TRY(check_values(&tensor->view, values, count, error));
    if (tensor->quantization.scale && dtype != tensor->view.dtype) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "the tensor holds codes; read them as %s, or dequantize it first",
                       dt_name(tensor->view.dtype));
    }
    dt_view to = dt_dense_view(values, dtype, tensor->view.rank, tensor->view.shape);
    return convert(&to, &tensor->view, error);
}

/* SplitMix64, as a double in (0, 1]. */
static double next_uniform(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)(((bits ^ bits >> 31) >> 11) + 1) * 0x1p-53;
}

/* The Box-Muller transform. */
static double next_normal(uint64_t *state) {
    const double full_turn = 6.283185307179586;
    double radius = sqrt(-2 * log(next_uniform(state)));
    return radius * cos(full_turn * next_uniform(state));
}

static dt_status fill_normal(const dt_view *view, uint64_t *state, dt_error *error) {
    enum { CHUNK = 512 };
    double values[CHUNK];
    int64_t count = dt_view_count(view);
    for (int64_t first = 0; first < count; first += CHUNK) {
        int64_t length = count - first < CHUNK ? count - first : CHUNK;
        for (int64_t index = 0; index < length; index++) {
            values[index] = next_normal(state);
        }
        dt_view from = dt_dense_view(values, DT_F64, 1, &length);
        dt_view to = dt_dense_view(dt_view_at(view, view, first), view->dtype, 1, &length);
        DT_TRY(convert(&to, &from, error));
    }
    return DT_OK;
}

dt_status dt_tensor_normal(const dt_spec *spec, uint64_t *state, dt_tensor **result,
                           dt_error *error) {
    dt_view view;
    DT_TRY(dt_clear_result(result, error));
    DT_TRY(plan(spec, &view, error));
    DT_TRY(dt_need(state, "state", error));
    if (!dt_is_float(view.dtype) || !dt_is_signed(view.dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "%s cannot hold normal values; make a float tensor, and cast that",
                       dt_name(view.dtype));
    }
    DT_TRY(dt_new_tensor(&view, spec->device, result, error));
    return dt_keep_if_ok(fill_normal(&(*result)->view, state, error), result);
}

/* No offset from the data may overflow, whichever way the strides run. */
static dt_status check_strides(const dt_view *view, dt_error *error) {
    int64_t room = PTRDIFF_MAX / 2 / MAX_ELEMENT_SIZE;
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t steps = view->shape[axis] - 1, stride = view->strides[axis];
        if (steps <= 0) {
            continue;
        }
        if (stride > room / steps || stride < -(room / steps)) {
            return dt_fail(error, DT_ERROR_SHAPE,
                           "the stride %lld of axis %d overflows; count strides in elements",
                           (long long)stride, axis);
        }
        room -= steps * (stride < 0 ? -stride : stride);
    }
    return DT_OK;
}

dt_status dt_tensor_wrap(const dt_view *view, void (*release)(void *context), void *context,
                         dt_tensor **result, dt_error *error) {
    DT_TRY(dt_clear_result(result, error));
    DT_TRY(dt_need(view, "view", error));
    DT_TRY(check_plain(DT_DEVICE_CPU, view->dtype, error));
    DT_TRY(dt_check_shape(view->dtype, view->rank, view->shape, error));
    DT_TRY(check_strides(view, error));
    int alignment = dt_size(dt_format_of(view->dtype)->part);
    if (dt_view_count(view) > 0 && (!view->data || (uintptr_t)view->data & (alignment - 1))) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the %s data is NULL or misaligned; align it to %d bytes",
                       dt_name(view->dtype), alignment);
    }
    dt_view plain = *view;
    plain.flags = plain.reserved = 0;
    return dt_new_borrower(&plain, release, context, result, error);
}
