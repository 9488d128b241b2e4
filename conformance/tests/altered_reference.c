/* The reference as a backend, with options that watch or alter the calls of any operation.
 *
 *   log=FILE          appends a line of JSON for each call: its name, threads and views
 *   wraps=N           keeps 31 bits of the offsets along axis 0 of operand N, inputs first
 *   shares=summed     sums a vector of f32 in one part for each thread, which is allowed
 *   shares=dropped    the same, without the terms that do not divide among the threads
 *   splits=N          gives NaN in a product of N by N results or more, with 3 N terms or more
 *   wraps_batches=N   writes a batch of products at offsets that keep N bits
 *   declines=N        declines calls whose first input has N elements or more
 *   exhausts=N        has no memory for those */
#include <dtcheck/compute.h>
#include <dtcheck/plugin.h>
#include <dtcheck/promotion.h>

#include <inttypes.h>
#include <stdlib.h>

static FILE *log_file;
static long long wrapped = -1, declined = INT64_MAX, exhausting = INT64_MAX;
static long long split_from = INT64_MAX, batch_bits = 0;
static const char *shares = "";
static int32_t threads = 1;

static const char *value_of(const char *option, const char *key) {
    return strncmp(option, key, strlen(key)) == 0 ? option + strlen(key) : NULL;
}

static dt_status open_backend(const char *const *options, dt_error *error) {
    for (const char *value; *options; options++) {
        if ((value = value_of(*options, "log="))) {
            log_file = fopen(value, "a");
        } else if ((value = value_of(*options, "shares="))) {
            shares = strcmp(value, "dropped") == 0 ? "dropped" : "summed";
        } else if ((value = value_of(*options, "wraps="))) {
            wrapped = strtoll(value, NULL, 10);
        } else if ((value = value_of(*options, "splits="))) {
            split_from = strtoll(value, NULL, 10);
        } else if ((value = value_of(*options, "wraps_batches="))) {
            batch_bits = strtoll(value, NULL, 10);
        } else if ((value = value_of(*options, "declines="))) {
            declined = strtoll(value, NULL, 10);
        } else if ((value = value_of(*options, "exhausts="))) {
            exhausting = strtoll(value, NULL, 10);
        } else {
            return dt_fail(error, DT_ERROR_VALUE, "unknown option %s", *options);
        }
    }
    return DT_OK;
}

static dt_view *operand(dt_call *call, int index) {
    int inputs = dt_operation_of(call->op)->inputs;
    return index < inputs ? &call->in[index] : &call->out[index - inputs];
}

static void log_numbers(const char *key, const int64_t *numbers, int count) {
    fprintf(log_file, ", \"%s\": [", key);
    for (int i = 0; i < count; i++) {
        fprintf(log_file, "%s%" PRId64, i ? ", " : "", numbers[i]);
    }
    fputs("]", log_file);
}

static void log_call(dt_call *call) {
    const dt_operation *row = dt_operation_of(call->op);
    fprintf(log_file, "{\"op\": \"%s\", \"inputs\": %d, \"threads\": %d, \"views\": [", row->name,
            row->inputs, threads);
    for (int i = 0; i < row->inputs + row->outputs; i++) {
        const dt_view *view = operand(call, i);
        fprintf(log_file, "%s{\"dtype\": \"%s\", \"scalar\": %u, \"offset\": %d", i ? ", " : "",
                dt_name(view->dtype), view->flags, (int)((uintptr_t)view->data % 64));
        log_numbers("shape", view->shape, view->rank);
        log_numbers("strides", view->strides, view->rank);
        fputs("}", log_file);
    }
    fputs("]}\n", log_file);
    fflush(log_file);
}

static dt_status sum_in_shares(dt_call part_call, dt_error *error) {
    dt_view *in = &part_call.in[0];
    int64_t count = in->shape[0], share = count / threads;
    float total = 0, part = 0, *sum = part_call.out[0].data;
    part_call.out[0].data = &part;
    for (int thread = 0; thread < threads; thread++) {
        bool has_rest = thread == threads - 1 && strcmp(shares, "dropped") != 0;
        in->shape[0] = has_rest ? count - thread * share : share;
        dt_status status = dt_compute(&part_call, NULL, error);
        if (status != DT_OK) {
            return status;
        }
        total += part;
        in->data = (float *)in->data + share * in->strides[0];
    }
    *sum = total;
    return DT_OK;
}

static dt_status multiply_with_short_offsets(const dt_call *call, dt_error *error) {
    dt_status status = DT_OK;
    for (int64_t batch = 0; status == DT_OK && batch < call->out[0].shape[0]; batch++) {
        dt_call one = *call;
        for (int i = 0; i < 3; i++) {
            dt_view *view = operand(&one, i);
            int64_t offset = batch * view->strides[0];
            offset %= i == 2 ? INT64_C(1) << batch_bits : INT64_MAX;
            view->data = (char *)view->data + offset * dt_size(view->dtype);
            view->shape[0] = 1;
        }
        status = dt_compute(&one, NULL, error);
    }
    return status;
}

static dt_status run(const dt_call *given, dt_error *error) {
    dt_call call = dt_call_copy(given);
    int64_t count = dt_view_count(&call.in[0]);
    if (log_file) {
        log_call(&call);
    }
    if (count >= declined || count >= exhausting) {
        return dt_fail(error, count >= declined ? DT_UNSUPPORTED : DT_ERROR_MEMORY, "too large");
    }
    dt_view *view = wrapped >= 0 ? operand(&call, (int)wrapped) : NULL;
    if (view && view->rank && (view->shape[0] - 1) * view->strides[0] > INT32_MAX) {
        view->strides[0] = INT32_MAX / view->shape[0];
    }
    const dt_view *out = &call.out[0];
    if (dt_op_is_product(call.op) && out->rank == 2 && out->shape[0] >= split_from &&
        out->shape[1] >= split_from && call.in[0].shape[1] / 3 >= split_from) {
        memset(out->data, 0xff, (size_t)(dt_view_count(out) * dt_size(out->dtype)));
        return DT_OK;
    }
    if (batch_bits && call.op == DT_OP_MATMUL && call.in[0].rank == 3 && call.in[1].rank == 3) {
        return multiply_with_short_offsets(&call, error);
    }
    bool shared = *shares && call.op == DT_OP_SUM && call.in[0].dtype == DT_F32 &&
                  call.in[0].rank == 1 && count > 1 << 15;
    return shared ? sum_in_shares(call, error) : dt_compute(&call, NULL, error);
}

static dt_status supports(const dt_call *call, dt_error *error) {
    return dt_can_compute(call, NULL, error);
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    return dt_result_dtype(call, NULL, result, error);
}

static void set_threads(int32_t count) {
    threads = count;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {.size = sizeof backend,
                                       .abi_version = DT_ABI_VERSION,
                                       .name = "altered reference",
                                       .supports = supports,
                                       .run = run,
                                       .result_dtype = result_dtype,
                                       .open = open_backend,
                                       .set_threads = set_threads};
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
