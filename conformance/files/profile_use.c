#include "profile_use.h"

#include "accuracy_keys.h"
#include "catalog.h"
#include "fatal.h"
#include "pack_coverage.h"
#include "result_dtype.h"
#include "selector.h"

#include <dtcheck/text.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 20 };

typedef struct case_rules {
    bool found;
    rule_set touching;
    rule_set decided; /* by a later entry */
    unsigned decided_keys;
} case_rules;

typedef struct profile_check {
    const char *name;
    const pack *source;
    words ids;
    case_rules *cases; /* by id */
    words warnings;    /* last entry first */
} profile_check;

/* The dtypes in an id, and those that its operation or a host scalar brings in. */
static int dtypes_of_case(const words *parts, dt_op op, dt_dtype *dtypes) {
    const dt_operation *operation = dt_operation_of(op);
    int count = 0;
    for (size_t i = 1; i < parts->count && i < 4; i++) {
        dtypes[count] = dt_find_dtype(parts->items[i]);
        count += dtypes[count] != DT_NO_DTYPE;
    }
    bool scales = !dt_op_is_pointwise(op) && !op_promotes(op);
    bool mixes = op_promotes(op) && count > 1 && dtypes[0] != dtypes[1];
    if (scales || mixes || operation->gives == DT_GIVES_FLOAT || words_have(parts, "scalar")) {
        dtypes[count++] = DT_F32;
    }
    if (scales || words_have(parts, "scalar")) {
        dtypes[count++] = scales ? DT_F8E4M3FN : DT_I64;
    }
    return count;
}

/* Whether `rounding` and `cast_via` can change the result. `dtypes` are in the id's order. */
static bool may_round(dt_op op, const dt_dtype *dtypes, int count) {
    const dt_operation *operation = dt_operation_of(op);
    if (operation->form == DT_FORM_CAST) {
        return dt_is(dtypes[count - 1], (DT_FLOATS | DT_KIND_COMPLEX) & ~DT_KIND_SCALE);
    }
    if (operation->accuracy.kind == DT_ACCURACY_EXACT && operation->inputs == 1) {
        return operation->accuracy.roundoffs && dt_is(dtypes[0], DT_KIND_COMPLEX);
    }
    if (operation->form == DT_FORM_DEQUANTIZE && count > 2 && dt_size(dtypes[2]) == 2) {
        return true; /* to a 16-bit result */
    }
    return operation->gives != DT_GIVES_F32; /* dequantization and its parameters */
}

/* The rules that may touch a case, from its id alone, as most cases have not been made. It errs
 * toward too many. */
static rule_set rules_of_case(const char *id) {
    words parts = words_split(id, '/');
    dt_call call = dt_call_of(dt_find_op(parts.items[0]));
    dt_dtype dtypes[5];
    int count = call.op == DT_NO_OP ? 0 : dtypes_of_case(&parts, call.op, dtypes);
    for (size_t i = 1; i < parts.count && !call.block_format; i++) {
        call.block_format = dt_find_block_format(parts.items[i]);
    }
    words_free(&parts);
    if (count == 0) {
        return ~(rule_set)0; /* a `promote` case, which has many operations */
    }
    rule_set rules = op_promotes(call.op) ? DT_BY(PROMOTION) : 0;
    rules |= call.op == DT_OP_BLOCK_DEQUANTIZE ? DT_BY(ZERO_SIGN) : 0; /* once it is declared */
    bool floats = false, integers = false;
    for (int i = 0; i < count * count; i++) {
        /* Any binary operation may meet a 0-d tensor. */
        for (int input = 0; input < dt_operation_of(call.op)->inputs; input++) {
            dt_dtype dtype = dtypes[input ? i % count : i / count];
            call.in[input] = dt_dense_view(NULL, dtype, input ? 0 : 1, &(int64_t){1});
        }
        call.out[0].dtype = dtypes[i % count];
        rules |= rules_of_call(&call);
        floats = floats || dt_is(dtypes[i % count], DT_FLOATS | DT_KIND_COMPLEX);
        integers = integers || !dt_is(dtypes[i % count], DT_FLOATS | DT_KIND_COMPLEX);
    }
    rules &= may_round(call.op, dtypes, count) ? rules : ~(DT_BY(ROUNDING) | DT_BY(CAST_VIA));
    rule_set of_floats = DT_BY(ACCUMULATE) | DT_BY(ZERO_SIGN) | DT_BY(INVALID_TO_INT);
    rule_set of_integers = DT_BY(INT_DIVISION) | DT_BY(INVALID_TO_INT);
    return rules & ~(floats ? 0 : of_floats) & ~(integers ? 0 : of_integers);
}

typedef struct entry_use {
    bool matches;
    rule_set touching;
    rule_set deciding;
    unsigned deciding_keys;
} entry_use;

/* `round` is exact, but two values of `rounding` decide its ties. */
static bool decides_ties(const rule_config *declares, const char *id) {
    int value = declares->rules.value[DT_RULE_ROUNDING];
    return starts_with(id, "round/") && (value == DT_NEAREST_EVEN || value == DT_TIES_AWAY);
}

/* Returns whether the selector matches any case. */
static bool add_use(profile_check *check, const char *selector, const rule_config *declares,
                    entry_use *use) {
    rule_set declared = declares->declared;
    bool matches = false;
    size_t plain = strcspn(selector, "*?[");
    for (size_t i = 0; i < check->ids.count; i++) {
        const char *id = check->ids.items[i];
        if (strncmp(selector, id, plain) != 0 || !selector_matches(selector, id)) {
            continue;
        }
        case_rules *each = &check->cases[i];
        each->touching = each->found ? each->touching : rules_of_case(id);
        each->found = matches = true;
        rule_set touching = each->touching | (decides_ties(declares, id) ? DT_BY(ROUNDING) : 0);
        use->touching |= declared & touching;
        use->deciding |= declared & touching & ~each->decided;
        each->decided |= declared;
        if (declares->accuracy.keys & ~each->decided_keys) {
            use->deciding_keys |= accuracy_keys_of_case(id) & ~each->decided_keys;
            each->decided_keys |= declares->accuracy.keys;
        }
    }
    use->matches |= matches;
    return matches;
}

static void check_entry(profile_check *check, const profile_entry *entry) {
    const words *selectors = &entry->selectors;
    entry_use use = {0};
    bool covered = true;
    for (size_t i = 0; i < (selectors->count ? selectors->count : 1); i++) {
        const char *selector = selectors->count ? selectors->items[i] : "*";
        bool is_covered = pack_covers(check->source, selector);
        covered = covered && is_covered;
        if (!add_use(check, selector, &entry->declares, &use) && is_covered) {
            words_take(&check->warnings,
                       format("%s:%d: the selector \"%s\" matches no case, so it governs nothing; "
                              "`dtcheck list --full` shows the cases.",
                              check->name, entry->line, selector));
        }
        if (check->warnings.count >= MOST_WARNINGS) {
            return;
        }
    }
    for (unsigned key = 1; covered && use.matches && key < DECLARES_END; key <<= 1) {
        if (entry->declares.accuracy.keys & ~use.deciding_keys & key) {
            words_take(&check->warnings,
                       format("%s:%d: %s governs nothing here: its cases are exact, or later "
                              "entries override it; remove it, or change the selector.",
                              check->name, entry->line, accuracy_key_name(key)));
        }
    }
    for (dt_rule rule = 0; covered && use.matches && rule < DT_RULE_END; rule++) {
        if (entry->declares.declared & ~use.deciding & rule_bit(rule)) {
            words_take(&check->warnings,
                       format("%s:%d: %s governs nothing here: %s; remove it, or change the "
                              "selector.",
                              check->name, entry->line, dt_rule_of(rule)->name,
                              use.touching & rule_bit(rule)
                                  ? "later entries override it in every case"
                                  : "it touches none of the cases that this entry selects"));
        }
    }
}

void warn_of_unused_entries(const profile *declared, const char *name, const pack *source,
                            words *warnings) {
    profile_check check = {.name = name, .source = source};
    if (declared->count) {
        select_cases(source, &(words){0}, true, &check.ids, NULL);
    }
    check.cases = allocate(check.ids.count, sizeof *check.cases);
    for (size_t i = declared->count; i-- > 0 && check.warnings.count < MOST_WARNINGS;) {
        if (declared->entries[i].declares.declared || declared->entries[i].declares.accuracy.keys) {
            check_entry(&check, &declared->entries[i]);
        }
    }
    for (size_t i = check.warnings.count; i-- > 0;) {
        words_add_once(warnings, check.warnings.items[i]);
    }
    words_free(&check.warnings);
    words_free(&check.ids);
    free(check.cases);
}
