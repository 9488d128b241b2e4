/* The bytes of a block format, whose id is the first byte. They are whole blocks, or are refused.
 * Unpacking a block loses no bit, and its values can be encoded again. */
#include "fuzz.h"

#include "fatal.h"

#include <dtcheck/block_fields.h>
#include <dtcheck/compute.h>

#include <string.h>

/* Gives the output memory of its exact size, which the caller frees. */
static bool computed(dt_call *call) {
    dt_error error;
    if (!accepted(dt_prepare(call, NULL, &error), &error)) {
        return false;
    }
    dt_view *out = &call->out[0];
    out->data = allocate((size_t)dt_view_count(out), (size_t)dt_size(out->dtype));
    CHECK(dt_compute(call, NULL, NULL) == DT_OK);
    return true;
}

static void check_block(const dt_block_layout *layout, const uint8_t *bytes, const void *decoded) {
    dt_block_fields fields;
    uint8_t again[DT_MAX_BLOCK_BYTES];
    float values[DT_MAX_BLOCK_ELEMENTS];
    dt_block_unpack(layout, bytes, &fields);
    dt_block_pack(layout, &fields, again);
    dt_block_values(layout, &fields, NULL, values);
    CHECK(memcmp(again, bytes, (size_t)layout->bytes) == 0);
    CHECK(memcmp((void *)values, decoded, (size_t)layout->elements * sizeof *values) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { MOST_BYTES = 2 * DT_MAX_BLOCK_BYTES };
    if (size == 0 || size > MOST_BYTES) {
        return 0;
    }
    const dt_block_layout *layout = dt_block_layout_of(data[0]);
    const int64_t length = (int64_t)size - 1;
    dt_call decode = dt_call_of(DT_OP_BLOCK_DEQUANTIZE), encode = dt_call_of(DT_OP_BLOCK_QUANTIZE);
    decode.block_format = encode.block_format = data[0];
    decode.in[0] = dt_dense_view((void *)(data + 1), DT_U8, 1, &length);
    bool is_whole = layout->bytes && length % layout->bytes == 0;
    CHECK(computed(&decode) == is_whole);
    if (!is_whole) {
        return 0;
    }
    for (int64_t block = 0; block < length / layout->bytes; block++) {
        check_block(layout, data + 1 + block * layout->bytes,
                    (const float *)decode.out[0].data + block * layout->elements);
    }
    encode.in[0] = decode.out[0];
    CHECK(computed(&encode) && dt_view_count(&encode.out[0]) == length);
    free(encode.out[0].data);
    free(decode.out[0].data);
    return 0;
}
