/* Sums and products of f8 values that never leave their bytes. Tables of 16 entries do the work of
 * shifts.
 *
 * A *wide code* is a magnitude's code with the exponent let below that of the least normal value,
 * so that subnormals are normalised. It is signed, and grows by `one` with each binade. */
#include "vector/fused.h"
#include "vector/narrow_lanes.h"

typedef struct tables {
    vu8 normalise; /* what to add to a code to make it wide */

    vu8 logs;          /* by mantissa, how far the logarithm is above it, in eighths of an ulp */
    vu8 thresholds;    /* by a sum of wide codes, the sum of logs past which it rounds up */
    vu8 subnormals[2]; /* by the same, 16 times the code, plus what makes the logs carry then */

    vu8 addends[3]; /* by its wide code in the greater's binade, the lesser as a significand */
    vu8 cancelled;  /* by half of a significand below 32, its wide code */
    vu8 narrow;     /* by half of a wide code, the subnormal code */
} tables;

/* Those that have -0, and a mantissa of at most three bits. */
static const dt_dtype dtypes[] = {DT_F8E4M3FN, DT_F8E5M2, DT_F8E4M3};
enum { DTYPES = sizeof dtypes / sizeof *dtypes };
static tables all_tables[DTYPES];
static const tables *tables_of[DT_DTYPE_END];
static cpu_kernel general[DT_OP_END]; /* for granules that hold inf or NaN */

enum {
    UNIT = 64,        /* a significand of 1, so that a sum of two fits in a byte */
    WIDE_ZERO = -118, /* far below the rest, and with a place of its own in `narrow` */
};

/* Values here are in units of the least normal one. */
static f64 value_of(int wide, int one) {
    const int mantissa = (wide + 128) % one;
    return ldexp(1 + (f64)mantissa / one, (wide - mantissa) / one - 1);
}

static int code_of(f64 value, int one, bool is_wide) {
    const int binade = is_wide ? ilogb(value) : MAX(ilogb(value), 0);
    const f64 ulps = ldexp(value * one, -binade);
    return binade * one + (int)(ulps - remainder(ulps, 1));
}

static void set_entry(vu8 *table, int index, int value) {
    for (int lane = index & 15; lane < VECTOR_BYTES; lane += 16) {
        (*table)[lane] = (u8)value;
    }
}

/* An index reaches each table that starts at or below it, so each holds a change from the last. */
static void set_chained_entry(vu8 *chain, int index, int value) {
    for (int k = 0; k < index / 16; k++) {
        value ^= chain[k][index % 16];
    }
    set_entry(&chain[index / 16], index, value);
}

/* The pairs of mantissas whose wide codes have this sum give one code, or two in a row. The sum of
 * their logs tells which. Returns 16 times the lower, plus 15, less the greatest sum that gives it.
 */
static int product_entry(const tables *t, int sum, int one) {
    int entry = INT32_MAX;
    for (int first = 0; first < one; first++) {
        const int second = sum - first;
        const int code = code_of(value_of(one + first, one) * value_of(second, one), one, false);
        entry = MIN(entry, 16 * code + 15 - t->logs[first] - t->logs[second & 15]);
    }
    return entry;
}

static void fill_tables(tables *t, int one) {
    for (int i = 0; i < 16; i++) {
        const int mantissa = i % one;
        const int wide = i == 0 ? WIDE_ZERO : code_of((f64)i / one, one, true);
        set_entry(&t->normalise, i, i < one ? wide - i : 0);
        if (i < one) {
            set_entry(&t->narrow, (u8)wide / 2, i);
        }
        set_entry(&t->logs, i, (int)lround(8 * (one * log2(1 + (f64)mantissa / one) - mantissa)));
        set_entry(&t->cancelled, i, i == 0 ? WIDE_ZERO : code_of(2.0 * i / UNIT, one, true));
    }
    for (int i = 0; i < 32; i++) {
        set_entry(&t->thresholds, i, 15 - product_entry(t, 16 + i, one) % 16);
        set_chained_entry(t->subnormals, i, product_entry(t, one - 33 + i, one));
    }
    for (int i = 0; i < 48; i++) {
        const f64 exact = UNIT * value_of(i - 32, one);
        set_chained_entry(t->addends, i, (int)exact | (exact != (int)exact));
    }
}

INLINE vu8 each(int value) {
    return (vu8){0} + (u8)value;
}

INLINE vi8 widened(const tables *t, vu8 code) {
    return (vi8)(code + by_nibble(t->normalise, saturated_sum_u8(code, each(0x70))));
}

/* A product of two subnormals is 0, whatever is made of the greater. */
INLINE vi8 product_of(const tables *t, vu8 greater, vu8 lesser, int one, int bias) {
    vi8 wide = widened(t, lesser), sum = saturated_sum_i8(wide, (vi8)(greater - (u8)(bias * one)));
    vu8 logs = by_nibble(t->logs, greater) + by_nibble(t->logs, (vu8)wide & 15);
    /* The last sum of the subnormal range always rounds up out of it. */
    vi8 rises = ((vi8)logs > (vi8)by_nibble(t->thresholds, (vu8)sum)) | (sum == (i8)(one - 1));
    vi8 index = lesser_i8(sum, (vi8)each(one - 2));
    vu8 entry = by_nibble(t->subnormals[0], (vu8)(index + (i8)(33 - one))) ^
                by_nibble(t->subnormals[1], (vu8)(index + (i8)(17 - one)));
    return greater_i8(saturated_difference_i8(sum, rises),
                      (vi8)((vu8)((vu16)(entry + logs) >> 4) & 15));
}

/* The significands are added with two or three guard bits and a sticky one. From the binade below
 * the greater's to that above it, the code is the least of three linear functions of their sum.
 * Further down the sum is exact, as a subnormal one is. */
INLINE vi8 sum_of(const tables *t, vu8 greater, vu8 lesser, vi8 opposite, int bits) {
    const int one = 1 << bits, guard = 6 - bits;
    vu8 base = excess_u8(greater & (u8)-one, each(one));
    vu8 index = (vu8)saturated_difference_i8(widened(t, lesser), (vi8)base);
    vu8 addend = by_nibble(t->addends[0], index + 32) ^ by_nibble(t->addends[1], index + 16) ^
                 by_nibble(t->addends[2], index);
    vu8 sum = (vu8)((vu16)(greater - base) << guard) + (vu8)signed_as_i8((vi8)addend, opposite | 1);
    vu8 above = mean_u8(sum, each(2 * UNIT - 1)) | (sum & 1);
    vu8 scaled =
        lesser_u8(lesser_u8(sum, above), excess_u8(saturated_sum_u8(sum, sum), each(UNIT)));
    scaled += (u8)((1 << (guard - 1)) - 1) + ((vu8)((vu16)scaled >> guard) & 1);
    vu8 code = ((vu8)((vu16)scaled >> guard) & (u8)(0xff >> guard)) +
               by_nibble(t->cancelled, saturated_sum_u8(above, each(0x70 - UNIT)));
    vi8 wide = saturated_sum_i8((vi8)base, (vi8)code);
    return greater_i8(wide, (vi8)by_nibble(t->narrow, mean_u8((vu8)wide, each(0))));
}

/* Stops at the first granule that holds inf or NaN, and returns where that is. */
INLINE int64_t compute_finite(const cpu_work *work, dt_op op, int bits, int64_t i) {
    enum { VECTORS = CPU_GRANULE / STEP };
    const tables t = *tables_of[work->from->row.dtype];
    const int bias = (1 << (6 - bits)) - 1;
    const vi8 largest = (vi8)each((int)work->from->largest_magnitude);
    const u8 *as = work->in[0], *bs = work->in[1];
    u8 *out = work->out;
    for (const int64_t count = work->count; i < count; i += CPU_GRANULE) {
        vu8 results[VECTORS], greatest = {0};
        UNROLLED(k, VECTORS) {
            vu8 a = load_vector(as + i + k * STEP);
            vu8 b = load_vector(bs + i + k * STEP) ^ each(op == DT_OP_SUBTRACT ? 0x80 : 0);
            vu8 greater = max_u8(a & 0x7f, b & 0x7f), lesser = lesser_u8(a & 0x7f, b & 0x7f);
            greatest = k == 0 ? greater : max_u8(greatest, greater);
            vi8 code = op == DT_OP_MULTIPLY ? product_of(&t, greater, lesser, 1 << bits, bias)
                                            : sum_of(&t, greater, lesser, (vi8)(a ^ b), bits);
            vu8 sign = op == DT_OP_MULTIPLY ? a ^ b : b ^ ((a ^ b) & ((b & 0x7f) - greater));
            results[k] = (vu8)lesser_i8(code, largest + 1) | (sign & 0x80);
            if (op != DT_OP_MULTIPLY) {
                results[k] &= (vu8)((a ^ b) != 0x80); /* x - x is +0 */
            }
        }
        if (any((vi8)greatest > largest)) {
            break;
        }
        UNROLLED(k, VECTORS) {
            store_vector(out + i + k * STEP, results[k]);
        }
    }
    return i;
}

INLINE void compute(const cpu_work *work, dt_op op, int bits) {
    for (int64_t i = 0; (i = compute_finite(work, op, bits, i)) < work->count; i += CPU_GRANULE) {
        cpu_work granule = {(u8 *)work->out + i,
                            {(const u8 *)work->in[0] + i, (const u8 *)work->in[1] + i},
                            work->from,
                            work->to,
                            CPU_GRANULE};
        general[op](&granule);
    }
}

/* X(id, name) */
#define OPERATIONS(X) X(DT_OP_ADD, add) X(DT_OP_SUBTRACT, subtract) X(DT_OP_MULTIPLY, multiply)

#define DEFINE_OPERATION(id, name)                                                                 \
    static void name(const cpu_work *work) {                                                       \
        if (work->from->row.mantissa_bits == 3) {                                                  \
            compute(work, id, 3);                                                                  \
        } else {                                                                                   \
            compute(work, id, 2);                                                                  \
        }                                                                                          \
    }
OPERATIONS(DEFINE_OPERATION)

/* Needs the general kernels in the table already. One of those serves all the dtypes. */
void CPU_PER_ISA(cpu_fill_f8_arithmetic)(cpu_kernels *table) {
    for (int d = 0; d < DTYPES; d++) {
        tables_of[dtypes[d]] = &all_tables[d];
        fill_tables(&all_tables[d], 1 << dt_format_of(dtypes[d])->mantissa_bits);
#define FILL_OPERATION(id, name)                                                                   \
    general[id] = table->op[id][dtypes[d]];                                                        \
    table->op[id][dtypes[d]] = name;
        OPERATIONS(FILL_OPERATION)
    }
}
