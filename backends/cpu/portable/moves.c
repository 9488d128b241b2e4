/* Kernels that move elements without looking at their values. */
#include "loops.h"

#include <stdlib.h>

/* A complex number is aligned as its parts are. */
typedef u64 __attribute__((aligned(4))) loose_u64;
typedef struct pair {
    u64 first, second;
} pair;

enum { RUN = 16 }; /* shorter rows are moved an element at a time */

/* Where a column lies together in memory, or the rows are too short to be worth a loop. */
static bool goes_by_columns(const cpu_rows *rows) {
    bool transposed = llabs(rows->row_stride) == 1 && llabs(rows->stride) > 1;
    return rows->rows >= RUN / 2 && (transposed || rows->length < RUN / 2);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* Inlined with a constant stride, this becomes a broadcast, a copy or a shuffle. */
#define DEFINE_GATHER(size, type)                                                                  \
    INLINE void gather_rows_##size(type *out, cpu_rows rows, int64_t stride) {                     \
        for (int64_t row = 0; row < rows.rows; row++, out += rows.length) {                        \
            const type *in = (const type *)rows.data + row * rows.row_stride;                      \
            INDEPENDENT for (int64_t i = 0; i < rows.length; i++) {                                \
                out[i] = in[i * stride];                                                           \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static void gather_columns_##size(type *out, cpu_rows rows) {                                  \
        for (int64_t i = 0; i < rows.length; i++) {                                                \
            const type *in = (const type *)rows.data + i * rows.stride;                            \
            for (int64_t row = 0; row < rows.rows; row++) {                                        \
                out[row * rows.length + i] = in[row * rows.row_stride];                            \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static void gather_##size(void *dense, const cpu_rows *rows) {                                 \
        if (goes_by_columns(rows)) {                                                               \
            gather_columns_##size(dense, *rows);                                                   \
            return;                                                                                \
        }                                                                                          \
        switch (rows->length < RUN ? INT64_MAX : rows->stride) {                                   \
        case -1:                                                                                   \
            gather_rows_##size(dense, *rows, -1);                                                  \
            break;                                                                                 \
        case 0:                                                                                    \
            gather_rows_##size(dense, *rows, 0);                                                   \
            break;                                                                                 \
        case 1:                                                                                    \
            gather_rows_##size(dense, *rows, 1);                                                   \
            break;                                                                                 \
        case 2:                                                                                    \
            gather_rows_##size(dense, *rows, 2);                                                   \
            break;                                                                                 \
        default:                                                                                   \
            gather_rows_##size(dense, *rows, rows->stride);                                        \
        }                                                                                          \
    }

#define DEFINE_SCATTER(size, type)                                                                 \
    static void scatter_##size(const void *dense, const cpu_rows *to) {                            \
        const type *in = dense;                                                                    \
        const cpu_rows rows = *to;                                                                 \
        for (int64_t row = 0; row < rows.rows; row++, in += rows.length) {                         \
            type *out = (type *)rows.data + row * rows.row_stride;                                 \
            if (rows.stride == 1 && rows.length >= RUN) {                                          \
                memcpy(out, in, rows.length * sizeof *in);                                         \
                continue;                                                                          \
            }                                                                                      \
            for (int64_t i = 0; i < rows.length; i++) {                                            \
                out[i * rows.stride] = in[i];                                                      \
            }                                                                                      \
        }                                                                                          \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* X(size, type) */
#define ELEMENTS(X) X(1, u8) X(2, u16) X(4, u32) X(8, loose_u64) X(16, pair)

#define DEFINE_MOVES(size, type)                                                                   \
    DEFINE_GATHER(size, type)                                                                      \
    DEFINE_SCATTER(size, type) TERNARY(select_##size, type, u8, type, type, a ? b : c)
ELEMENTS(DEFINE_MOVES)

/* Each step joins neighbours, or parts them: codes and nibbles, then nibbles and bytes. */
INLINE u8 joined_codes(u32 four) {
    u32 codes = four & 0x03030303, nibbles = codes | codes >> 6;
    return (u8)(nibbles | nibbles >> 12);
}

INLINE u32 parted_codes(u32 byte) {
    u32 nibbles = byte | byte << 12;
    return (nibbles | nibbles << 6) & 0x03030303;
}

KERNEL(pack_2, cpu_padded(work->count) / 4, u8, LOAD(u32, four, 0), joined_codes(four))
KERNEL(unpack_2, cpu_padded(work->count) / 4, u32, LOAD(u8, four, 0), parted_codes(four))
KERNEL(pack_4, cpu_padded(work->count) / 2, u8, LOAD(u16, two, 0), (two & 15) | (two >> 4 & 0xf0))
KERNEL(unpack_4, cpu_padded(work->count) / 2, u16, LOAD(u8, two, 0), (two & 15) | (two & 0xf0) << 4)

static void pack_6(const cpu_work *work) {
    u8 *out = work->out;
    const u8 *in = work->in[0];
    const int64_t groups = cpu_padded(work->count) / 4;
    INDEPENDENT for (int64_t i = 0; i < groups; i++) {
        out[3 * i] = (in[4 * i] & 63) | in[4 * i + 1] << 6;
        out[3 * i + 1] = (in[4 * i + 1] & 63) >> 2 | in[4 * i + 2] << 4;
        out[3 * i + 2] = (in[4 * i + 2] & 63) >> 4 | in[4 * i + 3] << 2;
    }
}

static void unpack_6(const cpu_work *work) {
    u8 *out = work->out;
    const u8 *in = work->in[0];
    const int64_t groups = cpu_padded(work->count) / 4;
    INDEPENDENT for (int64_t i = 0; i < groups; i++) {
        out[4 * i] = in[3 * i] & 63;
        out[4 * i + 1] = (in[3 * i] >> 6 | in[3 * i + 1] << 2) & 63;
        out[4 * i + 2] = (in[3 * i + 1] >> 4 | in[3 * i + 2] << 4) & 63;
        out[4 * i + 3] = in[3 * i + 2] >> 2;
    }
}

void CPU_PER_ISA(cpu_fill_moves)(cpu_kernels *table) {
#define FILL_MOVES(size, type)                                                                     \
    table->gather[size] = gather_##size;                                                           \
    table->scatter[size] = scatter_##size;                                                         \
    table->select[size] = select_##size;
    ELEMENTS(FILL_MOVES)
    static const cpu_kernel packs[8] = {[2] = pack_2, [4] = pack_4, [6] = pack_6},
                            unpacks[8] = {[2] = unpack_2, [4] = unpack_4, [6] = unpack_6};
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        int bits = dt_format_of(dtype)->bits;
        table->op[DT_OP_PACK][dtype] = bits < 8 ? packs[bits] : NULL;
        table->op[DT_OP_UNPACK][dtype] = bits < 8 ? unpacks[bits] : NULL;
    }
}
