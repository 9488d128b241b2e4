#include "scaling.h"

#include "cursor.h"
#include "signature.h"

#include <dtcheck/text.h>

enum { RESULT, ELEMENT, SCALE, THIRD, VIEWS };

typedef struct job {
    dt_scaling scaling;
    dt_scaling_function *function;
    dt_decoder decoders[VIEWS];
} job;

/* The views broadcast to the first. */
static void apply_to_views(const job *job, const dt_view *views) {
    dt_cursor cursor;
    dt_cursor_start(&cursor, VIEWS, (const dt_view *[]){views, views + 1, views + 2, views + 3});
    while (dt_cursor_next(&cursor)) {
        dt_exact values[VIEWS][DT_CHUNK];
        int moves[VIEWS];
        for (int v = ELEMENT; v < VIEWS; v++) {
            moves[v] = cursor.lines[v].step != 0;
            dt_decode_line(&job->decoders[v], cursor.lines[v], values[v],
                           moves[v] ? cursor.count : 1);
        }
        dt_chunk chunk;
        for (int i = 0; i < cursor.count; i++) {
            chunk.part[0][i] =
                job->function(values[ELEMENT][i * moves[ELEMENT]], values[SCALE][i * moves[SCALE]],
                              values[THIRD][i * moves[THIRD]], &job->scaling);
        }
        dt_chunk_store(&chunk, cursor.lines[RESULT], cursor.count);
    }
}

static void apply_by_blocks(const job *job, const dt_view *views, int axis, int64_t block_size) {
    int64_t length = views[ELEMENT].shape[axis];
    for (int64_t block = 0; block < views[SCALE].shape[axis]; block++) {
        int64_t start = block * block_size;
        dt_view slices[VIEWS];
        for (int v = RESULT; v < SCALE; v++) {
            slices[v] =
                dt_view_slice(&views[v], axis, start, dt_piece_length(length, start, block_size));
        }
        for (int v = SCALE; v < VIEWS; v++) {
            slices[v] = views[v].rank > 0 ? dt_view_slice(&views[v], axis, block, 1) : views[v];
        }
        apply_to_views(job, slices);
    }
}

static dt_dtype step_dtype(const dt_view *views, bool writes_codes, const dt_rules *rules) {
    if (writes_codes) {
        bool narrow = rules->value[DT_RULE_QUANTIZE_PRECISION] == DT_QUANTIZE_IN_SCALE;
        return narrow ? views[SCALE].dtype : DT_F32;
    }
    bool narrow = rules->value[DT_RULE_DEQUANTIZE_PRECISION] == DT_DEQUANTIZE_IN_RESULT;
    return narrow ? views[RESULT].dtype : DT_F32;
}

/* Under these two rules no scale is NaN. */
static void follow_scale_rules(dt_codec *scale, dt_op op, const dt_rules *rules) {
    if (op == DT_OP_MX_DEQUANTIZE && rules->value[DT_RULE_E8M0_TOP] == DT_E8M0_TOP_NUMBER) {
        scale->largest++;
    }
    if (op == DT_OP_NVFP4_DEQUANTIZE && rules->value[DT_RULE_NVFP4_SCALE] == DT_NVFP4_UNSIGNED) {
        scale->largest++;
    }
}

static void plan_job(job *job, const dt_call *call, const dt_view *views, const dt_rules *rules) {
    /* Codes and scales are never flushed, and `rounding` acts on codes and 16-bit results. */
    bool writes_codes = dt_operation_of(call->op)->gives == DT_GIVES_REQUESTED;
    dt_rules of_result = dt_plain_rules;
    if (!writes_codes) {
        of_result.value[DT_RULE_SUBNORMALS] = rules->value[DT_RULE_SUBNORMALS];
    }
    if (views[RESULT].dtype != DT_F32) {
        of_result.value[DT_RULE_ROUNDING] = rules->value[DT_RULE_ROUNDING];
    }

    job->scaling.rules = rules;
    job->scaling.f32 = dt_codec_plain(DT_F32);
    job->scaling.step = dt_codec_plain(step_dtype(views, writes_codes, rules));
    if (dt_is(views[RESULT].dtype, DT_FLOATS)) {
        job->scaling.target = dt_codec_of(views[RESULT].dtype, &of_result, writes_codes);
    } else {
        job->scaling.range = dt_range_of(views[RESULT].dtype);
    }
    for (int v = ELEMENT; v < VIEWS; v++) {
        bool is_x = writes_codes && v == ELEMENT;
        job->decoders[v] = dt_decoder_of(views[v].dtype, is_x ? rules : &dt_plain_rules);
    }
    dt_codec_follow_f4_zero(&job->decoders[ELEMENT].codec, views[ELEMENT].dtype, rules);
    dt_codec_follow_f4_zero(&job->scaling.target, views[RESULT].dtype, rules);
    follow_scale_rules(&job->decoders[SCALE].codec, call->op, rules);
}

void dt_scaling_apply(const dt_call *call, const dt_view *scales, const dt_view *third,
                      dt_scaling_function *function, const dt_rules *rules) {
    dt_view views[VIEWS] = {call->out[0], call->in[0], *scales, third ? *third : *scales};
    if (dt_view_count(&views[RESULT]) == 0) {
        return;
    }
    job job = {.function = function};
    plan_job(&job, call, views, rules);
    if (dt_call_block_size(call) > 0) {
        apply_by_blocks(&job, views, call->axis, dt_call_block_size(call));
        return;
    }
    /* Trailing axes of extent 1 line a 1-d view up with the call's axis. */
    for (int v = SCALE; v < VIEWS && call->axis != DT_NO_AXIS; v++) {
        while (views[v].rank < views[ELEMENT].rank - call->axis) {
            views[v].shape[views[v].rank++] = 1;
        }
    }
    apply_to_views(&job, views);
}

dt_status dt_scaling_check(const dt_call *call, const dt_view *scales, dt_error *error) {
    const dt_decoder decoder = dt_decoder_of(scales->dtype, &dt_plain_rules);
    dt_cursor cursor;
    dt_cursor_start(&cursor, 1, &scales);
    while (dt_cursor_next(&cursor)) {
        dt_exact values[DT_CHUNK];
        dt_decode_line(&decoder, cursor.lines[0], values, cursor.count);
        for (int i = 0; i < cursor.count; i++) {
            if (values[i].kind != DT_EXACT_FINITE || values[i].negative) {
                const char *scale = dt_line_from(cursor.lines[0], i).data;
                return dt_fail(error, DT_ERROR_VALUE,
                               "%s: a scale is %s; each must be finite and positive",
                               dt_call_name(call), dt_value_text(scales->dtype, scale).text);
            }
        }
    }
    return DT_OK;
}
