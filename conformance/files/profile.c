#include "profile.h"

#include "accuracy_keys.h"
#include "entries.h"
#include "fatal.h"
#include "names.h"
#include "selector.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static profile_entry *add_entry(profile *loaded) {
    loaded->entries = grow(loaded->entries, loaded->count, sizeof *loaded->entries);
    loaded->entries[loaded->count] = (profile_entry){0};
    return &loaded->entries[loaded->count++];
}

/* Hands the keys of an accumulator to the one parser of them. */
static dt_status read_accumulator_map(const node *map, dt_rules *rules, dt_error *error) {
    char *text = copy_text("{");
    dt_status status = DT_OK;
    for (size_t i = 0; status == DT_OK && i < map->count; i++) {
        const char *word = map->items[i]->text;
        if (!*word || word[strcspn(word, "{}:=,/ \t\r\n")]) {
            status = dt_fail(error, DT_ERROR_VALUE,
                             "each key of an accumulator takes one value, after a colon and a "
                             "space: {block: 32, fraction_bits: 13}");
        }
        append(&text, " %s", word);
    }
    status = status == DT_OK ? dt_parse_accumulator(text, rules, error) : status;
    free(text);
    return status;
}

static dt_status read_value(dt_rule rule, const node *given, dt_rules *rules, dt_error *error) {
    return rule == DT_RULE_ACCUMULATOR && given->kind == NODE_MAP
               ? read_accumulator_map(given, rules, error)
               : read_into_rules(rule, given->text, rules, error);
}

/* `other_keys` are those allowed beside the rules. */
static dt_status read_entry(profile_entry *entry, const node *map, const char *other_keys,
                            size_t *selectors, dt_error *error) {
    words keys = words_split(other_keys, ' ');
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        words_add(&keys, dt_rule_of(rule)->name);
    }
    dt_status status = check_keys(map, "rule", &keys, error);
    words_free(&keys);
    entry->line = map->line;
    for (dt_rule rule = 0; rule < DT_RULE_END && status == DT_OK; rule++) {
        const node *given = node_get(map, dt_rule_of(rule)->name);
        dt_rules set = {0};
        dt_error cause;
        if (given && read_value(rule, given, &set, &cause) != DT_OK) {
            status = fail_at(given, error, "%s", cause.message);
        } else if (given) {
            entry->line = node_get(map, "select") ? map->line : given->line;
            entry->declares = with_rule_of(entry->declares, rule, &set);
        }
    }
    status = status == DT_OK ? read_selectors(map, &entry->selectors, selectors, error) : status;
    return status == DT_OK ? read_accuracy(map, &entry->selectors, &entry->declares.accuracy, error)
                           : status;
}

dt_status profile_read(profile *loaded, const document *read, dt_error *error) {
    *loaded = (profile){0};
    size_t selectors = 0;
    const node *entries = NULL;
    dt_status status = check_format(read, PROFILE_FORMAT, PROFILE_VERSION, false, error);
    if (status == DT_OK && read->root && read->root->kind != NODE_LIST) {
        status = read_entry(add_entry(loaded), read->root,
                            "format version rules reason " ACCURACY_KEYS, &selectors, error);
    }
    if (status == DT_OK) {
        status = find_entries(read, "rules", &entries, error);
    }
    for (size_t i = 0; status == DT_OK && entries && i < entries->count; i++) {
        profile_entry *entry = add_entry(loaded);
        status =
            read_entry(entry, entries->items[i], "select reason " ACCURACY_KEYS, &selectors, error);
        if (status == DT_OK && !entry->declares.declared && !entry->declares.accuracy.keys) {
            status = fail_at(entries->items[i], error,
                             "this entry sets no rule; add one, such as rounding: toward_zero");
        }
    }
    return status;
}

dt_status profile_load(profile *loaded, const char *source, dt_error *error) {
    *loaded = (profile){0};
    int promotion = dt_find_rule_value(DT_RULE_PROMOTION, source);
    if (!*source) {
        return DT_OK;
    }
    struct stat found;
    if (promotion >= 0 && (stat(source, &found) != 0 || S_ISDIR(found.st_mode))) {
        add_entry(loaded)->declares = with_rule((rule_config){0}, DT_RULE_PROMOTION, promotion);
        return DT_OK;
    }
    document read;
    dt_status status = document_load(&read, source, TYPED_FILE_MAX_BYTES, error);
    if (status == DT_OK) {
        status = profile_read(loaded, &read, error);
    }
    document_free(&read);
    return status;
}

void profile_free(profile *loaded) {
    for (size_t i = 0; i < loaded->count; i++) {
        words_free(&loaded->entries[i].selectors);
    }
    free(loaded->entries);
    *loaded = (profile){0};
}

/* Hardware that rounds ties away may still have a `round` that goes to even. So an entry pins the
 * ties of `round` only if it names the operation: if it would not select another in its place. */
static bool leaves_round_optional(const profile_entry *entry, const char *id) {
    if (entry->declares.rules.value[DT_RULE_ROUNDING] != DT_TIES_AWAY ||
        strncmp(id, "round/", strlen("round/")) != 0) {
        return false;
    }
    char *other = format("other%s", strchr(id, '/'));
    bool broad = selectors_match(&entry->selectors, other);
    free(other);
    return broad;
}

rule_config profile_rules(const profile *loaded, const char *id) {
    rule_config config = {0};
    for (size_t i = 0; i < loaded->count; i++) {
        const rule_config *declares = &loaded->entries[i].declares;
        if (!selectors_match(&loaded->entries[i].selectors, id)) {
            continue;
        }
        for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
            if (declares->declared & rule_bit(rule)) {
                config = with_rule_of(config, rule, &declares->rules);
            }
        }
        override_accuracy(&config.accuracy, &declares->accuracy);
        config.optional |= leaves_round_optional(&loaded->entries[i], id) ? DT_BY(ROUNDING) : 0;
    }
    config.accuracy.keys &= config.accuracy.keys ? accuracy_keys_of_case(id) : 0;
    /* A library narrows in some of its kernels, which it picks by size and by the kind of scale. */
    config.optional |= config.rules.value[DT_RULE_MATMUL_OPERANDS] ? DT_BY(MATMUL_OPERANDS) : 0;
    return config;
}
