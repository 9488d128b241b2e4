#include "fixed_product.h"

#include "chunk.h"
#include "cursor.h"
#include "line_scales.h"

#include <limits.h>
#include <stdlib.h>

enum { LEAST_LINES = 8, MOST_LINE_BITS = 62, MOST_SUM_BITS = 126 };

/* A row of `a` or a column of `b`. Each value is its integer times 2^exponent. */
typedef struct fixed_line {
    int64_t *integers; /* the real parts, and then any imaginary ones */
    int64_t *places;   /* of the terms that are not zero */
    int64_t place_count;
    int exponent;
    int bits; /* of the greatest magnitude */
} fixed_line;

typedef struct product {
    const dt_call *call;
    int64_t depth;
    int parts;
    bool is_float;
    dt_decoder decoders[4]; /* by input */
    dt_codec result;
    dt_exact *values; /* room for one line, and then its scales */
    fixed_line row, *columns;
} product;

/* Whether casting an operand to the result's dtype, as `matmul` does, changes no result. */
static bool is_kept(dt_dtype operand, dt_dtype result) {
    return operand == result || (dt_is(operand, DT_INTEGERS) && dt_is(result, DT_INTEGERS)) ||
           (result == DT_F32 && dt_is(operand, DT_FLOATS) && dt_step_dtype(operand) == DT_F32);
}

static bool suits(const dt_call *call, const dt_rules *rules) {
    const dt_view *out = &call->out[0];
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (rules->value[rule] && rule != DT_RULE_ROUNDING && rule != DT_RULE_INT_MATMUL) {
            return false;
        }
    }
    return out->shape[out->rank - 2] >= LEAST_LINES && out->shape[out->rank - 1] >= LEAST_LINES &&
           dt_view_count(&call->in[0]) && dt_view_count(out) &&
           (call->op == DT_OP_SCALED_MATMUL ||
            (is_kept(call->in[0].dtype, out->dtype) && is_kept(call->in[1].dtype, out->dtype)));
}

static bool fix_values(const dt_exact *values, int64_t count, fixed_line *to) {
    int least = INT_MAX, greatest = INT_MIN;
    for (int64_t k = 0; k < count; k++) {
        if (!dt_exact_is_number(values[k])) {
            return false;
        }
        if (values[k].kind == DT_EXACT_FINITE) {
            int lowest = values[k].exponent - 63 + __builtin_ctzll(values[k].significand);
            least = lowest < least ? lowest : least;
            greatest = values[k].exponent > greatest ? values[k].exponent : greatest;
        }
    }
    to->exponent = least <= greatest ? least : 0;
    to->bits = least <= greatest ? greatest - least + 1 : 0;
    for (int64_t k = 0; to->bits <= MOST_LINE_BITS && k < count; k++) {
        int shift = values[k].kind == DT_EXACT_ZERO ? 0 : 63 - (values[k].exponent - least);
        uint64_t magnitude = values[k].kind == DT_EXACT_ZERO ? 0 : values[k].significand >> shift;
        to->integers[k] = (int64_t)dt_pick(values[k].negative, 0 - magnitude, magnitude);
    }
    return to->bits <= MOST_LINE_BITS;
}

static bool load_line(const product *job, int side, char *matrix, int64_t index, fixed_line *to) {
    const dt_view *view = &job->call->in[side];
    dt_line from = dt_line_along(view, view->rank - 1 - side);
    from.data = matrix + index * dt_line_along(view, view->rank - 2 + side).step;
    for (int64_t start = 0; start < job->depth; start += DT_CHUNK) {
        int count = (int)dt_piece_length(job->depth, start, DT_CHUNK);
        dt_chunk words;
        dt_chunk_load(&words, dt_line_from(from, start), count);
        for (int p = 0; job->is_float && p < job->parts; p++) {
            dt_decode_words(&job->decoders[side], words.part[p],
                            job->values + p * job->depth + start, count);
        }
        for (int i = 0; !job->is_float && i < count; i++) {
            to->integers[start + i] = (int64_t)words.part[0][i];
        }
    }
    if (job->call->op == DT_OP_SCALED_MATMUL) {
        dt_exact *scales = job->values + job->depth;
        dt_load_line_scales(job->call, side, index, &job->decoders[2 + side], scales);
        for (int64_t k = 0; k < job->depth; k++) {
            job->values[k] = dt_exact_multiply(job->values[k], scales[k]);
        }
    }
    if (job->is_float && !fix_values(job->values, job->parts * job->depth, to)) {
        return false;
    }
    const int64_t *last_part = to->integers + (job->parts - 1) * job->depth;
    int64_t count = 0;
    for (int64_t k = 0; k < job->depth; k++) {
        to->places[count] = k;
        count += (to->integers[k] | last_part[k]) != 0;
    }
    to->place_count = count;
    return true;
}

/* In two's complement. Only a sum of integers can wrap, and only its low bits count. */
static dt_uint128 dot(const int64_t *a, const int64_t *b, const fixed_line *sparser) {
    dt_uint128 sum = 0;
    for (int64_t i = 0; i < sparser->place_count; i++) {
        int64_t k = sparser->places[i];
        sum += (dt_uint128)((dt_int128)a[k] * b[k]);
    }
    return sum;
}

static bool store_result(const product *job, const fixed_line *column, dt_line element) {
    const int64_t *a = job->row.integers, *b = column->integers, depth = job->depth;
    int count_bits = 64 - __builtin_clzll((uint64_t)(job->parts * depth));
    if (job->is_float && job->row.bits + column->bits + count_bits > MOST_SUM_BITS) {
        return false;
    }
    const fixed_line *sparser = column->place_count < job->row.place_count ? column : &job->row;
    dt_uint128 sums[2] = {dot(a, b, sparser), 0};
    if (job->parts == 2) {
        sums[0] -= dot(a + depth, b + depth, sparser);
        sums[1] = dot(a, b + depth, sparser) + dot(a + depth, b, sparser);
    }
    dt_chunk words;
    words.part[0][0] = (uint64_t)sums[0];
    for (int p = 0; job->is_float && p <= (job->parts == 2); p++) {
        bool negative = sums[p] >> 127;
        dt_exact sum = dt_exact_of_wide(negative, negative ? -sums[p] : sums[p],
                                        job->row.exponent + column->exponent);
        words.part[p][0] = dt_round(sum, &job->result);
    }
    dt_chunk_store(&words, element, 1);
    return true;
}

static bool multiply_matrices(product *job, char *out, char *a, char *b) {
    const dt_view *view = &job->call->out[0];
    int64_t rows = view->shape[view->rank - 2], columns = view->shape[view->rank - 1];
    bool fits = true;
    for (int64_t j = 0; fits && j < columns; j++) {
        fits = load_line(job, 1, b, j, &job->columns[j]);
    }
    dt_line results = dt_line_along(view, view->rank - 1);
    for (int64_t i = 0; fits && i < rows; i++) {
        fits = load_line(job, 0, a, i, &job->row);
        results.data = out + i * dt_line_along(view, view->rank - 2).step;
        for (int64_t j = 0; fits && j < columns; j++) {
            fits = store_result(job, &job->columns[j], dt_line_from(results, j));
        }
    }
    return fits;
}

static bool multiply_batches(product *job) {
    dt_view batches[] = {job->call->out[0], job->call->in[0], job->call->in[1]};
    for (int v = 0; v < 3; v++) {
        batches[v].rank -= 2;
    }
    dt_cursor cursor;
    dt_cursor_start(&cursor, 3, (const dt_view *[]){&batches[0], &batches[1], &batches[2]});
    bool fits = true;
    while (fits && dt_cursor_next(&cursor)) {
        for (int i = 0; fits && i < cursor.count; i++) {
            fits = multiply_matrices(job, dt_line_from(cursor.lines[0], i).data,
                                     dt_line_from(cursor.lines[1], i).data,
                                     dt_line_from(cursor.lines[2], i).data);
        }
    }
    return fits;
}

bool dt_compute_fixed_product(const dt_call *call, const dt_rules *rules) {
    if (!suits(call, rules)) {
        return false;
    }
    const dt_view *out = &call->out[0];
    dt_decoder result = dt_decoder_of(out->dtype, rules);
    product job = {.call = call,
                   .depth = call->in[0].shape[call->in[0].rank - 1],
                   .parts = dt_part_count(out->dtype),
                   .is_float = result.is_float,
                   .result = result.codec};
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        job.decoders[i] = dt_decoder_of(call->in[i].dtype, rules);
    }
    size_t columns = (size_t)out->shape[out->rank - 1], length = (size_t)job.depth * job.parts;
    dt_exact *values = job.values = calloc(length, 2 * sizeof *values);
    fixed_line *lines = job.columns = calloc(columns, sizeof *lines);
    int64_t *integers = job.values ? calloc(columns + 1, 2 * length * sizeof *integers) : NULL;
    bool done = job.columns && integers;
    for (size_t j = 0; done && j <= columns; j++) {
        int64_t *own = integers + 2 * j * length;
        *(j ? &job.columns[j - 1] : &job.row) =
            (fixed_line){.integers = own, .places = own + length};
    }
    done = done && multiply_batches(&job);
    free(integers);
    free(lines);
    free(values);
    return done;
}
