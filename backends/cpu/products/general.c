/* Products of any dtypes, a block at a time. A factor that has the dtype of the sums is read where
 * it lies, unless a copy is faster, and any other is cast to it. With scales that dtype is f64,
 * which holds every scaled factor and has room for any sum.
 *
 * A job is a part of y, of one matrix or of several small ones. */
#include "blocks.h"
#include "execute.h"
#include "product.h"

#include <stdlib.h>
#include <string.h>

/* Lengths along k and n are in bytes. */
enum {
    ROWS = 512,  /* the most that a job has, and columns likewise where b is packed */
    DEPTH = 384, /* of tiles; in elements of up to 8 bytes */
    PACKED_WIDTH = 512,
    FEW_ROWS = 16,     /* take so little time that packing b would not pay */
    STREAMED_ROWS = 8, /* of b, that are read side by side */
    STREAMED_WIDTH = 4 << 10,
    DOT_DEPTH = 4 << 10,
    DOT_COLUMNS = 12,        /* whole tiles of dots, of any shape */
    NEAR_BYTES = 32 << 10,   /* stay in the first level of cache */
    SERIES_BYTES = 24 << 10, /* of the small matrices that one call of a kernel takes */
    JOB_BYTES = 256 << 10,   /* of the small matrices of a job */
    SCALE_RUN = 512
};

enum { CAST_A, CAST_B, COPY_A, COPY_B, SUMS }; /* the buffers */

typedef struct general {
    const cpu_product *product;
    cpu_blocks most; /* the greatest block; its grids are not set */
    dt_dtype dtype;
    bool by_dots;
    bool casts_a, casts_b, copies_a, copies_b, writes_y;
    int64_t job_batches, job_columns;
    int64_t batch_jobs, row_jobs, column_jobs; /* the first for each run of batches */
    cpu_program cast_a, cast_b;
} general;

static int64_t parts_of(int64_t whole, int64_t part) {
    return whole <= part ? 1 : (whole + part - 1) / part;
}

/* Whether the bits of `dtype` serve as they are. */
static bool is_summed_as(dt_dtype dtype, dt_dtype sums) {
    return dtype == sums || (dt_is(dtype, DT_INTEGERS) && dt_is(sums, DT_INTEGERS) &&
                             dt_size(dtype) == dt_size(sums));
}

static inline cpu_grid grid_of(const cpu_product *p, const cpu_matrix *matrix, cpu_place first) {
    const int64_t size = dt_size(matrix->dtype);
    return (cpu_grid){cpu_element_at(p, matrix, first), matrix->strides[0] * size,
                      matrix->strides[1] * size, matrix->batch_strides[0] * size};
}

static dt_view view_of(cpu_grid grid, dt_dtype dtype, int64_t count, int64_t rows,
                       int64_t columns) {
    const int size = cpu_format_of(dtype)->row.size;
    return (dt_view){.data = grid.data,
                     .dtype = dtype,
                     .rank = 3,
                     .shape = {count, rows, columns},
                     .strides = {grid.next / size, grid.row / size, grid.column / size}};
}

/* Multiplies dense rows of f64 by their scales. `first` is where they start in the factor. */
static void scale(const cpu_factor *factor, cpu_place first, int row_axis, double *values,
                  int64_t rows, int64_t length) {
    float scales[SCALE_RUN + CPU_GRANULE];
    for (int64_t start = 0; start < length; start += SCALE_RUN) {
        const int64_t count = cpu_min(SCALE_RUN, length - start);
        cpu_place at = first;
        at.at[!row_axis] += start;
        for (int64_t row = 0; row < rows; row++, at.at[row_axis]++) {
            if (row == 0 || at.at[row_axis] % factor->group[row_axis] == 0) {
                cpu_element_scales(factor, at, !row_axis, count, scales);
            }
            for (int64_t i = 0; i < count; i++) {
                values[row * length + start + i] *= scales[i];
            }
        }
    }
}

/* Whether a factor is nearer to dense along its depth than across its lines. A cast keeps that. */
static bool lies_in_depth(const cpu_product *p, const cpu_factor *factor, int64_t lines) {
    const int64_t *strides = factor->values.strides;
    return lines == 1 || (p->k > 1 && llabs(strides[CPU_DEPTH]) <= llabs(strides[CPU_LINES]));
}

/* A factor's lines from `first`, as the rows of a grid of the sums' dtype. */
static cpu_grid load(const general *g, bool is_b, cpu_place first, const cpu_blocks *x,
                     void *memory) {
    const cpu_product *p = g->product;
    const cpu_factor *factor = is_b ? &p->b : &p->a;
    const cpu_grid from = grid_of(p, &factor->values, first);
    if (!(is_b ? g->casts_b : g->casts_a)) {
        return from;
    }
    const int64_t lines = is_b ? x->n : x->m, size = x->size, count = from.next ? x->count : 1;
    const bool in_depth = lies_in_depth(p, factor, is_b ? p->n : p->m);
    const cpu_grid to = {memory, in_depth ? x->k * size : size, in_depth ? size : lines * size,
                         from.next ? lines * x->k * size : 0};
    const dt_view source = view_of(from, factor->values.dtype, count, lines, x->k);
    const dt_view cast = view_of(to, g->dtype, count, lines, x->k);
    cpu_execute_here(is_b ? &g->cast_b : &g->cast_a, (const dt_view *[]){&cast, &source});
    if (p->scaled) {
        scale(factor, first, in_depth ? CPU_LINES : CPU_DEPTH, memory, in_depth ? lines : x->k,
              in_depth ? x->k : lines);
    }
    return to;
}

/* Adds a stretch of depth to `columns` of the sums. `first` is where it starts in a. */
static void add_stretch(const general *g, cpu_blocks *x, cpu_place first, int64_t column,
                        int64_t columns, cpu_grid sums, cpu_scratch *scratch) {
    x->a = load(g, false, first, x, scratch->buffers[CAST_A]);
    if (g->copies_a) {
        x->a = cpu_dense_rows(x, x->a, x->m, x->k, scratch->buffers[COPY_A]);
    }
    for (int64_t done = 0; done < columns; done += x->n) {
        x->n = cpu_min(g->most.n, columns - done);
        x->c = cpu_grid_at(sums, 0, 0, done);
        first.at[CPU_LINES] = column + done;
        cpu_grid b = load(g, true, first, x, scratch->buffers[CAST_B]);
        if (g->casts_b) { /* its buffer has room for a vector after the last element */
            char *end = b.data + (b.next ? x->count : 1) * x->n * x->k * x->size;
            x->b_end = (char *)memset(end, 0, CPU_LINE) + CPU_LINE;
        }
        if (g->by_dots && g->copies_b) {
            b = cpu_dense_rows(x, b, x->n, x->k, scratch->buffers[COPY_B]);
        }
        x->b = cpu_grid_transposed(b);
        if (g->by_dots) {
            cpu_multiply_by_dots(x);
        } else {
            cpu_multiply_by_tiles(x, g->copies_b, scratch->buffers[COPY_B]);
        }
    }
}

/* `first` is where the part starts in y. */
static void compute_part(const general *g, cpu_place first, int64_t count, cpu_scratch *scratch) {
    const cpu_product *p = g->product;
    const int64_t columns = cpu_min(g->job_columns, p->n - first.at[1]);
    cpu_blocks x = g->most;
    x.count = count;
    x.m = cpu_min(x.m, p->m - first.at[0]);
    const cpu_grid y = grid_of(p, &p->y, first);
    const int64_t pitch = columns * x.size;
    const cpu_grid sums =
        g->writes_y ? y : (cpu_grid){scratch->buffers[SUMS], pitch, x.size, x.m * pitch};
    for (int64_t depth = 0; depth < p->k; depth += x.k) {
        x.k = cpu_min(g->most.k, p->k - depth);
        x.adds = depth > 0;
        add_stretch(g, &x, (cpu_place){first.batch, {first.at[0], depth}}, first.at[1], columns,
                    sums, scratch);
    }
    if (!g->writes_y) {
        const dt_view to = view_of(y, p->y.dtype, count, x.m, columns);
        const dt_view from = view_of(sums, g->dtype, count, x.m, columns);
        cpu_execute_here(&p->store, (const dt_view *[]){&to, &from});
    }
}

/* The index of a job is a number with a digit for each axis. Most axes have one job. */
static int64_t take_digit(int64_t *index, int64_t base) {
    if (base == 1) {
        return 0;
    }
    const int64_t digit = *index % base;
    *index /= base;
    return digit;
}

static bool compute_job(const void *plan, int64_t index, cpu_scratch scratch) {
    const general *g = plan;
    const int64_t column = take_digit(&index, g->column_jobs) * g->job_columns;
    const int64_t row = take_digit(&index, g->row_jobs) * g->most.m;
    const int64_t start = take_digit(&index, g->batch_jobs) * g->job_batches;
    const int64_t run = g->product->batch_shape[0], end = cpu_min(run, start + g->job_batches);
    for (int64_t batch = start; batch < end; batch += g->most.count) {
        compute_part(g, (cpu_place){index * run + batch, {row, column}},
                     cpu_min(g->most.count, end - batch), &scratch);
    }
    return true;
}

/* Whether a factor will be dense along an axis, once it is loaded. */
static bool is_dense(const general *g, const cpu_factor *factor, int64_t lines, int axis) {
    const cpu_product *p = g->product;
    if ((axis == CPU_LINES ? lines : p->k) == 1) {
        return true;
    }
    return is_summed_as(factor->values.dtype, g->dtype)
               ? factor->values.strides[axis] == 1
               : lies_in_depth(p, factor, lines) == (axis == CPU_DEPTH);
}

/* Costs are rough counts of vector operations. */
static double vectors_in(const general *g, int64_t count) {
    const int vector = g->most.kernels->vector_bytes;
    return (double)((count * g->most.size + vector - 1) >> __builtin_ctz(vector));
}

static double cost_of_copy(const general *g, const cpu_factor *factor, int64_t lines, int axis) {
    const double each = is_dense(g, factor, lines, axis) ? 0
                        : lines > 1 && is_dense(g, factor, lines, !axis)
                            ? 6.0 * g->most.size / g->most.kernels->vector_bytes
                            : 2;
    return each * (double)lines * (double)g->product->k;
}

/* With vectors along the lines of a, or of b. */
static double cost_of_tiles(const general *g, bool along_a) {
    const cpu_product *p = g->product;
    const int64_t rows = along_a ? p->n : p->m, columns = along_a ? p->m : p->n;
    const bool scatters = columns > 1 && p->y.strides[!along_a] != 1;
    return (double)rows * vectors_in(g, columns) * (double)(p->k << g->most.is_complex) +
           cost_of_copy(g, along_a ? &p->a : &p->b, columns, CPU_LINES) +
           (scatters ? 4.0 * (double)p->m * (double)p->n + 200 / (double)p->batches : 0);
}

static double cost_of_dots(const general *g) {
    const cpu_product *p = g->product;
    return (double)p->m * (double)p->n * (1 + g->most.is_complex) * (vectors_in(g, p->k) + 4) +
           cost_of_copy(g, &p->a, p->m, CPU_DEPTH) + cost_of_copy(g, &p->b, p->n, CPU_DEPTH);
}

static void choose_form(general *g, cpu_product *p) {
    const double along_a = cost_of_tiles(g, true), along_b = cost_of_tiles(g, false);
    const double dots = cpu_min(p->m, p->n) <= FEW_ROWS ? cost_of_dots(g) : along_b;
    g->by_dots = dots < along_a && dots < along_b;
    if (g->by_dots ? p->m > p->n : along_a < along_b) {
        cpu_exchange_factors(p);
    }
    g->casts_a = !is_summed_as(p->a.values.dtype, g->dtype);
    g->casts_b = !is_summed_as(p->b.values.dtype, g->dtype);
    g->writes_y =
        is_summed_as(p->y.dtype, g->dtype) && (g->by_dots || p->n == 1 || p->y.strides[1] == 1);
}

/* The rows of a stay in the first level of cache while each column of b passes once. */
static void size_dots(general *g) {
    const cpu_product *p = g->product;
    cpu_blocks *most = &g->most;
    const int shift = __builtin_ctz(most->size);
    g->copies_a = !is_dense(g, &p->a, p->m, CPU_DEPTH);
    g->copies_b = !is_dense(g, &p->b, p->n, CPU_DEPTH);
    most->m = p->m;
    most->k = cpu_min(p->k, DOT_DEPTH * (p->m <= CPU_DOT_ROWS ? 4 : 1) >> shift);
    most->n = g->job_columns = 20 * DOT_COLUMNS;
    if (p->m > 1 || g->casts_b || g->copies_b) { /* b may be read twice */
        const int64_t tiles = parts_of(NEAR_BYTES / 2 >> shift, DOT_COLUMNS * most->k);
        most->n = cpu_min(most->n, tiles * DOT_COLUMNS);
    }
}

/* A block of b is packed, and stays in the second level of cache while the rows of a pass. But few
 * rows read b where it lies, a few of its rows at a time; and so do any if it is small. */
static void size_tiles(general *g) {
    const cpu_product *p = g->product;
    cpu_blocks *most = &g->most;
    const int shift = __builtin_ctz(most->size), halved = most->size > 8;
    const int64_t pitch = g->casts_b ? p->n : llabs(p->b.values.strides[CPU_DEPTH]);
    const int64_t near = NEAR_BYTES >> shift;
    const bool is_near = (double)pitch * (double)p->k <= (double)near;
    g->copies_b = !is_dense(g, &p->b, p->n, CPU_LINES) || (p->m > FEW_ROWS && !is_near);
    g->copies_a = !lies_in_depth(p, &p->a, p->m) && p->m > FEW_ROWS &&
                  p->n > 2 * CPU_LINE >> shift &&
                  (double)llabs(p->a.values.strides[CPU_DEPTH]) * (double)p->k > (double)near;
    most->m = g->job_columns = ROWS;
    most->k = most->tile_depth = DEPTH >> halved;
    most->n = PACKED_WIDTH << halved >> shift;
    if (!g->copies_b && p->m <= FEW_ROWS) {
        const int64_t fewest = p->m <= 4 ? STREAMED_ROWS : 2 * STREAMED_ROWS;
        const int64_t fits = is_near ? most->k : near / pitch;
        most->tile_depth = fits < fewest ? fewest : cpu_min(fits, most->k);
        most->k = g->casts_b ? most->tile_depth : most->k;
        most->n = g->job_columns = STREAMED_WIDTH * (p->m <= 2 ? 4 : 1) >> shift;
    }
}

/* Stretches of depth are nearly equal, since a short one would spend its time on the sums. */
static void size_jobs(general *g) {
    const cpu_product *p = g->product;
    cpu_blocks *most = &g->most;
    most->m = cpu_min(most->m, p->m);
    most->n = cpu_min(most->n, p->n);
    most->k = p->k <= most->k
                  ? p->k
                  : cpu_min(most->k, cpu_round_up(parts_of(p->k, parts_of(p->k, most->k)), 16));
    g->job_columns = cpu_min(g->job_columns, p->n);
    g->row_jobs = parts_of(p->m, most->m);
    g->column_jobs = parts_of(p->n, g->job_columns);
    most->count = g->job_batches = g->batch_jobs = 1;
    if (p->batches > 1) {
        const int64_t run = p->batch_shape[0];
        const int64_t bytes =
            (most->m * p->k + p->k * g->job_columns + most->m * g->job_columns) * most->size +
            most->k * most->kernels->vector_bytes / 2;
        most->count = cpu_min(parts_of(SERIES_BYTES, bytes), run);
        g->job_batches = most->count * parts_of(JOB_BYTES, most->count * bytes);
        g->batch_jobs = parts_of(run, g->job_batches);
    }
}

static void size_buffers(const general *g, int64_t bytes[CPU_BUFFERS]) {
    const cpu_blocks *most = &g->most;
    const int64_t size = most->count * most->size;
    const int64_t line = most->count * cpu_row_pitch(most->k * most->size);
    bytes[CAST_A] = g->casts_a ? most->m * most->k * size : 0;
    bytes[CAST_B] = g->casts_b ? most->n * most->k * size + CPU_LINE : 0;
    bytes[COPY_A] = g->copies_a ? most->m * line : 0;
    bytes[SUMS] = g->writes_y ? 0 : most->m * g->job_columns * size;
    if (g->by_dots) {
        bytes[COPY_B] = g->copies_b ? most->n * line : 0;
        return;
    }
    const int64_t vector = most->kernels->vector_bytes, row = most->n * most->size;
    const int64_t padded = (row + vector - 1) & -vector;
    const bool has_tail = (g->product->n * most->size & (vector - 1)) != 0;
    const int64_t tail = has_tail ? cpu_min(padded, CPU_TILE_VECTORS * vector) : 0;
    bytes[COPY_B] = most->count * most->k * (g->copies_b ? padded : tail);
}

cpu_outcome cpu_multiply_general(cpu_product *p) {
    general g;
    g.product = p;
    g.dtype = p->scaled                                           ? DT_F64
              : p->sum_dtype == DT_U32 && dt_size(p->y.dtype) < 4 ? DT_U16
                                                                  : p->sum_dtype;
    g.most.kernels = cpu.wide[g.dtype];
    g.most.size = dt_size(g.dtype);
    g.most.is_complex = dt_is(g.dtype, DT_KIND_COMPLEX);
    choose_form(&g, p);
    const cpu_wide_kernels *half = g.most.kernels->half;
    if (half && (g.by_dots ? p->k : p->n) * g.most.size == half->vector_bytes) {
        g.most.kernels = half;
    }
    const dt_view *b = p->b.values.view;
    g.most.b_end = (p->batches > 1 || p->k > DEPTH) && dt_view_is_dense(b)
                       ? (char *)b->data + dt_view_count(b) * dt_size(b->dtype)
                       : NULL;
    (g.by_dots ? size_dots : size_tiles)(&g);
    size_jobs(&g);
    if (g.casts_a) {
        cpu_cast_program(&g.cast_a, p->a.values.dtype, g.dtype);
    }
    if (g.casts_b) {
        cpu_cast_program(&g.cast_b, p->b.values.dtype, g.dtype);
    }
    if (!g.writes_y) {
        cpu_plan_store(p, g.dtype);
    }
    cpu_jobs jobs = {.run = compute_job,
                     .plan = &g,
                     .count = parts_of(p->batches, p->batch_shape[0]) * g.batch_jobs * g.row_jobs *
                              g.column_jobs};
    size_buffers(&g, jobs.bytes);
    return cpu_run_jobs(p, &jobs);
}
