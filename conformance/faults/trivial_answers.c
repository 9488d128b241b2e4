/* Shows that no case passes an answer that computes nothing, or too little.
 *
 *   trivial_answers PACK < CASES
 *
 * The answers are zeros, a constant, the input itself, and the expected values at half their
 * precision. One may be right in truth, as the input is for `relu` of an unsigned integer. So an
 * answer that passes is judged again, by the reference, on inputs that owe nothing to the case.
 *
 * Prints "! CASE ANSWER" where that shows it to be wrong, "= CASE ANSWER" where it does not, and
 * last the count of cases. */
#include "call_list.h"
#include "cast_view.h"
#include "fatal.h"
#include "operands.h"
#include "pack_calls.h"
#include "rule_search.h"

#include <dtcheck/function.h>
#include <dtcheck/text.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum answer { ZEROS, ONES, CONSTANT, INPUT, HALF_PRECISION, ANSWER_END } answer;
static const char *const answer_names[] = {"zeros", "ones", "constant", "input", "half"};

static void require(dt_status status, const dt_error *error) {
    if (status != DT_OK) {
        fatal("%s", error->message);
    }
}

/* Rounds to nearest, or else truncates, so that a number stays one. */
static void halve_float(const dt_format *format, void *element) {
    int dropped = (format->mantissa_bits + 1) / 2;
    uint64_t word = 0, low = (UINT64_C(1) << dropped) - 1;
    memcpy(&word, element, (size_t)format->size);
    const uint64_t tried[] = {(word + (low + 1) / 2) & ~low, word & ~low};
    unsigned before = classify(format->dtype, element);
    for (int i = 0; i < 2 && !(before & (IS_NAN | IS_INF)); i++) {
        unsigned after = classify(format->dtype, &tried[i]);
        if (!(tried[i] >> 1 >> (format->bits - 1)) && !(after & (IS_NAN | IS_INF)) &&
            !((after ^ before) & IS_NEGATIVE)) {
            memcpy(element, &tried[i], (size_t)format->size);
            return;
        }
    }
}

/* Keeps the low half of the bits, with the sign that they have. */
static void halve_integer(const dt_format *format, void *element) {
    uint64_t word = 0, top = UINT64_C(1) << (format->bits / 2 - 1);
    memcpy(&word, element, (size_t)format->size);
    word &= 2 * top - 1;
    word = format->kind == DT_KIND_SIGNED ? (word ^ top) - top : word;
    word &= UINT64_MAX >> (64 - format->bits);
    memcpy(element, &word, (size_t)format->size);
}

static void halve(const dt_view *view) {
    const dt_format *part = dt_format_of(dt_format_of(view->dtype)->part);
    for (int64_t i = 0; i < dt_view_count(view) * parts_of(view->dtype); i++) {
        if (part->kind & (DT_FLOATS | DT_INTEGERS)) {
            (part->kind & DT_FLOATS ? halve_float
                                    : halve_integer)(part, element_at(view->data, part->dtype, i));
        }
    }
}

/* Only the results are rounded, which is the least that such a kernel would lose. A truth value or
 * an index has no precision, so there it is the input. */
static void give_half_precision(const test_call *call) {
    const dt_view *out = &call->args.out[0];
    if (out->dtype != DT_BOOL && operation_of(call)->gives != DT_GIVES_INDEX) {
        memcpy(out->data, call->expected[0].values, bytes_of(out));
        halve(out);
        return;
    }
    dt_call args = call->args;
    args.in[0].data = memcpy(allocate(bytes_of(&args.in[0]) + 1, 1), call->args.in[0].data,
                             bytes_of(&args.in[0]));
    halve(&args.in[0]);
    dt_error error;
    require(dt_compute(&args, NULL, &error), &error);
    free(args.in[0].data);
}

/* That of a reduction is the first of its terms. */
static void give_input(test_call *call) {
    const dt_view *out = &call->args.out[0];
    int input = call->args.in[0].flags ? 1 : 0;
    dt_view from = dt_dense_view(NULL, call->args.in[input].dtype, out->rank, out->shape);
    from.data = allocate(bytes_of(&from) + 1, 1);
    for (element_ref at = {call, 0, 0}; at.index < dt_view_count(out); at.index++) {
        terms all = terms_of(at, input);
        if (all.count) {
            memcpy(element_at(from.data, from.dtype, at.index), all.first,
                   (size_t)dt_size(from.dtype));
        }
    }
    dt_error error;
    require(cast_view(from, *out, NULL, &error), &error);
    free(from.data);
}

static bool answer_passes(const call_list *list, answer given, const void *constant) {
    call_list answered = {0};
    bool passes = true;
    for (size_t i = 0; i < list->count && passes; i++) {
        test_call *call = add_variant(&answered, list->items[i]);
        const dt_view *out = &call->args.out[0];
        dt_error error;
        require(allocate_outputs(call, &error), &error);
        if (operation_of(call)->outputs > 1) { /* the scales, which are given right */
            memcpy(call->args.out[1].data, call->expected[1].values, bytes_of(&call->args.out[1]));
        }
        uint64_t value[2] = {0};
        if (given == ONES) {
            require(
                dt_parse_element(out->dtype, out->dtype == DT_BOOL ? "true" : "1", value, &error),
                &error);
        }
        for (int64_t k = 0; given <= CONSTANT && k < dt_view_count(out); k++) {
            memcpy(element_at(out->data, out->dtype, k), given == CONSTANT ? constant : value,
                   (size_t)dt_size(out->dtype));
        }
        if (given == INPUT) {
            give_input(call);
        } else if (given == HALF_PRECISION) {
            give_half_precision(call);
        }
        passes = resolve_choices(&(rule_search){.list = &answered}, &(rule_config){0});
    }
    call_list_free(&answered);
    return passes;
}

static uint64_t scrambled(uint64_t seed) {
    seed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (seed ^ seed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) ^ seed >> 32;
}

/* A format that has no NaN leaves open the results that would be one. */
static void open_missing_nans(test_call *call) {
    expectation *expected = &call->expected[0];
    for (element_ref at = {call, 0, 0};
         dt_op_is_function(call->args.op) && at.index < dt_view_count(&call->args.out[0]);
         at.index++) {
        double a = part_value(expected->dtype, input_of(at, 0), 0);
        double b = part_value(expected->dtype, input_of(at, operation_of(call)->inputs - 1), 0);
        const void *given = element_at(expected->values, expected->dtype, at.index);
        if (isnan(dt_function_value(call->args.op, a, b)) && expected->marks &&
            !(classify(expected->dtype, given) & IS_NAN)) {
            expected->marks[at.index] |= MARK_OPEN;
        }
    }
}

/* Every combination of inputs where there are few, and otherwise random bits. */
static void add_independent_call(call_list *list, const dt_call *model) {
    enum { MOST_BITS = 16, RANDOM_COUNT = 4096, ROW = 4 };
    const dt_operation *operation = dt_operation_of(model->op);
    dt_call args = dt_call_of(model->op);
    const dt_format *format = dt_format_of(model->in[model->in[0].flags ? 1 : 0].dtype);
    int bits = format->dtype == DT_BOOL ? 1 : dt_format_of(format->part)->bits;
    bool pointwise = dt_op_is_pointwise(model->op);
    bool is_all = pointwise && format->bits * operation->inputs <= MOST_BITS;
    const dt_block_info *block = dt_block_of(model->block_format);
    const int64_t row = model->op == DT_OP_BLOCK_DEQUANTIZE ? block->bytes
                        : model->op == DT_OP_BLOCK_QUANTIZE ? block->elements
                                                            : ROW;
    const int64_t shape[] = {is_all ? INT64_C(1) << bits * operation->inputs : RANDOM_COUNT, row};
    args.block_format = model->block_format;
    args.axis = pointwise || model->block_format ? args.axis : 1;
    for (int input = 0; input < operation->inputs; input++) {
        dt_view *in = &args.in[input];
        *in = dt_dense_view(NULL, format->dtype, pointwise ? 1 : 2, shape);
        in->data = allocate(bytes_of(in), 1);
        for (int64_t i = 0; i < dt_view_count(in) * parts_of(in->dtype); i++) {
            uint64_t word = is_all ? (uint64_t)i >> bits * input
                                   : scrambled((uint64_t)i * DT_MAX_INPUTS + (uint64_t)input);
            word &= UINT64_MAX >> (64 - bits);
            memcpy(element_at(in->data, format->part, i), &word, (size_t)dt_size(format->part));
        }
    }
    open_missing_nans(add_from_reference(list, &args));
    for (int input = 0; input < operation->inputs; input++) {
        free(args.in[input].data);
    }
}

static void check_case(const char *id, const call_list *list) {
    const test_call *first = list->items[0];
    const void *constant = element_at(first->expected[0].values, first->expected[0].dtype,
                                      dt_view_count(&first->args.out[0]) / 3);
    call_list independent = {0};
    for (answer given = ZEROS; given < ANSWER_END; given++) {
        if (!answer_passes(list, given, constant)) {
            continue;
        }
        bool can_be_right = operation_of(first)->accuracy.kind != DT_ACCURACY_ROW;
        if (can_be_right && !independent.count) {
            add_independent_call(&independent, &first->args);
        }
        bool is_right = can_be_right && answer_passes(&independent, given, constant);
        printf("%c %s %s\n", is_right ? '=' : '!', id, answer_names[given]);
    }
    call_list_free(&independent);
}

int main(int argc, char **argv) {
    pack source;
    dt_error error = {"usage: trivial_answers PACK < CASES"};
    require(argc == 2 ? pack_open(&source, argv[1], &error) : DT_ERROR_VALUE, &error);
    int count = 0;
    for (char id[128]; scanf("%127s", id) == 1; count++) {
        call_list list = {0};
        require(load_calls(&list, &source, id, &error), &error);
        if (!list.count) {
            fatal("%s has no calls", id);
        }
        check_case(id, &list);
        call_list_free(&list);
    }
    printf("%d\n", count);
    pack_close(&source);
    return EXIT_PASSED;
}
