/* Noticing that a backend has changed how the calling thread rounds or treats subnormals. */
#ifndef DTCHECK_FP_MODE_H
#define DTCHECK_FP_MODE_H

/* NULL if the mode is the default. Otherwise restores the default, and says in static text what
 * was changed. */
const char *restore_fp_mode(void);

#endif
