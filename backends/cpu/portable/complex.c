/* What complex numbers need beyond working part by part. */
#include "loops.h"

typedef struct wide {
    f64 re, im;
} wide;

/* A power of two that brings a number to where the squares of its parts neither overflow nor
 * vanish. A c64, once widened, is always there. */
INLINE f64 safe_scale(wide z, size_t part_size) {
    if (part_size == sizeof(f32)) {
        return 1;
    }
    f64 size = MAX(fabs(z.re), fabs(z.im));
    return size > 0x1p501 ? 0x1p-600 : size < 0x1p-501 ? 0x1p600 : 1;
}

/* The textbook formulas err by at most sqrt(5) unit roundoffs of the modulus in a product,
 * 3 + sqrt(5) in a quotient, and 2 in a modulus. */
INLINE wide product(wide a, wide b) {
    return (wide){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE wide quotient(wide a, wide b, size_t part_size) {
    f64 scale = safe_scale(b, part_size), re = b.re * scale, im = b.im * scale;
    wide numerator = product(a, (wide){re, -im});
    f64 norm = re * re + im * im;
    return (wide){numerator.re / norm * scale, numerator.im / norm * scale};
}

INLINE f64 modulus(wide z, size_t part_size) {
    f64 scale = safe_scale(z, part_size), re = z.re * scale, im = z.im * scale;
    return sqrt(re * re + im * im) / scale;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

#define LOAD_PARTS(type, name, input)                                                              \
    const type name##_re = ((const type *)in[input])[2 * i],                                       \
               name##_im = ((const type *)in[input])[2 * i + 1]

/* A kernel whose `expression` is of `a_re` and `a_im`, and gives a real number. */
#define OF_ONE(name, out_type, type, expression)                                                   \
    KERNEL(name, cpu_padded(work->count), out_type, LOAD_PARTS(type, a, 0), expression)

/* A kernel whose `expression` is of the wide numbers `a` and `b`, and gives another. */
#define ARITHMETIC(name, type, expression)                                                         \
    static void name(const cpu_work *work) {                                                       \
        type *out = work->out;                                                                     \
        const type *as = work->in[0], *bs = work->in[1];                                           \
        const int64_t count = cpu_padded(work->count);                                             \
        INDEPENDENT for (int64_t i = 0; i < count; i++) {                                          \
            wide a = {as[2 * i], as[2 * i + 1]}, b = {bs[2 * i], bs[2 * i + 1]};                   \
            wide result = expression;                                                              \
            out[2 * i] = (type)result.re;                                                          \
            out[2 * i + 1] = (type)result.im;                                                      \
        }                                                                                          \
    }

#define DEFINE_COMPLEX(id, type, bits_type)                                                        \
    ARITHMETIC(multiply_##type, type, product(a, b))                                               \
    ARITHMETIC(divide_##type, type, quotient(a, b, sizeof(type)))                                  \
    OF_ONE(abs_##type, type, type, (type)modulus((wide){a_re, a_im}, sizeof(type)))                \
    OF_ONE(real_part_##type, bits_type, bits_type, ((void)a_im, a_re))                             \
    static void from_real_##type(const cpu_work *work) {                                           \
        bits_type *out = work->out;                                                                \
        const bits_type *in = work->in[0];                                                         \
        const int64_t count = cpu_padded(work->count);                                             \
        INDEPENDENT for (int64_t i = 0; i < count; i++) {                                          \
            out[2 * i] = in[i];                                                                    \
            out[2 * i + 1] = 0;                                                                    \
        }                                                                                          \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

FLOAT_TYPES(DEFINE_COMPLEX)

void CPU_PER_ISA(cpu_fill_complex)(cpu_kernels *table) {
#define FILL_COMPLEX(id, part, type)                                                               \
    table->op[DT_OP_MULTIPLY][id] = multiply_##type;                                               \
    table->op[DT_OP_DIVIDE][id] = divide_##type;                                                   \
    table->op[DT_OP_ABS][id] = abs_##type;                                                         \
    table->cast[id][part] = real_part_##type;                                                      \
    table->cast[part][id] = from_real_##type;
    FILL_COMPLEX(DT_C64, DT_F32, f32)
    FILL_COMPLEX(DT_C128, DT_F64, f64)
}
