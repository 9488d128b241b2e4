/* Runs a grid. Each lane of a warp has a stack of its own, so that it can wait in a shuffle for the
 * others. Lanes start through ucontext, and then take turns through _longjmp, which needs no system
 * call. */
#undef _FORTIFY_SOURCE    /* NOLINT: its longjmp refuses to change stacks */
#define _XOPEN_SOURCE 700 /* NOLINT: macOS has ucontext only so, and calls it deprecated */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "host.h"

#include <setjmp.h>
#include <ucontext.h>

enum { WARP = 32, STACK_BYTES = 1 << 17 };

uint32_t gpu_emulated_thread;

static struct lane {
    jmp_buf place;
    bool finished;
} lanes[WARP];
static _Alignas(16) char stacks[WARP][STACK_BYTES];
static jmp_buf scheduler;
static bool started, abandoned;

static void (*thread_body)(void *context);
static void *thread_context;

/* A lane may reach the next shuffle before another has read the last, so two are kept. */
static uint32_t sent[2][WARP];
static int turn;

static struct lane *running_lane(void) {
    return &lanes[gpu_emulated_thread % WARP];
}

static void wait_for_turn(void) {
    if (!_setjmp(running_lane()->place)) {
        _longjmp(scheduler, 1);
    }
}

static void run_lane(void) {
    for (;;) {
        wait_for_turn();
        thread_body(thread_context);
        running_lane()->finished = true;
    }
}

static void start_lane(uint32_t lane) {
    static ucontext_t context;
    gpu_emulated_thread = lane;
    getcontext(&context);
    context.uc_stack.ss_sp = stacks[gpu_emulated_thread];
    context.uc_stack.ss_size = STACK_BYTES;
    makecontext(&context, run_lane, 0);
    if (!_setjmp(scheduler)) {
        setcontext(&context);
    }
}

/* Runs a thread to its next shuffle, or to its end, and says which. */
static bool finishes(uint32_t thread) {
    gpu_emulated_thread = thread;
    running_lane()->finished = false;
    if (!_setjmp(scheduler)) {
        _longjmp(running_lane()->place, 1);
    }
    return running_lane()->finished;
}

static void run_warp(uint32_t first) {
    for (int finished = 0; finished == 0 && !abandoned; turn ^= 1) {
        for (uint32_t lane = WARP; lane-- > 0 && !abandoned;) {
            finished += finishes(first + lane);
        }
        abandoned = abandoned || finished % WARP != 0;
    }
}

bool gpu_emulate_grid(uint32_t threads, bool flushing, void (*body)(void *context), void *context) {
    for (uint32_t lane = 0; lane < WARP && !started; lane++) {
        start_lane(lane);
    }
    thread_body = body;
    thread_context = context;
    abandoned = false;
    gpu_set_flushing(flushing);
    for (uint32_t warp = threads / WARP; warp-- > 0 && !abandoned;) {
        run_warp(warp * WARP);
    }
    gpu_set_flushing(false);
    started = !abandoned;
    return !abandoned;
}

uint32_t gpu_emulated_shuffle(uint32_t value, int lane) {
    const uint32_t *values = sent[turn];
    sent[turn][gpu_emulated_thread % WARP] = value;
    wait_for_turn();
    return values[lane];
}

void gpu_abandon_grid(void) {
    abandoned = true;
    _longjmp(scheduler, 1);
}
