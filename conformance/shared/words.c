#include "words.h"

#include "fatal.h"

#include <stdlib.h>
#include <string.h>

static char *format_list(const char *pattern, va_list arguments) {
    char *text;
    if (vasprintf(&text, pattern, arguments) < 0) {
        fatal(OUT_OF_MEMORY);
    }
    return text;
}

char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    return text;
}

char *copy_text(const char *text) {
    return text ? format("%s", text) : NULL;
}

void append(char **text, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *more = format_list(pattern, arguments);
    va_end(arguments);
    size_t length = *text ? strlen(*text) : 0, extra = strlen(more) + 1;
    *text = reallocate(*text, length + extra, 1);
    memcpy(*text + length, more, extra);
    free(more);
}

void append_shell_word(char **command, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@";
    const char *space = *command ? " " : "";
    if (*word && word[strspn(word, plain)] == '\0') {
        append(command, "%s%s", space, word);
        return;
    }
    words parts = words_split(word, '\'');
    char *quoted = words_join(&parts, "'\\''");
    append(command, "%s'%s'", space, quoted);
    free(quoted);
    words_free(&parts);
}

void join_lines(char *text) {
    while ((text = strpbrk(text, "\r\n"))) {
        *text = ' ';
    }
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char lower_case(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

bool same_name(const char *a, const char *b) {
    while (*a && lower_case(*a) == lower_case(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

void words_take(words *list, char *word) {
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = word;
}

void words_add(words *list, const char *word) {
    words_take(list, copy_text(word));
}

void words_add_once(words *list, const char *word) {
    if (!words_have(list, word)) {
        words_add(list, word);
    }
}

bool words_have(const words *list, const char *word) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], word) == 0) {
            return true;
        }
    }
    return false;
}

words words_split(const char *text, char separator) {
    words list = {0};
    for (const char *end; (end = strchr(text, separator)); text = end + 1) {
        words_take(&list, format("%.*s", (int)(end - text), text));
    }
    words_add(&list, text);
    return list;
}

char *words_join(const words *list, const char *separator) {
    char *text = copy_text("");
    for (size_t i = 0; i < list->count; i++) {
        append(&text, "%s%s", i ? separator : "", list->items[i]);
    }
    return text;
}

void words_free(words *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]);
    }
    free(list->items);
    *list = (words){0};
}
