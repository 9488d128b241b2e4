/* `huge` cases: counts and offsets that do not fit in 32 bits. A small call runs first. The huge
 * one has the same rows, repeated or far apart, so each part of it is judged as the small one is.
 */
#include "checks.h"

#include "backend_query.h"
#include "call_text.h"
#include "dense_copy.h"
#include "examples.h"
#include "fatal.h"
#include "huge_calls.h"
#include "huge_memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct huge_call {
    const huge_case *plan;
    const call_list *small; /* one call, which passed */
    int64_t period;         /* its rows */
    rule_config config;
    dt_call args;
} huge_call;

static void skip(outcome *result, bool machine_limit, char *reason) {
    result->status = CASE_SKIPPED;
    result->checked = 0;
    result->machine_limit = machine_limit;
    result->reason = reason;
}

/* Changes the operands that grow with the rows. The period is prime or the whole count, so no other
 * operand seems to. */
static void set_rows(dt_call *call, int64_t period, int64_t rows) {
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(call, slot);
        if (slot_is_used(call, slot) && view->rank && view->shape[0] % period == 0) {
            view->shape[0] = view->shape[0] / period * rows;
        }
    }
    call->count = call->count / period * rows;
}

/* The call without its data. */
static dt_call lay_out(const huge_call *huge) {
    const huge_case *plan = huge->plan;
    dt_call call = huge->small->items[0]->args;
    set_rows(&call, huge->period, plan->count);
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(&call, slot);
        view->data = NULL;
        if (plan->stride > 1 && slot_is_used(&call, slot) && view->rank && view->shape[0] > 1) {
            view->strides[0] = plan->stride * (plan->count - 1) / (view->shape[0] - 1);
        }
    }
    return call;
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

/* The part of a huge operand that is repeat number `turn` of the small one. The last is shorter. */
static dt_view part_of(const dt_view *view, const dt_view *small, int64_t turn) {
    dt_view part = *view;
    if (view->rank) {
        int64_t first = turn * small->shape[0], left = view->shape[0] - first;
        part.data = element_at(view->data, view->dtype, first * view->strides[0]);
        part.shape[0] = left < small->shape[0] ? left : small->shape[0];
    }
    return part;
}

static int64_t count_parts(const dt_view *view, const dt_view *small) {
    return view->rank ? (view->shape[0] + small->shape[0] - 1) / small->shape[0] : 1;
}

static void fill_operand(const huge_call *huge, const dt_view *view, int slot) {
    dt_view *small = view_in_slot(&huge->small->items[0]->args, slot);
    if (slot == 0 && is_mostly_zeros(huge->plan, huge->args.op)) {
        for (int64_t i = 0; i < huge->period; i++) {
            memcpy(element_at(view->data, view->dtype, place_among_zeros(huge->plan, i)),
                   element_at(small->data, view->dtype, i), (size_t)dt_size(view->dtype));
        }
        return;
    }
    void *poison = memset(allocate(bytes_of(small), 1), POISON, bytes_of(small));
    for (int64_t turn = 0; turn < count_parts(view, small); turn++) {
        dt_view part = part_of(view, small, turn);
        scatter(&part, slot < DT_MAX_INPUTS ? small->data : poison);
    }
    free(poison);
}

static bool map_operands(huge_call *huge) {
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(&huge->args, slot);
        if (slot_is_used(&huge->args, slot)) {
            if (!map_view(view)) {
                return false;
            }
            fill_operand(huge, view, slot);
        }
    }
    return true;
}

/* Whether it ran. If not, the outcome says why. */
static bool run_huge(check_context *context, const dt_call *call, outcome *result) {
    dt_error error;
    context->report_progress(1, 3);
    dt_status status = execute_unguarded(&context->exec, call, &error);
    context->report_progress(2, 3);
    if (status == DT_ERROR_MEMORY || status == DT_UNSUPPORTED) {
        skip(result, status == DT_ERROR_MEMORY, copy_text(error.message));
    } else if (status != DT_OK) {
        outcome_fail(
            result, cause_of_bug(status) ? cause_of_bug(status) : "error",
            format("It gave an error in %s.\n%s", describe_call(call, 0).text, error.message));
    }
    return status == DT_OK;
}

/* Copies a part of the huge outputs over the small call's. Returns whether that changed them. */
static bool take_part(const huge_call *huge, int64_t turn, void *room, outcome *result) {
    test_call *small = huge->small->items[0];
    bool changed = false;
    for (int i = 0; i < operation_of(small)->outputs; i++) {
        const dt_view *out = &small->args.out[i];
        dt_view part = part_of(&huge->args.out[i], out, turn);
        gather(&part, room);
        changed = changed || memcmp(out->data, room, bytes_of(&part)) != 0;
        memcpy(out->data, room, bytes_of(&part));
        result->checked += dt_view_count(&part);
    }
    return changed;
}

/* Judges the small call, which holds the huge one's rows from `first` on. */
static bool part_passes(const huge_call *huge, int64_t first, outcome *result) {
    mismatch_stats stats = count_mismatches(huge->small, &huge->config);
    if (stats.count) {
        element_ref at = stats.samples[0].at;
        const dt_view *out = &huge->args.out[at.output];
        int64_t before = dt_view_count(out) / huge->plan->count * first;
        add_examples(&stats, result);
        outcome_fail(result, "huge",
                     format("Correct in a small call, but wrong from element %" PRId64
                            " in %s with a stride of %" PRId64 ".",
                            before + at.index, describe_call(&huge->args, 0).text,
                            huge->args.in[0].strides[0]));
    }
    return stats.count == 0;
}

static void judge_parts(const huge_call *huge, outcome *result) {
    dt_call *small = &huge->small->items[0]->args;
    void *room = allocate(bytes_of(&small->out[0]) + bytes_of(&small->out[1]), 1);
    int64_t parts = count_parts(&huge->args.out[0], &small->out[0]), turn = 0;
    for (bool passes = true; passes && turn < parts; turn++) {
        int64_t first = turn * huge->period, left = huge->plan->count - first;
        bool changed = take_part(huge, turn, room, result);
        if (left < huge->period) {
            set_rows(small, huge->period, left);
        }
        passes = !changed || part_passes(huge, first, result);
    }
    if (turn < parts) {
        words_add(&result->unchecked, "the check stopped at the first wrong part of the output");
    }
    free(room);
}

static void check_huge_call(check_context *context, huge_call *huge, outcome *result) {
    huge->args = lay_out(huge);
    double needed = bytes_needed(&huge->args, context->exec.backend->allocate);
    if (needed > bytes_available()) {
        skip(result, true, format("it needs %.1f GiB of free memory", needed / GIB));
    } else if (!map_operands(huge)) {
        skip(result, true, copy_text("the system refuses to map this much memory"));
    } else if (run_huge(context, &huge->args, result)) {
        judge_parts(huge, result);
    }
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        unmap_view(view_in_slot(&huge->args, slot));
    }
}

void check_huge(check_context *context, outcome *result) {
    call_list values = {0}, small = {0};
    load_values(context, result->id, &values);
    huge_call huge = {.plan = find_huge_case(result->id), .small = &small};
    huge.period = add_small_call(context, huge.plan, &values, &small);
    huge.config = run_and_decide(context, &small, result);
    const test_call *ran = small.items[0];
    if (outcome_passes(result) && ran->status != DT_OK) {
        skip(result, false, copy_text(ran->message));
    } else if (outcome_passes(result)) {
        check_huge_call(context, &huge, result);
    } else if (outcome_is_wrong(result)) {
        words_add(&result->unchecked, "the huge call did not run, because a small one is wrong");
    }
    call_list_free(&small);
    call_list_free(&values);
}
