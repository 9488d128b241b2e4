/* Seeded random operands, against the processor's IEEE 754 arithmetic in each direction. */
#include "example.h"

#include <fenv.h>
#include <math.h>
#include <string.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { COUNT = 20000 };

static const struct {
    int rule, mode;
} directions[] = {{DT_NEAREST_EVEN, FE_TONEAREST},
                  {DT_TOWARD_ZERO, FE_TOWARDZERO},
                  {DT_ROUND_UP, FE_UPWARD},
                  {DT_ROUND_DOWN, FE_DOWNWARD}};

static double a[COUNT], b[COUNT], results[COUNT];
static float narrow[COUNT];

/* Any bits; or few of them, for ties; or an exponent near `other`'s, for cancellation. */
static double random_double(uint64_t *seed, double other) {
    uint64_t bits = next_random(seed), choice = next_random(seed);
    bits &= choice & 1 ? UINT64_MAX << (choice >> 8) % 53 : UINT64_MAX;
    double value;
    memcpy(&value, &bits, sizeof value);
    int own, others;
    frexp(other, &others);
    return choice & 6 && isfinite(other)
               ? ldexp(frexp(value, &own), others - (choice & 2 ? (int)(choice >> 58) : 0))
               : value;
}

static int fill_operands(void **state) {
    (void)state;
    static const double edges[] = {0.0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 5e-324, 1.7e308};
    enum { EDGES = sizeof edges / sizeof *edges };
    uint64_t seed = 2;
    for (int i = 0; i < COUNT; i++) {
        double typical = i % 8 == 0 ? 1e-300 : i % 8 == 1 ? 1e-30 : 1e19;
        a[i] = i < EDGES * EDGES ? edges[i / EDGES] : random_double(&seed, typical);
        b[i] = i < EDGES * EDGES ? edges[i % EDGES] : random_double(&seed, a[i]);
    }
    return 0;
}

static double python_remainder(double x, double y) {
    double rest = fmod(x, y);
    return rest == 0 ? copysign(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

static double by_hardware(dt_op op, double x, double y) {
    switch (op) {
    case DT_OP_ADD:
        return x + y;
    case DT_OP_SUBTRACT:
        return x - y;
    case DT_OP_MULTIPLY:
        return x * y;
    case DT_OP_DIVIDE:
        return x / y;
    case DT_OP_SQRT:
        return sqrt(x);
    case DT_OP_REMAINDER:
        return python_remainder(x, y);
    case DT_OP_FLOOR:
        return floor(x);
    case DT_OP_CEIL:
        return ceil(x);
    default:
        return trunc(x);
    }
}

static void check_same(dt_op op, int index, double actual, double expected) {
    if (isnan(expected) ? !isnan(actual)
                        : actual != expected || !signbit(actual) != !signbit(expected)) {
        fail_msg("%s of %a and %a gave %a, not %a", dt_operation_of(op)->name, a[index], b[index],
                 actual, expected);
    }
}

static void compute_doubles(dt_op op, const dt_rules *rules) {
    compute(op, rules, vector_of(results, DT_F64, COUNT), vector_of(a, DT_F64, COUNT),
            vector_of(b, DT_F64, COUNT));
}

static void arithmetic(const dt_rules *rules) {
    static const dt_op ops[] = {DT_OP_ADD,       DT_OP_SUBTRACT, DT_OP_MULTIPLY,
                                DT_OP_DIVIDE,    DT_OP_SQRT,     DT_OP_FLOOR,
                                DT_OP_REMAINDER, DT_OP_CEIL,     DT_OP_TRUNC};
    for (const dt_op *op = ops; op < ops + sizeof ops / sizeof *ops; op++) {
        compute_doubles(*op, rules);
        for (int i = 0; i < COUNT; i++) {
            check_same(*op, i, results[i], by_hardware(*op, a[i], b[i]));
        }
    }
}

static void casts(const dt_rules *rules) {
    dt_view floats = vector_of(narrow, DT_F32, COUNT), doubles = vector_of(a, DT_F64, COUNT);
    compute(DT_OP_CAST, rules, floats, doubles, doubles);
    for (int i = 0; i < COUNT; i++) {
        check_same(DT_OP_CAST, i, narrow[i], (float)a[i]);
    }
    dt_view integers = vector_of(a, DT_I64, COUNT);
    compute(DT_OP_CAST, rules, vector_of(results, DT_F64, COUNT), integers, integers);
    for (int i = 0; i < COUNT; i++) {
        int64_t integer;
        memcpy(&integer, &a[i], sizeof integer);
        check_same(DT_OP_CAST, i, results[i], (double)integer);
    }
}

/* A dot product of (a, 1) and (b, c) is a fused multiply-add. Here c nearly cancels a * b. */
static void dot_products(const dt_rules *rules) {
    for (int i = 0; i < COUNT; i += 4) {
        double row[] = {a[i], 1}, column[] = {b[i], i % 8 ? -a[i] * b[i] : a[i + 1]}, result;
        compute(DT_OP_MATMUL, rules, dt_dense_view(&result, DT_F64, 2, (int64_t[]){1, 1}),
                dt_dense_view(row, DT_F64, 2, (int64_t[]){1, 2}),
                dt_dense_view(column, DT_F64, 2, (int64_t[]){2, 1}));
        double expected = fma(a[i], b[i], column[1]);
        check_same(DT_OP_MATMUL, i, result == 0 ? 0 : result, expected == 0 ? 0 : expected);
    }
}

static void each_direction_agrees(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof directions / sizeof *directions; i++) {
        dt_rules rules = {{[DT_RULE_ROUNDING] = (uint8_t)directions[i].rule}, DT_NO_DTYPE};
        fesetround(directions[i].mode);
        arithmetic(&rules);
        casts(&rules);
        dot_products(&rules);
    }
    fesetround(FE_TONEAREST);
}

/* Rounding the quotient down never takes it past a whole number that a double holds. */
static void floor_divide_is_the_floor_of_the_quotient(void **state) {
    (void)state;
    compute_doubles(DT_OP_FLOOR_DIVIDE, NULL);
    fesetround(FE_DOWNWARD);
    for (int i = 0; i < COUNT; i++) {
        if (fabs(a[i] / b[i]) < 0x1p53) {
            check_same(DT_OP_FLOOR_DIVIDE, i, results[i], floor(a[i] / b[i]));
        }
    }
    fesetround(FE_TONEAREST);
}

static void the_callers_mode_has_no_effect(void **state) {
    (void)state;
    static double expected[COUNT];
    for (dt_op op = DT_OP_ADD; op <= DT_OP_ROUND; op++) {
        compute_doubles(op, NULL);
        memcpy(expected, results, sizeof expected);
        fesetround(FE_UPWARD);
        compute_doubles(op, NULL);
        assert_int_equal(fegetround(), FE_UPWARD);
        fesetround(FE_TONEAREST);
        assert_memory_equal(results, expected, sizeof expected);
    }
}

static void run_briefly(dt_op op, double *out, int count) {
    dt_call call = dt_call_of(op);
    call.axis = 1;
    call.in[0] = dt_dense_view(a, DT_F64, 2, (int64_t[]){count / 2, 2});
    call.in[1] = dt_dense_view(b, DT_F64, 2, (int64_t[]){count / 2, 2});
    assert_int_equal(dt_prepare(&call, NULL, NULL), DT_OK);
    call.out[0].data = memset(out, 0, (size_t)count * sizeof *out);
    assert_int_equal(dt_compute(&call, NULL, NULL), DT_OK);
}

/* These alone use the processor's arithmetic. */
static void functions_and_rows_ignore_the_callers_mode(void **state) {
    (void)state;
    enum { FEW = 400 };
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        const dt_operation *row = dt_operation_of(op);
        if (dt_op_is_function(op) || (row->accuracy.kind == DT_ACCURACY_ROW && row->inputs == 1)) {
            double expected[FEW];
            run_briefly(op, expected, FEW);
            fesetround(FE_UPWARD);
#ifdef __SSE__
            _mm_setcsr(_mm_getcsr() | 0x8040); /* flush subnormal results and operands */
#endif
            run_briefly(op, results, FEW);
            assert_int_equal(fegetround(), FE_UPWARD);
            fesetenv(FE_DFL_ENV);
            assert_memory_equal(results, expected, sizeof expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_direction_agrees),
        cmocka_unit_test(floor_divide_is_the_floor_of_the_quotient),
        cmocka_unit_test(the_callers_mode_has_no_effect),
        cmocka_unit_test(functions_and_rows_ignore_the_callers_mode),
    };
    return cmocka_run_group_tests(tests, fill_operands, NULL);
}
