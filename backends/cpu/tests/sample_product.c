#include "sample_product.h"

#include <dtcheck/compute.h>

#include <math.h>
#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static char *element_of(const dt_view *view, int64_t row, int64_t column) {
    int64_t offset = view->rank ? row * view->strides[0] + column * view->strides[1] : 0;
    return (char *)view->data + offset * dt_size(view->dtype);
}

static void add_scales(sample_call *t, sample_factor factor, int64_t lines, int64_t k, bool is_b) {
    int64_t shape[2];
    shape[is_b] = factor.group_lines ? lines / factor.group_lines : 1;
    shape[!is_b] = factor.group_depth ? k / factor.group_depth : 1;
    add_input_in(t, (layout)(random_bits() % LAYOUTS), factor.scale_dtype, SHORT_SCALES,
                 factor.group_lines || factor.group_depth ? 2 : 0, shape);
}

sample_call begin_product(sample_product p) {
    sample_call t = begin_sample(p.a.scale_dtype ? DT_OP_SCALED_MATMUL : DT_OP_MATMUL, p.layout);
    bool wraps = !p.a.scale_dtype && dt_is(p.a.dtype, DT_INTEGERS) && dt_is(p.b.dtype, DT_INTEGERS);
    add_input_in(&t, p.a.layout, p.a.dtype, wraps ? HARD_VALUES : SMALL_INTEGERS, SHAPE(p.m, p.k));
    add_input_in(&t, p.b.layout, p.b.dtype, wraps ? HARD_VALUES : SMALL_INTEGERS, SHAPE(p.k, p.n));
    if (p.a.scale_dtype) {
        t.call.dtype = p.result;
        add_scales(&t, p.a, p.m, p.k, false);
        add_scales(&t, p.b, p.n, p.k, true);
    }
    return t;
}

/* A random divisor of `length`, or half the time 0. */
static int64_t any_group(int64_t length) {
    static const int64_t groups[] = {1, 1, 2, 3, 5, 16, 16, 32, 32, 33, 48, 96, 128, 1056, 2112};
    if (random_bits() % 2) {
        return 0;
    }
    int64_t group;
    do {
        group = groups[random_bits() % COUNT(groups)];
    } while (length % group != 0);
    return group;
}

static layout any_layout(void) {
    static const layout dense[] = {DENSE, TRANSPOSED, PADDED_ROWS};
    return random_bits() % 4 ? dense[random_bits() % COUNT(dense)]
                             : (layout)(random_bits() % LAYOUTS);
}

static sample_factor any_factor(dt_op op, dt_dtype dtype, int64_t lines, int64_t k) {
    static const dt_dtype scales[] = {DT_F32, DT_F32, DT_F16, DT_BF16, DT_F8E8M0, DT_F8E4M3FN};
    sample_factor factor = {.dtype = dtype, .layout = any_layout()};
    if (op == DT_OP_SCALED_MATMUL) {
        factor.scale_dtype = scales[random_bits() % COUNT(scales)];
        factor.group_lines = any_group(lines);
        factor.group_depth = any_group(k);
    }
    return factor;
}

sample_product any_product(dt_op op, dt_dtype a, dt_dtype b, const int64_t mkn[3]) {
    static const dt_dtype results[] = {DT_F32, DT_F32, DT_BF16, DT_F16};
    sample_product p = {.m = mkn[0], .k = mkn[1], .n = mkn[2]};
    p.a = any_factor(op, a, p.m, p.k);
    p.b = any_factor(op, b, p.n, p.k);
    p.result = results[random_bits() % COUNT(results)];
    p.layout = any_layout();
    return p;
}

/* Each row of a has one element that is not zero, and the rows have every code of a byte. */
static sample_call sample_of_codes(dt_op op, dt_dtype dtype, int64_t n, layout layout) {
    enum { ROWS = 256, DEPTH = 70 };
    const dt_dtype scale = op == DT_OP_SCALED_MATMUL ? DT_F8E8M0 : DT_NO_DTYPE;
    sample_call t = begin_product((sample_product){.a = {dtype, scale, .layout = layout},
                                                   .b = {.dtype = dtype, .scale_dtype = scale},
                                                   .m = ROWS,
                                                   .k = DEPTH,
                                                   .n = n,
                                                   .result = DT_F32});
    const dt_view *a = &t.call.in[0];
    memset(a->data, 0, ROWS * DEPTH * dt_size(dtype));
    for (int row = 0; row < ROWS; row++) {
        uint16_t code = row * 0x101 & ((1 << dt_format_of(dtype)->bits) - 1);
        memcpy(element_of(a, row, row % DEPTH), &code, dt_size(dtype));
    }
    return t;
}

static void shift_exponents(const dt_view *view, int shift) {
    for (int64_t i = 0; i < dt_view_count(view); i++) {
        int64_t columns = view->rank ? view->shape[1] : 1;
        char *element = element_of(view, i / columns, i % columns);
        uint64_t bits = bits_of(view->dtype, ldexp(dt_to_double(view->dtype, element), shift));
        memcpy(element, &bits, dt_size(view->dtype));
    }
}

/* The terms fit in f32, but the factors alone, the scales alone or a scaled factor do not. */
static void check_ranges(dt_op op, const int64_t mkn[3], void (*check)(sample_call *)) {
    static const int shifts[][4] = {{-130, 100, 0, 0},    {100, -130, 0, 0},   {-70, -62, 0, 0},
                                    {-90, -90, 90, 90},   {90, 90, -90, -90},  {-90, -90, 120, 60},
                                    {60, 0, 100, -120},   {-60, 0, -100, 120}, {0, 100, -124, 40},
                                    {-100, 100, -36, 36}, {64, 63, -64, -63},  {0, 0, -70, -70}};
    for (int i = 0; i < (op == DT_OP_MATMUL ? 3 : COUNT(shifts)); i++) {
        sample_product p = any_product(op, DT_BF16, DT_BF16, mkn);
        if (op == DT_OP_SCALED_MATMUL) {
            p.a.scale_dtype = p.b.scale_dtype = random_bits() % 2 ? DT_F32 : DT_F8E8M0;
            p.result = DT_F32;
        }
        sample_call t = begin_product(p);
        for (int input = 0; input < t.inputs; input++) {
            shift_exponents(&t.call.in[input], shifts[i][input]);
        }
        check(&t);
    }
}

static void check_odd_scales(dt_dtype dtype, const int64_t mkn[3], void (*check)(sample_call *)) {
    static const float odd[] = {INFINITY, NAN, 0, -2};
    for (int i = 0; i < COUNT(odd); i++) {
        sample_product p = any_product(DT_OP_SCALED_MATMUL, dtype, dtype, mkn);
        p.a.scale_dtype = p.b.scale_dtype = DT_F32;
        sample_call t = begin_product(p);
        memcpy(t.call.in[2 + random_bits() % 2].data, &odd[i], sizeof *odd);
        check(&t);
    }
}

/* Each granularity of the weights' scales, in both orders, by a vector and by a few rows. */
static void check_weights(dt_dtype dtype, void (*check)(sample_call *)) {
    static const int64_t groups[][2] = {{1, 0}, {1, 16}, {1, 32}, {1, 64}, {5, 96}, {1, 3}};
    static const dt_dtype scales[] = {DT_BF16, DT_F8E8M0, DT_F32, DT_F8E4M3FN};
    for (int i = 0; i < 6 * COUNT(groups); i++) {
        const int64_t *group = groups[i / 6];
        sample_call t = begin_product(
            (sample_product){.a = {.dtype = i % 3 == 1 ? DT_F16 : DT_BF16, .scale_dtype = DT_F32},
                             .b = {dtype, scales[random_bits() % COUNT(scales)], group[0], group[1],
                                   i % 2 ? TRANSPOSED : DENSE},
                             .m = i % 3 == 2 ? 2 : 1,
                             .k = group[1] == 64 ? 128 : 96,
                             .n = 70,
                             .result = DT_F32});
        check(&t);
    }
}

/* Subnormal and nearly infinite activations, whose scale brings them back. */
static void check_activation_ranges(dt_dtype dtype, void (*check)(sample_call *)) {
    static const int shifts[][2] = {{-130, 100}, {-126, 100}, {124, -100}};
    for (int i = 0; i < 2 * COUNT(shifts); i++) {
        sample_call t =
            begin_product((sample_product){.a = {.dtype = DT_BF16, .scale_dtype = DT_F32},
                                           .b = {.dtype = dtype, .scale_dtype = DT_F32},
                                           .m = 1 + i % 2,
                                           .k = 96,
                                           .n = 70,
                                           .result = DT_F32});
        shift_exponents(&t.call.in[0], shifts[i / 2][0]);
        shift_exponents(&t.call.in[2], shifts[i / 2][1]);
        check(&t);
    }
}

void check_narrow_products(dt_op op, dt_dtype dtype, void (*check)(sample_call *sample)) {
    /* m, k and n of the general method, of panels, and by a vector on either side. */
    static const int64_t small[][3] = {{3, 6, 4}, {9, 96, 10}, {33, 160, 1}, {1, 96, 70}};
    /* Whole panels; several stretches of depth; several jobs; a tail on each axis; nothing. */
    static const int64_t large[][3] = {{64, 32, 66}, {7, 2112, 8}, {516, 5, 3},  {3, 5, 516},
                                       {5, 4224, 1}, {1, 4224, 6}, {1, 1, 4200}, {1029, 16, 1},
                                       {66, 67, 5},  {1, 67, 131}, {131, 67, 1}, {1, 4101, 1},
                                       {2, 0, 3},    {0, 4, 3}};
    for (dt_dtype other = DT_NO_DTYPE + 1; other < DT_DTYPE_END; other++) {
        for (int i = 0; dt_op_takes(DT_OP_SCALED_MATMUL, other) && i < COUNT(small); i++) {
            sample_call t = begin_product(any_product(op, dtype, other, small[i]));
            check(&t);
        }
    }
    for (int i = 0; i < COUNT(large); i++) {
        sample_call t = begin_product(any_product(op, dtype, dtype, large[i]));
        check(&t);
    }
    if (op == DT_OP_SCALED_MATMUL) {
        check_weights(dtype, check);
        check_activation_ranges(dtype, check);
    }
    for (int i = 0; i < 4; i++) {
        sample_call t = sample_of_codes(op, dtype, 1 + i / 2, i % 2 ? TRANSPOSED : DENSE);
        check(&t);
    }
    if (op == DT_OP_MATMUL && dtype == DT_BF16) { /* without scales, panels need more work */
        check_ranges(op, large[0], check);
    }
    for (int i = 0; i < COUNT(small); i++) {
        if (dtype == DT_BF16) {
            check_ranges(op, small[i], check);
        }
        if (op == DT_OP_SCALED_MATMUL && (dtype == DT_I8 || dtype == DT_F8E5M2)) {
            check_odd_scales(dtype, small[i], check);
        }
    }
}
