#include "random_bits.h"

#include "call_list.h"
#include "element.h"
#include "expect.h"
#include "fatal.h"
#include "neighbours.h"
#include "result_dtype.h"

/* A bijection of the numbers of that many bits, which mixes high bits into low ones and back. */
static uint32_t scramble(uint64_t value, int bits) {
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    value = value * UINT64_C(0x9e3779b97f4a7c15) & mask;
    value = (value ^ value >> (bits + 1) / 2) * UINT64_C(0xbf58476d1ce4e5b9) & mask;
    value = (value ^ value >> (bits + 1) / 2) * UINT64_C(0x94d049bb133111eb) & mask;
    return (uint32_t)(value ^ value >> (bits + 1) / 2);
}

/* Round r gives each input one more random value, and starts from another input. */
static void add_draws(call_list *list, const test_call *seed) {
    const int64_t inputs = dt_view_count(&seed->args.out[0]), count = inputs * seed->draws;
    const test_call bare = {.args = seed->args, .expected = {{.dtype = seed->expected[0].dtype}}};
    test_call *made = add_like(list, &bare, 1, &count);
    const dt_view *from = &seed->args.in[0], *to = &made->args.in[0];
    uint32_t *random = made->args.in[1].data;
    for (int64_t round = 0, at = 0; inputs && round < seed->draws; round++) {
        int64_t input = (int64_t)((uint64_t)scramble((uint64_t)round, 32) * (uint64_t)inputs >> 32);
        for (int64_t i = 0; i < inputs; i++, at++, input = input + 1 < inputs ? input + 1 : 0) {
            if (dt_size(from->dtype) == 4) {
                ((uint32_t *)to->data)[at] = ((const uint32_t *)from->data)[input];
            } else {
                ((uint16_t *)to->data)[at] = ((const uint16_t *)from->data)[input];
            }
            random[at] = scramble((uint64_t)(round + input * 1000003), seed->args.bit_count);
        }
    }
    made->marks = seed->marks;
    dt_error error;
    if (expect_values(made, &error) != DT_OK) {
        fatal("%s", error.message);
    }
}

static void pin_sides(test_call *pinned, const test_call *ran, int64_t first) {
    const int64_t count = dt_view_count(&pinned->args.out[0]);
    const int64_t period = dt_view_count(&ran->args.out[0]);
    expectation *expected = &pinned->expected[0];
    neighbours found;
    if (!find_neighbours(&pinned->args, &(dt_rules){0}, &found)) {
        fatal(OUT_OF_MEMORY);
    }
    expected->marks = expected->marks ? expected->marks : allocate((size_t)count, sizeof(mark_set));
    pinned->marks |= MARK_PINNED_SIDE;
    const dt_dtype dtype = expected->dtype;
    for (int64_t i = 0; i < count; i++) {
        const void *given = element_at(ran->args.out[0].data, dtype, (first + i) % period);
        bool is_lower = same_element(dtype, given, element_at(found.of[LOWER][0], dtype, i), false);
        if (is_lower !=
            same_element(dtype, given, element_at(found.of[UPPER][0], dtype, i), false)) {
            expected->marks[i] |= is_lower ? MARK_LOWER_SIDE : MARK_UPPER_SIDE;
            memcpy(element_at(expected->values, dtype, i), given, (size_t)dt_size(dtype));
        }
    }
    neighbours_free(&found);
}

test_call *add_pinned_call(executor *exec, call_list *list, const test_call *source,
                           int64_t first) {
    enum { WHOLE_VECTORS = 256 }; /* so that a fault in a tail is not what is pinned */
    const int64_t count = dt_view_count(&source->args.out[0]);
    const int64_t padded = (count + WHOLE_VECTORS - 1) / WHOLE_VECTORS * WHOLE_VECTORS;
    call_list dense = {0};
    test_call *ran = add_cycle(&dense, source, 0, 1, &padded), *pinned = NULL;
    execute_calls(exec, &dense);
    if (ran->status == DT_OK) {
        ran->args.out[0].shape[0] = count;
        pinned = add_cycle(list, source, first, 1, &count);
        pin_sides(pinned, ran, first);
    }
    call_list_free(&dense);
    return pinned;
}

static bool is_source(const test_call *call) {
    return !call->draws && !(call->marks & open_marks(&(rule_config){0})) &&
           call->args.out[0].rank == 1 && call->args.out[0].shape[0] > 0;
}

void add_random_bit_calls(executor *exec, call_list *values) {
    enum { SHIFT = 37 };
    for (size_t i = 0, stored = values->count; i < stored; i++) {
        const test_call *call = values->items[i];
        if (call->args.op == DT_OP_CAST_STOCHASTIC && call->draws) {
            add_draws(values, call);
        } else if (call->args.op == DT_OP_CAST_STOCHASTIC && is_source(call)) {
            add_pinned_call(exec, values, call, SHIFT);
        }
    }
}

void add_pinned_sources(executor *exec, const call_list *values, call_list *sources,
                        call_list *list) {
    for (size_t i = 0; i < values->count; i++) {
        if (is_source(values->items[i]) && !add_pinned_call(exec, sources, values->items[i], 0)) {
            add_variant(list, values->items[i]);
        }
    }
    if (sources->count == 0) {
        add_variant(sources, values->items[0]);
    }
}
