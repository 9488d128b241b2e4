/* Ending the program when it cannot go on. */
#ifndef DTCHECK_FATAL_H
#define DTCHECK_FATAL_H

#include <dtcheck/call.h>

enum { EXIT_PASSED, EXIT_FAILED, EXIT_COULD_NOT_RUN };

/* Prints "dtcheck: " and one line on stderr, and exits with EXIT_COULD_NOT_RUN. */
DT_PRINTF(1, 2) _Noreturn void fatal(const char *format, ...);

/* Has `fatal` pass its message to a handler, which ends the process. */
void divert_fatal(void (*handler)(const char *message));

#define OUT_OF_MEMORY "out of memory; free some, raise the limit (ulimit -v), or use fewer --jobs"

/* calloc and realloc, with a lack of memory fatal. They never return NULL. */
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);

/* Makes room for one more item in an array of `count` that only this function has grown. */
void *grow(void *items, size_t count, size_t size);

#endif
