#include "class_tally.h"

#include "block_results.h"
#include "element.h"
#include "single_element.h"

#include <dtcheck/text.h>
#include <math.h>

/* The wrong bytes of one block would all be shown alike. */
static bool share_encoded_block(element_ref a, element_ref b) {
    return a.call == b.call && a.call->args.op == DT_OP_BLOCK_QUANTIZE &&
           a.index / layout_of(a.call)->bytes == b.index / layout_of(a.call)->bytes;
}

void add_to_tally(class_tally *tally, const placed_mismatch *each) {
    double ulps = error_of(each->found);
    int kept = tally->first_count;
    if (kept < MAX_EXAMPLES &&
        !(kept && share_encoded_block(tally->first[kept - 1].found.at, each->found->at))) {
        tally->first[tally->first_count++] = keep_mismatch(each);
    }
    if (isfinite(ulps) && ulps > tally->worst_ulps) {
        tally->worst_ulps = ulps;
        tally->farthest = keep_mismatch(each);
    }
    /* A block's fault is plainest under a usual scale, and those come first. */
    bool keeps_first = converts_blocks(each->found->at.call->args.op);
    if (tally->count == 0 || (!keeps_first && ulps > error_of(&tally->worst.found))) {
        tally->worst = keep_mismatch(each);
    }
    if (each->found->at.call->enlargement && tally->enlarged_count++ == 0) {
        tally->first_enlarged = each->found->at;
    }
    tally->nans += !isfinite(ulps);
    tally->count++;
}

/* The worst, and then the first few. */
static int choose_examples(const class_tally *tally, const shown_mismatch **chosen) {
    int count = 0;
    chosen[count++] = &tally->worst;
    for (int i = 0; i < tally->first_count && count < MAX_EXAMPLES; i++) {
        if (tally->first[i].place != tally->worst.place) {
            chosen[count++] = &tally->first[i];
        }
    }
    return count;
}

bool samples_pass(const class_tally *tally, const rule_config *config) {
    /* The results of an enlarged call repeat, so a few may fit by chance. All of it must. */
    if (tally->enlarged_count) {
        return values_pass(tally->first_enlarged.call, config, NULL, NULL);
    }
    const shown_mismatch *chosen[MAX_EXAMPLES];
    for (int i = 0, count = choose_examples(tally, chosen); i < count; i++) {
        single_element alone;
        if (is_per_element(chosen[i]->found.at.call->args.op) &&
            !values_pass(isolate_element(&alone, chosen[i]->found.at), config, NULL, NULL)) {
            return false;
        }
    }
    return true;
}

fault_class class_of_tally(const class_tally *tally, const char *cause) {
    const double most_ulps = 1e18; /* so that it fits the count's type */
    fault_class fault = {.cause = copy_text(cause),
                         .wrong = tally->count,
                         .nans = tally->nans,
                         .worst_ulps = (int64_t)fmin(tally->worst_ulps, most_ulps)};
    const shown_mismatch *chosen[MAX_EXAMPLES];
    fault.examples.count = choose_examples(tally, chosen);
    for (int i = 0; i < fault.examples.count; i++) {
        fault.examples.items[i] = describe_mismatch(chosen[i]);
    }
    return fault;
}

void describe_worst(const class_tally *tally, char **explanation) {
    enum { MOST_ULPS = 9999 }; /* past this, a count of ulps says less than the values do */
    const mismatch *found = &tally->farthest.found;
    if (tally->worst_ulps == 0 || dtype_at(found->at) == DT_BOOL) {
        return;
    }
    dt_dtype dtype = dtype_at(found->at);
    if (tally->worst_ulps <= MOST_ULPS) {
        append(explanation, " The worst error is %.0f%s.", tally->worst_ulps,
               dt_is(dtype, DT_FLOATS | DT_KIND_COMPLEX) ? " ulp" : "");
    } else {
        append(explanation, " At worst it gives %s where %s is expected.",
               dt_value_text(dtype, actual_at(found->at)).text,
               dt_value_text(dtype, found->expected).text);
    }
}

static bool gives_zero_scale(const class_tally *tally) {
    const element_ref at = tally->worst.found.at;
    return at.call->args.op == DT_OP_CHOOSE_QPARAMS && at.output == 0 &&
           (classify(dtype_at(at), actual_at(at)) & IS_ZERO);
}

/* A scale of 0 is worst, since it makes every code NaN. Next is a NaN or inf in place of a number,
 * or the reverse. The sign of a zero is 0 ulps. */
static bool is_worse(const class_tally *a, const class_tally *b) {
    if (gives_zero_scale(a) != gives_zero_scale(b)) {
        return gives_zero_scale(a);
    }
    double x = error_of(&a->worst.found), y = error_of(&b->worst.found);
    return x != y ? x > y : a->count > b->count;
}

size_t order_worst_first(const class_tally *tallies, int count, const class_tally **order) {
    size_t listed = 0;
    for (const class_tally *each = tallies; each < tallies + count; each++) {
        if (each->count) {
            size_t at = listed++;
            for (; at > 0 && is_worse(each, order[at - 1]); at--) {
                order[at] = order[at - 1];
            }
            order[at] = each;
        }
    }
    return listed;
}

void add_case_examples(const class_tally *const *order, size_t count, outcome *result) {
    examples *shown = &result->examples;
    for (int round = 0; round < MAX_EXAMPLES; round++) {
        for (size_t i = 0; i < count; i++) {
            const shown_mismatch *chosen[MAX_EXAMPLES];
            result->wrong += round ? 0 : order[i]->count;
            if (round < choose_examples(order[i], chosen) && shown->count < MAX_EXAMPLES) {
                shown->items[shown->count++] = describe_mismatch(chosen[round]);
            }
        }
    }
    result->eval = count ? eval_arguments(order[0]->worst.found.at) : NULL;
}
