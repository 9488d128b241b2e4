/* The quick paths of casts and of narrow arithmetic. One special value sends a whole vector down
 * another path, so random bits seldom reach these. */
#include "suite.h"

#include <math.h>

enum { GRANULE = 64 };

static void check(sample_call t) {
    assert_true(agrees(&t));
}

static void set(const dt_view *view, int64_t index, double value) {
    const dt_dtype part = dt_format_of(view->dtype)->part;
    const uint64_t bits = bits_of(part, value);
    memcpy((char *)view->data + index * dt_size(view->dtype), &bits, dt_size(part));
}

static double random_significand(void) {
    return 1 + (double)(random_bits() >> 12) * 0x1p-52;
}

/* Each granule keeps to one binade. Every second one has no negative value. */
TEST(floats_of_each_size_to_integers) {
    static const dt_dtype sources[] = {DT_F16, DT_BF16, DT_F32, DT_F64, DT_C64, DT_C128};
    static const int binades[] = {-1, 0, 6, 7, 8, 14, 15, 16, 30, 31, 32, 50, 51, 52, 62, 63, 64};
    enum { COUNT = 2 * GRANULE * sizeof binades / sizeof *binades };
    for (size_t s = 0; s < sizeof sources / sizeof *sources; s++) {
        for (dt_dtype to = DT_I4; to <= DT_U64; to++) {
            sample_call t = sample_of(DT_OP_CAST, DENSE, sources[s], to, SCALES, SHAPE(COUNT));
            for (int i = 0; i < COUNT; i++) {
                const double size = i % 8 == 0 ? 1 : random_significand();
                const bool is_negative = i / GRANULE % 2 && random_bits() % 2;
                set(t.call.in, i, ldexp(is_negative ? -size : size, binades[i / GRANULE / 2]));
            }
            check(t);
        }
    }
}

/* One in each granule is a tie, or so near one that f32 would make it one. */
TEST(integers_beside_a_tie) {
    enum { COUNT = 3 * 24 * GRANULE };
    for (int turn = 0; turn < 4; turn++) {
        const dt_dtype from = turn % 2 ? DT_I32 : DT_U32, to = turn / 2 ? DT_BF16 : DT_F8E8M0;
        sample_call t = sample_of(DT_OP_CAST, DENSE, from, to, SMALL_NATURALS, SHAPE(COUNT));
        for (int i = 0; i < COUNT / GRANULE; i++) {
            const double tie = ldexp(to == DT_BF16 ? 257 + 2 * (i % 2) : 384, i / 3);
            const double sign = from == DT_I32 && to == DT_BF16 && i % 4 < 2 ? -1 : 1;
            set(t.call.in, i * GRANULE + i % GRANULE, sign * (tie + i % 3 - 1));
        }
        check(t);
    }
}

/* Products of few bits are often ties, which an addend too small for f32 to keep must break. */
TEST(fused_sums_beside_a_tie) {
    enum { COUNT = 200 * GRANULE };
    for (dt_dtype dtype = DT_F16; dtype <= DT_BF16; dtype++) {
        const int bits = dt_format_of(dtype)->mantissa_bits;
        sample_call t = sample_of(DT_OP_FMA, DENSE, dtype, DT_NO_DTYPE, ZEROS, SHAPE(COUNT));
        for (int i = 0; i < COUNT; i++) {
            const int granule = i / GRANULE, place = dtype == DT_F16 ? 12 : granule - 130;
            const bool is_planted = i % GRANULE == granule % GRANULE || granule % 5 == 0;
            const double odd = 1 + ldexp(1 + 2 * (int)(random_bits() % 16), -bits);
            const double sign = random_bits() % 2 ? 1 : -1;
            set(&t.call.in[0], i, ldexp(is_planted ? odd : random_significand(), place));
            set(&t.call.in[1], i, is_planted ? 1.5 : random_significand());
            set(&t.call.in[2], i, sign * ldexp(random_significand(), place - granule % 37));
        }
        check(t);
    }
}

TEST(whole_quotients_of_each_size) {
    enum { COUNT = 4 * 28 * GRANULE };
    for (dt_dtype dtype = DT_F16; dtype <= DT_BF16; dtype++) {
        sample_call t =
            sample_of(DT_OP_TRUNC_DIVIDE, DENSE, dtype, DT_NO_DTYPE, ZEROS, SHAPE(COUNT));
        for (int i = 0; i < COUNT; i++) {
            const int binade = i / GRANULE / 4 - 2;
            set(&t.call.in[0], i, ldexp(random_significand(), binade / 2) * (i % 2 ? 1 : -1));
            set(&t.call.in[1], i,
                ldexp(random_significand(), binade / 2 - binade) * (i % 3 ? 1 : -1));
        }
        /* Its quotient in f32 is whole, and one above a tie of f16. */
        set(&t.call.in[0], 0, 37792);
        set(&t.call.in[1], 0, 0x1.164p1);
        check(t);
    }
}

/* A granule with NaN goes to another kernel, which must find its inputs as they were. */
TEST(f8_arithmetic_in_place_around_a_nan) {
    for (dt_op op = DT_OP_ADD; op <= DT_OP_MULTIPLY; op++) {
        sample_call t = sample_of(op, DENSE, DT_F8E4M3FN, DT_NO_DTYPE, SCALES, SHAPE(3 * GRANULE));
        set(&t.call.in[1], 2 * GRANULE - 1, NAN);
        assert_right_in_place(t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_of_each_size_to_integers),
        cmocka_unit_test(integers_beside_a_tie),
        cmocka_unit_test(fused_sums_beside_a_tie),
        cmocka_unit_test(whole_quotients_of_each_size),
        cmocka_unit_test(f8_arithmetic_in_place_around_a_nan),
    };
    if (open_backend(NULL) == DT_ERROR_DEVICE) {
        return SKIPPED;
    }
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
