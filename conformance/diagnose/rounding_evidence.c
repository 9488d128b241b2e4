#include "rounding_evidence.h"

#include "element.h"
#include "method_faults.h"
#include "qparams_faults.h"

#include <math.h>

enum { TOWARD_ZERO, UP, DOWN, DIRECTIONS };

/* Of the results that a direction would round the other way from the nearest number; and of the
 * others, which a bias of half an ulp or more moves as well. */
typedef struct direction_count {
    double differing, following;
    double agreeing, staying;
} direction_count;

static void count_directions(test_call *call, direction_count counts[DIRECTIONS]) {
    const expectation *stored = &call->expected[0];
    bool has_bounds = call->status == DT_OK && stored->marks && stored->exact &&
                      call->args.out[0].dtype == stored->dtype;
    int64_t count = has_bounds ? dt_view_count(&call->args.out[0]) : 0;
    for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
        double exact = stored->exact[at.index];
        double nearest =
            part_value(stored->dtype, element_at(stored->values, stored->dtype, at.index), 0);
        if (!(stored->marks[at.index] & MARK_BOUNDED) || !isfinite(nearest) || nearest == exact) {
            continue;
        }
        /* A kernel that works in f32 cannot tell the side of a result that is nearly exact. */
        double ulp = ulp_at(stored->dtype, exact);
        if (fabs(nearest - exact) < ulp / 16) {
            continue;
        }
        double other = nearest + copysign(ulp, exact - nearest);
        double actual = part_value(stored->dtype, actual_at(at), 0);
        const bool differs[DIRECTIONS] = {fabs(other) < fabs(nearest), other > nearest,
                                          other < nearest};
        for (int i = 0; i < DIRECTIONS; i++) {
            counts[i].differing += differs[i];
            counts[i].following += differs[i] && actual == other;
            counts[i].agreeing += !differs[i];
            counts[i].staying += !differs[i] && actual == nearest;
        }
    }
}

rule_set rules_without_evidence(const call_list *list) {
    if (list->items[0]->args.op == DT_OP_CHOOSE_QPARAMS) {
        return has_scale_floor(list) ? DT_BY(SUBNORMALS) : 0;
    }
    if (!is_function_or_row(list->items[0]->args.op)) {
        return 0;
    }
    direction_count counts[DIRECTIONS] = {{0}};
    for (size_t i = 0; i < list->count; i++) {
        count_directions(list->items[i], counts);
    }
    bool is_directed = false;
    for (int i = 0; i < DIRECTIONS; i++) {
        is_directed |= counts[i].following > 0.75 * counts[i].differing &&
                       counts[i].staying >= 0.75 * counts[i].agreeing;
    }
    return DT_BY(CAST_VIA) | (is_directed ? 0 : DT_BY(ROUNDING));
}
