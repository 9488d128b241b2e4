/* Operations on codes and their scales: quantization, and the block formats. */
#include "affine.h"
#include "execute.h"
#include "operations.h"

#include <math.h>

/* Some operands of a call. Those with a bit in `per_block` have one element for each block. */
typedef struct operands {
    int count;
    uint32_t per_block;
    dt_view views[DT_LOOP_OPERANDS];
} operands;

/* Works on operands whose per-block ones have length 1 along `axis`. */
typedef void (*block_task)(const void *context, const operands *blocks, int axis);

static void execute(const void *program, const operands *blocks, int axis) {
    (void)axis;
    const dt_view *views = blocks->views;
    cpu_execute(program, (const dt_view *[]){views, views + 1, views + 2, views + 3});
}

/* Narrows `axis` to `count` blocks of `length` from block `first`. If there are several, the axis
 * then counts the blocks, and a new one after it runs within each. */
static operands cut_blocks(operands all, int axis, int64_t size, int64_t first, int64_t count,
                           int64_t length) {
    for (int i = 0; i < all.count; i++) {
        dt_view *view = &all.views[i];
        if (view->rank == 0) {
            continue;
        }
        bool per_block = all.per_block >> i & 1;
        int64_t stride = view->strides[axis];
        int64_t block_stride = first > 0 || count > 1 ? (per_block ? 1 : size) * stride : 0;
        view->data = (char *)view->data + first * block_stride * dt_size(view->dtype);
        view->shape[axis] = per_block ? 1 : length;
        if (count > 1) {
            for (int moved = view->rank++; moved > axis; moved--) {
                view->shape[moved] = view->shape[moved - 1];
                view->strides[moved] = view->strides[moved - 1];
            }
            view->shape[axis] = count;
            view->strides[axis] = block_stride;
        }
    }
    return all;
}

/* All the whole blocks go together, unless there is no room for one more axis. */
static void for_blocks(const dt_call *call, const operands *all, block_task task,
                       const void *context) {
    int64_t size = dt_call_block_size(call), total = call->in[0].shape[call->axis];
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the call has blocks */
    int64_t whole = total / size, together = call->in[0].rank < DT_MAX_RANK ? whole : 1;
    if (dt_view_count(&call->in[0]) == 0) {
        return;
    }
    for (int64_t first = 0; first < whole; first += together) {
        operands blocks = cut_blocks(*all, call->axis, size, first, together, size);
        task(context, &blocks, call->axis + (together > 1));
    }
    if (total % size > 0) {
        operands last = cut_blocks(*all, call->axis, size, whole, 1, total % size);
        task(context, &last, call->axis);
    }
}

typedef struct affine {
    const cpu_program *program; /* of an output, data, scales and zero points */
    bool quantizes, rounds_to_odd;
} affine;

static void execute_affine(const void *context, const operands *blocks, int axis) {
    const affine *how = context;
    if (!cpu_run_groups(blocks->views, how->quantizes, how->rounds_to_odd)) {
        execute(how->program, blocks, axis);
    }
}

static void run_affine(const dt_call *call, const affine *how) {
    operands all = {4, 1u << 2 | 1u << 3, {call->out[0], call->in[0], call->in[1], call->in[2]}};
    if (dt_call_block_size(call) > 0) {
        for_blocks(call, &all, execute_affine, how);
        return;
    }
    /* Axes of length 1 after a parameter's own bring it in line with the call's axis. */
    for (dt_view *view = &all.views[2]; call->axis != DT_NO_AXIS && view <= &all.views[3]; view++) {
        while (view->rank < call->in[0].rank - call->axis) {
            view->shape[view->rank++] = 1;
        }
    }
    execute_affine(how, &all, call->axis);
}

/* A step whose inputs are the data, the scales in f32 and the zero points. */
static cpu_step begin_affine(cpu_program *program, const dt_call *call) {
    cpu_step step = {0};
    cpu_begin(program, 1);
    cpu_operand(program, call->out[0].dtype, 1);
    for (int input = 0; input < 3; input++) {
        step.in[input] = cpu_operand(program, call->in[input].dtype, 1);
    }
    step.in[1] = cpu_cast(program, step.in[1], DT_F32);
    return step;
}

void cpu_quantize(const dt_call *call) {
    cpu_program program;
    cpu_step step = begin_affine(&program, call);
    step.in[0] = cpu_cast(&program, step.in[0], DT_F32);
    step.out.dtype = cpu.quantize[call->dtype] ? call->dtype : cpu_working_dtype(call->dtype);
    step.kernel = cpu.quantize[step.out.dtype];
    step.to = &cpu_formats[true][step.out.dtype == DT_F32 ? call->dtype : step.out.dtype];
    cpu_value codes = cpu_emit(&program, step);
    if (codes.dtype != call->dtype) {
        codes = cpu_saturate_cast(&program, codes, call->dtype);
    }
    cpu_store(&program, 0, codes);
    run_affine(call, &(affine){&program, .quantizes = true});
}

void cpu_dequantize(const dt_call *call) {
    cpu_program program;
    cpu_step step = begin_affine(&program, call);
    /* A byte times a 16-bit scale is exact in f32, so it is rounded only once anyway. */
    bool may_round_twice = call->out[0].dtype != DT_F32 &&
                           (call->in[1].dtype == DT_F32 || dt_size(call->in[0].dtype) > 1);
    const cpu_kernel *kernels = may_round_twice ? cpu.dequantize_odd : cpu.op[DT_OP_DEQUANTIZE];
    if (!kernels[step.in[0].dtype]) {
        step.in[0] = cpu_cast(&program, step.in[0], cpu_working_dtype(step.in[0].dtype));
    }
    step.kernel = kernels[step.in[0].dtype];
    step.out.dtype = DT_F32;
    cpu_store(&program, 0, cpu_cast(&program, cpu_emit(&program, step), call->out[0].dtype));
    run_affine(call, &(affine){&program, .rounds_to_odd = may_round_twice});
}

static float extreme(dt_op op, const dt_view *x) {
    float value = 0;
    dt_call call = dt_call_of(op);
    call.in[0] = *x;
    call.out[0] = dt_dense_view(&value, DT_F32, 0, NULL);
    cpu_reduction(&call);
    return value;
}

void cpu_choose_qparams(const dt_call *call) {
    const cpu_format *codes = cpu_format_of(call->dtype);
    bool floats = dt_is(call->dtype, DT_FLOATS), symmetric = call->symmetric || floats;
    float least = (float)codes->least;
    float greatest = floats ? (float)codes->largest : (float)codes->greatest;
    float low = extreme(DT_OP_MIN, &call->in[0]), high = extreme(DT_OP_MAX, &call->in[0]);
    low = low < 0 ? low : 0; /* a NaN in x makes both NaN, and so both zero */
    high = high > 0 ? high : 0;
    float scale = symmetric ? fmaxf(high, -low) / greatest : (high - low) / (greatest - least);
    if (scale == 0 || isinf(scale)) {
        scale = 1;
        low = 0;
    }
    float zero_point = fminf(fmaxf(nearbyintf(least - low / scale), least), greatest);
    *(float *)call->out[0].data = scale;
    *(int32_t *)call->out[1].data = symmetric ? 0 : (int32_t)zero_point;
}

/* Whether the operands are plain runs of whole blocks. Each block is then one element of a loop,
 * whose kernels take its scale as it is, rather than a copy for each value. */
static bool is_run_of_blocks(const dt_call *call, const dt_view *scales) {
    const dt_view *x = &call->in[0];
    return dt_view_is_dense(x) && dt_view_is_dense(&call->out[0]) && dt_view_is_dense(scales) &&
           /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the call has blocks */
           call->axis == x->rank - 1 && x->shape[call->axis] % dt_call_block_size(call) == 0;
}

static void store_mx_elements(cpu_program *program, cpu_kernel divide, cpu_value x,
                              cpu_value scales, dt_dtype dtype) {
    cpu_value quotient = cpu_binary(program, divide, DT_F32, x, scales);
    cpu_store(program, 0,
              dtype == DT_I8 ? cpu_unary(program, cpu.mx_round, DT_I8, quotient)
                             : cpu_saturate_cast(program, quotient, dtype));
}

static void mx_quantize_run(const dt_call *call) {
    cpu_program program;
    cpu_begin(&program, 2);
    cpu_operand(&program, call->dtype, DT_MX_BLOCK);
    cpu_operand(&program, DT_F8E8M0, 1);
    cpu_value x = cpu_cast(&program, cpu_operand(&program, call->in[0].dtype, DT_MX_BLOCK), DT_F32);
    cpu_step step = {.kernel = cpu.mx_largest, .in = {x}, .out = {.dtype = DT_U32, .lanes = 1}};
    step = (cpu_step){.kernel = cpu.mx_scale,
                      .in = {cpu_emit(&program, step)},
                      .out.dtype = DT_F8E8M0,
                      .to = cpu_format_of(call->dtype)};
    cpu_value scales = cpu_store(&program, 1, cpu_emit(&program, step));
    store_mx_elements(&program, cpu.mx_divide_blocks, x, scales, call->dtype);
    cpu_execute_dense(&program, (void *[]){call->out[0].data, call->out[1].data, call->in[0].data},
                      0, dt_view_count(&call->out[1]));
}

/* The operands are the elements, x and the scales. */
static void mx_quantize_blocks(const void *program, const operands *blocks, int axis) {
    dt_view scales = blocks->views[2];
    scales.rank--;
    for (int moved = axis; moved < scales.rank; moved++) {
        scales.shape[moved] = scales.shape[moved + 1];
        scales.strides[moved] = scales.strides[moved + 1];
    }
    cpu_reduce_to_mx_scales(&scales, &blocks->views[1], axis, blocks->views[0].dtype);
    execute(program, blocks, axis);
}

void cpu_mx_quantize(const dt_call *call) {
    if (is_run_of_blocks(call, &call->out[1])) {
        mx_quantize_run(call);
        return;
    }
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, call->dtype, 1);
    cpu_value x = cpu_operand(&program, call->in[0].dtype, 1);
    cpu_value scales = cpu_operand(&program, DT_F8E8M0, 1);
    store_mx_elements(&program, cpu.mx_divide, cpu_cast(&program, x, DT_F32), scales, call->dtype);
    operands all = {3, 1u << 2, {call->out[0], call->in[0], call->out[1]}};
    for_blocks(call, &all, mx_quantize_blocks, &program);
}

static void nvfp4_quantize_blocks(const void *tensor_scale, const operands *blocks, int axis) {
    const dt_view *views = blocks->views;
    cpu_encode_nvfp4_blocks(&views[0], &views[1], &views[2], axis, *(const float *)tensor_scale);
}

void cpu_nvfp4_quantize(const dt_call *call) {
    operands all = {3, 1u << 2, {call->out[0], call->in[0], call->out[1]}};
    for_blocks(call, &all, nvfp4_quantize_blocks, call->in[1].data);
}

/* Of the multiplications, only the last can round: the others have few bits and a small range. */
void cpu_mx_dequantize(const dt_call *call) {
    bool is_run = is_run_of_blocks(call, &call->in[1]), nvfp4 = call->op == DT_OP_NVFP4_DEQUANTIZE;
    int lanes = is_run ? (int)dt_call_block_size(call) : 1;
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, DT_F32, lanes);
    cpu_value x = cpu_operand(&program, call->in[0].dtype, lanes);
    cpu_value scales = cpu_operand(&program, call->in[1].dtype, 1);
    cpu_value tensor_scale = nvfp4 ? cpu_operand(&program, DT_F32, 1) : (cpu_value){0};
    x = x.dtype == DT_I8 ? cpu_unary(&program, cpu.mx_fraction, DT_F32, x)
                         : cpu_cast(&program, x, DT_F32);
    x = cpu_binary(&program, cpu.scale_blocks[lanes], DT_F32, x,
                   cpu_cast(&program, scales, DT_F32));
    if (nvfp4) {
        x = cpu_binary(&program, cpu.scale_blocks[lanes], DT_F32, x, tensor_scale);
    }
    cpu_store(&program, 0, x);
    if (is_run) {
        void *arrays[] = {call->out[0].data, call->in[0].data, call->in[1].data, call->in[2].data};
        cpu_execute_dense(&program, arrays, 1u << 3, dt_view_count(&call->in[1]));
        return;
    }
    operands all = {3 + nvfp4, 1u << 2, {call->out[0], call->in[0], call->in[1], call->in[2]}};
    for_blocks(call, &all, execute, &program);
}
