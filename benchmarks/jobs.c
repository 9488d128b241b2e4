#include "jobs.h"

#include "fatal.h"
#include "result_dtype.h"
#include "shim.h"
#include "verify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The cost of `matmul` grows faster than its elements, so its large size is 1,024 squared. */
enum { IN_CACHE = 1 << 16, OUT_OF_CACHE = 1 << 25, LARGE_MATMUL = 1 << 20 };

/* Past this many seconds a call, an optional job is left out. */
static const double slowest_optional = 0.5;

static void show_progress(const char *step, int done, int count) {
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, done < count ? "\r\033[K%s %d of %d" : "\r\033[K", step, done + 1, count);
    }
}

static void show_timing(int done, int count) {
    show_progress("timing", done, count);
}

static bench_job *add(bench_jobs *run, const char *id, bench_action action, int64_t bytes) {
    run->jobs = grow(run->jobs, run->count, sizeof *run->jobs);
    bench_job *job = &run->jobs[run->count++];
    *job = (bench_job){.work = {.action = action, .bytes = bytes}, .run = run};
    snprintf(job->id, sizeof job->id, "%s", id);
    return job;
}

/* Keeps the last line, which in a traceback is the one that names the error. */
static void set_verdict(bench_job *job, bench_verdict verdict, const dt_error *error) {
    const char *line = error->message;
    for (const char *end = strchr(line, '\n'); end && end[1]; end = strchr(line, '\n')) {
        line = end + 1;
    }
    job->verdict = verdict;
    snprintf(job->note, sizeof job->note, "%.*s", (int)strcspn(line, "\r\n"), line);
}

/* A refusal that passes leaves nothing to time. */
static dt_status adopt_result_dtype(const dt_backend *backend, bench_job *job, dt_error *error) {
    dt_call *call = &job->work.call;
    dt_dtype actual = DT_NO_DTYPE;
    if (!backend->result_dtype || !op_promotes(call->op)) {
        return DT_OK;
    }
    dt_status status = backend->result_dtype(call, &actual, error);
    if (status != DT_OK && status != DT_ERROR_DTYPE) {
        return status;
    }
    if (status == DT_ERROR_DTYPE || dt_size(actual) == 0) {
        bool allowed = bench_verify_dtype(call, DT_NO_DTYPE, &job->config, NULL) == DT_OK;
        return allowed ? DT_UNSUPPORTED : DT_ERROR_DTYPE;
    }
    status = bench_verify_dtype(call, actual, &job->config, error);
    call->out[0].dtype = status == DT_OK ? actual : call->out[0].dtype;
    return status;
}

static void describe(const dt_backend *backend, const bench_kernel *kernel, int64_t size,
                     bench_job *job) {
    dt_error error = {"not supported"};
    dt_call *call = &job->work.call;
    dt_status status = bench_describe(kernel, size, call, &error);
    if (status == DT_OK) {
        status = backend->supports(call, &error);
    }
    if (status == DT_OK) {
        status = adopt_result_dtype(backend, job, &error);
    }
    if (status != DT_OK) {
        set_verdict(job, status == DT_UNSUPPORTED ? BENCH_SKIPPED : BENCH_FAILED, &error);
    }
    job->work.bytes = bench_bytes(call);
}

void bench_add_kernel(bench_jobs *run, const bench_kernel *kernel, const int64_t *sizes,
                      int size_count) {
    const int64_t usual[] = {IN_CACHE, kernel->op == DT_OP_MATMUL ? LARGE_MATMUL : OUT_OF_CACHE};
    int count = size_count > 0 ? size_count : 2, first = run->count;
    char *case_id = format("%s/values", kernel->id);
    rule_config config = profile_rules(run->declared, case_id);
    free(case_id);
    for (int i = 0; i < count; i++) {
        bench_job *job = add(run, kernel->id, BENCH_KERNEL, 0);
        job->config = config;
        job->optional = size_count == 0 && i > 0;
        describe(run->backend, kernel, size_count > 0 ? sizes[i] : usual[i], job);
        if (job->verdict != BENCH_GOOD) {
            break;
        }
        /* Two sizes may round down to one shape. */
        for (const bench_job *other = &run->jobs[first]; other < job; other++) {
            if (bench_elements(&other->work.call) == bench_elements(&job->work.call)) {
                run->count--;
            }
        }
    }
}

static bool is_timed(const bench_job *job) {
    return job->verdict == BENCH_GOOD || job->verdict == BENCH_WRONG;
}

static bool load_job(void *state, int64_t calls) {
    bench_job *job = state;
    dt_error error = {"no reason given"};
    if (bench_load(&job->run->stage, &job->work, calls, &error) != DT_OK) {
        set_verdict(job, BENCH_FAILED, &error);
    }
    return is_timed(job);
}

static bool time_job(void *state, int64_t calls, double *seconds) {
    bench_job *job = state;
    dt_error error = {"no reason given"};
    if (bench_time(&job->run->stage, &job->work, calls, seconds, &error) != DT_OK) {
        set_verdict(job, BENCH_FAILED, &error);
    }
    return is_timed(job);
}

static void skip_if_slow(bench_job *job, bench_job *small) {
    enum { CALLS = 4 };
    double seconds = 0;
    if (is_timed(small) && load_job(small, CALLS) && time_job(small, CALLS, &seconds)) {
        seconds *= (double)bench_items(&job->work.call) / (double)bench_items(&small->work.call);
        if (seconds / CALLS > slowest_optional) {
            job->verdict = BENCH_SKIPPED;
            snprintf(job->note, sizeof job->note,
                     "a call would take about %.1f s; give --elements to time it", seconds / CALLS);
        }
    }
}

static void verify(bench_job *job) {
    dt_error error = {"no reason given"};
    dt_call result;
    dt_status status = bench_run_once(&job->run->stage, &job->work.call, &result, &error);
    if (status != DT_OK) {
        set_verdict(job, status == DT_UNSUPPORTED ? BENCH_SKIPPED : BENCH_FAILED, &error);
        return;
    }
    status = bench_verify(&result, &job->config, &error);
    if (status == DT_ERROR_MEMORY) {
        fatal("%s; lower --elements", error.message);
    }
    if (status != DT_OK) {
        set_verdict(job, status == DT_UNSUPPORTED ? BENCH_SKIPPED : BENCH_WRONG, &error);
    }
}

static void verify_all(bench_jobs *run) {
    for (int i = 0; i < run->count; i++) {
        bench_job *job = &run->jobs[i];
        show_progress("verifying", i, run->count);
        if (is_timed(job) && job->optional) {
            skip_if_slow(job, job - 1);
        }
        if (is_timed(job)) {
            verify(job);
        }
    }
}

const bench_job *bench_find_copy(const bench_jobs *run, int64_t bytes) {
    for (int i = 0; i < run->count; i++) {
        if (run->jobs[i].work.action == BENCH_COPY && run->jobs[i].work.bytes == bytes) {
            return &run->jobs[i];
        }
    }
    return NULL;
}

/* A copy for each count of bytes, and on a device, transfers of the largest first operand. */
static void add_limits(bench_jobs *run) {
    bool can_copy = !run->stage.device || run->backend->copy;
    int64_t transfer = 0;
    for (int i = 0, kernels = run->count; i < kernels; i++) {
        if (!is_timed(&run->jobs[i])) {
            continue;
        }
        int64_t bytes = run->jobs[i].work.bytes;
        int64_t operand = bench_view_bytes(&run->jobs[i].work.call.in[0]);
        transfer = operand > transfer ? operand : transfer;
        if (can_copy && !bench_find_copy(run, bytes)) {
            add(run, "copy", BENCH_COPY, bytes);
        }
    }
    if (run->stage.device && transfer > 0) {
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
    job->seconds = quantile(seconds, count, 0.5);
    job->spread = (quantile(seconds, count, 0.75) - quantile(seconds, count, 0.25)) / job->seconds;
}

static void register_benchmark(bench_job *job) {
    const bench_work *work = &job->work;
    char name[sizeof job->id + 32], label[sizeof job->note + 8] = "";
    shim_benchmark benchmark = {name, label,    work->bytes, work->bytes,
                                job,  load_job, time_job,    summarise};
    if (work->action == BENCH_KERNEL) {
        snprintf(name, sizeof name, "%s/elements:%" PRId64, job->id, bench_elements(&work->call));
        snprintf(label, sizeof label, "%s%s",
                 job->verdict == BENCH_GOOD ? "verified" : "wrong: ", job->note);
        benchmark.items = bench_items(&work->call);
    } else {
        snprintf(name, sizeof name, "%s/bytes:%" PRId64, job->id, work->bytes);
    }
    shim_add(&benchmark);
}

void bench_verify_jobs(bench_jobs *run, int threads) {
    int64_t bytes = 0;
    for (int i = 0; i < run->count; i++) {
        int64_t needed = is_timed(&run->jobs[i]) ? bench_footprint(&run->jobs[i].work.call) : 0;
        bytes = needed > bytes ? needed : bytes;
    }
    dt_error error = {"the backend gave no device memory"};
    if (bytes > 0 && bench_open_stage(&run->stage, run->backend, threads, bytes, &error) != DT_OK) {
        fatal("%s; lower --elements", error.message);
    }
    verify_all(run);
    show_progress("", 0, 0);
}

const char *bench_time_jobs(bench_jobs *run, int repetitions, double min_seconds) {
    add_limits(run);
    int timed = 0;
    for (int i = 0; i < run->count; i++) {
        if (is_timed(&run->jobs[i])) {
            register_benchmark(&run->jobs[i]);
            timed++;
        }
    }
    const char *json = timed > 0 ? shim_run(repetitions, min_seconds, show_timing) : NULL;
    show_progress("", 0, 0);
    return json;
}

void bench_free_jobs(bench_jobs *run) {
    bench_close_stage(&run->stage);
    free(run->jobs);
}
