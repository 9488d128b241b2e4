/* argmax and argmin along rows of i32, f32 and f64, by the instructions that compare those. */
#include "portable/keys.h"
#include "simd.h"

static cpu_row_kernel portable[DT_DTYPE_END];

INLINE i64 key_i32(i32 value, bool wants_least) {
    return wants_least ? ~value : value;
}

INLINE i64 key_f32(f32 value, bool wants_least) {
    return float_key_i32((i32)f32_bits(value), -(i32)wants_least, F32_INF);
}

INLINE i64 key_f64(f64 value, bool wants_least) {
    return float_key_i64((i64)f64_bits(value), -(i64)wants_least, F64_INF);
}

/* Hides where a vector came from. Otherwise GCC 12 loads it again for each use. */
INLINE vu8 load_once(const void *from) {
    vu8 vector = load_vector(from);
    __asm__("" : "+" VECTOR_REGISTER(vector));
    return vector;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* Each lane keeps its best element, and the first granule that had it. The first of those among the
 * lanes with the best of all is then searched. Indices have the type of the elements, which holds
 * them. A row whose sum is NaN may hold one, and goes to the portable kernel. */
#define DEFINE_SEARCH(id, type)                                                                    \
    enum {                                                                                         \
        WIDTH_##type = VECTOR_BYTES / sizeof(type),                                                \
        PARTS_##type = CPU_GRANULE / WIDTH_##type                                                  \
    };                                                                                             \
    INLINE v##type better_##type(v##type a, v##type b, bool wants_least) {                         \
        return wants_least ? min_##type(a, b) : max_##type(a, b);                                  \
    }                                                                                              \
    INLINE v##type best_lane_##type(v##type x, bool wants_least) {                                 \
        UNROLLED(round, __builtin_ctz(WIDTH_##type)) {                                             \
            x = better_##type(x, SWAPPED_LANES(x, 1 << round), wants_least);                       \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    INLINE v##type if_equal_##type(v##type a, v##type b, v##type then, v##type otherwise) {        \
        return (v##type)choose((vi32)(a == b), (vu32)then, (vu32)otherwise);                       \
    }                                                                                              \
    INLINE int64_t find_##type(const type *in, int64_t count, bool wants_least) {                  \
        const v##type zero = {0}, nowhere = zero + CPU_LONGEST_BLOCK;                              \
        v##type best = (v##type)load_vector(in), at = zero, here = zero, sums = zero;              \
        for (int64_t i = 0; i < count; i += CPU_GRANULE, here += CPU_GRANULE) {                    \
            v##type met = (v##type)load_once(in + i), sum = id == DT_I32 ? zero : met;             \
            UNROLLED(k, PARTS_##type - 1) {                                                        \
                v##type x = (v##type)load_once(in + i + (k + 1) * WIDTH_##type);                   \
                met = better_##type(met, x, wants_least);                                          \
                sum += id == DT_I32 ? zero : x;                                                    \
            }                                                                                      \
            met = better_##type(met, best, wants_least);                                           \
            at = if_equal_##type(met, best, at, here);                                             \
            best = met;                                                                            \
            sums += sum;                                                                           \
        }                                                                                          \
        if (any((vi8)(sums != sums))) { /* NOLINT(misc-redundant-expression) */                    \
            return -1;                                                                             \
        }                                                                                          \
        v##type top = best_lane_##type(best, wants_least), lanes, first = nowhere;                 \
        int64_t start =                                                                            \
            (int64_t)best_lane_##type(if_equal_##type(best, top, at, nowhere), true)[0];           \
        UNROLLED(lane, WIDTH_##type) {                                                             \
            lanes[lane] = (type)lane;                                                              \
        }                                                                                          \
        UNROLLED(k, PARTS_##type) {                                                                \
            int offset = (PARTS_##type - 1 - k) * WIDTH_##type;                                    \
            v##type x = (v##type)load_vector(in + start + offset);                                 \
            first = if_equal_##type(x, top, lanes + (type)offset, first);                          \
        }                                                                                          \
        return start + (int64_t)best_lane_##type(first, true)[0];                                  \
    }                                                                                              \
    static void search_##type(const cpu_pass *pass) {                                              \
        bool suits = !pass->across && pass->length % CPU_GRANULE == 0;                             \
        for (int64_t row = 0; suits && row < pass->rows; row++) {                                  \
            const type *in = CPU_LINE_OF(type, pass->in, row);                                     \
            int64_t at = pass->wants_least ? find_##type(in, pass->length, true)                   \
                                           : find_##type(in, pass->length, false);                 \
            i64 *key = (i64 *)pass->totals + row;                                                  \
            suits = at >= 0;                                                                       \
            if (suits && key_##type(in[at], pass->wants_least) > *key) {                           \
                *key = key_##type(in[at], pass->wants_least);                                      \
                pass->indices[row] = pass->begin + at;                                             \
            }                                                                                      \
        }                                                                                          \
        if (!suits) {                                                                              \
            portable[id](pass); /* it changes nothing in the rows that are done */                 \
        }                                                                                          \
    }

DEFINE_SEARCH(DT_I32, i32)
DEFINE_SEARCH(DT_F32, f32)
DEFINE_SEARCH(DT_F64, f64)

/* NOLINTEND(bugprone-macro-parentheses) */

void CPU_PER_ISA(cpu_fill_vector_search)(cpu_kernels *table) {
    memcpy(portable, table->search, sizeof portable);
    table->search[DT_I32] = search_i32;
    table->search[DT_F32] = search_f32;
    table->search[DT_F64] = search_f64;
}
