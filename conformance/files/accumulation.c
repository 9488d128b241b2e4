#include "accumulation.h"

#include "fatal.h"
#include "json.h"

#include <stdlib.h>

static const field fields[] = {FIELD(accumulation, fit, TEXT),
                               FIELD(accumulation, model, TEXT),
                               FIELD(accumulation, fraction_bits, NUMBER),
                               FIELD(accumulation, gpus, LIST),
                               FIELD(accumulation, settings, PAIRS),
                               FIELD(accumulation, summary, TEXT),
                               FIELD(accumulation, explanation, TEXT),
                               {0}};

void accumulations_add(accumulations *list, const accumulation *found) {
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = *found;
}

void accumulation_free(accumulation *found) {
    free(found->calls);
    free_fields(fields, found);
}

void accumulations_free(accumulations *list) {
    for (size_t i = 0; i < list->count; i++) {
        accumulation_free(&list->items[i]);
    }
    free(list->items);
    *list = (accumulations){0};
}

void accumulations_write(FILE *stream, const accumulations *list) {
    for (size_t i = 0; i < list->count; i++) {
        fputs(i ? ", {\"calls\": " : ", \"accumulation\": [{\"calls\": ", stream);
        json_string(stream, list->items[i].calls);
        write_fields(stream, fields, &list->items[i]);
        fputc('}', stream);
    }
    fputs(list->count ? "]" : "", stream);
}

void accumulations_read(const node *map, accumulations *list) {
    const node *given = node_get(map, "accumulation");
    for (size_t i = 0; i < node_count(given, NODE_LIST); i++) {
        accumulation found = {.calls = copy_text(node_text(given->items[i], "calls"))};
        read_fields(given->items[i], fields, &found);
        accumulations_add(list, &found);
    }
}
