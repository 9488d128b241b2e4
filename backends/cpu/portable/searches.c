/* The kernels of argmax and argmin. */
#include "keys.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

#define KEY(type, is_float, bits, flip, inf)                                                       \
    ((is_float) ? float_key_##type(bits, flip, inf) : (type)((bits) ^ (flip)))

/* On either side of zero the keys are in the order of the bits, or in its reverse. So the greatest
 * key of a row is that of one of three elements, which cost less to find than every key does. */
#define DEFINE_SEARCH(name, type, bits_type, is_float)                                             \
    INLINE type best_##name(const type *in, int64_t count, type flip, type inf) {                  \
        type high = (is_float) ? in[0] : in[0] ^ flip;                                             \
        bits_type unsigned_high = in[0], unsigned_low = in[0];                                     \
        for (int64_t i = 0; i < count; i++) {                                                      \
            high = MAX(high, (type)((is_float) ? in[i] : in[i] ^ flip));                           \
            unsigned_high = MAX(unsigned_high, (bits_type)in[i]);                                  \
            unsigned_low = MIN(unsigned_low, (bits_type)in[i]);                                    \
        }                                                                                          \
        type other = MAX(KEY(type, is_float, (type)unsigned_high, flip, inf),                      \
                         KEY(type, is_float, (type)unsigned_low, flip, inf));                      \
        return (is_float) ? MAX(KEY(type, is_float, high, flip, inf), other) : high;               \
    }                                                                                              \
    static void search_along_##name(const cpu_pass *pass, type flip, type inf) {                   \
        for (int64_t row = 0; row < pass->rows; row++) {                                           \
            const type *in = CPU_LINE_OF(type, pass->in, row);                                     \
            const type best = best_##name(in, pass->length, flip, inf);                            \
            i64 *key = (i64 *)pass->totals + row;                                                  \
            if (best <= *key) {                                                                    \
                continue;                                                                          \
            }                                                                                      \
            int64_t start = -CPU_GRANULE;                                                          \
            bits_type first = CPU_GRANULE;                                                         \
            while (first == CPU_GRANULE) {                                                         \
                start += CPU_GRANULE;                                                              \
                ROLLED for (bits_type i = 0; i < (bits_type)CPU_GRANULE; i++) {                    \
                    bits_type at =                                                                 \
                        KEY(type, is_float, in[start + i], flip, inf) == best ? i : CPU_GRANULE;   \
                    first = MIN(first, at);                                                        \
                }                                                                                  \
            }                                                                                      \
            *key = best;                                                                           \
            pass->indices[row] = pass->begin + start + (int64_t)first;                             \
        }                                                                                          \
    }                                                                                              \
    static void search_across_##name(const cpu_pass *pass, type flip, type inf) {                  \
        for (int64_t start = 0; start < pass->rows; start += CPU_GRANULE) {                        \
            type best[CPU_GRANULE], at[CPU_GRANULE] = {0};                                         \
            for (int i = 0; i < CPU_GRANULE; i++) {                                                \
                best[i] = (type) ~((bits_type)-1 >> 1);                                            \
            }                                                                                      \
            for (type step = 0; step < (type)pass->length; step++) {                               \
                const type *in = CPU_LINE_OF(type, pass->in, step) + start;                        \
                ROLLED for (int i = 0; i < CPU_GRANULE; i++) {                                     \
                    type key = KEY(type, is_float, in[i], flip, inf);                              \
                    at[i] = key > best[i] ? step : at[i];                                          \
                    best[i] = MAX(key, best[i]);                                                   \
                }                                                                                  \
            }                                                                                      \
            i64 *keys = (i64 *)pass->totals + start, *indices = pass->indices + start;             \
            const i64 begin = pass->begin;                                                         \
            INDEPENDENT for (int i = 0; i < CPU_GRANULE; i++) {                                    \
                indices[i] = best[i] > keys[i] ? begin + at[i] : indices[i];                       \
                keys[i] = MAX(keys[i], best[i]);                                                   \
            }                                                                                      \
        }                                                                                          \
    }

#define DEFINE_SEARCH_OF(dtype, name, type, flipped, inf)                                          \
    static void search_##dtype(const cpu_pass *pass) {                                             \
        (pass->across ? search_across_##name : search_along_##name)(                               \
            pass, (type)((flipped) ^ -(type)pass->wants_least), inf);                              \
    }
#define DEFINE_INTEGER_SEARCHES(id, type, unsigned_type)                                           \
    DEFINE_SEARCH(type, type, unsigned_type, false)                                                \
    DEFINE_SEARCH_OF(type, type, type, 0, 0)                                                       \
    DEFINE_SEARCH_OF(unsigned_type, type, type, ~((unsigned_type)-1 >> 1), 0)

/* NOLINTEND(bugprone-macro-parentheses) */

/* NOLINTBEGIN(bugprone-signed-char-misuse): i8 is a number */
SIGNED_TYPES(DEFINE_INTEGER_SEARCHES)
/* NOLINTEND(bugprone-signed-char-misuse) */
DEFINE_SEARCH(half, i16, u16, true)
DEFINE_SEARCH(single, i32, u32, true)
DEFINE_SEARCH(double, i64, u64, true)
DEFINE_SEARCH_OF(f16, half, i16, 0, F16_INF)
DEFINE_SEARCH_OF(bf16, half, i16, 0, BF16_INF)
DEFINE_SEARCH_OF(f32, single, i32, 0, F32_INF)
DEFINE_SEARCH_OF(f64, double, i64, 0, F64_INF)

void CPU_PER_ISA(cpu_fill_searches)(cpu_kernels *table) {
#define FILL_SEARCH(id, type, ...) table->search[id] = search_##type;
    INTEGER_TYPES(FILL_SEARCH)
    IEEE_CODES(FILL_SEARCH)
}
