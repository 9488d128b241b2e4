#include "zero_range.h"

#include "element.h"
#include "operands.h"

static bool reads_as_zeros(element_ref at, const rule_config *config) {
    bool flushes = config->rules.value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS;
    unsigned zero = IS_ZERO | (flushes ? IS_SUBNORMAL : 0);
    terms x = terms_of(at, 0);
    for (int64_t i = 0; i < x.count; i++) {
        if (!(classify(x.dtype, term_at(&x, i)) & zero)) {
            return false;
        }
    }
    return true;
}

static bool is_code(int32_t value, dt_dtype codes) {
    const dt_format *part = dt_format_of(dt_format_of(codes)->part);
    int32_t count = 1 << part->bits, least = part->kind == DT_KIND_SIGNED ? -count / 2 : 0;
    return value >= least && value < least + count;
}

bool is_allowed_for_zero_range(element_ref at, const rule_config *config) {
    const dt_call *args = &at.call->args;
    if (args->op != DT_OP_CHOOSE_QPARAMS || !reads_as_zeros(at, config)) {
        return false;
    }
    bool floats = dt_is(args->dtype, DT_FLOATS);
    int value = floats && !(config->declared & DT_BY(QPARAMS_ZERO))
                    ? DT_ZERO_SCALE_POSITIVE
                    : config->rules.value[DT_RULE_QPARAMS_ZERO];
    if (at.output == 0) {
        return value == DT_ZERO_SCALE_POSITIVE &&
               !(classify(DT_F32, actual_at(at)) & (IS_NAN | IS_INF | IS_ZERO | IS_NEGATIVE));
    }
    if (floats || args->symmetric) {
        return false;
    }
    /* With a scale of 0, the affine zero point is made from 0 / 0. */
    return value == DT_ZERO_SCALE_ZERO || (value == DT_ZERO_SCALE_POSITIVE &&
                                           is_code(*(const int32_t *)actual_at(at), args->dtype));
}
