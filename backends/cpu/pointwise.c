/* Chooses how a cast or an elementwise call runs. */
#include "by_scalar.h"
#include "execute.h"
#include "operations.h"
#include "short_calls.h"
#include "steps.h"
#include "unstaged.h"
#include "walk.h"

#include <stdlib.h>

/* A scalar fills a buffer, and so does each step of its cast, which makes the blocks short. From
 * this many elements on, it pays to cast it beforehand. */
enum { CAST_SCALARS_FROM = 1024 };

void cpu_cast_stochastic(const dt_call *call) {
    const int shift = 32 - dt_call_bit_count(call);
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, call->dtype, 1);
    cpu_value x = cpu_operand(&program, call->in[0].dtype, 1);
    cpu_value random = cpu_operand(&program, DT_U32, 1);
    cpu_step step = {.kernel = cpu.op[DT_OP_CAST_STOCHASTIC][call->dtype],
                     .in = {cpu_cast(&program, x, DT_F32), random},
                     .out.dtype = call->dtype,
                     .table = &shift};
    cpu_store(&program, 0, cpu_emit(&program, step));
    cpu_execute(&program, (const dt_view *[]){&call->out[0], &call->in[0], &call->in[1]});
}

/* Whether the result is the same for every value, as it is where integers are tested for NaN. */
static bool ignores_values(const dt_call *call) {
    return (call->op == DT_OP_ISNAN || call->op == DT_OP_ISINF || call->op == DT_OP_ISFINITE) &&
           dt_is(call->in[0].dtype, DT_KIND_BOOL | DT_INTEGERS);
}

/* Whether it is a cast that needs only the real parts of elements which lie apart. */
static bool gathers_real_parts(const dt_call *call) {
    const dt_view *in = &call->in[0];
    bool gathers = dt_operation_of(call->op)->form == DT_FORM_CAST && in->dtype == DT_C128 &&
                   !dt_is(call->out[0].dtype, DT_KIND_COMPLEX | DT_KIND_BOOL);
    for (int axis = 0; gathers && axis < in->rank; axis++) {
        gathers = in->shape[axis] == 1 || llabs(in->strides[axis]) > 1;
    }
    return gathers;
}

static dt_view real_parts(const dt_view *view) {
    dt_view parts = *view;
    parts.dtype = dt_format_of(view->dtype)->part;
    for (int axis = 0; axis < parts.rank; axis++) {
        parts.strides[axis] *= parts.shape[axis] > 1 ? 2 : 0;
    }
    return parts;
}

void cpu_pointwise(const dt_call *call, dt_dtype operand_dtype) {
    const int64_t count = dt_view_count(&call->out[0]);
    const bool is_short = count <= CPU_FEW_ELEMENTS;
    if (!is_short && cpu_compute_unstaged(call)) {
        return;
    }
    if ((!is_short || call->op == DT_OP_POW) && cpu_run_by_scalars(call, operand_dtype)) {
        return;
    }
    const dt_view *views[DT_LOOP_OPERANDS] = {&call->out[0]};
    const bool is_long = count >= CAST_SCALARS_FROM;
    cpu_value in[DT_MAX_INPUTS] = {{0}};
    cpu_scalar scalars[DT_MAX_INPUTS];
    dt_view cast_views[DT_MAX_INPUTS];
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, call->out[0].dtype, 1);
    for (int input = 0; input < dt_operation_of(call->op)->inputs; input++) {
        const dt_view *view = &call->in[input];
        program.provisional |= !is_short && dt_view_count(view) == 1;
        dt_dtype dtype = is_long && dt_view_count(view) == 1
                             ? cpu_first_cast(call, input, operand_dtype)
                             : DT_NO_DTYPE;
        if (dtype != DT_NO_DTYPE && dtype != view->dtype) {
            cpu_cast_scalar(view, dtype, dtype, &scalars[input]);
            cast_views[input] = dt_dense_view(&scalars[input], dtype, 0, NULL);
            view = &cast_views[input];
        }
        if (is_long && ignores_values(call) && !dt_view_is_dense(view)) {
            cast_views[input] = dt_dense_view(view->data, view->dtype, 0, NULL);
            view = &cast_views[input];
        }
        if (is_long && gathers_real_parts(call)) {
            cast_views[input] = real_parts(view);
            view = &cast_views[input];
            program.provisional = true;
        }
        views[1 + input] = view;
        in[input] = cpu_operand(&program, view->dtype, 1);
    }
    cpu_store(&program, 0, cpu_result_of(&program, call, in, operand_dtype));
    cpu_keep_program(call, &program);
    if (!cpu_only_copies(&program) || !cpu_copy_unstaged(views[0], views[1])) {
        cpu_execute(&program, views);
    }
}
