#include "fp_mode.h"

#include <fenv.h>
#include <float.h>
#include <stddef.h>

/* By experiment, since C has no call that reads the flush flags, and fegetround may read the x87
 * unit alone. */
const char *restore_fp_mode(void) {
    volatile float one = 1, nudge = FLT_EPSILON / 8, least = FLT_MIN;
    volatile float above = one + nudge, below = one - nudge, subnormal = least / 2;
    const char *change = NULL;
    if (above != 1 || below != 1 || fegetround() != FE_TONEAREST) {
        change = "the rounding direction changed";
    } else if (subnormal == 0) {
        change = "subnormals flushed to zero";
    }
    if (change) {
        fesetenv(FE_DFL_ENV);
    }
    return change;
}
