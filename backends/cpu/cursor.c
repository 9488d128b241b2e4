#include "cursor.h"

#include <string.h>

/* A dense leader keeps the plan in row-major order, whatever the strides of the view. */
cpu_cursor cpu_in_row_major_order(dt_loop *loop, const dt_view *view) {
    dt_view leader = dt_dense_view(view->data, view->dtype, view->rank, view->shape);
    dt_loop_plan(loop, (const dt_view *[]){&leader, view}, 2);
    return cpu_cursor_of(loop, 1, dt_size(view->dtype));
}

/* As many of the steps as two loops can reach: whole rows, or else part of one. */
static cpu_rows next_rows(const cpu_cursor *cursor, int64_t index, int64_t count) {
    const dt_loop *loop = cursor->loop;
    const int64_t *strides = loop->strides[cursor->operand];
    cpu_rows rows = {cpu_address(cursor, index), count, strides[0], 1, 0};
    if (loop->rank > 1 && !cursor->constant) {
        int64_t length = loop->shape[0], column = index % length;
        rows.length = cpu_min(count, length - column);
        if (rows.length == length) {
            rows.rows = cpu_min(count / length, loop->shape[1] - index / length % loop->shape[1]);
            rows.row_stride = strides[1];
        }
    }
    return rows;
}

void cpu_gather(const cpu_cursor *cursor, int64_t index, int64_t count, void *dense) {
    if (cursor->flat) {
        memcpy(dense, cpu_address(cursor, index), count * cursor->size);
        return;
    }
    for (int64_t done = 0; done < count;) {
        cpu_rows rows = next_rows(cursor, index + done, count - done);
        cpu.gather[cursor->size]((char *)dense + done * cursor->size, &rows);
        done += rows.rows * rows.length;
    }
}

void cpu_scatter(const cpu_cursor *cursor, int64_t index, int64_t count, const void *dense) {
    if (cursor->flat) {
        memcpy(cpu_address(cursor, index), dense, count * cursor->size);
        return;
    }
    for (int64_t done = 0; done < count;) {
        cpu_rows rows = next_rows(cursor, index + done, count - done);
        cpu.scatter[cursor->size]((const char *)dense + done * cursor->size, &rows);
        done += rows.rows * rows.length;
    }
}
