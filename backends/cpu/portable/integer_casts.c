/* Casts from integers, and to bool. */
#include "loops.h"

/* X(from id, from type, to id, to type). Narrowing ignores the sign, and so does every target. */
#define WIDENINGS(X, id8, type8, id16, type16, id32, type32)                                       \
    X(id8, type8, DT_U16, u16)                                                                     \
    X(id8, type8, DT_U32, u32)                                                                     \
    X(id8, type8, DT_U64, u64)                                                                     \
    X(id16, type16, DT_U32, u32) X(id16, type16, DT_U64, u64) X(id32, type32, DT_U64, u64)
#define RESIZINGS(X)                                                                               \
    WIDENINGS(X, DT_I8, i8, DT_I16, i16, DT_I32, i32)                                              \
    WIDENINGS(X, DT_U8, u8, DT_U16, u16, DT_U32, u32)                                              \
    X(DT_U16, u16, DT_U8, u8)                                                                      \
    X(DT_U32, u32, DT_U8, u8)                                                                      \
    X(DT_U64, u64, DT_U8, u8)                                                                      \
    X(DT_U32, u32, DT_U16, u16) X(DT_U64, u64, DT_U16, u16) X(DT_U64, u64, DT_U32, u32)

#define DEFINE_RESIZE(from_id, from_type, to_id, to_type)                                          \
    UNARY(resize_##from_type##_##to_type, to_type, from_type, (to_type)a)
RESIZINGS(DEFINE_RESIZE) /* NOLINT(bugprone-signed-char-misuse): extending the sign is the aim */

/* Flipping the sign bit adds its weight, which the subtraction takes off in the wider type. */
UNARY(widen_i4, u8, u8, ((a & 15) ^ 8) - 8)
UNARY(widen_i2, u8, u8, ((a & 3) ^ 2) - 2)
UNARY(keep_nibble, u8, u8, a & 15)
UNARY(keep_two_bits, u8, u8, a & 3)

#define DEFINE_INTEGER_CASTS(id, type, unsigned_type)                                              \
    INLINE type clamp_one_##type(type a, const cpu_format *from, const cpu_format *to) {           \
        type least = (type)MAX(from->least, to->least);                                            \
        type greatest = (type)MIN(from->greatest, to->greatest);                                   \
        type raised = MAX(a, least);                                                               \
        return MIN(raised, greatest);                                                              \
    }                                                                                              \
    UNARY(clamp_##type, type, type, clamp_one_##type(a, &from, &to))                               \
    UNARY(to_f32_##type, f32, type, (f32)a)                                                        \
    UNARY(to_f64_##type, f64, type, (f64)a)
INTEGER_TYPES(DEFINE_INTEGER_CASTS)

UNARY(round_odd_i64, f64, u64, (f64)(i64)fit_f64(a, true))
UNARY(round_odd_u64, f64, u64, (f64)fit_f64(a, false))

static void all_true(const cpu_work *work) {
    memset(work->out, 1, cpu_padded(work->count));
}

void CPU_PER_ISA(cpu_fill_integer_casts)(cpu_kernels *table) {
#define FILL_RESIZE(from_id, from_type, to_id, to_type)                                            \
    table->cast[from_id][to_id] = resize_##from_type##_##to_type;
    RESIZINGS(FILL_RESIZE)
    table->cast[DT_I16][DT_U8] = resize_u16_u8;
    table->cast[DT_I32][DT_U8] = resize_u32_u8;
    table->cast[DT_I32][DT_U16] = resize_u32_u16;
    table->cast[DT_I64][DT_U8] = resize_u64_u8;
    table->cast[DT_I64][DT_U16] = resize_u64_u16;
    table->cast[DT_I64][DT_U32] = resize_u64_u32;
    table->cast[DT_I4][DT_I8] = widen_i4;
    table->cast[DT_U8][DT_U4] = keep_nibble;
    table->cast[DT_I2][DT_I8] = widen_i2;
    table->cast[DT_U8][DT_U2] = keep_two_bits;

#define FILL_INTEGER_CASTS(id, type, unsigned_type)                                                \
    table->clamp[id] = clamp_##type;                                                               \
    table->cast[id][DT_F32] = to_f32_##type;                                                       \
    table->cast[id][DT_F64] = to_f64_##type;
    INTEGER_TYPES(FILL_INTEGER_CASTS)
    table->round_odd[DT_I64] = round_odd_i64;
    table->round_odd[DT_U64] = round_odd_u64;

    table->cast[DT_F8E8M0][DT_BOOL] = all_true;
}
