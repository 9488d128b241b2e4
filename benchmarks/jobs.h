/* The benchmarks of one run: kernels at their sizes, and the copies and transfers beside them. */
#ifndef DTCHECK_BENCH_JOBS_H
#define DTCHECK_BENCH_JOBS_H

#include "profile.h"
#include "supervisor.h"

typedef struct bench_job {
    bench_request request; /* of a copy or a transfer, the kernel has nothing but an id */
    char name[128]; /* the id, and then the shape, scales and layout that are not the usual ones */
    dt_call call;   /* of a kernel */
    int64_t bytes;  /* read and written, or transferred */
    bench_verdict verdict;
    bool includes_adapter;
    char note[400]; /* the reason for the verdict, or with BENCH_GOOD for the adapter */
    bool optional;  /* left out if the job before it shows that it would take long */
    double seconds; /* the median of one call; 0 unless it was timed */
    double fastest; /* the least of them */
    double spread;  /* the interquartile range of the repetitions, over their median */
    struct bench_jobs *run;
} bench_job;

/* Start from a zeroed one that has its supervisor and profile, and call these functions in order.
 * The caller frees `jobs`. */
typedef struct bench_jobs {
    supervisor *backend;
    const profile *declared;
    int64_t stage_bytes;
    bench_job *jobs;
    int count;
} bench_jobs;

/* Adds the kernel at its extents, or else at each size of the plan, or with none, in cache and out
 * of it. A kernel that the backend lacks is added once, as skipped. */
void bench_add_kernel(bench_jobs *run, const bench_kernel *kernel);

/* Gives each kernel its first verdict. A lack of memory for the operands is fatal. */
void bench_verify_jobs(bench_jobs *run);

/* Adds the copies, times everything, and verifies the kernels again. */
void bench_time_jobs(bench_jobs *run);

/* Times a batch of calls. False if the job has failed. */
bool bench_time_batch(bench_job *job, int64_t calls, double *seconds);

/* The copy of so many bytes, or NULL. */
const bench_job *bench_find_copy(const bench_jobs *run, int64_t bytes);

static inline bool bench_is_kernel(const bench_job *job) {
    return job->request.action == BENCH_KERNEL;
}

/* "verified", "wrong" and so on. */
const char *bench_verdict_name(bench_verdict verdict);

#endif
