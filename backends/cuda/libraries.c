#include "libraries.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>

/* The library of another toolkit has the same functions, and shares the driver's context. */
enum { OWN_MAJOR = CUDART_VERSION / 1000, LEAST_MAJOR = 12 };

/* Below a toolkit, a Python environment, or a folder of Python packages. pip's package for CUDA 12
 * has nvidia/cublas, and those from 13 on have nvidia/cu13 and so on. */
static const char *const places[] = {"lib64", "lib", "nvidia/cu*/lib",
                                     "lib/python3*/*-packages/nvidia/cu*/lib"};

/* `root` has `length` characters, and is taken as it is. `below` is a pattern. */
static void *open_below(const char *root, size_t length, const char *below, const char *file) {
    char escaped[PATH_MAX], pattern[2 * PATH_MAX];
    if (length == 0 || root[0] != '/' || 2 * length >= sizeof escaped) {
        return NULL;
    }
    char *end = escaped;
    for (size_t i = 0; i < length; i++) {
        end += sprintf(end, strchr("\\*?[", root[i]) ? "\\%c" : "%c", root[i]);
    }
    void *library = NULL;
    for (size_t place = 0; !library && place < sizeof places / sizeof *places; place++) {
        snprintf(pattern, sizeof pattern, "%s/%s%s/%s", escaped, below, places[place], file);
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t i = 0; !library && i < found.gl_pathc; i++) {
            library = dlopen(found.gl_pathv[i], RTLD_NOW);
        }
        globfree(&found);
    }
    return library;
}

/* `roots` has colons between its folders, and may be NULL. */
static void *open_below_any(const char *roots, const char *below, const char *file) {
    void *library = NULL;
    while (roots && *roots && !library) {
        size_t length = strcspn(roots, ":");
        library = open_below(roots, length, below, file);
        roots += length + (roots[length] == ':');
    }
    return library;
}

/* A Python is in the `bin` of its environment. */
static void *open_beside_python(const char *python, const char *file) {
    const char *name = python ? strrchr(python, '/') : NULL;
    return name ? open_below(python, (size_t)(name - python), "../", file) : NULL;
}

/* pip puts dtcheck beside nvidia. No other folder above it is tried, as anyone may write to some.
 */
static void *open_beside_dtcheck(const char *file) {
    static const char mark[] = "-packages/";
    Dl_info self = {0};
    const char *found = dladdr(places, &self) ? strstr(self.dli_fname, mark) : NULL;
    return found ? open_below(self.dli_fname, (size_t)(found - self.dli_fname) + strlen(mark), "",
                              file)
                 : NULL;
}

static void *open_anywhere(const char *file) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX",
                                            "PYTHONPATH"};
    void *library = dlopen(file, RTLD_NOW);
    for (size_t i = 0; !library && i < sizeof variables / sizeof *variables; i++) {
        library = open_below_any(getenv(variables[i]), "", file);
    }
    library = library ? library : open_beside_python(getenv("DTCHECK_PYTHON"), file);
    library = library ? library : open_beside_dtcheck(file);
    library = library ? library : open_below_any(getenv("PATH"), "../", file);
    library = library ? library : open_below_any(getenv("HOME"), ".local/", file);
    return library ? library : open_below_any("/usr/local:/opt", "cuda*/", file);
}

void *cuda_function(const char *library, const char *name, dt_error *error) {
    char file[64];
    void *opened = NULL;
    for (int major = OWN_MAJOR; !opened && major >= LEAST_MAJOR; major--) {
        snprintf(file, sizeof file, "%s.so.%d", library, major);
        opened = open_anywhere(file);
    }
    if (!opened) {
        snprintf(file, sizeof file, "%s.so.%d", library, OWN_MAJOR);
        dlopen(file, RTLD_NOW); /* for its reason */
    }
    void *function = opened ? dlsym(opened, name) : NULL;
    if (!function) {
        dt_fail(error, DT_ERROR_DEVICE,
                "products need cuBLAS: %s; set CUDA_HOME, install pip's nvidia-cublas, or add its "
                "folder to LD_LIBRARY_PATH",
                dlerror());
    }
    return function;
}
