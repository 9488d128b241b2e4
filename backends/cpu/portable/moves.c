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

/* The codes are bytes, and may start anywhere. */
typedef u16 __attribute__((aligned(1))) two_codes;
typedef u32 __attribute__((aligned(1))) four_codes;

KERNEL(pack_2, cpu_padded(work->count) / 4, u8, LOAD(four_codes, four, 0), joined_codes(four))
KERNEL(unpack_2, cpu_padded(work->count) / 4, four_codes, LOAD(u8, four, 0), parted_codes(four))
KERNEL(pack_4, cpu_padded(work->count) / 2, u8, LOAD(two_codes, two, 0),
       (two & 15) | (two >> 4 & 0xf0))
KERNEL(unpack_4, cpu_padded(work->count) / 2, two_codes, LOAD(u8, two, 0),
       (two & 15) | (two & 0xf0) << 4)

/* Sixteen codes of 6 bits are joined in four words, whose top bytes are then left out. The bytes
 * after the twelve go to the next sixteen, which writes over them. */
typedef u8 sixteen_bytes __attribute__((vector_size(16)));
typedef u32 four_words __attribute__((vector_size(16)));

#if defined(__clang__)
#define PICK_BYTES(x, ...) __builtin_shufflevector(x, x, __VA_ARGS__)
#else
#define PICK_BYTES(x, ...) __builtin_shuffle(x, (sixteen_bytes){__VA_ARGS__})
#endif
#define THREE(at) (at), (at) + 1, (at) + 2, (at)
#define SPREAD(x, at) PICK_BYTES(x, THREE(at), THREE((at) + 3), THREE((at) + 6), THREE((at) + 9))

INLINE void pack_sixteen(u8 *out, const u8 *in, int bytes) {
    four_words codes;
    memcpy(&codes, in, sizeof codes);
    const four_words pairs = (codes & 0x003f003f) | (codes >> 2 & 0x0fc00fc0);
    const sixteen_bytes joined = (sixteen_bytes)((pairs & 0xfff) | (pairs >> 4 & 0xfff000));
    const sixteen_bytes packed =
        PICK_BYTES(joined, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 3, 7, 11, 15);
    memcpy(out, &packed, bytes);
}

/* The twelve bytes start `skipped` into the sixteen at `in`: 0 or 4. */
INLINE void unpack_sixteen(u8 *out, const u8 *in, int skipped) {
    sixteen_bytes packed;
    memcpy(&packed, in, sizeof packed);
    const sixteen_bytes joined = skipped ? SPREAD(packed, 4) : SPREAD(packed, 0);
    const four_words pairs = ((four_words)joined & 0xfff) | ((four_words)joined << 4 & 0x0fff0000);
    const four_words codes = (pairs & 0x003f003f) | (pairs << 2 & 0x3f003f00);
    memcpy(out, &codes, sizeof codes);
}

static void pack_6(const cpu_work *work) {
    u8 *out = work->out;
    const u8 *in = work->in[0];
    for (int64_t left = work->count; left > 0; left -= 64, in += 64, out += 48) {
        UNROLLED(i, 4) {
            pack_sixteen(out + 12 * i, in + 16 * i, i < 3 ? 16 : 12);
        }
    }
}

static void unpack_6(const cpu_work *work) {
    u8 *out = work->out;
    const u8 *in = work->in[0];
    for (int64_t left = work->count; left > 0; left -= 64, in += 48, out += 64) {
        UNROLLED(i, 4) {
            const int skipped = i < 3 ? 0 : 4;
            unpack_sixteen(out + 16 * i, in + 12 * i - skipped, skipped);
        }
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
