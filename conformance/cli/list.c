/* dtcheck list */
#include "output_file.h"
#include "run_cases.h"

/* Prints the warnings, and each distinct failure once. Returns whether any case failed. */
static bool print_problems(const record *cases) {
    words shown = {0};
    for (size_t i = 0; i < cases->warnings.count; i++) {
        fprintf(stderr, "dtcheck: warning: %s\n", cases->warnings.items[i]);
    }
    for (size_t i = 0; i < cases->count; i++) {
        const outcome *result = &cases->cases[i];
        if (result->status == CASE_FAILED && !words_have(&shown, result->explanation)) {
            words_add(&shown, result->explanation);
            fprintf(stderr, "dtcheck: %s: %s: %s\n", result->id, result->cause,
                    result->explanation);
        }
    }
    bool failed = shown.count > 0;
    words_free(&shown);
    return failed;
}

static int list(const arguments *given) {
    record cases = run_cases(given, flag_value(given, "--backend") ? LIST_SUPPORTED : LIST_CASES);
    size_t listed = 0;
    for (size_t i = 0; i < cases.count; i++) {
        if (cases.cases[i].status != CASE_SKIPPED) {
            puts(cases.cases[i].id);
            listed++;
        }
    }
    flush_standard_output();
    bool complete = cases.complete, failed = print_problems(&cases);
    record_free(&cases);
    if (!complete || !listed) {
        fatal(complete ? "the backend has none of the selected cases" : "interrupted");
    }
    return failed ? EXIT_FAILED : EXIT_PASSED;
}

const command list_command = {
    "list",
    "print case ids, one a line",
    "[SELECTOR...]",
    (const flag[]){BACKEND_FLAGS(": list only what it has"), CASE_FLAGS, {0}},
    "examples:\n"
    "  dtcheck list 'cast/*/bf16'\n"
    "  dtcheck list --backend ./mine.so\n",
    list};
