/* Kernels that hand each vector to a function of SLEEF or libmvec. */
#include "functions/functions.h"
#include "functions/libraries.h"
#include "simd.h"

#include <tgmath.h>

static cpu_library_function functions[DT_OP_END][DT_DTYPE_END];

/* A library is trusted with magnitudes below this, and with any input where this is 0. In `hypot`
 * of inf and a signalling NaN, libmvec gives NaN. */
INLINE f64 limit_of(dt_op op, dt_dtype dtype) {
    bool takes_angle = op == DT_OP_SIN || op == DT_OP_COS || op == DT_OP_TAN;
    return takes_angle && dtype == DT_F64 ? CPU_HUGE_ANGLE : op == DT_OP_HYPOT ? INFINITY : 0;
}

/* Whether a granule has NaN, or a magnitude at or past `limit`, which is a power of two or inf. The
 * top 32 bits of each element tell. */
INLINE bool reaches(const void *granule, dt_dtype dtype, f64 limit) {
    const vu32 top =
        dtype == DT_F32 ? splat(INT32_MAX) : (vu32)((vu64){0} + ((u64)INT32_MAX << 32));
    const u32 top_of_limit = dtype == DT_F32 ? f32_bits((f32)limit) : (u32)(f64_bits(limit) >> 32);
    vu32 largest = {0};
    UNROLLED(k, CPU_GRANULE * dt_size(dtype) / VECTOR_BYTES) {
        largest = max_u32(largest, (vu32)load_vector((const u8 *)granule + k * VECTOR_BYTES) & top);
    }
    return any((vi8)(largest >= top_of_limit));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* call_on gives the library a granule at a time. Where some of its elements are past the limit,
 * those alone take the plain loop's results, so that no result depends on its neighbours. */
#define DEFINE_CALLER(id, type, bits_type)                                                         \
    INLINE void granule_of_##type(dt_op op, int operands, type *out, const type *a,                \
                                  const type *b) {                                                 \
        typedef v##type unary(v##type), binary(v##type, v##type);                                  \
        const cpu_library_function function = functions[op][id];                                   \
        ROLLED for (int i = 0; i < CPU_GRANULE; i += VECTOR_BYTES / sizeof(type)) {                \
            v##type x = (v##type)load_vector(a + i), y = (v##type)load_vector(b + i);              \
            store_vector(out + i, (vu8)(operands == 1 ? ((unary *)function)(x)                     \
                                                      : ((binary *)function)(x, y)));              \
        }                                                                                          \
    }                                                                                              \
    static __attribute__((noinline)) void mixed_granule_of_##type(dt_op op, type *out,             \
                                                                  const type *a, const type *b) {  \
        const cpu_format *format = cpu_format_of(id);                                              \
        const type limit = (type)limit_of(op, id);                                                 \
        type results[CPU_GRANULE];                                                                 \
        granule_of_##type(op, dt_operation_of(op)->inputs, results, a, b);                         \
        for (int i = 0; i < CPU_GRANULE; i++) {                                                    \
            if (!(fabs(a[i]) < limit && fabs(b[i]) < limit)) {                                     \
                cpu_plain_functions[op].type(                                                      \
                    &(cpu_work){results + i, {a + i, b + i}, format, format, 1});                  \
            }                                                                                      \
        }                                                                                          \
        memcpy(out, results, sizeof results);                                                      \
    }                                                                                              \
    INLINE void call_on_##type(const cpu_work *work, dt_op op, int operands) {                     \
        const type *a = work->in[0], *b = work->in[operands - 1];                                  \
        type *out = work->out;                                                                     \
        for (int64_t i = 0, count = work->count; i < count; i += CPU_GRANULE) {                    \
            if (limit_of(op, id) > 0 &&                                                            \
                (reaches(a + i, id, limit_of(op, id)) ||                                           \
                 (operands > 1 && reaches(b + i, id, limit_of(op, id))))) {                        \
                mixed_granule_of_##type(op, out + i, a + i, b + i);                                \
            } else {                                                                               \
                granule_of_##type(op, operands, out + i, a + i, b + i);                            \
            }                                                                                      \
        }                                                                                          \
    }
FLOAT_TYPES(DEFINE_CALLER)

/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_KERNELS(id, name, operands, ...)                                                    \
    static void name##_f32(const cpu_work *work) {                                                 \
        call_on_f32(work, DT_OP_##id, operands);                                                   \
    }                                                                                              \
    static void name##_f64(const cpu_work *work) {                                                 \
        call_on_f64(work, DT_OP_##id, operands);                                                   \
    }
CPU_LIBRARY_FUNCTIONS(DEFINE_KERNELS)

/* The plain loop stays where no library has the function. */
static void fill(cpu_kernels *table, dt_op op, dt_dtype dtype, cpu_kernel kernel) {
    functions[op][dtype] = cpu_find_in_libraries(op, dtype, VECTOR_BYTES);
    if (functions[op][dtype]) {
        table->op[op][dtype] = kernel;
    }
}

void CPU_PER_ISA(cpu_fill_own_f32)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_own_f64)(cpu_kernels *table);

void CPU_PER_ISA(cpu_fill_functions)(cpu_kernels *table) {
#define FILL(id, name, ...)                                                                        \
    fill(table, DT_OP_##id, DT_F32, name##_f32);                                                   \
    fill(table, DT_OP_##id, DT_F64, name##_f64);
    CPU_LIBRARY_FUNCTIONS(FILL)
    CPU_PER_ISA(cpu_fill_own_f32)(table);
    CPU_PER_ISA(cpu_fill_own_f64)(table);
}
