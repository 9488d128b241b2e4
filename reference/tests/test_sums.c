/* Reductions and matmul. */
#include "example.h"

#include <math.h>

/* Shapes past a tile and a chunk, with a transposed operand, on numbers that add up exactly. */
static void matmul_agrees_with_three_loops(void **state) {
    (void)state;
    enum { M = 6, K = 300, N = 9 };
    static float a[M][K], b[N][K], product[M][N];
    uint64_t seed = 1;
    for (int k = 0; k < K; k++) {
        for (int line = 0; line < M + N; line++) {
            *(line < M ? &a[line][k] : &b[line - M][k]) = (float)(next_random(&seed) % 201) - 100;
        }
    }
    dt_view transposed = {b, DT_F32, 2, 0, 0, {K, N}, {1, K}};
    compute(DT_OP_MATMUL, NULL, dt_dense_view(product, DT_F32, 2, (int64_t[]){M, N}),
            dt_dense_view(a, DT_F32, 2, (int64_t[]){M, K}), transposed);
    for (int cell = 0; cell < M * N; cell++) {
        float sum = 0;
        for (int k = 0; k < K; k++) {
            sum += a[cell / N][k] * b[cell % N][k];
        }
        assert_true(product[cell / N][cell % N] == sum);
    }
}

/* Many rows at once go through fixed point, unless one is not finite or spans too many bits. */
static void a_product_is_that_of_each_row_alone(void **state) {
    (void)state;
    enum { M = 9, K = 40, N = 8 };
    const double last_terms[] = {0, 0x1p-9, 0x1p40, 1e-300, INFINITY, NAN};
    static double a[M][K], b[K][N], whole[M][N], alone[N];
    uint64_t seed = 2;
    for (int k = 0; k < K; k++) {
        for (int line = 0; line < M + N; line++) {
            *(line < M ? &a[line][k] : &b[k][line - M]) =
                (double)(next_random(&seed) >> 11) * 0x1p-52 - 1;
        }
    }
    dt_view columns = dt_dense_view(b, DT_F64, 2, (int64_t[]){K, N});
    for (size_t i = 0; i < sizeof last_terms / sizeof *last_terms; i++) {
        a[M - 1][K - 1] = last_terms[i];
        compute(DT_OP_MATMUL, NULL, dt_dense_view(whole, DT_F64, 2, (int64_t[]){M, N}),
                dt_dense_view(a, DT_F64, 2, (int64_t[]){M, K}), columns);
        for (int row = 0; row < M; row++) {
            compute(DT_OP_MATMUL, NULL, dt_dense_view(alone, DT_F64, 2, (int64_t[]){1, N}),
                    dt_dense_view(a[row], DT_F64, 2, (int64_t[]){1, K}), columns);
            assert_memory_equal(whole[row], alone, sizeof alone);
        }
    }
}

static void sums_are_rounded_once(void **state) {
    (void)state;
    check_example("sum f64:1e308;1e308;5e-324;-1e308;-1e308 -> f64[]:5e-324");
    check_example("sum f64:9007199254740992;1;5e-324 -> f64[]:9007199254740994");
    check_example("sum f64:-9007199254740992;-3;5e-324 -> f64[]:-9007199254740994");
    check_example("sum f16:65504;65504 -> f16[]:inf");
    check_example("sum f32:inf;1 -> f32[]:inf");
    check_example("sum f32:inf;1;-inf -> f32[]:nan");
    check_example("sum c64:1,inf;2,3 -> c64[]:3,inf");
    check_example("rounding=down sum f32:1;-1 -> f32[]:0");
    check_example("rounding=up sum f32:1;1e-30 -> f32[]:0x3f800001");
    check_example("f8_overflow=saturate sum f8e4m3fn:448*2 -> f8e4m3fn[]:448");
    check_example("subnormals=flush_inputs sum f16:0x200*2 -> f16[]:0");
    check_example("subnormals=flush_outputs sum f16:0x401;0x8400 -> f16[]:0");
}

static void integers_add_in_64_bits(void **state) {
    (void)state;
    check_example("sum i8:127*300 -> i64[]:38100");
    check_example("sum i8:127*2 -> i8[]:-2");
    check_example("sum bool:1;0x02;0 -> i64[]:2");
    check_example("sum bool:1*2 -> bool[]:1");
    check_example("sum u64:0xffffffffffffffff;2 -> u64[]:1");
}

static void means_are_rounded_once(void **state) {
    (void)state;
    check_example("mean f64:1e308*3 -> f64[]:1e308");
    check_example("mean f64:1;0;0 -> f64[]:0.3333333333333333");
    check_example("mean f32:0x3;0 -> f32[]:0x2");
    check_example("mean i64:0x7fffffffffffffff;0x8000000000000000 -> f32[]:-0.5");
    check_example("mean c128:1,-2;2,-5 -> c128[]:1.5,-3.5");
    check_example("mean i8:1;2 -> c64[]:1.5,0");
}

static void extremes(void **state) {
    (void)state;
    check_example("max f32:-0;0;-1 -> f32[]:0");
    check_example("min f32:0;-0;1 -> f32[]:-0");
    check_example("max f16:1;nan;2 -> f16[]:nan");
    check_example("max u64:0xfffffffffffffffe;0xffffffffffffffff -> u64[]:0xffffffffffffffff");
    check_example("min i4:3;-8 -> i4[]:-8");
    check_example("min bool:1;0 -> bool[]:0");
    check_example("f8_overflow=saturate max f8e5m2:inf;1 -> f8e5m2[]:inf");
}

static void each_axis(void **state) {
    (void)state;
    check_example("axis=0 sum i8[2,3]:1;2;3;4;5;6 -> i64:5;7;9");
    check_example("axis=1 max i8[2,3]:1;2;3;4;5;6 -> i8:3;6");
    check_example("axis=1 mean f32[2,2,2]:1;2;3;4;5;6;7;8 -> f32[2,2]:2;3;6;7");
    check_example("sum f32[]:3 -> f32[]:3");
}

static void empty_axes(void **state) {
    (void)state;
    check_example("axis=1 sum f32[2,0]: -> f32:0;0");
    check_example("axis=0 sum f32[2,0]: -> f32:");
    check_example("mean f32: -> f32[]:nan");
    check_example("max f32: -> f32[]:0");
    check_example("min i8: -> i8[]:0");
    check_example("matmul f32[2,0]: f32[0,1]: -> f32[2,1]:0;0");
}

static void products(void **state) {
    (void)state;
    check_example("matmul f32[2,2]:1;2;3;4 f32[2,2]:5;6;7;8 -> f32[2,2]:19;22;43;50");
    check_example("matmul i8[2,1,2]:1;2;3;4 i8[2,1]:1;10 -> i32[2,1,1]:21;43");
    check_example("matmul u8[1,2]:255*2 i8[2,1]:-128*2 -> i32[1,1]:-65280");
    check_example("int_matmul=operand matmul i8[1,2]:100*2 i8[2,1]:2;1 -> i8[1,1]:44");
    check_example("matmul c64[1,2]:1,2;0,1 c64[2,1]:3,4;0,1 -> c64[1,1]:-6,10");
    check_example("matmul f16[1,1]:3 f32[1,1]:4097 -> f32[1,1]:12291");
    check_example("matmul f32[1,2]:inf;1 f32[2,1]:0;1 -> f32[1,1]:nan");
    check_example("matmul f64[1,3]:1e308;1;1e308 f64[3,1]:1e308;3;-1e308 -> f64[1,1]:3");
    check_example("rounding=up matmul f64[1,1]:5e-324 f64[1,1]:5e-324 -> f64[1,1]:5e-324");
}

static void rule_accumulate(void **state) {
    (void)state;
    check_example("accumulate=narrow sum f16:1*4096 -> f16[]:2048");
    check_example("accumulate=narrow mean bf16:1*1024 -> bf16[]:0.25");
    check_example("accumulate=narrow matmul bf16[1,300]:1*300 bf16[300,1]:1*300 -> bf16[1,1]:256");
    check_example("accumulate=narrow sum f32:16777216;1;1 -> f32[]:16777218");
    check_example("accumulate=tf32 matmul f32[1,1]:4095 f32[1,1]:2047 -> f32[1,1]:8380418");
    check_example("accumulate=tf32 matmul f64[1,1]:4095 f64[1,1]:1 -> f64[1,1]:4095");
    check_example("accumulate=tf32 sum f32:4095 -> f32[]:4095");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matmul_agrees_with_three_loops),
        cmocka_unit_test(a_product_is_that_of_each_row_alone),
        cmocka_unit_test(sums_are_rounded_once),
        cmocka_unit_test(integers_add_in_64_bits),
        cmocka_unit_test(means_are_rounded_once),
        cmocka_unit_test(extremes),
        cmocka_unit_test(each_axis),
        cmocka_unit_test(empty_axes),
        cmocka_unit_test(products),
        cmocka_unit_test(rule_accumulate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
