#include "summary.h"

#include "causes.h"
#include "child.h"
#include "error_text.h"
#include "findings.h"
#include "json.h"
#include "nearest_promotion.h"
#include "totals.h"
#include "unchecked.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 3, LABEL_WIDTH = 13 };

void print_line_of(FILE *stream, const char *text) {
    while (*text) {
        const char *start = text;
        uint32_t character = next_character(&text);
        if (character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0xfffd) {
            fputc(' ', stream);
        } else {
            fwrite(start, 1, (size_t)(text - start), stream);
        }
    }
}

/* Prints `text`, which it frees, line by line under a label. NULL prints nothing. */
static void print_row(const char *prefix, const char *label, char *text) {
    words lines = text ? words_split(text, '\n') : (words){0};
    int width = strlen(label) < LABEL_WIDTH ? LABEL_WIDTH : (int)strlen(label) + 2;
    for (size_t i = 0; i < lines.count; i++) {
        printf("%s%-*s", prefix, *label ? width : 0, i ? "" : label);
        print_line_of(stdout, lines.items[i]);
        putchar('\n');
    }
    words_free(&lines);
    free(text);
}

static void print_gap(const char *prefix) {
    printf("%.1s\n", prefix);
}

static char *first_few(const words *list, const char *separator) {
    words few = {list->items, list->count < MOST_LISTED ? list->count : MOST_LISTED};
    char *text = words_join(&few, separator);
    if (list->count > few.count) {
        append(&text, "%sand %zu more", separator, list->count - few.count);
    }
    return text;
}

static void print_finding(const char *prefix, const finding *group) {
    const outcome *first = group->first;
    const fault_class *fault = &group->fault;
    print_gap(prefix);
    print_row(prefix, "",
              format("FAILED in %zu case%s: %s", group->ids.count, group->ids.count > 1 ? "s" : "",
                     group->cause));
    print_row(prefix, "  why", copy_text(group->explanation));
    print_row(prefix, "  cases", first_few(&group->ids, ", "));
    if (fault->examples.count) {
        const example *shown = &fault->examples.items[0];
        print_row(prefix, "  first",
                  format("%" PRId64 " of %" PRId64 " results are wrong in %s", fault->wrong,
                         first->checked, first->id));
        print_row(prefix, "  input", words_join(&shown->inputs, ", "));
        print_row(prefix, "",
                  shown->context ? format("%*s%s", LABEL_WIDTH, "", shown->context) : NULL);
        print_row(prefix, "  expected", copy_text(shown->expected));
        print_row(prefix, "  actual", copy_text(shown->actual));
    } else if (fault->wrong > 1) {
        print_row(prefix, "  first",
                  format("%" PRId64 " %s in %s", fault->wrong, class_unit(fault), first->id));
    }
    print_row(prefix, "  listed", copy_text(first->worse));
    print_row(prefix, "  declare",
              first->profile_line && (first->class_count > 1 || !is_rule_cause(group->cause))
                  ? copy_text(first->profile_line)
              : first->profile_line ? profile_line_for(group->cause, first->id)
                                    : NULL);
    print_row(prefix, "  reproduce", copy_text(first->reproduce));
}

/* Each distinct word of one list field of the outcomes, with its count of cases. */
static char *count_settings(const record *run, size_t offset) {
    words all = {0}, distinct = {0};
    for (size_t i = 0; i < run->count; i++) {
        const words *list = (const words *)((const char *)&run->cases[i] + offset);
        for (size_t j = 0; j < list->count; j++) {
            words_add(&all, list->items[j]);
            words_add_once(&distinct, list->items[j]);
        }
    }
    char *text = NULL;
    for (size_t i = 0; i < distinct.count; i++) {
        size_t count = 0;
        for (size_t j = 0; j < all.count; j++) {
            count += strcmp(all.items[j], distinct.items[i]) == 0;
        }
        const char *separator = i == 0 ? "" : i % MOST_LISTED ? ", " : ",\n";
        append(&text, "%s%s (%zu)", separator, distinct.items[i], count);
    }
    words_free(&all);
    words_free(&distinct);
    return text;
}

static char *describe_promotion(const record *run) {
    promotion_fit fit = find_nearest_promotion(run);
    char *text = NULL;
    if (fit.differences.count) {
        char *few = first_few(&fit.differences, "\n");
        text = format("nearest to the %s profile, but %zu of %" PRId64 " calls differ:\n%s",
                      fit.name, fit.differences.count, fit.compared, few);
        free(few);
    } else if (fit.compared) {
        text = format("the %s profile, in all %" PRId64 " calls", fit.name, fit.compared);
    }
    promotion_fit_free(&fit);
    return text;
}

static char *describe_flagged(const record *run, size_t offset, const char *remark) {
    words ids = {0};
    for (size_t i = 0; i < run->count; i++) {
        if (*(const bool *)((const char *)&run->cases[i] + offset)) {
            words_add(&ids, run->cases[i].id);
        }
    }
    char *text = ids.count ? first_few(&ids, ", ") : NULL;
    if (text) {
        append(&text, "\n%s", remark);
    }
    words_free(&ids);
    return text;
}

static char *describe_backend(const record *run) {
    char *const *texts = run->texts;
    return format("%s%s%s (%s%s%s)", texts[BACKEND_NAME], *texts[BACKEND_VERSION] ? " " : "",
                  texts[BACKEND_VERSION], texts[BACKEND_DEVICE], *texts[BACKEND_DEVICE] ? ", " : "",
                  texts[BACKEND_EVIDENCE]);
}

static char *describe_counts(const totals *counts) {
    char *text = NULL;
    for (int status = 0; status < CASE_STATUS_END; status++) {
        if (counts->cases[status] || status == CASE_PASSED || status == CASE_FAILED) {
            append(&text, "%s%" PRId64 " %s", text ? ", " : "", counts->cases[status],
                   case_status_names[status]);
        }
    }
    append(&text, "; %" PRId64 " results checked", counts->checked);
    return text;
}

void print_summary(const record *run, const char *prefix) {
    findings found = group_findings(run, BY_CLASS);
    for (size_t i = 0; i < found.count; i++) {
        print_finding(prefix, &found.items[i]);
    }
    findings_free(&found);
    totals counts = count_totals(run);
    print_gap(prefix);
    print_row(prefix, "backend", describe_backend(run));
    print_row(prefix, "departures", count_settings(run, offsetof(outcome, departures)));
    print_row(prefix, "choices", count_settings(run, offsetof(outcome, choices)));
    print_row(prefix, "open inputs", count_settings(run, offsetof(outcome, open)));
    print_row(prefix, "errors", describe_worst_errors(run));
    print_row(prefix, "promotion", describe_promotion(run));
    print_row(prefix, "threads",
              describe_flagged(run, offsetof(outcome, varies_with_threads),
                               "these results are allowed, but change with the thread count"));
    print_row(prefix, "skipped", describe_skips(run));
    print_row(prefix, "unchecked", describe_partly_checked(run));
    print_row(prefix, "no counts",
              describe_flagged(
                  run, offsetof(outcome, unpinned),
                  "the known list has no counts for these, so they can get worse and still pass;\n"
                  "to pin them, add --write-known FILE to this command, and use that list"));
    print_row(prefix, "unexpected pass",
              describe_flagged(run, offsetof(outcome, mended),
                               "these now pass: remove them from the known list"));
    for (size_t i = 0; i < run->warnings.count; i++) {
        print_row(prefix, "warning", copy_text(run->warnings.items[i]));
    }
    print_row(prefix, "cases", describe_counts(&counts));
    print_row(prefix, "verdict", copy_text(counts.verdict));
}

void print_progress(double done, size_t count, int64_t failed, const char *id) {
    enum { WIDTH = 20 };
    static double last;
    if (id && seconds_now() - last < 0.1) {
        return;
    }
    last = seconds_now();
    fputs("\r\033[K", stderr);
    if (id) {
        int filled = (int)(WIDTH * done / (double)count);
        fprintf(stderr, "[%-*.*s] %d/%zu, %" PRId64 " failed  %.32s", WIDTH, filled,
                "====================", (int)done, count, failed, id);
    }
}
