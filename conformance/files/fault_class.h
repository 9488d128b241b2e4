/* One fault in one case: its cause, how much it gets wrong, and examples. */
#ifndef DTCHECK_FAULT_CLASS_H
#define DTCHECK_FAULT_CLASS_H

#include "fields.h"

enum { MAX_EXAMPLES = 3 };

typedef struct example {
    words inputs;
    char *expected;
    char *actual;
    char *where;
    char *context; /* other values that matter, such as the block's scale; may be NULL */
} example;

typedef struct examples {
    example items[MAX_EXAMPLES];
    int count;
} examples;

typedef struct fault_class {
    char *cause;
    words also; /* causes that fit as well */
    char *explanation;
    int64_t wrong;
    bool counts_calls;  /* the fault is in a whole call, such as an error, and not in elements */
    int64_t worst_ulps; /* the largest error between two numbers; in units for integers */
    int64_t nans;       /* mismatches that have no such measure, such as a NaN for a number */
    bool varies;        /* the mismatches differ from run to run */
    examples examples;
} fault_class;

bool class_has_cause(const fault_class *fault, const char *cause);

/* "calls" or "results", or the singular. */
const char *class_unit(const fault_class *fault);

void class_write(FILE *stream, const fault_class *fault);
void class_read(const node *map, fault_class *fault);
void class_free(fault_class *fault);

/* The field `examples`, which follows another, unless there are none. */
void examples_write(FILE *stream, const examples *shown);
void examples_read(const node *map, examples *shown);
void examples_free(examples *shown);

#endif
