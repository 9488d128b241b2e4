/* The files in which a worker leaves calls for the Python interface. Each is a line of JSON, which
 * describes the call's arrays, and then their bytes. python/dtcheck/api/call_files.py reads them.
 */
#ifndef DTCHECK_CALL_FILE_H
#define DTCHECK_CALL_FILE_H

#include <dtcheck/call.h>
#include <stdbool.h>
#include <stdio.h>

/* Borrows its arrays, which are dense. An output whose `data` is NULL is not written. */
typedef struct judged_call {
    dt_call args; /* the outputs hold the actual values */
    dt_view expected[DT_MAX_OUTPUTS];
    bool *wrong[DT_MAX_OUTPUTS]; /* NULL where the output is right or wrong as a whole */
    bool is_faulty;
    bool is_excerpt; /* of a call that is too large to keep */
} judged_call;

/* All zeros is a file with no name yet. */
typedef struct call_file {
    char *path;
    FILE *stream;  /* NULL until it is first written */
    int64_t bytes; /* that it has taken of the budget */
    bool has_call;
    bool is_running; /* such files come and go, so they have a budget of their own */
} call_file;

/* The workers of a run share one budget, in the folder. False if that cannot be written. */
bool open_call_budget(const char *folder);
bool call_file_has_room(const call_file *file, bool is_faulty);

/* Replaces what the file holds. It is left with no call if there is no room, or on any error. */
void call_file_write(call_file *file, const judged_call *call);
void call_file_clear(call_file *file);

/* Removes the file unless it has a call, and leaves `*file` all zeros. */
void call_file_close(call_file *file);

#endif
