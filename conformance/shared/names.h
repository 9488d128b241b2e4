/* Reading the names that users type, and answering a wrong one with the nearest right one.
 * The functions that read fail with DT_ERROR_VALUE. */
#ifndef DTCHECK_NAMES_H
#define DTCHECK_NAMES_H

#include "words.h"

#include <dtcheck/accumulator.h>

/* Writes `unknown WHAT "TYPED"; did you mean "NAME"?`. Where no name is near, it ends with
 * `otherwise` or, if that is NULL, with all the names. */
dt_status fail_unknown(dt_error *error, const char *what, const char *typed, const words *names,
                       const char *otherwise);

/* Ends the message about an unknown dtype with a sentence on --formats. */
void point_to_formats(dt_error *error, const char *typed);

void add_dtype_names(words *names);
void add_operation_names(words *names);
void add_block_format_names(words *names);

dt_status read_dtype(const char *typed, dt_dtype *dtype, dt_error *error);
dt_status read_operation(const char *typed, dt_op *op, dt_error *error);
dt_status read_block_format(const char *typed, dt_block_format *block_format, dt_error *error);
dt_status read_rule(const char *typed, dt_rule *rule, dt_error *error);
dt_status read_rule_value(dt_rule rule, const char *typed, int *value, dt_error *error);

/* Sets one rule from the text of its value, which may be a custom accumulator. */
dt_status read_into_rules(dt_rule rule, const char *typed, dt_rules *rules, dt_error *error);

/* "rounding=toward_zero", both ways. Reading sets that one rule in `*rules`. setting_text is for
 * values with a name, and setting_in for any. The caller frees the text. */
dt_status read_setting(const char *typed, dt_rule *rule, dt_rules *rules, dt_error *error);
char *setting_text(dt_rule rule, int value);
char *setting_in(const dt_rules *rules, dt_rule rule);

#endif
