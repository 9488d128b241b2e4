#include "input_intervals.h"

#include "fatal.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_INTERVALS = 4 };

/* Points in the order of some key, and which of them are in the class. */
typedef struct ordering {
    const point *items;
    size_t count;         /* of those whose key is not NaN */
    const bool *in_class; /* by id */
} ordering;

/* From one member to another, with the longest run of other points between them. */
typedef struct input_run {
    size_t first, last, members;
    size_t gap_start, gap;
} input_run;

typedef struct intervals {
    input_run items[MOST_INTERVALS];
    int count;
} intervals;

static bool is_member(const ordering *order, size_t index) {
    return order->in_class[order->items[index].id];
}

static input_run measure(const ordering *order, size_t from, size_t end) {
    input_run found = {0};
    for (size_t i = from; i < end; i++) {
        if (!is_member(order, i)) {
            continue;
        }
        if (!found.members++) {
            found.first = i;
        } else if (i - found.last - 1 > found.gap &&
                   order->items[i].key != order->items[found.last].key) {
            found.gap_start = found.last + 1;
            found.gap = i - found.gap_start;
        }
        found.last = i;
    }
    return found;
}

static size_t span_of(const input_run *each) {
    return each->last - each->first + 1;
}

/* Mismatches that are scattered leave gaps too, so a gap must stand out from the others. */
static bool has_clear_gap(const input_run *each) {
    enum { TIMES = 16 };
    size_t others = span_of(each) - each->members - each->gap;
    return each->gap && each->gap * each->members >= TIMES * others &&
           (each->gap * TIMES >= span_of(each) || each->gap >= others);
}

static intervals find_intervals(const ordering *order) {
    intervals found = {{measure(order, 0, order->count)}, 0};
    found.count = found.items[0].members > 0;
    while (found.count < MOST_INTERVALS) {
        input_run *widest = NULL;
        for (input_run *each = found.items; each < found.items + found.count; each++) {
            widest = has_clear_gap(each) && (!widest || each->gap > widest->gap) ? each : widest;
        }
        if (!widest) {
            break;
        }
        memmove(widest + 1, widest,
                (size_t)(found.items + found.count++ - widest) * sizeof *widest);
        widest[1] = measure(order, widest->gap_start, widest->last + 1);
        widest[0] = measure(order, widest->first, widest->gap_start);
    }
    return found;
}

/* With the points that have the same key as one of its ends. */
static size_t count_within(const ordering *order, const input_run *each) {
    size_t first = each->first, last = each->last;
    while (first > 0 && order->items[first - 1].key == order->items[first].key &&
           order->items[first].key != 0) {
        first--;
    }
    while (last + 1 < order->count && order->items[last + 1].key == order->items[last].key &&
           order->items[last].key != 0) {
        last++;
    }
    return last - first + 1;
}

/* `key` names what the points are ordered by; it is NULL for the input itself. */
static char *describe_intervals(const ordering *order, dt_dtype dtype, const char *key,
                                bool has_nan) {
    intervals found = find_intervals(order);
    char *text = NULL;
    for (int i = 0; i < found.count; i++) {
        const input_run *each = &found.items[i];
        double low = order->items[each->first].key, high = order->items[each->last].key;
        size_t within = count_within(order, each);
        append(&text, "%s", !i ? "" : i + 1 < found.count + has_nan ? ", " : ", and ");
        if (!key && low == high) {
            append(&text, "at ");
        } else {
            append(&text, each->members == within ? "on %s%zu" : "on %s%zu of the",
                   each->members == within && within > 1 ? "all " : "", each->members);
            if (each->members < within) {
                append(&text, " %zu", within);
            }
            append(&text, " input%s%s%s %s ", within > 1 ? "s" : "", key ? " with " : "",
                   key ? key : "", low == high ? "=" : "from");
        }
        append_number(&text, dtype, low);
        if (low != high) {
            append(&text, " to ");
            append_number(&text, dtype, high);
        }
    }
    if (has_nan) {
        append(&text, "%swhere an input is NaN", found.count ? ", and " : "");
    }
    return text;
}

/* The last two are for a function that has a third and a fourth input. */
static const char *const key_names[] = {"a", "b", "max(|a|, |b|)", "max(a, b)", "|a / b|",
                                        "c", "d"};
enum { KEYS_OF_PAIR = 5 };

static double key_of_pair(size_t which, const double x[DT_MAX_INPUTS]) {
    double ratio = fabs(x[0]) == fabs(x[1]) ? 1 : fabs(x[0] / x[1]);
    const double keys[] = {x[0], x[1], fmax(fabs(x[0]), fabs(x[1])), fmax(x[0], x[1]), ratio,
                           x[2], x[3]};
    return keys[which];
}

/* By the key whose intervals take in the fewest points. */
static char *describe_pairs(const function_points *all, ordering order, bool has_nan) {
    point *copy =
        memcpy(allocate(order.count + 1, sizeof(point)), all->items, order.count * sizeof(point));
    order.items = copy;
    char *best = NULL;
    size_t least = SIZE_MAX;
    for (size_t which = 0; which < KEYS_OF_PAIR + (size_t)all->inputs - 2; which++) {
        for (size_t i = 0; i < order.count; i++) {
            copy[i].key = key_of_pair(which, copy[i].x);
        }
        sort_points(copy, order.count);
        intervals found = find_intervals(&order);
        size_t within = 0;
        for (int i = 0; i < found.count; i++) {
            within += count_within(&order, &found.items[i]);
        }
        if (within < least) {
            size_t input = which < KEYS_OF_PAIR ? which == 1 : which - KEYS_OF_PAIR + 2;
            least = within;
            free(best);
            best = describe_intervals(&order, all->input_dtypes[input], key_names[which], has_nan);
        }
    }
    free(copy);
    return best;
}

static void append_result(const function_points *all, const point *each, char **text) {
    append(text, "%s(", dt_operation_of(all->op)->name);
    for (int i = 0; i < all->inputs; i++) {
        append(text, "%s", i ? ", " : "");
        append_number(text, all->input_dtypes[i], each->x[i]);
    }
    append(text, ") gives ");
    append_number(text, all->dtype, each->actual);
    append(text, " where ");
    append_number(text, all->dtype, each->expected);
    append(text, " is expected.");
}

/* Of results that have no error in ulps, that of the least input shows where the fault starts. */
static void describe_worst_point(const function_points *all, const ordering *order, char **text) {
    enum { MOST_ULPS = 9999 };
    const point *farthest = NULL, *unmeasured = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const point *each = &all->items[i];
        if (!is_member(order, i)) {
            continue;
        }
        if (isfinite(each->ulps) && !each->overflows) {
            farthest = !farthest || fabs(each->ulps) > fabs(farthest->ulps) ? each : farthest;
        } else if (!unmeasured || fabs(each->key) < fabs(unmeasured->key)) {
            unmeasured = each;
        }
    }
    if (unmeasured) {
        append(text, " At worst, ");
        append_result(all, unmeasured, text);
    }
    if (farthest) {
        double ulps = fabs(farthest->ulps);
        append(text, " The worst error%s is ", unmeasured ? " between two numbers" : "");
        append(text, ulps >= 100 && ulps <= MOST_ULPS ? "%.0f ulp: " : "%.3g ulp: ", ulps);
        append_result(all, farthest, text);
    }
}

void describe_inputs(const function_points *all, const uint8_t *classes, uint8_t which,
                     char **explanation) {
    bool *in_class = allocate(all->count + 1, sizeof *in_class);
    for (int64_t place = 0; place < all->places; place++) {
        if (classes[place] == which && all->id_at[place] >= 0) {
            in_class[all->id_at[place]] = true;
        }
    }
    const ordering order = {all->items, all->ordered, in_class};
    bool has_nan = measure(&order, all->ordered, all->count).members;
    char *where = all->inputs == 1 ? describe_intervals(&order, all->input_dtypes[0], NULL, has_nan)
                                   : describe_pairs(all, order, has_nan);
    if (where) {
        append(explanation, " It fails %s.", where);
        describe_worst_point(all, &order, explanation);
    }
    free(where);
    free(in_class);
}
