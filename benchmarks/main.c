/* `dtcheck bench`, once the backend is open. The command has checked the flags and their numbers,
 * and passes them as `--flag value` pairs, followed by the selectors. */
#include "fatal.h"
#include "hosted.h"
#include "jobs.h"
#include "output_file.h"
#include "provenance.h"
#include "selector.h"
#include "shim.h"
#include "table.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef struct settings {
    int threads;
    int repetitions;
    double min_seconds;
    int64_t *sizes;
    int size_count;
    const char *json;
    const char *profile;        /* as it was typed */
    const char *profile_source; /* with a stock name made a path */
    bool list;
    words selectors;
} settings;

static void read_flag(settings *given, const char *flag, const char *value) {
    if (strcmp(flag, "--threads") == 0) {
        given->threads = (int)strtol(value, NULL, 10);
    } else if (strcmp(flag, "--repetitions") == 0) {
        given->repetitions = (int)strtol(value, NULL, 10);
    } else if (strcmp(flag, "--min-time") == 0) {
        given->min_seconds = strtod(value, NULL);
    } else if (strcmp(flag, "--elements") == 0) {
        given->sizes = grow(given->sizes, given->size_count, sizeof *given->sizes);
        given->sizes[given->size_count++] = strtoll(value, NULL, 10);
    } else if (strcmp(flag, "--json") == 0) {
        given->json = value;
    } else if (strcmp(flag, "--profile") == 0) {
        given->profile = value;
    } else if (strcmp(flag, "--profile-source") == 0) {
        given->profile_source = value;
    } else {
        fatal("unknown flag %s; see `dtcheck bench --help`", flag);
    }
}

static settings read_arguments(int argc, char **argv) {
    /* Many short repetitions tell more on a shared machine than a few long ones. */
    settings given = {
        .threads = 1, .repetitions = 15, .min_seconds = 0.001, .profile = "", .profile_source = ""};
    dt_error error;
    for (int i = 0; i < argc; i++) {
        if (strcmp(argv[i], "--list") == 0) {
            given.list = true;
        } else if (starts_with(argv[i], "--") && i + 1 < argc) {
            read_flag(&given, argv[i], argv[i + 1]);
            i++;
        } else if (selectors_add(&given.selectors, argv[i], &error) != DT_OK) {
            fatal("%s", error.message);
        }
    }
    return given;
}

/* A kernel is selected by its own id, and by that of the case that checks its values. */
static bool is_selected_by(const char *selector, const bench_kernel *kernel) {
    char case_id[sizeof kernel->id + sizeof "/values"];
    snprintf(case_id, sizeof case_id, "%s/values", kernel->id);
    return selector_matches(selector, kernel->id) || selector_matches(selector, case_id);
}

static bool is_selected(const words *selectors, const bench_kernel *kernel) {
    for (size_t i = 0; i < selectors->count; i++) {
        if (is_selected_by(selectors->items[i], kernel)) {
            return true;
        }
    }
    return selectors->count == 0 && bench_is_default(kernel);
}

static void require_a_match(const char *selector) {
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        if (is_selected_by(selector, &kernel)) {
            return;
        }
    }
    fatal("\"%s\" matches no benchmark; `dtcheck bench --list '*'` lists them all", selector);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* Says what is being timed, in the JSON's context and at the head of the table. */
static char *describe_setup(const dt_backend *backend, const settings *given) {
    provenance origin = find_provenance();
    const char *device = or_empty(backend->device ? backend->device() : NULL);
    char threads[16];
    snprintf(threads, sizeof threads, "%d", given->threads);
    const char *const context[][2] = {
        {"dtcheck_format", "dtcheck-bench"},
        {"dtcheck_format_version", "1"},
        {"dtcheck_version", DTCHECK_VERSION},
        {"dtcheck_commit", origin.commit},
        {"dtcheck_machine", origin.machine},
        {"dtcheck_cpu", origin.cpu},
        {"dtcheck_backend", backend->name},
        {"dtcheck_backend_version", or_empty(backend->version)},
        {"dtcheck_device", device},
        {"dtcheck_evidence", "native"},
        {"dtcheck_threads", threads},
        {"dtcheck_profile", given->profile},
    };
    for (size_t i = 0; i < sizeof context / sizeof *context; i++) {
        shim_add_context(context[i][0], context[i][1]);
    }
    return format("%s%s%s on %s; threads: %d, repetitions: %d", backend->name, *device ? ", " : "",
                  device, origin.cpu, given->threads, given->repetitions);
}

static int status_of(const bench_jobs *run, bool timed) {
    for (int i = 0; i < run->count; i++) {
        if (run->jobs[i].verdict == BENCH_WRONG || run->jobs[i].verdict == BENCH_FAILED) {
            return EXIT_FAILED;
        }
    }
    if (!timed) {
        fatal("%s supports none of these kernels; select others", run->backend->name);
    }
    return EXIT_PASSED;
}

static int benchmark(const dt_backend *backend, const settings *given) {
    if (backend->evidence != DT_NATIVE) {
        fatal("%s is emulated, so its speed says nothing; time it on the hardware", backend->name);
    }
    output_check(given->json);
    profile declared;
    dt_error error;
    if (profile_load(&declared, given->profile_source, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    bench_jobs run = {.backend = backend, .declared = &declared};
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        if (is_selected(&given->selectors, &kernel)) {
            bench_add_kernel(&run, &kernel, given->sizes, given->size_count);
        }
    }
    bench_verify_jobs(&run, given->threads);
    char *heading = describe_setup(backend, given);
    const char *json = bench_time_jobs(&run, given->repetitions, given->min_seconds);
    if (json && given->json) {
        output file;
        output_begin(&file, given->json);
        fputs(json, file.stream);
        output_finish(&file);
    }
    if (!given->json || strcmp(given->json, "-") != 0) {
        printf("%s\n\n", heading);
        bench_print_table(&run);
    }
    free(heading);
    int status = status_of(&run, json != NULL);
    bench_free_jobs(&run);
    profile_free(&declared);
    return status;
}

int dt_hosted_main(const dt_backend *backend, int argc, char **argv) {
    setlocale(LC_NUMERIC, "C"); /* the backend may have taken up the user's as it loaded */
    settings given = read_arguments(argc, argv);
    for (size_t i = 0; i < given.selectors.count; i++) {
        require_a_match(given.selectors.items[i]);
    }
    for (bench_kernel kernel = {0}; given.list && bench_next_kernel(&kernel);) {
        if (is_selected(&given.selectors, &kernel)) {
            puts(kernel.id);
        }
    }
    int status = given.list ? EXIT_PASSED : benchmark(backend, &given);
    flush_standard_output();
    words_free(&given.selectors);
    free(given.sizes);
    return status;
}
