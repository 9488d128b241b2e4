/* dtcheck probe */
#include "draft.h"
#include "output_file.h"
#include "run_cases.h"
#include "totals.h"

#include <string.h>

static int probe(const arguments *given) {
    const char *path = flag_value(given, "--output");
    const char *json = flag_value(given, "--json");
    output_check(path);
    output_check(json);
    if (json && strcmp(json, "-") == 0 && (!path || strcmp(path, "-") == 0)) {
        fatal("the profile and --json cannot both go to standard output; give --output a file");
    }
    record results = run_cases(given, RUN_WITH_PROBES);
    totals counts = count_totals(&results);
    if (counts.exit_status == EXIT_COULD_NOT_RUN) {
        fatal("%s, so there is no profile to write",
              results.complete ? counts.verdict : "interrupted");
    }
    write_record(path ? path : "-", write_profile, &results);
    write_record(json, record_write, &results);
    record_free(&results);
    return EXIT_PASSED;
}

const command probe_command = {
    "probe",
    "write the profile that describes a backend",
    "[SELECTOR...]",
    (const flag[]){BACKEND_FLAGS(" (default: cpu)"),
                   CASE_FLAGS,
                   WORKER_FLAGS,
                   {"--output", "F", "write the profile here (default: standard output)"},
                   {"--json", "F", "also write the results, with no profile applied, as JSON"},
                   {0}},
    "It holds the backend's departures, its choices, what it gives for open inputs, how it\n"
    "accumulates products and sums, and the bounds that its functions meet. Failures that no rule\n"
    "describes are listed in comments. Keep only the departures that are deliberate.\n\n"
    "examples:\n"
    "  dtcheck probe --backend ./mine.so --output mine.yaml\n"
    "  dtcheck run --backend ./mine.so --profile mine.yaml\n"
    "  dtcheck probe --backend ./mine.so scaled_matmul/f8e4m3fn/f8e4m3fn/f32\n",
    probe};
