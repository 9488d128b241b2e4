/* Products of integers of up to 8 bits, where no instruction multiplies bytes without saturating.
 * Their panels are widened to i16, of which one adds two products to a lane. */
#include "simd.h"

enum { ELEMENT_SIZE = 2, SUMS_ARE_INTEGERS = true };

typedef vi32 lane_sums;

INLINE lane_sums add_products(lane_sums sums, vu32 a, vu32 b) {
    return sums + weigh_halves(a, b);
}

#include "tiles.h"

void CPU_PER_ISA(cpu_fill_i16_tiles)(cpu_kernels *table) {
    static const cpu_packed_kernels kernels = {.element_size = ELEMENT_SIZE,
                                               .transpose = transpose,
                                               .interleave = interleave,
                                               .multiply = multiply};
    table->packed_bytes = &kernels;
}
