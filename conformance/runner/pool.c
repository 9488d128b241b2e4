#include "pool.h"

#include "death.h"
#include "fatal.h"
#include "orphans.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_SECONDS 10.0
/* The least that a worker's own work on a case may take, however short the backend's timeout. */
#define OWN_SECONDS 60.0
/* A backend that takes this long, close to a limit on its memory, is taken to be waiting for it. */
#define STALL_SECONDS 5.0
enum { HUGE_TIMEOUT_FACTOR = 10, MOST_RELAYED_LINES = 100, IDLE = -1 };
/* How often a case runs again when no call has returned yet. Each time loads the backend. */
enum { FRUITLESS_RERUNS = 2 };

typedef struct worker_slot {
    child worker;
    bool ready;
    int64_t running;        /* an index into the ids, or IDLE */
    worker_request request; /* for that case; sent again to the next worker if this one dies */
    bool sent;
    outcome deaths[MAX_OMISSIONS + 1]; /* in that case so far */
    int death_count;
    double clock;           /* when these two were last brought up to date */
    double backend_seconds; /* since the last progress */
    double own_seconds;
    int64_t last_call; /* that the backend was seen in */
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
    if (running_pool) {
        kill_orphans();
    }
}

static const char *id_of(const pool *work, int64_t index) {
    return work->plan->ids->items[index];
}

static bool is_huge(const pool *work, int64_t index) {
    return index != IDLE && ends_with(id_of(work, index), "/huge");
}

static void restart_clock(worker_slot *slot) {
    slot->clock = seconds_now();
    slot->backend_seconds = slot->own_seconds = 0;
}

/* The limit that the worker has passed, or 0. The time since the last look, a tenth of a second at
 * most, goes to whichever of the backend and dtcheck is running. */
static double passed_timeout(const pool *work, worker_slot *slot) {
    int64_t call = slot->worker.state->call;
    if (work->plan->times_each_call && call != slot->last_call) {
        slot->last_call = call;
        slot->backend_seconds = 0;
    }
    bool in_backend = !slot->ready || slot->worker.state->in_backend;
    double *spent = in_backend ? &slot->backend_seconds : &slot->own_seconds, now = seconds_now();
    *spent += now - slot->clock;
    slot->clock = now;
    double limit = in_backend ? work->plan->timeout : fmax(work->plan->timeout, OWN_SECONDS);
    limit *= is_huge(work, slot->running) ? HUGE_TIMEOUT_FACTOR : 1;
    limit = slot->ready ? limit : work->plan->load_timeout;
    if (slot->ready && !slot->sent) {
        return 0;
    }
    if (in_backend && *spent > fmin(limit, STALL_SECONDS) && !is_huge(work, slot->running) &&
        is_short_of_memory(&slot->worker)) {
        fatal("the backend has stalled near the limit on its memory; raise it (ulimit -v, -d)");
    }
    return *spent > limit ? limit : 0;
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
    if (slot->request.use_reference) {
        outcome_free(&result);
        result.id = copy_text(slot->request.id);
    }
    if (slot->death_count) {
        add_deaths(&result, slot->deaths, slot->death_count);
    }
    result.index = slot->running;
    work->waiting[slot->running] = result;
    work->finished++;
    slot->running = IDLE;
    slot->sent = false;
    slot->death_count = 0;
    slot->share = 0;
}

/* Changes the request for another run of the case, if one can show more. */
static bool plan_rerun(worker_request *request, const death *died) {
    if (!died_in_backend(died)) {
        request->use_reference = true;
        return true;
    }
    bool is_long = ends_with(request->id, "/sweep") || ends_with(request->id, "/huge");
    bool always_dies = request->omission_count >= FRUITLESS_RERUNS && !died->end.state.gave_results;
    if (died->timeout || is_long || always_dies || died->end.state.call == NO_CALL ||
        request->omission_count == MAX_OMISSIONS) {
        return false;
    }
    request->omitted[request->omission_count++] = died->end.state.call;
    return true;
}

static void record_death(pool *work, worker_slot *slot, const death *died) {
    worker_request *request = &slot->request;
    if (died->end.state.has_probed && !request->probe_died) {
        request->probe_died = true;
        slot->sent = false;
        return;
    }
    require_no_outside_cause(died, request->id);
    bool was_control = request->use_reference;
    if (was_control && !died_in_backend(died)) {
        fail_without_backend(died, request->id);
    }
    if (!was_control) {
        slot->deaths[slot->death_count++] = describe_death(died, request->id);
    }
    slot->sent = false;
    if (was_control || !plan_rerun(request, died)) {
        finish_case(work, slot, (outcome){.id = copy_text(request->id)});
    }
}

static void reap_worker(pool *work, worker_slot *slot, double timeout) {
    death died = {child_stop(&slot->worker, timeout ? 0 : EXIT_SECONDS), timeout,
                  slot->crash_report, slot->worker.last_output};
    if (!slot->ready || slot->sent) {
        died.output = slot->worker.last_output = child_take_output(&slot->worker);
        if (!slot->ready) {
            fail_to_load(&died);
        }
        record_death(work, slot, &died);
        free(child_take_output(&slot->worker));
    }
    relay_output(work, slot);
    free(slot->crash_report);
    slot->crash_report = NULL;
    slot->ready = false;
}

/* False for a line that the worker has no reason to send. */
static bool take_line(pool *work, worker_slot *slot, const char *line) {
    document read = {0};
    outcome result = {0};
    bool valid = true;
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
    } else if (*line == MESSAGE_OUTCOME && valid && slot->sent &&
               outcome_read(read.root, &result, NULL) == DT_OK &&
               strcmp(result.id, slot->request.id) == 0) {
        finish_case(work, slot, result);
        relay_output(work, slot);
    } else if (*line == MESSAGE_PROGRESS && slot->sent) {
        slot->share = strtod(line + 1, NULL) / 100;
        restart_clock(slot);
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
    bool open = child_receive(&slot->worker), valid = true;
    for (char *line; valid && (line = child_take_line(&slot->worker)); free(line)) {
        valid = take_line(work, slot, line);
    }
    if (!valid) {
        fatal("a worker's reply is damaged; the backend must not write to descriptor %d",
              WORKER_CHANNEL);
    }
    if (slot->worker.got_stray_bytes) {
        work->listener->warning(work->listener->context,
                                "The backend wrote to descriptor 3, which is dtcheck's own. What "
                                "it wrote was ignored.");
    }
    double timeout = open ? passed_timeout(work, slot) : 0;
    /* After a fault, CUDA fails every later call of that process. */
    bool is_spent = slot->ready && !slot->sent && slot->worker.state->device_failed;
    if (!open || timeout || is_spent) {
        reap_worker(work, slot, timeout);
    }
}

/* Adopted processes that have ended would otherwise pile up. */
static void reap_orphans(const pool *work) {
    for (;;) {
        siginfo_t info = {0};
        waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
        bool is_orphan = info.si_pid != 0;
        for (int i = 0; i < work->plan->jobs; i++) {
            is_orphan = is_orphan && info.si_pid != work->slots[i].worker.pid;
        }
        if (!is_orphan || waitpid(info.si_pid, NULL, 0) < 0) {
            return;
        }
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
    if (slot->sent || (slot->running == IDLE && !may_start_next(work))) {
        return;
    }
    if (!slot->worker.pid && (work->loaded || slot == work->slots)) {
        child_start(&slot->worker, &work->plan->command);
        restart_clock(slot);
    } else if (slot->ready) {
        if (slot->running == IDLE) {
            slot->running = (int64_t)work->started++;
            memset(&slot->request, 0, sizeof slot->request);
            snprintf(slot->request.id, sizeof slot->request.id, "%s", id_of(work, slot->running));
        }
        /* A worker that cannot take it has ended, and the next one gets it. */
        slot->sent = write(slot->worker.channel, &slot->request, sizeof slot->request) > 0;
        restart_clock(slot);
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
            /* Its exit handlers may wait for a thread that never got its memory. */
            double grace = is_short_of_memory(&slot->worker) ? 1 : EXIT_SECONDS;
            child_stop(&slot->worker, interrupted || !slot->ready ? 0 : grace);
            relay_output(work, slot);
        }
        free(slot->crash_report);
        for (int j = 0; j < slot->death_count; j++) {
            outcome_free(&slot->deaths[j]);
        }
    }
    kill_orphans();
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
    /* Workers share the cores, so a backend's idle threads must not spin. */
    setenv("OMP_WAIT_POLICY", "passive", 0);
    running_pool = &work;
    adopt_orphans();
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
        reap_orphans(&work);
    }
    stop_workers(&work);
    running_pool = NULL;
    deliver(&work, true);
    free(watched);
    free(work.waiting);
    free(work.slots);
    return work.finished == plan->ids->count;
}
