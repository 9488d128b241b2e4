#include "causes.h"

#include "accumulator_words.h"
#include "names.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *setting;
    const char *phrase;
} phrases[] = {
    {"rounding=nearest_even", "it rounds to nearest even"},
    {"rounding=toward_zero", "it truncates instead of rounding to nearest"},
    {"rounding=ties_away", "it rounds ties away from zero instead of to even"},
    {"rounding=ties_toward_zero", "it rounds ties toward zero instead of to even"},
    {"rounding=up", "it rounds toward +inf instead of to nearest"},
    {"rounding=down", "it rounds toward -inf instead of to nearest"},
    {"rounding=stochastic", "it rounds stochastically, with a generator of its own"},
    {"cast_via=f32", "it converts through f32, and so rounds twice"},
    {"cast_via=f64", "it converts through f64, and so rounds twice"},
    {"cast_via=f16", "it converts through f16, and so rounds twice"},
    {"cast_via=bf16", "it converts through bf16, and so rounds twice"},
    {"subnormals=flush_inputs", "it reads subnormal inputs as zero"},
    {"subnormals=flush_outputs", "it flushes subnormal results to zero"},
    {"subnormals=flush_both", "it flushes subnormal inputs and results to zero"},
    {"int_overflow=saturate", "it clamps integer results instead of wrapping them"},
    {"division=reciprocal", "it multiplies by a rounded reciprocal instead of dividing"},
    {"quantize=reciprocal", "it multiplies by the reciprocal of the scale instead of dividing"},
    {"quantize=zero_point_first", "it adds the zero point before it rounds"},
    {"f4_zero=positive", "its f4 has no -0: it reads code 8 as +0, and never writes it"},
    {"e8m0_top=number", "it reads the scale byte 255 as 2^128 instead of NaN"},
    {"nvfp4_scale=unsigned", "it ignores the sign bit of a block scale, and reads no scale as NaN"},
    {"nvfp4_order=scales_first", "it rounds the product of the two scales to f32"},
    {"nvfp4_order=tensor_first", "it rounds the product of element and tensor scale to f32"},
    {"quantize_precision=scale", "it divides in the dtype of the scale, not in f32"},
    {"dequantize_precision=f32", "it rounds the product to f32, and then again to the result"},
    {"dequantize_precision=result",
     "it rounds the code and the scale to the result's dtype before it multiplies"},
    {"qparams_divisor=127.5",
     "its symmetric scale is amax / ((qmax - qmin) / 2), as in 127.5 for 8 bits"},
    {"qparams_divisor=128",
     "its symmetric scale is amax / ((qmax - qmin + 1) / 2), as in 128 for 8 bits"},
    {"qparams_zero=epsilon",
     "it raises a scale below 2^-23, such as that of all-zero input, to 2^-23"},
    {"qparams_zero=zero",
     "it gives all-zero input the scale 0, so quantizing that input divides 0 by 0 and "
     "makes NaN codes or garbage; use any positive scale, such as 1"},
    {"qparams_zero=positive",
     "it gives all-zero input a scale or zero point of its own, which is valid"},
    {"accumulate=narrow", "the error matches an accumulator of the operands' narrow dtype"},
    {"accumulate=tf32", "the error matches TF32 inputs"},
    {"matmul_result=f32", "its float products give f32"},
    {"matmul_result=f16", "its float products give f16"},
    {"matmul_result=bf16", "its float products give bf16"},
    {"matmul_operands=narrowed", "it first rounds one operand to the other's dtype"},
    {"matmul_operands=f16", "it first rounds the weights or the activations to f16"},
    {"matmul_operands=bf16", "it first rounds the weights or the activations to bf16"},
    {"fma=unfused", "it rounds the product before it adds"},
    {"arg_nan=skip", "it skips NaNs instead of giving the index of the first"},
};

static void append_accumulator(char **sentence, const dt_rules *set) {
    dt_call sum = dt_call_of(DT_OP_SUM);
    sum.in[0].dtype = sum.out[0].dtype = DT_F32;
    dt_accumulator model;
    dt_accumulator_of(&sum, set, &model, NULL);
    char *phrase = describe_accumulator(&model, DT_NO_DTYPE, false);
    append(sentence, "it %s", phrase);
    free(phrase);
}

static void append_phrase(char **sentence, const char *setting, dt_rule rule, const dt_rules *set) {
    append(sentence, "%s", *sentence ? ", and " : "");
    if (rule == DT_RULE_ACCUMULATOR && set->value[rule] == DT_ACCUMULATOR_CUSTOM) {
        append_accumulator(sentence, set);
        return;
    }
    for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++) {
        if (strcmp(phrases[i].setting, setting) == 0) {
            append(sentence, "%s", phrases[i].phrase);
            return;
        }
    }
    if (rule == DT_RULE_PROMOTION) {
        append(sentence, "it gives the result dtypes of %s",
               dt_rule_of(rule)->values[set->value[rule]]);
    } else {
        append(sentence, "it follows %s, not the value that the profile declares", setting);
    }
}

bool is_rule_cause(const char *cause) {
    words parts = words_split(cause, ',');
    bool all = true;
    for (size_t i = 0; i < parts.count; i++) {
        dt_rule rule;
        all = all && read_setting(parts.items[i], &rule, &(dt_rules){0}, NULL) == DT_OK;
    }
    words_free(&parts);
    return all;
}

char *explain_rules(const char *cause) {
    words parts = words_split(cause, ',');
    char *sentence = NULL;
    for (size_t i = 0; i < parts.count; i++) {
        dt_rule rule;
        dt_rules set = {0};
        if (read_setting(parts.items[i], &rule, &set, NULL) == DT_OK) {
            append_phrase(&sentence, parts.items[i], rule, &set);
        }
    }
    if (sentence) {
        *sentence += 'A' - 'a';
        append(&sentence, ".");
    }
    words_free(&parts);
    return sentence;
}

const char *wider_cause_of(const char *cause) {
    static const char *const pairs[][2] = {
        {"rounding=ties_toward_zero", "ties"}, {"f4_zero=positive", "sign_of_zero"},
        {"e8m0_top=number", "nan_lost"},       {"scale_wraps", "block_scale"},
        {"scale_floor", "wrong_values"},       {"halved", "tiny_scale"},
        {"rounded_logarithm", "block_scale"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        if (strcmp(cause, pairs[i][0]) == 0) {
            return pairs[i][1];
        }
    }
    return NULL;
}

const char *warning_for(const char *cause) {
    return strstr(cause, "qparams_zero=zero") ? " # a bug: the scale 0 makes NaN codes" : "";
}

char *profile_line_for(const char *cause, const char *id) {
    words parts = words_split(cause, ',');
    char *line = NULL;
    for (size_t i = 0; i < parts.count; i++) {
        dt_rule rule;
        dt_rules set = {0};
        if (read_setting(parts.items[i], &rule, &set, NULL) != DT_OK) {
            continue;
        }
        if (!line) {
            line = format("- {select: %.*s", (int)(strrchr(id, '/') - id), id);
        }
        append(&line, ", %s: %s", dt_rule_of(rule)->name,
               rule == DT_RULE_ACCUMULATOR ? dt_accumulator_yaml(&set).text
                                           : dt_rule_of(rule)->values[set.value[rule]]);
    }
    if (line) {
        append(&line, "}%s", warning_for(cause));
    }
    words_free(&parts);
    return line;
}
