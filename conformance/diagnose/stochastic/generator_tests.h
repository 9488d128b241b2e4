/* Testing the generator of a backend that rounds stochastically; see docs/stochastic.md. */
#ifndef DTCHECK_GENERATOR_TESTS_H
#define DTCHECK_GENERATOR_TESTS_H

#include "fault_class.h"
#include "rerunner.h"

typedef struct generator_report {
    bool was_tested;
    int64_t checked;       /* the results of the calls that it added */
    const char *unchecked; /* why some odds were not tested, in static storage; or NULL */
    fault_class fault;     /* owned; its cause is NULL if the generator passes */
} generator_report;

/* The calls have run, and give neighbours under the config, which has `rounding: stochastic`.
 * Without `rerun`, only their own results are counted. */
generator_report test_generator(const rerunner *rerun, const call_list *list,
                                const rule_config *config);

#endif
