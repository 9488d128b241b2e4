/* cumulative_sum. The running totals are f64 or u64, and each is rounded to the output once. */
#include "operations.h"
#include "plan.h"

static void scan_group(const void *context, cpu_group *group, void *totals) {
    cpu_sweep sweep = *(const cpu_sweep *)context;
    sweep.pass.totals = totals;
    cpu_sweep_range(group, &sweep, 0, group->plan->length);
}

void cpu_scan(const dt_call *call) {
    dt_dtype reads = call->in[0].dtype, writes = call->out[0].dtype;
    cpu_row_plan plan;
    cpu_plan_rows(&plan, call);
    if (!cpu_for_rows.pass[reads][CPU_SCAN][plan.across] && dt_is(reads, DT_FLOATS)) {
        reads = writes = DT_F64;
    }
    reads = cpu_dtype_for_pass(&plan, CPU_SCAN, reads);
    const cpu_sweep sweep = {.kernel = cpu_for_rows.pass[reads][CPU_SCAN][plan.across],
                             .pass.format = cpu_format_of(reads),
                             .writes = true};
    cpu_plan_blocks(&plan, call, reads, writes);
    cpu_each_group(&plan, scan_group, &sweep, false);
}
