/* matmul, a small tile of results at a time, so that an operand is decoded once for several. */
#include "cast.h"
#include "cursor.h"
#include "fixed_product.h"
#include "forms.h"
#include "total.h"

enum { TILE = 4, TF32_BITS = 11 };

/* Parallel lines: the rows of `a` or of the output, or the columns of `b`. */
typedef struct band {
    dt_line first;
    int64_t gap; /* in bytes */
    int count;
} band;

/* A stretch of each line of a band. */
typedef struct panel {
    dt_chunk words[TILE];
    dt_exact values[TILE][2][DT_CHUNK];
} panel;

/* One result on its way. */
typedef union cell {
    uint64_t integer;
    dt_total part[2];
} cell;

typedef struct product {
    dt_dtype dtype;
    const dt_rules *rules;
    int64_t depth;
    int float_parts;    /* 0 for integers */
    uint64_t kept_bits; /* of each operand's significand */
    dt_converter converter[2];
    dt_decoder decoder; /* its codec writes the results too */
} product;

static dt_line line_of(band lines, int index) {
    lines.first.data += index * lines.gap;
    return lines.first;
}

/* The lines of one matrix that run along `along`, from position `start` of the axis `across`. */
static band band_of(const dt_view *view, char *matrix, int along, int across, int64_t start) {
    along += view->rank;
    across += view->rank;
    band lines = {dt_line_along(view, along), dt_line_along(view, across).step,
                  (int)dt_piece_length(view->shape[across], start, TILE)};
    lines.first.data = matrix + start * lines.gap;
    return lines;
}

static void load_panel(const product *job, int operand, band lines, int64_t start, int count,
                       panel *panel) {
    for (int line = 0; line < lines.count; line++) {
        dt_converter_load(&job->converter[operand], &panel->words[line],
                          dt_line_from(line_of(lines, line), start), count);
        for (int p = 0; p < job->float_parts; p++) {
            dt_exact *values = panel->values[line][p];
            dt_decode_words(&job->decoder, panel->words[line].part[p], values, count);
            for (int i = 0; job->kept_bits != UINT64_MAX && i < count; i++) {
                values[i].significand &= job->kept_bits;
            }
        }
    }
}

static void start_cell(const product *job, cell *cell) {
    cell->integer = 0;
    for (int p = 0; p < job->float_parts; p++) {
        dt_total_start(&cell->part[p], job->dtype, &job->decoder.codec, job->rules);
    }
}

static void add_to_cell(const product *job, cell *cell, const panel *a, int row, const panel *b,
                        int column, int count) {
    if (job->float_parts == 0) {
        uint64_t sum = 0;
        for (int i = 0; i < count; i++) {
            sum += a->words[row].part[0][i] * b->words[column].part[0][i];
        }
        cell->integer += sum;
    }
    /* Parts p and q give a real product if they are alike, and i * i is -1. */
    for (int p = 0; p < job->float_parts; p++) {
        for (int q = 0; q < job->float_parts; q++) {
            dt_total_add_products(&cell->part[p ^ q], a->values[row][p], b->values[column][q],
                                  count, p && q);
        }
    }
}

/* Storing an integer keeps its low bits, which wraps it. */
static void store_cell(const product *job, const cell *cell, dt_line element) {
    dt_chunk chunk;
    chunk.part[0][0] = cell->integer;
    for (int p = 0; p < job->float_parts; p++) {
        chunk.part[p][0] = dt_round(dt_total_value(&cell->part[p], 1), &job->decoder.codec);
    }
    dt_chunk_store(&chunk, element, 1);
}

static void multiply_tile(const product *job, band rows, band columns, band results) {
    const int cell_count = rows.count * columns.count;
    cell cells[TILE * TILE];
    for (int c = 0; c < cell_count; c++) {
        start_cell(job, &cells[c]);
    }
    for (int64_t start = 0; start < job->depth; start += DT_CHUNK) {
        int count = (int)dt_piece_length(job->depth, start, DT_CHUNK);
        panel a, b;
        load_panel(job, 0, rows, start, count, &a);
        load_panel(job, 1, columns, start, count, &b);
        for (int c = 0; c < cell_count; c++) {
            add_to_cell(job, &cells[c], &a, c / columns.count, &b, c % columns.count, count);
        }
    }
    for (int c = 0; c < cell_count; c++) {
        dt_line row = line_of(results, c / columns.count);
        store_cell(job, &cells[c], dt_line_from(row, c % columns.count));
    }
}

static void multiply_matrices(const product *job, const dt_call *call, char *out, char *a,
                              char *b) {
    const dt_view *output = &call->out[0];
    for (int64_t row = 0; row < output->shape[output->rank - 2]; row += TILE) {
        band rows = band_of(&call->in[0], a, -1, -2, row);
        for (int64_t column = 0; column < output->shape[output->rank - 1]; column += TILE) {
            band results = band_of(output, out, -1, -2, row);
            results.first = dt_line_from(results.first, column);
            multiply_tile(job, rows, band_of(&call->in[1], b, -2, -1, column), results);
        }
    }
}

static void plan_product(product *job, const dt_call *call, const dt_rules *rules) {
    job->dtype = call->out[0].dtype;
    job->rules = rules;
    job->depth = call->in[0].shape[call->in[0].rank - 1];
    job->decoder = dt_decoder_of(job->dtype, rules);
    job->float_parts = job->decoder.is_float ? dt_part_count(job->dtype) : 0;
    bool cut = dt_builtin_twin(job->dtype) == DT_F32 &&
               rules->value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_TF32;
    job->kept_bits = cut ? UINT64_MAX << (64 - TF32_BITS) : UINT64_MAX;
    for (int i = 0; i < 2; i++) {
        dt_converter_step(&job->converter[i], call->in[i].dtype, job->dtype, rules);
    }
}

/* Whether a rule spares the operands their cast to the result's dtype. */
static bool keeps_operands(const dt_call *call, const dt_rules *rules) {
    return (rules->value[DT_RULE_MATMUL_RESULT] ||
            rules->value[DT_RULE_MATMUL_OPERANDS] == DT_OPERANDS_NARROWED ||
            rules->value[DT_RULE_ACCUMULATOR]) &&
           dt_is(call->in[0].dtype, DT_FLOATS) && dt_is(call->in[1].dtype, DT_FLOATS) &&
           dt_is(call->out[0].dtype, DT_FLOATS);
}

dt_status dt_compute_matmul(const dt_call *call, const dt_rules *rules, dt_error *error) {
    if (keeps_operands(call, rules)) {
        return dt_compute_real_product(call, NULL, rules, error);
    }
    if (dt_view_count(&call->out[0]) == 0 || dt_compute_fixed_product(call, rules)) {
        return DT_OK;
    }
    product job;
    plan_product(&job, call, rules);
    dt_view batches[] = {call->out[0], call->in[0], call->in[1]};
    for (int v = 0; v < 3; v++) {
        batches[v].rank -= 2;
    }
    dt_cursor cursor;
    dt_cursor_start(&cursor, 3, (const dt_view *[]){&batches[0], &batches[1], &batches[2]});
    while (dt_cursor_next(&cursor)) {
        for (int i = 0; i < cursor.count; i++) {
            multiply_matrices(&job, call, dt_line_from(cursor.lines[0], i).data,
                              dt_line_from(cursor.lines[1], i).data,
                              dt_line_from(cursor.lines[2], i).data);
        }
    }
    return DT_OK;
}
