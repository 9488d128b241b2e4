/* Plans an operation on rows, and shares its groups of rows among threads. */
#include "plan.h"

#include "execute.h"
#include "threads.h"

#include <stdlib.h>

enum {
    SHORT_ROW = 32, /* below this, the cost of starting on a row outweighs the work on it */
    FEW_ROWS = 16   /* below this, working across rows would leave vectors mostly empty */
};

dt_view cpu_without_axis(const dt_view *view, int axis) {
    dt_view rest = *view;
    rest.rank = 0;
    for (int other = 0; other < view->rank && axis != DT_NO_AXIS; other++) {
        if (other != axis) {
            rest.shape[rest.rank] = view->shape[other];
            rest.strides[rest.rank++] = view->strides[other];
        }
    }
    return rest;
}

bool cpu_goes_across(const dt_loop *firsts, const dt_loop *along) {
    return firsts->count >= FEW_ROWS &&
           (along->count < SHORT_ROW || firsts->strides[0][0] < llabs(along->strides[0][0]));
}

/* A loop follows the memory of its first view, so a dense one gives the order of the indices. */
static void plan_flattened(dt_loop *along, const dt_view *x) {
    dt_view dense = dt_dense_view(x->data, x->dtype, x->rank, x->shape);
    dt_loop_plan(along, (const dt_view *[]){&dense, x}, 2);
    memcpy(along->strides[CPU_X], along->strides[1], sizeof along->strides[CPU_X]);
}

static void plan_loops(cpu_row_plan *plan, const dt_view *const *views, int operands, int axis) {
    dt_view firsts[DT_LOOP_OPERANDS];
    plan->along = (dt_loop){.rank = 1, .operands = operands};
    for (int i = 0; i < operands; i++) {
        bool is_result = i == CPU_OUT && plan->reduces;
        int own_axis = i >= CPU_WEIGHT ? 0 : axis;
        firsts[i] = is_result ? *views[i] : cpu_without_axis(views[i], own_axis);
        if (!is_result && axis != DT_NO_AXIS) {
            plan->along.count = plan->along.shape[0] = views[i]->shape[own_axis];
            plan->along.strides[i][0] = views[i]->strides[own_axis];
        }
    }
    if (axis == DT_NO_AXIS) {
        plan_flattened(&plan->along, views[CPU_X]);
    }
    dt_loop_plan(&plan->firsts, (const dt_view *[]){firsts, firsts + 1, firsts + 2, firsts + 3},
                 operands);
    memcpy(plan->along.data, plan->firsts.data, operands * sizeof *plan->along.data);
    plan->rows = plan->firsts.count;
    plan->length = plan->along.count;
}

static void plan_operand(cpu_row_plan *plan, int index, dt_dtype stored, dt_dtype seen) {
    cpu_row_operand *operand = &plan->operand[index];
    operand->firsts = cpu_cursor_of(&plan->firsts, index, dt_size(stored));
    operand->along = cpu_cursor_of(&plan->along, index, dt_size(stored));
    operand->size = dt_size(seen);
    operand->casts = stored != seen;
    if (operand->casts) {
        cpu_cast_program(&operand->cast, index == CPU_OUT ? seen : stored,
                         index == CPU_OUT ? stored : seen);
    }
    if (index != CPU_OUT || !plan->reduces) {
        plan->direct &= !operand->casts && (plan->across ? plan->firsts.strides[index][0] == 1 &&
                                                               plan->firsts.shape[0] >= CPU_GRANULE
                                                         : operand->along.flat);
    }
}

void cpu_plan_rows(cpu_row_plan *plan, const dt_call *call, dt_dtype reads, dt_dtype writes) {
    const dt_operation *operation = dt_operation_of(call->op);
    const dt_view *views[] = {&call->in[0], &call->out[0], &call->in[1], &call->in[2]};
    bool is_norm = operation->form == DT_FORM_NORM;
    int operands = is_norm ? operation->inputs : 2; /* the output takes the place of epsilon */
    plan->one_pass = operation->accuracy.kind != DT_ACCURACY_ROW;
    plan->reduces = operation->form == DT_FORM_REDUCE;
    plan_loops(plan, views, operands, is_norm ? call->in[0].rank - 1 : call->axis);
    plan->across = !is_norm && cpu_goes_across(&plan->firsts, &plan->along);
    plan->direct = true;
    for (int i = 0; i < operands; i++) {
        plan_operand(plan, i, views[i]->dtype, i == CPU_OUT ? writes : reads);
    }
}

/* The rows of a direct group are evenly spaced, so it stops where the innermost loop does. */
static int64_t group_rows(const cpu_row_plan *plan, int64_t first, int64_t end) {
    int64_t left = end - first, run = plan->firsts.shape[0];
    if (plan->direct) {
        left = cpu_min(left, run - first % run);
    }
    if (plan->across) {
        return plan->direct && left > CPU_GRANULE ? cpu_min(left & -CPU_GRANULE, CPU_GROUP_ROWS)
                                                  : cpu_min(left, CPU_GRANULE);
    }
    /* One block of every row is read before the next, so only whole rows are grouped. */
    if (plan->direct && plan->one_pass && plan->length <= CPU_GROUP_ELEMENTS) {
        return cpu_min(left, CPU_BUFFERED / CPU_GRANULE);
    }
    int64_t room = plan->direct ? CPU_GROUP_ELEMENTS : CPU_BUFFERED;
    int64_t fits = plan->length > 0 && plan->length < room ? room / cpu_padded(plan->length) : 1;
    return cpu_min(left, cpu_min(fits, CPU_BUFFERED / CPU_GRANULE));
}

typedef struct job {
    const cpu_row_plan *plan;
    cpu_group_task task;
    const void *context;
} job;

static void write_results(const cpu_row_plan *plan, int64_t first, int64_t count, void *results) {
    const cpu_row_operand *out = &plan->operand[CPU_OUT];
    double narrowed[CPU_GROUP_ROWS];
    if (out->casts) {
        cpu_execute_dense(&out->cast, (void *[]){narrowed, results}, 0, count);
    }
    cpu_scatter(&out->firsts, first, count, out->casts ? narrowed : results);
}

static void run_groups(void *context, int64_t begin, int64_t end) {
    const job *job = context;
    const cpu_row_plan *plan = job->plan;
    double results[CPU_GROUP_ROWS];
    for (int64_t first = begin, held; first < end; first += held) {
        for (held = 0; first + held < end;) {
            cpu_row_block group = {first + held, group_rows(plan, first + held, end), 0, 0};
            if (held + group.rows > CPU_GROUP_ROWS) {
                break;
            }
            job->task(job->context, group, results + held);
            held += group.rows;
        }
        if (plan->reduces) {
            write_results(plan, first, held, results);
        }
    }
}

void cpu_each_group(const cpu_row_plan *plan, cpu_group_task task, const void *context,
                    bool splits_rows) {
    job job = {plan, task, context};
    int moved =
        plan->operand[CPU_X].along.size + (plan->reduces ? 0 : plan->operand[CPU_OUT].along.size);
    double bytes = (double)plan->rows * (double)plan->length * moved;
    cpu_parallel(run_groups, &job, plan->rows, plan->across ? CPU_GRANULE : 1,
                 splits_rows && cpu_has_long_rows(plan) ? 0 : bytes);
}

typedef struct pieces {
    int64_t length;
    cpu_piece_task task;
    void *context;
} pieces;

static void run_pieces(void *context, int64_t begin, int64_t end) {
    const pieces *row = context;
    int64_t length = cpu_padded(row->length / CPU_PIECES + 1);
    for (int64_t piece = begin; piece < end; piece++) {
        row->task(row->context, (int)piece, cpu_min(piece * length, row->length),
                  cpu_min((piece + 1) * length, row->length));
    }
}

void cpu_each_piece(int64_t length, int size, cpu_piece_task task, void *context) {
    pieces row = {length, task, context};
    cpu_parallel(run_pieces, &row, CPU_PIECES, 1, (double)length * size);
}
