#include "eval_blocks.h"

#include "block_samples.h"
#include "eval_operands.h"
#include "fatal.h"
#include "names.h"

#include <dtcheck/text.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static dt_error failure;

static void require_read(dt_status status) {
    if (status != DT_OK) {
        fatal("%s", failure.message);
    }
}

static dt_view read_hex_bytes(char **texts, int64_t count) {
    char *digits = NULL;
    for (int64_t i = 0; i < count; i++) {
        const char *text = texts[i] + (strncasecmp(texts[i], "0x", 2) == 0 ? 2 : 0);
        size_t length = strlen(text);
        if (length == 0 || length % 2 || text[strspn(text, "0123456789abcdefABCDEF")]) {
            fatal("\"%s\" is not bytes in hex; give two digits for each, such as 003c", texts[i]);
        }
        append(&digits, "%s", text);
    }
    int64_t size = digits ? (int64_t)strlen(digits) / 2 : 0;
    dt_view view = new_view(DT_U8, 1, &size);
    for (int64_t i = 0; i < size; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        ((uint8_t *)view.data)[i] = (uint8_t)strtol(pair, NULL, 16);
    }
    free(digits);
    return view;
}

void read_block_operands(dt_call *call, char **operands, int64_t count) {
    bool encodes = call->op == DT_OP_BLOCK_QUANTIZE;
    if (count < 2 + encodes || strchr(operands[0], ':')) {
        fatal(encodes ? "block_quantize takes a dtype, a block format and the values of whole "
                        "blocks, such as: f32 q4_0 1 -2 ..."
                      : "block_dequantize takes a block format and the bytes of whole blocks in "
                        "hex, such as: q4_0 003c ...");
    }
    if (!encodes) {
        require_read(read_block_format(operands[0], &call->block_format, &failure));
        call->in[0] = read_hex_bytes(operands + 1, count - 1);
        return;
    }
    dt_dtype dtype;
    if (dt_find_block_format(operands[0]) != DT_NO_BLOCK_FORMAT) {
        fatal("block_quantize takes the dtype of the values first, such as: f32 %s", operands[0]);
    }
    require_read(read_dtype(operands[0], &dtype, &failure));
    require_read(read_block_format(operands[1], &call->block_format, &failure));
    call->in[0] = new_view(dtype, 1, (int64_t[]){count - 2});
    read_list(&(words){.items = operands + 2, .count = (size_t)count - 2}, &call->in[0]);
}

void read_block_product(dt_call *call, char **operands, int64_t count) {
    if (count < 3 || strchr(operands[0], ':') || !strchr(operands[count - 1], ':')) {
        fatal("block_matmul takes a block format, the bytes of one row in hex, and its "
              "activations, such as: q4_0 003c... f32:1,2,...");
    }
    require_read(read_block_format(operands[0], &call->block_format, &failure));
    const dt_block_info *block = dt_block_of(call->block_format);
    const dt_view row = read_hex_bytes(operands + 1, count - 2);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the format is known */
    const int64_t length = row.shape[0] / block->bytes * block->elements;
    call->in[0] = dt_dense_view(row.data, DT_U8, 2, (int64_t[]){1, row.shape[0]});
    const char *text = operands[count - 1];
    call->in[1] = new_view(take_dtype(&text), 2, (int64_t[]){length, 1});
    words each = words_split(text, ',');
    if (row.shape[0] % block->bytes == 0) { /* or dt_prepare says that these are no whole blocks */
        if (each.count != 1 && (int64_t)each.count != length) {
            fatal("the row has %d weights, and there are %d activations; give one for each, or one "
                  "for all",
                  (int)length, (int)each.count);
        }
        read_list(&each, &call->in[1]);
    }
    words_free(&each);
}

static void print_integers(const char *name, const uint32_t *bits, int count, bool is_signed) {
    printf("  %s", name);
    for (int i = 0; i < count; i++) {
        printf(" %d", is_signed ? (int8_t)bits[i] : (int)bits[i]);
    }
    putchar('\n');
}

static void print_scale(const char *name, const dt_block_layout *layout, uint32_t bits) {
    char *text = describe_block_scale(layout, bits);
    printf("  %s %s\n", name, text);
    free(text);
}

void print_encoded_blocks(const dt_call *call) {
    const dt_block_layout *layout = dt_block_layout_of(call->block_format);
    for (int64_t first = 0; first < dt_view_count(&call->out[0]); first += layout->bytes) {
        const uint8_t *bytes = element_at(call->out[0].data, DT_U8, first);
        for (int i = 0; i < layout->bytes; i++) {
            printf("%02x", bytes[i]);
        }
        putchar('\n');
        dt_block_fields fields;
        dt_block_unpack(layout, bytes, &fields);
        int subs = layout->sub_block ? layout->elements / layout->sub_block : 0;
        print_scale("scale", layout, fields.bits[DT_FIELD_SCALE]);
        if (layout->minimum_sign) {
            print_scale("minimum", layout, fields.bits[DT_FIELD_MINIMUM]);
        }
        if (subs) {
            print_integers("sub-block scales", &fields.bits[DT_FIELD_SUB_SCALES], subs,
                           layout->signed_sub_scales);
        }
        if (subs && layout->minimum_sign) {
            print_integers("sub-block minimums", &fields.bits[DT_FIELD_SUB_MINIMUMS], subs, false);
        }
        print_integers("codes", &fields.bits[DT_FIELD_CODES], layout->elements,
                       layout->signed_codes);
    }
}
