/* What CUDA and Metal each do in their own way. */
#ifndef DTCHECK_GPU_PRIMITIVES_H
#define DTCHECK_GPU_PRIMITIVES_H

#include "bits.h"

namespace gpu {

template <class Word> GPU_FUNCTION int leading_zeros(Word x);
GPU_FUNCTION uint64_t multiply_high(uint64_t a, uint64_t b);

GPU_FUNCTION uint32_t bits_of(float x);

/* IEEE 754 arithmetic on bits: rounded to nearest even, with subnormals kept. */
template <class Word> GPU_FUNCTION Word float_add(Word a, Word b);
template <class Word> GPU_FUNCTION Word float_multiply(Word a, Word b);
template <class Word> GPU_FUNCTION Word float_divide(Word a, Word b);
template <class Word> GPU_FUNCTION Word float_fma(Word a, Word b, Word c);
template <class Word> GPU_FUNCTION Word float_sqrt(Word a);
template <class Word> GPU_FUNCTION bool float_less(Word a, Word b);
template <class Word> GPU_FUNCTION bool float_equal(Word a, Word b);

/* An inexact result is the odd neighbour, so that a narrower format rounds correctly next. */
template <class Word> GPU_FUNCTION Word float_fma_to_odd(Word a, Word b, Word c);

/* `op` is DT_OP_FLOOR, DT_OP_CEIL, DT_OP_TRUNC or DT_OP_ROUND. */
template <class Word> GPU_FUNCTION Word float_integral(int op, Word a);

/* C's fmod, for a finite `a` of 0 or more and a finite `b` above 0. */
template <class Word> GPU_FUNCTION Word float_modulo(Word a, Word b);

/* A function whose bound is in ulps, such as DT_OP_EXP. One with a single input ignores `b`. */
template <int Op, class Word> GPU_FUNCTION Word elementary(Word a, Word b);

/* A conversion that the hardware does exactly as convert.h would, if it has one. */
template <class Word> struct Shortcut {
    bool taken;
    Word result;
};
template <class Word> GPU_FUNCTION Shortcut<Word> hardware_widen(Word code, gpu_format from);
template <class Word>
GPU_FUNCTION Shortcut<Word> hardware_narrow(Word x, gpu_format to, bool saturate);
template <class Word>
GPU_FUNCTION Shortcut<Word> hardware_from_integer(Word value, gpu_format from, gpu_format to);

/* Every thread of a warp calls it, and the first gets the result. */
template <class Word, class Combine> GPU_FUNCTION Word warp_reduce(Word value, Combine combine);

/* Every thread of a warp calls it, and gets the value of the one at `lane`, from 0 to 31. */
GPU_FUNCTION uint32_t warp_shuffle(uint32_t value, int lane);

} // namespace gpu

#endif
