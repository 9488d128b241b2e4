#include "row_walk.h"

#include <string.h>

/* Splits x into its first row, and the first element of every row. */
static void split(const dt_view *x, int axis, dt_view *row, dt_view *firsts) {
    *row = *firsts = *x;
    if (axis == DT_NO_AXIS) {
        firsts->rank = 0;
        return;
    }
    row->rank = 1;
    row->shape[0] = x->shape[axis];
    row->strides[0] = x->strides[axis];
    size_t later = (size_t)(--firsts->rank - axis) * sizeof(int64_t);
    memcpy(firsts->shape + axis, x->shape + axis + 1, later);
    memcpy(firsts->strides + axis, x->strides + axis + 1, later);
}

void dt_row_walk_start(dt_row_walk *walk, const dt_call *call, int axis, dt_dtype work,
                       const dt_rules *rules) {
    bool reduces = dt_operation_of(call->op)->form == DT_FORM_REDUCE;
    dt_view row, firsts, out_row, out_firsts = call->out[0];
    split(&call->in[0], axis, &row, &firsts);
    if (!reduces) {
        split(&call->out[0], axis, &out_row, &out_firsts);
    }
    /* An empty output may have no address, and has no rows to write. */
    const dt_view *leading = dt_view_count(&call->out[0]) == 0 ? &call->out[0] : &out_firsts;
    dt_cursor_start(&walk->firsts, 2, (const dt_view *[]){leading, &firsts});
    dt_cursor_start(&walk->row, reduces ? 1 : 2, (const dt_view *[]){&row, &out_row});
    walk->length = dt_view_count(&row);
    walk->next = 0;
    dt_converter_step(&walk->converter, row.dtype, work, rules);
    walk->source = dt_decoder_of(work, rules);
}

bool dt_row_walk_next(dt_row_walk *walk) {
    if (walk->next == walk->firsts.count) {
        walk->next = 0;
        if (!dt_cursor_next(&walk->firsts)) {
            return false;
        }
    }
    walk->result = dt_line_from(walk->firsts.lines[0], walk->next);
    walk->row.lines[0].data = dt_line_from(walk->firsts.lines[1], walk->next).data;
    walk->row.lines[1].data = walk->result.data;
    walk->next++;
    return true;
}

int dt_row_walk_load(dt_row_walk *walk, dt_chunk *chunk) {
    if (!dt_cursor_next(&walk->row)) {
        return 0;
    }
    dt_converter_load(&walk->converter, chunk, walk->row.lines[0], walk->row.count);
    return walk->row.count;
}
