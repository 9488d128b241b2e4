#include "function_points.h"

#include "fatal.h"
#include "mismatch_groups.h"
#include "operands.h"
#include "own_results.h"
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
    dtype = dt_is(dtype, DT_FLOATS) ? dtype : DT_F64;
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

/* A formula of two inputs is a smooth maximum. The other functions scale with the largest input. */
static double key_of(const function_points *all, const double *x) {
    bool is_formula = dt_operation_of(all->like)->accuracy.kind == DT_ACCURACY_FORMULA;
    double key = x[0];
    for (int i = 1; i < all->inputs && !isnan(key); i++) {
        key = isnan(x[i]) ? x[i] : is_formula ? fmax(key, x[i]) : fmax(fabs(key), fabs(x[i]));
    }
    return key;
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
    made.exact = is_bounded || (all->op == DT_OP_OWN && stored->exact)
                     ? stored->exact[at.index]
                     : (double)function_value(all->op, made.x);
    if (all->op == DT_OP_OWN) {
        /* The reference's own error is no evidence about the kernel. */
        double read[DT_MAX_INPUTS];
        own_value given = own_value_at(at, NULL, read);
        made.exact = fabs(made.actual - made.exact) <= given.doubt ? made.actual : made.exact;
    }
    made.expected =
        stored->values ? part_value(all->dtype, element_at(stored->values, all->dtype, at.index), 0)
                       : rounded_to(all->dtype, made.exact);
    bool is_pole = isinf(made.exact) && fabs(made.key) <= 1;
    made.overflows = fabs(made.exact) > largest && !is_pole;
    for (int i = 0; i < all->inputs; i++) {
        made.overflows = made.overflows && isfinite(made.x[i]);
    }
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

enum { POINT_WORDS = DT_MAX_INPUTS + 1 };

static void words_of(const point *each, uint64_t words[POINT_WORDS]) {
    memcpy(words, each->x, sizeof each->x);
    memcpy(&words[DT_MAX_INPUTS], &each->actual, sizeof each->actual);
}

static int32_t *find_slot(const point_table *table, const point *items, const point *wanted) {
    uint64_t words[POINT_WORDS], other[POINT_WORDS], hash = 0;
    words_of(wanted, words);
    for (int i = 0; i < POINT_WORDS; i++) {
        hash = (hash ^ words[i] ^ words[i] >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    size_t at = hash >> 32 & table->mask;
    for (; table->slots[at]; at = (at + 1) & table->mask) {
        words_of(&items[table->slots[at] - 1], other);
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

/* The causes that need to know a function, such as `gelu_form`, also serve the user's copy of it.
 */
static dt_op find_builtin_twin(void) {
    static const double samples[][DT_MAX_INPUTS] = {
        {0.3, 1.7}, {-0.7, 0.4}, {1.9, -0.6}, {2.6, 2.1}};
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        bool agrees =
            dt_op_is_function(op) && dt_operation_of(op)->inputs == dt_own_operation.inputs;
        for (size_t i = 0; agrees && i < sizeof samples / sizeof *samples; i++) {
            long double own = function_value(DT_OP_OWN, samples[i]);
            long double value = function_value(op, samples[i]);
            agrees = isnan(value) ? isnan(own) : fabsl(own - value) <= fabsl(value) * 0x1p-30;
        }
        if (agrees) {
            return op;
        }
    }
    return DT_OP_OWN;
}

function_points collect_points(const call_list *list, const rule_config *config) {
    const test_call *first = list->items[0];
    function_points all = {.op = first->args.op,
                           .like = first->args.op,
                           .dtype = first->expected[0].dtype,
                           .inputs = operation_of(first)->inputs};
    if (!dt_op_is_function(all.op) || !has_method_faults(all.op)) {
        return all;
    }
    all.like = all.op == DT_OP_OWN ? find_builtin_twin() : all.op;
    for (int i = 0; i < all.inputs; i++) {
        all.input_dtypes[i] = all.op == DT_OP_OWN ? first->args.in[i].dtype : all.dtype;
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

void fetch_moved_values(const function_points *all, input_mover *move, const void *context) {
    if (all->op != DT_OP_OWN) {
        return;
    }
    double *rows = allocate(all->count + 1, sizeof all->items->x);
    int64_t count = 0;
    for (const point *each = all->items; each < all->items + all->count; each++) {
        count += move(context, each, &rows[count * all->inputs]);
    }
    fetch_own_guesses(rows, count);
    free(rows);
}

void function_points_free(function_points *all) {
    free(all->items);
    free(all->id_at);
}
