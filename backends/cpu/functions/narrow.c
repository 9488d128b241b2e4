/* Correctly rounded functions of one input on floats of 16 bits or fewer: computed in f64, and
 * kept as a table of every result once that pays. */
#include "execute.h"
#include "functions.h"
#include "portable/loops.h"

#include <stdatomic.h>

/* A table is filled once calls have asked for a quarter as many results as it holds. So a small
 * call stays quick, and filling costs at most four times the work that it replaces. */
enum { FILL_AFTER_SHARE = 4, CODES_AT_ONCE = 256 };

typedef struct table {
    _Atomic int64_t asked;
    _Atomic(const void *) results; /* NULL until all are there */
} table;

static table tables[DT_OP_END][DT_DTYPE_END];

/* Memory for every table there can be, so that no call allocates. The system backs only the pages
 * that are written. A spare line follows each table, as halves_by_table reads a little past it. */
enum { MOST_FUNCTIONS = 32, BYTES_PER_FUNCTION = 2 * (2 << 16) + DT_DTYPE_END * (256 + CPU_LINE) };
static _Alignas(CPU_LINE) u8 room[MOST_FUNCTIONS * BYTES_PER_FUNCTION];
static _Atomic int64_t room_used;

bool cpu_is_narrow_function(dt_op op, dt_dtype dtype) {
    return cpu_plain_functions[op].f64 && dt_operation_of(op)->inputs == 1 && dt_size(dtype) <= 2 &&
           !cpu.op[op][dtype];
}

/* These are x / 2 plus a positive multiple of x^2, which f64 loses when x is tiny. Half an odd
 * subnormal would then look like a tie, so such a result is moved up by an ulp of f64. */
static bool has_false_ties(dt_op op) {
    return op == DT_OP_SILU || op == DT_OP_GELU || op == DT_OP_GELU_TANH;
}

SCALAR_BINARY(break_ties, f64, b == a / 2 ? b * (1 + copysign(0x1p-52, b)) : b)

static cpu_value computed(cpu_program *program, dt_op op, cpu_value value) {
    cpu_value wide = cpu_cast(program, value, DT_F64);
    /* Far below 0, the vector kernel of gelu is not accurate relative to its result. */
    cpu_kernel kernel = op == DT_OP_GELU ? cpu_plain_functions[op].f64 : cpu.op[op][DT_F64];
    cpu_value result = cpu_unary(program, kernel, DT_F64, wide);
    if (has_false_ties(op)) {
        result = cpu_binary(program, break_ties, DT_F64, wide, result);
    }
    return cpu_cast(program, result, value.dtype);
}

static const void *tabulate(dt_op op, dt_dtype dtype) {
    const int64_t size = dt_size(dtype), count = 1 << 8 * size;
    u8 *results = room + atomic_fetch_add(&room_used, size * count + CPU_LINE);
    assert(results + size * count < room + sizeof room);
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, dtype, 1);
    cpu_store(&program, 0, computed(&program, op, cpu_operand(&program, dtype, 1)));
    for (int64_t first = 0; first < count; first += CODES_AT_ONCE) {
        u8 *part = results + size * first;
        for (int i = 0; i < CODES_AT_ONCE; i++) {
            if (size == 1) {
                part[i] = (u8)i;
            } else {
                ((u16 *)part)[i] = (u16)(first + i);
            }
        }
        cpu_execute_dense(&program, (void *[]){part, part}, 0, CODES_AT_ONCE);
    }
    return results;
}

/* The one call whose elements reach the threshold fills the table. Meanwhile others compute. */
static const void *results_of(dt_op op, dt_dtype dtype, int64_t count) {
    table *found = &tables[op][dtype];
    const void *results = atomic_load(&found->results);
    if (!results) {
        const int64_t threshold = (1 << 8 * dt_size(dtype)) / FILL_AFTER_SHARE;
        int64_t before = atomic_fetch_add(&found->asked, cpu_min(count, threshold));
        if (before < threshold && count >= threshold - before) {
            results = tabulate(op, dtype);
            atomic_store(&found->results, results);
        }
    }
    return results;
}

KERNEL(bytes_by_table, work->count, u8, LOAD(u8, code, 0), ((const u8 *)in[2])[code])

typedef u16 eight_halves __attribute__((vector_size(16)));
typedef u32 four_pairs __attribute__((vector_size(16)));

INLINE u32 pair_at(const u16 *halves) {
    u32 pair;
    memcpy(&pair, halves, sizeof pair);
    return pair;
}

/* Codes read four at once take fewer loads, and those read in pairs fewer shifts; a mix of the two
 * is the fastest. Where it was timed, a gather took twice as long. */
static void halves_by_table(const cpu_work *work) {
    const u16 *results = work->in[2], *in = work->in[0];
    u16 *out = work->out;
    _Pragma("GCC unroll 4") for (int64_t i = 0, count = work->count; i < count; i += 8) {
        u64 four;
        memcpy(&four, in + i, sizeof four);
        eight_halves found = (eight_halves)(four_pairs){pair_at(results + (u16)four)};
        found[1] = results[(u32)four >> 16];
        found[2] = results[(u16)(four >> 32)];
        found[3] = results[four >> 48];
        UNROLLED(k, 2) {
            u32 two = pair_at(in + i + 4 + 2 * k);
            found[4 + 2 * k] = results[(u16)two];
            found[5 + 2 * k] = results[two >> 16];
        }
        memcpy(out + i, &found, sizeof found);
    }
}

cpu_value cpu_narrow_function(cpu_program *program, dt_op op, cpu_value value, int64_t count) {
    const void *results = results_of(op, value.dtype, count);
    if (!results) {
        program->provisional = true;
        return computed(program, op, value);
    }
    cpu_kernel of_bytes = cpu.bytes_by_table ? cpu.bytes_by_table : bytes_by_table;
    return cpu_emit(program,
                    (cpu_step){.kernel = dt_size(value.dtype) == 1 ? of_bytes : halves_by_table,
                               .in = {value},
                               .out.dtype = value.dtype,
                               .table = results});
}
