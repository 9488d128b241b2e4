#include "draft.h"

#include "accumulator_entries.h"
#include "accuracy_entries.h"
#include "causes.h"
#include "entries.h"
#include "findings.h"
#include "names.h"
#include "nearest_promotion.h"
#include "profile.h"

#include <stdlib.h>
#include <string.h>

/* A choice, or what an open input gives. It is pinned only where every case that showed the rule
 * showed this value, or under selectors that tell them apart. */
static void write_observed(FILE *stream, const record *run, dt_rule rule, int value) {
    char *setting = setting_text(rule, value);
    words ids = {0}, others = {0};
    for (size_t i = 0; i < run->count; i++) {
        const outcome *each = &run->cases[i];
        const words *seen = dt_rule_of(rule)->answer == DT_CHOICE ? &each->choices : &each->open;
        bool shows_rule = outcome_is_wrong(each);
        for (size_t j = 0; j < seen->count; j++) {
            shows_rule |= strncmp(seen->items[j], setting, strcspn(setting, "=") + 1) == 0;
        }
        if (shows_rule) {
            words_add(words_have(seen, setting) ? &ids : &others, each->id);
        }
    }
    if (ids.count) {
        write_selection(stream, &ids, &others);
        write_settings(stream, setting);
    }
    words_free(&ids);
    words_free(&others);
    free(setting);
}

void write_profile(FILE *stream, const record *run) {
    write_draft_head(stream, run, PROFILE_FORMAT, PROFILE_VERSION, "rules");
    promotion_fit fit = find_nearest_promotion(run);
    if (fit.compared && fit.differences.count == 0) {
        fprintf(stream, "  - select: promote\n    promotion: %s\n", fit.name);
    } else if (fit.compared) {
        fprintf(stream, "  # Promotion is nearest to %s, but %zu calls differ, such as: %s\n",
                fit.name, fit.differences.count, fit.differences.items[0]);
    }
    promotion_fit_free(&fit);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        const dt_rule_info *info = dt_rule_of(rule);
        for (int value = 0; info->answer != DT_PINNED && value < info->value_count; value++) {
            write_observed(stream, run, rule, value);
        }
    }
    record remaining = write_accumulator_entries(stream, run);
    write_accuracy_entries(stream, &remaining);
    findings found = group_findings(&remaining, BY_CASE);
    for (size_t i = 0; i < found.count; i++) {
        const finding *group = &found.items[i];
        if (group->first->profile_line && is_rule_cause(group->cause) &&
            write_selectors_for(stream, run, &group->ids)) {
            write_settings(stream, group->cause);
        } else {
            fprintf(stream, "  # No rule describes %zu failure%s with the cause %s, such as %s.\n",
                    group->ids.count, group->ids.count > 1 ? "s" : "", group->cause,
                    group->first->id);
        }
    }
    findings_free(&found);
    free_remaining(&remaining);
}
