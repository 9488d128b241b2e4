/* libggml, the registry, needs the libraries of every device that was built in, such as MKL and
 * Vulkan. So it is loaded only for a device that libggml-cpu does not give. */
#include "devices.h"

#include <dlfcn.h>
#include <strings.h>

enum { MOST_PATH = 4096 };

/* That of the libggml-base in use, which holds the text of its version. */
static const char *library_folder(void) {
    static char folder[MOST_PATH] = ".";
    Dl_info found;
    const char *slash = dladdr(ggml_version(), &found) ? strrchr(found.dli_fname, '/') : NULL;
    if (slash) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - found.dli_fname), found.dli_fname);
    }
    return folder;
}

static void *open_library(const char *name) {
    char path[2 * MOST_PATH];
    snprintf(path, sizeof path, "%s/%s" LIBRARY_SUFFIX, library_folder(), name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static bool find_symbol(void *library, const char *name, void *function) {
    void *symbol = library ? dlsym(library, name) : NULL;
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

/* NULL in a build that loads its devices at run time. */
static ggml_backend_dev_t built_in_cpu(void) {
    ggml_backend_reg_t (*cpu)(void);
    return find_symbol(open_library("libggml-cpu"), "ggml_backend_cpu_reg", &cpu)
               ? ggml_backend_reg_dev_get(cpu(), 0)
               : NULL;
}

DT_PRINTF(3, 4) static void append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

dt_status find_device(const char *name, ggml_backend_dev_t *found, dt_error *error) {
    ggml_backend_dev_t cpu = built_in_cpu();
    if (cpu && strcasecmp(name, ggml_backend_dev_name(cpu)) == 0) {
        *found = cpu;
        return DT_OK;
    }
    void *registry = open_library("libggml");
    void (*load_all)(const char *folder);
    size_t (*count)(void);
    ggml_backend_dev_t (*get)(size_t index);
    if (!find_symbol(registry, "ggml_backend_load_all_from_path", &load_all) ||
        !find_symbol(registry, "ggml_backend_dev_count", &count) ||
        !find_symbol(registry, "ggml_backend_dev_get", &get)) {
        return dt_fail(error, DT_ERROR_DEVICE,
                       "no device \"%s\"; the devices are: %s. Any others need libggml, which does "
                       "not load: %s",
                       name, cpu ? ggml_backend_dev_name(cpu) : "none", dlerror());
    }
    /* Where ggml itself looks, then beside its libraries, then where llama.cpp installs them. */
    char programs[2 * MOST_PATH], names[512] = "";
    snprintf(programs, sizeof programs, "%s/../bin", library_folder());
    const char *folders[] = {NULL, library_folder(), programs};
    size_t seen = 0;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        for (load_all(folders[i]); seen < count(); seen++) {
            *found = get(seen);
            if (strcasecmp(name, ggml_backend_dev_name(*found)) == 0) {
                return DT_OK;
            }
            append(names, sizeof names, "%s%s", seen ? ", " : "", ggml_backend_dev_name(*found));
        }
    }
    return dt_fail(error, DT_ERROR_DEVICE, "no device \"%s\"; the devices are: %s", name,
                   seen ? names : "none");
}

void find_device_function(ggml_backend_dev_t device, const char *name, void *function) {
    void *address = ggml_backend_reg_get_proc_address(ggml_backend_dev_backend_reg(device), name);
    memcpy(function, &address, sizeof address);
}

const char *describe_device(ggml_backend_dev_t device) {
    static char text[512];
    snprintf(text, sizeof text, "%s", ggml_backend_dev_name(device));
    ggml_backend_get_features_t features_of;
    find_device_function(device, "ggml_backend_get_features", &features_of);
    if (ggml_backend_dev_type(device) != GGML_BACKEND_DEVICE_TYPE_CPU || !features_of) {
        append(text, sizeof text, ": %s", ggml_backend_dev_description(device));
        return text;
    }
    const struct ggml_backend_feature *first = features_of(ggml_backend_dev_backend_reg(device));
    for (const struct ggml_backend_feature *each = first; each->name; each++) {
        append(text, sizeof text, "%s %s", each == first ? " with" : "", each->name);
    }
    return text;
}
