/* Sums and products of f8 values that never leave their bytes, with VBMI's lookups in tables of
 * 128.
 *
 * A magnitude first becomes a *wide code*: its own code plus OFFSET, with subnormals normalised
 * into the room below, and 0 for zero. The rounded result then depends only on the two mantissas,
 * on whether the signs differ, and on one of a few *levels*: the gap between the exponents in a
 * sum, and the depth among the subnormals in a product. */
#include "portable/loops.h"

#include <immintrin.h>

enum {
    OFFSET = 64,
    SPECIAL = 255, /* the wide code of inf and NaN */
    LEVELS = 6,    /* past these, an addend changes nothing and a product is zero */
    ENTRIES = 128,
    AHEAD = 2048 /* the loop is too long for the hardware to fetch this far ahead by itself */
};

typedef __m512i bytes;

typedef union table {
    u8 at[ENTRIES];
    bytes halves[2];
} table;

typedef struct tables {
    table widen, narrow;
    /* By level, and by opposite signs << 6 | the greater's mantissa << 3 | the lesser's. */
    table sums[LEVELS];     /* what to add to the greater wide code */
    table products[LEVELS]; /* the code, had the exponent been at most the least normal one */
} tables;

/* Those that have -0, and a mantissa of at most three bits. */
static const dt_dtype dtypes[] = {DT_F8E4M3FN, DT_F8E5M2, DT_F8E4M3};
enum { DTYPES = sizeof dtypes / sizeof *dtypes };
static tables all_tables[DTYPES];
static const tables *tables_of[DT_DTYPE_END];
static cpu_kernel general[DT_OP_END]; /* for granules that hold inf or NaN */

/* The code of value / 2^shift, counted in ulps of the binade whose first code is `one`, and
 * rounded to nearest even. Below that binade it is a subnormal's code, unless `normalises`. */
static int code_of(int value, int shift, int one, bool normalises) {
    int binades = 0;
    for (; value >= 2 * one << shift; binades++) {
        shift++;
    }
    for (; normalises && value > 0 && value < one << shift; binades--) {
        value *= 2;
    }
    int rounded = (2 * value + (1 << shift) - 1 + (value >> shift & 1)) >> (shift + 1);
    return binades * one + rounded;
}

static void fill_tables(tables *t, const cpu_format *format) {
    int bits = format->row.mantissa_bits, one = 1 << bits;
    for (int code = 1; code < ENTRIES; code++) {
        int wide = OFFSET + (code < one ? code_of(code, 0, one, true) : code);
        t->widen.at[code] = code > (int)format->largest_magnitude ? SPECIAL : wide;
        if (wide < ENTRIES) {
            t->narrow.at[wide] = code;
        }
    }
    for (int level = 0; level < LEVELS; level++) {
        for (int i = 0; i < ENTRIES; i++) {
            int greater = one + (i >> 3) % one, lesser = one + i % one;
            int sum = (greater << level) + (i & 64 ? -lesser : lesser);
            t->sums[level].at[i] = code_of(sum, level, one, true) - greater;
            t->products[level].at[i] = code_of(greater * lesser, bits + level, one, false);
        }
    }
}

INLINE bytes each(int value) {
    return _mm512_set1_epi8((char)value);
}

/* The top bit of an index is ignored. */
INLINE bytes look_up(const table *table, bytes index) {
    return _mm512_permutex2var_epi8(table->halves[0], index, table->halves[1]);
}

/* `level` counts in steps of `step`. Each lookup replaces the indices of its own level only. */
INLINE bytes look_up_level(const table *levels, bytes level, int step, bytes index) {
    UNROLLED(k, LEVELS) {
        index = _mm512_mask2_permutex2var_epi8(levels[k].halves[0], index,
                                               _mm512_cmpeq_epi8_mask(level, each(k * step)),
                                               levels[k].halves[1]);
    }
    return _mm512_maskz_mov_epi8(_mm512_cmplt_epu8_mask(level, each(LEVELS * step)), index);
}

INLINE bytes mantissas(bytes greater, bytes lesser, int one) {
    return _mm512_slli_epi16(greater & each(one - 1), 3) | (lesser & each(one - 1));
}

/* A subnormal sum is exact, so it is narrowed without a second rounding. */
INLINE bytes sum_of(const tables *t, bytes greater, bytes lesser, bytes opposite, int one) {
    bytes gap = _mm512_sub_epi8(greater & each(-one), lesser & each(-one));
    bytes index = mantissas(greater, lesser, one) | (_mm512_srli_epi16(opposite, 1) & each(64));
    bytes wide = _mm512_add_epi8(greater, look_up_level(t->sums, gap, one, index));
    return _mm512_mask_sub_epi8(look_up(&t->narrow, wide), _mm512_movepi8_mask(wide), wide,
                                each(OFFSET));
}

/* The sum of two exponents would overflow a byte, so their mean stands in for it. */
INLINE bytes product_of(const tables *t, bytes greater, bytes lesser, int one, int bias) {
    bytes mean = _mm512_avg_epu8(greater & each(-one), lesser & each(-one));
    bytes least_normal = each(OFFSET + (1 + bias) * one / 2);
    bytes above = _mm512_subs_epu8(mean, least_normal),
          below = _mm512_subs_epu8(least_normal, mean);
    bytes code = look_up_level(t->products, below, one / 2, mantissas(greater, lesser, one));
    return _mm512_maskz_adds_epu8(_mm512_test_epi8_mask(lesser, lesser), code,
                                  _mm512_adds_epu8(above, above));
}

/* The address may lie past the operand, where adding to a pointer would be undefined. */
INLINE void fetch_ahead(const u8 *at) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)at + AHEAD));
}

/* Stops at the first granule that holds inf or NaN, and returns where that is. */
INLINE int64_t compute_finite(const cpu_work *work, dt_op op, int64_t i) {
    const tables *t = tables_of[work->from->row.dtype];
    const int one = 1 << work->from->row.mantissa_bits, bias = work->from->row.bias;
    const bytes overflow = each((int)work->from->largest_magnitude + 1), sign = each(0x80);
    const u8 *as = work->in[0], *bs = work->in[1];
    u8 *out = work->out;
    for (const int64_t count = work->count; i < count; i += CPU_GRANULE) {
        fetch_ahead(as + i);
        fetch_ahead(bs + i);
        bytes a = _mm512_loadu_si512(as + i);
        bytes b = _mm512_loadu_si512(bs + i) ^ each(op == DT_OP_SUBTRACT ? 0x80 : 0);
        bytes wide_a = look_up(&t->widen, a), wide_b = look_up(&t->widen, b), result;
        bytes greater = _mm512_max_epu8(wide_a, wide_b), lesser = _mm512_min_epu8(wide_a, wide_b);
        if (_mm512_cmpeq_epi8_mask(greater, each(SPECIAL))) {
            break;
        }
        if (op == DT_OP_MULTIPLY) {
            result = _mm512_min_epu8(product_of(t, greater, lesser, one, bias), overflow) |
                     ((a ^ b) & sign);
        } else {
            bytes leader = _mm512_mask_mov_epi8(b, _mm512_cmpeq_epi8_mask(wide_a, greater), a);
            result =
                _mm512_min_epu8(sum_of(t, greater, lesser, a ^ b, one), overflow) | (leader & sign);
            result = _mm512_maskz_mov_epi8(_mm512_cmpneq_epi8_mask(a ^ b, sign),
                                           result); /* x - x is +0 */
        }
        _mm512_storeu_si512(out + i, result);
    }
    return i;
}

INLINE void compute(const cpu_work *work, dt_op op) {
    for (int64_t i = 0; (i = compute_finite(work, op, i)) < work->count; i += CPU_GRANULE) {
        cpu_work granule = {(u8 *)work->out + i,
                            {(const u8 *)work->in[0] + i, (const u8 *)work->in[1] + i},
                            work->from,
                            work->to,
                            CPU_GRANULE};
        general[op](&granule);
    }
}

static void add(const cpu_work *work) {
    compute(work, DT_OP_ADD);
}

static void subtract(const cpu_work *work) {
    compute(work, DT_OP_SUBTRACT);
}

static void multiply(const cpu_work *work) {
    compute(work, DT_OP_MULTIPLY);
}

/* Needs the fused kernels in the table already. One of those serves all the dtypes. */
void cpu_fill_f8_tables_avx512(cpu_kernels *kernels) {
    static const struct {
        dt_op op;
        cpu_kernel kernel;
    } faster[] = {{DT_OP_ADD, add}, {DT_OP_SUBTRACT, subtract}, {DT_OP_MULTIPLY, multiply}};
    for (int d = 0; d < DTYPES; d++) {
        tables_of[dtypes[d]] = &all_tables[d];
        fill_tables(&all_tables[d], cpu_format_of(dtypes[d]));
        for (int k = 0; k < 3; k++) {
            general[faster[k].op] = kernels->op[faster[k].op][dtypes[d]];
            kernels->op[faster[k].op][dtypes[d]] = faster[k].kernel;
        }
    }
}
