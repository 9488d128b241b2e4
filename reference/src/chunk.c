#include "chunk.h"

#include "integer.h"

#include <string.h>

/* Inlined where `size` is a constant, so that each memcpy is one move. Data is little-endian. */
static inline void load_sized(uint64_t *words, dt_line line, int count, size_t size) {
    for (int i = 0; i < count; i++) {
        uint64_t word = 0;
        memcpy(&word, line.data + i * line.step, size);
        words[i] = word;
    }
}

static inline void store_sized(const uint64_t *words, dt_line line, int count, size_t size) {
    for (int i = 0; i < count; i++) {
        memcpy(line.data + i * line.step, &words[i], size);
    }
}

static void load_part(uint64_t *words, dt_line line, int count, const dt_format *part) {
    switch (part->size) {
    case 1:
        load_sized(words, line, count, 1);
        break;
    case 2:
        load_sized(words, line, count, 2);
        break;
    case 4:
        load_sized(words, line, count, 4);
        break;
    default:
        load_sized(words, line, count, 8);
        return;
    }
    if (part->kind == DT_KIND_BOOL) {
        for (int i = 0; i < count; i++) {
            words[i] = words[i] != 0;
        }
    } else if (part->kind == DT_KIND_SIGNED || part->bits < 8 * part->size) {
        dt_range range = dt_range_of(part->dtype);
        for (int i = 0; i < count; i++) {
            words[i] = dt_range_wrap(words[i], &range);
        }
    }
}

static void store_part(const uint64_t *words, dt_line line, int count, const dt_format *part) {
    switch (part->size) {
    case 1:
        for (int i = 0, mask = (1 << part->bits) - 1; i < count; i++) {
            line.data[i * line.step] = (char)(words[i] & (uint64_t)mask);
        }
        break;
    case 2:
        store_sized(words, line, count, 2);
        break;
    case 4:
        store_sized(words, line, count, 4);
        break;
    default:
        store_sized(words, line, count, 8);
    }
}

static const dt_format *part_of(dt_dtype dtype) {
    return dt_format_of(dt_format_of(dtype)->part);
}

void dt_chunk_load(dt_chunk *chunk, dt_line line, int count) {
    const dt_format *part = part_of(line.dtype);
    for (int p = 0; p < dt_part_count(line.dtype); p++, line.data += part->size) {
        load_part(chunk->part[p], line, count, part);
    }
}

void dt_chunk_store(const dt_chunk *chunk, dt_line line, int count) {
    const dt_format *part = part_of(line.dtype);
    for (int p = 0; p < dt_part_count(line.dtype); p++, line.data += part->size) {
        store_part(chunk->part[p], line, count, part);
    }
}

uint64_t dt_word_load(dt_dtype dtype, const void *element) {
    uint64_t word;
    load_part(&word, (dt_line){(char *)element, 0, dtype}, 1, part_of(dtype));
    return word;
}

void dt_word_store(dt_dtype dtype, void *element, uint64_t word) {
    store_part(&word, (dt_line){element, 0, dtype}, 1, part_of(dtype));
}

dt_decoder dt_decoder_of(dt_dtype dtype, const dt_rules *rules) {
    const dt_format *part = part_of(dtype);
    if (part->kind & DT_FLOATS) {
        return (dt_decoder){true, false, dt_codec_of(dtype, rules, false)};
    }
    return (dt_decoder){.is_signed = part->kind == DT_KIND_SIGNED};
}

void dt_decode_words(const dt_decoder *from, const uint64_t *words, dt_exact *values, int count) {
    const dt_decoder decoder = *from;
    for (int i = 0; i < count; i++) {
        values[i] = dt_decode_word(words[i], &decoder);
    }
}

void dt_round_values(const dt_codec *to, const dt_exact *values, uint64_t *words, int count) {
    const dt_codec codec = *to;
    for (int i = 0; i < count; i++) {
        words[i] = dt_round(values[i], &codec);
    }
}

void dt_decode_line(const dt_decoder *from, dt_line line, dt_exact *values, int count) {
    uint64_t words[DT_CHUNK];
    load_part(words, line, count, part_of(line.dtype));
    dt_decode_words(from, words, values, count);
}
