/* Between f64 and the codes of a described format, all of whose values f64 holds. */
#ifndef DTCHECK_CPU_DESCRIBED_CODES_H
#define DTCHECK_CPU_DESCRIBED_CODES_H

#include <dtcheck/plugin.h>

/* Both take the view's elements in row-major order. A NaN keeps its sign where it can. */
void cpu_decode_described(const dt_description *format, const dt_view *codes, double *values);
void cpu_encode_described(const dt_description *format, const double *values, bool saturates,
                          const dt_view *codes);

#endif
