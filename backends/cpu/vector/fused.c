/* The hot kernels: each loads, computes and stores without leaving the registers. */
#include "vector/fused.h"
#include "vector/codecs.h"

#include <float.h>

#define DEFINE_OPERATOR(name, operator)                                                            \
    INLINE quad name(quad a, quad b) {                                                             \
        EACH_PART(k) {                                                                             \
            a.part[k] = a.part[k] operator b.part[k];                                              \
        }                                                                                          \
        return a;                                                                                  \
    }
DEFINE_OPERATOR(add, +)
DEFINE_OPERATOR(multiply, *)
DEFINE_OPERATOR(divide, /)

INLINE f64 total(quad sums) {
    vf32 lanes = (sums.part[0] + sums.part[1]) + (sums.part[2] + sums.part[3]);
    f32 columns[4] = {0};
    for (int lane = 0; lane < LANES; lane += 4) {
        EACH_PART(k) {
            columns[k] += lanes[lane + k];
        }
    }
    return (columns[0] + columns[1]) + (columns[2] + columns[3]);
}

#define DEFINE_SUM(codec)                                                                          \
    static void sum_##codec(const cpu_work *work) {                                                \
        const codec##_element *in = work->in[0];                                                   \
        const cpu_format from = *work->from;                                                       \
        const int64_t count = cpu_padded(work->count);                                             \
        quad sums = {0};                                                                           \
        for (int64_t i = 0; i < count; i += QUAD) {                                                \
            sums = add(sums, load_##codec(in + i, &from));                                         \
        }                                                                                          \
        *(f64 *)work->out += total(sums);                                                          \
    }
DEFINE_SUM(f32)
DEFINE_SUM(f16)
DEFINE_SUM(bf16_pairs)
DEFINE_SUM(small)

/* With its fields moved to where bf16 has them, a finite 8-bit code is a bf16 that is too small by
 * the difference of the biases. Sums of those round as the true ones do, and adding, unlike
 * multiplying, is quick on subnormals. A block that holds inf or NaN is summed again. */
static void sum_f8(const cpu_work *work) {
    const u8 *in = work->in[0];
    const dt_format row = work->from->row;
    const int64_t count = cpu_padded(work->count);
    const u16 fields = 0x8000 | 0x7f << (7 - row.mantissa_bits);
    quad sums = {0};
    vu8 largest = {0};
    for (int64_t i = 0; i < count; i += QUAD) {
        vu8 codes = load_vector(in + i);
        vi16 pairs[] = {(vi16)((vu16)codes << 8), (vi16)codes};
        largest = max_u8(largest, codes & 0x7f);
        EACH_PART(k) {
            vu32 words = (vu32)((vu16)(pairs[k / 2] >> (8 - row.exponent_bits)) & fields);
            sums.part[k] += (vf32)(k % 2 ? words & 0xffff0000 : words << 16);
        }
    }
    if (any(largest > (u8)work->from->largest_magnitude)) {
        sum_small(work);
        return;
    }
    f64 rebias = f64_from_bits((u64)(1023 + 127 - row.bias) << 52);
    *(f64 *)work->out += total(sums) * rebias;
}

/* The zeros that pad the last granule are no factors. */
INLINE quad as_factors(quad x, int64_t count) {
    if (__builtin_expect(count < QUAD, 0)) {
        vi32 lanes;
        UNROLLED(lane, LANES) {
            lanes[lane] = lane;
        }
        EACH_PART(k) {
            x.part[k] =
                (vf32)choose(lanes + k * LANES < (i32)count, (vu32)x.part[k], splat(f32_bits(1)));
        }
    }
    return x;
}

INLINE vf64 wide_product(quad x) {
    f32 lanes[QUAD];
    vf64 parts[4];
    store_f32(lanes, x, NULL);
    EACH_PART(k) {
        parts[k] =
            load_as_doubles(lanes + k * LANES) * load_as_doubles(lanes + k * LANES + LANES / 2);
    }
    return (parts[0] * parts[1]) * (parts[2] * parts[3]);
}

/* The lanes are f32. A block in which one leaves the normal range is multiplied again in f64. */
#define DEFINE_PROD(codec)                                                                         \
    static void prod_##codec(const cpu_work *work) {                                               \
        const codec##_element *in = work->in[0];                                                   \
        const int64_t count = work->count;                                                         \
        const vf32 ones = (vf32){0} + 1;                                                           \
        quad lanes = {{ones, ones, ones, ones}}, least = lanes;                                    \
        for (int64_t i = 0; i < count; i += QUAD) {                                                \
            lanes = multiply(lanes, as_factors(load_##codec(in + i, NULL), count - i));            \
            EACH_PART(k) {                                                                         \
                least.part[k] = limit_magnitude(lanes.part[k], least.part[k]);                     \
            }                                                                                      \
        }                                                                                          \
        vf64 product = wide_product(lanes);                                                        \
        vf32 lowest =                                                                              \
            min_f32(min_f32(least.part[0], least.part[1]), min_f32(least.part[2], least.part[3])); \
        if (any((vi8)(lowest < FLT_MIN) | (vi8)(product * 0 != 0))) {                              \
            product = (vf64){0} + 1;                                                               \
            for (int64_t i = 0; i < count; i += QUAD) {                                            \
                product *= wide_product(as_factors(load_##codec(in + i, NULL), count - i));        \
            }                                                                                      \
        }                                                                                          \
        UNROLLED(round, __builtin_ctz(LANES / 2)) {                                                \
            product *= SWAPPED_LANES(product, 1 << round);                                         \
        }                                                                                          \
        *(f64 *)work->out *= product[0];                                                           \
    }
DEFINE_PROD(f32)
DEFINE_PROD(f16)
DEFINE_PROD(bf16)

INLINE quad load_scales(const void *scales, int64_t i) {
    return load_f32((const f32 *)scales + i, NULL);
}

INLINE void store_codes(u8 *to, quad quotients, const i32 *zero_points, bool is_signed) {
    vi32 words[4];
    quotients = limit_for_bytes(quotients);
    EACH_PART(k) {
        words[k] = round_to_i32(quotients.part[k]) + (vi32)load_vector(zero_points + k * LANES);
    }
    store_words_as_bytes(to, words, is_signed);
}

#define QUOTIENTS divide(load_f32(a + i, &from), load_scales(b, i))
FUSED(quantize_byte, 1, f32, u8, store_codes(results, QUOTIENTS, (const i32 *)c + i, to.least < 0))
FUSED(quantize_small, 1, f32, u8, store_small(results, QUOTIENTS, &to))
/* Adding the zero point turns -0 into +0. */
FUSED(quantize_f4, 1, f32, u8, store_small(results, add(QUOTIENTS, (quad){0}), &to))

INLINE quad load_offset_codes(const u8 *from, const i32 *zero_points, bool is_signed) {
    quad x;
    EACH_PART(k) {
        vi32 codes =
            is_signed ? load_i8_lanes(from + k * LANES) : (vi32)load_u8_lanes(from + k * LANES);
        x.part[k] =
            __builtin_convertvector(codes - (vi32)load_vector(zero_points + k * LANES), vf32);
    }
    return x;
}

#define DEFINE_DEQUANTIZE(codec, values)                                                           \
    FUSED(dequantize_##codec, 1, u8, f32,                                                          \
          store_f32(results, multiply(values, load_scales(b, i)), &to))
DEFINE_DEQUANTIZE(small, load_small(a + i, &from))
DEFINE_DEQUANTIZE(i8, load_offset_codes(a + i, (const i32 *)c + i, true))
DEFINE_DEQUANTIZE(u8, load_offset_codes(a + i, (const i32 *)c + i, false))

static void stream(void *to, const void *from, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i += VECTOR_BYTES) {
        stream_vector((char *)to + i, load_vector((const char *)from + i));
    }
}

static void put_small(cpu_kernels *table, dt_op op, cpu_kernel kernel) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (fits_in_f16(dt_format_of(dtype))) {
            table->op[op][dtype] = kernel;
        }
    }
}

void CPU_PER_ISA(cpu_fill_vector)(cpu_kernels *table) {
    CPU_PER_ISA(cpu_fill_vector_casts)(table);
    CPU_PER_ISA(cpu_fill_truths)(table);
    CPU_PER_ISA(cpu_fill_narrow_arithmetic)(table);
    CPU_PER_ISA(cpu_fill_f8_arithmetic)(table);
    CPU_PER_ISA(cpu_fill_codes_8)(table);
    CPU_PER_ISA(cpu_fill_codes_16)(table);
    table->op[DT_OP_SUM][DT_F16] = sum_f16;
    table->op[DT_OP_SUM][DT_BF16] = sum_bf16_pairs;
    put_small(table, DT_OP_SUM, sum_small);
    table->op[DT_OP_PROD][DT_F32] = prod_f32;
    table->op[DT_OP_PROD][DT_F16] = prod_f16;
    table->op[DT_OP_PROD][DT_BF16] = prod_bf16;
    table->op[DT_OP_SUM][DT_F32] = sum_f32;
    table->op[DT_OP_SUM][DT_F8E4M3FN] = table->op[DT_OP_SUM][DT_F8E5M2] = sum_f8;
    table->op[DT_OP_SUM][DT_F8E3M4] = table->op[DT_OP_SUM][DT_F8E4M3] = sum_f8;
    put_small(table, DT_OP_DEQUANTIZE, dequantize_small);
    table->op[DT_OP_DEQUANTIZE][DT_I8] = dequantize_i8;
    table->op[DT_OP_DEQUANTIZE][DT_U8] = dequantize_u8;
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (dt_is(dtype, DT_KIND_SMALL_FLOAT)) {
            table->quantize[dtype] = dtype == DT_F4E2M1 ? quantize_f4 : quantize_small;
        } else if (table->quantize[dtype] && dt_size(dtype) == 1) {
            table->quantize[dtype] = quantize_byte;
        }
    }
    table->stream = CAN_STREAM ? stream : NULL;
}
