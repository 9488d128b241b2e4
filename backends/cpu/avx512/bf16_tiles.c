/* Products of panels of bf16, by the instruction that adds two products to each f32 lane. It rounds
 * as two fused multiply-adds do, but flushes subnormals; the caller checks the exponents first. */
#include "simd.h"

enum { ELEMENT_SIZE = 2, SUMS_ARE_INTEGERS = false };

typedef vf32 lane_sums;

INLINE lane_sums add_products(lane_sums sums, vu32 a, vu32 b) {
    return _mm512_dpbf16_ps(sums, (__m512bh)a, (__m512bh)b);
}

#include "vector/tiles.h"

static bool scale(const cpu_panel *panel, const float *scales) {
    const int64_t steps = panel->steps;
    vu32 seen = {0};
    for (int strip = 0; strip < STRIPS; strip++) {
        const vf32 factors = (vf32)load_vector(scales + strip * LANES);
        vu32 *pairs = strip_of(panel, strip);
        for (int64_t step = 0; step < steps; step++) {
            vu32 even = (vu32)((vf32)(pairs[step] << 16) * factors);
            vu32 odd = (vu32)((vf32)(pairs[step] & 0xffff0000) * factors);
            seen |= even | odd;
            pairs[step] = even >> 16 | odd;
        }
    }
    return !any((vi8)((seen & 0xffff) != 0));
}

/* Doubling drops the sign, and then subtracting one makes zero the greatest of all. */
static cpu_exponents exponents(const cpu_panel *panel) {
    const int64_t steps = panel->steps;
    vu16 least = ~(vu16){0}, greatest = {0};
    for (int64_t step = 0; step < steps; step++) {
        UNROLLED(strip, STRIPS) {
            vu16 doubled = (vu16)strip_of(panel, strip)[step] << 1;
            least = min_u16(least, doubled - 1);
            greatest = max_u16(greatest, doubled);
        }
    }
    vu32 low = min_u32((vu32)least & 0xffff, (vu32)least >> 16);
    vu32 high = max_u32((vu32)greatest & 0xffff, (vu32)greatest >> 16);
    return (cpu_exponents){(int)(_mm512_reduce_min_epu32((__m512i)low) + 1) >> 8,
                           (int)_mm512_reduce_max_epu32((__m512i)high) >> 8};
}

void cpu_fill_bf16_tiles_avx512(cpu_kernels *table) {
    static const cpu_packed_kernels kernels = {.element_size = ELEMENT_SIZE,
                                               .transpose = transpose,
                                               .interleave = interleave,
                                               .scale = scale,
                                               .exponents = exponents,
                                               .multiply = multiply};
    table->packed_bf16 = &kernels;
}
