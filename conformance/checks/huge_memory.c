#include "huge_memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static double number_in(const char *path, const char *pattern) {
    double number = INFINITY;
    char line[256];
    FILE *stream = fopen(path, "r");
    while (stream && fgets(line, sizeof line, stream) && sscanf(line, pattern, &number) != 1) {
    }
    if (stream) {
        fclose(stream);
    }
    return number;
}

double bytes_available(void) {
    const char *limit = getenv("DTCHECK_MEMORY_GIB");
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double system = number_in("/proc/meminfo", "MemAvailable: %lf") * 1024;
    double container = number_in("/sys/fs/cgroup/memory.max", "%lf");
    return fmin(fmin(isfinite(system) ? system : installed / 2, container),
                limit ? strtod(limit, NULL) * GIB : INFINITY);
}

bool map_view(dt_view *view) {
    void *memory = mmap(NULL, (size_t)dt_view_span(view).end, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    view->data = memory == MAP_FAILED ? NULL : memory;
    return view->data;
}

void unmap_view(const dt_view *view) {
    if (view->data) {
        munmap(view->data, (size_t)dt_view_span(view).end);
    }
}
