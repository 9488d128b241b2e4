#include "moves.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum {
    LINE = 64,
    AHEAD = 4096,
    PIECE = 1 << 18, /* below the size at which a C library changes its method */
};

enum { WHOLE, IN_PIECES, PLAIN, FIRST_STREAMED };

typedef struct streaming {
    int places, run_lines;
    bool reads_past_caches;
} streaming;

static const streaming streamings[] = {{1, 24, true}, {2, 8, true}, {2, 8, false}};
_Static_assert(FIRST_STREAMED + sizeof streamings / sizeof *streamings == BENCH_WAYS, "all count");

/* Volatile, or the compiler would see that all copies but one are needless, as all reads are. */
static void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
static _Thread_local volatile uint64_t last_read;

static bool is_copy(const bench_move *move) {
    return move->reads == 1 && move->writes == 1;
}

/* The address may lie past the bytes, where adding to a pointer would be undefined. */
static const void *ahead_of(const char *at) {
    return (const void *)((uintptr_t)at + AHEAD); /* NOLINT(performance-no-int-to-ptr) */
}

/* Each of these takes whole lines, and gives the units that it has moved. */
static int64_t move_plainly(bench_move move) {
    typedef uint64_t pair __attribute__((vector_size(16)));
    pair seen = {0};
    for (int64_t left = move.units / LINE; left > 0; left--) {
        pair line[4] = {{0}}, next;
        for (int i = 0; i < move.reads; i++, move.from += LINE) {
            __builtin_prefetch(ahead_of(move.from));
            for (int k = 0; k < 4; k++) {
                memcpy(&next, move.from + k * sizeof next, sizeof next);
                line[k] ^= next;
            }
        }
        for (int i = 0; i < move.writes; i++, move.to += LINE) {
            memcpy(move.to, line, LINE);
        }
        seen ^= (line[0] ^ line[1]) ^ (line[2] ^ line[3]);
    }
    last_read = seen[0] ^ seen[1];
    return move.units / LINE * LINE;
}

#if defined(__x86_64__)

/* The next line that `move` writes, from the lines that it reads for that. */
__attribute__((target("avx"))) static inline __m256 stream_line(const bench_move *move,
                                                                int64_t unit) {
    const char *from = move->from + unit * move->reads;
    char *to = move->to + unit * move->writes;
    __m256 low = {0}, high = {0};
    for (int i = 0; i < move->reads; i++, from += LINE) {
        low = _mm256_xor_ps(low, (__m256)_mm256_loadu_si256((const void *)from));
        high = _mm256_xor_ps(high, (__m256)_mm256_loadu_si256((const void *)(from + 32)));
    }
    for (int i = 0; i < move->writes; i++, to += LINE) {
        _mm256_stream_ps((float *)to, low);
        _mm256_stream_ps((float *)to + 8, high);
    }
    return _mm256_xor_ps(low, high);
}

/* Writes past the caches. At each of its places in turn, it asks for the lines of a later run, and
 * then moves a run. */
__attribute__((target("avx"))) static int64_t move_streamed(bench_move move, streaming how) {
    const int64_t run = LINE * ((how.run_lines + move.reads - 1) / move.reads);
    const int64_t each = move.units / how.places / run * run;
    __m256 seen = {0};
    for (int64_t start = 0; start < each; start += run) {
        for (int64_t unit = start; unit < how.places * each; unit += each) {
            for (int64_t at = unit * move.reads; at < (unit + run) * move.reads; at += LINE) {
                if (how.reads_past_caches) {
                    _mm_prefetch(ahead_of(move.from + at), _MM_HINT_NTA);
                } else {
                    _mm_prefetch(ahead_of(move.from + at), _MM_HINT_T1);
                }
            }
            for (int64_t at = unit; at < unit + run; at += LINE) {
                seen = _mm256_xor_ps(seen, stream_line(&move, at));
            }
        }
    }
    _mm_sfence();
    last_read = (uint64_t)_mm256_movemask_ps(seen);
    return how.places * each;
}

static bool can_stream(void) {
    return __builtin_cpu_supports("avx");
}

#else

#define move_streamed(move, how) ((void)(how), move_plainly(move))

static bool can_stream(void) {
    return false;
}

#endif

bool bench_has_way(int way, const bench_move *move) {
    return way < PLAIN ? is_copy(move) : way == PLAIN || can_stream();
}

static void move_lines(int way, bench_move move) {
    const int64_t to_line = (int64_t)(-(uintptr_t)move.to % LINE);
    const int64_t head = is_copy(&move) ? (to_line < move.units ? to_line : move.units) : 0;
    copy(move.to, move.from, head);
    move.to += head;
    move.from += head;
    move.units -= head;
    int64_t moved =
        way == PLAIN ? move_plainly(move) : move_streamed(move, streamings[way - FIRST_STREAMED]);
    if (is_copy(&move)) {
        copy(move.to + moved, move.from + moved, move.units - moved);
    }
}

void bench_move_by(int way, const bench_move *move) {
    if (way == WHOLE) {
        copy(move->to, move->from, move->units);
    } else if (way == IN_PIECES) {
        for (int64_t at = 0; at < move->units; at += PIECE) {
            copy(move->to + at, move->from + at,
                 move->units - at < PIECE ? move->units - at : PIECE);
        }
    } else {
        move_lines(way, *move);
    }
}
