/* Dtypes, operations and elements to and from text. None of it depends on the locale. */
#ifndef DTCHECK_TEXT_H
#define DTCHECK_TEXT_H

#include <dtcheck/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads a name in any letter case, or a usual spelling of it ("float32", "half", "torch.int64").
 * DT_NO_DTYPE when it is unknown. */
DT_API dt_dtype dt_find_dtype(const char *name);

/* Reads a name in any letter case. DT_NO_OP when it is unknown. */
DT_API dt_op dt_find_op(const char *name);

/* Reads a name in any letter case ("Q4_K"). DT_NO_BLOCK_FORMAT when it is unknown. */
DT_API dt_block_format dt_find_block_format(const char *name);

/* Reads a decimal number (rounded once), inf, nan, true, false or 0x bits into the caller's
 * element; a complex one is "re,im". Fails with DT_ERROR_VALUE for other text, for bits wider than
 * the dtype, and for a number that an integer dtype does not hold. */
DT_API dt_status dt_parse_element(dt_dtype dtype, const char *text, void *element, dt_error *error);

typedef struct dt_text {
    char text[128];
} dt_text;

/* "0x3f81" */
DT_API dt_text dt_bits_text(dt_dtype dtype, const void *element);

/* "1.0078125": of a float, the shortest decimal that reads back as the same double. */
DT_API dt_text dt_value_text(dt_dtype dtype, const void *element);

/* "bf16:0x3f81 1.0078125" */
DT_API dt_text dt_element_text(dt_dtype dtype, const void *element);

#ifdef __cplusplus
}
#endif

#endif
