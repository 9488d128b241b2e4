#include "widened.h"

#include "codes.h"

#include <math.h>
#include <stdlib.h>

/* Rounding a sum, product, quotient or root twice is harmless where the first has 2p + 2 bits. */
enum { MOST_PRECISION = (53 - 2) / 2 };

static bool is_cast(const dt_call *call) {
    return dt_operation_of(call->op)->form == DT_FORM_CAST;
}

static bool has_kernel(const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    const dt_description *format = &call->descriptions[0];
    const int form = operation->form;
    bool has = (form == DT_FORM_ELEMENTWISE || form == DT_FORM_REDUCE || form == DT_FORM_MATMUL ||
                form == DT_FORM_ALONG_AXIS || form == DT_FORM_NORM) &&
               call->op != DT_OP_FMA && call->op != DT_OP_NEXTAFTER &&
               format->mantissa_bits < MOST_PRECISION;
    for (int input = 0; has && input < operation->inputs; input++) {
        const dt_view *view = dt_call_input(call, input);
        has = view->dtype == format->dtype || dt_role_of(call->op, input) == DT_ROLE_CONDITION ||
              ((view->flags & DT_HOST_SCALAR) && dt_is(view->dtype, DT_REALS));
    }
    return has || is_cast(call);
}

/* A cast would round 64-bit integers twice, and a host scalar is first cast to the format. */
static bool is_widened(const dt_call *call, int input) {
    const dt_view *view = dt_call_input(call, input);
    if (dt_is_described(view->dtype)) {
        return true;
    }
    if (is_cast(call)) {
        return view->dtype == DT_I64 || view->dtype == DT_U64;
    }
    return dt_role_of(call->op, input) == DT_ROLE_VALUE &&
           dt_operation_of(call->op)->gives != DT_GIVES_TRUTH;
}

static void make_f64(dt_view *view) {
    view->dtype = DT_F64;
    view->flags = view->reserved = 0;
}

/* The call with f64 for its formats, and its data as they were. */
static dt_status widen_dtypes(const dt_call *call, dt_call *wide, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK) {
        return status;
    }
    if (!has_kernel(call)) {
        return dt_fail(error, DT_UNSUPPORTED, "this backend has no kernel for %s of %.31s",
                       dt_operation_of(call->op)->name, call->descriptions[0].name);
    }
    *wide = dt_call_copy(call);
    memset(wide->descriptions, 0, sizeof wide->descriptions);
    wide->dtype = dt_is_described(call->dtype) ? DT_F64 : call->dtype;
    for (int input = 0; input < dt_operation_of(call->op)->inputs; input++) {
        if (is_widened(call, input)) {
            make_f64(&wide->in[input]);
        }
    }
    return DT_OK;
}

dt_status cpu_supports_widened(const dt_call *call, cpu_call_hook *supports, dt_error *error) {
    dt_call wide;
    dt_status status = widen_dtypes(call, &wide, error);
    return status == DT_OK ? supports(&wide, error) : status;
}

dt_status cpu_widened_result_dtype(const dt_call *call, cpu_dtype_hook *result_dtype,
                                   dt_dtype *result, dt_error *error) {
    dt_call wide;
    dt_status status = widen_dtypes(call, &wide, error);
    status = status == DT_OK ? result_dtype(&wide, result, error) : status;
    if (status == DT_OK && *result == DT_F64) {
        *result = is_cast(call) ? call->dtype : call->descriptions[0].dtype;
    }
    return status;
}

/* Rounds to odd, which a later rounding to 32 bits or fewer cannot tell from the exact value. */
static double value_of_integer(dt_dtype dtype, const void *element) {
    uint64_t bits;
    memcpy(&bits, element, sizeof bits);
    const bool negative = dtype == DT_I64 && bits >> 63;
    uint64_t size = negative ? -bits : bits;
    if (size >> 53) {
        size = (size & ~UINT64_C(0x7ff)) | (size & 0x7ff ? 0x800 : 0);
    }
    return negative ? -(double)size : (double)size;
}

static double value_of_element(dt_dtype dtype, const void *element) {
    return dtype == DT_F64    ? *(const double *)element
           : dtype == DT_BOOL ? *(const uint8_t *)element != 0
                              : value_of_integer(dtype, element);
}

static void widen_input(const dt_call *call, const dt_view *view, double *values) {
    const dt_description *own = dt_call_description(call, view->dtype);
    if (own) {
        cpu_decode_described(own, view, values);
        return;
    }
    for (int64_t i = 0, count = dt_view_count(view); i < count; i++) {
        values[i] = value_of_element(view->dtype, dt_view_at(view, view, i));
    }
    if (!is_cast(call) && view->rank == 0) {
        const dt_description *format = &call->descriptions[0];
        uint32_t code;
        const dt_view rounded = {&code, format->dtype, .reserved = (uint32_t)format->size};
        cpu_encode_described(format, values, false, &rounded);
        cpu_decode_described(format, &rounded, values);
    }
}

/* Makes it a dense f64 view of new memory, which the caller frees whether or not this fails. */
static dt_status allocate_like(dt_view *view, void **memory, dt_error *error) {
    int64_t bytes = sizeof(double);
    bool is_sound = view->rank >= 0 && view->rank <= DT_MAX_RANK;
    for (int axis = 0; is_sound && axis < view->rank; axis++) {
        int64_t length = view->shape[axis];
        is_sound = length >= 0 && !__builtin_mul_overflow(bytes, length ? length : 1, &bytes);
    }
    if (!is_sound) {
        return dt_fail(error, DT_ERROR_SHAPE, "a view has a bad rank or length; check its shape");
    }
    *memory = malloc(dt_view_count(view) ? (size_t)bytes : sizeof(double));
    *view = dt_dense_view(*memory, DT_F64, view->rank, view->shape);
    return *memory ? DT_OK : dt_fail(error, DT_ERROR_MEMORY, "no memory for an operand in f64");
}

dt_status cpu_run_widened(const dt_call *call, cpu_call_hook *run, dt_error *error) {
    dt_call wide = {0};
    void *inputs[DT_MAX_INPUTS] = {0}, *results = NULL;
    dt_status status = widen_dtypes(call, &wide, error);
    for (int input = 0; status == DT_OK && input < dt_operation_of(call->op)->inputs; input++) {
        if (is_widened(call, input)) {
            status = allocate_like(&wide.in[input], &inputs[input], error);
        }
        if (inputs[input]) {
            widen_input(call, &call->in[input], inputs[input]);
        }
    }
    const dt_description *result = dt_call_description(call, call->out[0].dtype);
    if (status == DT_OK && result) {
        status = allocate_like(&wide.out[0], &results, error);
    }
    status = status == DT_OK ? run(&wide, error) : status;
    if (status == DT_OK && results) {
        cpu_encode_described(result, results, call->op == DT_OP_SATURATE_CAST, &call->out[0]);
    }
    for (int input = 0; input < DT_MAX_INPUTS; input++) {
        free(inputs[input]);
    }
    free(results);
    return status;
}
