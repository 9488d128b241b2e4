/* Casts to and from bool, and others that only move bytes within vectors. */
#include "vector/cast_codecs.h"
#include "vector/fused.h"

/* Packing saturates, so it keeps what is not zero so. A lane of 32 bits becomes one of 16. */
INLINE vi32 halved(vi32 first, vi32 second) {
    return (vi32)two_in_order((vu8)pack_i16(first, second));
}

/* `bits` has those of each eight bytes that are set in some value but zero. */
INLINE vu8 truths(const void *from, int size, u64 bits) {
    vi32 lanes[16];
    UNROLLED(k, size) {
        lanes[k] = (vi32)((vu64)load_vector((const char *)from + k * VECTOR_BYTES) & bits);
    }
    for (int left = size / 2; left >= 4; left /= 2) {
        UNROLLED(k, left) {
            lanes[k] = halved(lanes[2 * k], lanes[2 * k + 1]);
        }
    }
    vu8 bytes =
        size == 2
            ? two_in_order((vu8)pack_i8((vi16)lanes[0], (vi16)lanes[1]))
            : in_order((vu8)pack_i8(pack_i16(lanes[0], lanes[1]), pack_i16(lanes[2], lanes[3])));
    return (vu8)(bytes != 0) & 1;
}

INLINE u64 value_bits(const cpu_format *format) {
    const cpu_format *part = cpu_format_of(format->row.part);
    return part->value_bits * (UINT64_MAX / (UINT64_MAX >> (64 - part->row.bits)));
}

#define DEFINE_TRUTHS(size)                                                                        \
    static void truths_##size(const cpu_work *work) {                                              \
        const u64 bits = value_bits(work->from);                                                   \
        const char *in = work->in[0];                                                              \
        u8 *out = work->out;                                                                       \
        for (int64_t i = 0, count = cpu_padded(work->count); i < count; i += STEP) {               \
            store_vector(out + i, truths(in + i * (size), size, bits));                            \
        }                                                                                          \
    }
DEFINE_TRUTHS(2)
DEFINE_TRUTHS(4)
DEFINE_TRUTHS(8)
DEFINE_TRUTHS(16)

/* Any byte but 0 is true. A granule at a time, since a vector would be too little for a loop. */
static void bools(const cpu_work *work) {
    const u8 *in = work->in[0];
    u8 *out = work->out;
    for (int64_t i = 0, count = work->count; i < count; i += CPU_GRANULE) {
        UNROLLED(k, CPU_GRANULE / STEP) {
            set_vector(out + i, k, lesser_u8(vector_at(in + i, k), (vu8){0} + 1));
        }
    }
}

INLINE void store_bools(void *to, const u8 *from, int size) {
    UNROLLED(k, size) {
        set_vector(to, k,
                   size == 2 ? (vu8)min_u16(load_u8_half_lanes(from + 2 * k * LANES), (vu16){0} + 1)
                             : (vu8)min_u32(load_u8_lanes(from + k * LANES), splat(1)));
    }
}

FUSED(bools_16, u8, u16, store_bools(results, a + i, 2))
FUSED(bools_32, u8, u32, store_bools(results, a + i, 4))

INLINE void store_low_bytes(u8 *to, const u64 *from) {
    vi32 low[4];
    EACH_PART(k) {
        low[k] = (vi32)even_elements(vector_at(from, 2 * k), vector_at(from, 2 * k + 1), 4) & 0xff;
    }
    store_words_as_bytes(to, low, false);
}

FUSED(low_bytes, u64, u8, store_low_bytes(results, a + i))

void CPU_PER_ISA(cpu_fill_byte_casts)(cpu_kernels *table) {
    static const cpu_kernel by_size[] = {
        [2] = truths_2, [4] = truths_4, [8] = truths_8, [16] = truths_16};
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (dt_size(dtype) > 1) {
            table->cast[dtype][DT_BOOL] = by_size[dt_size(dtype)];
        }
    }
    table->cast[DT_BOOL][DT_BOOL] = bools;
    table->cast[DT_BOOL][DT_U16] = bools_16;
    table->cast[DT_BOOL][DT_U32] = bools_32;
    table->cast[DT_I64][DT_U8] = table->cast[DT_U64][DT_U8] = low_bytes;
}
