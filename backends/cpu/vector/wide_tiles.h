/* Register tiles of one type. wide.c includes this once for each, with T defined as the type.
 *
 * A complex row is two rows of sums: the real parts of a times b, and its imaginary parts times b.
 */

#define V CPU_EXPAND_JOIN(vector, T)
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
        sums[vectors - 1] += (V)load_first_bytes(last, t->last_bytes, sizeof(T));
    }
    UNROLLED(v, vectors - 1) {
        store_vector(c + v * VECTOR_BYTES, (vu8)sums[v]);
    }
    store_first_bytes(last, (vu8)sums[vectors - 1], t->last_bytes, sizeof(T));
}

INLINE void TYPED(multiply_tiles)(const cpu_tiles t, int rows, int vectors) {
    const bool is_complex = (T)0.5 > 0 && rows % 2 == 0 && t.is_complex;
    const int64_t odd = is_complex ? (int64_t)sizeof(T) : t.a.row;
    const int64_t pair = is_complex ? t.a.row : 2 * t.a.row;
    for (int64_t i = 0; i < t.count; i++) {
        const char *a = t.a.data + i * t.a.next, *b = t.b.data + i * t.b.next;
        char *c = t.c.data + i * t.c.next;
        if (t.depth >= PREFETCH_DEPTH) {
            prefetch_tile(hidden(c), t.c.row, rows >> is_complex, vectors);
        }
        V sums[CPU_TILE_ROWS][CPU_TILE_VECTORS];
        UNROLLED(r, rows) {
            UNROLLED(v, vectors) {
                sums[r][v] = (V){0};
            }
        }
        for (int64_t left = t.depth;; a += t.a.column, b += t.b.row) {
            V factors[CPU_TILE_VECTORS];
            UNROLLED(v, vectors) {
                const vu8 loaded = load_vector(b + v * VECTOR_BYTES);
                factors[v] = (V)(rows > 1 ? in_register(loaded) : loaded);
            }
            if (rows <= 2) {
                prefetch_ahead(b, vectors);
            }
            UNROLLED(r, rows) {
                const V factor = TYPED(splat)(a + r / 2 * pair + r % 2 * odd);
                UNROLLED(v, vectors) {
                    sums[r][v] = TYPED(add_product)(sums[r][v], factor, factors[v]);
                }
            }
            if (--left == 0) {
                break;
            }
        }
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

INLINE T TYPED(sum_of_lanes)(V lanes) {
    typedef T part __attribute__((vector_size(16)));
    const union {
        V whole;
        part parts[VECTOR_BYTES / 16];
    } x = {lanes};
    part sums = x.parts[0];
    UNROLLED(i, VECTOR_BYTES / 16 - 1) {
        sums += x.parts[i + 1];
    }
    UNROLLED(round, __builtin_ctz(8 / sizeof(T))) {
        sums += SWAPPED_LANES(sums, 2 << round);
    }
    return sums[0] + sums[1];
}

/* One vector of depth, or its first `bytes`. */
INLINE void TYPED(add_dots)(const cpu_tiles *t, const char *a, const char *b, int64_t bytes,
                            V sums[CPU_DOT_ROWS][CPU_DOT_COLUMNS], dots_shape shape) {
    V factors[CPU_DOT_COLUMNS], factor = {0};
    UNROLLED(j, shape.columns) {
        factors[j] = (V)in_register(load_some(b + j * t->b.column, bytes, sizeof(T)));
    }
    UNROLLED(r, shape.rows) {
        factor = (V)(shape.is_complex && r % 2
                         ? swap_parts((vu8)factor, sizeof(T))
                         : in_register(load_some(a + (r >> shape.is_complex) * t->a.row, bytes,
                                                 sizeof(T))));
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
        UNROLLED(r, shape.rows) {
            char *c = hidden(t.c.data + i * t.c.next) + (r >> shape.is_complex) * t.c.row;
            UNROLLED(j, shape.columns) {
                V lanes = sums[0][r][j];
                UNROLLED(set, sets - 1) {
                    lanes += sums[set + 1][r][j];
                }
                if (shape.is_complex && r % 2 == 0) {
                    lanes = TYPED(add_product)((V){0}, lanes, -TYPED(signs)());
                }
                T *to = (T *)(c + j * t.c.column) + (shape.is_complex && r % 2);
                const T sum = TYPED(sum_of_lanes)(lanes);
                *to = t.adds ? *to + sum : sum;
            }
        }
    }
}

#undef V
#undef TYPED
#undef T
