#include "function_points.h"

#include "fatal.h"
#include "mismatch_groups.h"
#include "operands.h"
#include "result_dtype.h"

#include <dtcheck/function.h>
#include <stdlib.h>
#include <string.h>

static int by_key(const void *first, const void *second) {
    const point *a = first, *b = second;
    if (isnan(a->key) || isnan(b->key)) {
        return !!isnan(a->key) - !!isnan(b->key);
    }
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : !!signbit(b->key) - !!signbit(a->key);
}

void sort_points(point *items, size_t count) {
    qsort(items, count, sizeof *items, by_key);
}

void append_number(char **text, dt_dtype dtype, double value) {
    enum { LEAST_DIGITS = 6, MOST_DIGITS = 17 };
    char *digits = isnan(value) ? copy_text("NaN") : NULL;
    for (int count = LEAST_DIGITS; !digits; count++) {
        digits = format("%.*g", count, value);
        if (count < MOST_DIGITS &&
            rounded_to(dtype, strtod(digits, NULL)) != rounded_to(dtype, value)) {
            free(digits);
            digits = NULL;
        }
    }
    append(text, "%s", digits);
    free(digits);
}

/* A formula of two inputs is a smooth maximum. The other functions of two scale with the larger. */
static double key_of(const function_points *all, const double x[2]) {
    if (all->inputs == 1 || isnan(x[0]) || isnan(x[1])) {
        return isnan(x[1]) ? x[1] : x[0];
    }
    return dt_operation_of(all->op)->accuracy.kind == DT_ACCURACY_FORMULA
               ? fmax(x[0], x[1])
               : fmax(fabs(x[0]), fabs(x[1]));
}

/* With its inputs and its actual result alone. */
static point read_point(const function_points *all, element_ref at) {
    point made = {.actual = part_value(all->dtype, actual_at(at), 0)};
    for (int i = 0; i < all->inputs; i++) {
        made.x[i] = part_value(at.call->args.in[i].dtype, input_of(at, i), 0);
        made.x[i] = at.call->args.in[i].flags ? rounded_to(all->dtype, made.x[i]) : made.x[i];
    }
    return made;
}

static point measured(const function_points *all, point made, element_ref at, mark_set marks) {
    const expectation *stored = &at.call->expected[0];
    const double largest = largest_value(all->dtype);
    made.key = key_of(all, made.x);
    bool is_bounded = (marks & MARK_BOUNDED) && stored->exact;
    made.exact = is_bounded ? stored->exact[at.index]
                            : (double)dt_function_value(all->op, made.x[0], made.x[1]);
    made.expected =
        stored->values ? part_value(all->dtype, element_at(stored->values, all->dtype, at.index), 0)
                       : rounded_to(all->dtype, made.exact);
    bool is_pole = isinf(made.exact) && fabs(made.key) <= 1;
    made.overflows =
        fabs(made.exact) > largest && isfinite(made.x[0]) && isfinite(made.x[1]) && !is_pole;
    made.is_special = !is_bounded && !made.overflows;
    made.ulps = made.actual == made.exact ? 0
                : isfinite(made.exact) ? (made.actual - made.exact) / ulp_at(all->dtype, made.exact)
                                       : INFINITY;
    return made;
}

/* A `layout` case has each input hundreds of times. The slots hold ids plus one. */
typedef struct point_table {
    int32_t *slots;
    size_t mask;
} point_table;

static int32_t *find_slot(const point_table *table, const point *items, const point *wanted) {
    uint64_t words[3], other[3], hash = 0;
    memcpy(words, (double[]){wanted->x[0], wanted->x[1], wanted->actual}, sizeof words);
    for (int i = 0; i < 3; i++) {
        hash = (hash ^ words[i] ^ words[i] >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    size_t at = hash >> 32 & table->mask;
    for (; table->slots[at]; at = (at + 1) & table->mask) {
        const point *held = &items[table->slots[at] - 1];
        memcpy(other, (double[]){held->x[0], held->x[1], held->actual}, sizeof other);
        if (memcmp(words, other, sizeof words) == 0) {
            break;
        }
    }
    return &table->slots[at];
}

static int32_t add_point(function_points *all, const point_table *table, element_ref at,
                         mark_set marks) {
    point made = read_point(all, at);
    int32_t *slot = find_slot(table, all->items, &made);
    if (!*slot) {
        made.id = (int32_t)all->count;
        all->items[all->count++] = measured(all, made, at, marks);
        all->ordered += !isnan(all->items[made.id].key);
        *slot = made.id + 1;
    }
    return *slot - 1;
}

function_points collect_points(const call_list *list, const rule_config *config) {
    const test_call *first = list->items[0];
    function_points all = {.op = first->args.op,
                           .dtype = first->expected[0].dtype,
                           .inputs = operation_of(first)->inputs};
    if (!dt_op_is_function(all.op) || !has_method_faults(all.op)) {
        return all;
    }
    all.least_normal = least_normal_of(all.dtype);
    size_t places = (size_t)count_places(list);
    all.items = allocate(places + 1, sizeof(point));
    all.id_at = allocate(places + 1, sizeof(int32_t));
    point_table table = {.mask = 1};
    while (table.mask < 2 * places) {
        table.mask = 2 * table.mask + 1;
    }
    table.slots = allocate(table.mask + 1, sizeof(int32_t));
    const mark_set open = open_marks(config);
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        const mark_set *marks = call->expected[0].marks;
        int64_t count = count_places_of_call(call);
        for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
            mark_set own = marks ? marks[at.index] : 0;
            bool counts = dtype_at(at) == all.dtype && !(own & open);
            all.id_at[all.places++] = counts ? add_point(&all, &table, at, own) : -1;
        }
    }
    free(table.slots);
    sort_points(all.items, all.count);
    return all;
}

void function_points_free(function_points *all) {
    free(all->items);
    free(all->id_at);
}
