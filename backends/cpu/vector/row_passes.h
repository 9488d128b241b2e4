/* The passes of rows/row_kernels.h, written once for f32 and f64 as REAL_BITS says. They take four
 * vectors at a time: consecutive elements of one row, or one element each of consecutive rows. */
#ifndef DTCHECK_CPU_VECTOR_ROW_PASSES_H
#define DTCHECK_CPU_VECTOR_ROW_PASSES_H

#include "row_steps.h"

typedef f64 vtotals __attribute__((vector_size(REAL_LANES * sizeof(f64)), aligned(sizeof(f64))));

/* What a pass keeps in registers for one row, or for STEP rows. */
typedef struct lanes {
    vreal scale[4], center[4], factor[4], total[4];
} lanes;

INLINE void spread(vreal to[4], const f64 *values, bool across) {
    UNROLLED(k, 4) {
        to[k] =
            across ? __builtin_convertvector(((const vtotals *)values)[k], vreal) : all(*values);
    }
}

INLINE lanes begin_lanes(cpu_pass_kind kind, const cpu_pass *pass, int64_t row, bool across) {
    lanes l = {0};
    if (kind == CPU_FIND_LARGEST) {
        spread(l.total, (const f64 *)pass->totals + row, across);
    }
    if (kind == CPU_SUM_SCALED || kind == CPU_SUM_SQUARES || kind == CPU_NORMALIZE) {
        spread(l.scale, pass->scale + row, across);
    }
    if (kind >= CPU_SUM_SQUARES && kind != CPU_RESCALE) {
        spread(l.center, pass->center + row, across);
    }
    if (kind >= CPU_RESCALE) {
        spread(l.factor, pass->factor + row, across);
    }
    return l;
}

INLINE vreal combined(cpu_pass_kind kind, vreal a, vreal b) {
    return kind == CPU_FIND_LARGEST ? BY_WIDTH(max_f32, max_f64)(a, b) : a + b;
}

INLINE void end_lanes(cpu_pass_kind kind, const vreal parts[4], f64 *totals, bool across) {
    if (across) {
        UNROLLED(k, 4) {
            vtotals *to = (vtotals *)totals + k, wide = __builtin_convertvector(parts[k], vtotals);
            *to = kind == CPU_FIND_LARGEST ? wide : *to + wide;
        }
        return;
    }
    vreal total =
        combined(kind, combined(kind, parts[0], parts[1]), combined(kind, parts[2], parts[3]));
    UNROLLED(round, __builtin_ctz(REAL_LANES)) {
        total = combined(kind, total, SWAPPED_LANES(total, 1 << round));
    }
    *totals = kind == CPU_FIND_LARGEST ? total[0] : *totals + total[0];
}

/* What a pass adds to the total, or writes, for the part `k` of a step. */
INLINE vreal term_of(cpu_pass_kind kind, const lanes *l, int k, vreal x) {
    switch (kind) {
    case CPU_SUM_SQUARES:
        return fused(x, l->scale[k], -l->center[k]);
    case CPU_SUM_WEIGHTS:
        return weight_of(x - l->center[k]);
    case CPU_RESCALE:
        return x * l->factor[k];
    case CPU_SOFTMAX:
        return weight_of(x - l->center[k]) * l->factor[k];
    case CPU_LOG_SOFTMAX:
        return (x - l->center[k]) - l->factor[k];
    case CPU_NORMALIZE:
        return fused(x, l->scale[k], -l->center[k]) * l->factor[k];
    default:
        return x;
    }
}

/* Only the first `count` terms are those of elements. */
INLINE void add_terms(cpu_pass_kind kind, lanes *l, vreal terms[4], int64_t count) {
    if (__builtin_expect(count < STEP, 0)) {
        vreal places, neutral = all(kind == CPU_FIND_LARGEST ? -INFINITY : 0);
        UNROLLED(lane, REAL_LANES) {
            places[lane] = (real)lane;
        }
        UNROLLED(k, 4) {
            vi32 counts = (vi32)(places < (real)(count - k * REAL_LANES));
            terms[k] = (vreal)choose(counts, (vu32)terms[k], (vu32)neutral);
        }
    }
    UNROLLED(k, 4) {
        l->total[k] = kind == CPU_SUM_SCALED    ? fused(terms[k], l->scale[k], l->total[k])
                      : kind == CPU_SUM_SQUARES ? fused(terms[k], terms[k], l->total[k])
                                                : combined(kind, terms[k], l->total[k]);
    }
}

INLINE int64_t size_of(dt_dtype dtype) {
    return dtype == REAL_DTYPE ? sizeof(real) : sizeof(u16);
}

/* Where the step `step` of the rows from `row` lies. */
INLINE char *step_at(cpu_lines lines, dt_dtype dtype, bool across, int64_t row, int64_t step) {
    return lines.data + row * (across ? size_of(dtype) : lines.pitch) +
           step * (across ? lines.pitch : STEP * size_of(dtype));
}

INLINE void apply_weights(dt_dtype dtype, const cpu_pass *pass, int64_t row, int64_t step,
                          vreal x[4]) {
    vreal weights[4], biases[4];
    load(dtype, step_at(pass->weight, dtype, false, row, step), weights);
    if (pass->bias.data) {
        load(dtype, step_at(pass->bias, dtype, false, row, step), biases);
    }
    UNROLLED(k, 4) {
        x[k] = pass->bias.data ? fused(x[k], weights[k], biases[k]) : x[k] * weights[k];
    }
}

/* The passes that come second find their rows in the cache, and leave memory idle. So they fetch
 * what lies after the block, which is most often the next group. */
INLINE void fetch_ahead(cpu_pass_kind kind, dt_dtype dtype, const cpu_pass *pass,
                        const char *from) {
    if (!pass->across && (kind == CPU_SUM_WEIGHTS || kind == CPU_NORMALIZE)) {
        for (int64_t byte = 0; byte < STEP * size_of(dtype); byte += CPU_LINE) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array */
            __builtin_prefetch((void *)((uintptr_t)from + pass->rows * pass->in.pitch + byte), 0,
                               2);
        }
    }
}

/* Under a sanitizer one function serves every pass, which builds several times as fast. */
#if defined(__SANITIZE_ADDRESS__)
#define SPECIALISED static
#else
#define SPECIALISED INLINE
#endif

/* `pass` is a copy, so that no store seems to change it. */
SPECIALISED void run_pass(cpu_pass_kind kind, dt_dtype dtype, cpu_pass pass) {
    const bool across = kind != CPU_NORMALIZE && pass.across;
    const dt_dtype reads = kind == CPU_RESCALE ? REAL_DTYPE : dtype;
    const dt_dtype writes = kind == CPU_SUM_WEIGHTS ? REAL_DTYPE : dtype;
    const int64_t steps = across ? pass.length : (pass.length + STEP - 1) / STEP;
    const int64_t rows = across ? cpu_padded(pass.rows) : pass.rows;
    for (int64_t row = 0; row < rows; row += across ? STEP : 1) {
        lanes l = begin_lanes(kind, &pass, row, across);
        for (int64_t step = 0; step < steps; step++) {
            vreal x[4];
            const char *from = step_at(pass.in, reads, across, row, step);
            fetch_ahead(kind, reads, &pass, from);
            load(reads, from, x);
            UNROLLED(k, 4) {
                x[k] = term_of(kind, &l, k, x[k]);
            }
            if (kind == CPU_NORMALIZE) {
                apply_weights(dtype, &pass, row, step, x);
            }
            if (kind >= CPU_RESCALE || (kind == CPU_SUM_WEIGHTS && pass.out.data)) {
                store(writes, step_at(pass.out, writes, across, row, step), x);
            }
            if (kind < CPU_RESCALE) {
                add_terms(kind, &l, x, across ? STEP : pass.length - step * STEP);
            }
        }
        if (kind < CPU_RESCALE) {
            end_lanes(kind, l.total, (f64 *)pass.totals + row, across);
        }
    }
}

/* X(kind, dtype) */
#define PASSES(X, dtype)                                                                           \
    X(CPU_FIND_LARGEST, dtype)                                                                     \
    X(CPU_SUM_SCALED, dtype)                                                                       \
    X(CPU_SUM_SQUARES, dtype)                                                                      \
    X(CPU_SUM_WEIGHTS, dtype)                                                                      \
    X(CPU_RESCALE, dtype) X(CPU_SOFTMAX, dtype) X(CPU_LOG_SOFTMAX, dtype) X(CPU_NORMALIZE, dtype)

#define DEFINE_PASS(kind, dtype)                                                                   \
    static void pass_##kind##_##dtype(const cpu_pass *pass) {                                      \
        run_pass(kind, dtype, *pass);                                                              \
    }
#define FILL_PASS(kind, dtype) table->pass[dtype][kind] = pass_##kind##_##dtype;

#define DEFINE_PASSES(dtype) PASSES(DEFINE_PASS, dtype)
#define FILL_PASSES(dtype) PASSES(FILL_PASS, dtype)

DTYPES(DEFINE_PASSES)

void BY_WIDTH(CPU_PER_ISA(cpu_fill_rows_f32), CPU_PER_ISA(cpu_fill_rows_f64))(cpu_kernels *table) {
    DTYPES(FILL_PASSES)
}

#endif
