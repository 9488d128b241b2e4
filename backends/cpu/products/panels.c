#include "panels.h"

#include <stdlib.h>
#include <string.h>

enum { LINES = CPU_PANEL_LINES };

static const cpu_factor *factor_of(const cpu_packing *packing) {
    return packing->is_b ? &packing->product->b : &packing->product->a;
}

static int64_t steps_in(const cpu_packing *packing, int64_t depth) {
    return (depth * packing->kernels->element_size + CPU_STEP_BYTES - 1) / CPU_STEP_BYTES;
}

static int64_t pitch_for(const cpu_packing *packing, int64_t depth) {
    return cpu_round_up(steps_in(packing, depth), CPU_LINE / CPU_STEP_BYTES);
}

static int64_t segments_in(const cpu_packing *packing, int64_t depth) {
    return (depth + packing->segment - 1) / packing->segment;
}

int64_t cpu_staging_bytes(const cpu_packing *packing, int64_t depth) {
    return LINES * pitch_for(packing, depth) * CPU_STEP_BYTES;
}

int64_t cpu_panel_bytes(const cpu_packing *packing, int64_t depth) {
    return cpu_staging_bytes(packing, depth) +
           segments_in(packing, depth) * LINES * (int64_t)(sizeof(float) + sizeof(uint32_t));
}

cpu_panel cpu_segment_of(const cpu_packing *packing, const cpu_panel *panel, int64_t index) {
    const int64_t steps = steps_in(packing, packing->segment);
    cpu_panel segment = *panel;
    segment.first = index * steps;
    segment.steps = cpu_min(steps, panel->steps - segment.first);
    segment.scales = panel->scales ? panel->scales + index * LINES : NULL;
    segment.offsets += index * LINES;
    return segment;
}

/* Reads the part along whichever axis lies closer in memory. It is cast into padded rows first,
 * unless it is such rows already. */
static void arrange(const cpu_packing *packing, const cpu_panel *panel, dt_view part,
                    void *staging) {
    const int size = packing->kernels->element_size;
    const bool by_lines = llabs(part.strides[CPU_DEPTH]) <= llabs(part.strides[CPU_LINES]);
    part = by_lines ? part : cpu_transposed(part);
    const int64_t rows = by_lines ? LINES : panel->steps * CPU_STEP_BYTES / size;
    const int64_t length = by_lines ? panel->pitch * CPU_STEP_BYTES / size : LINES;
    const bool whole = part.shape[0] == rows && part.shape[1] == length;
    if (!whole || part.dtype != packing->dtype || part.strides[1] != 1) {
        if (!whole) {
            memset(staging, 0, rows * length * size);
        }
        dt_view staged = dt_dense_view(staging, packing->dtype, 2, part.shape);
        staged.strides[0] = length;
        cpu_cast_part(&packing->widen, &staged, &part);
        part = staged;
    }
    (by_lines ? packing->kernels->transpose : packing->kernels->interleave)(panel, part.data,
                                                                            part.strides[0] * size);
}

cpu_prefetch cpu_panel_source(const cpu_packing *packing, cpu_place first, int64_t lines,
                              int64_t depth) {
    dt_view part = cpu_part(packing->product, &factor_of(packing)->values, first, lines, depth);
    const int dense = part.strides[CPU_DEPTH] == 1 ? CPU_DEPTH : CPU_LINES;
    const int size = dt_size(part.dtype);
    /* A row that starts within a cache line also ends within one more. */
    const int64_t spare = (uintptr_t)part.data % CPU_LINE != 0;
    return (cpu_prefetch){.row = part.data,
                          .rows = part.strides[dense] == 1 ? part.shape[!dense] : 0,
                          .row_bytes = part.shape[dense] * size + spare,
                          .pitch = part.strides[!dense] * size};
}

/* Those of a panel's lines at one depth, and then zeros. */
static bool line_scales(const cpu_factor *factor, cpu_place first, int64_t lines, float *scales) {
    float found[LINES + CPU_GRANULE];
    bool finite = cpu_element_scales(factor, first, CPU_LINES, lines, found);
    for (int64_t line = lines; line < LINES; line++) {
        found[line] = 0;
    }
    memcpy(scales, found, LINES * sizeof *scales);
    return finite;
}

static bool scale_elements(const cpu_packing *packing, const cpu_panel *panel, cpu_place first,
                           int64_t depth) {
    const cpu_factor *factor = factor_of(packing);
    const int64_t start = first.at[CPU_DEPTH], group = factor->group[CPU_DEPTH];
    cpu_panel range = *panel;
    for (int64_t done = 0, count; done < depth; done += count) {
        count = cpu_min(group - (start + done) % group, depth - done);
        first.at[CPU_DEPTH] = start + done;
        range.first = steps_in(packing, done);
        range.steps = steps_in(packing, count);
        float scales[LINES];
        if (!line_scales(factor, first, panel->lines, scales) ||
            !packing->kernels->scale(&range, scales)) {
            return false;
        }
    }
    return true;
}

static bool fill_segment(const cpu_packing *packing, const cpu_panel *segment, cpu_place first) {
    const cpu_product *p = packing->product;
    const cpu_factor *factor = factor_of(packing), *other = packing->is_b ? &p->a : &p->b;
    if (packing->kernels->set_offsets) {
        packing->kernels->set_offsets(segment, packing->is_b, factor->values.dtype,
                                      other->values.dtype);
    }
    if (!segment->scales) {
        return true;
    }
    if (!packing->scales_elements) {
        return line_scales(factor, first, segment->lines, segment->scales);
    }
    for (int line = 0; line < LINES; line++) {
        segment->scales[line] = 1;
    }
    return true;
}

bool cpu_pack_panel(const cpu_packing *packing, cpu_place first, int64_t lines, int64_t depth,
                    void *memory, void *staging, cpu_packed *packed) {
    const cpu_product *p = packing->product;
    const int64_t segments = segments_in(packing, depth);
    float *scales = (float *)((char *)memory + cpu_staging_bytes(packing, depth));
    cpu_panel *panel = &packed->panel;
    *panel = (cpu_panel){.strips = memory,
                         .pitch = pitch_for(packing, depth),
                         .steps = steps_in(packing, depth),
                         .lines = lines,
                         .scales = p->scaled ? scales : NULL,
                         .flip = packing->flip,
                         .offsets = (uint32_t *)(scales + segments * LINES)};
    arrange(packing, panel, cpu_part(p, &factor_of(packing)->values, first, lines, depth), staging);
    if (packing->scales_elements && !scale_elements(packing, panel, first, depth)) {
        return false;
    }
    for (int64_t index = 0; index < segments; index++, first.at[CPU_DEPTH] += packing->segment) {
        cpu_panel segment = cpu_segment_of(packing, panel, index);
        if (!fill_segment(packing, &segment, first)) {
            return false;
        }
    }
    if (packing->finds_exponents) {
        packed->exponents = packing->kernels->exponents(panel);
    }
    return true;
}
