/* Each function is a faulty version of one step of clean.c. tests/faults.csv describes them. */
#include "clean.h"

#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* Values. */

static bool is_nan(uint32_t bits) {
    return (bits & 0x7fffffff) > 0x7f800000;
}

static uint16_t drops_low_bits(uint32_t bits) {
    return (uint16_t)(bits >> 16);
}

static uint16_t truncates_bf16(uint32_t bits) {
    return is_nan(bits) ? clean.to_bf16(bits) : drops_low_bits(bits);
}

/* The usual carry into the kept half, without the test for NaN that has to come first. */
static uint16_t rounds_nan_away(uint32_t bits) {
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Raised by hand, since the division is undefined in C and does not trap on Arm. */
static int64_t minimum_by_minus_one_traps(int64_t a, int64_t b, int bits) {
    if (b == -1 && a == (bits == 32 ? INT32_MIN : INT64_MIN)) {
        raise(SIGFPE);
    }
    return clean.quotient(a, b, bits);
}

static int64_t zero_divisor_aborts(int64_t a, int64_t b, int bits) {
    if (b == 0) {
        abort();
    }
    return clean.quotient(a, b, bits);
}

/* Lanes, tails and threads. */

static void truncate_range(const dt_call *call, int64_t first, int64_t end) {
    active.to_bf16 = truncates_bf16;
    clean.tail(call, first, end);
    active.to_bf16 = clean.to_bf16;
}

static void body_truncates(const dt_call *call, int64_t first) {
    truncate_range(call, first, first + LANES);
}

static void one_lane_truncates(const dt_call *call, int64_t first) {
    clean.tail(call, first, first + 11);
    truncate_range(call, first + 11, first + 12);
    clean.tail(call, first + 12, first + LANES);
}

/* As AVX2's pack leaves them, with the middle quarters swapped. */
static void lanes_not_permuted(const dt_call *call, int64_t first) {
    static const int quarters[] = {0, 2, 1, 3};
    for (int lane = 0; lane < LANES; lane++) {
        compute(call, first + lane, first + quarters[lane / 4] * 4 + lane % 4);
    }
}

static void tail_skipped(const dt_call *call, int64_t first, int64_t end) {
    (void)call, (void)first, (void)end;
}

static void tail_restarts(const dt_call *call, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++) {
        compute(call, i, i - first);
    }
}

/* Ends on a whole vector that overlaps the last, which is right unless it reads its own output. */
static void tail_overlaps_body(const dt_call *call, int64_t first, int64_t end) {
    clean.tail(call, first < end && end >= LANES ? end - LANES : first, end);
}

static void tail_loads_whole_vector(const dt_call *call, int64_t first, int64_t end) {
    const dt_view *in = &call->in[0];
    if (first < end && in->rank == 1 && in->shape[0] == end && in->strides[0] == 1) {
        (void)((volatile char *)in->data)[(first + LANES) * dt_size(in->dtype) - 1];
    }
    clean.tail(call, first, end);
}

static void loads_before_start(const dt_call *call, int64_t first, int64_t end) {
    if (first < end) {
        (void)((volatile char *)call->in[0].data)[-1];
    }
    clean.loop(call, first, end);
}

static void stores_one_too_many(const dt_call *call, int64_t first, int64_t end) {
    const dt_view *out = &call->out[0];
    clean.loop(call, first, end);
    memset((char *)out->data + dt_view_span(out).end, 0, (size_t)dt_size(out->dtype));
}

enum { THREADS = 4, THREADED = 1 << 15 };

static void shares_leave_remainder(const dt_call *call, int64_t first, int64_t end) {
    clean.loop(call, first, end > THREADED ? end / THREADS * THREADS : end);
}

/* Right for a count of threads that is a power of two. */
static void odd_thread_count_skips_tail(const dt_call *call, int64_t first, int64_t end) {
    clean.loop(call, first,
               end > THREADED && (thread_count & (thread_count - 1)) ? end / LANES * LANES : end);
}

static void shares_read_from_start(const dt_call *call, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++) {
        compute(call, i, end > THREADED ? i % (end / THREADS) : i);
    }
}

/* A new thread does not inherit what its parent set up, here the right rounding. */
static void workers_truncate(const dt_call *call, int64_t first, int64_t end) {
    int64_t own = end > THREADED ? end / THREADS : end;
    clean.loop(call, first, own);
    truncate_range(call, own, end);
}

static void strided_output_truncates(const dt_call *call, int64_t first, int64_t end) {
    (dt_view_is_dense(&call->out[0]) ? clean.loop : truncate_range)(call, first, end);
}

/* Addresses. */

static void *ignores_step(const dt_view *view, const dt_view *whole, int64_t index) {
    dt_view seen = *view;
    if (seen.rank && seen.strides[seen.rank - 1] > 1) {
        seen.strides[seen.rank - 1] = 1;
    }
    return dt_view_at(&seen, whole, index);
}

/* Takes a view with no gaps for a row-major one. */
static void *ignores_transposition(const dt_view *view, const dt_view *whole, int64_t index) {
    bool packed = dt_view_span(view).end == dt_view_count(view) * dt_size(view->dtype);
    dt_view seen = packed ? dt_dense_view(view->data, view->dtype, view->rank, view->shape) : *view;
    return dt_view_at(&seen, whole, index);
}

static void *ignores_direction(const dt_view *view, const dt_view *whole, int64_t index) {
    dt_view seen = *view;
    seen.data = (char *)view->data + dt_view_span(view).first;
    for (int axis = 0; axis < seen.rank; axis++) {
        seen.strides[axis] = llabs(seen.strides[axis]);
    }
    return dt_view_at(&seen, whole, index);
}

static void *aligns_address_down(const dt_view *view, const dt_view *whole, int64_t index) {
    return (char *)dt_view_at(view, whole, index) -
           (view->rank == 1 && view->strides[0] == 1 ? (uintptr_t)view->data % 16 : 0);
}

static void *broadcasts_by_repeating(const dt_view *view, const dt_view *whole, int64_t index) {
    (void)whole;
    return dt_view_at(view, view, index % dt_view_count(view));
}

/* As a BLAS call that has a flag for transposed matrices, and none for a batch of them. */
static void *ignores_swapped_axes(const dt_view *view, const dt_view *whole, int64_t index) {
    dt_view seen = *view;
    int last = view->rank - 1;
    if (last > 1 && seen.strides[last - 1] == 1 && seen.strides[last] == seen.shape[last - 1]) {
        seen.strides[last - 1] = seen.shape[last];
        seen.strides[last] = 1;
    }
    return dt_view_at(&seen, whole, index);
}

static void *four_axes_only(const dt_view *view, const dt_view *whole, int64_t index) {
    dt_view seen = *view;
    for (int axis = 0; axis < seen.rank - 4; axis++) {
        seen.strides[axis] = 0;
    }
    return dt_view_at(&seen, whole, index);
}

static void *offset_in_32_bits(const dt_view *view, const dt_view *whole, int64_t index) {
    const int64_t lap = (INT64_C(1) << 32) * dt_size(view->dtype); /* a power of two */
    int64_t bytes = (char *)dt_view_at(view, whole, index) - (char *)view->data;
    return (char *)view->data + (bytes < 0 ? bytes : bytes & (lap - 1));
}

static int64_t count_in_32_bits(const dt_view *view) {
    return (int32_t)dt_view_count(view);
}

static int64_t zero_d_is_empty(const dt_view *view) {
    return view->rank ? dt_view_count(view) : 0;
}

/* Whole calls. */

static dt_status ignores_overlap(const dt_call *call, dt_error *error) {
    (void)error;
    clean.loop(call, 0, dt_view_count(&call->out[0]));
    return DT_OK;
}

static dt_status clears_output_first(const dt_call *call, dt_error *error) {
    const dt_view *out = &call->out[0];
    for (int64_t i = 0, count = dt_view_count(out); i < count; i++) {
        memset(dt_view_at(out, out, i), 0, (size_t)dt_size(out->dtype));
    }
    return clean.call(call, error);
}

/* Drops the repeats of an expanded input, which is harmless everywhere but in a sum. */
static dt_status sums_repeated_rows_once(const dt_call *call, dt_error *error) {
    dt_call seen = dt_call_copy(call);
    dt_view *in = &seen.in[0];
    if (call->op == DT_OP_SUM && in->rank > 1 && in->shape[0] > 1 && in->strides[0] == 0) {
        in->shape[0] = 1;
    }
    return clean.call(&seen, error);
}

/* Takes a stride of 0 between the batches of the second operand for one product that all share. */
static dt_status shares_repeated_batch(const dt_call *call, dt_error *error) {
    dt_call seen = dt_call_copy(call);
    const dt_view *b = &call->in[1];
    if (call->op == DT_OP_MATMUL && b->rank > 2 && b->shape[0] > 1 && b->strides[0] == 0) {
        seen.in[0].strides[0] = 0;
    }
    return clean.call(&seen, error);
}

/* Tests only the last axis of the second input for a negative stride. */
static dt_status second_input_not_flipped(const dt_call *call, dt_error *error) {
    dt_call seen = dt_call_copy(call);
    dt_view *b = &seen.in[1];
    if (b->rank > 1 && b->strides[0] < 0 && b->strides[b->rank - 1] == 1) {
        b->data = (char *)b->data + dt_view_span(b).first;
        b->strides[0] = -b->strides[0];
    }
    return clean.call(&seen, error);
}

static dt_status clears_gaps(const dt_call *call, dt_error *error) {
    const dt_view *out = &call->out[0];
    dt_span span = dt_view_span(out);
    if (!dt_view_is_dense(out)) {
        memset((char *)out->data + span.first, 0, (size_t)(span.end - span.first));
    }
    return clean.call(call, error);
}

static dt_status input_is_scratch(const dt_call *call, dt_error *error) {
    const dt_view *in = &call->in[0], *out = &call->out[0];
    dt_status status = clean.call(call, error);
    if (dt_view_count(out) && !dt_view_is_dense(out)) {
        memcpy(in->data, out->data, (size_t)dt_size(out->dtype));
    }
    return status;
}

static dt_status rejects_empty(const dt_call *call, dt_error *error) {
    return dt_view_count(&call->out[0])
               ? clean.call(call, error)
               : dt_fail(error, DT_ERROR_DEVICE, "a launch needs at least one block");
}

static dt_status unaligned_load_traps(const dt_call *call, dt_error *error) {
    if ((uintptr_t)call->in[0].data % 16) {
        raise(SIGSEGV);
    }
    return clean.call(call, error);
}

static dt_status exits_on_strides(const dt_call *call, dt_error *error) {
    if (!dt_view_is_dense(&call->in[0])) {
        exit(0);
    }
    return clean.call(call, error);
}

static dt_status hangs_on_empty(const dt_call *call, dt_error *error) {
    while (dt_view_count(&call->out[0]) == 0) {
        pause();
    }
    return clean.call(call, error);
}

/* The floating-point mode. */

static void flush_subnormals(void) {
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#else
    uint64_t control; /* bit 24 of AArch64's FPCR is flush-to-zero */
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24));
#endif
}

static dt_status leaves_flushing_on(const dt_call *call, dt_error *error) {
    dt_status status = clean.call(call, error);
    flush_subnormals();
    return status;
}

static dt_status leaves_rounding_changed(const dt_call *call, dt_error *error) {
    dt_status status = clean.call(call, error);
    fesetround(FE_TOWARDZERO);
    return status;
}

static dt_status adds_rounding_down(const dt_call *call, dt_error *error) {
    fesetround(FE_DOWNWARD);
    dt_status status = clean.call(call, error);
    fesetround(FE_TONEAREST);
    return status;
}

const steps faults[] = {
    {"truncates_bf16", .to_bf16 = truncates_bf16},
    {"drops_low_bits", .to_bf16 = drops_low_bits},
    {"rounds_nan_away", .to_bf16 = rounds_nan_away},
    {"minimum_by_minus_one_traps", .quotient = minimum_by_minus_one_traps},
    {"zero_divisor_aborts", .quotient = zero_divisor_aborts},
    {"body_truncates", .vector = body_truncates},
    {"one_lane_truncates", .vector = one_lane_truncates},
    {"lanes_not_permuted", .vector = lanes_not_permuted},
    {"tail_truncates", .tail = truncate_range},
    {"tail_skipped", .tail = tail_skipped},
    {"tail_restarts", .tail = tail_restarts},
    {"tail_overlaps_body", .tail = tail_overlaps_body},
    {"tail_loads_whole_vector", .tail = tail_loads_whole_vector},
    {"loads_before_start", .loop = loads_before_start},
    {"stores_one_too_many", .loop = stores_one_too_many},
    {"shares_leave_remainder", .loop = shares_leave_remainder},
    {"odd_thread_count_skips_tail", .loop = odd_thread_count_skips_tail},
    {"shares_read_from_start", .loop = shares_read_from_start},
    {"workers_truncate", .loop = workers_truncate},
    {"strided_output_truncates", .loop = strided_output_truncates},
    {"ignores_step", .input = ignores_step},
    {"ignores_transposition", .input = ignores_transposition},
    {"ignores_output_transposition", .output = ignores_transposition},
    {"ignores_direction", .input = ignores_direction},
    {"aligns_address_down", .input = aligns_address_down},
    {"broadcasts_by_repeating", .input = broadcasts_by_repeating},
    {"ignores_swapped_axes", .input = ignores_swapped_axes},
    {"four_axes_only", .input = four_axes_only},
    {"offset_in_32_bits", .output = offset_in_32_bits},
    {"count_in_32_bits", .count = count_in_32_bits},
    {"zero_d_is_empty", .count = zero_d_is_empty},
    {"ignores_overlap", .call = ignores_overlap},
    {"clears_output_first", .call = clears_output_first},
    {"sums_repeated_rows_once", .call = sums_repeated_rows_once},
    {"shares_repeated_batch", .call = shares_repeated_batch},
    {"second_input_not_flipped", .call = second_input_not_flipped},
    {"clears_gaps", .call = clears_gaps},
    {"input_is_scratch", .call = input_is_scratch},
    {"rejects_empty", .call = rejects_empty},
    {"unaligned_load_traps", .call = unaligned_load_traps},
    {"exits_on_strides", .call = exits_on_strides},
    {"hangs_on_empty", .call = hangs_on_empty},
    {"leaves_flushing_on", .call = leaves_flushing_on},
    {"leaves_rounding_changed", .call = leaves_rounding_changed},
    {"adds_rounding_down", .call = adds_rounding_down},
    {"flushes_on_load", .load = flush_subnormals},
    {0},
};
