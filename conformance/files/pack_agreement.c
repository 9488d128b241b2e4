#include "pack_agreement.h"

#include "compare.h"
#include "fatal.h"
#include "pack_calls.h"

#include <dtcheck/compute.h>
#include <stdlib.h>
#include <string.h>

static bool has_nonzero_input(const test_call *call) {
    const dt_view *first = &call->args.in[0];
    for (size_t i = 0, size = bytes_of(first); i < size; i++) {
        if (((const char *)first->data)[i]) {
            return true;
        }
    }
    return false;
}

static bool agrees_with_reference(test_call *call) {
    dt_error error;
    if (call->expected[0].dtype == DT_NO_DTYPE) {
        return true;
    }
    if (allocate_outputs(call, &error) != DT_OK) {
        fatal(OUT_OF_MEMORY);
    }
    const rule_config config = {0};
    call->status = dt_compute(&call->args, NULL, &error);
    if (call->status == DT_ERROR_MEMORY) {
        fatal(OUT_OF_MEMORY);
    }
    return values_pass(call, &config, NULL, NULL);
}

/* Most operations give zeros for zeros, so agreement alone would pass a file that was zeroed. */
dt_status compare_case_with_reference(const pack *opened, const char *id, dt_error *error) {
    call_list list = {0};
    dt_status status = load_calls(&list, opened, id, error);
    bool agrees = true, has_inputs = list.count == 0;
    for (size_t i = 0; status == DT_OK && agrees && i < list.count; i++) {
        has_inputs = has_inputs || has_nonzero_input(list.items[i]);
        agrees = agrees_with_reference(list.items[i]);
    }
    call_list_free(&list);
    if (status == DT_OK && !(agrees && has_inputs)) {
        char *cause = format(agrees ? "the inputs of %s are all zeros"
                                    : "the reference disagrees with it on %s",
                             id);
        status = pack_damaged(&opened->arrays, cause, error);
        free(cause);
    }
    return status;
}

dt_status pack_compare_with_reference(const pack *opened, const words *ids, dt_error *error) {
    dt_status status = DT_OK;
    for (size_t i = 0; i < ids->count && status == DT_OK; i++) {
        const char *id = ids->items[i];
        size_t stem = (size_t)(strrchr(id, '/') - id) + 1;
        if (i == 0 || strncmp(id, ids->items[i - 1], stem) != 0) {
            char *values = format("%.*svalues", (int)stem, id);
            status = compare_case_with_reference(opened, values, error);
            free(values);
        }
        if (status == DT_OK && ends_with(id, "/layout")) {
            status = compare_case_with_reference(opened, id, error);
        }
    }
    return status;
}
