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

/* Dense operands are used where they lie, but for a last block that is not whole granules. */
static void convert_range(void *context, int64_t begin, int64_t end) {
    const packing *p = context;
    const cpu_format *format = cpu_format_of(p->dtype);
    const cpu_cursor *in = p->packs ? &p->elements : &p->bytes;
    const cpu_cursor *out = p->packs ? &p->bytes : &p->elements;
    _Alignas(CPU_LINE) char source[BLOCK], target[BLOCK];
    for (int64_t index = begin; index < end; index += BLOCK) {
        const int64_t count = cpu_min(BLOCK, end - index);
        const bool whole = count % CPU_GRANULE == 0;
        /* Each pair is of the elements, and of the bytes. */
        const int64_t first[] = {index, index / 8 * format->row.bits};
        const int64_t counts[] = {count, (count * format->row.bits + 7) / 8};
        const int from = !p->packs, to = p->packs;
        cpu_work work = {target, {source}, format, format, count};
        if (whole && in->flat) {
            work.in[0] = cpu_address(in, first[from]);
        } else {
            cpu_gather(in, first[from], counts[from], source);
            memset(source + counts[from], 0, cpu_min(CPU_GRANULE, BLOCK - counts[from]));
        }
        work.out = whole && out->flat ? cpu_address(out, first[to]) : target;
        cpu.op[p->packs ? DT_OP_PACK : DT_OP_UNPACK][p->dtype](&work);
        if (work.out == target) {
            cpu_scatter(out, first[to], counts[to], target);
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
