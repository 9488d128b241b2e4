/* Telling the runner, as the worker dies, which call it was in and whether it hit a guard page. */
#ifndef DTCHECK_CRASH_REPORT_H
#define DTCHECK_CRASH_REPORT_H

#include "execute.h"

/* `exec` must live until the process ends. */
void report_crashes(const executor *exec);

#endif
