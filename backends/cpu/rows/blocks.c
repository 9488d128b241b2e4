/* Cuts a group of rows into blocks, and brings those to and from kernels. */
#include "execute.h"
#include "plan.h"

/* Blocks end at the same elements however the rows are grouped. So a sum, which is in f32 within a
 * block, is the same on any number of threads. */
cpu_row_block cpu_next_block(const cpu_row_plan *plan, cpu_row_block block, int64_t end) {
    block.begin += block.length;
    int64_t left = end - block.begin;
    if (plan->across) {
        block.length = cpu_min(left, CPU_BUFFERED / CPU_GRANULE);
    } else if (plan->direct && left >= CPU_GRANULE) {
        block.length = cpu_min(left & -CPU_GRANULE, CPU_GROUP_ELEMENTS);
    } else {
        block.length = cpu_min(left, CPU_BUFFERED);
    }
    return block;
}

/* A block as `lines` steps of `outer` from `line`, each of `count` steps of `inner` from `index`.
 */
typedef struct extent {
    const cpu_cursor *outer, *inner;
    int64_t line, lines, index, count;
} extent;

static extent extent_of(const cpu_row_plan *plan, const cpu_row_operand *operand, cpu_row_block b) {
    return plan->across
               ? (extent){&operand->along, &operand->firsts, b.begin, b.length, b.first, b.rows}
               : (extent){&operand->firsts, &operand->along, b.first, b.rows, b.begin, b.length};
}

static cpu_cursor line_of(const extent *e, int64_t line) {
    cpu_cursor cursor = *e->inner;
    cursor.data = cpu_address(e->outer, e->line + line);
    return cursor;
}

/* Its data is NULL where the block must go through a buffer. */
static cpu_lines in_place(const cpu_row_operand *operand, const extent *e) {
    if (operand->casts || e->count % CPU_GRANULE != 0 ||
        cpu_stride(e->inner, e->index, e->count) != 1) {
        return (cpu_lines){0};
    }
    int64_t stride = cpu_stride(e->outer, e->line, e->lines);
    cpu_cursor first = line_of(e, 0);
    return stride == CPU_UNEVEN ? (cpu_lines){0}
                                : (cpu_lines){cpu_address(&first, e->index), stride * first.size};
}

static cpu_lines in_buffer(const cpu_row_operand *operand, const extent *e, cpu_buffer *buffer) {
    assert(cpu_padded(e->count) * e->lines <= CPU_BUFFERED);
    return (cpu_lines){buffer->data, cpu_padded(e->count) * operand->size};
}

/* Where the operand's own memory is just as a buffer would be, a cast needs no copy. */
static char *dense_block(const extent *e) {
    bool dense = e->count % CPU_GRANULE == 0 && cpu_stride(e->inner, e->index, e->count) == 1 &&
                 (e->lines == 1 || cpu_stride(e->outer, e->line, e->lines) == e->count);
    cpu_cursor first = line_of(e, 0);
    return dense ? cpu_address(&first, e->index) : NULL;
}

static char *gather(const extent *e, char *to) {
    int64_t size = e->inner->size, pitch = cpu_padded(e->count) * size;
    if (e->count % CPU_GRANULE != 0) {
        memset(to, 0, e->lines * pitch);
    }
    for (int64_t line = 0; line < e->lines; line++) {
        cpu_cursor cursor = line_of(e, line);
        cpu_gather(&cursor, e->index, e->count, to + line * pitch);
    }
    return to;
}

static void scatter(const extent *e, const char *from) {
    for (int64_t line = 0; line < e->lines; line++) {
        cpu_cursor cursor = line_of(e, line);
        cpu_scatter(&cursor, e->index, e->count, from + line * cpu_padded(e->count) * cursor.size);
    }
}

static void cast(const cpu_row_operand *operand, const extent *e, void *to, void *from) {
    cpu_execute_dense(&operand->cast, (void *[]){to, from}, 0, cpu_padded(e->count) * e->lines);
}

cpu_lines cpu_read_block(const cpu_row_plan *plan, int index, cpu_row_block block,
                         cpu_buffer *buffer) {
    const cpu_row_operand *operand = &plan->operand[index];
    const extent e = extent_of(plan, operand, block);
    cpu_lines lines = in_place(operand, &e);
    if (lines.data) {
        return lines;
    }
    lines = in_buffer(operand, &e, buffer);
    if (buffer->operand == operand && memcmp(&buffer->held, &block, sizeof block) == 0) {
        return lines;
    }
    buffer->operand = operand;
    buffer->held = block;
    if (operand->casts) {
        _Alignas(CPU_LINE) char stored[sizeof buffer->data];
        char *dense = dense_block(&e);
        cast(operand, &e, lines.data, dense ? dense : gather(&e, stored));
    } else {
        gather(&e, lines.data);
    }
    return lines;
}

cpu_lines cpu_place_block(const cpu_row_plan *plan, cpu_row_block block, cpu_buffer *buffer) {
    const cpu_row_operand *out = &plan->operand[CPU_OUT];
    const extent e = extent_of(plan, out, block);
    cpu_lines lines = in_place(out, &e);
    buffer->operand = lines.data ? NULL : out;
    buffer->held = block;
    return lines.data ? lines : in_buffer(out, &e, buffer);
}

void cpu_write_block(const cpu_row_plan *plan, cpu_row_block block, cpu_buffer *buffer) {
    const cpu_row_operand *out = buffer->operand;
    if (!out) {
        return;
    }
    const extent e = extent_of(plan, out, block);
    _Alignas(CPU_LINE) char stored[sizeof buffer->data];
    char *dense = out->casts ? dense_block(&e) : NULL;
    if (out->casts) {
        cast(out, &e, dense ? dense : stored, buffer->data);
    }
    if (!dense) {
        scatter(&e, out->casts ? stored : buffer->data);
    }
}
