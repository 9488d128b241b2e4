/* Every run verifies a pack of some 350 MB, so this takes 8 bytes a step, and up to 256 on x86-64.
 */
#include "crc32.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define POLYNOMIAL UINT32_C(0xedb88320)

/* tables[n][b] is the remainder of the byte b followed by n zero bytes. */
static uint32_t tables[8][256];

static void fill_tables(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int n = 0; n < 8; n++) {
            for (int bit = 0; bit < 8; bit++) {
                remainder = remainder >> 1 ^ (remainder & 1 ? POLYNOMIAL : 0);
            }
            tables[n][byte] = remainder;
        }
    }
}

static uint32_t update_by_table(uint32_t state, const uint8_t *bytes, size_t size) {
    for (; size >= 8; bytes += 8, size -= 8) {
        uint32_t next = 0;
        for (int i = 0; i < 4; i++) {
            next ^= tables[7 - i][(state >> 8 * i ^ bytes[i]) & 255] ^ tables[3 - i][bytes[4 + i]];
        }
        state = next;
    }
    for (size_t i = 0; i < size; i++) {
        state = state >> 8 ^ tables[0][(state ^ bytes[i]) & 255];
    }
    return state;
}

#ifdef __x86_64__
/* Folds `blocks` blocks of 64 bytes into one that has the same remainder. A carry-less product
 * with x^n mod P moves a word n bits later, where it is added to the next block. The two factors
 * are x^(512 + 32) and x^(512 - 32) mod P, bit-reversed and shifted left by one. */
__attribute__((target("pclmul"))) static uint32_t
update_by_folding(uint32_t state, const uint8_t *bytes, size_t blocks) {
    const __m128i factors = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    const __m128i_u *words = (const __m128i_u *)bytes;
    __m128i folded[4] = {words[0] ^ _mm_cvtsi32_si128((int)state), words[1], words[2], words[3]};
    for (size_t block = 1; block < blocks; block++) {
        for (size_t i = 0; i < 4; i++) {
            folded[i] = _mm_clmulepi64_si128(folded[i], factors, 0x00) ^
                        _mm_clmulepi64_si128(folded[i], factors, 0x11) ^ words[4 * block + i];
        }
    }
    return update_by_table(0, (const uint8_t *)folded, sizeof folded);
}

/* The same for blocks of 256 bytes, with x^(2048 + 32) and x^(2048 - 32). */
__attribute__((target("avx512f,vpclmulqdq"))) static uint32_t
update_by_wide_folding(uint32_t state, const uint8_t *bytes, size_t blocks) {
    const __m512i factors = _mm512_set4_epi64(0x1322d1430, 0x11542778a, 0x1322d1430, 0x11542778a);
    const __m512i_u *words = (const __m512i_u *)bytes;
    __m512i folded[4] = {words[0] ^ _mm512_maskz_set1_epi32(1, (int)state), words[1], words[2],
                         words[3]};
    for (size_t block = 1; block < blocks; block++) {
        for (size_t i = 0; i < 4; i++) {
            folded[i] = _mm512_clmulepi64_epi128(folded[i], factors, 0x00) ^
                        _mm512_clmulepi64_epi128(folded[i], factors, 0x11) ^ words[4 * block + i];
        }
    }
    return update_by_folding(0, (const uint8_t *)folded, sizeof folded / 64);
}
#endif

uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size) {
    if (!tables[0][1]) {
        fill_tables();
    }
    uint32_t state = ~crc;
    size_t done = 0;
#ifdef __x86_64__
    if (size >= 256 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("vpclmulqdq")) {
        state = update_by_wide_folding(state, bytes, size / 256);
        done = size / 256 * 256;
    } else if (size >= 64 && __builtin_cpu_supports("pclmul")) {
        state = update_by_folding(state, bytes, size / 64);
        done = size / 64 * 64;
    }
#endif
    return ~update_by_table(state, (const uint8_t *)bytes + done, size - done);
}
