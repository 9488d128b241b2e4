/* Finding from calls alone how a backend adds up a product or a sum. docs/probe.md has the method.
 */
#ifndef DTCHECK_PROBE_H
#define DTCHECK_PROBE_H

#include "arithmetic.h"
#include "operand_tests.h"

typedef enum model_fit {
    NOT_PROBED,        /* a call was declined or went wrong */
    FITS_MANY,         /* the dtypes show only that it errs no more than f32 does */
    FITS_NOTHING,      /* no model fits; `best` has a block or lanes if that much is known */
    FITS_MOST_RESULTS, /* of those that are not exact, three in four */
    FITS_SOME_LENGTHS, /* all results at `length`, but not at `failing_length` */
    FITS_ALL
} model_fit;

/* Keys that have another value which fits as well. */
enum { UNSURE_BITS = 1, UNSURE_BLOCK = 2, UNSURE_ROUNDING = 4, UNSURE_CUTS = 8, UNSURE_ORDER = 16 };

typedef struct probe_result {
    probe_site site;
    model_fit fit;
    hypothesis best;
    operand_traits operands;
    precision seen;
    int64_t length, failing_length;
    unsigned unsure;
    bool varies; /* the same call gave other results; only tested where no model fits */
} probe_result;

/* `rules` are those that the backend is known to follow, such as `rounding`. The probe finds
 * `accumulator`, `accumulate` and `subnormals` itself. */
probe_result probe_site_fully(call_runner runner, const probe_site *site, const dt_rules *rules);

/* A few calls that find only `seen` and `operands`. `fit` is NOT_PROBED or FITS_NOTHING. */
probe_result probe_precision(call_runner runner, const probe_site *site, const dt_rules *rules);

/* Whether one call at another site gives what the result predicts. One that is declined does. */
bool holds_at(call_runner runner, const probe_result *result, const probe_site *site);

#endif
