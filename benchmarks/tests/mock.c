/* A backend for the benchmarks' tests: the reference, with options that make it faulty.
 *
 *   rule=NAME:VALUE   computes under that rule value
 *   fault=NAME        gives `add` one of the faults in `add_with_fault`, or else:
 *   fault=last        flips a bit of the last element of every output
 *   fault=no_strides  reads every input as if it were dense
 *   fault=last_axis   works along the last axis, whichever is asked for
 *   fault=short       leaves out the last 3 terms of a reduction over all axes, or of a product
 *   fault=hang_open   never finishes opening
 *   after=N           keeps `add` right for its first N calls
 *
 * A table is read before its options are, so MOCK_DEVICE in the environment makes it a device:
 *
 *   timed             has device memory, a copy, and a clock that counts calls, not time
 *   quick             likewise, but a kernel takes a hundredth of the time of a copy
 *   stuck             likewise, but the clock gives NaN
 *   bare              has device memory alone
 *   emulated          says that it is emulated
 */
#include <dtcheck/compute.h>
#include <dtcheck/plugin.h>

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static dt_backend table;
static dt_rules rules;
static char fault[16], device_name[32] = "mock";
static char right_calls[16];
static double clock_seconds, kernel_seconds;

/* A device address is a host one with this bit flipped, so the host cannot read through it. */
static const uintptr_t device_bit = (uintptr_t)1 << 46;

static void *across(const void *address) {
    return (void *)((uintptr_t)address ^ device_bit); /* NOLINT(performance-no-int-to-ptr) */
}

static dt_status supports(const dt_call *call, dt_error *error) {
    return call->op == DT_OP_POW ? dt_fail(error, DT_UNSUPPORTED, "the mock has no pow") : DT_OK;
}

static void bring_across(dt_view *views, int count) {
    for (int i = 0; table.allocate && i < count; i++) {
        views[i].data = views[i].flags & DT_HOST_SCALAR ? views[i].data : across(views[i].data);
    }
}

static bool has(const char *name) {
    return strcmp(fault, name) == 0;
}

static bool is_uniform(const char *bytes, size_t count) {
    return memcmp(bytes, bytes + 1, count - 1) == 0;
}

/* Whether a fault leaves the output as it is. */
static bool skips_work(const dt_call *call, size_t bytes, long number) {
    static const void *last_output;
    bool same_output = last_output == call->out[0].data;
    last_output = call->out[0].data;
    return has("idle") || (has("by_address") && same_output) ||
           (has("every_other") && number % 2 == 0) ||
           (has("needs_poison") && !is_uniform(call->out[0].data, bytes));
}

static void end_or_hang(void) {
    if (has("crash") || has("abort")) {
        raise(has("crash") ? SIGSEGV : SIGABRT);
    }
    if (has("exit0") || has("exit2")) {
        _exit(has("exit0") ? 0 : 2);
    }
    while (has("hang")) {
        pause();
    }
}

static dt_status add_with_fault(dt_call *call, long number, dt_error *error) {
    end_or_hang();
    if (has("error") || has("decline")) {
        return dt_fail(error, has("error") ? DT_ERROR_INTERNAL : DT_UNSUPPORTED,
                       "Traceback\nthe adder broke\n");
    }
    if (has("no_memory")) {
        return dt_fail(error, DT_ERROR_MEMORY, "no room");
    }
    char *out = call->out[0].data;
    size_t bytes = (size_t)dt_view_count(call->out) * (size_t)dt_size(call->out[0].dtype);
    char middle = out[bytes / 2];
    dt_status status = skips_work(call, bytes, number) ? DT_OK : dt_compute(call, &rules, error);
    if (has("hole")) {
        out[bytes / 2] = middle;
    } else if (has("accumulates")) {
        out[bytes / 2] = (char)(out[bytes / 2] + middle);
    } else if (has("overruns")) {
        out[bytes] = 0;
    } else if (has("changes_input")) {
        *(char *)call->in[1].data ^= 4;
    } else if (has("writes_gap")) {
        ((char *)call->in[1].data)[dt_view_span(&call->in[1]).end - 2] = 0;
    }
    return status;
}

static void misread(dt_call *call) {
    dt_view *in = call->in;
    for (int i = 0; has("no_strides") && i < dt_operation_of(call->op)->inputs; i++) {
        memcpy(in[i].strides, dt_dense_view(NULL, in[i].dtype, in[i].rank, in[i].shape).strides,
               sizeof in[i].strides);
    }
    if (has("last_axis")) {
        call->axis = in[0].rank - 1;
    } else if (has("short") && call->op == DT_OP_MATMUL) {
        in[0].shape[1] = in[1].shape[0] -= 3;
    } else if (has("short")) {
        in[0] = dt_dense_view(in[0].data, in[0].dtype, 1, (int64_t[]){dt_view_count(in) - 3});
    }
}

static dt_status run(const dt_call *given, dt_error *error) {
    static long additions;
    dt_call call = dt_call_copy(given);
    bring_across(call.in, dt_operation_of(call.op)->inputs);
    bring_across(call.out, dt_operation_of(call.op)->outputs);
    misread(&call);
    bool faulty = call.op == DT_OP_ADD && ++additions > strtol(right_calls, NULL, 10);
    dt_status status =
        faulty ? add_with_fault(&call, additions, error) : dt_compute(&call, &rules, error);
    if (has("last")) {
        *(char *)dt_view_at(call.out, call.out, dt_view_count(call.out) - 1) ^= 1;
    }
    clock_seconds += kernel_seconds;
    return status;
}

static dt_status allocate(uint64_t bytes, void **memory, dt_error *error) {
    void *block = malloc(bytes);
    *memory = across(block);
    return block ? DT_OK : dt_fail(error, DT_ERROR_MEMORY, "the mock is out of memory");
}

static void release(void *memory) {
    free(across(memory));
}

static dt_status transfer(void *to, const void *from, uint64_t bytes, dt_error *error) {
    (void)error;
    memcpy(to, from, bytes);
    return DT_OK;
}

/* Dear on the device's clock, so that a transfer inside a timing would show. */
static dt_status upload(void *device, const void *host, uint64_t bytes, dt_error *error) {
    clock_seconds += 1000;
    return transfer(across(device), host, bytes, error);
}

static dt_status download(void *host, const void *device, uint64_t bytes, dt_error *error) {
    clock_seconds += 1000;
    return transfer(host, across(device), bytes, error);
}

static dt_status copy(void *to, const void *from, uint64_t bytes, dt_error *error) {
    clock_seconds += 3;
    return transfer(across(to), across(from), bytes, error);
}

static dt_status synchronise(dt_error *error) {
    (void)error;
    return DT_OK;
}

static dt_status start_timer(dt_error *error) {
    clock_seconds = 0;
    return synchronise(error);
}

static dt_status stop_timer(double *seconds, dt_error *error) {
    *seconds = clock_seconds;
    return synchronise(error);
}

static void set_threads(int32_t count) {
    snprintf(device_name, sizeof device_name, "mock with %d threads", count);
}

static const char *device(void) {
    return device_name;
}

static dt_status open_mock(const char *const *options, dt_error *error) {
    for (char name[32], value[32]; *options; options++) {
        if (sscanf(*options, "rule=%31[^:]:%31s", name, value) == 2) {
            rules.value[dt_find_rule(name)] = dt_find_rule_value(dt_find_rule(name), value);
        } else if (sscanf(*options, "fault=%15s", fault) != 1 &&
                   sscanf(*options, "after=%15s", right_calls) != 1) {
            return dt_fail(error, DT_ERROR_VALUE, "the mock has no option %s", *options);
        }
    }
    while (has("hang_open")) {
        pause();
    }
    return DT_OK;
}

/* Starts afresh, since one test process loads it many times. */
const dt_backend *dt_backend_entry(uint32_t abi_version) {
    rules = (dt_rules){0};
    fault[0] = right_calls[0] = 0;
    table = (dt_backend){.size = sizeof table,
                         .abi_version = abi_version,
                         .name = "mock",
                         .version = "1.2",
                         .supports = supports,
                         .run = run,
                         .open = open_mock,
                         .device = device,
                         .set_threads = set_threads};
    const char *kind = getenv("MOCK_DEVICE");
    if (kind) {
        table.allocate = allocate;
        table.release = release;
        table.upload = upload;
        table.download = download;
        table.synchronise = synchronise;
        table.evidence = strcmp(kind, "emulated") == 0 ? DT_EMULATED : DT_NATIVE;
    }
    if (kind && strcmp(kind, "bare") != 0) {
        kernel_seconds = strcmp(kind, "quick") == 0 ? 0.03 : strcmp(kind, "stuck") == 0 ? NAN : 4;
        table.copy = copy;
        table.start_timer = start_timer;
        table.stop_timer = stop_timer;
    }
    return &table;
}
