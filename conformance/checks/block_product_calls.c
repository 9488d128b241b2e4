#include "block_product_calls.h"

#include "fatal.h"

#include <dtcheck/block_fields.h>
#include <stdlib.h>
#include <string.h>

/* `array` has `own` bytes, and may be NULL. */
static void *repeated(const void *array, size_t own, size_t bytes) {
    char *all = array ? reallocate(NULL, bytes, 1) : NULL;
    for (size_t at = 0; all && at < bytes; at += own) {
        memcpy(all + at, array, bytes - at < own ? bytes - at : own);
    }
    return all;
}

static test_call *add_repeated_rows(call_list *list, const test_call *source, int64_t rows) {
    test_call *made = add_call(list);
    made->args = source->args;
    made->marks = source->marks;
    made->args.in[0].shape[0] = made->args.out[0].shape[0] = rows;
    for (int i = 0; i < 2; i++) {
        const dt_view *own = &source->args.in[i];
        made->args.in[i].data = repeated(own->data, bytes_of(own), bytes_of(&made->args.in[i]));
    }
    const size_t own = (size_t)dt_view_count(&source->args.out[0]),
                 count = (size_t)dt_view_count(&made->args.out[0]);
    const expectation *from = &source->expected[0];
#define REPEATED(array, type) repeated(from->array, own * sizeof(type), count * sizeof(type))
    made->expected[0] = (expectation){.dtype = from->dtype,
                                      .values = REPEATED(values, float),
                                      .marks = REPEATED(marks, mark_set),
                                      .exact = REPEATED(exact, double),
                                      .bounds = {REPEATED(bounds[0], double)}};
#undef REPEATED
    return made;
}

void add_tall_block_products(call_list *list, call_range sources, bool sets_threads) {
    enum { LEAST_LENGTH = 1024, ROWS = 1031 };
    const test_call *source = sources.end > sources.first ? list->items[sources.end - 1] : NULL;
    if (!source || source->args.op != DT_OP_BLOCK_MATMUL ||
        source->args.in[1].shape[0] < LEAST_LENGTH) {
        return;
    }
    test_call *tall = add_repeated_rows(list, source, ROWS);
    tall->threads = sets_threads ? 3 : 0;
}

void add_block_product_of_rows(call_list *small, const dt_call *model, int64_t rows,
                               int64_t length) {
    const dt_block_layout *layout = dt_block_layout_of(model->block_format);
    const int64_t blocks = length / layout->elements,
                  given = dt_view_count(&model->in[0]) / layout->bytes;
    dt_call args = *model;
    uint8_t *bytes = allocate((size_t)(rows * blocks), (size_t)layout->bytes);
    for (int64_t i = 0; i < rows * blocks; i++) {
        dt_block_fields own, turned;
        dt_block_unpack(layout, element_at(model->in[0].data, DT_U8, i % given * layout->bytes),
                        &own);
        turned = own;
        for (int k = 0; k < layout->elements; k++) {
            turned.bits[DT_FIELD_CODES + k] =
                own.bits[DT_FIELD_CODES + (k + i / given) % layout->elements] +
                (uint32_t)(i / given / layout->elements);
        }
        dt_block_pack(layout, &turned, bytes + i * layout->bytes);
    }
    args.in[0] = dt_dense_view(bytes, DT_U8, 2, (int64_t[]){rows, blocks * layout->bytes});
    args.in[1].shape[0] = length;
    add_from_reference(small, &args);
    free(bytes);
}
