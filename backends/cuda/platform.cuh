/* The shared kernels' primitives, on CUDA. With no contraction, no flushing and precise division
 * and square roots, which CMakeLists.txt asks for, its operators are IEEE 754's. */
#ifndef DTCHECK_CUDA_PLATFORM_CUH
#define DTCHECK_CUDA_PLATFORM_CUH

#include <dtcheck/plugin.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <math.h>
#include <string.h>

#define GPU_FUNCTION __device__ __forceinline__
#define GPU_DEVICE
#define GPU_CONSTANT const
#define GPU_PRAGMA(text) _Pragma(#text)
#define GPU_UNROLL(count) GPU_PRAGMA(unroll(count))
#define GPU_ROLLED GPU_UNROLL(1)

#include "kernels/kernels.h"

/* sm_80 has no f8 conversions, and the toolkit's stand-in goes through f64. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 890
#define CUDA_CONVERTS_F8 false
#else
#define CUDA_CONVERTS_F8 true
#endif

namespace gpu {

template <class To, class From> GPU_FUNCTION To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From), "the sizes differ");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

GPU_FUNCTION float value_of(uint32_t x) {
    return same_bits<float>(x);
}

GPU_FUNCTION double value_of(uint64_t x) {
    return same_bits<double>(x);
}

GPU_FUNCTION uint32_t bits_of(float x) {
    return same_bits<uint32_t>(x);
}

GPU_FUNCTION uint64_t bits_of(double x) {
    return same_bits<uint64_t>(x);
}

template <class Word> GPU_FUNCTION int leading_zeros(Word x) {
    return sizeof(Word) == 4 ? __clz(int(x)) : __clzll((long long)x);
}

GPU_FUNCTION uint64_t multiply_high(uint64_t a, uint64_t b) {
    return __umul64hi(a, b);
}

template <class Word> GPU_FUNCTION Word float_add(Word a, Word b) {
    return bits_of(value_of(a) + value_of(b));
}

template <class Word> GPU_FUNCTION Word float_multiply(Word a, Word b) {
    return bits_of(value_of(a) * value_of(b));
}

template <class Word> GPU_FUNCTION Word float_divide(Word a, Word b) {
    return bits_of(value_of(a) / value_of(b));
}

template <class Word> GPU_FUNCTION Word float_fma(Word a, Word b, Word c) {
    return bits_of(fma(value_of(a), value_of(b), value_of(c)));
}

/* Of the results of rounding down and up, one is odd unless they are equal. */
template <> GPU_FUNCTION uint32_t float_fma_to_odd(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t down = bits_of(__fmaf_rd(value_of(a), value_of(b), value_of(c)));
    return (down & 1) != 0 ? down : bits_of(__fmaf_ru(value_of(a), value_of(b), value_of(c)));
}

/* No format that has fma is widened to f64. */
template <> GPU_FUNCTION uint64_t float_fma_to_odd(uint64_t, uint64_t, uint64_t) {
    return not_a_number<uint64_t>();
}

template <class Word> GPU_FUNCTION Word float_sqrt(Word a) {
    return bits_of(sqrt(value_of(a)));
}

template <class Word> GPU_FUNCTION bool float_less(Word a, Word b) {
    return value_of(a) < value_of(b);
}

template <class Word> GPU_FUNCTION bool float_equal(Word a, Word b) {
    return value_of(a) == value_of(b);
}

template <class Word> GPU_FUNCTION Word float_integral(int op, Word a) {
    auto x = value_of(a);
    return bits_of(op == DT_OP_FLOOR   ? floor(x)
                   : op == DT_OP_CEIL  ? ceil(x)
                   : op == DT_OP_TRUNC ? trunc(x)
                                       : rint(x));
}

template <class Word> GPU_FUNCTION Word float_modulo(Word a, Word b) {
    return bits_of(fmod(value_of(a), value_of(b)));
}

/* These are libdevice's. A signalling NaN is made quiet, as C's pow(1, NaN) and pow(NaN, 0) are 1
 * for those alone. */
template <int Op, class Word> GPU_FUNCTION Word elementary(Word a, Word b) {
    auto x = value_of(a), y = value_of(b), nan = value_of(not_a_number<Word>());
    /* clang-format off */
    switch (Op) {
    case DT_OP_EXP:   return bits_of(exp(x));
    case DT_OP_EXP2:  return bits_of(exp2(x));
    case DT_OP_EXPM1: return bits_of(expm1(x));
    case DT_OP_LOG:   return bits_of(log(x));
    case DT_OP_LOG2:  return bits_of(log2(x));
    case DT_OP_LOG10: return bits_of(log10(x));
    case DT_OP_LOG1P: return bits_of(log1p(x));
    case DT_OP_RSQRT: return bits_of(rsqrt(x));
    case DT_OP_SIN:   return bits_of(sin(x));
    case DT_OP_COS:   return bits_of(cos(x));
    case DT_OP_TAN:   return bits_of(tan(x));
    case DT_OP_ASIN:  return bits_of(asin(x));
    case DT_OP_ACOS:  return bits_of(acos(x));
    case DT_OP_ATAN:  return bits_of(atan(x));
    case DT_OP_SINH:  return bits_of(sinh(x));
    case DT_OP_COSH:  return bits_of(cosh(x));
    case DT_OP_TANH:  return bits_of(tanh(x));
    case DT_OP_ASINH: return bits_of(asinh(x));
    case DT_OP_ACOSH: return bits_of(acosh(x));
    case DT_OP_ATANH: return bits_of(atanh(x));
    case DT_OP_ERF:   return bits_of(erf(x));
    case DT_OP_ATAN2: return bits_of(atan2(x, y));
    case DT_OP_HYPOT: return bits_of(hypot(x, y));
    case DT_OP_POW:   return bits_of(pow(is_nan(a) ? nan : x, is_nan(b) ? nan : y));
    default:          return bits_of(nan);
    }
    /* clang-format on */
}

GPU_FUNCTION uint32_t warp_shuffle(uint32_t value, int lane) {
    return __shfl_sync(~0U, value, lane);
}

GPU_FUNCTION bool has_f8_conversion(gpu_format format) {
    return CUDA_CONVERTS_F8 && (format.part == DT_F8E4M3FN || format.part == DT_F8E5M2);
}

GPU_FUNCTION __nv_fp8_interpretation_t f8_kind(gpu_format format) {
    return format.part == DT_F8E5M2 ? __NV_E5M2 : __NV_E4M3;
}

template <class Word> GPU_FUNCTION Shortcut<Word> hardware_widen(Word code, gpu_format from) {
    using Float = decltype(value_of(code));
    if (from.part == DT_F32) {
        return {true, bits_of(Float(value_of(uint32_t(code))))};
    }
    if (from.part == DT_F16) {
        return {true, bits_of(Float(__half2float(__half(__half_raw{uint16_t(code)}))))};
    }
    if (has_f8_conversion(from)) {
        __half_raw half = __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t(code), f8_kind(from));
        return {true, bits_of(Float(__half2float(__half(half))))};
    }
    return {false, 0};
}

/* The hardware always saturates f8. Half a unit above the largest value is a tie, which goes to
 * the even code; what would round further is an overflow, one code up. */
GPU_FUNCTION uint32_t narrow_to_f8(uint32_t x, gpu_format to, bool saturate) {
    uint32_t code = __nv_cvt_float_to_fp8(value_of(x), __NV_SATFINITE, f8_kind(to));
    float magnitude = fabsf(value_of(x));
    bool overflows = to.part == DT_F8E5M2 ? magnitude >= 61440.0F : magnitude > 464.0F;
    return code + (overflows && !saturate ? 1 : 0);
}

template <>
GPU_FUNCTION Shortcut<uint32_t> hardware_narrow(uint32_t x, gpu_format to, bool saturate) {
    if (to.part == DT_F16 && !saturate) {
        return {true, __half_raw(__float2half_rn(value_of(x))).x};
    }
    if (to.part == DT_BF16 && !saturate) {
        return {true, __nv_bfloat16_raw(__float2bfloat16_rn(value_of(x))).x};
    }
    if (has_f8_conversion(to)) {
        return {true, narrow_to_f8(x, to, saturate)};
    }
    return {false, 0};
}

template <>
GPU_FUNCTION Shortcut<uint64_t> hardware_narrow(uint64_t x, gpu_format to, bool saturate) {
    if (to.part == DT_F32 && !saturate) {
        return {true, bits_of(float(value_of(x)))};
    }
    if (to.part == DT_F16 && !saturate) {
        return {true, __half_raw(__double2half(value_of(x))).x};
    }
    return {false, 0};
}

/* It rounds to nearest, so it serves where that is the only rounding. */
template <class Word>
GPU_FUNCTION Shortcut<Word> hardware_from_integer(Word value, gpu_format from, gpu_format to) {
    using Float = decltype(value_of(value));
    if (to.bits < width<Word>() && from.bits > fraction_bits<Word>()) {
        return {false, 0};
    }
    bool negative = is_negative(value, from);
    Float magnitude = Float(negated_if(negative, value));
    return {true, bits_of(negative ? -magnitude : magnitude)};
}

} // namespace gpu

#endif
