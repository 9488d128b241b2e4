#include "accumulator_entries.h"

#include "causes.h"
#include "draft.h"
#include "fatal.h"
#include "json.h"

#include <stdlib.h>
#include <string.h>

/* The cases of one operation and its dtypes, of which one was probed. */
typedef struct stem {
    char *name;
    words settings; /* of its entry; none for a comment */
    char *reason;
    bool written;
} stem;

static bool is_of_stem(const outcome *each, const char *name) {
    return starts_with(each->id, name) && each->id[strlen(name)] == '/' &&
           !strchr(each->id + strlen(name) + 1, '/');
}

static bool same_rule(const char *setting, const char *other) {
    return strncmp(setting, other, strcspn(setting, "=") + 1) == 0;
}

/* The accumulator of a cause leaves out `cuts`. */
static bool covers(const char *setting, const char *cause) {
    char *without = copy_text(setting), *cuts = strstr(without, "/cuts:");
    if (cuts) {
        const char *rest = cuts + 1 + strcspn(cuts + 1, "/");
        memmove(cuts, rest, strlen(rest) + 1);
    }
    bool same = strcmp(without, cause) == 0;
    free(without);
    return same;
}

static bool conflicts(const char *setting, const words *needs) {
    for (size_t i = 0; i < needs->count; i++) {
        if (same_rule(setting, needs->items[i]) && !covers(setting, needs->items[i])) {
            return true;
        }
    }
    return false;
}

/* The settings that make a failed case pass. Of causes that fit equally, it takes one that agrees
 * with those that were found. */
static words needs_of(const outcome *each, const words *found) {
    if (each->status != CASE_FAILED || !each->profile_line || !is_rule_cause(each->cause)) {
        return (words){0};
    }
    for (size_t i = 0; i <= each->also.count; i++) {
        words needs = words_split(i ? each->also.items[i - 1] : each->cause, ',');
        bool agrees = true;
        for (size_t j = 0; j < found->count; j++) {
            agrees = agrees && !conflicts(found->items[j], &needs);
        }
        if (agrees) {
            return needs;
        }
        words_free(&needs);
    }
    return words_split(each->cause, ',');
}

/* Whether a case of the stem needs another value of one of the settings that were found. */
static bool is_overruled(const record *run, const char *name, const words *found, size_t index) {
    bool overruled = false;
    for (size_t i = 0; i < run->count; i++) {
        if (is_of_stem(&run->cases[i], name)) {
            words needs = needs_of(&run->cases[i], found);
            overruled |= conflicts(found->items[index], &needs);
            words_free(&needs);
        }
    }
    return overruled;
}

/* One entry covers all sizes, so it is that of the kernel which loses most. */
static const accumulation *weakest(const accumulations *all) {
    const accumulation *best = &all->items[0];
    for (const accumulation *each = best + 1; each < all->items + all->count; each++) {
        bool is_weaker =
            each->fraction_bits != best->fraction_bits
                ? each->fraction_bits < best->fraction_bits || !best->fraction_bits
                : each->settings.count > 1 && each->settings.count > best->settings.count;
        if (each->settings.count && is_weaker) {
            best = each;
        }
    }
    return best;
}

static stem stem_of(const record *run, const outcome *probed) {
    const accumulations *all = &probed->accumulation;
    stem made = {.name = format("%.*s", (int)(strrchr(probed->id, '/') - probed->id), probed->id)};
    for (size_t i = 0; i < all->count; i++) {
        if (all->count > 1) {
            append(&made.reason, "%sIn calls %s%s: ", i ? " " : "",
                   starts_with(made.name, "sum/") ? "" : "of ", all->items[i].calls);
        }
        append(&made.reason, "%s", all->items[i].explanation);
    }
    const words *settings = &weakest(all)->settings;
    for (size_t i = 0; i < settings->count; i++) {
        if (!is_overruled(run, made.name, settings, i)) {
            words_add(&made.settings, settings->items[i]);
        }
    }
    return made;
}

static bool same_entry(const stem *a, const stem *b) {
    bool same = strcmp(a->reason, b->reason) == 0 && a->settings.count == b->settings.count;
    for (size_t i = 0; same && i < a->settings.count; i++) {
        same = strcmp(a->settings.items[i], b->settings.items[i]) == 0;
    }
    return same;
}

/* Writes the first of `count` stems, with the later ones that are the same. An entry names its
 * stems in full, since a star would cover dtypes that were not probed. */
static void write_group(FILE *stream, stem *first, size_t count) {
    words names = {0};
    for (stem *each = first; each < first + count; each++) {
        if (same_entry(first, each)) {
            each->written = true;
            words_add(&names, each->name);
        }
    }
    if (first->settings.count) {
        fputs("  - select:\n", stream);
        for (size_t i = 0; i < names.count; i++) {
            fprintf(stream, "      - \"%s\"\n", names.items[i]);
        }
        char *settings = words_join(&first->settings, ",");
        write_settings(stream, settings);
        free(settings);
        fputs("    reason: ", stream);
        json_string(stream, first->reason);
        fputc('\n', stream);
    } else {
        char *text = words_join(&names, ", ");
        fprintf(stream, "  # %s:\n  #   %s\n", text, first->reason);
        free(text);
    }
    words_free(&names);
}

static void remove_declared_causes(const stem *entry, outcome *each) {
    words needs = needs_of(each, &entry->settings), left = {0};
    for (size_t i = 0; i < needs.count; i++) {
        bool declared = false;
        for (size_t j = 0; j < entry->settings.count; j++) {
            declared |= covers(entry->settings.items[j], needs.items[i]);
        }
        if (!declared) {
            words_add(&left, needs.items[i]);
        }
    }
    if (left.count < needs.count) {
        free(each->cause);
        each->cause = words_join(&left, ",");
        each->also = (words){0};
        each->status = left.count ? CASE_FAILED : CASE_DECLARED;
    }
    words_free(&needs);
    words_free(&left);
}

record write_accumulator_entries(FILE *stream, const record *run) {
    record remaining = {.cases = allocate(run->count, sizeof(outcome)), .count = run->count};
    stem *stems = allocate(run->count, sizeof *stems);
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++) {
        remaining.cases[i] = run->cases[i];
        remaining.cases[i].cause = copy_text(run->cases[i].cause);
        if (run->cases[i].accumulation.count) {
            stems[count++] = stem_of(run, &run->cases[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!stems[i].written) {
            write_group(stream, &stems[i], count - i);
        }
        for (size_t j = 0; j < run->count; j++) {
            if (is_of_stem(&run->cases[j], stems[i].name)) {
                remove_declared_causes(&stems[i], &remaining.cases[j]);
            }
        }
        free(stems[i].name);
        free(stems[i].reason);
        words_free(&stems[i].settings);
    }
    free(stems);
    return remaining;
}

void free_remaining(record *remaining) {
    for (size_t i = 0; i < remaining->count; i++) {
        free(remaining->cases[i].cause);
    }
    free(remaining->cases);
}
