/* The passes of max, min, argmax and argmin. They order keys, not elements, so that one kernel
 * serves for the greatest and the least, and for integers of either sign. */
#include "row_simd.h"

struct lanes {
    vu8 best;      /* key */
    vu8 high, low; /* with `best`, the three extreme codes of 16-bit floats */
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

INLINE u64 inf_of(const cpu_format *format) {
    return (((u64)1 << format->row.exponent_bits) - 1) << format->row.mantissa_bits;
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

INLINE char *total_of(task t, const cpu_pass *pass, int64_t row) {
    return (char *)pass->totals + row * size_of(t.dtype);
}

/* Across rows, the totals of a search are its keys. */
INLINE lanes begin(task t, const cpu_pass *pass, int64_t row) {
    const vu8 worst = worst_of(t, pass);
    if (t.kind == CPU_EXTREME) {
        return (lanes){t.dtype == HALF ? worst : key_of(t, pass, worst), worst, worst, {0}};
    }
    return pass->is_first ? (lanes){.best = search_key_of(t, pass, worst)}
                          : (lanes){.best = load_vector(total_of(t, pass, row)), .line = ~(vu8){0}};
}

/* On either side of zero, the keys of 16-bit floats are in the order of the codes or in its
 * reverse. So the best is that of one of three codes, which cost less to find than every key. */
INLINE lanes joined(task t, lanes a, lanes b) {
    a.best = better(t, b.best, a.best);
    if (t.dtype == HALF) {
        a.high = (vu8)max_u16((vu16)a.high, (vu16)b.high);
        a.low = (vu8)min_u16((vu16)a.low, (vu16)b.low);
    }
    return a;
}

INLINE void take(task t, const cpu_pass *pass, lanes *l, place p) {
    const int size = size_of(t.dtype);
    vu8 codes = load_codes(pass->in, size, step_of(t), p);
    if (t.kind == CPU_EXTREME) {
        codes = or_neutral(codes, worst_of(t, pass), size, p);
        *l = joined(t, *l,
                    (lanes){t.dtype == HALF ? codes : key_of(t, pass, codes), codes, codes, {0}});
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
    ROLLED for (int part = 0; part < 8 / size; part++) {
        int64_t *indices = pass->indices + row + part * LANES / 2;
        const int width = VECTOR_BYTES / 8 * size;
        const vi64 line = (vi64)widened(load_low(lines + part * width, width), size, 8) & 0xff;
        const vu8 found = (vu8)(line + pass->begin);
        store_vector(indices, pass->is_first
                                  ? found
                                  : choose_bytes((vu8)(line == 0xff), load_vector(indices), found));
    }
}

INLINE void end(task t, const cpu_pass *pass, lanes l, int64_t row) {
    if (t.kind == CPU_SEARCH) {
        end_search(t, pass, l, row);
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

INLINE u64 code_at(const char *codes, int64_t index, int size) {
    u64 code = 0;
    memcpy(&code, codes + index * size, size);
    return code;
}

/* Among `count` elements, the first that equals the one at `wanted`, as a search sees them. `inf`
 * is its code, or 0 for integers. */
INLINE int64_t locate(int size, u64 inf, const char *codes, int64_t count, const char *wanted) {
    const int step = VECTOR_BYTES / size;
    const u64 magnitude = sign_bit_of(size) - 1, code = code_at(wanted, 0, size);
    int64_t at = 0;
    if (size > 1 && inf && (code & magnitude) > inf) {
        while ((code_at(codes, at, size) & magnitude) <= inf) {
            at++;
        }
        return at;
    }
    const vu8 matters =
        repeated(size > 1 && inf && !(code & magnitude) ? magnitude : UINT64_MAX, size);
    const vu8 target = repeated(code, size) & matters;
    ROLLED for (; at + step <= count; at += step) {
        const int lane = first_equal(load_vector(codes + at * size) & matters, target, size);
        if (lane < step) {
            return at + lane;
        }
    }
    const vu8 last = load_first(codes + at * size, (int)(count - at) * size, VECTOR_BYTES);
    return at + first_equal(last & matters, target, size);
}

enum {
    RUN_BYTES = 32 * VECTOR_BYTES, /* a long row is searched by the extremes of such runs */
    BATCH_BYTES = 16 << 10,        /* of short rows, which stay in the cache to be read again */
    MOST_RUNS = CPU_LONGEST_BLOCK * 8 / RUN_BYTES
};

INLINE void locate_all(int size, const cpu_pass *found, int64_t *indices) {
    const cpu_pass pass = *found;
    const u64 inf = inf_of(pass.format);
    for (int64_t row = 0; row < pass.rows; row++) {
        indices[row] = locate(size, inf, pass.in.data + row * pass.in.pitch, pass.length,
                              (const char *)pass.totals + row * size);
    }
}

/* Sets the totals of `pass` to the extremes of its rows. */
static void find_extremes(const cpu_pass *pass) {
    cpu_for_rows.pass[pass->format->row.dtype][CPU_EXTREME][false](pass);
}

/* Finds where those totals are. */
static void locate_extremes(const cpu_pass *pass, int64_t *indices) {
    const int size = pass->format->row.size;
    size == 1   ? locate_all(1, pass, indices)
    : size == 2 ? locate_all(2, pass, indices)
    : size == 4 ? locate_all(4, pass, indices)
                : locate_all(8, pass, indices);
}

static void search_line(cpu_pass *line, char *codes, int64_t count, void *best, int64_t *index) {
    line->in.data = codes;
    line->rows = 1;
    line->length = count;
    line->totals = best;
    find_extremes(line);
    locate_extremes(line, index);
}

/* Only the first run that has the extreme is read twice. */
static void search_by_runs(cpu_pass *row, int64_t *index) {
    const int size = row->format->row.size;
    const int64_t run = RUN_BYTES >> __builtin_ctz(size), runs = row->length * size / RUN_BYTES;
    const int64_t rest = row->length - runs * run;
    _Alignas(CPU_LINE) char extremes[(MOST_RUNS + 1) * 8];
    cpu_pass part = *row;
    part.in.pitch = RUN_BYTES;
    part.rows = runs;
    part.length = run;
    part.totals = extremes;
    find_extremes(&part);
    if (rest > 0) {
        part.in.data += runs * RUN_BYTES;
        part.rows = 1;
        part.length = rest;
        part.totals = extremes + runs * size;
        find_extremes(&part);
    }
    int64_t first;
    search_line(&part, extremes, runs + (rest > 0), row->totals, &first);
    part.in.data = row->in.data + first * RUN_BYTES;
    part.length = row->length - first * run;
    locate_extremes(&part, index);
    *index += first * run;
}

/* Takes the find of a later pass, if that is better. */
static void keep_better(const cpu_pass *pass, int64_t row, const char *best, int64_t index) {
    const int size = pass->format->row.size;
    char *total = (char *)pass->totals + row * size;
    _Alignas(8) char both[16], winner[8];
    memcpy(both, total, size);
    memcpy(both + size, best, size);
    cpu_pass line = *pass;
    line.is_first = true;
    int64_t later;
    search_line(&line, both, 2, winner, &later);
    if (later) {
        memcpy(total, best, size);
        pass->indices[row] = pass->begin + index;
    }
}

static void search_along(const cpu_pass *pass) {
    const int size = pass->format->row.size;
    const int64_t bytes = pass->length * size;
    const bool is_long = bytes >= 6 * RUN_BYTES;
    const int64_t most = is_long ? 1 : cpu_min(BATCH_BYTES / bytes, CPU_GRANULE);
    _Alignas(CPU_LINE) char best[CPU_GRANULE * 8];
    int64_t indices[CPU_GRANULE];
    cpu_pass batch = *pass;
    batch.is_first = true;
    for (int64_t first = 0; first < pass->rows; first += most) {
        batch.in.data = pass->in.data + first * pass->in.pitch;
        batch.rows = cpu_min(most, pass->rows - first);
        batch.totals = pass->is_first ? (char *)pass->totals + first * size : best;
        if (is_long) {
            search_by_runs(&batch, indices);
        } else {
            find_extremes(&batch);
            locate_extremes(&batch, indices);
        }
        for (int64_t i = 0; i < batch.rows; i++) {
            if (pass->is_first) {
                pass->indices[first + i] = pass->begin + indices[i];
            } else {
                keep_better(pass, first + i, best + i * size, indices[i]);
            }
        }
    }
}

/* It stops at the first true element, or the first false one. */
static void search_along_bool(const cpu_pass *pass) {
    const vu8 ones = repeated(1, 1), wanted = repeated(!pass->wants_least, 1);
    u8 *totals = pass->totals;
    for (int64_t row = 0; row < pass->rows; row++) {
        if (pass->is_first) {
            totals[row] = pass->wants_least;
            pass->indices[row] = pass->begin;
        }
        const char *bytes = pass->in.data + row * pass->in.pitch;
        for (int64_t at = 0; at < pass->length && totals[row] != wanted[0]; at += VECTOR_BYTES) {
            const int count = (int)cpu_min(pass->length - at, VECTOR_BYTES);
            const vu8 x = load_first(bytes + at, count, VECTOR_BYTES);
            const int lane = first_equal(lesser_bytes(x, ones), wanted, 1);
            if (lane < count) {
                totals[row] = wanted[0];
                pass->indices[row] = pass->begin + at + lane;
            }
        }
    }
}

#define DTYPES(X, kind) INTEGERS(X, kind) X(DT_F16, kind) X(DT_F32, kind) X(DT_F64, kind)
DTYPES(DEFINE_KERNELS, CPU_EXTREME)

#define DEFINE_SEARCH(dtype, kind) DEFINE_KERNEL(dtype, kind, across)
#define PUT_SEARCH(dtype, kind)                                                                    \
    put_kernels(dtype, kind, search_along, KERNEL_OF(dtype, kind, across));
DTYPES(DEFINE_SEARCH, CPU_SEARCH)

void CPU_PER_ISA(cpu_fill_row_extremes)(void) {
    DTYPES(PUT_KERNELS, CPU_EXTREME)
    DTYPES(PUT_SEARCH, CPU_SEARCH)
    put_kernels(DT_BF16, CPU_EXTREME, KERNEL_OF(DT_F16, CPU_EXTREME, along),
                KERNEL_OF(DT_F16, CPU_EXTREME, across));
    put_kernels(DT_BF16, CPU_SEARCH, search_along, KERNEL_OF(DT_F16, CPU_SEARCH, across));
    put_kernels(DT_BOOL, CPU_EXTREME, KERNEL_OF(DT_U8, CPU_EXTREME, along),
                KERNEL_OF(DT_U8, CPU_EXTREME, across));
    put_kernels(DT_BOOL, CPU_SEARCH, search_along_bool, NULL);
}
