/* dtcheck bench. The benchmarks are a hosted program, which gets the flags once they are checked.
 */
#include "install_paths.h"
#include "run_cases.h"

#include <string.h>

static int bench(const arguments *given) {
    flag_count(given, "--threads", 0, 4096);
    flag_count(given, "--elements", 0, INT64_C(1) << 36);
    flag_count(given, "--repetitions", 0, 10000);
    flag_seconds(given, "--min-time", 0);
    words line = backend_command(given, "bench", "cpu");
    for (size_t i = 0; i < given->flags.count; i += 2) {
        const char *name = given->flags.items[i], *value = given->flags.items[i + 1];
        if (strcmp(name, "--profile") == 0) {
            words_add(&line, "--profile-source");
            words_take(&line, stock_or_given(value, "profile"));
        }
        if (strcmp(name, "--backend") != 0 && strcmp(name, "--option") != 0) {
            words_add(&line, name);
            if (*value) {
                words_add(&line, value);
            }
        }
    }
    for (size_t i = 0; i < given->operands.count; i++) {
        words_add(&line, given->operands.items[i]);
    }
    become(&line);
}

const command bench_command = {
    "bench",
    "measure throughput, beside a memory copy",
    "[SELECTOR...]",
    (const flag[]){
        BACKEND_FLAGS(" (default: cpu)"),
        {"--profile", "P", "the departures that it declares, as for `run`"},
        {"--threads", "N", "threads for the backend and the copy"},
        {"--elements", "N", "a size to measure; may be repeated (default: in and out of cache)"},
        {"--repetitions", "N", "how many times to measure each"},
        {"--min-time", "S", "the least seconds for one repetition"},
        {"--json", "F", "write the results as Google Benchmark's JSON"},
        {"--list", NULL, "print the names and measure nothing"},
        {0}},
    "Each kernel's output is verified before it is timed; a wrong one gives exit status 1.\n\n"
    "examples:\n"
    "  dtcheck bench\n"
    "  dtcheck bench --threads 1 --elements 65536 'cast/f32/*'\n"
    "  dtcheck bench --backend ./mine.so --json speed.json\n",
    bench};
