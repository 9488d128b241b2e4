/* softmax, log_softmax, logsumexp, var and the norms, each as two or three passes over its rows. */
#include "operations.h"
#include "plan.h"

#include <math.h>

enum { KEPT_WEIGHTS = 2 * CPU_GROUP_ELEMENTS, FEWEST_KEPT_ROWS = 32 };

typedef struct job {
    cpu_row_plan plan;
    dt_op op;
    dt_dtype dtype; /* as kernels see it */
    double epsilon;
} job;

typedef struct work {
    const job *job;
    cpu_group *group;
    cpu_sweep sweep; /* it points at the arrays that are in use */
    _Alignas(CPU_LINE) double scale[CPU_TOTALS];
    double center[CPU_TOTALS];
} work;

static void run_pass(work *w, cpu_pass_kind kind, double *totals) {
    cpu_sweep *sweep = &w->sweep;
    sweep->kernel = cpu_for_rows.pass[w->job->dtype][kind][w->job->plan.across];
    sweep->pass.totals = totals;
    sweep->writes = kind >= CPU_RESCALE;
    sweep->merge = kind == CPU_FIND_LARGEST ? CPU_EXTREME : CPU_SUM;
    sweep->totals_dtype = sweep->writes ? DT_NO_DTYPE : DT_F64;
    cpu_sweep_group(w->group, sweep);
}

static void write_rows(work *w, cpu_pass_kind kind, double *factors) {
    w->sweep.pass.factor = factors;
    run_pass(w, kind, NULL);
}

/* The largest element is never taken as -inf, so a row of nothing else has weights of 0. */
static void sum_weights(work *w, double *sums, cpu_lines kept) {
    run_pass(w, CPU_FIND_LARGEST, w->center);
    w->sweep.pass.center = w->center;
    w->sweep.pass.out = kept;
    run_pass(w, CPU_SUM_WEIGHTS, sums);
    w->sweep.pass.out.data = NULL;
}

/* Where there is no room to keep the weights unrounded, they are computed twice. Inlined, that room
 * would be on the stack of the norms too. */
static __attribute__((noinline)) void softmax(work *w, double *sums) {
    const cpu_row_plan *plan = &w->job->plan;
    const cpu_row_operand *out = &plan->operand[CPU_OUT];
    const int64_t rows = w->group->rows, size = w->job->dtype == DT_F64 ? 8 : 4;
    _Alignas(CPU_LINE) float weights[KEPT_WEIGHTS];
    cpu_lines kept = {0};
    if (out->is_direct && out->size == size) {
        kept = cpu_place_block(plan, CPU_OUT, &(cpu_row_block){w->group->first, rows, 0, 0}, NULL);
    } else if (rows * plan->length * size <= (int64_t)sizeof weights) {
        kept = (cpu_lines){(char *)weights, (plan->across ? rows : plan->length) * size};
    }
    w->sweep.kept_size = (int)size;
    sum_weights(w, sums, kept);
    cpu_for_rows.invert(sums, rows);
    w->sweep.pass.in = kept;
    write_rows(w, kept.data ? CPU_RESCALE : CPU_SOFTMAX, sums);
    w->sweep.pass.in.data = NULL;
}

/* The weights beside +inf are NaN. The squares of such a row add up to inf, unless it has a NaN. */
static void logsumexp(work *w, double *values) {
    sum_weights(w, values, (cpu_lines){0});
    if (!cpu_for_rows.add_logarithms(values, w->center, w->group->rows)) {
        return;
    }
    double *squares = w->scale;
    w->sweep.pass.center = NULL;
    run_pass(w, CPU_SUM_SQUARES, squares);
    for (int64_t row = 0; row < w->group->rows; row++) {
        values[row] = w->center[row] == INFINITY ? squares[row] : values[row];
    }
}

static void average(work *w, cpu_pass_kind kind, double *means) {
    run_pass(w, kind, means);
    cpu_for_rows.divide(means, w->group->rows, (double)w->job->plan.length);
}

static void average_squares(work *w, double *mean_squares) {
    if (w->job->op != DT_OP_RMS_NORM) {
        w->sweep.pass.center = NULL;
        average(w, CPU_SUM_SCALED, w->center);
        w->sweep.pass.center = w->center;
    }
    average(w, CPU_SUM_SQUARES, mean_squares);
}

/* Finds the mean square deviation of x. If a row's squares leave the range that kernels compute in,
 * it finds that of x * scale instead, with a power of two for each row, and returns true. */
static bool measure_spread(work *w, double *mean_squares) {
    const bool wide = w->job->dtype == DT_F64;
    const cpu_tiny tiny = {(wide ? 0x1p-900 : 0x1p-100) - w->job->epsilon,
                           wide ? 0x1p-300 : 0x1p-20};
    average_squares(w, mean_squares);
    const double *means = w->sweep.pass.center;
    if (!cpu_for_rows.any_out_of_range(mean_squares, means, w->group->rows, tiny)) {
        return false;
    }
    for (int64_t row = 0; row < w->group->rows; row++) {
        const bool is_tiny =
            mean_squares[row] < tiny.mean_square && (!means || fabs(means[row]) < tiny.mean);
        w->scale[row] = !isfinite(mean_squares[row]) ? (wide ? 0x1p-550 : 0x1p-72)
                        : is_tiny                    ? (wide ? 0x1p600 : 0x1p90)
                                                     : 1;
    }
    w->sweep.pass.scale = w->scale;
    average_squares(w, mean_squares);
    return true;
}

static void variance(work *w, double *values) {
    const bool is_scaled = measure_spread(w, values);
    for (int64_t row = 0; is_scaled && row < w->group->rows; row++) {
        values[row] = values[row] / w->scale[row] / w->scale[row];
    }
}

static void normalize(work *w, double *factors) {
    const bool is_scaled = measure_spread(w, factors);
    for (int64_t row = 0; is_scaled && row < w->group->rows; row++) {
        factors[row] += w->job->epsilon * w->scale[row] * w->scale[row];
    }
    cpu_for_rows.invert_roots(factors, w->group->rows, is_scaled ? 0 : w->job->epsilon);
    write_rows(w, CPU_NORMALIZE, factors);
}

/* A strided row that no buffer holds is gathered once, into its output. */
static void gather_into_output(work *w) {
    const cpu_row_plan *plan = &w->job->plan;
    const cpu_row_operand *x = &plan->operand[CPU_X];
    if (plan->reduces || plan->across || plan->length <= plan->block_length || x->is_direct ||
        x->casts || !plan->operand[CPU_OUT].is_direct || w->group->rows > 1 ||
        cpu_has_long_groups(plan)) {
        return;
    }
    cpu_cursor row = x->along;
    row.data = cpu_address(&x->firsts, w->group->first);
    w->sweep.pass.in =
        cpu_place_block(plan, CPU_OUT, &(cpu_row_block){w->group->first, 1, 0, 0}, NULL);
    w->sweep.kept_size = x->size;
    cpu_gather(&row, 0, plan->length, w->sweep.pass.in.data);
}

static void run_group(const void *context, cpu_group *group, void *values) {
    work w;
    w.job = context;
    w.group = group;
    w.sweep = (cpu_sweep){.pass.format = cpu_format_of(w.job->dtype)};
    if (w.job->op != DT_OP_SOFTMAX) { /* which keeps its weights there */
        gather_into_output(&w);
    }
    switch (w.job->op) {
    case DT_OP_SOFTMAX:
        softmax(&w, values);
        break;
    case DT_OP_LOG_SOFTMAX:
        sum_weights(&w, values, (cpu_lines){0});
        cpu_for_rows.take_logarithms[w.job->dtype == DT_F64](values, group->rows);
        write_rows(&w, CPU_LOG_SOFTMAX, values);
        break;
    case DT_OP_LOGSUMEXP:
        logsumexp(&w, values);
        break;
    case DT_OP_VAR:
        variance(&w, values);
        break;
    default:
        normalize(&w, values);
    }
}

void cpu_row_statistic(const dt_call *call) {
    const int epsilon = dt_input_with_role(call->op, DT_ROLE_EPSILON);
    job job;
    cpu_plan_rows(&job.plan, call);
    if (job.plan.length == 0 && !job.plan.reduces) {
        return;
    }
    job.op = call->op;
    job.dtype = cpu_dtype_for_pass(&job.plan, CPU_SOFTMAX, call->in[0].dtype);
    job.epsilon = epsilon < 0 ? 0 : *(const double *)call->in[epsilon].data;
    cpu_plan_blocks(&job.plan, call, job.dtype, job.plan.reduces ? DT_F64 : job.dtype);
    if (job.op == DT_OP_SOFTMAX && job.plan.across && dt_size(job.dtype) == 2 &&
        job.plan.joined == 1 && !cpu_reorders_rows(&job.plan) &&
        job.plan.length <= KEPT_WEIGHTS / FEWEST_KEPT_ROWS) {
        job.plan.group_rows =
            cpu_min(job.plan.group_rows, KEPT_WEIGHTS / job.plan.length & -FEWEST_KEPT_ROWS);
    }
    cpu_each_group(&job.plan, run_group, &job, true);
}
