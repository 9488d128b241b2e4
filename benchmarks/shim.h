/* Google Benchmark for C. It picks the counts of calls, interleaves the repetitions at random and
 * writes the JSON; the caller makes the calls and reads the clock. */
#ifndef DTCHECK_BENCH_SHIM_H
#define DTCHECK_BENCH_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shim_benchmark {
    const char *name;
    int64_t items;      /* of one call */
    int64_t operations; /* 0 if they are not counted */
    int64_t bytes;
    void *state;

    /* Gives the seconds that so many calls took. After false it is not called again. */
    bool (*time)(void *state, int64_t calls, double *seconds);

    /* Receives the seconds of one call in each repetition, once all of them have run. */
    void (*report)(void *state, double *seconds, int count);

    /* Gives the label for the JSON. With false, the text is an error's message, and takes the place
     * of the times. It must be false once `time` has been. */
    bool (*label)(void *state, char *text, size_t size);

    /* Read as the JSON is written, for the counter of that name. */
    const bool *includes_adapter;
} shim_benchmark;

/* Copies the benchmark and its name. */
void shim_add(const shim_benchmark *benchmark);

/* Adds a string to the JSON's `context`. */
void shim_add_context(const char *key, const char *value);

/* Runs all that was added, once in the life of the process. `progress` is told, before each
 * repetition, how many are done and how many there are. */
void shim_run(int repetitions, double min_seconds, void (*progress)(int done, int count));

/* The results of that run, once. The shim owns the text. */
const char *shim_json(void);

#ifdef __cplusplus
}
#endif

#endif
