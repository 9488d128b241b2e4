#include "nearest_promotion.h"

#include "signature.h"

#include <dtcheck/promotion.h>

static void compare_call(const char *text, const dt_rules *rules, promotion_fit *fit) {
    signature seen;
    if (!signature_parse(text, &seen)) {
        return;
    }
    const dt_view *in = seen.call.in;
    if (seen.call.op == DT_OP_ADD && in[0].rank && in[1].rank) {
        words_take(&fit->rows[in[0].dtype],
                   format("%s=%s", dt_name(in[1].dtype), result_name(seen.result)));
    }
    dt_dtype expected = DT_NO_DTYPE;
    dt_status status = dt_result_dtype(&seen.call, rules, &expected, NULL);
    expected = status == DT_OK ? expected : DT_NO_DTYPE;
    fit->compared += status != DT_UNSUPPORTED;
    if (status != DT_UNSUPPORTED && expected != seen.result) {
        words_take(&fit->differences, format("%s, not %s", text, result_name(expected)));
    }
}

static promotion_fit fit_of(const record *run, int profile) {
    promotion_fit fit = {.name = dt_rule_of(DT_RULE_PROMOTION)->values[profile]};
    dt_rules rules = {0};
    rules.value[DT_RULE_PROMOTION] = (uint8_t)profile;
    for (size_t i = 0; i < run->count; i++) {
        for (size_t j = 0; j < run->cases[i].dtypes.count; j++) {
            compare_call(run->cases[i].dtypes.items[j], &rules, &fit);
        }
    }
    return fit;
}

/* Matches minus mismatches, so that a profile does not win by defining few results. */
static int64_t score(const promotion_fit *fit) {
    return fit->compared - 2 * (int64_t)fit->differences.count;
}

promotion_fit find_nearest_promotion(const record *run) {
    promotion_fit best = fit_of(run, DT_PROMOTION_REFERENCE);
    for (int profile = 1; best.compared && profile < dt_rule_of(DT_RULE_PROMOTION)->value_count;
         profile++) {
        promotion_fit fit = fit_of(run, profile);
        bool better = fit.compared && score(&fit) > score(&best);
        promotion_fit_free(better ? &best : &fit);
        best = better ? fit : best;
    }
    return best;
}

void promotion_fit_free(promotion_fit *fit) {
    words_free(&fit->differences);
    for (dt_dtype row = 0; row < DT_DTYPE_END; row++) {
        words_free(&fit->rows[row]);
    }
}
