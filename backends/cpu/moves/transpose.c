/* Transposes squares whose side is a vector. Loads and stores are both whole vectors, so neither
 * array's lines have to stay in the cache, where a pitch of a power of two leaves them few places.
 */
#include "segments.h"

#include <stdlib.h>

INLINE void load_group(vu8 *group, const char *from, int64_t pitch, int size) {
    const int side = SEGMENT / size;
    vu8 square[SEGMENT];
    UNROLLED(i, side) {
        square[i] = load_vector(from + i * pitch);
    }
    transpose_in_segments(square, side, size);
    UNROLLED(i, side) {
        group[i] = square[i];
    }
}

INLINE void store_rows(char *to, int64_t pitch, const vu8 *groups, int side) {
    vu8 square[SEGMENTS];
    UNROLLED(i, SEGMENTS) {
        square[i] = groups[i * side];
    }
    transpose_segments(square);
    UNROLLED(i, SEGMENTS) {
        store_vector(to + i * side * pitch, square[i]);
    }
}

/* Pitches count bytes. Unrolling pays only where the square fits in the registers. */
INLINE void transpose_square(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                             int size) {
    const int side = SEGMENT / size;
    vu8 groups[VECTOR_BYTES];
    if (side * SEGMENTS <= 16) {
        UNROLLED(i, SEGMENTS) {
            load_group(groups + i * side, from + i * side * from_pitch, from_pitch, size);
        }
        UNROLLED(i, side) {
            store_rows(to + i * to_pitch, to_pitch, groups + i, side);
        }
        return;
    }
    ROLLED for (int i = 0; i < SEGMENTS; i++) {
        load_group(groups + i * side, from + i * side * from_pitch, from_pitch, size);
    }
    ROLLED for (int i = 0; i < side; i++) {
        store_rows(to + i * to_pitch, to_pitch, groups + i, side);
    }
}

/* Columns that span more than the L2 cache are fetched ahead, as the processor cannot foresee them.
 */
enum { FETCHED_SPAN = 1 << 20, FETCHED_COLUMNS = 32 };
enum {
    CROWDED_PITCH = 1024
}; /* rows that are a multiple of it apart share few sets of the cache */

/* The inner loop runs along the lines of the source, unless that is dense, as a buffer is. */
INLINE void transpose_squares(const cpu_move *move, int size) {
    const int64_t side = VECTOR_BYTES / size;
    const int64_t to_pitch = move->to.pitch * size, from_pitch = move->from.stride * size;
    const bool down = move->from.stride != move->rows;
    const int64_t outers = down ? move->length : move->rows;
    const int64_t inners = down ? move->rows : move->length;
    const bool fetches = down && llabs(from_pitch) * move->length >= FETCHED_SPAN;
    char *const to = move->to.data, *const from = move->from.data;
    /* Rows that share a set of the cache push each other out, so each gets a whole line at once. */
    const bool in_pairs =
        VECTOR_BYTES == CPU_LINE / 2 && down && to_pitch % CROWDED_PITCH == 0 && outers >= 2 * side;
    const int64_t width = side << in_pairs;
    EACH_STEP(outer, outers, width) {
        EACH_STEP(inner, inners, side) {
            const int64_t row = down ? inner : outer, column = down ? outer : inner;
            if (fetches && row * size % CPU_LINE < VECTOR_BYTES) {
                const int64_t end = cpu_min(column + FETCHED_COLUMNS + width, outers);
                for (int64_t ahead = column + FETCHED_COLUMNS; ahead < end; ahead++) {
                    __builtin_prefetch(from + ahead * from_pitch + row * size, 0, 2);
                }
            }
            ROLLED for (int64_t at = column; at < column + width; at += side) {
                transpose_square(to + row * to_pitch + at * size, to_pitch,
                                 from + at * from_pitch + row * size, from_pitch, size);
            }
        }
    }
}

#if defined(NARROWER)
bool CPU_EXPAND_JOIN(cpu_transpose, NARROWER)(const cpu_move *move);
#endif

bool CPU_PER_ISA(cpu_transpose)(const cpu_move *move) {
    if (cpu_min(move->length, move->rows) * move->size >= VECTOR_BYTES) {
        WITH_SIZE(move->size, transpose_squares, move);
        return true;
    }
#if defined(NARROWER)
    return CPU_EXPAND_JOIN(cpu_transpose, NARROWER)(move);
#else
    return false;
#endif
}
