/* A pack may be damaged, so nothing in it is trusted. */
#include "pack_calls.h"

#include "enlarged_calls.h"
#include "export.h"
#include "fatal.h"
#include "own_results.h"

#include <dtcheck/compute.h>
#include <dtcheck/text.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For all the operands of a case; far above any that the oracle writes. */
enum { MAX_ELEMENTS = 1 << 26 };

static dt_dtype dtype_of(const node *map) {
    const char *name = node_text(map, "dtype");
    return name ? dt_find_dtype(name) : DT_NO_DTYPE;
}

static dt_status load_array(const pack *source, const node *at, dt_dtype dtype, int64_t count,
                            void **array, dt_error *error) {
    return source->arrays.of_export
               ? export_read_array(source, at, dtype, count, array, error)
               : pack_read_array(source, at, count, dt_size(dtype), array, error);
}

static dt_status load_view(const pack *source, const node *map, dt_view *view, dt_error *error) {
    const node *extents = node_get(map, "shape");
    size_t rank = node_count(extents, NODE_LIST);
    int64_t shape[DT_MAX_RANK], room = MAX_ELEMENTS;
    for (size_t axis = 0; axis < rank; axis++) {
        int64_t extent = node_number(extents->items[axis], -1);
        if (axis == DT_MAX_RANK || extent < 0 || extent > room) {
            return pack_damaged(&source->calls, "a shape is past the limit of rank or of elements",
                                error);
        }
        shape[axis] = extent;
        room /= extent ? extent : 1;
    }
    *view = dt_dense_view(NULL, dtype_of(map), (int)rank, shape);
    view->flags = node_is_true(map, "scalar") ? DT_HOST_SCALAR : 0;
    if (view->dtype == DT_NO_DTYPE) {
        return DT_OK;
    }
    return load_array(source, node_get(map, "at"), view->dtype, dt_view_count(view), &view->data,
                      error);
}

static dt_status load_mask(const pack *source, const char *name, const node *at, int64_t count,
                           mark_set *marks, dt_error *error) {
    dt_rule rule = dt_find_rule(name);
    mark_set mark = strcmp(name, "open") == 0      ? MARK_OPEN
                    : strcmp(name, "bounded") == 0 ? MARK_BOUNDED
                    : rule >= 0                    ? rule_bit(rule)
                                                   : 0;
    if (!mark) {
        return pack_damaged(&source->calls, "a mask has an unknown name", error);
    }
    void *mask;
    dt_status status = load_array(source, at, DT_BOOL, count, &mask, error);
    for (int64_t i = 0; status == DT_OK && i < count; i++) {
        marks[i] |= ((const uint8_t *)mask)[i] ? mark : 0;
    }
    free(mask);
    return status;
}

static dt_status load_doubles(const pack *source, const node *at, dt_dtype dtype, int64_t count,
                              double **array, dt_error *error) {
    void *read = NULL;
    dt_status status = at ? load_array(source, at, dtype, count, &read, error) : DT_OK;
    *array = read;
    return status;
}

static dt_status load_output(const pack *source, const node *map, test_call *made, int output,
                             dt_error *error) {
    dt_view *view = &made->args.out[output];
    expectation *expected = &made->expected[output];
    dt_status status = load_view(source, map, view, error);
    expected->dtype = view->dtype;
    expected->values = view->data;
    view->data = NULL;

    int64_t count = dt_view_count(view), parts = parts_of(view->dtype);
    const node *masks = node_get(map, "masks");
    if (node_count(masks, NODE_MAP)) {
        expected->marks = allocate((size_t)count, sizeof *expected->marks);
    }
    for (size_t i = 0; status == DT_OK && i < node_count(masks, NODE_MAP); i += 2) {
        status = load_mask(source, masks->items[i]->text, masks->items[i + 1], count,
                           expected->marks, error);
    }
    for (int64_t i = 0; expected->marks && i < count; i++) {
        made->marks |= expected->marks[i];
    }
    if (status == DT_OK) {
        status = load_doubles(source, node_get(map, "exact"), parts > 1 ? DT_C128 : DT_F64, count,
                              &expected->exact, error);
    }
    if (status == DT_OK) {
        status = load_doubles(source, node_get(map, "exact_rest"), DT_F64, count,
                              &expected->exact_rest, error);
    }
    const dt_rule_info *accumulate = dt_rule_of(DT_RULE_ACCUMULATE);
    for (int i = 0; status == DT_OK && i < accumulate->value_count; i++) {
        char key[64];
        snprintf(key, sizeof key, "bound%s%s", i ? "_" : "", i ? accumulate->values[i] : "");
        status =
            load_doubles(source, node_get(map, key), DT_F64, count, &expected->bounds[i], error);
    }
    return status;
}

/* Whether the outputs have the shapes that the inputs call for. Dtypes that may not mix, and a
 * scalar out of range, are what some calls are about, so all get the same dtype here. */
static bool shapes_agree(const test_call *made) {
    dt_call call = made->args;
    const dt_operation *operation = operation_of(made);
    bool mixes = operation->form == DT_FORM_ELEMENTWISE;
    for (int i = 0; i < operation->inputs; i++) {
        if (call.in[i].dtype == DT_NO_DTYPE || (call.in[i].flags && call.in[i].rank)) {
            return false;
        }
        if (mixes && dt_role_of(call.op, i) == DT_ROLE_VALUE) {
            call.in[i].dtype = operation->takes & DT_KIND_SIGNED ? DT_I32 : DT_F32;
            call.in[i].flags = 0;
        }
    }
    bool agree = prepare_call(&call, NULL, NULL) == DT_OK;
    for (int i = 0; agree && i < operation->outputs; i++) {
        const dt_view *given = &made->args.out[i], *expected = &call.out[i];
        agree =
            given->rank == expected->rank && (mixes || given->dtype == expected->dtype) &&
            memcmp(given->shape, expected->shape, (size_t)expected->rank * sizeof(int64_t)) == 0;
    }
    return agree;
}

/* An absent or senseless number is one that can_enlarge refuses. */
static int64_t extent_of(const node *map, const char *key, int64_t if_absent) {
    const node *number = node_get(map, key);
    int64_t extent = number ? node_number(number, -1) : if_absent;
    return extent > MAX_ELEMENTS ? -1 : extent;
}

static dt_status load_sizes(const pack *source, const node *list, test_call *made,
                            dt_error *error) {
    made->size_count = node_count(list, NODE_LIST);
    made->sizes = made->size_count ? allocate(made->size_count, sizeof *made->sizes) : NULL;
    for (size_t i = 0; i < made->size_count; i++) {
        const node *map = list->items[i];
        made->sizes[i] = (product_size){
            .lines = {extent_of(map, "m", 0), extent_of(map, "n", 0)},
            .terms = extent_of(map, "k", 0),
            .batches = {extent_of(map, "a_batch", 0), extent_of(map, "b_batch", 0)},
            .block = extent_of(map, "block", 0),
            .transposed = {node_is_true(map, "a_transposed"), node_is_true(map, "b_transposed")}};
        if (!can_enlarge(made, &made->sizes[i])) {
            return pack_damaged(&source->calls, "a call cannot be enlarged to one of its sizes",
                                error);
        }
    }
    return DT_OK;
}

static dt_status load_call(const pack *source, const node *map, test_call *made, dt_error *error) {
    const char *name = node_text(map, "op");
    dt_call *call = &made->args;
    bool is_own = name && dt_own_operation.form && strcmp(name, dt_own_operation.name) == 0;
    *call = dt_call_of(is_own ? DT_OP_OWN : name ? dt_find_op(name) : DT_NO_OP);
    call->dtype = dtype_of(map);
    call->axis = (int32_t)node_number(node_get(map, "axis"), DT_NO_AXIS);
    call->block_size = node_number(node_get(map, "block_size"), 0);
    call->count = node_number(node_get(map, "count"), 0);
    call->symmetric = node_is_true(map, "symmetric");
    call->block_format = dt_find_block_format(node_text(map, "format"));
    call->bit_count = (int32_t)node_number(node_get(map, "bit_count"), 0);
    made->draws = node_number(node_get(map, "draws"), 0);
    made->may_refuse = node_is_true(map, "may_refuse");
    made->sweep_only = node_is_true(map, "sweep_only");
    made->added_later = node_is_true(map, "added_later");

    const dt_operation *operation = operation_of(made);
    const node *inputs = node_get(map, "inputs"), *outputs = node_get(map, "outputs");
    if (call->op == DT_NO_OP || node_count(inputs, NODE_LIST) != (size_t)operation->inputs ||
        node_count(outputs, NODE_LIST) != (size_t)operation->outputs) {
        return pack_damaged(&source->calls, "a call is of no operation that this dtcheck has",
                            error);
    }
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < operation->inputs; i++) {
        status = load_view(source, inputs->items[i], &call->in[i], error);
    }
    for (int i = 0; status == DT_OK && i < operation->outputs; i++) {
        status = load_output(source, outputs->items[i], made, i, error);
    }
    if (status == DT_OK && !shapes_agree(made)) {
        return pack_damaged(&source->calls, "the operands of a call do not fit together", error);
    }
    /* A pack has only the inputs of the user's own function. */
    if (status == DT_OK && is_own && !call->out[0].dtype) {
        call->out[0].dtype = own_result_dtype();
        status = expect_own_results(made, error);
    }
    if (status == DT_OK && made->draws &&
        (call->op != DT_OP_CAST_STOCHASTIC || made->draws < 0 ||
         (made->draws & (made->draws - 1)) || made->draws > INT64_C(1) << call->bit_count)) {
        return pack_damaged(&source->calls, "a call has a bad count of draws", error);
    }
    return status == DT_OK ? load_sizes(source, node_get(map, "enlarge_to"), made, error) : status;
}

/* With those of its enlargements, whose products may pass the range of an integer. */
static double count_elements(const test_call *made) {
    double count = (double)made->draws * (double)dt_view_count(&made->args.out[0]);
    for (size_t i = 0; i < made->size_count; i++) {
        const product_size *size = &made->sizes[i];
        double m = (double)size->lines[0], n = (double)size->lines[1];
        double batch = fmax(fmax((double)size->batches[0], (double)size->batches[1]), 1);
        count += (double)count_turns(made, size) * batch * ((m + n) * (double)size->terms + m * n);
    }
    for (int i = 0; i < operation_of(made)->inputs; i++) {
        count += (double)dt_view_count(&made->args.in[i]);
    }
    for (int i = 0; i < operation_of(made)->outputs; i++) {
        count += (double)dt_view_count(&made->args.out[i]);
    }
    return count;
}

static dt_status load_list(call_list *list, const pack *source, const node *calls,
                           dt_error *error) {
    dt_status status = DT_OK;
    double elements = 0;
    for (size_t i = 0; status == DT_OK && i < node_count(calls, NODE_LIST); i++) {
        test_call *made = add_call(list);
        status = load_call(source, calls->items[i], made, error);
        if (status == DT_OK && (elements += count_elements(made)) > MAX_ELEMENTS) {
            status = pack_damaged(&source->calls, "a case is past the limit of elements", error);
        }
    }
    return status;
}

dt_status load_calls(call_list *list, const pack *source, const char *id, dt_error *error) {
    if (source->calls.of_export) {
        const pack of_case = export_case(source, id);
        return load_list(list, &of_case, node_get(source->cases, id), error);
    }
    document line;
    dt_status status = pack_read_case(source, id, &line, error);
    status =
        status == DT_OK ? load_list(list, source, node_get(line.root, "calls"), error) : status;
    document_free(&line);
    return status;
}
