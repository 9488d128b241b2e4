/* The calls that show whether a kernel does its work every time, and nothing else. */
#ifndef DTCHECK_BENCH_CHECK_H
#define DTCHECK_BENCH_CHECK_H

#include "stage.h"

/* Hashes of a kernel's outputs that have passed, which need not be judged again. Start zeroed. */
typedef struct bench_passed {
    uint64_t hashes[BENCH_DATA_SETS];
} bench_passed;

typedef struct bench_check {
    const bench_stage *stage;
    const dt_call *call;
    const rule_config *config;
    bench_passed *passed;
} bench_check;

/* Each of these explains in `error` any other verdict than BENCH_GOOD. A lack of memory is fatal.
 */

/* Calls the kernel on poisoned outputs, and then with other values at the same addresses over those
 * results. Both calls must give the right outputs, and leave the inputs and margins alone.
 * Where the profile widens the bound of a sum, a third call has terms whose sums are exact. */
bench_verdict bench_check_before(const bench_check *check, dt_error *error);

/* The same, with the sets of values swapped and another poison. A prepared call is then audited. */
bench_verdict bench_check_after(const bench_check *check, dt_error *error);

/* Verifies the outputs that bench_time has just left. */
bench_verdict bench_check_batch(const bench_check *check, dt_error *error);

#endif
