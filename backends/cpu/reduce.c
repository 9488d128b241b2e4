/* Reductions. A batch of accumulators is filled, along rows or across them, and then finished. */
#include "operations.h"
#include "rows/plan.h"
#include "stage.h"
#include "threads.h"

#include <math.h>

enum { BATCH = 1024 }; /* accumulators at a time */

typedef union accumulator {
    uint64_t integer; /* narrower ones are its first bytes */
    float f32;
    double f64;
} accumulator;

typedef struct reduction {
    dt_op fold; /* sum, prod, max or min */
    bool is_mean;
    bool across; /* one step adds a value to every accumulator, rather than a row to one */
    dt_dtype dtype;
    accumulator start;
    cpu_program feed, finish; /* x into the accumulators, and those into the output */
    dt_loop results;          /* over the output, and the first x of each result */
    dt_loop row;              /* over the x of one result */
    cpu_cursor out, firsts, along;
} reduction;

static void choose_accumulator(reduction *r, dt_op op, dt_dtype x) {
    r->is_mean = op == DT_OP_MEAN;
    r->fold = r->is_mean ? DT_OP_SUM : op;
    r->start.integer = 0;
    if (r->fold == DT_OP_SUM) {
        r->dtype = r->is_mean || dt_is(x, DT_FLOATS) ? DT_F64 : DT_U64;
        return;
    }
    if (r->fold == DT_OP_PROD) {
        r->dtype = dt_is(x, DT_FLOATS) ? DT_F64 : DT_U64;
        r->start = r->dtype == DT_F64 ? (accumulator){.f64 = 1} : (accumulator){.integer = 1};
        return;
    }
    r->dtype = cpu_working_dtype(x);
    const cpu_format *format = cpu_format_of(r->dtype);
    if (r->row.count == 0) {
        return;
    }
    if (r->dtype == DT_F32) {
        r->start.f32 = op == DT_OP_MAX ? -INFINITY : INFINITY;
    } else if (r->dtype == DT_F64) {
        r->start.f64 = op == DT_OP_MAX ? -INFINITY : INFINITY;
    } else {
        r->start.integer = op == DT_OP_MAX ? (uint64_t)format->least : format->greatest;
    }
}

static void plan_loops(reduction *r, const dt_view *out, const dt_view *x, int axis) {
    dt_view row = *x, firsts = cpu_without_axis(x, axis);
    if (axis != DT_NO_AXIS) {
        row.rank = 1;
        row.shape[0] = x->shape[axis];
        row.strides[0] = x->strides[axis];
    }
    dt_loop_plan(&r->row, (const dt_view *[]){&row}, 1);
    firsts.data = r->row.data[0];
    dt_loop_plan(&r->results, (const dt_view *[]){&firsts, out}, 2);
    r->firsts = cpu_cursor_of(&r->results, 0, dt_size(x->dtype));
    r->out = cpu_cursor_of(&r->results, 1, dt_size(out->dtype));
    r->along = cpu_cursor_of(&r->row, 0, dt_size(x->dtype));
    r->across = cpu_goes_across(&r->results, &r->row);
}

/* Operand 1 of `feed`, which is x. */
static cpu_value begin_feed(reduction *r, dt_dtype x) {
    cpu_begin(&r->feed, 1);
    cpu_operand(&r->feed, r->dtype, 1);
    return cpu_operand(&r->feed, x, 1);
}

/* The dtype in which x meets the accumulators. */
static dt_dtype fed_dtype(const reduction *r, dt_dtype x) {
    dt_dtype working = cpu_working_dtype(x);
    bool floats = dt_is(x, DT_FLOATS);
    if (r->across) {
        return floats ? working : r->dtype;
    }
    if (!floats && r->dtype == DT_F64) {
        return DT_F64;
    }
    return cpu.op[r->fold][x] ? x : cpu.op[r->fold][working] ? working : r->dtype;
}

static void end_feed(reduction *r, cpu_value x) {
    cpu_program *feed = &r->feed;
    cpu_value totals = {0, (int16_t)r->dtype, 1};
    x = cpu_cast(feed, x, fed_dtype(r, x.dtype));
    if (!r->across) {
        cpu_store(feed, 0, cpu_unary(feed, cpu.op[r->fold][x.dtype], r->dtype, x));
        return;
    }
    dt_op op = r->fold == DT_OP_SUM    ? DT_OP_ADD
               : r->fold == DT_OP_PROD ? DT_OP_MULTIPLY
               : r->fold == DT_OP_MAX  ? DT_OP_MAXIMUM
                                       : DT_OP_MINIMUM;
    cpu_kernel kernel =
        x.dtype == r->dtype ? cpu.op[op][r->dtype] : cpu.accumulate[op == DT_OP_MULTIPLY];
    cpu_store(feed, 0, cpu_binary(feed, kernel, r->dtype, totals, x));
}

/* Operand 1 of `finish`, which is the accumulators. */
static cpu_value begin_finish(reduction *r, dt_dtype out) {
    cpu_begin(&r->finish, 1);
    cpu_operand(&r->finish, out, 1);
    return cpu_operand(&r->finish, r->dtype, 1);
}

static void open_feed(const reduction *r, cpu_stage *stage) {
    bool direct = r->across ? r->firsts.flat : r->along.flat;
    cpu_stage_open(stage, &r->feed, 1u | (uint32_t)direct << 1, CPU_LONGEST_BLOCK);
}

static void fold_range(cpu_stage *stage, const cpu_cursor *row, int64_t begin, int64_t end,
                       void *total) {
    cpu_stage_use(stage, 0, total);
    for (int64_t index = begin, count; index < end; index += count) {
        count = cpu_stage_take(stage, end - index);
        cpu_stage_read(stage, 1, row, index, count);
        cpu_stage_compute(stage, count);
    }
}

static void start_totals(const reduction *r, void *totals, int64_t count) {
    cpu_rows copies = {(char *)&r->start, count, 0, 1, 0};
    cpu.gather[dt_size(r->dtype)](totals, &copies);
}

typedef struct long_row {
    const reduction *reduction;
    cpu_cursor row;
    accumulator totals[CPU_PIECES];
} long_row;

static void fold_piece(void *context, int piece, int64_t begin, int64_t end) {
    long_row *work = context;
    const reduction *r = work->reduction;
    cpu_stage stage;
    open_feed(r, &stage);
    fold_range(&stage, &work->row, begin, end, (char *)work->totals + piece * dt_size(r->dtype));
}

static void fold_long_row(const reduction *r, const cpu_cursor *row, void *total) {
    long_row work = {.reduction = r, .row = *row};
    start_totals(r, work.totals, CPU_PIECES);
    cpu_each_piece(r->row.count, row->size, fold_piece, &work);
    cpu.op[r->fold][r->dtype](&(cpu_work){.out = total, .in = {work.totals}, .count = CPU_PIECES});
}

static void fill_along(const reduction *r, cpu_stage *stage, int64_t first, int64_t count,
                       char *totals) {
    cpu_cursor row = r->along;
    for (int64_t i = 0; i < count; i++) {
        row.data = cpu_address(&r->firsts, first + i);
        if (r->row.count >= CPU_LONG_ROW) {
            fold_long_row(r, &row, totals + i * dt_size(r->dtype));
        } else {
            fold_range(stage, &row, 0, r->row.count, totals + i * dt_size(r->dtype));
        }
    }
}

static void fill_across(const reduction *r, cpu_stage *stage, int64_t first, int64_t count,
                        char *totals) {
    cpu_cursor column = r->firsts;
    for (int64_t position = 0; position < r->row.count; position++) {
        column.data = r->firsts.data + position * r->row.strides[0][0] * column.size;
        for (int64_t done = 0, part; done < count; done += part) {
            part = cpu_stage_take(stage, count - done);
            cpu_stage_use(stage, 0, totals + done * dt_size(r->dtype));
            cpu_stage_read(stage, 1, &column, first + done, part);
            cpu_stage_compute(stage, part);
        }
    }
}

static void reduce_range(void *context, int64_t begin, int64_t end) {
    const reduction *r = context;
    _Alignas(CPU_LINE) accumulator totals[BATCH];
    cpu_stage feed, finish;
    open_feed(r, &feed);
    cpu_stage_open(&finish, &r->finish, 1u << 1, BATCH);
    for (int64_t first = begin, count; first < end; first += count) {
        count = cpu_min(finish.block, end - first);
        start_totals(r, totals, cpu_padded(count));
        if (r->row.count > 0) {
            (r->across ? fill_across : fill_along)(r, &feed, first, count, (char *)totals);
        }
        for (int64_t i = 0; r->is_mean && i < count; i++) {
            totals[i].f64 /= (double)r->row.count;
        }
        cpu_stage_use(&finish, 1, totals);
        cpu_stage_compute(&finish, count);
        cpu_scatter(&r->out, first, count, finish.data[0]);
    }
}

static void run(reduction *r) {
    bool threads_within = !r->across && r->row.count >= CPU_LONG_ROW;
    double bytes = (double)r->results.count * (double)r->row.count * r->along.size;
    cpu_parallel(reduce_range, r, r->results.count, r->across ? CPU_GRANULE : 1,
                 threads_within ? 0 : bytes);
}

void cpu_reduction(const dt_call *call) {
    const dt_view *out = &call->out[0], *x = &call->in[0];
    reduction r;
    plan_loops(&r, out, x, call->axis);
    choose_accumulator(&r, call->op, x->dtype);
    end_feed(&r, begin_feed(&r, x->dtype));
    cpu_store(&r.finish, 0, cpu_cast(&r.finish, begin_finish(&r, out->dtype), out->dtype));
    run(&r);
}

/* Magnitudes are in the order of their bits, with inf and NaN on top. */
void cpu_reduce_to_mx_scales(const dt_view *scales, const dt_view *x, int axis, dt_dtype elements) {
    reduction r;
    plan_loops(&r, scales, x, axis);
    choose_accumulator(&r, DT_OP_MAX, DT_U32);
    cpu_value wide = cpu_cast(&r.feed, begin_feed(&r, x->dtype), DT_F32);
    end_feed(&r, cpu_unary(&r.feed, cpu.op[DT_OP_ABS][DT_F32], DT_U32, wide));
    cpu_step step = {.kernel = cpu.mx_scale,
                     .in = {begin_finish(&r, DT_F8E8M0)},
                     .out.dtype = DT_F8E8M0,
                     .to = cpu_format_of(elements)};
    cpu_store(&r.finish, 0, cpu_emit(&r.finish, step));
    run(&r);
}
