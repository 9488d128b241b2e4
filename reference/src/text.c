#include "chunk.h"
#include "decimal.h"
#include "integer.h"
#include "names.h"

#include <dtcheck/text.h>

#include <inttypes.h>
#include <string.h>

/* One part of an element, as it was read. */
typedef struct reading {
    const char *rest; /* NULL if the text is no number */
    bool fits;
    uint64_t word;
} reading;

static int hex_digit(char c) {
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    const char *found = c ? strchr(digits, c) : NULL;
    return found ? (int)(found - digits) % 16 : -1;
}

static reading read_bits(const dt_format *part, const char *text) {
    reading result = {NULL, true, 0};
    for (; hex_digit(*text) >= 0; result.rest = ++text) {
        result.fits &= result.word >> 60 == 0;
        result.word = result.word << 4 | (uint64_t)hex_digit(*text);
    }
    result.fits &= result.word >> (part->bits - 1) <= 1;
    return result;
}

static const char *read_magnitude(const char *text, dt_decimal *number) {
    const struct {
        const char *text;
        dt_exact value;
    } words[] = {{"infinity", dt_exact_inf(false)},
                 {"inf", dt_exact_inf(false)},
                 {"nan", dt_exact_nan()},
                 {"true", dt_exact_of(false, 1, 0)},
                 {"false", dt_exact_zero(false)}};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        const char *rest = dt_after_prefix(text, words[i].text);
        if (rest) {
            *number = (dt_decimal){words[i].value, false};
            return rest;
        }
    }
    return dt_decimal_read(text, number);
}

static reading read_number(const dt_format *part, const char *text) {
    bool negative = *text == '-';
    dt_decimal number;
    reading result = {read_magnitude(text + (negative || *text == '+'), &number), true, 0};
    if (!result.rest) {
        return result;
    }
    dt_exact value = dt_exact_signed(number.value, negative);
    if (part->kind & DT_FLOATS) {
        dt_codec codec = dt_codec_plain(part->dtype);
        result.word = dt_round(value, &codec);
        return result;
    }
    dt_range range = dt_range_of(part->dtype);
    dt_int128 whole = dt_exact_truncate(value);
    bool has_fraction = dt_exact_smaller(dt_round_to_whole(value, DT_TOWARD_ZERO), value);
    result.fits = dt_exact_is_number(value) && !number.inexact && !has_fraction &&
                  dt_range_holds(whole, &range);
    result.word = (uint64_t)whole;
    return result;
}

static reading read_part(const dt_format *part, const char *text) {
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    const char *hex = dt_after_prefix(text, "0x");
    reading result = hex ? read_bits(part, hex) : read_number(part, text);
    if (result.rest) {
        result.rest += strspn(result.rest, blanks);
    }
    return result;
}

/* The start of the text, on one line, for a message. */
static dt_text quoted(const char *text) {
    dt_text start;
    snprintf(start.text, sizeof start.text, "%.80s", text);
    for (char *next = start.text; (next = strpbrk(next, "\r\n"));) {
        *next = ' ';
    }
    return start;
}

static dt_status does_not_fit(dt_dtype dtype, const char *text, dt_error *error) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    if (strpbrk(text, "xX")) {
        return dt_fail(error, DT_ERROR_VALUE, "\"%s\" does not fit in the %d bits of %s",
                       quoted(text).text, part->bits, part->name);
    }
    dt_range range = dt_range_of(dtype);
    return dt_fail(error, DT_ERROR_VALUE,
                   "\"%s\" does not fit in %s; give a whole number from %" PRId64 " to %" PRIu64,
                   quoted(text).text, dt_name(dtype), range.min, range.max);
}

dt_status dt_parse_element(dt_dtype dtype, const char *text, void *element, dt_error *error) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    if (part->size == 0) {
        return dt_fail(error, DT_ERROR_DTYPE, "unknown dtype id %d", dtype);
    }
    bool is_complex = dt_is(dtype, DT_KIND_COMPLEX);
    reading real = read_part(part, text);
    reading imaginary = {real.rest, true, 0};
    if (is_complex && real.rest && *real.rest == ',') {
        imaginary = read_part(part, real.rest + 1);
    }
    if (!imaginary.rest || *imaginary.rest != '\0') {
        return dt_fail(error, DT_ERROR_VALUE,
                       "cannot read \"%s\" as %s; give a decimal number, inf, nan or 0x bits%s",
                       quoted(text).text, dt_name(dtype), is_complex ? " for each of re,im" : "");
    }
    if (!real.fits || !imaginary.fits) {
        return does_not_fit(dtype, text, error);
    }
    dt_word_store(dtype, element, real.word);
    if (is_complex) {
        dt_word_store(dtype, (char *)element + part->size, imaginary.word);
    }
    return DT_OK;
}

/* No part takes more room than this. */
enum { PART_TEXT = 32 };

/* Shows the stray high bits of a sub-byte element too. */
static void write_bits(char *text, const dt_format *part, const char *bytes) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)part->size);
    snprintf(text, PART_TEXT, "0x%0*" PRIx64, 2 * part->size, bits);
}

static void write_value(char *text, const dt_format *part, const char *bytes) {
    uint64_t word = dt_word_load(part->dtype, bytes);
    if (part->kind & DT_FLOATS) {
        dt_codec codec = dt_codec_plain(part->dtype);
        dt_decimal_write(text, PART_TEXT, dt_decode(word, &codec));
    } else if (part->kind == DT_KIND_BOOL) {
        snprintf(text, PART_TEXT, "%s", word ? "true" : "false");
    } else if (part->kind == DT_KIND_SIGNED) {
        snprintf(text, PART_TEXT, "%" PRId64, (int64_t)word);
    } else {
        snprintf(text, PART_TEXT, "%" PRIu64, word);
    }
}

static dt_text write_parts(dt_dtype dtype, const char *element,
                           void (*write)(char *, const dt_format *, const char *)) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    dt_text result = {"?"};
    if (part->size > 0) {
        write(result.text, part, element);
    }
    if (dt_is(dtype, DT_KIND_COMPLEX)) {
        char *end = result.text + strlen(result.text);
        *end = ',';
        write(end + 1, part, element + part->size);
    }
    return result;
}

dt_text dt_bits_text(dt_dtype dtype, const void *element) {
    return write_parts(dtype, element, write_bits);
}

dt_text dt_value_text(dt_dtype dtype, const void *element) {
    return write_parts(dtype, element, write_value);
}

dt_text dt_element_text(dt_dtype dtype, const void *element) {
    dt_text result;
    snprintf(result.text, sizeof result.text, "%.31s:%.37s %.56s", dt_name(dtype),
             dt_bits_text(dtype, element).text, dt_value_text(dtype, element).text);
    return result;
}
