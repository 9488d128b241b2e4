/* From the inside out: a step adds one block to a running sum; a lane is the steps of every nth
 * block; a stretch joins its lanes; and the stretches, scaled, are added in f32. */
#include "accumulator_sum.h"

#include "cursor.h"
#include "total.h"

static const dt_factor one = {{DT_TOP_BIT, 0, DT_EXACT_FINITE, false}, 0};

dt_status dt_adder_start(dt_adder *adder, const dt_call *call, const dt_rules *rules,
                         dt_error *error) {
    dt_status status = dt_accumulator_of(call, rules, &adder->model, error);
    if (status != DT_OK || !adder->model.block) {
        return status;
    }
    dt_rules to_nearest = *rules;
    to_nearest.value[DT_RULE_ROUNDING] = DT_NEAREST_EVEN;
    to_nearest.value[DT_RULE_SUBNORMALS] &= DT_FLUSH_OUTPUTS; /* a running sum is no input */
    dt_dtype result = call->out[0].dtype;
    adder->narrow =
        rules->value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_NARROW && dt_is_narrow(result);
    adder->wide = dt_codec_of(dt_step_dtype(result), &to_nearest, false);
    adder->running = adder->narrow ? dt_codec_of(result, &to_nearest, false) : adder->wide;
    return DT_OK;
}

/* The terms from `start` up to `end`, which one running sum, or one set of lanes, adds up. */
typedef struct stretch {
    const dt_adder *adder;
    const dt_terms *terms;
    int64_t start, end;
} stretch;

/* Gives the factors at one place of a block. Returns false where the stretch has no term there. */
static bool term_in(const stretch *part, int64_t block, int place, dt_factor factors[2]) {
    const dt_accumulator *model = &part->adder->model;
    int64_t k = part->start + block * model->block + place;
    if (model->f8_as_f16) {
        k += place / 2 * 2 - block % 2 * (model->block - 2);
    }
    if (k < part->end) {
        factors[0] = part->terms->a[k];
        factors[1] = part->terms->b ? part->terms->b[k] : one;
    }
    return k < part->end;
}

/* A finite value in whole units of 2^exponent, of which it has under 2^63. */
static int64_t in_units(dt_exact value, int exponent, const dt_accumulator *model) {
    int rounding = model->rounding == DT_CUT_NEAREST_EVEN ? DT_NEAREST_EVEN : DT_TOWARD_ZERO;
    int64_t units =
        (int64_t)dt_drop_bits(value, 63 - (value.exponent - exponent), dt_direction_of(rounding));
    return value.negative ? -units : units;
}

static dt_exact from_units(dt_int128 units, int exponent) {
    return dt_exact_of_wide(units < 0, (dt_uint128)(units < 0 ? -units : units), exponent);
}

static int stored_exponent(dt_exact value, const dt_codec *format) {
    return value.exponent < format->min_exponent ? format->min_exponent : value.exponent;
}

/* What the running sum keeps of the result of a step. */
static dt_exact kept(const dt_adder *adder, dt_exact sum) {
    if (!adder->narrow && sum.kind == DT_EXACT_FINITE) {
        int bits = adder->model.fraction_bits, most = adder->wide.mantissa_bits;
        int unit = stored_exponent(sum, &adder->wide) - (bits < most ? bits : most);
        sum = from_units(in_units(sum, unit, &adder->model), unit);
        if (sum.exponent > adder->wide.min_exponent && sum.exponent < -adder->wide.min_exponent) {
            return sum; /* which the wide dtype holds */
        }
    }
    return dt_rounded(sum, &adder->running);
}

static dt_exact add_exactly(const stretch *part, int64_t block, dt_exact running) {
    dt_total total;
    dt_total_start(&total, DT_F64, NULL, &dt_plain_rules);
    dt_total_add(&total, &running, 1);
    dt_factor each[2];
    for (int place = 0; place < part->adder->model.block && term_in(part, block, place, each);
         place++) {
        if (part->adder->model.cuts == DT_CUTS_PRODUCTS) {
            dt_exact term = kept(part->adder, dt_exact_multiply(each[0].value, each[1].value));
            dt_total_add(&total, &term, 1);
        } else {
            dt_total_add_products(&total, &each[0].value, &each[1].value, 1, false);
        }
    }
    return dt_total_value(&total, 1);
}

/* The same sum, quickly, where one word of 128 bits spans all its terms. Returns false if not. */
static bool add_in_one_word(const stretch *part, int64_t block, dt_exact running, dt_exact *sum) {
    enum { ROOM = 113 }; /* which leaves a sign, and the carries of the longest block */
    dt_factor each[2] = {{running, 0}, one};
    dt_int128 units = 0;
    int unit = DT_FAR_EXPONENT, top = -DT_FAR_EXPONENT, place = 0;
    do {
        dt_exact a = each[0].value, b = each[1].value;
        if (!dt_exact_is_number(a) || !dt_exact_is_number(b)) {
            return false;
        }
        if (a.kind == DT_EXACT_ZERO || b.kind == DT_EXACT_ZERO) {
            continue;
        }
        int a_zeros = __builtin_ctzll(a.significand), b_zeros = __builtin_ctzll(b.significand);
        int own_top = a.exponent + b.exponent + 2, own_unit = own_top - 128 + a_zeros + b_zeros;
        int lowest = own_unit < unit ? own_unit : unit;
        top = own_top > top ? own_top : top;
        if (top - lowest > ROOM) {
            return false;
        }
        dt_uint128 product = (dt_uint128)(a.significand >> a_zeros) * (b.significand >> b_zeros);
        dt_int128 term = (dt_int128)(product << (own_unit - lowest));
        units = units ? (dt_int128)((dt_uint128)units << (unit - lowest)) : 0;
        units += a.negative != b.negative ? -term : term;
        unit = lowest;
    } while (place < part->adder->model.block && term_in(part, block, place++, each));
    *sum = from_units(units, unit);
    return true;
}

static dt_exact add_aligned(const stretch *part, int64_t block, dt_exact running) {
    const dt_accumulator *model = &part->adder->model;
    int largest = model->least_exponent ? model->least_exponent : -DT_FAR_EXPONENT;
    bool finite = dt_exact_is_number(running);
    if (running.kind == DT_EXACT_FINITE) {
        int own = stored_exponent(running, &part->adder->running);
        largest = own > largest ? own : largest;
    }
    dt_factor each[2];
    for (int place = 0; place < model->block && term_in(part, block, place, each); place++) {
        finite = finite && dt_exact_is_number(each[0].value) && dt_exact_is_number(each[1].value);
        bool zero = each[0].value.kind == DT_EXACT_ZERO || each[1].value.kind == DT_EXACT_ZERO;
        if (!zero && each[0].exponent + each[1].exponent > largest) {
            largest = each[0].exponent + each[1].exponent;
        }
    }
    if (!finite) {
        return add_exactly(part, block, running);
    }
    int unit = largest - model->fraction_bits;
    dt_int128 units = running.kind == DT_EXACT_FINITE ? in_units(running, unit, model) : 0;
    for (int place = 0; place < model->block && term_in(part, block, place, each); place++) {
        dt_exact term = dt_exact_multiply(each[0].value, each[1].value);
        units += term.kind == DT_EXACT_FINITE ? in_units(term, unit, model) : 0;
    }
    return from_units(units, unit);
}

static dt_exact step(const stretch *part, int64_t block, dt_exact running) {
    int cuts = part->adder->model.cuts;
    dt_exact sum;
    if (cuts != DT_CUTS_SUM || !add_in_one_word(part, block, running, &sum)) {
        sum = (cuts == DT_CUTS_TERMS ? add_aligned : add_exactly)(part, block, running);
    }
    return kept(part->adder, sum);
}

/* Two running sums meet in a step of their own. */
static dt_exact join_two(const dt_adder *adder, dt_exact first, dt_exact second) {
    dt_factor term = {second, stored_exponent(second, &adder->running)};
    return step(&(stretch){adder, &(dt_terms){.a = &term}, 0, 1}, 0, first);
}

/* A pairwise sum of two or more parts gives this many to its first half. */
static int64_t first_half(int64_t count) {
    return INT64_C(1) << (63 - __builtin_clzll((uint64_t)count - 1));
}

static int64_t lanes_of(const stretch *part) {
    return part->adder->model.lanes ? part->adder->model.lanes : 1;
}

static int64_t blocks_of(const stretch *part) {
    const dt_accumulator *model = &part->adder->model;
    int64_t together = model->f8_as_f16 ? 2 : 1, length = together * model->block;
    return (part->end - part->start + length - 1) / length * together;
}

/* Of `count` blocks of one lane, from the block `first` on. */
static dt_exact sum_of_blocks(const stretch *part, int64_t first, int64_t count, dt_exact running) {
    const dt_accumulator *model = &part->adder->model;
    if (model->order == DT_ORDER_PAIRWISE && !model->promote_every && count > 1) {
        int64_t half = first_half(count);
        return join_two(
            part->adder, sum_of_blocks(part, first, half, running),
            sum_of_blocks(part, first + half * lanes_of(part), count - half, dt_exact_zero(false)));
    }
    for (int64_t i = 0; i < count; i++) {
        bool swaps = model->order == DT_ORDER_ODD_FIRST && (i ^ 1) < count;
        running = step(part, first + (swaps ? i ^ 1 : i) * lanes_of(part), running);
    }
    return running;
}

/* Of `count` lanes, `apart` from each other, from the lane `first` on. Lane 0 starts at `addend`.
 */
static dt_exact sum_of_lanes(const stretch *part, int64_t first, int64_t count, int64_t apart,
                             dt_exact addend) {
    const dt_exact zero = dt_exact_zero(false);
    if (count == 1) {
        int64_t blocks = (blocks_of(part) - first + lanes_of(part) - 1) / lanes_of(part);
        return sum_of_blocks(part, first, blocks, addend);
    }
    if (part->adder->model.join == DT_JOIN_SEQUENTIAL) {
        dt_exact sum = sum_of_lanes(part, first, 1, 1, addend);
        for (int64_t lane = first + 1; lane < first + count; lane++) {
            sum = join_two(part->adder, sum, sum_of_lanes(part, lane, 1, 1, zero));
        }
        return sum;
    }
    /* Adding the upper half of a vector to the lower, again and again, joins even and odd last. */
    if (part->adder->model.join == DT_JOIN_HALVES) {
        return join_two(part->adder, sum_of_lanes(part, first, (count + 1) / 2, 2 * apart, addend),
                        sum_of_lanes(part, first + apart, count / 2, 2 * apart, zero));
    }
    int64_t half = first_half(count);
    return join_two(part->adder, sum_of_lanes(part, first, half, 1, addend),
                    sum_of_lanes(part, first + half, count - half, 1, zero));
}

/* How the terms fall into stretches: `per_span` of up to `length` in each span of one scale. */
typedef struct partition {
    const dt_adder *adder;
    const dt_terms *terms;
    int64_t span, length, per_span;
} partition;

static dt_exact scaled_stretch(const partition *all, int64_t index, dt_exact addend) {
    const dt_terms *terms = all->terms;
    int64_t offset = index % all->per_span * all->length;
    stretch part = {all->adder, terms, index / all->per_span * all->span + offset, 0};
    part.end = part.start + dt_piece_length(all->span, offset, all->length);
    dt_exact sum = sum_of_lanes(&part, 0, lanes_of(&part), 1, addend);
    if (!terms->a_scales) {
        return sum;
    }
    dt_exact scale = dt_exact_multiply(terms->a_scales[part.start], terms->b_scales[part.start]);
    const dt_codec *wide = &all->adder->wide;
    return dt_rounded(dt_exact_multiply(sum, dt_rounded(scale, wide)), wide);
}

/* The instruction that runs f8 on the f16 unit keeps its total in the running sum's dtype. */
static dt_exact promote(const dt_adder *adder, dt_exact total, dt_exact sum) {
    return dt_rounded(dt_exact_add(total, sum, false),
                      adder->model.f8_as_f16 ? &adder->running : &adder->wide);
}

static dt_exact sum_of_stretches(const partition *all, int64_t first, int64_t count,
                                 dt_exact total) {
    const dt_exact zero = dt_exact_zero(false);
    const dt_accumulator *model = &all->adder->model;
    if (model->order == DT_ORDER_PAIRWISE && model->promote_every && count > 1) {
        int64_t half = first_half(count);
        return promote(all->adder, sum_of_stretches(all, first, half, total),
                       sum_of_stretches(all, first + half, count - half, zero));
    }
    for (int64_t i = first; i < first + count; i++) {
        total = promote(all->adder, total, scaled_stretch(all, i, zero));
    }
    return total;
}

dt_exact dt_add_up(const dt_adder *adder, const dt_terms *terms) {
    if (terms->count == 0) {
        return terms->addend;
    }
    int64_t span = terms->a_scales ? terms->span : terms->count;
    int64_t length = adder->model.promote_every ? adder->model.promote_every : span;
    partition all = {adder, terms, span, length, (span + length - 1) / length};
    if (!adder->model.promote_every && !terms->a_scales) {
        return scaled_stretch(&all, 0, terms->addend);
    }
    return sum_of_stretches(&all, 0, terms->count / span * all.per_span, terms->addend);
}
