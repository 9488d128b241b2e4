/* A whole run: where it ran, on what, and every outcome. */
#ifndef DTCHECK_RECORD_H
#define DTCHECK_RECORD_H

#include "outcome.h"

/* The texts that describe a run. */
enum {
    RECORD_DTCHECK,
    RECORD_COMMIT,
    RECORD_STARTED,
    RECORD_ORACLE,
    RECORD_PROFILE,
    RECORD_KNOWN,
    RECORD_COMMAND,
    MACHINE_NAME,
    MACHINE_CPU,
    MACHINE_OS,
    MACHINE_ARCH,
    BACKEND_NAME,
    BACKEND_VERSION,
    BACKEND_DEVICE,
    BACKEND_EVIDENCE,
    RECORD_TEXTS
};

/* Owns everything in it. All zeros is the empty record. */
typedef struct record {
    char *texts[RECORD_TEXTS];
    words options;
    words selectors;
    words warnings; /* likely mistakes in the backend or the profile, which fail no case */
    int64_t cores;
    double seconds;
    bool complete;
    bool full;
    bool strict;
    bool partial_pack; /* the pack was made for some of the cases only */
    bool lacks_cases;  /* and the selectors name others */
    int64_t shard, shard_count, total;
    outcome *cases;
    size_t count;
} record;

/* Takes ownership of the outcome, and returns where it now is. */
outcome *record_add(record *run, const outcome *result);
void record_read_backend(record *run, const node *backend);
void record_free(record *run);

/* The result file. Free the record whether or not reading it succeeds. */
void record_write(FILE *stream, const record *run);
dt_status record_load(record *run, const char *path, dt_error *error);

#endif
