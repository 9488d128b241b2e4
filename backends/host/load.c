#include "load.h"

#include "older_calls.h"

#include <dlfcn.h>
#include <string.h>

dt_status find_function(const char *path, const char *name, void *function, dt_error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return dt_fail(error, DT_ERROR_VALUE, "cannot load %s", dlerror());
    }
    void *symbol = dlsym(library, name);
    if (!symbol) {
        return dt_fail(error, DT_ERROR_VALUE, "%s does not export %s; see dtcheck/plugin.h", path,
                       name);
    }
    memcpy(function, &symbol, sizeof symbol);
    return DT_OK;
}

static dt_status copy_table(const char *path, const dt_backend *table, dt_backend *backend,
                            dt_error *error) {
    if (!table) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s does not serve ABI version %d; rebuild it with this dtcheck's plugin.h",
                       path, DT_ABI_VERSION);
    }
    if (table->abi_version != DT_ABI_VERSION) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s has ABI version %u, not %d; rebuild it with this dtcheck's plugin.h",
                       path, table->abi_version, DT_ABI_VERSION);
    }
    *backend = dt_backend_copy(table);
    if (!backend->name || !backend->supports || !backend->run) {
        return dt_fail(error, DT_ERROR_VALUE, "the table of %s needs size, name, supports and run",
                       path);
    }
    int hooks = !!backend->allocate + !!backend->release + !!backend->upload + !!backend->download +
                !!backend->synchronise;
    if (hooks != 0 && hooks != 5) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the table of %s has %d of the 5 device memory hooks; give all or none",
                       path, hooks);
    }
    if (backend->call_size != 0 && backend->call_size < DT_CALL_FIRST_SIZE) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the table of %s has a call_size below any release's; "
                       "leave it zero, or set it to sizeof(dt_call)",
                       path);
    }
    shorten_calls_for(backend, table->size);
    return DT_OK;
}

dt_status load_backend(const char *path, const char *const *options, dt_backend *backend,
                       dt_error *error) {
    const dt_backend *(*entry)(uint32_t) = NULL;
    dt_status status = find_function(path, "dt_backend_entry", &entry, error);
    if (!entry || (status = copy_table(path, entry(DT_ABI_VERSION), backend, error)) != DT_OK) {
        return status;
    }
    dt_error cause = {"it gave no reason"};
    if (backend->open) {
        status = backend->open(options, &cause);
    } else if (options[0]) {
        status = dt_fail(&cause, DT_ERROR_VALUE, "it takes no options, but got %s", options[0]);
    }
    return status == DT_OK ? DT_OK
                           : dt_fail(error, status, "backend %s: %s", backend->name, cause.message);
}

dt_status load_hosted(const char *path, hosted_main **entry, dt_error *error) {
    return find_function(path, "dt_hosted_main", entry, error);
}
