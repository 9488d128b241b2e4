/* What the helpers of the plugin header make of a call with, and without, its appended field. */
#undef NDEBUG
#include "guarded_call.h"

int main(void) {
    float value = 1;
    dt_view view = dt_dense_view(&value, DT_F32, 0, NULL);
    dt_call call = dt_call_of(DT_OP_ADD);
    for (int input = 0; input < DT_INPUTS_END; input++) {
        assert(dt_call_input(&call, input)->dtype == DT_NO_DTYPE);
        assert(dt_call_set_input(&call, input, view));
        assert(dt_call_input(&call, input)->data == &value);
    }
    assert(call.in[3].data == &value && call.fifth_input.data == &value && !call.out[0].data);
    assert(!dt_call_set_input(&call, DT_INPUTS_END, view) && !dt_call_set_input(&call, -1, view));
    assert(!dt_call_input(&call, DT_INPUTS_END)->data && !dt_call_input(&call, -1)->data);
    assert(dt_call_copy(&call).fifth_input.data == &value);

    call.size = DT_CALL_FIRST_SIZE;
    dt_call *older = before_guard_page(&call, call.size);
    assert(!DT_CALL_HAS(older, fifth_input) && !dt_call_set_input(older, 4, view));
    assert(dt_call_input(older, 4)->dtype == DT_NO_DTYPE);
    dt_call copy = dt_call_copy(older);
    assert(copy.size == sizeof copy && copy.in[3].data == &value && !copy.fifth_input.data);
    return 0;
}
