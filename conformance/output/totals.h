/* The counts of a run, and its verdict. */
#ifndef DTCHECK_TOTALS_H
#define DTCHECK_TOTALS_H

#include "record.h"

typedef struct totals {
    int64_t cases[CASE_STATUS_END];
    int64_t mended;
    int64_t checked;
    char verdict[96];
    int exit_status;
} totals;

totals count_totals(const record *run);

#endif
