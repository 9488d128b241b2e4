/* What each cmocka program of the backend starts with. */
#ifndef DTCHECK_CPU_TESTS_SUITE_H
#define DTCHECK_CPU_TESTS_SUITE_H

#include "sample_call.h"

#include <setjmp.h>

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
