/* The benchmarks of one run: kernels at their sizes, and the copies and transfers beside them. */
#ifndef DTCHECK_BENCH_JOBS_H
#define DTCHECK_BENCH_JOBS_H

#include "kernels.h"
#include "profile.h"
#include "stage.h"

typedef enum bench_verdict {
    BENCH_GOOD,
    BENCH_WRONG, /* timed all the same */
    BENCH_SKIPPED,
    BENCH_FAILED /* the backend returned an error */
} bench_verdict;

typedef struct bench_job {
    char id[64]; /* the kernel's, or "copy", "upload" or "download" */
    bench_work work;
    rule_config config; /* what the profile declares for the kernel */
    bench_verdict verdict;
    char note[400]; /* the reason for any other verdict than BENCH_GOOD */
    bool optional;  /* left out if the job before it shows that it would take long */
    double seconds; /* the median of one call; 0 unless it was timed */
    double spread;  /* the interquartile range of the repetitions, over their median */
    struct bench_jobs *run;
} bench_job;

/* Start from a zeroed one that has its backend and profile, and call these functions in order. */
typedef struct bench_jobs {
    const dt_backend *backend;
    const profile *declared;
    bench_stage stage;
    bench_job *jobs;
    int count;
} bench_jobs;

/* Adds the kernel at each size, or with none, in cache and out of it. A kernel that the backend
 * lacks is added once, as skipped. */
void bench_add_kernel(bench_jobs *run, const bench_kernel *kernel, const int64_t *sizes,
                      int size_count);

/* Gives each kernel its verdict. A lack of memory for the operands is fatal. */
void bench_verify_jobs(bench_jobs *run, int threads);

/* Adds the copies and times everything. Gives static JSON, or NULL with nothing to time. */
const char *bench_time_jobs(bench_jobs *run, int repetitions, double min_seconds);

void bench_free_jobs(bench_jobs *run);

/* The copy of so many bytes, or NULL. */
const bench_job *bench_find_copy(const bench_jobs *run, int64_t bytes);

#endif
