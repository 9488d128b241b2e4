#include "describe.h"

#include "accumulator_words.h"
#include "names.h"

#include <stdlib.h>

static bool has_model(const probe_result *result) {
    return result->fit > FITS_NOTHING && result->best.model.block;
}

bool keeps_few_bits(const probe_result *result) {
    int full = dt_format_of(result->site.result == DT_F64 ? DT_F64 : DT_F32)->mantissa_bits;
    const precision *seen = &result->seen;
    return (seen->kept > 0 && seen->kept < seen->visible && seen->kept < full) ||
           (has_model(result) && result->best.model.fraction_bits < full);
}

bool is_declarable(const probe_result *result) {
    return has_model(result) && !result->best.in_f64 &&
           (result->fit == FITS_ALL || keeps_few_bits(result));
}

/* A GPU has its unit for the wider operand. */
static dt_dtype unit_operand(const probe_site *site) {
    dt_dtype a = site->operands[0], b = site->operands[1];
    return dt_is(a, DT_FLOATS) && (!dt_is(b, DT_FLOATS) || dt_size(a) >= dt_size(b)) ? a : b;
}

static void append_brief_model(char **text, const dt_accumulator *model) {
    append(text, "%d bits", model->fraction_bits);
    if (model->block > 1) {
        append(text, ", blocks of %d", model->block);
    }
    append(text, model->rounding == DT_CUT_TOWARD_ZERO ? ", truncated" : ", rounded");
    append(text, "%s", model->cuts == DT_CUTS_PRODUCTS ? ", not fused" : "");
    if (model->lanes > 1) {
        append(text, ", %d lanes", model->lanes);
    }
    if (model->promote_every) {
        append(text, ", promoted every %u", model->promote_every);
    }
    append(text, "%s",
           model->order == DT_ORDER_PAIRWISE    ? ", pairwise"
           : model->order == DT_ORDER_ODD_FIRST ? ", odd first"
           : model->lanes > 1                   ? ""
                                                : ", sequential");
}

static void describe_no_fit(const probe_result *result, accumulation *found) {
    const precision *seen = &result->seen;
    append(&found->summary, "no model fits");
    append(&found->explanation, "No model fits.");
    if (seen->kept == seen->visible) {
        append(&found->summary, "; %d bits or more", seen->kept);
        append(&found->explanation,
               " It keeps at least %d fraction bits, which is all that these dtypes can show.",
               seen->kept);
    } else if (seen->kept > 0) {
        append(&found->summary, "; %d bits", seen->kept);
        append(&found->explanation, " It keeps %d fraction bits", seen->kept);
        if (result->best.model.block > 1) {
            append(&found->explanation, " in blocks of %d", result->best.model.block);
        }
        if (result->best.model.lanes > 1) {
            append(&found->summary, ", %d lanes", result->best.model.lanes);
            append(&found->explanation, ", and adds in %d lanes", result->best.model.lanes);
        }
        append(&found->explanation, ".");
    }
}

static void describe_exact_sum(const probe_result *result, accumulation *found) {
    append(&found->summary, "exact, to %d bits at least", result->seen.visible);
    append(&found->explanation,
           "The sum is exact as far as can be seen, which is %d bits below the largest term.",
           result->seen.visible);
}

static void describe_model(const probe_result *result, accumulation *found) {
    const dt_accumulator *model = &result->best.model;
    char *phrase = describe_accumulator(model, unit_operand(&result->site), true);
    append(&found->explanation, "It %s.", phrase);
    free(phrase);
    append_brief_model(&found->summary, model);
    if (model->cuts == DT_CUTS_TERMS && result->fit == FITS_ALL) {
        found->gpus = units_like(model, unit_operand(&result->site));
        char *names = listed(&found->gpus);
        append(&found->summary, "%s%s", *names ? "; as " : "", names);
        free(names);
    }
    if (result->best.rules.value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_NARROW) {
        append(&found->summary, "; in %s", dt_name(result->site.result));
        append(&found->explanation, " Its running sum is %s.", dt_name(result->site.result));
    }
}

static void describe_limits(const probe_result *result, accumulation *found) {
    static const char *const keys[] = {"more fraction bits", "a longer block", "the other rounding",
                                       "other cuts", "a pairwise order"};
    words unsure = {0};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (result->unsure >> i & 1) {
            words_add(&unsure, keys[i]);
        }
    }
    if (unsure.count) {
        char *text = listed(&unsure);
        append(&found->summary, "; other models fit too");
        append(&found->explanation, " The results cannot tell this from %s.", text);
        free(text);
    }
    words_free(&unsure);
    if (result->fit == FITS_SOME_LENGTHS) {
        append(&found->summary, "; at some lengths");
        append(&found->explanation,
               " That holds for %d terms but not for %d, and no model fits every length.",
               (int)result->length, (int)result->failing_length);
    } else if (result->fit == FITS_MOST_RESULTS) {
        append(&found->summary, "; in most results");
        append(&found->explanation, " That gives most of its results, and no model fits them all.");
    }
}

static void describe_operands(const probe_result *result, accumulation *found) {
    static const char *const flushed[] = {[DT_FLUSH_INPUTS] = "inputs",
                                          [DT_FLUSH_OUTPUTS] = "results",
                                          [DT_FLUSH_BOTH] = "inputs and results"};
    const operand_traits *operands = &result->operands;
    const char *verb = operands->rounds_operands ? "rounds" : "truncates";
    if (result->best.rules.value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_TF32) {
        append(&found->summary, "; TF32 operands");
        append(&found->explanation, " It %s operands to TF32.", verb);
    } else if (operands->operand_bits) {
        append(&found->summary, "; operands of %d bits", operands->operand_bits);
        append(&found->explanation, " It %s operands to %d fraction bits.", verb,
               operands->operand_bits);
    }
    if (operands->subnormals) {
        append(&found->summary, "; flushes %s", flushed[operands->subnormals]);
        append(&found->explanation, " It flushes subnormal %s to zero.",
               flushed[operands->subnormals]);
    }
}

static void add_settings(const probe_result *result, accumulation *found) {
    static const dt_rule declared[] = {DT_RULE_ACCUMULATOR, DT_RULE_ACCUMULATE, DT_RULE_SUBNORMALS};
    dt_rules rules;
    rules_of_hypothesis(&result->best, &rules);
    found->model = copy_text(dt_accumulator_yaml(&rules).text);
    for (size_t i = 0; is_declarable(result) && i < sizeof declared / sizeof *declared; i++) {
        if (rules.value[declared[i]]) {
            words_take(&found->settings, setting_in(&rules, declared[i]));
        }
    }
}

accumulation describe_result(const probe_result *result) {
    static const char *const fits[] = {"not_probed",   "many",         "none",
                                       "most_results", "some_lengths", "all"};
    accumulation found = {describe_site(&result->site), .fit = copy_text(fits[result->fit])};
    if (result->fit == NOT_PROBED) {
        found.summary = copy_text("not probed");
        found.explanation = copy_text("It declined or failed the probe's calls.");
        return found;
    }
    if (has_model(result)) {
        describe_model(result, &found);
        found.fraction_bits = result->best.model.fraction_bits;
    } else if (result->fit == FITS_MANY) {
        found.summary = copy_text("as f32 or better");
        found.explanation = copy_text(
            "It errs no more than f32 does, and these dtypes are too narrow to show more.");
    } else if (result->fit == FITS_NOTHING) {
        describe_no_fit(result, &found);
        found.fraction_bits = result->seen.kept > 0 ? result->seen.kept : 0;
    } else {
        describe_exact_sum(result, &found);
    }
    if (result->fit > FITS_NOTHING) {
        add_settings(result, &found);
    }
    if (result->varies) {
        append(&found.summary, "; not repeatable");
        append(&found.explanation, " Its results differ from call to call.");
    }
    describe_limits(result, &found);
    describe_operands(result, &found);
    return found;
}
