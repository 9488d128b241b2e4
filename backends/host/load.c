#include "load.h"

#include "older_calls.h"

#include <dlfcn.h>
#include <inttypes.h>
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

/* The flags, and the hooks of device memory that go with them. */
static dt_status check_flags(const char *path, const dt_backend *backend, dt_error *error) {
    uint64_t unknown = backend->flags & ~(uint64_t)(DT_DENSE_OPERANDS | DT_OPAQUE_MEMORY);
    if (unknown) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the table of %s has the unknown flags 0x%" PRIx64
                       "; clear them, or use a newer dtcheck",
                       path, unknown);
    }
    bool opaque = backend->flags & DT_OPAQUE_MEMORY;
    int by_address = !!backend->upload + !!backend->download;
    int by_handle = !!backend->upload_at + !!backend->download_at;
    if (opaque ? by_address : by_handle) {
        return dt_fail(error, DT_ERROR_VALUE, "the table of %s has %s", path,
                       opaque ? "DT_OPAQUE_MEMORY and upload or download, which take addresses; "
                                "give upload_at and download_at in their place"
                              : "upload_at or download_at without DT_OPAQUE_MEMORY; set that flag, "
                                "or give upload and download");
    }
    int hooks =
        !!backend->allocate + !!backend->release + by_address + by_handle + !!backend->synchronise;
    if (hooks != 5 && (hooks != 0 || opaque)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the table of %s has %d of the 5 device memory hooks; %s", path, hooks,
                       opaque ? "DT_OPAQUE_MEMORY needs allocate, release, upload_at, download_at "
                                "and synchronise"
                              : "give all or none");
    }
    if (opaque && backend->call_size != 0 &&
        backend->call_size < offsetof(dt_call, out_offsets) + sizeof(uint64_t[DT_MAX_OUTPUTS])) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the table of %s has DT_OPAQUE_MEMORY, but a call_size with no room for the "
                       "offsets; leave it zero, or set it to sizeof(dt_call)",
                       path);
    }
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
    if (backend->call_size != 0 && backend->call_size < DT_CALL_FIRST_SIZE) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the table of %s has a call_size below any release's; "
                       "leave it zero, or set it to sizeof(dt_call)",
                       path);
    }
    dt_status status = check_flags(path, backend, error);
    if (status == DT_OK) {
        shorten_calls_for(backend, table->size);
    }
    return status;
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
