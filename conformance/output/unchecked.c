#include "unchecked.h"

#include "fatal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SKIPPED "skipped"
#define DECLINED "declined"
#define DENSE_ONLY "layouts_unchecked"

/* Takes ownership of `explanation`. */
static void add_strict_class(outcome *result, const char *cause, int64_t calls, char *explanation) {
    outcome_add_class(result, &(fault_class){.cause = copy_text(cause),
                                             .explanation = explanation,
                                             .wrong = calls,
                                             .counts_calls = true});
    result->cause = result->cause ? result->cause : copy_text(cause);
    append(&result->explanation, "%s%s", result->explanation ? "\n" : "", explanation);
    result->status = CASE_FAILED;
}

void fail_if_unchecked(outcome *result) {
    if (result->status == CASE_SKIPPED && !result->machine_limit) {
        outcome_fail(result, SKIPPED,
                     format("With --strict, no case may be skipped.\n%s",
                            result->reason ? result->reason : ""));
    } else if (result->skipped_calls && !result->machine_limit) {
        char *reasons = words_join(&result->unchecked, "\n");
        add_strict_class(result, DECLINED, result->skipped_calls,
                         format("With --strict, no call may be declined.\n%s", reasons));
        free(reasons);
    }
    if (result->layouts_unchecked) {
        add_strict_class(result, DENSE_ONLY, 1,
                         copy_text("With --strict, every layout must be checked, but the operands "
                                   "were all dense."));
    }
}

bool was_skipped(const outcome *result) {
    return result->status == CASE_SKIPPED || outcome_class(result, SKIPPED);
}

bool is_of_unchecked(const fault_class *fault) {
    return strcmp(fault->cause, SKIPPED) == 0 || strcmp(fault->cause, DECLINED) == 0 ||
           strcmp(fault->cause, DENSE_ONLY) == 0;
}

typedef struct reason {
    const char *text;
    const char *first_id;
    size_t cases;
} reason;

typedef struct reasons {
    reason *items;
    size_t count;
} reasons;

static void count_reason(reasons *all, const char *text, const char *id) {
    size_t at = 0;
    while (at < all->count && strcmp(all->items[at].text, text) != 0) {
        at++;
    }
    if (at == all->count) {
        all->items = grow(all->items, all->count, sizeof *all->items);
        all->items[all->count++] = (reason){text, id, 0};
    }
    all->items[at].cases++;
}

/* Frees the reasons. */
static char *describe_commonest(reasons *all) {
    enum { MOST_LISTED = 5, MOST_BYTES = 200 };
    char *text = NULL;
    for (size_t listed = 0; listed < all->count && listed < MOST_LISTED; listed++) {
        reason *most = all->items;
        for (size_t i = 0; i < all->count; i++) {
            reason *each = &all->items[i];
            most = each->cases > most->cases ? each : most;
        }
        size_t length = strcspn(most->text, "\n");
        append(&text, "%s%s", text ? "\n" : "", most->first_id);
        if (most->cases > 1) {
            append(&text, " and %zu more", most->cases - 1);
        }
        append(&text, ": %.*s", length < MOST_BYTES ? (int)length : MOST_BYTES, most->text);
        most->cases = 0;
    }
    if (all->count > MOST_LISTED) {
        append(&text, "\n--json has these and %zu other reason%s", all->count - MOST_LISTED,
               all->count - MOST_LISTED > 1 ? "s" : "");
    }
    free(all->items);
    return text;
}

char *describe_skips(const record *run) {
    reasons all = {0};
    for (size_t i = 0; i < run->count; i++) {
        const outcome *each = &run->cases[i];
        if (was_skipped(each)) {
            count_reason(&all, each->reason ? each->reason : "", each->id);
        }
    }
    return describe_commonest(&all);
}

char *describe_partly_checked(const record *run) {
    reasons all = {0};
    for (size_t n = 0; n < run->count; n++) {
        const outcome *each = &run->cases[n];
        for (size_t i = 0; i < each->unchecked.count; i++) {
            count_reason(&all, each->unchecked.items[i], each->id);
        }
    }
    return describe_commonest(&all);
}
