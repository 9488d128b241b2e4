#include "encoder_bound.h"

#include "element.h"

#include <math.h>
#include <string.h>

double error_of_values(const encoded_block *block, const double *values) {
    double sum = 0;
    for (int i = 0; i < block->count; i++) {
        sum += (values[i] - block->x[i]) * (values[i] - block->x[i]);
    }
    return sqrt(sum / block->count);
}

/* A scale that is not finite leaves no value finite, since even 0 times inf is NaN. */
static block_flaw find_invalid_part(judged_block *judged) {
    const encoded_block *block = &judged->block;
    const expected_values outputs = actual_outputs(block->call);
    if (!isfinite(judged->actual[0])) {
        return SCALE_INVALID;
    }
    for (int i = 0; !block->layout && i < block->count; i++) {
        if (codes_of_block(block, outputs)[i * block->stride] >> 4) {
            judged->worst = i;
            return HIGH_BITS_SET;
        }
    }
    bool is_negative = !block->layout && ((const uint8_t *)outputs.of[1])[block->index] >> 7;
    return is_negative ? SCALE_INVALID : NO_FLAW;
}

static bool is_between(double value, double actual, double x) {
    return actual < x ? actual < value && value <= x : x <= value && value < actual;
}

static block_flaw find_stray_element(judged_block *judged) {
    const encoded_block *block = &judged->block;
    double sides[2][DT_MAX_BLOCK_ELEMENTS];
    decode_block(block, actual_outputs(block->call), -1, sides[0]);
    decode_block(block, actual_outputs(block->call), 1, sides[1]);
    for (int i = 0; i < block->count; i++) {
        double x = block->x[i], actual = judged->actual[i];
        if (fabs(actual - x) > STRAY_ERROR_LIMIT * judged->steps[i] &&
            (is_between(sides[0][i], actual, x) || is_between(sides[1][i], actual, x))) {
            judged->worst = i;
            return ELEMENT_STRAYS;
        }
    }
    return NO_FLAW;
}

void judge_block(judged_block *judged, const dt_call *call, int64_t index, expected_values plain,
                 const dt_rules *rules) {
    const encoded_block *block = &judged->block;
    read_encoded_block(&judged->block, call, index, rules);
    judged->flaw = NO_FLAW;
    if (block->is_open) {
        return;
    }
    decode_block(block, actual_outputs(call), 0, judged->actual);
    decode_block(block, plain, 0, judged->plain);
    find_steps(block, judged->steps);
    double squares = 0, most_steps = 0;
    judged->worst = 0;
    for (int i = 0; i < block->count; i++) {
        double error = fabs(judged->actual[i] - block->x[i]);
        squares += judged->steps[i] * judged->steps[i];
        /* The plain encoder's own arithmetic is f32, which an extreme tensor scale defeats. */
        if (error > most_steps * judged->steps[i] && error > fabs(judged->plain[i] - block->x[i])) {
            most_steps = error / judged->steps[i];
            judged->worst = i;
        }
    }
    /* An error that is spread evenly over a step has a twelfth of its square. */
    judged->plain_error =
        fmax(error_of_values(block, judged->plain), sqrt(squares / 12 / block->count));
    judged->error = error_of_values(block, judged->actual);
    judged->flaw = find_invalid_part(judged);
    judged->ratio = judged->flaw ? INFINITY : judged->error / judged->plain_error;
    if (judged->flaw) {
        return;
    }
    if (judged->ratio > BLOCK_ERROR_LIMIT) {
        judged->flaw = BLOCK_TOO_FAR;
    } else if (most_steps > sqrt(block->sub_block) / 2) {
        judged->flaw = ELEMENT_TOO_FAR;
    } else if (most_steps > STRAY_ERROR_LIMIT) {
        judged->flaw = find_stray_element(judged);
    }
}

call_error measure_call(const dt_call *call, expected_values plain, const dt_rules *rules) {
    call_error measured = {0};
    double squares = 0, counted = 0;
    for (int64_t index = 0, count = count_encoded_blocks(call); index < count; index++) {
        judged_block judged;
        judge_block(&judged, call, index, plain, rules);
        measured.has_flaw |= judged.flaw != NO_FLAW;
        if (!judged.block.is_open && isfinite(judged.ratio)) {
            measured.worst_ratio = fmax(measured.worst_ratio, judged.ratio);
        }
        if (!judged.block.is_open && !judged.flaw) {
            squares += judged.ratio * judged.ratio * judged.block.count;
            counted += judged.block.count;
        }
        measured.elements += judged.block.is_open ? 0 : judged.block.count;
    }
    measured.ratio = counted > 0 ? sqrt(squares / counted) : 0;
    return measured;
}

static bool is_plain(const dt_call *call, expected_values plain) {
    bool same = true;
    for (int i = 0; i < dt_operation_of(call->op)->outputs; i++) {
        size_t bytes = bytes_of(&call->out[i]);
        same = same && (!bytes || memcmp(call->out[i].data, plain.of[i], bytes) == 0);
    }
    return same;
}

bool blocks_pass(const test_call *call, const rule_config *config, flaw_visitor *visit,
                 void *context) {
    const dt_call *args = &call->args;
    const expected_values plain = expected_under(call, config);
    if (!plain.of[0] || is_plain(args, plain)) {
        return plain.of[0];
    }
    const call_error measured = measure_call(args, plain, &config->rules);
    const bool too_far = call_is_too_far(&measured), passes = !too_far && !measured.has_flaw;
    for (int64_t index = 0; visit && !passes && index < count_encoded_blocks(args); index++) {
        judged_block judged;
        judge_block(&judged, args, index, plain, &config->rules);
        if (too_far && !judged.flaw && !judged.block.is_open && judged.ratio > CALL_ERROR_LIMIT) {
            judged.flaw = CALL_TOO_FAR;
        }
        if (judged.flaw && !visit(&judged, context)) {
            break;
        }
    }
    return passes;
}

typedef struct mismatch_walk {
    test_call *call;
    expected_values plain;
    mismatch_visitor *visit;
    void *context;
} mismatch_walk;

static bool visit_as_mismatch(const judged_block *judged, void *context) {
    const mismatch_walk *walk = context;
    const encoded_block *block = &judged->block;
    mismatch found = {.at = {walk->call, 0, block->first + judged->worst * block->stride}};
    if (block->layout) {
        const uint8_t *actual = codes_of_block(block, actual_outputs(block->call));
        const uint8_t *plain = codes_of_block(block, walk->plain);
        int byte = 0;
        while (byte + 1 < block->layout->bytes && actual[byte] == plain[byte]) {
            byte++;
        }
        found.at.index = block->index * block->layout->bytes + byte;
    } else if (judged->flaw == SCALE_INVALID) {
        found.at = (element_ref){walk->call, 1, block->index};
    }
    memcpy(found.expected, (const uint8_t *)walk->plain.of[found.at.output] + found.at.index, 1);
    return walk->visit(&found, walk->context);
}

bool encoding_passes(test_call *call, const rule_config *config, mismatch_visitor *visit,
                     void *context) {
    if (!visit) {
        return blocks_pass(call, config, NULL, NULL);
    }
    mismatch_walk walk = {call, expected_under(call, config), visit, context};
    return blocks_pass(call, config, visit_as_mismatch, &walk);
}
