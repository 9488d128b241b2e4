/* Finds parts of a product's operands, reads their scales, and writes parts of its result. */
#include "execute.h"
#include "product.h"
#include "threads.h"

#include <math.h>
#include <string.h>

enum { SCALE_RUN = 4 * CPU_GRANULE }; /* the scales that are gathered at a time */

char *cpu_element_at(const cpu_product *p, const cpu_matrix *matrix, cpu_place place) {
    int64_t offset = place.at[0] * matrix->strides[0] + place.at[1] * matrix->strides[1];
    for (int axis = 0; axis < p->batch_rank - 1; axis++) {
        offset += place.batch % p->batch_shape[axis] * matrix->batch_strides[axis];
        place.batch /= p->batch_shape[axis];
    }
    offset += place.batch * matrix->batch_strides[p->batch_rank - 1];
    return (char *)matrix->view->data + offset * dt_size(matrix->dtype);
}

dt_view cpu_part(const cpu_product *p, const cpu_matrix *matrix, cpu_place first, int64_t rows,
                 int64_t columns) {
    return (dt_view){.data = cpu_element_at(p, matrix, first),
                     .dtype = matrix->dtype,
                     .rank = 2,
                     .shape = {rows, columns},
                     .strides = {matrix->strides[0], matrix->strides[1]}};
}

dt_view cpu_transposed(dt_view part) {
    return (dt_view){.data = part.data,
                     .dtype = part.dtype,
                     .rank = 2,
                     .shape = {part.shape[1], part.shape[0]},
                     .strides = {part.strides[1], part.strides[0]}};
}

void cpu_plan_store(cpu_product *p, dt_dtype sums) {
    cpu_cast_program(&p->store, sums, p->y.dtype);
    p->stored_dtype = sums;
}

/* Rows of a panel are short, so where one kernel can take them as they lie, it is called on each.
 */
void cpu_cast_part(const cpu_program *cast, const dt_view *to, const dt_view *from) {
    if (cast->steps > 1 || to->strides[1] != 1 || from->strides[1] != 1 ||
        to->shape[1] % CPU_GRANULE != 0) {
        cpu_execute_here(cast, (const dt_view *[]){to, from});
        return;
    }
    const cpu_step *step = cast->step;
    const int64_t to_pitch = to->strides[0] * cast->sizes[0];
    const int64_t from_pitch = from->strides[0] * cast->sizes[1];
    cpu_work work = {.from = cpu_format_of(step->in[0].dtype),
                     .to = step->to,
                     .count = to->shape[1] * step->in[0].lanes};
    for (int64_t row = 0; row < to->shape[0]; row++) {
        work.out = (char *)to->data + row * to_pitch;
        work.in[0] = (const char *)from->data + row * from_pitch;
        step->kernel(&work);
    }
}

void cpu_store_sums(const cpu_product *p, const dt_view *part, void *sums, int64_t pitch) {
    dt_view from = dt_dense_view(sums, p->stored_dtype, 2, part->shape);
    from.strides[0] = pitch;
    cpu_cast_part(&p->store, part, &from);
    cpu_take_range_flags();
}

static int64_t groups_touched(int64_t first, int64_t count, int64_t group) {
    return (first + count - 1) / group - first / group + 1;
}

static char *first_scale(const cpu_factor *factor, cpu_place first) {
    const cpu_matrix *matrix = &factor->scales;
    int64_t offset = first.at[0] / factor->group[0] * matrix->strides[0] +
                     first.at[1] / factor->group[1] * matrix->strides[1];
    return (char *)matrix->view->data + offset * dt_size(matrix->dtype);
}

static bool has_infinity(dt_dtype dtype, const float *scales, int64_t count) {
    if (dt_format_of(dtype)->specials != DT_IEEE) {
        return false;
    }
    int found = 0;
    for (int64_t i = 0; i < count; i++) {
        found |= fabsf(scales[i]) == INFINITY;
    }
    return found;
}

bool cpu_block_scales(const cpu_factor *factor, cpu_place first, int64_t lines, int64_t depth,
                      float *scales) {
    const int64_t shape[] = {groups_touched(first.at[0], lines, factor->group[0]),
                             groups_touched(first.at[1], depth, factor->group[1])};
    dt_view from = dt_dense_view(first_scale(factor, first), factor->scales.dtype, 2, shape);
    dt_view to = dt_dense_view(scales, DT_F32, 2, shape);
    memcpy(from.strides, factor->scales.strides, sizeof factor->scales.strides);
    cpu_program cast;
    cpu_cast_program(&cast, from.dtype, DT_F32);
    cpu_execute_here(&cast, (const dt_view *[]){&to, &from});
    return !has_infinity(from.dtype, scales, shape[0] * shape[1]);
}

bool cpu_group_scales(const cpu_factor *factor, cpu_place first, int axis, int64_t count,
                      float *scales) {
    const cpu_matrix *matrix = &factor->scales;
    const cpu_format *format = cpu_format_of(matrix->dtype);
    const int size = format->row.size;
    const int64_t stride = matrix->strides[axis];
    char *start = first_scale(factor, first);
    int64_t groups = groups_touched(first.at[axis], count, factor->group[axis]);
    for (int64_t done = 0; done < groups; done += SCALE_RUN) {
        cpu_rows run = {.data = start + done * stride * size,
                        .length = cpu_min(SCALE_RUN, groups - done),
                        .stride = stride,
                        .rows = 1};
        if (matrix->dtype == DT_F32) {
            cpu.gather[size](scales + done, &run);
            continue;
        }
        _Alignas(CPU_LINE) char gathered[SCALE_RUN * 2];
        const char *codes = run.data;
        if (stride != 1 || run.length % CPU_GRANULE != 0) {
            memset(gathered + (cpu_padded(run.length) - CPU_GRANULE) * size, 0, CPU_GRANULE * size);
            cpu.gather[size](gathered, &run);
            codes = gathered;
        }
        cpu.cast[matrix->dtype][DT_F32](
            &(cpu_work){scales + done, {codes}, format, cpu_format_of(DT_F32), run.length});
    }
    return !has_infinity(matrix->dtype, scales, groups);
}

/* The groups' scales are spread out in place, the last first. */
bool cpu_element_scales(const cpu_factor *factor, cpu_place first, int axis, int64_t count,
                        float *scales) {
    bool finite = cpu_group_scales(factor, first, axis, count, scales);
    const int64_t group = factor->group[axis], skipped = first.at[axis] % group;
    int64_t end = count;
    for (int64_t i = groups_touched(first.at[axis], count, group) - 1; i >= 0 && group > 1; i--) {
        const float scale = scales[i];
        const int64_t begin = i > 0 ? i * group - skipped : 0;
        for (int64_t element = begin; element < end; element++) {
            scales[element] = scale;
        }
        end = begin;
    }
    return finite;
}
