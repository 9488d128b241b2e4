#include "watched_backend.h"

#include "channel.h"
#include "device_memory.h"
#include "fatal.h"
#include "own_results.h"

#include <dtcheck/compute.h>
#include <dtcheck/describe.h>
#include <sys/mman.h>

/* More than any call but a huge one can need. */
enum { AMPLE_MEMORY = 512 << 20 };

/* What a crash most often turns on: the kind of view or, in a dense call, the length. */
typedef struct call_kind {
    unsigned views;
    int64_t count;
} call_kind;

static const dt_backend *inner;
static dt_backend watched;

static struct {
    worker_request request;
    int64_t calls;
    call_kind omitted_kinds[MAX_OMISSIONS];
    int kind_count;
} current;

void require_spare_memory(size_t bytes) {
    void *spare = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (spare == MAP_FAILED) {
        fatal(OUT_OF_MEMORY);
    }
    munmap(spare, bytes);
}

static void enter(int64_t call) {
    shared_state->call = call;
    shared_state->in_backend = true;
}

static dt_status leave(dt_status status) {
    exit_if_forked();
    shared_state->in_backend = false;
    shared_state->call = NO_CALL;
    shared_state->device_failed |= status == DT_ERROR_DEVICE;
    /* A huge case is skipped for lack of memory, and the run goes on. */
    if (status != DT_OK && status != DT_UNSUPPORTED && !ends_with(current.request.id, "/huge")) {
        require_spare_memory(status == DT_ERROR_MEMORY ? AMPLE_MEMORY : LITTLE_MEMORY);
    }
    return status;
}

static call_kind kind_of(const dt_call *call) {
    unsigned views = describe_given_views(inner, call);
    return (call_kind){views, views ? 0 : dt_view_count(&call->in[0])};
}

/* A view is similar if it has all the features of one that crashed. A dense call is if its length
 * is the same, or if two lengths have crashed. */
static bool is_similar_to_omitted(call_kind kind) {
    int dense = 0;
    for (int i = 0; i < current.kind_count; i++) {
        call_kind omitted = current.omitted_kinds[i];
        dense += !omitted.views;
        if (omitted.views ? (kind.views & omitted.views) == omitted.views
                          : !kind.views && (kind.count == omitted.count || dense > 1)) {
            return true;
        }
    }
    return false;
}

/* Numbers a call, and enters it unless it is left out. `to_run` is NULL for a mere question. */
static bool begin_call(const dt_call *to_run, dt_error *error) {
    const worker_request *request = &current.request;
    int64_t number = current.calls++;
    bool omitted = to_run && current.kind_count && is_similar_to_omitted(kind_of(to_run));
    for (int i = 0; i < request->omission_count; i++) {
        if (number == request->omitted[i] && to_run && i > 0) {
            current.omitted_kinds[current.kind_count++] = kind_of(to_run);
        }
        omitted = omitted || number == request->omitted[i] ||
                  (i == MAX_OMISSIONS - 1 && number > request->omitted[i]);
    }
    if (omitted) {
        dt_fail(error, DT_UNSUPPORTED, OMITTED_CALL);
    } else {
        enter(number);
    }
    return !omitted;
}

/* The call as the backend gets it, which may be in `room`; NULL if it cannot be described. */
static const dt_call *with_descriptions(const dt_call *call, dt_call *room, dt_error *error) {
    if (!dt_next_dtype(DT_DTYPE_END - 1)) {
        return call;
    }
    *room = dt_call_copy(call);
    /* The library has no row for the user's own function, so one with four inputs stands in. */
    room->op = call->op == DT_OP_OWN ? DT_OP_LAYER_NORM : call->op;
    dt_status status = dt_attach_descriptions(room, error);
    room->op = call->op;
    return status == DT_OK ? room : NULL;
}

static dt_status supports(const dt_call *call, dt_error *error) {
    dt_call room;
    call = with_descriptions(call, &room, error);
    return call && begin_call(NULL, error) ? leave(inner->supports(call, error)) : DT_UNSUPPORTED;
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    dt_call room;
    call = with_descriptions(call, &room, error);
    return call && begin_call(NULL, error) ? leave(inner->result_dtype(call, result, error))
                                           : DT_UNSUPPORTED;
}

static dt_status run(const dt_call *call, dt_error *error) {
    dt_call room;
    call = with_descriptions(call, &room, error);
    dt_status status =
        call && begin_call(call, error) ? leave(inner->run(call, error)) : DT_UNSUPPORTED;
    shared_state->gave_results |= status == DT_OK;
    return status;
}

/* It waits for the last call, whose crash may show only here. */
static dt_status synchronise(dt_error *error) {
    enter(current.calls - 1);
    return leave(inner->synchronise(error));
}

static const char *device(void) {
    enter(NO_CALL);
    const char *name = inner->device();
    leave(DT_OK);
    return name;
}

static void set_threads(int32_t count) {
    enter(NO_CALL);
    inner->set_threads(count);
    leave(DT_OK);
}

static dt_status allocate_on_device(uint64_t bytes, void **memory, dt_error *error) {
    enter(NO_CALL);
    return leave(inner->allocate(bytes, memory, error));
}

static void release(void *memory) {
    enter(NO_CALL);
    inner->release(memory);
    leave(DT_OK);
}

static dt_status upload(void *to, const void *from, uint64_t bytes, dt_error *error) {
    enter(NO_CALL);
    return leave(inner->upload(to, from, bytes, error));
}

static dt_status download(void *to, const void *from, uint64_t bytes, dt_error *error) {
    enter(NO_CALL);
    return leave(inner->download(to, from, bytes, error));
}

static dt_status upload_at(void *to, uint64_t offset, const void *from, uint64_t bytes,
                           dt_error *error) {
    enter(NO_CALL);
    return leave(inner->upload_at(to, offset, from, bytes, error));
}

static dt_status download_at(void *to, void *from, uint64_t offset, uint64_t bytes,
                             dt_error *error) {
    enter(NO_CALL);
    return leave(inner->download_at(to, from, offset, bytes, error));
}

static dt_status copy(void *to, const void *from, uint64_t bytes, dt_error *error) {
    enter(NO_CALL);
    return leave(inner->copy(to, from, bytes, error));
}

/* Its failure is no fault. */
static dt_status pin(void *host, uint64_t bytes, dt_error *error) {
    enter(NO_CALL);
    dt_status status = inner->pin(host, bytes, error);
    leave(DT_OK);
    return status;
}

static void unpin(void *host) {
    enter(NO_CALL);
    inner->unpin(host);
    leave(DT_OK);
}

const dt_backend *watch_backend(const dt_backend *backend) {
    inner = backend;
    watched = *backend;
    watched.supports = supports;
    watched.run = run;
    watched.result_dtype = backend->result_dtype ? result_dtype : NULL;
    watched.device = backend->device ? device : NULL;
    watched.set_threads = backend->set_threads ? set_threads : NULL;
    if (backend->allocate) {
        watched.allocate = allocate_on_device;
        watched.release = release;
        watched.upload = backend->upload ? upload : NULL;
        watched.download = backend->download ? download : NULL;
        watched.upload_at = backend->upload_at ? upload_at : NULL;
        watched.download_at = backend->download_at ? download_at : NULL;
        watched.synchronise = synchronise;
        watched.copy = backend->copy ? copy : NULL;
        watched.pin = backend->pin ? pin : NULL;
        watched.unpin = backend->unpin ? unpin : NULL;
    }
    return &watched;
}

static dt_status reference_supports(const dt_call *call, dt_error *error) {
    (void)call;
    (void)error;
    return DT_OK;
}

static dt_status reference_run(const dt_call *call, dt_error *error) {
    return compute_call(call, NULL, error);
}

const dt_backend *backend_for(const worker_request *request) {
    static const dt_backend reference = {.supports = reference_supports, .run = reference_run};
    current.request = *request;
    current.calls = 0;
    current.kind_count = 0;
    shared_state->gave_results = shared_state->has_probed = false;
    return request->use_reference ? &reference : &watched;
}
