/* The runner of `dtcheck bench`: it selects the kernels, has a worker verify and time them, and
 * writes the results. */
#include "fatal.h"
#include "jobs.h"
#include "json.h"
#include "output_file.h"
#include "provenance.h"
#include "selection.h"
#include "shim.h"
#include "speed_limit.h"
#include "table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Says what is being timed, in the JSON's context and at the head of the table. */
static char *describe_setup(const supervisor *backend, const bench_plan *plan) {
    provenance origin = find_provenance();
    char threads[16];
    snprintf(threads, sizeof threads, "%d", plan->threads);
    const char *const context[][2] = {
        {"dtcheck_format", "dtcheck-bench"},
        {"dtcheck_format_version", "1"},
        {"dtcheck_version", DTCHECK_VERSION},
        {"dtcheck_commit", origin.commit},
        {"dtcheck_machine", origin.machine},
        {"dtcheck_cpu", origin.cpu},
        {"dtcheck_backend", backend->name},
        {"dtcheck_backend_version", backend->version},
        {"dtcheck_device", backend->device},
        {"dtcheck_evidence", "native"},
        {"dtcheck_threads", threads},
        {"dtcheck_profile", plan->profile},
        {"dtcheck_language", backend->is_python ? "python" : "c"},
        {"dtcheck_threads_limited", backend->has_free_threads ? "false" : "true"},
    };
    for (size_t i = 0; i < sizeof context / sizeof *context; i++) {
        shim_add_context(context[i][0], context[i][1]);
    }
    if (!backend->has_device_memory) {
        shim_add_context("dtcheck_copy_method", "fastest");
    }
    return format("%s%s%s on %s; threads: %d%s, repetitions: %d", backend->name,
                  *backend->device ? ", " : "", backend->device, origin.cpu, plan->threads,
                  backend->has_free_threads ? " (not binding: it has no working set_threads)" : "",
                  plan->repetitions);
}

/* Google Benchmark escapes line breaks in a string, but passes on most other control characters,
 * and bytes that are not UTF-8. */
static void write_json(const char *path, const char *json) {
    output file;
    output_begin(&file, path);
    while (*json) {
        const char *start = json;
        uint32_t character = next_character(&json);
        if ((character < ' ' && character != '\n') || character == 0xfffd) {
            fprintf(file.stream, "\\u%04" PRIx32, character);
        } else {
            fwrite(start, 1, (size_t)(json - start), file.stream);
        }
    }
    output_finish(&file);
}

static bool has_verdict(const bench_jobs *run, bench_verdict best, bench_verdict worst) {
    for (int i = 0; i < run->count; i++) {
        if (run->jobs[i].verdict >= best && run->jobs[i].verdict <= worst) {
            return true;
        }
    }
    return false;
}

static int benchmark(const bench_plan *plan, const bench_selection *chosen) {
    output_check(plan->json);
    profile declared;
    dt_error error;
    if (profile_load(&declared, plan->profile_source, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    supervisor backend;
    supervisor_start(&backend, plan);
    bench_jobs run = {.backend = &backend, .declared = &declared};
    for (size_t i = 0; i < chosen->count; i++) {
        bench_add_kernel(&run, &chosen->kernels[i]);
    }
    bench_verify_jobs(&run);
    char *heading = describe_setup(&backend, plan);
    bool any_ran = has_verdict(&run, BENCH_GOOD, BENCH_FAILED);
    if (any_ran) {
        bench_time_jobs(&run);
        bench_flag_speeds(&run);
    }
    supervisor_stop(&backend);
    if (any_ran && plan->json) {
        write_json(plan->json, shim_json());
    }
    if (!plan->json || strcmp(plan->json, "-") != 0) {
        bench_print_table(heading, &run);
    }
    if (!any_ran) {
        join_lines(backend.name);
        fatal("%s supports none of these kernels (%s: %s); select others", backend.name,
              run.jobs[0].request.kernel.id, run.jobs[0].note);
    }
    int status = has_verdict(&run, BENCH_WRONG, BENCH_FAILED) ? EXIT_FAILED : EXIT_PASSED;
    free(heading);
    free(run.jobs);
    supervisor_free(&backend);
    profile_free(&declared);
    return status;
}

static int list(const bench_selection *chosen) {
    for (size_t i = 0; i < chosen->count; i++) {
        if (i == 0 || strcmp(chosen->kernels[i].id, chosen->kernels[i - 1].id) != 0) {
            puts(chosen->kernels[i].id);
        }
    }
    return EXIT_PASSED;
}

int dt_bench_main(const bench_plan *plan) {
    bench_selection chosen = bench_select(plan);
    int status = plan->list ? list(&chosen) : benchmark(plan, &chosen);
    flush_standard_output();
    free(chosen.kernels);
    return status;
}
