#include "accumulator_words.h"

#include <stdlib.h>

static const char *const gpu_names[] = {[DT_ACCUMULATOR_V100] = "V100",
                                        [DT_ACCUMULATOR_A100] = "A100",
                                        [DT_ACCUMULATOR_ADA] = "Ada",
                                        [DT_ACCUMULATOR_H100] = "H100",
                                        [DT_ACCUMULATOR_B200] = "B200",
                                        [DT_ACCUMULATOR_H100_MMA] = "H100 mma.sync",
                                        [DT_ACCUMULATOR_B200_MMA] = "B200 mma.sync"};

static bool has_unit(int gpu, dt_dtype operand, const dt_accumulator *model) {
    dt_rules rules = {.value[DT_RULE_ACCUMULATOR] = (uint8_t)gpu,
                      .value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_TF32};
    dt_call call = dt_call_of(DT_OP_MATMUL);
    call.in[0].dtype = call.in[1].dtype = operand;
    call.out[0].dtype = DT_F32;
    dt_accumulator unit;
    /* The second instruction of a GPU differs from its first only where it widens f8. */
    return dt_accumulator_of(&call, &rules, &unit, NULL) == DT_OK && unit.block == model->block &&
           unit.fraction_bits == model->fraction_bits && unit.f8_as_f16 == model->f8_as_f16 &&
           (gpu < DT_ACCUMULATOR_H100_MMA || unit.f8_as_f16);
}

static char *unit_name(int gpu, dt_dtype operand) {
    return dt_is(operand, DT_KIND_SMALL_FLOAT)
               ? format("%s f%d", gpu_names[gpu], dt_format_of(operand)->bits)
               : format("%s %s", gpu_names[gpu], operand == DT_F32 ? "tf32" : dt_name(operand));
}

words units_like(const dt_accumulator *model, dt_dtype operand) {
    const dt_dtype operands[] = {operand, DT_F16, DT_F8E4M3FN, DT_F32};
    bool is_unit = model->rounding == DT_CUT_TOWARD_ZERO && model->lanes <= 1 &&
                   model->order == DT_ORDER_SEQUENTIAL;
    words units = {0};
    for (size_t i = 0; is_unit && !units.count && i < sizeof operands / sizeof *operands; i++) {
        for (int gpu = DT_ACCUMULATOR_V100; gpu < (int)(sizeof gpu_names / sizeof(char *)); gpu++) {
            if (has_unit(gpu, operands[i], model)) {
                words_take(&units, unit_name(gpu, operands[i]));
            }
        }
    }
    return units;
}

char *listed(const words *items) {
    char *text = copy_text("");
    for (size_t i = 0; i < items->count; i++) {
        const char *before = i == 0 ? "" : i + 1 < items->count ? ", " : " and ";
        append(&text, "%s%s", before, items->items[i]);
    }
    return text;
}

static void append_cuts(char **text, const dt_accumulator *model, bool contrasts) {
    static const char *const cut[] = {[DT_CUTS_TERMS] = "each aligned term and the sum",
                                      [DT_CUTS_SUM] = "only the sum",
                                      [DT_CUTS_PRODUCTS] = "each product and the sum"};
    bool truncates = model->rounding == DT_CUT_TOWARD_ZERO;
    append(text, "%s %s %s%s", contrasts ? ", but" : ";", truncates ? "truncates" : "rounds",
           cut[model->cuts], truncates ? "" : " to nearest even");
}

static void append_order(char **text, const dt_accumulator *model, bool is_f64, bool in_full) {
    static const char *const joins[] = {[DT_JOIN_NEIGHBOURS] = "in pairs of neighbours",
                                        [DT_JOIN_HALVES] = "by halves",
                                        [DT_JOIN_SEQUENTIAL] = "in sequence"};
    bool pairwise = model->order == DT_ORDER_PAIRWISE;
    bool odd_first = model->order == DT_ORDER_ODD_FIRST;
    if (model->f8_as_f16) {
        append(text, "; gives pairs of terms to two blocks in turn");
    }
    if (model->lanes > 1) {
        append(text, "; adds in %d lanes", model->lanes);
        if (model->lanes > 2) {
            append(text, ", which it joins %s", joins[model->join]);
        }
    } else if (in_full && !odd_first && (!pairwise || model->promote_every)) {
        append(text, "; adds in sequence");
    }
    if (odd_first) {
        append(text, "; adds in sequence, but the second of each two terms first");
    }
    if (model->promote_every) {
        append(text, "; moves partial sums to %s every %u terms%s", is_f64 ? "its total" : "f32",
               model->promote_every, pairwise ? ", and adds those pairwise" : "");
    } else if (pairwise) {
        append(text, "; adds pairwise");
    }
}

char *describe_accumulator(const dt_accumulator *model, dt_dtype operand, bool in_full) {
    char *text = format("keeps %d fraction bit%s", model->fraction_bits,
                        model->fraction_bits == 1 ? "" : "s");
    if (model->block == 1) {
        append(&text, ", one term at a time");
    } else {
        append(&text, " in blocks of %d", model->block);
    }
    words units = units_like(model, operand);
    if (units.count) {
        char *names = listed(&units);
        append(&text, ", as %s %s", names, units.count == 1 ? "does" : "do");
        free(names);
    }
    if (in_full || model->cuts != DT_CUTS_TERMS || model->rounding != DT_CUT_TOWARD_ZERO) {
        append_cuts(&text, model, units.count && model->cuts != DT_CUTS_TERMS);
    }
    append_order(&text, model, operand == DT_F64 || model->fraction_bits == DT_MAX_FRACTION_BITS,
                 in_full);
    words_free(&units);
    return text;
}
