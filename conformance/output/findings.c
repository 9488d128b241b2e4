#include "findings.h"

#include "causes.h"
#include "fatal.h"

#include <stdlib.h>
#include <string.h>

typedef struct grouping {
    const record *run;
    bool *left; /* by case: it is in no group yet */
} grouping;

static size_t count_with_cause(const grouping *groups, const char *cause) {
    size_t count = 0;
    for (size_t i = 0; i < groups->run->count; i++) {
        count += groups->left[i] && outcome_has_cause(&groups->run->cases[i], cause);
    }
    return count;
}

static const char *commonest_cause(const grouping *groups) {
    words seen = {0};
    const char *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < groups->run->count; i++) {
        const outcome *each = &groups->run->cases[i];
        for (size_t j = 0; groups->left[i] && j <= each->also.count; j++) {
            const char *cause = j ? each->also.items[j - 1] : each->cause;
            size_t count = words_have(&seen, cause) ? 0 : count_with_cause(groups, cause);
            words_add_once(&seen, cause);
            if (count > most) {
                most = count;
                best = cause;
            }
        }
    }
    words_free(&seen);
    return best;
}

static finding take_group(grouping *groups, const char *cause) {
    finding group = {.cause = cause};
    for (size_t i = 0; i < groups->run->count; i++) {
        const outcome *each = &groups->run->cases[i];
        if (groups->left[i] && outcome_has_cause(each, cause)) {
            groups->left[i] = false;
            words_add(&group.ids, each->id);
            if (!group.explanation && strcmp(each->cause, cause) == 0) {
                group.explanation = copy_text(each->explanation);
                group.first = each;
            }
            group.first = group.first ? group.first : each;
        }
    }
    group.explanation = group.explanation ? group.explanation : explain_rules(cause);
    return group;
}

findings group_findings(const record *run, unsigned statuses) {
    grouping groups = {run, allocate(run->count, sizeof(bool))};
    for (size_t i = 0; i < run->count; i++) {
        groups.left[i] = statuses >> run->cases[i].status & 1;
    }
    findings found = {0};
    for (const char *cause; (cause = commonest_cause(&groups));) {
        found.items = grow(found.items, found.count, sizeof *found.items);
        found.items[found.count++] = take_group(&groups, cause);
    }
    free(groups.left);
    return found;
}

void findings_free(findings *found) {
    for (size_t i = 0; i < found->count; i++) {
        free(found->items[i].explanation);
        words_free(&found->items[i].ids);
    }
    free(found->items);
}
