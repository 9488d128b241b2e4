/* The counts of a run, and its verdict. */
#ifndef DTCHECK_TOTALS_H
#define DTCHECK_TOTALS_H

#include "record.h"

typedef struct totals {
    int64_t cases[CASE_STATUS_END];
    int64_t mended;
    int64_t checked;
    int64_t skipped; /* also those that --strict has failed */
    int64_t declined_calls;
    int64_t sampled;
    int64_t layouts_unchecked;
    int64_t cut_short; /* cases that left a part unchecked for another reason */
    int64_t unpinned;
    bool nothing_ran;
    char verdict[320];
    int exit_status;
} totals;

totals count_totals(const record *run);

/* Returns the exit status. If that is EXIT_COULD_NOT_RUN, it says why on stderr. */
int report_exit_status(const record *run);

#endif
