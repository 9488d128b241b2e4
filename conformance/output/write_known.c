#include "draft.h"

#include "fatal.h"
#include "findings.h"
#include "json.h"
#include "known.h"

#include <stdlib.h>
#include <string.h>

static void write_text(FILE *stream, const char *key, const char *text) {
    fprintf(stream, "    %s: ", key);
    json_string(stream, text);
    fputc('\n', stream);
}

static void write_known_entry(FILE *stream, const record *run, const words *ids, const char *cause,
                              const char *reason) {
    if (write_selectors_for(stream, run, ids)) {
        char *first_line = format("%.*s", (int)strcspn(reason, "\n"), reason);
        write_text(stream, "cause", cause);
        write_text(stream, "reason", first_line);
        free(first_line);
    }
}

void write_known(FILE *stream, const record *run) {
    write_draft_head(stream, run, KNOWN_FORMAT, KNOWN_VERSION, "known");
    findings found = group_findings(run, 1U << CASE_FAILED | 1U << CASE_KNOWN);
    for (size_t f = 0; f < found.count; f++) {
        const finding *group = &found.items[f];
        words reasons = {0}, *ids = allocate(group->ids.count, sizeof *ids);
        for (size_t i = 0, next = 0; i < run->count && next < group->ids.count; i++) {
            const outcome *each = &run->cases[i];
            if (strcmp(group->ids.items[next], each->id) == 0) {
                const char *reason = each->reason ? each->reason : group->explanation;
                words_add_once(&reasons, reason);
                size_t at = 0;
                while (strcmp(reasons.items[at], reason) != 0) {
                    at++;
                }
                words_add(&ids[at], group->ids.items[next++]);
            }
        }
        for (size_t i = 0; i < reasons.count; i++) {
            write_known_entry(stream, run, &ids[i], group->cause, reasons.items[i]);
            words_free(&ids[i]);
        }
        free(ids);
        words_free(&reasons);
    }
    findings_free(&found);
}
