/* What each cmocka program of the backend starts with. */
#ifndef DTCHECK_CPU_TESTS_SUITE_H
#define DTCHECK_CPU_TESTS_SUITE_H

#include "sample_call.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Three threads share no power of two evenly, and run on any machine. */
static inline int open_backend(__attribute__((unused)) void **state) {
    backend()->set_threads(3);
    return backend()->open((const char *[]){NULL}, NULL);
}

/* A call whose inputs are all alike. `to` is the call's dtype. */
static inline sample_call sample_of(dt_op op, layout layout, dt_dtype dtype, dt_dtype to,
                                    filling filling, int rank, const int64_t *shape) {
    sample_call t = begin_sample(op, layout);
    t.call.dtype = to;
    for (int input = 0; input < dt_operation_of(op)->inputs; input++) {
        add_input(&t, dtype, filling, rank, shape);
    }
    return t;
}

/* Runs it with its first input in the memory of its output, and ends it. */
static inline void assert_right_in_place(sample_call t) {
    assert_true(add_outputs(&t));
    dt_call call = t.call;
    memcpy(call.out[0].data, call.in[0].data, dt_view_span(&call.in[0]).end);
    call.in[0] = call.out[0];
    assert_int_equal(backend()->run(&call, NULL), DT_OK);
    assert_true(matches_reference(&t));
    end_sample(&t);
}

/* Runs it on one thread and on three, and ends it. */
static inline void assert_same_on_any_threads(sample_call t, bool judged) {
    assert_true(add_outputs(&t));
    size_t bytes = dt_view_span(&t.call.out[0]).end;
    void *first = test_malloc(bytes);
    backend()->set_threads(1);
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    memcpy(first, t.call.out[0].data, bytes);
    memset(t.call.out[0].data, 0x5a, bytes);
    backend()->set_threads(3);
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    assert_true(memcmp(first, t.call.out[0].data, bytes) == 0);
    assert_true(!judged || matches_reference(&t));
    test_free(first);
    end_sample(&t);
}

/* Per tensor. */
static inline sample_call quantize_sample(int64_t length) {
    sample_call t = begin_sample(DT_OP_QUANTIZE, DENSE);
    t.call.dtype = DT_QINT8;
    add_input(&t, DT_F32, HARD_VALUES, SHAPE(length));
    add_input(&t, DT_F32, SCALES, 0, NULL);
    add_input(&t, DT_I32, SMALL_INTEGERS, 0, NULL);
    return t;
}

#endif
