#include "long_rows.h"

#include <math.h>

/* An error bound grows with the terms, and in f32 is a sixteenth of the result here. */
enum { MOST_BOUNDED_TERMS = 1 << 20 };

/* A sum of so many ones is exact in f32, in any order. */
enum { MOST_ONES = 1 << 23 };

static bool finds_highest(dt_op op) {
    return op == DT_OP_MAX || op == DT_OP_ARGMAX;
}

static bool finds_extreme(dt_op op) {
    return finds_highest(op) || op == DT_OP_MIN || op == DT_OP_ARGMIN;
}

static bool gives_floats(const dt_call *call) {
    return dt_is(dt_format_of(call->out[0].dtype)->part, DT_FLOATS);
}

/* Whether its error bound depends on the count of terms. */
static bool accumulates(const dt_call *call) {
    int kind = dt_operation_of(call->op)->accuracy.kind;
    return gives_floats(call) && (kind == DT_ACCURACY_SUM || kind == DT_ACCURACY_MEAN ||
                                  kind == DT_ACCURACY_PRODUCT || kind == DT_ACCURACY_ROW);
}

static bool has_exact_values(dt_op op) {
    return op != DT_OP_BLOCK_MATMUL && dt_operation_of(op)->accuracy.kind != DT_ACCURACY_ROW;
}

bool bench_has_long_rows(const dt_call *call) {
    return (finds_extreme(call->op) || (accumulates(call) && has_exact_values(call->op))) &&
           bench_terms(call) > BENCH_LONG_ROW;
}

/* Steps of 1 and -1 whose running sum stays small and ends at 0. So the total is exact in a narrow
 * result, and nearly any stretch that is left out changes it. */
static void make_steps(double *values, int64_t spacing) {
    enum { REACH = 12 };
    int64_t steps = BENCH_PERIOD / spacing / 2 * 2, sum = 0;
    for (int64_t i = 0; i < BENCH_PERIOD; i++) {
        double step = 0;
        if (i % spacing == 0 && steps > 0) {
            bool turns = sum != 0 && (sum < 0 ? -sum : sum) >= bench_least(REACH, steps);
            step = copysign(1, turns ? (double)-sum : values[i]);
            sum += (int64_t)step;
            steps--;
        }
        values[i] = step;
    }
}

void bench_make_long_row_values(const dt_call *call, double *values) {
    int scaling = call->op == DT_OP_SCALED_MATMUL ? 4 : 1; /* the most that two scales give */
    /* An odd spacing leaves a view of every second element its share. */
    int64_t spacing = (bench_terms(call) * scaling / MOST_ONES + 1) | 1;
    values[BENCH_PERIOD] = call->op == DT_OP_PROD ? 1.5 : finds_highest(call->op);
    if (dt_operation_of(call->op)->accuracy.kind == DT_ACCURACY_SUM) {
        make_steps(values, spacing);
        return;
    }
    for (int64_t i = 0; i < BENCH_PERIOD; i++) {
        values[i] = finds_extreme(call->op)  ? !finds_highest(call->op)
                    : call->op == DT_OP_PROD ? copysign(1, values[i])
                                             : i % spacing == 0 && values[i] > 0;
    }
}

int64_t bench_mark_spacing(const dt_call *call) {
    int64_t terms = bench_terms(call);
    return call->op == DT_OP_PROD ? terms / 4 + 1 : finds_extreme(call->op) ? terms : 0;
}

bool bench_accumulates_narrowly(const rule_config *config) {
    return config->rules.value[DT_RULE_ACCUMULATE] != DT_ACCUMULATE_WIDE ||
           config->rules.value[DT_RULE_ACCUMULATOR] != DT_ACCUMULATOR_EXACT;
}

dt_status bench_check_row_length(const dt_call *call, const rule_config *config, dt_error *error) {
    int64_t terms = accumulates(call) ? bench_terms(call) : 0;
    bool divides_exactly = call->op != DT_OP_MEAN || (terms & (terms - 1)) == 0;
    if (terms <= MOST_BOUNDED_TERMS || dt_format_of(call->out[0].dtype)->part == DT_F64 ||
        (has_exact_values(call->op) && divides_exactly && !bench_accumulates_narrowly(config))) {
        return DT_OK;
    }
    return dt_fail(error, DT_UNSUPPORTED,
                   "past %d terms its error bound admits wrong results; give a shorter axis",
                   MOST_BOUNDED_TERMS);
}
