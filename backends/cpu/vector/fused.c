/* The hot kernels: each loads, computes and stores without leaving the registers. */
#include "vector/fused.h"
#include "vector/codecs.h"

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
FUSED(quantize_byte, f32, u8, store_codes(results, QUOTIENTS, (const i32 *)c + i, to.least < 0))
FUSED(quantize_small, f32, u8, store_small(results, QUOTIENTS, &to))
/* Adding the zero point turns -0 into +0. */
FUSED(quantize_f4, f32, u8, store_small(results, add(QUOTIENTS, (quad){0}), &to))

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
    FUSED(dequantize_##codec, u8, f32, store_f32(results, multiply(values, load_scales(b, i)), &to))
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
    CPU_PER_ISA(cpu_fill_byte_casts)(table);
    CPU_PER_ISA(cpu_fill_narrow_arithmetic)(table);
    CPU_PER_ISA(cpu_fill_f8_arithmetic)(table);
    CPU_PER_ISA(cpu_fill_codes_8)(table);
    CPU_PER_ISA(cpu_fill_codes_16)(table);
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
