#include "crash_report.h"

#include "call_text.h"
#include "channel.h"
#include "device_memory.h"
#include "watched_backend.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };

static struct sigaction earlier[SIGNAL_COUNT];
static const executor *watched;
static pthread_t worker_thread;

/* The heap may be what broke, so this allocates nothing. */
static void send_crash_report(const dt_call *call, const void *address) {
    char access[96] = "-";
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        int side = guard_page_at(&watched->buffers[slot], address);
        bool input = slot < DT_MAX_INPUTS;
        if (side) {
            snprintf(access, sizeof access, "out_of_bounds It touched memory %s %s %d.",
                     side < 0 ? "before the start of" : "past the end of",
                     input ? "input" : "output", input ? slot : slot - DT_MAX_INPUTS);
        }
    }
    char line[sizeof access + sizeof(call_text) + 32];
    snprintf(line, sizeof line, "%s The call was %s.", access,
             describe_call(call, describe_given_views(watched->backend, call)).text);
    send_line(MESSAGE_CRASHING, line);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (is_the_worker()) {
        require_spare_memory(LITTLE_MEMORY);
        shared_state->backend_thread = !pthread_equal(pthread_self(), worker_thread);
    }
    if (is_the_worker() && watched->running) {
        send_crash_report(watched->running,
                          number == SIGSEGV || number == SIGBUS ? info->si_addr : NULL);
    }
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &earlier[i], NULL);
    }
    raise(number);
}

/* An OpenMP runtime calls exit() when it has no room for a thread's stack. */
static void on_exit_in_backend(void) {
    if (is_the_worker() && shared_state->in_backend) {
        require_spare_memory(LITTLE_MEMORY);
    }
}

void report_crashes(const executor *exec) {
    watched = exec;
    worker_thread = pthread_self();
    atexit(on_exit_in_backend);
    static char stack[1 << 18]; /* for when the backend has overflowed the usual one */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &action, &earlier[i]);
    }
}
