/* Selectors, and the words that go into messages and commands. */
#include "names.h"
#include "selector.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bool matches(const char *typed, const char *id) {
    words selectors = {0};
    assert_int_equal(selectors_add(&selectors, typed, NULL), DT_OK);
    bool matched = selectors_match(&selectors, id);
    words_free(&selectors);
    return matched;
}

static void a_prefix_ends_at_a_slash(void **state) {
    (void)state;
    assert_true(matches("cast", "cast/f32/f8e5m2/values"));
    assert_true(matches("cast/f32/", "cast/f32/f8e5m2/values"));
    assert_true(matches("cast/f32/f8e5m2/values", "cast/f32/f8e5m2/values"));
    assert_false(matches("cast/f32/f8e5m2", "cast/f32/f8e5m2fnuz/values"));
    assert_false(matches("cast", "saturate_cast/f32/f16/values"));
    assert_false(matches("max", "maximum/f32/f32/values"));
}

static void a_glob_crosses_slashes(void **state) {
    (void)state;
    assert_true(matches("*/layout", "cast/f32/bf16/layout"));
    assert_true(matches("cast/*/bf16", "cast/f32/bf16/values"));
    assert_true(matches("*cast/[iu]?/f8*", "saturate_cast/u8/f8e8m0/values"));
    assert_false(matches("cast/*/f16", "cast/f32/bf16/values"));
    assert_false(matches("cast/*/f16", "cast/f16/f32/values"));
}

static void any_spelling_selects(void **state) {
    (void)state;
    assert_true(matches("CAST/Float32/torch.bfloat16", "cast/f32/bf16/values"));
    assert_true(matches("add/half", "add/f16/f16/values"));
    assert_true(matches("add/mlx.core.float16", "add/f16/f16/values"));
    assert_true(matches("add/[i,u]8", "add/u8/u8/values"));
}

static void a_typo_names_the_nearest_word(void **state) {
    (void)state;
    words selectors = {0};
    dt_error error;
    assert_int_equal(selectors_add(&selectors, "multipy/f32", &error), DT_ERROR_VALUE);
    assert_non_null(strstr(error.message, "did you mean \"multiply\"?"));
    assert_int_equal(selectors_add(&selectors, "cast/f32/bf16/value", &error), DT_ERROR_VALUE);
    assert_non_null(strstr(error.message, "did you mean \"values\"?"));
    assert_int_equal(selectors_add(&selectors, "", &error), DT_ERROR_VALUE);
    assert_int_equal(selectors.count, 0);
}

static void shell_words_are_quoted(void **state) {
    (void)state;
    char *line = NULL;
    append_shell_word(&line, "./a.so");
    append_shell_word(&line, "it's $HOME");
    append_shell_word(&line, "");
    assert_string_equal(line, "./a.so 'it'\\''s $HOME' ''");
    free(line);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_ends_at_a_slash), cmocka_unit_test(a_glob_crosses_slashes),
        cmocka_unit_test(any_spelling_selects),     cmocka_unit_test(a_typo_names_the_nearest_word),
        cmocka_unit_test(shell_words_are_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
