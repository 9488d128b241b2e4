/* A file that is written whole or not at all. Every failure here is fatal. */
#ifndef DTCHECK_OUTPUT_FILE_H
#define DTCHECK_OUTPUT_FILE_H

#include <stdio.h>

typedef struct output {
    FILE *stream; /* write here: it is memory until output_finish */
    const char *path;
    char *bytes;
    size_t size;
} output;

/* Makes sure of a path before long work whose results go there. NULL is allowed. */
void output_check(const char *path);

/* `*file` must stay where it is, and `path` live, until output_finish. "-" is standard output. */
void output_begin(output *file, const char *path);
void output_finish(output *file);

/* Flushes standard output, which may be a closed pipe or on a full disk. */
void flush_standard_output(void);

#endif
