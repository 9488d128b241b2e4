#include "approximation.h"

#include "vectorised.h"

#include <dtcheck/function.h>
#include <math.h>

static bool is_periodic(dt_op op) {
    return op == DT_OP_SIN || op == DT_OP_COS || op == DT_OP_TAN;
}

/* The others turn at 0 if at all, but for the activations, whose minima lie near -1. */
bool is_monotonic(dt_op op, span inputs) {
    double size = fabs(input_at(inputs, 0));
    return size < 0.5 || (size >= 2 && !is_periodic(op));
}

bool is_oscillating(dt_op op, span inputs) {
    return is_periodic(op) && fabs(input_at(inputs, 0)) >= 1;
}

static double step_of(span inputs) {
    return input_at(inputs, 1) - input_at(inputs, 0);
}

/* sin(a + i h) and cos(a + i h) follow from the sine and cosine of a and of i h, both of which are
 * exact doubles. The table of i h serves a whole binade. */
static void prepare_angles(approximation *function) {
    double step = step_of(function->inputs);
    for (int i = 0; step != function->step && i < ANGLE_STEPS; i++) {
        function->step_sines[i] = (double)dt_function_value(DT_OP_SIN, i * step, 0);
        function->step_cosines[i] = (double)dt_function_value(DT_OP_COS, i * step, 0);
    }
    function->step = step;
    for (int i = 0; i * ANGLE_STEPS < function->inputs.count; i++) {
        double angle = input_at(function->inputs, i * ANGLE_STEPS);
        function->sines[i] = (double)dt_function_value(DT_OP_SIN, angle, 0);
        function->cosines[i] = (double)dt_function_value(DT_OP_COS, angle, 0);
    }
}

/* Each sum errs by under 2^-51, which is half of APPROXIMATION_ERROR where the sum is 2^-10. */
INLINE int add_angles_loop(const approximation *function, int first, int count,
                           double *restrict values) {
    const double least = 0x1p-10, *sines = function->step_sines + first % ANGLE_STEPS;
    const double *cosines = function->step_cosines + first % ANGLE_STEPS;
    double sine = function->sines[first / ANGLE_STEPS];
    double cosine = function->cosines[first / ANGLE_STEPS];
    if (function->op == DT_OP_TAN) {
        for (int i = 0; i < count; i++) {
            double above = sine * cosines[i] + cosine * sines[i];
            double below = cosine * cosines[i] - sine * sines[i];
            values[i] = ((fabs(above) >= least) & (fabs(below) >= least)) ? above / below : NAN;
        }
        return count;
    }
    double of_cosines = function->op == DT_OP_SIN ? sine : cosine;
    double of_sines = function->op == DT_OP_SIN ? cosine : -sine;
    for (int i = 0; i < count; i++) {
        double sum = of_cosines * cosines[i] + of_sines * sines[i];
        values[i] = fabs(sum) >= least ? sum : NAN;
    }
    return count;
}

INLINE double polynomial_at(const double *coefficients, double distance) {
    double sum = coefficients[POLYNOMIAL_TERMS - 1];
    for (int k = POLYNOMIAL_TERMS - 2; k >= 0; k--) {
        sum = sum * distance + coefficients[k];
    }
    return sum;
}

static double half_length(span inputs) {
    return (inputs.count - 1) / 2.0;
}

INLINE int evaluate_polynomial_loop(const approximation *function, int first, int count,
                                    double *restrict values) {
    const double start = first - half_length(function->inputs);
    const double least = function->least, most = function->most;
    for (int i = 0; i < count; i++) {
        double value = polynomial_at(function->coefficients, start + i);
        value = value > least ? value : least;
        values[i] = value < most ? value : most;
    }
    return count;
}

VECTORISED(int, add_angles, (const approximation *function, int first, int count, double *values),
           (function, first, count, values))
VECTORISED(int, evaluate_polynomial,
           (const approximation *function, int first, int count, double *values),
           (function, first, count, values))

/* `distance` has few enough bits that the input is an exact double. */
static long double value_at(const approximation *function, double distance) {
    span inputs = function->inputs;
    double input = input_at(inputs, 0) + (half_length(inputs) + distance) * step_of(inputs);
    return dt_function_value(function->op, input, 0);
}

/* Newton's divided differences, multiplied out. It overwrites `values`. */
static void interpolate(const double *nodes, long double *values, double *coefficients) {
    for (int order = 1; order < POLYNOMIAL_TERMS; order++) {
        for (int k = POLYNOMIAL_TERMS - 1; k >= order; k--) {
            values[k] = (values[k] - values[k - 1]) / (nodes[k] - nodes[k - order]);
        }
    }
    for (int node = POLYNOMIAL_TERMS - 2; node >= 0; node--) {
        for (int k = node; k < POLYNOMIAL_TERMS - 1; k++) {
            values[k] -= nodes[node] * values[k + 1];
        }
    }
    for (int k = 0; k < POLYNOMIAL_TERMS; k++) {
        coefficients[k] = (double)values[k];
    }
}

/* The error of an interpolant is the sixth derivative times the product of the distances to its
 * nodes. That product has its three largest peaks at the tested places, where a sixteenth of
 * APPROXIMATION_ERROR is allowed. The ends are within a factor of two, so no zero or pole is near.
 */
static bool fit_polynomial(approximation *function) {
    static const double sixteenths[POLYNOMIAL_TERMS] = {-16, 16, -13, 13, -5, 5};
    const double unit = half_length(function->inputs) / 16;
    double nodes[POLYNOMIAL_TERMS];
    long double values[POLYNOMIAL_TERMS];
    for (int k = 0; k < POLYNOMIAL_TERMS; k++) {
        nodes[k] = sixteenths[k] * unit;
        values[k] = value_at(function, nodes[k]);
    }
    double first = (double)values[0], last = (double)values[1];
    if (!(first / last >= 0.5 && first / last <= 2)) {
        return false;
    }
    /* So a value such as exp(-2^-45) stays on its own side of a power of two. */
    bool monotonic = is_monotonic(function->op, function->inputs);
    function->least = monotonic ? fmin(first, last) : -INFINITY;
    function->most = monotonic ? fmax(first, last) : INFINITY;
    interpolate(nodes, values, function->coefficients);
    for (int place = -9; place <= 9; place += 9) {
        long double exact = value_at(function, place * unit);
        long double error = polynomial_at(function->coefficients, place * unit) - exact;
        if (!(fabsl(error) <= fabsl(exact) * (APPROXIMATION_ERROR / 16))) {
            return false;
        }
    }
    return true;
}

bool approximate(approximation *function, span inputs) {
    function->inputs = inputs;
    function->adds_angles = is_oscillating(function->op, inputs);
    if (function->adds_angles) {
        prepare_angles(function);
    }
    return function->adds_angles || fit_polynomial(function);
}

void approximate_by_constant(approximation *function, span inputs, double value) {
    function->inputs = inputs;
    function->adds_angles = false;
    memset(function->coefficients, 0, sizeof function->coefficients);
    function->least = function->most = value;
}

void approximate_values(const approximation *function, int first, double *values) {
    int count = function->inputs.count < PIECE ? function->inputs.count : PIECE;
    (function->adds_angles ? add_angles : evaluate_polynomial)(function, first, count, values);
}
