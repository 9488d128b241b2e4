/* What the tests of a backend's generator mean for a case. `rerun` may be NULL. */
#ifndef DTCHECK_GENERATOR_VERDICT_H
#define DTCHECK_GENERATOR_VERDICT_H

#include "outcome.h"
#include "rerunner.h"

/* For a case whose results pass. Returns false, and fails the case, if the config has
 * `rounding: stochastic` and the generator fails its tests. If it passes them, `*needed` gets that
 * rule: the case's few inexact results may all be the nearest by chance. */
bool generator_passes(const rerunner *rerun, const call_list *list, const rule_config *config,
                      rule_set *needed, outcome *result);

/* For a case that no rule value reproduces. Fails it with the cause `rounding=stochastic`, and
 * returns true, if declaring that would make it pass. Otherwise `*note` gets a sentence, which the
 * caller frees, if the results are random neighbours with the wrong odds. */
bool name_stochastic_rounding(const rerunner *rerun, const call_list *list,
                              const rule_config *config, outcome *result, char **note);

#endif
