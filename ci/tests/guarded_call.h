/* For the callers that test_abi_growth.py builds against an older or a newer plugin header. */
#ifndef GUARDED_CALL_H
#define GUARDED_CALL_H

#include <dtcheck/plugin.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A copy of the first `size` bytes, where to touch the next byte is a crash. It is never freed. */
static inline void *before_guard_page(const void *bytes, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + page, page, PROT_NONE) != 0) {
        abort();
    }
    return memcpy(memory + page - size, bytes, size);
}

/* The call as $CALL asks: "plain", "cut" after its operation, or with its "last" byte set. */
static inline dt_call *guarded_call(dt_call call) {
    const char *kind = getenv("CALL");
    if (kind && strcmp(kind, "cut") == 0) {
        call.size = 8;
    } else if (kind && strcmp(kind, "last") == 0) {
        ((unsigned char *)&call)[sizeof call - 1] = 1;
    }
    return before_guard_page(&call, call.size);
}

#endif
