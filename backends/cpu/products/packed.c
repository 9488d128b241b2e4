/* Products of narrow matrices, from panels that are packed as f32, bf16, i16 or bytes.
 *
 * A job is a tile of y. For each stretch of depth it packs the tile's rows of a, and then one panel
 * of b after another, which stays in the cache while it meets each panel of a. */
#include "panels.h"
#include "threads.h"

#include <stdlib.h>

enum {
    LINES = CPU_PANEL_LINES,
    ROWS = 512, /* the most that a tile has */
    COLUMNS = 512,
    FEWEST_RESULTS = 48, /* with fewer, panels would be nearly all padding */
    SHORTEST_SEGMENT = 16,
    BLOCK_BYTES = LINES * LINES * 4,
};

enum { A_PANELS, B_PANEL, STAGING, SUMS }; /* the buffers */

typedef struct tiling {
    const cpu_product *product;
    cpu_packing a, b;
    int64_t row_tiles, column_tiles;
    int64_t depth;   /* the most that is packed at a time */
    int64_t a_bytes; /* of one panel */
    bool writes_y;   /* whether a kernel can write a whole block there itself */
} tiling;

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The most significant bits that a value has. */
static int precision_of(dt_dtype dtype) {
    const dt_format *row = dt_format_of(dtype);
    return dt_is(dtype, DT_FLOATS) ? row->mantissa_bits + 1
                                   : row->bits - dt_is(dtype, DT_KIND_SIGNED);
}

/* Scales that vary in depth go into f32 elements always, and into bf16 where that holds the result,
 * as it does for MX and NVFP4. */
static bool scales_elements(const cpu_product *p, const cpu_factor *factor, int element_size) {
    if (!cpu_scales_vary_in_depth(p, factor)) {
        return false;
    }
    int added = factor->scales.dtype == DT_F8E8M0 ? 0 : precision_of(factor->scales.dtype);
    return element_size == 4 ||
           (factor->group[CPU_DEPTH] % 2 == 0 &&
            precision_of(factor->values.dtype) + added <= precision_of(DT_BF16));
}

static bool sums_integers(const cpu_packed_kernels *kernels) {
    return kernels == cpu.packed_bytes;
}

static void plan_packing(cpu_packing *packing, const cpu_product *p,
                         const cpu_packed_kernels *kernels, bool is_b) {
    const cpu_factor *factor = is_b ? &p->b : &p->a;
    const int size = kernels->element_size;
    packing->product = p;
    packing->kernels = kernels;
    packing->is_b = is_b;
    packing->scales_elements = !sums_integers(kernels) && scales_elements(p, factor, size);
    packing->segment = packing->scales_elements ? p->k : factor->group[CPU_DEPTH];
    packing->dtype = size == 1                ? factor->values.dtype
                     : size == 4              ? DT_F32
                     : sums_integers(kernels) ? DT_I16
                                              : DT_BF16;
    packing->flip = kernels->flip_for ? kernels->flip_for(packing->dtype, is_b) : 0;
    cpu_cast_program(&packing->widen, factor->values.dtype, packing->dtype);
}

/* The bf16 instruction flushes subnormal factors and sums, and raises no flag. So no factor may be
 * subnormal, the product of the last places must be normal, and a panel's sum must not overflow.
 * Bytes that are merely widened always pass. */
static bool stays_normal(cpu_exponents a, cpu_exponents b) {
    enum { BIAS = 127, FRACTION_BITS = 7, LOG2_DEPTH = 9 };
    static_assert(2 * CPU_PANEL_STEPS <= 1 << LOG2_DEPTH, "a panel has no more terms");
    return a.least > 0 && b.least > 0 && a.least + b.least - 2 * (BIAS + FRACTION_BITS) >= -126 &&
           a.greatest + b.greatest - 2 * (BIAS - 1) + LOG2_DEPTH <= 127;
}

/* A stretch is whole segments, or lies within one. */
static int64_t stretch_at(const tiling *t, int64_t depth) {
    const int64_t segment = t->a.segment;
    return cpu_min(t->depth,
                   segment > t->depth ? segment - depth % segment : t->product->k - depth);
}

/* Where a job has got to. */
typedef struct position {
    int64_t batch, row, column, depth, stretch;
    void *sums;
    cpu_prefetch prefetch;
} position;

/* Adds the product of two panels to their sums. The last goes on to y. */
static bool multiply_panels(const tiling *t, const cpu_packed *a, const cpu_packed *b,
                            position *at) {
    const cpu_product *p = t->product;
    if (t->a.finds_exponents && !stays_normal(a->exponents, b->exponents)) {
        return false;
    }
    const bool is_last = at->depth + at->stretch == p->k;
    const bool direct = t->writes_y && a->panel.lines == LINES && b->panel.lines == LINES;
    const dt_view y = cpu_part(p, &p->y, (cpu_place){at->batch, {at->row, at->column}},
                               a->panel.lines, b->panel.lines);
    for (int64_t index = 0, done = 0; done < at->stretch; index++, done += t->a.segment) {
        bool to_y = direct && is_last && done + t->a.segment >= at->stretch;
        t->a.kernels->multiply(&(cpu_block){.a = cpu_segment_of(&t->a, &a->panel, index),
                                            .b = cpu_segment_of(&t->b, &b->panel, index),
                                            .from = at->depth + done > 0 ? at->sums : NULL,
                                            .to = to_y ? y.data : at->sums,
                                            .to_pitch = to_y ? y.strides[0] : LINES,
                                            .to_bf16 = to_y && y.dtype == DT_BF16,
                                            .prefetch = &at->prefetch});
    }
    if (p->scaled && cpu_take_range_flags()) {
        return false;
    }
    if (is_last && !direct) {
        cpu_store_sums(p, &y, at->sums, LINES);
    }
    return true;
}

/* The panel of a factor that starts at `line`. */
static bool pack(const cpu_packing *packing, const position *at, int64_t line, void *memory,
                 void *staging, cpu_packed *packed) {
    const int64_t lines = packing->is_b ? packing->product->n : packing->product->m;
    return cpu_pack_panel(packing, (cpu_place){at->batch, {line, at->depth}},
                          cpu_min(LINES, lines - line), at->stretch, memory, staging, packed);
}

static void prefetch(const cpu_packing *packing, position *at, int64_t line, int64_t end) {
    if (line < end) {
        at->prefetch = cpu_panel_source(packing, (cpu_place){at->batch, {line, at->depth}},
                                        cpu_min(LINES, end - line), at->stretch);
    }
}

static bool add_stretch(const tiling *t, position at, cpu_scratch scratch) {
    const cpu_product *p = t->product;
    const int64_t top = at.row, bottom = cpu_min(top + ROWS, p->m);
    const int64_t left = at.column, right = cpu_min(left + COLUMNS, p->n);
    void *staging = scratch.buffers[STAGING];
    cpu_packed a[ROWS / LINES], b;
    for (; at.column < right; at.column += LINES) {
        if (!pack(&t->b, &at, at.column, scratch.buffers[B_PANEL], staging, &b)) {
            return false;
        }
        prefetch(&t->b, &at, at.column + LINES, right);
        for (at.row = top; at.row < bottom; at.row += LINES) {
            const int64_t i = (at.row - top) / LINES;
            if (at.column == left) {
                char *memory = (char *)scratch.buffers[A_PANELS] + i * t->a_bytes;
                if (!pack(&t->a, &at, at.row, memory, staging, &a[i])) {
                    return false;
                }
                /* The next panel of a, or after the last the next of b. */
                prefetch(&t->b, &at, at.column + LINES, right);
                prefetch(&t->a, &at, at.row + LINES, bottom);
            }
            if (!multiply_panels(t, &a[i], &b, &at)) {
                return false;
            }
            at.sums = (char *)at.sums + (at.stretch < p->k ? BLOCK_BYTES : 0);
        }
    }
    return true;
}

static bool compute_tile(const void *plan, int64_t index, cpu_scratch scratch) {
    const tiling *t = plan;
    position at = {.batch = index / t->column_tiles / t->row_tiles,
                   .row = index / t->column_tiles % t->row_tiles * ROWS,
                   .column = index % t->column_tiles * COLUMNS,
                   .sums = scratch.buffers[SUMS]};
    for (; at.depth < t->product->k; at.depth += at.stretch) {
        at.stretch = stretch_at(t, at.depth);
        if (!add_stretch(t, at, scratch)) {
            return false;
        }
    }
    return true;
}

/* Panels pay only by a faster instruction than the general method has, and for enough work. */
static bool beats_general(const cpu_product *p, const cpu_packed_kernels *kernels) {
    const int64_t lines = cpu_min(p->m, p->n), results = p->m * p->n;
    return kernels->element_size < 4 && (sums_integers(kernels) || lines >= 16) &&
           p->k >= (lines < LINES ? 64 : 8) && results >= 1024 &&
           (double)results * (double)p->k >= 1 << 17;
}

static bool suits(const cpu_product *p, const cpu_packed_kernels *kernels) {
    const int element_size = kernels->element_size;
    if (p->m * p->n < FEWEST_RESULTS) {
        return false;
    }
    if (!p->scaled && !beats_general(p, kernels)) {
        return false;
    }
    if (sums_integers(kernels)) {
        return cpu_has_integer_factors(p) && (p->scaled || p->sum_dtype == DT_U32);
    }
    bool has_f16 = p->a.values.dtype == DT_F16 || p->b.values.dtype == DT_F16;
    return p->sum_dtype == DT_F32 && (element_size == 4 || !has_f16);
}

cpu_outcome cpu_multiply_packed(cpu_product *p, const cpu_packed_kernels *kernels) {
    if (!suits(p, kernels)) {
        return CPU_DECLINED;
    }
    if (p->m > 1 && llabs(p->y.strides[0]) < llabs(p->y.strides[1])) {
        cpu_exchange_factors(p);
    }
    tiling t;
    t.product = p;
    plan_packing(&t.a, p, kernels, false);
    plan_packing(&t.b, p, kernels, true);
    const int64_t segment = greatest_common_divisor(t.a.segment, t.b.segment);
    if (segment < p->k && (segment < SHORTEST_SEGMENT || segment % CPU_STEP_BYTES != 0)) {
        return CPU_DECLINED;
    }
    t.a.segment = t.b.segment = segment;
    t.a.finds_exponents = t.b.finds_exponents =
        kernels->exponents && (p->a.values.dtype == DT_BF16 || p->b.values.dtype == DT_BF16 ||
                               t.a.scales_elements || t.b.scales_elements);
    t.depth = cpu_min(p->k, CPU_PANEL_STEPS * CPU_STEP_BYTES / kernels->element_size);
    t.depth -= segment < t.depth ? t.depth % segment : 0;
    t.row_tiles = (p->m + ROWS - 1) / ROWS;
    t.column_tiles = (p->n + COLUMNS - 1) / COLUMNS;
    t.a_bytes = cpu_panel_bytes(&t.a, t.depth);
    t.writes_y = (dt_size(p->y.dtype) == 4 || p->y.dtype == DT_BF16) && p->y.strides[1] == 1;
    cpu_plan_store(p, p->sum_dtype);
    const int64_t rows = (cpu_min(p->m, ROWS) + LINES - 1) / LINES;
    const int64_t columns = (cpu_min(p->n, COLUMNS) + LINES - 1) / LINES;
    return cpu_run_jobs(
        p, &(cpu_jobs){.run = compute_tile,
                       .plan = &t,
                       .count = p->batches * t.row_tiles * t.column_tiles,
                       .bytes = {[A_PANELS] = rows * t.a_bytes,
                                 [B_PANEL] = cpu_panel_bytes(&t.b, t.depth),
                                 [STAGING] = cpu_staging_bytes(&t.a, t.depth),
                                 [SUMS] = (t.depth < p->k ? rows * columns : 1) * BLOCK_BYTES}});
}
