#include "death.h"

#include "fatal.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A little more than OpenBLAS maps for a thread. It tries again for ever if it cannot. */
enum { BLAS_BUFFER_BYTES = 136 << 20 };

static int signal_of(const death *died) {
    return WIFSIGNALED(died->end.status) && !died->timeout ? WTERMSIG(died->end.status) : 0;
}

static bool is_limited(int resource, struct rlimit *limit) {
    return getrlimit(resource, limit) == 0 && limit->rlim_cur != RLIM_INFINITY;
}

/* 0 where the system does not say. */
static rlim_t mapped_bytes(pid_t pid, int resource) {
    char path[64], line[256] = "", *next = line;
    snprintf(path, sizeof path, "/proc/%ld/statm", (long)pid);
    FILE *stream = fopen(path, "r");
    if (stream) {
        line[fread(line, 1, sizeof line - 1, stream)] = '\0';
        fclose(stream);
    }
    /* In pages. The first field is all of its memory, and the sixth its data. */
    rlim_t pages = 0;
    for (int field = 0; field < (resource == RLIMIT_AS ? 1 : 6); field++) {
        pages = strtoull(next, &next, 10);
    }
    return pages * (rlim_t)sysconf(_SC_PAGESIZE);
}

static bool is_near_limit(const child *worker, int resource) {
    struct rlimit limit;
    return is_limited(resource, &limit) &&
           mapped_bytes(worker->pid, resource) + BLAS_BUFFER_BYTES > limit.rlim_cur;
}

bool is_short_of_memory(const child *worker) {
    return is_near_limit(worker, RLIMIT_AS) || is_near_limit(worker, RLIMIT_DATA);
}

/* The kernel counts by ticks for the limit, so on a busy machine the exact time is well below it.
 */
static bool ran_out_of_cpu_time(const death *died) {
    struct rlimit limit;
    return is_limited(RLIMIT_CPU, &limit) &&
           (signal_of(died) == SIGXCPU ||
            (signal_of(died) == SIGKILL && died->end.cpu_seconds > 0.5 * (double)limit.rlim_cur));
}

void fail_to_load(const death *died) {
    int status = died->end.status;
    const char *said = died->output, *last_line = said ? strrchr(said, '\n') : NULL;
    if (said && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_COULD_NOT_RUN) {
        fprintf(stderr, "%s\n", said); /* the host has said why */
        exit(EXIT_COULD_NOT_RUN);
    }
    char line[1024];
    if (died->timeout) {
        snprintf(line, sizeof line, "did not load within %g s; raise --timeout", died->timeout);
    } else if (signal_of(died)) {
        snprintf(line, sizeof line, "died of %s as it loaded", signal_name(signal_of(died)));
    } else {
        snprintf(line, sizeof line, "exited with status %d as it loaded", WEXITSTATUS(status));
    }
    struct rlimit limit;
    if (is_limited(RLIMIT_AS, &limit) || is_limited(RLIMIT_DATA, &limit)) {
        fatal("the backend %s, with memory limited to %llu MB (ulimit)%s%s", line,
              (unsigned long long)limit.rlim_cur >> 20, said ? ": " : "",
              last_line ? last_line + 1 : (said ? said : ""));
    }
    if (said) {
        fprintf(stderr, "%s\n", said);
    }
    fatal("the backend %s", line);
}

bool died_in_backend(const death *died) {
    return died->end.state.in_backend || died->end.state.backend_thread;
}

void require_no_outside_cause(const death *died, const char *id) {
    int number = signal_of(died);
    if (ran_out_of_cpu_time(died)) {
        fatal("a worker used up its CPU time in %s; raise the limit (ulimit -t)", id);
    }
    if (died->end.state.lost_channel) {
        fatal("the backend closed descriptor %d in %s, and the worker needs it; it must close only "
              "what it opened",
              WORKER_CHANNEL, id);
    }
    if (died_in_backend(died)) {
        return;
    }
    if (number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP) {
        fatal("a worker was killed by signal %d in %s, outside any call of the backend; if memory "
              "ran out, use fewer --jobs",
              number, id);
    }
    if (died->timeout) {
        fatal("a worker spent %g s on %s outside any call of the backend; raise --timeout",
              died->timeout, id);
    }
}

void fail_without_backend(const death *died, const char *id) {
    fatal("a worker died of %s in %s, even with no call of the backend; check the limits "
          "(ulimit -a), or report it as a bug in dtcheck",
          signal_of(died) ? signal_name(signal_of(died)) : "an exit", id);
}

outcome describe_death(const death *died, const char *id) {
    char *cause, *explanation;
    if (died->timeout) {
        cause = copy_text("timeout");
        explanation =
            format("It made no progress for %g s, and was killed with SIGKILL.", died->timeout);
    } else if (signal_of(died)) {
        const char *name = signal_name(signal_of(died));
        const char *report = died->crash_report ? died->crash_report : "-";
        int length = (int)strcspn(report, " ");
        cause = *report == '-' ? format("crash:%s", name) : format("%.*s", length, report);
        explanation = format("It died of %s.%s", name, report + length);
    } else {
        cause = copy_text("exit");
        explanation =
            format("It ended the process, with status %d.", WEXITSTATUS(died->end.status));
    }
    if (!died->end.state.in_backend) {
        append(&explanation, " No call was running: look for damaged memory, or a thread or timer "
                             "that a call left behind.");
    }
    if (died->output) {
        append(&explanation, "\n%s", died->output);
    }
    outcome result = {.id = copy_text(id)};
    outcome_fail(&result, cause, explanation);
    free(cause);
    return result;
}

static bool says_calls_were_omitted(const outcome *result) {
    for (size_t i = 0; i < result->unchecked.count; i++) {
        if (strstr(result->unchecked.items[i], OMITTED_CALL)) {
            return true;
        }
    }
    return false;
}

void add_deaths(outcome *rest, outcome *deaths, int count) {
    if (rest->checked == 0) {
        words_add(&rest->unchecked, "no results, because the backend died");
    } else if (!says_calls_were_omitted(rest)) {
        words_add(&rest->unchecked, "some calls were " OMITTED_CALL);
    }
    free(rest->reason); /* why the rest was skipped */
    rest->reason = NULL;
    /* Backward, so that the first death names the case and explains its class. */
    for (int i = count; i-- > 0;) {
        outcome_fail(rest, deaths[i].cause, copy_text(deaths[i].explanation));
        outcome_free(&deaths[i]);
    }
}
