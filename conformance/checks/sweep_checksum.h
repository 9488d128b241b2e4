/* The inputs of a sweep and the checksum of its output, as docs/formats.md defines them. These
 * run 2^32 times a sweep, so they are built for each instruction set. */
#ifndef DTCHECK_SWEEP_CHECKSUM_H
#define DTCHECK_SWEEP_CHECKSUM_H

#include <dtcheck/call.h>

enum { CHUNK_ELEMENTS = 1 << 24, CHUNK_COUNT = 256, CHECKSUM_ROW_BYTES = 4 * 4096 };

/* Input words outside both ranges are open, and `replacement` is used instead. */
typedef struct sweep_domain {
    uint32_t first[2];
    uint32_t last[2];
    uint32_t replacement;
} sweep_domain;

/* Fills the call's one input of 4 bytes, or two of 2, from input number `first` on. Returns how
 * many were not replaced. */
int64_t fill_sweep_inputs(const dt_call *call, uint32_t first, const sweep_domain *domain);

/* The share of a chunk's checksum of the whole rows in `out`, which start at its element `first`.
 * It overwrites their NaNs. */
uint64_t checksum_rows(const dt_view *out, int64_t first);

#endif
