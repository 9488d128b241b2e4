/* A run for a person to read, on standard output. */
#ifndef DTCHECK_SUMMARY_H
#define DTCHECK_SUMMARY_H

#include "record.h"

/* Every line starts with `prefix`. Nothing in it depends on time or on --jobs. */
void print_summary(const record *run, const char *prefix);

/* Redraws one line of a terminal. A NULL `id` clears it. */
void print_progress(double done, size_t count, int64_t failed, const char *id);

/* The text with a space for each control character, so that it can neither break the line nor
 * send the terminal an escape sequence. */
void print_line_of(FILE *stream, const char *text);

#endif
