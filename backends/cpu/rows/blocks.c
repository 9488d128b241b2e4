/* Brings blocks of rows to and from kernels. In a buffer, lines follow one another with no gap. */
#include "execute.h"
#include "moves/moves.h"
#include "plan.h"

/* A block as `lines` steps of `outer` from `line`, each of `count` steps of `inner` from `index`.
 */
typedef struct extent {
    const cpu_cursor *outer, *inner;
    int64_t line, lines, index, count;
} extent;

/* Every row has the same weights, so those of one serve. */
static extent extent_of(const cpu_row_plan *plan, int index, const cpu_row_block *b) {
    const cpu_row_operand *operand = &plan->operand[index];
    const int64_t rows = index >= CPU_WEIGHT ? 1 : b->rows;
    return plan->across
               ? (extent){&operand->along, &operand->firsts, b->begin, b->length, b->first, rows}
               : (extent){&operand->firsts, &operand->along, b->first, rows, b->begin, b->length};
}

static cpu_cursor line_of(const extent *e, int64_t line) {
    cpu_cursor cursor = *e->inner;
    cursor.data = cpu_address(e->outer, e->line + line);
    return cursor;
}

static int64_t stride_of(const cpu_cursor *cursor) {
    return cursor->loop->strides[cursor->operand][0];
}

/* For a block that is evenly spaced. */
static cpu_rows stored_rows(const extent *e) {
    const cpu_cursor first = line_of(e, 0);
    return (cpu_rows){cpu_address(&first, e->index), e->count, stride_of(e->inner), e->lines,
                      stride_of(e->outer)};
}

/* Where the operand's own memory is just as a buffer would be, a cast needs no copy. */
static char *dense_block(const cpu_row_plan *plan, const extent *e) {
    const cpu_rows rows = stored_rows(e);
    const bool is_dense = rows.stride == 1 && (rows.rows == 1 || rows.row_stride == rows.length);
    return is_dense && !plan->spans_runs ? rows.data : NULL;
}

static void move_runs(const extent *e, char *dense, bool gathers) {
    const dt_loop *firsts = e->inner->loop;
    const int64_t *between = firsts->strides[e->inner->operand], run = firsts->shape[0];
    const int64_t runs = e->count / run;
    const cpu_cursor first = line_of(e, 0);
    const cpu_array stored = {cpu_address(&first, e->index),
                              (int64_t[]){between[1], between[0], stride_of(e->outer)}};
    const cpu_array buffer = {dense, (int64_t[]){1, runs, e->count}};
    cpu_move_array(gathers ? buffer : stored, gathers ? stored : buffer, first.size, 3,
                   (int64_t[]){runs, run, e->lines}, NULL);
}

/* Copies a block to a buffer, or from one. */
static char *move(const cpu_row_plan *plan, const extent *e, char *dense, bool gathers) {
    const int size = e->inner->size;
    if (!plan->spans_runs) {
        const cpu_rows rows = stored_rows(e);
        gathers ? cpu.gather[size](dense, &rows) : cpu.scatter[size](dense, &rows);
    } else if (cpu_reorders_rows(plan) && e->count > 1) {
        move_runs(e, dense, gathers);
    } else {
        for (int64_t line = 0; line < e->lines; line++) {
            const cpu_cursor cursor = line_of(e, line);
            char *part = dense + line * e->count * size;
            gathers ? cpu_gather(&cursor, e->index, e->count, part)
                    : cpu_scatter(&cursor, e->index, e->count, part);
        }
    }
    return dense;
}

static void cast(const cpu_row_operand *operand, void *to, void *from, int64_t count) {
    cpu_execute_dense(&operand->cast, (void *[]){to, from}, 0, count);
}

cpu_lines cpu_place_block(const cpu_row_plan *plan, int index, const cpu_row_block *block,
                          cpu_buffer *buffer) {
    const cpu_row_operand *operand = &plan->operand[index];
    if (operand->is_direct) {
        cpu_cursor row = operand->along;
        row.data = cpu_address(&operand->firsts, block->first);
        return (cpu_lines){cpu_address(&row, block->begin), operand->pitch * operand->size};
    }
    const extent e = extent_of(plan, index, block);
    assert(e.count * e.lines * operand->size <= CPU_BUFFER_BYTES);
    return (cpu_lines){buffer->data,
                       index >= CPU_WEIGHT && !plan->across ? 0 : e.count * operand->size};
}

cpu_lines cpu_read_block(const cpu_row_plan *plan, int index, const cpu_row_block *block,
                         cpu_buffer *buffer) {
    const cpu_row_operand *operand = &plan->operand[index];
    const cpu_lines lines = cpu_place_block(plan, index, block, buffer);
    const cpu_row_block *held = &buffer->held;
    if (operand->is_direct || (held->rows == block->rows && held->first == block->first &&
                               held->begin == block->begin && held->length == block->length)) {
        return lines;
    }
    buffer->held = *block;
    const extent e = extent_of(plan, index, block);
    if (operand->casts) {
        _Alignas(CPU_LINE) char stored[CPU_BUFFER_BYTES];
        char *dense = dense_block(plan, &e);
        cast(operand, lines.data, dense ? dense : move(plan, &e, stored, true), e.count * e.lines);
    } else {
        move(plan, &e, lines.data, true);
    }
    return lines;
}

void cpu_write_block(const cpu_row_plan *plan, const cpu_row_block *block, cpu_buffer *buffer) {
    const cpu_row_operand *out = &plan->operand[CPU_OUT];
    if (out->is_direct) {
        return;
    }
    const extent e = extent_of(plan, CPU_OUT, block);
    _Alignas(CPU_LINE) char stored[CPU_BUFFER_BYTES];
    char *dense = out->casts ? dense_block(plan, &e) : NULL;
    if (out->casts) {
        cast(out, dense ? dense : stored, buffer->data, e.count * e.lines);
    }
    if (!dense) {
        move(plan, &e, out->casts ? stored : buffer->data, false);
    }
}

void cpu_write_results(const cpu_row_plan *plan, int64_t first, int64_t count, void *results) {
    const cpu_row_operand *out = &plan->operand[CPU_OUT];
    _Alignas(CPU_LINE) char stored[CPU_BUFFER_BYTES];
    if (out->casts) {
        cast(out, out->firsts.flat ? cpu_address(&out->firsts, first) : stored, results, count);
    }
    if (!out->casts || !out->firsts.flat) {
        cpu_scatter(&out->firsts, first, count, out->casts ? stored : results);
    }
}
