#include "bench_mistakes.h"

#include "element.h"
#include "mismatch_groups.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LATENCY = 32 };

/* Whether the first output has the expected values `late` places on, wherever it has been written
 * and is not open. */
static bool is_shifted(const test_call *call, int64_t late) {
    const dt_view *out = &call->args.out[0];
    const expectation *expected = &call->expected[0];
    bool fits = out->dtype == expected->dtype;
    for (int64_t i = 0, count = dt_view_count(out); fits && i < count; i++) {
        int64_t from = i - late;
        fits = from < 0 || from >= count ||
               (expected->marks && ((expected->marks[i] | expected->marks[from]) & MARK_OPEN)) ||
               same_element(out->dtype, element_at(out->data, out->dtype, i),
                            element_at(expected->values, out->dtype, from), false);
    }
    return fits;
}

/* `wrong` has a byte for each of the call's places. */
static bool has_only_trailing_zeros(const test_call *call, const uint8_t *wrong) {
    const dt_view *out = &call->args.out[0];
    const uint8_t *bytes = out->data, *first = memchr(wrong, 1, (size_t)dt_view_count(out));
    size_t at = first ? (size_t)((first - wrong) * dt_size(out->dtype)) : 0;
    while (at < bytes_of(out) && bytes[at] == 0) {
        at++;
    }
    return first && at == bytes_of(out);
}

/* A `late` of 0 asks for trailing zeros. A shift is evidence only if it explains many mismatches.
 */
static bool all_fit(const call_list *list, const uint8_t *wrong, int64_t late) {
    int64_t explained = 0;
    for (size_t i = 0; i < list->count; wrong += count_places_of_call(list->items[i++])) {
        const test_call *call = list->items[i];
        const int64_t count = count_places_of_call(call);
        if (memchr(wrong, 1, (size_t)count) &&
            !(late ? is_shifted(call, late) : has_only_trailing_zeros(call, wrong))) {
            return false;
        }
        for (int64_t at = llabs(late); at < count - llabs(late); at++) {
            explained += wrong[at];
        }
    }
    return explained >= (late ? MOST_LATENCY : 1);
}

static char *describe_mistake(const call_list *list, const uint8_t *wrong) {
    if (all_fit(list, wrong, 0)) {
        return copy_text(
            "Each file with a mismatch holds only zeros from there on, as when a bench "
            "stops early.");
    }
    for (int places = 1; places <= MOST_LATENCY; places++) {
        bool is_late = all_fit(list, wrong, places);
        if (is_late || all_fit(list, wrong, -places)) {
            return format(
                "The files hold the expected results %d place%s too %s; check the bench's "
                "latency.",
                places, places > 1 ? "s" : "", is_late ? "late" : "early");
        }
    }
    return NULL;
}

void note_bench_mistake(const call_list *list, const rule_config *config, outcome *result) {
    if (result->status != CASE_FAILED || result->classes[0].counts_calls || result->profile_line) {
        return;
    }
    uint8_t *wrong = map_mismatches(list, config);
    char *note = describe_mistake(list, wrong);
    if (note) {
        append(&result->classes[0].explanation, "\n%s", note);
        append(&result->explanation, "\n%s", note);
    }
    free(note);
    free(wrong);
}
