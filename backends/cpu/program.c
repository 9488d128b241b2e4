#include "program.h"

void cpu_begin(cpu_program *program, int outputs) {
    program->outputs = outputs;
    program->operands = program->slots = program->steps = 0;
    program->columns = 0;
    program->provisional = false;
}

static cpu_value add_slot(cpu_program *program, dt_dtype dtype, int lanes) {
    program->sizes[program->slots] = dt_size(dtype) * lanes;
    return (cpu_value){(int16_t)program->slots++, (int16_t)dtype, (int16_t)lanes};
}

cpu_value cpu_operand(cpu_program *program, dt_dtype dtype, int lanes) {
    program->operands++;
    return add_slot(program, dtype, lanes);
}

cpu_value cpu_emit(cpu_program *program, cpu_step step) {
    assert(step.kernel && program->steps < CPU_MAX_STEPS);
    step.out =
        add_slot(program, step.out.dtype, step.out.lanes ? step.out.lanes : step.in[0].lanes);
    step.to = step.to ? step.to : cpu_format_of(step.out.dtype);
    program->step[program->steps++] = step;
    return step.out;
}

cpu_value cpu_unary(cpu_program *program, cpu_kernel kernel, dt_dtype dtype, cpu_value a) {
    return cpu_binary(program, kernel, dtype, a, (cpu_value){0});
}

cpu_value cpu_binary(cpu_program *program, cpu_kernel kernel, dt_dtype dtype, cpu_value a,
                     cpu_value b) {
    return cpu_emit(program, (cpu_step){.kernel = kernel, .in = {a, b}, .out.dtype = dtype});
}

cpu_value cpu_store(cpu_program *program, int slot, cpu_value value) {
    if (value.slot < program->operands) {
        cpu_unary(program, cpu.copy, value.dtype, value);
    }
    program->slots--;
    program->step[program->steps - 1].out.slot = value.slot = (int16_t)slot;
    return value;
}
