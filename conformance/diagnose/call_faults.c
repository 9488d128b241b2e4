#include "call_faults.h"

#include "call_text.h"
#include "causes.h"
#include "result_dtype.h"

#include <stdlib.h>
#include <string.h>

const char *error_cause(const test_call *call, const rule_config *config) {
    bool is_error = call->status != DT_OK && call->status != DT_UNSUPPORTED && !call->refused;
    if (call->violation || !is_error || error_is_allowed(call, config)) {
        return call->violation;
    }
    return call->status == DT_ERROR_DTYPE   ? "result_dtype"
           : call->status == DT_ERROR_SHAPE ? "result_shape"
                                            : "error";
}

const char *dtype_cause(const test_call *call, const rule_config *config) {
    dt_dtype expected;
    return dtype_passes(call, config, &expected) ? NULL : call->refused ? "error" : "result_dtype";
}

static bool has_written(const test_call *call) {
    const dt_view *out = &call->args.out[0];
    const uint8_t *bytes = out->data, *before = call->initial;
    for (size_t i = 0; bytes && i < bytes_of(out); i++) {
        if (bytes[i] != (before ? before[i] : POISON)) {
            return true;
        }
    }
    return false;
}

void keep_values_of_wrong_type(const call_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        const char *cause = error_cause(call, &(rule_config){0});
        bool wrong_type = call->status == DT_ERROR_DTYPE || call->status == DT_ERROR_SHAPE;
        if (cause && wrong_type && has_written(call)) {
            call->violation = cause;
            call->status = DT_OK;
        }
    }
}

/* Counts the call. Returns its class if it is the first there, to be explained, and else NULL. */
static fault_class *count_call(outcome *result, const char *cause) {
    fault_class *known = outcome_class(result, cause);
    if (known) {
        known->wrong += known->counts_calls;
        return NULL;
    }
    return outcome_add_class(
        result, &(fault_class){.cause = copy_text(cause), .wrong = 1, .counts_calls = true});
}

void add_error_classes(const call_list *list, const rule_config *config, outcome *result) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        const char *cause = error_cause(call, config);
        fault_class *fault = cause ? count_call(result, cause) : NULL;
        if (fault) {
            call_text text = describe_call(&call->args, call->views);
            fault->explanation =
                call->violation ? format("%s%sThe call was %s.", call->message,
                                         strchr(call->message, '\n') ? "\n" : " ", text.text)
                                : format("It gave an error on valid input. The call was %s.\n%s",
                                         text.text, call->message);
        }
    }
}

static void explain_dtype(const test_call *call, const rule_config *config, char **explanation) {
    const char *name = operation_of(call)->name;
    dt_dtype expected;
    dtype_passes(call, config, &expected);
    if (call->refused) {
        append(explanation, "%s gave an error; expected a result of %s.", name, dt_name(expected));
    } else {
        append(explanation, "%s gave a result of %s; expected %s.", name,
               dt_name(call->args.out[0].dtype),
               expected == DT_NO_DTYPE ? "an error" : dt_name(expected));
    }
    append(explanation, " The call was %s.", describe_call(&call->args, call->views).text);
    if (call->refused) {
        append(explanation, "\n%s", call->message);
    }
}

void add_dtype_classes(const call_list *list, const rule_config *config, const char *rule_cause,
                       outcome *result) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        const char *cause = dtype_cause(call, config);
        fault_class *fault = cause ? count_call(result, rule_cause ? rule_cause : cause) : NULL;
        if (fault && rule_cause) {
            fault->explanation = explain_rules(rule_cause);
            append(&fault->explanation, "\n");
        }
        if (fault) {
            explain_dtype(call, config, &fault->explanation);
        }
    }
}
