/* A pack. The input serves as a manifest, and then as the calls of a case under a sound manifest.
 * The reference runs every call that loads, which shows that its arrays are as long as it says. */
#include "fuzz.h"

#include "catalog.h"
#include "pack_calls.h"
#include "pack_checksums.h"

#include <dtcheck/compute.h>

#include <string.h>

enum { ARRAY_BYTES = 1024 };
#define EMPTY_CASE "{id: sum/u8/values, calls: []}"

static void compute(const test_call *loaded) {
    dt_call call = loaded->args;
    const expectation *expected = loaded->expected;
    for (int i = 0; i < operation_of(loaded)->outputs; i++) {
        call.out[i].data = expected[i].values;
    }
    dt_compute(&call, NULL, NULL);
}

static void read_every_case(const char *manifest, size_t size) {
    write_scratch("manifest.json", manifest, size);
    pack source;
    words ids = {0};
    dt_error error;
    if (accepted(pack_open(&source, scratch_folder(), &error), &error)) {
        CHECK(select_cases(&source, &(words){0}, false, &ids, NULL) == DT_OK);
        accepted(pack_verify(&source, &ids, &error), &error);
    }
    for (size_t i = 0; i < ids.count; i++) {
        call_list list = {0};
        bool whole = accepted(load_calls(&list, &source, ids.items[i], &error), &error);
        for (size_t j = 0; whole && j < list.count; j++) {
            compute(list.items[j]);
        }
        call_list_free(&list);
    }
    words_free(&ids);
    pack_close(&source);
}

static void write_arrays(void) {
    uint8_t bytes[ARRAY_BYTES];
    for (int i = 0; i < ARRAY_BYTES; i++) {
        bytes[i] = (uint8_t)(i * 37);
    }
    write_scratch("arrays.bin", bytes, sizeof bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    write_arrays();
    char *line = format("{\"id\": \"add/f32/f32/values\", \"calls\": [%.*s]}", (int)size, data);
    char *manifest = format("{format: dtcheck-pack, version: 1, oracle: fuzz, calls_bytes: %zu, "
                            "arrays_bytes: %d, cases: {add/f32/f32/values: [0, %zu]}}",
                            strlen(line), ARRAY_BYTES, strlen(line));
    write_scratch("calls.jsonl", line, strlen(line));
    read_every_case(manifest, strlen(manifest));
    write_scratch("calls.jsonl", EMPTY_CASE, strlen(EMPTY_CASE));
    read_every_case((const char *)data, size);
    free(manifest);
    free(line);
    return 0;
}
