/* Plans an elementwise call: casts of the operands, a kernel, and a cast of what that gives. */
#include "cast.h"
#include "cursor.h"
#include "forms.h"
#include "kernel.h"
#include "signature.h"

#include <dtcheck/promotion.h>
#include <dtcheck/text.h>

enum { WHOLE = DT_KIND_BOOL | DT_INTEGERS };

#define FITS(id, name, form, inputs, ...)                                                          \
    _Static_assert(DT_FORM_##form != DT_FORM_ELEMENTWISE || (inputs) <= DT_KERNEL_VALUES,          \
                   #name " has more inputs than an elementwise operation may");
DT_OPS(FITS)
#undef FITS

typedef struct plan {
    int count; /* of the value operands */
    const dt_view *values[DT_KERNEL_VALUES];
    const dt_view *condition; /* NULL if there is none */
    dt_rules rules;           /* of the kernel */
    dt_converter before[DT_KERNEL_VALUES];
    dt_kernel kernel;
    dt_converter after;
} plan;

static bool is_host_scalar(const dt_view *view) {
    return (view->flags & DT_HOST_SCALAR) != 0;
}

bool dt_kernel_exists(dt_op op, dt_dtype dtype) {
    if (op == DT_OP_WHERE || dt_predicates_have(op)) {
        return true;
    }
    if (dt_is(dtype, WHOLE)) {
        return dt_integers_have(op);
    }
    return dt_is(dtype, DT_FLOATS) ? dt_floats_have(op) : dt_complex_has(op);
}

/* One operand at least is a float or complex, so their common dtype is that of their sum. */
static dt_dtype compared_in(const dt_call *call, const dt_rules *rules) {
    dt_dtype a = call->in[0].dtype, b = call->in[1].dtype, common;
    if (a == b) {
        return a;
    }
    dt_call sum = dt_call_copy(call);
    sum.op = DT_OP_ADD;
    if (dt_result_dtype(&sum, rules, &common, NULL) == DT_OK) {
        return common;
    }
    return dt_is(a, DT_KIND_COMPLEX) || dt_is(b, DT_KIND_COMPLEX) ? DT_C128 : DT_F64;
}

/* The dtype that operands are cast to; DT_NO_DTYPE where each stays as it is. */
static dt_dtype working_dtype(const dt_call *call, const dt_rules *rules) {
    dt_dtype first = call->in[dt_input_with_role(call->op, DT_ROLE_VALUE)].dtype;
    switch (dt_operation_of(call->op)->gives) {
    case DT_GIVES_COMPARISON:
        return dt_is(first, WHOLE) && dt_is(call->in[1].dtype, WHOLE) ? DT_NO_DTYPE
                                                                      : compared_in(call, rules);
    case DT_GIVES_TRUTH:
        return dt_predicates_have(call->op) ? DT_NO_DTYPE : DT_BOOL;
    case DT_GIVES_MAGNITUDE:
        return dt_is(first, DT_KIND_COMPLEX) ? first : call->out[0].dtype;
    default:
        return call->out[0].dtype;
    }
}

static dt_status check_kernel(const dt_call *call, dt_dtype work, dt_error *error) {
    if (work == DT_NO_DTYPE ? dt_predicates_have(call->op) : dt_kernel_exists(call->op, work)) {
        return DT_OK;
    }
    return dt_fail(error, DT_UNSUPPORTED, "the reference has no arithmetic for %s of %s",
                   dt_call_name(call), dt_name(work == DT_NO_DTYPE ? call->in[0].dtype : work));
}

dt_status dt_check_elementwise(const dt_call *call, const dt_rules *rules, dt_error *error) {
    return check_kernel(call, working_dtype(call, rules), error);
}

static dt_status check_scalar(const dt_call *call, const dt_view *view, dt_dtype dtype,
                              dt_error *error) {
    if (!is_host_scalar(view) || !dt_is(view->dtype, DT_INTEGERS) || !dt_is(dtype, DT_INTEGERS)) {
        return DT_OK;
    }
    dt_range own = dt_range_of(view->dtype), range = dt_range_of(dtype);
    if (dt_range_holds(dt_range_value(dt_word_load(view->dtype, view->data), &own), &range)) {
        return DT_OK;
    }
    return dt_fail(error, DT_ERROR_VALUE,
                   "%s: the scalar %s does not fit in %s; cast the tensor to a wider dtype first",
                   dt_call_name(call), dt_value_text(view->dtype, view->data).text, dt_name(dtype));
}

/* A host scalar, or a 0-d tensor that is wider than `dtype`. */
static bool has_scalar(const plan *plan, dt_dtype dtype) {
    for (int i = 0; i < plan->count; i++) {
        const dt_view *view = plan->values[i];
        bool wider = dt_format_of(view->dtype)->bits > dt_format_of(dtype)->bits;
        if (is_host_scalar(view) || (view->rank == 0 && wider)) {
            return true;
        }
    }
    return false;
}

static bool mixes_tensors(const plan *plan) {
    return plan->count == 2 && !plan->condition &&
           plan->values[0]->dtype != plan->values[1]->dtype && !is_host_scalar(plan->values[0]) &&
           !is_host_scalar(plan->values[1]);
}

/* Whether a binary operation takes its operands as they stand, not cast to `dtype`. */
static bool keeps_operands(const plan *plan, dt_op op, dt_dtype dtype, const dt_rules *rules) {
    if (plan->count != 2 || plan->condition || !dt_is(dtype, DT_FLOATS | DT_KIND_COMPLEX)) {
        return false;
    }
    const dt_view *a = plan->values[0], *b = plan->values[1];
    bool loses_part = dt_part_count(a->dtype) > dt_part_count(dtype) ||
                      dt_part_count(b->dtype) > dt_part_count(dtype);
    /* In these dtypes it changes nothing but the sign of a NaN, which a cast would lose. */
    bool needs_sign = op == DT_OP_COPYSIGN && dt_is(dtype, DT_KIND_FLOAT);
    return !loses_part && (a->dtype != dtype || b->dtype != dtype) &&
           (needs_sign ||
            (rules->value[DT_RULE_MIXED_OPERANDS] == DT_MIXED_EXACT && mixes_tensors(plan)) ||
            (rules->value[DT_RULE_SCALAR_PRECISION] == DT_SCALAR_EXACT && has_scalar(plan, dtype)));
}

/* The wider dtype that a rule moves the work to, or else `dtype`. */
static dt_dtype widened(const plan *plan, dt_dtype dtype, const dt_rules *rules) {
    if (!dt_is(dtype, DT_FLOATS | DT_KIND_COMPLEX)) {
        return dtype;
    }
    bool mixed = rules->value[DT_RULE_MIXED_OPERANDS] == DT_MIXED_WIDE && mixes_tensors(plan);
    for (int i = 0; mixed && i < plan->count; i++) {
        if (dt_format_of(plan->values[i]->dtype)->part == DT_F64) {
            return dt_is(dtype, DT_KIND_COMPLEX) ? DT_C128 : DT_F64;
        }
    }
    bool scalar =
        rules->value[DT_RULE_SCALAR_PRECISION] == DT_SCALAR_WIDE && has_scalar(plan, dtype);
    return (mixed || scalar) && dt_is_narrow(dtype) ? dt_step_dtype(dtype) : dtype;
}

/* Returns the dtype of what the kernel gives. */
static dt_dtype choose_kernel(dt_kernel *kernel, dt_dtype second, dt_dtype output) {
    int gives = dt_operation_of(kernel->op)->gives;
    dt_dtype made = kernel->dtype;
    if (dt_predicates_have(kernel->op)) {
        dt_kernel_for_predicates(kernel, second);
        made = DT_BOOL;
    } else if (dt_is(made, WHOLE)) {
        dt_kernel_for_integers(kernel);
    } else if (dt_is(made, DT_FLOATS)) {
        dt_kernel_for_floats(kernel);
    } else {
        if (gives == DT_GIVES_MAGNITUDE) {
            made = dt_is(output, DT_FLOATS) ? output : DT_F64;
        }
        dt_kernel_for_complex(kernel, made);
    }
    return made;
}

/* Complex arithmetic needs two parts of one dtype in each operand, so it reads them as c128. */
static void make_exact_plan(plan *plan, const dt_call *call, dt_dtype work, const dt_rules *rules) {
    dt_rules before = dt_plain_rules;
    before.value[DT_RULE_SUBNORMALS] = rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS;
    dt_dtype read[2], output = call->out[0].dtype;
    for (int i = 0; i < 2; i++) {
        read[i] = dt_is(work, DT_KIND_COMPLEX) ? DT_C128 : call->in[i].dtype;
        dt_converter_step(&plan->before[i], call->in[i].dtype, read[i], &before);
    }
    plan->kernel.op = call->op;
    plan->kernel.dtype = dt_predicates_have(call->op) ? read[0] : work;
    plan->kernel.rules = rules;
    dt_dtype made = choose_kernel(&plan->kernel, read[1], output);
    if (made != DT_BOOL) {
        dt_kernel_read_as(&plan->kernel, read[0], read[1]);
    }
    dt_converter_step(&plan->after, made, output, rules);
}

static void make_plan(plan *plan, const dt_call *call, dt_dtype work, const dt_rules *rules) {
    dt_rules before = *rules, after = *rules;
    plan->rules = *rules;
    /* A wider dtype has other steps, and a cast to it loses the sign of a NaN. */
    bool on_codes = call->op == DT_OP_NEXTAFTER || call->op == DT_OP_COPYSIGN;
    dt_dtype wide = on_codes ? work : widened(plan, work, rules);
    if (wide != work) {
        /* All between the operands and the last cast is a wide intermediate. */
        work = wide;
        before = plan->rules = dt_plain_rules;
        before.value[DT_RULE_SUBNORMALS] = rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS;
        after.value[DT_RULE_SUBNORMALS] &= DT_FLUSH_OUTPUTS;
        plan->rules.value[DT_RULE_SUBNORMALS] = before.value[DT_RULE_SUBNORMALS];
        plan->rules.value[DT_RULE_DIVISION] = rules->value[DT_RULE_DIVISION];
        plan->rules.value[DT_RULE_FMA] = rules->value[DT_RULE_FMA];
        plan->rules.value[DT_RULE_TRUNC_QUOTIENT] = rules->value[DT_RULE_TRUNC_QUOTIENT];
    }
    dt_dtype first = DT_NO_DTYPE, last = DT_NO_DTYPE;
    for (int i = 0; i < plan->count; i++) {
        last = work == DT_NO_DTYPE ? plan->values[i]->dtype : work;
        first = i == 0 ? last : first;
        dt_converter_step(&plan->before[i], plan->values[i]->dtype, last, &before);
    }
    dt_dtype output = call->out[0].dtype;
    if (call->op == DT_OP_WHERE) {
        /* It has no kernel to flush its result, and does not round. */
        after.value[DT_RULE_F8_OVERFLOW] *= work != output;
        dt_converter_init(&plan->after, work, output, &after, false);
        return;
    }
    plan->kernel.op = call->op;
    plan->kernel.dtype = first;
    plan->kernel.rules = &plan->rules;
    dt_converter_step(&plan->after, choose_kernel(&plan->kernel, last, output), output, &after);
}

static void select_where(dt_line condition, dt_chunk *a, const dt_chunk *b, int parts, int count) {
    for (int p = 0; p < parts; p++) {
        for (int i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): `where` has two values */
            a->part[p][i] = *dt_line_from(condition, i).data ? a->part[p][i] : b->part[p][i];
        }
    }
}

static void follow_plan(const plan *plan, const dt_call *call) {
    const dt_view *views[DT_CURSOR_VIEWS] = {&call->out[0]};
    int used = 1;
    for (int i = 0; i < plan->count; i++) {
        views[used++] = plan->values[i];
    }
    if (plan->condition) {
        views[used++] = plan->condition;
    }
    dt_cursor cursor;
    dt_cursor_start(&cursor, used, views);
    while (dt_cursor_next(&cursor)) {
        dt_chunk values[DT_KERNEL_VALUES];
        for (int i = 0; i < plan->count; i++) {
            dt_converter_load(&plan->before[i], &values[i], cursor.lines[1 + i], cursor.count);
        }
        if (call->op == DT_OP_WHERE) {
            select_where(cursor.lines[used - 1], &values[0], &values[1],
                         dt_part_count(views[0]->dtype), cursor.count);
        } else {
            plan->kernel.apply(&plan->kernel, values, cursor.count);
        }
        dt_converter_apply(&plan->after, &values[0], cursor.count);
        dt_chunk_store(&values[0], cursor.lines[0], cursor.count);
    }
}

dt_status dt_compute_elementwise(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_dtype work = working_dtype(call, rules);
    dt_status status = check_kernel(call, work, error);
    plan plan;
    plan.count = 0;
    plan.condition = NULL;
    for (int i = 0; status == DT_OK && i < dt_operation_of(call->op)->inputs; i++) {
        if (dt_role_of(call->op, i) == DT_ROLE_CONDITION) {
            plan.condition = &call->in[i];
        } else {
            plan.values[plan.count++] = &call->in[i];
            status = check_scalar(call, &call->in[i], work, error);
        }
    }
    if (status == DT_OK) {
        (keeps_operands(&plan, call->op, work, rules) ? make_exact_plan : make_plan)(&plan, call,
                                                                                     work, rules);
        follow_plan(&plan, call);
    }
    return status;
}
