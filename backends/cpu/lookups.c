#include "lookups.h"

#include "execute.h"
#include "threads.h"

#include <string.h>

const cpu_lookup *cpu_lookups[2][DT_DTYPE_END][DT_DTYPE_END];

/* Casts among integers, and from them to f16, f32 and f64, are as fast without a table. Saturation
 * sends inf to the largest f32, which takes all four bytes. */
static bool has_table(dt_dtype from, dt_dtype to, bool saturates) {
    const unsigned small = DT_KIND_SMALL_FLOAT | DT_KIND_SCALE;
    return dt_is(from, DT_REALS) && dt_is(to, DT_REALS) && dt_size(from) == 1 &&
           (dt_is(from, small) ? dt_size(to) <= 2 || (to == DT_F32 && !saturates)
                               : dt_is(to, small) || to == DT_BF16);
}

static const cpu_lookup *tabulate(cpu_lookup *table, dt_dtype from, dt_dtype to, bool saturates) {
    uint8_t codes[256], results[256 * sizeof(float)];
    for (int code = 0; code < 256; code++) {
        codes[code] = (uint8_t)code;
    }
    cpu_program program;
    cpu_begin(&program, 1);
    cpu_operand(&program, to, 1);
    cpu_value input = cpu_operand(&program, from, 1);
    cpu_store(&program, 0, (saturates ? cpu_saturate_cast : cpu_cast)(&program, input, to));
    cpu_execute_dense(&program, (void *[]){results, codes}, 0, 256);
    for (int code = 0, size = dt_size(to); code < 256; code++) {
        table->top[code] = results[code * size + size - 1];
        table->next[code] = size > 1 ? results[code * size + size - 2] : 0;
    }
    return table;
}

static void fill(void *context, int64_t begin, int64_t end) {
    (void)context;
    static cpu_lookup room[2 * DT_DTYPE_END * DT_DTYPE_END];
    cpu_lookup *unused = room;
    for (dt_dtype from = (dt_dtype)begin; from < end; from++) {
        for (dt_dtype to = DT_NO_DTYPE + 1; to < DT_DTYPE_END; to++) {
            for (int saturates = 0; saturates < 2 && has_table(from, to, saturates); saturates++) {
                cpu_lookups[saturates][from][to] = tabulate(unused++, from, to, saturates);
            }
        }
    }
}

void cpu_fill_lookups(void) {
    memset(cpu_lookups, 0, sizeof cpu_lookups);
    if (cpu.look_up[1]) {
        cpu_in_default_mode(fill, NULL, DT_NO_DTYPE + 1, DT_DTYPE_END);
    }
}
