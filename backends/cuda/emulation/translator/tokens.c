#include "tokens.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *whole, *rest, *source_name;

void read_tokens(const char *text, const char *source) {
    whole = rest = text;
    source_name = source;
}

static const char *past(const char *at, const char *end) {
    const char *found = strstr(at, end);
    return found ? found + strlen(end) : at + strlen(at);
}

static const char *past_blanks(const char *at) {
    for (;;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = past(at + 2, at[1] == '/' ? "\n" : "*/");
        } else {
            return at;
        }
    }
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || (c != '\0' && strchr("_$%.", c));
}

token peek(void) {
    const char *start = past_blanks(rest), *end = start + (*start != '\0');
    if (*start == '"') {
        end = past(end, "\"");
    } else if (is_in_word(*start) || *start == '-') {
        while (is_in_word(*end) || (end[0] == ':' && end[1] == ':')) {
            end += *end == ':' ? 2 : 1;
        }
    }
    return (token){start, (int)(end - start)};
}

token take(void) {
    token next = peek();
    if (next.length == 0) {
        fail("the text ends too early");
    }
    rest = next.start + next.length;
    return next;
}

bool equals(token a, const char *word) {
    return strlen(word) == (size_t)a.length && memcmp(a.start, word, a.length) == 0;
}

bool is_among(token a, const char *words) {
    for (;; words++) {
        size_t length = strcspn(words, "|.");
        if (length == (size_t)a.length && memcmp(a.start, words, length) == 0) {
            return true;
        }
        words += length;
        if (*words != '|') {
            return false;
        }
    }
}

bool accept(const char *word) {
    return equals(peek(), word) && take().length > 0;
}

void expect(const char *word) {
    token next = take();
    if (!equals(next, word)) {
        fail("expected \"%s\", and found \"%.*s\"", word, TEXT(next));
    }
}

void fail(const char *format, ...) {
    int line = 1;
    for (const char *at = whole; at < rest; at++) {
        line += *at == '\n';
    }
    fprintf(stderr, "%s: line %d of its PTX: ", source_name, line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\nExtend backends/cuda/emulation/translator, or build with DTCHECK_EMULATED=OFF.\n",
          stderr);
    exit(EXIT_FAILURE);
}
