/* Products of f32, f64, u16, u32, u64 and complex numbers: the shapes of their register tiles. */
#include "wide_copies.h"

typedef vf32 vector_f32;
typedef vf64 vector_f64;
typedef vu16 vector_u16;
typedef vu32 vector_u32;
typedef vu64 vector_u64;

enum { LONG_DEPTH = 64 }; /* from here, there is time to fetch c while its sums are made */

typedef struct tile_shape {
    int rows, vectors;
    int64_t odd, pair; /* the bytes of a from an even row to the next, and to the next even one */
} tile_shape;

typedef struct dots_shape {
    int rows, columns;
    bool is_complex;
} dots_shape;

#if defined(VECTOR_IS_PLAIN)
#define FLOAT_PRODUCT(type, sums, a, b) ((sums) + (a) * (b))
#elif VECTOR_BYTES == 16
#define FLOAT_PRODUCT(type, sums, a, b) vfmaq_##type(sums, a, b)
#else
#define FLOAT_PRODUCT(type, sums, a, b) fused_##type(a, b, sums)
#define fused_f32 multiply_add
#if VECTOR_BYTES == 32
#define fused_f64 _mm256_fmadd_pd
#else
#define fused_f64 _mm512_fmadd_pd
#endif
#endif

#define add_product_f32(sums, a, b) FLOAT_PRODUCT(f32, sums, a, b)
#define add_product_f64(sums, a, b) FLOAT_PRODUCT(f64, sums, a, b)
#define add_product_u16(sums, a, b) ((sums) + (a) * (b))
#define add_product_u32(sums, a, b) ((sums) + (a) * (b))
#define add_product_u64(sums, a, b) ((sums) + (a) * (b))

INLINE vf32 swap_parts_f32(vf32 x) {
    return SWAPPED_LANES(x, 1);
}

INLINE vf64 swap_parts_f64(vf64 x) {
    return SWAPPED_LANES(x, 1);
}

INLINE vu8 swap_parts(vu8 x, int size) {
    return size == 4 ? (vu8)swap_parts_f32((vf32)x) : (vu8)swap_parts_f64((vf64)x);
}

INLINE void prefetch_tile(const char *c, int64_t pitch, int rows, int vectors) {
    for (int row = 0; row < rows; row++) {
        UNROLLED(line, (vectors * VECTOR_BYTES + CPU_LINE - 1) / CPU_LINE) {
            __builtin_prefetch(c + row * pitch + line * CPU_LINE, 1);
        }
    }
}

/* Few rows are bound by reading b, where it lies. The next tiles go on along its rows. */
INLINE void prefetch_ahead(const char *b, int vectors) {
    for (int at = 0; at + CPU_LINE <= vectors * VECTOR_BYTES; at += CPU_LINE) {
        __builtin_prefetch(b + 4 * CPU_LINE + at);
    }
}

#define T f32
#include "wide_tiles.h"
#define T f64
#include "wide_tiles.h"
#define T u16
#include "wide_tiles.h"
#define T u32
#include "wide_tiles.h"
#define T u64
#include "wide_tiles.h"

/* Tiles are X(type, vectors, rows), and dots X(name, type, rows, columns, is_complex). Integers are
 * bound by their multiplications, and so need fewer rows. */
/* clang-format off */
#define FEW_ROWS(X, type, vectors) X(type, vectors, 1) X(type, vectors, 2) X(type, vectors, 4)
#define MORE_ROWS(X, type, vectors)                                                                \
    FEW_ROWS(X, type, vectors) X(type, vectors, 3) X(type, vectors, 6)
#define INTEGER_TILES(X, type) FEW_ROWS(X, type, 1) FEW_ROWS(X, type, 2) X(type, 4, 1)
#if defined(VECTOR_IS_PLAIN)
#define FLOAT_TILES INTEGER_TILES
#define FOUR_ROWS(X, name, type, is_complex)
#elif VECTOR_BYTES == 32
#define FLOAT_TILES(X, type) MORE_ROWS(X, type, 1) X(type, 1, 8) MORE_ROWS(X, type, 2) \
    X(type, 3, 1) X(type, 3, 2) X(type, 4, 1) X(type, 4, 2) X(type, 8, 1)
#define FOUR_ROWS(X, name, type, is_complex)                                                       \
    X(name, type, 4, 1, is_complex) X(name, type, 4, 3, is_complex)
#else
#define FLOAT_TILES(X, type)                                                                       \
    MORE_ROWS(X, type, 1) X(type, 1, 8) MORE_ROWS(X, type, 2) X(type, 2, 8)                        \
    MORE_ROWS(X, type, 3) MORE_ROWS(X, type, 4)
#define FOUR_ROWS(X, name, type, is_complex)                                                       \
    X(name, type, 4, 1, is_complex) X(name, type, 4, 4, is_complex)
#endif

#define EVEN_DOTS(X, name, type, is_complex)                                                       \
    X(name, type, 2, 1, is_complex) X(name, type, 2, 4, is_complex)                                \
    FOUR_ROWS(X, name, type, is_complex)
#define INTEGER_DOTS(X, name, type) X(name, type, 1, 1, false) X(name, type, 1, 4, false)
#define REAL_DOTS(X, name, type) INTEGER_DOTS(X, name, type) EVEN_DOTS(X, name, type, false)
#define COMPLEX_DOTS(X, name, type) EVEN_DOTS(X, name, type, true)
/* clang-format on */

#define DEFINE_TILE(type, vectors, rows)                                                           \
    static void tile_##type##_##vectors##_##rows(const cpu_tiles *tiles) {                         \
        multiply_tiles_##type(*tiles, rows, vectors);                                              \
    }
FLOAT_TILES(DEFINE_TILE, f32)
FLOAT_TILES(DEFINE_TILE, f64)
INTEGER_TILES(DEFINE_TILE, u16)
INTEGER_TILES(DEFINE_TILE, u32)
INTEGER_TILES(DEFINE_TILE, u64)

#define DEFINE_COPY(size)                                                                          \
    static void copy_##size(const cpu_copy *copy) {                                                \
        copy_matrices(*copy, size);                                                                \
    }
DEFINE_COPY(2)
DEFINE_COPY(4)
DEFINE_COPY(8)
DEFINE_COPY(16)

#define DEFINE_DOTS(name, type, rows, columns, is_complex)                                         \
    static void dots_##name##_##rows##_##columns(const cpu_tiles *tiles) {                         \
        multiply_dots_##type(*tiles, (dots_shape){rows, columns, is_complex});                     \
    }
#define LIST_TILE(type, vectors, rows) .tile[vectors][rows] = tile_##type##_##vectors##_##rows,
#define LIST_DOTS(name, type, rows, columns, is_complex)                                           \
    .dots[rows][columns] = dots_##name##_##rows##_##columns,

#if VECTOR_BYTES == 64
#define DECLARE_HALF(name) extern const cpu_wide_kernels cpu_wide_##name##_avx2;
#define HALF(name) &cpu_wide_##name##_avx2
#else
#define DECLARE_HALF(name)
#define HALF(name) NULL
#endif

#define DEFINE_KERNELS(name, type, size, TILES, DOTS)                                              \
    DOTS(DEFINE_DOTS, name, type)                                                                  \
    DECLARE_HALF(name)                                                                             \
    const cpu_wide_kernels CPU_PER_ISA(cpu_wide_##name) = {.vector_bytes = VECTOR_BYTES,           \
                                                           .half = HALF(name),                     \
                                                           .copy = copy_##size,                    \
                                                           TILES(LIST_TILE, type)                  \
                                                               DOTS(LIST_DOTS, name, type)};
DEFINE_KERNELS(f32, f32, 4, FLOAT_TILES, REAL_DOTS)
DEFINE_KERNELS(f64, f64, 8, FLOAT_TILES, REAL_DOTS)
DEFINE_KERNELS(c64, f32, 8, FLOAT_TILES, COMPLEX_DOTS)
DEFINE_KERNELS(c128, f64, 16, FLOAT_TILES, COMPLEX_DOTS)
DEFINE_KERNELS(u16, u16, 2, INTEGER_TILES, INTEGER_DOTS)
DEFINE_KERNELS(u32, u32, 4, INTEGER_TILES, INTEGER_DOTS)
DEFINE_KERNELS(u64, u64, 8, INTEGER_TILES, INTEGER_DOTS)

void CPU_PER_ISA(cpu_fill_wide)(cpu_kernels *table) {
    table->wide[DT_F32] = &CPU_PER_ISA(cpu_wide_f32);
    table->wide[DT_F64] = &CPU_PER_ISA(cpu_wide_f64);
    table->wide[DT_C64] = &CPU_PER_ISA(cpu_wide_c64);
    table->wide[DT_C128] = &CPU_PER_ISA(cpu_wide_c128);
    table->wide[DT_U16] = &CPU_PER_ISA(cpu_wide_u16);
    table->wide[DT_U32] = &CPU_PER_ISA(cpu_wide_u32);
    table->wide[DT_U64] = &CPU_PER_ISA(cpu_wide_u64);
}
