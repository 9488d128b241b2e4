/* fma, copysign, nextafter and their kin; and the functions under the rules. */
#include "example.h"

#include <math.h>

static void fma_rounds_once(void **state) {
    (void)state;
    check_example("fma f16:0x3c01 f16:0x3c01 f16:0xbc02 -> f16:0x0010");
    check_example("fma=unfused fma f16:0x3c01 f16:0x3c01 f16:0xbc02 -> f16:0");
    /* The product is a tie, which an addend far below f64's precision decides. */
    check_example("fma bf16:17 bf16:17 bf16:1e-30;-1e-30;0 -> bf16:290;288;288");
    check_example("fma f64:1e308 f64:2 f64:-1e308;-inf -> f64:1e308;-inf");
    check_example("fma=unfused fma f64:1e308 f64:2 f64:-1e308;-inf -> f64:inf;nan");
    check_example("fma f32:1;-0;0;-1e-30 f32:1;1;1;1e-30 f32:-1;-0;-0;0 -> f32:0;-0;0;-0");
    check_example("rounding=down fma f32:1;0 f32:1 f32:-1;-0 -> f32:-0;-0");
    check_example("fma f8e4m3fn[2,1]:2;448 f8e4m3fn:1;2 f64!:1 -> f8e4m3fn[2,2]:3;5;448;nan");
}

static double random_double(uint64_t *seed, int exponents) {
    uint64_t bits = next_random(seed);
    double significand = (double)((int64_t)bits >> (10 + bits % 50));
    return ldexp(significand, (int)(next_random(seed) % exponents) - exponents / 2 - 30);
}

static void f64_agrees_with_the_c_library(void **state) {
    (void)state;
    enum { COUNT = 20000 };
    static double in[3][COUNT], out[COUNT];
    static const dt_op ops[] = {DT_OP_FMA, DT_OP_FMOD, DT_OP_NEXTAFTER, DT_OP_COPYSIGN};
    double (*const peers[])(double, double) = {NULL, fmod, nextafter, copysign};
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        for (int input = 0; input < 3; input++) {
            in[input][i] = random_double(&seed, i % 4 ? 100 : 2200);
        }
        in[2][i] = i % 3 ? in[2][i] : -in[0][i] * in[1][i];
    }
    for (size_t o = 0; o < sizeof ops / sizeof *ops; o++) {
        dt_call call = dt_call_of(ops[o]);
        for (int input = 0; input < 3; input++) {
            call.in[input] = vector_of(in[input], DT_F64, COUNT);
        }
        call.out[0] = vector_of(out, DT_F64, COUNT);
        assert_int_equal(dt_compute(&call, NULL, NULL), DT_OK);
        for (int i = 0; i < COUNT; i++) {
            double a = in[0][i], b = in[1][i], wanted = o ? peers[o](a, b) : fma(a, b, in[2][i]);
            if (isnan(wanted) ? !isnan(out[i])
                              : out[i] != wanted || !signbit(out[i]) != !signbit(wanted)) {
                fail_msg("%s of %a, %a, %a", dt_operation_of(ops[o])->name, a, b, in[2][i]);
            }
        }
    }
}

static void the_sign_of_a_nan_counts(void **state) {
    (void)state;
    check_example("signbit f16:0xfe00;0x7e00;-0;0;-inf -> bool:1;0;1;0;1");
    check_example("signbit f8e4m3fnuz:nan;-1;0 -> bool:0;1;0");
    check_example("copysign f16:2 f16:0xfe00;0x7e00;-0 -> f16:-2;2;-2");
    check_example("copysign f32:2 f16:0xfe00 -> f32:-2");
    check_example("copysign f8e4m3fnuz:0;-2;nan f8e4m3fnuz:-1;nan;-1 -> f8e4m3fnuz:0;2;nan");
    check_example("f8_overflow=saturate copysign f8e5m2:inf f8e5m2:-1 -> f8e5m2:-inf");
    uint16_t nans[] = {0x7e00, 0xfe00}, signs[] = {0xbc00, 0x3c00}, out[2];
    compute(DT_OP_COPYSIGN, NULL, vector_of(out, DT_F16, 2), vector_of(nans, DT_F16, 2),
            vector_of(signs, DT_F16, 2));
    assert_memory_equal(out, ((uint16_t[]){0xfe00, 0x7e00}), sizeof out);
}

static void nextafter_takes_the_steps_of_its_dtype(void **state) {
    (void)state;
    check_example("nextafter f16:0;0;0x8001;65504;inf;1 f16:-1;-0;1;inf;0;nan "
                  "-> f16:0x8001;-0;-0;inf;65504;nan");
    check_example("nextafter f4e2m1:6;4;-0.5;6 f4e2m1:0;6;-6;6 -> f4e2m1:4;6;-1;6");
    check_example("nextafter f8e4m3fnuz:0x81;0 f8e4m3fnuz:1;-1 -> f8e4m3fnuz:0;0x81");
    check_example("scalar_precision=wide nextafter f16:1 f64!:2 -> f16:0x3c01");
}

static void selections_propagate_nan(void **state) {
    (void)state;
    check_example("relu f16:-1;-0;2;nan;-inf -> f16:0;0;2;nan;0");
    check_example("relu i8:-128;127 -> i8:0;127");
    check_example("clip f32:-5;1;9;nan;1;1 f32:0*4;nan;0 f32:6*5;nan -> f32:0;1;6;nan*3");
    check_example("clip u64:0;18446744073709551615 i64!:3 i64!:7 -> u64:3;7");
    check_example("isfinite f16:1;inf;nan -> bool:1;0;0");
    check_example("isfinite c64:1,2;1,inf;nan,0 -> bool:1;0;0");
    check_example("isfinite i4:-8 -> bool:1");
}

static void quotients_truncate(void **state) {
    (void)state;
    check_example("trunc_divide i8:-7;7;-128;5 i8:2;-2;-1;0 -> i8:-3;-3;-128;0");
    check_example("fmod i8:-7;7;-128;5 i8:2;-2;-1;0 -> i8:-1;1;0;0");
    check_example("fmod f16:-7;-4;3;inf;1 f16:2;2;-inf;1;0 -> f16:-1;-0;3;nan;nan");
    check_example("trunc_divide f16:-7;-1;1;1 f16:2;2;0;-inf -> f16:-3;-0;inf;-0");
    check_example("trunc_divide f32:1 f32:0.1 -> f32:9");
    check_example("trunc_quotient=wide trunc_divide f32:1 f32:0.1 -> f32:10");
    check_example("trunc_quotient=wide trunc_divide bf16:1 bf16:0.1 -> bf16:9");
    check_example("trunc_quotient=rounded trunc_divide bf16:1 bf16:0.1 -> bf16:10");
}

static void squares_and_reciprocals_obey_the_rules(void **state) {
    (void)state;
    check_example("square i8:-12;11 -> i8:-112;121");
    check_example("int_overflow=saturate square i8:-12 -> i8:127");
    check_example("rounding=toward_zero square f16:300 -> f16:65504");
    check_example("reciprocal f16:-0;3;inf -> f16:-inf;0x3555;0");
    check_example("subnormals=flush_outputs reciprocal f16:-60000 -> f16:-0");
}

static void functions_have_no_false_ties(void **state) {
    (void)state;
    check_example("silu bf16:0x0001;0x8003 -> bf16:0x0001;0x8001");
    check_example("gelu f32:0x00000001;0x80000003 -> f32:0x00000001;0x80000001");
    check_example("atan2 bf16:0x0003 bf16:2 -> bf16:0x0001");
    check_example("hypot f8e5m2:1.5 f8e5m2:2 -> f8e5m2:2.5");
    check_example("exp2 bf16:-134 -> bf16:0");
    check_example("rounding=down log10 f32:10;1000;1e10 -> f32:1;3;10");
    check_example("rounding=up log10 f32:10;1000;1e10 -> f32:1;3;10");
}

static void functions_obey_the_rules(void **state) {
    (void)state;
    check_example("exp f8e4m3fn:7 -> f8e4m3fn:nan");
    check_example("f8_overflow=saturate_finite exp f8e5m2:57344;inf -> f8e5m2:57344;inf");
    check_example("f8_overflow=saturate_finite log f8e5m2:0 -> f8e5m2:-inf");
    check_example("subnormals=flush_inputs log f32:1e-40 -> f32:-inf");
    check_example("subnormals=flush_outputs exp f32:-100 -> f32:0");
    check_refusal("exp i32:1 -> f32:0", DT_ERROR_DTYPE, "exp does not take i32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fma_rounds_once),
        cmocka_unit_test(f64_agrees_with_the_c_library),
        cmocka_unit_test(the_sign_of_a_nan_counts),
        cmocka_unit_test(nextafter_takes_the_steps_of_its_dtype),
        cmocka_unit_test(selections_propagate_nan),
        cmocka_unit_test(quotients_truncate),
        cmocka_unit_test(squares_and_reciprocals_obey_the_rules),
        cmocka_unit_test(functions_have_no_false_ties),
        cmocka_unit_test(functions_obey_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
