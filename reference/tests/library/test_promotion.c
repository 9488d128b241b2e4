/* The promotion profiles. test_live_promotion.py holds the frameworks' against running code. */
#include "fixture.h"

/* Measured from each system. They are symmetric, so a row stops at the diagonal, and the columns
 * are in the order of the rows. "-" is a refusal. MaidenX's bool with a float is its guide's. */
/* clang-format off */
static const char *const torch_table[] = {
    "bool:   bool",
    "i8:     i8   i8",
    "i16:    i16  i16  i16",
    "i32:    i32  i32  i32  i32",
    "i64:    i64  i64  i64  i64  i64",
    "u8:     u8   i16  i16  i32  i64  u8",
    "u16:    -    -    -    -    -    -    u16",
    "u32:    -    -    -    -    -    -    -    u32",
    "u64:    -    -    -    -    -    -    -    -    u64",
    "f16:    f16  f16  f16  f16  f16  f16  f16  f16  f16  f16",
    "bf16:   bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 f32  bf16",
    "f32:    f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32",
    "f64:    f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64",
    "c64:    c64  c64  c64  c64  c64  c64  -    -    -    c64  c64  c64  c128 c64",
    "c128:   c128 c128 c128 c128 c128 c128 -    -    -    c128 c128 c128 c128 c128 c128",
    NULL,
};

static const char *const jax_table[] = {
    "bool:   bool",
    "i8:     i8   i8",
    "i16:    i16  i16  i16",
    "i32:    i32  i32  i32  i32",
    "i64:    i64  i64  i64  i64  i64",
    "u8:     u8   i16  i16  i32  i64  u8",
    "u16:    u16  i32  i32  i32  i64  u16  u16",
    "u32:    u32  i64  i64  i64  i64  u32  u32  u32",
    "u64:    u64  f64  f64  f64  f64  u64  u64  u64  u64",
    "f16:    f16  f16  f16  f16  f16  f16  f16  f16  f16  f16",
    "bf16:   bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 f32  bf16",
    "f32:    f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32",
    "f64:    f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64",
    "c64:    c64  c64  c64  c64  c64  c64  c64  c64  c64  c64  c64  c64  c128 c64",
    "c128:   c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128",
    NULL,
};

static const char *const maidenx_table[] = {
    "bool:   u8",
    "i8:     i8   i8",
    "i16:    i16  i16  i16",
    "i32:    i32  i32  i32  i32",
    "i64:    i64  i64  i64  i64  i64",
    "u8:     u8   i8   i16  i32  i64  u8",
    "u16:    i32  i8   i16  i32  i64  i32  u16",
    "u32:    i64  i8   i16  i32  i64  i64  i64  u32",
    "u64:    i64  i8   i16  i32  i64  i64  i64  i64  u64",
    "f16:    f32  f16  f16  f16  f16  f16  f16  f16  f16  f16",
    "bf16:   f32  bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 f32  bf16",
    "f32:    f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32",
    "f64:    f32  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64",
    NULL,
};

static const char *const torsh_table[] = {
    "bool:   bool",
    "i8:     i8   i8",
    "i16:    i16  i16  i16",
    "i32:    i32  i32  i32  i32",
    "i64:    i64  i64  i64  i64  i64",
    "u8:     u8   i16  i16  u32  u64  u8",
    "u32:    u32  u32  u32  i64  u64  u32  u32",
    "u64:    u64  u64  u64  u64  f64  u64  u64  u64",
    "f16:    f32  f16  f16  f16  f16  f16  f16  f16  f16",
    "bf16:   f32  bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16",
    "f32:    f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32",
    "f64:    f32  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64",
    "c64:    c64  c64  c64  c64  c64  c64  c64  c64  c64  c64  c64  c128 c64",
    "c128:   c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128",
    "qint8:  qint8 f32  f32  f32  f32  f32  f32  f32  f16  bf16 f32  f64  c64  c128 qint8",
    "quint8: quint8 f32  f32  f32  f32  f32  f32  f32  f16  bf16 f32  f64  c64  c128 f32  quint8",
    NULL,
};

static const char *const volta_table[] = {
    "bool:   bool",
    "i32:    i32  i32",
    "i64:    i64  i64  i64",
    "u8:     u8   i32  i64  u8",
    "f16:    f32  f32  f32  f32  f16",
    "bf16:   f32  f32  f32  f32  f32  bf16",
    "f32:    f32  f32  f32  f32  f32  f32  f32",
    "f64:    f64  f64  f64  f64  f64  f64  f64  f64",
    NULL,
};

static const char *const mxnet_table[] = {
    "bool:   bool",
    "i8:     i8   i8",
    "i16:    i16  i16  i16",
    "i32:    i32  i32  i32  i32",
    "i64:    i64  i64  i64  i64  i64",
    "u8:     u8   i16  i16  i32  i64  u8",
    "u16:    u16  i32  i32  i32  i64  u16  u16",
    "u32:    u32  i64  i64  i64  i64  u32  u32  u32",
    "u64:    u64  -    -    -    -    u64  u64  u64  u64",
    "f16:    f16  f16  f16  f16  f16  f16  f16  f16  f16  f16",
    "bf16:   bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 f16  bf16",
    "f32:    f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32",
    "f64:    f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64",
    NULL,
};

/* clang-format on */

static dt_rules profile(const char *name) {
    int value = dt_find_rule_value(DT_RULE_PROMOTION, name);
    assert_true(value >= 0);
    return (dt_rules){.value[DT_RULE_PROMOTION] = (uint8_t)value};
}

static const char *worded(dt_status status, dt_dtype dtype) {
    const char *words[] = {dt_name(dtype), "?", "-", "shape", "range"};
    assert_true(status >= DT_OK && status <= DT_ERROR_VALUE);
    return words[status];
}

static const char *cell(const char *name, dt_dtype a, dt_dtype b) {
    dt_rules rules = profile(name);
    dt_dtype common = DT_NO_DTYPE;
    dt_status status = dt_promote(a, b, &rules, &common, &error);
    return worded(status, common);
}

static void check_table(const char *name, const char *const *rows) {
    dt_dtype order[DT_DTYPE_END];
    for (int row = 0; rows[row]; row++) {
        char line[100];
        snprintf(line, sizeof line, "%s", rows[row]);
        order[row] = dt_find_dtype(strtok(line, ":"));
        for (int column = 0; column <= row; column++) {
            const char *expected = strtok(NULL, " ");
            assert_string_equal(cell(name, order[row], order[column]), expected);
            assert_string_equal(cell(name, order[column], order[row]), expected);
        }
    }
}

TEST(tables_are_as_measured) {
    check_table("torch", torch_table);
    check_table("jax", jax_table);
    check_table("maidenx", maidenx_table);
    check_table("torsh", torsh_table);
    check_table("volta", volta_table);
    check_table("mxnet", mxnet_table);
}

TEST(the_reference_extends_numpy) {
    const int plain = DT_KIND_BOOL | DT_INTEGERS | DT_KIND_FLOAT | DT_KIND_COMPLEX;
    for (dt_dtype a = DT_BOOL; a < DT_DTYPE_END; a++) {
        for (dt_dtype b = DT_BOOL; b < DT_DTYPE_END; b++) {
            bool mixes = dt_is(a, plain) && dt_is(b, plain) && dt_dtype_bits(a) >= 8 &&
                         dt_dtype_bits(b) >= 8;
            const char *alone = a == b && !dt_is_quantized(a) ? dt_name(a) : "-";
            assert_string_equal(cell("reference", a, b), mixes ? cell("numpy", a, b) : alone);
        }
    }
}

/* "f32" is a tensor, "f32[]" a 0-d one, and "i64:3" a host scalar. */
static void read_operand(char *word, dt_view *view, double *value) {
    char *scalar = strchr(word, ':');
    *view = (dt_view){.data = value, .rank = strpbrk(word, "[:") ? 0 : 2};
    word[strcspn(word, "[:")] = '\0';
    view->dtype = dt_find_dtype(word);
    if (scalar) {
        view->flags = DT_HOST_SCALAR;
        OK(dt_parse_element(view->dtype, scalar + 1, value, &error));
    }
}

/* "OP OPERAND... = ANSWER", with the last two operands in either order. */
static void check_call(const dt_rules *rules, const char *text) {
    char line[100];
    double values[3][2];
    snprintf(line, sizeof line, "%s", text);
    dt_call call = dt_call_of(dt_find_op(strtok(line, " ")));
    int count = dt_operation_of(call.op)->inputs;
    for (int input = 0; input < count; input++) {
        read_operand(strtok(NULL, " "), &call.in[input], values[input]);
    }
    const char *expected = strtok(NULL, " =");
    for (int order = 0; order < (count > 1 ? 2 : 1); order++) {
        dt_dtype dtype = DT_NO_DTYPE;
        dt_status status = dt_result_dtype(&call, rules, &dtype, &error);
        if (strcmp(worded(status, dtype), expected) != 0) {
            fail_msg("%s, not %s", text, worded(status, dtype));
        }
        dt_view last = call.in[count - 1];
        call.in[count - 1] = call.in[count > 1 ? count - 2 : 0];
        call.in[count > 1 ? count - 2 : 0] = last;
    }
}

static void check_calls(dt_rules rules, const char *const *calls) {
    while (*calls) {
        check_call(&rules, *calls++);
    }
}

#define CALLS(rules, ...) check_calls(rules, (const char *const[]){__VA_ARGS__, NULL})

TEST(reference_calls) {
    dt_rules rules = profile("reference");
    CALLS(rules, "add bool bool = u8", "add bool i64:1 = u8", "negative bool = u8",
          "maximum bool bool = bool", "bitwise_and bool bool:true = bool", "max bool = bool",
          "bitwise_and bool i64:3 = u8", "where bool bool bool = bool", "add bool i8 = i8");
    CALLS(rules, "add u8 i64:255 = u8", "add u8 i64:256 = range", "add u8 i64:-1 = range",
          "add i8 i64:-128 = i8", "add i8 i64:-129 = range", "add i4 i64:8 = range",
          "add i64 u64:9223372036854775808 = range", "add u64 u64:18446744073709551615 = u64",
          "less u8 i64:-1 = bool", "add f16 i64:100000 = f16");
    CALLS(rules, "add bf16 f64:0.5 = bf16", "add f4e2m1 f64:1 = f4e2m1", "add i64 f64:1 = f32",
          "add i16 c128:0,1 = c64", "add i32 c128:0,1 = c128", "add f8e5m2 c128:0,1 = c64",
          "add f16 f64[] = f64", "where bool f64:1 i64:0 = f32", "add i64:1 i64:2 = i64");
    CALLS(rules, "divide i64 u64 = f64", "divide i64 i64 = f32", "sqrt i4 = f32", "mean u8 = f32",
          "sum bool = i64", "sum u4 = u64", "sum bf16 = bf16", "abs c128 = f64",
          "matmul u8 i8 = i32", "matmul i16 i8 = i16", "equal i64 u64 = bool",
          "logical_or f4e2m1 c64 = bool", "less i4 i8 = -", "add qint8 qint8 = -",
          "bitwise_or i8 u64 = -", "less c64 f32 = -", "floor bool = -");
    rules.default_float = DT_F64;
    rules.value[DT_RULE_INT_MATMUL] = DT_MATMUL_OPERAND;
    CALLS(rules, "divide i8 i8 = f64", "add bool f64:1 = f64", "matmul u8 i8 = i16");
}

TEST(framework_calls) {
    CALLS(profile("torch"), "add f16 f64[] = f16", "add i8 i64[] = i8", "add i8 f64[] = f64",
          "add u8 i64:300 = u8", "add f16 c128:0,1 = ?", "add i64 c128:0,1 = c64", "sum u8 = i64",
          "divide i64 i64 = f32", "subtract bool i8 = -", "matmul f16 f32 = -", "add i4 i4 = ?",
          "add f8e5m2 f32 = -", "add u16 u16 = ?", "multiply u16 u16 = u16");
    CALLS(profile("jax"), "add i8 f64:1 = f64", "add bf16 f64:1 = bf16", "add i64 f8e5m2 = f8e5m2",
          "add f32 f8e5m2 = -", "divide i32 i32 = f32", "divide i64 i8 = f64", "sum u8 = u64",
          "add i64 u64:9223372036854775808 = range", "add f16 f64[] = f64");
    CALLS(profile("numpy"), "add bf16 f64:1 = f32", "add f4e2m1 bf16 = f32");
    CALLS(profile("array_api"), "add f16 f16 = ?", "matmul i32 f32 = -");
}

TEST(system_calls) {
    CALLS(profile("maidenx"), "add bool i64:1 = u8", "add f64 f64:0.5 = f32", "add i8 f64:2 = i8",
          "add bool f64:2 = f32", "divide i64 i64 = f32", "divide bool i32 = i32",
          "divide f16 i64:2 = f16", "divide u64 i64:2 = f32", "negative u8 = i8", "sqrt i64 = f32",
          "less u32 i8 = bool", "matmul f32 f16 = f32", "add f32 c128:0,1 = ?", "sum i8 = ?");
    CALLS(profile("torsh"), "add u8 i32 = u32", "divide i32 i32 = i32", "add f16 f64:0.5 = f16",
          "add i8 f64:0.5 = ?", "add bool bool = ?", "add u16 u16 = ?");
    CALLS(profile("volta"), "add f16 u8 = f32", "less f32 f32 = f32", "add f32 f64:1 = ?",
          "divide i32 i32 = ?", "add i8 i8 = ?");
    CALLS(profile("mxnet"), "add i8 f64:1 = f64", "add bool i64:1 = i64", "add f16 f64:1 = f16",
          "divide i8 u64 = f32", "divide i64 f64:2 = f32", "add bool bool = bool",
          "subtract bool bool = -", "floor_divide i64 i64 = i64");
}

TEST(a_refusal_names_the_way_out) {
    dt_dtype common;
    dt_rules bad = {.value[DT_RULE_PROMOTION] = 99}, integer = {.default_float = DT_I8};
    FAILS(dt_promote(DT_F8E5M2, DT_F16, NULL, &common, &error), DT_ERROR_DTYPE, "cast to f32");
    FAILS(dt_promote(DT_I4, DT_U4, NULL, &common, &error), DT_ERROR_DTYPE, "cast to i16");
    FAILS(dt_promote(DT_F32, DT_QINT8, NULL, &common, &error), DT_ERROR_DTYPE, "dequantize");
    FAILS(dt_promote(DT_F32, 99, NULL, &common, &error), DT_ERROR_DTYPE, "99 is no dtype");
    FAILS(dt_promote(DT_F32, DT_F32, &bad, &common, &error), DT_ERROR_VALUE, "99");
    FAILS(dt_promote(DT_F32, DT_F32, &integer, &common, &error), DT_ERROR_DTYPE, "default float");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LISTED(tables_are_as_measured), LISTED(the_reference_extends_numpy),
        LISTED(reference_calls),        LISTED(framework_calls),
        LISTED(system_calls),           LISTED(a_refusal_names_the_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
