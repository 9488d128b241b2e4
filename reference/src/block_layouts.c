/* The layout of each block format, and moving fields to and from its bytes. */
#include <dtcheck/block_fields.h>

#include <string.h>

static const float iq4_nl_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                      1,    13,   25,  38,  53,  69,  89,  113};

/* Twice the values of f4e2m1, but that code 8 is +0. */
static const float mxfp4_levels[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

static const float nf4_levels[] = {-1.0F,
                                   -0.6961928009986877F,
                                   -0.5250730514526367F,
                                   -0.39491748809814453F,
                                   -0.28444138169288635F,
                                   -0.18477343022823334F,
                                   -0.09105003625154495F,
                                   0.0F,
                                   0.07958029955625534F,
                                   0.16093020141124725F,
                                   0.24611230194568634F,
                                   0.33791524171829224F,
                                   0.44070982933044434F,
                                   0.5626170039176941F,
                                   0.7229568362236023F,
                                   1.0F};

/* clang-format off */
#define SCALE(offset, width) {DT_FIELD_SCALE, 1, 0, width, offset, 1, 0, 8}
#define MINIMUM(offset) {DT_FIELD_MINIMUM, 1, 0, 16, offset, 1, 0, 8}
/* Fields that fill their bytes, lowest bits first. */
#define CODES(count, position, width, offset, run) \
    {DT_FIELD_CODES, count, position, width, offset, run, 0, width}
#define SUB_SCALES(position, width, offset, run) \
    {DT_FIELD_SUB_SCALES, 16, position, width, offset, run, 0, width}
/* Fields with a byte each, which they share with others. */
#define BYTEWISE(first, count, position, width, offset, shift) \
    {first, count, position, width, offset, 1, shift, 8}
/* Eight sub-scales and eight sub-minimums of 6 bits, in bytes 4 to 15. */
#define SIX_BIT_PAIRS \
    BYTEWISE(DT_FIELD_SUB_SCALES,       4, 0, 6,  4, 0), \
    BYTEWISE(DT_FIELD_SUB_SCALES + 4,   4, 0, 4, 12, 0), \
    BYTEWISE(DT_FIELD_SUB_SCALES + 4,   4, 4, 2,  4, 6), \
    BYTEWISE(DT_FIELD_SUB_MINIMUMS,     4, 0, 6,  8, 0), \
    BYTEWISE(DT_FIELD_SUB_MINIMUMS + 4, 4, 0, 4, 12, 4), \
    BYTEWISE(DT_FIELD_SUB_MINIMUMS + 4, 4, 4, 2,  8, 6)

#define SIZES(id, name, elements, bytes, ...) ELEMENTS_##id = (elements), BYTES_##id = (bytes),
enum { DT_BLOCK_FORMATS(SIZES) };
#define ROW(id, scale, ...) \
    [DT_BLOCK_##id] = {.elements = ELEMENTS_##id, .bytes = BYTES_##id, .scale_dtype = (scale), __VA_ARGS__}

static const dt_block_layout layouts[DT_BLOCK_FORMAT_END] = {
    ROW(Q4_0, DT_F16, .code_offset = 8,
        .parts = {SCALE(0, 16), CODES(32, 0, 4, 2, 16)}),
    ROW(Q4_1, DT_F16, .minimum_sign = 1,
        .parts = {SCALE(0, 16), MINIMUM(2), CODES(32, 0, 4, 4, 16)}),
    ROW(Q5_0, DT_F16, .code_offset = 16,
        .parts = {SCALE(0, 16), CODES(32, 4, 1, 2, 1), CODES(32, 0, 4, 6, 16)}),
    ROW(Q5_1, DT_F16, .minimum_sign = 1,
        .parts = {SCALE(0, 16), MINIMUM(2), CODES(32, 4, 1, 4, 1), CODES(32, 0, 4, 8, 16)}),
    ROW(Q8_0, DT_F16, .signed_codes = true,
        .parts = {SCALE(0, 16), CODES(32, 0, 8, 2, 1)}),
    ROW(Q2_K, DT_F16, .minimum_sign = -1, .sub_block = 16,
        .parts = {BYTEWISE(DT_FIELD_SUB_SCALES, 16, 0, 4, 0, 0),
                  BYTEWISE(DT_FIELD_SUB_MINIMUMS, 16, 0, 4, 0, 4),
                  CODES(256, 0, 2, 16, 32), SCALE(80, 16), MINIMUM(82)}),
    ROW(Q3_K, DT_F16, .code_offset = 4, .sub_block = 16, .sub_scale_offset = 32,
        .parts = {CODES(256, 2, 1, 0, 32), CODES(256, 0, 2, 32, 32),
                  SUB_SCALES(0, 4, 96, 8), SUB_SCALES(4, 2, 104, 4), SCALE(108, 16)}),
    ROW(Q4_K, DT_F16, .minimum_sign = -1, .sub_block = 32,
        .parts = {SCALE(0, 16), MINIMUM(2), SIX_BIT_PAIRS, CODES(256, 0, 4, 16, 32)}),
    ROW(Q5_K, DT_F16, .minimum_sign = -1, .sub_block = 32,
        .parts = {SCALE(0, 16), MINIMUM(2), SIX_BIT_PAIRS,
                  CODES(256, 4, 1, 16, 32), CODES(256, 0, 4, 48, 32)}),
    ROW(Q6_K, DT_F16, .code_offset = 32, .sub_block = 16, .signed_sub_scales = true,
        .parts = {CODES(256, 0, 4, 0, 64), CODES(256, 4, 2, 128, 32),
                  SUB_SCALES(0, 8, 192, 1), SCALE(208, 16)}),
    ROW(IQ4_NL, DT_F16, .levels = iq4_nl_levels,
        .parts = {SCALE(0, 16), CODES(32, 0, 4, 2, 16)}),
    ROW(MXFP4, DT_F8E8M0, .levels = mxfp4_levels,
        .parts = {SCALE(0, 8), CODES(32, 0, 4, 1, 16)}),
    ROW(NF4, DT_F32, .levels = nf4_levels,
        .parts = {SCALE(0, 32), {DT_FIELD_CODES, 64, 0, 4, 4, 1, .shift = 4, .step = -4}}),
};
/* clang-format on */

const dt_block_layout *dt_block_layout_of(dt_block_format format) {
    return &layouts[format > DT_NO_BLOCK_FORMAT && format < DT_BLOCK_FORMAT_END ? format : 0];
}

static uint32_t mask_of(const dt_block_part *part) {
    return UINT32_MAX >> (32 - part->width);
}

void dt_block_unpack(const dt_block_layout *layout, const uint8_t *bytes, dt_block_fields *fields) {
    memset(fields, 0, sizeof *fields);
    for (const dt_block_part *part = layout->parts; part->count; part++) {
        for (int i = 0; i < part->count; i++) {
            int bit = dt_block_part_bit(part, i);
            uint32_t word = 0;
            for (int k = 0; 8 * k < part->width; k++) {
                word |= (uint32_t)bytes[bit / 8 + k] << 8 * k;
            }
            fields->bits[part->first + i] |= (word >> bit % 8 & mask_of(part)) << part->position;
        }
    }
}

void dt_block_pack(const dt_block_layout *layout, const dt_block_fields *fields, uint8_t *bytes) {
    memset(bytes, 0, (size_t)layout->bytes);
    for (const dt_block_part *part = layout->parts; part->count; part++) {
        for (int i = 0; i < part->count; i++) {
            int bit = dt_block_part_bit(part, i);
            uint32_t word = fields->bits[part->first + i] >> part->position & mask_of(part);
            for (int k = 0; 8 * k < part->width; k++) {
                bytes[bit / 8 + k] |= (uint8_t)(word << bit % 8 >> 8 * k);
            }
        }
    }
}
