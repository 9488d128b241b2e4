/* The files that hold one array: a snap record, npy, and hex of several dtypes and lengths. A
 * record that is read is written again byte for byte, and hex reads back the same when written
 * plainly. */
#include "fuzz.h"

#include "fatal.h"
#include "hex_words.h"
#include "npy.h"
#include "words.h"

#include <dtcheck/tags.h>
#include <inttypes.h>
#include <string.h>

static void read_snap(const uint8_t *data, size_t size) {
    dt_tensor *tensor;
    dt_error error;
    if (!accepted(dt_snap_read(data, size, &tensor, &error), &error)) {
        CHECK(!tensor);
        return;
    }
    void *again = allocate(size, 1);
    CHECK(dt_snap_write(tensor, again, size, NULL) == DT_OK && memcmp(again, data, size) == 0);
    free(again);
    dt_tensor_release(tensor);
}

static void check_round_trip(const hex_elements *read, dt_dtype dtype, int64_t count) {
    const size_t bytes = (size_t)(count * dt_size(dtype));
    const size_t size = (size_t)dt_size(dtype) / (dt_is(dtype, DT_KIND_COMPLEX) ? 2 : 1);
    char *text = copy_text("");
    for (size_t at = 0; at < bytes; at += size) {
        uint64_t word = 0;
        memcpy(&word, (const char *)read->data + at, size);
        append(&text, "%" PRIx64 "\n", word);
    }
    hex_elements again;
    CHECK(hex_parse(&again, "plain", text, strlen(text), dtype, count, NULL) == DT_OK);
    CHECK(!again.unwritten && memcmp(again.data, read->data, bytes) == 0);
    free(again.data);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        dt_dtype dtype;
        int64_t count;
    } shapes[] = {{DT_F6E2M3, 1}, {DT_BF16, 0}, {DT_BF16, 4}, {DT_C128, 2}};
    dt_error error;
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        hex_elements read;
        dt_status status = hex_parse(&read, "fuzz", (const char *)data, size, shapes[i].dtype,
                                     shapes[i].count, &error);
        if (accepted(status, &error) && !read.unwritten) {
            check_round_trip(&read, shapes[i].dtype, shapes[i].count);
        }
        free(read.data);
        free(read.unwritten);
    }
    npy_array array;
    if (accepted(npy_parse(&array, "fuzz", (const char *)data, size, &error), &error)) {
        CHECK((size_t)(array.count * array.size) < size);
    }
    free(array.data);
    read_snap(data, size);
    return 0;
}
