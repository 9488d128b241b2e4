/* Finding speeds that the machine cannot reach. */
#ifndef DTCHECK_BENCH_SPEED_LIMIT_H
#define DTCHECK_BENCH_SPEED_LIMIT_H

#include "jobs.h"

/* After bench_time_jobs: makes BENCH_SUSPECT of each verified kernel that is far too fast. */
void bench_flag_speeds(bench_jobs *run);

#endif
