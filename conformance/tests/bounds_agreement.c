/* Compares what the judge derives from an operation's row with what the oracle has stored.
 *
 *   bounds_agreement PACK CASE...
 *
 * Prints each disagreement, and then the count of bounded elements that it compared. */
#include "described_formats.h"
#include "element.h"
#include "expect.h"
#include "fatal.h"
#include "pack_calls.h"
#include "result_dtype.h"

#include <inttypes.h>
#include <math.h>

static int64_t bounded_count;

static mark_set marks_at(const expectation *expected, int64_t index) {
    return expected->marks ? expected->marks[index] : 0;
}

/* The two add up their terms in different ways. */
static bool is_close(double ours, double theirs) {
    return ours == theirs || fabs(ours - theirs) <= 1e-3 * fabs(theirs);
}

static const char *compare_bounds(const expectation *ours, const expectation *theirs,
                                  int64_t index) {
    /* Each exact result is itself good to a few ulps of f64, and may cross a power of two. */
    int parts = parts_of(theirs->dtype);
    bool same_binade = logb(ours->exact[index * parts]) == logb(theirs->exact[index * parts]);
    double gap = fabs(ours->exact[index * parts] - theirs->exact[index * parts]);
    bool straddles = !same_binade && (theirs->dtype == DT_F64 ||
                                      gap <= 0x1p-44 * fabs(theirs->exact[index * parts]));
    for (int i = 0; i < MAX_RULE_VALUES && !straddles; i++) {
        if (!ours->bounds[i] != !theirs->bounds[i] ||
            (ours->bounds[i] && !is_close(ours->bounds[i][index], theirs->bounds[i][index]))) {
            static char text[96];
            snprintf(text, sizeof text, "bound %d is %g, and the oracle's is %g", i,
                     ours->bounds[i] ? ours->bounds[i][index] : NAN,
                     theirs->bounds[i] ? theirs->bounds[i][index] : NAN);
            return text;
        }
    }
    for (int64_t at = index * parts; at < (index + 1) * parts; at++) {
        double slack = 1e-3 * theirs->bounds[0][index] + 2 * ulp_at(DT_F64, theirs->exact[at]);
        if (!(fabs(ours->exact[at] - theirs->exact[at]) <= slack)) {
            return "the exact results differ";
        }
    }
    bounded_count++;
    return NULL;
}

static const char *compare_element(const expectation *ours, const expectation *theirs,
                                   int64_t index) {
    const mark_set of_bounds = MARK_BOUNDED | DT_BY(ACCUMULATE);
    mark_set our_marks = marks_at(ours, index), their_marks = marks_at(theirs, index);
    if (their_marks & open_marks(&(rule_config){0})) {
        return NULL;
    }
    if (our_marks & ~their_marks) {
        return "the judge allows what the oracle pins";
    }
    if (their_marks & of_bounds & ~our_marks) {
        return "the judge pins what the oracle bounds";
    }
    return our_marks & of_bounds ? compare_bounds(ours, theirs, index) : NULL;
}

static bool call_agrees(const char *id, size_t number, const test_call *stored) {
    if (stored->may_refuse || stored->expected[0].dtype == DT_NO_DTYPE) {
        return true;
    }
    test_call derived = {.args = stored->args, .borrows_inputs = true};
    dt_error error;
    const char *problem = expect_from_reference(&derived, &error) == DT_OK ? NULL : error.message;
    if (stored->marks & ~(MARK_OPEN | MARK_BOUNDED | rules_of_call(&stored->args))) {
        problem = "the oracle marks a rule that the row lacks";
    }
    int64_t index = 0, count = dt_view_count(&stored->args.out[0]);
    while (!problem && index < count) {
        problem = compare_element(&derived.expected[0], &stored->expected[0], index);
        index += !problem;
    }
    if (problem) {
        printf("%s, call %zu, element %" PRId64 ": %s\n", id, number, index, problem);
    }
    test_call_free(&derived);
    return !problem;
}

int main(int argc, char **argv) {
    pack source;
    dt_error error = {"usage: bounds_agreement PACK CASE..."};
    if (argc < 2 || pack_open(&source, argv[1], &error) != DT_OK ||
        formats_adopt(node_get(source.manifest.root, "formats"), &error) != DT_OK) {
        fatal("%s", error.message);
    }
    bool agree = true;
    for (int i = 2; i < argc; i++) {
        call_list list = {0};
        if (load_calls(&list, &source, argv[i], &error) != DT_OK) {
            fatal("%s", error.message);
        }
        for (size_t j = 0; j < list.count; j++) {
            agree &= call_agrees(argv[i], j, list.items[j]);
        }
        call_list_free(&list);
    }
    pack_close(&source);
    printf("%" PRId64 "\n", bounded_count);
    return agree ? EXIT_PASSED : EXIT_FAILED;
}
