/* What the cases of the oracle do not show about functions: tables that fill while other threads
 * call, and results that do not depend on where an element lies. */
#include "suite.h"

#include <dtcheck/compute.h>

#include <fenv.h>
#include <math.h>
#include <pthread.h>

enum { THREADS = 4, CALLS_EACH = 6, ELEMENTS = 1500 };

static void *run_calls(void *samples) {
    for (sample_call *t = samples; t < (sample_call *)samples + CALLS_EACH; t++) {
        if (backend()->run(&t->call, NULL) != DT_OK) {
            return t;
        }
    }
    return NULL;
}

/* The table is filled about halfway through these calls, so some come before it and some after. */
TEST(results_are_correctly_rounded_while_a_table_fills) {
    static sample_call samples[THREADS][CALLS_EACH];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS * CALLS_EACH; i++) {
        sample_call *t = &samples[i / CALLS_EACH][i % CALLS_EACH];
        *t = sample_of(DT_OP_SILU, i % LAYOUTS, DT_BF16, DT_NO_DTYPE, HARD_VALUES, SHAPE(ELEMENTS));
        assert_true(add_outputs(t));
    }
    for (int thread = 0; thread < THREADS; thread++) {
        assert_int_equal(pthread_create(&threads[thread], NULL, run_calls, samples[thread]), 0);
    }
    for (int thread = 0; thread < THREADS; thread++) {
        void *failed;
        assert_int_equal(pthread_join(threads[thread], &failed), 0);
        assert_null(failed);
        for (int i = 0; i < CALLS_EACH; i++) {
            assert_true(matches_reference(&samples[thread][i]));
            end_sample(&samples[thread][i]);
        }
    }
}

/* Huge angles and NaN, which take other paths, lie among ordinary values here. The second run is in
 * place. The sign of a NaN may differ. */
static void assert_alone_the_same(dt_op op, dt_dtype dtype) {
    enum { COUNT = 300 };
    sample_call t = sample_of(op, DENSE, dtype, DT_NO_DTYPE, HARD_VALUES, SHAPE(COUNT));
    assert_true(add_outputs(&t));
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    dt_call one = t.call;
    for (int i = 0, size = dt_size(dtype); i < COUNT; i++) {
        for (int input = 0; input < t.inputs; input++) {
            one.in[input].data = (char *)t.call.in[input].data + i * size;
            one.in[input].shape[0] = 1;
        }
        one.out[0] = one.in[0];
        assert_int_equal(backend()->run(&one, NULL), DT_OK);
        const void *alone = one.out[0].data, *among = (char *)t.call.out[0].data + i * size;
        if (!isnan(dt_to_double(dtype, alone)) || !isnan(dt_to_double(dtype, among))) {
            assert_memory_equal(alone, among, size);
        }
    }
    end_sample(&t);
}

TEST(a_result_does_not_depend_on_its_neighbours) {
    for (dt_op op = DT_OP_EXP; op <= DT_OP_LOGADDEXP; op++) {
        assert_alone_the_same(op, DT_F32);
        assert_alone_the_same(op, DT_F64);
    }
}

TEST(huge_angles_ignore_the_callers_rounding) {
    double results[2][200];
    sample_call t = sample_of(DT_OP_SIN, DENSE, DT_F64, DT_NO_DTYPE, HARD_VALUES, SHAPE(200));
    assert_true(add_outputs(&t));
    for (int i = 0; i < 2; i++) {
        t.call.out[0].data = results[i];
        fesetround(i ? FE_TONEAREST : FE_UPWARD);
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    }
    assert_memory_equal(results[0], results[1], sizeof *results);
    end_sample(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_correctly_rounded_while_a_table_fills),
        cmocka_unit_test(a_result_does_not_depend_on_its_neighbours),
        cmocka_unit_test(huge_angles_ignore_the_callers_rounding),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
