/* Every operation on every dtype and mix of dtypes, in several layouts, against the reference.
 * It needs libc alone, so that it can be cross-built and run under an emulator.
 *
 *   cpu_agreement [OPERATION...]      DTCHECK_CPU_ISA picks the instruction set */
#include "sample_block_products.h"
#include "sample_blocks.h"
#include "sample_product.h"
#include "short_calls.h"

#include <dtcheck/compute.h>
#include <dtcheck/text.h>

#include <math.h>

#define EACH_DTYPE(dtype) for (dt_dtype dtype = DT_NO_DTYPE + 1; (dtype) < DT_DTYPE_END; (dtype)++)

static int agreed, disagreed;

static void check(sample_call *sample) {
    *(agrees(sample) ? &agreed : &disagreed) += 1;
}

/* Takes each layout in turn. Seven is prime to the counts of the loops that call it. */
static layout next_layout(void) {
    static int turn;
    return (layout)(turn++ % 7 % LAYOUTS);
}

static void check_casts(dt_op op, dt_dtype from) {
    EACH_DTYPE(to) {
        sample_call t = begin_sample(op, DENSE);
        t.call.dtype = to;
        add_input(&t, from, HARD_VALUES, SHAPE(dt_size(from) == 1 ? 1531 : 4201));
        check(&t);
        t = begin_sample(op, next_layout());
        t.call.dtype = to;
        add_input(&t, from, HARD_VALUES, SHAPE(3, 5, 19));
        check(&t);
    }
}

static void check_stochastic_casts(dt_dtype from) {
    static const int bit_counts[] = {1, 7, 13, 16, 17, 24, 32};
    EACH_DTYPE(to) {
        for (size_t i = 0; dt_op_takes_target(DT_OP_CAST_STOCHASTIC, to) &&
                           i < sizeof bit_counts / sizeof *bit_counts;
             i++) {
            sample_call t = begin_sample(DT_OP_CAST_STOCHASTIC, next_layout());
            t.call.dtype = to;
            t.call.bit_count = bit_counts[i];
            add_input(&t, from, HARD_VALUES, SHAPE(3, 5, 67));
            const dt_view *random = add_input(&t, DT_U32, HARD_VALUES, SHAPE(3, 5, 67));
            for (int64_t at = 0; at < dt_view_count(random); at++) {
                *(uint32_t *)dt_view_at(random, random, at) >>= 32 - bit_counts[i];
            }
            check(&t);
        }
    }
}

static filling filling_for(dt_op op, dt_dtype a, dt_dtype b) {
    bool complex = dt_is(a, DT_KIND_COMPLEX) || dt_is(b, DT_KIND_COMPLEX);
    bool bounded = dt_operation_of(op)->accuracy.roundoffs > 0;
    return complex && bounded ? SMALL_INTEGERS : HARD_VALUES;
}

static sample_call begin_elementwise(dt_op op, layout layout) {
    sample_call t = begin_sample(op, layout);
    if (dt_role_of(op, 0) == DT_ROLE_CONDITION) {
        add_input(&t, DT_BOOL, SMALL_INTEGERS, SHAPE(3, 1));
    }
    return t;
}

/* A third value, where the operation has one, is a single element of the first one's dtype. */
static void check_pair(sample_call *sample) {
    if (sample->inputs < dt_operation_of(sample->call.op)->inputs) {
        add_input(sample, sample->call.in[0].dtype, HARD_VALUES, 0, NULL);
    }
    check(sample);
}

static void check_scalars(dt_op op, dt_dtype dtype) {
    static const dt_dtype scalars[] = {DT_BOOL, DT_I64, DT_I64, DT_U64, DT_F64, DT_C128};
    for (int i = 0; i < 12; i++) {
        sample_call t = begin_elementwise(op, next_layout());
        dt_dtype scalar = scalars[i / 2];
        filling values = filling_for(op, dtype, scalar);
        /* Only a call that is not short reaches the kernels by a scalar. */
        int64_t length = i / 2 == 1 || scalar == DT_F64 ? CPU_FEW_ELEMENTS + 3 : 23;
        for (int side = 0; side < 2; side++) {
            if (side == i % 2) {
                add_input(&t, scalar, i / 2 == 1 ? SMALL_INTEGERS : values, 0, NULL)->flags =
                    DT_HOST_SCALAR;
            } else {
                add_input(&t, dtype, values, SHAPE(length));
            }
        }
        check_pair(&t);
    }
    bool is_scalar = dtype == DT_BOOL || dtype == DT_I64 || dtype == DT_F64 || dtype == DT_C128;
    for (int i = 0; is_scalar && i < 6; i++) {
        sample_call t = begin_elementwise(op, DENSE);
        add_input(&t, dtype, SMALL_INTEGERS, 0, NULL)->flags = DT_HOST_SCALAR;
        add_input(&t, scalars[i], SMALL_INTEGERS, 0, NULL)->flags = DT_HOST_SCALAR;
        check_pair(&t);
    }
}

/* Every pair of finite values. Among random bits, few granules would be free of inf and NaN. */
static void check_finite_pairs(dt_op op, dt_dtype dtype) {
    sample_call t = begin_sample(op, DENSE);
    uint8_t *a = add_input(&t, dtype, ZEROS, SHAPE(256, 1))->data;
    uint8_t *b = add_input(&t, dtype, ZEROS, SHAPE(256))->data;
    for (int code = 0; code < 1 << dt_format_of(dtype)->bits; code++) {
        uint8_t element = code;
        a[code] = b[code] = isfinite(dt_to_double(dtype, &element)) ? element : 0;
    }
    check_pair(&t);
}

static void check_elementwise(dt_op op, dt_dtype dtype) {
    int operands = dt_operation_of(op)->inputs - (dt_role_of(op, 0) == DT_ROLE_CONDITION);
    sample_call t = begin_elementwise(op, DENSE);
    for (int operand = 0; operand < operands; operand++) {
        add_input(&t, dtype, filling_for(op, dtype, dtype), SHAPE(3, 701));
    }
    check_pair(&t);
    if (operands == 1) {
        return;
    }
    t = begin_elementwise(op, DENSE);
    add_input(&t, dtype, SMALL_INTEGERS, SHAPE(3, 128));
    add_input(&t, dtype, dt_is(dtype, DT_KIND_COMPLEX) ? SMALL_INTEGERS : SCALES, SHAPE(3, 128));
    check_pair(&t);
    EACH_DTYPE(other) {
        t = begin_elementwise(op, next_layout());
        add_input(&t, dtype, filling_for(op, dtype, other), SHAPE(3, 23));
        add_input(&t, other, filling_for(op, dtype, other), SHAPE(23));
        check_pair(&t);
    }
    t = begin_elementwise(op, next_layout());
    add_input(&t, dtype, filling_for(op, dtype, dtype), SHAPE(3, 1));
    add_input(&t, dtype, filling_for(op, dtype, dtype), SHAPE(3, 300));
    check_pair(&t);
    t = begin_elementwise(op, DENSE);
    add_input(&t, dtype, filling_for(op, dtype, dtype), SHAPE(3, 259));
    add_input(&t, dtype, filling_for(op, dtype, dtype), SHAPE(3, 1));
    check_pair(&t);
    check_scalars(op, dtype);
    if ((op <= DT_OP_REMAINDER || op == DT_OP_NEXTAFTER) && dt_is(dtype, DT_KIND_SMALL_FLOAT)) {
        check_finite_pairs(op, dtype);
    }
}

/* test_rows.c has the larger shapes of the operations from argmax on. */
static void check_reductions(dt_op op, dt_dtype dtype) {
    static const int64_t shapes[][3] = {{2, 67, 37}, {1, 3, 300}, {4, 0, 20}, {1100, 1, 2}};
    static const int64_t small[][3] = {{2, 17, 5}, {1, 3, 130}, {4, 0, 20}, {70, 1, 2}};
    const dt_operation *operation = dt_operation_of(op);
    bool exact = operation->accuracy.kind == DT_ACCURACY_EXACT ||
                 (operation->gives == DT_GIVES_SUM && dt_is(dtype, DT_TAKES_BITS));
    for (int i = 0; i < 16; i++) {
        sample_call t = begin_sample(op, next_layout());
        t.call.axis = i % 4 == 3 && operation->form == DT_FORM_REDUCE ? DT_NO_AXIS : i % 4 % 3;
        add_input(&t, dtype, exact && i % 3 ? HARD_VALUES : SMALL_INTEGERS, 3,
                  (op < DT_OP_ARGMAX ? shapes : small)[i / 4]);
        add_norm_inputs(&t);
        check(&t);
    }
}

static void check_product(dt_dtype a, dt_dtype b, int64_t batch, int64_t m, int64_t k, int64_t n) {
    sample_call t = begin_sample(DT_OP_MATMUL, next_layout());
    bool wraps =
        dt_is(a, DT_INTEGERS) && dt_is(b, DT_INTEGERS) && (a == b || (a != DT_U64 && b != DT_U64));
    add_input(&t, a, wraps ? HARD_VALUES : SMALL_INTEGERS, SHAPE(batch, 1, m, k));
    add_input(&t, b, wraps ? HARD_VALUES : SMALL_INTEGERS, SHAPE(batch, k, n));
    check(&t);
}

static void check_matmul(dt_dtype dtype) {
    EACH_DTYPE(other) {
        check_product(dtype, other, 2, 3, 5, 4);
        bool bytes = dt_is(dtype, DT_INTEGERS) && dt_is(other, DT_INTEGERS) &&
                     dt_size(dtype) + dt_size(other) == 2;
        if (bytes) { /* panels */
            check_product(dtype, other, 1, 16, 123, 67);
        }
        if (other == dtype || bytes) {
            check_product(dtype, other, 1, 5, 261, 67);
            check_product(dtype, other, 1, 515, 3, 3);
            check_product(dtype, other, 1, 2, 5, 515);
            check_product(dtype, other, 1, 2, 0, 3);
        }
    }
}

/* Every operation that has scales, over each axis and none. */
static void check_scaled(dt_op op, dt_dtype dtype, dt_dtype codes, int32_t axis, layout layout) {
    /* Of the scale and of the result. Seven pairs, so that each meets every axis in time. */
    static const dt_dtype pairs[][2] = {
        {DT_F32, DT_NO_DTYPE}, {DT_F16, DT_NO_DTYPE}, {DT_F32, DT_F16}, {DT_BF16, DT_NO_DTYPE},
        {DT_F32, DT_BF16},     {DT_F16, DT_F32},      {DT_BF16, DT_F16}};
    static int turn;
    int form = dt_operation_of(op)->form;
    bool affine = form == DT_FORM_QUANTIZE || form == DT_FORM_DEQUANTIZE;
    int64_t shape[] = {3, 37, 64}, scales[] = {3, 37, 64};
    sample_call t = begin_sample(op, layout);
    t.call.dtype = dt_op_has_codes(op, dtype) ? DT_NO_DTYPE : codes;
    t.call.axis = axis;
    t.call.block_size = op == DT_OP_QUANTIZE_BLOCKED || op == DT_OP_DEQUANTIZE_BLOCKED ? 5 : 0;
    int64_t block = affine                  ? t.call.block_size
                    : form == DT_FORM_NVFP4 ? DT_NVFP4_BLOCK
                                            : DT_MX_BLOCK;
    if (block > 0 && axis == DT_NO_AXIS) {
        return;
    }
    int rank = block > 0 ? 3 : axis != DT_NO_AXIS;
    if (block > 0) {
        scales[axis] = (shape[axis] + block - 1) / block;
    } else if (rank == 1) {
        scales[0] = shape[axis];
    }
    add_input(&t, dtype, form == DT_FORM_MX_QUANTIZE && axis == 1 ? SCALES : HARD_VALUES, 3, shape);
    if (affine) {
        const dt_dtype *pair = pairs[turn++ % 7];
        t.call.dtype = form == DT_FORM_DEQUANTIZE ? pair[1] : codes;
        add_input(&t, pair[0], SCALES, rank, scales);
        bool has_sign = dt_is(dt_format_of(codes)->part, DT_KIND_SIGNED);
        add_input(&t, DT_I32,
                  dt_is(codes, DT_FLOATS) || dt_format_of(codes)->bits < 4 ? ZEROS
                  : has_sign                                               ? SMALL_INTEGERS
                                                                           : SMALL_NATURALS,
                  rank, scales);
    } else if (form != DT_FORM_MX_QUANTIZE) {
        add_input(&t, form == DT_FORM_NVFP4 ? DT_F8E4M3FN : DT_F8E8M0, HARD_VALUES, rank, scales);
    }
    if (form == DT_FORM_NVFP4) {
        add_input(&t, DT_F32, SCALES, 0, NULL);
    }
    check(&t);
}

static void check_codes(dt_op op, dt_dtype dtype, dt_dtype codes) {
    int form = dt_operation_of(op)->form;
    for (int i = 0; i < 8; i++) {
        sample_call t = begin_sample(op, i < 4 ? DENSE : next_layout());
        t.call.dtype = form == DT_FORM_PACK ? DT_NO_DTYPE : codes;
        if (form == DT_FORM_QPARAMS) {
            t.call.symmetric = i % 2;
            add_input(&t, dtype, (filling)(i % (ZEROS + 1)), SHAPE(3, 5));
        } else if (form == DT_FORM_PACK) {
            add_input(&t, dtype, HARD_VALUES, SHAPE(i, 1001));
        } else if (form == DT_FORM_UNPACK) {
            t.call.count = 1001 * i;
            add_input(&t, dtype, HARD_VALUES,
                      SHAPE((t.call.count * dt_format_of(codes)->bits + 7) / 8));
        } else {
            check_scaled(op, dtype, codes, i % 4 == 3 ? DT_NO_AXIS : i % 4, t.layout);
            continue;
        }
        check(&t);
    }
}

static void check_dtype(dt_op op, dt_dtype dtype) {
    switch (dt_operation_of(op)->form) {
    case DT_FORM_STOCHASTIC:
        check_stochastic_casts(dtype);
        break;
    case DT_FORM_CAST:
        check_casts(op, dtype);
        break;
    case DT_FORM_ELEMENTWISE:
        check_elementwise(op, dtype);
        break;
    case DT_FORM_REDUCE:
    case DT_FORM_ALONG_AXIS:
    case DT_FORM_NORM:
        check_reductions(op, dtype);
        break;
    case DT_FORM_BLOCK_ENCODE:
    case DT_FORM_BLOCK_DECODE:
    case DT_FORM_NVFP4_QUANTIZE:
        check_blocks(op, dtype, check);
        break;
    case DT_FORM_BLOCK_MATMUL:
        check_block_products(dtype, check);
        break;
    case DT_FORM_MATMUL:
        check_matmul(dtype);
        if (dt_op_takes(DT_OP_SCALED_MATMUL, dtype)) {
            check_narrow_products(op, dtype, check);
        }
        break;
    case DT_FORM_SCALED_MATMUL:
        check_narrow_products(op, dtype, check);
        break;
    default:
        EACH_DTYPE(codes) {
            if (dt_op_has_codes(op, codes) && (codes == dtype || !dt_op_has_codes(op, dtype))) {
                check_codes(op, dtype, codes);
            }
        }
    }
}

static bool check_operation(dt_op op) {
    agreed = disagreed = 0;
    EACH_DTYPE(dtype) {
        if (dt_op_takes(op, dtype)) {
            check_dtype(op, dtype);
        }
    }
    return agreed > 0 && disagreed == 0;
}

int main(int argc, char **argv) {
    dt_error error;
    dt_status status = backend()->open((const char *[]){NULL}, &error);
    if (status != DT_OK) {
        fprintf(stderr, "%s\n", error.message);
        return status == DT_ERROR_DEVICE ? SKIPPED : 2;
    }
    int operations = argc > 1 ? argc - 1 : DT_OP_END - 1, passed = 0, calls = 0;
    for (int i = 1; i <= operations; i++) {
        passed += check_operation(argc > 1 ? dt_find_op(argv[i]) : i);
        calls += agreed + disagreed;
    }
    printf("%d calls of %d operations on %s\n", calls, operations, backend()->device());
    printf("%d passed, %d failed\n", passed, operations - passed);
    return passed < operations;
}
