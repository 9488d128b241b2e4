/* Words, and the IEEE float of the same width. Kernels carry every number as its bits, which no
 * hardware flushes, and make floats of them only inside the platform's primitives.
 *
 * This folder is the C++14 that CUDA and Metal have in common. A platform first defines
 *   GPU_FUNCTION                         what precedes a function
 *   GPU_DEVICE, GPU_CONSTANT             the address spaces of operands, and of the launch
 *   GPU_UNROLL(count), GPU_ROLLED        what precedes a loop
 * and, after including kernels.h, the functions that primitives.h declares. */
#ifndef DTCHECK_GPU_BITS_H
#define DTCHECK_GPU_BITS_H

#include "../launch.h"

namespace gpu {

template <class T> GPU_FUNCTION T smaller(T a, T b) {
    return a < b ? a : b;
}

template <class T> GPU_FUNCTION T larger(T a, T b) {
    return a > b ? a : b;
}

template <class Word> GPU_FUNCTION int width() {
    return 8 * int(sizeof(Word));
}

template <class Word> GPU_FUNCTION int fraction_bits() {
    return sizeof(Word) == 4 ? 23 : 52;
}

template <class Word> GPU_FUNCTION int bias() {
    return sizeof(Word) == 4 ? 127 : 1023;
}

/* A number, from its bits in f32 and in f64. */
template <class Word> GPU_FUNCTION Word in_word(uint32_t narrow, uint64_t wide) {
    return sizeof(Word) == 4 ? Word(narrow) : Word(wide);
}

/* `count` is from 1 to the width. */
template <class Word> GPU_FUNCTION Word low_bits(int count) {
    return ~Word(0) >> (width<Word>() - count);
}

template <class Word> GPU_FUNCTION Word sign_bit() {
    return Word(1) << (width<Word>() - 1);
}

/* `exponent` is that of a normal number. */
template <class Word> GPU_FUNCTION Word power_of_two(int exponent) {
    return Word(exponent + bias<Word>()) << fraction_bits<Word>();
}

template <class Word> GPU_FUNCTION Word one() {
    return power_of_two<Word>(0);
}

template <class Word> GPU_FUNCTION Word infinity() {
    return power_of_two<Word>(bias<Word>() + 1);
}

template <class Word> GPU_FUNCTION Word not_a_number() {
    return ~sign_bit<Word>();
}

template <class Word> GPU_FUNCTION Word sign_of(Word x) {
    return x & sign_bit<Word>();
}

template <class Word> GPU_FUNCTION Word magnitude_of(Word x) {
    return x & ~sign_bit<Word>();
}

template <class Word> GPU_FUNCTION Word negated(Word x) {
    return x ^ sign_bit<Word>();
}

template <class Word> GPU_FUNCTION int exponent_field(Word x) {
    return int(magnitude_of(x) >> fraction_bits<Word>());
}

template <class Word> GPU_FUNCTION bool is_zero(Word x) {
    return magnitude_of(x) == 0;
}

template <class Word> GPU_FUNCTION bool is_finite(Word x) {
    return magnitude_of(x) < infinity<Word>();
}

template <class Word> GPU_FUNCTION bool is_infinite(Word x) {
    return magnitude_of(x) == infinity<Word>();
}

template <class Word> GPU_FUNCTION bool is_nan(Word x) {
    return magnitude_of(x) > infinity<Word>();
}

GPU_FUNCTION bool is_float(gpu_format format) {
    return (format.kind & DT_FLOATS) != 0;
}

/* The codes of an element's parts. A real element has an `imaginary` of 0. */
template <class Word> struct Element {
    Word real;
    Word imaginary;
};

template <class Word> GPU_FUNCTION Element<Word> real_element(Word code) {
    return Element<Word>{code, 0};
}

} // namespace gpu

#endif
