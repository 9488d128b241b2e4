/* The calls that one probe makes: their operation, dtypes and size, and what runs them. */
#ifndef DTCHECK_PROBE_SITE_H
#define DTCHECK_PROBE_SITE_H

#include "test_call.h"

/* Runs calls on the backend, and records in each what happened. */
typedef struct call_runner {
    void (*run)(void *context, const call_list *calls);
    void *context;
} call_runner;

typedef enum sum_axis { ALONG_ROWS, ALONG_COLUMNS, OF_A_VECTOR } sum_axis;

/* The scales of a `scaled_matmul`, which are all 1, in the order in which they are tried. */
typedef enum scale_form {
    SCALES_PER_TENSOR,
    SCALES_PER_ROW,
    SCALES_MX,
    SCALES_NVFP4,
    SCALE_FORM_END
} scale_form;

/* A call gives `m` by `n` dot products. In a `sum` the terms are products too, whose second factor
 * is 0 or 1; it has no dtype. */
typedef struct probe_site {
    dt_op op; /* matmul, scaled_matmul or sum */
    dt_dtype operands[2];
    dt_dtype result;
    int64_t m, n;
    sum_axis axis;
    scale_form scales;
} probe_site;

/* The site of a call that has run, at its own size. That of a `mean` is a `sum`. Returns false for
 * any other operation, and where the call adds no real floats, or no negative ones. */
bool site_of_call(const dt_call *call, probe_site *site);

/* The sites at which `dtcheck probe` looks at the operation and dtypes of `site`: the usual one,
 * and those for which a library is likely to have another kernel. Returns their count. */
enum { MOST_USUAL_SITES = 3 };
int usual_sites(const probe_site *site, probe_site usual[MOST_USUAL_SITES]);

bool same_site(const probe_site *a, const probe_site *b);

/* Such as "16 by 16" or "along rows". The caller frees it. */
char *describe_site(const probe_site *site);

/* A call of `length` terms, with its scales set and its other inputs allocated and zero. Its output
 * has no memory. */
dt_call allocate_site_call(const probe_site *site, int64_t length);
void free_site_call(dt_call *call);

#endif
