#include "call_file.h"

#include "json.h"
#include "test_call.h"

#include <dtcheck/block.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* No call is begun past these totals, so the first one of a run always fits. */
enum { BUDGET_FOR_PASSED = 32 << 20, BUDGET_FOR_FAULTY = 128 << 20 };

static struct budget { _Atomic int64_t judged, running; } * used;

static _Atomic int64_t *total_of(const call_file *file) {
    return file->is_running ? &used->running : &used->judged;
}

bool open_call_budget(const char *folder) {
    char *path = format("%s/budget", folder);
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    free(path);
    if (descriptor < 0) {
        return false;
    }
    void *shared = ftruncate(descriptor, sizeof *used) == 0
                       ? mmap(NULL, sizeof *used, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                       : MAP_FAILED;
    close(descriptor);
    used = shared == MAP_FAILED ? NULL : shared;
    return used;
}

bool call_file_has_room(const call_file *file, bool is_faulty) {
    return file->stream || *total_of(file) < (is_faulty ? BUDGET_FOR_FAULTY : BUDGET_FOR_PASSED);
}

static void describe_array(FILE *stream, const char *role, const dt_view *view, bool is_first) {
    fprintf(stream, "%s{\"role\": \"%s\", \"shape\": [", is_first ? "" : ", ", role);
    for (int axis = 0; axis < view->rank; axis++) {
        fprintf(stream, "%s%" PRId64, axis ? ", " : "", view->shape[axis]);
    }
    fputc(']', stream);
    bool is_written = view->dtype != DT_NO_DTYPE && (view->data || dt_view_count(view) == 0);
    if (is_written) {
        json_text_field(stream, "dtype", dt_name(view->dtype));
        json_number_field(stream, "bytes", (int64_t)bytes_of(view));
    }
    json_truth_field(stream, "scalar", view->flags & DT_HOST_SCALAR);
    fputc('}', stream);
}

static void describe_parameters(FILE *stream, const dt_call *call) {
    if (call->dtype != DT_NO_DTYPE) {
        json_text_field(stream, "dtype", dt_name(call->dtype));
    }
    if (call->axis != DT_NO_AXIS) {
        json_number_field(stream, "axis", call->axis);
    }
    if (call->block_format) {
        json_text_field(stream, "format", dt_block_of(call->block_format)->name);
    }
    json_number_field(stream, "block_size", call->block_size);
    json_number_field(stream, "count", call->count);
    json_number_field(stream, "bit_count", call->bit_count);
    json_truth_field(stream, "symmetric", call->symmetric);
}

static void write_call(FILE *stream, const judged_call *call) {
    enum { MOST_ARRAYS = DT_MAX_INPUTS + 3 * DT_MAX_OUTPUTS };
    static const char *const output_roles[] = {"expected", "actual", "wrong"};
    const dt_operation *operation = dt_operation_of(call->args.op);
    dt_view arrays[MOST_ARRAYS];
    int count = 0;
    for (int i = 0; i < operation->inputs; i++) {
        arrays[count++] = call->args.in[i];
    }
    for (int i = 0; i < operation->outputs; i++) {
        const dt_view *out = &call->args.out[i];
        arrays[count++] = call->expected[i];
        arrays[count++] = *out;
        arrays[count++] = dt_dense_view(call->wrong[i], DT_BOOL, out->rank, out->shape);
    }
    fprintf(stream, "{\"op\": \"%s\"", operation->name);
    json_truth_field(stream, "per_element", is_per_element(call->args.op));
    json_truth_field(stream, "faulty", call->is_faulty);
    json_truth_field(stream, "excerpt", call->is_excerpt);
    describe_parameters(stream, &call->args);
    fputs(", \"arrays\": [", stream);
    for (int i = 0; i < count; i++) {
        const char *role =
            i < operation->inputs ? "input" : output_roles[(i - operation->inputs) % 3];
        describe_array(stream, role, &arrays[i], i == 0);
    }
    fputs("]}\n", stream);
    for (int i = 0; i < count; i++) {
        if (arrays[i].data && arrays[i].dtype != DT_NO_DTYPE) {
            fwrite(arrays[i].data, 1, bytes_of(&arrays[i]), stream);
        }
    }
}

void call_file_write(call_file *file, const judged_call *call) {
    if (!file->stream && call_file_has_room(file, call->is_faulty)) {
        file->stream = fopen(file->path, "we");
    }
    if (!file->stream) {
        return;
    }
    fseek(file->stream, 0, SEEK_SET);
    write_call(file->stream, call);
    file->has_call = fflush(file->stream) == 0 && !ferror(file->stream);
    int64_t growth = ftell(file->stream) - file->bytes;
    if (growth > 0) {
        *total_of(file) += growth;
        file->bytes += growth;
    }
}

void call_file_clear(call_file *file) {
    if (file->has_call && fseek(file->stream, 0, SEEK_SET) == 0) {
        fputc('\n', file->stream);
        fflush(file->stream);
    }
    file->has_call = false;
}

void call_file_close(call_file *file) {
    if (file->stream) {
        fclose(file->stream);
        if (!file->has_call) {
            unlink(file->path);
            *total_of(file) -= file->bytes;
        }
    }
    free(file->path);
    *file = (call_file){0};
}
