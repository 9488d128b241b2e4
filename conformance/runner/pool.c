#include "pool.h"

#include "child.h"
#include "fatal.h"
#include "protocol.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Importing a framework from a cold disk can take far longer than any case. */
#define LOAD_SECONDS 300.0
#define EXIT_SECONDS 10.0
enum { HUGE_TIMEOUT_FACTOR = 10, MOST_RELAYED_LINES = 100, IDLE = -1 };

typedef struct worker_slot {
    child worker;
    bool ready;
    int64_t running; /* an index into the ids, or IDLE */
    double deadline;
    double share;
    char *crash_report; /* from MESSAGE_CRASHING */
} worker_slot;

typedef struct pool {
    const pool_plan *plan;
    const pool_listener *listener;
    worker_slot *slots;
    outcome *waiting; /* by index; one with an id is finished, and not yet delivered */
    size_t started, finished, delivered;
    bool loaded;
    int relayed_lines;
} pool;

static volatile sig_atomic_t interrupted;
static pool *running_pool;

static void on_interrupt(int number) {
    interrupted = number;
}

/* Also runs at exit, for a fatal error in the middle of a run. */
static void kill_workers(void) {
    for (int i = 0; running_pool && i < running_pool->plan->jobs; i++) {
        if (running_pool->slots[i].worker.pid) {
            kill(-running_pool->slots[i].worker.pid, SIGKILL);
        }
    }
}

static const char *id_of(const pool *work, int64_t index) {
    return work->plan->ids->items[index];
}

static bool is_huge(const pool *work, int64_t index) {
    return index != IDLE && ends_with(id_of(work, index), "/huge");
}

static double timeout_of(const pool *work, int64_t index) {
    return work->plan->timeout * (is_huge(work, index) ? HUGE_TIMEOUT_FACTOR : 1);
}

/* To stderr, and as comments, so that it is harmless even where that is merged into the TAP. */
static void relay_output(pool *work, worker_slot *slot) {
    char *text = child_take_output(&slot->worker);
    words lines = text ? words_split(text, '\n') : (words){0};
    for (size_t i = 0; i < lines.count && work->relayed_lines <= MOST_RELAYED_LINES; i++) {
        bool last = work->relayed_lines++ == MOST_RELAYED_LINES;
        fprintf(stderr, "# backend: %s\n", last ? "(the rest is left out)" : lines.items[i]);
    }
    words_free(&lines);
    free(text);
}

static void finish_case(pool *work, worker_slot *slot, outcome result) {
    result.index = slot->running;
    work->waiting[slot->running] = result;
    work->finished++;
    slot->running = IDLE;
    slot->share = 0;
    free(slot->crash_report);
    slot->crash_report = NULL;
}

static _Noreturn void fail_to_load(worker_slot *slot, int status, bool timed_out) {
    char *said = child_take_output(&slot->worker);
    if (said) {
        fprintf(stderr, "%s\n", said);
    }
    if (timed_out) {
        fatal("the backend did not load within %.0f s", LOAD_SECONDS);
    }
    if (WIFSIGNALED(status)) {
        fatal("the backend died of %s as it loaded", signal_name(WTERMSIG(status)));
    }
    if (!said || WEXITSTATUS(status) != EXIT_COULD_NOT_RUN) {
        fatal("the backend exited with status %d as it loaded", WEXITSTATUS(status));
    }
    exit(EXIT_COULD_NOT_RUN);
}

static outcome describe_exit(const pool *work, worker_slot *slot, int status, bool timed_out) {
    outcome result = {.id = copy_text(id_of(work, slot->running))};
    if (timed_out) {
        outcome_fail(&result, "timeout",
                     format("It made no progress for %g s, and was killed with SIGKILL.",
                            timeout_of(work, slot->running)));
    } else if (WIFSIGNALED(status)) {
        const char *name = signal_name(WTERMSIG(status));
        const char *report = slot->crash_report ? slot->crash_report : "-";
        int length = (int)strcspn(report, " ");
        char *cause = *report == '-' ? format("crash:%s", name) : format("%.*s", length, report);
        outcome_fail(&result, cause, format("It died of %s.%s", name, report + length));
        free(cause);
    } else {
        outcome_fail(&result, "exit",
                     format("It ended the process, with status %d.", WEXITSTATUS(status)));
    }
    char *said = child_take_output(&slot->worker);
    if (said) {
        append(&result.explanation, "\n%s", said);
    }
    free(said);
    return result;
}

static void reap_worker(pool *work, worker_slot *slot, bool timed_out) {
    int status = child_stop(&slot->worker, timed_out ? 0 : EXIT_SECONDS);
    if (!slot->ready) {
        fail_to_load(slot, status, timed_out);
    }
    if (slot->running != IDLE) {
        finish_case(work, slot, describe_exit(work, slot, status, timed_out));
    }
    relay_output(work, slot);
    slot->ready = false;
}

/* False for a line that no worker sends: the backend has written to the channel. */
static bool take_line(pool *work, worker_slot *slot, const char *line) {
    document read = {0};
    outcome result = {0};
    bool busy = slot->running != IDLE, valid = true;
    if (*line == MESSAGE_READY || *line == MESSAGE_OUTCOME) {
        valid =
            document_parse(&read, "worker", line + 1, strlen(line + 1), NULL) == DT_OK && read.root;
    }
    if (*line == MESSAGE_FATAL) {
        fatal("%s", line + 1);
    } else if (*line == MESSAGE_READY && valid && !slot->ready) {
        if (!work->loaded) {
            work->listener->ready(work->listener->context, read.root);
        }
        slot->ready = work->loaded = true;
    } else if (*line == MESSAGE_OUTCOME && valid && busy &&
               outcome_read(read.root, &result, NULL) == DT_OK) {
        finish_case(work, slot, result);
        relay_output(work, slot);
    } else if (*line == MESSAGE_PROGRESS && busy) {
        slot->share = strtod(line + 1, NULL) / 100;
        slot->deadline = seconds_now() + timeout_of(work, slot->running);
    } else if (*line == MESSAGE_WARNING) {
        work->listener->warning(work->listener->context, line + 1);
    } else if (*line == MESSAGE_CRASHING) {
        free(slot->crash_report);
        slot->crash_report = copy_text(line + 1);
    } else {
        outcome_free(&result);
        valid = false;
    }
    document_free(&read);
    return valid;
}

static void listen_to(pool *work, worker_slot *slot) {
    bool open = child_receive(&slot->worker);
    for (char *line; (line = child_take_line(&slot->worker)); free(line)) {
        open = take_line(work, slot, line) && open;
    }
    bool waited_on = !slot->ready || slot->running != IDLE;
    if (!open || (waited_on && seconds_now() > slot->deadline)) {
        reap_worker(work, slot, open);
    }
}

/* A huge case may need most of the memory, so it runs alone. */
static bool may_start_next(const pool *work) {
    if (work->started == work->plan->ids->count) {
        return false;
    }
    return !is_huge(work, (int64_t)work->started) || work->finished == work->started;
}

/* The first worker loads alone, so that a backend that cannot load says so once. */
static void give_work(pool *work, worker_slot *slot) {
    if (!may_start_next(work)) {
        return;
    }
    if (!slot->worker.pid && (work->loaded || slot == work->slots)) {
        child_start(&slot->worker, &work->plan->command);
        slot->deadline = seconds_now() + LOAD_SECONDS;
    } else if (slot->ready && slot->running == IDLE) {
        slot->running = (int64_t)work->started++;
        slot->deadline = seconds_now() + timeout_of(work, slot->running);
        dprintf(slot->worker.channel, "%s\n", id_of(work, slot->running));
    }
}

static void wait_for_workers(pool *work, struct pollfd *watched) {
    nfds_t count = 0;
    for (int i = 0; i < work->plan->jobs; i++) {
        const child *worker = &work->slots[i].worker;
        if (worker->pid) {
            watched[count++] = (struct pollfd){worker->channel, POLLIN, 0};
            watched[count++] = (struct pollfd){worker->printed, POLLIN, 0};
        }
    }
    poll(watched, count, 100);
}

static void deliver(pool *work, bool past_gaps) {
    for (; work->delivered < work->started; work->delivered++) {
        outcome *next = &work->waiting[work->delivered];
        if (next->id) {
            work->listener->outcome(work->listener->context, next);
        } else if (!past_gaps) {
            break;
        }
    }
    double done = (double)work->finished;
    for (int i = 0; i < work->plan->jobs; i++) {
        done += work->slots[i].share;
    }
    if (work->listener->progress && work->delivered < work->started) {
        work->listener->progress(work->listener->context, done,
                                 id_of(work, (int64_t)work->delivered));
    }
}

static void stop_workers(pool *work) {
    for (int i = 0; i < work->plan->jobs; i++) {
        worker_slot *slot = &work->slots[i];
        if (slot->worker.pid) {
            child_stop(&slot->worker, interrupted || !slot->ready ? 0 : EXIT_SECONDS);
            relay_output(work, slot);
        }
        free(slot->crash_report);
    }
}

bool run_pool(const pool_plan *plan, const pool_listener *listener) {
    pool work = {.plan = plan,
                 .listener = listener,
                 .slots = allocate((size_t)plan->jobs, sizeof(worker_slot)),
                 .waiting = allocate(plan->ids->count, sizeof(outcome))};
    struct pollfd *watched = allocate(2 * (size_t)plan->jobs, sizeof *watched);
    for (int i = 0; i < plan->jobs; i++) {
        work.slots[i].running = IDLE;
    }
    running_pool = &work;
    atexit(kill_workers);
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);

    while (work.finished < plan->ids->count && !interrupted) {
        for (int i = 0; i < plan->jobs; i++) {
            give_work(&work, &work.slots[i]);
        }
        deliver(&work, false);
        wait_for_workers(&work, watched);
        for (int i = 0; i < plan->jobs && !interrupted; i++) {
            if (work.slots[i].worker.pid) {
                listen_to(&work, &work.slots[i]);
            }
        }
    }
    stop_workers(&work);
    running_pool = NULL;
    deliver(&work, true);
    free(watched);
    free(work.waiting);
    free(work.slots);
    return work.finished == plan->ids->count;
}
