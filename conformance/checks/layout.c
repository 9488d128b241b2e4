/* `layout` cases: known answers, at many lengths and in many kinds of view. */
#include "checks.h"

#include "block_product_calls.h"
#include "dense_operands.h"
#include "enlarged_calls.h"
#include "layout_calls.h"
#include "operand_views.h"
#include "random_bits.h"
#include "result_dtype.h"
#include "row_layouts.h"
#include "thread_counts.h"

#include <stdlib.h>

/* Adds the `values` calls that show the backend's choices, so that it must make the same ones here.
 * They borrow from `values`. */
static void add_choice_calls(call_list *list, const call_list *values) {
    for (size_t i = 0; i < values->count; i++) {
        const test_call *call = values->items[i];
        bool shows = (call->marks & rules_that_are(DT_CHOICE)) ||
                     (i == 0 && (rules_of_call(&call->args) & DT_BY(INT_MATMUL)));
        if (shows && !(call->marks & open_marks(&(rule_config){0}))) {
            add_variant(list, call);
        }
    }
}

/* Takes the calls of whole blocks, which were added later, off the end of a blocked case's range.
 * They get views and threads of their own, since many kernels decline the rest. */
static call_range take_whole_blocks(const call_list *list, call_range *packed) {
    dt_op op = list->items[0]->args.op;
    call_range taken = {packed->end, packed->end};
    while ((op == DT_OP_QUANTIZE_BLOCKED || op == DT_OP_DEQUANTIZE_BLOCKED) &&
           taken.first > packed->first && list->items[taken.first - 1]->added_later) {
        taken.first--;
    }
    packed->end = taken.first;
    return taken;
}

/* One bit count gets every layout, and the others a few. */
static void add_random_bit_layouts(check_context *context, const call_list *values,
                                   call_list *list) {
    enum { ODD_LENGTH = 259 };
    call_list sources = {0}, declined = {0};
    add_pinned_sources(&context->exec, values, &sources, &declined);
    add_pointwise_layouts(list, pointwise_source(context, &sources));
    call_range drawn = {0, list->count};
    add_operand_views(list, add_view_sources(list, drawn));
    if (context->exec.backend->set_threads) {
        add_thread_counts(list, drawn, context->exec.usual_threads);
    }
    for (size_t i = 1; i < sources.count; i++) {
        test_call *dense = add_cycle(list, sources.items[i], 100, 1, &(int64_t){ODD_LENGTH});
        dense->place_in[0] = dense->place_in[1] = dense->place_out = PLACE_AT_END;
        add_variant(list, dense)->place_in[i % 2] = i / 2 % 2 ? PLACE_REVERSED : PLACE_STEPPED;
    }
    for (size_t i = 0; i < declined.count; i++) {
        add_variant(list, declined.items[i]);
    }
    call_list_free(&declined);
    call_list_free(&sources);
}

/* The calls of release 0.1.0 come first, and as they were: its known lists are matched by them. */
static void add_layout_calls(check_context *context, const char *id, const call_list *values,
                             call_list *list) {
    if (values->items[0]->args.op == DT_OP_CAST_STOCHASTIC) {
        add_random_bit_layouts(context, values, list);
        return;
    }
    bool pointwise = dt_op_is_pointwise(values->items[0]->args.op);
    if (pointwise) {
        add_pointwise_layouts(list, pointwise_source(context, values));
    }
    call_range drawn = {0, list->count};
    load_case(context, id, list);
    call_range packed = {drawn.end, list->count};
    add_rearrangements(list, packed.first);
    if (list->count == 0) {
        abort_for_missing_calls(context);
    }
    add_choice_calls(list, values);

    size_t released = list->count;
    call_range whole_blocks = take_whole_blocks(list, &packed);
    add_operand_views(list, pointwise ? add_view_sources(list, drawn) : packed);
    add_operand_views(list, whole_blocks);
    if (context->exec.backend->set_threads) {
        add_thread_counts(list, pointwise ? drawn : packed, context->exec.usual_threads);
        if (whole_blocks.first < whole_blocks.end) {
            add_thread_counts(list, whole_blocks, context->exec.usual_threads);
        }
    }
    add_row_layouts(list, packed, values);
    add_tall_block_products(list, packed, context->exec.backend->set_threads);
    add_enlargements(list, values, true);
    for (size_t i = released; i < list->count; i++) {
        list->items[i]->added_later = true;
    }
}

/* Without its layout, a variant would repeat its source, and count as more that was checked. */
static void drop_layout_variants(call_list *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        if (call->borrows_inputs && call->borrows_expected && !call->threads && has_layout(call)) {
            test_call_free(call);
            free(call);
        } else {
            list->items[kept++] = call;
        }
    }
    list->count = kept;
}

void check_layout(check_context *context, outcome *result) {
    call_list values = {0}, list = {0};
    load_values(context, result->id, &values);
    if (backend_has_case(context, &values, result)) {
        add_layout_calls(context, result->id, &values, &list);
        if (wants_dense(context->exec.backend)) {
            drop_layout_variants(&list);
            context->exec.made_dense = true;
        }
        rule_config config = run_and_decide(context, &list, result);
        result->varies_with_threads = varies_with_threads(&list, &config);
    }
    call_list_free(&list);
    call_list_free(&values);
}
