#include "primitives.h"

#include <stdbool.h>
#include <string.h>

static dnnl_engine_t engine;
static dnnl_stream_t stream;

dnnl_status_t dt_dnnl_start(void) {
    dnnl_status_t status = dnnl_engine_create(&engine, dnnl_cpu, 0);
    return status ? status : dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);
}

#if DNNL_VERSION_MAJOR >= 3

typedef const_dnnl_memory_desc_t layout;

static dnnl_status_t wrap(const dt_dnnl_tensor *tensor, dnnl_memory_t *memory) {
    dnnl_memory_desc_t described = NULL;
    dnnl_status_t status = dnnl_memory_desc_create_with_strides(
        &described, tensor->rank, tensor->dims, tensor->type, tensor->strides);
    status = status ? status : dnnl_memory_create(memory, described, engine, tensor->data);
    dnnl_memory_desc_destroy(described);
    return status;
}

static dnnl_status_t plan_arithmetic(const dt_dnnl_job *job, layout y, layout a, layout b,
                                     dnnl_primitive_attr_t attributes,
                                     dnnl_primitive_desc_t *plan) {
    switch (job->kind) {
    case dnnl_binary:
        return dnnl_binary_primitive_desc_create(plan, engine, job->algorithm, a, b, y, NULL);
    case dnnl_eltwise:
        return dnnl_eltwise_forward_primitive_desc_create(
            plan, engine, dnnl_forward_inference, job->algorithm, a, y, job->parameters.alpha,
            job->parameters.beta, NULL);
    case dnnl_softmax:
        return dnnl_softmax_forward_primitive_desc_create(
            plan, engine, dnnl_forward_inference, job->algorithm, a, y, job->parameters.axis, NULL);
    case dnnl_layer_normalization:
        return dnnl_layer_normalization_forward_primitive_desc_create(
            plan, engine, dnnl_forward_inference, a, y, NULL, job->parameters.epsilon,
            job->parameters.flags, NULL);
    case dnnl_reduction:
        return dnnl_reduction_primitive_desc_create(plan, engine, job->algorithm, a, y, 0, 0, NULL);
    default:
        return dnnl_matmul_primitive_desc_create(plan, engine, a, b, NULL, y, attributes);
    }
}

static dnnl_status_t set_scales(dnnl_primitive_attr_t attributes, const dt_dnnl_job *job, int place,
                                layout described, int *argument) {
    const dt_dnnl_tensor *scale = &job->tensors[place],
                         *operand = &job->tensors[place == DT_DNNL_A_SCALE ? 1 : 2];
    (void)described;
    int target = place == DT_DNNL_A_SCALE ? DNNL_ARG_SRC : DNNL_ARG_WEIGHTS, mask = 0;
    bool grouped = false;
    dnnl_dims_t groups = {0};
    for (int axis = 0; axis < 2; axis++) {
        groups[axis] = operand->dims[axis] / scale->dims[axis];
        mask |= (scale->dims[axis] > 1) << axis;
        grouped |= scale->dims[axis] > 1 && groups[axis] > 1;
    }
    /* Without groups, a mask may name the columns of the weights alone. */
    grouped |= mask && !(target == DNNL_ARG_WEIGHTS && mask == 2);
    *argument = DNNL_ARG_ATTR_SCALES | target;
#if DT_DNNL_HAS_NARROW_PRODUCTS
    bool widens_integers = job->tensors[1].type == dnnl_bf16 || job->tensors[1].type == dnnl_f16;
    if (widens_integers && (operand->type == dnnl_s8 || operand->type == dnnl_u8)) {
        dnnl_primitive_attr_set_fpmath_mode_v2(
            attributes,
            job->tensors[1].type == dnnl_f16 ? dnnl_fpmath_mode_f16 : dnnl_fpmath_mode_bf16, 1);
    }
    return dnnl_primitive_attr_set_scales(attributes, target, grouped ? 3 : mask, grouped ? 2 : 0,
                                          groups, scale->type);
#else
    return grouped || scale->type != dnnl_f32
               ? dnnl_unimplemented
               : dnnl_primitive_attr_set_scales_mask(attributes, target, mask);
#endif
}

/* This version reads the scales in each call. */
#define has_scales_of(attributes, job) true

#else

typedef const dnnl_memory_desc_t *layout;

static dnnl_status_t wrap(const dt_dnnl_tensor *tensor, dnnl_memory_t *memory) {
    dnnl_memory_desc_t described;
    dnnl_status_t status = dnnl_memory_desc_init_by_strides(&described, tensor->rank, tensor->dims,
                                                            tensor->type, tensor->strides);
    return status ? status : dnnl_memory_create(memory, &described, engine, tensor->data);
}

static dnnl_status_t plan_arithmetic(const dt_dnnl_job *job, layout y, layout a, layout b,
                                     dnnl_primitive_attr_t attributes,
                                     dnnl_primitive_desc_t *plan) {
    union {
        dnnl_binary_desc_t binary;
        dnnl_eltwise_desc_t eltwise;
        dnnl_softmax_v2_desc_t softmax;
        dnnl_layer_normalization_desc_t norm;
        dnnl_reduction_desc_t reduction;
        dnnl_matmul_desc_t matmul;
    } operation;
    dnnl_status_t status = dnnl_unimplemented;
    switch (job->kind) {
    case dnnl_binary:
        status = dnnl_binary_desc_init(&operation.binary, job->algorithm, a, b, y);
        break;
    case dnnl_eltwise:
        if (dnnl_memory_desc_equal(a, y)) { /* one descriptor stands for both */
            status = dnnl_eltwise_forward_desc_init(&operation.eltwise, dnnl_forward_inference,
                                                    job->algorithm, a, job->parameters.alpha,
                                                    job->parameters.beta);
        }
        break;
    case dnnl_softmax:
        status = dnnl_softmax_v2_forward_desc_init(&operation.softmax, dnnl_forward_inference,
                                                   job->algorithm, a, y, job->parameters.axis);
        break;
    case dnnl_layer_normalization:
        if (dnnl_memory_desc_equal(a, y)) {
            status = dnnl_layer_normalization_forward_desc_init(
                &operation.norm, dnnl_forward_inference, a, NULL, job->parameters.epsilon,
                job->parameters.flags);
        }
        break;
    case dnnl_reduction:
        status = dnnl_reduction_desc_init(&operation.reduction, job->algorithm, a, y, 0, 0);
        break;
    default:
        status = dnnl_matmul_desc_init(&operation.matmul, a, b, NULL, y);
    }
    return status ? status : dnnl_primitive_desc_create(plan, &operation, attributes, engine, NULL);
}

static dnnl_status_t multiply_result(dnnl_primitive_attr_t attributes, layout scale,
                                     int *argument) {
    dnnl_post_ops_t steps = NULL;
    dnnl_status_t status = dnnl_post_ops_create(&steps);
    status = status ? status : dnnl_post_ops_append_binary(steps, dnnl_binary_mul, scale);
    status = status ? status : dnnl_primitive_attr_set_post_ops(attributes, steps);
    dnnl_post_ops_destroy(steps);
    *argument = DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1;
    return status;
}

/* This version scales the output alone: by one f32 or by one for each column, and then by a
 * post-op. */
static dnnl_status_t set_scales(dnnl_primitive_attr_t attributes, const dt_dnnl_job *job, int place,
                                layout described, int *argument) {
    const dt_dnnl_tensor *scale = &job->tensors[place];
    bool by_column = scale->dims[1] > 1;
    if (place == DT_DNNL_A_SCALE) {
        return by_column || scale->dims[0] > 1 ? dnnl_unimplemented
                                               : multiply_result(attributes, described, argument);
    }
    if (scale->type != dnnl_f32 || scale->dims[0] > 1 ||
        (by_column && scale->dims[1] != job->tensors[0].dims[1])) {
        return dnnl_unimplemented;
    }
    *argument = DNNL_ARG_ATTR_OUTPUT_SCALES;
    return dnnl_primitive_attr_set_output_scales(attributes, scale->dims[1], by_column << 1,
                                                 scale->data);
}

/* The scales are constants of the primitive, since the fastest kernels take no others. */
static bool has_scales_of(const_dnnl_primitive_attr_t attributes, const dt_dnnl_job *job) {
    dnnl_dim_t count = 0;
    int mask = 0;
    const float *scales = NULL;
    return job->kind != dnnl_matmul || job->count <= DT_DNNL_B_SCALE ||
           (!dnnl_primitive_attr_get_output_scales(attributes, &count, &mask, &scales) &&
            !memcmp(scales, job->tensors[DT_DNNL_B_SCALE].data, (size_t)count * sizeof *scales));
}

#endif

/* Wraps each tensor as an argument, and has oneDNN pick an implementation. */
static dnnl_status_t prepare(const dt_dnnl_job *job, dnnl_primitive_attr_t attributes,
                             dnnl_exec_arg_t *arguments, dnnl_primitive_desc_t *plan) {
    layout layouts[DT_DNNL_MAX_TENSORS] = {NULL};
    for (int i = 0; i < job->count; i++) {
        dnnl_status_t status = wrap(&job->tensors[i], &arguments[i].memory);
        status = status ? status : dnnl_memory_get_memory_desc(arguments[i].memory, &layouts[i]);
        if (!status && job->kind == dnnl_matmul && i >= DT_DNNL_B_SCALE) {
            status = set_scales(attributes, job, i, layouts[i], &arguments[i].arg);
        }
        if (status) {
            return status;
        }
    }
    if (job->kind == dnnl_reorder) {
        return dnnl_reorder_primitive_desc_create(plan, layouts[1], engine, layouts[0], engine,
                                                  NULL);
    }
    return plan_arithmetic(job, layouts[0], layouts[1], layouts[2], attributes, plan);
}

typedef struct kept_primitive {
    dt_dnnl_job job;
    dnnl_primitive_attr_t attributes;
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t arguments[DT_DNNL_MAX_TENSORS];
} kept_primitive;

/* A product, the multiply by its row scales and a reorder take turns, so each has a place. */
static kept_primitive last_matmul, last_reorder, last_other;

static void drop(kept_primitive *kept) {
    dnnl_primitive_destroy(kept->primitive);
    dnnl_primitive_attr_destroy(kept->attributes);
    for (int i = 0; i < DT_DNNL_MAX_TENSORS; i++) {
        dnnl_memory_destroy(kept->arguments[i].memory);
    }
    *kept = (kept_primitive){0};
}

void dt_dnnl_forget(void) {
    drop(&last_matmul);
    drop(&last_reorder);
    drop(&last_other);
}

static bool serves(const kept_primitive *kept, const dt_dnnl_job *job) {
    bool same = kept->primitive && job->kind == kept->job.kind &&
                job->algorithm == kept->job.algorithm && job->count == kept->job.count &&
                job->parameters.alpha == kept->job.parameters.alpha &&
                job->parameters.beta == kept->job.parameters.beta &&
                job->parameters.axis == kept->job.parameters.axis &&
                job->parameters.epsilon == kept->job.parameters.epsilon &&
                job->parameters.flags == kept->job.parameters.flags;
    for (int i = 0; same && i < job->count; i++) {
        const dt_dnnl_tensor *a = &job->tensors[i], *b = &kept->job.tensors[i];
        same = a->type == b->type && a->rank == b->rank &&
               !memcmp(a->dims, b->dims, sizeof a->dims) &&
               !memcmp(a->strides, b->strides, sizeof a->strides);
    }
    return same && has_scales_of(kept->attributes, job);
}

static dnnl_status_t make(kept_primitive *kept, const dt_dnnl_job *job) {
    drop(kept);
    kept->job = *job;
    kept->arguments[0].arg = DNNL_ARG_DST;
    kept->arguments[1].arg = DNNL_ARG_SRC;
    kept->arguments[2].arg = job->kind == dnnl_matmul ? DNNL_ARG_WEIGHTS : DNNL_ARG_SRC_1;
    if (job->kind == dnnl_layer_normalization) {
        kept->arguments[2].arg = DNNL_ARG_SCALE;
        kept->arguments[3].arg = DNNL_ARG_SHIFT;
    }
    dnnl_primitive_desc_t plan = NULL;

    dnnl_status_t status = dnnl_primitive_attr_create(&kept->attributes);
    status = status ? status : prepare(job, kept->attributes, kept->arguments, &plan);
    status = status == dnnl_invalid_arguments ? dnnl_unimplemented : status;
    status = status ? status : dnnl_primitive_create(&kept->primitive, plan);

    dnnl_primitive_desc_destroy(plan);
    return status;
}

dnnl_status_t dt_dnnl_execute(const dt_dnnl_job *job) {
    kept_primitive *kept = job->kind == dnnl_matmul    ? &last_matmul
                           : job->kind == dnnl_reorder ? &last_reorder
                                                       : &last_other;
    dnnl_status_t status = serves(kept, job) ? dnnl_success : make(kept, job);
    for (int i = 0; !status && i < job->count; i++) {
        status = dnnl_memory_set_data_handle(kept->arguments[i].memory, job->tensors[i].data);
    }
    if (!status) {
        status = dnnl_primitive_execute(kept->primitive, stream, job->count, kept->arguments);
    }
    return status ? status : dnnl_stream_wait(stream);
}
