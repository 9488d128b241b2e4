/* The passes of sum, mean and prod. */
#include "row_simd.h"

#include <float.h>

/* A product of narrower floats has two vectors of f64, and anything else one vector. */
struct lanes {
    vu8 totals[2];
    vu8 magnitude; /* the largest in a sum of 8-bit floats, and the least that an f32 product had */
};

#include "row_walk.h"

/* It stands for each 8-bit float with a sign bit, a -0, and no code between finite ones. */
#define F8 DT_F8E4M3FN

INLINE dt_dtype lane_dtype(task t) {
    if (!is_integer(t.dtype)) {
        return t.kind == CPU_PRODUCT || t.dtype == DT_F64 ? DT_F64 : DT_F32;
    }
    return t.kind == CPU_SUM && (t.dtype == DT_U16 || (t.dtype == DT_U8 && t.across)) ? DT_U32
                                                                                      : DT_U64;
}

/* In a sum along a row, neighbours may share a lane, and so a step is a whole vector of codes. */
INLINE bool shares_lanes(task t) {
    return t.kind == CPU_SUM && !t.across && t.dtype != DT_F16;
}

INLINE int vectors_of(task t) {
    return t.kind == CPU_PRODUCT && !is_integer(t.dtype) && t.dtype != DT_F64 ? 2 : 1;
}

INLINE int step_of(task t) {
    return vectors_of(t) * VECTOR_BYTES / size_of(shares_lanes(t) ? t.dtype : lane_dtype(t));
}

INLINE vu8 combined(cpu_pass_kind kind, dt_dtype dtype, vu8 a, vu8 b) {
    if (kind != CPU_SUM) {
        return dtype == DT_F32   ? (vu8)((vf32)a * (vf32)b)
               : dtype == DT_F64 ? (vu8)((vf64)a * (vf64)b)
                                 : (vu8)((vu64)a * (vu64)b);
    }
    return dtype == DT_F32   ? (vu8)((vf32)a + (vf32)b)
           : dtype == DT_F64 ? (vu8)((vf64)a + (vf64)b)
           : dtype == DT_U32 ? (vu8)((vu32)a + (vu32)b)
                             : (vu8)((vu64)a + (vu64)b);
}

INLINE vu8 one_of(task t) {
    return lane_dtype(t) == DT_F32 ? repeated(f32_bits(1), 4)
                                   : repeated(is_integer(t.dtype) ? 1 : f64_bits(1), 8);
}

INLINE lanes begin(task t, const cpu_pass *pass, int64_t row) {
    (void)pass, (void)row;
    return t.kind == CPU_SUM ? (lanes){0} : (lanes){{one_of(t), one_of(t)}, one_of(t)};
}

INLINE vf32 sums_of_bf16(vu8 codes) {
    return (vf32)((vu32)codes << 16) + (vf32)((vu32)codes & 0xffff0000);
}

/* With its fields moved to where bf16 has them, a finite 8-bit code is a bf16 that is too small by
 * the difference of the biases. Sums of those round as the true ones do, and adding, unlike
 * multiplying, is quick on subnormals. */
INLINE vf32 sums_of_f8(vu8 codes, const dt_format *row) {
    const u16 fields = 0x8000 | 0x7f << (7 - row->mantissa_bits);
    const int shift = 8 - row->exponent_bits;
    return sums_of_bf16((vu8)((vu16)((vi16)((vu16)codes << 8) >> shift) & fields)) +
           sums_of_bf16((vu8)((vu16)((vi16)codes >> shift) & fields));
}

INLINE vu8 terms_of(task t, const cpu_pass *pass, vu8 codes) {
    if (is_integer(t.dtype)) {
        codes = biased(t, pass, codes);
    }
    if (!shares_lanes(t)) {
        return is_integer(t.dtype) ? widened(codes, size_of(t.dtype), size_of(lane_dtype(t)))
                                   : (vu8)as_floats(t.dtype, codes);
    }
    switch (t.dtype) {
    case DT_U8:
        return (vu8)sums_of_bytes(codes);
    case DT_U16:
        return (vu8)(((vu32)codes & 0xffff) + ((vu32)codes >> 16));
    case DT_U32:
        return (vu8)(((vu64)codes & UINT32_MAX) + ((vu64)codes >> 32));
    case DT_BF16:
        return (vu8)sums_of_bf16(codes);
    case F8:
        return (vu8)sums_of_f8(codes, &pass->format->row);
    default:
        return codes;
    }
}

INLINE vu8 least_magnitude(vu8 x, vu8 least) {
    return (vu8)limit_magnitude((vf32)x, (vf32)least);
}

INLINE void take(task t, const cpu_pass *pass, lanes *l, place p) {
    const vu8 codes = load_codes(pass->in, size_of(t.dtype), step_of(t), p);
    vu8 terms[2] = {terms_of(t, pass, codes)};
    if (vectors_of(t) == 2) {
        const vf32 factors = (vf32)or_neutral(terms[0], repeated(f32_bits(1), 4), 4, p);
        terms[0] = (vu8)as_doubles(factors, 0);
        terms[1] = (vu8)as_doubles(factors, 1);
    } else if (t.kind != CPU_SUM) {
        const u64 bias = is_integer(t.dtype) ? bias_of(t, pass) : 0;
        terms[0] = or_neutral((vu8)((vu64)terms[0] - bias), one_of(t), size_of(lane_dtype(t)), p);
    }
    UNROLLED(k, vectors_of(t)) {
        l->totals[k] = held(combined(t.kind, lane_dtype(t), l->totals[k], terms[k]));
    }
    if (t.dtype == F8) {
        l->magnitude = held(greater_lanes(l->magnitude, codes & 0x7f, 1));
    } else if (t.kind == CPU_F32_PRODUCT) {
        l->magnitude = held(least_magnitude(l->totals[0], l->magnitude));
    }
}

INLINE lanes joined(task t, lanes a, lanes b) {
    UNROLLED(k, vectors_of(t)) {
        a.totals[k] = combined(t.kind, lane_dtype(t), a.totals[k], b.totals[k]);
    }
    a.magnitude = t.dtype == F8
                      ? greater_lanes(a.magnitude, b.magnitude, 1)
                      : least_magnitude(a.totals[0], least_magnitude(a.magnitude, b.magnitude));
    return a;
}

/* The sum of the infinities and NaNs in a row of 8-bit floats. */
static f64 sum_of_specials(const u8 *codes, int64_t count, u32 largest, u32 inf) {
    f64 sum = 0;
    for (int64_t i = 0; i < count; i++) {
        const u32 magnitude = codes[i] & 0x7f;
        sum += magnitude <= largest ? 0
               : magnitude != inf   ? NAN
               : codes[i] >> 7      ? -INFINITY
                                    : INFINITY;
    }
    return sum;
}

/* The first or the second half of the totals, in 64 bits. */
INLINE vu8 wide_totals(task t, const cpu_pass *pass, lanes l, int half) {
    vu8 x = l.totals[vectors_of(t) == 2 ? half : 0];
    if (lane_dtype(t) == DT_F32) {
        return (vu8)as_doubles((vf32)x, half);
    }
    if (lane_dtype(t) == DT_U32) {
        x = widened(half ? moved_down(x, VECTOR_BYTES / 2) : x, 4, 8);
    }
    if (is_integer(t.dtype) && t.kind == CPU_SUM) { /* the zeros of a last step had a bias too */
        const u64 terms = t.across ? pass->length : cpu_round_up(pass->length, step_of(t));
        x = (vu8)((vu64)x - terms * bias_of(t, pass));
    }
    return x;
}

INLINE void update(task t, const cpu_pass *pass, u64 *totals, vu8 x, int width) {
    if (!pass->is_first) {
        x = combined(t.kind, is_integer(t.dtype) ? DT_U64 : DT_F64, load_low(totals, width), x);
    }
    memcpy(totals, &x, width);
}

/* `pass` is of one row, or across one step of them. */
static __attribute__((noinline)) void multiply_again(cpu_pass *pass, bool across) {
    f64 wide[LANES] = {0};
    f32 *narrow = pass->totals;
    pass->totals = pass->in_f32 ? wide : pass->totals;
    cpu_for_rows.pass[pass->format->row.dtype][CPU_PRODUCT][across](pass);
    for (int64_t row = 0; pass->in_f32 && row < pass->rows; row++) {
        narrow[row] = (f32)wide[row];
    }
}

INLINE void end(task t, const cpu_pass *pass, lanes l, int64_t row) {
    u64 *totals = pass->totals;
    const bool in_f32 = t.across && lane_dtype(t) == DT_F32 && pass->in_f32;
    const vf32 product = (vf32)l.totals[0];
    if (t.kind == CPU_F32_PRODUCT &&
        __builtin_expect(any((vi8)(((vf32)l.magnitude < FLT_MIN) | (product * 0 != 0))), 0)) {
        multiply_again(
            &(cpu_pass){.in = {pass->in.data + row * (t.across ? size_of(t.dtype) : pass->in.pitch),
                               pass->in.pitch},
                        .rows = t.across ? cpu_min(pass->rows - row, LANES) : 1,
                        .length = pass->length,
                        .format = cpu_format_of(t.dtype),
                        .is_first = pass->is_first,
                        .in_f32 = in_f32,
                        .totals = (char *)totals + row * (in_f32 ? 4 : 8)},
            t.across);
        return;
    }
    if (in_f32) {
        store_vector((f32 *)totals + row, l.totals[0]);
        return;
    }
    if (t.kind == CPU_F32_PRODUCT) {
        t.kind = CPU_PRODUCT;
        l = (lanes){{(vu8)as_doubles(product, 0), (vu8)as_doubles(product, 1)}, {0}};
    }
    if (t.across) {
        const int halves = step_of(t) * 8 / VECTOR_BYTES;
        UNROLLED(half, halves) {
            update(t, pass, totals + row + half * LANES / 2, wide_totals(t, pass, l, half),
                   VECTOR_BYTES);
        }
        return;
    }
    const dt_dtype dtype = lane_dtype(t);
    vu8 *x = l.totals;
    *x = vectors_of(t) == 2 ? combined(t.kind, dtype, x[0], x[1]) : *x;
    const int rounds = __builtin_ctz(VECTOR_BYTES / size_of(dtype)) - 1;
    UNROLLED(round, rounds) {
        *x = combined(t.kind, dtype, *x, moved_down(*x, VECTOR_BYTES / 2 >> round));
    }
    if (t.kind == CPU_SUM && t.dtype == dtype && !is_integer(dtype) && pass->in_pairs) {
        update(t, pass, totals + 2 * row, wide_totals(t, pass, l, 0), 16);
        return;
    }
    *x = combined(t.kind, dtype, *x, moved_down(*x, size_of(dtype)));
    vu8 total = wide_totals(t, pass, l, 0);
    if (t.dtype == F8) {
        const cpu_format *format = pass->format;
        const vu8 limit = repeated(format->largest_magnitude, 1);
        f64 sum = ((vf64)total)[0] * f64_from_bits((u64)(1023 + 127 - format->row.bias) << 52);
        if (any((vi8)is_greater(l.magnitude, limit, 1))) {
            sum = sum_of_specials((const u8 *)pass->in.data + row * pass->in.pitch, pass->length,
                                  format->largest_magnitude, format->inf_magnitude);
        }
        total = repeated(f64_bits(sum), 8);
    }
    update(t, pass, totals + row, total, 8);
}

NUMBERS(DEFINE_KERNELS, CPU_SUM)
NUMBERS(DEFINE_KERNELS, CPU_PRODUCT)
DEFINE_KERNELS(DT_F32, CPU_F32_PRODUCT)
HALVES(DEFINE_KERNELS, CPU_F32_PRODUCT)
DEFINE_KERNEL(DT_F8E4M3FN, CPU_SUM, along)

/* Only AVX-512 multiplies 64-bit lanes in one step, so elsewhere a short row is quicker without. */
static void multiply_along_u64(const cpu_pass *pass) {
    if (VECTOR_BYTES == 64 || pass->length > 128) {
        KERNEL_OF(DT_U64, CPU_PRODUCT, along)(pass);
        return;
    }
    u64 *totals = pass->totals;
    const int64_t length = pass->length;
    for (int64_t row = 0; row < pass->rows; row++) {
        u64 product = pass->is_first ? 1 : totals[row];
        int64_t at = 0;
        for (; at + 4 <= length; at += 4) {
            const u64 *x = (const u64 *)(pass->in.data + row * pass->in.pitch) + at;
            u64 four = (x[0] * x[1]) * (x[2] * x[3]);
            __asm__("" : "+r"(four)); /* or it is vectorised */
            product *= four;
        }
        for (; at < length; at++) {
            u64 one = ((const u64 *)(pass->in.data + row * pass->in.pitch))[at];
            __asm__("" : "+r"(one));
            product *= one;
        }
        totals[row] = product;
    }
}

void CPU_PER_ISA(cpu_fill_row_sums)(void) {
    NUMBERS(PUT_KERNELS, CPU_SUM)
    NUMBERS(PUT_KERNELS, CPU_PRODUCT)
    put_kernels(DT_U64, CPU_PRODUCT, multiply_along_u64, KERNEL_OF(DT_U64, CPU_PRODUCT, across));
    PUT_KERNELS(DT_F32, CPU_F32_PRODUCT)
    HALVES(PUT_KERNELS, CPU_F32_PRODUCT)
    PUT_BOOL_AND_COMPLEX_SUMS(CPU_SUM)
    static const dt_dtype f8[] = {DT_F8E4M3FN, DT_F8E5M2, DT_F8E3M4, DT_F8E4M3};
    for (size_t i = 0; i < sizeof f8 / sizeof *f8; i++) {
        put_kernels(f8[i], CPU_SUM, KERNEL_OF(DT_F8E4M3FN, CPU_SUM, along), NULL);
    }
}
