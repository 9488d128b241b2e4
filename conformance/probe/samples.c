#include "samples.h"

#include "exact_values.h"
#include "fatal.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <stdlib.h>

bool rules_of_hypothesis(const hypothesis *tried, dt_rules *rules) {
    *rules = tried->rules;
    rules->value[DT_RULE_ACCUMULATOR] = DT_ACCUMULATOR_EXACT;
    return !tried->model.block || dt_set_accumulator(rules, &tried->model, NULL) == DT_OK;
}

sample *add_sample(sample_set *set, const probe_site *site, const dot_table *table, int64_t index,
                   double small_term) {
    sample *added = allocate(1, sizeof *added);
    *added = (sample){call_of_result(site, table, index), table->results[index], small_term, false};
    set->items = grow(set->items, set->count, sizeof(sample *));
    set->items[set->count++] = added;
    return added;
}

void samples_free(sample_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        free_site_call(&set->items[i]->call);
        free(set->items[i]);
    }
    free(set->items);
    *set = (sample_set){0};
}

/* A model's running sum is f64 where the result is. So compute that result, and cast it. */
static dt_status compute_in_f64(const dt_call *call, const dt_rules *rules) {
    double wide = 0;
    dt_call widened = *call, cast = dt_call_of(DT_OP_CAST);
    widened.op = dt_op_is_product(call->op) ? DT_OP_MATMUL : call->op;
    widened.out[0].dtype = DT_F64;
    widened.out[0].data = &wide;
    cast.in[0] = widened.out[0];
    cast.out[0] = call->out[0];
    cast.dtype = call->out[0].dtype;
    dt_status status = dt_compute(&widened, rules, NULL);
    return status == DT_OK ? dt_compute(&cast, rules, NULL) : status;
}

/* Past the result's range, libraries differ in ways that have other rules. */
static bool overflows(dt_dtype dtype, double value) {
    int highest = exponents_of(dtype).highest;
    return !(fabs(value) < ldexp(2 - ldexp(1, -fraction_bits_at(dtype, highest)), highest));
}

/* Returns false if the reference refuses the call. */
static bool predict(sample *each, const dt_rules *rules, bool in_f64, double *predicted) {
    uint64_t element = 0;
    dt_view *out = &each->call.out[0];
    out->data = &element;
    dt_status status =
        in_f64 ? compute_in_f64(&each->call, rules) : dt_compute(&each->call, rules, NULL);
    out->data = NULL;
    *predicted = dt_to_double(out->dtype, &element);
    return status == DT_OK;
}

static bool reproduces(sample *each, const dt_rules *rules, bool in_f64, double tolerance) {
    const dt_view *out = &each->call.out[0];
    double predicted;
    if (!predict(each, rules, in_f64, &predicted)) {
        return false;
    }
    if (each->small_term != 0) {
        return (predicted == each->small_term) == (each->actual == each->small_term);
    }
    double allowed = each->is_error ? tolerance * fabs(each->actual) : 0;
    return predicted == each->actual || fabs(predicted - each->actual) < allowed ||
           (overflows(out->dtype, predicted) && overflows(out->dtype, each->actual));
}

static size_t count_beyond(sample_set *set, const hypothesis *tried, size_t most,
                           double tolerance) {
    dt_rules rules;
    if (!rules_of_hypothesis(tried, &rules)) {
        return most + 1;
    }
    size_t misses = 0;
    for (size_t i = 0; i < set->count && misses <= most; i++) {
        sample *each = set->items[i];
        if (!reproduces(each, &rules, tried->in_f64, tolerance)) {
            memmove(set->items + 1, set->items, i * sizeof(sample *));
            set->items[0] = each;
            misses++;
        }
    }
    return misses;
}

size_t count_misses(sample_set *set, const hypothesis *tried, size_t most) {
    return count_beyond(set, tried, most, 0);
}

size_t count_clear_misses(sample_set *set, const hypothesis *tried, size_t most) {
    return count_beyond(set, tried, most, 1.0 / 64);
}

double total_error(sample_set *set, const hypothesis *tried) {
    dt_rules rules;
    bool predicts = tried && rules_of_hypothesis(tried, &rules);
    double total = 0;
    for (size_t i = 0; i < set->count; i++) {
        double error = set->items[i]->actual;
        if (set->items[i]->is_error &&
            (!predicts || predict(set->items[i], &rules, false, &error))) {
            total += fabs(error);
        }
    }
    return total;
}
