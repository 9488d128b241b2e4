#include "crash_report.h"

#include "call_text.h"
#include "protocol.h"
#include "views.h"

#include <signal.h>
#include <unistd.h>

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };

static struct sigaction earlier[SIGNAL_COUNT];
static const executor *watched;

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
    int length = snprintf(line, sizeof line, "%c%s The call was %s.\n", MESSAGE_CRASHING, access,
                          describe_call(call, describe_views(call)).text);
    if (write(WORKER_CHANNEL, line, (size_t)length) < 0) {
        _exit(1);
    }
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (watched->running) {
        send_crash_report(watched->running,
                          number == SIGSEGV || number == SIGBUS ? info->si_addr : NULL);
    }
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &earlier[i], NULL);
    }
    raise(number);
}

void report_crashes(const executor *exec) {
    watched = exec;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &action, &earlier[i]);
    }
}
