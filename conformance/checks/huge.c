/* `huge` cases: counts and offsets that do not fit in 32 bits. A small call runs first. The huge
 * one has the same rows, repeated or far apart, so each part of it is judged as the small one is.
 * A product may have further calls, which huge_products.c makes. */
#include "checks.h"

#include "call_text.h"
#include "dense_copy.h"
#include "dense_operands.h"
#include "examples.h"
#include "fatal.h"
#include "huge_calls.h"
#include "huge_products.h"
#include "huge_run.h"
#include "worst_call.h"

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
        keep_worst_call(huge->small, &huge->config, result);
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
    if (map_operands(context, &huge->args, result)) {
        for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
            if (slot_is_used(&huge->args, slot)) {
                fill_operand(huge, view_in_slot(&huge->args, slot), slot);
            }
        }
        if (run_huge(context, &huge->args, result)) {
            judge_parts(huge, result);
        }
    }
    unmap_operands(&huge->args);
}

static void check_rows(check_context *context, const huge_case *plan, const call_list *values,
                       outcome *result) {
    call_list small = {0};
    huge_call huge = {.plan = plan, .small = &small};
    huge.period = add_small_call(context, plan, values, &small);
    if (small_call_passes(context, &small, &huge.config, result)) {
        check_huge_call(context, &huge, result);
    }
    call_list_free(&small);
}

/* Joins the outcome of a later call to that of the case, and frees it. The case is skipped only if
 * every call is. */
static void join_outcome(outcome *result, outcome *part) {
    if (outcome_is_wrong(part) || (outcome_passes(part) && result->status == CASE_SKIPPED) ||
        (part->status == CASE_DECLARED && result->status == CASE_PASSED)) {
        outcome earlier = *result;
        *result = *part;
        *part = earlier;
    }
    bool had_skips = result->status == CASE_SKIPPED || result->skipped_calls;
    if (part->status == CASE_SKIPPED || part->skipped_calls) {
        result->machine_limit = part->machine_limit && (result->machine_limit || !had_skips);
    }
    result->checked += part->checked;
    result->skipped_calls += part->skipped_calls + (part->status == CASE_SKIPPED);
    if (part->status == CASE_SKIPPED) {
        char *reason = format("a huge call did not run: %s", part->reason);
        words_add_once(&result->unchecked, reason);
        free(reason);
    }
    for (size_t i = 0; i < part->unchecked.count; i++) {
        words_add_once(&result->unchecked, part->unchecked.items[i]);
    }
    outcome_free(part);
}

void check_huge(check_context *context, outcome *result) {
    const huge_case *plan = find_huge_case(result->id);
    call_list values = {0};
    load_values(context, result->id, &values);
    bool lacks_rows = plan->count && plan->stride > 1 && wants_dense(context->exec.backend);
    bool is_first = plan->count == 0 || lacks_rows;
    context->exec.made_dense = lacks_rows;
    if (lacks_rows && !plan->products) {
        if (backend_has_case(context, &values, result)) {
            skip_huge(result, false, copy_text(LAYOUTS_UNCHECKED));
        }
    } else if (!is_first) {
        check_rows(context, plan, &values, result);
    }
    for (huge_product which = 0; which < HUGE_PRODUCT_END && !outcome_is_wrong(result); which++) {
        if (!(plan->products >> which & 1)) {
            continue;
        }
        if (is_first) {
            check_huge_product(context, &values, which, result);
        } else {
            outcome part = {.id = copy_text(result->id), .index = result->index};
            check_huge_product(context, &values, which, &part);
            join_outcome(result, &part);
        }
        is_first = false;
    }
    if (result->status == CASE_SKIPPED) {
        result->skipped_calls = 0;
        words_free(&result->unchecked);
    }
    call_list_free(&values);
}
