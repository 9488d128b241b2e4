#include "sample_call.h"

#include "compare.h"
#include "element.h"
#include "expect.h"
#include "operands.h"

#include <dtcheck/compute.h>
#include <dtcheck/text.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

const dt_backend *backend(void) {
    return dt_backend_entry(DT_ABI_VERSION);
}

static uint64_t state = 1;

void seed_random_bits(uint64_t seed) {
    state = (seed + 1) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
}

uint64_t random_bits(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static uint64_t hard_bits(const dt_format *format) {
    uint64_t bits = random_bits(), choice = random_bits();
    int cleared = (int)(choice >> 8 & 63) % format->bits;
    if (choice & 1) { /* a tie of some narrower format, or its neighbour */
        bits = (bits >> cleared << cleared) + (choice >> 16 & 0xff) % 3 - 1;
    }
    if (format->exponent_bits > 0 && (choice & 6)) {
        uint64_t top = ((uint64_t)1 << format->exponent_bits) - 1;
        uint64_t reach = choice & 8 ? 20 : 150, near = format->bias + (choice >> 32) % (2 * reach);
        uint64_t exponent = (choice & 0x70) == 0 ? (choice & 0x80 ? top : 0) : (near - reach) & top;
        bits = (bits & ~(top << format->mantissa_bits)) | exponent << format->mantissa_bits;
    } else if (choice & 6) {
        bits = (uint64_t)((int64_t)bits >> (64 - format->bits + (choice >> 32) % format->bits));
    }
    return bits & UINT64_MAX >> (64 - format->bits);
}

uint64_t bits_of(dt_dtype dtype, double value) {
    uint64_t bits = 0;
    dt_call call = dt_call_of(DT_OP_SATURATE_CAST);
    call.dtype = dtype;
    call.in[0] = dt_dense_view(&value, DT_F64, 0, NULL);
    call.out[0] = dt_dense_view(&bits, dtype, 0, NULL);
    if (dt_compute(&call, NULL, NULL) != DT_OK) {
        abort();
    }
    return bits;
}

static void fill(char *memory, int64_t bytes, dt_dtype dtype, filling filling) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    uint64_t few[8];
    for (int i = 0; i < 8; i++) {
        const double values[ZEROS + 1] = {[SMALL_INTEGERS] = i - 3,
                                          [SMALL_NATURALS] = i,
                                          [SCALES] = exp(i - 4),
                                          [SHORT_SCALES] = ldexp(2 + i % 2, i / 3 - 2)};
        few[i] = bits_of(part->dtype, values[filling]);
    }
    for (int64_t at = 0; at < bytes; at += part->size) {
        uint64_t bits = filling == HARD_VALUES ? hard_bits(part) : few[random_bits() % 8];
        memcpy(memory + at, &bits, part->size);
    }
}

static void set_any_strides(dt_view *view) {
    static const int steps[] = {1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 9};
    const bool permutes = random_bits() % 2, pads = random_bits() % 3 == 0,
               turns = random_bits() % 5 == 0;
    int inward[DT_MAX_RANK];
    for (int i = 0; i < view->rank; i++) {
        const int other = permutes ? (int)(random_bits() % (i + 1)) : i;
        inward[i] = view->rank - 1 - i;
        inward[i] = inward[other];
        inward[other] = view->rank - 1 - i;
    }
    int64_t stride = steps[random_bits() % (sizeof steps / sizeof *steps)];
    for (int i = 0; i < view->rank; i++) {
        const int64_t length = view->shape[inward[i]];
        view->strides[inward[i]] = turns && random_bits() % 2 ? -stride : stride;
        stride = stride * (length + (length == 0)) + (pads ? (int64_t)(random_bits() % 4) : 0);
    }
}

static void set_strides(dt_view *view, layout layout) {
    int64_t stride = layout == SPACED ? 3 : 1;
    for (int step = 0; step < view->rank; step++) {
        int axis = layout == TRANSPOSED ? step : view->rank - 1 - step;
        view->strides[axis] = layout == REVERSED ? -stride : stride;
        stride *= view->shape[axis] + (layout == PADDED_ROWS || view->shape[axis] == 0);
    }
}

/* The block ends with the view's last byte, so that a sanitizer sees any step past it. */
static void place(sample_call *sample, dt_view *view, layout layout, filling filling) {
    layout == ANY_STRIDES ? set_any_strides(view) : set_strides(view, layout);
    dt_span span = dt_view_span(view);
    int64_t parts = layout > LAYOUTS ? (int64_t)(random_bits() % 64) : layout == OFFSET;
    int64_t lead = parts * dt_size(dt_format_of(view->dtype)->part);
    int64_t bytes = lead + span.end - span.first;
    char *memory = sample->memory[sample->blocks++] = malloc(bytes > 0 ? bytes : 1);
    if (!memory) {
        abort();
    }
    fill(memory, bytes, view->dtype, filling);
    view->data = memory + lead - span.first;
}

sample_call begin_sample(dt_op op, layout layout) {
    return (sample_call){.call = dt_call_of(op), .layout = layout};
}

dt_view *add_input_in(sample_call *sample, layout layout, dt_dtype dtype, filling filling, int rank,
                      const int64_t *shape) {
    dt_view *view = &sample->call.in[sample->inputs++];
    *view = dt_dense_view(NULL, dtype, rank, shape);
    place(sample, view, layout, filling);
    return view;
}

dt_view *add_input(sample_call *sample, dt_dtype dtype, filling filling, int rank,
                   const int64_t *shape) {
    layout next = sample->layout == DENSE ? DENSE : (sample->layout + sample->inputs + 1) % LAYOUTS;
    return add_input_in(sample, next, dtype, filling, rank, shape);
}

void add_norm_inputs(sample_call *sample) {
    const dt_view *x = &sample->call.in[0];
    int epsilon = dt_input_with_role(sample->call.op, DT_ROLE_EPSILON);
    while (sample->inputs < epsilon) {
        add_input(sample, x->dtype, SCALES, SHAPE(x->shape[x->rank - 1]));
    }
    if (epsilon > 0) {
        dt_view *scalar = add_input(sample, DT_F64, ZEROS, 0, NULL);
        scalar->flags = DT_HOST_SCALAR;
        *(double *)scalar->data = 1e-5;
        sample->call.axis = DT_NO_AXIS;
    }
}

bool add_outputs(sample_call *sample) {
    if (dt_prepare(&sample->call, NULL, NULL) != DT_OK) {
        return false;
    }
    for (int output = 0; output < dt_operation_of(sample->call.op)->outputs; output++) {
        place(sample, &sample->call.out[output], sample->layout, SCALES);
    }
    return true;
}

static void describe(const sample_call *sample) {
    const dt_call *call = &sample->call;
    printf("%s in layout %d, on axis %d, of", dt_operation_of(call->op)->name, sample->layout,
           call->axis);
    for (int input = 0; input < sample->inputs; input++) {
        printf(" %s[%lld]%s", dt_name(call->in[input].dtype),
               (long long)dt_view_count(&call->in[input]),
               call->in[input].flags & DT_HOST_SCALAR ? ":scalar" : "");
    }
    if (dt_op_has_blocks(call->op)) {
        printf(" in %s", dt_block_of(call->block_format)->name);
    }
    printf(": ");
}

/* This backend promises more than the specification. Its sums of these inputs are exact, and its
 * functions of one narrow float are correctly rounded. Its bounded results, but for the other
 * functions from `exp` on, come within 2 ulp or 4 unit roundoffs. */
static dt_accuracy promised_accuracy(dt_op op, dt_dtype dtype) {
    dt_accuracy row = dt_operation_of(op)->accuracy;
    if (dt_op_is_function(op) && op != DT_OP_POW) {
        bool rounds = dt_operation_of(op)->inputs == 1 && dt_size(dtype) <= 2;
        return rounds ? (dt_accuracy){DT_ACCURACY_ROUNDED, 0, 0} : row;
    }
    bool adds = row.kind == DT_ACCURACY_SUM || row.kind == DT_ACCURACY_MEAN;
    return (dt_accuracy){adds ? DT_ACCURACY_ROUNDED : row.kind, fmin(row.ulps, 2),
                         fmin(row.roundoffs, 4)};
}

/* It also promises the reference's results on open inputs, except in bounded complex operations. */
static bool is_unpromised(const mismatch *found) {
    dt_dtype dtype = dtype_at(found->at);
    return dt_is(dtype, DT_KIND_COMPLEX) && operation_of(found->at.call)->accuracy.roundoffs > 0 &&
           (classify(dtype, found->expected) & (IS_NAN | IS_INF));
}

static bool keep_first(const mismatch *found, void *first) {
    if (is_unpromised(found)) {
        return true;
    }
    *(mismatch *)first = *found;
    return false;
}

static void print_mismatch(const mismatch *found) {
    const dt_call *call = &found->at.call->args;
    dt_dtype dtype = dtype_at(found->at);
    printf("element %lld is %s, not %s", (long long)found->at.index,
           dt_element_text(dtype, actual_at(found->at)).text,
           dt_element_text(dtype, found->expected).text);
    for (int i = 0; dt_op_is_pointwise(call->op) && i < dt_operation_of(call->op)->inputs; i++) {
        printf("; from %s", dt_element_text(call->in[i].dtype, input_of(found->at, i)).text);
    }
    printf("\n");
}

/* Its stochastic casts also have the reference's map from the random bits to a neighbour. */
static void find_other_neighbour(test_call *captured, mismatch *first) {
    const dt_view *out = &captured->args.out[0];
    for (element_ref at = {captured, 0, dt_view_count(out)}; at.index-- > 0;) {
        const void *expected = element_at(captured->expected[0].values, out->dtype, at.index);
        if (!same_element(out->dtype, actual_at(at), expected, false)) {
            *first = (mismatch){.at = at};
            memcpy(first->expected, expected, (size_t)dt_size(out->dtype));
        }
    }
}

bool matches_reference(sample_call *sample) {
    rule_config config = with_rule((rule_config){0}, DT_RULE_ZERO_SIGN, 0);
    config = with_rule(config, DT_RULE_BLOCK_ACTIVATIONS, DT_ACTIVATIONS_Q8_0); /* or exact */
    const dt_accuracy accuracy = promised_accuracy(sample->call.op, sample->call.out[0].dtype);
    test_call captured;
    mismatch first = {0};
    dt_error error;
    dt_status status = capture_call(&captured, &sample->call, &error);
    status = status == DT_OK ? expect_values(&captured, &error) : status;
    /* test_conformance.py pins which instruction set has which choice. */
    if (status == DT_OK && sample->call.op == DT_OP_BLOCK_MATMUL &&
        dt_block_of(sample->call.block_format)->elements == DT_MAX_BLOCK_ELEMENTS &&
        !values_pass(&captured, &config, NULL, NULL)) {
        config = with_rule(config, DT_RULE_BLOCK_ACTIVATIONS, DT_ACTIVATIONS_Q8_K);
    }
    if (status == DT_OK && sample->call.op == DT_OP_CAST_STOCHASTIC) {
        find_other_neighbour(&captured, &first);
    } else if (status == DT_OK && !values_pass(&captured, &config, NULL, NULL) &&
               (status = expect_bounds(&captured, &accuracy, &error)) == DT_OK) {
        values_pass(&captured, &config, keep_first, &first);
    }
    if (status != DT_OK) {
        describe(sample);
        printf("the judge says: %s\n", error.message);
    } else if (first.at.call) {
        describe(sample);
        print_mismatch(&first);
    }
    test_call_free(&captured);
    return status == DT_OK && !first.at.call;
}

void end_sample(sample_call *sample) {
    while (sample->blocks > 0) {
        free(sample->memory[--sample->blocks]);
    }
}

bool agrees(sample_call *sample) {
    dt_error error = {""};
    dt_dtype dtype = DT_NO_DTYPE;
    bool valid = add_outputs(sample);
    dt_status status = backend()->result_dtype(&sample->call, &dtype, &error);
    bool agreed = valid ? status == DT_OK && dtype == sample->call.out[0].dtype : status != DT_OK;
    if (!agreed) {
        describe(sample);
        printf("the dtype is %s, not %s\n", status == DT_OK ? dt_name(dtype) : "refused",
               valid ? dt_name(sample->call.out[0].dtype) : "refused");
    } else if (valid && backend()->run(&sample->call, &error) != DT_OK) {
        describe(sample);
        printf("%s\n", error.message);
        agreed = false;
    } else if (valid) {
        agreed = matches_reference(sample);
    }
    end_sample(sample);
    return agreed;
}
