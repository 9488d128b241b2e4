#include "fault_class.h"

#include "json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const field example_fields[] = {FIELD(example, expected, TEXT),
                                       FIELD(example, actual, TEXT),
                                       FIELD(example, where, TEXT),
                                       FIELD(example, context, TEXT),
                                       {0}};

static const field class_fields[] = {FIELD(fault_class, wrong, NUMBER),
                                     FIELD(fault_class, worst_ulps, NUMBER),
                                     FIELD(fault_class, nans, NUMBER),
                                     FIELD(fault_class, varies, TRUTH),
                                     FIELD(fault_class, also, LIST),
                                     FIELD(fault_class, explanation, TEXT),
                                     {0}};

bool class_has_cause(const fault_class *fault, const char *cause) {
    bool same = same_name(fault->cause, cause);
    for (size_t i = 0; i < fault->also.count; i++) {
        same = same || same_name(fault->also.items[i], cause);
    }
    return same;
}

const char *class_unit(const fault_class *fault) {
    static const char *const units[2][2] = {{"results", "result"}, {"calls", "call"}};
    return units[fault->counts_calls][fault->wrong == 1];
}

void examples_write(FILE *stream, const examples *shown) {
    for (int i = 0; i < shown->count; i++) {
        fputs(i ? ", {\"inputs\": " : ", \"examples\": [{\"inputs\": ", stream);
        json_list(stream, &shown->items[i].inputs);
        write_fields(stream, example_fields, &shown->items[i]);
        fputc('}', stream);
    }
    fputs(shown->count ? "]" : "", stream);
}

static char *text_or_empty(const node *map, const char *key) {
    return copy_text(node_text(map, key) ? node_text(map, key) : "");
}

void examples_read(const node *map, examples *shown) {
    const node *list = node_get(map, "examples");
    for (size_t i = 0; i < node_count(list, NODE_LIST) && i < MAX_EXAMPLES; i++) {
        const node *each = list->items[i];
        shown->items[shown->count++] =
            (example){words_of(node_get(each, "inputs")), text_or_empty(each, "expected"),
                      text_or_empty(each, "actual"), text_or_empty(each, "where"),
                      copy_text(node_text(each, "context"))};
    }
}

void examples_free(examples *shown) {
    for (int i = 0; i < shown->count; i++) {
        words_free(&shown->items[i].inputs);
        free_fields(example_fields, &shown->items[i]);
    }
    shown->count = 0;
}

void class_write(FILE *stream, const fault_class *fault) {
    fputs("{\"cause\": ", stream);
    json_string(stream, fault->cause);
    if (fault->counts_calls) {
        json_text_field(stream, "unit", "calls");
    }
    write_fields(stream, class_fields, fault);
    examples_write(stream, &fault->examples);
    fputc('}', stream);
}

void class_read(const node *map, fault_class *fault) {
    const char *unit = node_text(map, "unit");
    *fault = (fault_class){.cause = text_or_empty(map, "cause"),
                           .counts_calls = unit && strcmp(unit, "calls") == 0};
    read_fields(map, class_fields, fault);
    fault->explanation = fault->explanation ? fault->explanation : copy_text("");
    examples_read(map, &fault->examples);
}

void class_free(fault_class *fault) {
    free(fault->cause);
    free_fields(class_fields, fault);
    examples_free(&fault->examples);
}
