/* sum, mean, max and min. */
#include "accumulator_sum.h"
#include "cast.h"
#include "cursor.h"
#include "forms.h"
#include "total.h"

#include <stdlib.h>
#include <string.h>

typedef struct reduction {
    dt_op op;
    dt_dtype work; /* of the terms */
    dt_dtype output;
    const dt_rules *rules;
    int64_t length;
    dt_cursor terms; /* of one result */
    dt_converter converter;
    dt_decoder source;
    dt_codec target;
    dt_adder adder;
    dt_factor *factors; /* under an accumulator model: room for the terms of one result */
} reduction;

/* Each of these leaves its result in the first element of the chunk. */
typedef void reducer(reduction *job, dt_chunk *chunk);

/* Loads the next stretch of terms and returns its length, or 0 after the last. */
static int next_terms(reduction *job, dt_chunk *chunk) {
    if (!dt_cursor_next(&job->terms)) {
        return 0;
    }
    dt_converter_load(&job->converter, chunk, job->terms.lines[0], job->terms.count);
    return job->terms.count;
}

static void add_integers(reduction *job, dt_chunk *chunk) {
    const dt_range terms = dt_range_of(job->work), range = dt_range_of(job->output);
    dt_int128 sum = 0;
    for (int count; (count = next_terms(job, chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            sum += dt_range_value(chunk->part[0][i], &terms);
        }
    }
    chunk->part[0][0] = job->output == DT_BOOL ? sum != 0 : dt_range_wrap((uint64_t)sum, &range);
}

static void add_exactly(reduction *job, dt_chunk *chunk) {
    const int parts = dt_part_count(job->output);
    dt_total totals[2];
    for (int p = 0; p < parts; p++) {
        dt_total_start(&totals[p], job->output, &job->target, job->rules);
    }
    for (int count; (count = next_terms(job, chunk)) > 0;) {
        for (int p = 0; p < parts && p < dt_part_count(job->work); p++) {
            dt_exact values[DT_CHUNK];
            dt_decode_words(&job->source, chunk->part[p], values, count);
            dt_total_add(&totals[p], values, count);
        }
    }
    uint64_t divisor = job->op == DT_OP_MEAN ? (uint64_t)job->length : 1;
    for (int p = 0; p < parts; p++) {
        chunk->part[p][0] = dt_round(dt_total_value(&totals[p], divisor), &job->target);
    }
}

static void add_by_model(reduction *job, dt_chunk *chunk) {
    dt_factor *next = job->factors;
    for (int count; (count = next_terms(job, chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            *next++ = dt_factor_of(dt_decode_word(chunk->part[0][i], &job->source), &job->source);
        }
    }
    dt_exact sum = dt_add_up(&job->adder, &(dt_terms){.a = job->factors, .count = job->length});
    if (job->op == DT_OP_MEAN) {
        sum = dt_exact_divide(sum, dt_exact_of(false, (uint64_t)job->length, 0));
    }
    chunk->part[0][0] = dt_round(sum, &job->target);
}

static void find_extreme(reduction *job, dt_chunk *chunk) {
    const bool greatest = job->op == DT_OP_MAX;
    dt_exact best = job->length > 0 ? dt_exact_inf(greatest) : dt_exact_zero(false);
    for (int count; (count = next_terms(job, chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            best =
                dt_exact_extreme(best, dt_decode_word(chunk->part[0][i], &job->source), greatest);
        }
    }
    chunk->part[0][0] =
        job->source.is_float ? dt_round(best, &job->target) : (uint64_t)dt_exact_truncate(best);
}

static reducer *plan_reduction(reduction *job, dt_dtype input) {
    bool adds = job->op == DT_OP_SUM || job->op == DT_OP_MEAN;
    bool inexact = dt_is(job->output, DT_FLOATS | DT_KIND_COMPLEX);
    /* Integers are added as they stand, so that their mean is rounded once. */
    job->work = adds && dt_is(input, DT_KIND_BOOL | DT_INTEGERS) ? input : job->output;
    dt_converter_step(&job->converter, input, job->work, job->rules);
    job->source = dt_decoder_of(job->work, job->rules);
    if (inexact) {
        job->target = adds ? dt_codec_of(job->output, job->rules, false)
                           : dt_codec_unrounded(job->output, job->rules);
    }
    return !adds ? find_extreme : inexact ? add_exactly : add_integers;
}

/* Splits x into the terms of its first result, and the first term of every result. */
static void split(const dt_view *x, int axis, dt_view *terms, dt_view *firsts) {
    *terms = *firsts = *x;
    if (axis == DT_NO_AXIS) {
        firsts->rank = 0;
        return;
    }
    terms->rank = 1;
    terms->shape[0] = x->shape[axis];
    terms->strides[0] = x->strides[axis];
    size_t later = (size_t)(--firsts->rank - axis) * sizeof(int64_t);
    memcpy(firsts->shape + axis, x->shape + axis + 1, later);
    memcpy(firsts->strides + axis, x->strides + axis + 1, later);
}

dt_status dt_compute_reduction(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_view terms, firsts;
    split(&call->in[0], call->axis, &terms, &firsts);
    reduction job = {.op = call->op,
                     .output = call->out[0].dtype,
                     .rules = rules,
                     .length = dt_view_count(&terms)};
    reducer *reduce = plan_reduction(&job, terms.dtype);
    dt_status status = dt_adder_start(&job.adder, call, rules, error);
    if (status != DT_OK) {
        return status;
    }
    if (job.adder.model.block) {
        reduce = add_by_model;
        if (!(job.factors = calloc((size_t)job.length + 1, sizeof *job.factors))) {
            return dt_fail(error, DT_ERROR_MEMORY, "no memory for the terms of one sum");
        }
    }
    dt_cursor_start(&job.terms, 1, (const dt_view *[]){&terms});

    dt_cursor results;
    dt_cursor_start(&results, 2, (const dt_view *[]){&call->out[0], &firsts});
    while (dt_cursor_next(&results)) {
        for (int i = 0; i < results.count; i++) {
            dt_chunk chunk;
            job.terms.lines[0].data = dt_line_from(results.lines[1], i).data;
            reduce(&job, &chunk);
            dt_chunk_store(&chunk, dt_line_from(results.lines[0], i), 1);
        }
    }
    free(job.factors);
    return DT_OK;
}
