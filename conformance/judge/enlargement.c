#include "enlargement.h"

#include "allowance.h"
#include "element.h"
#include "expected_values.h"
#include "neighbours.h"
#include "operands.h"
#include "single_element.h"

#include <dtcheck/compute.h>
#include <stdlib.h>
#include <string.h>

void source_product_free(source_product *source) {
    if (source) {
        free(source->call.recomputed[0]);
        free(source->results);
        free(source);
    }
}

void enlargement_free(enlargement *made) {
    if (made) {
        free(made->lines[0]);
        free(made->lines[1]);
        for (int i = 0; i < DT_MAX_INPUTS; i++) {
            free(made->inputs[i]);
        }
        free(made->row);
        free(made);
    }
}

const int32_t *lines_of_matrix(const enlargement *made, int side, int64_t matrix) {
    return made->lines[side] + (made->size.batches[side] > 1 ? matrix * made->size.lines[side] : 0);
}

/* The first element of the source's row. */
static int64_t source_row(const enlargement *made, int64_t row) {
    int64_t rows = made->size.lines[0];
    return (int64_t)lines_of_matrix(made, 0, row / rows)[row % rows] *
           made->source->call.args.out[0].shape[1];
}

element_ref source_element(element_ref at) {
    enlargement *made = at.call->enlargement;
    int64_t columns = made->size.lines[1], row = at.index / columns;
    int64_t column = lines_of_matrix(made, 1, row / made->size.lines[0])[at.index % columns];
    return (element_ref){&made->source->call, 0, source_row(made, row) + column};
}

static bool same_config(const rule_config *a, const rule_config *b) {
    return memcmp(a->rules.value, b->rules.value, sizeof a->rules.value) == 0 &&
           a->rules.default_float == b->rules.default_float && a->declared == b->declared &&
           a->optional == b->optional && a->accuracy.keys == b->accuracy.keys &&
           a->accuracy.max_ulp == b->accuracy.max_ulp &&
           a->accuracy.abs_error == b->accuracy.abs_error;
}

const void *expected_of_source(const test_call *call, const rule_config *config) {
    source_product *source = call->enlargement->source;
    dt_view *out = &source->call.args.out[0];
    if (!source->expected || out->dtype != call->args.out[0].dtype ||
        !same_config(&source->config, config)) {
        out->dtype = call->args.out[0].dtype;
        source->config = *config;
        source->expected = expected_under(&source->call, config).of[0];
        for (int64_t i = 0, count = dt_view_count(out); i < count; i++) {
            source->results[i].terms = 0;
        }
    }
    return source->expected;
}

static inline void gather_sized(char *to, const char *from, const int32_t *places, int64_t count,
                                int64_t size) {
    for (int64_t i = 0; i < count; i++) {
        memcpy(to + i * size, from + (int64_t)places[i] * size, (size_t)size);
    }
}

void gather_line(void *to, const void *from, const int32_t *places, int64_t count, int size) {
    /* Constant sizes compile to single moves. */
    switch (size) {
    case 1:
        gather_sized(to, from, places, count, 1);
        break;
    case 2:
        gather_sized(to, from, places, count, 2);
        break;
    case 4:
        gather_sized(to, from, places, count, 4);
        break;
    case 8:
        gather_sized(to, from, places, count, 8);
        break;
    default:
        gather_sized(to, from, places, count, 16);
    }
}

void gather_output_row(const test_call *call, int64_t row, const void *small, void *to) {
    const enlargement *made = call->enlargement;
    dt_dtype dtype = call->args.out[0].dtype;
    gather_line(to, element_at(small, dtype, source_row(made, row)),
                lines_of_matrix(made, 1, row / made->size.lines[0]), made->size.lines[1],
                dt_size(dtype));
}

/* The product of the one row and column of `at`, into `result`. */
static dt_call one_result(element_ref at, const void *result) {
    dt_call args = at.call->args;
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        terms line = terms_of(at, i);
        int along = 1 - i % 2;
        dt_view *in = &args.in[i];
        *in = dt_dense_view((void *)line.first, line.dtype, 2, (const int64_t[]){1, 1});
        in->shape[along] = line.count;
        in->strides[along] = line.stride;
    }
    args.out[0] = dt_dense_view((void *)result, dtype_at(at), 2, (const int64_t[]){1, 1});
    return args;
}

/* Judges the actual value of `at` by the terms of `summed`, which is either it or its source. */
static bool judge_alone(element_ref at, element_ref summed, const void *expected,
                        const rule_config *config) {
    test_call alone = {.args = one_result(summed, actual_at(at)),
                       .expected = {expectation_at(source_element(at))}};
    alone.args.out[0].dtype = dtype_at(at);
    return difference_is_allowed((element_ref){&alone, 0, 0}, expected, config) ||
           (uses_own_generator(&alone.args, config) &&
            only_result_is_neighbour(&alone.args, &config->rules));
}

/* A finite term may overflow as it is narrowed, and the zero that it meets between the source's
 * terms then gives NaN. */
static bool is_nan_of_narrowing(element_ref at, const rule_config *config) {
    if (at.call->args.op != DT_OP_MATMUL || !config->rules.value[DT_RULE_MATMUL_OPERANDS] ||
        !(classify(dtype_at(at), actual_at(at)) & IS_NAN)) {
        return false;
    }
    uint64_t result[2];
    dt_call args = one_result(at, result);
    return dt_compute(&args, &config->rules, NULL) == DT_OK &&
           (classify(dtype_at(at), result) & IS_NAN);
}

bool enlarged_difference_is_allowed(element_ref at, const void *expected) {
    const source_product *source = at.call->enlargement->source;
    if (is_nan_of_narrowing(at, &source->config)) {
        return true;
    }
    element_ref small = source_element(at);
    /* The zeros between the terms of a longer sum matter only to a model, whose steps they part. */
    element_ref summed = source->config.rules.value[DT_RULE_ACCUMULATOR] ? at : small;
    const dt_view *a = &summed.call->args.in[0];
    source_result *known = &source->results[small.index];
    size_t size = (size_t)dt_size(dtype_at(at));
    if (known->terms != a->shape[a->rank - 1] || memcmp(known->actual, actual_at(at), size) != 0) {
        memcpy(known->actual, actual_at(at), size);
        known->terms = a->shape[a->rank - 1];
        known->is_allowed = judge_alone(at, summed, expected, &source->config);
    }
    return known->is_allowed;
}
