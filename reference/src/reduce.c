/* sum, mean, prod, max, min, argmax and argmin. */
#include "accumulator_sum.h"
#include "forms.h"
#include "row_walk.h"
#include "total.h"

#include <stdlib.h>

typedef struct reduction {
    dt_op op;
    dt_dtype work; /* of the terms */
    dt_dtype output;
    const dt_rules *rules;
    dt_row_walk walk;
    dt_codec target;
    dt_adder adder;
    dt_factor *factors; /* under an accumulator model: room for the terms of one result */
} reduction;

/* Each of these leaves its result in the first element of the chunk. */
typedef void reducer(reduction *job, dt_chunk *chunk);

static void add_integers(reduction *job, dt_chunk *chunk) {
    const dt_range terms = dt_range_of(job->work), range = dt_range_of(job->output);
    dt_int128 sum = 0;
    for (int count; (count = dt_row_walk_load(&job->walk, chunk)) > 0;) {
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
    for (int count; (count = dt_row_walk_load(&job->walk, chunk)) > 0;) {
        for (int p = 0; p < parts && p < dt_part_count(job->work); p++) {
            dt_exact values[DT_CHUNK];
            dt_decode_words(&job->walk.source, chunk->part[p], values, count);
            dt_total_add(&totals[p], values, count);
        }
    }
    uint64_t divisor = job->op == DT_OP_MEAN ? (uint64_t)job->walk.length : 1;
    for (int p = 0; p < parts; p++) {
        chunk->part[p][0] = dt_round(dt_total_value(&totals[p], divisor), &job->target);
    }
}

static void add_by_model(reduction *job, dt_chunk *chunk) {
    dt_factor *next = job->factors;
    for (int count; (count = dt_row_walk_load(&job->walk, chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            *next++ = dt_factor_of(dt_decode_word(chunk->part[0][i], &job->walk.source),
                                   &job->walk.source);
        }
    }
    dt_exact sum =
        dt_add_up(&job->adder, &(dt_terms){.a = job->factors, .count = job->walk.length});
    if (job->op == DT_OP_MEAN) {
        sum = dt_exact_divide(sum, dt_exact_of(false, (uint64_t)job->walk.length, 0));
    }
    chunk->part[0][0] = dt_round(sum, &job->target);
}

static void find_extreme(reduction *job, dt_chunk *chunk) {
    const bool greatest = job->op == DT_OP_MAX;
    dt_exact best = job->walk.length > 0 ? dt_exact_inf(greatest) : dt_exact_zero(false);
    for (int count; (count = dt_row_walk_load(&job->walk, chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            best = dt_exact_extreme(best, dt_decode_word(chunk->part[0][i], &job->walk.source),
                                    greatest);
        }
    }
    chunk->part[0][0] = job->walk.source.is_float ? dt_round(best, &job->target)
                                                  : (uint64_t)dt_exact_truncate(best);
}

static void find_place_of_extreme(reduction *job, dt_chunk *chunk) {
    const bool greatest = job->op == DT_OP_ARGMAX;
    const bool skips_nan = job->rules->value[DT_RULE_ARG_NAN] == DT_ARG_NAN_SKIP;
    dt_exact best = dt_exact_nan();
    int64_t place = -1, seen = 0;
    for (int count; (count = dt_row_walk_load(&job->walk, chunk)) > 0; seen += count) {
        for (int i = 0; i < count; i++) {
            dt_exact value = dt_decode_word(chunk->part[0][i], &job->walk.source);
            value.negative &= value.kind != DT_EXACT_ZERO;
            bool is_nan = value.kind == DT_EXACT_NAN;
            if (is_nan && skips_nan) {
                continue;
            }
            bool beats = greatest ? dt_exact_below(best, value) : dt_exact_below(value, best);
            if (place < 0 || (best.kind != DT_EXACT_NAN && (is_nan || beats))) {
                best = value;
                place = seen + i;
            }
        }
    }
    chunk->part[0][0] = place < 0 ? 0 : (uint64_t)place;
}

static void multiply_integers(reduction *job, dt_chunk *chunk) {
    const dt_range range = dt_range_of(job->output);
    uint64_t product = 1;
    bool has_zero = false;
    for (int count; (count = dt_row_walk_load(&job->walk, chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            product *= chunk->part[0][i];
            has_zero |= chunk->part[0][i] == 0;
        }
    }
    chunk->part[0][0] = job->output == DT_BOOL ? !has_zero : dt_range_wrap(product, &range);
}

/* The running product has 64 bits, and its exponent is kept apart, so that it cannot overflow. */
static void multiply_floats(reduction *job, dt_chunk *chunk) {
    const bool narrow = dt_accumulates_narrow(job->output, job->rules);
    dt_exact product = dt_exact_of(false, 1, 0);
    int64_t exponent = 0;
    for (int count; (count = dt_row_walk_load(&job->walk, chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            product =
                dt_exact_multiply(product, dt_decode_word(chunk->part[0][i], &job->walk.source));
            if (narrow) {
                product = dt_rounded(product, &job->target);
            } else {
                exponent += product.exponent;
                product.exponent = 0;
            }
        }
    }
    exponent = exponent > DT_FAR_EXPONENT ? DT_FAR_EXPONENT : exponent;
    exponent = exponent < -DT_FAR_EXPONENT ? -DT_FAR_EXPONENT : exponent;
    chunk->part[0][0] = dt_round(dt_exact_scaled(product, (int)exponent), &job->target);
}

static reducer *plan_reduction(reduction *job, dt_dtype input) {
    if (job->op == DT_OP_ARGMAX || job->op == DT_OP_ARGMIN) {
        job->work = input;
        return find_place_of_extreme;
    }
    bool selects = job->op == DT_OP_MAX || job->op == DT_OP_MIN;
    bool inexact = dt_is(job->output, DT_FLOATS | DT_KIND_COMPLEX);
    /* Integers are taken as they stand, so that their mean is rounded once. */
    job->work = !selects && dt_is(input, DT_KIND_BOOL | DT_INTEGERS) ? input : job->output;
    if (inexact) {
        job->target = selects ? dt_codec_unrounded(job->output, job->rules)
                              : dt_codec_of(job->output, job->rules, false);
    }
    if (job->op == DT_OP_PROD) {
        return inexact ? multiply_floats : multiply_integers;
    }
    return selects ? find_extreme : inexact ? add_exactly : add_integers;
}

dt_status dt_compute_reduction(const dt_call *call, const dt_rules *rules, dt_error *error) {
    reduction job = {.op = call->op, .output = call->out[0].dtype, .rules = rules};
    reducer *reduce = plan_reduction(&job, call->in[0].dtype);
    dt_row_walk_start(&job.walk, call, call->axis, job.work, rules);
    dt_status status = dt_adder_start(&job.adder, call, rules, error);
    if (status != DT_OK) {
        return status;
    }
    if (job.adder.model.block) {
        reduce = add_by_model;
        if (!(job.factors = calloc((size_t)job.walk.length + 1, sizeof *job.factors))) {
            return dt_fail(error, DT_ERROR_MEMORY, "no memory for the terms of one sum");
        }
    }
    while (dt_row_walk_next(&job.walk)) {
        dt_chunk chunk;
        reduce(&job, &chunk);
        dt_chunk_store(&chunk, job.walk.result, 1);
    }
    free(job.factors);
    return DT_OK;
}
