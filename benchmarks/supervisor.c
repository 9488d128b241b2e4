#include "supervisor.h"

#include "death.h"
#include "document.h"
#include "fatal.h"
#include "orphans.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define EXIT_SECONDS 10.0
/* The least that the reference is given to verify one output, however short the timeout. */
#define OWN_SECONDS 600.0
/* A backend that takes this long near a limit on its memory is probably waiting for more. */
#define STALL_SECONDS 5.0
enum { MOST_RELAYED_LINES = 100 };

static volatile sig_atomic_t worker_group;

static void kill_worker(void) {
    if (worker_group) {
        kill(-worker_group, SIGKILL);
    }
}

static void kill_descendants(void) {
    kill_worker();
    kill_orphans();
}

/* Ctrl-C does not reach the worker's group. */
static void on_interrupt(int number) {
    kill_worker();
    signal(number, SIG_DFL);
    raise(number);
}

/* Frees the text, which may be NULL. */
static void relay(supervisor *self, char *text) {
    words lines = text ? words_split(text, '\n') : (words){0};
    for (size_t i = 0; i < lines.count && self->relayed_lines <= MOST_RELAYED_LINES; i++) {
        bool last = self->relayed_lines++ == MOST_RELAYED_LINES;
        fprintf(stderr, "%s\n",
                last ? "(the rest of the backend's output is left out)" : lines.items[i]);
    }
    words_free(&lines);
    free(text);
}

/* The text of the next message of that kind, if it has come. */
static char *take_message(supervisor *self, char kind) {
    for (char *line; (line = child_take_line(&self->worker)); free(line)) {
        if (*line == kind) {
            return memmove(line, line + 1, strlen(line));
        }
        if (*line == MESSAGE_FATAL) {
            fatal("%s", line + 1);
        } else if (*line == MESSAGE_WARNING) {
            relay(self, format("dtcheck: warning: %s", line + 1));
        } else if (*line == MESSAGE_HOOKS) {
            self->has_device_memory = strchr(line + 1, HOOK_DEVICE_MEMORY);
            self->has_copy = strchr(line + 1, HOOK_COPY);
            self->is_python = strchr(line + 1, HOOK_PYTHON);
            self->has_free_threads = strchr(line + 1, HOOK_FREE_THREADS);
        }
    }
    return NULL;
}

static death stop_worker(supervisor *self, double timeout) {
    double grace = timeout ? 0 : fmin(EXIT_SECONDS, self->plan->timeout);
    death died = {.end = child_stop(&self->worker, grace), .timeout = timeout};
    worker_group = 0;
    kill_orphans(); /* they might take time from the other kernels */
    return died;
}

/* The text of a message, which the caller frees, or NULL if the worker ends first. */
static char *await(supervisor *self, char kind, death *died) {
    child *worker = &self->worker;
    worker_state seen = *worker->state;
    for (double since = seconds_now();;) {
        struct pollfd watched[] = {{worker->channel, POLLIN, 0}, {worker->printed, POLLIN, 0}};
        poll(watched, 2, 100);
        bool open = child_receive(worker);
        char *text = take_message(self, kind);
        if (text) {
            return text;
        }
        worker_state now = *worker->state;
        if (now.call != seen.call || now.in_backend != seen.in_backend) {
            seen = now;
            since = seconds_now();
        }
        double limit = kind == MESSAGE_READY ? self->plan->load_timeout
                       : seen.in_backend     ? self->plan->timeout
                                             : fmax(self->plan->timeout, OWN_SECONDS);
        bool backend_is_running = kind == MESSAGE_READY || seen.in_backend;
        if (open && backend_is_running && seconds_now() - since > fmin(limit, STALL_SECONDS) &&
            is_short_of_memory(worker)) {
            fatal("the backend has stalled near the limit on its memory; raise it (ulimit -v, -d)");
        }
        if (!open || seconds_now() - since > limit) {
            *died = stop_worker(self, open ? limit : 0);
            return NULL;
        }
    }
}

static _Noreturn void reject_reply(void) {
    fatal("a worker's reply is damaged; the backend must not write to descriptor %d",
          WORKER_CHANNEL);
}

static char *text_of(const node *map, const char *key) {
    return copy_text(node_text(map, key) ? node_text(map, key) : "");
}

static void start_worker(supervisor *self) {
    child_start(&self->worker, &self->plan->command);
    worker_group = self->worker.pid;
    death died;
    char *text = await(self, MESSAGE_READY, &died);
    if (!text) {
        died.output = self->worker.last_output = child_take_output(&self->worker);
        fail_to_load(&died);
    }
    document read = {0};
    if (document_parse(&read, "worker", text, strlen(text), NULL) != DT_OK) {
        reject_reply();
    }
    if (!self->name) {
        self->name = text_of(read.root, "name");
        self->version = text_of(read.root, "version");
        self->device = text_of(read.root, "device");
    }
    document_free(&read);
    free(text);
    relay(self, child_take_output(&self->worker));
}

void supervisor_start(supervisor *self, const bench_plan *plan) {
    *self = (supervisor){.plan = plan};
    adopt_orphans();
    atexit(kill_descendants);
    const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++) {
        if (signal(interrupts[i], on_interrupt) == SIG_IGN) {
            signal(interrupts[i], SIG_IGN);
        }
    }
    start_worker(self);
}

static bench_reply parse_reply(const char *text) {
    char *at;
    long verdict = strtol(text, &at, 10), result = strtol(at, &at, 10);
    bool includes_adapter = strtol(at, &at, 10);
    bench_reply reply = {(bench_verdict)verdict, (dt_dtype)result, strtod(at, &at),
                         includes_adapter, ""};
    if (verdict < 0 || verdict >= BENCH_VERDICTS || *at != ' ') {
        reject_reply();
    }
    snprintf(reply.note, sizeof reply.note, "%s", at + 1);
    return reply;
}

static bench_reply reply_for(const death *died) {
    bench_reply reply = {.verdict = BENCH_FAILED};
    int status = died->end.status;
    char *how = died->timeout ? format("timeout: a call took over %g s; raise --timeout if it is "
                                       "only slow",
                                       died->timeout)
                : WIFSIGNALED(status)
                    ? format("crash: it died of %s", signal_name(WTERMSIG(status)))
                    : format("exit: it ended the process, with status %d", WEXITSTATUS(status));
    snprintf(reply.note, sizeof reply.note, "%s%s", how,
             died_in_backend(died) ? ""
                                   : ", between calls; look for damaged memory, or a thread or "
                                     "timer that an earlier call left behind");
    free(how);
    return reply;
}

bench_reply supervisor_ask(supervisor *self, const bench_request *request, const char *id) {
    if (!self->worker.pid) {
        start_worker(self);
    }
    /* A worker that cannot take it has ended, which the wait finds. */
    send(self->worker.channel, request, sizeof *request, 0);
    death died;
    char *text = await(self, MESSAGE_OUTCOME, &died);
    if (!text) {
        require_no_outside_cause(&died, id);
    }
    bench_reply reply = text ? parse_reply(text) : reply_for(&died);
    free(text);
    relay(self, child_take_output(&self->worker));
    /* The error may have been a fault of the device, after which every call of that process fails.
     */
    if (reply.verdict == BENCH_FAILED) {
        supervisor_stop(self);
    }
    return reply;
}

void supervisor_stop(supervisor *self) {
    if (self->worker.pid) {
        stop_worker(self, 0);
        relay(self, child_take_output(&self->worker));
    }
}

void supervisor_free(supervisor *self) {
    free(self->name);
    free(self->version);
    free(self->device);
}
