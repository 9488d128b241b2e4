#include "findings.h"

#include "causes.h"
#include "fatal.h"

#include <stdlib.h>
#include <string.h>

typedef struct member {
    const outcome *owner;
    fault_class fault; /* borrowed */
    bool grouped;
} member;

typedef struct members {
    member *items;
    size_t count;
} members;

static void add_member(members *all, const outcome *owner, fault_class fault) {
    all->items = grow(all->items, all->count, sizeof *all->items);
    all->items[all->count++] = (member){owner, fault, false};
}

static members list_members(const record *run, grouping how) {
    members all = {0};
    for (size_t n = 0; n < run->count; n++) {
        const outcome *each = &run->cases[n];
        size_t classes = how == BY_CLASS ? each->class_count : 0;
        if (each->status == CASE_FAILED && classes == 0) {
            add_member(&all, each,
                       (fault_class){.cause = each->cause,
                                     .also = each->also,
                                     .explanation = each->explanation,
                                     .wrong = each->wrong,
                                     .examples = each->examples});
        }
        for (size_t i = 0; each->status == CASE_FAILED && i < classes; i++) {
            add_member(&all, each, each->classes[i]);
        }
    }
    return all;
}

/* A wider cause is only for known-failure lists. As a heading it would hide the class's own. */
static bool can_join(const member *each, const char *cause) {
    const char *wider = wider_cause_of(each->fault.cause);
    return !each->grouped && class_has_cause(&each->fault, cause) &&
           !(wider && strcmp(wider, cause) == 0);
}

static const char *commonest_cause(const members *all) {
    words seen = {0};
    const char *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < all->count; i++) {
        const member *each = &all->items[i];
        for (size_t j = 0; !each->grouped && j <= each->fault.also.count; j++) {
            const char *cause = j ? each->fault.also.items[j - 1] : each->fault.cause;
            size_t count = 0;
            for (size_t k = 0, end = words_have(&seen, cause) ? 0 : all->count; k < end; k++) {
                count += can_join(&all->items[k], cause);
            }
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

static finding take_group(members *all, const char *cause) {
    finding group = {.cause = cause};
    for (size_t i = 0; i < all->count; i++) {
        member *each = &all->items[i];
        if (can_join(each, cause)) {
            each->grouped = true;
            words_add_once(&group.ids, each->owner->id);
            bool explains = !group.explanation && strcmp(each->fault.cause, cause) == 0;
            if (explains || !group.first) {
                group.explanation = explains ? copy_text(each->fault.explanation) : NULL;
                group.first = each->owner;
                group.fault = each->fault;
            }
        }
    }
    group.explanation = group.explanation ? group.explanation : explain_rules(cause);
    group.explanation = group.explanation ? group.explanation : copy_text(group.fault.explanation);
    return group;
}

findings group_findings(const record *run, grouping how) {
    members all = list_members(run, how);
    findings found = {0};
    for (const char *cause; (cause = commonest_cause(&all));) {
        found.items = grow(found.items, found.count, sizeof *found.items);
        found.items[found.count++] = take_group(&all, cause);
    }
    free(all.items);
    return found;
}

void findings_free(findings *found) {
    for (size_t i = 0; i < found->count; i++) {
        free(found->items[i].explanation);
        words_free(&found->items[i].ids);
    }
    free(found->items);
}
