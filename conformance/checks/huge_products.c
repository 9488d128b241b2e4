#include "huge_products.h"

#include "call_text.h"
#include "dense_operands.h"
#include "enlarged_calls.h"
#include "examples.h"
#include "huge_run.h"
#include "views.h"
#include "worst_call.h"

#include <inttypes.h>
#include <string.h>

enum { FEW_TERMS = 16, MANY_TERMS = 256, SIDE_PAST_2_32 = (1 << 16) + 16 };

static const struct {
    int64_t least_source_terms;
    product_size size;
} products[HUGE_PRODUCT_END] = {
    [SPLIT_K] = {MANY_TERMS, {{2048, 2048}, .terms = 12288}},
    [SPLIT_K_TRANSPOSED] = {MANY_TERMS, {{2048, 2048}, 12288, .transposed = {false, true}}},
    [VECTOR_BY_MATRIX] = {MANY_TERMS, {{1, 4096}, 4096, .transposed = {false, true}}},
    [MATRIX_BY_VECTOR] = {MANY_TERMS, {{4096, 1}, .terms = 4096}},
    [BATCH_PAST_2_32] = {FEW_TERMS, {{256, 256}, FEW_TERMS, {65537, 65537}, .transposed = {true}}},
    [MATRIX_PAST_2_32] = {FEW_TERMS, {{SIDE_PAST_2_32, SIDE_PAST_2_32}, .terms = FEW_TERMS}},
};

/* The first product that has many sizes, and the fewest terms of those that have enough. */
static test_call *find_source(const call_list *values, int64_t terms) {
    test_call *best = NULL;
    for (size_t i = 0; i < values->count; i++) {
        test_call *call = values->items[i];
        int64_t own = call->size_count > 1 ? call->args.in[0].shape[1] : 0;
        best = own >= terms && (!best || own < best->args.in[0].shape[1]) ? call : best;
    }
    return best;
}

static bool keep_first(const mismatch *found, void *context) {
    mismatch_stats *stats = context;
    stats->count = stats->sample_count = 1;
    stats->samples[0] = *found;
    return false;
}

static void judge_output(test_call *call, const rule_config *config, outcome *result) {
    mismatch_stats stats = {0};
    values_pass(call, config, keep_first, &stats);
    int64_t index = stats.samples[0].at.index;
    result->checked += stats.count ? index + 1 : dt_view_count(&call->args.out[0]);
    if (stats.count) {
        add_examples(&stats, result);
        keep_wrong_product(&stats.samples[0]);
        outcome_fail(result, "huge",
                     format("Correct in a small call, but wrong from element %" PRId64 " in %s.",
                            index, describe_call(&call->args, call->views).text));
        words_add(&result->unchecked, "the check stopped at the first wrong part of the output");
    }
}

static void check_size(check_context *context, test_call *source, const product_size *size,
                       dt_dtype dtype, const rule_config *config, outcome *result) {
    call_list list = {0};
    test_call *call = add_enlarged_shapes(&list, source, size);
    call->args.out[0].dtype = dtype;
    for (int side = 0; side < 2; side++) {
        call->args.in[side] = with_placement(&call->args.in[side], call->place_in[side]);
    }
    if (map_operands(context, &call->args, result)) {
        call->views = describe_views(&call->args);
        for (int i = 0; i < operation_of(call)->inputs; i++) {
            fill_enlarged(call, i);
        }
        memset(call->args.out[0].data, POISON, bytes_of(&call->args.out[0]));
        if (run_huge(context, &call->args, result)) {
            judge_output(call, config, result);
        }
    }
    unmap_operands(&call->args);
    call_list_free(&list);
}

void check_huge_product(check_context *context, const call_list *values, huge_product which,
                        outcome *result) {
    product_size size = products[which].size;
    for (int side = 0; side < 2 && wants_dense(context->exec.backend); side++) {
        context->exec.made_dense |= size.transposed[side];
        size.transposed[side] = false;
    }
    test_call *source = find_source(values, products[which].least_source_terms);
    if (source && source->args.in[0].shape[1] > size.terms) {
        size.terms = source->args.in[0].shape[1];
    }
    if (!source || !can_enlarge(source, &size)) {
        skip_huge(result, false, copy_text("the pack is too old for this product; make a new one"));
        return;
    }
    call_list small = {0};
    product_size unchanged = size_of_source(source, &size);
    const test_call *ran = add_enlarged(&small, source, &unchanged);
    rule_config config;
    if (small_call_passes(context, &small, &config, result)) {
        for (; size.turn < count_turns(source, &size) && outcome_passes(result); size.turn++) {
            check_size(context, source, &size, ran->args.out[0].dtype, &config, result);
        }
    }
    call_list_free(&small);
}
