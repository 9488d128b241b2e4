/* One byte of each result in a table of lookups.h, held in registers. It needs VBMI. */
#ifndef DTCHECK_CPU_AVX512_PLANES_H
#define DTCHECK_CPU_AVX512_PLANES_H

#include "portable/loops.h"

#include <immintrin.h>

typedef struct plane {
    __m512i quarters[4];
} plane;

INLINE plane load_plane(const u8 *table) {
    plane loaded;
    UNROLLED(k, 4) {
        loaded.quarters[k] = _mm512_load_si512(table + 64 * k);
    }
    return loaded;
}

INLINE __m512i find(const plane *table, __m512i codes) {
    const __m512i *at = table->quarters;
    return _mm512_mask_mov_epi8(_mm512_permutex2var_epi8(at[0], codes, at[1]),
                                _mm512_movepi8_mask(codes),
                                _mm512_permutex2var_epi8(at[2], codes, at[3]));
}

#endif
