/* oneDNN behind the plugin table. A primitive is used only for the dtypes on which oneDNN means by
 * it what the specification does: a reorder from a float to an integer rounds, so it is no cast. */
#include "primitives.h"

#include <dtcheck/plugin.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include <stdlib.h>
#include <string.h>

#if defined(_OPENMP) && DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
#include <omp.h>
static void set_threads(int32_t count) {
    dt_dnnl_forget();
    omp_set_num_threads(count);
}
#define SET_THREADS set_threads
#else
#define SET_THREADS NULL
#endif

static const dnnl_data_type_t types[DT_DTYPE_END] = {
    [DT_F32] = dnnl_f32, [DT_BF16] = dnnl_bf16, [DT_F16] = dnnl_f16,
    [DT_I32] = dnnl_s32, [DT_I8] = dnnl_s8,     [DT_U8] = dnnl_u8,
};

/* These serve in scaled products alone. */
static const dnnl_data_type_t narrow_types[DT_DTYPE_END] = {
    [DT_NO_DTYPE] = dnnl_data_type_undef,
#if DT_DNNL_HAS_NARROW_PRODUCTS
    [DT_F8E4M3FN] = dnnl_f8_e4m3,
    [DT_F8E5M2] = dnnl_f8_e5m2,
    [DT_F8E8M0] = dnnl_e8m0,
#endif
};

static const struct {
    dnnl_primitive_kind_t kind;
    dnnl_alg_kind_t algorithm;
    float alpha;
} primitives[DT_OP_END] = {
    [DT_OP_CAST] = {dnnl_reorder, dnnl_alg_kind_undef, 0},
    [DT_OP_SATURATE_CAST] = {dnnl_reorder, dnnl_alg_kind_undef, 0},
    [DT_OP_ADD] = {dnnl_binary, dnnl_binary_add, 0},
    [DT_OP_SUBTRACT] = {dnnl_binary, dnnl_binary_sub, 0},
    [DT_OP_MULTIPLY] = {dnnl_binary, dnnl_binary_mul, 0},
    [DT_OP_DIVIDE] = {dnnl_binary, dnnl_binary_div, 0},
    [DT_OP_MINIMUM] = {dnnl_binary, dnnl_binary_min, 0},
    [DT_OP_MAXIMUM] = {dnnl_binary, dnnl_binary_max, 0},
    [DT_OP_SQRT] = {dnnl_eltwise, dnnl_eltwise_sqrt, 0},
    [DT_OP_ABS] = {dnnl_eltwise, dnnl_eltwise_abs, 0},
    [DT_OP_ROUND] = {dnnl_eltwise, dnnl_eltwise_round, 0},
    [DT_OP_SUM] = {dnnl_reduction, dnnl_reduction_sum, 0},
    [DT_OP_MEAN] = {dnnl_reduction, dnnl_reduction_mean, 0},
    [DT_OP_MAX] = {dnnl_reduction, dnnl_reduction_max, 0},
    [DT_OP_MIN] = {dnnl_reduction, dnnl_reduction_min, 0},
    [DT_OP_MATMUL] = {dnnl_matmul, dnnl_alg_kind_undef, 0},
    [DT_OP_SCALED_MATMUL] = {dnnl_matmul, dnnl_alg_kind_undef, 0},
    [DT_OP_SQUARE] = {dnnl_eltwise, dnnl_eltwise_square, 0},
    [DT_OP_RELU] = {dnnl_eltwise, dnnl_eltwise_relu, 0},
    [DT_OP_CLIP] = {dnnl_eltwise, dnnl_eltwise_clip, 0},
    [DT_OP_EXP] = {dnnl_eltwise, dnnl_eltwise_exp, 0},
    [DT_OP_LOG] = {dnnl_eltwise, dnnl_eltwise_log, 0},
    [DT_OP_TANH] = {dnnl_eltwise, dnnl_eltwise_tanh, 0},
    [DT_OP_SIGMOID] = {dnnl_eltwise, dnnl_eltwise_logistic, 0},
    [DT_OP_SILU] = {dnnl_eltwise, dnnl_eltwise_swish, 1},
    [DT_OP_GELU] = {dnnl_eltwise, dnnl_eltwise_gelu_erf, 0},
    [DT_OP_GELU_TANH] = {dnnl_eltwise, dnnl_eltwise_gelu_tanh, 0},
    [DT_OP_SOFTPLUS] = {dnnl_eltwise, dnnl_eltwise_soft_relu, 1},
    [DT_OP_PROD] = {dnnl_reduction, dnnl_reduction_mul, 0},
    [DT_OP_SOFTMAX] = {dnnl_softmax, dnnl_softmax_accurate, 0},
    [DT_OP_LOG_SOFTMAX] = {dnnl_softmax, dnnl_softmax_log, 0},
    [DT_OP_LAYER_NORM] = {dnnl_layer_normalization, dnnl_alg_kind_undef, 0},
#if DT_DNNL_HAS_RMS_NORM
    [DT_OP_RMS_NORM] = {dnnl_layer_normalization, dnnl_alg_kind_undef, 0},
#endif
};

static const struct {
    const char *name;
    dnnl_cpu_isa_t isa;
} isas[] = {
    {"sse41", dnnl_cpu_isa_sse41},
    {"avx", dnnl_cpu_isa_avx},
    {"avx2", dnnl_cpu_isa_avx2},
    {"avx512_core", dnnl_cpu_isa_avx512_core},
    {"avx512_core_vnni", dnnl_cpu_isa_avx512_core_vnni},
    {"avx512_core_bf16", dnnl_cpu_isa_avx512_core_bf16},
    {"avx512_core_amx", dnnl_cpu_isa_avx512_core_amx},
};
enum { ISA_COUNT = sizeof isas / sizeof *isas };

static dnnl_data_type_t type_of(dt_dtype dtype) {
    dtype = dt_format_of(dtype)->dtype;
    return types[dtype] ? types[dtype] : narrow_types[dtype];
}

/* The inputs but for a norm's epsilon, which is the last. */
static int tensor_count(dt_op op) {
    return dt_operation_of(op)->inputs - (dt_operation_of(op)->form == DT_FORM_NORM);
}

static bool means_the_same(const dt_call *call) {
    dt_dtype a = call->in[0].dtype, b = call->in[tensor_count(call->op) - 1].dtype;
    if (call->op == DT_OP_SCALED_MATMUL) {
        return dt_op_takes(call->op, a) && dt_op_takes(call->op, call->in[1].dtype);
    }
    if (narrow_types[a] || narrow_types[b]) {
        return false;
    }
    if (call->op == DT_OP_CAST) {
        return type_of(call->dtype) && dt_is(call->dtype, DT_KIND_FLOAT);
    }
    if (call->op == DT_OP_SATURATE_CAST) {
        return type_of(call->dtype) && dt_is(call->dtype, DT_INTEGERS) && dt_is(a, DT_INTEGERS);
    }
    bool bytes = call->op == DT_OP_MATMUL && dt_size(a) == 1 && b == DT_I8;
    return bytes || (a == b && dt_is(a, DT_KIND_FLOAT));
}

static dt_status supports(const dt_call *call, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK) {
        return status;
    }
    const dt_operation *operation = dt_operation_of(call->op);
    bool known = operation->form && primitives[call->op].kind;
    for (int i = 0; known && i < tensor_count(call->op); i++) {
        known = type_of(call->in[i].dtype) && !(call->in[i].flags & DT_HOST_SCALAR);
    }
    if (known && means_the_same(call)) {
        return DT_OK;
    }
    return dt_fail(error, DT_UNSUPPORTED, "oneDNN has no %s of these operands", operation->name);
}

/* Describes a view with leading axes of 1 up to `rank`, and with an axis of 1 at `kept`, where a
 * reduction has dropped one. False for what oneDNN lacks: strides that are not positive. */
static bool describe(const dt_view *view, int rank, int kept, dt_dnnl_tensor *tensor) {
    *tensor = (dt_dnnl_tensor){.data = view->data, .type = type_of(view->dtype), .rank = rank};
    int64_t outer_stride = 1;
    for (int axis = rank - 1, source = view->rank - 1; axis >= 0; axis--) {
        int64_t extent = 1, stride = outer_stride;
        if (axis != kept && source >= 0) {
            extent = view->shape[source];
            stride = extent > 1 ? view->strides[source] : stride;
            source--;
        }
        if (stride <= 0 || extent == 0) {
            return false;
        }
        tensor->dims[axis] = extent;
        tensor->strides[axis] = stride;
        outer_stride = extent * stride > outer_stride ? extent * stride : outer_stride;
    }
    return true;
}

/* oneDNN works in place only on the first input of an elementwise primitive. */
static bool overlap_is_allowed(const dt_call *call, int input) {
    const dt_view *in = &call->in[input];
    bool elementwise = dt_operation_of(call->op)->form == DT_FORM_ELEMENTWISE;
    return !dt_views_collide(call->out, in) &&
           (in->data != call->out->data || (elementwise && input == 0));
}

/* Room that lasts until the next request; NULL if memory runs out. */
static float *scratch(int64_t count) {
    static float *floats;
    static int64_t room;
    if (count > room) {
        free(floats);
        floats = malloc((size_t)count * sizeof *floats);
        room = floats ? count : 0;
    }
    return floats;
}

/* oneDNN's fast products take no scale for each row, so its users multiply an f32 result by them.
 */
static dnnl_status_t scale_rows_after(const dt_dnnl_job *job) {
    const dt_dnnl_tensor *out = &job->tensors[0];
    int64_t rows = out->dims[0], columns = out->dims[1];
    float *sums = scratch(rows * columns);
    dt_dnnl_tensor wide = {sums, dnnl_f32, 2, {rows, columns}, {columns, 1}};
    dt_dnnl_job product = *job;
    product.tensors[0] = wide;
    product.count--;
    bool narrows = out->type != dnnl_f32; /* only a slow binary primitive changes the dtype */
    dt_dnnl_job cast = {.kind = dnnl_reorder, .count = 2, .tensors = {*out, wide}};
    dt_dnnl_job multiply = {
        .kind = dnnl_binary,
        .algorithm = dnnl_binary_mul,
        .count = 3,
        .tensors = {narrows ? wide : *out, wide, job->tensors[DT_DNNL_A_SCALE]}};
    dnnl_status_t status = sums ? dt_dnnl_execute(&product) : dnnl_out_of_memory;
    status = status ? status : dt_dnnl_execute(&multiply);
    return status || !narrows ? status : dt_dnnl_execute(&cast);
}

static dnnl_status_t execute(const dt_dnnl_job *job) {
    const dnnl_dim_t *scales = job->tensors[DT_DNNL_A_SCALE].dims;
    bool by_row = scales[0] > 1 && scales[0] == job->tensors[0].dims[0] && scales[1] == 1;
    return by_row ? scale_rows_after(job) : dt_dnnl_execute(job);
}

/* oneDNN takes a norm's weight and bias, and the bounds of a clip, in f32 alone. This copies such a
 * vector to `floats`, which changes no value. */
static dnnl_status_t widen(const dt_view *view, float *floats, dt_dnnl_tensor *wide) {
    *wide = (dt_dnnl_tensor){floats, dnnl_f32, 1, {dt_view_count(view)}, {1}};
    dt_dnnl_job cast = {.kind = dnnl_reorder, .count = 2, .tensors = {*wide}};
    return describe(view, 1, DT_NO_AXIS, &cast.tensors[1]) ? dt_dnnl_execute(&cast)
                                                           : dnnl_unimplemented;
}

static dnnl_status_t clip(const dt_call *call, dt_dnnl_job *job) {
    const dt_view *low = &call->in[1], *high = &call->in[2];
    if (dt_view_count(low) != 1 || dt_view_count(high) != 1 ||
        dt_view_count(call->in) != dt_view_count(call->out)) {
        return dnnl_unimplemented;
    }
    dt_dnnl_tensor bound;
    dnnl_status_t status = widen(low, &job->parameters.alpha, &bound);
    status = status ? status : widen(high, &job->parameters.beta, &bound);
    return status ? status : dt_dnnl_execute(job);
}

static dnnl_status_t normalize(const dt_call *call, dt_dnnl_job *job) {
    int vectors = tensor_count(call->op) - 1;
    int64_t length = dt_view_count(&call->in[1]);
    float *floats = scratch(vectors * length);
    dnnl_status_t status = floats ? dnnl_success : dnnl_out_of_memory;
    for (int i = 0; !status && i < vectors; i++) {
        status = widen(&call->in[1 + i], floats + i * length, &job->tensors[job->count++]);
    }
    job->parameters.epsilon = (float)*(const double *)call->in[1 + vectors].data;
    job->parameters.flags = dnnl_use_scale | dnnl_use_shift;
#if DT_DNNL_HAS_RMS_NORM
    if (call->op == DT_OP_RMS_NORM) {
        job->parameters.flags = dnnl_use_scale | dnnl_rms_norm;
    }
#endif
    return status ? status : dt_dnnl_execute(job);
}

static dt_status run(const dt_call *call, dt_error *error) {
    dt_status supported = supports(call, error);
    if (supported != DT_OK) {
        return supported;
    }
    const dt_operation *operation = dt_operation_of(call->op);
    bool reduces = operation->form == DT_FORM_REDUCE;
    int rank = reduces ? call->in->rank : call->out->rank;
    bool normalizes = operation->form == DT_FORM_NORM, clips = call->op == DT_OP_CLIP;
    int least_rank = normalizes ? 2 : 1, inputs = normalizes || clips ? 1 : operation->inputs;
    rank = rank > least_rank ? rank : least_rank;

    dt_dnnl_job job = {.kind = primitives[call->op].kind,
                       .algorithm = primitives[call->op].algorithm,
                       .count = 1 + inputs,
                       .parameters = {.alpha = primitives[call->op].alpha, .axis = call->axis}};
    bool fits = rank <= DNNL_MAX_NDIMS &&
                describe(call->out, rank, reduces ? call->axis : DT_NO_AXIS, &job.tensors[0]);
    for (int i = 0; fits && i < inputs; i++) {
        static const int places[DT_MAX_INPUTS] = {1, 2, DT_DNNL_A_SCALE, DT_DNNL_B_SCALE};
        fits = overlap_is_allowed(call, i) &&
               describe(&call->in[i], rank, DT_NO_AXIS, &job.tensors[places[i]]) &&
               (places[i] < DT_DNNL_B_SCALE || dt_view_is_dense(&call->in[i]));
    }
    dnnl_status_t status = !fits        ? dnnl_unimplemented
                           : normalizes ? normalize(call, &job)
                           : clips      ? clip(call, &job)
                                        : execute(&job);
    if (status == dnnl_unimplemented) {
        return dt_fail(error, DT_UNSUPPORTED, "oneDNN has no %s of these views", operation->name);
    }
    return status ? dt_fail(error, DT_ERROR_INTERNAL, "oneDNN: %s", dnnl_status2str(status))
                  : DT_OK;
}

static const char *device(void) {
    for (int i = 0; i < ISA_COUNT; i++) {
        if (isas[i].isa == dnnl_get_effective_cpu_isa()) {
            return isas[i].name;
        }
    }
    return dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
}

static dt_status set_option(const char *option, dt_error *error) {
    char names[256] = "";
    for (int i = 0; i < ISA_COUNT; i++) {
        if (!strncmp(option, "isa=", 4) && !strcmp(option + 4, isas[i].name)) {
            if (dnnl_set_max_cpu_isa(isas[i].isa) || strcmp(device(), isas[i].name) != 0) {
                return dt_fail(error, DT_ERROR_DEVICE, "%s: this CPU has %s", option, device());
            }
            return DT_OK;
        }
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? "|" : "", isas[i].name);
    }
    return dt_fail(error, DT_ERROR_VALUE, "unknown option \"%s\"; it takes isa=%s", option, names);
}

static dt_status start(const char *const *options, dt_error *error) {
    for (; *options; options++) {
        dt_status status = set_option(*options, error);
        if (status != DT_OK) {
            return status;
        }
    }
    dnnl_status_t status = dt_dnnl_start();
    return status ? dt_fail(error, DT_ERROR_DEVICE, "oneDNN: %s", dnnl_status2str(status)) : DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static char version[48];
    static const dt_backend backend = {
        .size = sizeof backend,
        .abi_version = DT_ABI_VERSION,
        .name = "onednn",
        .version = version,
        .supports = supports,
        .run = run,
        .open = start,
        .device = device,
        .set_threads = SET_THREADS,
    };
    const dnnl_version_t *loaded = dnnl_version();
    snprintf(version, sizeof version, "%d.%d.%d", loaded->major, loaded->minor, loaded->patch);
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
