#include "sweep_blocks.h"

#include "backend_query.h"
#include "call_text.h"
#include "fatal.h"
#include "worst_call.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t block_length(const executor *exec) {
    return exec->backend->allocate ? 1 << 24 : 1 << 16;
}

static dt_view poisoned_vector(dt_dtype dtype, int64_t count) {
    size_t bytes = (size_t)(count * dt_size(dtype));
    size_t page = (size_t)sysconf(_SC_PAGESIZE); /* a device pins whole pages */
    void *data = aligned_alloc(page, (bytes / page + 1) * page);
    if (!data) {
        fatal("out of memory");
    }
    return dt_dense_view(memset(data, POISON, bytes), dtype, 1, &count);
}

dt_call with_new_inputs(dt_call call, int64_t count) {
    for (int i = 0; i < dt_operation_of(call.op)->inputs; i++) {
        call.in[i] = poisoned_vector(call.in[i].dtype, count);
    }
    return call;
}

dt_call new_block(const dt_call *model, int64_t count) {
    dt_call block = with_new_inputs(*model, count);
    block.out[0] = poisoned_vector(model->out[0].dtype, count);
    return block;
}

void block_free(executor *exec, dt_call *block) {
    end_repeating(exec);
    for (int i = 0; i < dt_operation_of(block->op)->inputs; i++) {
        free(block->in[i].data);
    }
    free(block->out[0].data);
}

void stop_at_block(const dt_call *block, dt_status status, const dt_error *error, outcome *result) {
    keep_failed_block(block, status);
    if (status == DT_UNSUPPORTED) {
        if (outcome_passes(result)) {
            result->status = CASE_SKIPPED;
            result->reason = copy_text(error->message);
        }
        words_take(
            &result->unchecked,
            format("the sweep stopped at a block that the backend declined: %s", error->message));
    } else if (status != DT_OK) {
        const char *bug = cause_of_bug(status);
        outcome_fail(result, bug ? bug : "error",
                     format("It gave an error on valid input. The call was %s.\n%s",
                            describe_call(block, 0).text, error->message));
    }
}

void report_fp_mode(const char *change, outcome *result) {
    if (change && result->status != CASE_FAILED) {
        outcome_fail(result, "fp_mode", format("It returned with %s.", change));
    }
}

void clear_outcome(outcome *result) {
    char *id = copy_text(result->id);
    outcome_free(result);
    result->id = id;
}
