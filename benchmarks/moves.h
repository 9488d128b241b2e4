/* Ways to move bytes through memory, with no other work. Which is fastest depends on the size and
 * on the machine. */
#ifndef DTCHECK_BENCH_MOVES_H
#define DTCHECK_BENCH_MOVES_H

#include <stdbool.h>
#include <stdint.h>

/* For each of its `units` it reads `reads` bytes and writes `writes`. With one of each, it is a
 * copy. Otherwise `to` must start a cache line, what is written means nothing, and the last few
 * units, fewer than 1,536, may be left out. */
typedef struct bench_move {
    char *to;
    const char *from;
    int64_t units;
    int reads, writes;
} bench_move;

enum { BENCH_WAYS = 6 };

/* Whether the machine has this way, for such a move. */
bool bench_has_way(int way, const bench_move *move);

void bench_move_by(int way, const bench_move *move);

#endif
