/* Results are put in classes, within each of which the judge's verdict turns at most once as a
 * score rises. The judge sees the ends of each class, by score and by input, and its largest
 * error. Where those agree they stand for the class, and where they do not it sees every member. */
#include "own_screen.h"

#include "element.h"
#include "fatal.h"
#include "own_results.h"
#include "random_words.h"
#include "vectorised.h"

#include <float.h>
#include <math.h>

enum { STRETCH = 16 * LONGEST_SPAN, PIECE = 1 << 13, BATCH = 1 << 14 };

/* A class has the kind of the value and of the result, the size of the error, and these flags. */
enum { NOT_A_NUMBER, INFINITE, PAST_RANGE, LARGEST, NORMAL, SUBNORMAL, ZERO, OPEN, KINDS };
enum { NO_ERROR, NEAREST, EVEN_TIE, ODD_TIE, NEIGHBOUR, WITHIN, BEYOND, SIZES };
enum { NEGATIVE_VALUE = 1, NEGATIVE_RESULT = 2, ABOVE = 4, DOUBTFUL = 8, FLAGS = 16 };
enum { CLASSES = KINDS * KINDS * SIZES * FLAGS };

/* The members that the judge sees. */
enum { FIRST, LAST, LEAST_SCORE, MOST_SCORE, MOST_ULPS, ANY, SHOWN };

typedef struct result_class {
    int count;
    int shown[SHOWN];
    double least_score, most_score, most_ulps;
} result_class;

typedef struct result_format {
    double largest, least_normal, top_binade, epsilon;
} result_format;

typedef struct piece {
    double values[PIECE], doubts[PIECE], results[PIECE], bounds[PIECE]; /* the last in ulps */
    int32_t keys[PIECE];
    double scores[PIECE], ulps[PIECE];
} piece;

struct own_screen {
    tally *totals;
    dt_dtype dtype; /* of the results */
    result_format format;
    double usual_ulps;
    bool was_in_doubt; /* the last stretch, and so most likely the next */
    uint32_t first;    /* the bits of the stretch's first input */
    uint32_t results[STRETCH];
    uint16_t class_at[STRETCH];
    result_class classes[CLASSES];
    double inputs[CLASSES * SHOWN]; /* of a piece, or of the members that are shown */
    own_value in_full[PIECE];
    piece part;
    point batch[BATCH];
    int batched;
};

own_screen *new_own_screen(tally *totals) {
    own_screen *screen = allocate(1, sizeof *screen);
    const dt_dtype dtype = screen->dtype = own_result_dtype();
    screen->totals = totals;
    screen->format =
        (result_format){largest_value(dtype), least_normal_of(dtype),
                        ldexp(2, ilogb(largest_value(dtype))), 2 * unit_roundoff(dtype)};
    exact_result one = own_exact_result(&(own_value){.value = 1}, screen->inputs, dtype);
    screen->usual_ulps = one.bound / one.ulp;
    for (int i = 0; i < PIECE; i++) {
        screen->part.bounds[i] = declared_ulps(&totals->config.accuracy, 0, 1, screen->usual_ulps);
    }
    return screen;
}

static double input_read_at(const own_screen *screen, int index) {
    double x = float_of(screen->first + (uint32_t)index);
    bool flushes = screen->totals->config.rules.value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS;
    return isnan(x) ? NAN : flushes && fabs(x) < 0x1p-126 ? copysign(0, x) : x;
}

static inline void add_member(own_screen *screen, int index, int key, double score, double ulps) {
    result_class *class = &screen->classes[key];
    screen->class_at[index] = (uint16_t)key;
    if (class->count++ == 0) {
        *class = (result_class){1, {index, index, index, index, index, index}, score, score, ulps};
    }
    class->shown[LAST] = index;
    if (score < class->least_score) {
        class->least_score = score;
        class->shown[LEAST_SCORE] = index;
    }
    if (score > class->most_score) {
        class->most_score = score;
        class->shown[MOST_SCORE] = index;
    }
    if (ulps > class->most_ulps) {
        class->most_ulps = ulps;
        class->shown[MOST_ULPS] = index;
    }
}

/* Whether the reference's own error may matter more than it does beside any tie. */
INLINE bool is_doubtful(double doubt, double ulp) {
    return doubt > ulp * 0x1p-14;
}

/* The loop has no branch and counts in doubles, so that it is vectorised. */
INLINE double one_if(bool condition) {
    return condition ? 1 : 0;
}

INLINE double kind_of(const result_format *format, double x) {
    double size = fabs(x);
    return one_if(size <= INFINITY) + one_if(size < INFINITY) + one_if(size <= format->largest) +
           one_if(size < format->largest) + one_if(size < format->least_normal) + one_if(size == 0);
}

INLINE int64_t bits_of(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* As ulp_at. */
INLINE double ulp_of(const result_format *format, double value) {
    int64_t bits = bits_of(value) & bits_of(INFINITY);
    memcpy(&value, &bits, sizeof bits);
    value = value > format->least_normal ? value : format->least_normal;
    return format->epsilon * (value < format->top_binade ? value : format->top_binade);
}

INLINE int classify_piece_loop(const result_format *given, const uint32_t *restrict words,
                               piece *restrict part) {
    const result_format format = *given;
    for (int i = 0; i < PIECE; i++) {
        double value = part->values[i], result = part->results[i], doubt = part->doubts[i];
        double ulp = ulp_of(&format, value), gap = fabs(result - value) - doubt;
        double ulps = gap < 0 ? 0 : gap / ulp, bound = part->bounds[i];
        double size = BEYOND - one_if(ulps <= (bound >= 1 ? bound : 1 - DBL_EPSILON / 2)) -
                      one_if(ulps < 1) - 2 * one_if(ulps <= 0.5) - one_if(ulps < 0.5) -
                      one_if(ulps <= 0) + one_if(ulps == 0.5) * (int32_t)(words[i] & 1);
        double flags = one_if(copysign(1, value) < 0) * NEGATIVE_VALUE +
                       one_if(copysign(1, result) < 0) * NEGATIVE_RESULT +
                       one_if(result > value) * ABOVE + one_if(is_doubtful(doubt, ulp)) * DOUBTFUL;
        double kind = doubt == INFINITY ? OPEN : kind_of(&format, value);
        part->keys[i] =
            (int32_t)(((kind * KINDS + kind_of(&format, result)) * SIZES + size) * FLAGS + flags);
        /* Whether a result may overflow goes by the size of the value. */
        part->scores[i] =
            fabs(result) < INFINITY ? ulps / bound : fabs(value) + doubt + bound * ulp;
        part->ulps[i] = ulps;
    }
    return PIECE;
}

VECTORISED(int, classify_piece, (const result_format *format, const uint32_t *words, piece *part),
           (format, words, part))

static void ask_for_piece(own_screen *screen, int start, bool with_doubts) {
    piece *part = &screen->part;
    for (int i = 0; i < PIECE; i++) {
        screen->inputs[i] = input_read_at(screen, start + i);
    }
    ask_own_reference(screen->inputs, PIECE, with_doubts,
                      with_doubts ? (void *)screen->in_full : part->values);
    for (int i = 0; with_doubts && i < PIECE; i++) {
        part->values[i] = screen->in_full[i].value;
        part->doubts[i] = screen->in_full[i].doubt;
    }
}

static void class_piece(own_screen *screen, int start, bool with_doubts) {
    piece *part = &screen->part;
    const uint32_t *words = &screen->results[start];
    const declared_accuracy *accuracy = &screen->totals->config.accuracy;
    ask_for_piece(screen, start, with_doubts);
    for (int i = 0; screen->dtype == DT_F32 && i < PIECE; i++) {
        part->results[i] = float_of(words[i]);
    }
    for (int i = 0; screen->dtype != DT_F32 && i < PIECE; i++) {
        bool repeats = i > 0 && words[i] == words[i - 1];
        part->results[i] = repeats ? part->results[i - 1] : part_value(screen->dtype, &words[i], 0);
    }
    for (int i = 0; (accuracy->keys & (DECLARES_ULP_GROWTH | DECLARES_ABS_ERROR)) && i < PIECE;
         i++) {
        double ulp = ulp_of(&screen->format, part->values[i]);
        part->bounds[i] = declared_ulps(accuracy, screen->inputs[i], ulp, screen->usual_ulps);
    }
    classify_piece(&screen->format, words, part);
    for (int i = 0; i < PIECE; i++) {
        add_member(screen, start + i, part->keys[i], part->scores[i], part->ulps[i]);
    }
}

/* A member at or after a place that is drawn from `turn`. */
static int some_member(const own_screen *screen, int key, int turn) {
    const int *shown = screen->classes[key].shown;
    uint64_t drawn = split_mix(screen->first + (uint64_t)turn);
    int index = shown[FIRST] + (int)(drawn % (uint64_t)(shown[LAST] - shown[FIRST] + 1));
    while (screen->class_at[index] != key) {
        index++;
    }
    return index;
}

/* Fetches all that the judge will be shown, in one call of the reference. Returns whether the
 * reference is in doubt at any of them that has an error. */
static bool choose_members(own_screen *screen) {
    int count = 0;
    for (int key = 0; key < CLASSES; key++) {
        result_class *class = &screen->classes[key];
        class->shown[ANY] = class->count ? some_member(screen, key, 0) : 0;
        for (int i = 0; class->count && i < SHOWN; i++) {
            screen->inputs[count++] = input_read_at(screen, class->shown[i]);
        }
    }
    fetch_own_values(screen->inputs, count);
    bool in_doubt = false;
    for (int key = 0; key < CLASSES; key++) {
        for (int i = 0; screen->classes[key].count && i < SHOWN; i++) {
            int index = screen->classes[key].shown[i];
            const own_value *given = fetched_own_value(&(double){input_read_at(screen, index)});
            double result = part_value(screen->dtype, &screen->results[index], 0);
            double ulp = given ? ulp_at(screen->dtype, given->value) : 0;
            in_doubt |= given && is_doubtful(given->doubt, ulp) &&
                        !(fabs(result - given->value) < ulp / 2 || result == given->value ||
                          (isnan(result) && isnan(given->value)));
        }
    }
    return in_doubt;
}

static point point_at(const own_screen *screen, int index, int64_t weight) {
    return (point){{screen->first + (uint32_t)index}, screen->results[index], weight};
}

static void judge_batch(own_screen *screen) {
    judge_points(screen->totals, screen->batch, screen->batched, NULL);
    screen->batched = 0;
}

static void judge(own_screen *screen, int index, int64_t weight) {
    screen->batch[screen->batched++] = point_at(screen, index, weight);
    if (screen->batched == BATCH) {
        judge_batch(screen);
    }
}

static bool is_among(const int *indexes, int count, int index) {
    bool found = false;
    for (int i = 0; i < count; i++) {
        found = found || indexes[i] == index;
    }
    return found;
}

static void judge_class(own_screen *screen, int key) {
    enum { MOST_MEMBERS = 32 };
    const result_class *class = &screen->classes[key];
    point points[SHOWN];
    judgement of[SHOWN];
    int count = 0;
    for (int i = 0; i < SHOWN; i++) {
        if (!is_among(class->shown, i, class->shown[i])) {
            points[count++] = point_at(screen, class->shown[i], 1);
        }
    }
    judge_points(screen->totals, points, count, of);
    bool stands_for_all = class->count > MOST_MEMBERS;
    for (int i = 1; i < count; i++) {
        stands_for_all = stands_for_all && of[i].passes == of[0].passes;
    }
    /* The score leaves out the slack, so it does not order what passes by that alone. */
    for (int i = 0; i < SHOWN && of[0].passes && key / FLAGS % SIZES == BEYOND; i++) {
        const own_value *given =
            fetched_own_value(&(double){input_read_at(screen, class->shown[i])});
        stands_for_all = stands_for_all && given && given->slack == 0;
    }
    for (int index = class->shown[FIRST]; !stands_for_all && index < class->shown[LAST]; index++) {
        if (screen->class_at[index] == key && !is_among(class->shown, SHOWN, index)) {
            judge(screen, index, 1);
        }
    }
    /* A wrong class has as many members in the sample as a diagnosis has room for. */
    int64_t left = stands_for_all ? class->count - count : 0;
    int64_t members = of[0].passes ? 1 : 1 + left / screen->totals->wrong_sample.stride;
    for (members = members < MOST_MEMBERS ? members : MOST_MEMBERS; left; members--) {
        int64_t weight = (left + members - 1) / members;
        judge(screen, some_member(screen, key, (int)members - 1), weight);
        left -= weight;
    }
}

static void class_stretch(own_screen *screen, bool with_doubts) {
    memset(screen->classes, 0, sizeof screen->classes);
    memset(screen->part.doubts, 0, sizeof screen->part.doubts);
    for (int start = 0; start < STRETCH; start += PIECE) {
        class_piece(screen, start, with_doubts);
    }
}

void screen_own_span(own_screen *screen, span inputs, const void *results) {
    const int start = (int)(inputs.first % STRETCH);
    const size_t size = (size_t)dt_size(screen->dtype);
    screen->first = inputs.first - (uint32_t)start;
    if (size == sizeof(uint32_t)) {
        memcpy(&screen->results[start], results, LONGEST_SPAN * size);
    }
    for (int i = 0; size < sizeof(uint32_t) && i < LONGEST_SPAN; i++) {
        const void *result = element_at(results, screen->dtype, i);
        screen->results[start + i] =
            size == 1 ? *(const uint8_t *)result : *(const uint16_t *)result;
    }
    if (start + LONGEST_SPAN < STRETCH) {
        return;
    }
    /* Finding the reference's own error takes many times as long as its values do. */
    const bool with_doubts = screen->was_in_doubt;
    class_stretch(screen, with_doubts);
    screen->was_in_doubt = choose_members(screen);
    if (screen->was_in_doubt && !with_doubts) {
        class_stretch(screen, true);
        choose_members(screen);
    }
    for (int key = 0; key < CLASSES; key++) {
        if (screen->classes[key].count) {
            judge_class(screen, key);
        }
    }
    judge_batch(screen);
}
