/* What the end of a worker means: a failure of the backend, or one of dtcheck's own. */
#ifndef DTCHECK_DEATH_H
#define DTCHECK_DEATH_H

#include "child.h"
#include "outcome.h"

typedef struct death {
    child_end end;
    double timeout;           /* the seconds that it was killed after; 0 if it ended by itself */
    const char *crash_report; /* from MESSAGE_CRASHING, or NULL */
    const char *output;       /* the last that it printed, or NULL */
} death;

/* For a worker that never became ready. */
_Noreturn void fail_to_load(const death *died);

/* Whether a live worker is so near a limit on its memory that a library may wait for more. */
bool is_short_of_memory(const child *worker);

/* Fatal if a limit of the machine or another process ended it. */
void require_no_outside_cause(const death *died, const char *id);

/* Whether it shows that the backend was running. If not, dtcheck's own code may be at fault. */
bool died_in_backend(const death *died);

/* For a worker that died with the reference in the backend's place. */
_Noreturn void fail_without_backend(const death *died, const char *id);

/* The failure of a case. */
outcome describe_death(const death *died, const char *id);

/* Adds the calls in which the backend died to what a run without them found. Frees `deaths`. */
void add_deaths(outcome *rest, outcome *deaths, int count);

#endif
