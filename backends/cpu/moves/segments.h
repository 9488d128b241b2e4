/* A segment is 16 bytes of a vector: the reach of the quickest shuffles. Each instruction set's
 * move_simd.h has these functions. */
#ifndef DTCHECK_CPU_MOVES_SEGMENTS_H
#define DTCHECK_CPU_MOVES_SEGMENTS_H

#include "moves.h"
#include "simd.h"

enum { SEGMENT = 16, SEGMENTS = VECTOR_BYTES / SEGMENT };

typedef u8 segment __attribute__((vector_size(SEGMENT)));

/* In each segment, the elements of the first half of `a` and of `b` in turn, or of the second. */
INLINE vu8 zip(vu8 a, vu8 b, int size, bool second);

/* Segment j of vector i changes places with segment i of vector j. */
INLINE void transpose_segments(vu8 square[SEGMENTS]);

/* The segments lie `pitch` bytes apart. */
INLINE vu8 load_segments(const char *from, int64_t pitch);

#if !defined(VECTOR_IS_PLAIN)

INLINE void store_segments(char *to, int64_t pitch, vu8 vector);

/* In each segment, the bytes at `places`, which are below 16, or 255 for a zero. */
INLINE vu8 shuffle_bytes(vu8 vector, segment places);

#endif

#include "move_simd.h"

/* Transposes the square in each segment of `side` vectors. A round of zips turns the bits of an
 * element's row and column by one place. */
INLINE void transpose_in_segments(vu8 *square, int side, int size) {
    UNROLLED(round, __builtin_ctz(side)) {
        vu8 zipped[SEGMENT];
        UNROLLED(i, side) {
            zipped[i] = zip(square[i / 2], square[(side + i) / 2], size, i % 2);
        }
        UNROLLED(i, side) {
            square[i] = zipped[i];
        }
    }
}

/* Each file's kernels. Where an instruction set defines NARROWER, that one transposes what is too
 * small for its own vectors. */
bool CPU_PER_ISA(cpu_transpose)(const cpu_move *move);
bool CPU_PER_ISA(cpu_interleave)(const cpu_move *move);
bool CPU_PER_ISA(cpu_pick)(const cpu_move *move);

/* Calls `function` with the arguments and then `size`, as a constant. */
#define WITH_SIZE(size, function, ...)                                                             \
    ((size) == 1   ? function(__VA_ARGS__, 1)                                                      \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                      \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                      \
     : (size) == 8 ? function(__VA_ARGS__, 8)                                                      \
                   : function(__VA_ARGS__, 16))

/* Takes `at` through `count`, which is at least `step`, in steps. The last one ends at the end, so
 * it may overlap the one before. */
#define EACH_STEP(at, count, step)                                                                 \
    for (int64_t at##_first = 0, at##_last = (count) - (step); at##_first <= at##_last;            \
         at##_first = at##_first < at##_last && at##_last % (step) ? at##_last : (count))          \
        for (int64_t at = at##_first; (at) <= at##_last; (at) += (step))

#endif
