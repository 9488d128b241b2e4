/* An accumulator as text, both ways. */
#include "accumulator.h"
#include "names.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK,
    FRACTION_BITS,
    PROMOTE_EVERY,
    ROUNDING,
    CUTS,
    LANES,
    JOIN,
    ORDER,
    LEAST_EXPONENT,
    F8_AS_F16,
    KEY_END
};
enum { MOST_NAMES = 3, LONGEST_WORD = 40 };

static const struct key {
    const char *name;
    long least, most;
    const char *values[MOST_NAMES]; /* where they are names */
} keys[KEY_END] = {
    [BLOCK] = {"block", 1, DT_MAX_BLOCK, {0}},
    [FRACTION_BITS] = {"fraction_bits", 1, DT_MAX_FRACTION_BITS, {0}},
    [PROMOTE_EVERY] = {"promote_every", 0, 1 << 30, {0}},
    [ROUNDING] = {"rounding", 0, 1, {"toward_zero", "nearest_even"}},
    [CUTS] = {"cuts", 0, 2, {"terms", "sum", "products"}},
    [LANES] = {"lanes", 1, DT_MAX_LANES, {0}},
    [JOIN] = {"join", 0, 2, {"neighbours", "halves", "sequential"}},
    [ORDER] = {"order", 0, 2, {"sequential", "pairwise", "odd_first"}},
    [LEAST_EXPONENT] = {"least_exponent", -1074, 0, {0}},
    [F8_AS_F16] = {"f8_as_f16", 0, 1, {"false", "true"}},
};

static void add_text(dt_accumulator_text *to, const char *before, const char *text) {
    size_t used = strlen(to->text);
    snprintf(to->text + used, sizeof to->text - used, "%s%s", used ? before : "", text);
}

static dt_accumulator_text list_of(const char *const *names, long count) {
    dt_accumulator_text list = {""};
    for (long i = 0; i < count; i++) {
        add_text(&list, ", ", names[i]);
    }
    return list;
}

/* Moves past the next word, and the punctuation before it. Returns false if there is none. */
static bool take_word(const char **text, char word[LONGEST_WORD]) {
    static const char punctuation[] = "{}:=,/ \t";
    *text += strspn(*text, punctuation);
    size_t length = strcspn(*text, punctuation);
    snprintf(word, LONGEST_WORD, "%.*s", (int)(length < LONGEST_WORD ? length : LONGEST_WORD),
             *text);
    *text += length;
    return length > 0;
}

static dt_status read_key(const char *word, int *found, dt_error *error) {
    const char *names[KEY_END];
    for (int key = 0; key < KEY_END; key++) {
        names[key] = keys[key].name;
        if (dt_is_named(word, names[key])) {
            *found = key;
            return DT_OK;
        }
    }
    return dt_fail(error, DT_ERROR_VALUE, "an accumulator has no key \"%s\"; its keys are %s", word,
                   list_of(names, KEY_END).text);
}

static dt_status read_value(const struct key *key, const char *word, long *value, dt_error *error) {
    if (key->values[0]) {
        for (*value = 0; *value <= key->most; ++*value) {
            if (dt_is_named(word, key->values[*value])) {
                return DT_OK;
            }
        }
        return dt_fail(error, DT_ERROR_VALUE, "the accumulator's %s is \"%s\"; use one of %s",
                       key->name, word, list_of(key->values, key->most + 1).text);
    }
    char *end;
    *value = strtol(word, &end, 10);
    if (end == word || *end || *value < key->least || *value > key->most) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the accumulator's %s is \"%s\"; give a whole number from %ld to %ld",
                       key->name, word, key->least, key->most);
    }
    return DT_OK;
}

static dt_status read_keys(const char *text, long values[KEY_END], dt_error *error) {
    bool seen[KEY_END] = {false};
    char word[LONGEST_WORD];
    while (take_word(&text, word)) {
        int key = 0;
        dt_status status = read_key(word, &key, error);
        if (status != DT_OK) {
            return status;
        }
        if (seen[key]) {
            return dt_fail(error, DT_ERROR_VALUE, "the accumulator has %s twice; keep one",
                           keys[key].name);
        }
        seen[key] = true;
        take_word(&text, word);
        if ((status = read_value(&keys[key], word, &values[key], error)) != DT_OK) {
            return status;
        }
    }
    return DT_OK;
}

dt_status dt_parse_accumulator(const char *text, dt_rules *rules, dt_error *error) {
    int name = dt_find_rule_value(DT_RULE_ACCUMULATOR, text);
    if (name >= 0) {
        rules->value[DT_RULE_ACCUMULATOR] = (uint8_t)name;
        return DT_OK;
    }
    if (!strpbrk(text, "{:=")) {
        const dt_rule_info *row = dt_rule_of(DT_RULE_ACCUMULATOR);
        return dt_fail(
            error, DT_ERROR_VALUE,
            "unknown accumulator \"%.*s\"; use {block: L, fraction_bits: F} or one of %s",
            (int)strcspn(text, "\r\n"), text, list_of(row->values, row->value_count).text);
    }
    long values[KEY_END] = {0};
    dt_status status = read_keys(text, values, error);
    dt_accumulator model = {.block = (uint16_t)values[BLOCK],
                            .fraction_bits = (uint8_t)values[FRACTION_BITS],
                            .promote_every = (uint32_t)values[PROMOTE_EVERY],
                            .rounding = (uint8_t)values[ROUNDING],
                            .cuts = (uint8_t)values[CUTS],
                            .lanes = (uint16_t)(values[LANES] > 1 ? values[LANES] : 0),
                            .join = (uint8_t)values[JOIN],
                            .order = (uint8_t)values[ORDER],
                            .least_exponent = (int16_t)values[LEAST_EXPONENT],
                            .f8_as_f16 = (uint8_t)values[F8_AS_F16]};
    return status == DT_OK ? dt_set_accumulator(rules, &model, error) : status;
}

static dt_accumulator_text text_of(const dt_rules *rules, const char *between, const char *colon) {
    dt_accumulator_text result = {""};
    const dt_rule_info *row = dt_rule_of(DT_RULE_ACCUMULATOR);
    int name = rules ? rules->value[DT_RULE_ACCUMULATOR] : DT_ACCUMULATOR_EXACT;
    if (name != DT_ACCUMULATOR_CUSTOM) {
        add_text(&result, "", name < row->value_count ? row->values[name] : "unknown");
        return result;
    }
    dt_accumulator model = dt_stored_accumulator(rules);
    const long values[KEY_END] = {[BLOCK] = model.block,
                                  [FRACTION_BITS] = model.fraction_bits,
                                  [PROMOTE_EVERY] = model.promote_every,
                                  [ROUNDING] = model.rounding,
                                  [CUTS] = model.cuts,
                                  [LANES] = model.lanes > 1 ? model.lanes : 0,
                                  [JOIN] = model.join,
                                  [ORDER] = model.order,
                                  [LEAST_EXPONENT] = model.least_exponent,
                                  [F8_AS_F16] = model.f8_as_f16};
    for (int key = 0; key < KEY_END; key++) {
        char number[LONGEST_WORD];
        snprintf(number, sizeof number, "%ld", values[key]);
        bool named = keys[key].values[0] && values[key] <= keys[key].most;
        if (values[key]) {
            add_text(&result, between, keys[key].name);
            add_text(&result, colon, named ? keys[key].values[values[key]] : number);
        }
    }
    return result;
}

dt_accumulator_text dt_accumulator_word(const dt_rules *rules) {
    return text_of(rules, "/", ":");
}

dt_accumulator_text dt_accumulator_yaml(const dt_rules *rules) {
    dt_accumulator_text inner = text_of(rules, ", ", ": "), braced;
    snprintf(braced.text, sizeof braced.text, "{%.*s}", (int)sizeof braced.text - 3, inner.text);
    return rules && rules->value[DT_RULE_ACCUMULATOR] == DT_ACCUMULATOR_CUSTOM ? braced : inner;
}
