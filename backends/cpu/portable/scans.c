/* The kernels of cumulative_sum. */
#include "loops.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* The sums of four elements do not wait for the total, so it takes one addition for the four. */
#define DEFINE_SCAN(type, total_type, out_type)                                                    \
    static void scan_##type(const cpu_pass *pass) {                                                \
        total_type *totals = pass->totals;                                                         \
        const int64_t count = cpu_padded(pass->across ? pass->rows : pass->length);                \
        for (int64_t line = 0; line < (pass->across ? pass->length : pass->rows); line++) {        \
            const type *in = CPU_LINE_OF(type, pass->in, line);                                    \
            out_type *out = CPU_LINE_OF(out_type, pass->out, line);                                \
            if (pass->across) {                                                                    \
                INDEPENDENT for (int64_t i = 0; i < count; i++) {                                  \
                    totals[i] += in[i];                                                            \
                    out[i] = (out_type)totals[i];                                                  \
                }                                                                                  \
                continue;                                                                          \
            }                                                                                      \
            total_type total = totals[line];                                                       \
            for (int64_t i = 0; i < count; i += 4) {                                               \
                total_type before = total, sum = in[i];                                            \
                UNROLLED(k, 4) {                                                                   \
                    sum = k > 0 ? sum + in[i + k] : sum;                                           \
                    total = before + sum;                                                          \
                    out[i + k] = (out_type)total;                                                  \
                }                                                                                  \
            }                                                                                      \
            totals[line] = total;                                                                  \
        }                                                                                          \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SCAN(i32, u64, u64)
DEFINE_SCAN(u64, u64, u64)
DEFINE_SCAN(f64, f64, f64)

void CPU_PER_ISA(cpu_fill_scans)(cpu_kernels *table) {
    table->scan[DT_I32] = scan_i32;
    table->scan[DT_I64] = table->scan[DT_U64] = scan_u64;
    table->scan[DT_F64] = scan_f64;
}
