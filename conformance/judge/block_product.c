#include "block_product.h"

#include "allowance.h"
#include "block_activations.h"
#include "block_weights.h"
#include "element.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every column of the activations, prepared in one way. */
typedef struct variant {
    activation_scheme scheme;
    dt_dtype narrowed;
    activation_column *columns; /* NULL until they are needed */
    estimate *room;
} variant;

typedef struct product {
    const dt_call *args;
    const dt_rules *rules;
    int64_t length, width;
    int64_t row_read;
    weight_row row;
    variant variants[2 * MOST_SCHEMES];
    int variant_count;
} product;

typedef struct prediction {
    enum { NOT_FINITE, ANY, PINNED, BOUNDED } kind;
    double value, bound;
} prediction;

static product product_of(const dt_call *args, const dt_rules *rules) {
    product made = {args, rules, args->in[1].shape[0], args->in[1].shape[1], .row_read = -1};
    activation_scheme schemes[MOST_SCHEMES];
    const int count = schemes_of_choice(rules->value[DT_RULE_BLOCK_ACTIVATIONS], schemes);
    const dt_dtype narrowed = narrowed_block_dtype(args, rules);
    for (int i = 0; i < count; i++) {
        if (narrowed && narrowed != args->in[1].dtype) {
            made.variants[made.variant_count++] = (variant){schemes[i], .narrowed = narrowed};
        }
        made.variants[made.variant_count++] = (variant){.scheme = schemes[i]};
    }
    return made;
}

static void product_free(product *work) {
    free(work->row.items);
    for (size_t i = 0; i < sizeof work->variants / sizeof *work->variants; i++) {
        free(work->variants[i].columns);
        free(work->variants[i].room);
    }
}

static bool read_row(product *work, int64_t row) {
    if (!work->row.items) {
        work->row.items = malloc((size_t)(work->length + 1) * sizeof(weight));
    }
    if (work->row.items && work->row_read != row) {
        read_weight_row(work->args, row, work->rules, &work->row);
        work->row_read = row;
    }
    return work->row_read == row;
}

/* NULL without memory. */
static const activation_column *read_column(product *work, variant *how, int64_t column) {
    const int64_t each = work->length + work->length / SUM_SPAN;
    if (!how->columns && !how->room) {
        how->columns = calloc((size_t)work->width, sizeof *how->columns);
        how->room = malloc((size_t)(work->width * each + 1) * sizeof *how->room);
    }
    activation_column *found = how->columns && how->room ? &how->columns[column] : NULL;
    if (found && !found->items) {
        found->items = how->room + column * each;
        found->shifts = found->items + work->length;
        read_activation_column(work->args, column, how->scheme, how->narrowed, work->rules, found);
    }
    return found;
}

typedef struct sums {
    double value;
    double mass;  /* the total of the terms' magnitudes */
    double doubt; /* how far the variants of the operands may move the value */
} sums;

static sums add_terms(const product *work, const activation_column *x, bool takes_sum) {
    const weight *w = work->row.items;
    sums all = {0};
    for (int64_t k = 0; k < work->length; k++) {
        const estimate each = x->items[k];
        const double size = fabs(each.value) + each.doubt;
        all.value += w[k].value * each.value;
        all.mass += (w[k].size + w[k].doubt) * size;
        all.doubt += w[k].doubt * size + (takes_sum ? w[k].size : fabs(w[k].value)) * each.doubt;
    }
    for (int64_t i = 0; takes_sum && i < work->length / SUM_SPAN; i++) {
        const double constant = w[i * SUM_SPAN].constant;
        all.value += constant * x->shifts[i].value;
        all.mass += fabs(constant * x->shifts[i].value);
        all.doubt += fabs(constant) * x->shifts[i].doubt;
    }
    return all;
}

/* Each activation that is not zero gives two terms, and a term has up to ten roundings of its own.
 * What underflows in one step may later be multiplied by a scale or by a sum of codes. */
static double rounding_error(const product *work, double count, double mass, double reach) {
    const uint8_t *rules = work->rules->value;
    const bool is_directed = rules[DT_RULE_ROUNDING] != DT_NEAREST_EVEN;
    const double roundings = 2 * count + 10, roundoff = is_directed ? 0x1p-23 : 0x1p-24;
    const double least = rules[DT_RULE_SUBNORMALS] ? FLT_MIN : FLT_TRUE_MIN;
    const double first_order = roundings * roundoff;
    return first_order * (1 + first_order) * mass + roundings * least * reach;
}

static prediction predict(const product *work, const activation_column *x,
                          activation_scheme scheme) {
    const weight_row *row = &work->row;
    if (!row->has_finite_scales || x->overflows || (x->has_nan && !scheme.span)) {
        return (prediction){.kind = NOT_FINITE};
    }
    const double reach = fmax(row->greatest, 0x1p24);
    if (!(reach * x->total < 0x1p126)) {
        return (prediction){.kind = ANY};
    }
    const sums all =
        add_terms(work, x, scheme.sum != NO_SUM && takes_sums(work->args->block_format));
    const double unit = row->unit * x->unit;
    if (all.doubt == 0 && (all.mass == 0 || (all.mass < 0x1p24 * unit && unit >= FLT_MIN))) {
        return (prediction){PINNED, all.value, 0};
    }
    return (prediction){BOUNDED, all.value,
                        all.doubt + rounding_error(work, x->count, all.mass, reach)};
}

dt_status bound_block_product(test_call *call, bound_visitor *visit, dt_error *error) {
    static const dt_rules plain;
    product work = product_of(&call->args, &plain);
    const expectation *expected = &call->expected[0];
    const int64_t count = dt_view_count(&call->args.out[0]);
    dt_status status = DT_OK;
    for (element_ref at = {call, 0, 0}; status == DT_OK && at.index < count; at.index++) {
        const activation_column *x = read_column(&work, work.variants, at.index % work.width);
        if (!x || !read_row(&work, at.index / work.width)) {
            status = dt_fail(error, DT_ERROR_MEMORY, "out of memory");
            break;
        }
        const prediction found = predict(&work, x, work.variants[0].scheme);
        const double rounded = ((const float *)expected->values)[at.index];
        bool has_more_bits = found.kind == BOUNDED && found.value != 0 && rounded != 0;
        element_bound bound = {.exact = {has_more_bits ? found.value : rounded},
                               .marks = found.kind == BOUNDED ? MARK_BOUNDED
                                        : found.kind == ANY   ? MARK_OPEN
                                                              : 0,
                               .bounds = {found.bound}};
        expected->exact[at.index] = bound.exact[0];
        status = visit(at, &bound, error);
    }
    product_free(&work);
    return status;
}

static bool meets_expectation(element_ref at, const rule_config *config) {
    const void *expected = element_at(at.call->expected[0].values, DT_F32, at.index);
    return same_element(DT_F32, actual_at(at), expected, false) ||
           difference_is_allowed(at, expected, config);
}

/* If not, `*expected` is what the first variant gives. */
static bool fits_a_variant(product *work, element_ref at, const rule_config *config,
                           float *expected) {
    const double actual = part_value(DT_F32, actual_at(at), 0);
    /* A declared bound, or a declared sign of zero, replaces the usual allowance. */
    const bool is_replaced =
        !work->variants[0].scheme.span && !narrowed_block_dtype(work->args, work->rules) &&
        ((config->accuracy.keys & DECLARES_MAX_ULP) || (actual == 0 && *expected == 0));
    for (variant *how = work->variants; how < work->variants + work->variant_count; how++) {
        const activation_column *x = read_column(work, how, at.index % work->width);
        if (!x || !read_row(work, at.index / work->width)) {
            return false;
        }
        const prediction found = predict(work, x, how->scheme);
        const bool is_number = found.kind == PINNED || found.kind == BOUNDED;
        if (is_number ? !is_replaced && fabs(actual - found.value) <= found.bound
                      : found.kind == ANY || !isfinite(actual)) {
            return true;
        }
        *expected = how == work->variants && is_number ? (float)found.value : *expected;
    }
    /* A NaN that has no 8-bit code may also be kept. */
    return !isfinite(actual) && !isfinite(((const float *)at.call->expected[0].values)[at.index]);
}

static bool passes_under(test_call *call, const rule_config *config, mismatch_visitor *visit,
                         void *context) {
    product work = product_of(&call->args, &config->rules);
    const bool may_be_stored = !work.variants[0].scheme.span || config->accuracy.keys;
    const int64_t count = dt_view_count(&call->args.out[0]);
    bool passes = true, goes_on = true;
    for (element_ref at = {call, 0, 0}; goes_on && at.index < count; at.index++) {
        float expected = ((const float *)call->expected[0].values)[at.index];
        if (!(may_be_stored && meets_expectation(at, config)) &&
            !fits_a_variant(&work, at, config, &expected)) {
            mismatch found = {.at = at};
            memcpy(found.expected, &expected, sizeof expected);
            passes = false;
            goes_on = visit && visit(&found, context);
        }
    }
    product_free(&work);
    return passes;
}

static bool add_relative_error(const mismatch *found, void *total) {
    const double actual = part_value(DT_F32, actual_at(found->at), 0),
                 expected = part_value(DT_F32, found->expected, 0);
    *(double *)total += fmin(fabs((actual - expected) / expected), 1); /* 1 for NaN */
    return true;
}

/* A library picks its kernel by shape, so any one call may leave the activations alone. A call that
 * fails either way has the mismatches of the way that it is nearer to. */
bool block_product_passes(test_call *call, const rule_config *config, mismatch_visitor *visit,
                          void *context) {
    if (call->args.out[0].dtype != DT_F32) {
        return false;
    }
    if (config->rules.value[DT_RULE_BLOCK_ACTIVATIONS] == DT_ACTIVATIONS_EXACT) {
        return passes_under(call, config, visit, context);
    }
    const rule_config exact = with_rule(*config, DT_RULE_BLOCK_ACTIVATIONS, DT_ACTIVATIONS_EXACT);
    if (passes_under(call, &exact, NULL, NULL) || passes_under(call, config, NULL, NULL)) {
        return true;
    }
    if (visit) {
        double if_exact = 0, if_quantized = 0;
        passes_under(call, &exact, add_relative_error, &if_exact);
        passes_under(call, config, add_relative_error, &if_quantized);
        passes_under(call, if_exact <= if_quantized ? &exact : config, visit, context);
    }
    return false;
}
