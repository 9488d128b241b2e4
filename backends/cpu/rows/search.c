/* argmax and argmin. Kernels keep the first extreme element of each row, and its index. */
#include "moves/moves.h"
#include "operations.h"
#include "plan.h"
#include "threads.h"

enum { SHORT_ROWS = 16 }; /* the most rows of a short search */

typedef struct job {
    cpu_row_plan plan;
    cpu_sweep sweep;
} job;

static void search(const job *job, cpu_group *group, int64_t begin, int64_t end, void *extremes,
                   int64_t *indices) {
    cpu_sweep sweep = job->sweep;
    sweep.pass.totals = extremes;
    sweep.pass.indices = indices;
    cpu_sweep_range(group, &sweep, begin, end);
}

/* By piece, and then by row. */
typedef struct finds {
    const job *job;
    uint64_t extremes[CPU_PIECES][CPU_NARROW];
    int64_t indices[CPU_PIECES][CPU_NARROW];
} finds;

static void search_piece(void *context, cpu_group *group, int piece, int64_t begin, int64_t end) {
    finds *found = context;
    search(found->job, group, begin, end, found->extremes[piece], found->indices[piece]);
}

/* The extremes of a row's pieces are a row to search. */
static void search_pieces(const job *job, cpu_group *group, int64_t *results) {
    const int size = job->plan.operand[CPU_X].size, pieces = cpu_count_pieces(group);
    finds found;
    found.job = job;
    cpu_each_piece(group, search_piece, &found);
    for (int64_t row = 0; row < group->rows; row++) {
        uint64_t extremes[CPU_PIECES], best;
        int64_t piece;
        for (piece = 0; piece < pieces; piece++) {
            memcpy((char *)extremes + piece * size, (char *)found.extremes[piece] + row * size,
                   size);
        }
        job->sweep.kernel(&(cpu_pass){.in = {(char *)extremes, 0},
                                      .rows = 1,
                                      .length = pieces,
                                      .format = job->sweep.pass.format,
                                      .is_first = true,
                                      .wants_least = job->sweep.pass.wants_least,
                                      .totals = &best,
                                      .indices = &piece});
        results[row] = found.indices[piece][row];
    }
}

static void search_group(const void *context, cpu_group *group, void *results) {
    const job *job = context;
    if (job->plan.length == 0) {
        memset(results, 0, group->rows * sizeof(int64_t));
    } else if (cpu_has_long_groups(&job->plan)) {
        search_pieces(job, group, results);
    } else {
        _Alignas(CPU_LINE) uint64_t extremes[CPU_TOTALS];
        search(job, group, 0, job->plan.length, extremes, results);
    }
}

/* A few dense rows, with a dense output. */
typedef struct short_search {
    const dt_call *call;
    int64_t rows, length;
} short_search;

/* Whether the shapes are those of a valid search, and a short one. */
static bool has_few_dense_rows(short_search *search) {
    const dt_view *x = &search->call->in[0], *out = &search->call->out[0];
    const int axis = search->call->axis, kept = axis == DT_NO_AXIS ? 0 : axis;
    if (x->rank < 1 || x->rank > DT_MAX_RANK || (axis != DT_NO_AXIS && axis != x->rank - 1) ||
        out->rank != kept) {
        return false;
    }
    int64_t count = 1, rows = 1;
    for (int i = x->rank - 1; i >= 0; i--) {
        const int64_t length = x->shape[i];
        if (length < 1 || length > CPU_LONGEST_BLOCK || count * length > CPU_LONGEST_BLOCK ||
            (length > 1 && x->strides[i] != count) ||
            (i < kept && (out->shape[i] != length || (length > 1 && out->strides[i] != rows)))) {
            return false;
        }
        count *= length;
        rows *= i < kept ? length : 1;
    }
    search->rows = rows;
    search->length = rows == 1 ? count : x->shape[x->rank - 1];
    return rows <= SHORT_ROWS;
}

static void run_short_search(void *context, int64_t begin, int64_t end) {
    const short_search *search = context;
    const dt_view *x = &search->call->in[0];
    dt_dtype dtype = x->dtype;
    char *data = x->data;
    _Alignas(CPU_LINE) char codes[CPU_GRANULE], values[CPU_GRANULE * sizeof(float)];
    if (!cpu_for_rows.pass[dtype][CPU_SEARCH][false]) { /* a byte each */
        dtype = cpu_working_dtype(dtype);
        cpu_mover->pad(codes, data, end - begin, CPU_GRANULE);
        cpu.cast[x->dtype][dtype](&(cpu_work){.out = data = values,
                                              .in = {codes},
                                              .from = cpu_format_of(x->dtype),
                                              .to = cpu_format_of(dtype),
                                              .count = end - begin});
    }
    uint64_t extremes[SHORT_ROWS];
    cpu_for_rows.pass[dtype][CPU_SEARCH][false](
        &(cpu_pass){.in = {data, search->length * dt_size(dtype)},
                    .rows = search->rows,
                    .length = search->length,
                    .format = cpu_format_of(dtype),
                    .is_first = true,
                    .wants_least = search->call->op == DT_OP_ARGMIN,
                    .totals = extremes,
                    .indices = search->call->out[0].data});
}

bool cpu_run_short_search(const dt_call *call) {
    if (dt_call_check(call, NULL) != DT_OK ||
        (call->op != DT_OP_ARGMAX && call->op != DT_OP_ARGMIN)) {
        return false;
    }
    const dt_view *x = &call->in[0], *out = &call->out[0];
    short_search search = {call, 0, 0};
    if (!dt_op_takes(call->op, x->dtype) || out->dtype != DT_I64 || !has_few_dense_rows(&search)) {
        return false;
    }
    const int64_t count = search.rows * search.length;
    const uintptr_t from = (uintptr_t)x->data, to = (uintptr_t)out->data;
    if (from - to < search.rows * sizeof(int64_t) ||
        to - from < (uint64_t)count * dt_size(x->dtype) ||
        (!cpu_for_rows.pass[x->dtype][CPU_SEARCH][false] &&
         (count >= CPU_GRANULE || !cpu.cast[x->dtype][cpu_working_dtype(x->dtype)]))) {
        return false;
    }
    cpu_in_default_mode(run_short_search, &search, 0, count);
    return true;
}

void cpu_search(const dt_call *call) {
    job job;
    cpu_plan_rows(&job.plan, call);
    const dt_dtype reads = cpu_dtype_for_pass(&job.plan, CPU_SEARCH, call->in[0].dtype);
    job.sweep = (cpu_sweep){
        .kernel = cpu_for_rows.pass[reads][CPU_SEARCH][job.plan.across],
        .pass = {.format = cpu_format_of(reads), .wants_least = call->op == DT_OP_ARGMIN}};
    cpu_plan_blocks(&job.plan, call, reads, DT_I64);
    cpu_each_group(&job.plan, search_group, &job, true);
}
