/* Copies matrices of any strides to rows of whole vectors. Elements have 2, 4, 8 or 16 bytes. */
#ifndef DTCHECK_CPU_VECTOR_WIDE_COPIES_H
#define DTCHECK_CPU_VECTOR_WIDE_COPIES_H

#include "partial.h"
#include "products/wide_kernels.h"

/* Keeps a compiler from loading a vector again for each use, and from calling memcpy. */
INLINE vu8 in_register(vu8 vector) {
#if defined(VECTOR_REGISTER)
    __asm__("" : "+" VECTOR_REGISTER(vector));
#endif
    return vector;
}

/* Hides where an address came from. Otherwise GCC keeps one in memory for each row of a tile, and
 * moves them all at each step. */
INLINE char *hidden(char *address) {
    __asm__("" : "+r"(address));
    return address;
}

INLINE vu8 load_some(const char *from, int64_t bytes, int size) {
    return __builtin_constant_p(bytes) && bytes == VECTOR_BYTES
               ? load_vector(from)
               : load_first_bytes(from, bytes, size);
}

INLINE void copy_rows(const cpu_copy copy, int size) {
    const int64_t bytes = copy.columns * size, last = (bytes - 1) & -VECTOR_BYTES;
    for (int64_t i = 0; i < copy.count; i++) {
        for (int64_t row = 0; row < copy.rows; row++) {
            const char *from = copy.from.data + i * copy.from.next + row * copy.from.row;
            char *to = copy.to.data + i * copy.to.next + row * copy.to.row;
            for (int64_t at = 0; at < last; at += VECTOR_BYTES) {
                store_vector(to + at, in_register(load_vector(from + at)));
            }
            store_vector(to + last, load_first_bytes(from + last, bytes - last, size));
        }
    }
}

/* Each round exchanges the corners of every square of 2 by 2 parts, and then the parts double. */
INLINE void transpose_square(vu32 square[LANES], int size) {
#if !defined(VECTOR_IS_PLAIN)
    if (size == 4) {
        transpose_lanes(square);
        return;
    }
#endif
    UNROLLED(round, __builtin_ctz(VECTOR_BYTES / size)) {
        const int apart = 1 << round, lanes = apart * size / 4;
        UNROLLED(i, VECTOR_BYTES / size) {
            if (i & apart) {
                continue;
            }
            const vu32 first = square[i], second = square[i + apart];
            vu32 low, high;
            UNROLLED(lane, LANES) {
                low[lane] = lane & lanes ? second[lane ^ lanes] : first[lane];
                high[lane] = lane & lanes ? second[lane] : first[lane ^ lanes];
            }
            square[i] = low;
            square[i + apart] = high;
        }
    }
}

INLINE void copy_square(const cpu_copy *copy, char *to, char *from, int64_t rows, int64_t columns,
                        int size) {
    vu32 square[LANES];
    UNROLLED(i, VECTOR_BYTES / size) {
        square[i] = (vu32){0};
        if (i < columns) {
            from = hidden(from + (i > 0 ? copy->from.column : 0));
            square[i] = (vu32)load_some(from, rows * size, size);
        }
    }
    transpose_square(square, size);
    UNROLLED(i, VECTOR_BYTES / size) {
        if (i < rows) {
            to = hidden(to + (i > 0 ? copy->to.row : 0));
            store_vector(to, (vu8)square[i]);
        }
    }
}

INLINE void copy_columns(const cpu_copy *copy, char *to, char *from, int size) {
    const int side = VECTOR_BYTES / size;
    for (int64_t column = 0; column < copy->columns; column += side) {
        for (int64_t row = 0; row < copy->rows; row += side) {
            char *corner = to + row * copy->to.row + column * size;
            char *source = from + column * copy->from.column + row * size;
            if (row + side <= copy->rows && column + side <= copy->columns) {
                copy_square(copy, corner, source, side, side, size);
            } else {
                copy_square(copy, corner, source, cpu_min(side, copy->rows - row),
                            copy->columns - column, size);
            }
        }
    }
}

INLINE void copy_elements(const cpu_copy *copy, char *to, const char *from, int size) {
    const int64_t last = (copy->columns * size - 1) & -VECTOR_BYTES;
    for (int64_t row = 0; row < copy->rows; row++) {
        store_vector(to + row * copy->to.row + last, (vu8){0});
        for (int64_t column = 0; column < copy->columns; column++) {
            memcpy(to + row * copy->to.row + column * size,
                   from + row * copy->from.row + column * copy->from.column, size);
        }
    }
}

/* A square costs about as much as two of its rows do, an element at a time. */
INLINE void copy_matrices(const cpu_copy copy, int size) {
    if (copy.from.column == size || copy.columns == 1) {
        copy_rows(copy, size);
        return;
    }
    const int64_t side = VECTOR_BYTES / size;
    const bool by_squares = size > 2 && copy.from.row == size &&
                            cpu_min(copy.rows, side) * cpu_min(copy.columns, side) >= 2 * side;
    for (int64_t i = 0; i < copy.count; i++) {
        char *to = copy.to.data + i * copy.to.next;
        char *from = copy.from.data + i * copy.from.next;
        if (by_squares) {
            copy_columns(&copy, to, from, size);
        } else {
            copy_elements(&copy, to, from, size);
        }
    }
}

#endif
