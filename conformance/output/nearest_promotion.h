/* Which promotion profile a backend is nearest to, from the dtypes seen in `promote` cases. */
#ifndef DTCHECK_NEAREST_PROMOTION_H
#define DTCHECK_NEAREST_PROMOTION_H

#include "record.h"

typedef struct promotion_fit {
    const char *name;
    int64_t compared;         /* calls whose result the profile defines; 0 if no case ran */
    words differences;        /* "add i8 u8 = i8, not i16" */
    words rows[DT_DTYPE_END]; /* the table seen: for each first dtype, "SECOND=RESULT" */
} promotion_fit;

promotion_fit find_nearest_promotion(const record *run);
void promotion_fit_free(promotion_fit *fit);

#endif
