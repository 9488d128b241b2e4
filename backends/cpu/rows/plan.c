/* Chooses how an operation on rows goes through its operands. No choice depends on the number of
 * threads, so neither does the order of a sum. */
#include "plan.h"

#include <stdlib.h>

cpu_row_kernels cpu_for_rows;

enum {
    SHORT_ROW = 32,  /* below this, no row is worth gathering by itself */
    FEW_ROWS = 16,   /* below this, working across rows leaves vectors mostly empty */
    SMALL_RUN = 128, /* elements, below which evenly spaced rows are too few for a group */
    LONG_RUN = 256,  /* elements of a sliced tensor that are worth a block of their own */
    JOINED_ROWS = 384,
    JOINED_ELEMENTS = 2048, /* below this, merging the totals of joined lines outweighs the gain */
    BLOCK_BYTES = 32 << 10, /* of a block across rows */
    FAR_BYTES = 4 << 20,    /* an x of this size is fetched ahead */
    AHEAD_BYTES = 8 << 10   /* how far, along rows */
};

static void drop_axis(dt_view *rest, const dt_view *view, int axis) {
    rest->data = view->data;
    rest->dtype = view->dtype;
    rest->rank = 0;
    for (int other = 0; other < view->rank && axis != DT_NO_AXIS; other++) {
        if (other != axis) {
            rest->shape[rest->rank] = view->shape[other];
            rest->strides[rest->rank++] = view->strides[other];
        }
    }
}

/* A loop follows the memory of its first view, so a dense one gives the order of the indices. */
static void plan_in_order(dt_loop *along, const dt_view *x) {
    dt_view dense = dt_dense_view(x->data, x->dtype, x->rank, x->shape);
    dt_loop_plan(along, (const dt_view *[]){&dense, x}, 2);
    memcpy(along->strides[CPU_X], along->strides[1], sizeof along->strides[CPU_X]);
}

static void plan_along(cpu_row_plan *plan, const dt_view *const *views, int axis, bool any_order) {
    dt_loop *along = &plan->along;
    if (axis == DT_NO_AXIS) {
        any_order ? dt_loop_plan(along, views, 1) : plan_in_order(along, views[CPU_X]);
        along->strides[CPU_X][0] = along->count > 1 ? along->strides[CPU_X][0] : 1;
        return;
    }
    along->rank = 1;
    along->count = along->shape[0] = views[CPU_X]->shape[axis];
    along->data[CPU_X] = views[CPU_X]->data;
    for (int i = 0; i < (plan->reduces ? 1 : plan->operands); i++) {
        along->strides[i][0] = along->count > 1 ? views[i]->strides[i >= CPU_WEIGHT ? 0 : axis] : 1;
    }
    if (any_order && along->strides[CPU_X][0] < 0 && dt_view_count(views[CPU_X]) > 0) {
        along->strides[CPU_X][0] *= -1;
        along->data[CPU_X] -=
            (along->count - 1) * along->strides[CPU_X][0] * dt_size(views[CPU_X]->dtype);
    }
}

static int size_of(const dt_view *view) {
    return cpu_format_of(view->dtype)->row.size;
}

static bool is_search(dt_op op) {
    return op == DT_OP_ARGMAX || op == DT_OP_ARGMIN;
}

/* Below this length, transposing a dense row costs less than starting and ending it. The one grows
 * with its bytes, and the other with the work at its end. */
static int64_t shortest_along(const dt_call *call) {
    const int size = size_of(&call->in[0]), out_size = size_of(&call->out[0]);
    switch (call->op) {
    case DT_OP_SUM:
    case DT_OP_MEAN:
    case DT_OP_PROD:
        return cpu_min(80 / size, 28);
    case DT_OP_MAX:
    case DT_OP_MIN:
        return cpu_min(96 / size, 48);
    case DT_OP_ARGMAX:
    case DT_OP_ARGMIN:
        return cpu_min(192 / size, 64);
    case DT_OP_CUMULATIVE_SUM:
        return out_size < 8 ? 64 : size < 8 ? 24 : 96 / size;
    default:
        return cpu_min(128 / size, 32);
    }
}

static void choose_direction(cpu_row_plan *plan, const dt_call *call, bool is_norm) {
    const dt_op op = call->op;
    const int64_t run = plan->firsts.shape[0], length = plan->length;
    const int64_t between = plan->firsts.strides[CPU_X][0], along = plan->along.strides[CPU_X][0];
    plan->joined = 1;
    plan->spans_runs = plan->firsts.rank > 1 && run * length < SMALL_RUN;
    if (plan->rows == 1 || plan->spans_runs) {
        plan->across = plan->spans_runs;
        return;
    }
    if (between >= llabs(along)) {
        plan->across = run >= FEW_ROWS && length < shortest_along(call);
        return;
    }
    const bool is_picky = is_search(op) || is_norm;
    const int64_t fewest = is_picky || between != 1     ? FEW_ROWS
                           : op == DT_OP_CUMULATIVE_SUM ? cpu_min(24 / size_of(&call->in[0]), 8)
                                                        : 1;
    plan->across = run >= fewest || length < SHORT_ROW;
    if (plan->across && between == 1 && along == run && run * plan->parts <= CPU_NARROW &&
        run * length >= JOINED_ELEMENTS && !is_picky && op != DT_OP_CUMULATIVE_SUM) {
        while (2 * plan->joined * run * plan->parts <= JOINED_ROWS) {
            plan->joined *= 2;
        }
    }
}

void cpu_plan_rows(cpu_row_plan *plan, const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    const dt_view *views[] = {&call->in[0], &call->out[0], &call->in[1], &call->in[2]};
    const bool is_norm = operation->form == DT_FORM_NORM;
    const int axis = is_norm ? call->in[0].rank - 1 : call->axis;
    plan->operands = is_norm ? operation->inputs : 2; /* the output takes the place of epsilon */
    plan->parts = dt_is(call->in[0].dtype, DT_KIND_COMPLEX) ? 2 : 1;
    plan->one_pass = operation->accuracy.kind != DT_ACCURACY_ROW;
    plan->reduces = operation->form == DT_FORM_REDUCE;
    plan_along(plan, views, axis, plan->reduces && !is_search(call->op));

    dt_view firsts[DT_LOOP_OPERANDS];
    for (int i = 0; i < (plan->reduces ? 1 : plan->operands); i++) {
        drop_axis(firsts + i, views[i], i >= CPU_WEIGHT ? 0 : axis);
    }
    firsts[CPU_X].data = plan->along.data[CPU_X];
    const dt_view *out = plan->reduces ? views[CPU_OUT] : firsts + CPU_OUT;
    dt_loop_plan(&plan->firsts, (const dt_view *[]){firsts, out, firsts + 2, firsts + 3},
                 plan->operands);
    memcpy(plan->along.data, plan->firsts.data, plan->operands * sizeof *plan->along.data);
    plan->rows = plan->firsts.count;
    plan->length = plan->along.count;
    choose_direction(plan, call, is_norm);
    plan->spans_runs |= plan->along.rank > 1 &&
                        (plan->along.shape[0] < LONG_RUN || plan->along.strides[CPU_X][0] != 1);
}

dt_dtype cpu_dtype_for_pass(const cpu_row_plan *plan, cpu_pass_kind kind, dt_dtype dtype) {
    if (cpu_for_rows.pass[dtype][kind][plan->across]) {
        return dtype;
    }
    const bool orders = kind == CPU_EXTREME || kind == CPU_SEARCH;
    return orders && dt_is(dtype, DT_KIND_SMALL_FLOAT) ? DT_F16 : cpu_working_dtype(dtype);
}

static void plan_operand(cpu_row_plan *plan, int index, dt_dtype stored, dt_dtype seen) {
    cpu_row_operand *operand = &plan->operand[index];
    operand->firsts = cpu_cursor_of(&plan->firsts, index, dt_size(stored));
    operand->size = cpu_format_of(seen)->row.size;
    operand->casts = stored != seen;
    if (operand->casts) {
        cpu_cast_program(&operand->cast, index == CPU_OUT ? seen : stored,
                         index == CPU_OUT ? stored : seen);
    }
    if (index == CPU_OUT && plan->reduces) {
        return;
    }
    operand->along = cpu_cursor_of(&plan->along, index, dt_size(stored));
    const int64_t between = plan->firsts.strides[index][0], along = plan->along.strides[index][0];
    const bool has_dense_lines = plan->across ? between == 1 || index >= CPU_WEIGHT : along == 1;
    operand->pitch = plan->across ? along : between;
    operand->is_direct = has_dense_lines && !operand->casts && !plan->spans_runs &&
                         (plan->joined == 1 || along == plan->firsts.shape[0]);
}

static int64_t clamped(int64_t value, int64_t least, int64_t greatest) {
    return value < least ? least : cpu_min(value, greatest);
}

/* `room` is the elements that a buffer holds, or 0 if no operand needs one. Totals stay in
 * registers for a block, so more lines are better, until they crowd the cache. */
static void size_blocks_across(cpu_row_plan *plan, int64_t room) {
    const int64_t most_rows = CPU_GROUP_ROWS / plan->parts;
    const int64_t width = plan->spans_runs ? plan->rows : plan->firsts.shape[0];
    if (plan->joined > 1) {
        plan->group_rows = width;
        plan->block_length =
            cpu_min(room ? room / width & -plan->joined : INT64_MAX, CPU_MOST_LINES * plan->joined);
    } else if (room) {
        const int64_t lines = cpu_min(plan->length, room / CPU_GRANULE);
        plan->group_rows = cpu_min(clamped(room / lines & -CPU_GRANULE, 1, most_rows), width);
        plan->block_length = cpu_min(room / plan->group_rows, CPU_MOST_LINES);
        if (cpu_reorders_rows(plan)) {
            const int64_t run = plan->firsts.shape[0];
            plan->group_rows = cpu_min(room / plan->length, most_rows) / run * run;
            plan->block_length = plan->length;
        }
    } else {
        plan->group_rows = cpu_min(most_rows, width);
        const int size = plan->operand[plan->reduces ? CPU_X : CPU_OUT].size;
        plan->block_length =
            clamped(BLOCK_BYTES / size / width, size < 4 ? 32 / size : 8, CPU_MOST_LINES);
    }
}

static void size_blocks_along(cpu_row_plan *plan, int64_t room) {
    const int64_t elements = room             ? cpu_min(room, CPU_GROUP_ELEMENTS)
                             : plan->one_pass ? CPU_LONGEST_BLOCK >> (plan->parts - 1)
                                              : CPU_GROUP_ELEMENTS;
    const bool interleaved = plan->firsts.strides[CPU_X][0] < llabs(plan->along.strides[CPU_X][0]);
    const int64_t fewest = interleaved && room ? cpu_min(plan->firsts.shape[0], FEW_ROWS) : 1;
    plan->block_length = fewest > 1 ? elements / fewest & -CPU_GRANULE : elements;
    plan->group_rows = plan->rows == 1
                           ? 1
                           : clamped(elements / cpu_min(plan->length, plan->block_length), 1,
                                     CPU_GROUP_ROWS / plan->parts);
}

void cpu_plan_blocks(cpu_row_plan *plan, const dt_call *call, dt_dtype reads, dt_dtype writes) {
    const dt_view *views[] = {&call->in[0], &call->out[0], &call->in[1], &call->in[2]};
    int buffered = 0; /* the size of the widest element that goes through a buffer */
    for (int i = 0; i < plan->operands; i++) {
        const cpu_row_operand *operand = &plan->operand[i];
        plan_operand(plan, i, views[i]->dtype, i == CPU_OUT ? writes : reads);
        if (!(i == CPU_OUT && plan->reduces) && !operand->is_direct) {
            buffered = operand->size > buffered ? operand->size : buffered;
            buffered = operand->firsts.size > buffered ? operand->firsts.size : buffered;
        }
    }
    plan->ahead = 0;
    if (plan->rows == 0 || plan->length == 0) {
        plan->group_rows = plan->block_length = CPU_GRANULE;
        return;
    }
    const int64_t room = buffered ? CPU_BUFFER_BYTES / buffered : 0;
    (plan->across ? size_blocks_across : size_blocks_along)(plan, room);
    const cpu_row_operand *x = &plan->operand[CPU_X];
    if (x->is_direct && (double)plan->rows * (double)plan->length * x->size >= FAR_BYTES) {
        plan->ahead = plan->across ? plan->block_length * x->pitch * x->size : AHEAD_BYTES;
    }
}
