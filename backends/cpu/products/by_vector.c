/* Products of a narrow matrix and a vector. The matrix, which is made `a`, is read once where it
 * lies, and decoded in registers. A job is a run of its lines. */
#include "execute.h"
#include "product.h"
#include "threads.h"

#include <string.h>

enum {
    STRETCH = 4096,        /* the depth at a time; its sums of bytes fit in i32 */
    DOT_LINES = 1024,      /* of a job, where each line is dense */
    COMBINED_LINES = 4096, /* of a job, where the lines lie side by side */
    SCALED_LINES = 128,    /* whose scales are read at a time */
    TAIL_ROWS = 64,        /* whose last elements are padded at a time */
};

enum { VECTOR, SUMS, WORDS, SCALES }; /* the buffers */

typedef struct by_vector {
    const cpu_product *product;
    const cpu_vector_kernels *kernels;
    bool dots;               /* whether each line is dense */
    bool scales_vary;        /* those of the matrix, in depth */
    int64_t job_lines, jobs; /* for each matrix of the batch */
    dt_dtype vector_dtype;
    cpu_program widen; /* to that */
} by_vector;

/* Adding zero keeps a negative scale from turning a sum of +0 into -0. */
static bool apply_scales(const cpu_factor *factor, cpu_place first, int axis, int64_t count,
                         float *values, float *scales) {
    bool finite = cpu_element_scales(factor, first, axis, count, scales);
    for (int64_t i = 0; i < count; i++) {
        values[i] = values[i] * scales[i] + 0;
    }
    return finite;
}

/* The bf16 instruction flushes subnormals, and raises no flag. With these exponents, no product
 * with a 4-bit code, and no sum of a stretch of them, is subnormal or overflows. */
static bool stays_normal(const uint16_t *vector, int64_t count) {
    enum { LEAST = (127 - 110) << 7, GREATEST = (127 + 110) << 7 };
    int16_t outside = 0;
    for (int64_t i = 0; i < count; i++) {
        int16_t magnitude = (int16_t)(vector[i] & 0x7fff);
        outside |= (magnitude != 0) & ((magnitude < LEAST) | (magnitude > GREATEST));
    }
    return !outside;
}

/* A vector of f32 takes its scales here. */
static bool load_vector(const by_vector *v, cpu_place first, int64_t stretch, cpu_scratch scratch) {
    const cpu_product *p = v->product;
    const int size = dt_size(v->vector_dtype);
    char *memory = scratch.buffers[VECTOR];
    dt_view part = cpu_part(p, &p->b.values, first, 1, stretch);
    dt_view dense = dt_dense_view(memory, v->vector_dtype, 2, part.shape);
    cpu_cast_part(&v->widen, &dense, &part);
    memset(memory + stretch * size, 0, (cpu_padded(stretch) - stretch) * size);
    if (v->vector_dtype == DT_BF16) {
        return stays_normal((const uint16_t *)memory, stretch);
    }
    return !p->scaled || v->vector_dtype != DT_F32 ||
           apply_scales(&p->b, first, CPU_DEPTH, stretch, (float *)memory, scratch.buffers[SCALES]);
}

/* The last few elements of each row go through a padded buffer. But `dot` of bytes takes any
 * length from a granule up. */
static void run_kernel(const by_vector *v, const cpu_by_vector *work) {
    void (*kernel)(const cpu_by_vector *) = v->dots ? v->kernels->dot : v->kernels->combine;
    const bool overlaps = kernel == cpu.by_bytes.dot && work->length >= CPU_GRANULE;
    const int64_t whole = overlaps ? work->length : work->length / CPU_GRANULE * CPU_GRANULE;
    cpu_by_vector part = *work;
    part.length = whole;
    if (whole > 0) {
        kernel(&part);
    }
    if (whole == work->length) {
        return;
    }
    const int size = work->format->row.size;
    _Alignas(CPU_LINE) char padded[TAIL_ROWS * CPU_GRANULE * sizeof(uint16_t)];
    part.matrix = padded;
    part.length = CPU_GRANULE;
    part.pitch = CPU_GRANULE * size;
    part.rows_after = 0;
    part.groups = work->groups ? work->groups + whole / CPU_SCALED_RUN : NULL;
    memset(padded, 0, cpu_min(TAIL_ROWS, work->rows) * part.pitch);
    for (int64_t first = 0; first < work->rows; first += TAIL_ROWS) {
        part.rows = cpu_min(TAIL_ROWS, work->rows - first);
        for (int64_t row = 0; row < part.rows; row++) {
            memcpy(padded + row * part.pitch,
                   work->matrix + (first + row) * work->pitch + whole * size,
                   (work->length - whole) * size);
        }
        part.vector =
            (const char *)work->vector + (v->dots ? whole : first) * dt_size(v->vector_dtype);
        part.sums = (uint32_t *)work->sums + (v->dots ? first : whole);
        if (work->scales) {
            part.scales = work->scales + (v->dots ? first * work->scale_pitch : whole);
        }
        kernel(&part);
    }
}

static bool dot_with_scales(const by_vector *v, cpu_place first, cpu_by_vector work,
                            float *scales) {
    const cpu_factor *matrix = &v->product->a;
    const int64_t runs = matrix->group[CPU_DEPTH] / CPU_SCALED_RUN;
    uint16_t groups[STRETCH / CPU_SCALED_RUN];
    int64_t group = 0, left = runs - first.at[CPU_DEPTH] / CPU_SCALED_RUN % runs;
    for (int64_t run = 0; run < cpu_padded(work.length) / CPU_SCALED_RUN; run++, left--) {
        if (left == 0 && run * CPU_SCALED_RUN < work.length) {
            group++;
            left = runs;
        }
        groups[run] = (uint16_t)group;
    }
    cpu_by_vector part = work;
    part.groups = groups;
    part.scales = scales;
    part.group = matrix->group[CPU_DEPTH];
    const int64_t sharing = matrix->group[CPU_LINES], start = first.at[CPU_LINES];
    part.scale_pitch = sharing == 1 ? group + 1 : 0;
    for (int64_t done = 0; done < work.rows; done += part.rows) {
        first.at[CPU_LINES] = start + done;
        part.rows = cpu_min(work.rows - done,
                            sharing == 1 ? SCALED_LINES : sharing - (start + done) % sharing);
        if (!cpu_block_scales(matrix, first, part.rows, work.length, scales)) {
            return false;
        }
        part.matrix = work.matrix + done * work.pitch;
        part.sums = (float *)work.sums + done;
        run_kernel(v, &part);
    }
    return true;
}

static bool combine_with_scales(const by_vector *v, cpu_place first, cpu_by_vector work,
                                float *scales) {
    const cpu_factor *matrix = &v->product->a;
    const int64_t group = matrix->group[CPU_DEPTH], start = first.at[CPU_DEPTH];
    cpu_by_vector part = work;
    part.scales = scales;
    for (int64_t done = 0; done < work.rows; done += part.rows) {
        first.at[CPU_DEPTH] = start + done;
        if (!cpu_element_scales(matrix, first, CPU_LINES, work.length, scales)) {
            return false;
        }
        memset(scales + work.length, 0, (cpu_padded(work.length) - work.length) * sizeof *scales);
        part.rows = cpu_min(work.rows - done, group - (start + done) % group);
        part.matrix = work.matrix + done * work.pitch;
        part.rows_after = work.rows - done - part.rows;
        part.vector = (const char *)work.vector + done * dt_size(v->vector_dtype);
        run_kernel(v, &part);
    }
    return true;
}

static bool add_stretch(const by_vector *v, cpu_place first, int64_t lines, int64_t stretch,
                        void *sums, cpu_scratch scratch) {
    const cpu_product *p = v->product;
    const dt_view part = cpu_part(p, &p->a.values, first, lines, stretch);
    const int across = v->dots ? CPU_LINES : CPU_DEPTH;
    cpu_by_vector work = {.matrix = part.data,
                          .format = cpu_format_of(part.dtype),
                          .rows = part.shape[across],
                          .length = part.shape[!across],
                          .pitch = part.strides[across] * dt_size(part.dtype),
                          .vector = scratch.buffers[VECTOR],
                          .vector_is_signed = v->vector_dtype == DT_I8,
                          .sums = sums};
    if (v->scales_vary) {
        return (v->dots ? dot_with_scales : combine_with_scales)(v, first, work,
                                                                 scratch.buffers[SCALES]);
    }
    run_kernel(v, &work);
    return true;
}

/* Applies the scales that the kernels have not, and checks that f32 had room for all. */
static bool scale_sums(const by_vector *v, cpu_place first, int64_t lines, cpu_scratch scratch) {
    const cpu_product *p = v->product;
    float *sums = scratch.buffers[SUMS], *scales = scratch.buffers[SCALES];
    if (!v->scales_vary && !apply_scales(&p->a, first, CPU_LINES, lines, sums, scales)) {
        return false;
    }
    if (v->vector_dtype != DT_F32) {
        if (!cpu_group_scales(&p->b, (cpu_place){0}, CPU_LINES, 1, scales)) {
            return false;
        }
        const float scale = scales[0];
        for (int64_t i = 0; i < lines; i++) {
            sums[i] = sums[i] * scale + 0;
        }
    }
    return !cpu_take_range_flags();
}

static bool compute_lines(const void *plan, int64_t index, cpu_scratch scratch) {
    const by_vector *v = plan;
    const cpu_product *p = v->product;
    const cpu_place first = {index / v->jobs, {index % v->jobs * v->job_lines, 0}};
    const int64_t lines = cpu_min(v->job_lines, p->m - first.at[CPU_LINES]);
    const bool converts = dt_size(v->vector_dtype) == 1 && p->scaled;
    float *sums = scratch.buffers[SUMS];
    int32_t *words = scratch.buffers[WORDS];
    memset(sums, 0, cpu_padded(lines) * sizeof *sums);
    for (int64_t depth = 0; depth < p->k; depth += STRETCH) {
        const int64_t stretch = cpu_min(STRETCH, p->k - depth);
        if (converts) {
            memset(words, 0, cpu_padded(lines) * sizeof *words);
        }
        if (!load_vector(v, (cpu_place){first.batch, {0, depth}}, stretch, scratch) ||
            !add_stretch(v, (cpu_place){first.batch, {first.at[CPU_LINES], depth}}, lines, stretch,
                         converts ? (void *)words : sums, scratch)) {
            return false;
        }
        for (int64_t i = 0; converts && i < lines; i++) {
            sums[i] += (float)words[i];
        }
    }
    if (p->scaled && !scale_sums(v, first, lines, scratch)) {
        return false;
    }
    dt_view y = cpu_transposed(cpu_part(p, &p->y, first, lines, 1));
    cpu_store_sums(p, &y, sums, lines);
    return true;
}

/* The kernels for a vector of this dtype; NULL if none serve. */
static const cpu_vector_kernels *kernels_for(const by_vector *v, const cpu_product *p) {
    const dt_dtype matrix = p->a.values.dtype;
    const bool one_vector_scale = !cpu_scales_vary_in_depth(p, &p->b);
    const int64_t group = v->scales_vary ? p->a.group[CPU_DEPTH] : 0;
    if (dt_size(v->vector_dtype) == 1) {
        bool serves = cpu_has_integer_factors(p) && !v->scales_vary && one_vector_scale &&
                      (p->scaled || p->sum_dtype == DT_U32);
        return serves ? &cpu.by_bytes : NULL;
    }
    if (p->sum_dtype != DT_F32) {
        return NULL;
    }
    if (v->vector_dtype == DT_BF16) {
        bool serves = dt_format_of(matrix)->bits == 4 && p->b.values.dtype != DT_F16 &&
                      one_vector_scale && group % (v->dots ? 2 * CPU_SCALED_RUN : 2) == 0;
        return serves ? &cpu.by_pairs : NULL;
    }
    return !v->dots || group % CPU_SCALED_RUN == 0 ? &cpu.by_floats[matrix] : NULL;
}

static cpu_outcome multiply_as(cpu_product *p, dt_dtype vector_dtype) {
    const int64_t *strides = p->a.values.strides;
    by_vector v;
    v.dots = strides[CPU_DEPTH] == 1 && (p->k >= p->m || strides[CPU_LINES] != 1);
    v.scales_vary = cpu_scales_vary_in_depth(p, &p->a);
    v.vector_dtype = vector_dtype;
    v.kernels = kernels_for(&v, p);
    if (!v.kernels || !v.kernels->dot || (!v.dots && strides[CPU_LINES] != 1)) {
        return CPU_DECLINED;
    }
    v.product = p;
    v.job_lines = cpu_min(p->m, v.dots ? DOT_LINES : COMBINED_LINES);
    v.jobs = (p->m + v.job_lines - 1) / v.job_lines;
    cpu_cast_program(&v.widen, p->b.values.dtype, v.vector_dtype);
    cpu_plan_store(p, p->sum_dtype);
    const int64_t stretch = cpu_padded(cpu_min(p->k, STRETCH)), lines = cpu_padded(v.job_lines);
    /* A stretch may start and end within a group. */
    const int64_t groups = v.dots && v.scales_vary ? stretch / p->a.group[CPU_DEPTH] + 2 : 0;
    const int64_t scales = cpu_min(p->m, SCALED_LINES) * groups + stretch + lines + CPU_GRANULE;
    return cpu_run_jobs(p, &(cpu_jobs){.run = compute_lines,
                                       .plan = &v,
                                       .count = p->batches * v.jobs,
                                       .bytes = {[VECTOR] = stretch * dt_size(v.vector_dtype),
                                                 [SUMS] = lines * 4,
                                                 [WORDS] = p->scaled ? lines * 4 : 0,
                                                 [SCALES] = p->scaled ? scales * 4 : 0}});
}

cpu_outcome cpu_multiply_by_vector(cpu_product *p) {
    if (p->m == 1 && p->n > 1) {
        cpu_exchange_factors(p);
    }
    const dt_dtype byte = cpu_format_of(p->b.values.dtype)->least < 0 ? DT_I8 : DT_U8;
    const dt_dtype fastest_first[] = {byte, DT_BF16, DT_F32};
    cpu_outcome outcome = CPU_DECLINED;
    for (int i = 0; i < 3 && p->n == 1 && outcome == CPU_DECLINED; i++) {
        outcome = multiply_as(p, fastest_first[i]);
    }
    return outcome;
}
