/* Arithmetic of f32 and f64 on whole matrices, whose rows have any length. */
#include "simd.h"
#include "unstaged.h"

enum { ALIGNED_ROW = 4 * CPU_LINE }; /* from here, it pays to keep each store within a line */

#define APPLIED(op, a, b)                                                                          \
    ((op) == DT_OP_ADD        ? (a) + (b)                                                          \
     : (op) == DT_OP_SUBTRACT ? (a) - (b)                                                          \
     : (op) == DT_OP_MULTIPLY ? (a) * (b)                                                          \
                              : (a) / (b))

/* The constants of a loop. */
typedef struct task {
    dt_op op;
    int size;
    bool a_moves, b_moves;
} task;

typedef struct input {
    const char *data;
    vu8 first; /* element, in each lane */
} input;

INLINE input row_of(cpu_matrix matrix, int64_t row, int size) {
    const char *data = matrix.data + row * matrix.pitch * size;
    return (input){data, size == 4 ? (vu8)(*(const f32 *)data - (vf32){0})
                                   : (vu8)(*(const f64 *)data - (vf64){0})};
}

INLINE vu8 result_at(task t, input a, input b, int64_t at) {
    const vu8 x = t.a_moves ? load_vector(a.data + at) : a.first;
    const vu8 y = t.b_moves ? load_vector(b.data + at) : b.first;
    return t.size == 4 ? (vu8)APPLIED(t.op, (vf32)x, (vf32)y)
                       : (vu8)APPLIED(t.op, (vf64)x, (vf64)y);
}

/* A row's first and last vectors may overlap the others. They are computed first and stored last,
 * so that a call in place reads no result. */
INLINE void run_vectors(const cpu_matrices m, task t) {
    const int64_t last = m.length * t.size - VECTOR_BYTES;
    const uintptr_t skew = last >= ALIGNED_ROW ? VECTOR_BYTES - 1 : 0;
    for (int64_t row = 0; row < m.rows; row++) {
        char *out = m.out.data + row * m.out.pitch * t.size;
        const input a = row_of(m.a, row, t.size), b = row_of(m.b, row, t.size);
        if (last == 0) {
            store_vector(out, result_at(t, a, b, 0));
            continue;
        }
        const vu8 head = result_at(t, a, b, 0), tail = result_at(t, a, b, last);
        int64_t at = VECTOR_BYTES - (int64_t)((uintptr_t)out & skew);
        for (; at + VECTOR_BYTES < last; at += 2 * VECTOR_BYTES) {
            UNROLLED(k, 2) {
                store_vector(out + at + k * VECTOR_BYTES,
                             result_at(t, a, b, at + k * VECTOR_BYTES));
            }
        }
        if (at < last) {
            store_vector(out + at, result_at(t, a, b, at));
        }
        store_vector(out, head);
        store_vector(out + last, tail);
    }
}

INLINE void by_vectors(const cpu_matrices *m, dt_op op, int size) {
    m->a.stride == 0   ? run_vectors(*m, (task){op, size, false, true})
    : m->b.stride == 0 ? run_vectors(*m, (task){op, size, true, false})
                       : run_vectors(*m, (task){op, size, true, true});
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_KERNELS(op, id, type)                                                               \
    static void op##_##type##_by_vectors(const cpu_matrices *m) {                                  \
        by_vectors(m, op, sizeof(type));                                                           \
    }                                                                                              \
    static void op##_##type##_by_elements(const cpu_matrices *given) {                             \
        const cpu_matrices m = *given;                                                             \
        for (int64_t row = 0; row < m.rows; row++) {                                               \
            type *out = (type *)m.out.data + row * m.out.pitch;                                    \
            const type *a = (type *)m.a.data + row * m.a.pitch;                                    \
            const type *b = (type *)m.b.data + row * m.b.pitch;                                    \
            _Pragma("GCC unroll 4") for (int64_t i = 0; i < m.length; i++) {                       \
                out[i * m.out.stride] = APPLIED(op, a[i * m.a.stride], b[i * m.b.stride]);         \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static const cpu_unstaged_kernels op##_##type = {op##_##type##_by_vectors,                     \
                                                     op##_##type##_by_elements, VECTOR_BYTES};
/* NOLINTEND(bugprone-macro-parentheses) */

#define EACH_OP(X, id, type)                                                                       \
    X(DT_OP_ADD, id, type)                                                                         \
    X(DT_OP_SUBTRACT, id, type) X(DT_OP_MULTIPLY, id, type) X(DT_OP_DIVIDE, id, type)
#define EACH_KERNEL(X) EACH_OP(X, DT_F32, f32) EACH_OP(X, DT_F64, f64)
EACH_KERNEL(DEFINE_KERNELS)

void CPU_PER_ISA(cpu_fill_matrix_arithmetic)(void) {
#define FILL(op, id, type) cpu_unstaged[op][id] = &op##_##type;
    EACH_KERNEL(FILL)
}
