/* `cast_stochastic`. The random bits pick a direction, and dt_round does the rest. */
#include "cursor.h"
#include "forms.h"

#include <inttypes.h>

/* The part of an ulp that truncating loses, as a multiple of 2^-64 with a sticky lowest bit. */
static uint64_t fraction_of(dt_exact value, const dt_codec *to) {
    int short_of_normal = value.exponent < to->min_exponent ? to->min_exponent - value.exponent : 0;
    int dropped = 63 - to->mantissa_bits + short_of_normal;
    if (dropped <= 64) {
        return value.significand << (64 - dropped);
    }
    return dropped >= 128
               ? 1
               : value.significand >> (dropped - 64) | (value.significand << (128 - dropped) != 0);
}

/* How many of the 2^bits random values round away: the fraction, rounded to that many bits. */
static uint64_t count_of(uint64_t fraction, int bits, int variant) {
    static const int roundings[] = {[DT_STOCHASTIC_A] = DT_TOWARD_ZERO,
                                    [DT_STOCHASTIC_B] = DT_TIES_AWAY,
                                    [DT_STOCHASTIC_C] = DT_NEAREST_EVEN};
    return dt_drop_bits((dt_exact){.significand = fraction}, 64 - bits,
                        dt_direction_of(roundings[variant]));
}

static dt_status check_random_values(const dt_call *call, dt_error *error) {
    dt_cursor cursor;
    dt_cursor_start(&cursor, 1, (const dt_view *[]){&call->in[1]});
    while (dt_cursor_next(&cursor)) {
        dt_chunk random;
        dt_chunk_load(&random, cursor.lines[0], cursor.count);
        for (int i = 0; i < cursor.count; i++) {
            if (random.part[0][i] >> dt_call_bit_count(call)) {
                return dt_fail(error, DT_ERROR_VALUE,
                               "cast_stochastic: the random value %" PRIu64
                               " has more than %d bits; mask it, or raise the bit count",
                               random.part[0][i], dt_call_bit_count(call));
            }
        }
    }
    return DT_OK;
}

dt_status dt_compute_cast_stochastic(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_status status = check_random_values(call, error);
    if (status != DT_OK) {
        return status;
    }
    const int bits = dt_call_bit_count(call), variant = rules->value[DT_RULE_STOCHASTIC];
    const dt_decoder from = dt_decoder_of(call->in[0].dtype, rules);
    /* Past the range it overflows as rounding to nearest does, whichever way the bits point. */
    dt_rules nearest = *rules;
    nearest.value[DT_RULE_ROUNDING] = DT_NEAREST_EVEN;
    dt_codec to = dt_codec_of(call->out[0].dtype, &nearest, false);
    dt_cursor cursor;
    dt_cursor_start(&cursor, 3, (const dt_view *[]){&call->out[0], &call->in[0], &call->in[1]});
    while (dt_cursor_next(&cursor)) {
        dt_exact values[DT_CHUNK];
        dt_chunk chunk;
        dt_decode_line(&from, cursor.lines[1], values, cursor.count);
        dt_chunk_load(&chunk, cursor.lines[2], cursor.count);
        for (int i = 0; i < cursor.count; i++) {
            uint64_t count = count_of(fraction_of(values[i], &to), bits, variant);
            uint64_t threshold = ((count + chunk.part[0][i]) >> bits) - 1; /* 0 after a carry */
            to.direction = (dt_direction){{threshold, threshold}, 0};
            chunk.part[0][i] = dt_round(values[i], &to);
        }
        dt_chunk_store(&chunk, cursor.lines[0], cursor.count);
    }
    return DT_OK;
}
