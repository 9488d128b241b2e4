#include "enlarged_calls.h"

#include "dense_copy.h"
#include "enlargement.h"
#include "fatal.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_ELEMENT = 16 };

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t source_lines(const test_call *source, int side) {
    return source->args.in[side].shape[side];
}

static int64_t source_terms(const test_call *source) {
    return source->args.in[0].shape[1];
}

/* The count of scales of `a` (side 0) or `b` along one axis. Without any, all have the same. */
static int64_t scales_along(const test_call *source, int side, int axis) {
    const dt_view *scale = &source->args.in[2 + side];
    return operation_of(source)->inputs > 2 && scale->rank ? scale->shape[axis] : 1;
}

/* The source's lines that share a scale; 1 where any lines may be neighbours. */
static int64_t lines_in_group(const test_call *source, int side) {
    int64_t scales = scales_along(source, side, side);
    return scales > 1 ? source_lines(source, side) / scales : 1;
}

product_size size_of_source(const test_call *source, const product_size *like) {
    product_size size = {.lines = {source_lines(source, 0), source_lines(source, 1)},
                         .terms = source_terms(source),
                         .block = like->block};
    for (int side = 0; side < 2; side++) {
        if (lines_in_group(source, side) > 1) {
            size.lines[side] = scales_along(source, side, side) * like->block;
        }
    }
    return size;
}

int64_t line_multiple(const test_call *source, const product_size *size, int side) {
    return lines_in_group(source, side) > 1 ? size->block : 1;
}

int64_t term_multiple(const test_call *source) {
    int64_t spans[2];
    for (int side = 0; side < 2; side++) {
        int64_t scales = scales_along(source, side, 1 - side);
        spans[side] = scales > 1 ? source_terms(source) / scales : 1;
    }
    int64_t multiple = spans[0];
    while (multiple % spans[1]) {
        multiple += spans[0];
    }
    return multiple;
}

bool can_enlarge(const test_call *source, const product_size *size) {
    bool fits = dt_op_is_product(source->args.op) && source->args.out[0].rank == 2 &&
                source->expected[0].values && source_terms(source) > 0;
    for (int side = 0; fits && side < 2; side++) {
        int64_t lines = source_lines(source, side), multiple = line_multiple(source, size, side);
        fits = lines > 0 && size->lines[side] > 0 && multiple > 0 &&
               size->lines[side] % multiple == 0 && size->batches[side] >= 0 &&
               (size->batches[side] == 0 || source->args.op == DT_OP_MATMUL);
    }
    const int64_t *batches = size->batches;
    return fits && size->terms >= source_terms(source) &&
           size->terms % term_multiple(source) == 0 &&
           (batches[0] <= 1 || batches[1] <= 1 || batches[0] == batches[1]);
}

/* Each of `options` in turn, and from there on any but the one before, with no period. */
static int64_t next_choice(int64_t last, int64_t position, int64_t options, uint64_t *random) {
    *random = *random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    if (options < 2) {
        return 0;
    }
    int64_t skipped = position < options ? 0 : (int64_t)(*random >> 33) % (options - 1);
    return (last + 1 + skipped) % options;
}

static int64_t count_lines(const product_size *size, int side) {
    return larger(size->batches[side], 1) * size->lines[side];
}

/* Whether one call has too few lines for those of the source. */
static bool takes_turns(const test_call *source, const product_size *size, int side) {
    return count_lines(size, side) < source_lines(source, side);
}

/* The lines of a block of scales all come from one group of the source. */
static int32_t *choose_lines(const test_call *source, const product_size *size, int side) {
    int64_t count = count_lines(size, side);
    int64_t group = lines_in_group(source, side), groups = source_lines(source, side) / group;
    int64_t block = line_multiple(source, size, side);
    int32_t *lines = reallocate(NULL, (size_t)count, sizeof *lines);
    uint64_t random = (uint64_t)side;
    int64_t chosen = (takes_turns(source, size, side) ? size->turn * count / block : 0) - 1,
            member = -1;
    for (int64_t i = 0; i < count; i++) {
        chosen = i % block ? chosen : next_choice(chosen, i / block, groups, &random);
        member = next_choice(member, i % block, group, &random);
        lines[i] = (int32_t)(chosen * group + member);
    }
    return lines;
}

static dt_view matrices(dt_dtype dtype, int64_t batch, int64_t rows, int64_t columns) {
    const int64_t shape[] = {batch, rows, columns};
    return dt_dense_view(NULL, dtype, batch ? 3 : 2, shape + !batch);
}

static dt_view scale_shape(const test_call *source, const product_size *size, int side) {
    dt_view scale = source->args.in[2 + side];
    int64_t shape[2] = {1, 1}, along = scales_along(source, side, 1 - side);
    if (scales_along(source, side, side) > 1) {
        shape[side] = size->lines[side] / line_multiple(source, size, side);
    }
    shape[1 - side] = along > 1 ? size->terms * along / source_terms(source) : 1;
    return dt_dense_view(NULL, scale.dtype, scale.rank, shape);
}

static source_product *as_source(test_call *call) {
    if (!call->as_source) {
        size_t results = (size_t)dt_view_count(&call->args.out[0]);
        call->as_source = allocate(1, sizeof *call->as_source);
        call->as_source->call = (test_call){.args = call->args,
                                            .expected = {call->expected[0]},
                                            .recomputed = {allocate(results, LARGEST_ELEMENT)},
                                            .as_source = call->as_source};
        call->as_source->results = allocate(results, sizeof(source_result));
    }
    return call->as_source;
}

test_call *add_enlarged_shapes(call_list *list, test_call *source, const product_size *size) {
    enlargement *made = allocate(1, sizeof *made);
    *made = (enlargement){
        .source = as_source(source),
        .size = *size,
        .lines = {choose_lines(source, size, 0), choose_lines(source, size, 1)},
        .row = allocate((size_t)size->lines[1], LARGEST_ELEMENT),
    };
    test_call *call = add_call(list);
    *call = (test_call){.args = source->args,
                        .expected = {{.dtype = source->expected[0].dtype}},
                        .borrows_inputs = true,
                        .added_later = true,
                        .enlargement = made};
    dt_view *in = call->args.in;
    in[0] = matrices(in[0].dtype, size->batches[0], size->lines[0], size->terms);
    in[1] = matrices(in[1].dtype, size->batches[1], size->terms, size->lines[1]);
    for (int i = 2; i < operation_of(call)->inputs; i++) {
        in[i] = scale_shape(source, size, i - 2);
    }
    call->args.out[0] =
        matrices(call->expected[0].dtype, larger(size->batches[0], size->batches[1]),
                 size->lines[0], size->lines[1]);
    for (int side = 0; side < 2; side++) {
        call->place_in[side] = size->transposed[side] ? PLACE_SWAPPED : 0;
    }
    return call;
}

/* The source's terms are spread evenly from the first place to the last, in runs that share their
 * scales. Between them the terms come again, and `a` and `b` take turns to have zeros instead.
 * Gives the source of each term of an input, which for a zero is one past the last. */
static int32_t *spread_terms(const test_call *source, int64_t terms, int input) {
    int64_t run = term_multiple(source), given = source_terms(source) / run, all = terms / run;
    int32_t *from = reallocate(NULL, (size_t)terms, sizeof *from);
    for (int64_t at = 0, next = 0, again = 0; at < all; at++) {
        bool is_given = next < given && at * (given - 1) >= next * (all - 1);
        bool is_zero = !is_given && at % 2 == input;
        int64_t first = (is_given ? next++ : again) * run;
        again = again + 1 < given ? again + 1 : 0;
        for (int64_t i = 0; i < run; i++) {
            from[at * run + i] = (int32_t)(is_zero ? given * run : first + i);
        }
    }
    return from;
}

/* A dense copy of the source's operand, transposed if `inner` is 0, with one more term of zeros. */
static dt_view padded_operand(const test_call *source, int side, int inner) {
    const dt_view *in = &source->args.in[side];
    int64_t shape[2] = {in->shape[0] + side, in->shape[1] + !side};
    dt_view padded = dt_dense_view(NULL, in->dtype, 2, shape), part = *in;
    padded.data = part.data = allocate((size_t)dt_view_count(&padded), (size_t)dt_size(in->dtype));
    padded.strides[inner] = part.strides[inner] = 1;
    padded.strides[!inner] = part.strides[!inner] = shape[inner];
    scatter(&part, in->data);
    return padded;
}

/* Along the axis that lies in order in memory. A stretch that has come before is copied whole. */
static void fill_operand(const test_call *call, int side, const int32_t *terms) {
    const enlargement *made = call->enlargement;
    const dt_view *in = &call->args.in[side];
    const int64_t *shape = in->shape + in->rank - 2, *strides = in->strides + in->rank - 2;
    int inner = shape[1] > 1 && strides[1] == 1, size = dt_size(in->dtype);
    dt_view from = padded_operand(&made->source->call, side, inner);
    void **earlier = allocate((size_t)from.shape[!inner], sizeof *earlier);
    for (int64_t matrix = 0; matrix < larger(made->size.batches[side], 1); matrix++) {
        const int32_t *places[2] = {terms, terms};
        places[side] = lines_of_matrix(made, side, matrix);
        memset(earlier, 0, (size_t)from.shape[!inner] * sizeof *earlier);
        for (int64_t i = 0; i < shape[!inner]; i++) {
            int64_t place = places[!inner][i];
            void *to =
                element_at(in->data, in->dtype, matrix * in->strides[0] + i * strides[!inner]);
            if (earlier[place]) {
                memcpy(to, earlier[place], (size_t)(shape[inner] * size));
            } else {
                gather_line(earlier[place] = to,
                            element_at(from.data, from.dtype, place * from.strides[!inner]),
                            places[inner], shape[inner], size);
            }
        }
    }
    free(earlier);
    free(from.data);
}

static void fill_scales(const test_call *call, int side, const int32_t *terms) {
    const enlargement *made = call->enlargement;
    const test_call *source = &made->source->call;
    const dt_view *to = &call->args.in[2 + side], *given = &source->args.in[2 + side];
    int64_t across = scales_along(call, side, side), along = scales_along(call, side, 1 - side);
    int64_t lines_each = source_lines(source, side) / scales_along(source, side, side);
    int64_t terms_each = source_terms(source) / scales_along(source, side, 1 - side);
    for (int64_t i = 0; i < across; i++) {
        int64_t line = made->lines[side][i * (made->size.lines[side] / across)] / lines_each;
        for (int64_t j = 0; j < along; j++) {
            int64_t term = terms[j * (made->size.terms / along)] / terms_each;
            memcpy(
                element_at(to->data, to->dtype, i * to->strides[side] + j * to->strides[1 - side]),
                element_at(given->data, to->dtype,
                           line * given->strides[side] + term * given->strides[1 - side]),
                (size_t)dt_size(to->dtype));
        }
    }
}

void fill_enlarged(const test_call *call, int input) {
    int32_t *terms =
        spread_terms(&call->enlargement->source->call, call->enlargement->size.terms, input);
    (input < 2 ? fill_operand : fill_scales)(call, input % 2, terms);
    free(terms);
}

/* `before` is the call of the last turn, or NULL. An operand that takes no turns stays as it was.
 */
static test_call *add_turn(call_list *list, test_call *source, const product_size *size,
                           const test_call *before) {
    test_call *call = add_enlarged_shapes(list, source, size);
    for (int i = 0; i < operation_of(call)->inputs; i++) {
        dt_view *in = &call->args.in[i];
        if (before && !takes_turns(source, size, i % 2)) {
            in->data = before->args.in[i].data;
        } else {
            in->data = call->enlargement->inputs[i] = reallocate(NULL, bytes_of(in), 1);
            fill_enlarged(call, i);
        }
    }
    return call;
}

test_call *add_enlarged(call_list *list, test_call *source, const product_size *size) {
    return add_turn(list, source, size, NULL);
}

int64_t count_turns(const test_call *source, const product_size *size) {
    int64_t turns = 1;
    for (int side = 0; side < 2; side++) {
        int64_t lines = count_lines(size, side);
        turns = larger(turns, (source_lines(source, side) + lines - 1) / lines);
    }
    return turns;
}

void add_enlargements(call_list *list, const call_list *sources, bool transposed) {
    for (size_t i = 0, count = sources->count; i < count; i++) {
        test_call *source = sources->items[i];
        for (size_t j = 0; j < source->size_count; j++) {
            product_size size = source->sizes[j];
            bool is_wanted = (size.transposed[0] || size.transposed[1]) == transposed;
            const test_call *before = NULL;
            for (; is_wanted && size.turn < count_turns(source, &size); size.turn++) {
                before = add_turn(list, source, &size, before);
            }
        }
    }
}
