/* softmax, log_softmax, logsumexp, var and the norms. Each row is worked out in long double, with
 * compensated sums, and each result is rounded once. */
#include "forms.h"
#include "long_double.h"
#include "row_walk.h"
#include "signature.h"

#include <dtcheck/compute.h>

#include <stdlib.h>

typedef struct row {
    long double *x;
    int64_t length;
    long double *weight, *bias; /* NULL where the operation has none */
    double epsilon;
} row;

/* Each leaves its results in `x`, or its one result in the first element, which always has room. */
typedef void row_function(const row *row);

typedef struct running_sum {
    long double sum, lost;
} running_sum;

static void add(running_sum *total, long double term) {
    long double sum = total->sum + term, from_term = sum - total->sum;
    if (isfinite(sum)) {
        total->lost += (total->sum - (sum - from_term)) + (term - from_term);
    }
    total->sum = sum;
}

static long double mean_of(const row *row, bool squares) {
    running_sum total = {0, 0};
    for (int64_t i = 0; i < row->length; i++) {
        add(&total, squares ? row->x[i] * row->x[i] : row->x[i]);
    }
    return (total.sum + total.lost) / (long double)row->length;
}

static void subtract(const row *row, long double amount) {
    for (int64_t i = 0; i < row->length; i++) {
        row->x[i] -= amount;
    }
}

/* The second pass removes the rounding error of a mean that is far above the spread. */
static void center(const row *row) {
    subtract(row, mean_of(row, false));
    subtract(row, mean_of(row, false));
}

/* The place of the first NaN, or else of the first greatest element. */
static int64_t peak_of(const row *row) {
    int64_t peak = 0;
    for (int64_t i = 1; i < row->length && !isnan(row->x[peak]); i++) {
        peak = row->x[i] <= row->x[peak] ? peak : i;
    }
    return peak;
}

/* Subtracts the peak from the row, and returns the sum of exp(x) over all but the peak. With its 1
 * left out, the logarithm keeps its precision when one element dominates. With `exponentiate` the
 * row is left as exp(x). The sum is NaN if the peak is not finite. */
static long double weigh_against_peak(const row *row, bool exponentiate) {
    int64_t peak = peak_of(row);
    subtract(row, row->x[peak]);
    running_sum others = {row->x[peak], 0};
    for (int64_t i = 0; i < row->length; i++) {
        long double weight = expl(row->x[i]);
        add(&others, i == peak ? 0 : weight);
        row->x[i] = exponentiate ? weight : row->x[i];
    }
    return others.sum + others.lost;
}

static void softmax(const row *row) {
    long double total = 1 + weigh_against_peak(row, true);
    for (int64_t i = 0; i < row->length; i++) {
        row->x[i] /= total;
    }
}

static void log_softmax(const row *row) {
    subtract(row, log1pl(weigh_against_peak(row, false)));
}

static void logsumexp(const row *row) {
    long double peak = row->length > 0 ? row->x[peak_of(row)] : -INFINITY;
    row->x[0] = isfinite(peak) ? peak + log1pl(weigh_against_peak(row, false)) : peak;
}

static void variance(const row *row) {
    center(row);
    row->x[0] = mean_of(row, true);
}

static void rms_norm(const row *row) {
    long double root = sqrtl(mean_of(row, true) + row->epsilon);
    for (int64_t i = 0; i < row->length; i++) {
        row->x[i] = row->x[i] / root * row->weight[i];
    }
}

static void layer_norm(const row *row) {
    center(row);
    rms_norm(row);
    for (int64_t i = 0; i < row->length; i++) {
        row->x[i] += row->bias[i];
    }
}

static row_function *const functions[DT_OP_END] = {
    [DT_OP_SOFTMAX] = softmax, [DT_OP_LOG_SOFTMAX] = log_softmax, [DT_OP_LOGSUMEXP] = logsumexp,
    [DT_OP_VAR] = variance,    [DT_OP_RMS_NORM] = rms_norm,       [DT_OP_LAYER_NORM] = layer_norm,
};

static void load_row(dt_row_walk *walk, const dt_codec *f64, long double *values) {
    dt_chunk chunk;
    for (int count; (count = dt_row_walk_load(walk, &chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            *values++ = dt_exact_to_double(dt_decode_word(chunk.part[0][i], &walk->source), f64);
        }
    }
}

static void store(const long double *values, int count, const dt_codec *target, dt_line line) {
    dt_chunk chunk;
    for (int i = 0; i < count; i++) {
        chunk.part[0][i] = dt_round(dt_exact_of_long_double(values[i]), target);
    }
    dt_chunk_store(&chunk, line, count);
}

/* Reads a weight or a bias, which has the dtype and length of a row, into `values`. */
static void load_parameter(const dt_row_walk *walk, const dt_view *view, const dt_codec *f64,
                           long double *values) {
    dt_row_walk parameter = *walk;
    dt_cursor_start(&parameter.row, 1, &view);
    load_row(&parameter, f64, values);
}

static void compute_rows(const dt_call *call, const dt_rules *rules, dt_row_walk *walk,
                         long double *room) {
    const dt_codec f64 = dt_codec_plain(DT_F64);
    const dt_codec target = dt_codec_of(call->out[0].dtype, rules, false);
    row row = {.x = room, .length = walk->length};
    for (int i = 1; i < dt_operation_of(call->op)->inputs; i++) {
        int role = dt_role_of(call->op, i);
        if (role == DT_ROLE_EPSILON) {
            row.epsilon = dt_to_double(DT_F64, call->in[i].data);
        } else {
            long double *values = room + i * row.length;
            load_parameter(walk, &call->in[i], &f64, values);
            *(role == DT_ROLE_WEIGHT ? &row.weight : &row.bias) = values;
        }
    }
    while (dt_row_walk_next(walk)) {
        load_row(walk, &f64, row.x);
        functions[call->op](&row);
        if (dt_operation_of(call->op)->form == DT_FORM_REDUCE) {
            store(row.x, 1, &target, walk->result);
            continue;
        }
        for (const long double *next = row.x; dt_cursor_next(&walk->row); next += walk->row.count) {
            store(next, walk->row.count, &target, walk->row.lines[1]);
        }
    }
}

dt_status dt_compute_rows(const dt_call *call, const dt_rules *rules, dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (dt_view_count(&call->out[0]) == 0) {
        return DT_OK;
    }
    bool is_norm = operation->form == DT_FORM_NORM;
    dt_row_walk walk;
    dt_row_walk_start(&walk, call, is_norm ? call->in[0].rank - 1 : call->axis, call->out[0].dtype,
                      rules);
    size_t arrays = is_norm ? 3 : 1; /* the row, the weight and the bias */
    long double *room = calloc((size_t)walk.length + 1, arrays * sizeof *room);
    if (!room) {
        return dt_fail(error, DT_ERROR_MEMORY, "%s: no memory for one row", dt_call_name(call));
    }
    fenv_t callers = dt_enter_default_mode();
    compute_rows(call, rules, &walk, room);
    fesetenv(&callers);
    free(room);
    return DT_OK;
}
