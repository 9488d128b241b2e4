#include "call_text.h"

#include "test_call.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <string.h>

DT_PRINTF(2, 3) static void add(call_text *to, const char *pattern, ...) {
    size_t length = strlen(to->text);
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(to->text + length, sizeof to->text - length, pattern, arguments);
    va_end(arguments);
}

call_text describe_operand(const dt_view *view) {
    call_text text = {""};
    if (view->flags & DT_HOST_SCALAR) {
        add(&text, "the scalar %s", dt_value_text(view->dtype, view->data).text);
        return text;
    }
    add(&text, "%s[", dt_name(view->dtype));
    for (int axis = 0; axis < view->rank; axis++) {
        add(&text, "%s%" PRId64, axis ? "," : "", view->shape[axis]);
    }
    add(&text, "]");
    return text;
}

call_text describe_call(const dt_call *call, unsigned views) {
    static const char *const names[VIEW_BITS] = {"overlapping", "in place",   "broadcast",
                                                 "reversed",    "transposed", "strided output",
                                                 "strided",     "unaligned"};
    const dt_operation *operation = dt_operation_of(call->op);
    call_text text = {""};
    add(&text, "%s of", operation->name);
    for (int i = 0; i < operation->inputs; i++) {
        add(&text, "%s %s", i ? "," : "", describe_operand(&call->in[i]).text);
    }
    if (call->axis != DT_NO_AXIS) {
        add(&text, " on axis %d", call->axis);
    }
    if (call->block_size) {
        add(&text, " in blocks of %" PRId64, call->block_size);
    }
    if (call->block_format) {
        add(&text, " in %s", dt_block_of(call->block_format)->name);
    }
    if (call->bit_count) {
        add(&text, " with %d random bits", call->bit_count);
    }
    add(&text, "%s", call->symmetric ? ", symmetric" : "");
    for (int bit = 0; bit < VIEW_BITS; bit++) {
        if (views >> bit & 1) {
            add(&text, "%s%s", views & ((1U << bit) - 1) ? ", " : " (", names[bit]);
        }
    }
    add(&text, "%s", views ? ")" : "");
    return text;
}
