#include "size_limits.h"

#include "enlarged_calls.h"
#include "enlargement.h"
#include "words.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROWS, COLUMNS, TERMS, AXES };

element_ref add_source_sized(call_list *list, element_ref at) {
    const enlargement *made = at.call->enlargement;
    product_size size = size_of_source(&made->source->call, &made->size);
    element_ref same = {add_enlarged(list, &made->source->call, &size), 0, 0};
    for (int64_t wanted = source_element(at).index; source_element(same).index != wanted;) {
        same.index++;
    }
    return same;
}

typedef struct size_search {
    const rerunner *rerun;
    const rule_config *config;
    element_ref at;
    int64_t sum; /* its element of the source */
    bool is_wrong;
} size_search;

static bool find_sum(const mismatch *found, void *context) {
    size_search *search = context;
    search->is_wrong = source_element(found->at).index == search->sum;
    return !search->is_wrong;
}

/* Whether the same sum is wrong anywhere in a call of that size. */
static bool is_wrong_at(size_search *search, product_size size) {
    test_call *model = search->at.call, *source = &model->enlargement->source->call;
    search->is_wrong = false;
    for (size.turn = 0; size.turn < count_turns(source, &size) && !search->is_wrong; size.turn++) {
        call_list again = {0};
        test_call *call = add_enlarged(&again, source, &size);
        call->threads = model->threads;
        search->rerun->run(search->rerun->context, &again);
        if (call->args.out[0].dtype == model->args.out[0].dtype) {
            values_pass(call, search->config, find_sum, search);
        }
        call_list_free(&again);
    }
    return search->is_wrong;
}

static int64_t *extent_of(product_size *size, int axis) {
    return axis == TERMS ? &size->terms : &size->lines[axis];
}

static bool is_wrong_with(size_search *search, product_size size, int axis, int64_t extent) {
    *extent_of(&size, axis) = extent;
    return is_wrong_at(search, size);
}

feature_set test_sizes(const rerunner *rerun, const rule_config *config, element_ref at) {
    const enlargement *made = at.call->enlargement;
    size_search search = {rerun, config, at, source_element(at).index, false};
    product_size small = size_of_source(&made->source->call, &made->size);
    int64_t terms = made->size.terms, padded = terms;
    if (is_wrong_at(&search, small)) {
        return 0;
    }
    if (terms == small.terms || !is_wrong_with(&search, small, TERMS, terms)) {
        return FEATURE_BIT(NEEDS_SIZE);
    }
    while (padded % WIDEST_VECTOR) {
        padded += term_multiple(&made->source->call);
    }
    bool is_tail = padded > terms && !is_wrong_with(&search, small, TERMS, padded);
    return is_tail ? FEATURE_BIT(TAIL) : FEATURE_BIT(LONG);
}

/* Brings one axis as near to the source's as the error allows. Returns what it then needs, or NULL
 * if that axis does not matter. */
static char *shrink_axis(size_search *search, product_size *size, product_size small, int axis) {
    static const char *const units[] = {"row", "column", "term"};
    const test_call *source = &search->at.call->enlargement->source->call;
    int64_t step = axis == TERMS ? term_multiple(source) : line_multiple(source, size, axis);
    int64_t right = *extent_of(&small, axis), *wrong = extent_of(size, axis);
    if (*wrong == right || is_wrong_with(search, *size, axis, right)) {
        *wrong = right;
        return NULL;
    }
    if (*wrong < right) {
        return format("%" PRId64 " %s%s", *wrong, units[axis], *wrong == 1 ? "" : "s");
    }
    while (*wrong - right > step) {
        int64_t middle = right + (*wrong - right) / step / 2 * step;
        *(is_wrong_with(search, *size, axis, middle) ? wrong : &right) = middle;
    }
    if (is_wrong_with(search, *size, axis, *wrong + step)) {
        return format("%" PRId64 " %ss or more", *wrong, units[axis]);
    }
    return format("some counts of %ss (%" PRId64 ", but not %" PRId64 " or %" PRId64 ")",
                  units[axis], *wrong, right, *wrong + step);
}

void describe_sizes(const rerunner *rerun, const rule_config *config, element_ref at,
                    char **explanation) {
    const enlargement *made = at.call->enlargement;
    size_search search = {rerun, config, at, source_element(at).index, false};
    product_size size = made->size, small = size_of_source(&made->source->call, &size);
    small.transposed[0] = size.transposed[0];
    small.transposed[1] = size.transposed[1];
    if (is_wrong_at(&search, small) || !is_wrong_at(&search, size)) {
        return;
    }
    words needs = {0};
    product_size single = size;
    single.batches[0] = single.batches[1] = 0;
    if ((size.batches[0] || size.batches[1]) && !is_wrong_at(&search, single)) {
        words_add(&needs, "a batch");
    } else {
        size = single;
    }
    for (int axis = 0; axis < AXES; axis++) {
        char *need = shrink_axis(&search, &size, small, axis);
        if (need) {
            words_take(&needs, need);
        }
    }
    if (needs.count) {
        char *text = words_join(&needs, " and ");
        append(explanation, " It goes wrong with %s.", text);
        free(text);
    }
    words_free(&needs);
}
