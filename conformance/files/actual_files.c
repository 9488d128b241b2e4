#include "actual_files.h"

#include "call_text.h"
#include "export.h"
#include "fatal.h"
#include "outcome.h"
#include "result_dtype.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Frees the path and returns NULL if nothing is there. A broken link is something. */
static char *if_present(char *path) {
    struct stat status;
    if (lstat(path, &status) == 0) {
        return path;
    }
    free(path);
    return NULL;
}

static char *find_actual(const char *stem, int output, const char *suffix) {
    return if_present(format("%s.out%d.actual.%s", stem, output, suffix));
}

static char *find_any_actual(const char *stem) {
    char *path = NULL;
    for (int i = 0; i < 2 * DT_MAX_OUTPUTS && !path; i++) {
        path = find_actual(stem, i / 2, i % 2 ? "hex" : "npy");
    }
    return path;
}

static char *find_declined(const char *stem) {
    return if_present(format("%s.declined", stem));
}

bool has_actual_file(const char *stem) {
    char *path = find_any_actual(stem);
    path = path ? path : find_declined(stem);
    bool found = path;
    free(path);
    return found;
}

/* One output of a call that is being read. */
typedef struct wanted_output {
    const test_call *call;
    const rule_config *config;
    dt_view view; /* with the dtype that bits are taken to have, if there is one */
    bool tests_dtype;
} wanted_output;

/* If the call may not give that dtype, `*required` is the one that it may, if any. */
static bool may_give(const test_call *call, dt_dtype dtype, rule_config config,
                     dt_dtype *required) {
    test_call tried = *call;
    tried.args.out[0].dtype = dtype;
    resolve_dtype_choice(&tried, &config);
    return op_promotes(call->args.op) && dtype_passes(&tried, &config, required);
}

/* That of the reference, unless the profile declares another. */
static dt_dtype dtype_of_bits(const test_call *call, int output, const rule_config *config) {
    dt_dtype dtype = call->expected[output].dtype, required = DT_NO_DTYPE;
    return may_give(call, dtype, *config, &required) || required == DT_NO_DTYPE ? dtype : required;
}

static dt_status check_shape(const char *path, const npy_array *array, const dt_view *view,
                             dt_error *error) {
    bool is_flat = array->rank == 1 && array->count == dt_view_count(view);
    if (is_flat || (array->rank == view->rank &&
                    memcmp(array->shape, view->shape, sizeof(int64_t) * (size_t)view->rank) == 0)) {
        return DT_OK;
    }
    dt_view given = dt_dense_view(NULL, view->dtype, array->rank, array->shape);
    return dt_fail(error, DT_ERROR_VALUE,
                   "%s has the shape %s, and the output has %s; save it in that shape, or flat",
                   path, strchr(describe_operand(&given).text, '['),
                   strchr(describe_operand(view).text, '['));
}

static dt_status refuse_dtype(const char *path, const npy_array *array, dt_dtype wanted,
                              dt_error *error) {
    dt_dtype named = npy_dtype(array);
    bool are_integers = array->kind == 'i' || array->kind == 'u';
    char *held =
        named == DT_NO_DTYPE
            ? format("elements of the dtype %c%d", array->kind, array->size)
            : format("%s%s", dt_format_of(named)->numpy_name, are_integers ? "" : " values");
    char *way_out = numpy_has(wanted) ? format("save it as %s", dt_format_of(wanted)->numpy_name)
                    : are_integers
                        ? format("save its bits with .astype(numpy.uint%d)", 8 * dt_size(wanted))
                        : format("save the bits of each %s element, as uint%d, and not its value "
                                 "in another dtype",
                                 dt_name(wanted), 8 * dt_size(wanted));
    dt_fail(error, DT_ERROR_VALUE, "%s holds %s, and the output is %s; %s", path, held,
            dt_name(wanted), way_out);
    free(held);
    free(way_out);
    return DT_ERROR_VALUE;
}

static bool holds_bits(const npy_array *array, const wanted_output *wanted) {
    dt_dtype dtype = wanted->view.dtype;
    if (array->size != dt_size(dtype)) {
        return false;
    }
    if (array->kind == 'i' || array->kind == 'u') {
        return !(wanted->tests_dtype && numpy_has(dtype) && dt_is(dtype, DT_INTEGERS));
    }
    return array->kind == 'V' && !numpy_has(dtype);
}

/* In int8, the i4 of -3 is 0xfd as a value and 0x0d as bits. */
static void drop_sign_extension(const npy_array *array, dt_dtype dtype) {
    int bits = dt_format_of(dtype)->bits;
    if (array->kind != 'i' || bits >= 8 || !dt_is(dtype, DT_KIND_SIGNED)) {
        return;
    }
    const int codes = 1 << bits;
    for (uint8_t *each = array->data; each < (uint8_t *)array->data + array->count; each++) {
        *each = *each >= 256 - codes / 2 ? (uint8_t)(*each % codes) : *each;
    }
}

static dt_status read_npy(actual_output *read, const wanted_output *wanted, dt_error *error) {
    npy_array array;
    dt_status status = npy_load(&array, read->path, error);
    read->elements.data = array.data;
    status = status == DT_OK ? check_shape(read->path, &array, &wanted->view, error) : status;
    if (status != DT_OK) {
        return status;
    }
    dt_dtype named = npy_dtype(&array), required;
    if (named != wanted->view.dtype && holds_bits(&array, wanted)) {
        read->dtype = wanted->view.dtype;
        drop_sign_extension(&array, read->dtype);
        return DT_OK;
    }
    /* Where the dtype is what is tested, a wrong one is the judge's to name. */
    bool is_judged = named == wanted->view.dtype || wanted->tests_dtype ||
                     may_give(wanted->call, named, *wanted->config, &required);
    if (wanted->view.dtype != DT_NO_DTYPE && (named == DT_NO_DTYPE || !is_judged)) {
        return refuse_dtype(read->path, &array, wanted->view.dtype, error);
    }
    read->dtype = named;
    read->names_dtype = named != DT_NO_DTYPE;
    return DT_OK;
}

static dt_status read_hex(actual_output *read, const wanted_output *wanted, dt_error *error) {
    read->dtype = wanted->view.dtype;
    return read->dtype == DT_NO_DTYPE ? DT_OK
                                      : hex_load(&read->elements, read->path, read->dtype,
                                                 dt_view_count(&wanted->view), error);
}

static void output_free(actual_output *output) {
    free(output->path);
    free(output->elements.data);
    free(output->elements.unwritten);
}

/* One of them may be left from an earlier run. Takes ownership of `path`. */
static dt_status compare_with_hex(const actual_output *npy, char *path, wanted_output wanted,
                                  dt_error *error) {
    actual_output hex = {.path = path};
    wanted.view.dtype = npy->dtype;
    dt_status status = read_hex(&hex, &wanted, error);
    const int64_t count = hex.elements.data ? dt_view_count(&wanted.view) : 0;
    for (int64_t i = 0; status == DT_OK && i < count; i++) {
        if ((hex.elements.unwritten && hex.elements.unwritten[i]) ||
            memcmp(element_at(npy->elements.data, npy->dtype, i),
                   element_at(hex.elements.data, npy->dtype, i),
                   (size_t)dt_size(npy->dtype)) != 0) {
            status =
                dt_fail(error, DT_ERROR_VALUE,
                        "%s and %s differ at element %" PRId64 "; remove the one that is stale",
                        npy->path, strrchr(path, '/') + 1, i);
        }
    }
    output_free(&hex);
    return status;
}

/* Returns the cause of a failure, or NULL. */
static const char *read_output(actual_output *read, const char *stem, int output,
                               const wanted_output *wanted, dt_error *error) {
    char *npy = find_actual(stem, output, "npy"), *hex = find_actual(stem, output, "hex");
    read->path = npy ? npy : hex;
    if (!read->path) {
        dt_fail(error, DT_ERROR_VALUE,
                "%s.out%d.actual.hex or .npy is missing; write it, or select just the cases that "
                "the design has",
                stem, output);
        return wanted->view.dtype == DT_NO_DTYPE ? NULL : MISSING_FILE;
    }
    dt_status status = (npy ? read_npy : read_hex)(read, wanted, error);
    if (npy && hex && status == DT_OK) {
        status = compare_with_hex(read, hex, *wanted, error);
    } else if (npy) {
        free(hex);
    }
    return status == DT_OK ? NULL : BAD_FILE;
}

/* The first line of the file is the reason. Returns the cause of a failure, or NULL. */
static const char *decline(test_call *call, const char *stem, const char *path, dt_error *error) {
    char *actual = find_any_actual(stem);
    size_t size;
    char *text = actual ? NULL : read_array_file(path, &size, error);
    if (actual) {
        dt_fail(error, DT_ERROR_VALUE, "%s is beside %s; remove the one that is stale", path,
                strrchr(actual, '/') + 1);
    } else if (text) {
        enum { LONGEST_REASON = 200 };
        size_t length = strcspn(text, "\r\n");
        call->status = DT_UNSUPPORTED;
        call->message =
            length ? format("%.*s", length < LONGEST_REASON ? (int)length : LONGEST_REASON, text)
                   : copy_text("its .declined file gives no reason");
    }
    free(actual);
    free(text);
    return call->status == DT_UNSUPPORTED ? NULL : BAD_FILE;
}

static void give_outputs(test_call *call, const actual_files *files) {
    for (int i = 0; i < operation_of(call)->outputs; i++) {
        call->args.out[i].dtype = files->outputs[i].dtype;
    }
    if (allocate_outputs(call, NULL) != DT_OK) {
        fatal(OUT_OF_MEMORY);
    }
    for (int i = 0; i < DT_MAX_OUTPUTS && files->outputs[i].elements.data; i++) {
        const dt_view *out = &call->args.out[i];
        memcpy(out->data, files->outputs[i].elements.data, bytes_of(out));
    }
}

actual_files read_actual_files(test_call *call, const char *stem, const rule_config *config,
                               bool tests_dtype) {
    actual_files files = {0};
    dt_error error;
    char *declined = find_declined(stem);
    const char *cause = declined ? decline(call, stem, declined, &error) : NULL;
    for (int i = 0; !declined && !cause && i < operation_of(call)->outputs; i++) {
        wanted_output wanted = {call, config, call->args.out[i], tests_dtype};
        /* Nothing in the export asks for the output of a call that the reference refuses. */
        bool is_asked_for = call->expected[i].dtype != DT_NO_DTYPE || has_actual_file(stem);
        wanted.view.dtype = is_asked_for ? dtype_of_bits(call, i, config) : DT_NO_DTYPE;
        cause = read_output(&files.outputs[i], stem, i, &wanted, &error);
        files.has_no_result =
            files.has_no_result || (!cause && files.outputs[i].dtype == DT_NO_DTYPE);
    }
    call->from_file = true;
    if (cause) {
        call->status = DT_ERROR_VALUE;
        call->violation = cause;
        call->message = format("%s.", error.message);
    } else if (!declined && !files.has_no_result) {
        give_outputs(call, &files);
    }
    free(declined);
    return files;
}

void actual_files_free(actual_files *files) {
    for (int i = 0; i < DT_MAX_OUTPUTS; i++) {
        output_free(&files->outputs[i]);
    }
}
