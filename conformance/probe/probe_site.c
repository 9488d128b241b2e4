#include "probe_site.h"

#include "element.h"
#include "exact_values.h"
#include "fatal.h"
#include "words.h"

#include <stdlib.h>

enum { SMALL_SIDE = 16, LARGE_SIDE = 256, SUMS_SIDE = 8 };

static int64_t within(int64_t size, int64_t most) {
    return size < 1 ? 1 : size > most ? most : size;
}

/* A probe needs terms of both signs. */
static bool is_real_float(dt_dtype dtype) {
    return dt_is(dtype, DT_FLOATS) && has_sign_bit(dt_format_of(dtype));
}

static bool site_of_sum(const dt_call *call, probe_site *site) {
    const dt_view *x = &call->in[0];
    site->op = DT_OP_SUM;
    site->axis = call->axis == DT_NO_AXIS || x->rank < 2 ? OF_A_VECTOR
                 : call->axis == x->rank - 1             ? ALONG_ROWS
                                                         : ALONG_COLUMNS;
    site->m = site->n = site->axis == OF_A_VECTOR ? 1 : SUMS_SIDE;
    return is_real_float(x->dtype);
}

static bool site_of_product(const dt_call *call, probe_site *site) {
    enum { LARGEST_SIDE = 512 };
    const dt_view *a = &call->in[0], *b = &call->in[1];
    site->operands[1] = b->dtype;
    site->m = within(a->rank > 1 ? a->shape[a->rank - 2] : 1, LARGEST_SIDE);
    site->n = within(b->rank > 1 ? b->shape[b->rank - 1] : 1, LARGEST_SIDE);
    return call->op == DT_OP_MATMUL
               ? is_real_float(a->dtype) && is_real_float(b->dtype)
               : !dt_is(a->dtype, DT_KIND_UNSIGNED) || !dt_is(b->dtype, DT_KIND_UNSIGNED);
}

bool site_of_call(const dt_call *call, probe_site *site) {
    *site = (probe_site){call->op, {call->in[0].dtype}, .result = call->out[0].dtype};
    if (!is_real_float(site->result)) {
        return false;
    }
    if (call->op == DT_OP_SUM || call->op == DT_OP_MEAN) {
        return site_of_sum(call, site);
    }
    return dt_op_is_product(call->op) && site_of_product(call, site);
}

int usual_sites(const probe_site *site, probe_site usual[MOST_USUAL_SITES]) {
    bool is_sum = site->op == DT_OP_SUM;
    int count = is_sum ? 3 : 2;
    for (int i = 0; i < count; i++) {
        usual[i] = *site;
        usual[i].axis = is_sum ? (sum_axis)i : ALONG_ROWS;
        usual[i].m = usual[i].n = usual[i].axis == OF_A_VECTOR ? 1
                                  : is_sum                     ? SUMS_SIDE
                                  : i                          ? LARGE_SIDE
                                                               : SMALL_SIDE;
    }
    return count;
}

bool same_site(const probe_site *a, const probe_site *b) {
    return a->op == b->op && a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->result == b->result && a->m == b->m && a->n == b->n && a->axis == b->axis;
}

char *describe_site(const probe_site *site) {
    static const char *const axes[] = {"along rows", "along columns", "of a vector"};
    return site->op == DT_OP_SUM ? copy_text(axes[site->axis])
                                 : format("%d by %d", (int)site->m, (int)site->n);
}

static dt_view zeros(dt_dtype dtype, int rank, int64_t rows, int64_t columns) {
    dt_view view = dt_dense_view(NULL, dtype, rank, (int64_t[]){rows, columns});
    view.data = allocate(bytes_of(&view), 1);
    return view;
}

static dt_view scales_of_one(const probe_site *site, int operand, int64_t length) {
    static const struct {
        dt_dtype dtype;
        int64_t span; /* along K; 0 for all of it */
    } forms[SCALE_FORM_END] = {
        {DT_F32, 0}, {DT_F32, 0}, {DT_F8E8M0, DT_MX_BLOCK}, {DT_F8E4M3FN, DT_NVFP4_BLOCK}};
    int64_t span = forms[site->scales].span;
    int64_t along_k = span && length % span == 0 ? length / span : 1;
    dt_view view = zeros(forms[site->scales].dtype, site->scales == SCALES_PER_TENSOR ? 0 : 2,
                         operand ? along_k : site->m, operand ? site->n : along_k);
    for (int64_t i = 0, count = dt_view_count(&view); i < count; i++) {
        store_exact(view.dtype, view.data, i, 1);
    }
    return view;
}

dt_call allocate_site_call(const probe_site *site, int64_t length) {
    dt_call call = dt_call_of(site->op);
    int64_t count = site->m * site->n;
    if (site->op == DT_OP_SUM) {
        bool whole = site->axis == OF_A_VECTOR, by_rows = site->axis == ALONG_ROWS;
        call.in[0] = zeros(site->operands[0], whole ? 1 : 2, by_rows ? count : length,
                           by_rows ? length : count);
        call.axis = whole ? DT_NO_AXIS : by_rows;
        call.out[0] = dt_dense_view(NULL, site->result, !whole, &count);
        return call;
    }
    call.in[0] = zeros(site->operands[0], 2, site->m, length);
    call.in[1] = zeros(site->operands[1], 2, length, site->n);
    call.out[0] = dt_dense_view(NULL, site->result, 2, (int64_t[]){site->m, site->n});
    if (site->op == DT_OP_SCALED_MATMUL) {
        call.dtype = site->result;
        call.in[2] = scales_of_one(site, 0, length);
        call.in[3] = scales_of_one(site, 1, length);
    }
    return call;
}

void free_site_call(dt_call *call) {
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        free(call->in[i].data);
    }
}
