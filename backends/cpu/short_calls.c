#include "short_calls.h"

#include "moves/moves.h"
#include "stage.h"
#include "threads.h"

#include <stdatomic.h>

enum {
    PLACE_BITS = 13,
    PLACES = 1 << PLACE_BITS,
    PROBES = 16,
    POOL_BYTES = 1 << 20, /* enough for about 4,000 programs; later ones are not kept */
};

/* In the pool, it ends with its program's last step. */
typedef struct kept {
    uint64_t key;
    int64_t longest; /* the most elements that it runs on */
    cpu_program program;
} kept;

/* A hash table that only grows, so that reading it needs no lock. */
static _Atomic(const kept *) places[PLACES];
static _Alignas(kept) char pool[POOL_BYTES + sizeof(kept)];
static _Atomic size_t pool_used;

void cpu_drop_programs(void) {
    for (int place = 0; pool_used > 0 && place < PLACES; place++) {
        places[place] = NULL;
    }
    pool_used = 0;
}

/* The operation and the dtypes, a byte each, whose top bit marks a host scalar; 0 if they do not
 * fit. The operation is a known one. */
static inline uint64_t key_of(const dt_call *call, int inputs) {
    const uint32_t asked = call->dtype, out = call->out[0].dtype;
    uint64_t key = (uint32_t)call->op << 16 | asked << 8 | out;
    uint32_t ids = asked | out;
    for (int input = 0; input < inputs; input++) {
        const dt_view *in = &call->in[input];
        key = key << 8 | (in->flags & DT_HOST_SCALAR) << 7 | (uint32_t)in->dtype;
        ids |= in->dtype;
    }
    return ids > INT8_MAX ? 0 : key << 8 * (DT_MAX_INPUTS - inputs);
}

/* The place that has the key, or else a free one for it; -1 if there is neither. */
static inline int find(uint64_t key, const kept **found) {
    const int first = (int)(key * 0x9e3779b97f4a7c15 >> (64 - PLACE_BITS));
    for (int probe = 0; probe < PROBES; probe++) {
        const int place = (first + probe) & (PLACES - 1);
        *found = atomic_load_explicit(&places[place], memory_order_acquire);
        if (!*found || (*found)->key == key) {
            return place;
        }
    }
    *found = NULL;
    return -1;
}

void cpu_keep_program(const dt_call *call, const cpu_program *program) {
    const int inputs = program->operands - 1;
    const uint64_t key = key_of(call, inputs);
    const kept *found = NULL;
    const int place = key ? find(key, &found) : -1;
    if (place < 0 || found || program->provisional) {
        return;
    }
    const size_t bytes = offsetof(cpu_program, step) + program->steps * sizeof(cpu_step);
    const size_t start = atomic_fetch_add(&pool_used, offsetof(kept, program) + bytes);
    if (start <= POOL_BYTES) {
        kept *entry = (kept *)(pool + start);
        entry->key = key;
        entry->longest = cpu_longest_short_run(program);
        memcpy(&entry->program, program, bytes);
        atomic_compare_exchange_strong(&places[place], &found, entry);
    }
}

typedef struct run {
    const cpu_program *program;
    void *arrays[DT_LOOP_OPERANDS];
} run;

static void serve(void *context, int64_t begin, int64_t end) {
    const run *r = context;
    cpu_run_short(r->program, r->arrays, end - begin);
}

/* The count of a dense view's elements; 0 if it is not dense, or has more than `longest`. */
static inline int64_t dense_count(const dt_view *view, int64_t longest) {
    int64_t count = (uint32_t)view->rank <= DT_MAX_RANK;
    for (int axis = view->rank; count > 0 && axis-- > 0;) {
        const int64_t length = view->shape[axis];
        const bool fits = length > 0 && length <= longest && count * length <= longest;
        count = fits && (view->strides[axis] == count || length == 1) ? count * length : 0;
    }
    return count;
}

static inline bool are_alike(const dt_view *in, const dt_view *out) {
    bool alike = in->rank == out->rank;
    for (int axis = 0; alike && axis < out->rank; axis++) {
        alike = in->shape[axis] == out->shape[axis] && in->strides[axis] == out->strides[axis];
    }
    return alike;
}

/* Whether `bytes` from `start` are clear of `out_bytes` of the output. */
static inline bool is_apart(uintptr_t start, uint64_t bytes, const dt_view *out,
                            uint64_t out_bytes) {
    return start - (uintptr_t)out->data >= out_bytes && (uintptr_t)out->data - start >= bytes;
}

/* Fails unless `in` broadcasts to `out` and is clear of it. Unsigned offsets wrap on bad strides.
 */
static __attribute__((noinline)) bool gather(char *buffer, const dt_view *in, const dt_view *out,
                                             int size, int64_t out_bytes) {
    int64_t shape[DT_MAX_RANK], dense[DT_MAX_RANK], strides[DT_MAX_RANK], count = 1;
    uint64_t below = 0, reach = 1;
    int rank = 0;
    if (in->rank < 0 || in->rank > out->rank) {
        return false;
    }
    for (int axis = out->rank - 1, own = in->rank - 1; axis >= 0; axis--, own--) {
        const int64_t length = own < 0 ? 1 : in->shape[own];
        const int64_t stride = length == 1 ? 0 : in->strides[own];
        if (length != 1 && length != out->shape[axis]) {
            return false;
        }
        const uint64_t offset = (uint64_t)stride * (length - 1);
        below -= stride < 0 ? offset : 0;
        reach += stride < 0 ? -offset : offset;
        shape[rank] = out->shape[axis];
        strides[rank] = stride;
        dense[rank] = count;
        count *= shape[rank];
        rank += shape[rank] > 1;
    }
    if (!is_apart((uintptr_t)in->data - below * size, reach * size, out, out_bytes)) {
        return false;
    }
    if (reach == 1) {
        cpu_mover->fill_rows(&(cpu_move){{buffer, 1, 0}, {in->data, 0, 0}, count, 1, size});
    } else {
        cpu_move_array((cpu_array){buffer, dense}, (cpu_array){in->data, strides}, size, rank,
                       shape, NULL);
    }
    return true;
}

static inline __attribute__((always_inline)) bool run_short_call(const dt_call *call, int inputs) {
    const dt_view *out = &call->out[0];
    const kept *found;
    find(key_of(call, inputs), &found);
    const int64_t count = found ? dense_count(out, found->longest) : 0;
    /* A power by one exponent has kernels of its own, whose last bits may differ. */
    if (count == 0 || (call->op == DT_OP_POW && (count == 1 || !are_alike(&call->in[0], out) ||
                                                 !are_alike(&call->in[1], out)))) {
        return false;
    }
    const int *sizes = found->program.sizes;
    _Alignas(CPU_LINE) char buffers[DT_LOOP_OPERANDS - 1][CPU_FEW_ELEMENTS * 2 * sizeof(double)];
    run r = {&found->program, {out->data}};
#pragma GCC unroll 3
    for (int input = 0; input < inputs; input++) {
        const dt_view *in = &call->in[input];
        const int size = sizes[1 + input];
        if (are_alike(in, out)) {
            r.arrays[1 + input] = in->data;
            if (!is_apart((uintptr_t)in->data, count * size, out, count * sizes[0]) &&
                (in->data != out->data || size != sizes[0])) {
                return false;
            }
            continue;
        }
        r.arrays[1 + input] = buffers[input];
        if (count > CPU_FEW_ELEMENTS || !gather(buffers[input], in, out, size, count * sizes[0])) {
            return false;
        }
    }
    cpu_in_default_mode(serve, &r, 0, count);
    return true;
}

/* With a constant count of inputs, the loops over them are written out. */
bool cpu_run_short_call(const dt_call *call) {
    if (dt_call_check(call, NULL) != DT_OK || !dt_op_is_pointwise(call->op)) {
        return false;
    }
    const int inputs = dt_operation_of(call->op)->inputs;
    return inputs == 1   ? run_short_call(call, 1)
           : inputs == 2 ? run_short_call(call, 2)
                         : run_short_call(call, inputs);
}
