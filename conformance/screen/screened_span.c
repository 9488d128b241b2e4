#include "screened_span.h"

#include <math.h>

static point point_at(const screened_span *part, int index, int64_t weight) {
    return (point){{part->inputs.first + (uint32_t)index}, word_of(part->results[index]), weight};
}

void judge_batch(screened_span *part) {
    judge_points(part->totals, part->batch, part->batched, NULL);
    part->batched = 0;
}

static void judge(screened_span *part, int index, int64_t weight) {
    part->batch[part->batched++] = point_at(part, index, weight);
    if (part->batched == BATCH) {
        judge_batch(part);
    }
}

void judge_each(screened_span *part, int first, int end) {
    for (int index = first; index < end; index++) {
        judge(part, index, 1);
    }
}

/* Judges two results, and returns whether they count alike. */
static bool judge_ends(screened_span *part, int first, int last) {
    const point ends[] = {point_at(part, first, 1), point_at(part, last, 1)};
    judgement of[2];
    judge_batch(part);
    judge_points(part->totals, ends, 2, of);
    return of[0].passes == of[1].passes && of[0].is_measured == of[1].is_measured &&
           of[0].is_correctly_rounded == of[1].is_correctly_rounded &&
           of[0].is_not_finite == of[1].is_not_finite;
}

/* The first member of the class from `from` on, or -1. */
static int find_member(const screened_span *part, int from, result_class wanted) {
    if (from >= part->inputs.count) {
        return -1;
    }
    if (part->classes[from] == wanted) {
        return from;
    }
    const result_class *found =
        memchr(part->classes + from, wanted, (size_t)(part->inputs.count - from));
    return found ? (int)(found - part->classes) : -1;
}

/* So the intervals of wrong results are exact. */
static void single_out_ends(screened_span *part, result_class wanted) {
    int first = find_member(part, 0, wanted), last = part->inputs.count - 1;
    if (first >= 0) {
        while (part->classes[last] != wanted) {
            last--;
        }
        part->classes[first] = part->classes[last] = CLASS_CLOSE_CALL;
    }
}

/* Members from all over the span share the class's weight, as many as a diagnosis has room for. */
static void judge_class(screened_span *part, result_class wanted, bool may_be_wrong) {
    enum { MOST_MEMBERS = 32 };
    const int count = part->inputs.count;
    int left = count_in_class(part->classes, count, wanted);
    int64_t members = may_be_wrong ? 1 + left / part->totals->wrong_sample.stride : 1;
    uint32_t place = part->inputs.first;
    for (members = members < MOST_MEMBERS ? members : MOST_MEMBERS; left; members--) {
        place = (place ^ place >> 16) * 0x9e3779b1U + 1;
        int index = find_member(part, (int)(place >> 16) % count, wanted);
        int weight = (int)((left + members - 1) / members);
        judge(part, index >= 0 ? index : find_member(part, 0, wanted), weight);
        left -= weight;
    }
}

/* Toward 0 and inf, a function draws near to a constant, to x or to x / 2. Gives the slope of that
 * line if the span's values are all but on it, and else NaN. */
static double slope_of_asymptote(const screened_span *part) {
    const exact_result *ends = part->ends;
    const double near = ends[0].ulp * 0x1p-10;
    if (!is_monotonic(part->totals->op, part->inputs) || ends[0].ulp != ends[1].ulp) {
        return NAN;
    }
    double slope = fabs(ends[0].value) > 0.75 * fabs(ends[0].inputs[0]) ? 1 : 0.5;
    if (fabs(ends[0].value - slope * ends[0].inputs[0]) <= near &&
        fabs(ends[1].value - slope * ends[1].inputs[0]) <= near) {
        return slope;
    }
    return fabs(ends[0].value - ends[1].value) <= near ? 0 : NAN;
}

/* Close calls at one distance from the asymptote, whose errors only rise or only fall. */
typedef struct parallel_results {
    double offset;
    int first, inner, last, count;
} parallel_results;

/* NaN for a result that is to be judged alone. */
static double offset_of(const screened_span *part, int index, double slope) {
    double result = part->results[index];
    return result == 0 ? NAN : result - slope * input_at(part->inputs, index);
}

static void judge_parallel(screened_span *part, const parallel_results *group, double slope) {
    if (group->count == 1) {
        judge(part, group->first, 1);
    } else if (judge_ends(part, group->first, group->last) && group->count > 2) {
        judge(part, group->inner, group->count - 2);
    } else {
        for (int i = group->first + 1; group->count > 2 && i < group->last; i++) {
            if (part->classes[i] == CLASS_CLOSE_CALL &&
                offset_of(part, i, slope) == group->offset) {
                judge(part, i, 1);
            }
        }
    }
}

/* Along an asymptote, a billion errors may be all but equal to the bound, or to half an ulp. */
static void judge_close_calls(screened_span *part, double slope) {
    enum { MOST_GROUPS = 8 };
    parallel_results groups[MOST_GROUPS];
    int count = 0;
    for (int index = 0; index >= 0; index = find_member(part, index + 1, CLASS_CLOSE_CALL)) {
        double offset = offset_of(part, index, slope);
        int at = 0;
        while (at < count && groups[at].offset != offset) {
            at++;
        }
        if (at < count) {
            groups[at].inner = groups[at].count++ == 1 ? index : groups[at].inner;
            groups[at].last = index;
        } else if (count < MOST_GROUPS && isfinite(offset)) {
            groups[count++] = (parallel_results){offset, index, index, index, 1};
        } else {
            judge(part, index, 1);
        }
    }
    for (int at = 0; at < count; at++) {
        judge_parallel(part, &groups[at], slope);
    }
}

void judge_classes(screened_span *part, result_class present, result_class usual) {
    part->classes[0] = part->classes[part->inputs.count - 1] = CLASS_CLOSE_CALL;
    for (int each = 1; each < CLASS_CLOSE_CALL; each *= 2) {
        if (present & each & ~usual) {
            single_out_ends(part, (result_class)each);
        }
    }
    judge_close_calls(part, slope_of_asymptote(part));
    for (int each = 1; each < CLASS_CLOSE_CALL; each *= 2) {
        if (present & each) {
            judge_class(part, (result_class)each, each & ~usual);
        }
    }
}

void judge_by_ends(screened_span *part) {
    const int last = part->inputs.count - 1;
    if (judge_ends(part, 0, last)) {
        judge(part, last / 2, last - 1);
    } else {
        judge_each(part, 1, last);
    }
}
