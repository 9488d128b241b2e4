/* Casts that load, convert and store without leaving the registers.
 *
 * Two kernels serve most pairs, one through f32 and one through f64. They pick their codecs at each
 * step, by branches that are always predicted. The usual pairs have kernels of their own. */
#include "vector/cast_codecs.h"
#include "vector/fused.h"

#define LOAD_CASE(id, values)                                                                      \
    case id:                                                                                       \
        x = (values);                                                                              \
        break;

#define STORE_CASE(id, store)                                                                      \
    case id:                                                                                       \
        (store);                                                                                   \
        break;

/* All small floats have one codec. */
enum { SMALL = DT_NO_DTYPE };

static dt_dtype codec_of(const cpu_format *format) {
    return format->row.kind == DT_KIND_SMALL_FLOAT ? SMALL : format->row.dtype;
}

#define STORE_WORDS(words)                                                                         \
    STORE_CASE(DT_I8, store_words(out, words, DT_I8))                                              \
    STORE_CASE(DT_U8, store_words(out, words, DT_U8))                                              \
    STORE_CASE(DT_I16, store_words(out, words, DT_I16))                                            \
    STORE_CASE(DT_U16, store_words(out, words, DT_U16))                                            \
    STORE_CASE(DT_I32, store_words(out, words, DT_I32))

#define STORE_DOUBLES(doubles)                                                                     \
    STORE_CASE(DT_I64, store_wide_integers(out, doubles, true))                                    \
    STORE_CASE(DT_U64, store_wide_integers(out, doubles, false))                                   \
    STORE_CASE(DT_F64, store_doubles(out, doubles, false))                                         \
    STORE_CASE(DT_C128, store_doubles(out, doubles, true))

/* Integers of 32 bits are rounded as they are loaded. */
static void by_floats(const cpu_work *work) {
    const cpu_format from = *work->from, to = *work->to;
    const dt_dtype source = codec_of(&from), target = codec_of(&to);
    const void *in = work->in[0];
    void *out = work->out;
    for (int64_t left = cpu_padded(work->count); left > 0; left -= STEP) {
        quad x;
        switch (source) {
            LOAD_CASE(DT_BOOL, load_integers(in, DT_BOOL))
            LOAD_CASE(DT_I8, load_integers(in, DT_I8))
            LOAD_CASE(DT_U8, load_integers(in, DT_U8))
            LOAD_CASE(DT_I16, load_integers(in, DT_I16))
            LOAD_CASE(DT_U16, load_integers(in, DT_U16))
            LOAD_CASE(DT_I32, load_integers(in, DT_I32))
            LOAD_CASE(DT_U32, load_integers(in, DT_U32))
            LOAD_CASE(SMALL, load_small(in, &from))
            LOAD_CASE(DT_F8E8M0, load_scales(in))
            LOAD_CASE(DT_F16, load_f16(in, NULL))
            LOAD_CASE(DT_BF16, load_bf16(in, NULL))
            LOAD_CASE(DT_F32, load_f32(in, NULL))
            LOAD_CASE(DT_C64, load_real_floats(in))
        default:
            __builtin_unreachable();
        }
        switch (target) {
            STORE_WORDS(floats_as_words(x))
            STORE_CASE(DT_U32, store_floats_as_u32(out, x))
            STORE_CASE(SMALL, store_small(out, x, &to))
            STORE_CASE(DT_F8E8M0, store_scales(out, float_bits(x), dt_format_of(DT_F32), &to))
            STORE_CASE(DT_F16, store_f16(out, x, NULL))
            STORE_CASE(DT_BF16, store_bf16(out, x, NULL))
            STORE_CASE(DT_F32, store_floats(out, x, false))
            STORE_CASE(DT_C64, store_floats(out, x, true))
            STORE_DOUBLES(widened(x))
        default:
            __builtin_unreachable();
        }
        in = (const char *)in + STEP * from.row.size;
        out = (char *)out + STEP * to.row.size;
    }
}

static void by_doubles(const cpu_work *work) {
    const cpu_format from = *work->from, to = *work->to;
    const dt_dtype source = codec_of(&from), target = codec_of(&to);
    const void *in = work->in[0];
    void *out = work->out;
    for (int64_t left = cpu_padded(work->count); left > 0; left -= STEP) {
        doubles x;
        switch (source) {
            LOAD_CASE(DT_I32, load_words_as_doubles(in, true))
            LOAD_CASE(DT_U32, load_words_as_doubles(in, false))
            LOAD_CASE(DT_F64, load_doubles(in, false))
            LOAD_CASE(DT_C128, load_doubles(in, true))
        default:
            __builtin_unreachable();
        }
        switch (target) {
            STORE_WORDS(doubles_as_words(x))
            STORE_CASE(DT_U32, store_doubles_as_u32(out, x))
            STORE_CASE(DT_F8E8M0, store_scales(out, high_words(x), dt_format_of(DT_F64), &to))
            STORE_CASE(DT_F16, store_f16(out, narrowed_further(x), NULL))
            STORE_CASE(DT_BF16, store_bf16(out, narrowed_further(x), NULL))
            STORE_CASE(DT_F32, store_floats(out, narrowed(x), false))
            STORE_CASE(DT_C64, store_floats(out, narrowed(x), true))
            STORE_DOUBLES(x)
        default:
            __builtin_unreachable();
        }
        in = (const char *)in + STEP * from.row.size;
        out = (char *)out + STEP * to.row.size;
    }
}

/* X(from, to), as codecs */
/* clang-format off */
#define CASTS(X)                                                                                   \
    X(f64, f16) X(f64, bf16) X(f64, small)                                                         \
    X(f32, bf16) X(f32, small) X(f16, small) X(small, small)                                                         \
    X(f16, f32) X(f16, bf16) X(bf16, f32) X(bf16, f16) X(small, f32) X(small, f16) X(small, bf16)
/* clang-format on */

#define DEFINE_CAST(source, target)                                                                \
    FUSED(cast_##source##_##target, source##_element, target##_element,                            \
          store_##target(results, load_##source(a + i, &from), &to))
CASTS(DEFINE_CAST)

/* Stores of half a vector to lines that are only in L2 set the pace, so those are fetched early.
 * They may lie past the output: that cannot fault, but adding to a pointer would be undefined. */
INLINE void fetch_results(const void *results) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)results + 16 * (uintptr_t)CPU_LINE), 1);
}

FUSED(cast_f32_f16, f32, u16, fetch_results(results);
      store_f16(results, load_f32(a + i, NULL), NULL))
FUSED(cast_bf16_small, u16, u8, store_small_from_bf16(results, a + i, &to))

/* X(from, id, to) */
#define TO_WORDS(X, source)                                                                        \
    X(source, DT_I8, i8)                                                                           \
    X(source, DT_U8, u8) X(source, DT_I16, i16) X(source, DT_U16, u16) X(source, DT_I32, i32)

#define DEFINE_TO_WORDS(source, id, target)                                                        \
    FUSED(cast_##source##_##target, source##_element, target,                                      \
          store_words(results, floats_as_words(load_##source(a + i, NULL)), id))
TO_WORDS(DEFINE_TO_WORDS, f32)
TO_WORDS(DEFINE_TO_WORDS, bf16)
#define DEFINE_DOUBLES_TO_WORDS(source, id, target)                                                \
    FUSED(cast_f64_##target, f64, target,                                                          \
          store_words(results, doubles_as_words(load_doubles(a + i, false)), id))
TO_WORDS(DEFINE_DOUBLES_TO_WORDS, f64)
FUSED(cast_f32_u32, f32, u32, store_floats_as_u32(results, load_f32(a + i, NULL)))
FUSED(cast_f64_f32, f64, f32, store_f32(results, narrowed(load_doubles(a + i, false)), NULL))

/* A compiler would widen bytes in two steps, which sets the pace in AVX2. */
INLINE void store_widened_bytes(void *to, const u8 *from, bool is_signed) {
    EACH_PART(k) {
        const u8 *bytes = from + k * LANES;
        set_vector(to, k, is_signed ? (vu8)load_i8_lanes(bytes) : (vu8)load_u8_lanes(bytes));
    }
}

FUSED(cast_i8_i32, u8, i32, store_widened_bytes(results, a + i, true))
FUSED(cast_u8_i32, u8, i32, store_widened_bytes(results, a + i, false))
FUSED(cast_i8_f32, u8, f32, store_f32(results, load_integers(a + i, DT_I8), NULL))
FUSED(cast_u8_f32, u8, f32, store_f32(results, load_integers(a + i, DT_U8), NULL))
FUSED(cast_bool_f32, u8, f32, store_f32(results, load_integers(a + i, DT_BOOL), NULL))

INLINE quad load_words_for_bf16(const void *from, dt_dtype dtype) {
    quad x = load_integers(from, dtype);
    return may_be_false_tie(x) ? narrowed_further(load_words_as_doubles(from, dtype == DT_I32)) : x;
}

FUSED(cast_i32_bf16, i32, u16, store_bf16_numbers(results, load_words_for_bf16(a + i, DT_I32)))
FUSED(cast_u32_bf16, u32, u16, store_bf16_numbers(results, load_words_for_bf16(a + i, DT_U32)))

/* Only the sign and the leading two bits matter. With the third cleared, no rounding reaches them.
 */
INLINE void store_words_as_scales(u8 *to, const void *from, dt_dtype dtype,
                                  const cpu_format *format) {
    words w;
    EACH_PART(k) {
        w.part[k] = (vi32)((vu32)vector_at(from, k) & ~((vu32)vector_at(from, k) >> 2));
    }
    store_scales(to, float_bits(load_integers(w.part, dtype)), dt_format_of(DT_F32), format);
}

FUSED(cast_i32_f8e8m0, i32, u8, store_words_as_scales(results, a + i, DT_I32, &to))
FUSED(cast_u32_f8e8m0, u32, u8, store_words_as_scales(results, a + i, DT_U32, &to))

static bool is_whole_integer(dt_dtype dtype) {
    return dt_is(dtype, DT_INTEGERS) && dt_format_of(dtype)->bits >= 8;
}

/* NULL where neither kernel suits. From 32-bit integers to bf16 and f8e8m0 they would round twice,
 * so those pairs must have their own. */
static cpu_kernel general_cast(dt_dtype from, dt_dtype to) {
    const unsigned wide = DT_KIND_FLOAT | DT_KIND_COMPLEX;
    const bool to_small = dt_is(to, DT_KIND_SMALL_FLOAT);
    const bool from_float = dt_is(from, wide | DT_KIND_SCALE) || fits_in_f16(dt_format_of(from));
    const bool from_integer = from == DT_BOOL || (is_whole_integer(from) && dt_size(from) < 8);
    const bool to_float = (dt_is(to, wide) && from != to) || to_small || to == DT_F8E8M0;
    if (!(from_float ? to_float || is_whole_integer(to) : from_integer && to_float) ||
        (dt_is(from, DT_KIND_COMPLEX) && dt_is(to, DT_KIND_COMPLEX))) {
        return NULL;
    }
    if (dt_format_of(from)->part == DT_F64) {
        return to_small ? NULL : by_doubles;
    }
    return from_integer && dt_size(from) == 4 && dt_format_of(to)->part == DT_F64 ? by_doubles
                                                                                  : by_floats;
}

static bool has_codec(dt_dtype dtype, const char *codec) {
    return strcmp(dt_is(dtype, DT_KIND_SMALL_FLOAT) ? "small" : dt_name(dtype), codec) == 0;
}

static void put_cast(cpu_kernels *table, const char *source, const char *target,
                     cpu_kernel kernel) {
    for (dt_dtype from = DT_NO_DTYPE + 1; from < DT_DTYPE_END; from++) {
        bool loads = has_codec(from, source) &&
                     (!dt_is(from, DT_KIND_SMALL_FLOAT) || fits_in_f16(dt_format_of(from)));
        for (dt_dtype to = DT_NO_DTYPE + 1; loads && to < DT_DTYPE_END; to++) {
            table->cast[from][to] = has_codec(to, target) ? kernel : table->cast[from][to];
        }
    }
}

void CPU_PER_ISA(cpu_fill_vector_casts)(cpu_kernels *table) {
    for (dt_dtype from = DT_NO_DTYPE + 1; from < DT_DTYPE_END; from++) {
        for (dt_dtype to = DT_NO_DTYPE + 1; to < DT_DTYPE_END; to++) {
            /* One instruction does these, in a portable loop. */
            bool is_plain =
                (to == DT_F32 || to == DT_F64) && (dt_is(from, DT_INTEGERS) || from == DT_F32);
            cpu_kernel kernel = is_plain ? NULL : general_cast(from, to);
            table->cast[from][to] = kernel ? kernel : table->cast[from][to];
        }
    }
#define FILL_CAST(source, target) put_cast(table, #source, #target, cast_##source##_##target);
    CASTS(FILL_CAST)
    FILL_CAST(f32, f16)
    FILL_CAST(bf16, small)
#define FILL_TO_WORDS(source, id, target) FILL_CAST(source, target)
    TO_WORDS(FILL_TO_WORDS, f32)
    TO_WORDS(FILL_TO_WORDS, bf16)
    TO_WORDS(FILL_TO_WORDS, f64)
    FILL_CAST(f32, u32)
    FILL_CAST(f64, f32)
    if (VECTOR_BYTES == 32) {
        FILL_CAST(i8, f32)
        FILL_CAST(u8, f32)
        FILL_CAST(bool, f32)
        table->cast[DT_I8][DT_I32] = table->cast[DT_I8][DT_U32] = cast_i8_i32;
        table->cast[DT_U8][DT_I32] = table->cast[DT_U8][DT_U32] = cast_u8_i32;
    }
    FILL_CAST(i32, bf16)
    FILL_CAST(u32, bf16)
    FILL_CAST(i32, f8e8m0)
    FILL_CAST(u32, f8e8m0)
}
