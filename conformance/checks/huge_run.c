#include "huge_run.h"

#include "backend_query.h"
#include "call_text.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define GIB 0x1p30

static double number_in(const char *path, const char *pattern) {
    double number = INFINITY;
    char line[256];
    FILE *stream = fopen(path, "r");
    while (stream && fgets(line, sizeof line, stream) && sscanf(line, pattern, &number) != 1) {
    }
    if (stream) {
        fclose(stream);
    }
    return number;
}

static double bytes_available(void) {
    const char *limit = getenv("DTCHECK_MEMORY_GIB");
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double system = number_in("/proc/meminfo", "MemAvailable: %lf") * 1024;
    double container = number_in("/sys/fs/cgroup/memory.max", "%lf");
    return fmin(fmin(isfinite(system) ? system : installed / 2, container),
                limit ? strtod(limit, NULL) * GIB : INFINITY);
}

/* With room for one more copy of the outputs, which a Python backend makes. A device also holds the
 * gaps of a view. */
static double bytes_needed(dt_call *call, bool device) {
    double bytes = 0;
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        const dt_view *view = view_in_slot(call, slot);
        if (slot_is_used(call, slot)) {
            double size = device ? 1.5 * (double)dt_view_span(view).end : (double)bytes_of(view);
            bytes += slot < DT_MAX_INPUTS ? size : 2 * size;
        }
    }
    return bytes;
}

void skip_huge(outcome *result, bool machine_limit, char *reason) {
    result->status = CASE_SKIPPED;
    result->checked = 0;
    result->machine_limit = machine_limit;
    result->reason = reason;
}

bool small_call_passes(check_context *context, const call_list *small, rule_config *config,
                       outcome *result) {
    *config = run_and_decide(context, small, result);
    const test_call *ran = small->items[0];
    if (outcome_passes(result) && ran->status != DT_OK) {
        skip_huge(result, false, copy_text(ran->message));
    } else if (outcome_is_wrong(result)) {
        words_add(&result->unchecked, "the huge call did not run, because a small one is wrong");
    }
    return outcome_passes(result);
}

bool map_operands(const check_context *context, dt_call *call, outcome *result) {
    double needed = bytes_needed(call, context->exec.backend->allocate);
    if (needed > bytes_available()) {
        skip_huge(result, true, format("it needs %.1f GiB of free memory", needed / GIB));
        return false;
    }
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(call, slot);
        void *memory = slot_is_used(call, slot)
                           ? mmap(NULL, (size_t)dt_view_span(view).end, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                           : NULL;
        if (memory == MAP_FAILED) {
            skip_huge(result, true, copy_text("the system refuses to map this much memory"));
            return false;
        }
        view->data = memory;
    }
    return true;
}

void unmap_operands(dt_call *call) {
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(call, slot);
        if (view->data) {
            munmap(view->data, (size_t)dt_view_span(view).end);
            view->data = NULL;
        }
    }
}

bool run_huge(check_context *context, const dt_call *call, outcome *result) {
    dt_error error;
    context->report_progress(1, 3);
    dt_status status = execute_unguarded(&context->exec, call, &error);
    context->report_progress(2, 3);
    if (status == DT_ERROR_MEMORY || status == DT_UNSUPPORTED) {
        skip_huge(result, status == DT_ERROR_MEMORY, copy_text(error.message));
    } else if (status != DT_OK) {
        outcome_fail(
            result, cause_of_bug(status) ? cause_of_bug(status) : "error",
            format("It gave an error in %s.\n%s", describe_call(call, 0).text, error.message));
    }
    return status == DT_OK;
}
