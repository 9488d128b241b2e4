#include "copy.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

typedef struct share {
    pthread_t thread;
    bench_move move;
    int way;
    int64_t times;
    atomic_int *awaited; /* the threads that are not ready yet */
    double start;
    double end;
    double busy;
} share;

typedef struct timing {
    double wall;
    double busy; /* of all the threads; it leaves out the time that other programs took */
} timing;

static double seconds_by(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double bench_now(void) {
    return seconds_by(CLOCK_MONOTONIC);
}

static void *copy_share(void *argument) {
    share *mine = argument;
    /* Starting many threads can take as long as the copy, so the clock waits for the last. */
    for (--*mine->awaited; *mine->awaited > 0;) {
        sched_yield();
    }
    const double busy_before = seconds_by(CLOCK_THREAD_CPUTIME_ID);
    mine->start = bench_now();
    for (int64_t i = 0; i < mine->times; i++) {
        bench_move_by(mine->way, &mine->move);
    }
    mine->end = bench_now();
    mine->busy = seconds_by(CLOCK_THREAD_CPUTIME_ID) - busy_before;
    return NULL;
}

/* Shares meet at the edge of a cache line, so that no two threads write to one. */
static int64_t share_start(int64_t units, int index, int threads) {
    return index == threads ? units : units / threads * index / 128 * 128;
}

static dt_status time_way(int way, const bench_move *move, int64_t times, int threads,
                          timing *taken, dt_error *error) {
    share *shares = calloc(threads, sizeof *shares);
    atomic_int awaited = threads;
    int started = 0;
    for (; shares && started < threads; started++) {
        share *next = &shares[started];
        int64_t start = share_start(move->units, started, threads);
        next->move = *move;
        next->move.to += start * move->writes;
        next->move.from += start * move->reads;
        next->move.units = share_start(move->units, started + 1, threads) - start;
        next->way = way;
        next->times = times;
        next->awaited = &awaited;
        if (started == threads - 1) {
            copy_share(next);
        } else if (pthread_create(&next->thread, NULL, copy_share, next) != 0) {
            awaited = 0;
            break;
        }
    }
    for (int i = 0; i < started && i < threads - 1; i++) {
        pthread_join(shares[i].thread, NULL);
    }
    double start = INFINITY, end = 0, busy = 0;
    for (int i = 0; i < started; i++) {
        start = fmin(start, shares[i].start);
        end = fmax(end, shares[i].end);
        busy += shares[i].busy;
    }
    *taken = (timing){end - start, busy};
    free(shares);
    return started == threads
               ? DT_OK
               : dt_fail(error, DT_ERROR_MEMORY, "cannot start %d threads; ask for fewer", threads);
}

/* Where the caches matter, each way runs twice in a row, as its speed depends on what the last left
 * in them. Those far behind miss the last round. */
static dt_status race(const bench_move *move, int threads, int *fastest, dt_error *error) {
    enum { ROUNDS = 3, BATCH_BYTES = 1 << 22, PAST_CACHES = 1 << 27 };
    const double far_behind = 1.25;
    const int64_t bytes = move->units * (move->reads + move->writes);
    const int64_t times = 1 + BATCH_BYTES / (bytes + 4096), tries = bytes < PAST_CACHES ? 2 : 1;
    double best[BENCH_WAYS], least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < BENCH_WAYS; way++) {
            best[way] = round == 0 ? INFINITY : best[way];
            bool runs = bench_has_way(way, move) && (round < 2 || best[way] < far_behind * least);
            for (int i = 0; runs && i < tries; i++) {
                timing taken;
                dt_status status = time_way(way, move, times, threads, &taken, error);
                if (status != DT_OK) {
                    return status;
                }
                best[way] = fmin(best[way], taken.busy);
                *fastest = taken.busy < least ? way : *fastest;
                least = fmin(least, taken.busy);
            }
        }
    }
    return DT_OK;
}

typedef struct choice {
    int size; /* in quarters of a power of two */
    int reads, writes, threads;
    int way;
} choice;

static dt_status choose_way(bench_move move, int threads, int *way, dt_error *error) {
    enum { REMEMBERED = 256, MOST_BYTES = 1 << 29 };
    static choice choices[REMEMBERED];
    static int made;
    const int64_t most_units = MOST_BYTES / (move.reads + move.writes);
    move.units = move.units < most_units ? move.units : most_units;
    choice wanted = {(int)(4 * log2((double)move.units + 1)), move.reads, move.writes, threads, 0};
    for (const choice *known = choices; known < choices + REMEMBERED; known++) {
        if (known->size == wanted.size && known->reads == wanted.reads &&
            known->writes == wanted.writes && known->threads == threads) {
            *way = known->way;
            return DT_OK;
        }
    }
    dt_status status = race(&move, threads, &wanted.way, error);
    if (status == DT_OK) {
        choices[made] = wanted;
        made = (made + 1) % REMEMBERED;
        *way = wanted.way;
    }
    return status;
}

dt_status bench_time_move(const bench_move *move, int64_t times, int threads, double *seconds,
                          dt_error *error) {
    int way = 0;
    dt_status status = choose_way(*move, threads, &way, error);
    timing taken = {0};
    status = status == DT_OK ? time_way(way, move, times, threads, &taken, error) : status;
    *seconds = taken.wall;
    return status;
}

dt_status bench_copy(void *to, const void *from, int64_t bytes, int64_t times, int threads,
                     double *seconds, dt_error *error) {
    return bench_time_move(&(bench_move){to, from, bytes, 1, 1}, times, threads, seconds, error);
}
