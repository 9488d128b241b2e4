#include "fields.h"

#include "json.h"

#include <dtcheck/text.h>
#include <stdlib.h>

void write_fields(FILE *stream, const field *table, const void *owner) {
    for (; table->name; table++) {
        const void *value = (const char *)owner + table->offset;
        if (table->type == FIELD_TEXT && *(char *const *)value) {
            json_text_field(stream, table->name, *(char *const *)value);
        } else if (table->type == FIELD_NUMBER && *(const int64_t *)value) {
            json_number_field(stream, table->name, *(const int64_t *)value);
        } else if (table->type == FIELD_RATIO && *(const double *)value > 0) {
            json_key(stream, table->name);
            fprintf(stream, "%.4g", *(const double *)value);
        } else if (table->type == FIELD_TRUTH && *(const bool *)value) {
            json_truth_field(stream, table->name, true);
        } else if (table->type >= FIELD_LIST && ((const words *)value)->count) {
            json_key(stream, table->name);
            (table->type == FIELD_LIST ? json_list : json_pairs)(stream, value);
        }
    }
}

words words_of(const node *list) {
    words texts = {0};
    for (size_t i = 0; i < node_count(list, NODE_LIST); i++) {
        words_add(&texts, list->items[i]->text);
    }
    return texts;
}

/* 0 for anything else. */
static double ratio_of(const char *text) {
    const double most = 1e300; /* so that it stays finite when it is written with few digits */
    double value = 0;
    bool is_number = text && dt_parse_element(DT_F64, text, &value, NULL) == DT_OK;
    return is_number && value > 0 && value < most ? value : 0;
}

void read_fields(const node *map, const field *table, void *owner) {
    for (; table->name; table++) {
        const node *given = node_get(map, table->name);
        void *value = (char *)owner + table->offset;
        switch (table->type) {
        case FIELD_TEXT:
            *(char **)value = copy_text(node_text(map, table->name));
            break;
        case FIELD_NUMBER:
            *(int64_t *)value = node_number(given, 0);
            break;
        case FIELD_RATIO:
            *(double *)value = ratio_of(node_text(map, table->name));
            break;
        case FIELD_TRUTH:
            *(bool *)value = node_is_true(map, table->name);
            break;
        case FIELD_LIST:
            *(words *)value = words_of(given);
            break;
        case FIELD_PAIRS:
            for (size_t i = 0; i < node_count(given, NODE_MAP); i += 2) {
                words_take(value,
                           format("%s=%s", given->items[i]->text, given->items[i + 1]->text));
            }
            break;
        }
    }
}

void free_fields(const field *table, void *owner) {
    for (; table->name; table++) {
        void *value = (char *)owner + table->offset;
        if (table->type == FIELD_TEXT) {
            free(*(char **)value);
        } else if (table->type >= FIELD_LIST) {
            words_free(value);
        }
    }
}
