/* The fields of one block of a block format: where their bits lie, and what they stand for. */
#ifndef DTCHECK_BLOCK_FIELDS_H
#define DTCHECK_BLOCK_FIELDS_H

#include <dtcheck/rules.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { DT_MAX_SUB_BLOCKS = 16, DT_MAX_BLOCK_PARTS = 12 };

/* The index of a field. The last three start a run, with a field for each sub-block or element. */
enum {
    DT_FIELD_SCALE,
    DT_FIELD_MINIMUM,
    DT_FIELD_SUB_SCALES,
    DT_FIELD_SUB_MINIMUMS = DT_FIELD_SUB_SCALES + DT_MAX_SUB_BLOCKS,
    DT_FIELD_CODES = DT_FIELD_SUB_MINIMUMS + DT_MAX_SUB_BLOCKS,
    DT_FIELD_END = DT_FIELD_CODES + DT_MAX_BLOCK_ELEMENTS
};

/* Each field's bits as they are stored, with no offset taken away; 0 if the format lacks it. */
typedef struct dt_block_fields {
    uint32_t bits[DT_FIELD_END];
} dt_block_fields;

/* `width` bits, from bit `position` up, of each of `count` fields from `first` on.
 *
 * The first `run` fields lie in consecutive bytes from `offset`, at bit `shift`. The next `run` lie
 * in the same bytes, `step` bits further, and so on until those bytes are full. */
typedef struct dt_block_part {
    int first, count, position, width;
    int offset, run, shift, step;
} dt_block_part;

/* An element is scale * sub-scale * level + minimum_sign * minimum * sub-minimum. */
typedef struct dt_block_layout {
    int elements, bytes;
    dt_dtype scale_dtype; /* f16, f32, or f8e8m0 for a byte e that stands for 2^(e - 128) */
    int minimum_sign;     /* 0 if there is no minimum */
    const float *levels;  /* by code; if NULL, the level is the code less `code_offset` */
    int code_offset;
    bool signed_codes; /* bytes in two's complement */
    int sub_block;     /* its elements; if 0, the sub-scale and the sub-minimum are 1 */
    int sub_scale_offset;
    bool signed_sub_scales;
    dt_block_part parts[DT_MAX_BLOCK_PARTS]; /* up to one with a count of 0 */
} dt_block_layout;

/* The layout of a format, in static storage. An unknown id gives one of 0 elements. */
DT_API const dt_block_layout *dt_block_layout_of(dt_block_format format);

/* Where the bits of the part's field `index` start, in bits from the start of the block. */
static inline int dt_block_part_bit(const dt_block_part *part, int index) {
    int slots = 8 / (part->step < 0 ? -part->step : part->step), turn = index / part->run;
    int byte = part->offset + turn / slots * part->run + index % part->run;
    return 8 * byte + part->shift + turn % slots * part->step;
}

/* How many values the fields of a run can take, such as those from DT_FIELD_CODES on. */
static inline int dt_block_field_values(const dt_block_layout *layout, int first) {
    int width = 0;
    for (const dt_block_part *part = layout->parts; part->count; part++) {
        width += part->first == first ? part->width : 0;
    }
    return 1 << width;
}

/* These read or write `layout->bytes` bytes. Packing drops the bits that a field has no room for.
 */
DT_API void dt_block_unpack(const dt_block_layout *layout, const uint8_t *bytes,
                            dt_block_fields *fields);
DT_API void dt_block_pack(const dt_block_layout *layout, const dt_block_fields *fields,
                          uint8_t *bytes);

/* Writes the `layout->elements` values that `block_dequantize` gives. `rules` may be NULL. */
DT_API void dt_block_values(const dt_block_layout *layout, const dt_block_fields *fields,
                            const dt_rules *rules, float *values);

#ifdef __cplusplus
}
#endif

#endif
