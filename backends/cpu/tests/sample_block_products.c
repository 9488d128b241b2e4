#include "sample_block_products.h"

#include "sample_blocks.h"

#include <dtcheck/block_fields.h>

static uint32_t usual_scale(const dt_block_layout *layout) {
    const uint32_t bits = (uint32_t)random_bits();
    return layout->scale_dtype == DT_F8E8M0 ? 126 + bits % 4
           : layout->scale_dtype == DT_F16  ? 0x3800 | (bits & 0x87ff)
                                            : 0x3f000000 | (bits & 0x80ffffff);
}

static void fill_with_blocks(const dt_view *data, const dt_block_layout *layout) {
    for (int64_t first = 0; first < dt_view_count(data); first += layout->bytes) {
        uint8_t bytes[DT_MAX_BLOCK_BYTES];
        dt_block_fields fields;
        for (int i = 0; i < DT_FIELD_CODES + layout->elements; i++) {
            fields.bits[i] = i <= DT_FIELD_MINIMUM ? usual_scale(layout) : (uint32_t)random_bits();
        }
        dt_block_pack(layout, &fields, bytes);
        for (int i = 0; i < layout->bytes; i++) {
            *(uint8_t *)dt_view_at(data, data, first + i) = bytes[i];
        }
    }
}

static sample_call unfilled(dt_dtype dtype, dt_block_format format, layout layout, int64_t rows,
                            int64_t blocks, int64_t columns) {
    const dt_block_info *block = dt_block_of(format);
    sample_call t = begin_sample(DT_OP_BLOCK_MATMUL, layout);
    t.call.block_format = format;
    add_input(&t, DT_U8, HARD_VALUES, SHAPE(rows, blocks * block->bytes));
    add_input(&t, dtype, HARD_VALUES, SHAPE(blocks * block->elements, columns));
    return t;
}

/* Each run of one kind and size lies along a column. */
static void fill_columns(const dt_view *x, int binades) {
    dt_view turned = *x;
    for (int axis = 0; axis < 2; axis++) {
        turned.shape[axis] = x->shape[1 - axis];
        turned.strides[axis] = x->strides[1 - axis];
    }
    fill_with_weights(&turned, binades);
}

sample_call block_product_sample(dt_dtype dtype, dt_block_format format, layout layout,
                                 int64_t rows, int64_t blocks, int64_t columns) {
    sample_call t = unfilled(dtype, format, layout, rows, blocks, columns);
    fill_with_blocks(&t.call.in[0], dt_block_layout_of(format));
    fill_columns(&t.call.in[1], 2);
    return t;
}

void check_block_products(dt_dtype dtype, void (*check)(sample_call *sample)) {
    static const int64_t widths[] = {1, 2, 3, 4, 5, 6, 9, 33};
    for (dt_block_format format = DT_NO_BLOCK_FORMAT + 1; format < DT_BLOCK_FORMAT_END; format++) {
        const int64_t chunk = DT_MAX_BLOCK_ELEMENTS / dt_block_of(format)->elements;
        for (int i = 0; i < (dtype == DT_F32 ? 16 : 3); i++) {
            sample_call t = block_product_sample(dtype, format, (layout)((i + format) % LAYOUTS),
                                                 1 + i % 5, 1 + i * 5 % (chunk + 2), widths[i % 8]);
            check(&t);
        }
        /* Any scales; activations of any size, subnormal ones included; and any bits in those. */
        sample_call t = unfilled(dtype, format, DENSE, 24, 1, 2);
        fill_columns(&t.call.in[1], 2);
        check(&t);
        t = block_product_sample(dtype, format, DENSE, 2, chunk, 24);
        fill_columns(&t.call.in[1], dtype == DT_F16 ? 25 : 150);
        check(&t);
        t = unfilled(dtype, format, DENSE, 2, 1, 5);
        fill_with_blocks(&t.call.in[0], dt_block_layout_of(format));
        check(&t);
    }
}
