/* Moves with a short period, such as every third element, or three planes into pixels. Each
 * segment of the target joins byte shuffles of a few segments of the source. The size of an element
 * shows only in the places of those shuffles, so one loop serves every size. */
#include "segments.h"

#include <stdlib.h>

#if defined(VECTOR_IS_PLAIN)

/* SSE2 has no byte shuffle. */
bool CPU_PER_ISA(cpu_interleave)(const cpu_move *move) {
    (void)move;
    return false;
}

bool CPU_PER_ISA(cpu_pick)(const cpu_move *move) {
    (void)move;
    return false;
}

#else

enum { FEW = 4 }; /* periods up to this have loops of their own, with their shuffles in registers */

static const segment bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* Those of `places` that lie in the segment from `start`, counted from there. */
INLINE segment within(segment places, int start) {
    const segment moved = places - (u8)start;
    return moved | (segment)(moved >= SEGMENT);
}

INLINE vu8 join(const vu8 *vectors, const segment *places, int count) {
    vu8 joined = shuffle_bytes(vectors[0], places[0]);
    _Pragma("GCC unroll 4") for (int i = 1; i < count; i++) {
        joined |= shuffle_bytes(vectors[i], places[i]);
    }
    return joined;
}

INLINE void interleave(const cpu_move *move, int planes) {
    const cpu_move m = *move;
    const int shift = __builtin_ctz(m.size);
    segment places[SEGMENT][SEGMENT];
    _Pragma("GCC unroll 4") for (int part = 0; part < planes; part++) {
        /* Below 256, dividing by 15 or less is multiplying by this. */
        const u16 inverse = (u16)(4096 / planes + 1);
        const segment element = (bytes + (u8)(part * SEGMENT)) >> shift;
        segment pixel;
        for (int i = 0; i < SEGMENT; i++) {
            pixel[i] = (u8)((u32)element[i] * inverse >> 12);
        }
        const segment plane = element - pixel * (u8)planes;
        const segment place = pixel << shift | (bytes & (u8)(m.size - 1));
        _Pragma("GCC unroll 4") for (int i = 0; i < planes; i++) {
            places[part][i] = place | (segment)(plane != (u8)i);
        }
    }
    EACH_STEP(at, m.rows * m.size, VECTOR_BYTES) {
        vu8 in[SEGMENT];
        _Pragma("GCC unroll 4") for (int i = 0; i < planes; i++) {
            in[i] = load_vector(m.from.data + at + i * m.from.stride * m.size);
        }
        _Pragma("GCC unroll 4") for (int part = 0; part < planes; part++) {
            store_segments(m.to.data + at * planes + part * SEGMENT, planes * SEGMENT,
                           join(in, places[part], planes));
        }
    }
}

bool CPU_PER_ISA(cpu_interleave)(const cpu_move *move) {
    const int64_t planes = move->length, pixel = planes * move->size;
    const bool repeats = move->from.stride == 0;
    const bool suits =
        planes <= FEW ? pixel < (repeats ? 1 : 2) * SEGMENT : pixel < SEGMENT && !repeats;
    if (!suits || move->rows * move->size < VECTOR_BYTES) {
        return false;
    }
    planes == 2   ? interleave(move, 2)
    : planes == 3 ? interleave(move, 3)
    : planes == 4 ? interleave(move, 4)
                  : interleave(move, (int)planes);
    return true;
}

/* Where segment `i` of the source starts. The last ends with the last element that is wanted, so it
 * may overlap the one before. */
INLINE int segment_start(int i, int period, int planes, int size) {
    return planes == period ? i * SEGMENT
                            : MIN(i * SEGMENT, (SEGMENT - size) * period + planes * size - SEGMENT);
}

/* A segment of each of `planes` adjacent rows comes from as many segments of the source as `step`
 * has elements. */
INLINE void pick(const cpu_move *move, int step, int planes) {
    const cpu_move m = *move;
    const int period = abs(step), lowest = step < 0 ? (SEGMENT - m.size) * step : 0;
    const segment element = (step < 0 ? ~bytes & (SEGMENT - 1) : bytes) & (u8)-m.size;
    const segment place = element * (u8)period + (bytes & (u8)(m.size - 1));
    segment places[SEGMENT][SEGMENT];
    _Pragma("GCC unroll 4") for (int plane = 0; plane < planes; plane++) {
        _Pragma("GCC unroll 4") for (int i = 0; i < period; i++) {
            places[plane][i] =
                within(place + (u8)(plane * m.size), segment_start(i, period, planes, m.size));
        }
    }
    for (int64_t row = 0; row < m.rows; row += planes) {
        char *to = m.to.data + row * m.to.pitch * m.size;
        const char *from = m.from.data + row * m.from.pitch * m.size + lowest;
        EACH_STEP(at, m.length * m.size, VECTOR_BYTES) {
            vu8 in[SEGMENT];
            _Pragma("GCC unroll 4") for (int i = 0; i < period; i++) {
                in[i] = load_segments(from + at * step + segment_start(i, period, planes, m.size),
                                      SEGMENT * step);
            }
            _Pragma("GCC unroll 4") for (int plane = 0; plane < planes; plane++) {
                store_vector(to + plane * m.to.pitch * m.size + at,
                             join(in, places[plane], period));
            }
        }
    }
}

/* Three segments hold two pixels of three 8-byte channels, which zips part in fewer steps. */
static void part_three_of_8(const cpu_move *move) {
    const cpu_move m = *move;
    EACH_STEP(at, m.length * 8, VECTOR_BYTES) {
        vu8 in[3];
        UNROLLED(i, 3) {
            in[i] = load_segments(m.from.data + 3 * at + i * SEGMENT, 3 * SEGMENT);
        }
        const vu8 inner = zip(zip(in[1], in[1], 8, true), in[2], 8, false);
        store_vector(m.to.data + at, zip(in[0], inner, 8, false));
        store_vector(m.to.data + at + m.to.pitch * 8, zip(in[0], inner, 8, true));
        store_vector(m.to.data + at + m.to.pitch * 16,
                     zip(in[1], zip(in[2], in[2], 8, true), 8, false));
    }
}

INLINE void store_every_second(char *to, const char *from, int64_t second, const segment *places) {
    const vu8 in[] = {load_vector(from), load_vector(from + second)};
    store_vector(to, two_in_order(join(in, places, 2)));
}

/* It loads whole vectors. A row's last one starts an element early, so as to end with the row. */
static void pick_every_second(const cpu_move *move) {
    const cpu_move m = *move;
    const segment second_half = (segment)(bytes >= SEGMENT / 2);
    const segment even = (bytes + (bytes & (u8)-m.size)) & (SEGMENT - 1);
    const segment places[] = {even | second_half, even | ~second_half};
    const segment last_places[] = {places[0], (even + (u8)m.size) | ~second_half};
    const int64_t last = m.length * m.size - VECTOR_BYTES;
    for (int64_t row = 0; row < m.rows; row++) {
        char *to = m.to.data + row * m.to.pitch * m.size;
        const char *from = m.from.data + row * m.from.pitch * m.size;
        _Pragma("GCC unroll 2") for (int64_t at = 0; at < last; at += VECTOR_BYTES) {
            store_every_second(to + at, from + 2 * at, VECTOR_BYTES, places);
        }
        store_every_second(to + last, from + 2 * last, VECTOR_BYTES - m.size, last_places);
    }
}

bool CPU_PER_ISA(cpu_pick)(const cpu_move *move) {
    const int64_t step = move->from.stride, period = llabs(step);
    const int64_t planes = move->from.pitch == 1 && move->rows <= period ? move->rows : 1;
    if (period >= SEGMENT || move->size == SEGMENT || move->length * move->size < VECTOR_BYTES) {
        return false;
    }
    if (step == 2) {
        pick_every_second(move);
    } else if (period * move->size > planes * SEGMENT ||
               (planes > FEW && planes * move->size >= SEGMENT)) {
        return false; /* it would load more often than a scalar loop, or a transpose is quicker */
    } else if (step == -1 && planes == 1) {
        pick(move, -1, 1);
    } else if (step == 3 && planes == 3 && move->size == 8) {
        part_three_of_8(move);
    } else if (step == 3 && planes != 2) {
        planes == 1 ? pick(move, 3, 1) : pick(move, 3, 3);
    } else if (step == 4 && (planes == 1 || planes == 4)) {
        planes == 1 ? pick(move, 4, 1) : pick(move, 4, 4);
    } else {
        pick(move, (int)step, (int)planes);
    }
    return true;
}

#endif
