#include "accuracy_entries.h"

#include "accuracy_keys.h"
#include "causes.h"
#include "draft.h"
#include "fatal.h"
#include "names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The cases of one operation and dtype, which stand together in a run. */
typedef struct stem_bound {
    char *stem;
    double max_ulp; /* 0 where it gets no entry */
    char *rules;    /* the settings that go with it, joined by commas */
    bool every_input;
} stem_bound;

/* Whether the id has one dtype, however often. */
static bool has_one_dtype(const char *stem) {
    words parts = words_split(stem, '/');
    bool one = parts.count == 2 || (parts.count == 3 && !strcmp(parts.items[1], parts.items[2]));
    words_free(&parts);
    return one;
}

/* A formula that cancels has errors of very many ulps, and only its own bound says much of it. */
static bool is_worth_stating(const stem_bound *found) {
    const double most_ulps = 16;
    return (accuracy_keys_of_case(found->stem) & DECLARES_DOMAIN) && has_one_dtype(found->stem) &&
           found->max_ulp <= most_ulps;
}

static void find_bound(outcome *cases, size_t count, stem_bound *found) {
    bool fails = false, fits = true;
    for (const outcome *each = cases; each < cases + count; each++) {
        found->every_input |= each->errors && each->errors->inputs == INPUTS_ALL;
    }
    for (const outcome *each = cases; each < cases + count; each++) {
        const error_stats *errors = each->errors;
        if (outcome_is_wrong(each)) {
            fails = true;
            fits = fits && errors && errors->meets_ulp && !is_rule_cause(each->cause);
        }
        if (!fits || !errors) {
            continue;
        }
        if (errors->meets_flushing && !found->rules) {
            found->rules = setting_text(DT_RULE_SUBNORMALS, errors->meets_flushing);
        }
        double met = errors->meets_flushing ? errors->meets_ulp
                                            : ulps_to_declare(errors, found->every_input);
        found->max_ulp = fmax(found->max_ulp, met);
    }
    found->max_ulp = fits && (fails || is_worth_stating(found)) ? found->max_ulp : 0;
    for (outcome *each = cases; found->max_ulp && each < cases + count; each++) {
        each->status = outcome_is_wrong(each) ? CASE_DECLARED : each->status;
    }
}

static bool are_alike(const stem_bound *a, const stem_bound *b) {
    return a->max_ulp == b->max_ulp && a->every_input == b->every_input &&
           strcmp(a->rules ? a->rules : "", b->rules ? b->rules : "") == 0;
}

/* Writes the entry of the first, and takes from the others those that share it. */
static void write_entry(FILE *stream, stem_bound *bounds, size_t count) {
    enum { WIDTH = 96, INDENT = 13 };
    const stem_bound first = bounds[0];
    size_t column = INDENT;
    fputs("  - select: [", stream);
    for (size_t i = 0; i < count; i++) {
        if (!are_alike(&first, &bounds[i])) {
            continue;
        }
        size_t width = strlen(bounds[i].stem) + 2;
        bool wraps = column + width > WIDTH;
        fprintf(stream, "%s%*s%s",
                !i      ? ""
                : wraps ? ",\n"
                        : ", ",
                wraps ? INDENT : 0, "", bounds[i].stem);
        column = (wraps ? INDENT : column) + width;
        bounds[i].max_ulp = 0;
    }
    fprintf(stream, "]\n    max_ulp: %.15g\n", first.max_ulp);
    if (first.rules) {
        write_settings(stream, first.rules);
    }
    fprintf(stream, "    reason: measured on %s\n",
            first.every_input ? "every input" : "some inputs, so a sweep may find more");
}

void write_accuracy_entries(FILE *stream, record *run) {
    stem_bound *bounds = allocate(run->count, sizeof *bounds);
    size_t count = 0;
    for (size_t first = 0, end; first < run->count; first = end) {
        const char *id = run->cases[first].id;
        char *prefix = format("%.*s/", (int)(strrchr(id, '/') - id), id);
        for (end = first + 1; end < run->count && starts_with(run->cases[end].id, prefix); end++) {
        }
        prefix[strlen(prefix) - 1] = '\0';
        bounds[count] = (stem_bound){.stem = prefix};
        find_bound(run->cases + first, end - first, &bounds[count++]);
    }
    for (size_t i = 0; i < count; i++) {
        if (bounds[i].max_ulp) {
            write_entry(stream, bounds + i, count - i);
        }
        free(bounds[i].stem);
        free(bounds[i].rules);
    }
    free(bounds);
}
