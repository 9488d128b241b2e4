/* Calls whose operands lie between canary bytes and guard pages. */
#include "execute.h"

#include "backend_query.h"
#include "dense_copy.h"
#include "dense_operands.h"
#include "device_memory.h"
#include "fatal.h"
#include "fp_mode.h"
#include "provenance.h"
#include "views.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

/* Canary bytes on each side that no guard page covers. A multiple of the widest vector. */
enum { MARGIN = 256 };

/* The part of a buffer that a call uses. */
typedef struct region {
    size_t start;
    size_t size;
} region;

typedef struct placed_call {
    dt_call args; /* views into the buffers' host memory */
    region regions[OPERAND_SLOTS];
} placed_call;

void executor_free(executor *exec) {
    for (int i = 0; i < OPERAND_SLOTS; i++) {
        guarded_free(&exec->buffers[i], exec->backend);
    }
}

static dt_status place_operand(executor *exec, placed_call *placed, int slot, unsigned placement,
                               dt_error *error) {
    dt_view *view = view_in_slot(&placed->args, slot);
    placement &= wants_dense(exec->backend) ? PLACE_DENSELY : ~0U;
    *view =
        wants_dense(exec->backend) ? with_dense_strides(*view) : with_placement(view, placement);
    dt_span span = dt_view_span(view);
    size_t bytes = (size_t)(span.end - span.first), size = (size_t)dt_size(view->dtype);
    size_t before = placement & PLACE_AT_START ? 0 : MARGIN;
    size_t after = placement & PLACE_AT_END ? 0 : MARGIN;
    before += placement & PLACE_OFFSET ? size * (size_t)(1 + slot % 3) : 0;
    if (wants_dense(exec->backend) && (placement & PLACE_AT_END)) {
        size_t alignment = exec->backend->allocate ? DEVICE_ALIGNMENT : HOST_ALIGNMENT;
        after = (alignment - bytes % alignment) % alignment;
    }

    guarded_buffer *buffer = &exec->buffers[slot];
    region used = {0, before + bytes + after};
    dt_status status = guarded_reserve(buffer, used.size, exec->backend, error);
    if (status == DT_OK) {
        used.start = placement & PLACE_AT_END ? buffer->capacity - used.size : 0;
        memset(buffer->host + used.start, POISON, used.size);
        view->data = buffer->host + used.start + before - span.first;
        placed->regions[slot] = used;
    }
    return status;
}

static dt_status place_dense_input(executor *exec, const test_call *call, placed_call *placed,
                                   int input, dt_error *error) {
    dt_view source = broadcast_input(&call->args, input);
    placed->args.in[input] = source;
    dt_status status = place_operand(exec, placed, input, call->place_in[input], error);
    if (status == DT_OK) {
        gather(&source, placed->args.in[input].data);
    }
    return status;
}

static dt_status place_operands(executor *exec, const test_call *call, placed_call *placed,
                                dt_error *error) {
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < operation_of(call)->outputs; i++) {
        bool dense = call->place_out & (i ? PLACE_FIRST_OUTPUT : PLACE_SECOND_OUTPUT);
        status = place_operand(exec, placed, DT_MAX_INPUTS + i, dense ? 0 : call->place_out, error);
    }
    const dt_view *out = &placed->args.out[0];
    for (int i = 0; status == DT_OK && i < operation_of(call)->inputs; i++) {
        dt_view *view = &placed->args.in[i];
        unsigned placement = call->place_in[i];
        if (wants_dense(exec->backend)) {
            status = place_dense_input(exec, call, placed, i, error);
            continue;
        }
        if ((placement & PLACE_SHARED) && view->dtype == out->dtype) {
            *view = with_placement(view, placement);
            view->data = (char *)out->data + dt_view_span(out).first - dt_view_span(view).first;
        } else if ((status = place_operand(exec, placed, i, placement, error)) != DT_OK) {
            break;
        }
        scatter(view, call->args.in[i].data);
        if ((placement & PLACE_EXPANDED) && !view->flags) {
            *view = expanded(view, out);
        }
    }
    return status;
}

static dt_status run_on_device(executor *exec, const placed_call *placed, dt_error *error) {
    dt_call args = placed->args;
    dt_status status = DT_OK;
    for (int slot = 0; status == DT_OK && slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(&args, slot);
        region used = placed->regions[slot];
        const guarded_buffer *buffer = &exec->buffers[used.size ? slot : DT_MAX_INPUTS];
        if (slot_is_used(&args, slot) && !view->flags) {
            point_at_block(exec->backend, &args, slot, buffer->device,
                           (uint64_t)((char *)view->data - buffer->host));
        }
        if (used.size) {
            status = upload_to(exec->backend, buffer->device, used.start, buffer->host + used.start,
                               used.size, error);
        }
    }
    status = status == DT_OK ? run_and_wait(exec, &args, error) : status;
    for (int slot = 0; status == DT_OK && slot < OPERAND_SLOTS; slot++) {
        const guarded_buffer *buffer = &exec->buffers[slot];
        region used = placed->regions[slot];
        if (used.size && !view_in_slot(&args, slot)->flags) {
            status = download_from(exec->backend, buffer->host + used.start, buffer->device,
                                   used.start, used.size, error);
        }
    }
    return status;
}

static void record_violation(test_call *call, const char *cause, char *message) {
    call->violation = cause;
    free(call->message);
    call->message = message;
}

/* Collects the outputs, and checks that no other byte has changed. */
static void collect_outputs(executor *exec, placed_call *placed, test_call *call) {
    for (int slot = OPERAND_SLOTS - 1; slot >= 0; slot--) {
        const guarded_buffer *buffer = &exec->buffers[slot];
        region used = placed->regions[slot];
        bool output = slot >= DT_MAX_INPUTS;
        if (!used.size) {
            continue;
        }
        if (output) {
            dt_view view = *view_in_slot(&placed->args, slot),
                    *result = view_in_slot(&call->args, slot);
            gather(&view, result->data);
            view.data = buffer->shadow + ((char *)view.data - buffer->host);
            scatter(&view, result->data);
        }
        if (memcmp(buffer->host + used.start, buffer->shadow + used.start, used.size) != 0) {
            record_violation(call, output ? "stray_write" : "input_changed",
                             output ? format("It wrote outside the elements of its output.")
                                    : format("It wrote to the memory of input %d.", slot));
        }
    }
}

static void execute(executor *exec, test_call *call) {
    placed_call placed = {.args = call->args};
    dt_error error;
    call->status = place_operands(exec, call, &placed, &error);
    if (call->status != DT_OK) {
        call->message = copy_text(error.message);
        return;
    }
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        const guarded_buffer *buffer = &exec->buffers[slot];
        region used = placed.regions[slot];
        if (used.size) {
            memcpy(buffer->shadow + used.start, buffer->host + used.start, used.size);
        }
    }
    if (allocate_outputs(call, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    call->views = wants_dense(exec->backend) ? 0 : describe_views(&placed.args);
    exec->made_dense |=
        wants_dense(exec->backend) && (has_layout(call) || needs_dense_copy(&call->args));
    if (call->views & (VIEW_IN_PLACE | VIEW_OVERLAP)) {
        call->initial = reallocate(NULL, bytes_of(&call->args.out[0]), 1);
        gather(&placed.args.out[0], call->initial);
    }
    call->status = exec->backend->allocate ? run_on_device(exec, &placed, &error)
                                           : run_and_wait(exec, &placed.args, &error);
    const char *change = restore_fp_mode();
    if (call->status != DT_OK) {
        record_error(call, call->status, &error);
    }
    if (change) {
        record_violation(call, "fp_mode", format("It returned with %s.", change));
    }
    collect_outputs(exec, &placed, call);
}

/* Matrix units read `b` along K, so a kernel may take it only in column-major order. */
static void retry_column_major(executor *exec, test_call *call) {
    const unsigned views = call->views, placement = call->place_in[1];
    const bool reads_along_k =
        call->args.op == DT_OP_SCALED_MATMUL || call->args.op == DT_OP_BLOCK_MATMUL;
    if (!reads_along_k || call->status != DT_UNSUPPORTED || call->violation ||
        (views & VIEW_STRIDED) || wants_dense(exec->backend)) {
        return;
    }
    free(call->args.out[0].data);
    free(call->recomputed[0]);
    free(call->message);
    call->args.out[0].data = call->recomputed[0] = call->message = NULL;
    call->place_in[1] |= PLACE_TRANSPOSED;
    execute(exec, call);
    call->place_in[1] = placement;
    call->views = call->status == DT_UNSUPPORTED ? views : call->views;
}

static void use_threads(executor *exec, int count) {
    if (count != exec->threads && exec->backend->set_threads) {
        exec->backend->set_threads(count);
    }
    exec->threads = count;
}

void set_usual_threads(executor *exec, int count) {
    const char *variable = getenv("OMP_NUM_THREADS");
    long limit = variable ? strtol(variable, NULL, 10) : 0;
    int cores = count_cores();
    exec->usual_threads = count ? count : limit > 0 && limit < cores ? (int)limit : cores;
    use_threads(exec, exec->usual_threads);
}

void execute_calls(executor *exec, const call_list *list) {
    const test_call *asked = NULL;
    dt_status answer = DT_OK;
    dt_error error;
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        announce_call(exec, &call->args, call->expected);
        if (asked && same_query(&asked->args, &call->args)) {
            call->args.out[0].dtype = asked->args.out[0].dtype;
        } else {
            answer = ask_backend(exec->backend, &call->args, &error);
            asked = call;
        }
        if (answer == DT_OK) {
            use_threads(exec, call->threads ? call->threads : exec->usual_threads);
            execute(exec, call);
            retry_column_major(exec, call);
        } else {
            record_error(call, answer, &error);
            call->refused = answer == DT_ERROR_DTYPE;
        }
    }
    announce_call(exec, NULL, NULL);
    use_threads(exec, exec->usual_threads);
}
