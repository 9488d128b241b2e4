#include "cast.h"

#include "cursor.h"
#include "forms.h"

#include <string.h>

/* The loops work on copies of the formats, which the words cannot alias. */

static void to_bool(const dt_converter *converter, uint64_t *words, int count) {
    const dt_decoder source = converter->source;
    for (int i = 0; i < count; i++) {
        words[i] = dt_decode_word(words[i], &source).kind != DT_EXACT_ZERO;
    }
}

static void to_float(const dt_converter *converter, uint64_t *words, int count) {
    dt_exact values[DT_CHUNK];
    dt_decode_words(&converter->source, words, values, count);
    dt_round_values(&converter->target, values, words, count);
}

static void to_float_via(const dt_converter *converter, uint64_t *words, int count) {
    for (int i = 0; i < count; i++) {
        dt_exact value = dt_decode_word(words[i], &converter->source);
        words[i] = dt_round(dt_rounded(value, &converter->via), &converter->target);
    }
}

static void wrap_integers(const dt_converter *converter, uint64_t *words, int count) {
    const dt_range range = converter->range;
    for (int i = 0; i < count; i++) {
        words[i] = dt_range_wrap(words[i], &range);
    }
}

static void clamp_integers(const dt_converter *converter, uint64_t *words, int count) {
    const dt_range from = dt_range_of(converter->from), to = converter->range;
    for (int i = 0; i < count; i++) {
        words[i] = dt_range_clamp(dt_range_value(words[i], &from), &to);
    }
}

static void truncate_saturating(const dt_converter *converter, uint64_t *words, int count) {
    const dt_codec source = converter->source.codec;
    const dt_range range = converter->range;
    for (int i = 0; i < count; i++) {
        words[i] = dt_range_clamp(dt_exact_truncate(dt_decode(words[i], &source)), &range);
    }
}

static void truncate_wrapping(const dt_converter *converter, uint64_t *words, int count) {
    const dt_range range = converter->range;
    const dt_range x86 = dt_range_of(range.max > INT32_MAX ? DT_I64 : DT_I32);
    for (int i = 0; i < count; i++) {
        dt_exact value = dt_decode(words[i], &converter->source.codec);
        dt_int128 whole = dt_exact_truncate(value);
        bool fits = dt_range_holds(whole, &range) || dt_range_holds(whole, &x86);
        if (converter->invalid_to_int == DT_INVALID_X86 && (!fits || value.kind == DT_EXACT_NAN)) {
            whole = x86.min;
        }
        words[i] = dt_range_wrap((uint64_t)whole, &range);
    }
}

static void aim_at_integer(dt_converter *converter, const dt_rules *rules, bool saturate) {
    converter->range = dt_range_of(converter->to);
    converter->invalid_to_int = rules->value[DT_RULE_INVALID_TO_INT];
    if (converter->source.is_float) {
        saturate |= converter->invalid_to_int == DT_INVALID_SATURATE;
        converter->convert_part = saturate ? truncate_saturating : truncate_wrapping;
    } else {
        saturate |= rules->value[DT_RULE_INT_OVERFLOW] == DT_INT_SATURATE;
        converter->convert_part = saturate ? clamp_integers : wrap_integers;
    }
}

static void aim_at_float(dt_converter *converter, const dt_rules *rules, bool saturate) {
    converter->target = dt_codec_of(converter->to, rules, saturate);
    converter->convert_part = to_float;
    int via = rules->value[DT_RULE_CAST_VIA];
    if (via != DT_VIA_DIRECT && converter->from != converter->to) {
        static const dt_dtype steps[] = {[DT_VIA_F32] = DT_F32,
                                         [DT_VIA_F64] = DT_F64,
                                         [DT_VIA_F16] = DT_F16,
                                         [DT_VIA_BF16] = DT_BF16};
        converter->via = dt_codec_plain(steps[via]);
        if (converter->target.mantissa_bits < converter->via.mantissa_bits) {
            converter->convert_part = to_float_via;
        }
    }
    /* A cast that can change no value is a copy, which also keeps the payload of a NaN. */
    if (converter->from == converter->to && !saturate && !rules->value[DT_RULE_SUBNORMALS] &&
        !rules->value[DT_RULE_F8_OVERFLOW] && dt_builtin_twin(converter->to) != DT_F4E2M1) {
        converter->convert_part = NULL;
    }
}

void dt_converter_init(dt_converter *converter, dt_dtype from, dt_dtype to, const dt_rules *rules,
                       bool saturate) {
    converter->from = from;
    converter->to = to;
    converter->source = dt_decoder_of(from, rules);
    if (to == DT_BOOL) {
        converter->convert_part = to_bool;
    } else if (dt_is(to, DT_INTEGERS)) {
        aim_at_integer(converter, rules, saturate);
    } else {
        aim_at_float(converter, rules, saturate);
    }
}

void dt_converter_step(dt_converter *converter, dt_dtype from, dt_dtype to, const dt_rules *rules) {
    if (from == to) {
        converter->convert_part = NULL;
    } else {
        dt_converter_init(converter, from, to, rules, false);
    }
}

void dt_converter_apply(const dt_converter *converter, dt_chunk *chunk, int count) {
    if (!converter->convert_part) {
        return;
    }
    converter->convert_part(converter, chunk->part[0], count);
    bool from_complex = dt_is(converter->from, DT_KIND_COMPLEX);
    if (from_complex && dt_is(converter->to, DT_KIND_COMPLEX | DT_KIND_BOOL)) {
        converter->convert_part(converter, chunk->part[1], count);
        for (int i = 0; converter->to == DT_BOOL && i < count; i++) {
            chunk->part[0][i] |= chunk->part[1][i];
        }
    } else if (dt_is(converter->to, DT_KIND_COMPLEX)) {
        memset(chunk->part[1], 0, (size_t)count * sizeof(uint64_t));
    }
}

dt_status dt_compute_cast(const dt_call *call, const dt_rules *rules, dt_error *error) {
    (void)error;
    dt_converter converter;
    dt_converter_init(&converter, call->in[0].dtype, call->out[0].dtype, rules,
                      call->op == DT_OP_SATURATE_CAST);
    dt_codec_follow_f4_zero(&converter.source.codec, converter.from, rules);
    dt_codec_follow_f4_zero(&converter.target, converter.to, rules);
    dt_cursor cursor;
    dt_cursor_start(&cursor, 2, (const dt_view *[]){&call->out[0], &call->in[0]});
    while (dt_cursor_next(&cursor)) {
        dt_chunk chunk;
        dt_converter_load(&converter, &chunk, cursor.lines[1], cursor.count);
        dt_chunk_store(&chunk, cursor.lines[0], cursor.count);
    }
    return DT_OK;
}
