/* The names of dtypes, operations and rules, and the signatures that are made of them. */
#include "fuzz.h"

#include "names.h"
#include "signature.h"

#include <dtcheck/text.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    dt_error error;
    dt_dtype dtype;
    dt_op op;
    dt_rule rule;
    dt_rules set = {0}, again = {0};
    if (accepted(read_dtype(text, &dtype, &error), &error)) {
        CHECK(dt_find_dtype(dt_name(dtype)) == dtype);
    }
    if (accepted(read_operation(text, &op, &error), &error)) {
        CHECK(dt_find_op(dt_operation_of(op)->name) == op);
    }
    if (accepted(read_setting(text, &rule, &set, &error), &error)) {
        char *written = setting_in(&set, rule);
        CHECK(read_setting(written, &rule, &again, NULL) == DT_OK);
        CHECK(memcmp(&set, &again, sizeof set) == 0);
        free(written);
    }
    signature parsed;
    if (signature_parse(text, &parsed)) {
        char *written = signature_text(&parsed.call, parsed.result);
        CHECK(signature_parse(written, &parsed));
        free(written);
    }

    for (char *letter = text; *letter; letter++) {
        *letter = lower_case(*letter);
    }
    CHECK(dt_find_dtype(text) == dtype && dt_find_op(text) == op);
    free(text);
    return 0;
}
