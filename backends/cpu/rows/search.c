/* argmax and argmin. Kernels keep the first extreme element of each row, and its index. */
#include "operations.h"
#include "plan.h"

typedef struct job {
    cpu_row_plan plan;
    cpu_sweep sweep;
} job;

static void search(const job *job, cpu_group *group, int64_t begin, int64_t end, void *extremes,
                   int64_t *indices) {
    cpu_sweep sweep = job->sweep;
    sweep.pass.totals = extremes;
    sweep.pass.indices = indices;
    cpu_sweep_range(group, &sweep, begin, end);
}

/* By piece, and then by row. */
typedef struct finds {
    const job *job;
    uint64_t extremes[CPU_PIECES][CPU_NARROW];
    int64_t indices[CPU_PIECES][CPU_NARROW];
} finds;

static void search_piece(void *context, cpu_group *group, int piece, int64_t begin, int64_t end) {
    finds *found = context;
    search(found->job, group, begin, end, found->extremes[piece], found->indices[piece]);
}

/* The extremes of a row's pieces are a row to search. */
static void search_pieces(const job *job, cpu_group *group, int64_t *results) {
    const int size = job->plan.operand[CPU_X].size;
    finds found;
    found.job = job;
    cpu_each_piece(group, search_piece, &found);
    for (int64_t row = 0; row < group->rows; row++) {
        uint64_t extremes[CPU_PIECES], best;
        int64_t piece;
        for (piece = 0; piece < CPU_PIECES; piece++) {
            memcpy((char *)extremes + piece * size, (char *)found.extremes[piece] + row * size,
                   size);
        }
        job->sweep.kernel(&(cpu_pass){.in = {(char *)extremes, 0},
                                      .rows = 1,
                                      .length = CPU_PIECES,
                                      .format = job->sweep.pass.format,
                                      .is_first = true,
                                      .wants_least = job->sweep.pass.wants_least,
                                      .totals = &best,
                                      .indices = &piece});
        results[row] = found.indices[piece][row];
    }
}

static void search_group(const void *context, cpu_group *group, void *results) {
    const job *job = context;
    if (job->plan.length == 0) {
        memset(results, 0, group->rows * sizeof(int64_t));
    } else if (cpu_has_long_groups(&job->plan)) {
        search_pieces(job, group, results);
    } else {
        _Alignas(CPU_LINE) uint64_t extremes[CPU_TOTALS];
        search(job, group, 0, job->plan.length, extremes, results);
    }
}

void cpu_search(const dt_call *call) {
    job job;
    cpu_plan_rows(&job.plan, call);
    const dt_dtype reads = cpu_dtype_for_pass(&job.plan, CPU_SEARCH, call->in[0].dtype);
    job.sweep = (cpu_sweep){
        .kernel = cpu_for_rows.pass[reads][CPU_SEARCH][job.plan.across],
        .pass = {.format = cpu_format_of(reads), .wants_least = call->op == DT_OP_ARGMIN}};
    cpu_plan_blocks(&job.plan, call, reads, DT_I64);
    cpu_each_group(&job.plan, search_group, &job, true);
}
