#include "method_search.h"

#include "bias_fault.h"
#include "block_faults.h"
#include "exact_faults.h"
#include "fatal.h"
#include "function_faults.h"
#include "narrow_scale_faults.h"
#include "qparams_faults.h"
#include "row_faults.h"

#include <string.h>

/* A wrong method is wrong in any place. The experiments on a row change the row, so what they say
 * of its length counts for less than its values do. */
static bool has_other_cause(const mismatch_group *group) {
    const feature_set of_place = FEATURE_BIT(UNREPEATABLE) | FEATURE_BIT(NEEDS_THREADS) |
                                 FEATURE_BIT(NEEDS_VIEW) | FEATURE_BIT(NEEDS_POSITION) |
                                 FEATURE_BIT(NEEDS_VECTOR);
    /* A short result, or one in place, may be what was there before by chance. */
    bool shows_unwritten =
        dt_size(dtype_at(group->samples[0].at)) > 2 && !(group->features & VIEW_IN_PLACE);
    return group->features & (of_place | (shows_unwritten ? FEATURE_BIT(UNWRITTEN) : 0));
}

static bool has_search_of_operation(const dt_call *call) {
    return (has_method_faults(call->op) && call->op != DT_OP_BLOCK_MATMUL) ||
           call->op == DT_OP_CHOOSE_QPARAMS || narrow_scaling_dtype(call) != DT_NO_DTYPE;
}

bool has_method_search(const dt_call *call) {
    return has_search_of_operation(call) || has_described_format(call);
}

static void search_operation(const call_list *list, const function_points *points,
                             const rule_config *config, const uint16_t *group_at,
                             mismatch_groups *groups, method_faults *faults) {
    if (dt_op_is_function(points->op)) {
        find_function_faults(points, faults);
    } else if (points->op == DT_OP_CHOOSE_QPARAMS) {
        find_qparams_faults(list, config, faults);
    } else if (narrow_scaling_dtype(&list->items[0]->args) != DT_NO_DTYPE) {
        find_narrow_scale_faults(list, config, faults);
    } else if (has_pinned_blocks(&list->items[0]->args)) {
        find_block_faults(list, config, groups, group_at, faults);
    } else if (dt_operation_of(points->op)->accuracy.kind == DT_ACCURACY_ROW) {
        find_row_faults(list, config, faults);
    } else {
        find_exact_faults(list, config, faults);
    }
}

method_faults find_method_faults(const call_list *list, const function_points *points,
                                 const rule_config *config, const uint8_t *wrong,
                                 const uint16_t *group_at, mismatch_groups *groups) {
    int64_t count = count_places(list);
    method_faults faults = {.at = allocate((size_t)count, 1)};
    for (int64_t i = 0; i < count; i++) {
        if (wrong[i]) {
            bool is_placed = has_other_cause(&groups->items[group_at[i]]);
            faults.at[i] = is_placed ? HAS_OTHER_CAUSE : UNNAMED;
        }
    }
    if (!memchr(faults.at, UNNAMED, (size_t)count)) {
        return faults;
    }
    find_bias_fault(list, config, &faults);
    if (has_search_of_operation(&list->items[0]->args) &&
        memchr(faults.at, UNNAMED, (size_t)count)) {
        search_operation(list, points, config, group_at, groups, &faults);
    }
    for (int64_t i = 0; i < count; i++) {
        mismatch_group *group = &groups->items[group_at[i]];
        if (faults.at[i] >= FIRST_METHOD_FAULT && --group->count == 0) {
            group->pattern = pattern_of_method(faults.at[i]);
        }
    }
    /* The few rows that have a NaN in their tail need no more evidence than their experiments. */
    for (size_t i = 0; faults.found[DROPPED_TAIL] && i < groups->count; i++) {
        mismatch_group *group = &groups->items[i];
        if (!group->pattern && !has_other_cause(group) &&
            (group->features & ~group->ruled_out & FEATURE_BIT(TAIL))) {
            group->pattern = pattern_of_method(DROPPED_TAIL);
        }
    }
    return faults;
}
