/* Gives a call to each function of the library that takes one, and prints what it gets. The plugin
 * header has the call alone, so the rest is declared here, as the first release has it. */
#include "guarded_call.h"

typedef struct operand {
    void *tensor;
    dt_dtype dtype;
    double parts[2];
} operand;

dt_status dt_prepare(dt_call *call, const void *rules, dt_error *error);
dt_status dt_compute(const dt_call *call, const void *rules, dt_error *error);
dt_status dt_result_dtype(const dt_call *call, const void *rules, dt_dtype *result,
                          dt_error *error);
dt_status dt_tensor_apply(const dt_call *call, const operand *inputs, void **results,
                          dt_error *error);
const dt_view *dt_tensor_view(const void *tensor);
void dt_tensor_release(void *tensor);

static dt_call call_of(dt_op op, dt_view a, dt_view b, dt_view y) {
    dt_call call = dt_call_of(op);
    call.in[0] = a;
    call.in[1] = b;
    call.out[0] = y;
    return call;
}

int main(void) {
    float x[3] = {5, 7, 2};
    double wide = 6;
    uint8_t less[2] = {0};
    const int64_t two[] = {2};
    dt_view first = dt_dense_view(x, DT_F32, 1, two), later = dt_dense_view(x + 1, DT_F32, 1, two);
    dt_view six = dt_dense_view(&wide, DT_F64, 0, NULL);

    /* The library copies a call whose operands overlap, and one that compares two dtypes. */
    dt_call comparison = call_of(DT_OP_LESS, first, six, dt_dense_view(less, DT_BOOL, 1, two));
    dt_call overlapping = call_of(DT_OP_SUBTRACT, first, later, later);
    dt_dtype dtype = DT_NO_DTYPE;
    printf("result_dtype=%d\n", dt_result_dtype(guarded_call(overlapping), NULL, &dtype, NULL));
    printf("prepare=%d\n", dt_prepare(guarded_call(overlapping), NULL, NULL));
    printf("compare=%d\n", dt_compute(guarded_call(comparison), NULL, NULL));
    printf("overlap=%d\n", dt_compute(guarded_call(overlapping), NULL, NULL));

    const operand scalars[] = {{NULL, DT_F64, {5, 0}}, {NULL, DT_F64, {2, 0}}};
    void *tensor = NULL;
    printf("apply=%d\n", dt_tensor_apply(guarded_call(overlapping), scalars, &tensor, NULL));
    printf("y=%d,%d,%g,%g,%g\n", less[0], less[1], x[1], x[2],
           tensor ? *(float *)dt_tensor_view(tensor)->data : 0);
    dt_tensor_release(tensor);
    return 0;
}
