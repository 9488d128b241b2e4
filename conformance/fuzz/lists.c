/* A profile or a known-failure list, read and then applied to a case. */
#include "fuzz.h"

#include "known.h"
#include "profile.h"

#define ID "cast/f32/bf16/values"

static void use_as_profile(const document *read) {
    profile declared;
    dt_error error;
    if (accepted(profile_read(&declared, read, &error), &error)) {
        rule_config config = profile_rules(&declared, ID);
        for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
            CHECK(
                config.rules.value[rule] < dt_rule_of(rule)->value_count ||
                (rule == DT_RULE_ACCUMULATOR && config.rules.value[rule] == DT_ACCUMULATOR_CUSTOM));
            CHECK(config.rules.value[rule] == 0 || config.declared & rule_bit(rule));
        }
    }
    profile_free(&declared);
}

static void use_as_known_list(const document *read) {
    known_list known;
    dt_error error;
    if (accepted(known_read(&known, read, &error), &error)) {
        outcome result = {.id = copy_text(ID)};
        outcome_fail(&result, "tail", copy_text("The tail is wrong."));
        known_apply(&known, &result);
        CHECK(result.status == CASE_FAILED || (result.status == CASE_KNOWN && *result.reason));
        outcome_free(&result);
    }
    known_free(&known);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    document read;
    dt_error error;
    if (accepted(document_parse(&read, "list.yaml", data, size, &error), &error)) {
        use_as_profile(&read);
        use_as_known_list(&read);
    }
    document_free(&read);
    return 0;
}
