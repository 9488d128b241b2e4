#include "libraries.h"

#include <dlfcn.h>
#include <stdio.h>
#include <strings.h>

enum { SLEEF, LIBMVEC, LIBRARIES, MOST_FILES = 2 };

static const struct {
    const char *name, *files[MOST_FILES];
} libraries[LIBRARIES] = {
#if defined(__APPLE__)
    [SLEEF] = {"sleef", {"libsleef.3.dylib", "/opt/homebrew/lib/libsleef.3.dylib"}},
    [LIBMVEC] = {"libmvec", {NULL}},
#else
    [SLEEF] = {"sleef", {"libsleef.so.3"}},
    [LIBMVEC] = {"libmvec", {"libmvec.so.1"}},
#endif
};

/* NULL for a library that is absent or not wanted. None is ever unloaded. */
static void *handles[LIBRARIES];

static void *load(int library) {
    void *handle = NULL;
    for (int i = 0; !handle && i < MOST_FILES && libraries[library].files[i]; i++) {
        handle = dlopen(libraries[library].files[i], RTLD_LAZY | RTLD_LOCAL);
    }
    return handle;
}

dt_status cpu_load_libraries(const char *name, dt_error *error) {
    bool forced = name && *name, known = !forced || strcasecmp(name, "none") == 0;
    for (int library = 0; library < LIBRARIES; library++) {
        bool named = forced && strcasecmp(name, libraries[library].name) == 0;
        known |= named;
        handles[library] = named || !forced ? load(library) : NULL;
        if (named && !handles[library]) {
            return dt_fail(error, DT_ERROR_DEVICE,
                           "DTCHECK_CPU_MATH: this machine lacks %s; unset it to use what there is",
                           libraries[library].name);
        }
    }
    return known ? DT_OK
                 : dt_fail(error, DT_ERROR_VALUE,
                           "DTCHECK_CPU_MATH: unknown library \"%s\"; use sleef, libmvec or none",
                           name);
}

enum { IN_NEITHER, IN_F32, IN_BOTH };

#define ROW(id, name, operands, variant, faster) [DT_OP_##id] = {#variant, IN_##faster},
static const struct {
    const char *variant;
    int faster;
} in_sleef[DT_OP_END] = {CPU_LIBRARY_FUNCTIONS(ROW)};

/* Such as _ZGVeN16v_sinf, in the vector function ABI, and Sleef_finz_sinf16_u35avx512f. SLEEF's
 * "finz" versions are those in which a result does not depend on the other lanes. */
static cpu_library_function find(int library, dt_op op, bool is_f32, int vector_bytes) {
    const dt_operation *row = dt_operation_of(op);
    const int lanes = vector_bytes / (is_f32 ? 4 : 8), isa = vector_bytes / 32;
    static const char *const sleef_isas[] = {"advsimd", "avx2", "avx512f"};
    char symbol[64];
    if (library == SLEEF) {
        snprintf(symbol, sizeof symbol, "Sleef_finz_%s%c%d_%s%s", row->name, is_f32 ? 'f' : 'd',
                 lanes, in_sleef[op].variant, sleef_isas[isa]);
    } else {
        snprintf(symbol, sizeof symbol, "_ZGV%cN%d%s_%s%s", "nde"[isa], lanes,
                 row -> inputs == 1 ? "v" : "vv", row->name, is_f32 ? "f" : "");
    }
    return handles[library] ? (cpu_library_function)dlsym(handles[library], symbol) : NULL;
}

cpu_library_function cpu_find_in_libraries(dt_op op, dt_dtype dtype, int vector_bytes) {
    bool is_f32 = dtype == DT_F32;
    bool sleef_first = vector_bytes == 64 && in_sleef[op].faster >= (is_f32 ? IN_F32 : IN_BOTH);
    cpu_library_function found = find(sleef_first ? SLEEF : LIBMVEC, op, is_f32, vector_bytes);
    return found ? found : find(sleef_first ? LIBMVEC : SLEEF, op, is_f32, vector_bytes);
}
