/* Sub-byte elements to and from dense bytes. */
#include "cursor.h"
#include "operations.h"
#include "threads.h"

#include <string.h>

enum { BLOCK = 4096 }; /* elements; at any width they fill whole bytes */

typedef struct packing {
    dt_loop element_loop, byte_loop;
    cpu_cursor elements, bytes;
    dt_dtype dtype;
    bool packs;
} packing;

static void convert_range(void *context, int64_t begin, int64_t end) {
    const packing *p = context;
    const cpu_format *format = cpu_format_of(p->dtype);
    _Alignas(CPU_LINE) uint8_t elements[BLOCK], bytes[BLOCK];
    for (int64_t index = begin; index < end; index += BLOCK) {
        int64_t count = cpu_min(BLOCK, end - index), padded = cpu_padded(count);
        int64_t first_byte = index / 8 * format->row.bits;
        int64_t byte_count = (count * format->row.bits + 7) / 8;
        if (p->packs) {
            cpu_gather(&p->elements, index, count, elements);
            memset(elements + count, 0, padded - count);
            cpu.op[DT_OP_PACK][p->dtype](&(cpu_work){bytes, {elements}, format, format, count});
            cpu_scatter(&p->bytes, first_byte, byte_count, bytes);
        } else {
            cpu_gather(&p->bytes, first_byte, byte_count, bytes);
            memset(bytes + byte_count, 0, padded / 8 * format->row.bits - byte_count);
            cpu.op[DT_OP_UNPACK][p->dtype](&(cpu_work){elements, {bytes}, format, format, count});
            cpu_scatter(&p->elements, index, count, elements);
        }
    }
}

static void convert(const dt_view *elements, const dt_view *bytes, bool packs) {
    packing p = {.dtype = elements->dtype, .packs = packs};
    p.elements = cpu_in_row_major_order(&p.element_loop, elements);
    p.bytes = cpu_in_row_major_order(&p.byte_loop, bytes);
    cpu_parallel(convert_range, &p, p.element_loop.count, BLOCK,
                 2.0 * (double)p.element_loop.count);
}

void cpu_pack(const dt_call *call) {
    convert(&call->in[0], &call->out[0], true);
}

void cpu_unpack(const dt_call *call) {
    convert(&call->out[0], &call->in[0], false);
}
