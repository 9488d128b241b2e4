/* Calls of random operations, dtypes, shapes, strides and counts of threads, against the reference.
 * The plans have many thresholds, and this finds the shapes that fall between chosen ones.
 *
 *   cpu_random_calls COUNT [FIRST_SEED [OPERATION]]      DTCHECK_CPU_ISA picks the instruction set
 */
#include "sample_product.h"

#include <dtcheck/compute.h>
#include <dtcheck/text.h>

#include <stdlib.h>
#include <string.h>

enum { RANK = 4 };

typedef struct shape {
    int rank;
    int64_t lengths[RANK];
} shape;

static int64_t below(int64_t limit) {
    return (int64_t)((random_bits() >> 8) % limit);
}

static bool one_in(int count) {
    return below(count) == 0;
}

/* Over half of 2^bits, and often at or beside it. */
static int64_t length_near(int bits) {
    const int64_t power = (int64_t)1 << bits;
    const int64_t length = one_in(2) ? power + below(3) - 1 : power - below((power + 1) / 2);
    return length + (length == 0);
}

/* The bits of its count are shared among its axes. A few are large enough for threads. */
static shape any_shape(int rank) {
    shape s = {.rank = rank};
    int bits[RANK] = {0}, left = one_in(50) ? 20 : one_in(4) ? 17 : 14;
    for (left -= (int)below(8); left > 0;) {
        const int share = 1 + (int)below(left < 6 ? left : 6);
        bits[below(rank)] += share;
        left -= share;
    }
    for (int axis = 0; axis < rank; axis++) {
        s.lengths[axis] = length_near(bits[axis]);
    }
    return s;
}

static shape broadcast_from(shape s) {
    const int ones = one_in(3) ? (int)below(1 << s.rank) : 0;
    for (int axis = 0; axis < s.rank; axis++) {
        s.lengths[axis] = ones >> axis & 1 ? 1 : s.lengths[axis];
    }
    return s;
}

static layout any_layout(void) {
    return one_in(2) ? ANY_ALIGNMENT : ANY_STRIDES;
}

/* Half are the dtypes that have the most kernels of their own. */
static dt_dtype any_dtype(dt_op op) {
    static const dt_dtype usual[] = {DT_F32, DT_F32, DT_F16, DT_BF16, DT_F64, DT_I8, DT_I32};
    dt_dtype dtype;
    do {
        dtype =
            one_in(2) ? usual[below(sizeof usual / sizeof *usual)] : 1 + below(DT_DTYPE_END - 1);
    } while (!dt_op_takes(op, dtype));
    return dtype;
}

static void add(sample_call *t, dt_dtype dtype, filling filling, shape s) {
    add_input_in(t, any_layout(), dtype, filling, s.rank, s.lengths);
}

static sample_call any_cast(dt_op op) {
    sample_call t = begin_sample(op, any_layout());
    const dt_dtype from = any_dtype(t.call.op);
    t.call.dtype = one_in(4) ? from : any_dtype(t.call.op);
    add(&t, from, HARD_VALUES, any_shape(1 + (int)below(RANK)));
    return t;
}

static sample_call any_elementwise(dt_op op) {
    const dt_operation *operation = dt_operation_of(op);
    const dt_dtype dtype = any_dtype(op), other = one_in(5) ? any_dtype(op) : dtype;
    const bool is_complex = dt_is(dtype, DT_KIND_COMPLEX) || dt_is(other, DT_KIND_COMPLEX);
    const bool is_hard = !(is_complex && operation->accuracy.roundoffs > 0) && !one_in(4);
    const shape s = any_shape(1 + (int)below(RANK));
    sample_call t = begin_sample(op, any_layout());
    for (int input = 0; input < operation->inputs; input++) {
        const bool is_condition = dt_role_of(op, input) == DT_ROLE_CONDITION;
        add(&t,
            is_condition ? DT_BOOL
            : input == 1 ? other
                         : dtype,
            is_hard ? HARD_VALUES : SMALL_INTEGERS, broadcast_from(s));
    }
    return t;
}

static sample_call any_rows(dt_op op) {
    const dt_operation *operation = dt_operation_of(op);
    const shape s = any_shape(1 + (int)below(RANK));
    sample_call t = begin_sample(op, any_layout());
    t.call.axis = operation->form == DT_FORM_REDUCE && one_in(5) ? DT_NO_AXIS : (int)below(s.rank);
    const bool is_hard = operation->accuracy.kind == DT_ACCURACY_EXACT && one_in(2);
    add(&t, any_dtype(op), is_hard ? HARD_VALUES : SMALL_INTEGERS, s);
    t.layout = DENSE;
    add_norm_inputs(&t);
    t.layout = any_layout();
    return t;
}

static sample_call any_affine(dt_op op) {
    const bool quantizes = dt_operation_of(op)->form == DT_FORM_QUANTIZE;
    const bool in_blocks = op == DT_OP_QUANTIZE_BLOCKED || op == DT_OP_DEQUANTIZE_BLOCKED;
    const dt_dtype real = any_dtype(DT_OP_QUANTIZE), codes = any_dtype(DT_OP_DEQUANTIZE);
    const shape s = any_shape(1 + (int)below(3));
    sample_call t = begin_sample(op, any_layout());
    t.call.dtype = quantizes ? codes : real;
    t.call.axis = !in_blocks && one_in(3) ? DT_NO_AXIS : (int)below(s.rank);
    shape groups = {0};
    if (in_blocks) {
        t.call.block_size = one_in(2) ? 16 << below(4) : length_near((int)below(9));
        groups = s;
        groups.lengths[t.call.axis] = (s.lengths[t.call.axis] - 1) / t.call.block_size + 1;
    } else if (t.call.axis != DT_NO_AXIS) {
        groups = (shape){1, {s.lengths[t.call.axis]}};
    }
    add(&t, quantizes ? real : codes, HARD_VALUES, s);
    add(&t, one_in(2) ? DT_F32 : real, SCALES, groups);
    const bool has_room = !dt_is(codes, DT_FLOATS) && dt_format_of(codes)->bits >= 4;
    add(&t, DT_I32, has_room ? SMALL_NATURALS : ZEROS, groups);
    return t;
}

static sample_call any_matmul(dt_op op) {
    const dt_dtype a = any_dtype(op), b = op == DT_OP_MATMUL && !one_in(4) ? a : any_dtype(op);
    shape mkn = any_shape(3);
    if (op == DT_OP_SCALED_MATMUL) {
        mkn.lengths[1] = one_in(2) ? 32 * (1 + below(8)) : 1 + mkn.lengths[1] % 300;
        mkn.lengths[0] = 1 + (mkn.lengths[0] - 1) % 70;
        mkn.lengths[2] = 1 + (mkn.lengths[2] - 1) % 600;
        return begin_product(any_product(op, a, b, mkn.lengths));
    }
    const int64_t *n = mkn.lengths, batch = one_in(3) ? length_near((int)below(4)) : 1;
    sample_call t = begin_sample(op, any_layout());
    add(&t, a, SMALL_INTEGERS, (shape){3, {batch, n[0], n[1]}});
    add(&t, b, SMALL_INTEGERS, (shape){3, {one_in(2) ? batch : 1, n[1], n[2]}});
    return t;
}

static const struct kind {
    uint32_t forms;
    sample_call (*make)(dt_op op);
} kinds[] = {{1 << DT_FORM_CAST, any_cast},
             {1 << DT_FORM_ELEMENTWISE, any_elementwise},
             {1 << DT_FORM_REDUCE | 1 << DT_FORM_ALONG_AXIS | 1 << DT_FORM_NORM, any_rows},
             {1 << DT_FORM_QUANTIZE | 1 << DT_FORM_DEQUANTIZE, any_affine},
             {1 << DT_FORM_MATMUL | 1 << DT_FORM_SCALED_MATMUL, any_matmul}};

enum { KINDS = sizeof kinds / sizeof *kinds };

/* NULL for an operation that has none. */
static const struct kind *kind_of(dt_op op) {
    for (int i = 0; dt_operation_of(op) && i < KINDS; i++) {
        if (kinds[i].forms >> dt_operation_of(op)->form & 1) {
            return &kinds[i];
        }
    }
    return NULL;
}

/* Each kind has a like share, and so do the operations that have the most paths. */
static dt_op any_op(void) {
    static const dt_op usual[] = {DT_OP_ADD,    DT_OP_SUBTRACT, DT_OP_MULTIPLY,
                                  DT_OP_DIVIDE, DT_OP_MINIMUM,  DT_OP_CLIP,
                                  DT_OP_LESS,   DT_OP_SUM,      DT_OP_SOFTMAX};
    const int64_t kind = below(KINDS + 1);
    dt_op op = usual[below(sizeof usual / sizeof *usual)];
    while (kind < KINDS && kind_of(op = (dt_op)(1 + below(DT_OP_END - 1))) != &kinds[kind]) {
    }
    return op;
}

static void copy_elements(const dt_view *to, const dt_view *from) {
    for (int64_t i = dt_view_count(to); i-- > 0;) {
        memcpy(dt_view_at(to, to, i), dt_view_at(from, to, i), dt_size(to->dtype));
    }
}

/* Some calls run in place. The bytes between the output's elements must be kept. */
static bool is_right(sample_call *t) {
    const dt_view *out = &t->call.out[0];
    const dt_span span = dt_view_span(out);
    const size_t bytes = span.end - span.first;
    char *const start = (char *)out->data + span.first, *const before = malloc(bytes + 1);
    dt_call call = t->call;
    if (dt_op_is_pointwise(call.op) && call.in[0].dtype == out->dtype && one_in(3)) {
        copy_elements(out, &call.in[0]);
        call.in[0] = *out;
    }
    memcpy(before, start, bytes);
    dt_error error = {"it wrote between the elements of its output"};
    bool ran = backend()->run(&call, &error) == DT_OK;
    dt_view expected = *out;
    expected.data = before - span.first;
    copy_elements(&expected, out);
    ran &= memcmp(before, start, bytes) == 0;
    free(before);
    if (!ran) {
        printf("%s: %s\n", dt_operation_of(call.op)->name, error.message);
    }
    return ran && matches_reference(t);
}

int main(int argc, char **argv) {
    const dt_op only = argc > 3 ? dt_find_op(argv[3]) : DT_NO_OP;
    dt_error error = {"usage: cpu_random_calls COUNT [FIRST_SEED [OPERATION]]"};
    const dt_status status = argc > 1 && (argc < 4 || kind_of(only))
                                 ? backend()->open((const char *[]){NULL}, &error)
                                 : DT_ERROR_VALUE;
    if (status != DT_OK) {
        fprintf(stderr, "%s\n", error.message);
        return status == DT_ERROR_DEVICE ? SKIPPED : 2;
    }
    const long first = argc > 2 ? strtol(argv[2], NULL, 10) : 0, count = strtol(argv[1], NULL, 10);
    int passed = 0, failed = 0;
    for (long seed = first; seed < first + count; seed++) {
        seed_random_bits(seed);
        backend()->set_threads(1 + (int)below(3));
        const dt_op op = only ? only : any_op();
        sample_call t = kind_of(op)->make(op);
        if (!add_outputs(&t)) {
            /* these dtypes have no common one */
        } else if (is_right(&t)) {
            passed++;
        } else {
            printf("to repeat that: cpu_random_calls 1 %ld %s\n", seed, only ? argv[3] : "");
            failed++;
        }
        end_sample(&t);
    }
    printf("%d random calls passed on %s, and %d failed\n", passed, backend()->device(), failed);
    return failed > 0 || passed == 0;
}
