#include "level_tables.h"

#include "words.h"

#include <float.h>
#include <math.h>

static const double few_roundings = 0x1p-22;

static void add_decoded(level_evidence *evidence, const block_sample *sample, double scale) {
    for (int i = 0; i < sample->layout->elements; i++) {
        const uint32_t code = sample->fields.bits[DT_FIELD_CODES + i];
        const double size = fabs((double)sample->expected[i]), level = sample->actual[i] / scale;
        if (size > FLT_MAX / 2 || (size != 0 && size < 2 * FLT_MIN)) {
            continue;
        }
        const bool is_first = !evidence->is_seen[code];
        evidence->is_seen[code] = true;
        evidence->least[code] = is_first ? level : fmin(evidence->least[code], level);
        evidence->greatest[code] = !isfinite(level) ? INFINITY
                                   : is_first       ? level
                                                    : fmax(evidence->greatest[code], level);
    }
}

static void add_encoded(level_evidence *evidence, const block_sample *sample, double scale) {
    const dt_block_layout *layout = sample->layout;
    double slack = 0;
    for (uint32_t code = 0; code < MOST_LEVELS; code++) {
        slack = fmax(slack, 2 * few_roundings * level_of_code(layout, code));
    }
    level_evidence added = *evidence;
    bool is_near = field_passes(layout, &sample->fields, &sample->found, DT_FIELD_SCALE);
    for (int field = DT_FIELD_CODES; is_near && field < DT_FIELD_CODES + layout->elements;
         field++) {
        if (field_passes(layout, &sample->fields, &sample->found, field)) {
            continue;
        }
        const double expected = level_of_code(layout, sample->fields.bits[field]);
        const double found = level_of_code(layout, sample->found.bits[field]);
        const double midpoint = (expected + found) / 2;
        const double distance = fabs(sample->x[field - DT_FIELD_CODES] / scale - midpoint);
        is_near = distance <= fabs(expected - found) / 8;
        added.past_ties += distance > slack;
        if (distance > added.farthest) {
            added.farthest = distance;
            added.farthest_midpoint = midpoint;
        }
    }
    if (is_near) {
        *evidence = added;
        evidence->near_blocks++;
    }
}

void add_level_evidence(level_evidence *evidence, const block_sample *sample) {
    const dt_block_layout *layout = sample->layout;
    if (layout->levels && !layout->sub_block && count_codes(layout) == MOST_LEVELS) {
        evidence->layout = layout;
        evidence->blocks++;
        (is_encoder(sample->call) ? add_encoded : add_decoded)(
            evidence, sample, block_scale_value(layout, sample->fields.bits[DT_FIELD_SCALE]));
    }
}

/* NULL unless each code has one level in all the blocks. One factor on all of the levels is a wrong
 * scale. */
static char *describe_table(const level_evidence *evidence) {
    int wrong = 0, worst = 0;
    double worst_error = 0, worst_level = 0, least_factor = INFINITY, greatest_factor = -INFINITY;
    bool moves_zero = false;
    for (int code = 0; code < MOST_LEVELS; code++) {
        const double expected = level_of_code(evidence->layout, (uint32_t)code);
        const double level = (evidence->least[code] + evidence->greatest[code]) / 2;
        const double error = fabs(level - expected), slack = few_roundings * fabs(level);
        if (!evidence->is_seen[code]) {
            continue;
        }
        if (!isfinite(level) || evidence->greatest[code] - evidence->least[code] > slack) {
            return NULL;
        }
        wrong += error > slack;
        if (error > slack && error > worst_error) {
            worst = code;
            worst_error = error;
            worst_level = level;
        }
        moves_zero |= expected == 0 && level != 0;
        least_factor = expected != 0 ? fmin(least_factor, level / expected) : least_factor;
        greatest_factor = expected != 0 ? fmax(greatest_factor, level / expected) : greatest_factor;
    }
    if (!wrong ||
        (!moves_zero && greatest_factor - least_factor <= few_roundings * fabs(least_factor))) {
        return NULL;
    }
    return format("%d of the %d levels %s wrong. Code %d stands for %.7g, where %.8g is expected.",
                  wrong, MOST_LEVELS, wrong == 1 ? "is" : "are", worst, worst_level,
                  level_of_code(evidence->layout, (uint32_t)worst));
}

method_fault fault_of_levels(const level_evidence *evidence, char **detail) {
    enum { TOO_FEW = 3 };
    if (evidence->past_ties && 10 * evidence->near_blocks >= 9 * evidence->blocks) {
        *detail = format("An input as far as %.2g from the midpoint %.7g takes the other side.",
                         evidence->farthest, evidence->farthest_midpoint);
        return MOVED_THRESHOLDS;
    }
    *detail = evidence->blocks > TOO_FEW ? describe_table(evidence) : NULL;
    return *detail ? WRONG_TABLE : NO_MISMATCH;
}
