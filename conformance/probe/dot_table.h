/* A table of dot products: each of some rows by each of some columns. One call of the backend gives
 * many of them. */
#ifndef DTCHECK_DOT_TABLE_H
#define DTCHECK_DOT_TABLE_H

#include "probe_site.h"

typedef struct dot_table {
    int64_t count[2]; /* of rows, and of columns */
    int64_t length;
    /* Writes a row (side 0) or a column (side 1) over `length` zeros. */
    void (*fill)(const struct dot_table *table, int side, int64_t index, double *factors);
    const void *design; /* for `fill` */
    double *results;    /* row by row; NULL until it has run */
} dot_table;

/* A backend at one site. */
typedef struct probed_backend {
    call_runner runner;
    probe_site site;
} probed_backend;

/* Returns false if a call was declined or went wrong. The caller frees `results` in any case. */
bool run_table(const probed_backend *backend, dot_table *table);

/* The call of one dot product of the table alone, for free_site_call. */
dt_call call_of_result(const probe_site *site, const dot_table *table, int64_t index);

#endif
