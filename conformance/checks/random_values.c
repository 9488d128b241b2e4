#include "random_values.h"

#include "cast_view.h"
#include "fatal.h"
#include "test_call.h"

#include <math.h>
#include <stdlib.h>

/* Knuth's linear congruential generator, whose high bits are the good ones. */
static uint64_t next(uint64_t *state) {
    return *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
}

static double *random_doubles(int64_t count) {
    double *wide = reallocate(NULL, (size_t)count, sizeof *wide);
    uint64_t state = 0;
    for (int64_t i = 0; i < count; i++) {
        wide[i] = (double)(int64_t)next(&state) * 0x1p-63;
    }
    return wide;
}

/* Frees `wide`, which has `count` parts. */
static void *narrowed(double *wide, dt_dtype dtype, int64_t count) {
    dt_view to = dt_dense_view(NULL, dt_format_of(dtype)->part, 1, &count);
    to.data = reallocate(NULL, bytes_of(&to), 1);
    dt_error error;
    if (cast_view(dt_dense_view(wide, DT_F64, 1, &count), to, NULL, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    free(wide);
    return to.data;
}

void *random_values(dt_dtype dtype, int64_t count) {
    count *= parts_of(dtype);
    return narrowed(random_doubles(count), dtype, count);
}

void *cancelling_values(dt_dtype dtype, int64_t count, int64_t half) {
    count *= parts_of(dtype);
    half *= parts_of(dtype);
    double *wide = random_doubles(count);
    for (int64_t i = 0; i < half; i++) {
        wide[i] = fabs(wide[i]);
        wide[half + i] = -wide[i];
    }
    return narrowed(wide, dtype, count);
}

void *random_scales(dt_dtype dtype, int64_t count) {
    double *wide = random_doubles(count);
    for (int64_t i = 0; i < count; i++) {
        wide[i] = ldexp(1, (int)floor(2 * wide[i]) - 4);
    }
    return narrowed(wide, dtype, count);
}

void *random_codes(dt_dtype dtype, int64_t count, uint32_t end) {
    void *elements = reallocate(NULL, (size_t)count, (size_t)dt_size(dtype));
    uint64_t state = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = (next(&state) >> 32) % end;
        memcpy(element_at(elements, dtype, i), &bits, (size_t)dt_size(dtype)); /* little-endian */
    }
    return elements;
}
