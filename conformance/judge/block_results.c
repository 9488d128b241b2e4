#include "block_results.h"

#include "element.h"

#include <math.h>

enum { POWER_BIAS = 128, OCP_NAN = 255 };

bool has_pinned_blocks(const dt_call *call) {
    return call->op == DT_OP_BLOCK_DEQUANTIZE ||
           (call->op == DT_OP_BLOCK_QUANTIZE &&
            dt_block_of(call->block_format)->encoder == DT_ENCODER_RULE);
}

double block_scale_value(const dt_block_layout *layout, uint32_t bits) {
    return layout->scale_dtype == DT_F8E8M0 ? ldexp(1, (int)bits - POWER_BIAS)
                                            : part_value(layout->scale_dtype, &bits, 0);
}

static bool has_only_zero_codes(const dt_block_layout *layout, const dt_block_fields *fields) {
    bool all = layout->levels;
    for (int i = 0; all && i < layout->elements; i++) {
        all = layout->levels[fields->bits[DT_FIELD_CODES + i]] == 0;
    }
    return all;
}

bool field_passes(const dt_block_layout *layout, const dt_block_fields *expected,
                  const dt_block_fields *actual, int field) {
    uint32_t a = expected->bits[field], b = actual->bits[field];
    if (a == b) {
        return true;
    }
    if (field >= DT_FIELD_CODES) {
        return block_scale_value(layout, expected->bits[DT_FIELD_SCALE]) == 0 ||
               (layout->levels && layout->levels[a] == layout->levels[b]);
    }
    /* A power of two is never zero, so any will do for zeros, but not what OCP MX reads as NaN. */
    if (layout->scale_dtype == DT_F8E8M0) {
        return b != OCP_NAN && has_only_zero_codes(layout, expected);
    }
    return block_scale_value(layout, a) == block_scale_value(layout, b);
}

static bool is_allowed_byte(element_ref at, const uint8_t *expected) {
    const dt_block_layout *layout = layout_of(at.call);
    int place = (int)(at.index % layout->bytes);
    const uint8_t *actual = actual_at(at);
    dt_block_fields wanted, found;
    dt_block_unpack(layout, expected - place, &wanted);
    dt_block_unpack(layout, actual - place, &found);
    /* With each field that passes put right, only the bits that are wrong still differ. */
    for (const dt_block_part *part = layout->parts; part->count; part++) {
        for (int field = part->first; field < part->first + part->count; field++) {
            if (field_passes(layout, &wanted, &found, field)) {
                found.bits[field] = wanted.bits[field];
            }
        }
    }
    uint8_t bytes[DT_MAX_BLOCK_BYTES];
    dt_block_pack(layout, &found, bytes);
    return bytes[place] == *expected;
}

/* Such a sum as scale * code - scale * offset has a zero of another sign than the product has, and
 * under an infinite scale it is NaN. A scale that is a power of two gives rise to neither. */
static bool is_allowed_value(element_ref at, const void *expected, const rule_config *config) {
    const dt_block_layout *layout = layout_of(at.call);
    if (layout->scale_dtype == DT_F8E8M0) {
        return false;
    }
    if (same_element(DT_F32, actual_at(at), expected, true)) {
        return !(config->declared & DT_BY(ZERO_SIGN));
    }
    /* No finite scale of these formats gives inf. */
    return (classify(DT_F32, expected) & IS_INF) && (classify(DT_F32, actual_at(at)) & IS_NAN);
}

bool is_allowed_in_block(element_ref at, const void *expected, const rule_config *config) {
    if (!has_pinned_blocks(&at.call->args)) {
        return false;
    }
    return at.call->args.op == DT_OP_BLOCK_QUANTIZE ? is_allowed_byte(at, expected)
                                                    : is_allowed_value(at, expected, config);
}

int count_open_bytes(element_ref at) {
    const dt_block_layout *layout = layout_of(at.call);
    const dt_view *x = &at.call->args.in[0];
    int64_t block = at.index / layout->bytes;
    for (int64_t i = block * layout->elements; i < (block + 1) * layout->elements; i++) {
        if (classify(x->dtype, element_at(x->data, x->dtype, i)) & (IS_NAN | IS_INF)) {
            return layout->bytes;
        }
    }
    dt_block_fields fields;
    dt_block_unpack(layout, element_at(at.call->expected[0].values, DT_U8, block * layout->bytes),
                    &fields);
    const uint32_t *bits = fields.bits;
    if (layout->scale_dtype == DT_F32) { /* the reciprocal of a subnormal scale may overflow */
        bool is_tiny = classify(DT_F32, &bits[DT_FIELD_SCALE]) & IS_SUBNORMAL;
        return is_tiny ? layout->bytes - dt_size(DT_F32) : 0;
    }
    bool overflows = isinf(block_scale_value(layout, bits[DT_FIELD_SCALE])) ||
                     isinf(block_scale_value(layout, bits[DT_FIELD_MINIMUM]));
    return overflows ? layout->bytes : 0;
}
