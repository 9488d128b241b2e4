/* Products of any dtypes, a tile at a time. Factors are cast into row-major tiles of the dtype that
 * sums them. With scales that is f64, which holds every scaled factor and has room for any sum. */
#include "execute.h"
#include "operations.h"
#include "product.h"

#include <string.h>

#if defined(CPU_HAS_CBLAS) && defined(__APPLE__)
#include <Accelerate/Accelerate.h>
#elif defined(CPU_HAS_CBLAS)
#include <cblas.h>
#endif

enum { ROWS = 512, COLUMNS = 512, DEPTH = 256 }; /* the most that a tile has */

typedef struct general {
    cpu_product *product;
    int64_t tile_m, tile_n, tile_k;
    int64_t row_tiles, column_tiles;
    dt_dtype dtype; /* of the tiles */
    void (*multiply)(const cpu_tile *tile);
    cpu_program load_a, load_b;
} general;

#if defined(CPU_HAS_CBLAS)

#define DEFINE_GEMM(name, one)                                                                     \
    static void name##_tile(const cpu_tile *t) {                                                   \
        name(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)t->m, (int)t->n, (int)t->k, one,      \
             t->a, (int)t->a_pitch, t->b, (int)t->b_pitch, one, t->c, (int)t->c_pitch);            \
    }

static const float c64_one[2] = {1, 0};
static const double c128_one[2] = {1, 0};

DEFINE_GEMM(cblas_sgemm, 1)
DEFINE_GEMM(cblas_dgemm, 1)
DEFINE_GEMM(cblas_cgemm, c64_one)
DEFINE_GEMM(cblas_zgemm, c128_one)

static void (*const library[DT_DTYPE_END])(const cpu_tile *) = {[DT_F32] = cblas_sgemm_tile,
                                                                [DT_F64] = cblas_dgemm_tile,
                                                                [DT_C64] = cblas_cgemm_tile,
                                                                [DT_C128] = cblas_zgemm_tile};
#else
static void (*const library[DT_DTYPE_END])(const cpu_tile *) = {0};
#endif

/* Tiles are shared out among our own threads, whose count and floating-point mode we control. */
void cpu_open_matmul(void) {
#if defined(OPENBLAS_VERSION)
    openblas_set_num_threads(1);
#endif
}

/* The part itself, where the kernel can read it as it is; or else its cast, in `memory`. */
static dt_view load(const general *g, const cpu_program *cast, dt_view part, void *memory) {
    if (part.dtype == g->dtype && part.strides[1] == 1 && part.strides[0] >= part.shape[1] &&
        part.strides[0] <= INT32_MAX / ROWS) {
        return part;
    }
    dt_view tile = dt_dense_view(memory, g->dtype, 2, part.shape);
    cpu_execute_here(cast, (const dt_view *[]){&tile, &part});
    return tile;
}

/* Multiplies a dense tile of f64 by its scales. `first` is where it starts in the factor. */
static void scale(const cpu_factor *factor, cpu_place first, int row_axis, const dt_view *tile) {
    float scales[COLUMNS + CPU_GRANULE];
    double *values = tile->data;
    const int64_t length = tile->shape[1];
    for (int64_t row = 0; row < tile->shape[0]; row++, first.at[row_axis]++, values += length) {
        if (row == 0 || first.at[row_axis] % factor->group[row_axis] == 0) {
            cpu_element_scales(factor, first, !row_axis, length, scales);
        }
        for (int64_t i = 0; i < length; i++) {
            values[i] *= scales[i];
        }
    }
}

static bool compute_tile(const void *plan, int64_t index, cpu_scratch scratch) {
    const general *g = plan;
    const cpu_product *p = g->product;
    int64_t column = index % g->column_tiles * g->tile_n;
    int64_t row = index / g->column_tiles % g->row_tiles * g->tile_m;
    int64_t batch = index / g->column_tiles / g->row_tiles;
    cpu_tile tile = {.c = scratch.buffers[2],
                     .m = cpu_min(g->tile_m, p->m - row),
                     .n = cpu_min(g->tile_n, p->n - column)};
    tile.c_pitch = tile.n;
    memset(tile.c, 0, tile.m * tile.n * dt_size(g->dtype));
    for (int64_t depth = 0; depth < p->k; depth += g->tile_k) {
        tile.k = cpu_min(g->tile_k, p->k - depth);
        cpu_place in_a = {batch, {row, depth}}, in_b = {batch, {column, depth}};
        dt_view a = cpu_part(p, &p->a.values, in_a, tile.m, tile.k);
        dt_view b = cpu_transposed(cpu_part(p, &p->b.values, in_b, tile.n, tile.k));
        a = load(g, &g->load_a, a, scratch.buffers[0]);
        b = load(g, &g->load_b, b, scratch.buffers[1]);
        if (p->scaled) {
            scale(&p->a, in_a, CPU_LINES, &a);
            scale(&p->b, in_b, CPU_DEPTH, &b);
        }
        tile.a = a.data;
        tile.a_pitch = a.strides[0];
        tile.b = b.data;
        tile.b_pitch = b.strides[0];
        g->multiply(&tile);
    }
    dt_view y = cpu_part(p, &p->y, (cpu_place){batch, {row, column}}, tile.m, tile.n);
    cpu_store_sums(p, &y, tile.c, tile.c_pitch);
    return true;
}

cpu_outcome cpu_multiply_general(cpu_product *p) {
    general g;
    g.product = p;
    g.dtype = p->scaled ? DT_F64 : p->sum_dtype;
    g.multiply =
        library[g.dtype] && !cpu_is_small_product(p) ? library[g.dtype] : cpu.multiply[g.dtype];
    g.tile_m = cpu_min(p->m, ROWS);
    g.tile_n = cpu_min(p->n, COLUMNS);
    g.tile_k = cpu_min(p->k, DEPTH);
    g.row_tiles = (p->m + ROWS - 1) / ROWS;
    g.column_tiles = (p->n + COLUMNS - 1) / COLUMNS;
    cpu_cast_program(&g.load_a, p->a.values.dtype, g.dtype);
    cpu_cast_program(&g.load_b, p->b.values.dtype, g.dtype);
    cpu_plan_store(p, g.dtype);
    int64_t size = dt_size(g.dtype);
    return cpu_run_jobs(
        p, &(cpu_jobs){.run = compute_tile,
                       .plan = &g,
                       .count = p->batches * g.row_tiles * g.column_tiles,
                       .bytes = {g.tile_m * g.tile_k * size, g.tile_k * g.tile_n * size,
                                 g.tile_m * g.tile_n * size}});
}
