/* A file of formats, and the largest value of each that it describes. */
#include "fuzz.h"

#include "described_formats.h"
#include "redescribe.h"

#include <dtcheck/dtcheck.h>

static void use_format(dt_dtype dtype) {
    const dt_limits limits = dt_limits_of(dtype);
    uint32_t code = 0;
    CHECK(dt_find_dtype(dt_name(dtype)) == dtype && limits.largest >= limits.least_positive);
    CHECK(dt_parse_element(dtype, dt_value_text(DT_F64, &limits.largest).text, &code, NULL) ==
          DT_OK);
    CHECK(dt_to_double(dtype, &code) == limits.largest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    document read;
    dt_error error;
    if (accepted(document_parse(&read, "formats.yaml", data, size, &error), &error)) {
        accepted(formats_read(&read, &error), &error);
    }
    for (dt_dtype dtype = dt_next_dtype(DT_DTYPE_END - 1); dtype; dtype = dt_next_dtype(dtype)) {
        use_format(dtype);
    }
    dt_forget_formats();
    document_free(&read);
    return 0;
}
