/* The profiles of NumPy, the Array API standard, PyTorch and JAX. */
#include "profile.h"

#define CORE_SET (DT_REAL_SET | DT_COMPLEX_SET)
#define EIGHT_BIT_FLOAT_SET                                                                        \
    (DT_BIT(F8E4M3FN) | DT_BIT(F8E5M2) | DT_BIT(F8E4M3FNUZ) | DT_BIT(F8E5M2FNUZ) | DT_BIT(F8E8M0))
/* Those that ml_dtypes and JAX have beyond PyTorch's. */
#define RARE_FLOAT_SET (DT_BIT(F8E3M4) | DT_BIT(F8E4M3) | DT_BIT(F8E4M3B11FNUZ) | DT_BIT(F4E2M1))

static bool is_small_float(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_SMALL_FLOAT | DT_KIND_SCALE);
}

static bool is_division(dt_op op) {
    return op == DT_OP_FLOOR_DIVIDE || op == DT_OP_REMAINDER;
}

/* NumPy with ml_dtypes 0.5, which adds loops for each of its floats alone. Mixed operands take such
 * a loop if they are deemed to cast to it safely, and otherwise one of NumPy's own. */

static bool from_ml_dtypes(dt_dtype dtype) {
    return dtype == DT_BF16 || is_small_float(dtype);
}

static bool casts_to_loop(dt_dtype from, dt_dtype loop) {
    if (!from_ml_dtypes(loop)) {
        return false;
    }
    if (!dt_is_inexact(from)) {
        return dt_size(from) == 1;
    }
    /* The small floats that have a sign, but for f8e5m2, all pass for each other. */
    return from == loop || (dt_is(from, DT_KIND_SMALL_FLOAT) && dt_is(loop, DT_KIND_SMALL_FLOAT) &&
                            from != DT_F8E5M2 && loop != DT_F8E5M2);
}

static dt_dtype numpy_tensors(dt_dtype a, dt_dtype b) {
    if (casts_to_loop(b, a)) {
        return a;
    }
    if (casts_to_loop(a, b)) {
        return b;
    }
    return dt_join_by_value(from_ml_dtypes(a) ? DT_F32 : a, from_ml_dtypes(b) ? DT_F32 : b);
}

static dt_dtype numpy_scalar(const dt_question *question, dt_dtype tensor, const dt_view *scalar) {
    if (from_ml_dtypes(tensor) && dt_is(scalar->dtype, DT_FLOATS)) {
        return DT_F32;
    }
    if (from_ml_dtypes(tensor) && scalar->dtype == DT_U64) {
        return DT_NO_OPINION;
    }
    dt_dtype common = dt_join_weak(tensor, scalar->dtype, DT_I64, DT_F64);
    bool any_value = question->op == DT_OP_DIVIDE ||
                     (question->gives == DT_GIVES_COMPARISON && tensor != DT_BOOL);
    return any_value ? common : dt_if_in_range(common, scalar);
}

static dt_dtype numpy_finish(const dt_question *question, dt_dtype common) {
    dt_op op = question->op;
    if (common == DT_BOOL && (op == DT_OP_SUBTRACT || op == DT_OP_NEGATIVE || op == DT_OP_SIGN)) {
        return DT_REFUSED;
    }
    if (common == DT_BOOL && (is_division(op) || op == DT_OP_POW)) {
        return DT_I8;
    }
    /* These two do not go through the loops that `a + b` does. */
    bool added = from_ml_dtypes(question->a->dtype) || from_ml_dtypes(question->b->dtype);
    if (added &&
        (op == DT_OP_MATMUL || (op == DT_OP_WHERE && question->a->dtype != question->b->dtype))) {
        return DT_NO_OPINION;
    }
    /* A function takes the narrowest float that holds its integers; a quotient or mean, f64. */
    bool is_function = op != DT_OP_DIVIDE && dt_operation_of(op)->form == DT_FORM_ELEMENTWISE;
    return dt_finish_by_class(question, common,
                              is_function ? dt_join_by_value(common, DT_F16) : DT_F64);
}

const dt_promotion_profile dt_numpy_promotion = {
    .dtypes = CORE_SET | EIGHT_BIT_FLOAT_SET | RARE_FLOAT_SET | DT_BIT(F6E2M3) | DT_BIT(F6E3M2),
    .tensors = numpy_tensors,
    .scalar = numpy_scalar,
    .finish = numpy_finish,
};

/* The Array API standard, with i64 as the default integer. What it leaves open is refused, as
 * array-api-strict refuses it. */

static dt_dtype array_api_tensors(dt_dtype a, dt_dtype b) {
    dt_dtype common = dt_join_by_value(a, b);
    bool floating = dt_is_inexact(a) && dt_is_inexact(b);
    bool one_level = dt_level(a) == dt_level(b) && dt_level(common) == dt_level(a);
    return floating || one_level ? common : DT_REFUSED;
}

static dt_dtype array_api_scalar(const dt_question *question, dt_dtype tensor,
                                 const dt_view *scalar) {
    (void)question;
    if ((tensor == DT_BOOL) != (scalar->dtype == DT_BOOL)) {
        return DT_REFUSED;
    }
    if (!dt_is_inexact(tensor) && dt_is_inexact(scalar->dtype)) {
        return DT_REFUSED;
    }
    return dt_if_in_range(dt_join_weak(tensor, scalar->dtype, tensor, tensor), scalar);
}

static bool array_api_takes(const dt_question *question, dt_dtype common) {
    switch (question->op) {
    case DT_OP_WHERE:
    case DT_OP_EQUAL:
    case DT_OP_NOT_EQUAL:
        return true;
    case DT_OP_ISNAN:
    case DT_OP_ISINF:
    case DT_OP_ISFINITE:
    case DT_OP_SIGNBIT:
        return common != DT_BOOL;
    default:
        break;
    }
    if (question->gives == DT_GIVES_TRUTH) {
        return question->a->dtype == DT_BOOL && question->b->dtype == DT_BOOL;
    }
    if (question->gives == DT_GIVES_FLOAT) {
        return dt_is_inexact(common);
    }
    return common != DT_BOOL || dt_operation_of(question->op)->takes == DT_TAKES_BITS;
}

static dt_dtype array_api_finish(const dt_question *question, dt_dtype common) {
    return array_api_takes(question, common) ? dt_finish_by_class(question, common, common)
                                             : DT_REFUSED;
}

const dt_promotion_profile dt_array_api_promotion = {
    .dtypes = CORE_SET & ~(DT_BIT(F16) | DT_BIT(BF16)),
    .tensors = array_api_tensors,
    .scalar = array_api_scalar,
    .finish = array_api_finish,
};

/* PyTorch ranks its operands: tensors, then 0-d tensors, then host scalars. One of a lower rank
 * counts only if it is of a higher level. */

static bool is_wide_unsigned(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_UNSIGNED) && dt_size(dtype) > 1;
}

static dt_dtype torch_tensors(dt_dtype a, dt_dtype b) {
    if (a == b) {
        return a;
    }
    if (is_small_float(a) || is_small_float(b)) {
        return DT_REFUSED;
    }
    bool has_float = dt_is(a, DT_FLOATS) || dt_is(b, DT_FLOATS);
    if ((is_wide_unsigned(a) || is_wide_unsigned(b)) && !has_float) {
        return DT_REFUSED;
    }
    return dt_join_by_level(a, b);
}

static dt_dtype torch_zero_d(dt_dtype tensor, dt_dtype zero_d) {
    if (dt_level(zero_d) <= dt_level(tensor)) {
        return tensor;
    }
    if (!dt_is(zero_d, DT_KIND_COMPLEX)) {
        return torch_tensors(tensor, zero_d);
    }
    if (tensor == DT_F16) {
        return DT_NO_OPINION; /* complex32, which dtcheck lacks */
    }
    return dt_is_inexact(tensor) ? torch_tensors(tensor, DT_C64) : zero_d;
}

static dt_dtype torch_scalar(const dt_question *question, dt_dtype tensor, const dt_view *scalar) {
    dt_dtype real = question->default_float;
    if (dt_is(scalar->dtype, DT_KIND_COMPLEX)) {
        return torch_zero_d(tensor, dt_join_by_value(real, DT_C64));
    }
    return torch_zero_d(tensor, dt_is_inexact(scalar->dtype) ? real : scalar->dtype);
}

static dt_dtype torch_finish(const dt_question *question, dt_dtype common) {
    dt_op op = question->op;
    dt_dtype a = question->a->dtype, b = question->b->dtype;
    if (((op == DT_OP_SUBTRACT || op == DT_OP_NEGATIVE) && (a == DT_BOOL || b == DT_BOOL)) ||
        (op == DT_OP_MATMUL && a != b) || (op == DT_OP_MEAN && !dt_is_inexact(common))) {
        return DT_REFUSED;
    }
    if (question->gives == DT_GIVES_SUM && !dt_is_inexact(common)) {
        return DT_I64;
    }
    /* It names a dtype for these, and then has no kernel to run. */
    if ((op == DT_OP_ADD && is_wide_unsigned(common)) ||
        ((op == DT_OP_ADD || op == DT_OP_DIVIDE || op == DT_OP_SUM) && is_small_float(common))) {
        return DT_NO_OPINION;
    }
    return dt_finish_by_class(question, common, question->default_float);
}

const dt_promotion_profile dt_torch_promotion = {
    .dtypes = CORE_SET | EIGHT_BIT_FLOAT_SET,
    .tensors = torch_tensors,
    .zero_d = torch_zero_d,
    .scalar = torch_scalar,
    .finish = torch_finish,
    .promotes_logic = true,
};

/* JAX, with 64-bit dtypes enabled. */

static dt_dtype jax_tensors(dt_dtype a, dt_dtype b) {
    bool small = is_small_float(a) || is_small_float(b);
    if (small && a != b && dt_is_inexact(a) && dt_is_inexact(b)) {
        return DT_REFUSED;
    }
    return dt_join_by_level(a, b);
}

static dt_dtype jax_scalar(const dt_question *question, dt_dtype tensor, const dt_view *scalar) {
    (void)question;
    if (scalar->dtype == DT_U64) {
        return DT_OUT_OF_RANGE;
    }
    if (is_small_float(tensor) && dt_is(scalar->dtype, DT_KIND_COMPLEX)) {
        return DT_REFUSED;
    }
    return dt_join_weak(tensor, scalar->dtype, DT_I64, DT_F64);
}

static dt_dtype jax_finish(const dt_question *question, dt_dtype common) {
    dt_op op = question->op;
    if (common == DT_BOOL && (op == DT_OP_SUBTRACT || op == DT_OP_NEGATIVE || op == DT_OP_SIGN)) {
        return DT_REFUSED;
    }
    if (common == DT_BOOL && (is_division(op) || op == DT_OP_POW)) {
        return DT_I32;
    }
    return dt_finish_by_class(question, common, dt_size(common) == 8 ? DT_F64 : DT_F32);
}

const dt_promotion_profile dt_jax_promotion = {
    .dtypes = CORE_SET | EIGHT_BIT_FLOAT_SET | RARE_FLOAT_SET,
    .tensors = jax_tensors,
    .scalar = jax_scalar,
    .finish = jax_finish,
    .promotes_logic = true,
};
