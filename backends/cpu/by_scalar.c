#include "by_scalar.h"

#include "execute.h"
#include "operations.h"
#include "steps.h"

#include <string.h>

void cpu_cast_scalar(const dt_view *view, dt_dtype dtype, dt_dtype working, void *out) {
    const bool wraps = dt_size(view->dtype) == 8 && dt_is(view->dtype, DT_INTEGERS) &&
                       dt_is(dtype, DT_INTEGERS) && dt_format_of(dtype)->bits >= 8;
    if (dtype == working && (wraps || view->dtype == dtype)) {
        memcpy(out, view->data, (size_t)dt_size(dtype));
        return;
    }
    if (view->dtype == DT_F64 && dtype == DT_F32 && working == DT_F32) {
        *(float *)out = (float)*(const double *)view->data;
        return;
    }
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, working, 1);
    cpu_store(&program, 0,
              cpu_bring(&program, cpu_operand(&program, view->dtype, 1), dtype, working));
    cpu_execute_dense(&program, (void *[]){out, view->data}, 0, 1);
}

/* Limits of one element each are cast once, and stay in registers. */
static bool clip_to_constants(const dt_call *call, dt_dtype dtype) {
    if (call->op != DT_OP_CLIP || !cpu.clip_to[dtype] || call->out[0].dtype != dtype ||
        dt_view_count(&call->in[1]) != 1 || dt_view_count(&call->in[2]) != 1) {
        return false;
    }
    uint64_t limits[2];
    for (int side = 0; side < 2; side++) {
        cpu_cast_scalar(&call->in[1 + side], dtype, dtype, (char *)limits + side * dt_size(dtype));
    }
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, dtype, 1);
    cpu_value x = cpu_cast(&program, cpu_operand(&program, call->in[0].dtype, 1), dtype);
    cpu_step step = {.kernel = cpu.clip_to[dtype], .in = {x}, .out.dtype = dtype, .table = limits};
    cpu_store(&program, 0, cpu_emit(&program, step));
    cpu_execute(&program, (const dt_view *[]){&call->out[0], &call->in[0]});
    return true;
}

/* Adds the steps of a power that another operation does in one kernel, also for narrow floats. It
 * gives no value for other exponents. */
static cpu_value simple_power(cpu_program *program, cpu_value x, dt_dtype dtype, double exponent) {
    if (exponent == 2 || exponent == -1) {
        return cpu_arithmetic(program, exponent == 2 ? DT_OP_SQUARE : DT_OP_RECIPROCAL, &x, dtype);
    }
    if (exponent == 0.5 && cpu_radicand[dtype]) {
        x = cpu_unary(program, cpu_radicand[dtype], dtype, cpu_cast(program, x, dtype));
        return cpu_arithmetic(program, DT_OP_SQRT, &x, dtype);
    }
    return (cpu_value){0};
}

/* With one operand fixed, an operation on truth values gives a constant, the other operand or its
 * opposite. Its results for false and true tell which. */
static cpu_value by_fixed_truth(cpu_program *program, dt_op op, cpu_value x, bool fixed,
                                bool comes_second) {
    const uint8_t varying[CPU_GRANULE] = {0, 1}, constant[CPU_GRANULE] = {fixed, fixed};
    const cpu_format *format = cpu_format_of(DT_BOOL);
    uint8_t results[CPU_GRANULE];
    cpu.op[op][DT_BOOL](
        &(cpu_work){results,
                    {comes_second ? varying : constant, comes_second ? constant : varying},
                    format,
                    format,
                    2});
    if (results[0] == results[1]) {
        return cpu_unary(program, cpu.op[results[0] ? DT_OP_ISFINITE : DT_OP_ISNAN][DT_BOOL],
                         DT_BOOL, x);
    }
    return results[1] ? cpu_cast(program, x, DT_BOOL) : cpu_truth(program, DT_OP_LOGICAL_NOT, &x);
}

static bool run_by_scalar(const dt_call *call, dt_dtype operand_dtype) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->inputs != 2) {
        return false;
    }
    const int side = dt_view_count(&call->in[1]) == 1;
    const dt_view *single = &call->in[side], *tensor = &call->in[!side];
    const dt_dtype dtype =
        dt_view_count(single) == 1 ? cpu_first_cast(call, side, operand_dtype) : DT_NO_DTYPE;
    if (dtype == DT_NO_DTYPE) {
        return false;
    }
    const dt_op op = cpu_unmirrored(call->op);
    const dt_dtype working = cpu_computing_dtype(op, dtype), out = call->out[0].dtype;
    const bool comes_second = side == (op == call->op);
    cpu_step step = {.kernel = (comes_second ? cpu_by_scalar : cpu_scalar_first)[op][working]};
    if (!step.kernel && working != DT_BOOL) {
        return false;
    }
    cpu_scalar value = {.parts = {0}};
    cpu_cast_scalar(single, dtype, working, &value);
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, out, 1);
    cpu_value x = cpu_operand(&program, tensor->dtype, 1);
    cpu_value result = {0};
    if (working == DT_BOOL) {
        result = by_fixed_truth(&program, op, x, value.truth != 0, comes_second);
    } else if (op == DT_OP_POW && dt_is(working, DT_FLOATS)) {
        result = simple_power(&program, x, dtype, working == DT_F32 ? value.f32 : value.parts[0]);
    }
    if (result.lanes == 0) {
        step.in[0] = cpu_bring(&program, x, dtype, working);
        step.out.dtype = operation->gives == DT_GIVES_COMPARISON ? DT_BOOL : working;
        step.table = &value;
        result = cpu_emit(&program, step);
    }
    cpu_store(&program, 0, result.dtype == out ? result : cpu_cast(&program, result, out));
    cpu_execute(&program, (const dt_view *[]){&call->out[0], tensor});
    return true;
}

/* Whether the output's rows are dense, and long enough for a call each. */
static bool has_long_rows(const dt_loop *loop, dt_dtype dtype) {
    enum { LONG_ROW = 256 }; /* in bytes */
    const int64_t length = loop->shape[0];
    return loop->strides[0][0] == 1 && length * dt_size(dtype) >= LONG_ROW &&
           (length % CPU_GRANULE == 0 || length > 2 * CPU_GRANULE);
}

/* The input that is constant along rows which are long enough for a call each, and along which the
 * other operands are dense; -1 if there is none. */
static int column_input(const dt_call *call) {
    dt_loop loop;
    dt_loop_plan(&loop, (const dt_view *[]){&call->out[0], &call->in[0], &call->in[1]}, 3);
    const int side = loop.strides[2][0] == 0;
    return has_long_rows(&loop, call->in[side].dtype) && loop.strides[1 + side][0] == 0 &&
                   loop.strides[2 - side][0] == 1
               ? side
               : -1;
}

/* A limit that is constant along long rows needs no buffer. */
static bool clip_by_columns(const dt_call *call) {
    const dt_dtype dtype = call->out[0].dtype;
    if (call->op != DT_OP_CLIP || !cpu_clip_by[dtype][0]) {
        return false;
    }
    const dt_view *views[] = {&call->out[0], &call->in[0], &call->in[1], &call->in[2]};
    dt_loop loop;
    dt_loop_plan(&loop, views, 4);
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, dtype, 1);
    cpu_step step = {.out.dtype = dtype};
    for (int slot = 1; slot < 4; slot++) {
        const bool is_column = slot > 1 && loop.strides[slot][0] == 0;
        if (views[slot]->dtype != dtype || !(is_column || loop.strides[slot][0] == 1)) {
            return false;
        }
        step.in[slot - 1] = cpu_operand(&program, dtype, 1);
        program.columns |= (uint32_t)is_column << slot;
    }
    if (!program.columns || !has_long_rows(&loop, dtype)) {
        return false;
    }
    step.kernel = cpu_clip_by[dtype][program.columns >> 2];
    cpu_store(&program, 0, cpu_emit(&program, step));
    cpu_execute(&program, views);
    return true;
}

/* Each row of a broadcast column is a call of a kernel by a scalar. */
static bool run_by_column(const dt_call *call, dt_dtype operand_dtype) {
    const dt_operation *operation = dt_operation_of(call->op);
    const bool may = operation->inputs == 2 && call->out[0].rank > 1 && call->op != DT_OP_POW;
    const int side = may ? column_input(call) : -1;
    if (side < 0) {
        return false;
    }
    const dt_view *column = &call->in[side], *tensor = &call->in[!side];
    const dt_op op = cpu_unmirrored(call->op);
    const dt_dtype dtype = column->dtype, out = call->out[0].dtype;
    const bool comes_second = side == (op == call->op);
    cpu_step step = {.kernel = (comes_second ? cpu_by_scalar : cpu_scalar_first)[op][dtype]};
    if (!step.kernel || cpu_first_cast(call, side, operand_dtype) != dtype) {
        return false;
    }
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, out, 1);
    const cpu_value x = cpu_operand(&program, tensor->dtype, 1);
    step.in[2] = cpu_operand(&program, dtype, 1);
    program.columns = 1u << step.in[2].slot;
    step.in[0] = cpu_bring(&program, x, dtype, dtype);
    step.out.dtype = operation->gives == DT_GIVES_COMPARISON ? DT_BOOL : dtype;
    cpu_store(&program, 0, cpu_bring(&program, cpu_emit(&program, step), out, out));
    cpu_execute(&program, (const dt_view *[]){&call->out[0], tensor, column});
    return true;
}

bool cpu_run_by_scalars(const dt_call *call, dt_dtype operand_dtype) {
    return clip_to_constants(call, operand_dtype) || run_by_scalar(call, operand_dtype) ||
           run_by_column(call, operand_dtype) || clip_by_columns(call);
}
