/* `dtcheck eval`, once the backend is open. */
#ifndef DTCHECK_EVALUATE_H
#define DTCHECK_EVALUATE_H

#include <dtcheck/plugin.h>

/* Returns the exit status. */
int evaluate(const dt_backend *backend, char **argv);

#endif
