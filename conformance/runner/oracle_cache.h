/* Getting cases from the cache, where the Python oracle makes those that are missing. */
#ifndef DTCHECK_ORACLE_CACHE_H
#define DTCHECK_ORACLE_CACHE_H

#include "pack.h"

typedef struct case_request {
    const words *selectors;
    bool full;     /* as in select_cases */
    bool ids_only; /* no case will be read, so none is made */
} case_request;

/* Adds the selected ids, and opens a verified pack that has them. What is damaged is made again.
 * Any other failure is fatal. */
void open_cached_cases(const case_request *request, pack *source, words *ids);

#endif
