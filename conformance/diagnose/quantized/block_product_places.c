#include "block_product_places.h"

#include "block_activations.h"
#include "block_results.h"
#include "element.h"
#include "experiments.h"
#include "fatal.h"
#include "mismatch_groups.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A condition on a result. Those before FIRST_TRAIT are tried with each power of two. */
typedef enum condition {
    SPARE_ROWS,
    LATER_ROWS,
    SPARE_COLUMNS,
    LATER_COLUMNS,
    FEW_COLUMNS,
    MANY_COLUMNS,
    SPARE_BLOCKS,
    MANY_BLOCKS,
    FIRST_TRAIT,
    SCALE_NOT_FINITE = FIRST_TRAIT,
    SCALE_SUBNORMAL,
    GROUP_OF_ZEROS,
    LARGE_CODES,
    EXTREME_ACTIVATIONS,
    NOT_HELD,
    NOT_FINITE,
    CONDITION_END
} condition;

static const struct {
    block_product_cause cause;
    const char *before, *after; /* the number */
} conditions[CONDITION_END] = {
    [SPARE_ROWS] = {PRODUCT_ROWS, "Every wrong result is in a row past the last whole tile of",
                    "."},
    [LATER_ROWS] = {PRODUCT_ROWS, "Every wrong result is in a row from", " on."},
    [SPARE_COLUMNS] = {PRODUCT_COLUMNS,
                       "Every wrong result is in a column past the last whole tile of", "."},
    [LATER_COLUMNS] = {PRODUCT_COLUMNS, "Every wrong result is in a column from", " on."},
    [FEW_COLUMNS] = {PRODUCT_BATCH, "Every call that fails has a batch of at most", "."},
    [MANY_COLUMNS] = {PRODUCT_BATCH, "Every call that fails has a batch of over", "."},
    [SPARE_BLOCKS] = {PRODUCT_LENGTH,
                      "In every call that fails, the blocks of a row are no multiple of", "."},
    [MANY_BLOCKS] = {PRODUCT_LENGTH,
                     "In every call that fails, the count of a row's blocks is over", "."},
    [SCALE_NOT_FINITE] = {PRODUCT_NONFINITE_SCALE, "Every result of such a row must be inf or NaN.",
                          NULL},
    [SCALE_SUBNORMAL] = {PRODUCT_SUBNORMAL_SCALE, "Rows whose scales are all normal are right.",
                         NULL},
    [GROUP_OF_ZEROS] = {PRODUCT_ZERO_ACTIVATIONS, "Their scale is 0, which has no reciprocal.",
                        NULL},
    [LARGE_CODES] = {PRODUCT_SUMS_OVERFLOW,
                     "Wrong only where most activations have the greatest 8-bit code.", NULL},
    [EXTREME_ACTIVATIONS] = {PRODUCT_ACTIVATION_RANGE,
                             "Columns whose greatest is between 2^-6 and 2^6 are right.", NULL},
    [NOT_HELD] = {PRODUCT_ACTIVATION_ROUNDING,
                  "It rounds them as no value of block_activations does: check the block size, the "
                  "divisor 127, and that codes are the nearest.",
                  NULL},
};

enum { POWERS = 9 };

static unsigned traits_of_column(const dt_call *args, int64_t column) {
    const int64_t length = args->in[1].shape[0];
    const dt_rules plain = {0};
    estimate *room = allocate((size_t)(length + length / SUM_SPAN), sizeof *room);
    activation_column x = {.items = room, .shifts = length ? room + length : room};
    bool is_held = true, has_zeros = false;
    for (int choice = DT_ACTIVATIONS_Q8_K; choice >= DT_ACTIVATIONS_EXACT; choice--) {
        activation_scheme schemes[MOST_SCHEMES];
        schemes_of_choice(choice, schemes);
        read_activation_column(args, column, schemes[0], DT_NO_DTYPE, &plain, &x);
        is_held = is_held && x.unit > 0 && !x.has_nan && !x.overflows;
    }
    double greatest = 0;
    for (int64_t first = 0; first < length; first += SUM_SPAN) {
        double amax = 0;
        for (int64_t k = first; k < first + SUM_SPAN; k++) {
            amax = fmax(amax, fabs(x.items[k].value));
        }
        has_zeros = has_zeros || amax == 0;
        greatest = fmax(greatest, amax);
    }
    free(room);
    if (x.has_nan || x.overflows) {
        return 1U << NOT_FINITE;
    }
    return (unsigned)has_zeros << GROUP_OF_ZEROS | (unsigned)!is_held << NOT_HELD |
           (unsigned)(x.total > 0.75 * greatest * (double)length) << LARGE_CODES |
           (unsigned)(greatest > 0 && (greatest < 0x1p-6 || greatest > 0x1p6))
               << EXTREME_ACTIVATIONS;
}

bool *find_held_columns(const test_call *call) {
    const int64_t width = call->args.in[1].shape[1];
    bool *is_held = allocate((size_t)width, sizeof *is_held);
    for (int64_t i = 0; i < width; i++) {
        is_held[i] = !(traits_of_column(&call->args, i) & (1U << NOT_HELD | 1U << NOT_FINITE));
    }
    return is_held;
}

static unsigned traits_of_row(const dt_call *args, int64_t row) {
    const dt_block_layout *layout = dt_block_layout_of(args->block_format);
    const double least = least_normal_of(layout->scale_dtype == DT_F16 ? DT_F16 : DT_F32);
    unsigned traits = 0;
    for (int64_t at = 0; at < args->in[0].shape[1]; at += layout->bytes) {
        const uint8_t *block = element_at(args->in[0].data, DT_U8, row * args->in[0].shape[1] + at);
        for (const dt_block_part *part = layout->parts; part->count; part++) {
            uint32_t bits = 0;
            for (int i = 0; part->first <= DT_FIELD_MINIMUM && i < part->width / 8; i++) {
                bits |= (uint32_t)block[part->offset + i] << 8 * i;
            }
            const double scale =
                part->first <= DT_FIELD_MINIMUM ? block_scale_value(layout, bits) : 1;
            traits |= (unsigned)!isfinite(scale) << SCALE_NOT_FINITE |
                      (unsigned)(fabs(scale) < least) << SCALE_SUBNORMAL;
        }
    }
    return traits;
}

static bool holds(condition which, int64_t number, const dt_call *args, int64_t row,
                  int64_t column) {
    const int64_t rows = args->out[0].shape[0], columns = args->out[0].shape[1];
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the call has a format */
    const int64_t blocks = args->in[0].shape[1] / dt_block_of(args->block_format)->bytes;
    const bool all[FIRST_TRAIT] = {[SPARE_ROWS] = row >= rows - rows % number,
                                   [LATER_ROWS] = row >= number,
                                   [SPARE_COLUMNS] = column >= columns - columns % number,
                                   [LATER_COLUMNS] = column >= number,
                                   [FEW_COLUMNS] = columns <= number,
                                   [MANY_COLUMNS] = columns > number,
                                   [SPARE_BLOCKS] = blocks % number != 0,
                                   [MANY_BLOCKS] = blocks > number};
    return all[which];
}

/* Each call counts alike, however many results it has. */
typedef struct tally {
    double wrong, right; /* the shares of the calls that meet a condition, and are so */
    bool is_refuted;     /* by a wrong result that does not meet it */
} tally;

typedef struct tallies {
    tally of[CONDITION_END][POWERS], all;
} tallies;

static void count_result(tally *counts, bool meets, bool is_wrong, double share) {
    counts->is_refuted |= is_wrong && !meets;
    *(is_wrong ? &counts->wrong : &counts->right) += meets ? share : 0;
}

static void count_call(tallies *counts, const test_call *call, const uint8_t *places) {
    const int64_t count = count_places_of_call(call), width = call->args.in[1].shape[1];
    unsigned *of_columns = allocate((size_t)width, sizeof *of_columns), of_row = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = i / width, column = i % width;
        of_columns[column] = row ? of_columns[column] : traits_of_column(&call->args, column);
        of_row = column ? of_row : traits_of_row(&call->args, row);
        const bool is_wrong = places[i] == TO_TEST;
        const double share = is_wrong || !places[i] ? 1 / (double)count : 0;
        count_result(&counts->all, true, is_wrong, share);
        for (condition which = 0; which < CONDITION_END; which++) {
            for (int power = 0; power < (which < FIRST_TRAIT ? POWERS : 1); power++) {
                const bool meets = which < FIRST_TRAIT
                                       ? holds(which, 1 << power, &call->args, row, column)
                                       : (of_row | of_columns[column]) >> which & 1;
                /* What a quantizer makes of inf and NaN is part of how it rounds. */
                const bool is_excused = which == NOT_HELD && (of_columns[column] >> NOT_FINITE & 1);
                count_result(&counts->of[which][power], meets || is_excused, is_wrong, share);
            }
        }
    }
    free(of_columns);
}

static int64_t width_of(const test_call *call) {
    return call->args.in[1].shape[1];
}

/* The count of columns that all the failing calls have and no others, or 0. A call with weights
 * of the same shape must pass, or else that shape may be the cause. */
static int64_t find_only_batch(const call_list *list, const uint8_t *places) {
    size_t first = 0;
    for (const uint8_t *at = places; first < list->count; first++) {
        const size_t count = (size_t)count_places_of_call(list->items[first]);
        if (memchr(at, TO_TEST, count)) {
            break;
        }
        at += count;
    }
    if (first == list->count) {
        return 0;
    }
    const test_call *failing = list->items[first];
    bool has_control = false;
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        const size_t count = (size_t)count_places_of_call(call);
        const bool fails = memchr(places, TO_TEST, count);
        if (count && fails != (width_of(call) == width_of(failing))) {
            return 0;
        }
        has_control |= count && !fails &&
                       call->args.in[0].shape[0] == failing->args.in[0].shape[0] &&
                       call->args.in[0].shape[1] == failing->args.in[0].shape[1];
        places += count;
    }
    return has_control ? width_of(failing) : 0;
}

product_places find_product_places(const call_list *list, const uint8_t *places) {
    const int64_t batch = find_only_batch(list, places);
    tallies *counts = allocate(1, sizeof *counts);
    for (size_t i = 0; i < list->count; places += count_places_of_call(list->items[i++])) {
        if (list->items[i]->args.in[1].shape[0]) {
            count_call(counts, list->items[i], places);
        }
    }
    /* The condition that takes in the fewest right results, if it leaves out most of them. One of
     * shape must also be wrong more often than not. */
    condition best = CONDITION_END;
    int best_power = 0;
    double fewest = counts->all.right / 2;
    for (condition which = 0; which < CONDITION_END; which++) {
        for (int power = 0; power < POWERS; power++) {
            const tally *each = &counts->of[which][power];
            const bool is_better =
                each->right < fewest || (which == NOT_FINITE && each->right <= fewest);
            if (!each->is_refuted && each->wrong > (which < FIRST_TRAIT ? each->right : 0) &&
                is_better) {
                best = which;
                best_power = power;
                fewest = each->right;
            }
        }
    }
    free(counts);
    if (best == CONDITION_END && batch) {
        return (product_places){PRODUCT_BATCH,
                                format("Every call that fails has a batch of %d.", (int)batch)};
    }
    if (best >= NOT_FINITE) { /* the patterns of every operation name that */
        return (product_places){0};
    }
    return (product_places){conditions[best].cause,
                            best < FIRST_TRAIT ? format("%s %d%s", conditions[best].before,
                                                        1 << best_power, conditions[best].after)
                                               : copy_text(conditions[best].before)};
}
