/* The operation table. Header-only, like the dtype table. */
#ifndef DTCHECK_OP_H
#define DTCHECK_OP_H

#include <dtcheck/dtype.h>

/* An operation's form fixes its operands and their shapes.
 *
 *   form            inputs                          outputs           parameters
 *   CAST            x                               y                 dtype
 *   ELEMENTWISE     1 to 3, broadcast together      y
 *   REDUCE          x                               y, less the axis  axis
 *   MATMUL          a [..., m, k], b [..., k, n]    y [..., m, n]
 *   QUANTIZE        x, scale, zero point            codes             dtype, axis, block_size
 *   DEQUANTIZE      codes, scale, zero point        y                 dtype, axis, block_size
 *   QPARAMS         x                               scale, zero point dtype, symmetric
 *   MX_QUANTIZE     x                               elements, scales  dtype, axis
 *   MX_DEQUANTIZE   elements, scales                y                 axis
 *   NVFP4           elements, scales, tensor scale  y                 axis
 *   PACK            x, of a sub-byte dtype          bytes (1-d u8)
 *   UNPACK          bytes (1-d u8)                  y (1-d)           dtype, count
 *   SCALED_MATMUL   a [m, k], b [k, n], two scales  y [m, n]          dtype
 *   ALONG_AXIS      x                               y, shaped as x    axis
 *   NORM            x, weight, [bias,] epsilon      y, shaped as x
 *   NVFP4_QUANTIZE  x, tensor scale                 elements, scales  dtype, axis
 *   BLOCK_ENCODE    x [..., n]                      bytes [..., b]    block_format
 *   BLOCK_DECODE    bytes [..., b]                  y [..., n]        block_format
 *   BLOCK_MATMUL    bytes [m, b], x [k, n]          y [m, n]          block_format
 *   STOCHASTIC      x, random bits                  y                 dtype, bit_count
 *
 * The bytes of a block format are u8, in rows of whole blocks; block.h has the formats. A row of
 * BLOCK_MATMUL decodes to k weights. Random bits are u32, shaped as x, and below 2^bit_count.
 *
 * ALONG_AXIS needs an axis. A NORM works along the last axis. Its weight and bias are 1-d, of that
 * length and of the dtype of x, and its epsilon is an f64 host scalar.
 *
 * A scale of SCALED_MATMUL is 0-d, or 2-d with extents that divide those of its operand. A scale of
 * QUANTIZE or DEQUANTIZE is f32, f16 or bf16, and a zero point i32. Both are 0-d per tensor and 1-d
 * per axis. Per block they, like MX and NVFP4 scales, have the shape of x with the axis cut to its
 * number of blocks. DEQUANTIZE gives the call's `dtype`, or without one the scale's. */
enum {
    DT_FORM_CAST = 1,
    DT_FORM_ELEMENTWISE,
    DT_FORM_REDUCE,
    DT_FORM_MATMUL,
    DT_FORM_QUANTIZE,
    DT_FORM_DEQUANTIZE,
    DT_FORM_QPARAMS,
    DT_FORM_MX_QUANTIZE,
    DT_FORM_MX_DEQUANTIZE,
    DT_FORM_NVFP4,
    DT_FORM_PACK,
    DT_FORM_UNPACK,
    DT_FORM_SCALED_MATMUL,
    DT_FORM_ALONG_AXIS,
    DT_FORM_NORM,
    DT_FORM_NVFP4_QUANTIZE,
    DT_FORM_BLOCK_ENCODE,
    DT_FORM_BLOCK_DECODE,
    DT_FORM_BLOCK_MATMUL,
    DT_FORM_STOCHASTIC
};

/* Where the dtype of the first output comes from. */
enum {
    DT_GIVES_REQUESTED = 1, /* the call's `dtype` */
    DT_GIVES_COMMON,        /* the operands' common dtype */
    DT_GIVES_ARITHMETIC,    /* the same, with bool counted as a number */
    DT_GIVES_MAGNITUDE,     /* the same, and the part dtype of a complex one */
    DT_GIVES_FLOAT,         /* the common dtype, or a float for bool and integers */
    DT_GIVES_COMPARISON,    /* bool, from operands brought to their common dtype */
    DT_GIVES_TRUTH,         /* bool, from each operand as it stands */
    DT_GIVES_SUM,           /* 64 bits for bool and integers */
    DT_GIVES_PRODUCT,       /* the common dtype, or i32 for 8-bit integers */
    DT_GIVES_F32,           /* but see DEQUANTIZE above */
    DT_GIVES_BYTES,
    DT_GIVES_INDEX /* i64 */
};

/* The kinds of dtype that operations take. */
enum {
    DT_TAKES_ALL = DT_UNQUANTIZED,
    DT_TAKES_REALS = DT_REALS,
    DT_TAKES_NUMBERS = DT_INTEGERS | DT_FLOATS,
    DT_TAKES_BITS = DT_KIND_BOOL | DT_INTEGERS,
    DT_TAKES_INTEGERS = DT_INTEGERS,
    DT_TAKES_SUMMABLE = DT_UNQUANTIZED & ~DT_KIND_SCALE,
    DT_TAKES_ORDERED = DT_REALS & ~DT_KIND_SCALE,
    DT_TAKES_FACTORS = DT_TAKES_SUMMABLE & ~DT_KIND_BOOL,
    DT_TAKES_WIDE_FLOATS = DT_KIND_FLOAT,
    DT_TAKES_CODES = DT_KIND_QUANTIZED | DT_INTEGERS | DT_KIND_SMALL_FLOAT,
    DT_TAKES_NARROW = DT_INTEGERS | DT_KIND_FLOAT | DT_KIND_SMALL_FLOAT,
    DT_TAKES_FLOATS = DT_KIND_FLOAT | DT_KIND_SMALL_FLOAT,
    /* The last two have the kinds of NARROW and WIDE_FLOATS, but no limit on the size. */
    DT_TAKES_ANY_SIZE = 1 << 30,
    DT_TAKES_QUANTITIES = DT_TAKES_NARROW | DT_TAKES_ANY_SIZE,
    DT_TAKES_ROW_FLOATS = DT_TAKES_WIDE_FLOATS | DT_TAKES_ANY_SIZE
};

/* What an input is to its operation. A row has one letter for each input. */
enum {
    DT_ROLE_VALUE = 'x', /* data; the values of a call are promoted together */
    DT_ROLE_CONDITION = 'c',
    DT_ROLE_SCALE = 's', /* one for the tensor, for each index of the axis, or for each block */
    DT_ROLE_ZERO_POINT = 'z',
    DT_ROLE_TENSOR_SCALE = 't',
    DT_ROLE_WEIGHT = 'w',
    DT_ROLE_BIAS = 'b',
    DT_ROLE_EPSILON = 'e',
    DT_ROLE_BLOCKS = 'q', /* the bytes of a block format */
    DT_ROLE_RANDOM_BITS = 'r'
};

/* How accurate a real float result must be. */
enum {
    DT_ACCURACY_EXACT = 1, /* pinned, and the operation does not round */
    DT_ACCURACY_ROUNDED,   /* pinned: the exact result, rounded as the specification says */
    DT_ACCURACY_ULPS,      /* within `ulps` in f32 and f64, and within 1 ulp in narrower floats */
    DT_ACCURACY_QUOTIENT,  /* pinned below 2^21 (2^50 in f64), and within `ulps` from there */
    DT_ACCURACY_SUM,       /* pinned if exact in every order, else within the forward error bound */
    DT_ACCURACY_MEAN,      /* the same, over the count of terms */
    DT_ACCURACY_SIGN,      /* as EXACT, and the sign of a NaN is pinned too */
    DT_ACCURACY_FORMULA,   /* within the error of the usual formula in f32 (f64), plus an ulp */
    DT_ACCURACY_PRODUCT,   /* as SUM, for a product of the terms */
    DT_ACCURACY_ROW,       /* within the error of the two-pass form in f32 (f64), plus an ulp */
    DT_ACCURACY_ENCODER,   /* a rule's result, or valid codes within a plain encoder's error */
    DT_ACCURACY_COUNT      /* a neighbour; how many random values round away is pinned */
};

/* The points on which libraries differ; rules.h has their values. Only ever appended. */
typedef int32_t dt_rule;
enum {
    DT_RULE_ROUNDING,
    DT_RULE_CAST_VIA,
    DT_RULE_SUBNORMALS,
    DT_RULE_F8_OVERFLOW,
    DT_RULE_E8M0_ROUNDING,
    DT_RULE_INVALID_TO_INT,
    DT_RULE_INT_OVERFLOW,
    DT_RULE_INT_DIVISION,
    DT_RULE_WIDE_SHIFT,
    DT_RULE_ZERO_SIGN,
    DT_RULE_DIVISION,
    DT_RULE_QUANTIZE,
    DT_RULE_MX_SCALE,
    DT_RULE_SCALAR_PRECISION,
    DT_RULE_INT_MATMUL,
    DT_RULE_ACCUMULATE,
    DT_RULE_PROMOTION,
    DT_RULE_MIXED_OPERANDS,
    DT_RULE_MATMUL_RESULT,
    DT_RULE_MATMUL_OPERANDS,
    DT_RULE_ACCUMULATOR,
    DT_RULE_FMA,
    DT_RULE_TRUNC_QUOTIENT,
    DT_RULE_ARG_NAN,
    DT_RULE_QUANTIZE_PRECISION,
    DT_RULE_DEQUANTIZE_PRECISION,
    DT_RULE_QPARAMS_DIVISOR,
    DT_RULE_QPARAMS_ZERO,
    DT_RULE_NVFP4_ORDER,
    DT_RULE_NVFP4_SCALE,
    DT_RULE_F4_ZERO,
    DT_RULE_E8M0_TOP,
    DT_RULE_Q8_0_ENCODER,
    DT_RULE_BLOCK_FMA,
    DT_RULE_MXFP4_SCALE,
    DT_RULE_MXFP4_TIES,
    DT_RULE_NF4_ENCODER,
    DT_RULE_BLOCK_ACTIVATIONS,
    DT_RULE_STOCHASTIC,
    DT_RULE_END
};
#define DT_BY(rule) (UINT64_C(1) << DT_RULE_##rule)

/* A row's position is its id: rows are only ever appended. Its rules are those that touch the
 * operation itself; those that come with a dtype or a scalar, such as `rounding`, are implied. */
/* clang-format off */
#define DT_OP_TABLE(X, Y) \
/*    id                   name                 form          in out takes        gives         roles  accuracy ulps, roundoffs, rules */ \
    X(CAST,                cast,                CAST,          1, 1, ALL,         REQUESTED)  Y("x",   ROUNDED,   0, 0, DT_BY(INVALID_TO_INT)) \
    X(SATURATE_CAST,       saturate_cast,       CAST,          1, 1, ALL,         REQUESTED)  Y("x",   ROUNDED,   0, 0, 0) \
    X(ADD,                 add,                 ELEMENTWISE,   2, 1, ALL,         ARITHMETIC) Y("xx",  ROUNDED,   0, 0, 0) \
    X(SUBTRACT,            subtract,            ELEMENTWISE,   2, 1, ALL,         ARITHMETIC) Y("xx",  ROUNDED,   0, 0, 0) \
    X(MULTIPLY,            multiply,            ELEMENTWISE,   2, 1, ALL,         ARITHMETIC) Y("xx",  ROUNDED,   0, 8, 0) \
    X(DIVIDE,              divide,              ELEMENTWISE,   2, 1, ALL,         FLOAT)      Y("xx",  ROUNDED,   0, 8, DT_BY(DIVISION)) \
    X(FLOOR_DIVIDE,        floor_divide,        ELEMENTWISE,   2, 1, REALS,       ARITHMETIC) Y("xx",  QUOTIENT,  2, 0, DT_BY(INT_DIVISION)) \
    X(REMAINDER,           remainder,           ELEMENTWISE,   2, 1, REALS,       ARITHMETIC) Y("xx",  ROUNDED,   0, 0, DT_BY(INT_DIVISION) | DT_BY(ZERO_SIGN)) \
    X(POW,                 pow,                 ELEMENTWISE,   2, 1, REALS,       ARITHMETIC) Y("xx",  ULPS,     16, 0, 0) \
    X(MINIMUM,             minimum,             ELEMENTWISE,   2, 1, REALS,       COMMON)     Y("xx",  EXACT,     0, 0, DT_BY(ZERO_SIGN)) \
    X(MAXIMUM,             maximum,             ELEMENTWISE,   2, 1, REALS,       COMMON)     Y("xx",  EXACT,     0, 0, DT_BY(ZERO_SIGN)) \
    X(SQRT,                sqrt,                ELEMENTWISE,   1, 1, REALS,       FLOAT)      Y("x",   ROUNDED,   0, 0, 0) \
    X(NEGATIVE,            negative,            ELEMENTWISE,   1, 1, ALL,         ARITHMETIC) Y("x",   EXACT,     0, 0, 0) \
    X(ABS,                 abs,                 ELEMENTWISE,   1, 1, ALL,         MAGNITUDE)  Y("x",   EXACT,     0, 8, 0) \
    X(SIGN,                sign,                ELEMENTWISE,   1, 1, REALS,       ARITHMETIC) Y("x",   EXACT,     0, 0, DT_BY(ZERO_SIGN)) \
    X(FLOOR,               floor,               ELEMENTWISE,   1, 1, NUMBERS,     COMMON)     Y("x",   EXACT,     0, 0, 0) \
    X(CEIL,                ceil,                ELEMENTWISE,   1, 1, NUMBERS,     COMMON)     Y("x",   EXACT,     0, 0, 0) \
    X(TRUNC,               trunc,               ELEMENTWISE,   1, 1, NUMBERS,     COMMON)     Y("x",   EXACT,     0, 0, 0) \
    X(ROUND,               round,               ELEMENTWISE,   1, 1, NUMBERS,     COMMON)     Y("x",   EXACT,     0, 0, 0) \
    X(ISNAN,               isnan,               ELEMENTWISE,   1, 1, ALL,         TRUTH)      Y("x",   EXACT,     0, 0, 0) \
    X(ISINF,               isinf,               ELEMENTWISE,   1, 1, ALL,         TRUTH)      Y("x",   EXACT,     0, 0, 0) \
    X(WHERE,               where,               ELEMENTWISE,   3, 1, ALL,         COMMON)     Y("cxx", EXACT,     0, 0, 0) \
    X(EQUAL,               equal,               ELEMENTWISE,   2, 1, ALL,         COMPARISON) Y("xx",  EXACT,     0, 0, 0) \
    X(NOT_EQUAL,           not_equal,           ELEMENTWISE,   2, 1, ALL,         COMPARISON) Y("xx",  EXACT,     0, 0, 0) \
    X(LESS,                less,                ELEMENTWISE,   2, 1, REALS,       COMPARISON) Y("xx",  EXACT,     0, 0, 0) \
    X(LESS_EQUAL,          less_equal,          ELEMENTWISE,   2, 1, REALS,       COMPARISON) Y("xx",  EXACT,     0, 0, 0) \
    X(GREATER,             greater,             ELEMENTWISE,   2, 1, REALS,       COMPARISON) Y("xx",  EXACT,     0, 0, 0) \
    X(GREATER_EQUAL,       greater_equal,       ELEMENTWISE,   2, 1, REALS,       COMPARISON) Y("xx",  EXACT,     0, 0, 0) \
    X(LOGICAL_AND,         logical_and,         ELEMENTWISE,   2, 1, ALL,         TRUTH)      Y("xx",  EXACT,     0, 0, 0) \
    X(LOGICAL_OR,          logical_or,          ELEMENTWISE,   2, 1, ALL,         TRUTH)      Y("xx",  EXACT,     0, 0, 0) \
    X(LOGICAL_XOR,         logical_xor,         ELEMENTWISE,   2, 1, ALL,         TRUTH)      Y("xx",  EXACT,     0, 0, 0) \
    X(LOGICAL_NOT,         logical_not,         ELEMENTWISE,   1, 1, ALL,         TRUTH)      Y("x",   EXACT,     0, 0, 0) \
    X(BITWISE_AND,         bitwise_and,         ELEMENTWISE,   2, 1, BITS,        COMMON)     Y("xx",  EXACT,     0, 0, 0) \
    X(BITWISE_OR,          bitwise_or,          ELEMENTWISE,   2, 1, BITS,        COMMON)     Y("xx",  EXACT,     0, 0, 0) \
    X(BITWISE_XOR,         bitwise_xor,         ELEMENTWISE,   2, 1, BITS,        COMMON)     Y("xx",  EXACT,     0, 0, 0) \
    X(BITWISE_INVERT,      bitwise_invert,      ELEMENTWISE,   1, 1, BITS,        COMMON)     Y("x",   EXACT,     0, 0, 0) \
    X(BITWISE_LEFT_SHIFT,  bitwise_left_shift,  ELEMENTWISE,   2, 1, INTEGERS,    COMMON)     Y("xx",  EXACT,     0, 0, DT_BY(WIDE_SHIFT)) \
    X(BITWISE_RIGHT_SHIFT, bitwise_right_shift, ELEMENTWISE,   2, 1, INTEGERS,    COMMON)     Y("xx",  EXACT,     0, 0, DT_BY(WIDE_SHIFT)) \
    X(SUM,                 sum,                 REDUCE,        1, 1, SUMMABLE,    SUM)        Y("x",   SUM,       0, 0, DT_BY(ACCUMULATE) | DT_BY(ACCUMULATOR) | DT_BY(ZERO_SIGN)) \
    X(MEAN,                mean,                REDUCE,        1, 1, SUMMABLE,    FLOAT)      Y("x",   MEAN,      0, 0, DT_BY(ACCUMULATE) | DT_BY(ACCUMULATOR) | DT_BY(ZERO_SIGN)) \
    X(MAX,                 max,                 REDUCE,        1, 1, ORDERED,     COMMON)     Y("x",   EXACT,     0, 0, DT_BY(ZERO_SIGN)) \
    X(MIN,                 min,                 REDUCE,        1, 1, ORDERED,     COMMON)     Y("x",   EXACT,     0, 0, DT_BY(ZERO_SIGN)) \
    X(MATMUL,              matmul,              MATMUL,        2, 1, FACTORS,     PRODUCT)    Y("xx",  SUM,       0, 0, DT_BY(ACCUMULATE) | DT_BY(ACCUMULATOR) | DT_BY(ZERO_SIGN) | DT_BY(INT_MATMUL) | DT_BY(MATMUL_RESULT) | DT_BY(MATMUL_OPERANDS)) \
    X(QUANTIZE,            quantize,            QUANTIZE,      3, 1, WIDE_FLOATS, REQUESTED)  Y("xsz", ROUNDED,   0, 0, DT_BY(QUANTIZE) | DT_BY(QUANTIZE_PRECISION)) \
    X(DEQUANTIZE,          dequantize,          DEQUANTIZE,    3, 1, CODES,       F32)        Y("xsz", ROUNDED,   0, 0, DT_BY(DEQUANTIZE_PRECISION)) \
    X(QUANTIZE_BLOCKED,    quantize_blocked,    QUANTIZE,      3, 1, WIDE_FLOATS, REQUESTED)  Y("xsz", ROUNDED,   0, 0, DT_BY(QUANTIZE) | DT_BY(QUANTIZE_PRECISION)) \
    X(DEQUANTIZE_BLOCKED,  dequantize_blocked,  DEQUANTIZE,    3, 1, CODES,       F32)        Y("xsz", ROUNDED,   0, 0, DT_BY(DEQUANTIZE_PRECISION)) \
    X(CHOOSE_QPARAMS,      choose_qparams,      QPARAMS,       1, 2, WIDE_FLOATS, F32)        Y("x",   ROUNDED,   0, 0, DT_BY(QPARAMS_DIVISOR) | DT_BY(QPARAMS_ZERO)) \
    X(MX_QUANTIZE,         mx_quantize,         MX_QUANTIZE,   1, 2, WIDE_FLOATS, REQUESTED)  Y("x",   ROUNDED,   0, 0, DT_BY(MX_SCALE)) \
    X(MX_DEQUANTIZE,       mx_dequantize,       MX_DEQUANTIZE, 2, 1, CODES,       F32)        Y("xs",  ROUNDED,   0, 0, DT_BY(E8M0_TOP)) \
    X(NVFP4_DEQUANTIZE,    nvfp4_dequantize,    NVFP4,         3, 1, CODES,       F32)        Y("xst", ROUNDED,   0, 0, DT_BY(NVFP4_ORDER) | DT_BY(NVFP4_SCALE)) \
    X(PACK,                pack,                PACK,          1, 1, CODES,       BYTES)      Y("x",   EXACT,     0, 0, 0) \
    X(UNPACK,              unpack,              UNPACK,        1, 1, INTEGERS,    REQUESTED)  Y("x",   EXACT,     0, 0, 0) \
    X(SCALED_MATMUL,       scaled_matmul,       SCALED_MATMUL, 4, 1, NARROW,      REQUESTED)  Y("xxss", SUM,      0, 0, DT_BY(ACCUMULATE) | DT_BY(ACCUMULATOR) | DT_BY(ZERO_SIGN) | DT_BY(MATMUL_OPERANDS)) \
    X(SQUARE,              square,              ELEMENTWISE,   1, 1, QUANTITIES,  COMMON)     Y("x",   ROUNDED,   0, 0, 0) \
    X(RECIPROCAL,          reciprocal,          ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ROUNDED,   0, 0, 0) \
    X(FMA,                 fma,                 ELEMENTWISE,   3, 1, FLOATS,      COMMON)     Y("xxx", ROUNDED,   0, 0, DT_BY(FMA)) \
    X(COPYSIGN,            copysign,            ELEMENTWISE,   2, 1, FLOATS,      COMMON)     Y("xx",  SIGN,      0, 0, 0) \
    X(SIGNBIT,             signbit,             ELEMENTWISE,   1, 1, FLOATS,      TRUTH)      Y("x",   EXACT,     0, 0, 0) \
    X(ISFINITE,            isfinite,            ELEMENTWISE,   1, 1, ALL,         TRUTH)      Y("x",   EXACT,     0, 0, 0) \
    X(NEXTAFTER,           nextafter,           ELEMENTWISE,   2, 1, FLOATS,      COMMON)     Y("xx",  EXACT,     0, 0, 0) \
    X(RELU,                relu,                ELEMENTWISE,   1, 1, QUANTITIES,  COMMON)     Y("x",   EXACT,     0, 0, DT_BY(ZERO_SIGN)) \
    X(CLIP,                clip,                ELEMENTWISE,   3, 1, QUANTITIES,  COMMON)     Y("xxx", EXACT,     0, 0, DT_BY(ZERO_SIGN)) \
    X(TRUNC_DIVIDE,        trunc_divide,        ELEMENTWISE,   2, 1, QUANTITIES,  COMMON)     Y("xx",  ROUNDED,   0, 0, DT_BY(INT_DIVISION) | DT_BY(TRUNC_QUOTIENT)) \
    X(FMOD,                fmod,                ELEMENTWISE,   2, 1, QUANTITIES,  COMMON)     Y("xx",  EXACT,     0, 0, DT_BY(INT_DIVISION)) \
    X(EXP,                 exp,                 ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(EXP2,                exp2,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(EXPM1,               expm1,               ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      3, 0, 0) \
    X(LOG,                 log,                 ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(LOG2,                log2,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(LOG10,               log10,               ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(LOG1P,               log1p,               ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      2, 0, 0) \
    X(RSQRT,               rsqrt,               ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,    2.5, 0, 0) \
    X(SIN,                 sin,                 ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(COS,                 cos,                 ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(TAN,                 tan,                 ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      6, 0, 0) \
    X(ASIN,                asin,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(ACOS,                acos,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(ATAN,                atan,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      5, 0, 0) \
    X(SINH,                sinh,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(COSH,                cosh,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(TANH,                tanh,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      5, 0, 0) \
    X(ASINH,               asinh,               ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      4, 0, 0) \
    X(ACOSH,               acosh,               ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,    4.5, 0, 0) \
    X(ATANH,               atanh,               ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,      5, 0, 0) \
    X(ERF,                 erf,                 ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   ULPS,     16, 0, 0) \
    X(ATAN2,               atan2,               ELEMENTWISE,   2, 1, FLOATS,      COMMON)     Y("xx",  ULPS,      6, 0, 0) \
    X(HYPOT,               hypot,               ELEMENTWISE,   2, 1, FLOATS,      COMMON)     Y("xx",  ULPS,      4, 0, 0) \
    X(SIGMOID,             sigmoid,             ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   FORMULA,   0, 0, 0) \
    X(SILU,                silu,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   FORMULA,   0, 0, 0) \
    X(GELU,                gelu,                ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   FORMULA,   0, 0, 0) \
    X(GELU_TANH,           gelu_tanh,           ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   FORMULA,   0, 0, 0) \
    X(SOFTPLUS,            softplus,            ELEMENTWISE,   1, 1, FLOATS,      COMMON)     Y("x",   FORMULA,   0, 0, 0) \
    X(LOGADDEXP,           logaddexp,           ELEMENTWISE,   2, 1, FLOATS,      COMMON)     Y("xx",  FORMULA,   0, 0, 0) \
    X(ARGMAX,              argmax,              REDUCE,        1, 1, ORDERED,     INDEX)      Y("x",   EXACT,     0, 0, DT_BY(ARG_NAN)) \
    X(ARGMIN,              argmin,              REDUCE,        1, 1, ORDERED,     INDEX)      Y("x",   EXACT,     0, 0, DT_BY(ARG_NAN)) \
    X(CUMULATIVE_SUM,      cumulative_sum,      ALONG_AXIS,    1, 1, SUMMABLE,    SUM)        Y("x",   SUM,       0, 0, DT_BY(ACCUMULATE) | DT_BY(ZERO_SIGN)) \
    X(PROD,                prod,                REDUCE,        1, 1, ORDERED,     SUM)        Y("x",   PRODUCT,   0, 0, DT_BY(ACCUMULATE)) \
    X(SOFTMAX,             softmax,             ALONG_AXIS,    1, 1, ROW_FLOATS,  COMMON)     Y("x",   ROW,       0, 0, 0) \
    X(LOG_SOFTMAX,         log_softmax,         ALONG_AXIS,    1, 1, ROW_FLOATS,  COMMON)     Y("x",   ROW,       0, 0, 0) \
    X(LOGSUMEXP,           logsumexp,           REDUCE,        1, 1, ROW_FLOATS,  COMMON)     Y("x",   ROW,       0, 0, 0) \
    X(VAR,                 var,                 REDUCE,        1, 1, ROW_FLOATS,  COMMON)     Y("x",   ROW,       0, 0, 0) \
    X(RMS_NORM,            rms_norm,            NORM,          3, 1, ROW_FLOATS,  COMMON)     Y("xwe", ROW,       0, 0, 0) \
    X(LAYER_NORM,          layer_norm,          NORM,          4, 1, ROW_FLOATS,  COMMON)     Y("xwbe",ROW,       0, 0, 0) \
    X(NVFP4_QUANTIZE,      nvfp4_quantize,      NVFP4_QUANTIZE,2, 2, WIDE_FLOATS, REQUESTED)  Y("xt",  ENCODER,   0, 0, 0) \
    X(BLOCK_QUANTIZE,      block_quantize,      BLOCK_ENCODE,  1, 1, WIDE_FLOATS, BYTES)      Y("x",   ENCODER,   0, 0, 0) \
    X(BLOCK_DEQUANTIZE,    block_dequantize,    BLOCK_DECODE,  1, 1, CODES,       F32)        Y("q",   ROUNDED,   0, 0, 0) \
    X(BLOCK_MATMUL,        block_matmul,        BLOCK_MATMUL,  2, 1, WIDE_FLOATS, F32)        Y("qx",  SUM,       0, 0, DT_BY(BLOCK_ACTIVATIONS) | DT_BY(ZERO_SIGN)) \
    X(CAST_STOCHASTIC,     cast_stochastic,     STOCHASTIC,    2, 1, WIDE_FLOATS, REQUESTED)  Y("xr",  COUNT,     0, 0, DT_BY(STOCHASTIC))
/* clang-format on */

/* The first seven columns alone. */
#define DT_OP_SKIP(...)
#define DT_OPS(X) DT_OP_TABLE(X, DT_OP_SKIP)

/* DT_OP_CAST (1), DT_OP_SATURATE_CAST (2), ... Ids run from DT_NO_OP + 1 to DT_OP_END - 1. */
typedef int32_t dt_op;
#define DT_OP_ID(id, ...) DT_OP_##id,
enum { DT_NO_OP, DT_OPS(DT_OP_ID) DT_OP_END };
#undef DT_OP_ID

enum { DT_MX_BLOCK = 32, DT_NVFP4_BLOCK = 16 };

typedef struct dt_accuracy {
    int kind;
    double ulps;
    double roundoffs; /* of the modulus, for complex operands; 0 where each part is pinned */
} dt_accuracy;

typedef struct dt_operation {
    const char *name;
    int form;
    int inputs;
    int outputs;
    int takes;
    int gives;
    const char *roles;
    dt_accuracy accuracy;
    uint64_t rules; /* bit N for rule N */
} dt_operation;

/* Only within dtcheck's judge: the row of the function that a user has it check, which no plugin
 * ever gets. */
#ifdef DT_LINKS_JUDGE
enum { DT_OP_OWN = 65536 };
extern dt_operation dt_own_operation;
#endif

/* The row of an operation, in static storage. An unknown id gives a row whose form is 0. */
static inline const dt_operation *dt_operation_of(dt_op op) {
    /* clang-format off */
#define DT_OP_ROW(id, name, form, inputs, outputs, takes, gives)                                   \
    {#name, DT_FORM_##form, inputs, outputs, DT_TAKES_##takes, DT_GIVES_##gives,
#define DT_OP_REST(roles, accuracy, ulps, roundoffs, rules)                                        \
    roles, {DT_ACCURACY_##accuracy, ulps, roundoffs}, rules},
    static const dt_operation rows[] = {{"none", 0, 0, 0, 0, 0, "", {0, 0, 0}, 0},
                                        DT_OP_TABLE(DT_OP_ROW, DT_OP_REST)};
#undef DT_OP_ROW
#undef DT_OP_REST
    /* clang-format on */
#ifdef DT_LINKS_JUDGE
    if (op == DT_OP_OWN) {
        return &dt_own_operation;
    }
#endif
    return &rows[op > DT_NO_OP && op < DT_OP_END ? op : DT_NO_OP];
}

/* The role of an input; 0 past the operation's last. */
static inline int dt_role_of(dt_op op, int input) {
    const dt_operation *operation = dt_operation_of(op);
    return (unsigned)input < (unsigned)operation->inputs ? operation->roles[input] : 0;
}

/* The first input that has the role; -1 if none has. Values stand side by side. */
static inline int dt_input_with_role(dt_op op, int role) {
    const char *roles = dt_operation_of(op)->roles;
    for (int input = 0; roles[input]; input++) {
        if (roles[input] == role) {
            return input;
        }
    }
    return -1;
}

/* How many inputs are values. The first is dt_input_with_role(op, DT_ROLE_VALUE). */
static inline int dt_value_count(dt_op op) {
    int count = 0;
    for (const char *role = dt_operation_of(op)->roles; *role; role++) {
        count += *role == DT_ROLE_VALUE;
    }
    return count;
}

/* Whether each output element depends on the matching input elements alone. */
static inline bool dt_op_is_pointwise(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_CAST || form == DT_FORM_ELEMENTWISE;
}

/* Whether it is an elementwise function whose every result has a bound, such as `exp` or `gelu`. */
static inline bool dt_op_is_function(dt_op op) {
    int kind = dt_operation_of(op)->accuracy.kind;
    return kind == DT_ACCURACY_ULPS || kind == DT_ACCURACY_FORMULA;
}

/* Whether it works on the rows of its first input: a reduction, a scan, a softmax or a norm. */
static inline bool dt_op_has_rows(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_REDUCE || form == DT_FORM_ALONG_AXIS || form == DT_FORM_NORM;
}

/* Whether it is `matmul` or `scaled_matmul`. */
static inline bool dt_op_is_product(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_MATMUL || form == DT_FORM_SCALED_MATMUL;
}

/* Whether its call has a `block_format`. */
static inline bool dt_op_has_blocks(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_BLOCK_ENCODE || form == DT_FORM_BLOCK_DECODE ||
           form == DT_FORM_BLOCK_MATMUL;
}

/* Whether `dtype` can be the codes that an operation reads or writes: the elements of a
 * quantized, block-scaled or packed tensor. */
static inline bool dt_op_has_codes(dt_op op, dt_dtype dtype) {
    const dt_format *format = dt_format_of(dtype);
    bool integer = format->kind == DT_KIND_QUANTIZED ||
                   (dt_is(dtype, DT_INTEGERS) && (format->bits < 8 || format->bits == 16));
    bool small = format->kind == DT_KIND_SMALL_FLOAT;
    bool described = small && dt_is_described(dtype);
    switch (dt_operation_of(op)->form) {
    case DT_FORM_QUANTIZE:
    case DT_FORM_DEQUANTIZE:
        return integer || described || (small && format->bits != 6);
    case DT_FORM_QPARAMS:
        return integer || described || (small && format->bits == 8);
    case DT_FORM_MX_QUANTIZE:
    case DT_FORM_MX_DEQUANTIZE:
        return dtype == DT_I8 || dtype == DT_F8E4M3FN || dtype == DT_F8E5M2 || described ||
               (small && format->bits < 8);
    case DT_FORM_NVFP4:
    case DT_FORM_NVFP4_QUANTIZE:
        return dtype == DT_F4E2M1;
    case DT_FORM_BLOCK_DECODE:
        return dtype == DT_U8;
    case DT_FORM_PACK:
    case DT_FORM_UNPACK:
        return format->bits > 0 && format->bits < 8;
    default:
        return false;
    }
}

/* Whether an operation takes data of `dtype`: whether a value operand may have it. */
static inline bool dt_op_takes(dt_op op, dt_dtype dtype) {
    const dt_operation *operation = dt_operation_of(op);
    switch (operation->takes) {
    case DT_TAKES_CODES:
        return dt_op_has_codes(op, dtype);
    case DT_TAKES_WIDE_FLOATS:
        return dt_is(dtype, DT_KIND_FLOAT) && dt_size(dtype) <= 4;
    case DT_TAKES_NARROW:
        return dt_is(dtype, DT_TAKES_NARROW) &&
               dt_size(dtype) <= (dt_is(dtype, DT_INTEGERS) ? 1 : 2);
    default:
        return op == DT_OP_UNPACK ? dtype == DT_U8 : dt_is(dtype, operation->takes);
    }
}

/* Whether a scale of the operation may have `dtype`. */
static inline bool dt_op_takes_scale(dt_op op, dt_dtype dtype) {
    switch (dt_operation_of(op)->form) {
    case DT_FORM_QUANTIZE:
    case DT_FORM_DEQUANTIZE:
        return dtype == DT_F32 || dtype == DT_F16 || dtype == DT_BF16;
    case DT_FORM_MX_DEQUANTIZE:
        return dtype == DT_F8E8M0;
    case DT_FORM_NVFP4:
        return dtype == DT_F8E4M3FN;
    case DT_FORM_SCALED_MATMUL:
        return dtype == DT_F32 || dtype == DT_F16 || dtype == DT_BF16 || dtype == DT_F8E8M0 ||
               dtype == DT_F8E4M3FN;
    default:
        return dtype == DT_F32;
    }
}

/* Whether `dtype` may be asked of an operation whose call has one. */
static inline bool dt_op_takes_target(dt_op op, dt_dtype dtype) {
    switch (dt_operation_of(op)->form) {
    case DT_FORM_CAST:
        return dt_is(dtype, DT_UNQUANTIZED);
    case DT_FORM_SCALED_MATMUL:
        return dtype == DT_F32 || dtype == DT_F16 || dtype == DT_BF16;
    case DT_FORM_STOCHASTIC:
        return dt_is(dtype, DT_TAKES_FLOATS) && (dt_size(dtype) <= 2 || dt_is_described(dtype));
    default:
        return dt_op_has_codes(op, dtype);
    }
}

#endif
