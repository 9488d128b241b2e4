/* What a promotion profile is made of, and the rules that several of them share. */
#ifndef DTCHECK_PROMOTION_PROFILE_H
#define DTCHECK_PROMOTION_PROFILE_H

#include <dtcheck/promotion.h>

/* What a profile answers in place of a dtype. */
enum { DT_REFUSED = DT_NO_DTYPE, DT_NO_OPINION = -1, DT_OUT_OF_RANGE = -2 };

/* A set of dtypes is a mask of these. */
#define DT_BIT(id) (UINT64_C(1) << DT_##id)
#define DT_SIGNED_SET (DT_BIT(I8) | DT_BIT(I16) | DT_BIT(I32) | DT_BIT(I64))
#define DT_UNSIGNED_SET (DT_BIT(U8) | DT_BIT(U16) | DT_BIT(U32) | DT_BIT(U64))
#define DT_FLOAT_SET (DT_BIT(F16) | DT_BIT(BF16) | DT_BIT(F32) | DT_BIT(F64))
#define DT_COMPLEX_SET (DT_BIT(C64) | DT_BIT(C128))
#define DT_REAL_SET (DT_BIT(BOOL) | DT_SIGNED_SET | DT_UNSIGNED_SET | DT_FLOAT_SET)

static inline bool dt_in_set(dt_dtype dtype, uint64_t set) {
    return dtype > DT_NO_DTYPE && dtype < DT_DTYPE_END && (set >> dtype & 1);
}

/* An operation and the operands that take part in promotion. A unary one has `b` equal to `a`.
 * Of more than two values, `a` stands for all but one, which have been joined. */
typedef struct dt_question {
    dt_op op;
    int gives;
    const dt_view *a;
    const dt_view *b;
    dt_dtype default_float;
} dt_question;

/* A result dtype is found in two steps: one of the first three functions gives the operands'
 * common dtype, and `finish` gives what the operation makes of it. */
typedef struct dt_promotion_profile {
    uint64_t dtypes;
    dt_dtype (*tensors)(dt_dtype a, dt_dtype b);
    /* NULL where a 0-d tensor is like any other. */
    dt_dtype (*zero_d)(dt_dtype tensor, dt_dtype zero_d);
    /* NULL where the system has no host scalars. */
    dt_dtype (*scalar)(const dt_question *question, dt_dtype tensor, const dt_view *scalar);
    dt_dtype (*finish)(const dt_question *question, dt_dtype common);
    /* `divide` takes integers that have no common dtype, since its result is a float. */
    bool divides_any_integers;
    /* Logical operations need a common dtype too. */
    bool promotes_logic;
} dt_promotion_profile;

extern const dt_promotion_profile dt_reference_promotion, dt_numpy_promotion,
    dt_array_api_promotion, dt_torch_promotion, dt_jax_promotion, dt_maidenx_promotion,
    dt_torsh_promotion, dt_volta_promotion, dt_mxnet_promotion;

/* The ladder that weak operands climb. */
enum { DT_LEVEL_BOOL, DT_LEVEL_INTEGER, DT_LEVEL_FLOAT, DT_LEVEL_COMPLEX };
int dt_level(dt_dtype dtype);

static inline bool dt_is_inexact(dt_dtype dtype) {
    return dt_level(dtype) >= DT_LEVEL_FLOAT;
}

/* The dtype of this kind and width; DT_REFUSED if there is none. */
dt_dtype dt_sized(int kind, int bits);

/* NumPy 2's table: the narrowest dtype that holds both, with f64 where no dtype does. bf16 goes as
 * f16 does. */
dt_dtype dt_join_by_value(dt_dtype a, dt_dtype b);

/* The same, but a float or complex dtype absorbs integers of any width. */
dt_dtype dt_join_by_level(dt_dtype a, dt_dtype b);

/* What a weak operand gives: the tensor's dtype, unless the scalar is of a higher level. Then it is
 * `integer`, `real`, or a complex dtype for the tensor's floats, or else for `real`. */
dt_dtype dt_join_weak(dt_dtype tensor, dt_dtype scalar, dt_dtype integer, dt_dtype real);

/* `common`, or DT_OUT_OF_RANGE if it is an integer dtype that does not hold the scalar. */
dt_dtype dt_if_in_range(dt_dtype common, const dt_view *scalar);

/* What the operation's DT_GIVES class makes of the common dtype, with bool left as it is. */
dt_dtype dt_finish_by_class(const dt_question *question, dt_dtype common, dt_dtype real);

#endif
