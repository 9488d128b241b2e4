#include "jobs.h"

#include "fatal.h"
#include "layouts.h"
#include "products.h"
#include "shape_names.h"
#include "shim.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The cost of a square product grows faster than its elements, so its large size is 1,024 squared.
 */
enum { IN_CACHE = 1 << 16, OUT_OF_CACHE = 1 << 25, LARGE_MATMUL = 1 << 20 };

/* Past this many seconds a call, an optional job is left out. */
static const double slowest_optional = 0.5;

const char *bench_verdict_name(bench_verdict verdict) {
    static const char *const names[] = {"verified", "suspect", "wrong", "failed", "skipped"};
    return names[verdict];
}

static void show_progress(const char *step, int done, int count) {
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, done < count ? "\r\033[K%s %d of %d" : "\r\033[K", step, done + 1, count);
    }
}

static void show_timing(int done, int count) {
    show_progress("timing", done, count);
}

static bench_job *add(bench_jobs *run, const char *id, bench_action action, int64_t size) {
    run->jobs = grow(run->jobs, run->count, sizeof *run->jobs);
    bench_job *job = &run->jobs[run->count];
    *job = (bench_job){.request = {.job = run->count++, .action = action, .size = size},
                       .bytes = size,
                       .run = run};
    job->request.threads = run->backend->plan->threads;
    snprintf(job->request.kernel.id, sizeof job->request.kernel.id, "%s", id);
    snprintf(job->name, sizeof job->name, "%s", id);
    return job;
}

/* The job keeps the worst verdict that it has had. */
static bench_reply take_step(bench_job *job, bench_step step) {
    bench_request *request = &job->request;
    request->step = step;
    request->stage_bytes = job->run->stage_bytes;
    request->known_wrong = job->verdict == BENCH_WRONG;
    bench_reply reply = supervisor_ask(job->run->backend, request, job->name);
    job->includes_adapter |= reply.includes_adapter;
    bool explains_adapter = reply.includes_adapter && job->verdict == BENCH_GOOD;
    if (reply.verdict > job->verdict || explains_adapter) {
        job->verdict = reply.verdict;
        snprintf(job->note, sizeof job->note, "%s", reply.note);
    }
    return reply;
}

/* Two sizes may round down to one shape. */
static bool is_added(const bench_jobs *run, int first, const dt_call *call) {
    for (int i = first; i < run->count; i++) {
        if (bench_elements(&run->jobs[i].call) == bench_elements(call)) {
            return true;
        }
    }
    return false;
}

static rule_config declared_for(const bench_jobs *run, const bench_kernel *kernel) {
    char *case_id = format("%s/values", kernel->id);
    rule_config config = profile_rules(run->declared, case_id);
    free(case_id);
    return config;
}

/* Appends the shape, the scales and the layout that are not the usual ones. In the JSON each has
 * its key. */
static void append_variant(char **name, const bench_kernel *kernel, bool with_keys) {
    if (kernel->shape != BENCH_SQUARE || kernel->rank > 0) {
        append(name, "%s", with_keys ? "/shape:" : " ");
        bench_append_shape(name, kernel);
    }
    if (kernel->scales != BENCH_TENSOR) {
        append(name, "%s%s", with_keys ? "/scales:" : " ", bench_scales_name(kernel->scales));
    }
    if (kernel->layout != BENCH_DENSE) {
        append(name, "%s%s", with_keys ? "/layout:" : " ", bench_layout_name(kernel->layout));
    }
}

void bench_add_kernel(bench_jobs *run, const bench_kernel *kernel) {
    const bench_plan *plan = run->backend->plan;
    bool is_square = bench_is_product(kernel->op) && bench_is_square(kernel);
    const int64_t usual[] = {IN_CACHE, is_square ? LARGE_MATMUL : OUT_OF_CACHE};
    char *name = copy_text(kernel->id);
    append_variant(&name, kernel, false);
    int count = plan->size_count > 0 ? plan->size_count : 2, first = run->count;
    count = kernel->rank > 0 ? 1 : count;
    for (int i = 0; i < count; i++) {
        int64_t size = plan->size_count > 0 ? plan->sizes[i] : usual[i];
        dt_call call;
        dt_error error;
        if (bench_describe(kernel, size, &call, &error) != DT_OK) {
            fatal("%s: %s; give other --elements", kernel->id, error.message);
        }
        if (is_added(run, first, &call)) {
            continue;
        }
        bench_job *job = add(run, name, BENCH_KERNEL, size);
        job->request.kernel = *kernel;
        job->request.config = declared_for(run, kernel);
        job->optional = plan->size_count == 0 && i > 0;
        job->request.result = take_step(job, BENCH_ASK).result;
        job->call = call;
        job->call.out[0].dtype = job->request.result;
        job->bytes = bench_bytes(&job->call);
        if (job->verdict == BENCH_SKIPPED) {
            break;
        }
    }
    free(name);
}

static bool is_timed(const bench_job *job) {
    return job->verdict <= BENCH_WRONG;
}

bool bench_time_batch(bench_job *job, int64_t calls, double *seconds) {
    if (is_timed(job)) {
        job->request.calls = calls;
        *seconds = take_step(job, BENCH_TIME).seconds;
    }
    return is_timed(job);
}

static void skip_if_slow(bench_job *job, bench_job *small) {
    enum { CALLS = 4 };
    double seconds = 0;
    if (bench_time_batch(small, CALLS, &seconds)) {
        seconds *= (double)bench_items(&job->call) / (double)bench_items(&small->call);
        if (seconds / CALLS > slowest_optional) {
            job->verdict = BENCH_SKIPPED;
            snprintf(job->note, sizeof job->note,
                     "a call would take about %.1f s; give --elements to time it", seconds / CALLS);
        }
    }
}

void bench_verify_jobs(bench_jobs *run) {
    for (int i = 0; i < run->count; i++) {
        int64_t needed = is_timed(&run->jobs[i]) ? bench_footprint(&run->jobs[i].call) : 0;
        run->stage_bytes = needed > run->stage_bytes ? needed : run->stage_bytes;
    }
    for (int i = 0; i < run->count; i++) {
        bench_job *job = &run->jobs[i];
        show_progress("verifying", i, run->count);
        if (is_timed(job) && job->optional) {
            skip_if_slow(job, job - 1);
        }
        if (is_timed(job)) {
            take_step(job, BENCH_CHECK_BEFORE);
        }
    }
    show_progress("", 0, 0);
}

const bench_job *bench_find_copy(const bench_jobs *run, int64_t bytes) {
    for (int i = 0; i < run->count; i++) {
        if (run->jobs[i].request.action == BENCH_COPY && run->jobs[i].bytes == bytes) {
            return &run->jobs[i];
        }
    }
    return NULL;
}

/* A copy for each count of bytes, and on a device, transfers of the largest first operand. */
static void add_limits(bench_jobs *run) {
    bool can_copy = !run->backend->has_device_memory || run->backend->has_copy;
    int64_t transfer = 0;
    for (int i = 0, kernels = run->count; i < kernels; i++) {
        if (!is_timed(&run->jobs[i])) {
            continue;
        }
        int64_t bytes = run->jobs[i].bytes, operand = bench_view_bytes(&run->jobs[i].call.in[0]);
        transfer = operand > transfer ? operand : transfer;
        if (can_copy && !bench_find_copy(run, bytes)) {
            add(run, "copy", BENCH_COPY, bytes);
        }
    }
    if (run->backend->has_device_memory && transfer > 0) {
        add(run, "upload", BENCH_UPLOAD, transfer);
        add(run, "download", BENCH_DOWNLOAD, transfer);
    }
}

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double quantile(const double *sorted, int count, double share) {
    double place = share * (count - 1);
    int below = (int)place, above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
}

static void summarise(void *state, double *seconds, int count) {
    bench_job *job = state;
    qsort(seconds, count, sizeof *seconds, ascending);
    job->fastest = seconds[0];
    job->seconds = quantile(seconds, count, 0.5);
    job->spread = (quantile(seconds, count, 0.75) - quantile(seconds, count, 0.25)) / job->seconds;
}

static bool time_job(void *state, int64_t calls, double *seconds) {
    return bench_time_batch(state, calls, seconds);
}

static bool label_job(void *state, char *text, size_t size) {
    const bench_job *job = state;
    if (job->verdict == BENCH_GOOD) {
        snprintf(text, size, "%s", bench_is_kernel(job) ? bench_verdict_name(BENCH_GOOD) : "");
    } else if (is_timed(job)) {
        snprintf(text, size, "%s: %s", bench_verdict_name(job->verdict), job->note);
    } else {
        snprintf(text, size, "%s", job->note);
    }
    return is_timed(job);
}

static void register_benchmark(bench_job *job) {
    bool is_kernel = bench_is_kernel(job);
    char *name = format("%s/%s:%" PRId64, job->request.kernel.id, is_kernel ? "elements" : "bytes",
                        is_kernel ? bench_elements(&job->call) : job->bytes);
    append_variant(&name, &job->request.kernel, true);
    int64_t items = is_kernel ? bench_items(&job->call) : job->bytes;
    int64_t operations = is_kernel ? bench_operations(&job->call) : 0;
    shim_add(&(shim_benchmark){name, items, operations, job->bytes, job, time_job, summarise,
                               label_job, &job->includes_adapter});
    free(name);
}

void bench_time_jobs(bench_jobs *run) {
    int kernels = run->count;
    add_limits(run);
    for (int i = 0; i < run->count; i++) {
        if (run->jobs[i].verdict != BENCH_SKIPPED) {
            register_benchmark(&run->jobs[i]);
        }
    }
    shim_run(run->backend->plan->repetitions, run->backend->plan->min_seconds, show_timing);
    for (int i = 0; i < kernels; i++) {
        show_progress("verifying again", i, kernels);
        if (run->jobs[i].verdict == BENCH_GOOD) {
            take_step(&run->jobs[i], BENCH_CHECK_AFTER);
        }
    }
    show_progress("", 0, 0);
}
