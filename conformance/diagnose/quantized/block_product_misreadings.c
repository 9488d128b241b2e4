#include "block_product_misreadings.h"

#include "bounds.h"
#include "fatal.h"
#include "operands.h"

#include <dtcheck/block_fields.h>
#include <math.h>
#include <stdlib.h>

enum { GROUP = 32, TOP_CODE = 127, WHOLE_COLUMN = INT32_MAX };

/* clang-format off */
const product_misreading product_misreadings[] = {
    {0, NO_CHANGE, 0, 0, "is right"},
    {PRODUCT_DROPS_BLOCKS, LAST_BLOCK_DROPPED, 0, 0, "leaves out the last block of a row"},
    {PRODUCT_DROPS_BLOCKS, LAST_BLOCK_DROPPED, 1, 0, "leaves out the last block of a row that has several"},
    {PRODUCT_DROPS_BLOCKS, FIRST_BLOCK_DROPPED, 0, 0, "leaves out the first block of a row"},
    {PRODUCT_DROPS_BLOCKS, SPARE_BLOCKS_DROPPED, 2, 0, "takes blocks in pairs, and leaves out an odd last one"},
    {PRODUCT_DROPS_BLOCKS, SPARE_BLOCKS_DROPPED, 4, 0, "takes 4 blocks at a time, and leaves out the rest"},
    {PRODUCT_DROPS_BLOCKS, SPARE_BLOCKS_DROPPED, 8, 0, "takes 8 blocks at a time, and leaves out the rest"},
    {PRODUCT_DROPS_BLOCKS, SPARE_BLOCKS_DROPPED, 16, 0, "takes 16 blocks at a time, and leaves out the rest"},
    {PRODUCT_DROPS_BLOCKS, SPARE_BLOCKS_DROPPED, 32, 0, "takes 32 blocks at a time, and leaves out the rest"},
    {PRODUCT_DROPS_BLOCKS, LATER_TERMS_DROPPED, 1024, 0, "stops after 1024 terms"},
    {PRODUCT_DROPS_BLOCKS, LATER_TERMS_DROPPED, 2048, 0, "stops after 2048 terms"},
    {PRODUCT_DROPS_BLOCKS, LATER_TERMS_DROPPED, 4096, 0, "stops after 4096 terms"},
    {PRODUCT_DROPS_BLOCKS, LATER_TERMS_DROPPED, 8192, 0, "stops after 8192 terms"},
    {PRODUCT_NIBBLE_ORDER, NIBBLES_SWAPPED, 0, 0, "takes the high nibble for the low one"},
    {PRODUCT_NIBBLE_ORDER, NIBBLES_IN_RUNS, 0, 1, "takes the two nibbles of a byte for adjacent weights, the low one first"},
    {PRODUCT_NIBBLE_ORDER, NIBBLES_SWAPPED, 0, 1, "takes the two nibbles of a byte for adjacent weights, the high one first"},
    {PRODUCT_NIBBLE_ORDER, NIBBLES_IN_RUNS, 0, 16, "takes the low nibbles of 16 bytes, and then their high ones"},
    {PRODUCT_NIBBLE_ORDER, NIBBLES_IN_RUNS, 0, 32, "takes the low nibbles of 32 bytes, and then their high ones"},
    {PRODUCT_HIGH_BITS, HIGH_BITS_LOST, 0, 0, "leaves them out"},
    {PRODUCT_MISSING_OFFSET, OFFSET_KEPT, 0, 0, "does not subtract it from the codes"},
    {PRODUCT_UNSIGNED, CODES_UNSIGNED, 0, 0, "does so with the codes"},
    {PRODUCT_UNSIGNED, SUB_SCALES_UNSIGNED, 0, 0, "does so with the scales of sub-blocks"},
    {PRODUCT_MISSING_MINIMUM, MINIMUM_LOST, 0, 0, "multiplies only the codes by the activations"},
    {PRODUCT_MINIMUM_SIGN, MINIMUM_NEGATED, 0, 0, "negates the minimum"},
    {PRODUCT_NEIGHBOUR_SCALE, SCALE_OF_FIRST, 0, 0, "gives every block the scale of the row's first"},
    {PRODUCT_NEIGHBOUR_SCALE, SCALE_BESIDE, -1, 0, "gives a block the scale of the one before it"},
    {PRODUCT_NEIGHBOUR_SCALE, SCALE_BESIDE, 1, 0, "gives a block the scale of the one after it"},
    {PRODUCT_NEIGHBOUR_SCALE, SCALE_BESIDE, -1, 1, "gives a block the scale and the sub-scales of the one before it"},
    {PRODUCT_NEIGHBOUR_SCALE, SCALE_BESIDE, 1, 1, "gives a block the scale and the sub-scales of the one after it"},
    {PRODUCT_NEIGHBOUR_SCALE, SCALE_OF_FIRST_IN_RUN, 0, 2, "gives both blocks of a pair the scale of the first"},
    {PRODUCT_NEIGHBOUR_SCALE, SCALE_OF_FIRST_IN_RUN, 0, 4, "gives each 4 blocks the scale of the first"},
    {PRODUCT_NEIGHBOUR_SCALE, SUB_SCALE_OF_FIRST_IN_RUN, 0, 2, "gives both sub-blocks of a pair the scale of the first"},
    {PRODUCT_NEIGHBOUR_SCALE, SUB_SCALE_OF_FIRST_IN_RUN, 0, DT_MAX_SUB_BLOCKS, "gives every sub-block the scale of the block's first"},
    {PRODUCT_NEIGHBOUR_SCALE, FIRST_ACTIVATION_SCALE, 0, 0, "gives all the quantized activations the scale of their first block"},
    {PRODUCT_COARSE_ACTIVATIONS, FEWER_LEVELS, 7, GROUP, "quantizes them to 4 bits"},
    {PRODUCT_COARSE_ACTIVATIONS, FEWER_LEVELS, 8, GROUP, "quantizes them to 4 bits"},
    {PRODUCT_COARSE_ACTIVATIONS, FEWER_LEVELS, 15, GROUP, "quantizes them to 5 bits"},
    {PRODUCT_COARSE_ACTIVATIONS, FEWER_LEVELS, 31, GROUP, "quantizes them to 6 bits"},
    {PRODUCT_COARSE_ACTIVATIONS, FEWER_LEVELS, 63, GROUP, "quantizes them to 7 bits"},
    {PRODUCT_COARSE_ACTIVATIONS, FEWER_LEVELS, TOP_CODE, WHOLE_COLUMN, "quantizes them with one scale for a whole column"},
    {PRODUCT_SUMS_OVERFLOW, SUMS_SATURATED, 1, 2, "clamps each pair of products of unsigned codes, as maddubs does"},
    {PRODUCT_SUMS_OVERFLOW, SUMS_SATURATED, 0, GROUP, "clamps the sum of each 32 products"},
    {PRODUCT_SUMS_OVERFLOW, SUMS_SATURATED, 1, GROUP, "clamps the sum of each 32 products of unsigned codes"},
    {PRODUCT_SUMS_OVERFLOW, SUMS_WRAPPED, 0, GROUP, "lets the sum of each 32 products wrap around"},
    {PRODUCT_SUMS_OVERFLOW, SUMS_WRAPPED, 1, GROUP, "lets the sum of each 32 products of unsigned codes wrap around"},
    {0},
};
/* clang-format on */

static dt_block_layout misread_layout(const product_misreading *how, dt_block_layout layout) {
    const product_change change = how->change;
    for (dt_block_part *part = layout.parts; part->count; part++) {
        const bool is_code = part->first == DT_FIELD_CODES;
        if (is_code && part->width == 4 &&
            (change == NIBBLES_SWAPPED || change == NIBBLES_IN_RUNS)) {
            const bool is_high_first = change == NIBBLES_SWAPPED && (how->span || part->step > 0);
            part->run = how->span && 2 * how->span <= part->count ? how->span : part->run;
            part->shift = is_high_first ? 4 : 0;
            part->step = is_high_first ? -4 : 4;
        }
    }
    layout.code_offset = change == OFFSET_KEPT ? 0 : layout.code_offset;
    layout.signed_codes &= change != CODES_UNSIGNED;
    layout.signed_sub_scales &= change != SUB_SCALES_UNSIGNED;
    layout.minimum_sign *= change == MINIMUM_LOST ? 0 : change == MINIMUM_NEGATED ? -1 : 1;
    return layout;
}

static int64_t block_of_scale(const product_misreading *how, int64_t block, int64_t blocks) {
    const int64_t beside = block + how->number;
    return how->change == SCALE_OF_FIRST          ? 0
           : how->change == SCALE_OF_FIRST_IN_RUN ? block - block % how->span
           : how->change == SCALE_BESIDE && beside >= 0 && beside < blocks ? beside
                                                                           : block;
}

static dt_block_fields misread_fields(const product_misreading *how, const dt_block_layout *layout,
                                      const terms *row, int64_t block) {
    dt_block_fields fields, other;
    dt_block_unpack(layout, term_at(row, block * layout->bytes), &fields);
    const int64_t source = block_of_scale(how, block, row->count / layout->bytes);
    if (source != block) {
        dt_block_unpack(layout, term_at(row, source * layout->bytes), &other);
        fields.bits[DT_FIELD_SCALE] = other.bits[DT_FIELD_SCALE];
        for (int i = 0; how->change == SCALE_BESIDE && how->span && i < DT_MAX_SUB_BLOCKS; i++) {
            fields.bits[DT_FIELD_SUB_SCALES + i] = other.bits[DT_FIELD_SUB_SCALES + i];
        }
    }
    for (int i = 0; how->change == SUB_SCALE_OF_FIRST_IN_RUN && i < DT_MAX_SUB_BLOCKS; i++) {
        fields.bits[DT_FIELD_SUB_SCALES + i] = fields.bits[DT_FIELD_SUB_SCALES + i - i % how->span];
    }
    for (const dt_block_part *part = layout->parts; how->change == HIGH_BITS_LOST && part->count;
         part++) {
        for (int i = 0; part->first == DT_FIELD_CODES && part->position && i < part->count; i++) {
            fields.bits[DT_FIELD_CODES + i] &= (1U << part->position) - 1;
        }
    }
    return fields;
}

static double greatest_of(const double *x, int64_t count) {
    double greatest = 0;
    for (int64_t i = 0; i < count; i++) {
        greatest = fmax(greatest, fabs(x[i]));
    }
    return greatest;
}

static bool is_dropped(const product_misreading *how, int64_t k, int64_t length, int elements) {
    const int64_t block = k / elements, blocks = length / elements;
    return (how->change == LAST_BLOCK_DROPPED && block == blocks - 1 && block >= how->number) ||
           (how->change == FIRST_BLOCK_DROPPED && block == 0) ||
           (how->change == SPARE_BLOCKS_DROPPED && block >= blocks - blocks % how->number) ||
           (how->change == LATER_TERMS_DROPPED && k >= how->number);
}

static double *misread_activations(const product_misreading *how, const terms *column,
                                   int elements) {
    double *x = allocate((size_t)column->count, sizeof *x);
    for (int64_t k = 0; k < column->count; k++) {
        x[k] = is_dropped(how, k, column->count, elements) ? 0 : term_value(column, k, 0);
    }
    const bool rescales = how->change == FEWER_LEVELS || how->change == FIRST_ACTIVATION_SCALE;
    const int64_t span = how->span ? how->span : GROUP;
    double of_first = 0;
    for (int64_t first = 0; rescales && first < column->count; first += span) {
        const int64_t count = column->count - first < span ? column->count - first : span;
        const double amax = greatest_of(x + first, count);
        of_first = first ? of_first : amax;
        for (double *each = x + first; amax > 0 && each < x + first + count; each++) {
            *each = how->number ? round(*each / amax * how->number) * amax / how->number
                                : *each / amax * of_first;
        }
    }
    return x;
}

static double in_16_bits(const product_misreading *how, double sum) {
    return how->change == SUMS_SATURATED ? fmin(fmax(sum, INT16_MIN), INT16_MAX)
                                         : sum - 0x1p16 * floor(sum / 0x1p16 + 0.5);
}

/* What a block's sum gains where 16 bits hold sums of products of codes. */
static double overflow_error(const product_misreading *how, const dt_block_layout *layout,
                             dt_block_fields fields, const double *x) {
    static const float one[] = {1};
    double products[DT_MAX_BLOCK_ELEMENTS];
    for (int i = 0; i < layout->elements; i++) {
        const uint32_t code = fields.bits[DT_FIELD_CODES + i];
        const int offset = layout->signed_codes ? 128 : layout->code_offset;
        const double level = layout->levels
                                 ? layout->levels[code]
                                 : (double)(layout->signed_codes ? code ^ 128 : code) - offset;
        products[i] = (level + (!how->number ? 0 : layout->levels ? 128 : offset)) * x[i];
        fields.bits[DT_FIELD_CODES + i] = 0;
    }
    dt_block_layout of_steps = *layout;
    of_steps.levels = one;
    of_steps.minimum_sign = 0;
    float steps[DT_MAX_BLOCK_ELEMENTS];
    dt_block_values(&of_steps, &fields, NULL, steps);
    const int span =
        layout->sub_block && layout->sub_block < how->span ? layout->sub_block : how->span;
    double error = 0;
    for (int first = 0; first < layout->elements; first += span) {
        const double scale = greatest_of(x + first - first % GROUP, GROUP) / TOP_CODE;
        double sum = 0;
        for (int i = first; scale > 0 && i < first + span; i++) {
            sum +=
                products[i] / scale; /* NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult) */
        }
        error += (in_16_bits(how, sum) - sum) * scale * steps[first];
    }
    return error;
}

misread_result misread_product(const product_misreading *how, element_ref at) {
    const dt_block_layout layout =
        misread_layout(how, *dt_block_layout_of(at.call->args.block_format));
    const terms row = terms_of(at, 0), column = terms_of(at, 1);
    double *x = misread_activations(how, &column, layout.elements), reach = 0;
    misread_result found = {.unit = INFINITY, .fits_bf16 = true};
    for (int64_t block = 0; block < row.count / layout.bytes; block++) {
        const dt_block_fields fields = misread_fields(how, &layout, &row, block);
        const double *own = x + block * layout.elements;
        float weights[DT_MAX_BLOCK_ELEMENTS];
        dt_block_values(&layout, &fields, NULL, weights);
        double greatest = 0, total = 0;
        for (int i = 0; i < layout.elements; i++) {
            const double term = weights[i] * own[i], size = fabs((double)weights[i]);
            found.value += term;
            found.mass += fabs(term);
            found.terms += own[i] != 0;
            found.unit = fmin(found.unit, lowest_bit(term));
            found.fits_bf16 &= size < 256 * lowest_bit(size);
            greatest = fmax(greatest, size);
            total += fabs(own[i]);
        }
        reach += greatest * total;
        found.value +=
            how->change >= SUMS_SATURATED ? overflow_error(how, &layout, fields, own) : 0;
    }
    free(x);
    /* Not the worst case, which would let a misreading explain too much. Activations of fewer bits
     * may have a scale in f16. */
    found.tolerance = 0x1p-20 * reach + (how->change == FEWER_LEVELS ? 0x1p-11 * found.mass : 0);
    return found;
}

float *decode_weight_row(element_ref at) {
    const dt_block_layout *layout = dt_block_layout_of(at.call->args.block_format);
    const terms row = terms_of(at, 0);
    float *weights = allocate((size_t)at.call->args.in[1].shape[0], sizeof *weights);
    for (int64_t block = 0; block < row.count / layout->bytes; block++) {
        const dt_block_fields fields = misread_fields(product_misreadings, layout, &row, block);
        dt_block_values(layout, &fields, NULL, weights + block * layout->elements);
    }
    return weights;
}
