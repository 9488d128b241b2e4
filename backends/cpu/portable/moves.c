/* Kernels that move elements without looking at their values. */
#include "loops.h"

/* A complex number is aligned as its parts are. */
typedef u64 __attribute__((aligned(4))) loose_u64;
typedef struct pair {
    u64 first, second;
} pair;

/* X(size, type) */
#define ELEMENTS(X) X(1, u8) X(2, u16) X(4, u32) X(8, loose_u64) X(16, pair)

#define DEFINE_SELECT(size, type) TERNARY(select_##size, type, u8, type, type, a ? b : c)
ELEMENTS(DEFINE_SELECT)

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
#define FILL_SELECT(size, type) table->select[size] = select_##size;
    ELEMENTS(FILL_SELECT)
    static const cpu_kernel packs[8] = {[2] = pack_2, [4] = pack_4, [6] = pack_6},
                            unpacks[8] = {[2] = unpack_2, [4] = unpack_4, [6] = unpack_6};
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        int bits = dt_format_of(dtype)->bits;
        table->op[DT_OP_PACK][dtype] = bits < 8 ? packs[bits] : NULL;
        table->op[DT_OP_UNPACK][dtype] = bits < 8 ? unpacks[bits] : NULL;
    }
}
