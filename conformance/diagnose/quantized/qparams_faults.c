#include "qparams_faults.h"

#include "fatal.h"
#include "mismatch_groups.h"
#include "names.h"
#include "operands.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

/* One call. */
typedef struct range {
    int64_t place; /* of its scale; that of its zero point is next */
    dt_dtype codes;
    bool symmetric;
    double depth, width;      /* how far it reaches below zero; and what the scale divides */
    double scale, zero_point; /* the actual ones */
} range;

typedef struct qparams_search {
    range *ranges, *end;
    dt_dtype input;
    int divisor; /* the profile's */
    method_faults *faults;
} qparams_search;

static range range_of(test_call *call, int64_t place) {
    const terms x = terms_of((element_ref){call, 0, 0}, 0);
    double low = 0, high = 0;
    for (int64_t i = 0; i < x.count; i++) {
        double value = term_value(&x, i, 0);
        low = value < low ? value : low;
        high = value > high || isnan(value) ? value : high;
    }
    bool symmetric = call->args.symmetric || dt_is(call->args.dtype, DT_FLOATS);
    return (range){place,
                   call->args.dtype,
                   symmetric,
                   -low,
                   !symmetric    ? high - low
                   : -low > high ? -low
                                 : high,
                   part_value(call->args.out[0].dtype, call->args.out[0].data, 0),
                   part_value(call->args.out[1].dtype, call->args.out[1].data, 0)};
}

static double steps_of(const range *of, int divisor) {
    if (dt_is(of->codes, DT_FLOATS)) {
        return largest_value(of->codes);
    }
    const code_limits codes = limits_of_codes(of->codes);
    const double span = codes.highest - codes.lowest;
    return !of->symmetric              ? span
           : divisor == DT_DIVISOR_127 ? codes.highest
                                       : (span + (divisor == DT_DIVISOR_128)) / 2;
}

static bool has_unnamed_scale(const qparams_search *search, const range *of) {
    return search->faults->at[of->place] == UNNAMED;
}

/* An affine zero point is made from the scale. */
static void name_call(const qparams_search *search, const range *of, method_fault fault) {
    name_place(search->faults, of->place, fault);
    if (!of->symmetric) {
        name_place(search->faults, of->place + 1, fault);
    }
}

static void name_zero_ranges(const qparams_search *search) {
    for (const range *each = search->ranges; each < search->end; each++) {
        const code_limits codes = limits_of_codes(each->codes);
        bool is_valid = each->scale > 0 && isfinite(each->scale) &&
                        (each->symmetric ||
                         (each->zero_point >= codes.lowest && each->zero_point <= codes.highest));
        if (each->width == 0) {
            name_call(search, each,
                      each->scale == 0 ? ZERO_SCALE
                      : is_valid       ? OWN_ZERO_SCALE
                                       : INVALID_ZERO_RANGE);
        }
    }
}

/* 0 if there is none. A floor is the least scale of all, and tiny. Inputs of different ranges get
 * it, unless it is the least normal number of the input's dtype. */
static double floor_of(const qparams_search *search) {
    const double most_floor = 0x1p-7, least_normal = search->input == DT_F16 ? 0x1p-14 : 0x1p-126;
    const range *least = NULL;
    for (const range *each = search->ranges; each < search->end; each++) {
        if (each->scale > 0 && each->width > 0 && (!least || each->scale < least->scale)) {
            least = each;
        }
    }
    bool is_floor = least && least->scale == least_normal, varies = false;
    for (const range *each = search->ranges; least && each < search->end; each++) {
        is_floor |=
            each->scale == least->scale && fabs(each->width - least->width) > 0.25 * least->width;
        varies |= each->scale > least->scale;
    }
    return is_floor && varies && least->scale <= most_floor ? least->scale : 0;
}

static void name_floor(const qparams_search *search) {
    const double least = floor_of(search);
    for (const range *each = search->ranges; each < search->end; each++) {
        if (each->scale == least && has_unnamed_scale(search, each) &&
            each->width / steps_of(each, search->divisor) < least) {
            name_call(search, each, SCALE_FLOOR);
        }
    }
    add_detail(search->faults, SCALE_FLOOR, format("The floor is %.9g.", least));
}

/* Whether the scale is a number of `dtype` and a few of its roundings off; or is what follows once
 * the width alone is rounded. */
static bool has_scale_in(const range *of, dt_dtype dtype, int divisor) {
    const double steps = steps_of(of, divisor), exact = of->width / steps;
    return (rounded_to(dtype, of->scale) == of->scale &&
            fabs(of->scale - exact) <= 2 * ulp_at(dtype, exact)) ||
           (isfinite(of->scale) &&
            of->scale == rounded_to(DT_F32, rounded_to(dtype, of->width) / steps));
}

static int count_scales_in(const qparams_search *search, dt_dtype dtype, int divisor) {
    int count = 0;
    for (const range *each = search->ranges; each < search->end; each++) {
        count += has_unnamed_scale(search, each) && has_scale_in(each, dtype, divisor);
    }
    return count;
}

/* Whether the zero point is the one of the actual scale, but for the rounding of two steps. */
static bool has_zero_point_in(const range *of, dt_dtype dtype) {
    const code_limits codes = limits_of_codes(of->codes);
    double below = of->depth / of->scale, exact = codes.lowest + below;
    return !of->symmetric && fabs(of->zero_point - fmin(exact, codes.highest)) <=
                                 0.5 + ulp_at(dtype, below) + ulp_at(dtype, exact);
}

/* The rule search misses another divisor where no scale is exact, so each is tried. */
static void name_narrow_scales(const qparams_search *search) {
    enum { TOO_FEW = 2 };
    static const dt_dtype dtypes[] = {DT_BF16, DT_F16};
    const int divisors = dt_rule_of(DT_RULE_QPARAMS_DIVISOR)->value_count;
    dt_dtype dtype = DT_NO_DTYPE;
    int divisor = 0, most = TOO_FEW;
    for (int i = 0; i < 2 * divisors; i++) {
        int tried = (search->divisor + i / 2) % divisors;
        int count = count_scales_in(search, dtypes[i % 2], tried);
        if (count > most) {
            most = count;
            dtype = dtypes[i % 2];
            divisor = tried;
        }
    }
    for (const range *each = search->ranges; most > TOO_FEW && each < search->end; each++) {
        if (has_scale_in(each, dtype, divisor)) {
            name_place(search->faults, each->place, NARROW_INTERMEDIATE);
            if (has_zero_point_in(each, dtype)) {
                name_place(search->faults, each->place + 1, NARROW_INTERMEDIATE);
            }
        }
    }
    if (most > TOO_FEW) {
        add_detail(search->faults, NARROW_INTERMEDIATE,
                   format("It works out the scale in %s, where each step must be in f32.",
                          dt_name(dtype)));
    }
    if (most > TOO_FEW && divisor != search->divisor) {
        add_detail(search->faults, NARROW_INTERMEDIATE,
                   format("Its scales are nearest those of qparams_divisor=%s.",
                          dt_rule_of(DT_RULE_QPARAMS_DIVISOR)->values[divisor]));
    }
}

static void name_overflows(const qparams_search *search) {
    for (const range *each = search->ranges; each < search->end; each++) {
        if (each->scale == INFINITY && isinf(rounded_to(DT_F16, each->width))) {
            name_call(search, each, EARLY_OVERFLOW);
        }
    }
    add_detail(search->faults, EARLY_OVERFLOW,
               copy_text("The scale is inf where the range of the input is past that of f16."));
}

/* The caller frees its ranges. */
static qparams_search collect_ranges(const call_list *list) {
    qparams_search search = {.ranges = allocate(list->count, sizeof(range)),
                             .input = list->items[0]->args.in[0].dtype};
    search.end = search.ranges;
    int64_t place = 0;
    for (size_t i = 0; i < list->count; place += count_places_of_call(list->items[i++])) {
        if (count_places_of_call(list->items[i]) == 2) {
            *search.end++ = range_of(list->items[i], place);
        }
    }
    return search;
}

void find_qparams_faults(const call_list *list, const rule_config *config, method_faults *faults) {
    qparams_search search = collect_ranges(list);
    search.divisor = config->rules.value[DT_RULE_QPARAMS_DIVISOR];
    search.faults = faults;
    name_zero_ranges(&search);
    name_floor(&search);
    name_overflows(&search);
    name_narrow_scales(&search);
    free(search.ranges);
}

bool has_scale_floor(const call_list *list) {
    qparams_search search = collect_ranges(list);
    bool has_floor = floor_of(&search) > 0;
    free(search.ranges);
    return has_floor;
}

bool is_qparams_coincidence(dt_rule rule, dt_dtype codes, const method_faults *faults) {
    bool moves_zero_point = rule == DT_RULE_QPARAMS_DIVISOR && limits_of_codes(codes).lowest == 0;
    return faults->found[NARROW_INTERMEDIATE] && rule != DT_RULE_QPARAMS_ZERO && !moves_zero_point;
}
