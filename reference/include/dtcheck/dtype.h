/* The dtype table. Header-only, so that a backend can read it without linking the reference. */
#ifndef DTCHECK_DTYPE_H
#define DTCHECK_DTYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One bit each, so that a set of kinds is a mask. */
enum {
    DT_KIND_BOOL = 1 << 0,
    DT_KIND_SIGNED = 1 << 1,
    DT_KIND_UNSIGNED = 1 << 2,
    DT_KIND_FLOAT = 1 << 3,
    DT_KIND_SMALL_FLOAT = 1 << 4,
    DT_KIND_SCALE = 1 << 5, /* a small float that holds powers of two and nothing else */
    DT_KIND_COMPLEX = 1 << 6,
    DT_KIND_QUANTIZED = 1 << 7,

    DT_INTEGERS = DT_KIND_SIGNED | DT_KIND_UNSIGNED,
    DT_FLOATS = DT_KIND_FLOAT | DT_KIND_SMALL_FLOAT | DT_KIND_SCALE,
    DT_REALS = DT_KIND_BOOL | DT_INTEGERS | DT_FLOATS,
    DT_UNQUANTIZED = DT_REALS | DT_KIND_COMPLEX
};

/* How a float format spends its top codes. */
enum {
    DT_FINITE,        /* every code is a number */
    DT_IEEE,          /* the top exponent holds inf and the NaNs */
    DT_NAN_ONLY,      /* no inf; all ones, of either sign, is NaN */
    DT_FNUZ,          /* no inf and no -0; the code of -0 is NaN */
    DT_EXPONENT_ONLY, /* no sign, zero, inf or subnormal; all ones is NaN */
    DT_P3109          /* as DT_FNUZ, with inf in the largest code; only a described format has it */
};

/* A row's position is its id, which plugins and stored files hold: rows are only ever appended.
 * `part` is what an element is stored as: half of a complex number, or a quantized code. */
/* clang-format off */
#define DT_DTYPES(X) \
/*    id          name        numpy name            kind         bits exp mant bias  specials       part        DLPack */ \
    X(BOOL,       bool,       "bool",               BOOL,          8,  0,  0,    0, FINITE,        BOOL,        6) \
    X(I4,         i4,         "int4",               SIGNED,        4,  0,  0,    0, FINITE,        I4,          0) \
    X(I8,         i8,         "int8",               SIGNED,        8,  0,  0,    0, FINITE,        I8,          0) \
    X(I16,        i16,        "int16",              SIGNED,       16,  0,  0,    0, FINITE,        I16,         0) \
    X(I32,        i32,        "int32",              SIGNED,       32,  0,  0,    0, FINITE,        I32,         0) \
    X(I64,        i64,        "int64",              SIGNED,       64,  0,  0,    0, FINITE,        I64,         0) \
    X(U4,         u4,         "uint4",              UNSIGNED,      4,  0,  0,    0, FINITE,        U4,          1) \
    X(U8,         u8,         "uint8",              UNSIGNED,      8,  0,  0,    0, FINITE,        U8,          1) \
    X(U16,        u16,        "uint16",             UNSIGNED,     16,  0,  0,    0, FINITE,        U16,         1) \
    X(U32,        u32,        "uint32",             UNSIGNED,     32,  0,  0,    0, FINITE,        U32,         1) \
    X(U64,        u64,        "uint64",             UNSIGNED,     64,  0,  0,    0, FINITE,        U64,         1) \
    X(F16,        f16,        "float16",            FLOAT,        16,  5, 10,   15, IEEE,          F16,         2) \
    X(BF16,       bf16,       "bfloat16",           FLOAT,        16,  8,  7,  127, IEEE,          BF16,        4) \
    X(F32,        f32,        "float32",            FLOAT,        32,  8, 23,  127, IEEE,          F32,         2) \
    X(F64,        f64,        "float64",            FLOAT,        64, 11, 52, 1023, IEEE,          F64,         2) \
    X(F8E4M3FN,   f8e4m3fn,   "float8_e4m3fn",      SMALL_FLOAT,   8,  4,  3,    7, NAN_ONLY,      F8E4M3FN,   10) \
    X(F8E5M2,     f8e5m2,     "float8_e5m2",        SMALL_FLOAT,   8,  5,  2,   15, IEEE,          F8E5M2,     12) \
    X(F8E4M3FNUZ, f8e4m3fnuz, "float8_e4m3fnuz",    SMALL_FLOAT,   8,  4,  3,    8, FNUZ,          F8E4M3FNUZ, 11) \
    X(F8E5M2FNUZ, f8e5m2fnuz, "float8_e5m2fnuz",    SMALL_FLOAT,   8,  5,  2,   16, FNUZ,          F8E5M2FNUZ, 13) \
    X(F8E8M0,     f8e8m0,     "float8_e8m0fnu",     SCALE,         8,  8,  0,  127, EXPONENT_ONLY, F8E8M0,     14) \
    X(F6E2M3,     f6e2m3,     "float6_e2m3fn",      SMALL_FLOAT,   6,  2,  3,    1, FINITE,        F6E2M3,     15) \
    X(F6E3M2,     f6e3m2,     "float6_e3m2fn",      SMALL_FLOAT,   6,  3,  2,    3, FINITE,        F6E3M2,     16) \
    X(F4E2M1,     f4e2m1,     "float4_e2m1fn",      SMALL_FLOAT,   4,  2,  1,    1, FINITE,        F4E2M1,     17) \
    X(C64,        c64,        "complex64",          COMPLEX,      64,  0,  0,    0, FINITE,        F32,         5) \
    X(C128,       c128,       "complex128",         COMPLEX,     128,  0,  0,    0, FINITE,        F64,         5) \
    X(QINT8,      qint8,      "int8",               QUANTIZED,     8,  0,  0,    0, FINITE,        I8,          0) \
    X(QUINT8,     quint8,     "uint8",              QUANTIZED,     8,  0,  0,    0, FINITE,        U8,          1) \
    X(F8E3M4,     f8e3m4,     "float8_e3m4",        SMALL_FLOAT,   8,  3,  4,    3, IEEE,          F8E3M4,      7) \
    X(F8E4M3,     f8e4m3,     "float8_e4m3",        SMALL_FLOAT,   8,  4,  3,    7, IEEE,          F8E4M3,      8) \
    X(F8E4M3B11FNUZ, f8e4m3b11fnuz, "float8_e4m3b11fnuz", SMALL_FLOAT, 8, 4, 3, 11, FNUZ,          F8E4M3B11FNUZ, 9) \
    X(I2,         i2,         "int2",               SIGNED,        2,  0,  0,    0, FINITE,        I2,          0) \
    X(U2,         u2,         "uint2",              UNSIGNED,      2,  0,  0,    0, FINITE,        U2,          1)
/* clang-format on */

/* DT_BOOL (1), DT_I4 (2), ... Ids run from DT_NO_DTYPE + 1 to DT_DTYPE_END - 1. */
typedef int32_t dt_dtype;
#define DT_DTYPE_ID(id, ...) DT_##id,
enum { DT_NO_DTYPE, DT_DTYPES(DT_DTYPE_ID) DT_DTYPE_END };
#undef DT_DTYPE_ID

typedef struct dt_format {
    const char *name;
    const char *numpy_name;
    dt_dtype dtype;
    int kind;
    int bits;
    int size; /* in bytes: a sub-byte element sits in the low bits of its own byte */
    int exponent_bits;
    int mantissa_bits; /* those stored, without the leading one */
    int bias;
    int specials;
    dt_dtype part;
    int dlpack_code;
} dt_format;

/* Formats of the user's own have ids from DT_FIRST_DESCRIBED up, in the order of describing. */
enum { DT_FIRST_DESCRIBED = 65536, DT_MAX_DESCRIBED = 16 };

static inline bool dt_is_described(dt_dtype dtype) {
    return dtype >= DT_FIRST_DESCRIBED && dtype < DT_FIRST_DESCRIBED + DT_MAX_DESCRIBED;
}

/* The library holds their rows, so dt_format_of knows them only in a program that links it; see
 * describe.h. A plugin finds them in the call. */
#ifdef DT_LINKS_LIBRARY
#ifdef __cplusplus
extern "C"
#endif
#if defined(__GNUC__)
    __attribute__((visibility("default"), pure))
#endif
    const dt_format *
    dt_described_row(dt_dtype dtype);
#endif

/* The row of a dtype, in static storage. An unknown id gives the row of DT_NO_DTYPE, whose kind
 * and size are 0. Compare rows by their `dtype`, not by address. */
static inline const dt_format *dt_format_of(dt_dtype dtype) {
#define DT_DTYPE_ROW(id, name, numpy, kind, bits, exponent, mantissa, bias, specials, part, code)  \
    {#name,    numpy,    DT_##id, DT_KIND_##kind, bits,      ((bits) + 7) / 8,                     \
     exponent, mantissa, bias,    DT_##specials,  DT_##part, code},
    static const dt_format rows[] = {
        {"none", "none", DT_NO_DTYPE, 0, 0, 0, 0, 0, 0, DT_FINITE, DT_NO_DTYPE, -1},
        DT_DTYPES(DT_DTYPE_ROW)};
#undef DT_DTYPE_ROW
    if (dtype > DT_NO_DTYPE && dtype < DT_DTYPE_END) {
        return &rows[dtype];
    }
#ifdef DT_LINKS_LIBRARY
    if (dt_is_described(dtype)) {
        return dt_described_row(dtype);
    }
#endif
    return &rows[DT_NO_DTYPE];
}

static inline const char *dt_name(dt_dtype dtype) {
    return dt_format_of(dtype)->name;
}

static inline int dt_size(dt_dtype dtype) {
    return dt_format_of(dtype)->size;
}

/* Whether the dtype is of one of `kinds`, a mask of DT_KIND_ bits. */
static inline bool dt_is(dt_dtype dtype, int kinds) {
    return (dt_format_of(dtype)->kind & kinds) != 0;
}

/* Laid out as DLPack's DLDataType. */
typedef struct dt_dlpack_type {
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
} dt_dlpack_type;

/* A quantized dtype gives the type of its codes. Sub-byte data is DLPack's padded form. */
static inline dt_dlpack_type dt_to_dlpack(dt_dtype dtype) {
    const dt_format *format = dt_format_of(dtype);
    dt_dlpack_type type = {(uint8_t)format->dlpack_code, (uint8_t)format->bits, 1};
    return type;
}

/* DT_NO_DTYPE for a vector type, or one that the table lacks. */
static inline dt_dtype dt_from_dlpack(dt_dlpack_type type) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        const dt_format *format = dt_format_of(dtype);
        if (format->dlpack_code == type.code && format->bits == type.bits && type.lanes == 1) {
            return dtype;
        }
    }
    return DT_NO_DTYPE;
}

#endif
