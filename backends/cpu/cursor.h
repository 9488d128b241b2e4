/* One operand of a loop, read or written a run of steps at a time. */
#ifndef DTCHECK_CPU_CURSOR_H
#define DTCHECK_CPU_CURSOR_H

#include "kernels.h"

typedef struct cpu_cursor {
    const dt_loop *loop;
    int operand;
    int size;      /* of an element; one that is not flat has the size of a dtype */
    char *data;    /* the operand's, which the owner may move */
    bool flat;     /* step i is element i */
    bool constant; /* every step is element 0 */
} cpu_cursor;

static inline cpu_cursor cpu_cursor_of(const dt_loop *loop, int operand, int size) {
    cpu_cursor cursor = {loop, operand, size, loop->data[operand], true, true};
    int64_t dense = 1;
    for (int axis = 0; axis < loop->rank; axis++) {
        cursor.flat &= loop->strides[operand][axis] == dense;
        cursor.constant &= loop->strides[operand][axis] == 0;
        dense *= loop->shape[axis];
    }
    return cursor;
}

/* Plans `loop` to take a view's elements in row-major order, and gives its cursor. */
cpu_cursor cpu_in_row_major_order(dt_loop *loop, const dt_view *view);

/* Where step `index` lies. */
static inline char *cpu_address(const cpu_cursor *cursor, int64_t index) {
    int64_t offset = cursor->flat       ? index
                     : cursor->constant ? 0
                                        : dt_loop_offset(cursor->loop, cursor->operand, index);
    return cursor->data + offset * cursor->size;
}

/* The one stride of `count` steps from `index`, or CPU_UNEVEN if they span rows. */
#define CPU_UNEVEN INT64_MIN
static inline int64_t cpu_stride(const cpu_cursor *cursor, int64_t index, int64_t count) {
    if (cursor->flat || cursor->constant) {
        return cursor->flat;
    }
    int64_t length = cursor->loop->shape[0];
    return index % length + count <= length ? cursor->loop->strides[cursor->operand][0]
                                            : CPU_UNEVEN;
}

/* Copy `count` steps from `index` to or from a dense array. */
void cpu_gather(const cpu_cursor *cursor, int64_t index, int64_t count, void *dense);
void cpu_scatter(const cpu_cursor *cursor, int64_t index, int64_t count, const void *dense);

#endif
