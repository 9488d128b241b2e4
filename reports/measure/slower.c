/* A real slowdown to plant: the backend at WRAPPED, with one kernel that takes PERCENT longer.
 * `--option kernel=cast/f32/f16` names it, and each call of it then spins for the extra time. */
#include <dtcheck/plugin.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const dt_backend *wrapped;
static dt_backend table;
static dt_op slow_op;
static dt_dtype slow_first, slow_second;

/* The second dtype in a kernel's name: the one asked for, or that of a second operand. */
static dt_dtype second_dtype(const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (dt_op_is_product(call->op)) {
        return call->in[1].dtype;
    }
    if (operation->gives == DT_GIVES_REQUESTED) {
        return call->dtype;
    }
    return operation->inputs == 2 ? call->in[1].dtype : DT_NO_DTYPE;
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static dt_status run(const dt_call *call, dt_error *error) {
    if (PERCENT == 0 || call->op != slow_op || call->in[0].dtype != slow_first ||
        second_dtype(call) != slow_second) {
        return wrapped->run(call, error);
    }
    int64_t start = nanoseconds();
    dt_status status = wrapped->run(call, error);
    int64_t end = start + (nanoseconds() - start) * (100 + PERCENT) / 100;
    while (nanoseconds() < end) {
    }
    return status;
}

static dt_dtype dtype_named(const char *name) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (strcmp(dt_name(dtype), name) == 0) {
            return dtype;
        }
    }
    return DT_NO_DTYPE;
}

static dt_status open_backend(const char *const *options, dt_error *error) {
    char op[32] = "", first[32] = "", second[32] = "";
    if (options[0]) {
        sscanf(options[0], "kernel=%31[^/]/%31[^/]/%31[^/]", op, first, second);
        for (dt_op each = 1; each < DT_OP_END; each++) {
            slow_op = strcmp(dt_operation_of(each)->name, op) == 0 ? each : slow_op;
        }
        slow_first = dtype_named(first);
        slow_second = dtype_named(second);
        if (!slow_op || !slow_first) {
            return dt_fail(error, DT_ERROR_VALUE, "%s: give kernel=OP/DTYPE[/DTYPE]", options[0]);
        }
        options++;
    }
    return wrapped->open ? wrapped->open(options, error) : DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    void *library = dlopen(WRAPPED, RTLD_NOW);
    const dt_backend *(*entry)(uint32_t) = NULL;
    *(void **)&entry = library ? dlsym(library, "dt_backend_entry") : NULL;
    wrapped = entry ? entry(abi_version) : NULL;
    if (!wrapped) {
        return NULL;
    }
    table = *wrapped;
    table.open = open_backend;
    table.run = run;
    return &table;
}
