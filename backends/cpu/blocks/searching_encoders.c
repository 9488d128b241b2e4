/* The encoders that are bounded: what each has search.c try, and where the fields go. The
 * candidates were chosen for the least error on bell-shaped values. */
#include "search.h"

enum { BLOCKS = CPU_BATCH / 256 };

static void encode_q2_k(u8 *out, const f32 *x) {
    static const coding how = {WITH_OFFSET, 16, 0, 3, 0, 15, {3, 3.5f, 4}};
    encoded found;
    CPU_PER_ISA(cpu_search_batch)(&found, x, &how);
    for (int block = 0; block < BLOCKS; block++, out += 84) {
        const int first = 16 * block;
        for (int g = 0; g < 16; g++) {
            out[g] = (u8)(found.scale_counts[first + g] | found.offset_counts[first + g] << 4);
        }
        for (int half = 0; half < 2; half++) {
            pack_fields(out + 16 + 32 * half, found.codes + 256 * block + 128 * half, 32, 0, 2);
        }
        memcpy(out + 80, found.scale_steps + first, 2);
        memcpy(out + 82, found.offset_steps + first, 2);
    }
}

static void encode_q3_k(u8 *out, const f32 *x) {
    static const coding how = {CENTRED, 16, -4, 3, -32, 31, {-4, -4.4f, -3.6f, -3.2f}};
    encoded found;
    CPU_PER_ISA(cpu_search_batch)(&found, x, &how);
    for (int block = 0; block < BLOCKS; block++, out += 110) {
        const u8 *codes = found.codes + 256 * block;
        pack_fields(out, codes, 32, 2, 1);
        for (int half = 0; half < 2; half++) {
            pack_fields(out + 32 + 32 * half, codes + 128 * half, 32, 0, 2);
        }
        u8 six_bits[12] = {0};
        for (int g = 0; g < 16; g++) {
            int count = found.scale_counts[16 * block + g] + 32;
            six_bits[g % 8] |= (u8)((count & 15) << g / 8 * 4);
            six_bits[8 + g % 4] |= (u8)(count >> 4 << g / 4 * 2);
        }
        memcpy(out + 96, six_bits, sizeof six_bits);
        memcpy(out + 108, found.scale_steps + 16 * block, 2);
    }
}

/* q4_k and q5_k. */
static void encode_long_nibbles(u8 *out, const f32 *x, const coding *how) {
    const bool has_fifth_bits = how->most_level > 15;
    encoded found;
    CPU_PER_ISA(cpu_search_batch)(&found, x, how);
    for (int block = 0; block < BLOCKS; block++) {
        const u8 *codes = found.codes + 256 * block;
        const i32 *scales = found.scale_counts + 8 * block,
                  *offsets = found.offset_counts + 8 * block;
        memcpy(out, found.scale_steps + 8 * block, 2);
        memcpy(out + 2, found.offset_steps + 8 * block, 2);
        for (int g = 0; g < 4; g++) {
            out[4 + g] = (u8)(scales[g] | scales[4 + g] >> 4 << 6);
            out[8 + g] = (u8)(offsets[g] | offsets[4 + g] >> 4 << 6);
            out[12 + g] = (u8)((scales[4 + g] & 15) | offsets[4 + g] << 4);
        }
        out += 16;
        if (has_fifth_bits) {
            pack_fields(out, codes, 32, 4, 1);
            out += 32;
        }
        for (int quarter = 0; quarter < 4; quarter++, out += 32) {
            pack_fields(out, codes + 64 * quarter, 32, 0, 4);
        }
    }
}

static void encode_q4_k(u8 *out, const f32 *x) {
    static const coding how = {
        WITH_OFFSET, 32, 0, 15, 0, 63, {15, 15.4f, 15.4f, 15.8f, 14.6f, 14.6f, 15.9f}};
    encode_long_nibbles(out, x, &how);
}

static void encode_q5_k(u8 *out, const f32 *x) {
    static const coding how = {WITH_OFFSET, 32, 0, 31, 0, 63, {31, 31.3f, 31.6f, 32, 30.6f}};
    encode_long_nibbles(out, x, &how);
}

static void encode_q6_k(u8 *out, const f32 *x) {
    static const coding how = {
        CENTRED, 16, -32, 31, -128, 127, {-32, -32.4f, -31.5f, -31, -30.5f, -30}};
    encoded found;
    CPU_PER_ISA(cpu_search_batch)(&found, x, &how);
    for (int block = 0; block < BLOCKS; block++, out += 210) {
        for (int half = 0; half < 2; half++) {
            const u8 *codes = found.codes + 256 * block + 128 * half;
            pack_fields(out + 64 * half, codes, 64, 0, 4);
            pack_fields(out + 128 + 32 * half, codes, 32, 4, 2);
        }
        for (int g = 0; g < 16; g++) {
            out[192 + g] = (u8)found.scale_counts[16 * block + g];
        }
        memcpy(out + 208, found.scale_steps + 16 * block, 2);
    }
}

static void encode_iq4_nl(u8 *out, const f32 *x) {
    static const coding how = {BY_TABLE, 32, .candidates = {-127, 113, -120, 120}};
    encoded found;
    CPU_PER_ISA(cpu_search_batch)(&found, x, &how);
    for (int block = 0; block < CPU_BATCH / 32; block++, out += 18) {
        memcpy(out, found.scale_steps + block, 2);
        pack_fields(out + 2, found.codes + 32 * block, 16, 0, 4);
    }
}

void CPU_PER_ISA(cpu_fill_searching_encoders)(cpu_kernels *table) {
    table->blocks.encode[DT_BLOCK_Q2_K] = encode_q2_k;
    table->blocks.encode[DT_BLOCK_Q3_K] = encode_q3_k;
    table->blocks.encode[DT_BLOCK_Q4_K] = encode_q4_k;
    table->blocks.encode[DT_BLOCK_Q5_K] = encode_q5_k;
    table->blocks.encode[DT_BLOCK_Q6_K] = encode_q6_k;
    table->blocks.encode[DT_BLOCK_IQ4_NL] = encode_iq4_nl;
}
