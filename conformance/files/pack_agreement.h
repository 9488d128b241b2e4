/* Finding damage in a pack that has no checksums. */
#ifndef DTCHECK_PACK_AGREEMENT_H
#define DTCHECK_PACK_AGREEMENT_H

#include "pack.h"

/* Has the reference compute the calls that the cases `ids` read. It fails as pack_damaged does if
 * the pack disagrees with it, or holds only zeros. Damage to a mask or a bound may go unseen. */
dt_status pack_compare_with_reference(const pack *opened, const words *ids, dt_error *error);

/* The same for the stored calls of one case. */
dt_status compare_case_with_reference(const pack *opened, const char *id, dt_error *error);

#endif
