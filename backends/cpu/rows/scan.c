/* cumulative_sum. The running totals are f64 or u64, and each is rounded to the output once. */
#include "operations.h"
#include "plan.h"

typedef struct job {
    cpu_row_plan plan;
    cpu_row_kernel kernel;
} job;

static void scan_group(const void *context, cpu_row_block block, void *results) {
    (void)results;
    const job *job = context;
    const cpu_row_plan *plan = &job->plan;
    _Alignas(CPU_LINE) uint64_t totals[CPU_GROUP_ROWS];
    cpu_buffer in, out;
    in.operand = NULL;
    memset(totals, 0, (plan->across ? cpu_padded(block.rows) : block.rows) * sizeof *totals);
    while (block.begin + block.length < plan->length) {
        block = cpu_next_block(plan, block, plan->length);
        job->kernel(&(cpu_pass){.in = cpu_read_block(plan, CPU_X, block, &in),
                                .out = cpu_place_block(plan, block, &out),
                                .rows = block.rows,
                                .length = block.length,
                                .across = plan->across,
                                .totals = totals});
        cpu_write_block(plan, block, &out);
    }
}

void cpu_scan(const dt_call *call) {
    dt_dtype reads = call->in[0].dtype, writes = call->out[0].dtype;
    if (!cpu.scan[reads]) {
        reads = writes = dt_is(reads, DT_FLOATS) ? DT_F64 : writes;
    }
    job job;
    job.kernel = cpu.scan[reads];
    cpu_plan_rows(&job.plan, call, reads, writes);
    cpu_each_group(&job.plan, scan_group, &job, false);
}
