/* Memory files in hex, as `$writememh` and `$fdisplay` write them. */
#ifndef DTCHECK_HEX_WORDS_H
#define DTCHECK_HEX_WORDS_H

#include <dtcheck/call.h>

/* The caller frees both arrays, whether or not reading succeeds. */
typedef struct hex_elements {
    void *data;
    bool *unwritten;        /* for each element; NULL if every one was written */
    int64_t unwritten_line; /* of the first such element, or 0 if an address skips it */
} hex_elements;

/* Reads exactly `count` elements, of which a complex one is two words. A word with an x or z digit
 * is unwritten, as is one that the addresses skip; only such words may follow the last element.
 * Fails with DT_ERROR_VALUE and a message that starts "NAME:LINE: ". */
dt_status hex_parse(hex_elements *read, const char *name, const char *text, size_t size,
                    dt_dtype dtype, int64_t count, dt_error *error);

#endif
