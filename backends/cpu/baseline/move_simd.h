/* The functions of moves/segments.h that need no byte shuffle, in C alone. */
#ifndef DTCHECK_CPU_MOVE_SIMD_H
#define DTCHECK_CPU_MOVE_SIMD_H

#if defined(__clang__)
#define SHUFFLE(type, ...) (vu8) __builtin_shufflevector((type)a, (type)b, __VA_ARGS__)
#else
#define SHUFFLE(type, ...) (vu8) __builtin_shuffle((type)a, (type)b, (type){__VA_ARGS__})
#endif

INLINE vu8 zip(vu8 a, vu8 b, int size, bool second) {
    switch (size) {
    case 1:
        return second ? SHUFFLE(vu8, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
                      : SHUFFLE(vu8, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    case 2:
        return second ? SHUFFLE(vu16, 4, 12, 5, 13, 6, 14, 7, 15)
                      : SHUFFLE(vu16, 0, 8, 1, 9, 2, 10, 3, 11);
    case 4:
        return second ? SHUFFLE(vu32, 2, 6, 3, 7) : SHUFFLE(vu32, 0, 4, 1, 5);
    default:
        return second ? SHUFFLE(vu64, 1, 3) : SHUFFLE(vu64, 0, 2);
    }
}

#undef SHUFFLE

INLINE vu8 load_segments(const char *from, int64_t pitch) {
    (void)pitch;
    return load_vector(from);
}

INLINE void transpose_segments(vu8 square[SEGMENTS]) {
    (void)square;
}

#endif
