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

static void write_failure(FILE *stream, const outcome *result) {
    char *text = format("%s\n", result->explanation);
    for (int i = 0; i < result->examples.count; i++) {
        const example *each = &result->examples.items[i];
        char *inputs = words_join(&each->inputs, ", ");
        append(&text, "%s: expected %s, got %s\n", inputs, each->expected, each->actual);
        free(inputs);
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
    fputs("</testcase>\n", stream);
    free(operation);
}

void junit_write(FILE *stream, const record *run) {
    totals counts = count_totals(run);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite", stream);
    write_attribute(stream, "name", run->texts[BACKEND_NAME]);
    fprintf(stream,
            " tests=\"%zu\" failures=\"%" PRId64 "\" errors=\"%d\" skipped=\"%" PRId64
            "\" time=\"%.3f\">\n<properties><property name=\"dtcheck-junit\" "
            "value=\"1\"/></properties>\n",
            run->count + !run->complete, counts.cases[CASE_FAILED], !run->complete,
            counts.cases[CASE_SKIPPED] + counts.cases[CASE_KNOWN], run->seconds);
    for (size_t i = 0; i < run->count; i++) {
        write_case(stream, &run->cases[i]);
    }
    if (!run->complete) {
        fputs("<testcase name=\"run\"><error message=\"interrupted\"/></testcase>\n", stream);
    }
    fputs("</testsuite>\n</testsuites>\n", stream);
}
