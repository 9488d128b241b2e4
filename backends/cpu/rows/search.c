/* argmax and argmin. Kernels give each element a key, and keep the first greatest one of a row. */
#include "operations.h"
#include "plan.h"

typedef struct job {
    cpu_row_plan plan;
    cpu_row_kernel kernel;
    bool wants_least;
} job;

/* No key is below the first, and a row of nothing but that has its answer at its start. */
static void search(const job *job, cpu_row_block block, int64_t end, int64_t *keys,
                   int64_t *indices) {
    const cpu_row_plan *plan = &job->plan;
    cpu_buffer buffer;
    buffer.operand = NULL;
    for (int64_t row = 0; row < (plan->across ? cpu_padded(block.rows) : block.rows); row++) {
        keys[row] = INT64_MIN;
        indices[row] = block.begin;
    }
    while (block.begin + block.length < end) {
        block = cpu_next_block(plan, block, end);
        job->kernel(&(cpu_pass){.in = cpu_read_block(plan, CPU_X, block, &buffer),
                                .rows = block.rows,
                                .length = block.length,
                                .across = plan->across,
                                .totals = keys,
                                .indices = indices,
                                .begin = block.begin,
                                .wants_least = job->wants_least});
    }
}

typedef struct finds {
    const job *job;
    int64_t first;
    int64_t keys[CPU_GROUP_ROWS], indices[CPU_GROUP_ROWS]; /* by row, or by piece of a long one */
} finds;

static void search_piece(void *context, int piece, int64_t begin, int64_t end) {
    finds *found = context;
    search(found->job, (cpu_row_block){found->first, 1, begin, 0}, end, found->keys + piece,
           found->indices + piece);
}

static void search_group(const void *context, cpu_row_block group, void *results) {
    finds found;
    found.job = context;
    found.first = group.first;
    const cpu_row_plan *plan = &found.job->plan;
    int best = 0;
    if (cpu_has_long_rows(plan)) {
        cpu_each_piece(plan->length, plan->operand[CPU_X].size, search_piece, &found);
        for (int piece = 1; piece < CPU_PIECES; piece++) {
            best = found.keys[piece] > found.keys[best] ? piece : best;
        }
    } else {
        search(found.job, group, plan->length, found.keys, found.indices);
    }
    memcpy(results, found.indices + best, group.rows * sizeof *found.indices);
}

void cpu_search(const dt_call *call) {
    dt_dtype dtype = call->in[0].dtype;
    dtype = cpu.search[dtype] ? dtype : cpu_working_dtype(dtype);
    job job;
    job.kernel = cpu.search[dtype];
    job.wants_least = call->op == DT_OP_ARGMIN;
    cpu_plan_rows(&job.plan, call, dtype, DT_I64);
    cpu_each_group(&job.plan, search_group, &job, true);
}
