/* What the reference refuses, and what it says. */
#include "example.h"

#include <string.h>

static void dtypes_that_do_not_fit(void **state) {
    (void)state;
    check_refusal("cast qint8:1 -> f32:0", DT_ERROR_DTYPE, "does not take qint8; dequantize");
    check_refusal("cast f32:1 -> qint8:0", DT_ERROR_DTYPE, "use quantize");
    check_refusal("dtype=f16 cast f32:1 -> f32:0", DT_ERROR_DTYPE, "is f32, but must be f16");
    check_refusal("divide i8:1 i8:1 -> i8:0", DT_ERROR_DTYPE, "divide cannot give i8");
    check_refusal("sqrt i8:1 -> bool:0", DT_ERROR_DTYPE, "sqrt cannot give bool");
    check_refusal("mean i8:1 -> i64[]:0", DT_ERROR_DTYPE, "mean cannot give i64");
    check_refusal("bitwise_or i8:1 i8:1 -> f32:0", DT_ERROR_DTYPE, "cannot give f32");
    check_refusal("less f32:1 c64:1 -> bool:0", DT_ERROR_DTYPE, "less does not take c64");
    check_refusal("where u8:1 f32:1 f32:1 -> f32:0", DT_ERROR_DTYPE, "condition is u8");
    check_refusal("sum f8e8m0:1 -> f32[]:0", DT_ERROR_DTYPE, "does not take f8e8m0");
    check_refusal("pack i8:1 -> u8:0", DT_ERROR_DTYPE, "pack does not take i8");
    check_refusal("quantize f64:1 f32[]:1 i32[]:0 -> qint8:0", DT_ERROR_DTYPE, "take f64");
    check_refusal("quantize f32:1 f32[]:1 i32[]:0 -> i32:0", DT_ERROR_DTYPE, "cannot target i32");
    check_refusal("quantize f32:1 f64[]:1 i32[]:0 -> qint8:0", DT_ERROR_DTYPE, "scale is f64");
    check_refusal("dequantize i4:1 f32[]:1 i8[]:0 -> f32:0", DT_ERROR_DTYPE, "zero point is i8");
}

static void shapes_that_do_not_fit(void **state) {
    (void)state;
    check_refusal("add i8:1*2 i8:1*3 -> i8:0*3", DT_ERROR_SHAPE, "[2] and [3] do not broadcast");
    check_refusal("add i8:1*2 i8:1 -> i8:0*3", DT_ERROR_SHAPE, "has shape [3], but must have [2]");
    check_refusal("axis=1 sum i8:1 -> i8[]:0", DT_ERROR_SHAPE, "[1] has no axis 1");
    check_refusal("axis=-1 max i8:1 -> i8[]:0", DT_ERROR_SHAPE, "no axis -1");
    check_refusal("matmul i8:1 i8[1,1]:1 -> i8:0", DT_ERROR_SHAPE, "[1] and [1, 1] do not fit");
    check_refusal("matmul i8[1,2]:1*2 i8[1,1]:1 -> i8[1,1]:0", DT_ERROR_SHAPE, "do not fit");
    check_refusal("matmul i8[2,1,1]:1*2 i8[3,1,1]:1*3 -> i8:0", DT_ERROR_SHAPE, "broadcast");
    check_refusal("count=3 unpack u8:1 -> u4:0*3", DT_ERROR_SHAPE, "cannot read 3 elements");
    check_refusal("count=-1 unpack u8:1 -> u4:0", DT_ERROR_SHAPE, "cannot read -1 elements");
    check_refusal("axis=0 quantize f32:1*2 f32:1 i32:0 -> i4:0*2", DT_ERROR_SHAPE, "must have [2]");
    check_refusal("axis=0 quantize_blocked f32:1 f32:1 i32:0 -> i4:0", DT_ERROR_SHAPE, "size is 0");
    check_refusal("mx_quantize f32:1 -> i8:0 f8e8m0:1", DT_ERROR_SHAPE, "needs the axis");
    check_refusal("axis=0 mx_dequantize i8:1*33 f8e8m0:1 -> f32:0*33", DT_ERROR_SHAPE, "have [2]");
}

static void values_that_do_not_fit(void **state) {
    (void)state;
    check_refusal("add u8:1 i64!:256 -> u8:0", DT_ERROR_VALUE, "scalar 256 does not fit in u8");
    check_refusal("add i64!:-1 u64:1 -> u64:0", DT_ERROR_VALUE, "scalar -1 does not fit");
    check_refusal("quantize f32:1 f32[]:0 i32[]:0 -> i4:0", DT_ERROR_VALUE, "scale is 0.0");
    check_refusal("quantize f32:1 f32[]:nan i32[]:0 -> i4:0", DT_ERROR_VALUE, "scale is nan");
    check_refusal("dequantize i4:1 f32[]:inf i32[]:0 -> f32:0", DT_ERROR_VALUE, "scale is inf");
    check_refusal("axis=0 dequantize i4:1*2 f32:1;-2 i32:0*2 -> f32:0*2", DT_ERROR_VALUE, "-2.0");
    check_refusal("quantize f32:1 f32[]:1 i32[]:8 -> i4:0", DT_ERROR_VALUE, "i4 takes -8 to 7");
    check_refusal("quantize f32:1 f32[]:1 i32[]:1 -> f8e5m2:0", DT_ERROR_VALUE, "zero point is 1");
    check_refusal("axis=0 nvfp4_dequantize f4e2m1:1 f8e4m3fn:1 f32[]:0 -> f32:0", DT_ERROR_VALUE,
                  "scale is 0.0");
}

static dt_call negation(void) {
    static float data[4];
    dt_call call = dt_call_of(DT_OP_NEGATIVE);
    call.in[0] = vector_of(data, DT_F32, 2);
    call.out[0] = vector_of(data + 2, DT_F32, 2);
    return call;
}

/* Then puts the call right again. */
static void check_broken(dt_call *call, dt_status status, const char *words) {
    dt_error error = {""};
    assert_int_equal(dt_compute(call, NULL, &error), status);
    assert_non_null(strstr(error.message, words));
    *call = negation();
}

static void calls_that_are_not_well_formed(void **state) {
    (void)state;
    dt_call call = negation();
    assert_int_equal(dt_compute(&call, NULL, NULL), DT_OK);
    call.size = 8;
    check_broken(&call, DT_ERROR_VALUE, "dt_call_of");
    call.op = DT_OP_END;
    check_broken(&call, DT_ERROR_VALUE, "unknown operation");
    call.op = DT_OP_CAST;
    check_broken(&call, DT_ERROR_DTYPE, "needs a target dtype");
    call.in[0].dtype = -3;
    check_broken(&call, DT_ERROR_DTYPE, "unknown dtype id -3");
    call.in[0].rank = DT_MAX_RANK + 1;
    check_broken(&call, DT_ERROR_SHAPE, "rank 17");
    call.out[0].rank = -1;
    check_broken(&call, DT_ERROR_SHAPE, "rank -1");
    call.in[0].shape[0] = -2;
    check_broken(&call, DT_ERROR_SHAPE, "negative extent");
    call.in[0].shape[0] = INT64_MAX / 2;
    check_broken(&call, DT_ERROR_SHAPE, "too many elements");
    call.in[0].strides[0] = INT64_MIN;
    check_broken(&call, DT_ERROR_SHAPE, "strides");
    call.in[0].flags = DT_HOST_SCALAR;
    check_broken(&call, DT_ERROR_SHAPE, "host scalar");
    call.out[0].strides[0] = 0;
    check_broken(&call, DT_ERROR_SHAPE, "stride 0");
    call.in[0].data = NULL;
    check_broken(&call, DT_ERROR_VALUE, "NULL");
}

/* ASan stops the program on a request this large, unless it is told otherwise. */
// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier)
DT_API const char *__asan_default_options(void) {
    return "allocator_may_return_null=1";
}

static void a_copy_that_does_not_fit_in_memory(void **state) {
    (void)state;
    dt_call call = negation();
    call.in[0].strides[0] = INT64_C(1) << 58;
    check_broken(&call, DT_ERROR_MEMORY, "no memory");
}

static void unknown_rule_values(void **state) {
    (void)state;
    dt_call call = negation();
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        dt_rules rules = {{0}, DT_NO_DTYPE};
        rules.value[rule] = (uint8_t)dt_rule_of(rule)->value_count;
        dt_error error;
        assert_int_equal(dt_compute(&call, &rules, &error), DT_ERROR_VALUE);
        assert_non_null(strstr(error.message, dt_rule_of(rule)->name));
        assert_int_equal(dt_prepare(&call, &rules, NULL), DT_ERROR_VALUE);
    }
}

static void a_broadcast_that_overflows(void **state) {
    (void)state;
    dt_call call = dt_call_of(DT_OP_ADD);
    call.in[0] = dt_dense_view(NULL, DT_I8, 2, (int64_t[]){INT64_C(1) << 32, 1});
    call.in[1] = vector_of(NULL, DT_I8, INT64_C(1) << 31);
    dt_error error;
    assert_int_equal(dt_prepare(&call, NULL, &error), DT_ERROR_SHAPE);
    assert_non_null(strstr(error.message, "[4294967296, 2147483648] has too many elements"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dtypes_that_do_not_fit),
        cmocka_unit_test(shapes_that_do_not_fit),
        cmocka_unit_test(values_that_do_not_fit),
        cmocka_unit_test(calls_that_are_not_well_formed),
        cmocka_unit_test(a_copy_that_does_not_fit_in_memory),
        cmocka_unit_test(unknown_rule_values),
        cmocka_unit_test(a_broadcast_that_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
