/* The passes of max, min, argmax and argmin. They order keys, not elements, so that one kernel
 * serves for the greatest and the least, and for integers of either sign. */
#include "row_searches.h"

struct lanes {
    vu8 best;      /* a key; or in a plain pass an element */
    vu8 high, low; /* with `best`, the three extreme codes of 16-bit floats */
    vu8 sum;       /* of a plain pass over floats */
    vu8 line;      /* where a search met the best, or -1 if that was in an earlier pass */
};

#include "row_walk.h"

/* It stands for f16 and bf16, whose codes are never widened. */
#define HALF DT_F16

INLINE int step_of(task t) {
    return VECTOR_BYTES / size_of(t.dtype);
}

/* The keys of f32 and f64 are floats, of which the least is the best. The others are signed
 * integers, of which the greatest is. */
INLINE bool has_float_keys(task t) {
    return t.dtype == DT_F32 || t.dtype == DT_F64;
}

/* The bits that are inverted on the way from a code to its key, and back. */
INLINE vu8 flip_of(task t, const cpu_pass *pass) {
    const int size = size_of(t.dtype);
    const u64 sign = sign_bit_of(size);
    if (is_integer(t.dtype)) {
        return repeated((pass->format->least < 0 ? 0 : sign) ^ -(u64)pass->wants_least, size);
    }
    return repeated(pass->wants_least == (t.dtype == HALF) ? sign : 0, size);
}

/* The code that every other beats. */
INLINE vu8 worst_of(task t, const cpu_pass *pass) {
    const int size = size_of(t.dtype);
    const u64 sign = has_float_keys(t) ? 0 : sign_bit_of(size);
    return repeated(is_integer(t.dtype) ? sign : sign | inf_of(pass->format), size) ^
           flip_of(t, pass);
}

/* With the magnitude of a negative float inverted, the bits are in order as signed integers, -0
 * below +0. Doing so twice undoes it. */
INLINE vu16 in_signed_order(vu16 codes) {
    return codes ^ (vu16)((vi16)codes >> 15) >> 1;
}

/* The negative NaNs come first in that order. Subtracting their count wraps them to the top. */
INLINE u16 nans_of(const cpu_pass *pass) {
    return (u16)(0x7fff - inf_of(pass->format));
}

INLINE vu8 key_of(task t, const cpu_pass *pass, vu8 codes) {
    codes ^= flip_of(t, pass);
    return t.dtype == HALF ? (vu8)(in_signed_order((vu16)codes) - nans_of(pass)) : codes;
}

INLINE vu8 code_of(task t, const cpu_pass *pass, vu8 key) {
    key = t.dtype == HALF ? (vu8)in_signed_order((vu16)key + nans_of(pass)) : key;
    return key ^ flip_of(t, pass);
}

/* A minimum gives its second operand if they are zeros, or if one is NaN. The bits of both orders
 * together are -0 for zeros of both signs, and are NaN if either is. */
INLINE vu8 better(task t, vu8 a, vu8 b) {
    switch (t.dtype) {
    case DT_F32:
        return (vu8)min_f32((vf32)a, (vf32)b) | (vu8)min_f32((vf32)b, (vf32)a);
    case DT_F64:
        return (vu8)min_f64((vf64)a, (vf64)b) | (vu8)min_f64((vf64)b, (vf64)a);
    default:
        return greater_lanes(a, b, size_of(t.dtype));
    }
}

/* In a search -0 equals 0, and one NaN equals another. */
INLINE vu8 search_key_of(task t, const cpu_pass *pass, vu8 codes) {
    codes ^= flip_of(t, pass);
    if (t.dtype != HALF) {
        return codes;
    }
    const vu16 magnitude = (vu16)codes & 0x7fff, sign = (vu16)((vi16)codes >> 15);
    const vu8 is_nan = is_greater((vu8)magnitude, repeated(inf_of(pass->format), 2), 2);
    return choose_bytes(is_nan, repeated(0x7fff, 2), (vu8)((magnitude ^ sign) - sign));
}

/* NOLINTBEGIN(misc-redundant-expression) */
INLINE vu8 beats(task t, vu8 a, vu8 b) {
    switch (t.dtype) {
    case DT_F32:
        return (vu8)(~((vf32)a >= (vf32)b) & ((vf32)b == (vf32)b));
    case DT_F64:
        return (vu8)(~((vf64)a >= (vf64)b) & ((vf64)b == (vf64)b));
    default:
        return is_greater(a, b, size_of(t.dtype));
    }
}
/* NOLINTEND(misc-redundant-expression) */

INLINE bool is_plain(task t) {
    return t.kind == CPU_GREATEST || t.kind == CPU_LEAST;
}

/* The instruction's own maximum or minimum, which may pass over NaN, and gives either zero. */
INLINE vu8 plainly_better(task t, vu8 a, vu8 b) {
    const bool least = t.kind == CPU_LEAST;
    if (t.dtype == DT_U64) { /* signed */
        return least ? lesser_i64(a, b) : greater_lanes(a, b, 8);
    }
    if (t.dtype == DT_F32) {
        return (vu8)(least ? min_f32((vf32)a, (vf32)b) : max_f32((vf32)a, (vf32)b));
    }
    return (vu8)(least ? min_f64((vf64)a, (vf64)b) : max_f64((vf64)a, (vf64)b));
}

INLINE char *total_of(task t, const cpu_pass *pass, int64_t row) {
    return (char *)pass->totals + row * size_of(t.dtype);
}

/* Across rows, the totals of a search are its keys. */
INLINE lanes begin(task t, const cpu_pass *pass, int64_t row) {
    const vu8 worst = worst_of(t, pass);
    if (is_plain(t)) {
        return (lanes){.best = worst};
    }
    if (t.kind == CPU_EXTREME) {
        const vu8 best = t.dtype == HALF ? worst : key_of(t, pass, worst);
        return (lanes){.best = best, .high = worst, .low = worst};
    }
    return pass->is_first ? (lanes){.best = search_key_of(t, pass, worst)}
                          : (lanes){.best = load_vector(total_of(t, pass, row)), .line = ~(vu8){0}};
}

/* On either side of zero, the keys of 16-bit floats are in the order of the codes or in its
 * reverse. So the best is that of one of three codes, which cost less to find than every key. */
INLINE lanes joined(task t, lanes a, lanes b) {
    a.best = held(is_plain(t) ? plainly_better(t, a.best, b.best) : better(t, b.best, a.best));
    if (is_plain(t) && has_float_keys(t)) {
        a.sum = held(t.dtype == DT_F32 ? (vu8)((vf32)a.sum + (vf32)b.sum)
                                       : (vu8)((vf64)a.sum + (vf64)b.sum));
    } else if (t.dtype == HALF) {
        a.high = held((vu8)max_u16((vu16)a.high, (vu16)b.high));
        a.low = held((vu8)min_u16((vu16)a.low, (vu16)b.low));
    }
    return a;
}

INLINE void take(task t, const cpu_pass *pass, lanes *l, place p) {
    const int size = size_of(t.dtype);
    const vu8 codes = held(load_codes(pass->in, size, step_of(t), p));
    if (t.kind != CPU_SEARCH) {
        const vu8 x = or_neutral(codes, worst_of(t, pass), size, p);
        const vu8 best = t.dtype == HALF || is_plain(t) ? x : key_of(t, pass, x);
        *l = joined(t, *l, (lanes){.best = best, .high = x, .low = x, .sum = codes});
        return;
    }
    const vu8 key = search_key_of(t, pass, codes), wins = beats(t, key, l->best);
    l->line = choose_bytes(wins, repeated(p.line, size), l->line);
    l->best =
        has_float_keys(t) || size == 8 ? choose_bytes(wins, key, l->best) : better(t, key, l->best);
}

/* A line's number is its first byte. */
INLINE void end_search(task t, const cpu_pass *pass, lanes l, int64_t row) {
    const int size = size_of(t.dtype);
    u8 lines[VECTOR_BYTES];
    store_vector(lines, l.line);
    store_vector(total_of(t, pass, row), l.best);
    const int parts = 8 / size;
    ROLLED for (int part = 0; part < parts; part++) {
        int64_t *indices = pass->indices + row + part * LANES / 2;
        const int width = VECTOR_BYTES / 8 * size;
        const vi64 line = (vi64)widened(load_low(lines + part * width, width), size, 8) & 0xff;
        const vu8 found = (vu8)(line + pass->begin);
        store_vector(indices, pass->is_first
                                  ? found
                                  : choose_bytes((vu8)(line == 0xff), load_vector(indices), found));
    }
}

/* NOLINTBEGIN(misc-redundant-expression) */
INLINE bool has_nan(task t, vu8 x) {
    return any(t.dtype == DT_F32 ? (vi8)((vf32)x != (vf32)x) : (vi8)((vf64)x != (vf64)x));
}
/* NOLINTEND(misc-redundant-expression) */

static void KERNEL_OF(DT_F32, CPU_EXTREME, along)(const cpu_pass *given);
static void KERNEL_OF(DT_F64, CPU_EXTREME, along)(const cpu_pass *given);

INLINE void find_by_keys(task t, const cpu_pass *pass, int64_t row) {
    const cpu_pass again = {.in.data = pass->in.data + row * pass->in.pitch,
                            .rows = 1,
                            .length = pass->length,
                            .format = cpu_format_of(t.dtype),
                            .is_first = pass->is_first,
                            .wants_least = pass->wants_least,
                            .totals = total_of(t, pass, row)};
    (t.dtype == DT_F32 ? KERNEL_OF(DT_F32, CPU_EXTREME, along)
                       : KERNEL_OF(DT_F64, CPU_EXTREME, along))(&again);
}

static bool has_code(int size, const char *codes, int64_t count, u64 code) {
    return (size == 4 ? first_match(4, codes, count, code, UINT64_MAX)
                      : first_match(8, codes, count, code, UINT64_MAX)) < count;
}

/* A row may have a NaN only if its sum is NaN, and is then taken again, by keys. Where it gave the
 * worse zero, the better one is looked for. */
INLINE void end_plainly(task t, const cpu_pass *pass, lanes l, int64_t row) {
    if (has_float_keys(t) && __builtin_expect(has_nan(t, l.sum), 0)) {
        find_by_keys(t, pass, row);
        return;
    }
    const int size = size_of(t.dtype), rounds = __builtin_ctz(step_of(t));
    UNROLLED(round, rounds) {
        l.best = plainly_better(t, l.best, moved_down(l.best, VECTOR_BYTES / 2 >> round));
    }
    const u64 sign = sign_bit_of(size), better_zero = t.kind == CPU_LEAST ? sign : 0;
    u64 code = size == 4 ? ((vu32)l.best)[0] : ((vu64)l.best)[0];
    if (has_float_keys(t) && __builtin_expect(code == (better_zero ^ sign), 0) &&
        has_code(size, pass->in.data + row * pass->in.pitch, pass->length, better_zero)) {
        code = better_zero;
    }
    if (!pass->is_first) {
        const vu8 before = repeated(code_at(pass->totals, row, size), size);
        const vu8 key = better(t, key_of(t, pass, repeated(code, size)), key_of(t, pass, before));
        code = ((vu64)code_of(t, pass, key))[0];
    }
    memcpy(total_of(t, pass, row), &code, size);
}

INLINE void end(task t, const cpu_pass *pass, lanes l, int64_t row) {
    if (t.kind == CPU_SEARCH) {
        end_search(t, pass, l, row);
        return;
    }
    if (is_plain(t)) {
        end_plainly(t, pass, l, row);
        return;
    }
    const int size = size_of(t.dtype), width = t.across ? VECTOR_BYTES : size;
    vu8 best = l.best;
    if (t.dtype == HALF) {
        best = better(t, key_of(t, pass, best),
                      better(t, key_of(t, pass, l.high), key_of(t, pass, l.low)));
    }
    const int rounds = t.across ? 0 : __builtin_ctz(step_of(t));
    UNROLLED(round, rounds) {
        best = better(t, best, moved_down(best, VECTOR_BYTES / 2 >> round));
    }
    if (!pass->is_first) {
        vu8 before = {0};
        memcpy(&before, total_of(t, pass, row), width);
        best = better(t, best, key_of(t, pass, before));
    }
    best = code_of(t, pass, best);
    memcpy(total_of(t, pass, row), &best, width);
}

#define DTYPES(X, kind) INTEGERS(X, kind) X(DT_F16, kind) X(DT_F32, kind) X(DT_F64, kind)
DTYPES(DEFINE_KERNELS, CPU_EXTREME)

#define DEFINE_PLAIN(dtype)                                                                        \
    DEFINE_KERNEL(dtype, CPU_GREATEST, along)                                                      \
    DEFINE_KERNEL(dtype, CPU_LEAST, along)                                                         \
    static void extreme_along_##dtype(const cpu_pass *pass) {                                      \
        (pass->wants_least ? KERNEL_OF(dtype, CPU_LEAST, along)                                    \
                           : KERNEL_OF(dtype, CPU_GREATEST, along))(pass);                         \
    }
DEFINE_PLAIN(DT_U64)
DEFINE_PLAIN(DT_F32)
DEFINE_PLAIN(DT_F64)

#define DEFINE_SEARCH(dtype, kind) DEFINE_KERNEL(dtype, kind, across)
#define PUT_SEARCH(dtype, kind)                                                                    \
    put_kernels(dtype, kind, search_along, KERNEL_OF(dtype, kind, across));
DTYPES(DEFINE_SEARCH, CPU_SEARCH)

void CPU_PER_ISA(cpu_fill_row_extremes)(void) {
    DTYPES(PUT_KERNELS, CPU_EXTREME)
    cpu_for_rows.pass[DT_I64][CPU_EXTREME][false] = extreme_along_DT_U64;
    cpu_for_rows.pass[DT_F32][CPU_EXTREME][false] = extreme_along_DT_F32;
    cpu_for_rows.pass[DT_F64][CPU_EXTREME][false] = extreme_along_DT_F64;
    DTYPES(PUT_SEARCH, CPU_SEARCH)
    put_kernels(DT_BF16, CPU_EXTREME, KERNEL_OF(DT_F16, CPU_EXTREME, along),
                KERNEL_OF(DT_F16, CPU_EXTREME, across));
    put_kernels(DT_BF16, CPU_SEARCH, search_along, KERNEL_OF(DT_F16, CPU_SEARCH, across));
    put_kernels(DT_BOOL, CPU_EXTREME, KERNEL_OF(DT_U8, CPU_EXTREME, along),
                KERNEL_OF(DT_U8, CPU_EXTREME, across));
    put_kernels(DT_BOOL, CPU_SEARCH, search_along_bool, NULL);
}
