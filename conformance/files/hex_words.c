#include "hex_words.h"

#include "fatal.h"
#include "words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 40 };

typedef struct scanner {
    const char *at, *end;
    int64_t line;
    int64_t open_comment; /* the line of one that the file does not close, or 0 */
} scanner;

typedef struct token {
    const char *text;
    size_t length;
    int64_t line;
} token;

static bool is_space(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static bool is_at(const scanner *scan, const char pair[2]) {
    return scan->end - scan->at >= 2 && scan->at[0] == pair[0] && scan->at[1] == pair[1];
}

static bool is_at_line_comment(const scanner *scan) {
    return *scan->at == '#' || is_at(scan, "//");
}

static void step(scanner *scan) {
    scan->line += *scan->at == '\n' || (*scan->at == '\r' && !is_at(scan, "\r\n"));
    scan->at++;
}

static void skip_block_comment(scanner *scan) {
    int64_t first = scan->line;
    for (scan->at += 2; scan->at < scan->end && !is_at(scan, "*/");) {
        step(scan);
    }
    if (scan->at < scan->end) {
        scan->at += 2;
    } else {
        scan->open_comment = first;
    }
}

/* False at the end of the text. */
static bool next_token(scanner *scan, token *found) {
    while (scan->at < scan->end) {
        if (is_space(*scan->at)) {
            step(scan);
        } else if (is_at_line_comment(scan)) {
            while (scan->at < scan->end && *scan->at != '\n' && *scan->at != '\r') {
                scan->at++;
            }
        } else if (is_at(scan, "/*")) {
            skip_block_comment(scan);
        } else {
            const char *start = scan->at++;
            while (scan->at < scan->end && !is_space(*scan->at) && !is_at_line_comment(scan) &&
                   !is_at(scan, "/*")) {
                scan->at++;
            }
            *found = (token){start, (size_t)(scan->at - start), scan->line};
            return true;
        }
    }
    return false;
}

static bool starts_with_0x(token word) {
    return word.length > 2 && word.text[0] == '0' && (word.text[1] == 'x' || word.text[1] == 'X');
}

/* A simulator writes 0x3f for a word of 16 bits whose second digit is unknown, and pads every word
 * to one width. Returns that width, at which 0x is no prefix; or 0 if it is one throughout. */
static size_t find_padded_width(scanner scan, size_t digits) {
    size_t plain = 0;
    bool all_fit = true;
    for (token word; next_token(&scan, &word);) {
        if (*word.text != '@' && starts_with_0x(word)) {
            all_fit = all_fit && word.length == digits;
        } else if (*word.text != '@' && word.length > plain) {
            plain = word.length;
        }
    }
    return plain ? plain : all_fit ? digits : 0;
}

typedef struct number {
    uint64_t value;
    bool is_malformed, is_unknown, overflows;
} number;

static number read_number(token word, size_t skipped) {
    number read = {.is_malformed = word.length <= skipped || word.text[skipped] == '_'};
    for (size_t i = skipped; i < word.length; i++) {
        char letter = lower_case(word.text[i]);
        int digit = letter >= '0' && letter <= '9'   ? letter - '0'
                    : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                                     : -1;
        if (digit >= 0) {
            read.overflows = read.overflows || read.value >> 60;
            read.value = read.value << 4 | (uint64_t)digit;
        } else if (letter == 'x' || letter == 'z') {
            read.is_unknown = true;
        } else if (letter != '_') {
            read.is_malformed = true;
        }
    }
    return read;
}

typedef enum word_state { SKIPPED, WRITTEN, UNKNOWN } word_state;

typedef struct memory {
    const char *name;
    dt_dtype dtype;
    int parts, bits, size; /* the last two of a word */
    uint64_t count;        /* of words */
    char *data;
    uint8_t *states;
    uint64_t address, end;
    uint64_t first_unknown;
    int64_t first_unknown_line;
    size_t padded_width;
} memory;

/* The message starts with the word, in printable characters. */
static dt_status refuse(const memory *read, token word, const char *problem, dt_error *error) {
    char shown[MOST_SHOWN + 1] = "";
    bool is_text = true;
    for (size_t i = 0; i < word.length && i < MOST_SHOWN; i++) {
        bool prints = word.text[i] > ' ' && word.text[i] <= '~';
        shown[i] = (char)(prints ? word.text[i] : '?');
        is_text = is_text && prints;
    }
    return dt_fail(error, DT_ERROR_VALUE, "%s:%" PRId64 ": \"%s%s\" %s", read->name, word.line,
                   shown, word.length > MOST_SHOWN ? "..." : "",
                   is_text ? problem : "is not ASCII; save the file as plain text, in UTF-8");
}

static dt_status take_address(memory *read, token word, dt_error *error) {
    token digits = {word.text + 1, word.length - 1, word.line};
    number address = read_number(digits, starts_with_0x(digits) ? 2 : 0);
    if (address.is_malformed || address.is_unknown || address.overflows || address.value >> 62) {
        return refuse(read, word, "is no address; write @ and hex digits, as in @1f", error);
    }
    read->address = address.value;
    return DT_OK;
}

static dt_status take_word(memory *read, token word, dt_error *error) {
    bool has_prefix = starts_with_0x(word) && word.length != read->padded_width;
    number found = read_number(word, has_prefix ? 2 : 0);
    uint64_t at = read->address++;
    char problem[256];
    if (found.is_malformed) {
        return refuse(read, word,
                      "is no hex word; write the bits with %h, and start a comment with //", error);
    }
    if (at >= read->count && found.is_unknown) {
        return DT_OK;
    }
    if (at >= read->count) {
        snprintf(problem, sizeof problem,
                 "is at address @%" PRIx64 ", past the %" PRIu64
                 " words of the output; write just those, from address 0, as $writememh(FILE, "
                 "MEMORY, 0, COUNT - 1) does",
                 at, read->count);
        return refuse(read, word, problem, error);
    }
    if (!found.is_unknown && (found.overflows || (read->bits < 64 && found.value >> read->bits))) {
        snprintf(problem, sizeof problem,
                 "is wider than the %d bits of %s%s; write each as a word of its own, in hex, with "
                 "no sign extension",
                 read->bits, read->parts > 1 ? "a part of " : "", dt_name(read->dtype));
        return refuse(read, word, problem, error);
    }
    char *place = read->data + at * (uint64_t)read->size;
    word_state state = found.is_unknown ? UNKNOWN : WRITTEN;
    if (read->states[at] != SKIPPED &&
        (read->states[at] != state || memcmp(place, &found.value, (size_t)read->size) != 0)) {
        snprintf(problem, sizeof problem,
                 "is at address @%" PRIx64 ", which has another value above; write each once", at);
        return refuse(read, word, problem, error);
    }
    memcpy(place, &found.value, (size_t)read->size);
    read->states[at] = (uint8_t)state;
    read->end = at < read->end ? read->end : at + 1;
    if (found.is_unknown && (!read->first_unknown_line || at < read->first_unknown)) {
        read->first_unknown = at;
        read->first_unknown_line = word.line;
    }
    return DT_OK;
}

static dt_status take_all(memory *read, scanner scan, dt_error *error) {
    const size_t digits = (size_t)(read->bits + 3) / 4;
    read->padded_width = find_padded_width(scan, digits);
    dt_status status = DT_OK;
    token word = {.line = 1};
    size_t shortest = SIZE_MAX; /* of the words so far */
    bool is_cut = false;
    while (status == DT_OK && next_token(&scan, &word)) {
        status = (*word.text == '@' ? take_address : take_word)(read, word, error);
        if (*word.text != '@') {
            /* Read as a short word, what is left of the last one might be right by chance. */
            is_cut =
                scan.at == scan.end && read->end > 2 && word.length < digits && shortest >= digits;
            shortest = word.length < shortest ? word.length : shortest;
        }
    }
    if (status == DT_OK && scan.open_comment) {
        return dt_fail(error, DT_ERROR_VALUE, "%s:%" PRId64 ": this comment has no end; add */",
                       read->name, scan.open_comment);
    }
    if (status == DT_OK && read->end < read->count) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s:%" PRId64 ": the file ends after %" PRIu64 " of the %" PRIu64
                       " words of the output%s; write them all, and close the file",
                       read->name, word.line, read->end, read->count,
                       read->parts > 1 ? ", which has two for each element" : "");
    }
    if (status == DT_OK && is_cut) {
        return refuse(read, word,
                      "is shorter than the other words, and the file ends there; write it whole, "
                      "end the line, and close the file",
                      error);
    }
    return status;
}

static void list_unwritten(const memory *words, int64_t count, hex_elements *read) {
    for (uint64_t at = 0; at < words->count; at++) {
        if (words->states[at] != WRITTEN && !read->unwritten) {
            read->unwritten = allocate((size_t)count, sizeof *read->unwritten);
            read->unwritten_line = words->states[at] == UNKNOWN ? words->first_unknown_line : 0;
        }
        if (words->states[at] != WRITTEN) {
            read->unwritten[at / (uint64_t)words->parts] = true;
        }
    }
}

dt_status hex_parse(hex_elements *read, const char *name, const char *text, size_t size,
                    dt_dtype dtype, int64_t count, dt_error *error) {
    const int parts = dt_is(dtype, DT_KIND_COMPLEX) ? 2 : 1;
    *read = (hex_elements){.data = allocate((size_t)count, (size_t)dt_size(dtype))};
    memory words = {.name = name,
                    .dtype = dtype,
                    .parts = parts,
                    .bits = dt_format_of(dtype)->bits / parts,
                    .size = dt_size(dtype) / parts,
                    .count = (uint64_t)(count * parts),
                    .data = read->data,
                    .states = allocate((size_t)count, (size_t)parts)};
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    dt_status status = take_all(&words, (scanner){text + mark, text + size, 1, 0}, error);
    if (status == DT_OK) {
        list_unwritten(&words, count, read);
    }
    free(words.states);
    return status;
}
