/* The loops of the kernels on reals. own_f32.c and own_f64.c each compile those kernels. */
#ifndef DTCHECK_CPU_VECTOR_REAL_KERNELS_H
#define DTCHECK_CPU_VECTOR_REAL_KERNELS_H

/* GCC interleaves the steps of independent vectors only when asked. */
#if !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "by_scalar.h"
#include "exp_log.h"

#include <float.h>

#define LARGEST_REAL BY_WIDTH(FLT_MAX, DBL_MAX)
#define LEAST_NORMAL BY_WIDTH(FLT_MIN, DBL_MIN)

INLINE vreal load_reals(const real *from) {
    return (vreal)load_vector(from);
}

INLINE vreal chosen(vbits mask, vreal then, vreal otherwise) {
    return (vreal)((mask & (vbits)then) | (~mask & (vbits)otherwise));
}

/* Negates `y` where `x` is negative. */
INLINE vreal flipped_as(vreal y, vreal x) {
    return (vreal)((vbits)y ^ sign_of(x));
}

/* The inputs that a short path takes: from `low` up to `high`, which is left out. Neither is
 * negative, and each has 20 significant bits or fewer, so the top word of a value tells. */
typedef struct range {
    f64 low, high;
} range;

#define NORMAL ((range){LEAST_NORMAL, INFINITY})

/* As unsigned integers, the places of the values in a range are at most last_place. */
INLINE vbits place_in(range range, vreal x) {
    return (vbits)x - (vbits)all(range.low);
}

INLINE vbits last_place(range range) {
    return place_in(range, all(range.high)) - 1;
}

/* The later of two places, as far as their top words tell. */
INLINE vbits later(vbits a, vbits b) {
    return (vbits)max_u32((vu32)a, (vu32)b);
}

INLINE bool all_within(range range, vbits places) {
    return !any((vi8)((vu32)places > (vu32)last_place(range)));
}

/* Lane by lane, so that no result depends on its neighbours. */
INLINE vreal if_within(range range, vbits places, vreal then, vreal otherwise) {
    return chosen((vbits)(places <= last_place(range)), then, otherwise);
}

/* Several vectors go through a function together, so that their long chains of steps overlap. */
enum { TOGETHER = 4 };

/* The operands of vector `k` of a group. An element is `parts` reals. */
#define INPUT(index) load_reals(in[index] + i + k * REAL_LANES)

/* A kernel whose `expression` may use the constant `usual`. That is true for a group all of whose
 * `places` are within `usual_range`. If `unguarded`, it is always false, and nothing is checked.
 * The vector `fixed` is worked out before the loop. */
#define DEFINE_LOOP(name, parts, value_of_fixed, unguarded, usual_range, places, expression)       \
    static void name##_kernel(const cpu_work *work) {                                              \
        const real *const in[] = {work->in[0], work->in[1]};                                       \
        __attribute__((unused)) const vreal fixed = value_of_fixed;                                \
        real *out = work->out;                                                                     \
        for (int64_t i = 0, count = work->count * (parts); i < count;                              \
             i += TOGETHER * REAL_LANES) {                                                         \
            vbits last = {0};                                                                      \
            UNROLLED(k, (unguarded) ? 0 : TOGETHER) {                                              \
                last = k == 0 ? (places) : later(last, places);                                    \
            }                                                                                      \
            if (!(unguarded) && __builtin_expect(!all_within(usual_range, last), 0)) {             \
                __attribute__((unused)) const bool usual = false;                                  \
                ROLLED for (int k = 0; k < TOGETHER; k++) {                                        \
                    store_vector(out + i + k * REAL_LANES, (vu8)(expression));                     \
                }                                                                                  \
                continue;                                                                          \
            }                                                                                      \
            __attribute__((unused)) const bool usual = !(unguarded);                               \
            vreal results[TOGETHER];                                                               \
            UNROLLED(k, TOGETHER) {                                                                \
                results[k] = expression;                                                           \
            }                                                                                      \
            UNROLLED(k, TOGETHER) {                                                                \
                store_vector(out + i + k * REAL_LANES, (vu8)results[k]);                           \
            }                                                                                      \
        }                                                                                          \
    }

#define DEFINE_GUARDED(name, parts, ...) DEFINE_LOOP(name, parts, all(0), __VA_ARGS__)
#define DEFINE_KERNEL(name, expression) DEFINE_GUARDED(name, 1, true, (range){0}, last, expression)

#endif
