#include "child.h"

#include "fatal.h"
#include "install_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { OUTPUT_KEPT = 2000, LONGEST_LINE = 4 << 20, READS_AFTER_EXIT = 64 };

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static _Noreturn void become_worker(const words *command, int channel, int printed, int state) {
    setpgid(0, 0);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(channel, WORKER_CHANNEL);
    dup2(state, WORKER_STATE);
    fcntl(WORKER_CHANNEL, F_SETFD, 0);
    fcntl(WORKER_STATE, F_SETFD, 0);
    become(command);
}

static _Noreturn void cannot_start(void) {
    fatal("cannot start a worker: %s; use fewer --jobs, or raise the limits (ulimit -a)",
          strerror(errno));
}

/* A file with no name. Negative on failure. */
static int open_shared_memory(void) {
#ifdef __linux__
    return memfd_create("dtcheck", MFD_CLOEXEC);
#else
    FILE *file = tmpfile();
    int descriptor = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, WORKER_STATE) : -1;
    if (file) {
        fclose(file);
    }
    return descriptor;
#endif
}

/* Returns the descriptor of its file. */
static int share_state(child *worker) {
    snprintf(worker->mark, sizeof worker->mark, MARK_PREFIX "%.0f:", seconds_now() * 1e9);
    worker_state first = {.call = NO_CALL};
    memcpy(first.mark, worker->mark, sizeof first.mark);
    int file = open_shared_memory();
    if (file < 0 || ftruncate(file, sizeof first) != 0 ||
        (worker->state = mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) ==
            MAP_FAILED) {
        cannot_start();
    }
    *worker->state = first;
    return file;
}

void child_start(child *worker, const words *command) {
    int channel[2], printed[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) != 0 || pipe(printed) != 0) {
        cannot_start();
    }
    for (int i = 0; i < 2; i++) {
        fcntl(channel[i], F_SETFD, FD_CLOEXEC);
        fcntl(printed[i], F_SETFD, FD_CLOEXEC);
    }
    *worker = (child){.channel = channel[0], .printed = printed[0]};
    int state = share_state(worker);
    pid_t pid = fork();
    if (pid < 0) {
        cannot_start();
    }
    if (pid == 0) {
        become_worker(command, channel[1], printed[1], state);
    }
    setpgid(pid, pid);
    worker->pid = pid;
    close(channel[1]);
    close(printed[1]);
    close(state);
    fcntl(channel[0], F_SETFL, O_NONBLOCK);
    fcntl(printed[0], F_SETFL, O_NONBLOCK);
}

/* Reads a bounded amount, so that a backend that never stops printing still times out. False at
 * the end of the stream. */
static bool drain(int descriptor, char **text) {
    static char bytes[1 << 16];
    ssize_t got = read(descriptor, bytes, sizeof bytes);
    for (ssize_t i = 0; i < got; i++) {
        bytes[i] = bytes[i] ? bytes[i] : '?';
    }
    if (got > 0) {
        append(text, "%.*s", (int)got, bytes);
    }
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

static void receive_output(child *worker) {
    if (worker->printed >= 0 && !drain(worker->printed, &worker->last_output)) {
        close(worker->printed);
        worker->printed = -1;
    }
    size_t length = worker->last_output ? strlen(worker->last_output) : 0;
    if (length > OUTPUT_KEPT) {
        memmove(worker->last_output, worker->last_output + length - OUTPUT_KEPT, OUTPUT_KEPT + 1);
    }
}

/* It is left unreaped until its group is killed, so that the id cannot be reused. */
static bool has_ended(const child *worker) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)worker->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

bool child_receive(child *worker) {
    bool ended = has_ended(worker), open = true;
    for (int i = 0; open && i < (ended ? READS_AFTER_EXIT : 1); i++) {
        open = drain(worker->channel, &worker->received);
    }
    receive_output(worker);
    return open && !ended;
}

char *child_take_line(child *worker) {
    char *start = worker->received, *line = NULL;
    for (char *end; start && !line && (end = strchr(start, '\n')); start = end + 1) {
        *end = '\0';
        if (starts_with(start, worker->mark)) {
            line = copy_text(start + strlen(worker->mark));
        } else {
            worker->got_stray_bytes |= *start != '\0';
        }
    }
    if (start) {
        size_t length = strlen(start);
        start += !line && length > LONGEST_LINE ? length - 1 : 0;
        memmove(worker->received, start, strlen(start) + 1);
    }
    return line;
}

char *child_take_output(child *worker) {
    char *text = worker->last_output;
    worker->last_output = NULL;
    for (size_t length = text ? strlen(text) : 0; length && strchr("\r\n", text[length - 1]);) {
        text[--length] = '\0';
    }
    return text;
}

child_end child_stop(child *worker, double grace) {
    shutdown(worker->channel, SHUT_WR);
    for (double deadline = seconds_now() + grace; seconds_now() < deadline && !has_ended(worker);) {
        receive_output(worker);
        nanosleep(&(struct timespec){0, 500000}, NULL);
    }
    child_end end = {.state = *worker->state};
    kill(-worker->pid, SIGKILL);
    kill(worker->pid, SIGKILL); /* the backend may have moved it to another group */
    struct rusage used = {0};
    while (wait4(worker->pid, &end.status, 0, &used) < 0 && errno == EINTR) {
    }
    end.cpu_seconds = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                      1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    close(worker->channel);
    munmap(worker->state, sizeof *worker->state);
    receive_output(worker);
    if (worker->printed >= 0) {
        close(worker->printed);
    }
    free(worker->received);
    *worker = (child){.last_output = worker->last_output};
    return end;
}

const char *signal_name(int number) {
#define NAMED(signal)                                                                              \
    case signal:                                                                                   \
        return #signal
    switch (number) {
        NAMED(SIGSEGV);
        NAMED(SIGBUS);
        NAMED(SIGFPE);
        NAMED(SIGILL);
        NAMED(SIGABRT);
        NAMED(SIGTRAP);
        NAMED(SIGKILL);
        NAMED(SIGTERM);
        NAMED(SIGPIPE);
        NAMED(SIGSYS);
    default:
        return "signal";
    }
}
