/* oracle/dtcheck/oracle/provide.py is the other side of this exchange, and describes it. */
#include "oracle_cache.h"

#include "catalog.h"
#include "fatal.h"
#include "install_paths.h"
#include "pack_checksums.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define ANSWER "folder: "

typedef struct provider {
    pid_t pid;
    FILE *answers; /* on a socket, which also takes the ids, and has its stderr */
    bool said_why;
    char last_line[300]; /* of what Python or a library printed */
} provider;

static provider start_provider(bool verify) {
    words command = python_command("dtcheck.oracle.provide");
    if (verify) {
        words_add(&command, "--verify");
    }
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        become(&command);
    }
    FILE *answers = pid > 0 ? fdopen(ends[0], "r") : NULL;
    if (!answers) {
        fatal("cannot start the oracle: %s", strerror(errno));
    }
    close(ends[1]);
    words_free(&command);
    return (provider){.pid = pid, .answers = answers};
}

/* The next folder that it prints, in static storage; NULL at its end. The oracle's own messages are
 * passed on, and anything else, such as a traceback, is not. */
static const char *read_answer(provider *oracle) {
    static char *line; /* static, so that a fatal error leaks nothing */
    static size_t room;
    while (getline(&line, &room, oracle->answers) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (starts_with(line, ANSWER)) {
            return line + strlen(ANSWER);
        }
        if (starts_with(line, "dtcheck")) {
            fprintf(stderr, "%s\n", line);
            oracle->said_why = true;
        } else if (*line) {
            snprintf(oracle->last_line, sizeof oracle->last_line, "%s", line);
        }
    }
    return NULL;
}

static _Noreturn void fail_without_pack(const provider *oracle) {
    fatal("the oracle made no pack%s%s%s; run `dtcheck oracle`, or pass --oracle DIR",
          *oracle->last_line ? " (" : "", oracle->last_line, *oracle->last_line ? ")" : "");
}

static void stop_provider(provider *oracle) {
    shutdown(fileno(oracle->answers), SHUT_WR);
    while (read_answer(oracle)) {
    }
    fclose(oracle->answers);
    int status = 0;
    waitpid(oracle->pid, &status, 0);
    if (oracle->said_why && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_COULD_NOT_RUN) {
        exit(EXIT_COULD_NOT_RUN);
    }
    if (status != 0) {
        fail_without_pack(oracle);
    }
}

static const char *require_answer(provider *oracle) {
    const char *folder = read_answer(oracle);
    if (!folder) {
        stop_provider(oracle);
        fail_without_pack(oracle);
    }
    return folder;
}

/* A provider that has ended shows in its missing answer. */
static void send_ids(const provider *oracle, const words *ids) {
    FILE *stream = fdopen(dup(fileno(oracle->answers)), "w");
    if (!stream) {
        fatal("cannot write to the oracle: %s", strerror(errno));
    }
    for (size_t i = 0; i < ids->count; i++) {
        fprintf(stream, "%s\n", ids->items[i]);
    }
    fclose(stream);
    shutdown(fileno(oracle->answers), SHUT_WR);
}

/* Fails only if the cache is damaged. */
static dt_status ask(const case_request *request, bool verify, pack *source, words *ids,
                     dt_error *error) {
    provider oracle = start_provider(verify);
    dt_status status = pack_open(source, require_answer(&oracle), error);
    if (status == DT_OK &&
        select_cases(source, request->selectors, request->full, ids, error) != DT_OK) {
        stop_provider(&oracle);
        fatal("%s", error->message);
    }
    if (status == DT_OK && !request->ids_only) {
        send_ids(&oracle, ids);
        const char *folder = require_answer(&oracle);
        /* A provider that verifies may have replaced the files that are open here. */
        if (verify || strcmp(folder, source->folder) != 0) {
            pack_close(source);
            status = pack_open(source, folder, error);
        }
        status = status == DT_OK ? pack_verify(source, ids, error) : status;
    }
    stop_provider(&oracle);
    return status;
}

void open_cached_cases(const case_request *request, pack *source, words *ids) {
    dt_error error;
    if (ask(request, false, source, ids, &error) != DT_OK) {
        pack_close(source);
        words_free(ids);
        if (ask(request, true, source, ids, &error) != DT_OK) {
            fatal("%s", error.message);
        }
    }
}
