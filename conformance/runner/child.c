#include "child.h"

#include "fatal.h"
#include "install_paths.h"
#include "protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { OUTPUT_KEPT = 2000 };

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static _Noreturn void become_worker(const words *command, int channel, int printed) {
    setpgid(0, 0);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(channel, WORKER_CHANNEL);
    fcntl(WORKER_CHANNEL, F_SETFD, 0);
    /* Workers share the cores, so a backend's idle threads must not spin. */
    setenv("OMP_WAIT_POLICY", "passive", 0);
    become(command);
}

void child_start(child *worker, const words *command) {
    int channel[2], printed[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) != 0 || pipe(printed) != 0) {
        fatal("cannot start a worker: %s; try fewer --jobs", strerror(errno));
    }
    for (int i = 0; i < 2; i++) {
        fcntl(channel[i], F_SETFD, FD_CLOEXEC);
        fcntl(printed[i], F_SETFD, FD_CLOEXEC);
    }
    pid_t pid = fork();
    if (pid < 0) {
        fatal("cannot start a worker: %s; try fewer --jobs", strerror(errno));
    }
    if (pid == 0) {
        become_worker(command, channel[1], printed[1]);
    }
    setpgid(pid, pid);
    close(channel[1]);
    close(printed[1]);
    fcntl(channel[0], F_SETFL, O_NONBLOCK);
    fcntl(printed[0], F_SETFL, O_NONBLOCK);
    *worker = (child){.pid = pid, .channel = channel[0], .printed = printed[0]};
}

/* Reads a bounded amount, so that a backend that never stops printing still times out. False at
 * the end of the stream. */
static bool drain(int descriptor, char **text) {
    char bytes[1 << 16];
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

bool child_receive(child *worker) {
    bool open = drain(worker->channel, &worker->received);
    receive_output(worker);
    return open;
}

char *child_take_line(child *worker) {
    char *end = worker->received ? strchr(worker->received, '\n') : NULL;
    if (!end) {
        return NULL;
    }
    char *line = worker->received;
    worker->received = copy_text(end + 1);
    *end = '\0';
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

int child_stop(child *worker, double grace) {
    close(worker->channel);
    /* It is left unreaped until its group is killed, so that the id cannot be reused. */
    siginfo_t info = {0};
    for (double deadline = seconds_now() + grace; seconds_now() < deadline;) {
        if (waitid(P_PID, (id_t)worker->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            info.si_pid) {
            break;
        }
        receive_output(worker);
        nanosleep(&(struct timespec){0, 500000}, NULL);
    }
    kill(-worker->pid, SIGKILL);
    int status = 0;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR) {
    }
    receive_output(worker);
    if (worker->printed >= 0) {
        close(worker->printed);
    }
    free(worker->received);
    *worker = (child){.last_output = worker->last_output};
    return status;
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
