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

/* Each library states an error within the function's bound: libmvec 4 ulp, and SLEEF the tenths of
 * an ulp in the name of its variant, on every input. */
static const char *const sleef_variants[DT_OP_END][DT_DTYPE_END] = {
    [DT_OP_SIN][DT_F32] = "u35",
    [DT_OP_COS][DT_F32] = "u35",
    [DT_OP_TAN][DT_F32] = "u35",
    [DT_OP_ERF][DT_F64] = "u10",
};

/* Such as _ZGVeN16v_sinf, in the vector function ABI, and Sleef_finz_sinf16_u35avx512f. SLEEF's
 * "finz" versions are those in which a result does not depend on the other lanes. */
static cpu_library_function find(int library, dt_op op, bool is_f32, int vector_bytes) {
    const dt_operation *row = dt_operation_of(op);
    const int lanes = vector_bytes / (is_f32 ? 4 : 8), isa = vector_bytes / 32;
    static const char *const sleef_isas[] = {"advsimd", "avx2", "avx512f"};
    char symbol[64];
    if (library == SLEEF) {
        snprintf(symbol, sizeof symbol, "Sleef_finz_%s%c%d_%s%s", row->name, is_f32 ? 'f' : 'd',
                 lanes, sleef_variants[op][is_f32 ? DT_F32 : DT_F64], sleef_isas[isa]);
    } else {
        snprintf(symbol, sizeof symbol, "_ZGV%cN%dv_%s%s", "nde"[isa], lanes, row -> name,
                 is_f32 ? "f" : "");
    }
    return handles[library] ? (cpu_library_function)dlsym(handles[library], symbol) : NULL;
}

/* SLEEF is the faster on huge angles, which libmvec takes one at a time. */
cpu_library_function cpu_find_in_libraries(dt_op op, dt_dtype dtype, int vector_bytes) {
    if (!sleef_variants[op][dtype]) {
        return NULL;
    }
    const bool is_f32 = dtype == DT_F32;
    cpu_library_function found = find(is_f32 ? SLEEF : LIBMVEC, op, is_f32, vector_bytes);
    return found ? found : find(is_f32 ? LIBMVEC : SLEEF, op, is_f32, vector_bytes);
}
