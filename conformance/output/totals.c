#include "totals.h"

#include "fatal.h"

#include <inttypes.h>
#include <stdlib.h>

totals count_totals(const record *run) {
    totals counts = {0};
    words departures = {0};
    for (size_t i = 0; i < run->count; i++) {
        const outcome *each = &run->cases[i];
        counts.cases[each->status]++;
        counts.mended += each->mended;
        counts.checked += each->checked;
        for (size_t j = 0; j < each->departures.count; j++) {
            words_add_once(&departures, each->departures.items[j]);
        }
    }
    int64_t failed = counts.cases[CASE_FAILED], known = counts.cases[CASE_KNOWN];
    bool nothing = counts.cases[CASE_SKIPPED] == (int64_t)run->count;
    char *verdict = copy_text(failed || known  ? "does not conform"
                              : !run->complete ? "interrupted"
                              : nothing        ? "nothing ran"
                                               : "conforms");
    if (known && !failed) {
        append(&verdict, ", with %" PRId64 " known failure%s and no new one", known,
               known > 1 ? "s" : "");
    } else if (!failed && run->complete && departures.count) {
        append(&verdict, ", with %zu declared departure%s", departures.count,
               departures.count > 1 ? "s" : "");
    }
    snprintf(counts.verdict, sizeof counts.verdict, "%s", verdict);
    counts.exit_status = !run->complete || nothing ? EXIT_COULD_NOT_RUN
                         : failed                  ? EXIT_FAILED
                                                   : EXIT_PASSED;
    free(verdict);
    words_free(&departures);
    return counts;
}
