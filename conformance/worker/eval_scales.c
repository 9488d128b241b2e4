#include "eval_scales.h"

#include "eval_operands.h"
#include "fatal.h"

#include <stdlib.h>
#include <string.h>

/* Without the flag, the vector is one block. */
static int64_t read_block_size(const char *text, int64_t length) {
    char *end;
    long long size = strtoll(text, &end, 10);
    if (*text && (*end || size < 1)) {
        fatal("--block-size is \"%s\"; give a whole number, 1 or more", text);
    }
    return *text ? size : length;
}

/* One value for each block, or one for all; 0-d where the call has no blocks. */
static dt_view read_block_values(const dt_call *call, dt_dtype dtype, const char *flag,
                                 const char *text) {
    int64_t size = dt_call_block_size(call);
    int64_t blocks = size ? (call->in[0].shape[0] - 1) / size + 1 : 1;
    words each = words_split(text, ',');
    if (each.count != 1 && !size) {
        fatal("%s has %d values, and %s takes one; for more, use %s_blocked with --block-size",
              flag, (int)each.count, dt_operation_of(call->op)->name,
              dt_operation_of(call->op)->name);
    }
    if (each.count != 1 && (int64_t)each.count != blocks) {
        fatal("%s has %d values; give one, or one for each block: %d of %lld elements", flag,
              (int)each.count, (int)blocks, (long long)size);
    }
    dt_view view = new_view(dtype, size > 0, &blocks);
    read_list(&each, &view);
    words_free(&each);
    return view;
}

void read_scales(dt_call *call, char **argv) {
    int form = dt_operation_of(call->op)->form;
    if (call->op == DT_OP_QUANTIZE_BLOCKED || call->op == DT_OP_DEQUANTIZE_BLOCKED) {
        call->block_size = read_block_size(argv[BLOCK_SIZE], call->in[0].shape[0]);
    }
    if (dt_call_block_size(call)) {
        call->axis = 0;
    }
    for (int input = 1; input < dt_operation_of(call->op)->inputs; input++) {
        int role = dt_role_of(call->op, input);
        if (role == DT_ROLE_SCALE) {
            const char *text = *argv[SCALE] ? argv[SCALE] : "1";
            dt_dtype dtype = strchr(text, ':')               ? take_dtype(&text)
                             : form == DT_FORM_MX_DEQUANTIZE ? DT_F8E8M0
                             : form == DT_FORM_NVFP4         ? DT_F8E4M3FN
                                                             : DT_F32;
            call->in[input] = read_block_values(call, dtype, "--scale", text);
        } else if (role == DT_ROLE_ZERO_POINT) {
            const char *text = *argv[ZERO_POINT] ? argv[ZERO_POINT] : "0";
            call->in[input] = read_block_values(call, DT_I32, "--zero-point", text);
        } else if (role == DT_ROLE_TENSOR_SCALE) {
            call->in[input] = read_parameter(DT_F32, argv[TENSOR_SCALE], "1", 0);
        }
    }
}
