/* Hands each call to the backend at $INNER with $SHIFT added to its operation's id, for
 * test_appended_rows.py. A call fails unless every hook agrees on whether it is unsupported. */
#include <dtcheck/plugin.h>

#include <dlfcn.h>
#include <stdlib.h>

static const dt_backend *inner;
static dt_op shift;

static dt_status supports(const dt_call *call, dt_error *error) {
    (void)call;
    (void)error;
    return DT_OK; /* so that the inner `run` is reached */
}

static dt_status run(const dt_call *given, dt_error *error) {
    dt_call call = dt_call_copy(given);
    call.op += shift;
    dt_dtype dtype;
    bool lacks = inner->supports(&call, NULL) == DT_UNSUPPORTED;
    if (inner->result_dtype &&
        (inner->result_dtype(&call, &dtype, NULL) == DT_UNSUPPORTED) != lacks) {
        return dt_fail(error, DT_ERROR_INTERNAL, "supports and result_dtype disagree");
    }
    dt_status status = inner->run(&call, error);
    if ((status == DT_UNSUPPORTED) != lacks) {
        return dt_fail(error, DT_ERROR_INTERNAL, "supports and run disagree");
    }
    return status;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend table;
    const dt_backend *(*entry)(uint32_t) = NULL;
    void *library = dlopen(getenv("INNER"), RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "dt_backend_entry") : NULL;
    if (!symbol) {
        return NULL;
    }
    memcpy(&entry, &symbol, sizeof symbol);
    inner = entry(abi_version);
    shift = (dt_op)strtol(getenv("SHIFT"), NULL, 10);
    table = dt_backend_copy(inner);
    table.supports = supports;
    table.result_dtype = NULL;
    table.run = run;
    return &table;
}
