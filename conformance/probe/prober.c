#include "prober.h"

#include "describe.h"

static probe_result probe_once(prober *probes, const probe_site *site, const dt_rules *rules) {
    /* Only the rules that the probe does not find can change its result. */
    dt_rules given = {.value[DT_RULE_ROUNDING] = rules->value[DT_RULE_ROUNDING],
                      .value[DT_RULE_MATMUL_RESULT] = rules->value[DT_RULE_MATMUL_RESULT],
                      .value[DT_RULE_MATMUL_OPERANDS] = rules->value[DT_RULE_MATMUL_OPERANDS]};
    for (size_t i = 0; i < probes->count && i < REMEMBERED_PROBES; i++) {
        const struct remembered_probe *each = &probes->remembered[i];
        if (same_site(&each->result.site, site) &&
            memcmp(each->rules.value, given.value, sizeof given.value) == 0) {
            return each->result;
        }
    }
    probe_result result = probe_site_fully(probes->runner, site, &given);
    probes->remembered[probes->count++ % REMEMBERED_PROBES] =
        (struct remembered_probe){given, result};
    return result;
}

/* A `sum` in f32 that truncates may break its bound too. Narrow dtypes may hide the loss from so
 * few terms. */
static bool may_lose_too_much(const probe_result *quick) {
    int f32_bits = dt_format_of(DT_F32)->mantissa_bits;
    return quick->fit != NOT_PROBED && quick->seen.kept > 0 &&
           (keeps_few_bits(quick) || quick->seen.visible < f32_bits ||
            (quick->site.op == DT_OP_SUM && quick->seen.kept == f32_bits));
}

probe_result probe_failure(prober *probes, const probe_site *site, const dt_rules *rules) {
    probe_result quick = probe_precision(probes->runner, site, rules);
    if (!may_lose_too_much(&quick)) {
        return quick;
    }
    /* A call of the usual size shows more in less time, if the backend has one kernel for both. */
    probe_site usual[MOST_USUAL_SITES];
    usual_sites(site, usual);
    probe_result result = probe_once(probes, &usual[0], rules);
    bool is_alike = result.seen.kept == quick.seen.kept && holds_at(probes->runner, &result, site);
    return is_alike ? result : probe_once(probes, site, rules);
}

void probe_usual_sites(prober *probes, const probe_site *site, const dt_rules *rules,
                       accumulations *found) {
    probe_site usual[MOST_USUAL_SITES];
    int count = usual_sites(site, usual);
    probe_result first = probe_once(probes, &usual[0], rules);
    accumulation described = describe_result(&first);
    accumulations_add(found, &described);
    for (int i = 1; i < count; i++) {
        if (holds_at(probes->runner, &first, &usual[i])) {
            continue;
        }
        probe_result other = probe_once(probes, &usual[i], rules);
        accumulation other_described = describe_result(&other);
        if (other.fit != NOT_PROBED &&
            strcmp(other_described.explanation, described.explanation) != 0) {
            accumulations_add(found, &other_described);
        } else {
            accumulation_free(&other_described);
        }
    }
}
