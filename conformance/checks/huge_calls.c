#include "huge_calls.h"

#include "block_product_calls.h"
#include "block_results.h"
#include "cast_view.h"
#include "element.h"
#include "fatal.h"
#include "layout_calls.h"
#include "operands.h"
#include "random_bits.h"
#include "random_values.h"

#include <stdlib.h>

/* The rows repeat with these periods. They are prime, so an index that wraps at a power of two
 * lands on another value. */
enum { POINTWISE_PERIOD = 65521, PERIOD = 1021 };

enum { BLOCK = 32, MATMUL_TERMS_PER_ROW = 128, SPARSE_COUNT = 6 };

bool is_mostly_zeros(const huge_case *plan, dt_op op) {
    int form = dt_operation_of(op)->form;
    return plan->stride == 1 && (form == DT_FORM_REDUCE || form == DT_FORM_QPARAMS);
}

/* One each side of 2^31 and of 2^32, and the largest value at the end. */
int64_t place_among_zeros(const huge_case *plan, int64_t index) {
    const int64_t half = INT64_C(1) << 31;
    const int64_t places[SPARSE_COUNT] = {
        7, half - 1, half + 1, 2 * half - 1, 2 * half + 1, plan->count - 1};
    return places[index];
}

static void add_sparse_call(call_list *small, dt_call args) {
    const int64_t count = SPARSE_COUNT;
    double values[SPARSE_COUNT] = {1, 2, 4, 8, dt_is(args.in[0].dtype, DT_FLOATS) ? -16 : 16, 200};
    uint64_t elements[2 * SPARSE_COUNT];
    args.in[0] = dt_dense_view(elements, args.in[0].dtype, 1, &count);
    dt_error error;
    if (cast_view(dt_dense_view(values, DT_F64, 1, &count), args.in[0], NULL, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    args.axis = DT_NO_AXIS;
    add_from_reference(small, &args);
}

static dt_view shape_of_input(const dt_call *args, int input, int64_t rows, int64_t row) {
    dt_dtype dtype = args->in[input].dtype;
    int role = dt_role_of(args->op, input);
    int64_t block = dt_call_block_size(args), shape[] = {rows, row};
    if (dt_operation_of(args->op)->form == DT_FORM_UNPACK) {
        shape[0] = args->count * dt_format_of(args->dtype)->bits / 8;
        return dt_dense_view(NULL, dtype, 1, shape);
    }
    if (role == DT_ROLE_VALUE && input > 0) {
        return dt_dense_view(NULL, dtype, 2, (const int64_t[]){row, MATMUL_TERMS_PER_ROW / row});
    }
    if (role == DT_ROLE_WEIGHT || role == DT_ROLE_BIAS) {
        return dt_dense_view(NULL, dtype, 1, &row);
    }
    if (role == DT_ROLE_EPSILON) {
        return args->in[input];
    }
    if (role != DT_ROLE_VALUE && (!block || role == DT_ROLE_TENSOR_SCALE)) {
        return dt_dense_view(NULL, dtype, 0, NULL);
    }
    shape[1] = role == DT_ROLE_VALUE ? row : row / block;
    return dt_dense_view(NULL, dtype, 2, shape);
}

/* None of them is open. */
static void *random_input(int role, dt_dtype dtype, int64_t count) {
    if (role == DT_ROLE_ZERO_POINT) {
        return random_codes(dtype, count, 8);
    }
    if (role != DT_ROLE_VALUE) {
        return random_scales(dtype, count);
    }
    if (dt_is(dtype, DT_KIND_FLOAT)) {
        return random_values(dtype, count);
    }
    return random_codes(dtype, count, 1U << dt_format_of(dtype)->bits);
}

static void add_call_of_rows(call_list *small, dt_call args, int64_t rows, int64_t row) {
    const dt_operation *operation = dt_operation_of(args.op);
    args.block_size = args.block_size ? BLOCK : 0;
    args.axis = dt_call_block_size(&args) || operation->form == DT_FORM_REDUCE ||
                        operation->form == DT_FORM_ALONG_AXIS
                    ? 1
                    : DT_NO_AXIS;
    args.count = operation->form == DT_FORM_UNPACK ? rows * row : 0;
    for (int i = 0; i < operation->inputs; i++) {
        dt_view *in = &args.in[i];
        *in = shape_of_input(&args, i, rows, row);
        in->data = random_input(dt_role_of(args.op, i), in->dtype, dt_view_count(in));
    }
    add_from_reference(small, &args);
    for (int i = 0; i < operation->inputs; i++) {
        free(args.in[i].data);
    }
}

/* The first elements, which are all that a far-apart call has, go up and down in turn. So other
 * random bits change some of them, whatever the backend's map. */
static void add_stochastic_call(check_context *context, const call_list *values, call_list *small) {
    call_list sources = {0}, declined = {0};
    add_pinned_sources(&context->exec, values, &sources, &declined);
    test_call *source = pointwise_source(context, &sources);
    int64_t kinds, placed = 0;
    test_call *made = add_hard_values(small, source, POINTWISE_PERIOD, &kinds);
    const mark_set *marks = source->expected[0].marks;
    for (int64_t i = 0; marks && placed < SPARSE_COUNT && i < source->args.out[0].shape[0]; i++) {
        if (marks[i] == (placed % 2 ? MARK_UPPER_SIDE : MARK_LOWER_SIDE) &&
            part_value(source->args.in[0].dtype, input_of((element_ref){source, 0, i}, 0), 0) > 0) {
            copy_elements(made, placed++, source, i, 1);
        }
    }
    call_list_free(&sources);
    call_list_free(&declined);
}

/* A decoder gets the blocks of the first call of `values`, whose scales are usual ones. */
static void add_call_of_blocks(call_list *small, dt_call args, int64_t rows, int64_t row) {
    const dt_view given = args.in[0];
    const dt_block_layout *block = dt_block_layout_of(args.block_format);
    bool encodes = args.op == DT_OP_BLOCK_QUANTIZE;
    dt_view *in = &args.in[0];
    *in = dt_dense_view(NULL, given.dtype, 2,
                        (int64_t[]){rows, encodes ? row : row / block->elements * block->bytes});
    int64_t count = dt_view_count(in), period = dt_view_count(&given) - block->bytes;
    in->data = encodes ? random_values(in->dtype, count) : allocate((size_t)count, 1);
    for (int64_t i = 0; !encodes && i < count; i++) {
        ((uint8_t *)in->data)[i] = ((const uint8_t *)given.data)[i % period];
    }
    add_from_reference(small, &args);
    free(in->data);
}

int64_t add_small_call(check_context *context, const huge_case *plan, const call_list *values,
                       call_list *small) {
    const dt_call *first = &values->items[0]->args;
    int64_t kinds, rows = plan->count < PERIOD ? plan->count : PERIOD;
    if (dt_op_is_pointwise(first->op)) {
        add_hard_values(small, pointwise_source(context, values), POINTWISE_PERIOD, &kinds);
        return POINTWISE_PERIOD;
    }
    if (first->op == DT_OP_CAST_STOCHASTIC) {
        add_stochastic_call(context, values, small);
        return POINTWISE_PERIOD;
    }
    if (first->op == DT_OP_BLOCK_MATMUL) {
        add_block_product_of_rows(small, first, rows, plan->row);
        return rows;
    }
    if (is_mostly_zeros(plan, first->op)) {
        add_sparse_call(small, *first);
        return SPARSE_COUNT;
    }
    if (converts_blocks(first->op)) {
        add_call_of_blocks(small, *first, rows, plan->row);
        return rows;
    }
    add_call_of_rows(small, *first, rows, plan->row);
    return rows;
}
