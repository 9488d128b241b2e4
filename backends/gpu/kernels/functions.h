/* The functions with a bound. The platform has those of C. The activations are made from them, by
 * the formulas of docs/functions.md. */
#ifndef DTCHECK_GPU_FUNCTIONS_H
#define DTCHECK_GPU_FUNCTIONS_H

#include "floating.h"

namespace gpu {

template <class Word> GPU_FUNCTION Word float_exp(Word x) {
    return elementary<DT_OP_EXP>(x, x);
}

template <class Word> GPU_FUNCTION Word sigmoid(Word x) {
    Word e = float_exp(Word(x | sign_bit<Word>()));
    return float_divide(sign_of(x) != 0 ? e : one<Word>(), float_add(one<Word>(), e));
}

template <class Word> GPU_FUNCTION Word gelu(Word x) {
    Word z = float_multiply(x, in_word<Word>(0x3f3504f3, 0x3fe6a09e667f3bcd)); /* sqrt(1/2) */
    return float_multiply(float_multiply(x, power_of_two<Word>(-1)),
                          float_add(one<Word>(), elementary<DT_OP_ERF>(z, z)));
}

/* (1 + tanh z) / 2 is sigmoid(2 z). */
template <class Word> GPU_FUNCTION Word gelu_tanh(Word x) {
    Word linear = in_word<Word>(0x3fcc422a, 0x3ff9884533d43651); /* sqrt(8 / pi) */
    Word cubic = in_word<Word>(0x3d922279, 0x3fb2444f2a4d8b4b);  /* 0.044715 times that */
    Word twice_z = float_multiply(x, float_fma(cubic, float_multiply(x, x), linear));
    return float_multiply(x, sigmoid(twice_z));
}

/* Two equal infinities are no distance apart. */
template <class Word> GPU_FUNCTION Word logaddexp(Word a, Word b) {
    Word e = float_exp(Word((a == b ? 0 : float_subtract(a, b)) | sign_bit<Word>()));
    return float_add(float_maximum(a, b), elementary<DT_OP_LOG1P>(e, e));
}

template <int Op, class Word> GPU_FUNCTION Word function_result(int op, Word a, Word b) {
    switch (Op ? Op : op) {
        GPU_FUNCTION_OPS(GPU_CASE, GPU_RETURN)
    default:
        return not_a_number<Word>();
    }
}

} // namespace gpu

#endif
