/* A call on 16 elements allocates nothing and starts no thread. The linker routes the backend's
 * allocations through here. */
#include "sample_blocks.h"
#include "suite.h"

#include <dirent.h>

static _Atomic int allocations;

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker fixes these names */
#define COUNT_CALLS(name, parameters, arguments)                                                   \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
COUNT_CALLS(malloc, (size_t size), (size))
COUNT_CALLS(calloc, (size_t count, size_t size), (count, size))
COUNT_CALLS(realloc, (void *block, size_t size), (block, size))
COUNT_CALLS(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    while (tasks && readdir(tasks)) {
        count++;
    }
    assert_true(tasks && closedir(tasks) == 0);
    return count;
}

typedef struct cost {
    int allocations, threads;
} cost;

static cost cost_of(sample_call t) {
    assert_true(add_outputs(&t));
    cost before = {allocations, count_threads()};
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    cost spent = {allocations - before.allocations, count_threads() - before.threads};
    end_sample(&t);
    return spent;
}

static void assert_free(sample_call t) {
    cost spent = cost_of(t);
    assert_int_equal(spent.allocations, 0);
    assert_int_equal(spent.threads, 0);
}

/* This runs first, while there is no pool of threads to wake. */
TEST(small_calls_cost_nothing) {
    for (dt_op op = DT_OP_CAST; op <= DT_OP_MATMUL; op++) {
        for (dt_dtype dtype = DT_BOOL; dtype <= DT_C128; dtype++) {
            if (dt_op_takes(op, dtype) && (op != DT_OP_WHERE || dtype == DT_BOOL)) {
                dt_dtype to = op <= DT_OP_SATURATE_CAST ? DT_F8E4M3FN : DT_NO_DTYPE;
                assert_free(sample_of(op, dtype % LAYOUTS, dtype, to, HARD_VALUES, SHAPE(4, 4)));
            }
        }
    }
    for (dt_op op = DT_OP_EXP; op <= DT_OP_LOGADDEXP; op++) {
        assert_free(sample_of(op, DENSE, DT_F16, DT_NO_DTYPE, HARD_VALUES, SHAPE(16)));
        assert_free(sample_of(op, DENSE, DT_F64, DT_NO_DTYPE, HARD_VALUES, SHAPE(16)));
    }
    for (dt_op op = DT_OP_ARGMAX; op <= DT_OP_LAYER_NORM; op++) {
        sample_call t = begin_sample(op, op % LAYOUTS);
        t.call.axis = 0;
        add_input(&t, DT_BF16, HARD_VALUES, SHAPE(4, 4));
        add_norm_inputs(&t);
        assert_free(t);
    }
    assert_free(sample_of(DT_OP_SCALED_MATMUL, DENSE, DT_BF16, DT_F32, SCALES, SHAPE(4, 4)));
    sample_call mx = sample_of(DT_OP_MX_QUANTIZE, DENSE, DT_F32, DT_F4E2M1, SCALES, SHAPE(16));
    mx.call.axis = 0;
    assert_free(mx);
    assert_free(block_sample(DT_OP_BLOCK_QUANTIZE, DT_F16, DT_BLOCK_Q4_K, SPACED, 1, 1));
    assert_free(block_sample(DT_OP_BLOCK_DEQUANTIZE, DT_U8, DT_BLOCK_Q4_K, SPACED, 1, 1));
    assert_free(quantize_sample(16));
    assert_free(sample_of(DT_OP_CHOOSE_QPARAMS, DENSE, DT_F32, DT_QUINT8, SCALES, SHAPE(16)));
    assert_free(sample_of(DT_OP_PACK, DENSE, DT_U4, DT_NO_DTYPE, HARD_VALUES, SHAPE(16)));
}

TEST(large_calls_show_that_costs_are_seen) {
    cost cast = cost_of(sample_of(DT_OP_CAST, DENSE, DT_F64, DT_F16, ZEROS, SHAPE(1 << 19)));
    assert_int_equal(cast.allocations, 0);
#if defined(_OPENMP)
    assert_int_equal(cast.threads, 2);
#endif
    cost product =
        cost_of(sample_of(DT_OP_MATMUL, DENSE, DT_F16, DT_NO_DTYPE, ZEROS, SHAPE(64, 64)));
    assert_int_equal(product.allocations, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_calls_cost_nothing),
        cmocka_unit_test(large_calls_show_that_costs_are_seen),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
