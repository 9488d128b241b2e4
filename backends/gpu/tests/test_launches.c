/* What the host asks of a device, for tensors too large to emulate. The device only takes notes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "job.h"

enum { MOST_NOTES = 16 };

static struct note {
    gpu_launch launch;
    char *out;
    uint32_t groups;
} notes[MOST_NOTES];
static int noted, failing_launch;

/* Never read or written: views only take their addresses from it. */
static _Alignas(256) char memory[512];

static dt_status take_note(int kernel_id, const gpu_launch *launch, char *const *operands,
                           uint32_t groups, dt_error *error) {
    (void)kernel_id;
    assert_true(noted < MOST_NOTES);
    notes[noted++] = (struct note){*launch, operands[0], groups};
    return noted == failing_launch ? dt_fail(error, DT_ERROR_DEVICE, "lost") : DT_OK;
}

const gpu_device gpu_this_device = {.has_64_bits = true, .launch = take_note};

/* Casts f32 to f16, each view starting that many elements past an aligned address. */
static dt_status cast(int64_t count, int to_skip, int from_skip, int failing) {
    dt_view to = dt_dense_view(memory + 2 * to_skip, DT_F16, 1, &count);
    dt_view from = dt_dense_view(memory + 256 + 4 * from_skip, DT_F32, 1, &count);
    gpu_job job = {DT_OK, NULL, 0};
    noted = 0;
    failing_launch = failing;
    gpu_cast(&job, &to, &from);
    return gpu_finish(&job);
}

static void a_grid_past_32_bits_is_launched_in_pieces(void **state) {
    (void)state;
    const int64_t threads = (INT64_C(1) << 32) + 5;
    assert_int_equal(cast(8 * threads, 0, 0, 0), DT_OK);
    uint64_t next = 0;
    for (int i = 0; i < noted; i++) {
        assert_int_equal(notes[i].launch.first, next);
        assert_int_equal(notes[i].launch.end, threads);
        assert_true(notes[i].groups > 0 && (uint64_t)notes[i].groups * GPU_GROUP <= UINT32_MAX);
        next += (uint64_t)notes[i].groups * GPU_GROUP;
    }
    assert_int_equal(next, gpu_groups_of(threads, GPU_GROUP) * GPU_GROUP);
}

static void nothing_is_launched_after_a_failure(void **state) {
    (void)state;
    assert_int_equal(cast(INT64_C(1) << 36, 0, 0, 2), DT_ERROR_DEVICE);
    assert_int_equal(noted, 2);
}

static void an_offset_view_still_moves_whole_vectors(void **state) {
    (void)state;
    assert_int_equal(cast(1000, 3, 3, 0), DT_OK);
    assert_int_equal(noted, 3);
    const int lanes[] = {1, 8, 1}, threads[] = {5, 124, 3};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(notes[i].launch.recipe.lanes, lanes[i]);
        assert_int_equal(notes[i].launch.end, threads[i]);
    }
    assert_ptr_equal(notes[1].out, memory + GPU_VECTOR);
}

static void views_that_never_align_together_move_singly(void **state) {
    (void)state;
    assert_int_equal(cast(1000, 1, 2, 0), DT_OK);
    assert_int_equal(noted, 1);
    assert_int_equal(notes[0].launch.recipe.lanes, 1);
}

static void check_divisor(uint64_t value) {
    gpu_divisor divisor = gpu_divisor_of((int64_t)value);
    uint64_t top = INT64_MAX / value * value;
    const uint64_t indices[] = {0, value - 1, value, UINT32_MAX, top - 1, top, INT64_MAX};
    for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
        uint64_t high = (uint64_t)((__uint128_t)indices[i] * divisor.reciprocal >> 64);
        assert_int_equal((high + indices[i]) >> divisor.shift, indices[i] / value);
    }
}

static void reciprocals_divide_every_63_bit_index_exactly(void **state) {
    (void)state;
    for (uint64_t value = 1; value < 2000; value++) {
        check_divisor(value);
    }
    for (int bits = 11; bits < 63; bits++) {
        for (int near = -3; near <= 3; near++) {
            check_divisor((UINT64_C(1) << bits) + near);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_past_32_bits_is_launched_in_pieces),
        cmocka_unit_test(nothing_is_launched_after_a_failure),
        cmocka_unit_test(an_offset_view_still_moves_whole_vectors),
        cmocka_unit_test(views_that_never_align_together_move_singly),
        cmocka_unit_test(reciprocals_divide_every_63_bit_index_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
