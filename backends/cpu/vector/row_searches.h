/* argmax and argmin along rows: a pass finds the extreme of each, and then its first place. */
#ifndef DTCHECK_CPU_VECTOR_ROW_SEARCHES_H
#define DTCHECK_CPU_VECTOR_ROW_SEARCHES_H

#include "row_simd.h"

INLINE u64 inf_of(const cpu_format *format) {
    return (((u64)1 << format->row.exponent_bits) - 1) << format->row.mantissa_bits;
}

INLINE u64 code_at(const char *codes, int64_t index, int size) {
    return unsigned_at(codes + index * size, size);
}

/* The first of `count` elements whose bits under `mask` are those of `code`, or a later place. */
INLINE int64_t first_match(int size, const char *codes, int64_t count, u64 code, u64 mask) {
    const int step = VECTOR_BYTES / size;
    const vu8 matters = repeated(mask, size), target = repeated(code, size) & matters;
    int64_t at = 0;
    const int64_t in_fours = mask == UINT64_MAX ? count - 8 * step : -1;
    ROLLED for (; at <= in_fours; at += 4 * step) {
        vu8 equal = {0};
        UNROLLED(k, 4) {
            equal |= is_equal(load_vector(codes + (at + k * step) * size), target, size);
        }
        if (any((vi8)equal)) {
            break;
        }
    }
    ROLLED for (; at + step <= count; at += step) {
        const int lane = first_equal(load_vector(codes + at * size) & matters, target, size);
        if (lane < step) {
            return at + lane;
        }
    }
    if (at == count) {
        return count;
    }
    const vu8 last = load_first(codes + at * size, (int)(count - at) * size, VECTOR_BYTES);
    return at + first_equal(last & matters, target, size);
}

/* Among `count` elements, the first that equals the one at `wanted`, as a search sees them. `inf`
 * is its code, or 0 for integers. */
INLINE int64_t locate(int size, u64 inf, const char *codes, int64_t count, const char *wanted) {
    const u64 magnitude = sign_bit_of(size) - 1, code = code_at(wanted, 0, size);
    const bool is_float = size > 1 && inf;
    if (is_float && (code & magnitude) > inf) {
        int64_t at = 0;
        while ((code_at(codes, at, size) & magnitude) <= inf) {
            at++;
        }
        return at;
    }
    return first_match(size, codes, count, code,
                       is_float && !(code & magnitude) ? magnitude : UINT64_MAX);
}

enum {
    RUN_BYTES = 4 << 10,    /* a long row is searched by the extremes of such runs */
    BATCH_BYTES = 16 << 10, /* of short rows, which stay in the cache to be read again */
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

static __attribute__((noinline)) void search_batches(const cpu_pass *pass) {
    const int size = pass->format->row.size;
    const int64_t bytes = pass->length * size;
    const bool is_long = bytes > BATCH_BYTES;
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

static void search_along(const cpu_pass *pass) {
    if (pass->is_first && pass->begin == 0 &&
        pass->rows * pass->length * pass->format->row.size <= RUN_BYTES) {
        find_extremes(pass);
        locate_extremes(pass, pass->indices);
    } else {
        search_batches(pass);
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

#endif
