/* What a probe found of how a backend adds up, as an outcome holds it. */
#ifndef DTCHECK_ACCUMULATION_H
#define DTCHECK_ACCUMULATION_H

#include "fields.h"

/* docs/formats.md explains the fields. It owns them. */
typedef struct accumulation {
    char *calls;
    char *fit;
    char *model;
    int64_t fraction_bits;
    words gpus;
    words settings; /* "RULE=VALUE" */
    char *summary;
    char *explanation;
} accumulation;

/* All zeros is the empty list. */
typedef struct accumulations {
    accumulation *items;
    size_t count;
} accumulations;

/* Takes ownership. */
void accumulations_add(accumulations *list, const accumulation *found);
void accumulation_free(accumulation *found);
void accumulations_free(accumulations *list);

/* The field `accumulation`, which follows another, unless the list is empty. */
void accumulations_write(FILE *stream, const accumulations *list);
void accumulations_read(const node *map, accumulations *list);

#endif
