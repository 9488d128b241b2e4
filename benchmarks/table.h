/* The results of a run, for a terminal. */
#ifndef DTCHECK_BENCH_TABLE_H
#define DTCHECK_BENCH_TABLE_H

#include "jobs.h"

/* Writes the heading, one line a job, and a count of the kernels' verdicts, to standard output. */
void bench_print_table(const char *heading, const bench_jobs *run);

#endif
