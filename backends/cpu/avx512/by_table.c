/* Small floats and sub-byte integers that multiply a vector of f32, decoded by their bf16 tables.
 */
#include "lookups.h"
#include "planes.h"
#include "vector/codecs.h"

typedef enum codec { EIGHT_BITS, SIX_BITS } codec; /* the most that a code has */

typedef struct decoder {
    plane tops, nexts;
    __m512i order;
} decoder;

/* Unpacking takes each half of 16 bytes to a vector of bf16, whose even and odd elements then make
 * two vectors of f32. `order` puts each code where that will bring it back to its place. */
INLINE decoder decoder_for(const cpu_format *format) {
    const cpu_lookup *table = cpu_lookups[false][format->row.dtype][DT_BF16];
    u8 order[QUAD];
    for (int i = 0; i < QUAD; i++) {
        order[i] = (u8)((i / 8 % 2 * 2 + i % 2) * LANES + i / 16 * 4 + i % 8 / 2);
    }
    return (decoder){load_plane(table->top), load_plane(table->next), _mm512_loadu_si512(order)};
}

INLINE int size_of(codec codec) {
    (void)codec;
    return 1;
}

INLINE __m512i find_in(codec codec, const plane *table, __m512i codes) {
    return codec == SIX_BITS ? _mm512_permutexvar_epi8(codes, table->quarters[0])
                             : find(table, codes);
}

INLINE quad decode(codec codec, const decoder *decoder, const void *from) {
    __m512i codes = _mm512_permutexvar_epi8(decoder->order, _mm512_loadu_si512(from));
    __m512i top = find_in(codec, &decoder->tops, codes);
    __m512i next = find_in(codec, &decoder->nexts, codes);
    vu32 first = (vu32)_mm512_unpacklo_epi8(next, top);
    vu32 second = (vu32)_mm512_unpackhi_epi8(next, top);
    return (quad){{(vf32)(first << 16), (vf32)(first & 0xffff0000), (vf32)(second << 16),
                   (vf32)(second & 0xffff0000)}};
}

#include "vector/float_rows.h"

DEFINE_KERNELS(EIGHT_BITS)
DEFINE_KERNELS(SIX_BITS)

void cpu_fill_by_table_avx512(cpu_kernels *table) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        int bits = dt_format_of(dtype)->bits;
        if (dt_is(dtype, DT_KIND_SMALL_FLOAT) || (dt_is(dtype, DT_INTEGERS) && bits < 8)) {
            table->by_floats[dtype] = bits <= 6 ? KERNELS(SIX_BITS) : KERNELS(EIGHT_BITS);
        }
    }
}
