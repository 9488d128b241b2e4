/* Elementwise operations on bool and integers, which are extended to a word and wrapped back. */
#ifndef DTCHECK_GPU_INTEGER_H
#define DTCHECK_GPU_INTEGER_H

#include "../elementwise.h"
#include "convert.h"

namespace gpu {

/* Any of the six comparisons, from three. A NaN makes all three false. */
GPU_FUNCTION bool compared(int op, bool less, bool equal, bool greater) {
    switch (op) {
    case DT_OP_EQUAL:
        return equal;
    case DT_OP_NOT_EQUAL:
        return !equal;
    case DT_OP_LESS:
        return less;
    case DT_OP_LESS_EQUAL:
        return less || equal;
    case DT_OP_GREATER:
        return greater;
    case DT_OP_GREATER_EQUAL:
        return greater || equal;
    default:
        return false;
    }
}

template <class Word> struct Integer {
    Word value;
    bool negative; /* kept apart, so that signed and unsigned operands compare exactly */
};

template <class Word> GPU_FUNCTION Integer<Word> integer_of(Word code, gpu_format format) {
    Word value = format.parts == 0 ? 0 : extend(code, format);
    return Integer<Word>{value, is_negative(value, format)};
}

template <class Word> GPU_FUNCTION bool integer_less(Integer<Word> a, Integer<Word> b) {
    return a.negative != b.negative ? a.negative : a.value < b.value;
}

template <class Word> GPU_FUNCTION bool integer_equal(Integer<Word> a, Integer<Word> b) {
    return a.negative == b.negative && a.value == b.value;
}

template <class Word> GPU_FUNCTION Word integer_divide(int op, Integer<Word> a, Integer<Word> b) {
    if (b.value == 0) {
        return 0;
    }
    bool negative = a.negative != b.negative;
    Word dividend = negated_if(a.negative, a.value), divisor = negated_if(b.negative, b.value);
    Word whole = dividend / divisor;
    bool floors = op == DT_OP_FLOOR_DIVIDE || op == DT_OP_REMAINDER;
    whole = negated_if(negative, Word(whole + (floors && negative && whole * divisor != dividend)));
    return op == DT_OP_FLOOR_DIVIDE || op == DT_OP_TRUNC_DIVIDE ? whole : a.value - whole * b.value;
}

template <class Word> GPU_FUNCTION Word integer_pow(Integer<Word> base, Integer<Word> exponent) {
    if (exponent.negative) {
        bool unit = negated_if(base.negative, base.value) == 1;
        return !unit ? 0 : (exponent.value & 1) != 0 ? base.value : 1;
    }
    Word power = 1, square = base.value;
    GPU_ROLLED
    for (Word rest = exponent.value; rest != 0; rest >>= 1) {
        power *= (rest & 1) != 0 ? square : 1;
        square *= square;
    }
    return power;
}

/* Flipping a negative value before and after the shift fills it with ones. */
template <class Word> GPU_FUNCTION Word shift_right(Integer<Word> a, Word count, int bits) {
    Word fill = a.negative ? ~Word(0) : 0;
    return count < Word(bits) ? ((a.value ^ fill) >> count) ^ fill : fill;
}

template <int Op, class Word>
GPU_FUNCTION Word integer_result(int op, Integer<Word> a, Integer<Word> b, Integer<Word> c,
                                 int bits) {
    switch (Op ? Op : op) {
        GPU_INTEGER_OPS(GPU_CASE, GPU_RETURN)
    default:
        return 0;
    }
}

} // namespace gpu

#endif
