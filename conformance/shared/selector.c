#include "selector.h"

#include "names.h"

#include <dtcheck/text.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define GLOB_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_*?[]!^-"

#define CHECK_NAMES "values layout sweep huge scalar"

static words names_after_the_operation(void) {
    words names = words_split(CHECK_NAMES, ' ');
    add_dtype_names(&names);
    add_block_format_names(&names);
    return names;
}

static words names_of_operations(void) {
    words names = words_split("promote", ' ');
    add_operation_names(&names);
    const char *own = getenv("DTCHECK_OWN_FUNCTION"); /* set by check_function in Python */
    if (own) {
        words_add(&names, own);
    }
    return names;
}

/* Between brackets any printable character may stand, as the comma does in "[i,u]8". */
static bool can_match(const char *glob) {
    bool in_brackets = false;
    for (const char *at = glob; *at; at++) {
        in_brackets = *at == '[' ? strchr(at, ']') != NULL : in_brackets && *at != ']';
        if (in_brackets ? *at < ' ' || *at > '~' : !strchr(GLOB_CHARACTERS, *at)) {
            return false;
        }
    }
    return true;
}

/* It may follow the name of any module, as in "mlx.core.float16". */
static dt_dtype find_dtype(const char *part) {
    const char *dot = strrchr(part, '.');
    bool has_module = dot && part + strspn(part, GLOB_CHARACTERS ".") > dot;
    return dt_find_dtype(has_module ? dot + 1 : part);
}

static bool suggests_a_check(const dt_error *unknown) {
    words checks = words_split(CHECK_NAMES, ' ');
    bool found = false;
    for (size_t i = 0; i < checks.count; i++) {
        char *ending = format("\"%s\"?", checks.items[i]);
        found = found || ends_with(unknown->message, ending);
        free(ending);
    }
    words_free(&checks);
    return found;
}

/* Respells a dtype, and refuses a plain word that is nothing, so that a typo in a profile cannot
 * quietly scope a rule to no case. */
static dt_status normalise_part(char **part, bool first, const char *typed, dt_error *error) {
    dt_dtype dtype = first ? DT_NO_DTYPE : find_dtype(*part);
    if (dtype != DT_NO_DTYPE) {
        free(*part);
        *part = copy_text(dt_name(dtype));
        return DT_OK;
    }
    if (strpbrk(*part, "*?[]")) {
        return can_match(*part) ? DT_OK
                                : dt_fail(error, DT_ERROR_VALUE,
                                          "selector \"%s\" matches nothing: no id has such "
                                          "characters; give each selector by itself",
                                          typed);
    }
    words names = first ? names_of_operations() : names_after_the_operation();
    dt_status status = DT_OK;
    if (!words_have(&names, *part)) {
        dt_error unknown;
        fail_unknown(&unknown, first ? "operation" : "dtype or check", *part, &names,
                     "`dtcheck list` shows the cases");
        if (!first && !suggests_a_check(&unknown)) {
            point_to_formats(&unknown, *part);
        }
        status = dt_fail(error, DT_ERROR_VALUE, "selector \"%s\" matches nothing: %s", typed,
                         unknown.message);
    }
    words_free(&names);
    return status;
}

dt_status selectors_add(words *selectors, const char *typed, dt_error *error) {
    size_t length = strlen(typed);
    while (length > 0 && strchr("\r\n", typed[length - 1])) {
        length--; /* of a YAML block, or of a line that a script read from a CRLF file */
    }
    if (length == 0 || length > SELECTOR_MAX_LENGTH) {
        return dt_fail(error, DT_ERROR_VALUE, "a selector has 1 to %d characters, not %zu",
                       SELECTOR_MAX_LENGTH, length);
    }
    char shown[SELECTOR_MAX_LENGTH + 1] = "", lower[SELECTOR_MAX_LENGTH + 1] = "";
    snprintf(shown, sizeof shown, "%.*s", (int)length, typed);
    join_lines(shown);
    for (size_t i = 0; i < length; i++) {
        lower[i] = lower_case(shown[i]);
    }
    if (typed[length - 1] == '/') {
        lower[length - 1] = '\0';
    }
    words parts = words_split(lower, '/');
    dt_status status = DT_OK;
    for (size_t i = 0; i < parts.count && status == DT_OK; i++) {
        status = normalise_part(&parts.items[i], i == 0, shown, error);
    }
    if (status == DT_OK) {
        words_take(selectors, words_join(&parts, "/"));
    }
    words_free(&parts);
    return status;
}

bool selector_matches(const char *selector, const char *id) {
    /* A run may try thousands of selectors on each id, and most differ in a plain first letter. */
    bool differs = *selector >= 'a' && *selector <= 'z' && *selector != *id;
    return !differs && fnmatch(selector, id, FNM_LEADING_DIR) == 0;
}

bool selectors_match(const words *selectors, const char *id) {
    for (size_t i = 0; i < selectors->count; i++) {
        if (selector_matches(selectors->items[i], id)) {
            return true;
        }
    }
    return selectors->count == 0;
}
