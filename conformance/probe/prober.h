/* Probing one backend at the sites that matter, and each of them once. */
#ifndef DTCHECK_PROBER_H
#define DTCHECK_PROBER_H

#include "accumulation.h"
#include "probe.h"

enum { REMEMBERED_PROBES = 4 };

/* Start one with `runner` alone. There is nothing to free. */
typedef struct prober {
    call_runner runner;
    struct remembered_probe {
        dt_rules rules;
        probe_result result;
    } remembered[REMEMBERED_PROBES];
    size_t count; /* ever made; the oldest are overwritten */
} prober;

/* The model at the site of a failing call, if a few calls show that the backend may keep too few
 * bits there. Otherwise no model is sought. */
probe_result probe_failure(prober *probes, const probe_site *site, const dt_rules *rules);

/* Adds what the usual site of these dtypes shows, and then each other site that differs. */
void probe_usual_sites(prober *probes, const probe_site *site, const dt_rules *rules,
                       accumulations *found);

#endif
