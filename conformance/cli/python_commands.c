#include "python_commands.h"

#include "command.h"
#include "install_paths.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

/* An interpreter that cannot start exits with 1, as OpenBLAS does without memory, and 1 would read
 * as a regression. So reports/dtcheck/reports/supervised.py adds this to a command's status. */
enum { STATUS_OFFSET = 100 };

static volatile sig_atomic_t interpreter;

static void forward_signal(int number) {
    int saved = errno;
    kill(interpreter, number);
    errno = saved;
}

static words command_line(const char *module, char **argv) {
    words line = python_command(module);
    for (; *argv; argv++) {
        words_add(&line, *argv);
    }
    return line;
}

void run_oracle(char **argv) {
    static words line;
    line = python_command("dtcheck.oracle");
    /* Only this program reads a file of formats. The oracle inherits them. */
    while (*++argv) {
        if (starts_with(*argv, "--formats=")) {
            use_formats(strchr(*argv, '=') + 1);
        } else if (strcmp(*argv, "--formats") != 0) {
            words_add(&line, *argv);
        } else if (argv[1] && !starts_with(argv[1], "--")) {
            use_formats(*++argv);
        } else {
            fatal("--formats needs a value: --formats F");
        }
    }
    become(&line);
}

/* Gives the status as waitpid does. */
static int run_to_end(const words *line) {
    interpreter = fork();
    if (interpreter < 0) {
        fatal("cannot start %s: %s", line->items[0], strerror(errno));
    }
    if (interpreter == 0) {
#ifdef __linux__
        prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
        become(line);
    }
    static const int forwarded[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++) {
        sigaction(forwarded[i], &(struct sigaction){.sa_handler = forward_signal}, NULL);
    }
    int status = 0;
    while (waitpid(interpreter, &status, 0) < 0) {
        if (errno != EINTR) {
            fatal("cannot wait for %s: %s", line->items[0], strerror(errno));
        }
    }
    return status;
}

void run_reports(char **argv) {
    signal(SIGCHLD, SIG_DFL); /* a caller that ignores it would leave no status to wait for */
    static words line;        /* static, so that a fatal error leaks nothing */
    line = command_line("dtcheck.reports.supervised", argv);
    int status = run_to_end(&line);
    if (WIFSIGNALED(status)) {
        fatal("%s did not finish: %s was ended by signal %d (%s)", *argv, line.items[0],
              WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    int code = WEXITSTATUS(status);
    if (code >= STATUS_OFFSET && code <= STATUS_OFFSET + EXIT_COULD_NOT_RUN) {
        exit(code - STATUS_OFFSET);
    }
    if (code == EXIT_COULD_NOT_RUN) {
        exit(code); /* `become` or the interpreter has said why */
    }
    fatal("%s did not finish: %s exited with status %d; check its memory limit, or set "
          "DTCHECK_OWN_PYTHON to an interpreter that works",
          *argv, line.items[0], code);
}
