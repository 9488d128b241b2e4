/* Packs a factor into panels, with the scales and offsets of each. */
#ifndef DTCHECK_CPU_PANELS_H
#define DTCHECK_CPU_PANELS_H

#include "product.h"

/* How one factor is packed. */
typedef struct cpu_packing {
    const cpu_product *product;
    const cpu_packed_kernels *kernels;
    bool is_b;
    bool scales_elements; /* rather than the sums */
    bool finds_exponents;
    int64_t segment; /* the depth over which the scales of the sums stay the same */
    dt_dtype dtype;  /* of the packed elements */
    uint32_t flip;
    cpu_program widen;
} cpu_packing;

/* A panel has a row of scales, and one of offsets, for each of its segments. */
typedef struct cpu_packed {
    cpu_panel panel;
    cpu_exponents exponents;
} cpu_packed;

/* The memory for a panel of this depth, and for the rows that it is packed from. */
int64_t cpu_panel_bytes(const cpu_packing *packing, int64_t depth);
int64_t cpu_staging_bytes(const cpu_packing *packing, int64_t depth);

/* `first` starts a segment, unless the panel lies within one. Returns false where the scales cannot
 * be applied as planned. */
bool cpu_pack_panel(const cpu_packing *packing, cpu_place first, int64_t lines, int64_t depth,
                    void *memory, void *staging, cpu_packed *packed);

/* The memory that such a panel is packed from; none if its rows are not dense. */
cpu_prefetch cpu_panel_source(const cpu_packing *packing, cpu_place first, int64_t lines,
                              int64_t depth);

/* The segment of a panel that has this index. */
cpu_panel cpu_segment_of(const cpu_packing *packing, const cpu_panel *panel, int64_t index);

#endif
