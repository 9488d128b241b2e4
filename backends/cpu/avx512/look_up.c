/* Casts through the tables of lookups.h, and functions through theirs, with VBMI's permutations of
 * bytes. */
#include "lookups.h"
#include "planes.h"

/* Where each byte of a vector of results comes from: the top one of an element from the second
 * source, and the rest from the first. */
INLINE __m512i spread(int size, int vector) {
    u8 places[64];
    for (int i = 0; i < 64; i++) {
        places[i] = (u8)((64 * vector + i) / size + (i % size == size - 1 ? 64 : 0));
    }
    return _mm512_loadu_si512(places);
}

INLINE void look_up(const cpu_work *work, int size) {
    const cpu_lookup *table =
        cpu_lookups[work->to->saturates][work->from->row.dtype][work->to->row.dtype];
    const plane tops = load_plane(table->top), nexts = load_plane(table->next);
    const __mmask64 filled = size == 4 ? 0xcccccccccccccccc : UINT64_MAX;
    __m512i places[4];
    UNROLLED(k, 4) {
        places[k] = spread(size, k);
    }
    const u8 *in = work->in[0];
    __m512i *out = work->out;
    for (int64_t i = 0, count = work->count; i < count; i += CPU_GRANULE, out += size) {
        __m512i codes = _mm512_loadu_si512(in + i);
        __m512i top = find(&tops, codes), next = find(&nexts, codes);
        for (int k = 0; k < size; k++) {
            _mm512_storeu_si512(
                out + k,
                size == 1 ? top : _mm512_maskz_permutex2var_epi8(filled, next, places[k], top));
        }
    }
}

static void look_up_1(const cpu_work *work) {
    look_up(work, 1);
}

static void look_up_2(const cpu_work *work) {
    look_up(work, 2);
}

static void look_up_4(const cpu_work *work) {
    look_up(work, 4);
}

static void bytes_by_table(const cpu_work *work) {
    const plane results = load_plane(work->in[2]);
    const u8 *in = work->in[0];
    u8 *out = work->out;
    for (int64_t i = 0, count = work->count; i < count; i += CPU_GRANULE) {
        _mm512_storeu_si512(out + i, find(&results, _mm512_loadu_si512(in + i)));
    }
}

void cpu_fill_look_up_avx512(cpu_kernels *table) {
    table->bytes_by_table = bytes_by_table;
    table->look_up[1] = look_up_1;
    table->look_up[2] = look_up_2;
    table->look_up[4] = look_up_4;
}
