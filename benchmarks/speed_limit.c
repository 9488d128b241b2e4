#include "speed_limit.h"

#include <math.h>

/* A kernel that only reads can reach two or three times a copy. */
static const double most_copies = 10;

/* Over ten times the memory of any one device. It also holds where there is no copy, or where the
 * backend's copy is as doubtful as its kernel. */
static const double most_bytes_per_second = 1e14;

/* The seconds of a copy at its best. Load on the machine, or threads that outnumber its cores, can
 * slow every repetition, so it is timed again on one thread. */
static double fastest_copy(const bench_job *timed) {
    enum { TRIES = 5, BATCH_BYTES = 1 << 20 };
    bench_job copy = *timed;
    copy.request.threads = 1;
    int64_t calls = 1 + BATCH_BYTES / (copy.bytes + 1024);
    double fastest = copy.fastest, seconds = 0;
    for (int i = 0; i < TRIES && bench_time_batch(&copy, calls, &seconds); i++) {
        fastest = fmin(fastest, seconds / (double)calls);
    }
    return fastest;
}

static void flag_speed(bench_job *job) {
    const bench_job *copy = bench_find_copy(job->run, job->bytes);
    double rate = (double)job->bytes / job->fastest;
    double copies = copy ? copy->fastest / job->fastest : 0;
    copies = copy && copies > most_copies ? fastest_copy(copy) / job->fastest : copies;
    if (copies > most_copies) {
        job->verdict = BENCH_SUSPECT;
        snprintf(job->note, sizeof job->note,
                 "%.0f times as fast as a copy of its bytes; look for skipped or cached work, a "
                 "wrong timer, or more threads than --threads",
                 copies);
    } else if (rate > most_bytes_per_second) {
        job->verdict = BENCH_SUSPECT;
        snprintf(job->note, sizeof job->note,
                 "no memory reaches %.0f TB/s; look for skipped or cached work, or a wrong timer",
                 rate / 1e12);
    }
}

void bench_flag_speeds(bench_jobs *run) {
    for (bench_job *job = run->jobs; job < run->jobs + run->count; job++) {
        if (bench_is_kernel(job) && job->verdict == BENCH_GOOD) {
            flag_speed(job);
        }
    }
}
