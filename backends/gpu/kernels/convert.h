/* Every cast, in integer arithmetic that the dtype table drives. A float of any format is widened
 * exactly to the IEEE float of the word, and narrowed from there with one rounding. */
#ifndef DTCHECK_GPU_CONVERT_H
#define DTCHECK_GPU_CONVERT_H

#include "primitives.h"

namespace gpu {

/* The code of the largest finite value. In each format that has inf or NaN, the next code up is
 * what an overflow gives. */
template <class Word> GPU_FUNCTION Word largest_code(gpu_format format) {
    Word special_codes = format.specials == DT_IEEE       ? Word(1) << format.mantissa_bits
                         : format.specials == DT_NAN_ONLY ? Word(1)
                                                          : Word(0);
    return low_bits<Word>(format.bits - 1) - special_codes;
}

template <class Word> GPU_FUNCTION Word widen_scale(Word code, gpu_format from) {
    int exponent = int(code) - from.bias;
    if (code == low_bits<Word>(from.bits)) {
        return not_a_number<Word>();
    }
    /* The least scale, 2^-127, is an f32 subnormal. */
    return exponent > -bias<Word>() ? power_of_two<Word>(exponent)
                                    : power_of_two<Word>(1 - bias<Word>()) >> 1;
}

template <class Word> GPU_FUNCTION Word widen(Word code, gpu_format from) {
    if (from.specials == DT_IEEE && from.bias == bias<Word>()) {
        return code << (width<Word>() - from.bits);
    }
    Shortcut<Word> hardware = hardware_widen(code, from);
    if (hardware.taken) {
        return hardware.result;
    }
    if (from.specials == DT_EXPONENT_ONLY) {
        return widen_scale(code, from);
    }
    Word sign = sign_of(Word(code << (width<Word>() - from.bits)));
    Word magnitude = code & low_bits<Word>(from.bits - 1), largest = largest_code<Word>(from);
    if (magnitude == 0) {
        return from.specials == DT_FNUZ && sign != 0 ? not_a_number<Word>() : sign;
    }
    if (magnitude > largest) {
        bool infinite = from.specials == DT_IEEE && magnitude == largest + 1;
        return sign | (infinite ? infinity<Word>() : not_a_number<Word>());
    }
    /* Shifting a subnormal until its leading one stands in the exponent field makes it the code
     * of a normal number that is 2^shift times too large. */
    int shift = larger(leading_zeros(magnitude) - (width<Word>() - 1 - from.mantissa_bits), 0);
    Word aligned = magnitude << (shift + fraction_bits<Word>() - from.mantissa_bits);
    return sign | (aligned + power_of_two<Word>(-from.bias - shift));
}

template <class Word> GPU_FUNCTION Word narrow_scale(Word x, gpu_format to, bool saturate) {
    int nan = (1 << to.bits) - 1;
    if (is_nan(x) || is_zero(x) || sign_of(x) != 0) {
        return Word(saturate && !is_nan(x) ? 0 : nan);
    }
    /* The top fraction bit is set from 1.5 up, so adding it once more carries just then. A
     * subnormal has its leading one there, and its tie one place further down. */
    Word top = Word(1) << (fraction_bits<Word>() - 1);
    int field = x < top + top / 2 ? 0 : exponent_field(Word(x + top));
    return Word(smaller(larger(field - bias<Word>() + to.bias, 0), saturate ? nan - 1 : nan));
}

/* A magnitude in a narrower format, before rounding: its code is `bits` >> `shift`. */
template <class Word> struct Unrounded {
    Word bits;
    int shift;
};

/* Lowers the exponent field to the target's bias, but not below 1, where the field is the
 * significand's leading one. What is left over is shifted out, which gives the subnormals. */
template <class Word> GPU_FUNCTION Unrounded<Word> unrounded(Word x, gpu_format to) {
    int field = larger(exponent_field(x), 1), least_normal = bias<Word>() - to.bias + 1;
    int lowered = smaller(field, least_normal);
    return Unrounded<Word>{Word(magnitude_of(x) - (Word(lowered - 1) << fraction_bits<Word>())),
                           fraction_bits<Word>() - to.mantissa_bits + least_normal - lowered};
}

/* The code of x, given that of its rounded magnitude in a format with no limit on the exponent. */
template <class Word> GPU_FUNCTION Word finished(Word x, Word code, gpu_format to, bool saturate) {
    Word sign = Word(1) << (to.bits - 1);
    if (is_nan(x)) {
        Word nan = (sign_of(x) != 0 ? sign : 0) | (sign - 1);
        return to.specials == DT_FINITE ? 0 : to.specials == DT_FNUZ ? sign : nan;
    }
    bool clamps = saturate || to.specials == DT_FINITE;
    code = smaller(code, Word(largest_code<Word>(to) + (clamps ? 0 : 1)));
    bool has_sign = sign_of(x) != 0 && (code != 0 || to.specials != DT_FNUZ);
    return has_sign ? code | sign : code;
}

template <class Word> GPU_FUNCTION Word narrow(Word x, gpu_format to, bool saturate) {
    if (to.bits == width<Word>()) {
        return saturate && is_infinite(x) ? x - 1 : x;
    }
    Shortcut<Word> hardware = hardware_narrow(x, to, saturate);
    if (hardware.taken) {
        return hardware.result;
    }
    if (to.specials == DT_EXPONENT_ONLY) {
        return narrow_scale(x, to, saturate);
    }
    Unrounded<Word> it = unrounded(x, to);
    int shift = smaller(it.shift, width<Word>() - 1);
    /* Just under half a unit, plus the kept low bit, carries exactly when nearest-even goes up. */
    Word code = (it.bits + low_bits<Word>(shift - 1) + ((it.bits >> shift) & 1)) >> shift;
    return finished(x, code, to, saturate);
}

/* Variant a: the random bits are added just below the last kept bit, and a carry rounds away. */
GPU_FUNCTION uint32_t narrow_at_random(uint32_t x, gpu_format to, uint32_t random, int bit_count) {
    Unrounded<uint32_t> it = unrounded(x, to);
    uint64_t fixed_point = uint64_t(it.bits) << 32 >> smaller(it.shift, 63);
    uint32_t addend = random << (32 - bit_count);
    return finished(x, uint32_t((fixed_point + addend) >> 32), to, false);
}

/* The value of a bool or an integer, in two's complement. */
template <class Word> GPU_FUNCTION Word extend(Word code, gpu_format from) {
    if (from.kind == DT_KIND_BOOL) {
        return code != 0;
    }
    Word sign = from.kind == DT_KIND_SIGNED ? Word(1) << (from.bits - 1) : Word(0);
    return ((code & low_bits<Word>(from.bits)) ^ sign) - sign;
}

template <class Word> GPU_FUNCTION bool is_negative(Word value, gpu_format format) {
    return format.kind == DT_KIND_SIGNED && sign_of(value) != 0;
}

template <class Word> GPU_FUNCTION Word negated_if(bool negative, Word value) {
    return negative ? Word(0) - value : value;
}

template <class Word> GPU_FUNCTION Word wrap(Word value, gpu_format to) {
    return value & low_bits<Word>(to.kind == DT_KIND_BOOL ? 1 : to.bits);
}

/* How far an integer format reaches from 0, in one direction. */
template <class Word> GPU_FUNCTION Word reach(gpu_format format, bool negative) {
    if (format.kind == DT_KIND_SIGNED) {
        return low_bits<Word>(format.bits - 1) + (negative ? 1 : 0);
    }
    return negative ? 0 : low_bits<Word>(format.bits);
}

template <class Word> GPU_FUNCTION Word clamp_to(bool negative, Word magnitude, gpu_format to) {
    return wrap(negated_if(negative, smaller(magnitude, reach<Word>(to, negative))), to);
}

/* Rounding to odd keeps enough of what it drops for a narrower format to round correctly next. */
template <class Word> GPU_FUNCTION Word float_of(Word magnitude, bool to_odd) {
    if (magnitude == 0) {
        return 0;
    }
    int zeros = leading_zeros(magnitude), dropped = width<Word>() - 1 - fraction_bits<Word>();
    Word kept = (magnitude << zeros) >> dropped;
    Word rest = (magnitude << zeros) & low_bits<Word>(dropped);
    kept =
        to_odd ? kept | Word(rest != 0) : kept + Word(rest + (kept & 1) > Word(1) << (dropped - 1));
    /* The leading one of `kept` adds 1 to the exponent field. */
    return power_of_two<Word>(width<Word>() - 2 - zeros) + kept;
}

/* The integer part of a float's magnitude: all ones where that does not fit, and 0 for NaN. */
template <class Word> GPU_FUNCTION Word whole_part(Word x) {
    int exponent = exponent_field(x) - bias<Word>();
    if (exponent < 0 || is_nan(x)) {
        return 0;
    }
    Word significand = sign_bit<Word>() | x << (width<Word>() - 1 - fraction_bits<Word>());
    return exponent < width<Word>() ? significand >> (width<Word>() - 1 - exponent) : ~Word(0);
}

template <class Word> GPU_FUNCTION bool is_nonzero(Word code, gpu_format format) {
    bool has_two_zeros = is_float(format) && format.specials != DT_FNUZ;
    return format.specials == DT_EXPONENT_ONLY ||
           (code & low_bits<Word>(has_two_zeros ? format.bits - 1 : format.bits)) != 0;
}

template <class Word> GPU_FUNCTION bool is_true(Element<Word> x, gpu_format format) {
    return is_nonzero(Word(x.real | x.imaginary), format);
}

/* One part, to anything but bool. */
template <class Word>
GPU_FUNCTION Word convert(Word code, gpu_format from, gpu_format to, bool saturate) {
    Word x;
    if (is_float(from)) {
        x = widen(code, from);
        if (!is_float(to)) {
            return clamp_to(sign_of(x) != 0, whole_part(x), to);
        }
    } else {
        Word value = extend(code, from);
        bool negative = is_negative(value, from);
        if (!is_float(to)) {
            return saturate ? clamp_to(negative, negated_if(negative, value), to) : wrap(value, to);
        }
        Shortcut<Word> hardware = hardware_from_integer(value, from, to);
        x = hardware.taken ? hardware.result
                           : float_of(negated_if(negative, value), to.bits < width<Word>()) |
                                 (negative ? sign_bit<Word>() : 0);
    }
    return narrow(x, to, saturate);
}

template <class Word>
GPU_FUNCTION Element<Word> cast(Element<Word> x, gpu_format from, gpu_format to, bool saturate) {
    if (to.kind == DT_KIND_BOOL) {
        return real_element(Word(is_true(x, from)));
    }
    Element<Word> y = real_element(convert(x.real, from, to, saturate));
    if (from.parts == 2 && to.parts == 2) {
        y.imaginary = convert(x.imaginary, from, to, saturate);
    }
    return y;
}

} // namespace gpu

#endif
