/* The kernels of row_passes.h that compute in f64, and the work between passes, on a value for each
 * row. Where rows are short, that is much of the work. */
#define REAL_BITS 64
#include "row_passes.h"

static void divide(f64 *values, int64_t rows, f64 divisor) {
    if ((f64_bits(divisor) << 12) == 0 && divisor > 0) { /* a power of two */
        const f64 inverse = 1 / divisor;
        for (int64_t i = 0; i < rows; i++) {
            values[i] *= inverse;
        }
        return;
    }
    for (int64_t i = 0; i < rows; i++) {
        values[i] /= divisor;
    }
}

static void invert(f64 *values, int64_t rows) {
    for (int64_t i = 0; i < rows; i++) {
        values[i] = 1 / values[i];
    }
}

static void invert_roots(f64 *values, int64_t rows, f64 epsilon) {
    for (int64_t i = 0; i < rows; i++) {
        values[i] = 1 / sqrt(values[i] + epsilon);
    }
}

static bool add_logarithms(f64 *sums, const f64 *centers, int64_t rows) {
    take_logarithms(sums, rows);
    i64 infinite = 0;
    for (int64_t i = 0; i < rows; i++) {
        infinite |= centers[i] == INFINITY ? -1 : 0;
        sums[i] += centers[i];
    }
    return infinite != 0;
}

static bool any_out_of_range(const f64 *mean_squares, const f64 *means, int64_t rows,
                             cpu_tiny tiny) {
    i64 found = 0;
    means = means ? means : mean_squares;
    for (int64_t i = 0; i < rows; i++) {
        const bool is_tiny = (mean_squares[i] < tiny.mean_square) & (fabs(means[i]) < tiny.mean);
        found |= is_tiny | !(mean_squares[i] <= DBL_MAX) ? -1 : 0;
    }
    return found != 0;
}

void CPU_PER_ISA(cpu_fill_rows)(void) {
    cpu_for_rows = (cpu_row_kernels){.divide = divide,
                                     .invert = invert,
                                     .invert_roots = invert_roots,
                                     .take_logarithms[true] = take_logarithms,
                                     .add_logarithms = add_logarithms,
                                     .any_out_of_range = any_out_of_range};
    CPU_PER_ISA(cpu_fill_row_sums)();
    CPU_PER_ISA(cpu_fill_row_extremes)();
    CPU_PER_ISA(cpu_fill_row_scans)();
    CPU_PER_ISA(cpu_fill_rows_f32)();
    PASSES(PUT_KERNELS)
}
