#include "encoder_examples.h"

#include "call_text.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <math.h>

static const void *input_at(const encoded_block *block, int element) {
    const dt_view *x = &block->call->in[0];
    return element_at(x->data, x->dtype, block->first + element * block->stride);
}

static void append_scales(char **text, const encoded_block *block, int element) {
    const expected_values outputs = actual_outputs(block->call);
    if (!block->layout) {
        append(text, "the scale %s under the tensor scale %.9g",
               dt_element_text(DT_F8E4M3FN, (const uint8_t *)outputs.of[1] + block->index).text,
               block->tensor_scale);
        return;
    }
    dt_block_fields fields;
    dt_block_unpack(block->layout, codes_of_block(block, outputs), &fields);
    const uint16_t scale = (uint16_t)fields.bits[DT_FIELD_SCALE];
    const uint16_t minimum = (uint16_t)fields.bits[DT_FIELD_MINIMUM];
    append(text, "the scale %s", dt_element_text(DT_F16, &scale).text);
    if (block->layout->minimum_sign) {
        append(text, " and the minimum %s", dt_element_text(DT_F16, &minimum).text);
    }
    if (block->layout->sub_block) {
        int sub = element / block->sub_block;
        append(text, "; sub-block %d has the scale bits 0x%02" PRIx32, sub,
               fields.bits[DT_FIELD_SUB_SCALES + sub]);
    }
}

static char *describe_error(const judged_block *judged, const call_error *of_call) {
    char *text = format("block %" PRId64 " has the greatest magnitude %.9g and ",
                        judged->block.index, judged->block.amax);
    append_scales(&text, &judged->block, judged->worst);
    if (isfinite(judged->ratio)) {
        append(&text, "; its rms error of %.3g is %.3g times the plain error", judged->error,
               judged->ratio);
    }
    if (judged->flaw == BLOCK_TOO_FAR) {
        append(&text, ", where %g is allowed", BLOCK_ERROR_LIMIT);
    } else if (of_call) {
        append(&text, ", and that of the call %.3g times, where %g is allowed", of_call->ratio,
               CALL_ERROR_LIMIT);
    } else if (isfinite(judged->ratio)) {
        int at = judged->worst;
        append(&text, ", and this element is %.3g steps off%s",
               fabs(judged->actual[at] - judged->block.x[at]) / judged->steps[at],
               judged->flaw == ELEMENT_STRAYS ? ", past a nearer code" : "");
    }
    return text;
}

example describe_encoded_block(element_ref at, const rule_config *config) {
    const dt_call *call = &at.call->args;
    const expected_values plain = expected_under(at.call, config);
    judged_block judged;
    judge_block(&judged, call, encoded_block_of(at), plain, &config->rules);
    const encoded_block *block = &judged.block;
    const call_error of_call =
        judged.flaw ? (call_error){0} : measure_call(call, plain, &config->rules);
    example shown = {
        .expected = format("about %.9g, as the plain encoder's code decodes, with a step of %.3g",
                           judged.plain[judged.worst], judged.steps[judged.worst]),
        .actual = judged.flaw == HIGH_BITS_SET
                      ? format("the byte 0x%02x", *(const uint8_t *)actual_at(at))
                      : format("decodes to %.9g", judged.actual[judged.worst]),
        .where = format("element %d of block %" PRId64 " in %s", judged.worst, block->index,
                        describe_call(call, at.call->views).text),
        .context = describe_error(&judged, judged.flaw ? NULL : &of_call)};
    words_add(&shown.inputs,
              dt_element_text(call->in[0].dtype, input_at(block, judged.worst)).text);
    return shown;
}

char *eval_of_encoded_block(element_ref at) {
    const dt_call *call = &at.call->args;
    if (call->op != DT_OP_NVFP4_QUANTIZE) {
        return NULL;
    }
    encoded_block block;
    read_encoded_block(&block, call, encoded_block_of(at), &(dt_rules){0});
    char *text = copy_text(operation_of(at.call)->name);
    for (int i = 0; i < block.count; i++) {
        append(&text, " %s:%s", dt_name(call->in[0].dtype),
               dt_bits_text(call->in[0].dtype, input_at(&block, i)).text);
    }
    append(&text, " --to %s --tensor-scale %s", dt_name(call->dtype),
           dt_bits_text(DT_F32, call->in[1].data).text);
    return text;
}

void add_error_ratios(const call_list *list, const rule_config *config, outcome *result) {
    if (!is_bounded_encoder(&list->items[0]->args) || !ends_with(result->id, "/values")) {
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        const expected_values plain =
            call->status == DT_OK ? expected_under(call, config) : (expected_values){0};
        if (plain.of[0]) {
            call_error measured = measure_call(&call->args, plain, &config->rules);
            result->block_error_ratio = fmax(result->block_error_ratio, measured.worst_ratio);
            result->call_error_ratio = fmax(result->call_error_ratio,
                                            measured.elements >= WHOLE_CALL ? measured.ratio : 0);
        }
    }
}
