#include "totals.h"

#include "fatal.h"
#include "summary.h"
#include "unchecked.h"

#include <inttypes.h>
#include <stdlib.h>

static void append_count(char **text, const char *separator, int64_t count, const char *thing,
                         const char *rest) {
    if (count) {
        append(text, "%s%" PRId64 " %s%s%s", *text ? separator : "", count, thing,
               count > 1 ? "s" : "", rest);
    }
}

/* NULL if everything was checked. */
static char *describe_unchecked(const record *run, const totals *counts) {
    char *text = NULL;
    append_count(&text, ", ", counts->skipped, "case", " skipped");
    append_count(&text, ", ", counts->declined_calls, "call", " declined");
    append_count(&text, ", ", counts->sampled, "case", " sampled");
    append_count(&text, ", ", counts->cut_short, "case", " cut short");
    append_count(&text, ", ", counts->layouts_unchecked, "case", " with layouts unchecked");
    if (run->partial_pack) {
        append(&text, "%sthe pack is partial", text ? ", " : "");
    }
    return text;
}

static size_t count_departures(const record *run) {
    words departures = {0};
    for (size_t n = 0; n < run->count; n++) {
        const outcome *each = &run->cases[n];
        for (size_t i = 0; i < each->departures.count; i++) {
            words_add_once(&departures, each->departures.items[i]);
        }
    }
    size_t count = departures.count;
    words_free(&departures);
    return count;
}

static void write_verdict(const record *run, totals *counts) {
    int64_t failed = counts->cases[CASE_FAILED], known = counts->cases[CASE_KNOWN];
    char *unchecked = describe_unchecked(run, counts);
    char *verdict = copy_text(failed || known       ? "does not conform"
                              : !run->complete      ? "interrupted"
                              : counts->nothing_ran ? "nothing ran"
                              : unchecked           ? "conforms where checked"
                                                    : "conforms");
    if (known && !failed) {
        append_count(&verdict, ", with ", known, "known failure",
                     counts->unpinned ? " and no new cause (the list has no counts)"
                                      : " and no new one");
    } else if (!failed && run->complete) {
        append_count(&verdict, ", with ", (int64_t)count_departures(run), "declared departure", "");
    }
    if (unchecked && !counts->nothing_ran) {
        append(&verdict, "; %s", unchecked);
    }
    snprintf(counts->verdict, sizeof counts->verdict, "%s", verdict);
    free(verdict);
    free(unchecked);
}

totals count_totals(const record *run) {
    totals counts = {0};
    for (size_t i = 0; i < run->count; i++) {
        const outcome *each = &run->cases[i];
        counts.cases[each->status]++;
        counts.skipped += was_skipped(each);
        counts.mended += each->mended;
        counts.checked += each->checked;
        counts.declined_calls += each->skipped_calls;
        counts.sampled += each->sampled;
        counts.layouts_unchecked += each->layouts_unchecked;
        counts.cut_short += each->unchecked.count > each->layouts_unchecked && !each->sampled &&
                            !each->skipped_calls;
        counts.unpinned += each->unpinned;
    }
    counts.nothing_ran = counts.cases[CASE_SKIPPED] == (int64_t)run->count;
    write_verdict(run, &counts);
    /* --strict has failed what the backend left out. What remains is not the backend's fault. */
    bool falls_short =
        run->strict && (counts.cases[CASE_SKIPPED] || counts.sampled || run->lacks_cases);
    counts.exit_status = !run->complete || counts.nothing_ran ? EXIT_COULD_NOT_RUN
                         : counts.cases[CASE_FAILED]          ? EXIT_FAILED
                         : falls_short                        ? EXIT_COULD_NOT_RUN
                                                              : EXIT_PASSED;
    return counts;
}

int report_exit_status(const record *run) {
    totals counts = count_totals(run);
    if (counts.exit_status != EXIT_COULD_NOT_RUN) {
        return counts.exit_status;
    }
    char *line = !run->complete       ? copy_text("interrupted; the results so far are kept")
                 : counts.nothing_ran ? copy_text("nothing ran: every selected case was skipped")
                                      : format("--strict is not met: it %s", counts.verdict);
    if (run->complete && counts.nothing_ran && run->count && run->cases[0].reason) {
        append(&line, "; %s: %.200s", run->cases[0].id, run->cases[0].reason);
    }
    fputs("dtcheck: ", stderr);
    print_line_of(stderr, line);
    fputc('\n', stderr);
    free(line);
    return counts.exit_status;
}
