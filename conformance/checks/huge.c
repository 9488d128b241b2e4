/* `huge` cases: counts and offsets that do not fit in 32 bits. */
#include "checks.h"

#include "call_text.h"
#include "catalog.h"
#include "dense_copy.h"
#include "examples.h"
#include "expect.h"
#include "fatal.h"
#include "layout_calls.h"

#include <dtcheck/compute.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The inputs repeat with this period. It is prime, so an index that wraps at a power of two
 * lands on another value. */
enum { TILE = 65521 };

#define GIB 1073741824.0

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

static void skip_for_memory(outcome *result, char *reason) {
    result->status = CASE_SKIPPED;
    result->checked = 0;
    result->reason = reason;
}

/* Pages that are never written cost nothing, and read as zero. */
static bool map_view(dt_view *view, int64_t count, int64_t stride) {
    *view = dt_dense_view(NULL, view->dtype, 1, &count);
    view->strides[0] = stride;
    void *memory = mmap(NULL, (size_t)dt_view_span(view).end, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    view->data = memory == MAP_FAILED ? NULL : memory;
    return view->data;
}

static void unmap_view(const dt_view *view) {
    if (view->data) {
        munmap(view->data, (size_t)dt_view_span(view).end);
    }
}

/* The `count` elements from `first` on. */
static dt_view part_of(const dt_view *view, int64_t first, int64_t count) {
    dt_view part = *view;
    part.data = dt_view_at(view, view, first);
    part.shape[0] = view->shape[0] - first < count ? view->shape[0] - first : count;
    return part;
}

static void fill_with_tiles(const dt_view *view, const void *tile) {
    for (int64_t first = 0; first < view->shape[0]; first += TILE) {
        dt_view part = part_of(view, first, TILE);
        scatter(&part, tile);
    }
}

/* Whether it ran. If not, the outcome says why. */
static bool run_huge(check_context *context, const dt_call *call, outcome *result) {
    dt_error error;
    context->report_progress(1, 3);
    dt_status status = execute_unguarded(&context->exec, call, &error);
    context->report_progress(2, 3);
    if (status == DT_ERROR_MEMORY || status == DT_UNSUPPORTED) {
        skip_for_memory(result, copy_text(error.message));
    } else if (status != DT_OK) {
        outcome_fail(
            result, "error",
            format("It gave an error in %s.\n%s", describe_call(call, 0).text, error.message));
    }
    return status == DT_OK;
}

/* Judges the one call of `small`, which holds the part of `call` from `first` on. */
static void judge_part(const call_list *small, const rule_config *config, const dt_call *call,
                       int64_t first, outcome *result) {
    mismatch_stats stats = count_mismatches(small, config);
    if (stats.count) {
        add_examples(&stats, result);
        outcome_fail(result, "huge",
                     format("Correct in a small call, but wrong from element %" PRId64
                            " in %s with a stride of %" PRId64 ".",
                            first + stats.samples[0].at.index, describe_call(call, 0).text,
                            call->in[0].strides[0]));
    }
}

static void check_pointwise(check_context *context, const huge_case *plan, const call_list *small,
                            const rule_config *config, outcome *result) {
    test_call *tile = small->items[0];
    dt_call call = tile->args;
    int inputs = operation_of(tile)->inputs;
    bool mapped = map_view(&call.out[0], plan->count, plan->stride);
    for (int i = 0; i < inputs; i++) {
        mapped &= map_view(&call.in[i], plan->count, plan->stride);
    }
    dt_view *out = &tile->args.out[0];
    if (mapped) {
        for (int i = 0; i < inputs; i++) {
            fill_with_tiles(&call.in[i], tile->args.in[i].data);
        }
        memset(out->data, POISON, bytes_of(out));
        fill_with_tiles(&call.out[0], out->data);
    } else {
        skip_for_memory(result, copy_text("the system refuses to map this much memory"));
    }
    bool ran = mapped && run_huge(context, &call, result);
    for (int64_t first = 0; ran && first < plan->count && result->status != CASE_FAILED;
         first += TILE) {
        dt_view part = part_of(&call.out[0], first, TILE);
        for (int i = 0; i < inputs; i++) {
            tile->args.in[i].shape[0] = part.shape[0];
        }
        out->shape[0] = part.shape[0];
        gather(&part, out->data);
        judge_part(small, config, &call, first, result);
        result->checked += part.shape[0];
    }
    for (int i = 0; i <= inputs; i++) {
        unmap_view(i ? &call.in[i - 1] : &call.out[0]);
    }
}

/* Zeros, but for a few values: one each side of 2^31 and of 2^32, and the largest at the end. */
static const uint8_t planted[] = {1, 2, 4, 8, 16, 200};

static void add_planted_call(call_list *small, dt_op op) {
    const int64_t count = sizeof planted;
    test_call *made = add_call(small);
    made->args = dt_call_of(op);
    made->args.in[0] = dt_dense_view(allocate(sizeof planted, 1), DT_U8, 1, &count);
    memcpy(made->args.in[0].data, planted, sizeof planted);
    dt_prepare(&made->args, NULL, NULL);
    dt_error error;
    if (expect_values(made, &error) != DT_OK) {
        fatal("%s", error.message);
    }
}

static void check_reduction(check_context *context, const huge_case *plan, const call_list *small,
                            const rule_config *config, outcome *result) {
    const int64_t half = INT64_C(1) << 31;
    const int64_t positions[] = {
        7, half - 1, half + 1, 2 * half - 1, 2 * half + 1, plan->count - 1};
    dt_call call = small->items[0]->args;
    if (!map_view(&call.in[0], plan->count, 1)) {
        skip_for_memory(result, copy_text("the system refuses to map this much memory"));
        return;
    }
    for (size_t i = 0; i < sizeof planted; i++) {
        ((uint8_t *)call.in[0].data)[positions[i]] = planted[i];
    }
    memset(call.out[0].data, POISON, bytes_of(&call.out[0]));
    if (run_huge(context, &call, result)) {
        judge_part(small, config, &call, 0, result);
        result->checked++;
    }
    unmap_view(&call.in[0]);
}

/* With room for one more copy of the output, which a Python backend makes. */
static double bytes_needed(const huge_case *plan, const dt_call *call, bool device) {
    double each = dt_op_is_pointwise(call->op) ? 2.0 * dt_size(call->out[0].dtype) : 0;
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        each += dt_size(call->in[i].dtype);
    }
    return each * (double)plan->count * (double)(device ? plan->stride : 1) * (device ? 1.5 : 1);
}

void check_huge(check_context *context, outcome *result) {
    const huge_case *plan = find_huge_case(result->id);
    call_list values = {0}, small = {0};
    load_values(context, result->id, &values);
    bool pointwise = dt_op_is_pointwise(values.items[0]->args.op);
    int64_t kinds;
    if (pointwise) {
        add_hard_values(&small, pointwise_source(context, &values), TILE, &kinds);
    } else {
        add_planted_call(&small, values.items[0]->args.op);
    }
    rule_config config = run_and_decide(context, &small, result);

    double needed = bytes_needed(plan, &small.items[0]->args, context->exec.backend->allocate);
    bool passed = outcome_passes(result);
    if (passed && needed > bytes_available()) {
        skip_for_memory(result, format("it needs %.1f GiB of free memory", needed / GIB));
    } else if (passed) {
        (pointwise ? check_pointwise : check_reduction)(context, plan, &small, &config, result);
    }
    call_list_free(&small);
    call_list_free(&values);
}
