/* Finds the route of a cast: one kernel where the table has it, and else a few, of which only
 * the last may round to nearest. */
#include "lookups.h"
#include "program.h"

static dt_dtype unsigned_of(dt_dtype dtype) {
    int size = dt_size(dtype);
    return size == 1 ? DT_U8 : size == 2 ? DT_U16 : size == 4 ? DT_U32 : DT_U64;
}

dt_dtype cpu_working_dtype(dt_dtype dtype) {
    if (dt_is(dtype, DT_FLOATS)) {
        return dtype == DT_F64 ? DT_F64 : DT_F32;
    }
    if (dt_size(dtype) == 1) {
        return cpu_format_of(dtype)->least < 0 ? DT_I8 : DT_U8;
    }
    return dtype;
}

static cpu_value direct(cpu_program *program, cpu_value value, dt_dtype to, bool saturates) {
    return cpu_emit(program, (cpu_step){.kernel = cpu.cast[value.dtype][to],
                                        .in = {value},
                                        .out.dtype = to,
                                        .to = &cpu_formats[saturates][to]});
}

static cpu_value clamp(cpu_program *program, cpu_value value, dt_dtype range) {
    return cpu_emit(program, (cpu_step){.kernel = cpu.clamp[value.dtype],
                                        .in = {value},
                                        .out.dtype = value.dtype,
                                        .to = cpu_format_of(range)});
}

/* From bool or a sub-byte integer to a whole byte. */
static cpu_value fill_byte(cpu_program *program, cpu_value value) {
    if (value.dtype == DT_I4 || value.dtype == DT_I2) {
        return direct(program, value, DT_I8, false);
    }
    if (value.dtype == DT_BOOL) {
        value = direct(program, value, DT_BOOL, false);
    }
    return cpu_as(value, cpu_working_dtype(value.dtype));
}

static cpu_value integer_to_integer(cpu_program *program, cpu_value value, dt_dtype to,
                                    bool saturates) {
    const cpu_format *source = cpu_format_of(value.dtype), *target = cpu_format_of(to);
    /* Every integer dtype holds 0 and 1, in the same bits. */
    if (value.dtype == DT_BOOL && (dt_size(to) == 1 || cpu.cast[DT_BOOL][unsigned_of(to)])) {
        return cpu_as(direct(program, value, dt_size(to) == 1 ? DT_BOOL : unsigned_of(to), false),
                      to);
    }
    value = fill_byte(program, value);
    if (saturates && (source->least < target->least || source->greatest > target->greatest)) {
        value = clamp(program, value, to);
    }
    if (source->row.size != target->row.size) {
        value = direct(program, value, unsigned_of(to), false);
    }
    if (target->row.bits < 8) {
        dt_dtype low_bits = target->row.bits == 4 ? DT_U4 : DT_U2;
        value = direct(program, cpu_as(value, DT_U8), low_bits, false);
    }
    return cpu_as(value, to);
}

static cpu_value float_to_integer(cpu_program *program, cpu_value value, dt_dtype to) {
    if (!cpu.cast[value.dtype][to]) {
        value = cpu_cast(program, value, cpu_working_dtype(value.dtype));
    }
    if (cpu.cast[value.dtype][to]) {
        return direct(program, value, to, true);
    }
    if (dt_size(to) == 8) {
        return direct(program, cpu_cast(program, value, DT_F64), to, true);
    }
    /* Clamping to a wide range and then to a narrow one is clamping to the narrow one. */
    dt_dtype wider = value.dtype == DT_F64 ? DT_I32 : cpu_working_dtype(to);
    return integer_to_integer(program, direct(program, value, wider, true), to, true);
}

/* The integer as an f32 or f64 that rounds to the float `to` as the integer itself does. */
static cpu_value integer_as_float(cpu_program *program, cpu_value value, dt_dtype to) {
    value = fill_byte(program, value);
    /* f32 is exact up to 2^24, and past that a target with a small range overflows anyway. */
    bool by_f32 = to == DT_F32 || dt_size(value.dtype) < 4 || cpu_format_of(to)->largest < 0x1p23;
    dt_dtype wide = by_f32 && to != DT_F64 ? DT_F32 : DT_F64;
    if (wide == DT_F64 && to != DT_F64 && dt_size(value.dtype) == 8) {
        return cpu_unary(program, cpu.round_odd[value.dtype], DT_F64, value);
    }
    return direct(program, value, wide, false);
}

static cpu_value to_float(cpu_program *program, cpu_value value, dt_dtype to, bool saturates) {
    if (!dt_is(value.dtype, DT_FLOATS)) {
        value = integer_as_float(program, value, to);
    }
    /* The encoders of small floats saturate by themselves. */
    if (saturates && dt_is(to, DT_KIND_FLOAT)) {
        dt_dtype working = to == DT_F64 ? DT_F64 : cpu_working_dtype(value.dtype);
        value = clamp(program, cpu_cast(program, value, working), to);
        saturates = false;
    }
    if (value.dtype == to && !saturates) {
        return value;
    }
    if (!cpu.cast[value.dtype][to]) {
        value = value.dtype == DT_F64 ? cpu_unary(program, cpu.round_odd[DT_F64], DT_F32, value)
                                      : direct(program, value, DT_F32, false);
    }
    return direct(program, value, to, saturates);
}

static cpu_value to_real(cpu_program *program, cpu_value value, dt_dtype to, bool saturates) {
    if (dt_is(to, DT_FLOATS)) {
        return to_float(program, value, to, saturates);
    }
    if (dt_is(value.dtype, DT_FLOATS)) {
        return float_to_integer(program, value, to);
    }
    return value.dtype == to ? value : integer_to_integer(program, value, to, saturates);
}

/* Whether saturation can change a cast to a float. */
static bool may_not_fit(dt_dtype from, dt_dtype to) {
    const cpu_format *source = cpu_format_of(from);
    return source->row.specials == DT_IEEE || source->largest > cpu_format_of(to)->largest ||
           dt_is(to, DT_KIND_SCALE);
}

/* The entries among integers are steps, and not whole casts. Only a clamp saturates a wide float.
 */
static bool is_one_kernel(dt_dtype from, dt_dtype to, bool saturates) {
    const unsigned wide = DT_KIND_FLOAT | DT_KIND_COMPLEX;
    return cpu.cast[from][to] && from != to && !(saturates && dt_is(to, wide)) &&
           (dt_is(from, wide | DT_FLOATS) || dt_is(to, wide | DT_FLOATS));
}

static cpu_value route(cpu_program *program, cpu_value value, dt_dtype to, bool saturates) {
    if (cpu_lookups[saturates][value.dtype][to]) {
        return cpu_emit(program, (cpu_step){.kernel = cpu.look_up[dt_size(to)],
                                            .in = {value},
                                            .out.dtype = to,
                                            .to = &cpu_formats[saturates][to]});
    }
    if (to == DT_BOOL) {
        return direct(program, value, to, false);
    }
    dt_dtype from_part = dt_format_of(value.dtype)->part, to_part = dt_format_of(to)->part;
    saturates = saturates && (!dt_is(to_part, DT_FLOATS) || may_not_fit(from_part, to_part));
    if (dt_is(from_part, DT_INTEGERS) && dt_is(to_part, DT_FLOATS)) {
        value = fill_byte(program, cpu_as(value, from_part));
        from_part = value.dtype;
    }
    if (is_one_kernel(value.dtype, to, saturates)) {
        return direct(program, value, to, saturates);
    }
    if (dt_is(value.dtype, DT_KIND_COMPLEX)) {
        if (dt_is(to, DT_KIND_COMPLEX)) {
            return cpu_as(to_real(program, cpu_as(value, from_part), to_part, saturates), to);
        }
        value = direct(program, value, from_part, false);
    }
    value = to_real(program, cpu_as(value, from_part), to_part, saturates);
    return dt_is(to, DT_KIND_COMPLEX) ? direct(program, value, to, false) : cpu_as(value, to);
}

cpu_value cpu_cast(cpu_program *program, cpu_value value, dt_dtype to) {
    return value.dtype == to && to != DT_BOOL ? value : route(program, value, to, false);
}

cpu_value cpu_saturate_cast(cpu_program *program, cpu_value value, dt_dtype to) {
    return route(program, value, to, true);
}

void cpu_cast_program(cpu_program *program, dt_dtype from, dt_dtype to) {
    cpu_begin(program, 1);
    cpu_operand(program, to, 1);
    cpu_store(program, 0, cpu_cast(program, cpu_operand(program, from, 1), to));
}
