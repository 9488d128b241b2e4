/* The optional fields of a struct, as JSON. A field that is empty is left out. */
#ifndef DTCHECK_FIELDS_H
#define DTCHECK_FIELDS_H

#include "document.h"
#include "words.h"

#include <stddef.h>

/* The members are a `char *`, an int64_t, a double that is finite and not negative, a bool, words,
 * and words that are "KEY=VALUE". */
typedef enum field_type {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_RATIO,
    FIELD_TRUTH,
    FIELD_LIST,
    FIELD_PAIRS
} field_type;

/* A table of them ends with a NULL name. */
typedef struct field {
    const char *name;
    field_type type;
    size_t offset;
} field;

#define FIELD(owner, name, type)                                                                   \
    { #name, FIELD_##type, offsetof(owner, name) }

/* They follow a first field. */
void write_fields(FILE *stream, const field *table, const void *owner);
void read_fields(const node *map, const field *table, void *owner);
void free_fields(const field *table, void *owner);

/* The texts of a list, which may be NULL. */
words words_of(const node *list);

#endif
