#include "draft.h"

#include "json.h"
#include "known.h"
#include "unchecked.h"

#include <stdlib.h>
#include <string.h>

static void write_number(FILE *stream, const char *key, int64_t number) {
    if (number) {
        fprintf(stream, ", %s: %lld", key, (long long)number);
    }
}

static void write_class(FILE *stream, const fault_class *fault) {
    fputs("      - {cause: ", stream);
    json_string(stream, fault->cause);
    write_number(stream, "wrong", fault->wrong);
    write_number(stream, "worst_ulps", fault->worst_ulps);
    write_number(stream, "nans", fault->nans);
    fputs(fault->varies ? ", varies: true}\n" : "}\n", stream);
}

static void write_entry(FILE *stream, const outcome *result) {
    char *reason = copy_text(result->reason);
    fputs("  - select: ", stream);
    json_string(stream, result->id);
    fputs("\n    cause: ", stream);
    json_string(stream, result->cause);
    fputs("\n    classes:\n", stream);
    for (size_t i = 0; i < result->class_count; i++) {
        const fault_class *fault = &result->classes[i];
        if (!is_of_unchecked(fault)) {
            write_class(stream, fault);
        }
        if (!is_of_unchecked(fault) && !result->reason) {
            append(&reason, "%s%.*s", reason ? " " : "", (int)strcspn(fault->explanation, "\n"),
                   fault->explanation);
        }
    }
    fputs("    reason: ", stream);
    json_string(stream, reason);
    fputc('\n', stream);
    free(reason);
}

void write_known(FILE *stream, const record *run) {
    write_draft_head(stream, run, KNOWN_FORMAT, KNOWN_VERSION, "known");
    for (size_t i = 0; i < run->count; i++) {
        const outcome *each = &run->cases[i];
        if (outcome_is_wrong(each) && each->class_count && !is_of_unchecked(&each->classes[0]) &&
            !has_file_fault(each)) {
            write_entry(stream, each);
        }
    }
}
