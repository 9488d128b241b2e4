#include "row_samples.h"

#include "fatal.h"
#include "mismatch_groups.h"
#include "operands.h"
#include "result_dtype.h"

#include <math.h>
#include <stdlib.h>

static double *read_parameter(const dt_call *args, int role, int64_t length, double otherwise) {
    int input = dt_input_with_role(args->op, role);
    double *values = allocate((size_t)length, sizeof *values);
    for (int64_t i = 0; i < length; i++) {
        const dt_view *in = &args->in[input < 0 ? 0 : input];
        values[i] =
            input < 0 ? otherwise : part_value(in->dtype, element_at(in->data, in->dtype, i), 0);
    }
    return values;
}

static void measure_row(dt_op op, row_sample *row) {
    row->greatest = -INFINITY;
    for (int64_t i = 0; i < row->length; i++) {
        row->greatest = fmax(row->greatest, row->x[i]);
        row->has_mask |= row->x[i] == -INFINITY;
    }
    for (int64_t i = 0; i < row->length && !takes_exp(op) && op != DT_OP_RMS_NORM; i++) {
        row->mean += row->x[i];
    }
    row->mean /= row->length;
    for (int64_t i = 0; i < row->length && !takes_exp(op); i++) {
        row->variance += (row->x[i] - row->mean) * (row->x[i] - row->mean) / row->length;
    }
}

static row_result result_at(element_ref at, int64_t start) {
    const expectation *stored = &at.call->expected[0];
    bool is_bounded = stored->marks && (stored->marks[at.index] & MARK_BOUNDED) && stored->exact;
    const void *expected = element_at(stored->values, stored->dtype, at.index);
    return (row_result){
        is_bounded ? stored->exact[at.index] : part_value(stored->dtype, expected, 0),
        part_value(stored->dtype, actual_at(at), 0),
        is_bounded ? stored->bounds[DT_ACCUMULATE_WIDE][at.index] : 0, start + at.index};
}

/* `first` is the row's first result, and `start` the place of its call. */
static void add_row(row_search *search, element_ref first, int64_t start) {
    const dt_call *args = &first.call->args;
    terms all = row_of(first);
    row_sample row = {.length = all.count, .count = results_per_row(first.call)};
    row.x = allocate((size_t)row.length, sizeof *row.x);
    bool is_usable = row.length > 0;
    for (int64_t i = 0; i < row.length; i++) {
        row.x[i] = term_value(&all, i, 0);
        is_usable &= isfinite(row.x[i]) || (row.x[i] == -INFINITY && takes_exp(args->op));
    }
    if (!is_usable) {
        free(row.x);
        return;
    }
    row.weight = read_parameter(args, DT_ROLE_WEIGHT, row.count, 1);
    row.bias = read_parameter(args, DT_ROLE_BIAS, row.count, 0);
    int epsilon = dt_input_with_role(args->op, DT_ROLE_EPSILON);
    row.epsilon = epsilon < 0 ? 0 : part_value(args->in[epsilon].dtype, args->in[epsilon].data, 0);
    row.results = allocate((size_t)row.count, sizeof *row.results);
    for (int64_t i = 0; i < row.count; i++) {
        row.results[i] = result_at(result_in_row(first, i), start);
    }
    measure_row(args->op, &row);
    search->rows = grow(search->rows, search->count, sizeof *search->rows);
    search->rows[search->count++] = row;
}

row_search collect_rows(const call_list *list, const rule_config *config, method_faults *faults) {
    row_search search = {.op = list->items[0]->args.op,
                         .dtype = list->items[0]->expected[0].dtype,
                         .faults = faults};
    const mark_set open = open_marks(config);
    int64_t start = 0;
    for (size_t i = 0; i < list->count; start += count_places_of_call(list->items[i++])) {
        test_call *call = list->items[i];
        const mark_set *marks = call->expected[0].marks;
        int64_t count = call->args.out[0].dtype == search.dtype ? count_places_of_call(call) : 0;
        for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
            if (place_in_row(at) == 0 && !(marks && (marks[at.index] & open))) {
                add_row(&search, at, start);
            }
        }
    }
    return search;
}

void row_search_free(row_search *search) {
    EACH_ROW(row, search) {
        free(row->x);
        free(row->weight);
        free(row->bias);
        free(row->results);
    }
    free(search->rows);
}

method_fault fault_of_row(const row_search *search, const row_sample *row) {
    method_fault found = NO_MISMATCH;
    for (int64_t i = 0; i < row->count && found != UNNAMED; i++) {
        method_fault own = search->faults->at[row->results[i].place];
        found = own == NO_MISMATCH ? found : own;
    }
    return found;
}

void name_row(const row_search *search, const row_sample *row, method_fault fault) {
    for (int64_t i = 0; i < row->count; i++) {
        name_place(search->faults, row->results[i].place, fault);
    }
}
