/* The CRC-32 of zlib, gzip and PNG. */
#ifndef DTCHECK_CRC32_H
#define DTCHECK_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* `crc` is that of the bytes that came before, or 0 at the start. Not for concurrent threads. */
uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size);

#endif
