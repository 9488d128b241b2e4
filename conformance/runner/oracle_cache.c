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

#define NO_PACK "the oracle made no pack; run `dtcheck oracle`, or pass --oracle DIR"

typedef struct provider {
    pid_t pid;
    FILE *answers; /* on a socket, which also takes the ids */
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
        become(&command);
    }
    FILE *answers = pid > 0 ? fdopen(ends[0], "r") : NULL;
    if (!answers) {
        fatal("cannot start the oracle: %s", strerror(errno));
    }
    close(ends[1]);
    words_free(&command);
    return (provider){pid, answers};
}

static void stop_provider(provider *oracle) {
    fclose(oracle->answers);
    int status = 0;
    waitpid(oracle->pid, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_COULD_NOT_RUN) {
        exit(EXIT_COULD_NOT_RUN); /* it has said why */
    }
    if (status != 0) {
        fatal(NO_PACK);
    }
}

/* Opens the folder that the provider prints next. */
static dt_status open_answer(provider *oracle, pack *source, dt_error *error) {
    static char *folder; /* static, so that a fatal error leaks nothing */
    static size_t room;
    ssize_t length = getline(&folder, &room, oracle->answers);
    if (length < 2) {
        stop_provider(oracle);
        fatal(NO_PACK);
    }
    folder[length - 1] = '\0';
    return pack_open(source, folder, error);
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
    dt_status status = open_answer(&oracle, source, error);
    if (status == DT_OK &&
        select_cases(source, request->selectors, request->full, ids, error) != DT_OK) {
        stop_provider(&oracle);
        fatal("%s", error->message);
    }
    if (status == DT_OK && !request->ids_only) {
        send_ids(&oracle, ids);
        pack_close(source);
        status = open_answer(&oracle, source, error);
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
