/* The runner of `dtcheck bench`: it selects the kernels, has a worker verify and time them, and
 * writes the results. */
#include "fatal.h"
#include "jobs.h"
#include "json.h"
#include "names.h"
#include "output_file.h"
#include "products.h"
#include "provenance.h"
#include "selector.h"
#include "shim.h"
#include "speed_limit.h"
#include "table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

/* The names that a flag gave, as a bit for each place in `name_of`. */
static unsigned read_names(const words *given, const char *what, const char *(*name_of)(int)) {
    words names = {0};
    unsigned chosen = 0;
    while (name_of((int)names.count)) {
        words_add(&names, name_of((int)names.count));
    }
    for (size_t i = 0; i < given->count; i++) {
        size_t place = 0;
        while (place < names.count && !same_name(names.items[place], given->items[i])) {
            place++;
        }
        if (place == names.count) {
            dt_error error;
            fail_unknown(&error, what, given->items[i], &names, NULL);
            fatal("%s", error.message);
        }
        chosen |= 1u << place;
    }
    words_free(&names);
    return chosen;
}

/* What to time. With no bits set, a product has its usual shape, and scales per tensor. */
typedef struct selection {
    words selectors;
    unsigned shapes;
    unsigned scales;
} selection;

static bool has_selected_variant(const selection *chosen, const bench_kernel *kernel) {
    if (chosen->selectors.count == 0 && !chosen->shapes && !chosen->scales) {
        return bench_is_default_variant(kernel);
    }
    unsigned shapes = bench_is_product(kernel->op) ? chosen->shapes : 0;
    unsigned scales = kernel->op == DT_OP_SCALED_MATMUL ? chosen->scales : 0;
    return (shapes ? shapes >> kernel->shape & 1 : kernel->shape == bench_usual_shape(kernel)) &&
           (scales ? scales >> kernel->scales & 1 : kernel->scales == BENCH_TENSOR);
}

static void add_variants(bench_jobs *run, const selection *chosen, bench_kernel kernel) {
    do {
        if (has_selected_variant(chosen, &kernel)) {
            bench_add_kernel(run, &kernel);
        }
    } while (bench_next_variant(&kernel));
}

/* Says what is being timed, in the JSON's context and at the head of the table. */
static char *describe_setup(const supervisor *backend, const bench_plan *plan) {
    provenance origin = find_provenance();
    char threads[16];
    snprintf(threads, sizeof threads, "%d", plan->threads);
    const char *const context[][2] = {
        {"dtcheck_format", "dtcheck-bench"},  {"dtcheck_format_version", "1"},
        {"dtcheck_version", DTCHECK_VERSION}, {"dtcheck_commit", origin.commit},
        {"dtcheck_machine", origin.machine},  {"dtcheck_cpu", origin.cpu},
        {"dtcheck_backend", backend->name},   {"dtcheck_backend_version", backend->version},
        {"dtcheck_device", backend->device},  {"dtcheck_evidence", "native"},
        {"dtcheck_threads", threads},         {"dtcheck_profile", plan->profile},
    };
    for (size_t i = 0; i < sizeof context / sizeof *context; i++) {
        shim_add_context(context[i][0], context[i][1]);
    }
    return format("%s%s%s on %s; threads: %d, repetitions: %d", backend->name,
                  *backend->device ? ", " : "", backend->device, origin.cpu, plan->threads,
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

static int benchmark(const bench_plan *plan, const selection *chosen) {
    output_check(plan->json);
    profile declared;
    dt_error error;
    if (profile_load(&declared, plan->profile_source, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    supervisor backend;
    supervisor_start(&backend, plan);
    bench_jobs run = {.backend = &backend, .declared = &declared};
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        if (is_selected(&chosen->selectors, &kernel)) {
            add_variants(&run, chosen, kernel);
        }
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

int dt_bench_main(const bench_plan *plan) {
    words selectors = {0};
    dt_error error;
    for (size_t i = 0; i < plan->selectors->count; i++) {
        if (selectors_add(&selectors, plan->selectors->items[i], &error) != DT_OK) {
            fatal("%s", error.message);
        }
    }
    for (size_t i = 0; i < selectors.count; i++) {
        require_a_match(selectors.items[i]);
    }
    selection chosen = {selectors, read_names(&plan->shapes, "shape", bench_shape_name),
                        read_names(&plan->scales, "kind of scales", bench_scales_name)};
    for (bench_kernel kernel = {0}; plan->list && bench_next_kernel(&kernel);) {
        if (is_selected(&selectors, &kernel)) {
            puts(kernel.id);
        }
    }
    int status = plan->list ? EXIT_PASSED : benchmark(plan, &chosen);
    flush_standard_output();
    words_free(&selectors);
    return status;
}
