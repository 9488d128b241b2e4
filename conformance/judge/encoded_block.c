#include "encoded_block.h"

#include "element.h"
#include "operands.h"

#include <math.h>

bool is_bounded_encoder(const dt_call *call) {
    return call->op == DT_OP_NVFP4_QUANTIZE ||
           (call->op == DT_OP_BLOCK_QUANTIZE &&
            dt_block_of(call->block_format)->encoder == DT_ENCODER_SEARCH);
}

static const dt_block_layout *layout_of(const dt_call *call) {
    return call->op == DT_OP_BLOCK_QUANTIZE ? dt_block_layout_of(call->block_format) : NULL;
}

int64_t count_encoded_blocks(const dt_call *call) {
    const dt_block_layout *layout = layout_of(call);
    return layout ? dt_view_count(&call->out[0]) / layout->bytes : dt_view_count(&call->out[1]);
}

int64_t encoded_block_of(element_ref at) {
    const dt_block_layout *layout = layout_of(&at.call->args);
    return layout ? at.index / layout->bytes : at.output ? at.index : scale_index(at);
}

/* The magnitude that the largest sub-scale and code give under a scale of 1. In a format with
 * minimums it is that of the largest sub-minimum, which is less. */
static double reach_of(const dt_block_layout *layout) {
    if (layout->levels) {
        return -layout->levels[0];
    }
    int sub_scales = dt_block_field_values(layout, DT_FIELD_SUB_SCALES);
    return layout->minimum_sign ? sub_scales - 1 : layout->code_offset * sub_scales / 2.0;
}

static void place_nvfp4_block(encoded_block *block) {
    const dt_call *call = block->call;
    int64_t inner = call->in[0].strides[call->axis], length = call->in[0].shape[call->axis];
    int64_t blocks = call->out[1].shape[call->axis];
    int64_t start = block->index / inner % blocks * DT_NVFP4_BLOCK;
    block->first = (block->index / inner / blocks * length + start) * inner + block->index % inner;
    block->stride = inner;
    block->count = length - start < DT_NVFP4_BLOCK ? (int)(length - start) : DT_NVFP4_BLOCK;
    block->sub_block = DT_NVFP4_BLOCK;
    block->tensor_scale = part_value(DT_F32, call->in[1].data, 0);
}

void read_encoded_block(encoded_block *block, const dt_call *call, int64_t index,
                        const dt_rules *rules) {
    const dt_block_layout *layout = block->layout = layout_of(call);
    const dt_view *x = &call->in[0];
    block->call = call;
    block->index = index;
    if (layout) {
        block->first = index * layout->elements;
        block->stride = 1;
        block->count = layout->elements;
        block->sub_block = layout->sub_block ? layout->sub_block : layout->elements;
        block->tensor_scale = 1;
    } else {
        place_nvfp4_block(block);
    }
    /* A search may choose a greater scale than the plain one, so f16 must hold twice that. */
    double top = layout ? 0x1p15 * reach_of(layout)
                        : NVFP4_TOP_ELEMENT * NVFP4_TOP_SCALE * block->tensor_scale;
    bool flushes = rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS;
    double least = flushes ? least_normal_of(x->dtype) : 0;
    block->amax = 0;
    block->is_open = false;
    for (int i = 0; i < block->count; i++) {
        const void *element = element_at(x->data, x->dtype, block->first + i * block->stride);
        double value = part_value(x->dtype, element, 0), size = fabs(value);
        block->is_open |= !isfinite(size) || (layout && size > top);
        block->amax = size > block->amax ? size : block->amax;
        block->x[i] = size < least ? 0 : size > top ? copysign(top, value) : value;
    }
}

expected_values actual_outputs(const dt_call *call) {
    return (expected_values){{call->out[0].data, call->out[1].data}};
}

const uint8_t *codes_of_block(const encoded_block *block, expected_values outputs) {
    return (const uint8_t *)outputs.of[0] +
           (block->layout ? block->index * block->layout->bytes : block->first);
}

static int shifted(int code, int shift, int low, int high) {
    return code + shift < low || code + shift > high ? code : code + shift;
}

static void decode_nvfp4(const encoded_block *block, expected_values outputs, int shift,
                         double *values) {
    enum { SIGN = 8, TOP = 7 };
    const uint8_t *codes = codes_of_block(block, outputs);
    double scale = part_value(DT_F8E4M3FN, (const uint8_t *)outputs.of[1] + block->index, 0);
    for (int i = 0; i < block->count; i++) {
        int code = codes[i * block->stride];
        int place = shifted(code & SIGN ? -(code & TOP) : code & TOP, shift, -TOP, TOP);
        uint8_t moved = (uint8_t)(place < 0 ? SIGN - place : place);
        values[i] = part_value(DT_F4E2M1, &moved, 0) * scale * block->tensor_scale;
    }
}

void decode_block(const encoded_block *block, expected_values outputs, int shift, double *values) {
    if (!block->layout) {
        decode_nvfp4(block, outputs, shift, values);
        return;
    }
    dt_block_fields fields;
    float decoded[DT_MAX_BLOCK_ELEMENTS];
    dt_block_unpack(block->layout, codes_of_block(block, outputs), &fields);
    int top = dt_block_field_values(block->layout, DT_FIELD_CODES) - 1;
    for (int i = DT_FIELD_CODES; shift && i < DT_FIELD_CODES + block->count; i++) {
        fields.bits[i] = (uint32_t)shifted((int)fields.bits[i], shift, 0, top);
    }
    dt_block_values(block->layout, &fields, NULL, decoded);
    for (int i = 0; i < block->count; i++) {
        values[i] = decoded[i];
    }
}

static double squared(double value) {
    return value * value;
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

/* What rounding an f16 scale adds to the step of an element that is `times` that scale. All of a
 * block shares that rounding, so it does not average out, and counts as two ulps. */
static double from_f16(double times, double ulp) {
    return 2 * ulp * larger(times, 1);
}

/* The plain encoder's scales, before any is rounded. */
typedef struct ideal_scales {
    double step[DT_MAX_SUB_BLOCKS], depth[DT_MAX_SUB_BLOCKS];
    double scale, minimum;
} ideal_scales;

static ideal_scales scales_of_sub_blocks(const encoded_block *block) {
    const dt_block_layout *layout = block->layout;
    int codes = dt_block_field_values(layout, DT_FIELD_CODES);
    int sub_scales = dt_block_field_values(layout, DT_FIELD_SUB_SCALES);
    double top = layout->minimum_sign ? sub_scales - 1 : sub_scales / 2.0;
    ideal_scales found = {.scale = 0};
    for (int sub = 0; sub * block->sub_block < block->count; sub++) {
        double depth = 0, high = 0;
        for (int i = sub * block->sub_block; i < (sub + 1) * block->sub_block; i++) {
            depth = larger(depth, -block->x[i]);
            high = larger(high, block->x[i]);
        }
        found.depth[sub] = layout->minimum_sign ? depth : 0;
        found.step[sub] = layout->minimum_sign ? (high + depth) / (codes - 1)
                                               : larger(high, depth) / layout->code_offset;
        found.scale = larger(found.scale, found.step[sub] / top);
        found.minimum = larger(found.minimum, found.depth[sub] / top);
    }
    return found;
}

static double ratio(double a, double b) {
    return b == 0 ? 0 : a / b;
}

static void find_steps_of_sub_blocks(const encoded_block *block, double *steps) {
    const ideal_scales ideal = scales_of_sub_blocks(block);
    const double ulp = ulp_at(DT_F16, ideal.scale), minimum_ulp = ulp_at(DT_F16, ideal.minimum);
    for (int sub = 0; sub * block->sub_block < block->count; sub++) {
        double shared = squared(larger(ideal.step[sub], ideal.scale));
        if (block->layout->minimum_sign) {
            shared += squared(ideal.minimum) +
                      squared(from_f16(ratio(ideal.depth[sub], ideal.minimum), minimum_ulp));
        }
        double of_sub_scale = ratio(ideal.scale, ideal.step[sub]),
               per_scale = ratio(1, ideal.scale);
        for (int i = sub * block->sub_block; i < (sub + 1) * block->sub_block; i++) {
            double size = fabs(block->x[i] + ideal.depth[sub]);
            steps[i] = sqrt(shared + squared(size * of_sub_scale) +
                            squared(from_f16(size * per_scale, ulp)));
        }
    }
}

/* A search may put the extreme at either end of the table, so the wider of the two gaps counts. */
static double gap_of_table(const dt_block_layout *layout, double size) {
    enum { LAST_GAP = 14 };
    double gap = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        int code = 0;
        while (code < LAST_GAP && layout->levels[code + 1] < sign * size) {
            code++;
        }
        gap = larger(gap, layout->levels[code + 1] - layout->levels[code]);
    }
    return gap;
}

static void find_steps_of_table(const encoded_block *block, double *steps) {
    const double scale = ideal_scale(block), ulp = ulp_at(DT_F16, scale);
    for (int i = 0; i < block->count; i++) {
        double level = ratio(fabs(block->x[i]), scale);
        steps[i] = sqrt(squared(gap_of_table(block->layout, level) * scale) +
                        squared(from_f16(level, ulp)));
    }
}

static void find_steps_of_nvfp4(const encoded_block *block, double *steps) {
    const double scale = fmin(ideal_scale(block), NVFP4_TOP_SCALE);
    /* An encoder may keep its scales normal. */
    const double unit = larger(scale, least_normal_of(DT_F8E4M3FN)) * block->tensor_scale;
    const double of_scale = ratio(ulp_at(DT_F8E4M3FN, scale), scale);
    for (int i = 0; i < block->count; i++) {
        double size = fabs(block->x[i]);
        double gap = size < 2 * unit ? 0.5 : size < 4 * unit ? 1 : 2;
        steps[i] = sqrt(squared(gap * unit) + squared(size * of_scale));
    }
}

void find_steps(const encoded_block *block, double *steps) {
    if (!block->layout) {
        find_steps_of_nvfp4(block, steps);
    } else if (block->layout->levels) {
        find_steps_of_table(block, steps);
    } else {
        find_steps_of_sub_blocks(block, steps);
    }
}

double ideal_scale(const encoded_block *block) {
    return !block->layout          ? block->amax / NVFP4_TOP_ELEMENT / block->tensor_scale
           : block->layout->levels ? block->amax / reach_of(block->layout)
                                   : scales_of_sub_blocks(block).scale;
}
