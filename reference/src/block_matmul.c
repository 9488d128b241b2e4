/* Packed weights by float activations: the exact sum of products, rounded once. */
#include "blocks.h"
#include "cursor.h"
#include "forms.h"
#include "total.h"

#include <stdlib.h>
#include <string.h>

enum { SPAN = 32, K_SPAN = 256, TOP_CODE = 127 };

typedef struct product {
    const dt_call *call;
    const dt_rules *rules;
    const dt_block_layout *layout;
    int64_t length;
    dt_codec weight, f32, f16, narrowed;
    bool narrows, takes_sums;
    /* Each of these has `length` elements, and with `takes_sums` two more for each SPAN: a
     * weight's constant term twice, and the activations' stored sum and their true one, negated. */
    int64_t terms;
    dt_exact *row, *columns;
} product;

/* Whether each SPAN of weights shares a minimum, or an offset of its codes. */
static bool has_one_constant(const dt_block_layout *layout) {
    return (layout->minimum_sign || layout->code_offset) &&
           (layout->sub_block ? layout->sub_block : layout->elements) == SPAN;
}

static dt_exact quotient(const product *job, dt_exact a, dt_exact b) {
    return dt_rounded(dt_exact_divide(a, b), &job->f32);
}

/* Replaces the activations by their codes times their scale. `sums` may be NULL. */
static void quantize_span(const product *job, dt_exact *x, int64_t count, dt_exact *sums) {
    const bool is_k = job->rules->value[DT_RULE_BLOCK_ACTIVATIONS] == DT_ACTIVATIONS_Q8_K;
    const dt_exact one = dt_exact_of(false, 1, 0), top = dt_exact_of(false, TOP_CODE, 0);
    dt_exact amax = dt_exact_zero(false);
    for (int64_t i = 0; i < count; i++) {
        amax = dt_exact_smaller(amax, x[i]) ? dt_exact_signed(x[i], false) : amax;
    }
    dt_exact scale = quotient(job, amax, top);
    const dt_exact factor = is_k ? quotient(job, top, amax) : quotient(job, one, scale);
    scale = is_k ? quotient(job, one, factor) : scale;
    const dt_exact stored = is_k ? scale : dt_rounded(scale, &job->f16);
    dt_exact total = dt_exact_zero(false);
    for (int64_t i = 0; i < count; i++) {
        dt_exact code = dt_rounded(dt_exact_multiply(x[i], factor), &job->f32);
        code = dt_round_to_whole(code, is_k ? DT_NEAREST_EVEN : DT_TIES_AWAY);
        code = dt_exact_is_number(code) ? code : dt_exact_zero(false);
        total = dt_exact_add(total, code, false);
        x[i] = dt_exact_multiply(code, stored);
    }
    if (sums) {
        sums[0] = dt_rounded(dt_rounded(dt_exact_multiply(total, scale), &job->f32), &job->f16);
        sums[1] = dt_exact_negate(dt_exact_multiply(total, stored));
    }
}

static void read_column(const product *job, int64_t column, dt_exact *x) {
    const dt_view one = dt_view_slice(&job->call->in[1], 1, column, 1);
    const dt_decoder decoder = dt_decoder_of(one.dtype, job->rules);
    for (int64_t k = 0; k < job->length; k += DT_CHUNK) {
        dt_decode_line(&decoder, dt_line_from(dt_line_along(&one, 0), k), x + k,
                       (int)dt_piece_length(job->length, k, DT_CHUNK));
    }
    for (int64_t k = 0; job->narrows && k < job->length; k++) {
        x[k] = dt_rounded(x[k], &job->narrowed);
    }
    const int choice = job->rules->value[DT_RULE_BLOCK_ACTIVATIONS];
    const int span = choice == DT_ACTIVATIONS_Q8_K ? K_SPAN : SPAN;
    for (int64_t k = 0; choice != DT_ACTIVATIONS_EXACT && k < job->length; k += span) {
        quantize_span(job, x + k, dt_piece_length(job->length, k, span),
                      job->takes_sums ? x + job->length + k / SPAN * 2 : NULL);
    }
}

static void read_row(const product *job, int64_t row) {
    const dt_block_layout *layout = job->layout;
    const dt_view one = dt_view_slice(&job->call->in[0], 0, row, 1);
    const dt_line line = dt_line_along(&one, 1);
    for (int64_t k = 0; k < job->length; k += layout->elements) {
        uint8_t bytes[DT_MAX_BLOCK_BYTES];
        const dt_line block = dt_line_from(line, k / layout->elements * layout->bytes);
        for (int i = 0; i < layout->bytes; i++) {
            bytes[i] = (uint8_t)*dt_line_from(block, i).data;
        }
        dt_block_fields fields;
        dt_block_unpack(layout, bytes, &fields);
        dt_decode_fields(layout, &fields, job->rules, job->row + k);
        for (dt_exact *each = job->row + k; each < job->row + k + layout->elements; each++) {
            *each = dt_rounded(*each, &job->weight);
            *each = job->narrows ? dt_rounded(*each, &job->narrowed) : *each;
        }
        if (job->takes_sums) {
            dt_exact lowest[DT_MAX_BLOCK_ELEMENTS],
                *constants = job->row + job->length + k / SPAN * 2;
            memset(fields.bits + DT_FIELD_CODES, 0, DT_MAX_BLOCK_ELEMENTS * sizeof *fields.bits);
            dt_decode_fields(layout, &fields, job->rules, lowest);
            for (int i = 0; i < layout->elements; i += SPAN, constants += 2) {
                constants[0] = constants[1] = lowest[i];
            }
        }
    }
}

static void multiply_row(const product *job, int64_t row) {
    const dt_view results = dt_view_slice(&job->call->out[0], 0, row, 1);
    const dt_codec result = dt_codec_of(DT_F32, job->rules, false);
    read_row(job, row);
    for (int64_t column = 0; column < results.shape[1]; column++) {
        const dt_exact *x = job->columns + column * job->terms;
        dt_total total;
        dt_total_start(&total, DT_F32, &result, job->rules);
        for (int64_t k = 0; k < job->terms; k += DT_CHUNK) {
            dt_total_add_products(&total, job->row + k, x + k,
                                  (int)dt_piece_length(job->terms, k, DT_CHUNK), false);
        }
        dt_word_store(DT_F32, dt_line_from(dt_line_along(&results, 1), column).data,
                      dt_round(dt_total_value(&total, 1), &result));
    }
}

dt_status dt_compute_block_matmul(const dt_call *call, const dt_rules *rules, dt_error *error) {
    const dt_dtype choices[] = {[DT_OPERANDS_EXACT] = DT_F32,
                                [DT_OPERANDS_NARROWED] = call->in[1].dtype,
                                [DT_OPERANDS_F16] = DT_F16,
                                [DT_OPERANDS_BF16] = DT_BF16};
    const dt_dtype narrowed = choices[rules->value[DT_RULE_MATMUL_OPERANDS]];
    const int64_t width = call->in[1].shape[1];
    const dt_block_layout *layout = dt_block_layout_of(call->block_format);
    const dt_rules flushing = {.value[DT_RULE_SUBNORMALS] = rules->value[DT_RULE_SUBNORMALS]};
    product job = {.call = call,
                   .layout = layout,
                   .weight = dt_codec_of(DT_F32, &flushing, false),
                   .rules = rules,
                   .length = call->in[1].shape[0],
                   .f32 = dt_codec_plain(DT_F32),
                   .f16 = dt_codec_plain(DT_F16),
                   .narrowed = dt_codec_plain(narrowed),
                   .narrows = narrowed != DT_F32,
                   .takes_sums = rules->value[DT_RULE_BLOCK_ACTIVATIONS] == DT_ACTIVATIONS_Q8_1 &&
                                 has_one_constant(layout)};
    if (dt_view_count(&call->out[0]) == 0) {
        return DT_OK;
    }
    job.terms = job.length + (job.takes_sums ? job.length / SPAN * 2 : 0);
    const dt_uint128 bytes = ((dt_uint128)job.terms * ((uint64_t)width + 1) + 1) * sizeof(dt_exact);
    job.row = bytes <= INT64_MAX ? malloc((size_t)bytes) : NULL;
    if (!job.row) {
        return dt_fail(error, DT_ERROR_MEMORY,
                       "block_matmul: no memory for the activations; use fewer columns");
    }
    job.columns = job.row + job.terms;
    for (int64_t column = 0; column < width; column++) {
        read_column(&job, column, job.columns + column * job.terms);
    }
    for (int64_t row = 0; row < call->out[0].shape[0]; row++) {
        multiply_row(&job, row);
    }
    free(job.row);
    return DT_OK;
}
