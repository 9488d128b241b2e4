/* The passes of the softmaxes, var and the norms, written once for f32 and f64 as REAL_BITS says.
 */
#ifndef DTCHECK_CPU_VECTOR_ROW_PASSES_H
#define DTCHECK_CPU_VECTOR_ROW_PASSES_H

#include "reals.h"

#include <float.h>

struct lanes {
    vreal scale, center, factor, total;
};

#include "row_walk.h"

#if defined(VECTOR_IS_PLAIN)

INLINE vreal weight_of(vreal d) {
    UNROLLED(lane, REAL_LANES) {
        d[lane] = BY_WIDTH(expf, exp)(d[lane]);
    }
    return d * (real)CPU_WEIGHT_UNIT;
}

INLINE vreal logarithm_of(vreal x) {
    UNROLLED(lane, REAL_LANES) {
        x[lane] = BY_WIDTH(logf, log)(x[lane]);
    }
    return x;
}

#else
#include "exp_log.h"

/* (e^r - 1 - r) / r^2 for |r| <= 0.347, fitted so that e^r errs least: by 0.1 u of itself. */
/* clang-format off */
#if REAL_BITS == 32
static const real weight_tail[] = {
    0.49999994f, 0.1666652f, 0.041668396f, 0.008368797f, 0.0013814433f};
#else
static const real weight_tail[] = {
    0.5000000000000011, 0.1666666666666641, 0.04166666666652888, 0.008333333333495766,
    0.0013888888944013824, 0.00019841269504663697, 2.4801492660118174e-05, 2.755758726079897e-06,
    2.763041774871886e-07, 2.5000043726238468e-08};
#endif
/* clang-format on */

/* exp(d) * CPU_WEIGHT_UNIT, for d <= 0. Adding `shift` rounds the power, and leaves the exponent
 * field of its scale in the low bits. At the least d that field is 0, and so is the weight. In f32
 * the rounded ln(2) errs by |d| u / 20, far less than the subtraction that gave d may. Plain Horner
 * has the fewest steps, and other vectors hide its latency. */
INLINE vreal weight_of(vreal d) {
    const int field = EXPONENT_BIAS + CPU_WEIGHT_EXPONENT;
    const vreal shift = all(FIRST_WITHOUT_FRACTION + (real)field);
    d = at_least(d, -field * LN_2);
    const vreal shifted = fused(d, all(LOG2_E), shift), power = shifted - shift;
    vreal rest = fused(power, all(-LN_2), d);
    rest = BY_WIDTH(rest, fused(power, all(-LN_2_REST), rest));
    const vreal tail = horner(WITH_COUNT(weight_tail), 0, 1, rest);
    return fused(fused(tail, rest, all(1)), rest, all(1)) *
           (vreal)((vbits)shifted << FRACTION_BITS);
}

/* A NaN stays as it is, since passes round only those of their own dtype. */
INLINE vreal logarithm_of(vreal x) {
    /* NOLINTNEXTLINE(misc-redundant-expression) */
    return (vreal)choose_bytes((vu8)(x == x), (vu8)natural(reduced_log(x)), (vu8)x);
}

#endif

INLINE int step_of(task t) {
    (void)t;
    return REAL_LANES;
}

INLINE vreal values_of(task t, const f64 *values, int64_t row) {
    if (!t.across) {
        return all(values[row]);
    }
    const vf64 first = (vf64)load_vector(values + row);
    return BY_WIDTH(narrow_doubles(first, (vf64)load_vector(values + row + LANES / 2)), first);
}

INLINE vreal neutral_of(task t) {
    return all(t.kind == CPU_FIND_LARGEST ? -BY_WIDTH(FLT_MAX, DBL_MAX) : 0);
}

INLINE lanes begin(task t, const cpu_pass *pass, int64_t row) {
    lanes l = {.scale = all(1), .total = neutral_of(t)};
    const bool deviates = t.kind == CPU_SUM_SQUARES || t.kind == CPU_NORMALIZE;
    if ((deviates || t.kind == CPU_SUM_SCALED) && pass->scale) {
        l.scale = values_of(t, pass->scale, row);
    }
    if (deviates ? pass->center != NULL : t.kind >= CPU_SUM_WEIGHTS && t.kind != CPU_RESCALE) {
        l.center = values_of(t, pass->center, row);
    }
    if (t.kind >= CPU_RESCALE) {
        l.factor = values_of(t, pass->factor, row);
    }
    return l;
}

INLINE vreal combined(task t, vreal a, vreal b) {
    return t.kind == CPU_FIND_LARGEST ? BY_WIDTH(max_f32, max_f64)(a, b) : a + b;
}

INLINE vreal load(dt_dtype dtype, cpu_lines lines, place p) {
    return (vreal)as_floats(dtype, load_codes(lines, size_of(dtype), REAL_LANES, p));
}

/* Across rows, one weight serves a whole line. */
INLINE vreal load_weights(task t, cpu_lines lines, place p) {
    if (!t.across) {
        return load(t.dtype, lines, p);
    }
    u64 code = 0;
    memcpy(&code, lines.data + p.line * lines.pitch, size_of(t.dtype));
    return (vreal)as_floats(t.dtype, repeated(code, size_of(t.dtype)));
}

/* What a pass adds to the total, or writes. */
INLINE vreal term_of(task t, const cpu_pass *pass, const lanes *l, vreal x, place p) {
    switch (t.kind) {
    case CPU_SUM_SQUARES:
        return fused(x, l->scale, -l->center);
    case CPU_RESCALE:
        return x * l->factor;
    case CPU_SUM_WEIGHTS:
    case CPU_SOFTMAX:
        x = weight_of(x - l->center);
        return t.kind == CPU_SOFTMAX ? x * l->factor : x;
    case CPU_LOG_SOFTMAX:
        return (x - l->center) - l->factor;
    case CPU_NORMALIZE: {
        const vreal z = fused(x, l->scale, -l->center) * l->factor;
        const vreal weights = load_weights(t, pass->weight, p);
        return pass->bias.data ? fused(z, weights, load_weights(t, pass->bias, p)) : z * weights;
    }
    default:
        return x;
    }
}

INLINE void take(task t, const cpu_pass *pass, lanes *l, place p) {
    const dt_dtype reads = t.kind == CPU_RESCALE ? REAL_DTYPE : t.dtype;
    const dt_dtype writes = t.kind == CPU_SUM_WEIGHTS ? REAL_DTYPE : t.dtype;
    vreal x = term_of(t, pass, l, load(reads, pass->in, p), p);
    if (t.kind >= CPU_RESCALE || (t.kind == CPU_SUM_WEIGHTS && pass->out.data)) {
        store_codes(pass->out, size_of(writes), REAL_LANES, p, as_codes(writes, (vf32)x));
    }
    if (t.kind < CPU_RESCALE) {
        x = t.kind == CPU_SUM_SCALED
                ? x
                : (vreal)or_neutral((vu8)x, (vu8)neutral_of(t), sizeof(real), p);
        l->total = t.kind == CPU_SUM_SCALED    ? fused(x, l->scale, l->total)
                   : t.kind == CPU_SUM_SQUARES ? fused(x, x, l->total)
                                               : combined(t, x, l->total);
    }
}

INLINE lanes joined(task t, lanes a, lanes b) {
    a.total = combined(t, a.total, b.total);
    return a;
}

INLINE void update(task t, const cpu_pass *pass, f64 *totals, vf64 x, int width) {
    if (!pass->is_first) {
        const vf64 before = (vf64)load_low(totals, width);
        x = t.kind == CPU_FIND_LARGEST ? max_f64(x, before) : x + before;
    }
    memcpy(totals, &x, width);
}

INLINE void end(task t, const cpu_pass *pass, lanes l, int64_t row) {
    if (t.kind >= CPU_RESCALE) {
        return;
    }
    const int rounds = t.across ? 0 : __builtin_ctz(REAL_LANES);
    const int halves = t.across ? 64 / REAL_BITS : 1;
    UNROLLED(round, rounds) {
        l.total = combined(t, l.total, SWAPPED_LANES(l.total, 1 << round));
    }
    UNROLLED(half, halves) {
        update(t, pass, (f64 *)pass->totals + row + half * LANES / 2,
               BY_WIDTH(as_doubles(l.total, half), l.total), t.across ? VECTOR_BYTES : 8);
    }
}

static void take_logarithms(f64 *sums, int64_t rows) {
    for (int64_t row = rows; row % REAL_LANES != 0; row++) {
        sums[row] = 1;
    }
    for (int64_t row = 0; row < rows; row += REAL_LANES) {
        const vreal x =
            logarithm_of(values_of((task){.across = true}, sums, row) / (real)CPU_WEIGHT_UNIT);
        UNROLLED(half, BY_WIDTH(2, 1)) {
            store_vector(sums + row + half * LANES / 2, (vu8)BY_WIDTH(as_doubles(x, half), x));
        }
    }
}

#if REAL_BITS == 32
#define DTYPES(X, kind) X(DT_F32, kind) HALVES(X, kind)
#else
#define DTYPES(X, kind) X(DT_F64, kind)
#endif

/* clang-format off */
#define PASSES(X)                                                                                  \
    DTYPES(X, CPU_FIND_LARGEST) DTYPES(X, CPU_SUM_SCALED) DTYPES(X, CPU_SUM_SQUARES)               \
    DTYPES(X, CPU_SUM_WEIGHTS) DTYPES(X, CPU_RESCALE) DTYPES(X, CPU_SOFTMAX)                       \
    DTYPES(X, CPU_LOG_SOFTMAX) DTYPES(X, CPU_NORMALIZE)
/* clang-format on */

PASSES(DEFINE_KERNELS)

#endif
