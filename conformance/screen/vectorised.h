/* Loops that run 2^32 times a sweep, built for each instruction set. */
#ifndef DTCHECK_VECTORISED_H
#define DTCHECK_VECTORISED_H

#define INLINE static inline __attribute__((always_inline))

/* VECTORISED(int, sum, (int *x, int n), (x, n)) defines `sum`, which runs the best build of the
 * INLINE function `sum_loop`. Every build gives the same results. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are lists, with their own parentheses */
#ifdef __x86_64__
#define VECTORISED(type, name, parameters, arguments)                                              \
    __attribute__((target("avx2"))) static type name##_avx2 parameters {                           \
        return name##_loop arguments;                                                              \
    }                                                                                              \
    __attribute__((                                                                                \
        target("avx512f,avx512bw,avx512dq,avx512vl"))) static type name##_avx512 parameters {      \
        return name##_loop arguments;                                                              \
    }                                                                                              \
    static type name parameters {                                                                  \
        if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&            \
            __builtin_cpu_supports("avx512vl")) {                                                  \
            return name##_avx512 arguments;                                                        \
        }                                                                                          \
        return __builtin_cpu_supports("avx2") ? name##_avx2 arguments : name##_loop arguments;     \
    }
#else
#define VECTORISED(type, name, parameters, arguments)                                              \
    static type name parameters {                                                                  \
        return name##_loop arguments;                                                              \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
