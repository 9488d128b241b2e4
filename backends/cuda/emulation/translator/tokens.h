/* PTX as a series of tokens: words, such as `ld.global.u32`, `%r1` or `-1`, and single marks. */
#ifndef DTCHECK_PTX_TOKENS_H
#define DTCHECK_PTX_TOKENS_H

#include <stdbool.h>

/* A part of the text that was given to read_tokens. Print it with "%.*s" and TEXT. */
typedef struct token {
    const char *start;
    int length;
} token;
#define TEXT(token) (token).length, (token).start

/* `text` ends with NUL, and outlives its tokens. `source` names it in messages. */
void read_tokens(const char *text, const char *source);

/* At the end of the text, `peek` gives a token of no length, and `take` fails. */
token peek(void);
token take(void);

/* Takes the next token if it is `word`. Otherwise `accept` gives false, and `expect` fails. */
bool accept(const char *word);
void expect(const char *word);

bool equals(token a, const char *word);

/* Whether it is one of `words`, which have `|` between them. They end at a dot, or with the text.
 */
bool is_among(token a, const char *words);

/* Prints the message with the line of the last token, and ends the program. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

#endif
