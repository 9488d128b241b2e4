/* The pass of cumulative_sum. Sums are f64 or u64, and each is rounded to the dtype once. */
#include "row_simd.h"

/* Floats narrower than f64 have two vectors of sums. Along a row, the first is the total so far. */
struct lanes {
    vu8 totals[2];
};

#include "row_walk.h"

enum { WIDTH = VECTOR_BYTES / 8 };

INLINE int vectors_of(task t) {
    return is_integer(t.dtype) || t.dtype == DT_F64 ? 1 : 2;
}

INLINE int step_of(task t) {
    return vectors_of(t) * WIDTH;
}

INLINE vu8 added(task t, vu8 a, vu8 b) {
    return is_integer(t.dtype) ? (vu8)((vu64)a + (vu64)b) : (vu8)((vf64)a + (vf64)b);
}

/* The totals of a row: two for the parts of complex numbers. */
INLINE int parts_of(task t, const cpu_pass *pass) {
    return (t.dtype == DT_F32 || t.dtype == DT_F64) && pass->in_pairs ? 2 : 1;
}

/* In each round, the upper half of every group of lanes adds the last total of its lower half. */
INLINE vu8 running_sums(task t, vu8 x, int parts) {
    const int rounds = __builtin_ctz(WIDTH / parts);
    UNROLLED(round, rounds) {
        const int half = parts << round;
        vf64 last;
        vu64 upper;
        UNROLLED(lane, WIDTH) {
            last[lane] = ((vf64)x)[(lane & -2 * half) + half - parts + lane % parts];
            upper[lane] = lane & half ? UINT64_MAX : 0;
        }
        x = added(t, x, (vu8)((vu64)last & upper));
    }
    return x;
}

/* The total that starts at the lane `first`, in every lane. */
INLINE vu8 spread(vu8 x, int first, int parts) {
    vu64 total;
    UNROLLED(lane, WIDTH) {
        total[lane] = ((vu64)x)[first + lane % parts];
    }
    return (vu8)total;
}

INLINE lanes begin(task t, const cpu_pass *pass, int64_t row) {
    const u64 *totals = pass->totals;
    lanes l = {0};
    if (!pass->is_first && t.across) {
        UNROLLED(k, vectors_of(t)) {
            l.totals[k] = load_vector(totals + row + k * WIDTH);
        }
    } else if (!pass->is_first) {
        l.totals[0] = parts_of(t, pass) == 2 ? spread(load_low(totals + 2 * row, 16), 0, 2)
                                             : repeated(totals[row], 8);
    }
    return l;
}

INLINE vu8 continued(task t, vu8 *total, vu8 terms, int parts) {
    const vu8 own = running_sums(t, terms, parts), sums = added(t, *total, own);
    *total = added(t, *total, spread(own, WIDTH - parts, parts));
    return sums;
}

/* On the way to 16 bits, it rounds to odd. */
INLINE vu8 rounded(dt_dtype dtype, const vu8 sums[2]) {
    vf64 halves[2];
    UNROLLED(k, 2) {
        const vu64 bits = (vu64)sums[k];
        halves[k] =
            dtype == DT_F32
                ? (vf64)bits
                : (vf64)((bits | ((bits & BELOW_13_BITS) + BELOW_13_BITS)) & ~BELOW_13_BITS);
    }
    return as_codes(dtype, narrow_doubles(halves[0], halves[1]));
}

INLINE void take(task t, const cpu_pass *pass, lanes *l, place p) {
    const int size = size_of(t.dtype);
    vu8 sums[2] = {load_codes(pass->in, size, step_of(t), p)};
    if (is_integer(t.dtype)) {
        sums[0] = (vu8)((vu64)widened(biased(t, pass, sums[0]), size, 8) - bias_of(t, pass));
    } else if (vectors_of(t) == 2) {
        const vf32 floats = as_floats(t.dtype, sums[0]);
        sums[0] = (vu8)as_doubles(floats, 0);
        sums[1] = (vu8)as_doubles(floats, 1);
    }
    UNROLLED(k, vectors_of(t)) {
        if (t.across) {
            sums[k] = l->totals[k] = added(t, l->totals[k], sums[k]);
        } else {
            sums[k] = parts_of(t, pass) == 2 ? continued(t, l->totals, sums[k], 2)
                                             : continued(t, l->totals, sums[k], 1);
        }
    }
    if (vectors_of(t) == 2) {
        store_codes(pass->out, size, step_of(t), p, rounded(t.dtype, sums));
    } else {
        store_codes(pass->out, 8, step_of(t), p, sums[0]);
    }
}

/* A scan takes its steps in order, and so joins nothing. */
INLINE lanes joined(task t, lanes a, lanes b) {
    (void)t, (void)b;
    return a;
}

INLINE void end(task t, const cpu_pass *pass, lanes l, int64_t row) {
    u64 *totals = pass->totals;
    if (t.across) {
        UNROLLED(k, vectors_of(t)) {
            store_vector(totals + row + k * WIDTH, l.totals[k]);
        }
    } else if (parts_of(t, pass) == 2) {
        memcpy(totals + 2 * row, l.totals, 16);
    } else {
        totals[row] = ((vu64)l.totals[0])[0];
    }
}

NUMBERS(DEFINE_KERNELS, CPU_SCAN)

void CPU_PER_ISA(cpu_fill_row_scans)(void) {
    NUMBERS(PUT_KERNELS, CPU_SCAN)
    PUT_BOOL_AND_COMPLEX_SUMS(CPU_SCAN)
}
