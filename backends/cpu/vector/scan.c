/* cumulative_sum of floats. The sums are f64, and each is rounded to the dtype once. */
#include "codecs.h"

enum { WIDTH = LANES / 2, PARTS = QUAD / WIDTH };

/* In each round, the upper half of every group of lanes adds the last lane of its lower half. */
INLINE vf64 running_sums(vf64 x) {
    UNROLLED(round, __builtin_ctz(WIDTH)) {
        const int half = 1 << round;
        vf64 last;
        vu64 upper;
        UNROLLED(lane, WIDTH) {
            last[lane] = x[(lane & -2 * half) + half - 1];
            upper[lane] = lane & half ? UINT64_MAX : 0;
        }
        x += (vf64)((vu64)last & upper);
    }
    return x;
}

INLINE vf64 last_lane(vf64 x) {
    return x[WIDTH - 1] - (vf64){0};
}

INLINE void load_terms(dt_dtype dtype, const char *line, int64_t at, vf64 terms[PARTS]) {
    f32 widened[QUAD];
    const f32 *floats = widened;
    if (dtype == DT_F16 || dtype == DT_BF16) {
        const u16 *codes = (const u16 *)line + at;
        store_f32(widened, dtype == DT_F16 ? load_f16(codes, NULL) : load_bf16(codes, NULL), NULL);
    } else if (dtype == DT_F32) {
        floats = (const f32 *)line + at;
    }
    UNROLLED(k, PARTS) {
        terms[k] = dtype == DT_F64 ? (vf64)load_vector((const f64 *)line + at + k * WIDTH)
                                   : load_as_doubles(floats + k * WIDTH);
    }
}

INLINE void store_sums(dt_dtype dtype, char *line, int64_t at, const vf64 sums[PARTS]) {
    if (dtype == DT_F64) {
        UNROLLED(k, PARTS) {
            store_vector((f64 *)line + at + k * WIDTH, (vu8)sums[k]);
        }
    } else if (dtype == DT_F32) {
        EACH_PART(k) {
            store_vector((f32 *)line + at + k * LANES,
                         (vu8)narrow_doubles(sums[2 * k], sums[2 * k + 1]));
        }
    } else if (dtype == DT_F16) {
        store_f16((u16 *)line + at, load_f64((const f64 *)sums, NULL), NULL);
    } else {
        store_bf16((u16 *)line + at, load_f64((const f64 *)sums, NULL), NULL);
    }
}

INLINE void scan(dt_dtype dtype, cpu_pass pass) {
    f64 *totals = pass.totals;
    const int64_t count = cpu_padded(pass.across ? pass.rows : pass.length);
    for (int64_t line = 0; line < (pass.across ? pass.length : pass.rows); line++) {
        vf64 total = (pass.across ? 0 : totals[line]) - (vf64){0}, sums[PARTS];
        for (int64_t at = 0; at < count; at += QUAD) {
            load_terms(dtype, CPU_LINE_OF(char, pass.in, line), at, sums);
            if (pass.across) {
                UNROLLED(k, PARTS) {
                    sums[k] += (vf64)load_vector(totals + at + k * WIDTH);
                    store_vector(totals + at + k * WIDTH, (vu8)sums[k]);
                }
            } else {
                UNROLLED(k, PARTS) {
                    vf64 own = running_sums(sums[k]);
                    sums[k] = total + own;
                    total += last_lane(own);
                }
            }
            store_sums(dtype, CPU_LINE_OF(char, pass.out, line), at, sums);
        }
        if (!pass.across) {
            totals[line] = total[0];
        }
    }
}

#define DEFINE_SCAN(id, name, ...)                                                                 \
    static void scan_##name(const cpu_pass *pass) {                                                \
        scan(id, *pass);                                                                           \
    }
IEEE_CODES(DEFINE_SCAN)

void CPU_PER_ISA(cpu_fill_vector_scan)(cpu_kernels *table) {
#define FILL_SCAN(id, name, ...) table->scan[id] = scan_##name;
    IEEE_CODES(FILL_SCAN)
}
