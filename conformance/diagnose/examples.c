#include "examples.h"

#include "block_examples.h"
#include "block_product_misreadings.h"
#include "block_results.h"
#include "call_text.h"
#include "element.h"
#include "encoder_examples.h"
#include "mx_faults.h"
#include "operands.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TERMS = 8 };

shown_mismatch keep_mismatch(const placed_mismatch *each) {
    const uint8_t *scales = each->expected_scales;
    const element_ref at = each->found->at;
    shown_mismatch kept = {.found = *each->found,
                           .place = each->place,
                           .expected_scale = scales ? scales[block_of(at)] : 0};
    if (at.call->args.op == DT_OP_BLOCK_QUANTIZE && each->found->among_expected) {
        int bytes = layout_of(at.call)->bytes;
        memcpy(kept.expected_block, (const char *)each->found->among_expected - at.index % bytes,
               (size_t)bytes);
    }
    return kept;
}

/* The first few, and any later one that is NaN or inf, since that decides the result. */
static void append_terms(char **text, const terms *all) {
    append(text, "[");
    int shown = 0;
    for (int64_t i = 0, next = 0; i < all->count && shown < MOST_TERMS + 2; i++) {
        const void *term = term_at(all, i);
        if (i < MOST_TERMS || i == all->count - 1 ||
            (classify(all->dtype, term) & (IS_NAN | IS_INF))) {
            append(text, "%s%s%s", i ? ", " : "", i > next ? "..., " : "",
                   dt_value_text(all->dtype, term).text);
            next = i + 1;
            shown++;
            append(text, "%s", shown == MOST_TERMS + 2 && next < all->count ? ", ..." : "");
        }
    }
    append(text, "]");
}

static char *describe_product(element_ref at) {
    const dt_view *out = &at.call->args.out[0];
    int64_t columns = out->shape[out->rank - 1], rows = out->shape[out->rank - 2];
    terms row = terms_of(at, 0), column = terms_of(at, 1);
    char *text = out->rank > 2 ? format("in batch %" PRId64 ", ", at.index / columns / rows) : NULL;
    append(&text, "row %" PRId64 " ", at.index / columns % rows);
    append_terms(&text, &row);
    append(&text, " times column %" PRId64 " ", at.index % columns);
    append_terms(&text, &column);
    return text;
}

/* Such as "per row" or "per 128x128 block". */
static void append_granularity(char **text, const dt_call *call, int operand) {
    const dt_view *scale = &call->in[2 + operand];
    if (dt_view_count(scale) == 1) {
        append(text, "per tensor");
    } else if (scale->shape[1 - operand] == 1 && dt_scale_span(call, operand, operand) == 1) {
        append(text, "per %s", operand ? "column" : "row");
    } else {
        append(text, "per %" PRId64 "x%" PRId64 " block", dt_scale_span(call, operand, 0),
               dt_scale_span(call, operand, 1));
    }
}

static bool is_zero_term(const terms factors[2], int64_t k) {
    return part_value(factors[0].dtype, term_at(&factors[0], k), 0) *
               part_value(factors[1].dtype, term_at(&factors[1], k), 0) ==
           0;
}

/* Leaves out the terms that are zero, which are most of those of a sum that is to be exact. */
static void append_products(char **text, const terms factors[2]) {
    int64_t count = 0, shown = 0;
    for (int64_t k = 0; k < factors[0].count; k++) {
        count += !is_zero_term(factors, k);
    }
    append(text, "%" PRId64 " of %" PRId64 " terms %s not zero", count, factors[0].count,
           count == 1 ? "is" : "are");
    for (int64_t k = 0, seen = 0, next = 0; k < factors[0].count; k++) {
        if (is_zero_term(factors, k)) {
            continue;
        }
        bool is_finite = isfinite(term_value(&factors[0], k, 0) * term_value(&factors[1], k, 0));
        if (seen < MOST_TERMS / 2 || seen == count - 1 || (!is_finite && shown < MOST_TERMS)) {
            append(text, "%s%s[%" PRId64 "] %s * %s", shown++ ? ", " : ": ",
                   seen > next ? "..., " : "", k,
                   dt_value_text(factors[0].dtype, term_at(&factors[0], k)).text,
                   dt_value_text(factors[1].dtype, term_at(&factors[1], k)).text);
            next = seen + 1;
        }
        seen++;
    }
}

static char *describe_scaled_product(element_ref at) {
    int64_t columns = at.call->args.out[0].shape[1];
    char *text = format("row %" PRId64 " times column %" PRId64 ", where ", at.index / columns,
                        at.index % columns);
    append_products(&text, (terms[]){terms_of(at, 0), terms_of(at, 1)});
    for (int operand = 0; operand < 2; operand++) {
        terms scales = terms_of(at, 2 + operand);
        append(&text, "; %c_scale ", "ab"[operand]);
        append_terms(&text, &scales);
        append(&text, " ");
        append_granularity(&text, &at.call->args, operand);
    }
    return text;
}

static char *describe_block_product(element_ref at) {
    const int64_t columns = at.call->args.out[0].shape[1];
    char *text = format("row %" PRId64 " times column %" PRId64 ", where ", at.index / columns,
                        at.index % columns);
    const terms column = terms_of(at, 1);
    float *row = decode_weight_row(at);
    append_products(
        &text,
        (terms[]){{.first = row, .dtype = DT_F32, .count = column.count, .stride = 1}, column});
    free(row);
    return text;
}

static char *describe_block(const shown_mismatch *shown) {
    element_ref at = shown->found.at;
    const dt_view *scales = &at.call->args.out[1];
    const uint8_t *actual = element_at(scales->data, scales->dtype, block_of(at));
    char *text =
        format("block %" PRId64 " has the greatest magnitude %.9g and the scale %s", block_of(at),
               greatest_in_block(at), dt_element_text(scales->dtype, actual).text);
    if (*actual != shown->expected_scale) {
        append(&text, ", where %s is expected",
               dt_element_text(scales->dtype, &shown->expected_scale).text);
    }
    return text;
}

static char *describe_context(const shown_mismatch *shown) {
    element_ref at = shown->found.at;
    int form = operation_of(at.call)->form,
        scale = dt_input_with_role(at.call->args.op, DT_ROLE_SCALE);
    if (form == DT_FORM_MATMUL) {
        return describe_product(at);
    }
    if (form == DT_FORM_SCALED_MATMUL) {
        return describe_scaled_product(at);
    }
    if (form == DT_FORM_BLOCK_MATMUL) {
        return describe_block_product(at);
    }
    if (form == DT_FORM_MX_QUANTIZE) {
        return describe_block(shown);
    }
    if (keeps_rows(at.call->args.op)) {
        terms row = row_of(at);
        char *text =
            format("at %" PRId64 " in a row of %" PRId64 ": ", place_in_row(at), row.count);
        append_terms(&text, &row);
        return text;
    }
    if (has_many_terms(at.call->args.op)) {
        terms all = terms_of(at, 0);
        char *text = format("from %" PRId64 " term%s: ", all.count, all.count == 1 ? "" : "s");
        append_terms(&text, &all);
        return text;
    }
    if (scale >= 0 && dt_call_block_size(&at.call->args)) {
        return format("block %" PRId64 " has the scale %s", block_of(at),
                      dt_element_text(at.call->args.in[scale].dtype, input_of(at, scale)).text);
    }
    return NULL;
}

example describe_mismatch(const shown_mismatch *kept) {
    const mismatch *found = &kept->found;
    element_ref at = found->at;
    const dt_call *call = &at.call->args;
    if (is_bounded_encoder(call)) {
        return describe_encoded_block(at, &(rule_config){0});
    }
    const dt_view *out = &call->out[at.output];
    if (has_pinned_blocks(call) && out->dtype == at.call->expected[0].dtype) {
        return describe_block_mismatch(kept);
    }
    example shown = {.expected = copy_text(dt_element_text(out->dtype, found->expected).text),
                     .actual = copy_text(dt_element_text(out->dtype, actual_at(at)).text)};
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        const void *element = input_of(at, i);
        words_add(&shown.inputs, element ? dt_element_text(call->in[i].dtype, element).text
                                         : describe_operand(&call->in[i]).text);
    }
    shown.where =
        format("element %" PRId64 "%s in %s", at.index, at.output ? " of the second output" : "",
               describe_call(call, at.call->views).text);
    shown.context = describe_context(kept);
    return shown;
}

/* The element's row and column as a call of their own; NULL if they are too long for a command, or
 * if their scales would then be per tensor and are not so here. */
static char *eval_of_scaled_product(element_ref at) {
    enum { LONGEST = 32 };
    int64_t length = terms_of(at, 0).count;
    bool fits =
        length && length <= LONGEST && granularity_of(&at.call->args) != FEATURE_BIT(ROW_SCALES);
    char *text = fits ? copy_text(operation_of(at.call)->name) : NULL;
    for (int input = 0; text && input < 4; input++) {
        terms all = terms_of(at, input);
        bool is_scale = input >= 2;
        append(&text, "%s", !is_scale ? "" : input == 2 ? " --scale" : " --b-scale");
        for (int64_t k = 0; k < all.count; k++) {
            if (is_scale && k) {
                append(&text, ",");
            } else {
                append(&text, " %s:", dt_name(all.dtype));
            }
            append(&text, "%s", dt_bits_text(all.dtype, term_at(&all, k)).text);
        }
    }
    if (text) {
        append(&text, " --to %s", dt_name(at.call->args.dtype));
    }
    return text;
}

/* NULL where the element's row and column are too long for a command. */
static char *eval_of_block_product(element_ref at) {
    enum { LONGEST = 96 };
    const terms row = terms_of(at, 0), column = terms_of(at, 1);
    if (column.count == 0 || column.count > LONGEST) {
        return NULL;
    }
    char *text = format("block_matmul %s ", dt_block_of(at.call->args.block_format)->name);
    for (int64_t i = 0; i < row.count; i++) {
        append(&text, "%02x", *(const uint8_t *)term_at(&row, i));
    }
    append(&text, " %s:", dt_name(column.dtype));
    for (int64_t k = 0; k < column.count; k++) {
        append(&text, "%s%s", k ? "," : "", dt_value_text(column.dtype, term_at(&column, k)).text);
    }
    return text;
}

char *eval_arguments(element_ref at) {
    const dt_call *call = &at.call->args;
    if (call->op == DT_OP_BLOCK_MATMUL) {
        return eval_of_block_product(at);
    }
    if (call->op == DT_OP_SCALED_MATMUL) {
        return eval_of_scaled_product(at);
    }
    if (converts_blocks(call->op)) {
        return eval_of_block(at);
    }
    if (!is_per_element(call->op) || call->op == DT_OP_OWN) {
        return NULL;
    }
    char *text = copy_text(operation_of(at.call)->name);
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        const dt_view *in = &call->in[i];
        append(&text, " %s%s:%s", in->flags ? "scalar:" : "", dt_name(in->dtype),
               dt_bits_text(in->dtype, input_of(at, i)).text);
    }
    if (call->dtype != DT_NO_DTYPE) {
        append(&text, " --to %s", dt_name(call->dtype));
    }
    if (call->bit_count) {
        append(&text, " --bit-count %d", call->bit_count);
    }
    return text;
}

void add_examples(const mismatch_stats *stats, outcome *result) {
    result->wrong = stats->count;
    for (int i = 0; i < stats->sample_count && i < MAX_EXAMPLES; i++) {
        element_ref at = stats->samples[i].at;
        bool has_scales = operation_of(at.call)->form == DT_FORM_MX_QUANTIZE;
        shown_mismatch kept = keep_mismatch(
            &(placed_mismatch){.found = &stats->samples[i],
                               .expected_scales = has_scales ? at.call->expected[1].values : NULL});
        result->examples.items[result->examples.count++] = describe_mismatch(&kept);
    }
    result->eval = stats->count ? eval_arguments(stats->samples[0].at) : NULL;
}
