/* Puts a call to a profile, and words its answer. */
#include "profile.h"

#include <dtcheck/text.h>
#include <dtcheck/traits.h>

#include <string.h>

static const dt_promotion_profile *const profiles[] = {
    [DT_PROMOTION_REFERENCE] = &dt_reference_promotion,
    [DT_PROMOTION_NUMPY] = &dt_numpy_promotion,
    [DT_PROMOTION_ARRAY_API] = &dt_array_api_promotion,
    [DT_PROMOTION_TORCH] = &dt_torch_promotion,
    [DT_PROMOTION_JAX] = &dt_jax_promotion,
    [DT_PROMOTION_MAIDENX] = &dt_maidenx_promotion,
    [DT_PROMOTION_TORSH] = &dt_torsh_promotion,
    [DT_PROMOTION_VOLTA] = &dt_volta_promotion,
    [DT_PROMOTION_MXNET] = &dt_mxnet_promotion,
};

static const dt_rules reference_rules;

static const dt_promotion_profile *profile_of(const dt_rules *rules) {
    return profiles[rules->value[DT_RULE_PROMOTION]];
}

/* No framework has a described format, so the reference answers for all of them. */
static const dt_promotion_profile *profile_for(dt_dtype a, dt_dtype b, const dt_rules *rules) {
    return dt_is_described(a) || dt_is_described(b) ? &dt_reference_promotion : profile_of(rules);
}

static const char *profile_name(const dt_rules *rules) {
    return dt_rule_of(DT_RULE_PROMOTION)->values[rules->value[DT_RULE_PROMOTION]];
}

static bool is_scalar(const dt_view *view) {
    return (view->flags & DT_HOST_SCALAR) != 0;
}

static dt_status check_rules(const dt_rules *rules, dt_error *error) {
    if (rules->value[DT_RULE_PROMOTION] >= sizeof profiles / sizeof profiles[0]) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%d is no promotion profile; use a DT_PROMOTION_ constant",
                       rules->value[DT_RULE_PROMOTION]);
    }
    if (rules->default_float != DT_NO_DTYPE && !dt_is(rules->default_float, DT_KIND_FLOAT)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "the default float cannot be %s; use f16, bf16, f32 or f64",
                       dt_name(rules->default_float));
    }
    return DT_OK;
}

static dt_status check_dtype(dt_dtype dtype, const dt_rules *rules, dt_error *error) {
    if (dt_size(dtype) == 0) {
        return dt_fail(error, DT_ERROR_DTYPE, "%d is no dtype; use a constant such as DT_F32",
                       dtype);
    }
    if (!dt_is_described(dtype) && !dt_in_set(dtype, profile_of(rules)->dtypes)) {
        return dt_fail(error, DT_UNSUPPORTED, "the %s profile has no %s; cast it to another dtype",
                       profile_name(rules), dt_name(dtype));
    }
    return DT_OK;
}

static dt_dtype widened(dt_dtype dtype) {
    if (dt_is_described(dtype)) {
        return dt_dtype_holds(DT_F32, dtype) ? DT_F32 : DT_F64;
    }
    if (dt_is(dtype, DT_KIND_SMALL_FLOAT | DT_KIND_SCALE)) {
        return DT_F32;
    }
    return dt_format_of(dtype)->bits < 8 ? dt_sized(dt_format_of(dtype)->kind, 8) : dtype;
}

static dt_status refuse_mix(dt_dtype a, dt_dtype b, const dt_rules *rules, dt_error *error) {
    if (dt_is(a, DT_KIND_QUANTIZED) || dt_is(b, DT_KIND_QUANTIZED)) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s takes no arithmetic; dequantize it to f32 first",
                       dt_name(dt_is(a, DT_KIND_QUANTIZED) ? a : b));
    }
    return dt_fail(error, DT_ERROR_DTYPE,
                   "%s and %s have no common dtype in the %s profile; cast to %s first", dt_name(a),
                   dt_name(b), profile_name(rules),
                   dt_name(dt_join_by_value(widened(a), widened(b))));
}

dt_status dt_promote(dt_dtype a, dt_dtype b, const dt_rules *rules, dt_dtype *result,
                     dt_error *error) {
    rules = rules ? rules : &reference_rules;
    dt_status status = check_rules(rules, error);
    status = status ? status : check_dtype(a, rules, error);
    status = status ? status : check_dtype(b, rules, error);
    if (status) {
        return status;
    }
    dt_dtype common = profile_for(a, b, rules)->tensors(a, b);
    if (common == DT_REFUSED) {
        return refuse_mix(a, b, rules, error);
    }
    *result = common;
    return DT_OK;
}

static dt_status check_operand(dt_op op, const dt_view *operand, const dt_rules *rules,
                               dt_error *error) {
    dt_dtype dtype = operand->dtype;
    dt_status status = is_scalar(operand) ? DT_OK : check_dtype(dtype, rules, error);
    if (status || dt_op_takes(op, dtype)) {
        return status;
    }
    if (dt_is(dtype, DT_KIND_QUANTIZED)) {
        return refuse_mix(dtype, dtype, rules, error);
    }
    return dt_fail(error, DT_ERROR_DTYPE, "%s does not take %s; cast it to %s first",
                   dt_operation_of(op)->name, dt_name(dtype),
                   dt_op_takes(op, DT_F32) ? "f32" : "an integer dtype");
}

/* With no tensor to follow, the reference takes scalars at face value, floats as the default. */
static dt_dtype join_scalars(const dt_question *question) {
    dt_dtype a = question->a->dtype, b = question->b->dtype;
    if (!dt_is_inexact(a) && !dt_is_inexact(b)) {
        return dt_join_by_value(a, b);
    }
    return dt_join_weak(DT_BOOL, dt_join_by_level(a, b), DT_I64, question->default_float);
}

static dt_dtype common_dtype(const dt_promotion_profile *profile, const dt_question *question) {
    const dt_view *a = question->a, *b = question->b;
    if (is_scalar(a) && is_scalar(b)) {
        return profile == &dt_reference_promotion ? join_scalars(question) : DT_NO_OPINION;
    }
    if (question->gives == DT_GIVES_TRUTH && !profile->promotes_logic) {
        return a->dtype;
    }
    if (is_scalar(a) || is_scalar(b)) {
        const dt_view *tensor = is_scalar(a) ? b : a, *scalar = is_scalar(a) ? a : b;
        return profile->scalar ? profile->scalar(question, tensor->dtype, scalar) : DT_NO_OPINION;
    }
    if (profile->zero_d && (a->rank == 0) != (b->rank == 0)) {
        return a->rank ? profile->zero_d(a->dtype, b->dtype) : profile->zero_d(b->dtype, a->dtype);
    }
    dt_dtype common = profile->tensors(a->dtype, b->dtype);
    bool excused = profile->divides_any_integers && question->op == DT_OP_DIVIDE;
    return common == DT_REFUSED && excused ? DT_I64 : common;
}

static dt_text describe_operands(const dt_question *question) {
    dt_text text;
    const dt_view *a = question->a, *b = question->b;
    snprintf(text.text, sizeof text.text, "%s%s%s%s%s", dt_name(a->dtype),
             is_scalar(a) ? " scalar" : "", a == b ? "" : " and ", a == b ? "" : dt_name(b->dtype),
             a != b && is_scalar(b) ? " scalar" : "");
    return text;
}

static dt_status refuse(const dt_question *question, dt_dtype answer, const dt_rules *rules,
                        dt_error *error) {
    const char *op = dt_operation_of(question->op)->name;
    if (answer == DT_OUT_OF_RANGE) {
        const dt_view *scalar = is_scalar(question->a) ? question->a : question->b;
        const dt_view *tensor = is_scalar(question->a) ? question->b : question->a;
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s: the scalar %s is out of range beside %s; cast the tensor to a wider "
                       "dtype first",
                       op, scalar->data ? dt_value_text(scalar->dtype, scalar->data).text : "given",
                       dt_name(tensor->dtype));
    }
    if (answer == DT_NO_OPINION) {
        return dt_fail(error, DT_UNSUPPORTED,
                       "the %s profile has no dtype for %s of %s; try another profile",
                       profile_name(rules), op, describe_operands(question).text);
    }
    return dt_fail(error, DT_ERROR_DTYPE,
                   "the %s profile refuses %s of %s; cast to a dtype that it takes first",
                   profile_name(rules), op, describe_operands(question).text);
}

static bool is_byte_integer(const dt_view *view) {
    return view->dtype == DT_I8 || view->dtype == DT_U8;
}

static dt_status find_common(const dt_question *question, const dt_rules *rules, dt_dtype *common,
                             dt_error *error) {
    const dt_view *a = question->a, *b = question->b;
    *common = common_dtype(profile_for(a->dtype, b->dtype, rules), question);
    if (*common == DT_REFUSED && !is_scalar(a) && !is_scalar(b)) {
        return refuse_mix(a->dtype, b->dtype, rules, error);
    }
    return *common > DT_REFUSED ? DT_OK : refuse(question, *common, rules, error);
}

/* Promotion is not associative: i8 and u8 give i16, which f16 cannot hold, though it holds both. So
 * values are joined in an order that does not depend on their places; the lowest key goes first. */
static int joining_key(const dt_view *view, const dt_rules *rules) {
    int group = is_scalar(view) ? 2 : profile_of(rules)->zero_d && view->rank == 0;
    return group * (DT_LEVEL_COMPLEX + 1) + DT_LEVEL_COMPLEX - dt_level(view->dtype);
}

/* Joins `count` values until two are left, which become the question's. `values` holds them. */
static dt_status join_down_to_two(dt_question *question, dt_view *values, int count,
                                  const dt_rules *rules, dt_error *error) {
    for (int sorted = 1; sorted < count; sorted++) {
        for (int i = sorted;
             i > 0 && joining_key(&values[i], rules) < joining_key(&values[i - 1], rules); i--) {
            dt_view earlier = values[i - 1];
            values[i - 1] = values[i];
            values[i] = earlier;
        }
    }
    for (; count > 2; count--) {
        /* Where 0-d tensors rank apart, they meet each other before they meet a tensor. */
        int at = profile_of(rules)->zero_d && values[0].rank > 0 && values[1].rank == 0 &&
                 !is_scalar(&values[2]);
        question->a = &values[at];
        question->b = &values[at + 1];
        dt_dtype common;
        dt_status status = find_common(question, rules, &common, error);
        if (status != DT_OK) {
            return status;
        }
        values[at].dtype = common;
        values[at].data = NULL;
        memmove(&values[at + 1], &values[at + 2], (size_t)(count - at - 2) * sizeof *values);
    }
    question->a = &values[0];
    question->b = &values[1];
    return DT_OK;
}

/* The result that `matmul_result` gives a product of real floats; DT_NO_DTYPE if it gives none. */
static dt_dtype declared_product(const dt_question *question, const dt_rules *rules) {
    static const dt_dtype dtypes[] = {
        [DT_RESULT_F32] = DT_F32, [DT_RESULT_F16] = DT_F16, [DT_RESULT_BF16] = DT_BF16};
    size_t value = rules->value[DT_RULE_MATMUL_RESULT];
    bool applies = question->gives == DT_GIVES_PRODUCT && dt_is(question->a->dtype, DT_FLOATS) &&
                   dt_is(question->b->dtype, DT_FLOATS) && value < sizeof dtypes / sizeof *dtypes;
    return applies ? dtypes[value] : DT_NO_DTYPE;
}

static dt_status answer(const dt_question *question, const dt_rules *rules, dt_dtype *result,
                        dt_error *error) {
    const dt_view *a = question->a, *b = question->b;
    dt_dtype dtype = declared_product(question, rules);
    if (dtype != DT_NO_DTYPE) {
        *result = dtype;
        return DT_OK;
    }
    dt_status status = find_common(question, rules, &dtype, error);
    if (status != DT_OK) {
        return status;
    }
    /* Promotion may leave the operation's kinds, as when u64 and i8 meet in a shift. */
    dtype = dt_op_takes(question->op, dtype)
                ? profile_for(a->dtype, b->dtype, rules)->finish(question, dtype)
                : DT_REFUSED;
    if (dtype <= DT_REFUSED) {
        return refuse(question, dtype, rules, error);
    }
    bool widens = question->gives == DT_GIVES_PRODUCT && is_byte_integer(a) && is_byte_integer(b) &&
                  rules->value[DT_RULE_INT_MATMUL] == DT_MATMUL_I32;
    *result = widens ? DT_I32 : dtype;
    return DT_OK;
}

/* DT_NO_DTYPE unless the operation alone decides. */
static dt_dtype fixed_dtype(const dt_call *call) {
    switch (dt_operation_of(call->op)->gives) {
    case DT_GIVES_REQUESTED:
        return call->dtype;
    case DT_GIVES_F32:
        return dt_call_float_result(call);
    case DT_GIVES_BYTES:
        return DT_U8;
    case DT_GIVES_INDEX:
        return DT_I64;
    default:
        return DT_NO_DTYPE;
    }
}

dt_status dt_result_dtype(const dt_call *call, const dt_rules *rules, dt_dtype *result,
                          dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK) {
        return status;
    }
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->form == 0) {
        return dt_fail(error, DT_ERROR_VALUE, "%d is no operation; use a DT_OP_ constant",
                       call->op);
    }
    dt_dtype fixed = fixed_dtype(call);
    if (fixed != DT_NO_DTYPE || operation->gives == DT_GIVES_REQUESTED) {
        status = check_dtype(fixed, &reference_rules, error);
        if (status == DT_OK) {
            *result = fixed;
        }
        return status;
    }
    rules = rules ? rules : &reference_rules;
    int first = dt_input_with_role(call->op, DT_ROLE_VALUE), count = dt_value_count(call->op);
    dt_question question = {call->op, operation->gives, dt_call_input(call, first),
                            dt_call_input(call, first + count - 1),
                            rules->default_float ? rules->default_float : DT_F32};
    status = check_rules(rules, error);
    for (int i = 0; status == DT_OK && i < count; i++) {
        status = check_operand(call->op, dt_call_input(call, first + i), rules, error);
    }
    dt_view values[DT_INPUTS_END];
    if (status == DT_OK && count > 2) {
        for (int i = 0; i < count; i++) {
            values[i] = *dt_call_input(call, first + i);
        }
        status = join_down_to_two(&question, values, count, rules, error);
    }
    return status ? status : answer(&question, rules, result, error);
}
