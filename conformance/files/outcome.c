#include "outcome.h"

#include "json.h"

#include <stdlib.h>
#include <string.h>

const char *const case_status_names[CASE_STATUS_END] = {"passed", "declared", "failed", "known",
                                                        "skipped"};

/* So that the sum over all the cases that a file can hold does not overflow. */
#define MAX_COUNT (INT64_C(1) << 40)

typedef enum field_type { TEXT, NUMBER, TRUTH, LIST, PAIRS } field_type;

/* The fields that are left out when they are empty. */
#define FIELD(name, type)                                                                          \
    { #name, type, offsetof(outcome, name) }
static const struct field {
    const char *name;
    field_type type;
    size_t offset;
} fields[] = {
    FIELD(reason, TEXT),         FIELD(checked, NUMBER),
    FIELD(wrong, NUMBER),        FIELD(skipped_calls, NUMBER),
    FIELD(unchecked, LIST),      FIELD(choices, PAIRS),
    FIELD(departures, PAIRS),    FIELD(open, PAIRS),
    FIELD(cause, TEXT),          FIELD(also, LIST),
    FIELD(explanation, TEXT),    FIELD(profile_line, TEXT),
    FIELD(reproduce, TEXT),      FIELD(eval, TEXT),
    FIELD(mended, TRUTH),        FIELD(sampled, TRUTH),
    FIELD(machine_limit, TRUTH), FIELD(varies_with_threads, TRUTH),
    FIELD(dtypes, LIST),
};
enum { FIELD_COUNT = sizeof fields / sizeof *fields };

void outcome_fail(outcome *result, const char *cause, char *explanation) {
    result->status = CASE_FAILED;
    free(result->cause);
    free(result->explanation);
    result->cause = copy_text(cause);
    result->explanation = explanation;
}

bool outcome_has_cause(const outcome *result, const char *cause) {
    return result->cause && (strcmp(result->cause, cause) == 0 || words_have(&result->also, cause));
}

static void write_field(FILE *stream, const struct field *field, const void *value) {
    if (field->type == TEXT && *(char *const *)value) {
        json_text_field(stream, field->name, *(char *const *)value);
    } else if (field->type == NUMBER && *(const int64_t *)value) {
        json_number_field(stream, field->name, *(const int64_t *)value);
    } else if (field->type == TRUTH && *(const bool *)value) {
        json_truth_field(stream, field->name, true);
    } else if (field->type >= LIST && ((const words *)value)->count) {
        json_key(stream, field->name);
        (field->type == LIST ? json_list : json_pairs)(stream, value);
    }
}

void outcome_write(FILE *stream, const outcome *result) {
    fputs("{\"id\": ", stream);
    json_string(stream, result->id);
    json_number_field(stream, "index", result->index);
    json_text_field(stream, "status", case_status_names[result->status]);
    for (int i = 0; i < FIELD_COUNT; i++) {
        write_field(stream, &fields[i], (const char *)result + fields[i].offset);
    }
    for (int i = 0; i < result->example_count; i++) {
        const example *each = &result->examples[i];
        fputs(i ? ", {\"inputs\": " : ", \"examples\": [{\"inputs\": ", stream);
        json_list(stream, &each->inputs);
        json_text_field(stream, "expected", each->expected);
        json_text_field(stream, "actual", each->actual);
        json_text_field(stream, "where", each->where);
        fputc('}', stream);
    }
    fputs(result->example_count ? "]}" : "}", stream);
}

words words_of(const node *list) {
    words texts = {0};
    for (size_t i = 0; i < node_count(list, NODE_LIST); i++) {
        words_add(&texts, list->items[i]->text);
    }
    return texts;
}

static void read_field(const node *map, const struct field *field, void *value) {
    const node *given = node_get(map, field->name);
    switch (field->type) {
    case TEXT:
        *(char **)value = copy_text(node_text(map, field->name));
        break;
    case NUMBER:
        *(int64_t *)value = node_number(given, 0);
        break;
    case TRUTH:
        *(bool *)value = node_is_true(map, field->name);
        break;
    case LIST:
        *(words *)value = words_of(given);
        break;
    case PAIRS:
        for (size_t i = 0; i < node_count(given, NODE_MAP); i += 2) {
            words_take(value, format("%s=%s", given->items[i]->text, given->items[i + 1]->text));
        }
        break;
    }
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
    for (int i = 0; i < FIELD_COUNT; i++) {
        read_field(map, &fields[i], (char *)result + fields[i].offset);
    }
    const node *examples = node_get(map, "examples");
    for (size_t i = 0; i < node_count(examples, NODE_LIST) && i < MAX_EXAMPLES; i++) {
        const node *each = examples->items[i];
        result->examples[result->example_count++] =
            (example){words_of(node_get(each, "inputs")), copy_text(node_text(each, "expected")),
                      copy_text(node_text(each, "actual")), copy_text(node_text(each, "where"))};
    }
    if (result->checked > MAX_COUNT || result->skipped_calls > MAX_COUNT) {
        return fail_at(map, error, "a count is past the limit of 2^40; write the file again");
    }
    if (outcome_is_wrong(result) && (!result->cause || !result->explanation)) {
        return fail_at(map, error, "a failed case needs a cause and an explanation");
    }
    return DT_OK;
}

void outcome_free(outcome *result) {
    free(result->id);
    for (int i = 0; i < FIELD_COUNT; i++) {
        void *value = (char *)result + fields[i].offset;
        if (fields[i].type == TEXT) {
            free(*(char **)value);
        } else if (fields[i].type >= LIST) {
            words_free(value);
        }
    }
    for (int i = 0; i < result->example_count; i++) {
        words_free(&result->examples[i].inputs);
        free(result->examples[i].expected);
        free(result->examples[i].actual);
        free(result->examples[i].where);
    }
    *result = (outcome){0};
}
