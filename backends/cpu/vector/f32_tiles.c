/* Products of panels of f32, by fused multiply-add. */
#include "simd.h"

enum { ELEMENT_SIZE = 4, SUMS_ARE_INTEGERS = false };

typedef vf32 lane_sums;

INLINE lane_sums add_products(lane_sums sums, vu32 a, vu32 b) {
    return multiply_add((vf32)a, (vf32)b, sums);
}

#include "tiles.h"

static bool scale(const cpu_panel *panel, const float *scales) {
    const int64_t steps = panel->steps;
    for (int strip = 0; strip < STRIPS; strip++) {
        const vf32 factors = (vf32)load_vector(scales + strip * LANES);
        vf32 *values = (vf32 *)strip_of(panel, strip);
        for (int64_t step = 0; step < steps; step++) {
            values[step] *= factors;
        }
    }
    return true;
}

void CPU_PER_ISA(cpu_fill_f32_tiles)(cpu_kernels *table) {
    static const cpu_packed_kernels kernels = {.element_size = ELEMENT_SIZE,
                                               .transpose = transpose,
                                               .interleave = interleave,
                                               .scale = scale,
                                               .multiply = multiply};
    table->packed_f32 = &kernels;
}
