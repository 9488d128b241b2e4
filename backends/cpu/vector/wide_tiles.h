/* Register tiles of one type. wide.c includes this once for each, with T defined as the type.
 *
 * A complex row is two rows of sums: the real parts of a times b, and its imaginary parts times b.
 */

#define V CPU_EXPAND_JOIN(vector, T)
#define IS_FLOAT ((T)0.5 > 0)
#define TYPED(name) CPU_EXPAND_JOIN(name, T)

INLINE V TYPED(splat)(const char *from) {
    return *(const T *)from - (V){0};
}

/* -1 in the lanes of real parts, and 1 in the others. */
INLINE V TYPED(signs)(void) {
    V signs;
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(T); lane++) {
        signs[lane] = lane % 2 ? 1 : -1;
    }
    return signs;
}

INLINE void TYPED(store_row)(const cpu_tiles *t, char *c, V *sums, int vectors) {
    char *last = c + (vectors - 1) * VECTOR_BYTES;
    if (t->adds) {
        UNROLLED(v, vectors - 1) {
            sums[v] += (V)load_vector(c + v * VECTOR_BYTES);
        }
        sums[vectors - 1] += (V)load_some(last, t->last_bytes, sizeof(T));
    }
    UNROLLED(v, vectors - 1) {
        store_vector(c + v * VECTOR_BYTES, (vu8)sums[v]);
    }
    store_some(last, (vu8)sums[vectors - 1], t->last_bytes, sizeof(T));
}

/* One step of depth. */
INLINE void TYPED(add_step)(V sums[][CPU_TILE_VECTORS], const char *a, const char *b,
                            tile_shape shape) {
    V factors[CPU_TILE_VECTORS];
    UNROLLED(v, shape.vectors) {
        const vu8 loaded = load_vector(b + v * VECTOR_BYTES);
        factors[v] = (V)(shape.rows > 1 ? held(loaded) : loaded);
    }
    if (shape.rows <= 2) {
        prefetch_ahead(b, shape.vectors);
    }
    UNROLLED(r, shape.rows) {
        const V factor = TYPED(splat)(a + r / 2 * shape.pair + r % 2 * shape.odd);
        UNROLLED(v, shape.vectors) {
            sums[r][v] = TYPED(add_product)(sums[r][v], factor, factors[v]);
        }
    }
}

/* A small tile of floats has several sets of sums, so that no addition waits for the one before. */
INLINE void TYPED(make_sums)(V sums[][CPU_TILE_VECTORS], const cpu_tiles *t, const char *a,
                             const char *b, tile_shape shape) {
    const int sets = IS_FLOAT && shape.rows * shape.vectors <= 2 ? 4 : 1;
    const int rows = sets * shape.rows;
    UNROLLED(r, rows) {
        UNROLLED(v, shape.vectors) {
            sums[r][v] = (V){0};
        }
    }
    int64_t left = t->depth;
    if (sets > 1 && left >= LONG_DEPTH) {
        for (; left > sets; left -= sets) {
            UNROLLED(set, sets) {
                TYPED(add_step)(sums + set * shape.rows, a, b, shape);
                a += t->a.column;
                b += t->b.row;
            }
        }
        UNROLLED(r, rows - shape.rows) {
            UNROLLED(v, shape.vectors) {
                sums[r % shape.rows][v] += sums[shape.rows + r][v];
            }
        }
    }
    for (;; a += t->a.column, b += t->b.row) {
        TYPED(add_step)(sums, a, b, shape);
        if (--left == 0) {
            break;
        }
    }
}

INLINE void TYPED(multiply_tiles)(const cpu_tiles t, int rows, int vectors) {
    const bool is_complex = IS_FLOAT && rows % 2 == 0 && t.is_complex;
    const tile_shape shape = {rows, vectors, is_complex ? (int64_t)sizeof(T) : t.a.row,
                              is_complex ? t.a.row : 2 * t.a.row};
    for (int64_t i = 0; i < t.count; i++) {
        char *c = t.c.data + i * t.c.next;
        if (t.depth >= LONG_DEPTH) {
            prefetch_tile(hidden(c), t.c.row, rows >> is_complex, vectors);
        }
        V sums[CPU_TILE_ROWS][CPU_TILE_VECTORS];
        TYPED(make_sums)(sums, &t, t.a.data + i * t.a.next, t.b.data + i * t.b.next, shape);
        if (is_complex) {
            UNROLLED(r, rows / 2) {
                UNROLLED(v, vectors) {
                    sums[r][v] =
                        TYPED(add_product)(sums[2 * r][v], TYPED(signs)(),
                                           (V)swap_parts((vu8)sums[2 * r + 1][v], sizeof(T)));
                }
            }
        }
        UNROLLED(r, rows) {
            if (r < rows / 2 || !is_complex) {
                c = hidden(c + (r > 0 ? t.c.row : 0));
                TYPED(store_row)(&t, c, sums[r], vectors);
            }
        }
    }
}

typedef T TYPED(segment) __attribute__((vector_size(SEGMENT)));

/* Element i is the sum of the lanes of vector i. */
INLINE TYPED(segment) TYPED(sums_of_lanes)(vu8 vectors[SEGMENT / sizeof(T)]) {
    const int side = SEGMENT / sizeof(T);
    transpose_in_segments(vectors, side, sizeof(T));
    union {
        V whole;
        TYPED(segment) segments[SEGMENTS];
    } x = {(V)vectors[0]};
    UNROLLED(i, side - 1) {
        x.whole += (V)vectors[i + 1];
    }
    TYPED(segment) sums = x.segments[0];
    UNROLLED(i, SEGMENTS - 1) {
        sums += x.segments[i + 1];
    }
    return sums;
}

/* Sum i is that of row i / columns and column i % columns. */
INLINE void TYPED(store_dots)(const cpu_tiles *t, char *c, V sums[][CPU_DOT_COLUMNS],
                              dots_shape shape) {
    const int side = SEGMENT / sizeof(T), count = shape.rows * shape.columns;
    const int groups = (count + side - 1) / side;
    UNROLLED(group, groups) {
        vu8 vectors[SEGMENT / sizeof(T)];
        UNROLLED(lane, side) {
            const int i = group * side + lane, r = i / shape.columns;
            V lanes = i < count ? sums[r][i % shape.columns] : (V){0};
            if (shape.is_complex && r % 2 == 0) {
                lanes = TYPED(add_product)((V){0}, lanes, -TYPED(signs)());
            }
            vectors[lane] = (vu8)lanes;
        }
        const TYPED(segment) totals = TYPED(sums_of_lanes)(vectors);
        UNROLLED(lane, side) {
            const int i = group * side + lane, r = i / shape.columns;
            if (i < count) {
                T *to = (T *)(c + (r >> shape.is_complex) * t->c.row +
                              i % shape.columns * t->c.column) +
                        (shape.is_complex && r % 2);
                *to = t->adds ? *to + totals[lane] : totals[lane];
            }
        }
    }
}

/* One vector of depth, or its first `bytes`. */
INLINE void TYPED(add_dots)(const cpu_tiles *t, const char *a, const char *b, int64_t bytes,
                            V sums[CPU_DOT_ROWS][CPU_DOT_COLUMNS], dots_shape shape) {
    V factors[CPU_DOT_COLUMNS], factor = {0};
    UNROLLED(j, shape.columns) {
        factors[j] = (V)held(load_some(b + j * t->b.column, bytes, sizeof(T)));
    }
    UNROLLED(r, shape.rows) {
        factor =
            (V)(shape.is_complex && r % 2
                    ? swap_parts((vu8)factor, sizeof(T))
                    : held(load_some(a + (r >> shape.is_complex) * t->a.row, bytes, sizeof(T))));
        UNROLLED(j, shape.columns) {
            sums[r][j] = TYPED(add_product)(sums[r][j], factor, factors[j]);
        }
    }
}

/* A small tile has several sets of sums, so that no addition waits for the one before. */
INLINE void TYPED(multiply_dots)(const cpu_tiles t, dots_shape shape) {
    const int sums_in_set = shape.rows * shape.columns;
    const int sets = sums_in_set <= 2 ? 4 : sums_in_set <= 4 ? 2 : 1;
    const int64_t bytes = t.depth * (int64_t)sizeof(T) << shape.is_complex;
    for (int64_t i = 0; i < t.count; i++) {
        const char *a = hidden(t.a.data + i * t.a.next), *b = hidden(t.b.data + i * t.b.next);
        V sums[4][CPU_DOT_ROWS][CPU_DOT_COLUMNS];
        UNROLLED(at, sets * sums_in_set) {
            sums[at / sums_in_set][at / shape.columns % shape.rows][at % shape.columns] = (V){0};
        }
        int64_t at = 0;
        for (; at + sets * VECTOR_BYTES <= bytes; at += sets * VECTOR_BYTES) {
            UNROLLED(set, sets) {
                const int64_t start = at + set * VECTOR_BYTES;
                TYPED(add_dots)(&t, a + start, b + start, VECTOR_BYTES, sums[set], shape);
            }
        }
        for (; at < bytes; at += VECTOR_BYTES) {
            TYPED(add_dots)(&t, a + at, b + at, cpu_min(bytes - at, VECTOR_BYTES), sums[0], shape);
        }
        const int others = (sets - 1) * sums_in_set;
        UNROLLED(other, others) {
            const int r = other / shape.columns % shape.rows, j = other % shape.columns;
            sums[0][r][j] += sums[1 + other / sums_in_set][r][j];
        }
        TYPED(store_dots)(&t, hidden(t.c.data + i * t.c.next), sums[0], shape);
    }
}

#undef V
#undef IS_FLOAT
#undef TYPED
#undef T
