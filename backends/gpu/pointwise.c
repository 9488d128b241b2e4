/* Casts and elementwise operations. An operand of another dtype is cast in a pass of its own. */
#include "elementwise.h"
#include "job.h"

#include <string.h>

static bool is_host_scalar(const dt_view *view) {
    return (view->flags & DT_HOST_SCALAR) != 0;
}

static bool needs_64_bits(const gpu_work *work) {
    bool wide = false;
    for (int operand = 0; operand < GPU_OPERANDS; operand++) {
        wide = wide || work->launch.recipe.formats[operand].size == 8;
    }
    return wide;
}

static void map_cast(gpu_job *job, dt_op op, const dt_view *to, const dt_view *from) {
    gpu_work work;
    gpu_plan(&work, op, (const dt_view *[]){to, from}, 2);
    gpu_map(job, needs_64_bits(&work) ? GPU_CAST_64 : GPU_CAST_32, &work);
}

void gpu_cast(gpu_job *job, const dt_view *to, const dt_view *from) {
    if (!is_host_scalar(from)) {
        map_cast(job, DT_OP_CAST, to, from);
        return;
    }
    gpu_work work;
    gpu_plan(&work, DT_OP_CAST, &to, 1);
    gpu_format format = work.launch.recipe.formats[1] = gpu_format_of(from->dtype);
    for (int part = 0; part < format.parts; part++) {
        memcpy(&work.launch.scalar[part], (char *)from->data + part * format.size, format.size);
    }
    gpu_submit(job, GPU_SCALAR, &work, work.loop.count);
}

void gpu_fill(gpu_job *job, const dt_view *to, double value) {
    double parts[2] = {value, value};
    dt_view scalar = dt_dense_view(parts, DT_C128, 0, NULL);
    scalar.flags = DT_HOST_SCALAR;
    gpu_cast(job, to, &scalar);
}

dt_view gpu_copy(gpu_job *job, const dt_view *view, dt_dtype dtype) {
    dt_view copy = gpu_scratch(job, dtype, view->rank, view->shape);
    if (job->status == DT_OK) {
        gpu_cast(job, &copy, view);
    }
    return copy;
}

dt_view gpu_as(gpu_job *job, const dt_view *view, dt_dtype dtype) {
    if (view->dtype == dtype && !is_host_scalar(view)) {
        return *view;
    }
    /* An axis that repeats one element is cast once, and stays a repetition. */
    dt_view distinct = *view;
    for (int axis = 0; axis < view->rank; axis++) {
        distinct.shape[axis] =
            view->strides[axis] == 0 && view->shape[axis] > 0 ? 1 : view->shape[axis];
    }
    dt_view copy = gpu_copy(job, &distinct, dtype);
    for (int axis = 0; axis < view->rank; axis++) {
        copy.shape[axis] = view->shape[axis];
        copy.strides[axis] *= view->strides[axis] != 0;
    }
    return copy;
}

/* The dtype of an operand that is not promoted. An integer scalar that a comparison's other
 * operand can hold takes that dtype, for which there may be a faster kernel. */
static dt_dtype standing_dtype(const dt_call *call, int input) {
    const dt_view *view = &call->in[input];
    if (dt_operation_of(call->op)->gives != DT_GIVES_COMPARISON || !is_host_scalar(view) ||
        view->dtype != DT_I64) {
        return view->dtype;
    }
    dt_dtype other = call->in[1 - input].dtype;
    int64_t value;
    memcpy(&value, view->data, sizeof value);
    bool fits = value < 0 ? value >= dt_support_least(other)
                          : (uint64_t)value <= dt_support_greatest(other);
    return fits ? other : view->dtype;
}

#define LISTED(id) [DT_OP_##id] = true,
#define IGNORED(result)
static const bool logic_has[DT_OP_END] = {GPU_LOGIC_OPS(LISTED, IGNORED)};
static const bool integers_have[DT_OP_END] = {GPU_INTEGER_OPS(LISTED, IGNORED)};
static const bool floats_have[DT_OP_END] = {GPU_FLOAT_OPS(LISTED, IGNORED)};
static const bool functions_have[DT_OP_END] = {GPU_FUNCTION_OPS(LISTED, IGNORED)};
static const bool complex_has[DT_OP_END] = {GPU_COMPLEX_OPS(LISTED, IGNORED)};

bool gpu_has_elementwise(dt_op op, dt_dtype dtype) {
    const bool *family = dt_is(dtype, DT_KIND_COMPLEX) ? complex_has
                         : dt_is(dtype, DT_FLOATS)     ? floats_have
                                                       : integers_have;
    return logic_has[op] || family[op] || (family == floats_have && functions_have[op]);
}

static int elementwise_kernel(const gpu_work *work) {
    const gpu_recipe *recipe = &work->launch.recipe;
    dt_dtype dtype = recipe->formats[1].dtype;
    bool wide = needs_64_bits(work);
    if (logic_has[recipe->op]) {
        return wide ? GPU_LOGIC_64 : GPU_LOGIC_32;
    }
    if (dt_is(dtype, DT_KIND_COMPLEX)) {
        return wide ? GPU_COMPLEX_64 : GPU_COMPLEX_32;
    }
    if (dt_is(dtype, DT_FLOATS)) {
        /* A product of two scales can underflow f32, which would turn 2^-127 into NaN. */
        wide = wide || (dt_is(dtype, DT_KIND_SCALE) && gpu_this_device.has_64_bits);
        if (functions_have[recipe->op]) {
            return wide ? GPU_FUNCTION_64 : GPU_FUNCTION_32;
        }
        return wide ? GPU_FLOAT_64 : GPU_FLOAT_32;
    }
    return wide ? GPU_INTEGER_64 : GPU_INTEGER_32;
}

void gpu_elementwise(gpu_job *job, const dt_call *call, dt_dtype common) {
    int inputs = dt_operation_of(call->op)->inputs;
    dt_view in[GPU_OPERANDS - 1];
    for (int input = 0; input < inputs; input++) {
        bool stands = common == DT_NO_DTYPE || dt_role_of(call->op, input) != DT_ROLE_VALUE;
        in[input] = gpu_as(job, &call->in[input], stands ? standing_dtype(call, input) : common);
    }
    /* The complex kernel converts nothing, so `abs` gives a part and is cast from there. */
    const dt_view *out = &call->out[0];
    dt_view y = *out;
    if (dt_operation_of(call->op)->gives == DT_GIVES_MAGNITUDE &&
        dt_format_of(common)->part != out->dtype) {
        y = gpu_scratch(job, dt_format_of(common)->part, out->rank, out->shape);
    }
    if (job->status != DT_OK) {
        return;
    }
    gpu_work work;
    gpu_plan(&work, call->op, (const dt_view *[]){&y, &in[0], &in[1], &in[2]}, 1 + inputs);
    gpu_map(job, elementwise_kernel(&work), &work);
    if (y.dtype != out->dtype) {
        gpu_cast(job, out, &y);
    }
}

void gpu_cast_call(gpu_job *job, const dt_call *call) {
    dt_view x = gpu_as(job, &call->in[0], call->in[0].dtype);
    if (job->status == DT_OK) {
        map_cast(job, call->op, &call->out[0], &x);
    }
}

void gpu_cast_stochastic(gpu_job *job, const dt_call *call) {
    gpu_work work;
    gpu_plan(&work, call->op, (const dt_view *[]){&call->out[0], &call->in[0], &call->in[1]}, 3);
    work.launch.parameter = dt_call_bit_count(call);
    gpu_map(job, GPU_STOCHASTIC, &work);
}
