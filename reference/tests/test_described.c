/* Described formats in the library. The table is the process's, so the tests share it. */
#include "example.h"

#include <dtcheck/dtcheck.h>

enum { ROWS = 8, COLUMNS = 8, COUNT = ROWS * COLUMNS };

static dt_dtype twins[DT_DTYPE_END];

static dt_description description_of(const char *name, int exponent_bits, int mantissa_bits,
                                     int bias, int specials) {
    dt_description made = {.exponent_bits = exponent_bits,
                           .mantissa_bits = mantissa_bits,
                           .bias = bias,
                           .specials = specials,
                           .has_sign = true,
                           .has_zero = true};
    snprintf(made.name, sizeof made.name, "%s", name);
    return made;
}

static void assert_refused(dt_description description, const char *part) {
    dt_dtype dtype = DT_NO_DTYPE;
    dt_error error;
    assert_int_equal(dt_describe(&description, &dtype, &error), DT_ERROR_VALUE);
    assert_non_null(strstr(error.message, part));
    assert_int_equal(dtype, DT_NO_DTYPE);
}

static void refused_descriptions_take_no_id(void **state) {
    (void)state;
    assert_refused(description_of("half", 5, 10, 15, DT_IEEE), "built-in dtype f16");
    assert_refused(description_of("Mine", 5, 10, 15, DT_IEEE), "part of a case id");
    assert_refused(description_of("mine", 8, 24, 127, DT_IEEE), "33 bits");
    assert_refused(description_of("mine", INT32_MAX, INT32_MAX, 0, DT_IEEE), "past the limit");
    assert_refused(description_of("mine", 31, 0, INT32_MAX, DT_FINITE), "past the limit");
    assert_refused(description_of("mine", 4, 3, INT32_MIN, DT_FINITE), "past the limit");
    assert_refused(description_of("mine", 4, 3, 7, DT_EXPONENT_ONLY), "unknown specials");
    assert_refused(description_of("mine", 1, 0, 0, DT_NAN_ONLY), "too few codes");
    assert_int_equal(dt_next_dtype(DT_DTYPE_END - 1), DT_NO_DTYPE);
    assert_int_equal(dt_size(DT_FIRST_DESCRIBED), 0);
}

static void each_built_in_float_can_be_described(void **state) {
    (void)state;
    dt_dtype next = DT_FIRST_DESCRIBED;
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        const dt_format *row = dt_format_of(dtype);
        if (!(row->kind & DT_FLOATS) || row->bits > 32) {
            continue;
        }
        bool is_scale = row->kind == DT_KIND_SCALE;
        dt_description twin = description_of("", row->exponent_bits, row->mantissa_bits, row->bias,
                                             is_scale ? DT_NAN_ONLY : row->specials);
        twin.has_sign = twin.has_zero = !is_scale;
        snprintf(twin.name, sizeof twin.name, "my_%s", row->name);
        for (int time = 0; time < 2; time++) {
            assert_int_equal(dt_describe(&twin, &twins[dtype], NULL), DT_OK);
            assert_int_equal(twins[dtype], next);
        }
        assert_int_equal(dt_builtin_twin(next), dtype);
        assert_int_equal(dt_find_dtype(twin.name), next);
        assert_int_equal(dt_size(next++), row->size);
    }
    assert_refused(description_of("my_f16", 5, 10, 14, DT_IEEE), "already described");
}

static uint32_t random_word(void) {
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(state >> 32);
}

/* Every other element has few bits set, and so is near zero, a tie or a special value. */
static void fill_codes(const dt_view *view) {
    const dt_format *format = dt_format_of(view->dtype);
    for (int64_t i = 0; format->bits > 0 && i < dt_view_count(view); i++) {
        uint64_t code = (uint64_t)random_word() << 32 | random_word();
        code &= i % 2 ? code >> 7 & code >> 17 : code;
        code = (i % 4 == 3 ? ~code : code) & UINT64_MAX >> (64 - format->bits);
        memcpy(dt_view_at(view, view, i), &code, (size_t)format->size);
    }
}

/* Values have any bits, and the other inputs are such that the call is valid. */
static dt_view input_for(const dt_call *call, int input, dt_dtype values) {
    static uint64_t data[DT_MAX_INPUTS][COUNT];
    const int64_t shape[] = {ROWS, COLUMNS}, blocks[] = {ROWS, 1};
    const int role = dt_role_of(call->op, input), rank = dt_call_block_size(call) ? 2 : 0;
    dt_view view = dt_dense_view(memset(data[input], 0, sizeof *data), values, 2, shape);
    switch (role) {
    case DT_ROLE_SCALE:
        view = dt_dense_view(view.data, call->op == DT_OP_MX_DEQUANTIZE ? DT_F8E8M0 : DT_F32, rank,
                             blocks);
        for (int64_t i = 0; i < dt_view_count(&view); i++) {
            dt_parse_element(view.dtype, "0.3", dt_view_at(&view, &view, i), NULL);
        }
        return view;
    case DT_ROLE_ZERO_POINT:
        return dt_dense_view(view.data, DT_I32, rank, blocks);
    case DT_ROLE_EPSILON:
        return (dt_view){view.data, DT_F64, .flags = DT_HOST_SCALAR};
    case DT_ROLE_WEIGHT:
    case DT_ROLE_BIAS:
        view = dt_dense_view(view.data, values, 1, shape + 1);
        break;
    case DT_ROLE_CONDITION:
    case DT_ROLE_RANDOM_BITS:
        view.dtype = role == DT_ROLE_CONDITION ? DT_BOOL : DT_U32;
        break;
    default:
        view.rank = call->op == DT_OP_UNPACK ? 1 : 2;
        view.shape[0] =
            call->op == DT_OP_UNPACK ? call->count * dt_format_of(call->dtype)->bits / 8 : ROWS;
        view.strides[0] = call->op == DT_OP_UNPACK ? 1 : COLUMNS;
    }
    fill_codes(&view);
    return view;
}

static dt_call call_for(dt_op op, dt_dtype values, dt_dtype target) {
    const int form = dt_operation_of(op)->form;
    dt_call call = dt_call_of(op);
    call.dtype = target;
    call.block_size = op == DT_OP_QUANTIZE_BLOCKED || op == DT_OP_DEQUANTIZE_BLOCKED ? COLUMNS : 0;
    call.count = op == DT_OP_UNPACK ? COUNT : 0;
    call.bit_count = op == DT_OP_CAST_STOCHASTIC ? 32 : 0;
    if (form == DT_FORM_REDUCE || form == DT_FORM_ALONG_AXIS || dt_call_block_size(&call)) {
        call.axis = 1;
    }
    for (int input = 0; input < dt_operation_of(op)->inputs; input++) {
        call.in[input] = input_for(&call, input, values);
    }
    return call;
}

static dt_status compute_into(dt_call call, const dt_rules *rules, uint64_t out[2][COUNT]) {
    dt_status status = dt_prepare(&call, rules, NULL);
    call.out[0].data = out[0];
    call.out[1].data = out[1];
    return status == DT_OK ? dt_compute(&call, rules, NULL) : status;
}

static int compared_calls;

static void compare_under(const dt_call *call, dt_dtype dtype, dt_rule rule, int value) {
    dt_rules rules = {0};
    rules.value[rule] = (uint8_t)value;
    dt_call described = *call;
    described.dtype = call->dtype == dtype ? twins[dtype] : call->dtype;
    for (int i = 0; i < DT_MAX_INPUTS; i++) {
        bool is_data =
            i < dt_operation_of(call->op)->inputs && strchr("xwb", dt_role_of(call->op, i));
        described.in[i].dtype =
            is_data && call->in[i].dtype == dtype ? twins[dtype] : call->in[i].dtype;
    }
    uint64_t expected[2][COUNT] = {{0}}, actual[2][COUNT] = {{0}};
    dt_status status = compute_into(*call, &rules, expected);
    if (compute_into(described, &rules, actual) != status ||
        memcmp(expected, actual, sizeof actual) != 0) {
        fail_msg("%s from %s to %s differs for %s under %s=%s", dt_operation_of(call->op)->name,
                 dt_name(call->in[0].dtype), dt_name(call->dtype), dt_name(twins[dtype]),
                 dt_rule_of(rule)->name, dt_rule_of(rule)->values[value]);
    }
    assert_true(status == DT_OK || rule == DT_RULE_ACCUMULATOR);
    compared_calls++;
}

/* Promotion is left out: a described format mixes with no other dtype. */
static void compare_under_every_rule(const dt_call *call, dt_dtype dtype) {
    const uint64_t of_dtypes = DT_BY(ROUNDING) | DT_BY(CAST_VIA) | DT_BY(SUBNORMALS) |
                               DT_BY(F8_OVERFLOW) | DT_BY(E8M0_ROUNDING) | DT_BY(F4_ZERO) |
                               DT_BY(SCALAR_PRECISION);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        bool touches = (dt_operation_of(call->op)->rules | of_dtypes) >> rule & 1;
        for (int value = rule > 0; touches && value < dt_rule_of(rule)->value_count; value++) {
            compare_under(call, dtype, rule, value);
        }
    }
}

static void compare_operation(dt_op op, dt_dtype dtype) {
    static const dt_dtype others[] = {DT_U8, DT_I64, DT_BF16, DT_F32, DT_F64, DT_F4E2M1, DT_QINT8};
    const dt_operation *operation = dt_operation_of(op);
    if (operation->gives != DT_GIVES_REQUESTED && operation->form != DT_FORM_QPARAMS) {
        if (dt_op_takes(op, dtype)) {
            dt_call call = call_for(op, dtype, DT_NO_DTYPE);
            compare_under_every_rule(&call, dtype);
            if (operation->form == DT_FORM_ELEMENTWISE && operation->inputs == 2) {
                call.in[1] = (dt_view){&(double){-0.3}, DT_F64, .flags = DT_HOST_SCALAR};
                compare_under_every_rule(&call, dtype);
            }
        }
        return;
    }
    for (size_t i = 0; i <= 2 * sizeof others / sizeof *others; i++) {
        dt_dtype other = i ? others[(i - 1) / 2] : dtype;
        dt_dtype from = i % 2 ? dtype : other, to = i % 2 ? other : dtype;
        bool is_scaled_result = op == DT_OP_SCALED_MATMUL && to == dtype; /* always built in */
        if (dt_op_takes(op, from) && dt_op_takes_target(op, to) && !is_scaled_result) {
            dt_call call = call_for(op, from, to);
            compare_under_every_rule(&call, dtype);
        }
    }
}

static void a_twin_gives_the_same_results_under_every_rule(void **state) {
    (void)state;
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        const int form = dt_operation_of(op)->form;
        bool has_own_codes =
            dt_op_has_blocks(op) || form == DT_FORM_NVFP4 || form == DT_FORM_NVFP4_QUANTIZE;
        for (dt_dtype dtype = DT_NO_DTYPE + 1; !has_own_codes && dtype < DT_DTYPE_END; dtype++) {
            if (twins[dtype]) {
                compare_operation(op, dtype);
            }
        }
    }
    assert_true(compared_calls > 30000);
}

/* Both are of IEEE P3109: one has no mantissa bits, and the other no sign. */
static void formats_that_no_built_in_float_is_like(void **state) {
    (void)state;
    dt_description p1 = description_of("p1", 7, 0, 64, DT_P3109);
    dt_description p4u = description_of("p4u", 5, 3, 16, DT_P3109);
    p4u.has_sign = false;
    dt_dtype dtype;
    assert_int_equal(dt_describe(&p1, &dtype, NULL), DT_OK);
    assert_int_equal(dt_describe(&p4u, &dtype, NULL), DT_OK);
    assert_refused(description_of("more", 4, 3, 7, DT_IEEE), "limit of 16");

    check_example("cast f32:1;1.5;3;-0;nan;1e30;-inf -> p1:0x40;0x40;0x42;0x00;0x80;0x7f;0xff");
    check_example("cast p1:0x01;0x7e;0xff -> f64:0x3c00000000000000;0x43d0000000000000;-inf");
    check_example("cast f32:1;-0;-1;nan;1e30 -> p4u:0x80;0x00;0xff;0xff;0xfe");
    check_example("saturate_cast f32:-1;inf -> p4u:0x00;0xfd");
    check_example("subtract p4u:3;2 p4u:2;2 -> p4u:1;0");
    const dt_limits limits = dt_limits_of(dtype);
    assert_true(limits.lowest == 0 && limits.largest == 53248 && limits.has_inf);
    assert_false(dt_is_signed(dtype) || limits.has_negative_zero);
}

static void a_call_carries_its_descriptions(void **state) {
    (void)state;
    dt_call call = call_for(DT_OP_CAST, twins[DT_BF16], twins[DT_F6E2M3]);
    assert_int_equal(dt_attach_descriptions(&call, NULL), DT_OK);
    const dt_description *from = dt_call_description(&call, call.in[0].dtype);
    assert_string_equal(from->name, "my_bf16");
    assert_true(from->bits == 16 && from->size == 2 && call.in[0].reserved == 2);
    assert_int_equal(dt_call_description(&call, call.dtype)->bits, 6);
    assert_null(dt_call_description(&call, DT_F32));
    assert_int_equal(dt_adopt_descriptions(&call, NULL), DT_OK);
    call.descriptions[0].bias++;
    assert_int_equal(dt_adopt_descriptions(&call, NULL), DT_ERROR_VALUE);
    call.size = offsetof(dt_call, descriptions);
    assert_int_equal(dt_attach_descriptions(&call, NULL), DT_UNSUPPORTED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refused_descriptions_take_no_id),
        cmocka_unit_test(each_built_in_float_can_be_described),
        cmocka_unit_test(a_twin_gives_the_same_results_under_every_rule),
        cmocka_unit_test(formats_that_no_built_in_float_is_like),
        cmocka_unit_test(a_call_carries_its_descriptions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
