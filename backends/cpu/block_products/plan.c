/* Prepares the activations of a `block_matmul`, and deals its rows to threads and to tiles. */
#include "cursor.h"
#include "operations.h"
#include "threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    STACK_BYTES = 32 << 10, /* prepared columns that fit in this are not allocated */
    MOST_COLUMNS = 32,      /* prepared at once, so that they stay in the second cache */
    PANEL_BYTES =
        128 << 10 /* of the rows that meet every tile of columns before the next rows do */
};

typedef struct product {
    const cpu_block_product *kernels;
    cpu_block_tile all; /* every row, and no column */
    const dt_view *x, *y;
    char *prepared;
    int64_t column_bytes;
    int64_t first, count; /* the columns that are prepared */
} product;

/* Gives a whole chunk of f32, with zeros past the column's end. */
static const float *read_chunk(const dt_view *x, int64_t k, int64_t column, float *buffer) {
    const int size = dt_size(x->dtype);
    const int64_t count = cpu_min(CPU_CHUNK, x->shape[0] - k);
    char *first = (char *)x->data + (k * x->strides[0] + column * x->strides[1]) * size;
    _Alignas(CPU_LINE) char narrow[2 * CPU_CHUNK];
    const void *dense = first;
    if (count < CPU_CHUNK || x->strides[0] != 1) {
        char *room = x->dtype == DT_F32 ? (char *)buffer : narrow;
        cpu.gather[size](room, &(cpu_rows){first, count, x->strides[0], 1, 0});
        memset(room + count * size, 0, (size_t)((CPU_CHUNK - count) * size));
        dense = room;
    }
    if (x->dtype == DT_F32) {
        return x->strides[0] == 1 && count == CPU_CHUNK ? dense : buffer;
    }
    cpu.cast[x->dtype][DT_F32](
        &(cpu_work){buffer, {dense}, cpu_format_of(x->dtype), cpu_format_of(DT_F32), CPU_CHUNK});
    return buffer;
}

static void prepare_columns(const product *p) {
    _Alignas(CPU_LINE) float buffer[CPU_CHUNK];
    for (int64_t k = 0; k < p->x->shape[0]; k += CPU_CHUNK) {
        char *chunk = p->prepared + k / CPU_CHUNK * p->kernels->chunk_bytes;
        for (int64_t i = 0; i < p->count; i++) {
            p->kernels->prepare(chunk + i * p->column_bytes,
                                read_chunk(p->x, k, p->first + i, buffer), p->all.format);
        }
    }
}

static void multiply_rows(void *context, int64_t begin, int64_t end) {
    const product *p = context;
    cpu_block_tile tile = p->all;
    const int64_t row_bytes = tile.blocks * dt_block_of(tile.format)->bytes;
    const bool has_one_tile = p->count <= CPU_TILE_COLUMNS;
    const int64_t panel =
        has_one_tile ? end - begin : cpu_round_up(PANEL_BYTES / (row_bytes + 1) + 1, 2);
    for (int64_t row = begin; row < end; row += panel) {
        tile.rows = p->all.rows + row * tile.row_stride;
        tile.row_count = cpu_min(panel, end - row);
        for (int64_t first = 0, width; first < p->count; first += width) {
            width = p->count - first > 1 ? CPU_TILE_COLUMNS : 1;
            for (int i = 0; i < width; i++) {
                const int64_t column = cpu_min(first + i, p->count - 1);
                tile.columns[i] = p->prepared + column * p->column_bytes;
                tile.results[i] = (float *)p->y->data + row * tile.result_stride +
                                  (p->first + column) * p->y->strides[1];
            }
            (width == 1 ? p->kernels->by_one : p->kernels->by_several)(&tile);
        }
    }
}

static void write_zeros(const dt_view *y) {
    for (int64_t row = 0; row < y->shape[0]; row++) {
        for (int64_t column = 0; column < y->shape[1]; column++) {
            ((float *)y->data)[row * y->strides[0] + column * y->strides[1]] = 0;
        }
    }
}

static void multiply(product *p, const dt_view *data) {
    enum { ROWS_OF_A_LINE = CPU_LINE / sizeof(float) };
    for (p->first = 0; p->first < p->x->shape[1]; p->first += p->count) {
        p->count = cpu_min(MOST_COLUMNS, p->x->shape[1] - p->first);
        prepare_columns(p);
        cpu_parallel(multiply_rows, p, data->shape[0], ROWS_OF_A_LINE,
                     (double)dt_view_count(data) * (double)(p->count + 1) / 2);
    }
}

dt_status cpu_block_matmul(const dt_call *call, dt_error *error) {
    const dt_view *data = &call->in[0], *x = &call->in[1], *y = &call->out[0];
    if (dt_view_count(y) == 0 || x->shape[0] == 0) {
        if (dt_view_count(y) > 0) {
            write_zeros(y);
        }
        return DT_OK;
    }
    const dt_block_format format = dt_call_block_format(call);
    product p = {.kernels = &cpu.block_products[format],
                 .all = {format, data->data, data->strides[0],
                         /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the call has a format */
                         .blocks = data->shape[1] / dt_block_of(format)->bytes,
                         .result_stride = y->strides[0]},
                 .x = x,
                 .y = y};
    /* The odd line keeps the columns of a tile in different sets of the cache. */
    p.column_bytes = ((x->shape[0] - 1) / CPU_CHUNK + 1) * p.kernels->chunk_bytes + CPU_LINE;
    const int64_t copied = data->strides[1] == 1 ? 0 : dt_view_count(data);
    const double bytes =
        (double)p.column_bytes * (double)cpu_min(MOST_COLUMNS, x->shape[1]) + (double)copied;
    _Alignas(CPU_LINE) char stack[STACK_BYTES];
    char *heap = bytes > STACK_BYTES && bytes < 0x1p53 ? malloc((size_t)bytes + CPU_LINE) : NULL;
    if (bytes > STACK_BYTES && !heap) {
        return dt_fail(error, DT_ERROR_MEMORY,
                       "block_matmul: no memory for %.0f bytes of buffers; use smaller operands",
                       bytes);
    }
    p.prepared = heap ? heap + (-(uintptr_t)heap & (CPU_LINE - 1)) : stack;
    if (copied) {
        dt_loop loop;
        const cpu_cursor cursor = cpu_in_row_major_order(&loop, data);
        uint8_t *rows = (uint8_t *)p.prepared + ((int64_t)bytes - copied);
        cpu_gather(&cursor, 0, copied, rows);
        p.all.rows = rows;
        p.all.row_stride = data->shape[1];
    }
    multiply(&p, data);
    free(heap);
    return DT_OK;
}
