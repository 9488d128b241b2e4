/* Choosing among models by the results of random sums. */
#ifndef DTCHECK_FITTING_H
#define DTCHECK_FITTING_H

#include "layouts.h"
#include "probe.h"
#include "random_sums.h"

enum { F32_BITS = 23, CHECKS = 4, CHECK_SAMPLES = 16, FRESH_SAMPLES = 48 };

typedef struct probe_state {
    probed_backend backend;
    probe_result result;       /* at the length being fitted */
    sample_set fitted;         /* which a model must reproduce */
    sample_set checks[CHECKS]; /* of other lengths */
    bool has_checks;
    const hypothesis *known; /* fits a shorter sum, and gives longer ones their arithmetic */
    uint64_t seed;
    size_t fewest; /* failed checks, or misses, of the best hypothesis so far */
} probe_state;

void free_state(probe_state *state);

/* A large call is slow, and a small one gives too few results for a long scan. */
bool is_affordable(const probe_site *site, int64_t length, bool to_scan);

/* Sums that no earlier call had. Returns false if a call was declined or went wrong. */
bool add_random(probe_state *state, random_sums sums, sample_set *samples);

/* These give the result its `fit`, `best` and `unsure`. The first tries each arithmetic in each
 * layout, at the result's `length`. The second is for a backend that has lost no small term. */
void fit_layouts(probe_state *state, const layouts *all, const hypothesis *exact);
void fit_without_scans(probe_state *state, const hypothesis *exact);

/* Whether the samples' errors are about those of a loop of f32 additions, or less. */
bool errs_as_f32(sample_set *samples, const hypothesis *exact);

#endif
