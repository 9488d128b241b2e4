/* Copies matrices of any strides to rows of whole vectors. Elements have 2, 4, 8 or 16 bytes. */
#ifndef DTCHECK_CPU_VECTOR_WIDE_COPIES_H
#define DTCHECK_CPU_VECTOR_WIDE_COPIES_H

#include "moves/segments.h"
#include "products/wide_kernels.h"
#include "row_simd.h"

/* Hides where an address came from. Otherwise GCC keeps one in memory for each row of a tile, and
 * moves them all at each step. */
INLINE char *hidden(char *address) {
    __asm__("" : "+r"(address));
    return address;
}

/* Whether to take `bytes` as a whole vector. Masks cost less than a test would. */
INLINE bool is_whole(int64_t bytes) {
    return (VECTOR_BYTES == 16 || __builtin_constant_p(bytes)) && bytes == VECTOR_BYTES;
}

/* These take whole elements of `size`, from one up to a vector. A load gives zeros after them. */
INLINE vu8 load_some(const char *from, int64_t bytes, int size) {
    return is_whole(bytes) ? load_vector(from) : load_first(from, (int)bytes & -size, VECTOR_BYTES);
}

INLINE void store_some(char *to, vu8 vector, int64_t bytes, int size) {
    if (is_whole(bytes)) {
        store_vector(to, vector);
    } else {
        store_first(to, vector, (int)bytes & -size, VECTOR_BYTES);
    }
}

INLINE void copy_rows(const cpu_copy copy, int size) {
    const int64_t bytes = copy.columns * size, last = (bytes - 1) & -VECTOR_BYTES;
    for (int64_t i = 0; i < copy.count; i++) {
        for (int64_t row = 0; row < copy.rows; row++) {
            const char *from = copy.from.data + i * copy.from.next + row * copy.from.row;
            char *to = copy.to.data + i * copy.to.next + row * copy.to.row;
            for (int64_t at = 0; at < last; at += VECTOR_BYTES) {
                store_vector(to + at, held(load_vector(from + at)));
            }
            store_vector(to + last, load_some(from + last, bytes - last, size));
        }
    }
}

/* The first `rows` by `columns` of a square whose side is a vector. */
INLINE void copy_square(const cpu_copy *copy, char *to, char *from, int64_t rows, int64_t columns,
                        int size) {
    const int side = VECTOR_BYTES / size, small_side = SEGMENT / size;
    vu8 square[LANES], transposed[LANES];
    UNROLLED(i, side) {
        square[i] = (vu8){0};
        if (i < columns) {
            from = hidden(from + (i > 0 ? copy->from.column : 0));
            square[i] = load_some(from, rows * size, size);
        }
    }
    UNROLLED(i, SEGMENTS) {
        transpose_in_segments(square + i * small_side, small_side, size);
    }
    UNROLLED(i, small_side) {
        vu8 segments[SEGMENTS];
        UNROLLED(j, SEGMENTS) {
            segments[j] = square[j * small_side + i];
        }
        transpose_segments(segments);
        UNROLLED(j, SEGMENTS) {
            transposed[j * small_side + i] = segments[j];
        }
    }
    UNROLLED(i, side) {
        if (i < rows) {
            to = hidden(to + (i > 0 ? copy->to.row : 0));
            store_vector(to, transposed[i]);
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
