/* AVX2 converts no 64-bit integers, so these go by halves of 32 bits, in loops that vectorise. */
#include "simd.h"

/* At 2^52 an ulp is 1, and at 2^84 it is 2^32, so a half put in the mantissa there adds its own
 * value. Flipping the sign bit adds 2^63 more. Taking all that off is exact: only the last
 * addition rounds. */
INLINE f64 to_f64(u64 bits, bool is_signed) {
    f64 high = f64_from_bits(f64_bits(0x1p84) | ((bits >> 32) ^ (is_signed ? 0x80000000 : 0)));
    f64 low = f64_from_bits(f64_bits(0x1p52) | (bits & 0xffffffff));
    return (high - (0x1p84 + 0x1p52 + (is_signed ? 0x1p63 : 0))) + low;
}

/* Most integers are within 2^51 of zero. Added to the bits of 1.5 * 2^52, such a one leaves the
 * exponent as it is and adds its own value. Gives false, and writes nothing, if one is not. */
INLINE bool modest_to_f32(f32 *out, const u64 *in, bool is_signed) {
    vu64 sums[4], changed = {0};
    for (int k = 0; k < 4; k++) {
        vu64 bits = (vu64)load_vector(in + 4 * k);
        sums[k] = bits + f64_bits(0x1.8p52);
        changed |= is_signed ? sums[k] ^ f64_bits(0x1p52) : bits | bits << 1;
    }
    if (any((vi8)(changed >> 52 != 0))) {
        return false;
    }
    for (int k = 0; k < 4; k++) {
        _mm_storeu_ps(out + 4 * k, _mm256_cvtpd_ps((vf64)sums[k] - 0x1.8p52));
    }
    return true;
}

INLINE void to_f32(const cpu_work *work, bool is_signed) {
    f32 *out = work->out;
    const u64 *in = work->in[0];
    for (int64_t left = cpu_padded(work->count); left > 0; left -= 16, in += 16, out += 16) {
        if (!modest_to_f32(out, in, is_signed)) {
            ROLLED INDEPENDENT for (int i = 0; i < 16; i++) {
                out[i] = (f32)to_f64(fit_f64(in[i], is_signed), is_signed);
            }
        }
    }
}

#define DEFINE_WIDE(type, is_signed)                                                               \
    UNARY(type##_to_f64, f64, u64, to_f64(a, is_signed))                                           \
    static void type##_to_f32(const cpu_work *work) {                                              \
        to_f32(work, is_signed);                                                                   \
    }                                                                                              \
    UNARY(type##_to_odd, f64, u64, to_f64(fit_f64(a, is_signed), is_signed))
DEFINE_WIDE(i64, true)
DEFINE_WIDE(u64, false)

void cpu_fill_wide_integers_avx2(cpu_kernels *table) {
#define FILL_WIDE(id, type)                                                                        \
    table->cast[id][DT_F64] = type##_to_f64;                                                       \
    table->cast[id][DT_F32] = type##_to_f32;                                                       \
    table->round_odd[id] = type##_to_odd;
    FILL_WIDE(DT_I64, i64)
    FILL_WIDE(DT_U64, u64)
}
