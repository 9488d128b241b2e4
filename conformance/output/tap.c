#include "tap.h"

#include "error_text.h"
#include "json.h"
#include "summary.h"

#include <inttypes.h>
#include <stdlib.h>

void tap_begin(size_t count) {
    printf("TAP version 13\n1..%zu\n", count);
}

static void print_directive(const char *directive, const char *reason) {
    printf(" # %s ", directive);
    print_line_of(stdout, reason ? reason : "");
}

/* prove's reader knows no \u escape, and takes it as text, which is harmless. */
static void print_text(const char *indent, const char *key, const char *text) {
    if (text) {
        printf("%s%s: ", indent, key);
        json_string(stdout, text);
        putchar('\n');
    }
}

static void print_list(const char *indent, const char *key, const words *list) {
    char *joined = words_join(list, ", ");
    print_text(indent, key, list->count ? joined : NULL);
    free(joined);
}

static void print_examples(const char *indent, const examples *shown) {
    char *first = format("%s  - ", indent), *rest = format("%s    ", indent);
    if (shown->count) {
        printf("%sexamples:\n", indent);
    }
    for (const example *each = shown->items; each < shown->items + shown->count; each++) {
        print_list(first, "inputs", &each->inputs);
        print_text(rest, "context", each->context);
        print_text(rest, "expected", each->expected);
        print_text(rest, "actual", each->actual);
        print_text(rest, "where", each->where);
    }
    free(first);
    free(rest);
}

static void print_failure(const outcome *result) {
    print_text("  ", "cause", result->cause);
    print_text("  ", "explanation", result->explanation);
    print_text("  ", "profile_line", result->profile_line);
    if (result->wrong) {
        printf("  wrong: %" PRId64 "\n  checked: %" PRId64 "\n", result->wrong, result->checked);
    }
    print_examples("  ", &result->examples);
    fputs(result->class_count ? "  classes:\n" : "", stdout);
    for (size_t i = 0; i < result->class_count; i++) {
        const fault_class *fault = &result->classes[i];
        print_text("    - ", "cause", fault->cause);
        printf("      wrong: %" PRId64 "\n", fault->wrong);
        print_text("      ", "unit", fault->counts_calls ? "calls" : NULL);
        if (result->class_count > 1) {
            print_examples("      ", &fault->examples);
        }
    }
    print_text("  ", "reproduce", result->reproduce);
    print_text("  ", "eval", result->eval);
}

static void print_errors(const error_stats *errors) {
    if (errors) {
        char *text = describe_errors(errors);
        printf("  max_ulp: %.*f\n", errors->max_ulp < 1e6 ? 3 : 0, errors->max_ulp);
        print_text("  ", "accuracy", text);
        free(text);
    }
}

static void print_ratio(const char *name, double ratio) {
    if (ratio > 0) {
        printf("  %s: %.4g\n", name, ratio);
    }
}

void tap_case(size_t number, const outcome *result) {
    bool wrong = outcome_is_wrong(result);
    printf("%s %zu - %s", wrong ? "not ok" : "ok", number, result->id);
    if (result->status == CASE_SKIPPED) {
        print_directive("SKIP", result->reason);
    } else if (result->status == CASE_KNOWN || result->mended) {
        print_directive("TODO", result->reason);
    }
    putchar('\n');
    if (wrong || result->choices.count || result->departures.count || result->open.count ||
        result->sampled || result->unchecked.count || result->varies_with_threads ||
        result->errors || result->block_error_ratio > 0) {
        puts("  ---");
        print_list("  ", "departures", &result->departures);
        print_list("  ", "choices", &result->choices);
        print_list("  ", "open", &result->open);
        print_errors(result->errors);
        print_ratio("block_error_ratio", result->block_error_ratio);
        print_ratio("call_error_ratio", result->call_error_ratio);
        fputs(result->sampled ? "  sampled: true\n" : "", stdout);
        if (result->skipped_calls) {
            printf("  skipped_calls: %" PRId64 "\n", result->skipped_calls);
        }
        print_list("  ", "unchecked", &result->unchecked);
        fputs(result->varies_with_threads ? "  varies_with_threads: true\n" : "", stdout);
        fputs(result->unpinned ? "  unpinned: true\n" : "", stdout);
        if (wrong) {
            print_failure(result);
        }
        puts("  ...");
    }
}

void tap_end(const record *run) {
    print_summary(run, "# ");
    if (!run->complete) {
        puts("Bail out! interrupted");
    }
}
