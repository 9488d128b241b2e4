/* Products of weights of a byte or less and a few rows of activations, as in batched decoding. The
 * weights are made `a`, and read once where they lie. The rows become vectors of f32. A job is a
 * run of their lines. */
#include "few_rows.h"

#include "product.h"
#include "threads.h"

#include <string.h>

enum {
    LEAST_DEPTH = 64,
    STRETCH = 2048, /* the depth at a time */
    JOB_LINES = 512,
    SCALED_LINES = 128,     /* whose scales are read at a time */
    BLOCK_BYTES = 16 << 10, /* of dense lines that meet every vector before the next do */
    COMBINED_ROWS = 16,     /* likewise the depth, where the lines lie side by side */
    /* Added to pitches, or rows a power of two apart would compete for the same cache sets. */
    SPARE_FLOATS = CPU_LINE / sizeof(float)
};

enum { VECTORS, SUMS, SCALES, DECODED }; /* the buffers */

cpu_few_row_kernels cpu_few_rows;

typedef struct few_rows {
    const cpu_product *product;
    void (*kernel)(const cpu_by_vectors *block);
    bool decodes;     /* whether the weights are cast to f32 before a kernel reads them */
    bool scales_vary; /* those of the weights, in depth */
    int64_t jobs;     /* for each matrix of the batch */
    int64_t block_lines;
    int64_t pitch, sum_pitch; /* the first of vectors and of decoded lines */
    cpu_program widen, decode;
    float table[CPU_GRANULE];
} few_rows;

static bool has_dense_lines(const cpu_factor *weights) {
    return weights->values.strides[CPU_DEPTH] == 1;
}

/* A stretch is whole groups, or lies within one. The last takes in a rest of under a granule. */
static int64_t stretch_at(const cpu_product *p, int64_t depth) {
    const int64_t group = p->a.group[CPU_DEPTH];
    const int64_t left = group > STRETCH ? group - depth % group : p->k - depth;
    return left < STRETCH + CPU_GRANULE ? left : STRETCH - STRETCH % cpu_min(group, STRETCH);
}

static void cast_lines(const few_rows *f, const cpu_program *cast, dt_view part, void *memory) {
    dt_view to = dt_dense_view(memory, DT_F32, 2, part.shape);
    to.strides[0] = f->pitch;
    cpu_cast_part(cast, &to, &part);
}

/* The vectors take here the scales that vary in depth. */
static bool load_vectors(const few_rows *f, cpu_place first, int64_t stretch, cpu_scratch scratch) {
    const cpu_product *p = f->product;
    float *vector = scratch.buffers[VECTORS], *scales = scratch.buffers[SCALES];
    cast_lines(f, &f->widen, cpu_part(p, &p->b.values, first, p->n, stretch), vector);
    for (; cpu_scales_vary_in_depth(p, &p->b) && first.at[CPU_LINES] < p->n;
         first.at[CPU_LINES]++, vector += f->pitch) {
        if (!cpu_element_scales(&p->b, first, CPU_DEPTH, stretch, scales)) {
            return false;
        }
        for (int64_t i = 0; i < stretch; i++) {
            vector[i] *= scales[i];
        }
    }
    return true;
}

/* A row of `groups` scales for each line. Shared rows are spread out in place, the last first. */
static bool load_scales(const cpu_factor *weights, cpu_place first, int64_t lines, int64_t stretch,
                        int64_t groups, float *scales) {
    const int64_t sharing = weights->group[CPU_LINES], skipped = first.at[CPU_LINES] % sharing;
    const bool finite = cpu_block_scales(weights, first, lines, stretch, scales);
    for (int64_t line = lines - 1; line > 0 && sharing > 1; line--) {
        memmove(scales + line * groups, scales + (skipped + line) / sharing * groups,
                groups * sizeof *scales);
    }
    return finite;
}

/* Multiplies a block, which stays in the cache, by each few of the vectors. */
static void run_kernel(const few_rows *f, cpu_by_vectors block) {
    for (int64_t left = f->product->n; left > 0; left -= block.count) {
        block.count =
            left <= CPU_MOST_VECTORS ? left : cpu_min(CPU_MOST_VECTORS, left - CPU_FEWEST_VECTORS);
        f->kernel(&block);
        if (left > block.count) {
            block.vectors += block.count * block.vector_pitch;
            block.sums += block.count * block.sum_pitch;
        }
    }
}

static cpu_by_vectors first_block(const few_rows *f, int64_t length, cpu_scratch scratch) {
    return (cpu_by_vectors){.length = length,
                            .least = (int)cpu_format_of(f->product->a.values.dtype)->least,
                            .table = f->table,
                            .vectors = scratch.buffers[VECTORS],
                            .vector_pitch = f->pitch,
                            .sums = scratch.buffers[SUMS],
                            .sum_pitch = f->sum_pitch};
}

static bool add_dots(const few_rows *f, cpu_place first, int64_t lines, int64_t stretch,
                     cpu_scratch scratch) {
    const cpu_product *p = f->product;
    float *scales = scratch.buffers[SCALES];
    cpu_by_vectors block = first_block(f, stretch, scratch);
    block.group = cpu_min(p->a.group[CPU_DEPTH], stretch);
    const int64_t groups = stretch / block.group;
    for (int64_t done = 0; done < lines; done += block.rows, first.at[CPU_LINES] += block.rows) {
        const int64_t scaled = done % SCALED_LINES;
        if (f->scales_vary && scaled == 0 &&
            !load_scales(&p->a, first, cpu_min(SCALED_LINES, lines - done), stretch, groups,
                         scales)) {
            return false;
        }
        block.rows = cpu_min(f->block_lines, lines - done);
        block.scales = f->scales_vary ? scales + scaled * groups : NULL;
        const dt_view part = cpu_part(p, &p->a.values, first, block.rows, stretch);
        const bool has_next = first.at[CPU_LINES] + 2 * block.rows <= p->m;
        block.matrix = part.data;
        block.pitch = block.next_pitch = part.strides[CPU_LINES];
        block.next = block.matrix + (has_next ? block.rows * block.pitch : 0);
        if (f->decodes) {
            cast_lines(f, &f->decode, part, scratch.buffers[DECODED]);
            block.matrix = scratch.buffers[DECODED];
            block.pitch = f->pitch * (int64_t)sizeof(float);
        }
        run_kernel(f, block);
        block.sums += block.rows;
    }
    return true;
}

/* The last few elements of each row go through a padded buffer. */
static void combine_rest(const few_rows *f, cpu_by_vectors block, int64_t count) {
    char padded[COMBINED_ROWS][CPU_GRANULE];
    memset(padded, 0, block.rows * sizeof *padded);
    for (int64_t row = 0; row < block.rows; row++) {
        memcpy(padded[row], block.matrix + row * block.pitch + block.length, count);
    }
    block.matrix = block.next = (const char *)padded;
    block.sums += block.length;
    block.scales = block.scales ? block.scales + block.length : NULL;
    block.length = block.pitch = block.next_pitch = CPU_GRANULE;
    run_kernel(f, block);
}

static bool add_combined(const few_rows *f, cpu_place first, int64_t lines, int64_t stretch,
                         cpu_scratch scratch) {
    const cpu_product *p = f->product;
    const int64_t group = p->a.group[CPU_DEPTH];
    float *scales = scratch.buffers[SCALES];
    cpu_by_vectors block = first_block(f, lines - lines % CPU_GRANULE, scratch);
    block.pitch = block.next_pitch = p->a.values.strides[CPU_DEPTH];
    block.scales = f->scales_vary ? scales : NULL;
    for (int64_t done = 0; done < stretch; done += block.rows, first.at[CPU_DEPTH] += block.rows) {
        const int64_t within = first.at[CPU_DEPTH] % group;
        if (f->scales_vary && (done == 0 || within == 0)) {
            if (!cpu_element_scales(&p->a, first, CPU_LINES, lines, scales)) {
                return false;
            }
            memset(scales + lines, 0, (cpu_padded(lines) - lines) * sizeof *scales);
        }
        block.rows = cpu_min(COMBINED_ROWS, cpu_min(stretch - done, group - within));
        block.matrix = cpu_element_at(p, &p->a.values, first);
        const bool has_next = first.at[CPU_DEPTH] + 2 * block.rows <= p->k;
        block.next = block.matrix + (has_next ? block.rows * block.pitch : 0);
        run_kernel(f, block);
        if (block.length < lines) {
            combine_rest(f, block, lines - block.length);
        }
        block.vectors += block.rows;
    }
    return true;
}

/* The scale of each line, or 1 where the elements have taken theirs. */
static bool line_scales(const cpu_product *p, const cpu_factor *factor, cpu_place first,
                        int64_t lines, float *scales) {
    if (!cpu_scales_vary_in_depth(p, factor)) {
        return cpu_element_scales(factor, first, CPU_LINES, lines, scales);
    }
    for (int64_t i = 0; i < lines; i++) {
        scales[i] = 1;
    }
    return true;
}

/* Also checks that f32 had room for every step. Adding zero keeps a negative scale from turning a
 * sum of +0 into -0. */
static bool scale_sums(const few_rows *f, cpu_place first, int64_t lines, cpu_scratch scratch) {
    const cpu_product *p = f->product;
    float *sums = scratch.buffers[SUMS], *scales = scratch.buffers[SCALES];
    float *vector_scales = scratch.buffers[VECTORS];
    if (!line_scales(p, &p->a, first, lines, scales) ||
        !line_scales(p, &p->b, (cpu_place){0}, p->n, vector_scales)) {
        return false;
    }
    for (int64_t vector = 0; vector < p->n; vector++, sums += f->sum_pitch) {
        const float scale = vector_scales[vector];
        for (int64_t i = 0; i < lines; i++) {
            sums[i] = sums[i] * scales[i] * scale + 0;
        }
    }
    return !cpu_take_range_flags();
}

static bool compute_lines(const void *plan, int64_t index, cpu_scratch scratch) {
    const few_rows *f = plan;
    const cpu_product *p = f->product;
    const cpu_place first = {index / f->jobs, {index % f->jobs * JOB_LINES, 0}};
    const int64_t lines = cpu_min(JOB_LINES, p->m - first.at[CPU_LINES]);
    memset(scratch.buffers[SUMS], 0, p->n * f->sum_pitch * sizeof(float));
    for (int64_t depth = 0, stretch; depth < p->k; depth += stretch) {
        stretch = stretch_at(p, depth);
        if (!load_vectors(f, (cpu_place){first.batch, {0, depth}}, stretch, scratch) ||
            !(has_dense_lines(&p->a) ? add_dots : add_combined)(
                f, (cpu_place){first.batch, {first.at[CPU_LINES], depth}}, lines, stretch,
                scratch)) {
            return false;
        }
    }
    if (p->scaled && !scale_sums(f, first, lines, scratch)) {
        return false;
    }
    const dt_view y = cpu_transposed(cpu_part(p, &p->y, first, lines, p->n));
    cpu_store_sums(p, &y, scratch.buffers[SUMS], f->sum_pitch);
    return true;
}

/* With more rows than this, panels repay their packing. */
static int64_t most_rows(const cpu_factor *weights, const cpu_factor *activations) {
    if (!dt_is(weights->values.dtype, DT_INTEGERS)) {
        return 8;
    }
    return cpu.packed_bf16 && activations->values.dtype != DT_F16 ? 12 : 20;
}

static bool suits(const cpu_product *p) {
    const cpu_factor *weights = p->m < p->n ? &p->b : &p->a;
    const int64_t rows = cpu_min(p->m, p->n);
    if (!cpu_few_rows.dot || p->sum_dtype != DT_F32 || cpu_has_integer_factors(p) ||
        p->k < LEAST_DEPTH || dt_size(weights->values.dtype) != 1 || rows < CPU_FEWEST_VECTORS ||
        rows > most_rows(weights, p->m < p->n ? &p->a : &p->b)) {
        return false;
    }
    if (cpu_scales_vary_in_depth(p, weights) && weights->group[CPU_DEPTH] % CPU_SCALED_RUN != 0) {
        return false;
    }
    return has_dense_lines(weights) ||
           (weights->values.strides[CPU_LINES] == 1 && dt_is(weights->values.dtype, DT_INTEGERS) &&
            (p->m >= CPU_GRANULE || p->n >= CPU_GRANULE));
}

static void fill_table(few_rows *f, dt_dtype dtype) {
    uint8_t codes[CPU_GRANULE];
    for (int i = 0; i < CPU_GRANULE; i++) {
        codes[i] = i % 16;
    }
    const int64_t shape[] = {1, CPU_GRANULE};
    const dt_view from = dt_dense_view(codes, dtype, 2, shape);
    const dt_view to = dt_dense_view(f->table, DT_F32, 2, shape);
    cpu_cast_part(&f->decode, &to, &from);
}

static void choose_kernel(few_rows *f) {
    const cpu_factor *weights = &f->product->a;
    const dt_dtype dtype = weights->values.dtype;
    const bool is_integer = dt_is(dtype, DT_INTEGERS);
    f->scales_vary = cpu_scales_vary_in_depth(f->product, weights);
    cpu_cast_program(&f->decode, dtype, DT_F32);
    if (!has_dense_lines(weights)) {
        f->kernel = cpu_few_rows.combine;
    } else if (dt_format_of(dtype)->bits == 4 && f->scales_vary &&
               (!is_integer || cpu_few_rows.looks_up_integers)) {
        f->kernel = cpu_few_rows.dot_nibbles;
        fill_table(f, dtype);
    } else {
        f->kernel = is_integer ? cpu_few_rows.dot : cpu_few_rows.dot_floats;
    }
    f->decodes = f->kernel == cpu_few_rows.dot_floats;
}

cpu_outcome cpu_multiply_few_rows(cpu_product *p) {
    if (!suits(p)) {
        return CPU_DECLINED;
    }
    if (p->m < p->n) {
        cpu_exchange_factors(p);
    }
    few_rows f;
    f.product = p;
    choose_kernel(&f);
    f.jobs = (p->m + JOB_LINES - 1) / JOB_LINES;
    const int64_t longest = cpu_padded(cpu_min(p->k, STRETCH + CPU_GRANULE));
    f.pitch = longest + SPARE_FLOATS;
    f.sum_pitch = cpu_padded(cpu_min(p->m, JOB_LINES)) + SPARE_FLOATS;
    f.block_lines = SCALED_LINES;
    while (f.block_lines > CPU_DOT_TILE_ROWS &&
           f.block_lines * cpu_min(p->k, STRETCH) > (f.decodes ? BLOCK_BYTES / 4 : BLOCK_BYTES)) {
        f.block_lines /= 2;
    }
    cpu_cast_program(&f.widen, p->b.values.dtype, DT_F32);
    cpu_plan_store(p, DT_F32);
    const int64_t groups = longest / p->a.group[CPU_DEPTH] + 1;
    const int64_t scales = SCALED_LINES * groups + longest + f.sum_pitch + CPU_GRANULE;
    return cpu_run_jobs(
        p, &(cpu_jobs){.run = compute_lines,
                       .plan = &f,
                       .count = p->batches * f.jobs,
                       .bytes = {[VECTORS] = p->n * f.pitch * 4,
                                 [SUMS] = p->n * f.sum_pitch * 4,
                                 [SCALES] = p->scaled ? scales * 4 : 0,
                                 [DECODED] = f.decodes ? f.block_lines * f.pitch * 4 : 0}});
}
