#include "stage.h"

#include "channel.h"
#include "copy.h"
#include "dense_operands.h"
#include "device_memory.h"
#include "execute.h"
#include "fatal.h"
#include "kernels.h"
#include "prepared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void bench_enter_backend(void) {
    shared_state->call++;
    shared_state->in_backend = true;
}

/* A backend that lacks memory is at fault only if the process could have had more. */
static void require_spare_memory(void) {
    void *volatile spare = malloc((size_t)512 << 20);
    if (!spare) {
        fatal("the backend ran out of memory; lower --elements or --shape, or raise the limit "
              "(ulimit -v)");
    }
    free(spare);
}

dt_status bench_leave_backend(dt_status status) {
    exit_if_forked();
    shared_state->in_backend = false;
    if (status == DT_ERROR_MEMORY) {
        require_spare_memory();
    }
    return status;
}

static char *place_views(dt_view *views, int count, char *memory) {
    for (dt_view *view = views; view < views + count; view++) {
        if (!(view->flags & DT_HOST_SCALAR)) {
            view->data = memory;
            memory += bench_whole_pages(bench_view_bytes(view));
        }
    }
    return memory;
}

static dt_call placed(const dt_call *call, char *memory) {
    const dt_operation *operation = dt_operation_of(call->op);
    dt_call result = *call;
    place_views(result.out, operation->outputs, place_views(result.in, operation->inputs, memory));
    return result;
}

dt_call bench_on_host(const bench_stage *stage, const dt_call *call) {
    return placed(call, stage->host);
}

static dt_call for_backend(const bench_stage *stage, const dt_call *call) {
    dt_call given = placed(call, stage->host);
    given = wants_dense(stage->backend) ? with_dense_views(&given) : given;
    for (int slot = 0; stage->on_device && slot < OPERAND_SLOTS; slot++) {
        const dt_view *view = view_in_slot(&given, slot);
        if (slot_is_used(call, slot) && !view->flags) {
            point_at_block(stage->backend, &given, slot, stage->device,
                           (char *)view->data - stage->host);
        }
    }
    return given;
}

char *bench_margin_end(const dt_call *on_host, int output) {
    const dt_view *out = &on_host->out[output];
    bool last = output == dt_operation_of(on_host->op)->outputs - 1;
    return (char *)out->data + bench_whole_pages(bench_view_bytes(out)) + (last ? BENCH_PAGE : 0);
}

/* Some bytes of the stage, on the host or on the device. */
typedef struct span {
    int64_t start;
    int64_t bytes;
} span;

/* With their margins. The inputs are all that comes before. */
static span outputs_of(const bench_stage *stage, const dt_call *call) {
    dt_call on_host = placed(call, stage->host);
    const char *start = on_host.out[0].data;
    const char *end = bench_margin_end(&on_host, dt_operation_of(call->op)->outputs - 1);
    return (span){start - stage->host, end - start};
}

static dt_status upload(const bench_stage *stage, span from, int64_t to, dt_error *error) {
    bench_enter_backend();
    return bench_leave_backend(
        upload_to(stage->backend, stage->device, to, stage->host + from.start, from.bytes, error));
}

void bench_open_stage(bench_stage *stage, const dt_backend *backend, int64_t bytes) {
    int64_t limit = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
    *stage = (bench_stage){.backend = backend,
                           .host = bytes <= limit ? aligned_alloc(BENCH_PAGE, bytes) : NULL};
    if (!stage->host) {
        fatal("cannot take %.1f GB for the operands (the limit is half of memory, %.1f GB, or "
              "ulimit -v); lower --elements or --shape",
              (double)bytes / 1e9, (double)limit / 1e9);
    }
    /* Pages that were never written all map to one page of zeros, which is always in cache. */
    memset(stage->host, BENCH_POISON, bytes);
    if (!backend->allocate) {
        return;
    }
    dt_error error = {"the backend gave no device memory"};
    bool opaque = backend->flags & DT_OPAQUE_MEMORY;
    bench_enter_backend();
    dt_status status = bench_leave_backend(backend->allocate(bytes, &stage->device, &error));
    stage->on_device = status == DT_OK && (opaque || stage->device);
    if (stage->on_device && opaque && backend->copy) {
        bench_enter_backend();
        status = bench_leave_backend(backend->allocate(bytes / 2, &stage->copies, &error));
        stage->has_copies = status == DT_OK;
    }
    if (status != DT_OK || !stage->on_device ||
        upload(stage, (span){0, bytes}, 0, &error) != DT_OK) {
        fatal("%s; lower --elements or --shape", error.message);
    }
}

void bench_close_stage(bench_stage *stage) {
    if (stage->on_device) {
        stage->backend->release(stage->device);
    }
    if (stage->has_copies) {
        stage->backend->release(stage->copies);
    }
    free(stage->host);
}

dt_status bench_run_once(const bench_stage *stage, const dt_call *call, bench_data set, int poison,
                         dt_error *error) {
    dt_call on_host = placed(call, stage->host), given = for_backend(stage, call);
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        bench_fill_input(&on_host, i, set, INT64_MAX);
    }
    span outputs = outputs_of(stage, call), filled = {0, outputs.start};
    if (poison != BENCH_NO_POISON) {
        memset(stage->host + outputs.start, poison, outputs.bytes);
        filled.bytes += outputs.bytes;
    }
    dt_status status =
        stage->on_device ? upload(stage, filled, 0, error) : bench_load(&given, error);
    if (bench_is_prepared()) {
        double seconds = 0;
        return bench_repeat_prepared(1, &seconds, error);
    }
    bench_enter_backend();
    return bench_leave_backend(status == DT_OK ? stage->backend->run(&given, error) : status);
}

static dt_status fetch(const bench_stage *stage, span part, dt_error *error) {
    if (!stage->on_device) {
        return DT_OK;
    }
    /* A download that does nothing must not leave the right bytes. */
    memset(stage->host + part.start, 0, part.bytes);
    bench_enter_backend();
    return bench_leave_backend(download_from(stage->backend, stage->host + part.start,
                                             stage->device, part.start, part.bytes, error));
}

dt_status bench_fetch_inputs(const bench_stage *stage, const dt_call *call, dt_error *error) {
    return bench_is_prepared() ? bench_fetch_prepared_inputs(error)
                               : fetch(stage, (span){0, outputs_of(stage, call).start}, error);
}

dt_status bench_fetch_outputs(const bench_stage *stage, const dt_call *call, dt_error *error) {
    return bench_is_prepared() ? bench_fetch_prepared_outputs(error)
                               : fetch(stage, outputs_of(stage, call), error);
}

/* Uploads one period and doubles it on the device, which is far quicker than the link. */
static dt_status repeat_on_device(const bench_stage *stage, span whole, int64_t period,
                                  dt_error *error) {
    dt_status status = DT_OK;
    for (int64_t done = 0, step = 0; status == DT_OK && done < whole.bytes; done += step) {
        bool doubling = done > 0 && stage->backend->copy && !stage->has_copies;
        step = doubling ? done : period;
        step = step < whole.bytes - done ? step : whole.bytes - done;
        if (doubling) {
            char *data = (char *)stage->device + whole.start;
            bench_enter_backend();
            status = bench_leave_backend(stage->backend->copy(data + done, data, step, error));
        } else {
            status = upload(stage, (span){whole.start, step}, whole.start + done, error);
        }
    }
    return status;
}

static dt_status fill(const bench_stage *stage, const dt_call *call, dt_error *error) {
    enum { POISON_PERIOD = 1 << 20 };
    dt_call on_host = placed(call, stage->host);
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < dt_operation_of(call->op)->inputs; i++) {
        const dt_view *input = &on_host.in[i];
        int64_t period = bench_period_bytes(call, i);
        bench_fill_input(&on_host, i, BENCH_TIMED_DATA, stage->on_device ? period : INT64_MAX);
        if (stage->on_device && period > 0) {
            span whole = {(char *)input->data - stage->host, bench_view_bytes(input)};
            status = repeat_on_device(stage, whole, period, error);
        }
    }
    span outputs = outputs_of(stage, call);
    int64_t period =
        stage->on_device && outputs.bytes > POISON_PERIOD ? POISON_PERIOD : outputs.bytes;
    memset(stage->host + outputs.start, BENCH_POISON, period);
    if (stage->on_device) {
        return status == DT_OK ? repeat_on_device(stage, outputs, period, error) : status;
    }
    dt_call given = for_backend(stage, call);
    return bench_load(&given, error);
}

static dt_status repeat(const bench_stage *stage, const bench_work *work, int64_t times,
                        dt_error *error) {
    const dt_backend *backend = stage->backend;
    int64_t half = work->bytes / 2;
    dt_status status = DT_OK;
    for (int64_t i = 0; status == DT_OK && i < times; i++) {
        bench_enter_backend();
        switch (work->action) {
        case BENCH_KERNEL:
            status = backend->run(&work->call, error);
            break;
        case BENCH_COPY:
            status = backend->copy(
                stage->has_copies ? stage->copies : (char *)stage->device + bench_whole_pages(half),
                stage->device, half, error);
            break;
        case BENCH_UPLOAD:
            status = upload_to(backend, stage->device, 0, stage->host, work->bytes, error);
            break;
        case BENCH_DOWNLOAD:
            status = download_from(backend, stage->host, stage->device, 0, work->bytes, error);
        }
    }
    return status;
}

/* The host does part of a transfer's work, which the device's timer would miss. */
static bool has_own_timer(const bench_stage *stage, const bench_work *work) {
    return stage->on_device && stage->backend->start_timer && stage->backend->stop_timer &&
           (work->action == BENCH_KERNEL || work->action == BENCH_COPY);
}

static dt_status synchronise(const bench_stage *stage, dt_error *error) {
    return stage->on_device ? stage->backend->synchronise(error) : DT_OK;
}

typedef struct timing {
    double seconds; /* by the device's timer, where that is used */
    double wall;
} timing;

static dt_status time_batch(const bench_stage *stage, const bench_work *work, int64_t times,
                            timing *taken, dt_error *error) {
    const dt_backend *backend = stage->backend;
    if (work->action == BENCH_COPY && !stage->on_device) {
        int64_t half = work->bytes / 2;
        if (bench_copy(stage->host + bench_whole_pages(half), stage->host, half, times,
                       work->threads, &taken->wall, error) != DT_OK) {
            fatal("%s", error->message);
        }
        taken->seconds = taken->wall;
        return DT_OK;
    }
    if (bench_is_prepared()) {
        double start = bench_now();
        dt_status status = bench_repeat_prepared(times, &taken->seconds, error);
        taken->wall = bench_now() - start;
        return status;
    }
    bool own_timer = has_own_timer(stage, work);
    bench_work given = *work;
    given.call = work->action == BENCH_KERNEL ? for_backend(stage, &work->call) : work->call;
    bench_enter_backend();
    dt_status status = own_timer ? backend->start_timer(error) : synchronise(stage, error);
    double start = bench_now();
    status = status == DT_OK ? repeat(stage, &given, times, error) : status;
    if (status == DT_OK) {
        status =
            own_timer ? backend->stop_timer(&taken->seconds, error) : synchronise(stage, error);
    }
    taken->wall = bench_now() - start;
    taken->seconds = own_timer ? taken->seconds : taken->wall;
    return bench_leave_backend(status);
}

/* A timer that stands still would have the batches grow for ever. */
static bool is_believable(timing taken) {
    return isfinite(taken.seconds) && taken.seconds >= 0 &&
           (taken.wall < 0.5 || taken.seconds > taken.wall / 1000);
}

dt_status bench_time(const bench_stage *stage, const bench_work *work, int64_t times,
                     double *seconds, dt_error *error) {
    timing taken = {0};
    dt_status status = work->action == BENCH_KERNEL ? fill(stage, &work->call, error) : DT_OK;
    /* Warms the caches and wakes the threads. A call long enough to time alone needs neither,
     * but a prepared one may compile, or finish its uploads. */
    bool warms = times > 1 || bench_is_prepared();
    status = status == DT_OK && warms ? time_batch(stage, work, 1, &taken, error) : status;
    status = status == DT_OK ? time_batch(stage, work, times, &taken, error) : status;
    if (status == DT_OK && !is_believable(taken)) { /* the host may have been held up */
        status = time_batch(stage, work, times, &taken, error);
    }
    if (status == DT_OK && !is_believable(taken)) {
        return dt_fail(error, DT_ERROR_DEVICE, "stop_timer gave %g s for calls that took %.2g s",
                       taken.seconds, taken.wall);
    }
    *seconds = fmax(taken.seconds, 1e-9); /* a rate must be finite */
    return status;
}
