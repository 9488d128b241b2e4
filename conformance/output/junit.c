#include "junit.h"

#include "json.h"
#include "totals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* XML 1.0 has no way to hold most control characters. */
static void write_text(FILE *stream, const char *text) {
    while (text && *text) {
        uint32_t character = next_character(&text);
        if (character < 0x20 && character != '\n' && character != '\t') {
            character = 0xfffd;
        }
        if (character >= 0x7f || strchr("<>&\"", (int)character)) {
            fprintf(stream, "&#%" PRIu32 ";", character);
        } else {
            fputc((int)character, stream);
        }
    }
}

static void write_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    write_text(stream, value);
    fputc('"', stream);
}

static void append_examples(char **text, const examples *shown) {
    for (const example *each = shown->items; each < shown->items + shown->count; each++) {
        char *inputs = words_join(&each->inputs, ", ");
        append(text, "%s: expected %s, got %s%s%s\n", inputs, each->expected, each->actual,
               each->context ? "; " : "", each->context ? each->context : "");
        free(inputs);
    }
}

/* What a case that ran did not check, or only reports. */
static void write_remarks(FILE *stream, const outcome *result) {
    char *text = NULL;
    if (result->skipped_calls) {
        append(&text, "%" PRId64 " call%s declined\n", result->skipped_calls,
               result->skipped_calls > 1 ? "s" : "");
    }
    if (result->sampled) {
        append(&text, "sampled\n");
    }
    for (size_t i = 0; i < result->unchecked.count; i++) {
        append(&text, "%s\n", result->unchecked.items[i]);
    }
    if (result->varies_with_threads) {
        append(&text, "its results change with the thread count\n");
    }
    if (result->unpinned) {
        append(&text, "the known list has no counts for it; --write-known pins them\n");
    }
    if (text) {
        fputs("<system-out>", stream);
        write_text(stream, text);
        fputs("</system-out>", stream);
    }
    free(text);
}

static void write_property(FILE *stream, const char *name, const char *value) {
    fputs("<property", stream);
    write_attribute(stream, "name", name);
    write_attribute(stream, "value", value);
    fputs("/>", stream);
}

static void write_failure(FILE *stream, const outcome *result) {
    char *text = format("%s\n", result->explanation);
    for (size_t i = 0; i < result->class_count; i++) {
        const fault_class *fault = &result->classes[i];
        append(&text, "%s: %" PRId64 " %s\n", fault->cause, fault->wrong, class_unit(fault));
        append_examples(&text, &fault->examples);
    }
    if (!result->class_count) {
        append_examples(&text, &result->examples);
    }
    fputs("<failure", stream);
    write_attribute(stream, "message", result->cause);
    fputc('>', stream);
    write_text(stream, text);
    write_text(stream, result->reproduce);
    fputs("</failure>", stream);
    free(text);
}

static void write_case(FILE *stream, const outcome *result) {
    char *operation = format("%.*s", (int)strcspn(result->id, "/"), result->id);
    fputs("<testcase", stream);
    write_attribute(stream, "classname", operation);
    write_attribute(stream, "name", result->id);
    fputc('>', stream);
    if (result->status == CASE_FAILED) {
        write_failure(stream, result);
    } else if (result->status == CASE_SKIPPED || result->status == CASE_KNOWN) {
        fprintf(stream, "<skipped message=\"%s",
                result->status == CASE_KNOWN ? "known failure: " : "");
        write_text(stream, result->reason);
        fputs("\"/>", stream);
    }
    write_remarks(stream, result);
    fputs("</testcase>\n", stream);
    free(operation);
}

void junit_write(FILE *stream, const record *run) {
    totals counts = count_totals(run);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite", stream);
    write_attribute(stream, "name", run->texts[BACKEND_NAME]);
    fprintf(stream,
            " tests=\"%zu\" failures=\"%" PRId64 "\" errors=\"%d\" skipped=\"%" PRId64
            "\" time=\"%.3f\">\n<properties>",
            run->count + !run->complete, counts.cases[CASE_FAILED], !run->complete,
            counts.cases[CASE_SKIPPED] + counts.cases[CASE_KNOWN], run->seconds);
    write_property(stream, "dtcheck-junit", "1");
    write_property(stream, "verdict", counts.verdict);
    for (size_t i = 0; i < run->warnings.count; i++) {
        write_property(stream, "warning", run->warnings.items[i]);
    }
    fputs("</properties>\n", stream);
    for (size_t i = 0; i < run->count; i++) {
        write_case(stream, &run->cases[i]);
    }
    if (!run->complete) {
        fputs("<testcase name=\"run\"><error message=\"interrupted\"/></testcase>\n", stream);
    }
    fputs("</testsuite>\n</testsuites>\n", stream);
}
