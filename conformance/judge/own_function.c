#include "own_function.h"

#include <dtcheck/function.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The bound in f32 and f64, which is that of most built-in functions. */
enum { DEFAULT_ULPS = 4 };

/* Past this many, a fetch forgets the earlier values, so that a sweep runs in constant memory. */
enum { MOST_REMEMBERED = 1 << 21 };

dt_operation dt_own_operation = {.name = "none", .roles = ""};

static struct {
    char name[64];
    dt_dtype result;
    own_reference *reference;
    bool has_failed;
    dt_error failure;
} own;

/* A hash table of rows of inputs. A slot holds the number of a row plus one. */
typedef struct value_table {
    double *inputs;
    own_value *values;
    uint32_t *slots;
    size_t count, room; /* in rows; there are twice as many slots */
} value_table;

static value_table fetched, guessed;

static void forget(value_table *table) {
    free(table->inputs);
    free(table->values);
    free(table->slots);
    *table = (value_table){0};
}

void describe_own_function(const char *name, int inputs, dt_dtype result,
                           own_reference *reference) {
    static const char roles[] = "xxxx";
    forget(&fetched);
    forget(&guessed);
    snprintf(own.name, sizeof own.name, "%s", name);
    own.result = result;
    own.reference = reference;
    own.has_failed = false;
    dt_own_operation =
        (dt_operation){.name = own.name,
                       .form = DT_FORM_ELEMENTWISE,
                       .inputs = inputs,
                       .outputs = 1,
                       .takes = DT_TAKES_REALS,
                       .gives = DT_GIVES_COMMON,
                       .roles = &roles[DT_MAX_INPUTS - inputs],
                       .accuracy = {dt_is(result, DT_FLOATS) ? DT_ACCURACY_ULPS : DT_ACCURACY_EXACT,
                                    DEFAULT_ULPS, 0}};
}

dt_dtype own_result_dtype(void) {
    return own.result;
}

const char *own_reference_failure(void) {
    return own.has_failed ? own.failure.message : NULL;
}

void ask_own_reference(const double *inputs, int64_t count, bool in_full, void *results) {
    own.has_failed =
        own.has_failed || own.reference(inputs, count, in_full, results, &own.failure) != DT_OK;
    for (int64_t i = 0; own.has_failed && i < count; i++) {
        if (in_full) {
            ((own_value *)results)[i] = (own_value){.value = NAN, .doubt = INFINITY};
        } else {
            ((double *)results)[i] = NAN;
        }
    }
}

static uint32_t *find_slot(const value_table *table, const double *inputs) {
    const size_t width = (size_t)dt_own_operation.inputs, mask = 2 * table->room - 1;
    uint64_t hash = 0, word;
    for (size_t i = 0; i < width; i++) {
        memcpy(&word, &inputs[i], sizeof word);
        hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    size_t at = (hash ^ hash >> 32) & mask;
    while (table->slots[at] && memcmp(&table->inputs[(table->slots[at] - 1) * width], inputs,
                                      width * sizeof *inputs) != 0) {
        at = (at + 1) & mask;
    }
    return &table->slots[at];
}

static bool double_the_room(value_table *table) {
    const size_t width = (size_t)dt_own_operation.inputs,
                 room = table->room ? 2 * table->room : 1024;
    double *inputs = realloc(table->inputs, room * width * sizeof *inputs);
    table->inputs = inputs ? inputs : table->inputs;
    own_value *values = realloc(table->values, room * sizeof *values);
    table->values = values ? values : table->values;
    free(table->slots);
    table->slots = calloc(2 * room, sizeof *table->slots);
    table->room = room;
    if (!inputs || !values || !table->slots) {
        return false;
    }
    for (size_t row = 0; row < table->count; row++) {
        *find_slot(table, &inputs[row * width]) = (uint32_t)row + 1;
    }
    return true;
}

/* Appends the rows that it lacks, without their values. False if memory runs out. */
static bool add_rows(value_table *table, const double *inputs, int64_t count) {
    const size_t width = (size_t)dt_own_operation.inputs;
    for (int64_t i = 0; i < count; i++, inputs += width) {
        if (table->count == table->room && !double_the_room(table)) {
            forget(table);
            own.has_failed = dt_fail(&own.failure, DT_ERROR_MEMORY, "out of memory");
            return false;
        }
        uint32_t *slot = find_slot(table, inputs);
        if (!*slot) {
            memcpy(&table->inputs[table->count * width], inputs, width * sizeof *inputs);
            *slot = (uint32_t)++table->count;
        }
    }
    return true;
}

void fetch_own_values(const double *inputs, int64_t count) {
    if (fetched.count > MOST_REMEMBERED) {
        forget(&fetched);
    }
    const size_t first = fetched.count;
    if (add_rows(&fetched, inputs, count) && fetched.count > first) {
        ask_own_reference(&fetched.inputs[first * (size_t)dt_own_operation.inputs],
                          (int64_t)(fetched.count - first), true, &fetched.values[first]);
    }
}

static void guess(const double *inputs, size_t count, double *values) {
    dt_error ignored;
    bool has_values = own.reference(inputs, (int64_t)count, false, values, &ignored) == DT_OK;
    for (size_t i = 0; i < count && !has_values; i++) {
        values[i] = NAN;
    }
}

void fetch_own_guesses(const double *inputs, int64_t count) {
    forget(&guessed);
    double *values = malloc(((size_t)count + 1) * sizeof *values);
    if (values && add_rows(&guessed, inputs, count) && guessed.count) {
        guess(guessed.inputs, guessed.count, values);
        for (size_t row = 0; row < guessed.count; row++) {
            guessed.values[row].value = values[row];
        }
    }
    free(values);
}

static const own_value *look_up(const value_table *table, const double *inputs) {
    uint32_t row = table->count ? *find_slot(table, inputs) : 0;
    return row ? &table->values[row - 1] : NULL;
}

const own_value *fetched_own_value(const double *inputs) {
    return look_up(&fetched, inputs);
}

long double function_value(dt_op op, const double *inputs) {
    if (op != DT_OP_OWN) {
        return dt_function_value(op, inputs[0], inputs[1]);
    }
    const own_value *found = look_up(&fetched, inputs);
    found = found ? found : look_up(&guessed, inputs);
    if (found) {
        return found->value;
    }
    double value;
    guess(inputs, 1, &value);
    return value;
}
