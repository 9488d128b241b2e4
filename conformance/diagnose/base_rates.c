#include "base_rates.h"

#include "expected_values.h"
#include "operands.h"

#include <math.h>

static void count_call(base_rates *rates, test_call *call, int64_t most_samples) {
    const dt_view *out = &call->args.out[0];
    const expectation *stored = &call->expected[0];
    const void *expected = stored->dtype == out->dtype ? stored->values : out->data;
    if (call->enlargement && stored->dtype == out->dtype) {
        expected = expected_under(call, &(rule_config){0}).of[0];
    }
    int64_t count = dt_view_count(out);
    int64_t samples = count < most_samples ? count : most_samples;
    feature_set some = 0, every = UINT64_MAX;
    for (int64_t i = 0; i < samples; i++) {
        /* Start at the end, to include the tail. A prime step avoids patterns in the inputs. */
        element_ref at = {call, 0, count - 1 - i * 2654435761 % count};
        feature_set features = features_of_inputs(at, element_at(expected, out->dtype, at.index));
        some |= features;
        every &= features;
        for (int which = 0; features >> which; which++) {
            rates->share[which] +=
                (double)(features >> which & 1) * (double)count / (double)samples;
        }
    }
    rates->calls++;
    rates->varies |= some & ~every;
    for (int which = 0; which < FEATURE_END; which++) {
        rates->calls_with[which] += (int64_t)(some >> which & 1);
    }
}

base_rates measure_base_rates(const call_list *list, int64_t most_samples) {
    dt_op op = list->items[0]->args.op;
    base_rates rates = {.pointwise = is_per_element(op), .many_terms = has_many_terms(op)};
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        if (call->status == DT_OK && dt_view_count(&call->args.out[0])) {
            count_call(&rates, call, most_samples);
            rates.elements += dt_view_count(&call->args.out[0]);
        }
    }
    for (int which = 0; which < FEATURE_UNWRITTEN; which++) {
        rates.share[which] /= fmax((double)rates.elements, 1);
    }
    /* Only mismatches have the other features. A random mismatch is near a tie, or under a wrong
     * scale, about half of the time. It never has the rest by chance. */
    rates.share[FEATURE_NEAR_TIE] = rates.share[FEATURE_BLOCK_SCALE] = 0.5;
    rates.varies |= ~(FEATURE_BIT(UNWRITTEN) - 1);
    return rates;
}

static int index_of(feature_set bit) {
    return ilogb((double)bit);
}

double share_of(const base_rates *rates, feature_set bit) {
    return rates->share[index_of(bit)];
}

int64_t calls_with(const base_rates *rates, feature_set bit) {
    return rates->calls_with[index_of(bit)];
}

bool is_rarer(const base_rates *rates, feature_set bit, feature_set other) {
    int a = index_of(bit), b = index_of(other);
    return rates->share[a] < rates->share[b] ||
           (rates->many_terms && rates->calls_with[a] < rates->calls_with[b]);
}

double chance_of_sharing(const base_rates *rates, feature_set bit, int64_t count, int64_t calls) {
    if (rates->pointwise || (rates->varies & bit)) {
        return pow(rates->share[index_of(bit)], (double)count);
    }
    /* The mismatches of one sum or block are not independent, so count calls, not elements. */
    double chance = 1;
    for (int64_t drawn = 0; drawn < calls && drawn < rates->calls; drawn++) {
        chance *=
            (double)(rates->calls_with[index_of(bit)] - drawn) / (double)(rates->calls - drawn);
    }
    return chance;
}
