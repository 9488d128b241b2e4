/* From the flags that `run`, `list` and `probe` share to a record of outcomes. */
#ifndef DTCHECK_RUN_CASES_H
#define DTCHECK_RUN_CASES_H

#include "command.h"
#include "record.h"

/* clang-format off */
#define BACKEND_FLAGS(otherwise) \
    {"--backend", "B", "a built-in name, a shared library, or a Python file or module" otherwise}, \
    {"--option", "KEY=VALUE", "an option for the backend; may be repeated"}
#define CASE_FLAGS \
    FORMATS_FLAG, \
    {"--full", NULL, "add the sweeps of 2^32 inputs and the huge cases"}, \
    {"--oracle", "DIR", "use this copied pack, which needs no Python"}
#define WORKER_FLAGS \
    {"--jobs", "N", "worker processes (default: one a core)"}, \
    {"--threads", "N", "threads for the backend in each (default: one a core)"}, \
    {"--timeout", "S", "allow S seconds for a case to progress (default: 60), or the backend to load"}
#define REPORT_FLAGS \
    {"--json", "F", "write the results as JSON"}, \
    {"--junit", "F", "write them as JUnit XML"}, \
    {"--write-known", "F", "write the failures as a known-failure list"}, \
    {"--summary", NULL, "print the summary alone, as on a terminal, and no TAP"}
/* clang-format on */

/* The command that starts a hosted program on the backend that the flags name. */
words backend_command(const arguments *given, const char *module, const char *otherwise);

typedef enum run_mode {
    LIST_CASES,     /* every selected case passes, and no backend is loaded */
    LIST_SUPPORTED, /* those that the backend lacks are skipped */
    RUN_QUIETLY,
    RUN_WITH_PROBES, /* quietly, and as if --probe were given */
    RUN_WITH_TAP
} run_mode;

/* Progress goes to stderr if that is a terminal. The caller frees the record. */
record run_cases(const arguments *given, run_mode mode);

/* The same for the actual files in the export at `folder`. The operands are the selectors. */
record judge_cases(const arguments *given, const char *folder, run_mode mode);

/* Gets the record from `check`, writes and prints it as REPORT_FLAGS say, and returns the status.
 */
int report_cases(const arguments *given, record (*check)(const arguments *, run_mode));

/* Writes a file with `write`, unless `path` is NULL. */
void write_record(const char *path, void (*write)(FILE *, const record *), const record *run);

#endif
