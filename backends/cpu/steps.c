#include "steps.h"

#include "functions/functions.h"
#include "operations.h"
#include "short_calls.h"

/* "Each is first cast to the result dtype", and then widened, which is exact. */
cpu_value cpu_bring(cpu_program *program, cpu_value value, dt_dtype dtype, dt_dtype working) {
    if (value.dtype != dtype) {
        value = cpu_cast(program, value, dtype);
    }
    return dtype == working ? value : cpu_cast(program, value, working);
}

/* Narrow floats compute in f32. Its 24 bits are at least twice their precision plus two, so a sum,
 * product, quotient or root rounds from there as the exact one does. A product of two f8e8m0
 * values would leave the range of f32, and a fused multiply-add needs more bits. */
dt_dtype cpu_computing_dtype(dt_op op, dt_dtype dtype) {
    bool wide = dtype == DT_F8E8M0 || op == DT_OP_FMA;
    return cpu.op[op][dtype] ? dtype : wide ? DT_F64 : cpu_working_dtype(dtype);
}

/* The dtype whose kernel does the work: the part's, for complex numbers that go part by part. */
static dt_dtype kernel_dtype(dt_op op, dt_dtype working) {
    bool by_part = op == DT_OP_ADD || op == DT_OP_SUBTRACT || op == DT_OP_NEGATIVE;
    return by_part ? dt_format_of(working)->part : working;
}

cpu_value cpu_arithmetic(cpu_program *program, dt_op op, const cpu_value *in, dt_dtype dtype) {
    dt_dtype working = cpu_computing_dtype(op, dtype);
    dt_dtype part = kernel_dtype(op, working);
    cpu_step step = {.kernel =
                         op == DT_OP_FMA && working != dtype ? cpu.fma_odd : cpu.op[op][part]};
    for (int input = 0; input < dt_operation_of(op)->inputs; input++) {
        step.in[input] = cpu_as(cpu_bring(program, in[input], dtype, working), part);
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
dt_op cpu_unmirrored(dt_op op) {
    return op == DT_OP_GREATER ? DT_OP_LESS : op == DT_OP_GREATER_EQUAL ? DT_OP_LESS_EQUAL : op;
}

static cpu_value comparison(cpu_program *program, const dt_call *call, const cpu_value *in,
                            dt_dtype dtype) {
    dt_op op = cpu_unmirrored(call->op);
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
        sides[0] = cpu_bring(program, in[0], dtype, working);
        sides[1] = cpu_bring(program, in[1], dtype, working);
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

cpu_value cpu_truth(cpu_program *program, dt_op op, const cpu_value *in) {
    cpu_step step = {.out.dtype = DT_BOOL};
    const int inputs = dt_operation_of(op)->inputs;
    const dt_dtype tested =
        in[0].dtype == in[inputs - 1].dtype ? tested_dtype(op, in[0].dtype) : DT_BOOL;
    for (int input = 0; input < inputs; input++) {
        step.in[input] = cpu_bring(program, in[input], tested, tested);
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
        return cpu.op[cpu_unmirrored(op)][cpu_working_dtype(dtype)];
    case DT_GIVES_TRUTH:
        return cpu.op[op][tested_dtype(op, dtype)];
    default:
        return op == DT_OP_WHERE ? cpu.select[dt_size(dtype)]
                                 : cpu.op[op][kernel_dtype(op, cpu_computing_dtype(op, dtype))];
    }
}

cpu_value cpu_result_of(cpu_program *program, const dt_call *call, const cpu_value *in,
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
        return cpu_truth(program, call->op, in);
    }
    if (call->op == DT_OP_WHERE) {
        return selection(program, in, dtype);
    }
    cpu_value result =
        cpu_is_narrow_function(call->op, operand_dtype)
            ? cpu_narrow_function(program, call->op, cpu_cast(program, in[0], operand_dtype),
                                  dt_view_count(&call->out[0]))
            : cpu_arithmetic(program, call->op, in, operand_dtype);
    return result.dtype == dtype ? result : cpu_cast(program, result, dtype);
}

dt_dtype cpu_first_cast(const dt_call *call, int input, dt_dtype operand_dtype) {
    switch (dt_operation_of(call->op)->gives) {
    case DT_GIVES_COMPARISON:
        return operand_dtype != DT_NO_DTYPE ? operand_dtype : exact_dtype(call);
    case DT_GIVES_TRUTH:
        return dt_operation_of(call->op)->inputs == 2 ? DT_BOOL : DT_NO_DTYPE;
    default:
        return call->op != DT_OP_WHERE ? operand_dtype : input == 0 ? DT_BOOL : call->out[0].dtype;
    }
}
