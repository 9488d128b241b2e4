/* The `reference` promotion profile, derived from the dtype table; see docs/promotion.md. */
#include "support.h"

#include <string.h>

enum { EXACT = DT_KIND_BOOL | DT_INTEGERS };

int64_t dt_support_least(dt_dtype dtype) {
    bool has_sign = dt_is(dt_format_of(dtype)->part, DT_KIND_SIGNED);
    return has_sign ? -(int64_t)dt_support_greatest(dtype) - 1 : 0;
}

uint64_t dt_support_greatest(dt_dtype dtype) {
    const dt_format *codes = dt_format_of(dt_format_of(dtype)->part);
    int bits = codes->kind == DT_KIND_SIGNED ? codes->bits - 1 : codes->bits;
    return dtype == DT_BOOL || bits < 1 ? 1 : UINT64_MAX >> (64 - bits);
}

/* bool < integer < float < complex */
static int level(dt_dtype dtype) {
    return dtype == DT_BOOL ? 0 : dt_is(dtype, DT_INTEGERS) ? 1 : dt_is(dtype, DT_FLOATS) ? 2 : 3;
}

static bool stands_alone(dt_dtype dtype) {
    return dt_format_of(dtype)->bits < 8 || dt_is(dtype, DT_KIND_SMALL_FLOAT | DT_KIND_SCALE);
}

/* The size of the float that holds a dtype's values, or its parts. */
static int float_size(dt_dtype dtype) {
    return dt_is(dtype, EXACT) ? 2 * dt_size(dtype) : dt_size(dt_format_of(dtype)->part);
}

static dt_dtype join_integers(dt_dtype a, dt_dtype b) {
    if (dt_format_of(a)->kind == dt_format_of(b)->kind) {
        return dt_size(a) > dt_size(b) ? a : b;
    }
    dt_dtype with_sign = dt_is(a, DT_KIND_SIGNED) ? a : b;
    int size = dt_size(with_sign == a ? b : a);
    if (dt_size(with_sign) > size) {
        return with_sign;
    }
    return size == 1 ? DT_I16 : size == 2 ? DT_I32 : size == 4 ? DT_I64 : DT_F64;
}

static dt_status join_tensors(dt_dtype a, dt_dtype b, dt_dtype *result, dt_error *error) {
    if (a != b && (stands_alone(a) || stands_alone(b))) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s does not mix with %s; cast one to the other",
                       dt_name(a), dt_name(b));
    }
    dt_dtype high = level(a) > level(b) ? a : b, low = high == a ? b : a;
    int size = float_size(a) > float_size(b) ? float_size(a) : float_size(b);
    if (a == b || low == DT_BOOL || (size == 2 && level(low) < level(high))) {
        *result = high;
    } else if (dt_is(high, DT_INTEGERS)) {
        *result = join_integers(a, b);
    } else if (dt_is(high, DT_KIND_COMPLEX)) {
        *result = size > 4 ? DT_C128 : DT_C64;
    } else {
        *result = size > 4 ? DT_F64 : DT_F32;
    }
    return DT_OK;
}

static bool holds(dt_dtype dtype, const dt_view *scalar) {
    int64_t value;
    memcpy(&value, scalar->data, sizeof value);
    if (scalar->dtype == DT_I64 && value < 0) {
        return value >= dt_support_least(dtype);
    }
    return (uint64_t)value <= dt_support_greatest(dtype);
}

static dt_status join_scalar(dt_dtype tensor, const dt_view *scalar, bool must_fit,
                             dt_dtype *result, dt_error *error) {
    if (level(scalar->dtype) <= level(tensor)) {
        *result = tensor;
    } else if (dt_is(scalar->dtype, DT_KIND_COMPLEX)) {
        *result = float_size(tensor) > 4 ? DT_C128 : DT_C64;
    } else {
        *result = dt_is(scalar->dtype, DT_INTEGERS) ? DT_U8 : DT_F32;
    }
    if (must_fit && dt_is(scalar->dtype, DT_INTEGERS) && dt_is(*result, DT_INTEGERS) &&
        !holds(*result, scalar)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "the scalar is outside the range of %s; cast the tensor to a wider dtype",
                       dt_name(*result));
    }
    return DT_OK;
}

/* What a host scalar counts as where there is no tensor for it to follow. */
static dt_dtype own_dtype(const dt_view *view) {
    if (!(view->flags & DT_HOST_SCALAR) || dt_is(view->dtype, EXACT)) {
        return view->dtype;
    }
    return dt_is(view->dtype, DT_KIND_COMPLEX) ? DT_C64 : DT_F32;
}

static dt_status join(const dt_view *a, const dt_view *b, bool must_fit, dt_dtype *result,
                      dt_error *error) {
    if ((a->flags & DT_HOST_SCALAR) &&
        (!(b->flags & DT_HOST_SCALAR) || level(a->dtype) < level(b->dtype))) {
        const dt_view *weaker = a;
        a = b;
        b = weaker;
    }
    bool equals = (a->flags & DT_HOST_SCALAR) && level(a->dtype) == level(b->dtype);
    if ((b->flags & DT_HOST_SCALAR) && !equals) {
        return join_scalar(own_dtype(a), b, must_fit, result, error);
    }
    return join_tensors(own_dtype(a), own_dtype(b), result, error);
}

/* Tensors come before host scalars, and then a higher level before a lower one. */
static int strength(const dt_view *view) {
    return (view->flags & DT_HOST_SCALAR ? 0 : 4) + level(view->dtype);
}

/* Joining is not associative, so more than two values go from the strongest to the weakest. */
static dt_status join_many(const dt_call *call, int first, int count, bool must_fit,
                           dt_dtype *result, dt_error *error) {
    dt_view joined = {.dtype = DT_NO_DTYPE};
    dt_status status = DT_OK;
    for (int wanted = 7; wanted >= 0; wanted--) {
        for (int input = first; status == DT_OK && input < first + count; input++) {
            const dt_view *view = dt_call_input(call, input);
            if (strength(view) == wanted && joined.dtype == DT_NO_DTYPE) {
                joined = *view;
            } else if (strength(view) == wanted) {
                status = join(&joined, view, must_fit, &joined.dtype, error);
            }
        }
    }
    *result = joined.dtype;
    return status;
}

/* With `must_fit` it reads the integer host scalars, and refuses one that is out of range. */
static dt_status common_dtype(const dt_call *call, bool must_fit, dt_dtype *result,
                              dt_error *error) {
    int first = dt_input_with_role(call->op, DT_ROLE_VALUE), count = dt_value_count(call->op);
    const dt_view *a = dt_call_input(call, first), *b = dt_call_input(call, first + count - 1);
    if (count <= 2 && a->dtype == b->dtype && !((a->flags | b->flags) & DT_HOST_SCALAR)) {
        *result = a->dtype; /* the usual case */
        return DT_OK;
    }
    if (count > 2) {
        return join_many(call, first, count, must_fit, result, error);
    }
    return join(a, b, must_fit, result, error);
}

static dt_dtype given_dtype(const dt_call *call, dt_dtype common) {
    switch (dt_operation_of(call->op)->gives) {
    case DT_GIVES_ARITHMETIC:
        return common == DT_BOOL ? DT_U8 : common;
    case DT_GIVES_MAGNITUDE:
        return common == DT_BOOL ? DT_U8 : dt_format_of(common)->part;
    case DT_GIVES_FLOAT:
        return dt_is(common, EXACT) ? DT_F32 : common;
    case DT_GIVES_COMPARISON:
        return DT_BOOL;
    case DT_GIVES_SUM:
        return dt_is(common, DT_KIND_UNSIGNED) ? DT_U64 : dt_is(common, EXACT) ? DT_I64 : common;
    case DT_GIVES_PRODUCT: {
        bool bytes = dt_format_of(call->in[0].dtype)->bits == 8 &&
                     dt_format_of(call->in[1].dtype)->bits == 8;
        return bytes && dt_is(common, DT_INTEGERS) ? DT_I32 : common;
    }
    default:
        return common;
    }
}

dt_status dt_support_result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    return dt_support_takes(call, error) == DT_OK ? dt_support_checked_dtype(call, result, error)
                                                  : DT_ERROR_DTYPE;
}

dt_status dt_support_checked_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    switch (operation->gives) {
    case DT_GIVES_REQUESTED:
        *result = call->dtype;
        return DT_OK;
    case DT_GIVES_TRUTH:
        *result = DT_BOOL;
        return DT_OK;
    case DT_GIVES_F32:
        *result = dt_call_float_result(call);
        return DT_OK;
    case DT_GIVES_BYTES:
        *result = DT_U8;
        return DT_OK;
    case DT_GIVES_INDEX:
        *result = DT_I64;
        return DT_OK;
    default:
        break;
    }
    dt_dtype common = DT_NO_DTYPE;
    dt_status status = common_dtype(call, operation->gives != DT_GIVES_COMPARISON, &common, error);
    if (status == DT_OK && !dt_op_takes(call->op, common)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "the operands meet in %s, which %s does not take; cast one to the other",
                       dt_name(common), operation->name);
    }
    *result = given_dtype(call, common);
    return status;
}

dt_dtype dt_support_promoted_dtype(const dt_call *call) {
    int gives = dt_operation_of(call->op)->gives;
    dt_dtype first = dt_call_input(call, dt_input_with_role(call->op, DT_ROLE_VALUE))->dtype;
    dt_dtype common = DT_NO_DTYPE;
    if (common_dtype(call, false, &common, NULL) != DT_OK || !dt_op_takes(call->op, common)) {
        common = first;
    }
    bool works_in_result = gives != DT_GIVES_COMPARISON && gives != DT_GIVES_TRUTH &&
                           (gives != DT_GIVES_MAGNITUDE || common == DT_BOOL);
    return works_in_result ? given_dtype(call, common) : common;
}

dt_status dt_support_operand_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    int gives = dt_operation_of(call->op)->gives;
    *result = call->out[0].dtype;
    if (gives == DT_GIVES_TRUTH) {
        *result = DT_NO_DTYPE;
    } else if (gives == DT_GIVES_COMPARISON) {
        if (!dt_is(call->in[0].dtype, EXACT) || !dt_is(call->in[1].dtype, EXACT)) {
            return common_dtype(call, false, result, error);
        }
        *result = DT_NO_DTYPE;
    } else if (gives == DT_GIVES_MAGNITUDE && dt_is(call->in[0].dtype, DT_KIND_COMPLEX)) {
        *result = call->in[0].dtype;
    }
    return DT_OK;
}
