/* cumulative_sum. Each result is the `sum` of the elements up to it. */
#include "forms.h"
#include "row_walk.h"
#include "total.h"

static void scan_integers(dt_row_walk *walk, dt_dtype output) {
    const dt_range range = dt_range_of(output);
    const bool is_signed = walk->source.is_signed;
    dt_int128 sum = 0;
    dt_chunk chunk;
    for (int count; (count = dt_row_walk_load(walk, &chunk)) > 0;) {
        for (int i = 0; i < count; i++) {
            uint64_t *word = &chunk.part[0][i];
            sum += is_signed ? (dt_int128)(int64_t)*word : (dt_int128)*word;
            *word = output == DT_BOOL ? sum != 0 : dt_range_wrap((uint64_t)sum, &range);
        }
        dt_chunk_store(&chunk, walk->row.lines[1], count);
    }
}

static void scan_exactly(dt_row_walk *walk, dt_dtype work, dt_dtype output, const dt_rules *rules) {
    const dt_codec target = dt_codec_of(output, rules, false);
    const int parts = dt_part_count(output);
    dt_total totals[2];
    for (int p = 0; p < parts; p++) {
        dt_total_start(&totals[p], output, &target, rules);
    }
    dt_chunk chunk;
    for (int count; (count = dt_row_walk_load(walk, &chunk)) > 0;) {
        for (int p = 0; p < parts; p++) {
            for (int i = 0; i < count; i++) {
                if (p < dt_part_count(work)) {
                    dt_exact term = dt_decode_word(chunk.part[p][i], &walk->source);
                    dt_total_add(&totals[p], &term, 1);
                }
                chunk.part[p][i] = dt_round(dt_total_value(&totals[p], 1), &target);
            }
        }
        dt_chunk_store(&chunk, walk->row.lines[1], count);
    }
}

dt_status dt_compute_cumulative_sum(const dt_call *call, const dt_rules *rules, dt_error *error) {
    (void)error;
    dt_dtype input = call->in[0].dtype, output = call->out[0].dtype;
    dt_dtype work = dt_is(input, DT_KIND_BOOL | DT_INTEGERS) ? input : output;
    dt_row_walk walk;
    dt_row_walk_start(&walk, call, call->axis, work, rules);
    while (dt_row_walk_next(&walk)) {
        if (dt_is(output, DT_FLOATS | DT_KIND_COMPLEX)) {
            scan_exactly(&walk, work, output, rules);
        } else {
            scan_integers(&walk, output);
        }
    }
    return DT_OK;
}
