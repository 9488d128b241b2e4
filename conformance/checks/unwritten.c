#include "unwritten.h"

#include "block_results.h"
#include "call_text.h"
#include "expected_values.h"
#include "fatal.h"
#include "operands.h"
#include "patterns.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool has_separate_results(const test_call *call) {
    dt_op op = call->args.op;
    return operation_of(call)->outputs == 1 && op != DT_OP_BLOCK_QUANTIZE &&
           op != DT_OP_BLOCK_MATMUL && op != DT_OP_CAST_STOCHASTIC;
}

static example describe_unwritten(element_ref at) {
    const dt_call *call = &at.call->args;
    const expectation *expected = &at.call->expected[at.output];
    example shown = {
        .expected =
            copy_text(expected->values
                          ? dt_element_text(expected->dtype,
                                            element_at(expected->values, expected->dtype, at.index))
                                .text
                          : "a result"),
        .actual = copy_text("unwritten"),
        .where = format("element %" PRId64 "%s in %s", at.index,
                        at.output ? " of the second output" : "", describe_call(call, 0).text)};
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        const dt_view *in = &call->in[i];
        words_add(&shown.inputs, is_per_element(call->op)
                                     ? dt_element_text(in->dtype, input_of(at, i)).text
                                     : describe_operand(in).text);
    }
    return shown;
}

static char *explain(element_ref first, const actual_output *file) {
    char *text = format("%s The first is element %" PRId64 ", ", not_written.sentence, first.index);
    if (file->elements.unwritten_line) {
        append(&text, "which has an x or z digit at %s:%" PRId64 ".", file->path,
               file->elements.unwritten_line);
    } else {
        append(&text, "which the addresses of %s skip.", file->path);
    }
    return text;
}

/* The call's own marks stay, since there the mark would allow an error too. */
static void leave_open(element_ref at) {
    expectation *expected = &at.call->expected[at.output];
    const dt_view *out = &at.call->args.out[at.output];
    if (!expected->marks) {
        expected->marks = allocate((size_t)dt_view_count(out), sizeof(mark_set));
    }
    expected->marks[at.index] = MARK_OPEN;
    if (expected->dtype == out->dtype) {
        memcpy(element_at(out->data, out->dtype, at.index),
               element_at(expected->values, out->dtype, at.index), (size_t)dt_size(out->dtype));
    }
}

bool set_unwritten_aside(unwritten_tally *tally, test_call *call, const actual_files *files) {
    fault_class *fault = &tally->fault;
    const int64_t before = fault->wrong;
    for (int output = 0; output < operation_of(call)->outputs; output++) {
        const actual_output *file = &files->outputs[output];
        int64_t count = file->elements.unwritten ? dt_view_count(&call->args.out[output]) : 0;
        for (element_ref at = {call, output, 0}; at.index < count; at.index++) {
            if (!file->elements.unwritten[at.index]) {
                continue;
            }
            if (fault->wrong++ == 0) {
                fault->explanation = explain(at, file);
            }
            if (fault->examples.count < MAX_EXAMPLES) {
                fault->examples.items[fault->examples.count++] = describe_unwritten(at);
            }
            leave_open(at);
        }
    }
    bool is_judged = fault->wrong == before || has_separate_results(call);
    tally->unjudged += is_judged ? 0 : fault->wrong - before;
    return is_judged;
}

static example copy_example(const example *shown) {
    example copy = {.expected = copy_text(shown->expected),
                    .actual = copy_text(shown->actual),
                    .where = copy_text(shown->where)};
    for (size_t i = 0; i < shown->inputs.count; i++) {
        words_add(&copy.inputs, shown->inputs.items[i]);
    }
    return copy;
}

/* What described the other faults as the whole of the case no longer does. */
static void drop_other_names(outcome *result) {
    free(result->profile_line);
    free(result->former_cause);
    free(result->reason);
    result->profile_line = result->former_cause = result->reason = NULL;
    words_free(&result->also);
    words_free(&result->former_also);
    words_free(&result->departures);
    words_free(&result->choices);
    words_free(&result->open);
}

void add_unwritten_class(unwritten_tally *tally, outcome *result) {
    if (!tally->fault.wrong) {
        return;
    }
    drop_other_names(result);
    tally->fault.cause = copy_text(not_written.cause);
    const fault_class *fault = outcome_add_class(result, &tally->fault);
    if (!result->classes[0].counts_calls) {
        append(&result->cause, "%s%s", result->cause ? "," : "", fault->cause);
    }
    append(&result->explanation, "%s%s", result->explanation ? "\n" : "", fault->explanation);
    for (int i = 0; i < fault->examples.count && result->examples.count < MAX_EXAMPLES; i++) {
        result->examples.items[result->examples.count++] = copy_example(&fault->examples.items[i]);
    }
    result->status = CASE_FAILED;
    result->wrong += fault->wrong;
    result->checked += tally->unjudged;
    if (tally->unjudged) {
        words_add(&result->unchecked,
                  "in a call with unwritten results, the others went unchecked");
    }
}
