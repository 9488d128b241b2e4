/* A selector. Results store it in normal form, so it must then read back as itself. */
#include "fuzz.h"

#include "selector.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    words selectors = {0};
    dt_error error;
    if (accepted(selectors_add(&selectors, text, &error), &error)) {
        const char *normal = selectors.items[0];
        bool is_glob = strpbrk(normal, "*?[]");
        bool matched = selector_matches(normal, "cast/f32/bf16/values");
        CHECK(is_glob || !matched || starts_with("cast/f32/bf16/values", normal));
        CHECK(is_glob || selector_matches(normal, normal));
        if (strlen(normal) <= SELECTOR_MAX_LENGTH) {
            CHECK(selectors_add(&selectors, normal, NULL) == DT_OK);
            CHECK(strcmp(selectors.items[1], normal) == 0);
        }
    }
    words_free(&selectors);
    free(text);
    return 0;
}
