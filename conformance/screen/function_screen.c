/* A span is halved until one description fits all of it. Its results are then put in classes. The
 * judge sees a member of each class, and every result that is a close call, at an end of the span
 * or of a class, or near the span's largest error. */
#include "function_screen.h"

#include "fatal.h"
#include "screened_span.h"

#include <float.h>
#include <math.h>

enum { SHORTEST_SPAN = 32, PIECES = LONGEST_SPAN / PIECE };

struct function_screen {
    screened_span part;
    approximation function;
    span_limits limits;
    piece_summary pieces[PIECES];
};

function_screen *new_screen(tally *totals) {
    function_screen *screen = allocate(1, sizeof *screen);
    screen->part.totals = totals;
    screen->function.op = totals->op;
    return screen;
}

static int piece_length(const function_screen *screen) {
    return screen->part.inputs.count < PIECE ? screen->part.inputs.count : PIECE;
}

/* Makes close calls of the piece's errors from `least` up, until `room` is used. */
static int single_out_errors(function_screen *screen, int piece, int scale, double least,
                             int room) {
    double values[PIECE];
    const int first = piece * PIECE;
    approximate_values(&screen->function, first, values);
    classed_piece detail;
    class_in_detail(&screen->limits, values, screen->part.results + first, piece_length(screen),
                    &detail);
    for (int i = 0; i < piece_length(screen) && room > 0; i++) {
        if (detail.errors[scale][i] >= least) {
            screen->part.classes[first + i] = CLASS_CLOSE_CALL;
            room--;
        }
    }
    return room;
}

/* Where many errors are within the margin of the largest, it matters little which is named. */
static void single_out_largest(function_screen *screen, int scale, int most_rivals) {
    const piece_summary *pieces = screen->pieces;
    int count = screen->part.inputs.count / piece_length(screen), top = 0;
    for (int i = 1; i < count; i++) {
        top = pieces[i].largest[scale] > pieces[top].largest[scale] ? i : top;
    }
    double largest = pieces[top].largest[scale],
           least = fmax(largest - 2 * ULP_MARGIN, largest / 2);
    if (largest == 0) {
        return;
    }
    single_out_errors(screen, top, scale, largest, 1);
    for (int i = 0, room = most_rivals; i < count && room > 0; i++) {
        if (pieces[i].largest[scale] >= least) {
            room = single_out_errors(screen, i, scale, least, room);
        }
    }
}

static void screen_by_values(function_screen *screen) {
    enum { MOST_RIVALS = 8 };
    result_class present = 0;
    for (int first = 0; first < screen->part.inputs.count; first += PIECE) {
        _Alignas(64) double values[PIECE];
        approximate_values(&screen->function, first, values);
        piece_summary *piece = &screen->pieces[first / PIECE];
        *piece = class_results(&screen->limits, values, screen->part.results + first,
                               piece_length(screen), screen->part.classes + first);
        present |= piece->present;
    }
    single_out_largest(screen, IN_ULPS, MOST_RIVALS);
    if (screen->limits.abs_error > 0) {
        single_out_largest(screen, OVER_BOUND, 0);
    }
    judge_classes(&screen->part, present, CLASS_NEAREST | CLASS_WITHIN | CLASS_FLUSHED);
}

static void screen_by_kinds(function_screen *screen) {
    /* From here on, no finite result changes its error as a double. */
    bool errors_matter =
        fmin(fabs(screen->part.ends[0].value), fabs(screen->part.ends[1].value)) < 0x1p182;
    result_class present = class_by_kind(screen->part.results, screen->part.inputs.count,
                                         errors_matter, screen->part.classes);
    judge_classes(&screen->part, present, isnan(screen->part.ends[0].value) ? CLASS_NOT_FINITE : 0);
}

static bool has_end_of(const double interval[2], span inputs) {
    double first = input_at(inputs, 0), last = input_at(inputs, inputs.count - 1);
    bool found = false;
    for (int i = 0; i < 2; i++) {
        found = found || (interval[i] >= fmin(first, last) && interval[i] <= fmax(first, last));
    }
    return found;
}

/* 0 where the value is finite and not zero, and else a number for each other kind. */
static int kind_of(double value) {
    return isnan(value) ? 1 : isinf(value) ? 2 : value == 0 ? 3 : 0;
}

/* Whether the judge may treat one part of the span in another way than the next. */
static bool has_edge(const function_screen *screen) {
    const declared_accuracy *accuracy = &screen->part.totals->config.accuracy;
    const exact_result *ends = screen->part.ends;
    return isinf(input_at(screen->part.inputs, 0)) || ends[0].is_special != ends[1].is_special ||
           kind_of(ends[0].value) != kind_of(ends[1].value) ||
           ((accuracy->keys & DECLARES_DOMAIN) &&
            has_end_of(accuracy->domain, screen->part.inputs)) ||
           ((accuracy->keys & DECLARES_ABS_ERROR) &&
            has_end_of(accuracy->abs_error_domain, screen->part.inputs));
}

/* Whether every result is the one value to which the whole span rounds, or is flushed. */
static bool is_constant(const function_screen *screen) {
    int subnormals = screen->part.totals->config.rules.value[DT_RULE_SUBNORMALS];
    float result = screen->part.results[0];
    bool fits = is_monotonic(screen->part.totals->op, screen->part.inputs);
    for (int i = 0; i < 2; i++) {
        double value = screen->part.ends[i].value;
        fits = fits && ((float)value == result ||
                        ((subnormals & DT_FLUSH_OUTPUTS) && result == 0 && fabs(value) < FLT_MIN));
    }
    return fits && results_are_equal(screen->part.results, screen->part.inputs.count);
}

static bool is_out_of_reach(const exact_result *end, const declared_accuracy *accuracy) {
    return !isfinite(end->value) ||
           fabs(end->value) - allowed_ulps(end, accuracy) * end->ulp > 0x1p128;
}

/* False if the bound changes too much within the span. Between ends that are this near, a smooth
 * bound strays from them by far less than the slack. */
static bool set_limits(function_screen *screen) {
    const double most_change = 1.01, slack = 0x1p-10;
    const rule_config *config = &screen->part.totals->config;
    const exact_result *ends = screen->part.ends;
    const dt_op op = screen->part.totals->op;
    declared_accuracy in_ulps = config->accuracy;
    in_ulps.keys &= ~(unsigned)DECLARES_ABS_ERROR;
    double first = allowed_ulps(&ends[0], &in_ulps), last = allowed_ulps(&ends[1], &in_ulps);
    double least = fmin(first, last), most = fmax(first, last);
    bool is_formula = dt_operation_of(op)->accuracy.kind == DT_ACCURACY_FORMULA;
    if (!(most <= least * most_change) || (is_formula && ends[0].ulp != ends[1].ulp)) {
        return false;
    }
    bool is_fixed = least == most && !(is_formula && !(in_ulps.keys & DECLARES_MAX_ULP));
    span_limits *limits = &screen->limits;
    *limits = (span_limits){
        .least_ulps = is_fixed ? least : fmax(least * (1 - slack), CORRECTLY_ROUNDED),
        .most_ulps = is_fixed ? most : most * (1 + slack),
        .abs_error = declared_abs_error(&config->accuracy, ends[0].inputs[0]),
        .has_one_ulp = is_monotonic(op, screen->part.inputs) && ends[0].ulp == ends[1].ulp,
        .rounding = config->rules.value[DT_RULE_ROUNDING],
        .subnormals = config->rules.value[DT_RULE_SUBNORMALS]};
    limits->further_ulps = limits->rounding && !(in_ulps.keys & DECLARES_MAX_ULP);
    double size = is_oscillating(op, screen->part.inputs)
                      ? 0x1p11
                      : most_change * fmax(fabs(ends[0].value), fabs(ends[1].value));
    limits->may_overflow =
        size * (1 + limits->most_ulps * FLT_EPSILON) + limits->abs_error >= FLT_MAX;
    return true;
}

static bool prepare_values(function_screen *screen) {
    const double negligible = FLT_TRUE_MIN * ULP_MARGIN / 4;
    const exact_result *ends = screen->part.ends;
    if (is_monotonic(screen->part.totals->op, screen->part.inputs) &&
        fabs(ends[0].value) < negligible && fabs(ends[1].value) < negligible) {
        approximate_by_constant(&screen->function, screen->part.inputs, copysign(0, ends[0].value));
        return true;
    }
    return approximate(&screen->function, screen->part.inputs);
}

/* False if it has to be halved. */
static bool screen_whole(function_screen *screen) {
    const tally *totals = screen->part.totals;
    const declared_accuracy *accuracy = &totals->config.accuracy;
    exact_result *ends = screen->part.ends;
    for (int i = 0; i < 2; i++) {
        double input = input_at(screen->part.inputs, i * (screen->part.inputs.count - 1));
        ends[i] = exact_function_result(totals->op, DT_F32, input, 0, &totals->config);
    }
    if (has_edge(screen)) {
        return false;
    }
    if (is_outside_domain(accuracy, ends[0].inputs, 1) || is_constant(screen)) {
        judge_by_ends(&screen->part);
    } else if (is_out_of_reach(&ends[0], accuracy) && is_out_of_reach(&ends[1], accuracy)) {
        screen_by_kinds(screen);
    } else if (ends[1].inputs[0] == 0) { /* the inputs are flushed */
        judge_each(&screen->part, 0, screen->part.inputs.count);
    } else if (set_limits(screen) && prepare_values(screen)) {
        screen_by_values(screen);
    } else {
        return false;
    }
    return true;
}

static void screen_or_halve(function_screen *screen, span inputs, const float *results) {
    screen->part.inputs = inputs;
    screen->part.results = results;
    if (inputs.count < SHORTEST_SPAN) {
        judge_each(&screen->part, 0, inputs.count);
    } else if (!screen_whole(screen)) {
        int half = inputs.count / 2;
        screen_or_halve(screen, (span){inputs.first, half}, results);
        screen_or_halve(screen, (span){inputs.first + (uint32_t)half, half}, results + half);
    }
}

void screen_span(function_screen *screen, span inputs, const float *results) {
    screen_or_halve(screen, inputs, results);
    judge_batch(&screen->part);
}
