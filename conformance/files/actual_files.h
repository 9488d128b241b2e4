/* The outputs that a simulator, or any other program, wrote beside the calls of an export. */
#ifndef DTCHECK_ACTUAL_FILES_H
#define DTCHECK_ACTUAL_FILES_H

#include "hex_words.h"
#include "test_call.h"

typedef struct actual_output {
    char *path;
    hex_elements elements;
    dt_dtype dtype;
    bool names_dtype; /* an npy file of values does, and a file of bits does not */
} actual_output;

/* Owns its strings and arrays. */
typedef struct actual_files {
    actual_output outputs[DT_MAX_OUTPUTS];
    bool has_no_result; /* the call has no expected result, and no file says what dtype it gave */
} actual_files;

/* In these, `stem` is the path of a call's files up to its number, as in "DIR/abs/i8/values/0". */

/* Whether any of its files has been written. */
bool has_actual_file(const char *stem);

/* Leaves the call as if a backend had run it: with its outputs, or declined, or with MISSING_FILE
 * or BAD_FILE as its violation. Bits are read in the result dtype that `config` calls for. With
 * `tests_dtype`, integers are no bits of another integer dtype that numpy has. */
actual_files read_actual_files(test_call *call, const char *stem, const rule_config *config,
                               bool tests_dtype);
void actual_files_free(actual_files *files);

#endif
