/* packed_masks, for the instruction sets that pack within each segment of 16 bytes. */
#ifndef DTCHECK_CPU_VECTOR_PACKED_MASKS_H
#define DTCHECK_CPU_VECTOR_PACKED_MASKS_H

#include "integer_lanes.h"

/* As in_order, for bytes that were packed from lanes of 64 bits. integer_simd.h has it. */
INLINE vu8 pairs_in_order(vu8 bytes);

/* A lane of 64 bits is packed as two of 32, which leaves the elements in pairs. */
INLINE vu8 packed_masks(const vu8 *masks, int size) {
    if (size <= 2) {
        return size == 1 ? masks[0] : two_in_order((vu8)pack_i8((vi16)masks[0], (vi16)masks[1]));
    }
    vi32 words[4];
    UNROLLED(k, 4) {
        words[k] =
            size == 4 ? (vi32)masks[k] : (vi32)pack_i16((vi32)masks[2 * k], (vi32)masks[2 * k + 1]);
    }
    vu8 bytes = (vu8)pack_i8(pack_i16(words[0], words[1]), pack_i16(words[2], words[3]));
    return size == 4 ? in_order(bytes) : pairs_in_order(bytes);
}

#endif
