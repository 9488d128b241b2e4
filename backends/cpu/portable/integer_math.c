/* Elementwise operations on bool and integers. Whatever wraps is done on unsigned types. */
#include "loops.h"

/* Multiplying by 1u first keeps a narrow operand from being promoted to int, which may overflow. */
#define DEFINE_WRAPPING(id, type, unsigned_type)                                                   \
    STORE_BOUND(square_##type, type, 1u * a * a)                                                   \
    UNARY(negative_##type, type, type, 0u - a)                                                     \
    UNARY(invert_##type, type, type, ~a)
UNSIGNED_TYPES(DEFINE_WRAPPING)

#define DEFINE_ORDERED(id, type, unsigned_type)                                                    \
    LIMITED(clip_to_##type, type, MIN(MAX(a, low), high))
INTEGER_TYPES(DEFINE_ORDERED)

#define DEFINE_SIGNED(id, type, unsigned_type)                                                     \
    UNARY(abs_##type, unsigned_type, type, a < 0 ? 0u - (unsigned_type)a : (unsigned_type)a)       \
    UNARY(relu_##type, type, type, MAX(a, 0))                                                      \
    STORE_BOUND(sign_##type, type,                                                                 \
                sizeof a == 8 ? (a > 0 ? 1 : a >> (8 * sizeof a - 1)) : MIN(MAX(a, -1), 1))
SIGNED_TYPES(DEFINE_SIGNED) /* NOLINT(bugprone-signed-char-misuse): i8 is a number */

#define DEFINE_UNSIGNED(id, type, unsigned_type)                                                   \
    STORE_BOUND(sign_##type, type, sizeof a == 8 ? a != 0 : MIN(a, 1))
UNSIGNED_TYPES(DEFINE_UNSIGNED)

BINARY(order_mixed, i8, i64, u64, (i8)(1 - ((a < 0) | ((u64)a < b)) - ((a < 0) | ((u64)a <= b))))

static void all_false(const cpu_work *work) {
    memset(work->out, 0, cpu_padded(work->count));
}

static void all_true(const cpu_work *work) {
    memset(work->out, 1, cpu_padded(work->count));
}

static void unchanged(const cpu_work *work) {
    memmove(work->out, work->in[0], cpu_padded(work->count) * work->from->row.size);
}

void CPU_PER_ISA(cpu_fill_integer_math)(cpu_kernels *table) {
    cpu_kernel(*op)[DT_DTYPE_END] = table->op;
#define FILL_INTEGER(id, type, unsigned_type)                                                      \
    op[DT_OP_NEGATIVE][id] = negative_##unsigned_type;                                             \
    op[DT_OP_BITWISE_INVERT][id] = invert_##unsigned_type;                                         \
    op[DT_OP_SIGN][id] = sign_##type;                                                              \
    op[DT_OP_SQUARE][id] = square_##unsigned_type;                                                 \
    table->clip_to[id] = clip_to_##type;                                                           \
    op[DT_OP_ISFINITE][id] = all_true;                                                             \
    op[DT_OP_ISNAN][id] = op[DT_OP_ISINF][id] = all_false;                                         \
    op[DT_OP_ABS][id] = op[DT_OP_FLOOR][id] = op[DT_OP_CEIL][id] = unchanged;                      \
    op[DT_OP_TRUNC][id] = op[DT_OP_ROUND][id] = op[DT_OP_RELU][id] = unchanged;
    INTEGER_TYPES(FILL_INTEGER)
#define FILL_SIGNED(id, type, unsigned_type)                                                       \
    op[DT_OP_ABS][id] = abs_##type;                                                                \
    op[DT_OP_RELU][id] = relu_##type;
    SIGNED_TYPES(FILL_SIGNED)

    op[DT_OP_ISNAN][DT_BOOL] = op[DT_OP_ISINF][DT_BOOL] = all_false;
    op[DT_OP_ISFINITE][DT_BOOL] = all_true;
    table->order_mixed = order_mixed;
    table->copy = unchanged;
}
