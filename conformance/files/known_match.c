/* Whether a failure is the one that a known-failure list describes. */
#include "known.h"

#include "selector.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_among(const char *cause, const char *first, const words *others) {
    return first && class_has_cause(&(fault_class){.cause = (char *)first, .also = *others}, cause);
}

static bool names_its_cause(const known_entry *entry, const outcome *result) {
    return is_among(entry->cause, result->cause, &result->also) ||
           is_among(entry->cause, result->former_cause, &result->former_also);
}

static char *other_cause(const known_entry *entry) {
    return format("The known-failure list gives another cause, %s.", entry->cause);
}

/* These return how the failure differs from the entry, or NULL if the entry covers it. */

static char *compare_by_cause(const known_entry *entry, const outcome *result) {
    if (!names_its_cause(entry, result)) {
        return other_cause(entry);
    }
    /* The one cause of an error says nothing of the values in the other calls. A case that rule
     * values reproduce is the exception, since they cover dtypes and values alike. */
    bool has_call_fault = result->class_count && result->classes[0].counts_calls;
    for (size_t i = 1; has_call_fault && !result->profile_line && i < result->class_count; i++) {
        if (!result->classes[i].counts_calls) {
            return format("The known-failure list gives %s, which does not cover both %s and %s. "
                          "If both are known, write it again with --write-known.",
                          entry->cause, result->classes[0].cause, result->classes[i].cause);
        }
    }
    return NULL;
}

static char *compare_class(const fault_class *listed, const fault_class *fault) {
    enum { SLACK = 8 };
    bool more = listed->varies ? (fault->wrong - SLACK + 1) / 2 > listed->wrong
                               : fault->wrong > listed->wrong;
    if (more) {
        return format("It is worse than the known-failure list allows: %s has %" PRId64
                      " wrong %s, not %" PRId64 ".",
                      fault->cause, fault->wrong, class_unit(fault), listed->wrong);
    }
    if (!listed->varies && fault->nans > listed->nans) {
        return format("It is worse than the known-failure list allows: %s has %" PRId64
                      " results with NaN or inf on one side, not %" PRId64 ".",
                      fault->cause, fault->nans, listed->nans);
    }
    if (!listed->varies && fault->worst_ulps > listed->worst_ulps) {
        return format(
            "It is worse than the known-failure list allows: the worst_ulps of %s is %" PRId64
            ", not %" PRId64 ".",
            fault->cause, fault->worst_ulps, listed->worst_ulps);
    }
    return NULL;
}

/* The class with the very cause, or else one with a cause that fits as well and that no other class
 * of the case has. */
static const fault_class *listed_class(const known_entry *entry, const outcome *result,
                                       const fault_class *fault) {
    const fault_class *found = NULL;
    for (size_t i = 0; i < entry->class_count; i++) {
        const fault_class *each = &entry->classes[i];
        if (same_name(each->cause, fault->cause)) {
            return each;
        }
        found = class_has_cause(fault, each->cause) && !outcome_class(result, each->cause) ? each
                                                                                           : found;
    }
    return found;
}

static char *compare_by_classes(const known_entry *entry, const outcome *result) {
    bool is_mended_in_part = result->class_count < entry->class_count;
    for (size_t i = 0; i < result->class_count; i++) {
        const fault_class *fault = &result->classes[i];
        const fault_class *listed = listed_class(entry, result, fault);
        char *worse = listed ? compare_class(listed, fault)
                             : format("The known-failure list gives another cause, %s, and not %s, "
                                      "which has %" PRId64 " wrong %s.",
                                      entry->cause, fault->cause, fault->wrong, class_unit(fault));
        if (worse) {
            return worse;
        }
    }
    return is_mended_in_part || result->class_count > 1 || names_its_cause(entry, result)
               ? NULL
               : other_cause(entry);
}

void known_apply(const known_list *known, outcome *result) {
    /* An entry with counts holds the case to them, even if one without also selects it. */
    bool has_counts = false;
    for (size_t i = 0; i < known->count && !has_counts; i++) {
        has_counts = known->entries[i].class_count &&
                     selectors_match(&known->entries[i].selectors, result->id);
    }
    const known_entry *listed = NULL;
    for (size_t i = 0;
         i < known->count && result->status != CASE_SKIPPED && result->status != CASE_KNOWN; i++) {
        const known_entry *entry = &known->entries[i];
        if ((has_counts && !entry->class_count) ||
            !selectors_match(&entry->selectors, result->id)) {
            continue;
        }
        listed = entry;
        if (result->status == CASE_FAILED) {
            free(result->worse);
            result->worse = (has_counts ? compare_by_classes : compare_by_cause)(entry, result);
            result->status = result->worse ? CASE_FAILED : CASE_KNOWN;
        }
    }
    if (listed && result->status == CASE_FAILED) {
        append(&result->explanation, " %s", result->worse);
    } else if (listed) {
        result->mended = result->status != CASE_KNOWN;
        result->unpinned = !result->mended && !has_counts;
        result->reason = copy_text(listed->reason);
    }
}
