/* Shares groups of rows, or the pieces of a long one, among threads. */
#include "plan.h"

#include "threads.h"

enum { PIECES_PER_THREAD = 4 };

typedef struct job {
    const cpu_row_plan *plan;
    cpu_group_task task;
    const void *context;
} job;

/* Unless it spans runs, a group stops where the innermost loop does. */
static int64_t rows_from(const cpu_row_plan *plan, int64_t first, int64_t end) {
    const int64_t rows = cpu_min(end - first, plan->group_rows), run = plan->firsts.shape[0];
    return plan->spans_runs || plan->firsts.rank == 1 ? rows : cpu_min(rows, run - first % run);
}

/* Across whole granules of rows, kernels write nothing after their totals. */
static bool writes_in_place(const cpu_row_plan *plan, int64_t rows) {
    const cpu_row_operand *out = &plan->operand[CPU_OUT];
    return plan->reduces && plan->across && plan->joined == 1 && rows % CPU_GRANULE == 0 &&
           !out->casts && out->firsts.flat;
}

/* Otherwise the results of several groups are written together. */
static void run_groups(void *context, int64_t begin, int64_t end) {
    const job *job = context;
    const cpu_row_plan *plan = job->plan;
    const cpu_row_operand *out = &plan->operand[CPU_OUT];
    _Alignas(CPU_LINE) double results[CPU_GROUP_ROWS + CPU_TOTALS];
    cpu_group group;
    group.plan = plan;
    group.x.held.rows = 0;
    int64_t held = 0;
    for (group.first = begin; group.first < end; group.first += group.rows) {
        group.rows = rows_from(plan, group.first, end);
        if (held == 0 && writes_in_place(plan, group.rows)) {
            job->task(job->context, &group, cpu_address(&out->firsts, group.first));
            continue;
        }
        job->task(job->context, &group, (char *)results + held * out->size);
        held += plan->reduces ? group.rows : 0;
        const int64_t next = group.first + group.rows;
        if (held >= CPU_GROUP_ROWS / 2 || (held > 0 && next == end)) {
            cpu_write_results(plan, next - held, held, results);
            held = 0;
        }
    }
}

bool cpu_has_long_groups(const cpu_row_plan *plan) {
    return plan->joined > 1 ? plan->length >= CPU_LONG_GROUP / plan->group_rows
                            : !plan->across && plan->length >= CPU_LONG_GROUP;
}

void cpu_each_group(const cpu_row_plan *plan, cpu_group_task task, const void *context,
                    bool splits) {
    job job = {plan, task, context};
    const int moved =
        plan->operand[CPU_X].firsts.size + (plan->reduces ? 0 : plan->operand[CPU_OUT].firsts.size);
    const double bytes = (double)plan->rows * (double)plan->length * moved;
    const int64_t unit = plan->joined > 1 || cpu_reorders_rows(plan) ? plan->group_rows
                         : plan->across                              ? CPU_GRANULE
                                                                     : 1;
    cpu_parallel(run_groups, &job, plan->rows, unit,
                 splits && cpu_has_long_groups(plan) ? 0 : bytes);
}

static double bytes_in(const cpu_group *group) {
    const cpu_row_plan *plan = group->plan;
    return (double)plan->length * (double)group->rows * plan->operand[CPU_X].firsts.size;
}

int cpu_count_pieces(const cpu_group *group) {
    const double count = bytes_in(group) * PIECES_PER_THREAD / CPU_BYTES_PER_THREAD;
    return count < 2 ? 2 : count < CPU_PIECES ? (int)count : CPU_PIECES;
}

typedef struct pieces {
    const cpu_group *group;
    cpu_piece_task task;
    void *context;
} pieces;

static void run_pieces(void *context, int64_t begin, int64_t end) {
    const pieces *all = context;
    cpu_group own;
    own.plan = all->group->plan;
    own.first = all->group->first;
    own.rows = all->group->rows;
    own.x.held.rows = 0;
    const int count = cpu_count_pieces(&own);
    const int64_t length = own.plan->length / count & -CPU_GRANULE;
    for (int64_t piece = begin; piece < end; piece++) {
        all->task(all->context, &own, (int)piece, piece * length,
                  piece < count - 1 ? (piece + 1) * length : own.plan->length);
    }
}

void cpu_each_piece(const cpu_group *group, cpu_piece_task task, void *context) {
    pieces all = {group, task, context};
    cpu_parallel(run_pieces, &all, cpu_count_pieces(group), 1, bytes_in(group));
}
