#include "encoder_traits.h"

#include "element.h"

#include <math.h>
#include <string.h>

const pattern encoder_patterns[TRAIT_END] = {
    [TRAIT_NOT_WRITTEN] = {0, "not_written", "Some of the output is never written."},
    [TRAIT_HIGH_BITS] = {0, "high_bits", "It sets the unused high bits of an element's byte."},
    [TRAIT_INVALID_SCALE] = {0, "invalid_scale",
                             "A block of finite values gets a scale that is NaN or inf, or in "
                             "NVFP4 negative."},
    [TRAIT_TENSOR_SCALE_IGNORED] = {0, "scales_ignored",
                                    "It chooses block scales as if the tensor scale were 1."},
    [TRAIT_TENSOR_SCALE_INVERTED] = {0, "scales_inverted",
                                     "It multiplies by the tensor scale, where an encoder divides: "
                                     "the argument is the one that decoding multiplies by."},
    [TRAIT_SCALE_WRAPS] = {0, "scale_wraps",
                           "A scale outside the range of its dtype wraps around to the other end, "
                           "so the block's values are lost."},
    [TRAIT_ZEROED] = {0, "zeroed", "Blocks that the format can hold decode to zeros."},
    [TRAIT_HALVED] = {0, "halved", "Blocks decode to half their values."},
    [TRAIT_DOUBLED] = {0, "doubled", "Blocks decode to twice their values."},
    [TRAIT_NEGATED] = {0, "negated", "Blocks decode to their values with the signs reversed."},
    [TRAIT_SWAPPED_NIBBLES] = {0, "swapped_nibbles",
                               "The codes are right once the two halves of each byte are swapped."},
    [TRAIT_MINIMUM_DROPPED] = {0, "minimum_dropped",
                               "It stores no minimum, so no value decodes below zero."},
    [TRAIT_WRONG_ELEMENT] = {0, "wrong_element",
                             "One element of a block is far off, and the others are right."},
    [TRAIT_WRONG_SUB_BLOCK] = {0, "wrong_sub_block",
                               "One sub-block is far off, as under a wrong scale of its own, and "
                               "the others are right."},
    [TRAIT_BLOCK_SCALE] = {0, "block_scale",
                           "The codes fit the input, but under another scale than it stores."},
    [TRAIT_TRUNCATED] = {0, "truncated",
                         "Its codes err to one side: it truncates instead of rounding to nearest."},
    [TRAIT_TOO_FAR] = {0, "error_too_large", "Its error is too large for the format."},
};

static bool is_unwritten(const encoded_block *block) {
    enum { RUN = 12 }; /* bytes that no encoder is likely to give */
    const expected_values outputs = actual_outputs(block->call);
    const uint8_t *bytes = codes_of_block(block, outputs);
    if (!block->layout) {
        return ((const uint8_t *)outputs.of[1])[block->index] == POISON ||
               bytes[(block->count - 1) * block->stride] == POISON;
    }
    int run = 0;
    for (int i = 0; i < block->layout->bytes && run < RUN; i++) {
        run = bytes[i] == POISON ? run + 1 : 0;
    }
    return run == RUN;
}

static double actual_nvfp4_scale(const encoded_block *block) {
    return part_value(DT_F8E4M3FN, (const uint8_t *)block->call->out[1].data + block->index, 0);
}

bool scale_follows_power(const encoded_block *block, int power) {
    double wanted = block->amax / NVFP4_TOP_ELEMENT * pow(block->tensor_scale, power);
    double actual = actual_nvfp4_scale(block), least = least_normal_of(DT_F8E4M3FN);
    if (wanted > NVFP4_TOP_SCALE) {
        return !(actual < NVFP4_TOP_SCALE);
    }
    return actual >= wanted * 0.9 - least && actual <= wanted * 1.6 + least;
}

/* By far more than a wrong factor, or a scale that is flushed, would make it. */
static bool has_wrapped_scale(const judged_block *judged) {
    enum { FAR = 64 };
    const encoded_block *block = &judged->block;
    double ideal = ideal_scale(block), actual = 0;
    for (int i = 0; i < block->count; i++) {
        actual = fmax(actual, fabs(judged->actual[i]));
    }
    if (ideal < least_normal_of(block->layout ? DT_F16 : DT_F8E4M3FN)) {
        double stored = block->layout ? actual : actual_nvfp4_scale(block);
        return stored > FAR * fmax(block->layout ? block->amax : ideal, 0x1p-6);
    }
    return !block->layout && ideal > NVFP4_TOP_SCALE &&
           fabs(actual_nvfp4_scale(block)) < (double)NVFP4_TOP_SCALE / FAR;
}

/* Whether values are far better than the block's own, and about as good as the plain encoder's. */
static bool mends(const judged_block *judged, const double *values) {
    double error = error_of_values(&judged->block, values);
    return error <= CALL_ERROR_LIMIT * judged->plain_error && error < 0.75 * judged->error;
}

static bool mends_times(const judged_block *judged, double factor) {
    double values[DT_MAX_BLOCK_ELEMENTS];
    for (int i = 0; i < judged->block.count; i++) {
        values[i] = judged->actual[i] * factor;
    }
    return mends(judged, values);
}

static unsigned traits_of_size(const judged_block *judged) {
    double products = 0, squares = 0;
    for (int i = 0; i < judged->block.count; i++) {
        products += judged->actual[i] * judged->block.x[i];
        squares += judged->actual[i] * judged->actual[i];
    }
    if (squares == 0) {
        return 1U << TRAIT_ZEROED;
    }
    double best = products / squares;
    if (!mends_times(judged, best)) {
        return 0;
    }
    return 1U << TRAIT_BLOCK_SCALE | (unsigned)(fabs(best - 2) < 0.25) << TRAIT_HALVED |
           (unsigned)(fabs(best - 0.5) < 0.06) << TRAIT_DOUBLED |
           (unsigned)(fabs(best + 1) < 0.12) << TRAIT_NEGATED;
}

/* NVFP4's elements have a byte each here, but a kernel packs them in pairs. */
static bool has_swapped_nibbles(const judged_block *judged) {
    const encoded_block *block = &judged->block;
    double values[DT_MAX_BLOCK_ELEMENTS];
    if (!block->layout) {
        for (int i = 0; i < block->count; i++) {
            values[i] = judged->actual[(i ^ 1) < block->count ? i ^ 1 : i];
        }
        return mends(judged, values);
    }
    /* Either the bytes of the widest part of the codes, or all that hold codes. */
    for (int least_width = 1; least_width <= 4; least_width *= 2) {
        uint8_t bytes[DT_MAX_BLOCK_BYTES];
        memcpy(bytes, codes_of_block(block, actual_outputs(block->call)),
               (size_t)block->layout->bytes);
        for (const dt_block_part *part = block->layout->parts; part->count; part++) {
            bool swaps = part->first == DT_FIELD_CODES && part->width >= least_width;
            for (int i = 0; swaps && i < part->count * part->width / 8; i++) {
                uint8_t *byte = &bytes[part->offset + i];
                *byte = (uint8_t)(*byte << 4 | *byte >> 4);
            }
        }
        encoded_block alone = *block;
        alone.index = 0;
        decode_block(&alone, (expected_values){{bytes}}, 0, values);
        if (mends(judged, values)) {
            return true;
        }
    }
    return false;
}

static bool lacks_minimum(const judged_block *judged) {
    const encoded_block *block = &judged->block;
    bool needs = false, has = false;
    for (int i = 0; i < block->count; i++) {
        needs |= judged->plain[i] < 0;
        has |= judged->actual[i] < 0;
    }
    return block->layout && block->layout->minimum_sign && needs && !has;
}

/* Whether all is well outside the `size` elements around the worst, which have a large error. */
static bool is_wrong_only_around_worst(const judged_block *judged, int size) {
    const encoded_block *block = &judged->block;
    double values[DT_MAX_BLOCK_ELEMENTS];
    bool others_fit = judged->flaw != CALL_TOO_FAR && size < block->count;
    for (int i = 0; i < block->count; i++) {
        values[i] = i / size == judged->worst / size ? judged->plain[i] : judged->actual[i];
        others_fit &= fabs(values[i] - block->x[i]) <= STRAY_ERROR_LIMIT * judged->steps[i];
    }
    return others_fit && error_of_values(block, values) <= CALL_ERROR_LIMIT * judged->plain_error;
}

/* Toward zero, down or up; or toward the side of the extreme, whose sign a scale may have. Under
 * a scale of zero, an error says nothing of the codes. */
static bool errs_to_one_side(const judged_block *judged) {
    const encoded_block *block = &judged->block;
    double total = 0, inward = 0, by_sub_block = 0, unscaled = 0;
    double sides[2][DT_MAX_BLOCK_ELEMENTS];
    decode_block(block, actual_outputs(block->call), -1, sides[0]);
    decode_block(block, actual_outputs(block->call), 1, sides[1]);
    for (int first = 0; first < block->count; first += block->sub_block) {
        double down = 0;
        for (int i = first; i < first + block->sub_block && i < block->count; i++) {
            double error = block->x[i] - judged->actual[i];
            double gap =
                fmax(fabs(sides[0][i] - judged->actual[i]), fabs(sides[1][i] - judged->actual[i]));
            if (gap > 0 && fabs(error) > 1.01 * gap) {
                return false;
            }
            total += fabs(error);
            unscaled += gap > 0 ? 0 : fabs(error);
            inward += block->x[i] < 0 ? -error : error;
            down += error;
        }
        by_sub_block += fabs(down);
    }
    return unscaled < total && fmax(fabs(inward), by_sub_block) > 0.9 * total;
}

unsigned traits_of(const judged_block *judged, bool was_poisoned) {
    const encoded_block *block = &judged->block;
    if (was_poisoned && is_unwritten(block)) {
        return 1U << TRAIT_NOT_WRITTEN;
    }
    if (judged->flaw == HIGH_BITS_SET || judged->flaw == SCALE_INVALID) {
        return 1U << (judged->flaw == HIGH_BITS_SET ? TRAIT_HIGH_BITS : TRAIT_INVALID_SCALE);
    }
    return 1U << TRAIT_TOO_FAR | traits_of_size(judged) |
           (unsigned)has_wrapped_scale(judged) << TRAIT_SCALE_WRAPS |
           (unsigned)has_swapped_nibbles(judged) << TRAIT_SWAPPED_NIBBLES |
           (unsigned)lacks_minimum(judged) << TRAIT_MINIMUM_DROPPED |
           (unsigned)is_wrong_only_around_worst(judged, 1) << TRAIT_WRONG_ELEMENT |
           (unsigned)is_wrong_only_around_worst(judged, block->sub_block) << TRAIT_WRONG_SUB_BLOCK |
           (unsigned)errs_to_one_side(judged) << TRAIT_TRUNCATED;
}
