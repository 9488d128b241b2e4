/* The checksums of a pack. Every failure is DT_ERROR_VALUE, and names the damaged file. */
#ifndef DTCHECK_PACK_CHECKSUMS_H
#define DTCHECK_PACK_CHECKSUMS_H

#include "pack.h"

bool pack_has_checksums(const pack *opened);

/* Reads all of an open pack, and compares it with its checksums. A pack of release 0.1.0 has none,
 * and passes. Of a folder of parts, it reads the parts that have the cases `ids`. */
dt_status pack_verify(const pack *opened, const words *ids, dt_error *error);

/* The same for a pack that was verified after it opened. If that was moments ago, and the system
 * shows that its files have not changed, they are not read again. */
dt_status pack_verify_again(const pack *opened, const words *ids, dt_error *error);

#endif
