#include "fatal.h"

#include <stdlib.h>

static void (*fatal_handler)(const char *message);

void divert_fatal(void (*handler)(const char *message)) {
    fatal_handler = handler;
}

void fatal(const char *format, ...) {
    va_list arguments;
    if (fatal_handler) {
        dt_error error;
        va_start(arguments, format);
        vsnprintf(error.message, sizeof error.message, format, arguments);
        va_end(arguments);
        fatal_handler(error.message);
    }
    va_start(arguments, format);
    fputs("dtcheck: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_COULD_NOT_RUN);
}

static void *or_fatal(void *memory) {
    if (!memory) {
        fatal(OUT_OF_MEMORY);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return or_fatal(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *memory, size_t count, size_t size) {
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes);
    return or_fatal(overflows ? NULL : realloc(memory, bytes ? bytes : 1));
}

void *grow(void *items, size_t count, size_t size) {
    /* The capacity is the next power of two, so it need not be stored. */
    bool full = (count & (count - 1)) == 0;
    return full ? reallocate(items, count ? 2 * count : 1, size) : items;
}
