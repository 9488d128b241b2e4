#include "clean.h"

#include <stdlib.h>
#include <string.h>

steps active;
int32_t thread_count = 1;

static uint16_t to_bf16(uint32_t bits) {
    if ((bits & 0x7fffffff) > 0x7f800000) {
        return 0x7fc0;
    }
    uint32_t kept = bits >> 16, dropped = bits & 0xffff;
    return (uint16_t)(kept + (dropped > 0x8000 || (dropped == 0x8000 && (kept & 1))));
}

static int64_t quotient(int64_t a, int64_t b, int bits) {
    (void)bits;
    if (b == 0 || b == -1) {
        return b ? (int64_t)(0 - (uint64_t)a) : 0;
    }
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

/* Little-endian, so the low bytes of a 64-bit word are a narrower element. */
static uint64_t fetch(const dt_call *call, int input, int64_t index) {
    uint64_t bits = 0;
    const dt_view *view = &call->in[input];
    memcpy(&bits, active.input(view, &call->out[0], index), (size_t)dt_size(view->dtype));
    return bits;
}

static uint64_t add_f32(uint64_t a, uint64_t b) {
    union {
        uint32_t bits;
        float value;
    } x = {(uint32_t)a}, y = {(uint32_t)b};
    x.value += y.value;
    return x.bits;
}

static uint64_t sum_u8(const dt_call *call, int64_t index) {
    const dt_view *in = &call->in[0];
    int64_t terms = call->axis == DT_NO_AXIS ? dt_view_count(in) : in->shape[call->axis], step = 1;
    for (int axis = in->rank - 1; call->axis != DT_NO_AXIS && axis > call->axis; axis--) {
        step *= in->shape[axis];
    }
    uint64_t sum = 0;
    for (int64_t k = 0; k < terms; k++) {
        sum += *(uint8_t *)active.input(in, in, (index / step * terms + k) * step + index % step);
    }
    return sum;
}

/* An element of one matrix of a batch, which is broadcast as the output's are. */
static uint32_t factor_of(const dt_call *call, int input, int64_t batch, int64_t element) {
    const dt_view *in = &call->in[input];
    dt_view whole = call->out[0];
    int64_t rows = whole.shape[whole.rank - 2] = in->shape[in->rank - 2];
    int64_t columns = whole.shape[whole.rank - 1] = in->shape[in->rank - 1];
    return *(uint32_t *)active.input(in, &whole, batch * rows * columns + element);
}

static uint32_t product_i32(const dt_call *call, int64_t index) {
    const dt_view *a = &call->in[0], *out = &call->out[0];
    int64_t rows = out->shape[out->rank - 2], columns = out->shape[out->rank - 1];
    int64_t terms = a->shape[a->rank - 1], batch = index / columns / rows;
    uint32_t sum = 0;
    for (int64_t k = 0; k < terms; k++) {
        sum += factor_of(call, 0, batch, index / columns % rows * terms + k) *
               factor_of(call, 1, batch, k * columns + index % columns);
    }
    return sum;
}

static uint64_t result_of(const dt_call *call, int64_t index) {
    if (!dt_op_is_pointwise(call->op)) {
        return call->op == DT_OP_SUM ? sum_u8(call, index) : product_i32(call, index);
    }
    dt_dtype dtype = call->out[0].dtype;
    uint64_t a = fetch(call, 0, index);
    if (call->op == DT_OP_CAST) {
        return dtype == DT_BF16 ? active.to_bf16((uint32_t)a) : a;
    }
    uint64_t b = fetch(call, 1, index);
    if (call->op == DT_OP_ADD) {
        return dtype == DT_F32 ? add_f32(a, b) : a + b;
    }
    return (uint64_t)(dtype == DT_I32 ? active.quotient((int32_t)a, (int32_t)b, 32)
                                      : active.quotient((int64_t)a, (int64_t)b, 64));
}

void compute(const dt_call *call, int64_t to, int64_t from) {
    const dt_view *out = &call->out[0];
    uint64_t result = result_of(call, from);
    memcpy(active.output(out, out, to), &result, (size_t)dt_size(out->dtype));
}

static void tail(const dt_call *call, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++) {
        compute(call, i, i);
    }
}

static void vector(const dt_call *call, int64_t first) {
    tail(call, first, first + LANES);
}

static void loop(const dt_call *call, int64_t first, int64_t end) {
    for (; first + LANES <= end; first += LANES) {
        active.vector(call, first);
    }
    active.tail(call, first, end);
}

static dt_status call_apart(const dt_call *call, dt_error *error) {
    dt_call apart = dt_call_copy(call);
    char *copies[2] = {0};
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < dt_operation_of(call->op)->inputs; i++) {
        dt_view *in = &apart.in[i];
        dt_span span = dt_view_span(in);
        if (span.end == span.first || !dt_views_collide(&call->out[0], in)) {
            continue;
        }
        copies[i] = malloc((size_t)(span.end - span.first));
        if (copies[i]) {
            memcpy(copies[i], (char *)in->data + span.first, (size_t)(span.end - span.first));
            in->data = copies[i] - span.first;
        } else {
            status = dt_fail(error, DT_ERROR_MEMORY, "no memory for a copy of an input");
        }
    }
    if (status == DT_OK) {
        active.loop(&apart, 0, active.count(&apart.out[0]));
    }
    free(copies[0]);
    free(copies[1]);
    return status;
}

static void load(void) {
}

const steps clean = {"",   load,       call_apart, dt_view_count, loop,    vector,
                     tail, dt_view_at, dt_view_at, to_bf16,       quotient};

static dt_status supports(const dt_call *call, dt_error *error) {
    static const struct {
        dt_op op;
        dt_dtype first, second; /* the second input's, or a cast's target */
    } kernels[] = {
        {DT_OP_CAST, DT_F32, DT_BF16},        {DT_OP_CAST, DT_F16, DT_F16},
        {DT_OP_CAST, DT_U8, DT_I8},           {DT_OP_ADD, DT_F32, DT_F32},
        {DT_OP_ADD, DT_I16, DT_I16},          {DT_OP_ADD, DT_U8, DT_U8},
        {DT_OP_FLOOR_DIVIDE, DT_I32, DT_I32}, {DT_OP_FLOOR_DIVIDE, DT_I64, DT_I64},
        {DT_OP_SUM, DT_U8, DT_NO_DTYPE},      {DT_OP_MATMUL, DT_I32, DT_I32},
    };
    dt_dtype second = call->op == DT_OP_CAST ? call->dtype : call->in[1].dtype;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (kernels[i].op == call->op && kernels[i].first == call->in[0].dtype &&
            kernels[i].second == second && !call->in[0].flags && !call->in[1].flags) {
            return DT_OK;
        }
    }
    return dt_fail(error, DT_UNSUPPORTED, "no fault needs it");
}

static dt_status run(const dt_call *call, dt_error *error) {
    return active.call(call, error);
}

static void set_threads(int32_t count) {
    thread_count = count;
}

static void install(const steps *fault) {
    active.load = fault->load ? fault->load : clean.load;
    active.call = fault->call ? fault->call : clean.call;
    active.count = fault->count ? fault->count : clean.count;
    active.loop = fault->loop ? fault->loop : clean.loop;
    active.vector = fault->vector ? fault->vector : clean.vector;
    active.tail = fault->tail ? fault->tail : clean.tail;
    active.input = fault->input ? fault->input : clean.input;
    active.output = fault->output ? fault->output : clean.output;
    active.to_bf16 = fault->to_bf16 ? fault->to_bf16 : clean.to_bf16;
    active.quotient = fault->quotient ? fault->quotient : clean.quotient;
}

static dt_status open_backend(const char *const *options, dt_error *error) {
    static const char key[] = "fault=";
    install(&clean);
    for (; *options; options++) {
        if (strncmp(*options, key, strlen(key)) != 0) {
            return dt_fail(error, DT_ERROR_VALUE, "unknown option \"%s\"; it takes fault=NAME",
                           *options);
        }
        const steps *fault = faults;
        while (fault->name && strcmp(fault->name, *options + strlen(key)) != 0) {
            fault++;
        }
        if (!fault->name) {
            return dt_fail(error, DT_ERROR_VALUE,
                           "unknown fault \"%s\"; docs/generated/faults.md lists them",
                           *options + strlen(key));
        }
        install(fault);
    }
    active.load();
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {.size = sizeof backend,
                                       .abi_version = DT_ABI_VERSION,
                                       .name = "faults",
                                       .supports = supports,
                                       .run = run,
                                       .open = open_backend,
                                       .set_threads = set_threads};
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
