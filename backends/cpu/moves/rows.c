/* Copies rows, and fills them with one element each, by the widest stores that fit in a row. */
#include "segments.h"

enum { ALIGNED_ROW = 192, LIBRARY_ROW = 2048 }; /* in bytes */
enum { MANY_ROWS = 128 };

typedef u8 half_vector __attribute__((vector_size(VECTOR_BYTES / 2)));

/* The first `width` bytes of a vector. A union lets it stay in its register. */
typedef union piece {
    vu8 whole;
    half_vector half;
    segment first;
    u64 word;
} piece;

INLINE vu8 splat_element(const char *from, int size) {
#define SPLAT(type)                                                                                \
    __extension__({                                                                                \
        type element;                                                                              \
        memcpy(&element, from, sizeof element);                                                    \
        (vu8)((v##type){0} + element);                                                             \
    })
    return size == 1   ? SPLAT(u8)
           : size == 2 ? SPLAT(u16)
           : size == 4 ? SPLAT(u32)
           : size == 8 ? SPLAT(u64)
                       : load_segments(from, 0);
#undef SPLAT
}

/* Stores `width` bytes of `copies` if `fills`, and otherwise of `from`. */
INLINE void store_piece(char *to, const char *from, piece copies, int width, bool fills) {
#define STORE(member)                                                                              \
    __extension__({                                                                                \
        __typeof__(copies.member) value = copies.member;                                           \
        if (!fills) {                                                                              \
            memcpy(&value, from, sizeof value);                                                    \
        }                                                                                          \
        memcpy(to, &value, sizeof value);                                                          \
    })
    if (width == VECTOR_BYTES) {
        STORE(whole);
    } else if (width == SEGMENT) {
        STORE(first);
    } else if (width > SEGMENT) {
        STORE(half);
    } else {
        const u64 word = copies.word;
        memcpy(to, fills ? (const char *)&word : from, width);
    }
#undef STORE
}

/* `filled` is the size of the element that fills a row, or 0 for a copy. */
INLINE void store_rows(const cpu_move *move, int width, int filled) {
    const cpu_move m = *move;
    const int64_t last = m.length * m.size - width;
    const int64_t to_pitch = m.to.pitch * m.size, from_pitch = m.from.pitch * m.size;
    for (int64_t row = 0; row < m.rows; row++) {
        char *to = m.to.data + row * to_pitch;
        const char *from = m.from.data + row * from_pitch;
        const piece copies = {filled ? splat_element(from, filled) : (vu8){0}};
        store_piece(to, from, copies, width, filled);
        /* A long row's stores each stay within a cache line. */
        int64_t at = last >= ALIGNED_ROW
                         ? width - (int64_t)((uintptr_t)to % width & -MAX(filled, 1))
                         : width;
        for (; width == VECTOR_BYTES && at + width < last; at += 2 * width) {
            store_piece(to + at, filled ? from : from + at, copies, width, filled);
            store_piece(to + at + width, filled ? from : from + at + width, copies, width, filled);
        }
        if (width == VECTOR_BYTES && at < last) {
            store_piece(to + at, filled ? from : from + at, copies, width, filled);
        }
        if (last > 0) {
            store_piece(to + last, filled ? from : from + last, copies, width, filled);
        }
    }
}

INLINE void store_by_width(const cpu_move *move, int filled) {
    const int64_t bytes = move->length * move->size;
#define STORE_IF_FITS(width)                                                                       \
    if ((width) <= VECTOR_BYTES && (width) >= filled && bytes >= (width)) {                        \
        store_rows(move, width, filled);                                                           \
        return;                                                                                    \
    }
    STORE_IF_FITS(64)
    STORE_IF_FITS(32)
    STORE_IF_FITS(16)
    STORE_IF_FITS(8)
    STORE_IF_FITS(4)
    STORE_IF_FITS(2)
    STORE_IF_FITS(1)
#undef STORE_IF_FITS
}

/* Each step copies all that is there already. */
static void repeat_row(char *to, const char *from, int64_t bytes, int64_t total) {
    memcpy(to, from, bytes);
    for (int64_t done = bytes; done < total; done *= 2) {
        memcpy(to + done, to, cpu_min(done, total - done));
    }
}

static bool copy_rows(const cpu_move *move) {
    const int64_t size = move->size, bytes = move->length * size;
    if (move->from.pitch == 0 && move->to.pitch == move->length && bytes < CPU_LINE &&
        move->rows >= MANY_ROWS) {
        repeat_row(move->to.data, move->from.data, bytes, bytes * move->rows);
        return true;
    }
    if (bytes < LIBRARY_ROW) {
        store_by_width(move, 0);
        return true;
    }
    for (int64_t row = 0; row < move->rows; row++) {
        memcpy(move->to.data + row * move->to.pitch * size,
               move->from.data + row * move->from.pitch * size, bytes);
    }
    return true;
}

static bool fill_rows(const cpu_move *move) {
    WITH_SIZE(move->size, store_by_width, move);
    return true;
}

/* A load waits for the stores before it unless one of them holds all its bytes. So this stores
 * whole vectors where it can. The barriers keep the compiler from calling the C library. */
static void pad(void *to, const void *from, int64_t bytes, int64_t padded) {
    const int64_t whole = bytes & -VECTOR_BYTES;
    for (int64_t at = whole & -CPU_LINE; at < padded; at += CPU_LINE) {
        UNROLLED(i, CPU_LINE / VECTOR_BYTES) {
            store_vector((char *)to + at + i * VECTOR_BYTES, (vu8){0});
        }
        __asm__("" ::: "memory");
    }
    for (int64_t at = 0; at < whole; at += VECTOR_BYTES) {
        store_vector((char *)to + at, load_vector((const char *)from + at));
        __asm__("" ::: "memory");
    }
    if (whole < bytes) {
        memcpy((char *)to + whole, (const char *)from + whole, bytes - whole);
    }
}

void CPU_PER_ISA(cpu_fill_movers)(cpu_kernels *table) {
    static const cpu_movers movers = {copy_rows,
                                      fill_rows,
                                      CPU_PER_ISA(cpu_transpose),
                                      CPU_PER_ISA(cpu_interleave),
                                      CPU_PER_ISA(cpu_pick),
                                      pad};
    cpu_use_movers(table, &movers);
}
