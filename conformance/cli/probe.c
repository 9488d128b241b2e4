/* dtcheck probe */
#include "draft.h"
#include "output_file.h"
#include "run_cases.h"
#include "totals.h"

static int probe(const arguments *given) {
    const char *path = flag_value(given, "--output");
    output_check(path);
    record results = run_cases(given, RUN_QUIETLY);
    totals counts = count_totals(&results);
    if (counts.exit_status == EXIT_COULD_NOT_RUN) {
        fatal("%s, so there is no profile to write",
              results.complete ? counts.verdict : "interrupted");
    }
    write_record(path ? path : "-", write_profile, &results);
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
                   {0}},
    "It holds the backend's departures, its choices and what it gives for open inputs. Failures\n"
    "that no rule describes are listed in comments. Keep only the departures that are "
    "deliberate.\n\n"
    "examples:\n"
    "  dtcheck probe --backend ./mine.so --output mine.yaml\n"
    "  dtcheck run --backend ./mine.so --profile mine.yaml\n",
    probe};
