/* `scaled_matmul`, and `matmul` where the rules take the operands as they stand. Whole rows and
 * columns are decoded first, since an accumulator model does not read them in order. */
#include "accumulator_sum.h"
#include "cursor.h"
#include "fixed_product.h"
#include "forms.h"
#include "line_scales.h"
#include "total.h"

#include <stdlib.h>

enum { COLUMNS_AT_ONCE = 16, TF32_BITS = 11 };

/* How the elements of one operand become factors. */
typedef struct operand {
    dt_decoder source;
    dt_decoder format; /* in which they reach the accumulator */
    bool narrowed;     /* to `format` */
    bool cut_to_tf32;
    bool scaled_first; /* each has its scale before it is multiplied */
    dt_decoder scale;
} operand;

/* A decoded row of `a` or column of `b`. Only a model reads `factors` and `scales`. */
typedef struct line {
    dt_exact *values, *scales;
    dt_factor *factors;
} line;

typedef struct product {
    const dt_call *call;
    const dt_rules *rules;
    int64_t depth;
    int64_t span; /* of terms that share both scales */
    bool has_scales;
    operand operands[2];
    dt_adder adder;
    dt_codec result;
    line row, columns[COLUMNS_AT_ONCE];
} product;

static void finish_factor(const operand *how, const line *to, int64_t k) {
    dt_exact value = to->values[k];
    int exponent = dt_factor_of(value, &how->format).exponent;
    if (how->scaled_first) {
        value = dt_exact_multiply(value, to->scales[k]);
        exponent += to->scales[k].exponent;
        to->scales[k] = dt_exact_of(false, 1, 0);
    }
    if (how->narrowed) {
        value = dt_rounded(value, &how->format.codec);
        exponent = dt_factor_of(value, &how->format).exponent;
    }
    value.significand &= how->cut_to_tf32 ? UINT64_MAX << (64 - TF32_BITS) : UINT64_MAX;
    to->values[k] = value;
    to->factors[k] = (dt_factor){value, exponent};
}

/* Row `index` of the matrix of `a` (side 0), or that column of the matrix of `b`. */
static void load_line(const product *job, int side, char *matrix, int64_t index, const line *to) {
    if (job->depth == 0) {
        return;
    }
    const dt_view *view = &job->call->in[side];
    const operand *how = &job->operands[side];
    dt_line from = dt_line_along(view, view->rank - 1 - side);
    from.data = matrix + index * dt_line_along(view, view->rank - 2 + side).step;
    for (int64_t k = 0; k < job->depth; k += DT_CHUNK) {
        dt_decode_line(&how->source, dt_line_from(from, k), to->values + k,
                       (int)dt_piece_length(job->depth, k, DT_CHUNK));
    }
    if (job->has_scales) {
        dt_load_line_scales(job->call, side, index, &how->scale, to->scales);
    }
    for (int64_t k = 0; k < job->depth; k++) {
        finish_factor(how, to, k);
    }
}

static dt_exact dot(const product *job, const line *a, const line *b, dt_exact addend) {
    if (job->adder.model.block) {
        return dt_add_up(&job->adder, &(dt_terms){a->factors, b->factors, job->depth,
                                                  job->has_scales ? a->scales : NULL, b->scales,
                                                  job->span, addend});
    }
    dt_total total;
    dt_total_start(&total, job->call->out[0].dtype, &job->result, job->rules);
    for (int64_t k = 0; k < job->depth; k += DT_CHUNK) {
        dt_total_add_products(&total, a->values + k, b->values + k,
                              (int)dt_piece_length(job->depth, k, DT_CHUNK), false);
    }
    return dt_total_value(&total, 1);
}

static dt_exact addend_at(const dt_view *addend, int64_t index, const dt_rules *rules) {
    if (!addend) {
        return dt_exact_zero(false);
    }
    dt_decoder from = dt_decoder_of(addend->dtype, rules);
    return dt_decode_word(dt_word_load(addend->dtype, dt_view_at(addend, addend, index)), &from);
}

/* The start of an operand's matrix for one matrix of the output. */
static char *matrix_of(const dt_view *view, const dt_view *out, int64_t batch) {
    dt_view own = *view, whole = *out;
    own.rank -= 2;
    whole.rank -= 2;
    return dt_view_count(view) ? dt_view_at(&own, &whole, batch) : NULL;
}

static void multiply_matrices(const product *job, const dt_view *addend, int64_t batch) {
    const dt_view *out = &job->call->out[0];
    int64_t rows = out->shape[out->rank - 2], columns = out->shape[out->rank - 1];
    char *a = matrix_of(&job->call->in[0], out, batch),
         *b = matrix_of(&job->call->in[1], out, batch);
    for (int64_t first = 0; first < columns; first += COLUMNS_AT_ONCE) {
        int64_t count = dt_piece_length(columns, first, COLUMNS_AT_ONCE);
        for (int i = 0; i < count; i++) {
            load_line(job, 1, b, first + i, &job->columns[i]);
        }
        for (int64_t row = 0; row < rows; row++) {
            load_line(job, 0, a, row, &job->row);
            for (int i = 0; i < count; i++) {
                int64_t index = (batch * rows + row) * columns + first + i;
                dt_exact sum =
                    dot(job, &job->row, &job->columns[i], addend_at(addend, index, job->rules));
                dt_word_store(out->dtype, dt_view_at(out, out, index), dt_round(sum, &job->result));
            }
        }
    }
}

static void plan_operand(product *job, int side) {
    const dt_call *call = job->call;
    const dt_accumulator *model = &job->adder.model;
    dt_dtype own = call->in[side].dtype, narrowed = dt_narrowed_operand(call, job->rules, side);
    bool as_f16 = model->f8_as_f16 && dt_is(own, DT_KIND_SMALL_FLOAT);
    operand *how = &job->operands[side];
    how->narrowed = narrowed != DT_NO_DTYPE;
    how->source = dt_decoder_of(own, job->rules);
    how->format = dt_decoder_of(how->narrowed ? narrowed : as_f16 ? DT_F16 : own, job->rules);
    how->cut_to_tf32 = dt_builtin_twin(own) == DT_F32 &&
                       job->rules->value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_TF32;
    if (job->has_scales) {
        bool powers = call->in[2].dtype == DT_F8E8M0 && call->in[3].dtype == DT_F8E8M0;
        how->scaled_first = !model->block || powers || how->narrowed;
        how->scale = dt_decoder_of(call->in[2 + side].dtype, &dt_plain_rules);
    }
}

/* The greatest common divisor of the spans of the scales that are applied to partial sums. */
static int64_t common_span(const product *job) {
    int64_t span = job->depth;
    for (int side = 0; job->has_scales && side < 2; side++) {
        int64_t other =
            job->operands[side].scaled_first ? 0 : dt_scale_span(job->call, side, 1 - side);
        while (other) {
            int64_t rest = span % other;
            span = other;
            other = rest;
        }
    }
    return span;
}

dt_status dt_compute_real_product(const dt_call *call, const dt_view *addend, const dt_rules *rules,
                                  dt_error *error) {
    const dt_view *out = &call->out[0];
    product job = {.call = call,
                   .rules = rules,
                   .depth = call->in[0].shape[call->in[0].rank - 1],
                   .has_scales = call->op == DT_OP_SCALED_MATMUL,
                   .result = dt_codec_of(out->dtype, rules, false)};
    dt_status status = dt_adder_start(&job.adder, call, rules, error);
    if (status != DT_OK || dt_view_count(out) == 0) {
        return status;
    }
    plan_operand(&job, 0);
    plan_operand(&job, 1);
    job.span = common_span(&job);

    int64_t rows = out->shape[out->rank - 2], columns = out->shape[out->rank - 1];
    size_t lines = 1 + (size_t)dt_piece_length(columns, 0, COLUMNS_AT_ONCE);
    size_t length = (size_t)job.depth + 1;
    dt_exact *exacts = calloc(length, 2 * lines * sizeof *exacts);
    dt_factor *factors = calloc(length, lines * sizeof *factors);
    if (exacts && factors) {
        for (size_t i = 0; i < lines; i++) {
            *(i ? &job.columns[i - 1] : &job.row) =
                (line){exacts + i * length, exacts + (lines + i) * length, factors + i * length};
        }
        for (int64_t batch = 0; batch * rows * columns < dt_view_count(out); batch++) {
            multiply_matrices(&job, addend, batch);
        }
    } else {
        status = dt_fail(error, DT_ERROR_MEMORY, "%s: no memory for %zu decoded rows and columns",
                         dt_operation_of(call->op)->name, lines);
    }
    free(exacts);
    free(factors);
    return status;
}

dt_status dt_compute_scaled_matmul(const dt_call *call, const dt_rules *rules, dt_error *error) {
    return dt_compute_fixed_product(call, rules)
               ? DT_OK
               : dt_compute_real_product(call, NULL, rules, error);
}

dt_dtype dt_narrowed_operand(const dt_call *call, const dt_rules *rules, int operand) {
    if (!rules || rules->value[DT_RULE_MATMUL_OPERANDS] != DT_OPERANDS_NARROWED ||
        !dt_op_is_product(call->op)) {
        return DT_NO_DTYPE;
    }
    dt_dtype own = call->in[operand != 0].dtype, other = call->in[operand == 0].dtype;
    bool narrows = call->op == DT_OP_MATMUL
                       ? dt_is(own, DT_FLOATS) && dt_is(other, DT_FLOATS) &&
                             dt_format_of(own)->bits > dt_format_of(other)->bits
                       : dt_size(other) == 2 && dt_size(own) == 1;
    return narrows ? other : DT_NO_DTYPE;
}
