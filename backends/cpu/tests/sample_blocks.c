#include "sample_blocks.h"

#include <math.h>
#include <string.h>

static double uniform(void) {
    return (double)(random_bits() >> 11) * 0x1p-52 - 1;
}

enum { BELL, GRID, FINE_GRID, POSITIVE, NEGATIVE, CONSTANT, SPARSE, OUTLIER, UNEVEN, KINDS };

static double weight(int kind, int64_t index) {
    double bell = uniform() + uniform() + uniform();
    switch (kind) {
    case GRID:
        return round(16 * uniform()) / 2;
    case FINE_GRID:
        return index % 32 == 5 ? 127 : round(254 * uniform()) / 2;
    case POSITIVE:
        return 4 + bell;
    case NEGATIVE:
        return -fabs(bell);
    case CONSTANT:
        return index & 32 ? 1.3 : -0.7;
    case SPARSE:
        return random_bits() % 16 ? copysign(0, bell) : bell;
    case OUTLIER:
        return index % 251 == 7 ? 300 * bell : bell;
    case UNEVEN:
        return ldexp(bell, -(int)(index / 16 % 11));
    default:
        return bell;
    }
}

void fill_with_weights(const dt_view *x, int binades) {
    static int turn;
    int exponent = 0;
    for (int64_t i = 0; i < dt_view_count(x); i++) {
        if (i % 256 == 0) {
            turn++;
            exponent = (int)(binades * uniform());
        }
        uint64_t bits = bits_of(x->dtype, ldexp(weight(turn % KINDS, i), exponent));
        memcpy(dt_view_at(x, x, i), &bits, dt_size(x->dtype));
    }
}

static sample_call unfilled(dt_op op, dt_dtype dtype, dt_block_format format, layout layout,
                            int64_t rows, int64_t blocks) {
    const dt_block_info *block = dt_block_of(format);
    sample_call t = begin_sample(op, layout);
    t.call.block_format = format;
    int each = op == DT_OP_BLOCK_QUANTIZE ? block->elements : block->bytes;
    add_input(&t, dtype, HARD_VALUES, SHAPE(rows, blocks * each));
    return t;
}

sample_call block_sample(dt_op op, dt_dtype dtype, dt_block_format format, layout layout,
                         int64_t rows, int64_t blocks) {
    sample_call t = unfilled(op, dtype, format, layout, rows, blocks);
    const dt_view *x = &t.call.in[0];
    if (op == DT_OP_BLOCK_QUANTIZE) {
        fill_with_weights(x, 6);
    }
    for (int64_t i = 0; op == DT_OP_BLOCK_DEQUANTIZE && i < dt_view_count(x); i++) {
        *(uint8_t *)dt_view_at(x, x, i) = (uint8_t)random_bits();
    }
    return t;
}

/* Rows end before, at and after the end of a batch of 1,024 elements. */
static void check_format(dt_op op, dt_dtype dtype, dt_block_format format,
                         void (*check)(sample_call *sample)) {
    const int64_t batch = 1024 / dt_block_of(format)->elements;
    for (layout layout = DENSE; layout < LAYOUTS; layout++) {
        sample_call t = block_sample(op, dtype, format, layout, 2, batch - 1 + layout % 3);
        check(&t);
    }
    for (int64_t blocks = 0; blocks < 2; blocks++) {
        sample_call t = block_sample(op, dtype, format, DENSE, 1, blocks);
        check(&t);
    }
    /* Hard bytes are often 0 or 255, so scales are often subnormal or not finite. */
    sample_call t = unfilled(op, dtype, format, DENSE, dtype == DT_U8 ? 16 : 2, batch);
    check(&t);
    if (op == DT_OP_BLOCK_QUANTIZE) {
        t = unfilled(op, dtype, format, DENSE, dtype == DT_F32 ? 18 : 5, batch);
        fill_with_weights(&t.call.in[0], dtype == DT_F32 ? 150 : 25);
        check(&t);
    }
}

static void check_nvfp4(dt_dtype dtype, void (*check)(sample_call *sample)) {
    for (int i = 0; i < 3 * LAYOUTS; i++) {
        sample_call t = begin_sample(DT_OP_NVFP4_QUANTIZE, (layout)(i / 3));
        t.call.dtype = DT_F4E2M1;
        t.call.axis = i % 3;
        const dt_view *x = add_input(&t, dtype, HARD_VALUES, SHAPE(3, 19, i % 2 ? 48 : 37));
        if (i % 4) {
            fill_with_weights(x, 3 * (i % 4));
        }
        add_input(&t, DT_F32, SCALES, 0, NULL);
        check(&t);
    }
}

void check_blocks(dt_op op, dt_dtype dtype, void (*check)(sample_call *sample)) {
    if (op == DT_OP_NVFP4_QUANTIZE) {
        check_nvfp4(dtype, check);
        return;
    }
    for (dt_block_format format = DT_NO_BLOCK_FORMAT + 1; format < DT_BLOCK_FORMAT_END; format++) {
        check_format(op, dtype, format, check);
    }
}
