#include "names.h"

#include <dtcheck/describe.h>
#include <dtcheck/text.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's distance, one row at a time. */
static size_t edit_distance(const char *typed, const char *name) {
    size_t length = smaller(strlen(name), LONGEST_NAME), row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; typed[i] && i < LONGEST_NAME; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (lower_case(typed[i]) != name[j - 1]);
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static const char WHICH_E4M3[] =
    "did you mean \"f8e4m3fn\", the usual E4M3, which has no inf and reaches 448? "
    "\"f8e4m3\" is the IEEE form, which has inf and ends at 240";

/* Papers and hardware manuals say E4M3 for f8e4m3fn, though f8e4m3 is the nearer name. */
static bool is_e4m3_unclear(const char *typed, const char *nearest, const words *names) {
    const size_t length = strlen(typed), ending = strlen("e4m3");
    bool ends_so = length >= ending && edit_distance(typed + length - ending, "e4m3") == 0;
    return words_have(names, "f8e4m3fn") && (ends_so || (nearest && !strcmp(nearest, "f8e4m3")));
}

dt_status fail_unknown(dt_error *error, const char *what, const char *typed, const words *names,
                       const char *otherwise) {
    const char *nearest = NULL;
    size_t least = 2 + strlen(typed) / 5;
    for (size_t i = 0; i < names->count; i++) {
        size_t distance = edit_distance(typed, names->items[i]);
        if (distance < least) {
            nearest = names->items[i];
            least = distance;
        }
    }
    char *all = words_join(names, ", ");
    char *way_out = is_e4m3_unclear(typed, nearest, names) ? copy_text(WHICH_E4M3)
                    : nearest                              ? format("did you mean \"%s\"?", nearest)
                    : otherwise                            ? copy_text(otherwise)
                                                           : format("use one of %s", all);
    dt_fail(error, DT_ERROR_VALUE, "unknown %s \"%.*s\"; %s", what,
            (int)smaller(strcspn(typed, "\r\n"), LONGEST_NAME), typed, way_out);
    free(way_out);
    free(all);
    return DT_ERROR_VALUE;
}

static dt_status fail_and_free(dt_error *error, const char *what, const char *typed, words *names,
                               const char *otherwise) {
    dt_status status = fail_unknown(error, what, typed, names, otherwise);
    words_free(names);
    return status;
}

void point_to_formats(dt_error *error, const char *typed) {
    if (!error) {
        return;
    }
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "%s %s",
             ends_with(error->message, "?") ? "" : ".",
             same_name(typed, "tf32")
                 ? "For TensorFloat-32 as a dtype, add --formats tf32"
                 : "For a float format of your own, use --formats FILE, or formats= in Python");
}

void add_dtype_names(words *names) {
    for (dt_dtype dtype = dt_next_dtype(DT_NO_DTYPE); dtype; dtype = dt_next_dtype(dtype)) {
        words_add(names, dt_name(dtype));
    }
}

void add_operation_names(words *names) {
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        words_add(names, dt_operation_of(op)->name);
    }
}

void add_block_format_names(words *names) {
    for (dt_block_format each = DT_NO_BLOCK_FORMAT + 1; each < DT_BLOCK_FORMAT_END; each++) {
        words_add(names, dt_block_of(each)->name);
    }
}

dt_status read_dtype(const char *typed, dt_dtype *dtype, dt_error *error) {
    *dtype = dt_find_dtype(typed);
    if (*dtype != DT_NO_DTYPE) {
        return DT_OK;
    }
    words names = {0};
    add_dtype_names(&names);
    fail_and_free(error, "dtype", typed, &names, "`dtcheck dtypes` lists them");
    point_to_formats(error, typed);
    return DT_ERROR_VALUE;
}

dt_status read_operation(const char *typed, dt_op *op, dt_error *error) {
    *op = dt_find_op(typed);
    if (*op != DT_NO_OP) {
        return DT_OK;
    }
    words names = {0};
    add_operation_names(&names);
    return fail_and_free(error, "operation", typed, &names, "`dtcheck list` shows them");
}

dt_status read_block_format(const char *typed, dt_block_format *block_format, dt_error *error) {
    *block_format = dt_find_block_format(typed);
    if (*block_format != DT_NO_BLOCK_FORMAT) {
        return DT_OK;
    }
    words names = {0};
    add_block_format_names(&names);
    return fail_and_free(error, "block format", typed, &names, NULL);
}

dt_status read_rule(const char *typed, dt_rule *rule, dt_error *error) {
    *rule = dt_find_rule(typed);
    if (*rule >= 0) {
        return DT_OK;
    }
    words names = {0};
    for (dt_rule each = 0; each < DT_RULE_END; each++) {
        words_add(&names, dt_rule_of(each)->name);
    }
    return fail_and_free(error, "rule", typed, &names, NULL);
}

dt_status read_rule_value(dt_rule rule, const char *typed, int *value, dt_error *error) {
    *value = dt_find_rule_value(rule, typed);
    if (*value >= 0) {
        return DT_OK;
    }
    const dt_rule_info *info = dt_rule_of(rule);
    words names = {0};
    for (int each = 0; each < info->value_count; each++) {
        words_add(&names, info->values[each]);
    }
    char what[LONGEST_NAME];
    snprintf(what, sizeof what, "%s value", info->name);
    return fail_and_free(error, what, typed, &names, NULL);
}

dt_status read_into_rules(dt_rule rule, const char *typed, dt_rules *rules, dt_error *error) {
    if (rule == DT_RULE_ACCUMULATOR) {
        return dt_parse_accumulator(typed, rules, error);
    }
    int value;
    dt_status status = read_rule_value(rule, typed, &value, error);
    rules->value[rule] = status == DT_OK ? (uint8_t)value : rules->value[rule];
    return status;
}

dt_status read_setting(const char *typed, dt_rule *rule, dt_rules *rules, dt_error *error) {
    const char *equals = strchr(typed, '=');
    if (!equals) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "\"%.*s\" is not RULE=VALUE, such as rounding=toward_zero",
                       (int)strcspn(typed, "\r\n"), typed);
    }
    char *name = format("%.*s", (int)(equals - typed), typed);
    dt_status status = read_rule(name, rule, error);
    free(name);
    return status == DT_OK ? read_into_rules(*rule, equals + 1, rules, error) : status;
}

char *setting_in(const dt_rules *rules, dt_rule rule) {
    return rule == DT_RULE_ACCUMULATOR
               ? format("%s=%s", dt_rule_of(rule)->name, dt_accumulator_word(rules).text)
               : setting_text(rule, rules->value[rule]);
}

char *setting_text(dt_rule rule, int value) {
    return format("%s=%s", dt_rule_of(rule)->name, dt_rule_of(rule)->values[value]);
}
