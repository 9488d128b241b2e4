/* Builds the program of a cast or an elementwise operation. */
#include "by_scalar.h"
#include "execute.h"
#include "functions/functions.h"
#include "operations.h"
#include "short_calls.h"
#include "unstaged.h"
#include "walk.h"

#include <string.h>

/* "Each is first cast to the result dtype", and then widened, which is exact. */
static cpu_value bring(cpu_program *program, cpu_value value, dt_dtype dtype, dt_dtype working) {
    if (value.dtype != dtype) {
        value = cpu_cast(program, value, dtype);
    }
    return dtype == working ? value : cpu_cast(program, value, working);
}

/* Narrow floats compute in f32. Its 24 bits are at least twice their precision plus two, so a sum,
 * product, quotient or root rounds from there as the exact one does. A product of two f8e8m0
 * values would leave the range of f32, and a fused multiply-add needs more bits. */
static dt_dtype computing_dtype(dt_op op, dt_dtype dtype) {
    bool wide = dtype == DT_F8E8M0 || op == DT_OP_FMA;
    return cpu.op[op][dtype] ? dtype : wide ? DT_F64 : cpu_working_dtype(dtype);
}

/* The dtype whose kernel does the work: the part's, for complex numbers that go part by part. */
static dt_dtype kernel_dtype(dt_op op, dt_dtype working) {
    bool by_part = op == DT_OP_ADD || op == DT_OP_SUBTRACT || op == DT_OP_NEGATIVE;
    return by_part ? dt_format_of(working)->part : working;
}

static cpu_value arithmetic(cpu_program *program, dt_op op, const cpu_value *in, dt_dtype dtype) {
    dt_dtype working = computing_dtype(op, dtype);
    dt_dtype part = kernel_dtype(op, working);
    cpu_step step = {.kernel =
                         op == DT_OP_FMA && working != dtype ? cpu.fma_odd : cpu.op[op][part]};
    for (int input = 0; input < dt_operation_of(op)->inputs; input++) {
        step.in[input] = cpu_as(bring(program, in[input], dtype, working), part);
    }
    step.out.dtype =
        dt_operation_of(op)->gives == DT_GIVES_MAGNITUDE ? dt_format_of(working)->part : part;
    cpu_value result = cpu_emit(program, step);
    return part == working ? result : cpu_as(result, working);
}

static bool holds_range(dt_dtype dtype, int64_t least, uint64_t greatest) {
    return cpu_format_of(dtype)->least <= least && cpu_format_of(dtype)->greatest >= greatest;
}

/* A host scalar needs room for its own value only, so it seldom widens a comparison. The program
 * of a short call is kept, and must serve any value. */
static bool holds(dt_dtype dtype, const dt_view *view, bool is_short) {
    const cpu_format *format = cpu_format_of(view->dtype);
    if (is_short || !(view->flags & DT_HOST_SCALAR) || format->row.size != 8) {
        return holds_range(dtype, format->least, format->greatest);
    }
    int64_t value;
    memcpy(&value, view->data, sizeof value);
    return view->dtype == DT_I64 && value < 0 ? holds_range(dtype, value, 0)
                                              : holds_range(dtype, 0, (uint64_t)value);
}

/* The narrowest integer dtype that holds both operands; DT_NO_DTYPE for u64 and a signed one. */
static dt_dtype exact_dtype(const dt_call *call) {
    const dt_view *a = &call->in[0], *b = &call->in[1];
    const bool is_short = dt_view_count(&call->out[0]) <= CPU_FEW_ELEMENTS;
    static const dt_dtype ladder[] = {DT_U8, DT_I8, DT_U16, DT_I16, DT_U32, DT_I32, DT_U64, DT_I64};
    if (a->dtype == DT_BOOL && b->dtype == DT_BOOL) {
        return DT_BOOL;
    }
    for (size_t i = 0; i < sizeof ladder / sizeof *ladder; i++) {
        if (holds(ladder[i], a, is_short) && holds(ladder[i], b, is_short)) {
            return ladder[i];
        }
    }
    return DT_NO_DTYPE;
}

/* `greater` and `greater_equal` are the other two with their operands swapped. */
static dt_op unmirrored(dt_op op) {
    return op == DT_OP_GREATER ? DT_OP_LESS : op == DT_OP_GREATER_EQUAL ? DT_OP_LESS_EQUAL : op;
}

static cpu_value comparison(cpu_program *program, const dt_call *call, const cpu_value *in,
                            dt_dtype dtype) {
    dt_op op = unmirrored(call->op);
    bool mirrored = op != call->op;
    cpu_value sides[2];
    dtype = dtype == DT_NO_DTYPE ? exact_dtype(call) : dtype;
    if (dtype == DT_NO_DTYPE) {
        /* The signed side becomes its order against the other, and the other side zero. */
        int with_sign = in[0].dtype == DT_U64;
        cpu_value wide = cpu_cast(program, in[with_sign], DT_I64);
        cpu_value order = cpu_binary(program, cpu.order_mixed, DT_I8, wide, in[!with_sign]);
        sides[with_sign] = order;
        sides[!with_sign] = cpu_binary(program, cpu.op[DT_OP_SUBTRACT][DT_I8], DT_I8, order, order);
    } else {
        const dt_dtype working = cpu.op[op][dtype] ? dtype : cpu_working_dtype(dtype);
        sides[0] = bring(program, in[0], dtype, working);
        sides[1] = bring(program, in[1], dtype, working);
    }
    return cpu_binary(program, cpu.op[op][sides[0].dtype], DT_BOOL, sides[mirrored],
                      sides[!mirrored]);
}

/* A logical operation reads whether an operand is zero; a test such as `isnan` reads its value. */
static dt_dtype tested_dtype(dt_op op, dt_dtype dtype) {
    bool logical = op == DT_OP_LOGICAL_AND || op == DT_OP_LOGICAL_OR || op == DT_OP_LOGICAL_XOR ||
                   op == DT_OP_LOGICAL_NOT;
    return cpu.op[op][dtype] ? dtype : logical ? DT_BOOL : cpu_working_dtype(dtype);
}

static cpu_value truth(cpu_program *program, dt_op op, const cpu_value *in) {
    cpu_step step = {.out.dtype = DT_BOOL};
    const int inputs = dt_operation_of(op)->inputs;
    const dt_dtype tested =
        in[0].dtype == in[inputs - 1].dtype ? tested_dtype(op, in[0].dtype) : DT_BOOL;
    for (int input = 0; input < inputs; input++) {
        step.in[input] = bring(program, in[input], tested, tested);
    }
    step.kernel = cpu.op[op][step.in[0].dtype];
    return cpu_emit(program, step);
}

static cpu_value selection(cpu_program *program, const cpu_value *in, dt_dtype dtype) {
    cpu_value a = cpu_cast(program, in[1], dtype), b = cpu_cast(program, in[2], dtype);
    return cpu_emit(
        program,
        (cpu_step){.kernel = cpu.select[dt_size(dtype)], .in = {in[0], a, b}, .out.dtype = dtype});
}

bool cpu_has_elementwise(dt_op op, dt_dtype dtype) {
    if (cpu.op[op][dtype]) {
        return true;
    }
    switch (dt_operation_of(op)->gives) {
    case DT_GIVES_COMPARISON:
        return cpu.op[unmirrored(op)][cpu_working_dtype(dtype)];
    case DT_GIVES_TRUTH:
        return cpu.op[op][tested_dtype(op, dtype)];
    default:
        return op == DT_OP_WHERE ? cpu.select[dt_size(dtype)]
                                 : cpu.op[op][kernel_dtype(op, computing_dtype(op, dtype))];
    }
}

static cpu_value result_of(cpu_program *program, const dt_call *call, const cpu_value *in,
                           dt_dtype operand_dtype) {
    dt_dtype dtype = call->out[0].dtype;
    int gives = dt_operation_of(call->op)->gives;
    if (dt_operation_of(call->op)->form == DT_FORM_CAST) {
        return (call->op == DT_OP_CAST ? cpu_cast : cpu_saturate_cast)(program, in[0], dtype);
    }
    if (gives == DT_GIVES_COMPARISON) {
        return comparison(program, call, in, operand_dtype);
    }
    if (gives == DT_GIVES_TRUTH) {
        return truth(program, call->op, in);
    }
    if (call->op == DT_OP_WHERE) {
        return selection(program, in, dtype);
    }
    cpu_value result =
        cpu_is_narrow_function(call->op, operand_dtype)
            ? cpu_narrow_function(program, call->op, cpu_cast(program, in[0], operand_dtype),
                                  dt_view_count(&call->out[0]))
            : arithmetic(program, call->op, in, operand_dtype);
    return result.dtype == dtype ? result : cpu_cast(program, result, dtype);
}

/* Writes the one element of `view` to `out`, cast to `dtype` and then widened to `working`. */
static void cast_scalar(const dt_view *view, dt_dtype dtype, dt_dtype working, void *out) {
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
    cpu_store(&program, 0, bring(&program, cpu_operand(&program, view->dtype, 1), dtype, working));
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
        cast_scalar(&call->in[1 + side], dtype, dtype, (char *)limits + side * dt_size(dtype));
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

typedef union scalar {
    uint8_t truth;
    float f32;
    double parts[2];
} scalar;

/* Adds the steps of a power that another operation does in one kernel, also for narrow floats. It
 * gives no value for other exponents. */
static cpu_value simple_power(cpu_program *program, cpu_value x, dt_dtype dtype, double exponent) {
    if (exponent == 2 || exponent == -1) {
        return arithmetic(program, exponent == 2 ? DT_OP_SQUARE : DT_OP_RECIPROCAL, &x, dtype);
    }
    if (exponent == 0.5 && cpu_radicand[dtype]) {
        x = cpu_unary(program, cpu_radicand[dtype], dtype, cpu_cast(program, x, dtype));
        return arithmetic(program, DT_OP_SQRT, &x, dtype);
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
    return results[1] ? cpu_cast(program, x, DT_BOOL) : truth(program, DT_OP_LOGICAL_NOT, &x);
}

/* The dtype to which the program first casts an input; DT_NO_DTYPE if there is no one such. */
static dt_dtype first_cast(const dt_call *call, int input, dt_dtype operand_dtype) {
    switch (dt_operation_of(call->op)->gives) {
    case DT_GIVES_COMPARISON:
        return operand_dtype != DT_NO_DTYPE ? operand_dtype : exact_dtype(call);
    case DT_GIVES_TRUTH:
        return dt_operation_of(call->op)->inputs == 2 ? DT_BOOL : DT_NO_DTYPE;
    default:
        return call->op != DT_OP_WHERE ? operand_dtype : input == 0 ? DT_BOOL : call->out[0].dtype;
    }
}

static bool run_by_scalar(const dt_call *call, dt_dtype operand_dtype) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->inputs != 2) {
        return false;
    }
    const int side = dt_view_count(&call->in[1]) == 1;
    const dt_view *single = &call->in[side], *tensor = &call->in[!side];
    const dt_dtype dtype =
        dt_view_count(single) == 1 ? first_cast(call, side, operand_dtype) : DT_NO_DTYPE;
    if (dtype == DT_NO_DTYPE) {
        return false;
    }
    const dt_op op = unmirrored(call->op);
    const dt_dtype working = computing_dtype(op, dtype), out = call->out[0].dtype;
    const bool comes_second = side == (op == call->op);
    cpu_step step = {.kernel = (comes_second ? cpu_by_scalar : cpu_scalar_first)[op][working]};
    if (!step.kernel && working != DT_BOOL) {
        return false;
    }
    scalar value = {.parts = {0}};
    cast_scalar(single, dtype, working, &value);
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
        step.in[0] = bring(&program, x, dtype, working);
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
    const dt_op op = unmirrored(call->op);
    const dt_dtype dtype = column->dtype, out = call->out[0].dtype;
    const bool comes_second = side == (op == call->op);
    cpu_step step = {.kernel = (comes_second ? cpu_by_scalar : cpu_scalar_first)[op][dtype]};
    if (!step.kernel || first_cast(call, side, operand_dtype) != dtype) {
        return false;
    }
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, out, 1);
    const cpu_value x = cpu_operand(&program, tensor->dtype, 1);
    step.in[2] = cpu_operand(&program, dtype, 1);
    program.columns = 1u << step.in[2].slot;
    step.in[0] = bring(&program, x, dtype, dtype);
    step.out.dtype = operation->gives == DT_GIVES_COMPARISON ? DT_BOOL : dtype;
    cpu_store(&program, 0, bring(&program, cpu_emit(&program, step), out, out));
    cpu_execute(&program, (const dt_view *[]){&call->out[0], tensor, column});
    return true;
}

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

void cpu_pointwise(const dt_call *call, dt_dtype operand_dtype) {
    const int64_t count = dt_view_count(&call->out[0]);
    const bool is_short = count <= CPU_FEW_ELEMENTS;
    if (!is_short && cpu_compute_unstaged(call)) {
        return;
    }
    if ((!is_short || call->op == DT_OP_POW) &&
        (clip_to_constants(call, operand_dtype) || run_by_scalar(call, operand_dtype) ||
         run_by_column(call, operand_dtype) || clip_by_columns(call))) {
        return;
    }
    const dt_view *views[DT_LOOP_OPERANDS] = {&call->out[0]};
    const bool is_long = count >= CAST_SCALARS_FROM;
    cpu_value in[DT_MAX_INPUTS] = {{0}};
    scalar scalars[DT_MAX_INPUTS];
    dt_view cast_views[DT_MAX_INPUTS];
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, call->out[0].dtype, 1);
    for (int input = 0; input < dt_operation_of(call->op)->inputs; input++) {
        const dt_view *view = &call->in[input];
        program.provisional |= !is_short && dt_view_count(view) == 1;
        dt_dtype dtype = is_long && dt_view_count(view) == 1
                             ? first_cast(call, input, operand_dtype)
                             : DT_NO_DTYPE;
        if (dtype != DT_NO_DTYPE && dtype != view->dtype) {
            cast_scalar(view, dtype, dtype, &scalars[input]);
            cast_views[input] = dt_dense_view(&scalars[input], dtype, 0, NULL);
            view = &cast_views[input];
        }
        if (is_long && ignores_values(call) && !dt_view_is_dense(view)) {
            cast_views[input] = dt_dense_view(view->data, view->dtype, 0, NULL);
            view = &cast_views[input];
        }
        views[1 + input] = view;
        in[input] = cpu_operand(&program, view->dtype, 1);
    }
    cpu_store(&program, 0, result_of(&program, call, in, operand_dtype));
    cpu_keep_program(call, &program);
    if (!cpu_only_copies(&program) || !cpu_copy_unstaged(views[0], views[1])) {
        cpu_execute(&program, views);
    }
}
