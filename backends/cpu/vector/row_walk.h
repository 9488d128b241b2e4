/* The loops of every pass: along rows, where a vector has consecutive elements of one row, and
 * across them, where it has one element each of consecutive rows. Either keeps four vectors of
 * totals in registers, and ends with part of a vector, so lines may have any length.
 *
 * The file that includes this defines `struct lanes`, which is what a pass keeps for one vector,
 * before it, and the functions that are only declared here after it. */
#ifndef DTCHECK_CPU_VECTOR_ROW_WALK_H
#define DTCHECK_CPU_VECTOR_ROW_WALK_H

#include "row_simd.h"

typedef struct lanes lanes;

/* The constants of a kernel. */
typedef struct task {
    cpu_pass_kind kind;
    dt_dtype dtype;
    bool across;
} task;

/* The `count` elements from `at` of a line. `is_whole` is a constant, and says they fill a step. */
typedef struct place {
    int64_t line, at;
    int count;
    bool is_whole;
} place;

/* The elements of a step. */
INLINE int step_of(task t);

/* The lanes of the row `row`, or across rows of those from it. */
INLINE lanes begin(task t, const cpu_pass *pass, int64_t row);
INLINE void take(task t, const cpu_pass *pass, lanes *l, place p);
INLINE lanes joined(task t, lanes a, lanes b);
INLINE void end(task t, const cpu_pass *pass, lanes l, int64_t row);

INLINE int size_of(dt_dtype dtype) {
    switch (dtype) {
    case DT_U16:
    case DT_F16:
    case DT_BF16:
        return 2;
    case DT_U32:
    case DT_F32:
        return 4;
    case DT_U64:
    case DT_F64:
        return 8;
    default:
        return 1;
    }
}

/* Kernels of integers are by size, and have the unsigned dtype. */
INLINE bool is_integer(dt_dtype dtype) {
    return dtype == DT_U8 || dtype == DT_U16 || dtype == DT_U32 || dtype == DT_U64;
}

INLINE char *address_of(cpu_lines lines, int size, place p) {
    return lines.data + p.line * lines.pitch + p.at * size;
}

/* The codes of a step, and zeros for those that it lacks. */
INLINE vu8 load_codes(cpu_lines lines, int size, int step, place p) {
    const char *from = address_of(lines, size, p);
    return p.is_whole ? load_low(from, step * size) : load_first(from, p.count * size, step * size);
}

INLINE void store_codes(cpu_lines lines, int size, int step, place p, vu8 codes) {
    char *to = address_of(lines, size, p);
    if (p.is_whole) {
        memcpy(to, &codes, step * size);
    } else {
        store_first(to, codes, p.count * size, step * size);
    }
}

/* x, but `neutral` in the lanes that have no element. */
INLINE vu8 or_neutral(vu8 x, vu8 neutral, int size, place p) {
    return p.is_whole ? x : choose_bytes(first_bytes(p.count * size), x, neutral);
}

/* The value of the codes of f32, f16 or bf16. */
INLINE vf32 as_floats(dt_dtype dtype, vu8 codes) {
#if !defined(VECTOR_IS_PLAIN)
    if (dtype == DT_F16) {
        return first_halves((vu16)codes);
    }
#endif
    return dtype == DT_BF16 ? (vf32)((vu32)widened(codes, 2, 4) << 16) : (vf32)codes;
}

/* A NaN must be one of the dtype, or the default one, as results of arithmetic on it are. */
INLINE vu8 as_codes(__attribute__((unused)) dt_dtype dtype, vf32 x) {
#if !defined(VECTOR_IS_PLAIN)
    if (dtype == DT_F16) {
        return as_halves(x);
    }
    if (dtype == DT_BF16) {
        const vu32 rounded = (vu32)x + 0x7fff + ((vu32)x >> 16 & 1);
        return (vu8)high_halves(rounded, rounded);
    }
#endif
    return (vu8)x;
}

/* X(dtype, ...) for the 16-bit floats that kernels take as they are. */
#if defined(VECTOR_IS_PLAIN)
#define HALVES(X, ...)
#else
#define HALVES(X, ...) X(DT_F16, __VA_ARGS__) X(DT_BF16, __VA_ARGS__)
#endif

/* For four steps. Along rows, passes that come second find theirs in the cache, and leave memory
 * idle. So they fetch what lies after the block, which is most often the next group. */
INLINE void fetch_ahead(task t, const cpu_pass *pass, place p) {
    const bool is_second = !t.across && t.kind > CPU_SUM_SCALED;
    if (is_second ? t.kind != CPU_SUM_WEIGHTS && t.kind != CPU_NORMALIZE : !pass->ahead) {
        return;
    }
    const int size = t.kind == CPU_RESCALE ? MAX(size_of(t.dtype), 4) : size_of(t.dtype);
    const uintptr_t from = (uintptr_t)address_of(pass->in, size, p) +
                           (is_second ? pass->rows * pass->in.pitch : pass->ahead);
    for (int byte = 0; byte < 4 * step_of(t) * size; byte += CPU_LINE) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array */
        const void *line = (const void *)(from + byte);
        if (is_second || t.across) {
            __builtin_prefetch(line, 0, 2);
        } else {
            __builtin_prefetch(line);
        }
    }
}

INLINE void walk_along(cpu_pass_kind kind, dt_dtype dtype, const cpu_pass *pass) {
    const task t = {kind, dtype, false};
    const int step = step_of(t), rest = (int)(pass->length & (step - 1));
    /* Joining four totals is not worth a few steps, unless it is one instruction. */
    const bool pays = t.kind == CPU_SUM || t.kind > CPU_SCAN ||
                      pass->length >= (t.kind == CPU_F32_PRODUCT ? 16 : 8) * step;
    const int64_t in_fours = t.kind != CPU_SCAN && pays ? pass->length & -4 * step : 0;
    for (int64_t row = 0; row < pass->rows; row++) {
        lanes l = begin(t, pass, row);
        int64_t at = 0;
        if (in_fours > 0) {
            lanes four[4] = {l, l, l, l};
            for (; at < in_fours; at += 4 * step) {
                fetch_ahead(t, pass, (place){row, at, step, true});
                UNROLLED(k, 4) {
                    take(t, pass, four + k, (place){row, at + k * step, step, true});
                }
            }
            l = joined(t, joined(t, four[0], four[1]), joined(t, four[2], four[3]));
        }
        ROLLED for (; at < pass->length - rest; at += step) {
            take(t, pass, &l, (place){row, at, step, true});
        }
        if (rest > 0) {
            take(t, pass, &l, (place){row, at, rest, false});
        }
        end(t, pass, l, row);
    }
}

INLINE void walk_across(cpu_pass_kind kind, dt_dtype dtype, const cpu_pass *pass) {
    const task t = {kind, dtype, true};
    const int step = step_of(t);
    int64_t row = 0;
    for (; row + 4 * step <= pass->rows; row += 4 * step) {
        lanes four[4];
        UNROLLED(k, 4) {
            four[k] = begin(t, pass, row + k * step);
        }
        ROLLED for (int64_t line = 0; line < pass->length; line++) {
            fetch_ahead(t, pass, (place){line, row, step, true});
            UNROLLED(k, 4) {
                take(t, pass, four + k, (place){line, row + k * step, step, true});
            }
        }
        UNROLLED(k, 4) {
            end(t, pass, four[k], row + k * step);
        }
    }
    ROLLED for (; row < pass->rows; row += step) {
        const int count = (int)cpu_min(pass->rows - row, step);
        lanes l = begin(t, pass, row);
        ROLLED for (int64_t line = 0; line < pass->length; line++) {
            take(t, pass, &l, (place){line, row, count, false});
        }
        end(t, pass, l, row);
    }
}

#define KERNEL_OF(dtype, kind, direction) pass_##dtype##_##kind##_##direction

/* The pass and its format are copies, so that no store seems to change them. */
#define DEFINE_KERNEL(dtype, kind, direction)                                                      \
    static void KERNEL_OF(dtype, kind, direction)(const cpu_pass *given) {                         \
        const cpu_format format = *given->format;                                                  \
        cpu_pass pass = *given;                                                                    \
        pass.format = &format;                                                                     \
        walk_##direction(kind, dtype, &pass);                                                      \
    }
#define DEFINE_KERNELS(dtype, kind)                                                                \
    DEFINE_KERNEL(dtype, kind, along) DEFINE_KERNEL(dtype, kind, across)

/* Those of an unsigned dtype serve every integer that fills an element of its size. */
static __attribute__((noinline)) void put_kernels(dt_dtype dtype, cpu_pass_kind kind,
                                                  cpu_row_kernel along, cpu_row_kernel across) {
    for (dt_dtype other = DT_NO_DTYPE + 1; other < DT_DTYPE_END; other++) {
        const dt_format *row = dt_format_of(other);
        const bool fills =
            row->kind == DT_KIND_UNSIGNED || (row->kind == DT_KIND_SIGNED && row->bits >= 8);
        if (other == dtype || (is_integer(dtype) && fills && row->size == dt_size(dtype))) {
            cpu_for_rows.pass[other][kind][false] = along;
            cpu_for_rows.pass[other][kind][true] = across;
        }
    }
}

#define PUT_KERNELS(dtype, kind)                                                                   \
    put_kernels(dtype, kind, KERNEL_OF(dtype, kind, along), KERNEL_OF(dtype, kind, across));

/* X(dtype, kind) for the real dtypes that most kinds of pass take. */
#define INTEGERS(X, kind) X(DT_U8, kind) X(DT_U16, kind) X(DT_U32, kind) X(DT_U64, kind)
#define NUMBERS(X, kind) INTEGERS(X, kind) HALVES(X, kind) X(DT_F32, kind) X(DT_F64, kind)

/* Integers are widened without a sign: an element plus its bias is unsigned. The bias is the sign
 * bit of a signed dtype, and so is added by inverting that. A byte of bool is limited to 1. */
INLINE u64 bias_of(task t, const cpu_pass *pass) {
    return t.dtype == DT_U64 ? 0 : -(u64)pass->format->least;
}

INLINE vu8 biased(task t, const cpu_pass *pass, vu8 codes) {
    if (t.dtype == DT_U8) {
        const bool is_bool = pass->format->row.dtype == DT_BOOL;
        codes = lesser_bytes(codes, repeated(is_bool ? 1 : pass->format->value_bits, 1));
    }
    return codes ^ repeated(bias_of(t, pass), size_of(t.dtype));
}

/* A bool is added as a byte, and a complex number part by part. */
#define PUT_BOOL_AND_COMPLEX_SUMS(kind)                                                            \
    put_kernels(DT_BOOL, kind, KERNEL_OF(DT_U8, kind, along), KERNEL_OF(DT_U8, kind, across));     \
    put_kernels(DT_C64, kind, KERNEL_OF(DT_F32, kind, along), KERNEL_OF(DT_F32, kind, across));    \
    put_kernels(DT_C128, kind, KERNEL_OF(DT_F64, kind, along), KERNEL_OF(DT_F64, kind, across));

#endif
