#include "pack_coverage.h"

#include "selector.h"

#include <stdlib.h>
#include <string.h>

/* In the whole pack of release 0.1.0, whose manifest does not say that it is whole. */
enum { FIRST_RELEASE_CASES = 5729 };

static size_t count_cases(const pack *opened) {
    return opened->cases->count / 2;
}

bool pack_is_partial(const pack *opened) {
    const node *root = opened->manifest.root;
    if (node_get(root, "every_case")) {
        return !node_is_true(root, "every_case");
    }
    return !opened->part && count_cases(opened) < FIRST_RELEASE_CASES;
}

/* The selectors that it was made for; none if its manifest does not say. */
static words selectors_of(const pack *opened) {
    const node *listed = node_get(opened->manifest.root, "selectors");
    words selectors = {0};
    for (size_t i = 0; i < node_count(listed, NODE_LIST); i++) {
        selectors_add(&selectors, listed->items[i]->text, NULL);
    }
    return selectors;
}

/* A star matches all that the glob in its place can. A ? or a bracket may not. */
static bool includes(const char *wide, const char *narrow) {
    bool comparable = !strpbrk(wide, "?[") || !strpbrk(narrow, "*?[");
    return strcmp(wide, narrow) == 0 || (comparable && selector_matches(wide, narrow));
}

bool pack_covers(const pack *opened, const char *selector) {
    bool covers = !pack_is_partial(opened) || node_get(opened->cases, selector);
    words made_for = covers ? (words){0} : selectors_of(opened);
    for (size_t i = 0; i < made_for.count && !covers; i++) {
        covers = includes(made_for.items[i], selector);
    }
    words_free(&made_for);
    return covers;
}

char *describe_missing_cases(const pack *opened, const words *selectors) {
    words beyond = {0};
    for (size_t i = 0; i < selectors->count; i++) {
        if (!pack_covers(opened, selectors->items[i])) {
            words_add(&beyond, selectors->items[i]);
        }
    }
    if (selectors->count ? beyond.count == 0 : pack_covers(opened, "*")) {
        return NULL;
    }
    words made_for = selectors_of(opened);
    char *held = words_join(&made_for, ", "), *wanted = words_join(&beyond, ", ");
    char *warning = format("The pack is partial: it has only %zu case%s%s%s. Any other case%s%s is "
                           "missing from it, and was not checked. For a whole pack, run `dtcheck "
                           "oracle --out DIR`.",
                           count_cases(opened), count_cases(opened) > 1 ? "s" : "",
                           *held ? ", for " : "", held, *wanted ? " of " : "", wanted);
    free(held);
    free(wanted);
    words_free(&made_for);
    words_free(&beyond);
    return warning;
}
