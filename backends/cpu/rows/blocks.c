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
    cpu_lines stored; /* if its lines are dense and evenly spaced; the data is NULL if not */
} extent;

static cpu_cursor line_of(const extent *e, int64_t line) {
    cpu_cursor cursor = *e->inner;
    cursor.data = cpu_address(e->outer, e->line + line);
    return cursor;
}

static extent extent_of(const cpu_row_plan *plan, const cpu_row_operand *operand, cpu_row_block b) {
    extent e =
        plan->across
            ? (extent){&operand->along, &operand->firsts, b.begin, b.length, b.first, b.rows, {0}}
            : (extent){&operand->firsts, &operand->along, b.first, b.rows, b.begin, b.length, {0}};
    int64_t stride = e.lines == 1 ? e.count : cpu_stride(e.outer, e.line, e.lines);
    if (stride != CPU_UNEVEN && cpu_stride(e.inner, e.index, e.count) == 1) {
        cpu_cursor first = line_of(&e, 0);
        e.stored = (cpu_lines){cpu_address(&first, e.index), stride * first.size};
    }
    return e;
}

static bool lies_in_place(const cpu_row_operand *operand, const extent *e) {
    return e->stored.data && !operand->casts && e->count % CPU_GRANULE == 0;
}

static cpu_lines in_buffer(const cpu_row_operand *operand, const extent *e, cpu_buffer *buffer) {
    assert(cpu_padded(e->count) * e->lines <= CPU_BUFFERED);
    return (cpu_lines){buffer->data, cpu_padded(e->count) * operand->size};
}

/* Where the operand's own memory is just as a buffer would be, a cast needs no copy. */
static char *dense_block(const extent *e) {
    bool dense = e->count % CPU_GRANULE == 0 && e->stored.pitch == e->count * e->inner->size;
    return dense ? e->stored.data : NULL;
}

static char *gather(const extent *e, char *to) {
    int64_t size = e->inner->size, pitch = cpu_padded(e->count) * size;
    if (e->count % CPU_GRANULE != 0) {
        memset(to, 0, e->lines * pitch);
    }
    for (int64_t line = 0; line < e->lines; line++) {
        if (e->stored.data) {
            memcpy(to + line * pitch, CPU_LINE_OF(char, e->stored, line), e->count * size);
        } else {
            cpu_cursor cursor = line_of(e, line);
            cpu_gather(&cursor, e->index, e->count, to + line * pitch);
        }
    }
    return to;
}

static void scatter(const extent *e, const char *from) {
    int64_t size = e->inner->size, pitch = cpu_padded(e->count) * size;
    for (int64_t line = 0; line < e->lines; line++) {
        if (e->stored.data) {
            memcpy(CPU_LINE_OF(char, e->stored, line), from + line * pitch, e->count * size);
        } else {
            cpu_cursor cursor = line_of(e, line);
            cpu_scatter(&cursor, e->index, e->count, from + line * pitch);
        }
    }
}

static void cast(const cpu_row_operand *operand, const extent *e, void *to, void *from) {
    cpu_execute_dense(&operand->cast, (void *[]){to, from}, 0, cpu_padded(e->count) * e->lines);
}

cpu_lines cpu_read_block(const cpu_row_plan *plan, int index, cpu_row_block block,
                         cpu_buffer *buffer) {
    const cpu_row_operand *operand = &plan->operand[index];
    const extent e = extent_of(plan, operand, block);
    if (lies_in_place(operand, &e)) {
        return e.stored;
    }
    cpu_lines lines = in_buffer(operand, &e, buffer);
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
    buffer->operand = lies_in_place(out, &e) ? NULL : out;
    return buffer->operand ? in_buffer(out, &e, buffer) : e.stored;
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
