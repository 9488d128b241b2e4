#include "examples.h"

#include "call_text.h"
#include "operands.h"

#include <dtcheck/text.h>
#include <inttypes.h>

static example describe_mismatch(const mismatch *found) {
    element_ref at = found->at;
    const dt_call *call = &at.call->args;
    const dt_view *out = &call->out[at.output];
    example shown = {.expected = copy_text(dt_element_text(out->dtype, found->expected).text),
                     .actual = copy_text(dt_element_text(out->dtype, actual_at(at)).text)};
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        const void *element = input_of(at, i);
        words_add(&shown.inputs, element ? dt_element_text(call->in[i].dtype, element).text
                                         : describe_operand(&call->in[i]).text);
    }
    shown.where =
        format("element %" PRId64 "%s in %s", at.index, at.output ? " of the second output" : "",
               describe_call(call, at.call->views).text);
    return shown;
}

static char *eval_arguments(element_ref at) {
    const dt_call *call = &at.call->args;
    char *text = copy_text(operation_of(at.call)->name);
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        const dt_view *in = &call->in[i];
        append(&text, " %s%s:%s", in->flags ? "scalar:" : "", dt_name(in->dtype),
               dt_bits_text(in->dtype, input_of(at, i)).text);
    }
    if (call->dtype != DT_NO_DTYPE) {
        append(&text, " --to %s", dt_name(call->dtype));
    }
    return text;
}

void add_examples(const mismatch_stats *stats, outcome *result) {
    result->wrong = stats->count;
    for (int i = 0; i < stats->sample_count && i < MAX_EXAMPLES; i++) {
        result->examples.items[result->examples.count++] = describe_mismatch(&stats->samples[i]);
    }
    if (stats->count && dt_op_is_pointwise(stats->samples[0].at.call->args.op)) {
        result->eval = eval_arguments(stats->samples[0].at);
    }
}
