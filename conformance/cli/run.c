/* dtcheck run */
#include "draft.h"
#include "junit.h"
#include "output_file.h"
#include "run_cases.h"
#include "summary.h"
#include "tap.h"
#include "totals.h"

#include <string.h>
#include <unistd.h>

int report_cases(const arguments *given, record (*check)(const arguments *, run_mode)) {
    const char *json = flag_value(given, "--json"), *junit = flag_value(given, "--junit");
    const char *known = flag_value(given, "--write-known");
    const char *files[] = {json, junit, known};
    bool prints = true;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        output_check(files[i]);
        prints = prints && !(files[i] && strcmp(files[i], "-") == 0);
    }
    bool tap = prints && !flag_value(given, "--summary") && !isatty(STDOUT_FILENO);
    record results = check(given, tap ? RUN_WITH_TAP : RUN_QUIETLY);
    write_record(json, record_write, &results);
    write_record(junit, junit_write, &results);
    write_record(results.complete ? known : NULL, write_known, &results);
    if (tap) {
        tap_end(&results);
    } else if (prints) {
        print_summary(&results, "");
    }
    flush_standard_output();
    int status = report_exit_status(&results);
    record_free(&results);
    return status;
}

static int run(const arguments *given) {
    return report_cases(given, run_cases);
}

const command run_cases_command = {
    "run",
    "check a backend against the oracle",
    "[SELECTOR...]",
    (const flag[]){
        BACKEND_FLAGS(" (default: cpu)"),
        {"--profile", "P", "the departures that it declares: a file, or a stock name"},
        {"--known", "F", "its known failures: a file, or a stock name"},
        CASE_FLAGS,
        WORKER_FLAGS,
        {"--shard", "I/N", "run part I of N; `dtcheck merge` joins the results"},
        REPORT_FLAGS,
        {"--strict", NULL, "fail a case that is skipped, or of which a call is declined"},
        {"--probe", NULL, "also find how it adds up products and sums, for --json and the report"},
        {0}},
    "A selector is a case id, a prefix of one that ends at a /, or a glob.\n"
    "Exit status: 0 all passed, 1 something failed, 2 it could not run or nothing ran.\n\n"
    "examples:\n"
    "  dtcheck run cast/f32\n"
    "  dtcheck run --backend ./mine.so --json results.json\n"
    "  dtcheck run --backend torch --profile torch --known torch 'add/*/values'\n"
    "  dtcheck run --full cast/f32/bf16\n",
    run};
