/* softmax, log_softmax, logsumexp, var and the norms, each as two or three passes over its rows. */
#include "operations.h"
#include "plan.h"

#include <float.h>
#include <math.h>

enum { KEPT_WEIGHTS = 2 * CPU_GROUP_ELEMENTS };

typedef struct job {
    cpu_row_plan plan;
    dt_op op;
    dt_dtype dtype; /* as kernels see it */
    double epsilon;
} job;

/* The buffers of one thread, by operand. */
typedef struct buffers {
    cpu_buffer of[DT_LOOP_OPERANDS];
} buffers;

typedef struct group {
    const job *job;
    cpu_row_block start;
    int64_t padded_rows;
    cpu_pass_kind kind; /* of the pass in progress */
    bool keeps_in_output;
    cpu_lines kept; /* or else any weights are kept here */
    _Alignas(CPU_LINE) double scale[CPU_GROUP_ROWS];
    double center[CPU_GROUP_ROWS], factor[CPU_GROUP_ROWS], totals[CPU_GROUP_ROWS];
    buffers buffers;
} group;

#define EACH_ROW(g, row) for (int64_t row = 0; (row) < (g)->padded_rows; (row)++)

static void clear(buffers *buffers) {
    for (int operand = 0; operand < DT_LOOP_OPERANDS; operand++) {
        buffers->of[operand].operand = NULL;
    }
}

static cpu_lines kept_block(const group *g, cpu_row_block block) {
    return (cpu_lines){g->kept.data + block.begin * sizeof(float), g->kept.pitch};
}

static void pass_over_block(const group *g, cpu_row_block block, buffers *buffers, double *totals) {
    const cpu_row_plan *plan = &g->job->plan;
    cpu_buffer *buffer = buffers->of;
    cpu_pass pass = {.rows = block.rows,
                     .length = block.length,
                     .across = plan->across,
                     .scale = g->scale,
                     .center = g->center,
                     .factor = g->factor,
                     .totals = totals};
    if (g->kind == CPU_RESCALE && g->kept.data) {
        pass.in = kept_block(g, block);
    } else {
        pass.in = cpu_read_block(plan, g->kind == CPU_RESCALE ? CPU_OUT : CPU_X, block, buffer);
    }
    for (int i = CPU_WEIGHT; g->kind == CPU_NORMALIZE && i < plan->firsts.operands; i++) {
        *(i == CPU_WEIGHT ? &pass.weight : &pass.bias) = cpu_read_block(plan, i, block, buffer + i);
    }
    bool writes = g->kind >= CPU_RESCALE || (g->kind == CPU_SUM_WEIGHTS && g->keeps_in_output);
    if (writes) {
        pass.out = cpu_place_block(plan, block, buffer + CPU_OUT);
    } else if (g->kept.data) {
        pass.out = kept_block(g, block);
    }
    cpu.pass[g->job->dtype][g->kind](&pass);
    if (writes) {
        cpu_write_block(plan, block, buffer + CPU_OUT);
    }
}

static void pass_over(const group *g, int64_t begin, int64_t end, buffers *buffers,
                      double *totals) {
    cpu_row_block block = g->start;
    for (block.begin = begin; block.begin + block.length < end;) {
        block = cpu_next_block(&g->job->plan, block, end);
        pass_over_block(g, block, buffers, totals);
    }
}

typedef struct long_row {
    const group *group;
    double totals[CPU_PIECES];
} long_row;

static void pass_over_piece(void *context, int piece, int64_t begin, int64_t end) {
    long_row *row = context;
    buffers own;
    clear(&own);
    row->totals[piece] = row->group->totals[0];
    pass_over(row->group, begin, end, &own, row->totals + piece);
}

/* The largest element is never taken as -inf, so a row of nothing else has weights of 0. */
static void run_pass(group *g, cpu_pass_kind kind) {
    const cpu_row_plan *plan = &g->job->plan;
    double lowest = g->job->dtype == DT_F64 ? -DBL_MAX : -FLT_MAX;
    g->kind = kind;
    EACH_ROW(g, row) {
        g->totals[row] = kind == CPU_FIND_LARGEST ? lowest : 0;
    }
    if (!cpu_has_long_rows(plan)) {
        pass_over(g, 0, plan->length, &g->buffers, g->totals);
        return;
    }
    long_row row = {.group = g};
    cpu_each_piece(plan->length, plan->operand[CPU_X].size, pass_over_piece, &row);
    for (int piece = 0; piece < CPU_PIECES; piece++) {
        double total = row.totals[piece];
        g->totals[0] = kind == CPU_FIND_LARGEST ? fmax(g->totals[0], total) : g->totals[0] + total;
    }
}

static void sum_weights(group *g) {
    run_pass(g, CPU_FIND_LARGEST);
    memcpy(g->center, g->totals, g->padded_rows * sizeof *g->totals);
    run_pass(g, CPU_SUM_WEIGHTS);
}

/* Where there is no room to keep the weights unrounded, they are computed twice. */
static void softmax(group *g) {
    const cpu_row_plan *plan = &g->job->plan;
    _Alignas(CPU_LINE) float weights[KEPT_WEIGHTS];
    g->keeps_in_output = plan->operand[CPU_OUT].along.size >= (int)sizeof(float);
    if (!g->keeps_in_output && !plan->across && plan->length <= KEPT_WEIGHTS) {
        g->kept = (cpu_lines){(char *)weights, cpu_padded(plan->length) * (int)sizeof *weights};
    }
    sum_weights(g);
    EACH_ROW(g, row) {
        g->factor[row] = 1 / g->totals[row];
    }
    run_pass(g, g->keeps_in_output || g->kept.data ? CPU_RESCALE : CPU_SOFTMAX);
    g->kept.data = NULL;
}

/* Leaves logsumexp as center + factor. */
static void take_logarithms(group *g) {
    sum_weights(g);
    EACH_ROW(g, row) {
        g->factor[row] = row < g->start.rows ? log(g->totals[row] / CPU_WEIGHT_UNIT) : 0;
    }
}

/* Makes each deviation the element itself. */
static void use_plain_elements(group *g) {
    EACH_ROW(g, row) {
        g->scale[row] = 1;
        g->center[row] = 0;
    }
}

/* The weights beside +inf are NaN. The squares of such a row add up to inf, unless it has a NaN. */
static void logsumexp(group *g, double *values) {
    take_logarithms(g);
    bool has_inf = false;
    for (int64_t row = 0; row < g->start.rows; row++) {
        values[row] = g->center[row] == INFINITY ? INFINITY : g->center[row] + g->factor[row];
        has_inf |= values[row] == INFINITY;
    }
    if (has_inf) {
        use_plain_elements(g);
        run_pass(g, CPU_SUM_SQUARES);
        for (int64_t row = 0; row < g->start.rows; row++) {
            values[row] = isnan(g->totals[row]) ? NAN : values[row];
        }
    }
}

static void average_squares(group *g) {
    const double length = (double)g->job->plan.length;
    if (g->job->op != DT_OP_RMS_NORM) {
        run_pass(g, CPU_SUM_SCALED);
        EACH_ROW(g, row) {
            g->center[row] = g->totals[row] / length;
        }
    }
    run_pass(g, CPU_SUM_SQUARES);
    EACH_ROW(g, row) {
        g->totals[row] /= length;
    }
}

/* The power of two that brings the squares of a row into the range that kernels compute in. Around
 * a mean that is not small, every deviation but zero has a normal square already. */
static double scale_for(const job *job, double mean, double mean_square) {
    bool wide = job->dtype == DT_F64;
    if (!isfinite(mean_square)) {
        return wide ? 0x1p-550 : 0x1p-72;
    }
    bool tiny = mean_square + job->epsilon < (wide ? 0x1p-900 : 0x1p-100) &&
                fabs(mean) < (wide ? 0x1p-300 : 0x1p-20);
    return !tiny ? 1 : wide ? 0x1p600 : 0x1p90;
}

/* Leaves the mean square deviation of x * scale in the totals. */
static void measure_spread(group *g) {
    use_plain_elements(g);
    average_squares(g);
    bool again = false;
    for (int64_t row = 0; row < g->start.rows; row++) {
        g->scale[row] = scale_for(g->job, g->center[row], g->totals[row]);
        again |= g->scale[row] != 1;
    }
    if (again) {
        average_squares(g);
    }
}

static void normalize(group *g) {
    measure_spread(g);
    EACH_ROW(g, row) {
        g->factor[row] = 1 / sqrt(g->totals[row] + g->job->epsilon * g->scale[row] * g->scale[row]);
    }
    run_pass(g, CPU_NORMALIZE);
}

static void run_group(const void *context, cpu_row_block start, void *results) {
    double *values = results;
    group g;
    g.job = context;
    g.start = start;
    g.padded_rows = g.job->plan.across ? cpu_padded(start.rows) : start.rows;
    g.keeps_in_output = false;
    g.kept.data = NULL;
    clear(&g.buffers);
    switch (g.job->op) {
    case DT_OP_SOFTMAX:
        softmax(&g);
        break;
    case DT_OP_LOG_SOFTMAX:
        take_logarithms(&g);
        run_pass(&g, CPU_LOG_SOFTMAX);
        break;
    case DT_OP_LOGSUMEXP:
        logsumexp(&g, values);
        break;
    case DT_OP_VAR:
        measure_spread(&g);
        for (int64_t row = 0; row < start.rows; row++) {
            values[row] = g.totals[row] / g.scale[row] / g.scale[row];
        }
        break;
    default:
        normalize(&g);
    }
}

void cpu_row_statistic(const dt_call *call) {
    dt_dtype dtype = call->in[0].dtype;
    int epsilon = dt_input_with_role(call->op, DT_ROLE_EPSILON);
    job job;
    job.op = call->op;
    job.dtype = cpu.pass[dtype][CPU_SOFTMAX] ? dtype : DT_F32;
    job.epsilon = epsilon < 0 ? 0 : *(const double *)call->in[epsilon].data;
    bool reduces = dt_operation_of(call->op)->form == DT_FORM_REDUCE;
    cpu_plan_rows(&job.plan, call, job.dtype, reduces ? DT_F64 : job.dtype);
    cpu_each_group(&job.plan, run_group, &job, true);
}
