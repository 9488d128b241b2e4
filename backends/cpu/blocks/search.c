/* A vector has a lane for each group. A few candidate scales each give codes, to which a scale and
 * an offset are fitted by least squares. The best fit is then rounded to what the format stores,
 * in the direction that has the smaller error. */
#include "search.h"

enum { BLOCK = 256 };

typedef struct fit {
    vf32 scale, offset, error;
} fit;

INLINE vf32 rounded(vf32 x) {
    return x + 0x1.8p23f - 0x1.8p23f;
}

/* `x` is in units of the scale. */
INLINE vf32 nearest_integer(const coding *how, vf32 x) {
    return rounded(clamped(x, how->least_level, how->most_level));
}

/* A scale that is too small for this is one that f16 rounds to 0. */
INLINE vf32 reciprocal(vf32 scale) {
    return (vf32)((vi32)(1 / scale) & (magnitude_of(scale) > 0x1p-60f));
}

/* The sums over a group of its levels, the residuals, and their products. Sums of the values
 * themselves would cancel where those are far from 0. */
typedef struct sums {
    vf32 levels, squares, residuals, products, error;
} sums;

INLINE sums measure_as(coding_kind kind, const coding *how, const vf32 *x, vf32 scale,
                       vf32 offset) {
    const sixteen levels = scaled_levels(iq4_levels, splat_f32(1));
    const sixteen midpoints = midpoints_of(iq4_levels);
    const vf32 factor = reciprocal(scale);
    sums total = {0};
    for (int i = 0; i < how->length; i++) {
        const vf32 value = kind == WITH_OFFSET ? x[i] + offset : x[i];
        const vf32 level = kind == BY_TABLE
                               ? look_up(levels, nearest_level(midpoints, value * factor))
                               : nearest_integer(how, value * factor);
        const vf32 residual = multiply_add(level, -scale, value);
        total.squares = multiply_add(level, level, total.squares);
        total.products = multiply_add(level, residual, total.products);
        total.error = multiply_add(residual, residual, total.error);
        if (kind == WITH_OFFSET) {
            total.levels += level;
            total.residuals += residual;
        }
    }
    return total;
}

static sums measure(const coding *how, const vf32 *x, vf32 scale, vf32 offset) {
    return how->kind == CENTRED       ? measure_as(CENTRED, how, x, scale, offset)
           : how->kind == WITH_OFFSET ? measure_as(WITH_OFFSET, how, x, scale, offset)
                                      : measure_as(BY_TABLE, how, x, scale, offset);
}

/* The best scale and offset for the codes that these give. */
static fit refit(const coding *how, const vf32 *x, vf32 scale, vf32 offset) {
    const sums total = measure(how, x, scale, offset);
    vf32 shift = {0}; /* of the decoded values */
    if (how->kind == WITH_OFFSET) {
        const vf32 spread = total.squares * (f32)how->length - total.levels * total.levels;
        shift = quotient_or_zero(total.squares * total.residuals - total.levels * total.products,
                                 spread);
        shift = lesser(shift, offset);
    }
    const vf32 rest = total.products - shift * total.levels;
    const vf32 change = quotient_or_zero(rest, total.squares);
    const vf32 error = total.error - shift * (2 * total.residuals - shift * (f32)how->length);
    return (fit){scale + change, offset - shift, error - change * rest};
}

INLINE fit better(fit best, fit other, vi32 wins) {
    return (fit){pick(wins, other.scale, best.scale), pick(wins, other.offset, best.offset),
                 pick(wins, other.error, best.error)};
}

static fit best_fit(const coding *how, const vf32 *x) {
    vf32 low = {0}, high = x[0];
    for (int i = 0; i < how->length; i++) {
        low = lesser(x[i], low);
        high = greater(x[i], high);
    }
    const bool has_offset = how->kind == WITH_OFFSET;
    const vf32 reach = has_offset ? high - low : pick(-low > high, low, high);
    /* Gains within the noise of f32 would only scatter the scales of groups that fit exactly. */
    const vf32 noise = reach * reach * 0x1p-22f;
    fit best = {.error = splat_f32(INFINITY)};
    for (int i = 0; i < MOST_CANDIDATES && how->candidates[i] != 0; i++) {
        const vf32 scale = reach / how->candidates[i];
        /* The levels are centred on the range, then start with it, then end with it, in turn. */
        const f32 share = (f32)((4 - i % 3) % 3) / 2;
        const vf32 overhang = scale * ((how->most_level - how->candidates[i]) * share);
        const fit next =
            refit(how, x, scale, has_offset ? greater(overhang - low, (vf32){0}) : (vf32){0});
        best = better(best, next, next.error + noise < best.error);
    }
    return best;
}

/* Of each block, the value of the largest magnitude, at each of its groups. */
static void spread_extremes(f32 *extremes, const f32 *values, int length) {
    const int groups = BLOCK / length;
    for (int first = 0; first < CPU_BATCH / length; first += groups) {
        f32 low = 0, high = 0;
        for (int group = first; group < first + groups; group++) {
            low = MIN(values[group], low);
            high = MAX(values[group], high);
        }
        for (int group = first; group < first + groups; group++) {
            extremes[group] = -low > high ? low : high;
        }
    }
}

/* Stores the nearest finite f16, and gives its value. Among subnormals it rounds up in magnitude,
 * since rounding down there could cut off much of the range. */
INLINE vf32 store_step(u16 *to, vf32 step) {
    const vf32 magnitude = magnitude_of(step), whole = rounded(magnitude * 0x1p24f) * 0x1p-24f;
    const vf32 raised = pick(whole < magnitude * 0x1.fcp-1f, whole + 0x1p-24f, whole);
    const vf32 kept = pick(magnitude < 0x1p-14f, raised, clamped(magnitude, 0, 65504));
    store_halves(to, (vf32)((vu32)kept | ((vu32)step & 0x80000000)));
    return load_halves(to);
}

INLINE vf32 count_of(const coding *how, vf32 steps) {
    return rounded(clamped(steps, how->least_count, how->most_count));
}

/* The counts of steps, among those on either side of the wanted scale and offset, that have the
 * least error. A larger scale moves the middle of the range, so the offset follows it. */
static fit best_counts(const coding *how, const vf32 *x, fit wanted, fit steps) {
    const bool has_offset = how->kind == WITH_OFFSET;
    const vf32 per_scale = reciprocal(steps.scale), per_offset = reciprocal(steps.offset);
    fit best = {.error = splat_f32(INFINITY)};
    for (int i = 0; i < (has_offset ? 4 : 2); i++) {
        fit next = {.scale = count_of(how, wanted.scale * per_scale + (i & 1 ? 0.5f : -0.5f))};
        const vf32 scale = next.scale * steps.scale;
        if (has_offset) {
            const vf32 offset = wanted.offset + (scale - wanted.scale) * (how->most_level / 2);
            next.offset = count_of(how, offset * per_offset + (i & 2 ? 0.5f : -0.5f));
        }
        next.error = measure(how, x, scale, next.offset * steps.offset).error;
        best = better(best, next, next.error < best.error);
    }
    return best;
}

/* Brings the values to a range in which their squares are finite. `columns` gets them again, with
 * element i of LANES groups in one vector. */
static void read_groups(f32 *values, vf32 *columns, const f32 *batch, int length) {
    for (int first = 0; first < CPU_BATCH; first += LANES * length) {
        EACH_VECTOR(i, length) {
            vu32 square[LANES];
            for (int lane = 0; lane < LANES; lane++) {
                const int at = first + lane * length + i;
                vf32 x = load_floats(batch + at);
                x = clamped((vf32)((vi32)x & ~is_nan(x)), -0x1p30f, 0x1p30f);
                store_floats(values + at, x);
                square[lane] = (vu32)x;
            }
            transpose_lanes(square);
            memcpy(columns + first / LANES + i, square, sizeof square);
        }
    }
}

/* Rounds each group's scale and offset to a count of its block's steps. */
static void round_to_counts(encoded *found, f32 *scales, f32 *offsets, const vf32 *columns,
                            const coding *how) {
    ALIGNED f32 top_scales[MOST_GROUPS], top_offsets[MOST_GROUPS];
    spread_extremes(top_scales, scales, how->length);
    spread_extremes(top_offsets, offsets, how->length);
    const f32 top_count = how->kind == CENTRED ? how->least_count : how->most_count;
    EACH_VECTOR(g, CPU_BATCH / how->length) {
        const fit wanted = {.scale = load_floats(scales + g), .offset = load_floats(offsets + g)};
        const fit steps = {
            .scale = store_step(found->scale_steps + g, load_floats(top_scales + g) / top_count),
            .offset =
                store_step(found->offset_steps + g, load_floats(top_offsets + g) / top_count)};
        const fit counts = best_counts(how, columns + g / LANES * how->length, wanted, steps);
        store_vector(found->scale_counts + g, (vu8)truncated(counts.scale));
        store_vector(found->offset_counts + g, (vu8)truncated(counts.offset));
        store_floats(scales + g, counts.scale * steps.scale);
        store_floats(offsets + g, counts.offset * steps.offset);
    }
}

void CPU_PER_ISA(cpu_search_batch)(encoded *found, const f32 *batch, const coding *how) {
    const int groups = CPU_BATCH / how->length, shift = __builtin_ctz(how->length);
    vf32 columns[CPU_BATCH / LANES];
    ALIGNED f32 x[CPU_BATCH], scales[MOST_GROUPS], offsets[MOST_GROUPS], factors[MOST_GROUPS];
    read_groups(x, columns, batch, how->length);
    EACH_VECTOR(g, groups) {
        const fit best = best_fit(how, columns + g / LANES * how->length);
        store_floats(scales + g, how->kind == BY_TABLE
                                     ? store_step(found->scale_steps + g, best.scale)
                                     : best.scale);
        store_floats(offsets + g, best.offset);
    }
    if (how->kind != BY_TABLE) {
        round_to_counts(found, scales, offsets, columns, how);
    }
    EACH_VECTOR(g, groups) {
        store_floats(factors + g, reciprocal(load_floats(scales + g)));
    }
    if (how->kind == BY_TABLE) {
        const sixteen midpoints = midpoints_of(iq4_levels);
        WRITE_CODES(found->codes, batch, at,
                    nearest_level(midpoints, load_floats(x + at) * factors[at / 32]))
        return;
    }
    const coding copy = *how; /* which no store of a byte can change */
    WRITE_CODES(found->codes, batch, at,
                truncated(nearest_integer(&copy, (load_floats(x + at) + offsets[at >> shift]) *
                                                     factors[at >> shift]) -
                          copy.least_level))
}
