#include "periods.h"

/* The longest that keeps one period of the call near BENCH_PERIOD elements, where each step along
 * the axis adds so many. A short one would let a processor predict the branches of a kernel. */
static int64_t period_for(int64_t elements_per_step) {
    static const int64_t primes[] = {BENCH_PERIOD, 16381, 4093, 1021, 251, BENCH_COLUMN_PERIOD};
    for (size_t i = 0; i < sizeof primes / sizeof *primes; i++) {
        if (elements_per_step <= BENCH_PERIOD / primes[i]) {
            return primes[i];
        }
    }
    return BENCH_ROW_PERIOD;
}

static bool is_whole(const dt_call *call, int axis) {
    switch (dt_operation_of(call->op)->form) {
    case DT_FORM_REDUCE:
    case DT_FORM_ALONG_AXIS:
        return call->axis == axis || call->axis == DT_NO_AXIS;
    case DT_FORM_NORM:
    case DT_FORM_BLOCK_ENCODE:
    case DT_FORM_BLOCK_DECODE:
        return axis == call->in[0].rank - 1;
    default:
        return dt_operation_of(call->op)->form == DT_FORM_QPARAMS;
    }
}

static void choose_for_tensor(const dt_call *call, bench_periods *periods) {
    int64_t elements = 1;
    for (int axis = 0; axis < periods->rank; axis++) {
        elements *= is_whole(call, axis) ? periods->extent[axis] : 1;
    }
    for (int axis = periods->rank - 1; axis >= 0; axis--) {
        if (!is_whole(call, axis)) {
            periods->period[axis] = period_for(elements);
            elements *= bench_least(periods->period[axis], periods->extent[axis]);
        }
    }
    if (call->op == DT_OP_PACK || call->op == DT_OP_UNPACK) {
        periods->block[0] = 8;
    } else if (dt_call_block_size(call) > 0) {
        periods->block[call->axis] = dt_call_block_size(call);
    }
}

static void choose_for_product(const dt_call *call, bench_periods *periods) {
    int columns = periods->rank - 1;
    for (int axis = 0; axis < periods->rank; axis++) {
        periods->period[axis] = axis == columns ? BENCH_COLUMN_PERIOD : BENCH_ROW_PERIOD;
    }
    if (call->op == DT_OP_SCALED_MATMUL && call->in[3].rank == 2) {
        periods->block[columns] = dt_scale_span(call, 1, 1);
    }
}

bench_periods bench_periods_of(const dt_call *call) {
    bool is_product = bench_is_product(call->op);
    const dt_view *axes = is_product || call->op == DT_OP_UNPACK ? call->out : call->in;
    bench_periods periods = {.rank = axes->rank};
    for (int axis = 0; axis < axes->rank; axis++) {
        periods.extent[axis] = axes->shape[axis];
        periods.block[axis] = 1;
    }
    (is_product ? choose_for_product : choose_for_tensor)(call, &periods);
    return periods;
}

int bench_periodic_axis(const dt_call *call, const bench_periods *periods, const dt_view *view,
                        int axis) {
    int form = dt_operation_of(call->op)->form, along = axis + periods->rank - view->rank;
    if (bench_is_product(call->op) && view != call->out) {
        bool is_second = view == &call->in[1] || view == &call->in[3];
        return axis == view->rank - 1 - is_second ? -1 : axis;
    }
    if (form == DT_FORM_REDUCE && view == call->out) {
        along = axis + (axis >= call->axis);
    } else if ((form == DT_FORM_QUANTIZE || form == DT_FORM_DEQUANTIZE) &&
               view->rank < periods->rank) {
        along = call->axis;
    }
    return periods->period[along] > 0 ? along : -1;
}
