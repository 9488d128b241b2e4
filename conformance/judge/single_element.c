#include "single_element.h"

expectation expectation_at(element_ref at) {
    const expectation *all = &at.call->expected[0];
    expectation one = {.dtype = all->dtype};
    one.values = all->values ? element_at(all->values, all->dtype, at.index) : NULL;
    one.marks = all->marks ? all->marks + at.index : NULL;
    one.exact = all->exact ? all->exact + at.index * parts_of(all->dtype) : NULL;
    one.exact_rest = all->exact_rest ? all->exact_rest + at.index : NULL;
    for (int i = 0; i < MAX_RULE_VALUES; i++) {
        one.bounds[i] = all->bounds[i] ? all->bounds[i] + at.index : NULL;
    }
    return one;
}

test_call *isolate_element(single_element *room, element_ref at) {
    const int64_t one = 1;
    const dt_call *whole = &at.call->args;
    test_call *call = &room->call;
    *call = (test_call){.args = *whole,
                        .recomputed = {room->recomputed},
                        .may_refuse = at.call->may_refuse,
                        .borrows_inputs = true,
                        .borrows_expected = true};
    for (int i = 0; i < operation_of(call)->inputs; i++) {
        if (!is_shared_input(whole, i)) {
            void *element = dt_view_at(&whole->in[i], &whole->out[0], at.index);
            call->args.in[i] = dt_dense_view(element, whole->in[i].dtype, 1, &one);
        }
    }
    call->args.out[0] = dt_dense_view((void *)actual_at(at), dtype_at(at), 1, &one);
    call->expected[0] = expectation_at(at);
    call->marks = call->expected[0].marks ? *call->expected[0].marks : 0;
    return call;
}
