#include "outcome.h"

#include "errors_json.h"
#include "fatal.h"
#include "json.h"

#include <stdlib.h>
#include <string.h>

const char *const case_status_names[CASE_STATUS_END] = {"passed", "declared", "failed", "known",
                                                        "skipped"};

/* So that the sum over all the cases that a file can hold does not overflow. */
#define MAX_COUNT (INT64_C(1) << 40)

static const field fields[] = {
    FIELD(outcome, reason, TEXT),
    FIELD(outcome, checked, NUMBER),
    FIELD(outcome, wrong, NUMBER),
    FIELD(outcome, skipped_calls, NUMBER),
    FIELD(outcome, unchecked, LIST),
    FIELD(outcome, choices, PAIRS),
    FIELD(outcome, departures, PAIRS),
    FIELD(outcome, open, PAIRS),
    FIELD(outcome, cause, TEXT),
    FIELD(outcome, also, LIST),
    FIELD(outcome, former_cause, TEXT),
    FIELD(outcome, former_also, LIST),
    FIELD(outcome, explanation, TEXT),
    FIELD(outcome, profile_line, TEXT),
    FIELD(outcome, reproduce, TEXT),
    FIELD(outcome, eval, TEXT),
    FIELD(outcome, mended, TRUTH),
    FIELD(outcome, worse, TEXT),
    FIELD(outcome, unpinned, TRUTH),
    FIELD(outcome, sampled, TRUTH),
    FIELD(outcome, machine_limit, TRUTH),
    FIELD(outcome, varies_with_threads, TRUTH),
    FIELD(outcome, dtypes, LIST),
    FIELD(outcome, block_error_ratio, RATIO),
    FIELD(outcome, call_error_ratio, RATIO),
    FIELD(outcome, layouts_unchecked, TRUTH),
    {0},
};

fault_class *outcome_add_class(outcome *result, const fault_class *fault) {
    result->classes = grow(result->classes, result->class_count, sizeof *result->classes);
    result->classes[result->class_count] = *fault;
    return &result->classes[result->class_count++];
}

fault_class *outcome_class(const outcome *result, const char *cause) {
    for (size_t i = 0; i < result->class_count; i++) {
        if (strcmp(result->classes[i].cause, cause) == 0) {
            return &result->classes[i];
        }
    }
    return NULL;
}

void outcome_fail(outcome *result, const char *cause, char *explanation) {
    fault_class *found = outcome_class(result, cause);
    if (!found) {
        found = outcome_add_class(result,
                                  &(fault_class){.cause = copy_text(cause), .counts_calls = true});
    }
    fault_class first = *found;
    memmove(result->classes + 1, result->classes, (size_t)(found - result->classes) * sizeof first);
    first.wrong += first.counts_calls;
    free(first.explanation);
    first.explanation = copy_text(explanation);
    result->classes[0] = first;

    result->status = CASE_FAILED;
    free(result->cause);
    free(result->explanation);
    free(result->former_cause);
    free(result->profile_line);
    words_free(&result->also);
    words_free(&result->former_also);
    result->cause = copy_text(first.cause);
    result->explanation = explanation;
    result->former_cause = result->profile_line = NULL;
}

void outcome_write(FILE *stream, const outcome *result) {
    fputs("{\"id\": ", stream);
    json_string(stream, result->id);
    json_number_field(stream, "index", result->index);
    json_text_field(stream, "status", case_status_names[result->status]);
    write_fields(stream, fields, result);
    errors_write(stream, result->errors);
    examples_write(stream, &result->examples);
    accumulations_write(stream, &result->accumulation);
    for (size_t i = 0; i < result->class_count; i++) {
        fputs(i ? ", " : ", \"classes\": [", stream);
        class_write(stream, &result->classes[i]);
    }
    fputs(result->class_count ? "]}" : "}", stream);
}

dt_status outcome_read(const node *map, outcome *result, dt_error *error) {
    *result = (outcome){.id = copy_text(node_text(map, "id")),
                        .index = node_number(node_get(map, "index"), -1)};
    const char *status = node_text(map, "status");
    while (status && result->status < CASE_STATUS_END &&
           strcmp(status, case_status_names[result->status]) != 0) {
        result->status++;
    }
    if (!result->id || result->index < 0 || !status || result->status == CASE_STATUS_END) {
        return fail_at(map, error, "a case needs an id, an index and a status");
    }
    read_fields(map, fields, result);
    result->errors = errors_read(map);
    examples_read(map, &result->examples);
    accumulations_read(map, &result->accumulation);
    bool too_many = result->checked > MAX_COUNT || result->skipped_calls > MAX_COUNT;
    const node *classes = node_get(map, "classes");
    for (size_t i = 0; i < node_count(classes, NODE_LIST); i++) {
        fault_class *fault = outcome_add_class(result, &(fault_class){0});
        class_read(classes->items[i], fault);
        too_many = too_many || fault->wrong > MAX_COUNT;
    }
    if (too_many) {
        return fail_at(map, error, "a count is past the limit of 2^40; write the file again");
    }
    if (outcome_is_wrong(result) && (!result->cause || !result->explanation)) {
        return fail_at(map, error, "a failed case needs a cause and an explanation");
    }
    return DT_OK;
}

void outcome_free(outcome *result) {
    free(result->id);
    free_fields(fields, result);
    examples_free(&result->examples);
    accumulations_free(&result->accumulation);
    for (size_t i = 0; i < result->class_count; i++) {
        class_free(&result->classes[i]);
    }
    free(result->classes);
    free(result->errors);
    *result = (outcome){0};
}
