/* What the portable kernels are made of: loops in a shape that compilers vectorise. */
#ifndef DTCHECK_CPU_LOOPS_H
#define DTCHECK_CPU_LOOPS_H

#include "kernels.h"

#include <math.h>
#include <string.h>

/* Named as the dtypes are, so that a macro can make a kernel's name and types from one word. */
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

/* X(id, type, its unsigned twin) */
#define SIGNED_TYPES(X) X(DT_I8, i8, u8) X(DT_I16, i16, u16) X(DT_I32, i32, u32) X(DT_I64, i64, u64)
#define UNSIGNED_TYPES(X)                                                                          \
    X(DT_U8, u8, u8) X(DT_U16, u16, u16) X(DT_U32, u32, u32) X(DT_U64, u64, u64)
#define INTEGER_TYPES(X) SIGNED_TYPES(X) UNSIGNED_TYPES(X)
#define FLOAT_TYPES(X) X(DT_F32, f32, u32) X(DT_F64, f64, u64)

/* The codes of inf, and X(id, name, signed type of a code, its unsigned twin, the code of inf) */
enum { F16_INF = 0x7c00, BF16_INF = 0x7f80, F32_INF = 0x7f800000 };
#define F64_INF INT64_C(0x7ff0000000000000)
#define IEEE_CODES(X)                                                                              \
    X(DT_F16, f16, i16, u16, F16_INF)                                                              \
    X(DT_BF16, bf16, i16, u16, BF16_INF)                                                           \
    X(DT_F32, f32, i32, u32, F32_INF) X(DT_F64, f64, i64, u64, F64_INF)

/* Says that no pass of the next loop needs an earlier one, which holds in place too. */
#if defined(__clang__)
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* Keeps a short inner loop whole, so that it is the one vectorised and not the loop around it. */
#define ROLLED _Pragma("GCC unroll 1")

/* Under a sanitizer each function is compiled once, which builds several times as fast. */
#if defined(__SANITIZE_ADDRESS__)
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* Defines a kernel that, for each `i` below `length`, does `loads` and sets `out[i]` to
 * `expression`. That may use the formats `from` and `to`. They and the pointers `in` are copies,
 * so that no store seems to change them. */
#define KERNEL(name, length, out_type, loads, expression)                                          \
    static void name(const cpu_work *work) {                                                       \
        out_type *out = work->out;                                                                 \
        const void *const in[] = {work->in[0], work->in[1], work->in[2]};                          \
        __attribute__((unused)) const cpu_format from = *work->from, to = *work->to;               \
        const int64_t count = length;                                                              \
        INDEPENDENT for (int64_t i = 0; i < count; i++) {                                          \
            loads;                                                                                 \
            out[i] = expression;                                                                   \
        }                                                                                          \
    }

/* A short loop, written out so that the arrays which it indexes stay in registers. */
#if defined(__SANITIZE_ADDRESS__) /* gcc cannot unroll a loop whose condition it checks */
#define UNROLLED(index, count) for (int index = 0; index < (count); index++)
#else
#define UNROLLED(index, count)                                                                     \
    _Pragma("GCC unroll 16") for (int index = 0; index < (count); index++)
#endif

#define LOAD(type, name, input) const type name = ((const type *)in[input])[i]

/* Kernels whose `expression` is of the elements `a`, `b` and `c`. */
#define UNARY(name, out_type, type, expression)                                                    \
    KERNEL(name, cpu_padded(work->count), out_type, LOAD(type, a, 0), expression)

#define BINARY(name, out_type, a_type, b_type, expression)                                         \
    KERNEL(name, cpu_padded(work->count), out_type, LOAD(a_type, a, 0);                            \
           LOAD(b_type, b, 1), expression)

#define TERNARY(name, out_type, a_type, b_type, c_type, expression)                                \
    KERNEL(name, cpu_padded(work->count), out_type, LOAD(a_type, a, 0); LOAD(b_type, b, 1);        \
           LOAD(c_type, c, 2), expression)

/* As UNARY, for so little arithmetic that the stores set the pace. It fetches their lines early. */
#define STORE_BOUND(name, type, expression)                                                        \
    static void name(const cpu_work *work) {                                                       \
        enum { LINE = CPU_LINE / sizeof(type), AHEAD = 16 * LINE };                                \
        type *out = work->out;                                                                     \
        const type *in = work->in[0];                                                              \
        const int64_t count = cpu_padded(work->count);                                             \
        for (int64_t start = 0; start < count; start += LINE) {                                    \
            __builtin_prefetch(out + cpu_min(start + AHEAD, count), 1);                            \
            INDEPENDENT ROLLED for (int i = 0; i < LINE; i++) {                                    \
                const type a = in[start + i];                                                      \
                out[start + i] = expression;                                                       \
            }                                                                                      \
        }                                                                                          \
    }

/* One whose `expression` is of the element `a`, and of the two limits that in[2] holds. */
#define LIMITED(name, type, expression)                                                            \
    static void name(const cpu_work *work) {                                                       \
        type *out = work->out;                                                                     \
        const type *in = work->in[0], *limits = work->in[2], low = limits[0], high = limits[1];    \
        const int64_t count = cpu_padded(work->count);                                             \
        INDEPENDENT for (int64_t i = 0; i < count; i++) {                                          \
            const type a = in[i];                                                                  \
            out[i] = expression;                                                                   \
        }                                                                                          \
    }

/* For what no compiler vectorises: it leaves the padding alone. */
#define SCALAR_BINARY(name, type, expression)                                                      \
    KERNEL(name, work->count, type, LOAD(type, a, 0); LOAD(type, b, 1), expression)

#define DEFINE_BIT_CASTS(id, type, bits_type)                                                      \
    INLINE bits_type type##_bits(type value) {                                                     \
        bits_type bits;                                                                            \
        memcpy(&bits, &value, sizeof bits);                                                        \
        return bits;                                                                               \
    }                                                                                              \
    INLINE type type##_from_bits(bits_type bits) {                                                 \
        type value;                                                                                \
        memcpy(&value, &bits, sizeof value);                                                       \
        return value;                                                                              \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* f32_bits, f32_from_bits, f64_bits and f64_from_bits */
FLOAT_TYPES(DEFINE_BIT_CASTS)

/* Where the first argument is NaN, these give the second. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Rounds to odd: clears the bits of `low`, and sets the bit above them if any was set. Adding the
 * mask to those bits carries into that place exactly when they are not all zero.
 *
 * A value rounded so, and then to nearest with at least two bits fewer, is rounded as if once:
 * it is a tie of the second rounding only if it was one to begin with. */
INLINE u64 round_to_odd(u64 bits, u64 low) {
    return (bits | ((bits & low) + low)) & ~low;
}

/* The bits of an f64 after its first 13 significant ones: two more than f16 has. */
#define BELOW_13_BITS (((u64)1 << 40) - 1)

/* A 64-bit integer, of either sign, rounded to odd where f64 could not hold it. Two's complement
 * needs no care, as the odd neighbour of -x is minus that of x. */
INLINE u64 fit_f64(u64 bits, bool is_signed) {
    u64 distance = is_signed ? bits + ((u64)1 << 52) : bits;
    return distance >> 53 ? round_to_odd(bits, 0x7ff) : bits;
}

/* Each file's function, which puts its kernels in the table. */
void CPU_PER_ISA(cpu_fill_integer_casts)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_float_casts)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_integer_math)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_float_math)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_float_codes)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_stochastic)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_complex)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_scaling)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_moves)(cpu_kernels *table);

#endif
