#include "shape_names.h"

#include "products.h"
#include "words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* It keeps every count of bytes and of operations within 63 bits. */
enum { MOST_PRODUCT_BITS = 48 };

static const char *after_spaces(const char *text) {
    return text + strspn(text, " ");
}

/* NULL if the text does not start with a separator, or with a number that only spaces set apart. */
static const char *after_separator(const char *text) {
    static const char *const separators[] = {"x", "X", ",", "*", "\xc3\x97"};
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        if (starts_with(text, separators[i])) {
            return text + strlen(separators[i]);
        }
    }
    return isdigit((unsigned char)*text) ? text : NULL;
}

dt_status bench_read_extents(const char *typed, bench_kernel *kernel, dt_error *error) {
    int64_t room = INT64_C(1) << MOST_PRODUCT_BITS;
    const char *rest = typed;
    kernel->rank = 0;
    const char *at = typed;
    do {
        char *end;
        int64_t extent = strtoll(at, &end, 10);
        if (end == at) {
            break;
        }
        if (extent < 1) {
            return dt_fail(error, DT_ERROR_VALUE, "each extent must be 1 or more");
        }
        if (*rest == ',' && *at == '0') {
            return dt_fail(error, DT_ERROR_VALUE, "a comma separates extents; write 1,024 as 1024");
        }
        if (kernel->rank == BENCH_MAX_RANK) {
            return dt_fail(error, DT_ERROR_VALUE, "give at most %d extents", BENCH_MAX_RANK);
        }
        if (extent > room) {
            return dt_fail(error, DT_ERROR_VALUE,
                           "the extents multiply to more than 2^%d; give smaller ones",
                           MOST_PRODUCT_BITS);
        }
        room /= extent;
        kernel->extents[kernel->rank++] = extent;
        rest = after_spaces(end);
        at = after_separator(rest);
    } while (at);
    rest += strcmp(rest, ",") == 0; /* as in Python's (64,) */
    kernel->shape = same_name(rest, "_nk") ? BENCH_SQUARE_NK : BENCH_SQUARE;
    if (kernel->rank == 0 || (*rest && kernel->shape == BENCH_SQUARE)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "give whole numbers, as in 512x768, 512x768x64 or 1x4096x4096_nk");
    }
    return DT_OK;
}

void bench_append_shape(char **text, const bench_kernel *kernel) {
    for (int axis = 0; axis < kernel->rank; axis++) {
        append(text, "%s%" PRId64, axis > 0 ? "x" : "", kernel->extents[axis]);
    }
    append(text, "%s",
           kernel->rank == 0                  ? bench_shape_name(kernel->shape)
           : kernel->shape == BENCH_SQUARE_NK ? "_nk"
                                              : "");
}
