/* Walks the rows of a call's first input along an axis, with the output that belongs to each. */
#ifndef DTCHECK_ROW_WALK_H
#define DTCHECK_ROW_WALK_H

#include "cast.h"
#include "cursor.h"

typedef struct dt_row_walk {
    int64_t length; /* of a row */
    /* The present row. Line 0 is the input's, and line 1 the output's unless it is reduced. It can
     * be walked to its end any number of times. */
    dt_cursor row;
    dt_line result; /* the row's first output, and in a reduction its only one */
    dt_converter converter;
    dt_decoder source; /* of the elements, once they are cast */

    dt_cursor firsts; /* the first output and the first input of every row */
    int next;
} dt_row_walk;

/* Sets the walk before the first row. DT_NO_AXIS makes one row of all of the input, in row-major
 * order. The elements are cast to `work`. */
void dt_row_walk_start(dt_row_walk *walk, const dt_call *call, int axis, dt_dtype work,
                       const dt_rules *rules);

/* Moves to the next row; false after the last. */
bool dt_row_walk_next(dt_row_walk *walk);

/* Loads the row's next stretch and returns its length, or 0 after the last. */
int dt_row_walk_load(dt_row_walk *walk, dt_chunk *chunk);

#endif
