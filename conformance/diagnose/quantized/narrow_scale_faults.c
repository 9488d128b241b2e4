#include "narrow_scale_faults.h"

#include "mismatch_groups.h"
#include "operands.h"
#include "words.h"

#include <math.h>

/* The steps that a model takes in the narrow dtype. */
enum { NARROW_RECIPROCAL = 1, NARROW_ZERO_POINT = 2, NARROW_QUOTIENT = 4, MODEL_END = 8 };

typedef struct scaled_element {
    int64_t place;
    double input, scale, zero_point, actual;
} scaled_element;

typedef struct scaling_search {
    const call_list *list;
    method_faults *faults;
    dt_dtype narrow, result;
    bool quantizes;
    code_limits codes; /* of a quantize */
    int model;
    int64_t fitting, contrary; /* what the last pass over the elements counted */
    int64_t most_contrary;     /* at which it stops */
} scaling_search;

dt_dtype narrow_scaling_dtype(const dt_call *call) {
    const int form = dt_operation_of(call->op)->form;
    const dt_dtype dtype = form == DT_FORM_QUANTIZE     ? call->in[1].dtype
                           : form == DT_FORM_DEQUANTIZE ? call->out[0].dtype
                                                        : DT_NO_DTYPE;
    return dtype == DT_F16 || dtype == DT_BF16 ? dtype : DT_NO_DTYPE;
}

typedef void element_visitor(scaling_search *search, const scaled_element *each);

static void each_element(scaling_search *search, element_visitor *visit) {
    search->fitting = search->contrary = 0;
    int64_t start = 0;
    for (size_t i = 0; i < search->list->count; i++) {
        test_call *call = search->list->items[i];
        const dt_view *in = call->args.in;
        const int64_t count = count_places_of_call(call);
        for (element_ref at = {call, 0, 0};
             at.index < count && search->contrary <= search->most_contrary; at.index++) {
            const scaled_element each = {start + at.index,
                                         part_value(in[0].dtype, input_of(at, 0), 0),
                                         part_value(in[1].dtype, input_of(at, 1), 0),
                                         part_value(in[2].dtype, input_of(at, 2), 0),
                                         part_value(dtype_at(at), actual_at(at), 0)};
            if (!isnan(each.input)) {
                visit(search, &each);
            }
        }
        start += count;
    }
}

static bool is_unnamed(const scaling_search *search, const scaled_element *each) {
    return search->faults->at[each->place] == UNNAMED;
}

static bool reciprocal_overflows(const scaling_search *search, const scaled_element *each) {
    return search->quantizes && isinf(rounded_to(search->narrow, 1 / each->scale));
}

/* Such a result says nothing of the model's other steps. */
static bool model_overflows(const scaling_search *search, const scaled_element *each) {
    return (search->model & NARROW_RECIPROCAL) && reciprocal_overflows(search, each);
}

/* Before it is clamped. */
static double code_of_model(const scaling_search *search, const scaled_element *each) {
    const dt_dtype narrow = search->narrow;
    const dt_dtype step = search->model & NARROW_QUOTIENT ? narrow : DT_F32;
    const double x = rounded_to(step, each->input);
    const double quotient =
        rounded_to(step, search->model & NARROW_RECIPROCAL ? x * rounded_to(narrow, 1 / each->scale)
                                                           : x / each->scale);
    if (dt_is(search->result, DT_FLOATS)) {
        return rounded_to(search->result, quotient);
    }
    return search->model & NARROW_ZERO_POINT
               ? rounded_to(narrow, nearbyint(quotient) + rounded_to(narrow, each->zero_point))
               : nearbyint(quotient) + each->zero_point;
}

static double result_of_model(const scaling_search *search, const scaled_element *each) {
    const dt_dtype narrow = search->narrow;
    if (search->quantizes) {
        return fmax(search->codes.lowest, fmin(search->codes.highest, code_of_model(search, each)));
    }
    double steps = rounded_to(narrow, each->input) - rounded_to(narrow, each->zero_point);
    return rounded_to(narrow, rounded_to(DT_F32, rounded_to(narrow, steps) * each->scale));
}

/* Whether a limit such as 32767, once rounded up, would have become the least code. */
static bool wraps_at_limit(const scaling_search *search, const scaled_element *each) {
    return search->quantizes && each->actual == search->codes.lowest &&
           rounded_to(search->narrow, search->codes.highest) > search->codes.highest &&
           code_of_model(search, each) > search->codes.highest;
}

static void test_model(scaling_search *search, const scaled_element *each) {
    const double result = result_of_model(search, each);
    if (result == each->actual) {
        search->fitting += is_unnamed(search, each) && !model_overflows(search, each);
    } else if (!isnan(result) && !wraps_at_limit(search, each)) {
        search->contrary += !model_overflows(search, each);
    }
}

static void name_by_model(scaling_search *search, const scaled_element *each) {
    if (is_unnamed(search, each) && !model_overflows(search, each) &&
        result_of_model(search, each) == each->actual) {
        name_place(search->faults, each->place, NARROW_INTERMEDIATE);
    }
}

/* Every code past the limit must wrap to the least. Under no clamp they would vary, and under a
 * conversion before the clamp they would be right up to 2^31. */
static void test_limit(scaling_search *search, const scaled_element *each) {
    if (code_of_model(search, each) > search->codes.highest) {
        *(wraps_at_limit(search, each) ? &search->fitting : &search->contrary) += 1;
    }
}

static void name_limit(scaling_search *search, const scaled_element *each) {
    if (is_unnamed(search, each) && wraps_at_limit(search, each)) {
        name_place(search->faults, each->place, ROUNDED_LIMIT);
    }
}

/* A product with inf is at an end of the codes, or is NaN. A kernel that reads every subnormal
 * scale as zero gives those under greater scales too. */
static void test_overflow(scaling_search *search, const scaled_element *each) {
    const bool is_infinite = each->input == 0 || each->actual == search->codes.lowest ||
                             each->actual == search->codes.highest;
    if (is_unnamed(search, each) && each->scale < 0x1p-14) {
        *(is_infinite && reciprocal_overflows(search, each) ? &search->fitting
                                                            : &search->contrary) += 1;
    }
}

static void name_overflow(scaling_search *search, const scaled_element *each) {
    if (reciprocal_overflows(search, each)) {
        name_place(search->faults, each->place, EARLY_OVERFLOW);
    }
}

/* Leaves in `model` the first of those that give the most results, right or wrong. Returns whether
 * it gives nearly all. A dequantize has one model. */
static bool find_model(scaling_search *search, int64_t mismatches) {
    int best = 0;
    search->most_contrary = mismatches / 20;
    for (int model = 1; model < (search->quantizes ? MODEL_END : 2); model++) {
        search->model = model;
        each_element(search, test_model);
        if (search->contrary <= search->most_contrary) {
            best = model;
            search->most_contrary = search->contrary - 1;
        }
    }
    search->model = best;
    search->most_contrary = INT64_MAX;
    return best;
}

static void describe_model(const scaling_search *search) {
    const char *name = dt_name(search->narrow);
    if (!search->quantizes) {
        add_detail(
            search->faults, NARROW_INTERMEDIATE,
            format("It rounds the code and the zero point to %s before it subtracts.", name));
    } else if (search->model & NARROW_ZERO_POINT) {
        add_detail(search->faults, NARROW_INTERMEDIATE,
                   format("It adds the zero point in %s, which does not hold every code.", name));
    } else if (search->model & NARROW_RECIPROCAL) {
        add_detail(search->faults, NARROW_INTERMEDIATE,
                   format("It rounds 1 / scale to %s, and multiplies by that%s.", name,
                          search->model & NARROW_QUOTIENT ? "" : " in f32"));
    }
}

static bool holds(scaling_search *search, element_visitor *test) {
    each_element(search, test);
    return search->fitting > 10 * search->contrary;
}

void find_narrow_scale_faults(const call_list *list, const rule_config *config,
                              method_faults *faults) {
    const dt_call *first = &list->items[0]->args;
    scaling_search search = {.list = list,
                             .faults = faults,
                             .narrow = narrow_scaling_dtype(first),
                             .result = first->out[0].dtype,
                             .quantizes = dt_operation_of(first->op)->form == DT_FORM_QUANTIZE,
                             .codes = limits_of_codes(first->out[0].dtype)};
    int64_t mismatches = 0;
    for (int64_t i = 0, count = count_places(list); i < count; i++) {
        mismatches += faults->at[i] == UNNAMED;
    }
    if (find_model(&search, mismatches) && holds(&search, test_model)) {
        each_element(&search, name_by_model);
        describe_model(&search);
    }
    if (!search.quantizes) {
        return;
    }
    const char *name = dt_name(search.narrow);
    if (holds(&search, test_limit)) {
        each_element(&search, name_limit);
        add_detail(faults, ROUNDED_LIMIT,
                   format("In %s, %.0f is %.0f.", name, search.codes.highest,
                          rounded_to(search.narrow, search.codes.highest)));
    }
    bool multiplies = config->rules.value[DT_RULE_QUANTIZE] == DT_QUANTIZE_RECIPROCAL ||
                      (faults->found[NARROW_INTERMEDIATE] && (search.model & NARROW_RECIPROCAL));
    if (multiplies && holds(&search, test_overflow)) {
        each_element(&search, name_overflow);
        add_detail(faults, EARLY_OVERFLOW,
                   format("1 / scale is inf in %s, so it gives the codes of inf, or of NaN where x "
                          "is 0.",
                          name));
    }
}
