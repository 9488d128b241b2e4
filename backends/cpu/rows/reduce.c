/* sum, mean, prod, max and min, each as one pass over its rows. */
#include "operations.h"
#include "plan.h"

enum { FIRST_FEW = 64 };

typedef struct job {
    cpu_row_plan plan;
    cpu_sweep sweep;
    bool is_mean;
} job;

/* Whether the first few elements decide the extreme of every row of bool. */
static bool is_decided_early(cpu_group *group, const cpu_sweep *sweep) {
    cpu_sweep_range(group, sweep, 0, FIRST_FEW);
    const uint8_t *extremes = sweep->pass.totals;
    bool is_decided = true;
    for (int64_t row = 0; row < group->rows; row++) {
        is_decided &= (extremes[row] == 0) == sweep->pass.wants_least;
    }
    return is_decided;
}

static void reduce_group(const void *context, cpu_group *group, void *results) {
    const job *job = context;
    const int64_t count = group->rows * job->plan.parts;
    cpu_sweep sweep = job->sweep;
    sweep.pass.totals = results;
    if (sweep.totals_dtype == DT_BOOL && job->plan.length >= 8 * FIRST_FEW &&
        is_decided_early(group, &sweep)) {
        return;
    }
    cpu_sweep_group(group, &sweep);
    if (job->is_mean && sweep.totals_dtype == DT_U64) {
        cpu.cast[DT_I64][DT_F64](&(cpu_work){.out = results,
                                             .in = {results},
                                             .from = cpu_format_of(DT_I64),
                                             .to = cpu_format_of(DT_F64),
                                             .count = count});
    }
    if (job->is_mean) {
        cpu_for_rows.divide(results, count, (double)job->plan.length);
    }
}

static void choose_sweep(job *job, cpu_pass_kind kind, dt_dtype reads, bool wants_least) {
    const dt_dtype sums = dt_is(reads, DT_FLOATS | DT_KIND_COMPLEX) ? DT_F64 : DT_U64;
    job->sweep = (cpu_sweep){.kernel = cpu_for_rows.pass[reads][kind][job->plan.across],
                             .pass = {.format = cpu_format_of(reads), .wants_least = wants_least},
                             .merge = kind == CPU_F32_PRODUCT ? CPU_PRODUCT : kind,
                             .totals_dtype = kind == CPU_EXTREME ? reads : sums};
}

/* An empty max or min is 0, as the sum is. A product of bool is its least element. */
static cpu_pass_kind kind_of(dt_op op, dt_dtype dtype, int64_t length) {
    if (op == DT_OP_PROD) {
        return dtype == DT_BOOL                             ? CPU_EXTREME
               : dt_is(dtype, DT_FLOATS) && dtype != DT_F64 ? CPU_F32_PRODUCT
                                                            : CPU_PRODUCT;
    }
    return (op == DT_OP_MAX || op == DT_OP_MIN) && length > 0 ? CPU_EXTREME : CPU_SUM;
}

void cpu_reduction(const dt_call *call) {
    const dt_dtype x = call->in[0].dtype, out = call->out[0].dtype;
    job job;
    cpu_plan_rows(&job.plan, call);
    job.is_mean = call->op == DT_OP_MEAN;
    const cpu_pass_kind kind = kind_of(call->op, x, job.plan.length);
    dt_dtype reads = cpu_dtype_for_pass(&job.plan, kind, x);
    if (job.is_mean && !dt_is(x, DT_FLOATS | DT_KIND_COMPLEX) &&
        (dt_size(x) == 8 || job.plan.length > INT32_MAX)) {
        reads = DT_F64; /* the sum might not fit in an i64 */
    }
    choose_sweep(&job, kind, reads, call->op != DT_OP_MAX);
    dt_dtype writes = job.is_mean ? DT_F64 : job.sweep.totals_dtype;
    if (job.plan.parts == 2) {
        writes = DT_C128;
    } else if (writes == DT_U64 && out == DT_I64) {
        writes = DT_I64;
    } else if (writes == DT_BOOL && out == DT_BOOL) {
        writes = DT_U8; /* any byte but 0 is true */
    }
    cpu_plan_blocks(&job.plan, call, reads, writes);
    if (kind == CPU_F32_PRODUCT) { /* so that ordinary factors seldom leave the range */
        job.plan.block_length = cpu_min(job.plan.block_length, CPU_GROUP_ELEMENTS);
    }
    const cpu_row_plan *plan = &job.plan;
    if (plan->across && plan->joined == 1 && plan->length <= plan->block_length && !job.is_mean &&
        kind != CPU_EXTREME && cpu_working_dtype(reads) == DT_F32) {
        job.sweep.pass.in_f32 = true;
        cpu_plan_blocks(&job.plan, call, reads, DT_F32);
    }
    cpu_each_group(&job.plan, reduce_group, &job, true);
}

/* Operand 1 of a program that takes the place of a cast. */
static cpu_value begin_cast(cpu_program *program, dt_dtype from, dt_dtype to) {
    cpu_begin(program, 1);
    cpu_operand(program, to, 1);
    return cpu_operand(program, from, 1);
}

/* Magnitudes are in the order of their bits, with inf and NaN on top. */
void cpu_reduce_to_mx_scales(const dt_view *scales, const dt_view *x, int axis, dt_dtype elements) {
    dt_call call = dt_call_of(DT_OP_MAX);
    call.in[0] = *x;
    call.out[0] = *scales;
    call.axis = axis;
    job job;
    job.is_mean = false;
    cpu_plan_rows(&job.plan, &call);
    choose_sweep(&job, CPU_EXTREME, DT_U32, false);
    cpu_plan_blocks(&job.plan, &call, DT_U32, DT_U32);

    cpu_program *feed = &job.plan.operand[CPU_X].cast, *finish = &job.plan.operand[CPU_OUT].cast;
    const cpu_value wide = cpu_cast(feed, begin_cast(feed, x->dtype, DT_U32), DT_F32);
    cpu_store(feed, 0, cpu_unary(feed, cpu.op[DT_OP_ABS][DT_F32], DT_U32, wide));
    const cpu_step step = {.kernel = cpu.mx_scale,
                           .in = {begin_cast(finish, DT_U32, DT_F8E8M0)},
                           .out.dtype = DT_F8E8M0,
                           .to = cpu_format_of(elements)};
    cpu_store(finish, 0, cpu_emit(finish, step));
    cpu_each_group(&job.plan, reduce_group, &job, true);
}
