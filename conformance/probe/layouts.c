#include "layouts.h"

#include "fatal.h"

#include <stdlib.h>

/* Room for every divisor of a length. */
enum { MOST_NUMBERS = 128 };

typedef struct numbers {
    int64_t items[MOST_NUMBERS];
    int count;
} numbers;

static void add_number(numbers *list, int64_t number) {
    for (int i = 0; i < list->count; i++) {
        if (list->items[i] == number) {
            return;
        }
    }
    if (list->count < MOST_NUMBERS) {
        list->items[list->count++] = number;
    }
}

static void add_layout(layouts *found, dt_accumulator layout) {
    found->items = grow(found->items, found->count, sizeof *found->items);
    found->items[found->count++] = layout;
}

typedef struct layout_search {
    const probed_backend *backend;
    term_range range;
    int64_t length;
    hypothesis tried;
    sample_set samples;
    numbers intervals;
    layouts *found;
    bool ran;
} layout_search;

static position_scan scan(layout_search *search, int64_t large, int64_t negative, int64_t small) {
    position_scan result;
    three_terms sum = {search->length, {large, negative, small}, 1};
    search->ran &= scan_positions(search->backend, search->range, sum, &result, &search->samples);
    return result;
}

/* A small first term survives a pair that cancels within the last partial sum, or within the second
 * half of a pairwise total. So the interval divides the position from which on that is so. A last
 * partial sum of one term shows no such position. */
static void propose_intervals(layout_search *search) {
    position_scan pair = scan(search, MOVING, search->length - 1, 0);
    int64_t start = last_change(&pair) ? last_change(&pair) : search->length - 1;
    add_number(&search->intervals, 0);
    for (int64_t count = 1; count <= start; count++) {
        bool may_be_half = (count & (count - 1)) == 0;
        if (start % count == 0 && (may_be_half || start / count >= search->length - start)) {
            add_number(&search->intervals, start / count);
        }
    }
    free(pair.kept);
}

/* The block that is first added to block 0, which is the count of lanes. With the small term in
 * some block, it is kept where the pair's second half is added sooner; so go there, and scan again.
 * Returns 0 if that has no end, as within a block that is added exactly. */
static int64_t count_lanes(layout_search *search, int64_t block) {
    enum { MOST_SCANS = 10 };
    int64_t nearest = 1;
    for (int i = 0; i < MOST_SCANS && search->ran; i++) {
        int64_t sooner = (nearest + 1) * block;
        if (sooner >= search->length) {
            return nearest;
        }
        position_scan pair = scan(search, 0, MOVING, nearest * block);
        sooner = pair.kept[sooner] ? sooner : next_change(&pair, sooner);
        free(pair.kept);
        if (!sooner) {
            return nearest;
        }
        nearest = sooner / block;
    }
    return 0;
}

/* Whether terms are cut or only their sum is changes what a scan shows, and nothing else does. */
static void try_layout(layout_search *search, dt_accumulator layout) {
    layout.fraction_bits = search->tried.model.fraction_bits;
    for (layout.cuts = DT_CUTS_TERMS; layout.cuts <= DT_CUTS_SUM; layout.cuts++) {
        search->tried.model = layout;
        if (count_misses(&search->samples, &search->tried, 0) == 0) {
            add_layout(search->found, layout);
            return;
        }
    }
}

static void try_orders(layout_search *search, dt_accumulator layout, int64_t lanes) {
    int joins = lanes > 3 ? DT_JOIN_SEQUENTIAL + 1 : lanes == 3 ? DT_JOIN_HALVES + 1 : 1;
    layout.lanes = (uint16_t)(lanes > 1 ? lanes : 0);
    for (layout.order = 0; layout.order <= DT_ORDER_ODD_FIRST; layout.order++) {
        for (layout.join = 0; layout.join < joins; layout.join++) {
            try_layout(search, layout);
        }
    }
}

static void try_block(layout_search *search, int64_t block, int64_t lanes, bool interleaved) {
    enum { MOST_LANES = 64 };
    for (int i = 0; search->ran && i < search->intervals.count; i++) {
        int64_t interval = search->intervals.items[i];
        dt_accumulator layout = {(uint32_t)interval, (uint16_t)block, .f8_as_f16 = interleaved};
        /* No scan can count lanes that have one block each. */
        int64_t blocks = ((interval ? interval : search->length) + block - 1) / block;
        if (interval == 0 || interval >= block) {
            try_orders(search, layout, lanes);
        }
        if (interval > block && blocks != lanes && blocks <= MOST_LANES && !interleaved) {
            try_orders(search, layout, blocks);
        }
    }
}

/* If terms are cut, a small one is lost in the block of a pair that cancels. If only the sum is, a
 * small one is kept where the pair's second half is in its block. */
static void propose_blocks(layout_search *search, numbers *blocks, numbers *interleaved) {
    position_scan scans[] = {scan(search, 0, 1, MOVING), scan(search, 0, MOVING, 1)};
    for (int i = 0; i < 2; i++) {
        int64_t first = next_change(&scans[i], 0), last = last_change(&scans[i]);
        if (scans[i].kept[2] == (i == 1)) {
            add_number(blocks, first ? first : search->length);
        } else if (first == 4 && last % 4 == 2) {
            add_number(interleaved, last / 2 + 1);
        }
    }
    /* No order of single terms that a model has keeps all three. */
    if (!scans[1].kept[2] || !scans[1].kept[3] || !scans[1].kept[4]) {
        add_number(blocks, 1);
    }
    add_number(blocks, 2);
    free(scans[0].kept);
    free(scans[1].kept);
}

/* Lanes of shorter blocks, joined by halves, can look like a block as long as a partial sum. */
static bool is_plain_block(const dt_accumulator *layout, int64_t length) {
    return layout->block > 2 &&
           layout->block < (layout->promote_every ? layout->promote_every : length);
}

bool find_layouts(const probed_backend *backend, term_range range, int64_t length,
                  const hypothesis *start, layouts *found) {
    layout_search search = {backend, range, length, *start, .found = found, .ran = true};
    numbers blocks = {0}, interleaved = {0};
    propose_blocks(&search, &blocks, &interleaved);
    propose_intervals(&search);
    for (int i = 0; i < interleaved.count; i++) {
        try_block(&search, interleaved.items[i], 1, true);
    }
    for (int i = 0; i < blocks.count && !(found->count && is_plain_block(found->items, length));
         i++) {
        int64_t lanes = count_lanes(&search, blocks.items[i]);
        found->lanes = blocks.items[i] == 1 ? lanes : found->lanes;
        try_block(&search, blocks.items[i], lanes ? lanes : 1, false);
    }
    samples_free(&search.samples);
    return search.ran;
}

layouts usual_layouts(void) {
    enum { LONGEST = 64 };
    static const uint16_t blocks[] = {1, 32, 16, 8, 4, 2, 64, 128};
    static const uint32_t intervals[] = {0, 128, 256, 64};
    layouts usual = {0};
    for (size_t i = 0; i < sizeof intervals / sizeof *intervals; i++) {
        for (size_t j = 0; j < sizeof blocks / sizeof *blocks; j++) {
            add_layout(&usual, (dt_accumulator){intervals[i], .block = blocks[j]});
        }
    }
    for (int block = 3; block < LONGEST; block++) {
        if (block & (block - 1)) {
            add_layout(&usual, (dt_accumulator){.block = (uint16_t)block});
        }
    }
    return usual;
}
