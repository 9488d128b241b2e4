#include "channel.h"

#include "fatal.h"
#include "json.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

static worker_state unshared;
worker_state *shared_state = &unshared;

static pid_t worker_pid;

bool is_the_worker(void) {
    return getpid() == worker_pid;
}

void exit_if_forked(void) {
    if (!is_the_worker()) {
        _exit(0);
    }
}

/* In a child's child the number may stand for another file. */
static void close_channel_in_child(void) {
    static bool closed;
    if (!closed) {
        close(WORKER_CHANNEL);
    }
    closed = true;
}

__attribute__((constructor)) static void open_channel(void) {
    worker_pid = getpid();
    if (pread(WORKER_STATE, unshared.mark, sizeof unshared.mark - 1, 0) <= 0 ||
        !starts_with(unshared.mark, MARK_PREFIX)) {
        return;
    }
    void *state = mmap(NULL, sizeof unshared, PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_STATE, 0);
    if (state == MAP_FAILED) {
        send_fatal(OUT_OF_MEMORY);
    }
    shared_state = state;
    close(WORKER_STATE);
    fcntl(WORKER_CHANNEL, F_SETFD, FD_CLOEXEC);
    pthread_atfork(NULL, NULL, close_channel_in_child);
    divert_fatal(send_fatal);
}

static _Noreturn void exit_without_channel(void) {
    shared_state->lost_channel = true;
    _exit(EXIT_COULD_NOT_RUN);
}

/* It starts with a line break, which ends anything that the backend has written. */
static void send_text(char kind, const char *text, size_t length) {
    exit_if_forked();
    char start[sizeof unshared.mark + 2];
    snprintf(start, sizeof start, "\n%s%c", unshared.mark, kind);
    struct iovec parts[] = {{start, strlen(start)}, {(char *)text, length}, {(char *)"\n", 1}};
    for (struct iovec *next = parts, *end = parts + 3; next < end;) {
        ssize_t sent = writev(WORKER_CHANNEL, next, (int)(end - next));
        if (sent < 0 && errno != EINTR) {
            exit_without_channel();
        }
        for (; next < end && sent >= (ssize_t)next->iov_len; next++) {
            sent -= (ssize_t)next->iov_len;
        }
        if (next < end && sent > 0) {
            *next = (struct iovec){(char *)next->iov_base + sent, next->iov_len - (size_t)sent};
        }
    }
}

void send_line(char kind, const char *text) {
    send_text(kind, text, strcspn(text, "\n"));
}

void dt_hosted_warn(const char *text) {
    send_line(MESSAGE_WARNING, text);
}

static void send_json(char kind, void (*write_json)(FILE *, const void *), const void *value) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) {
        fatal(OUT_OF_MEMORY);
    }
    write_json(stream, value);
    if (ferror(stream) || fclose(stream) != 0 || !text) {
        fatal(OUT_OF_MEMORY);
    }
    send_line(kind, text);
    free(text);
}

static void write_backend(FILE *stream, const void *value) {
    const dt_backend *backend = value;
    fputs("{\"name\": ", stream);
    json_string(stream, backend->name);
    json_text_field(stream, "version", backend->version);
    json_text_field(stream, "device", backend->device ? backend->device() : "");
    json_text_field(stream, "evidence", backend->evidence == DT_NATIVE ? "native" : "emulated");
    fputc('}', stream);
}

static void write_outcome(FILE *stream, const void *value) {
    outcome_write(stream, value);
}

void send_ready(const dt_backend *backend) {
    send_json(MESSAGE_READY, write_backend, backend);
}

void send_outcome(const outcome *result) {
    send_json(MESSAGE_OUTCOME, write_outcome, result);
}

void send_progress(int64_t done, int64_t total) {
    char text[16];
    snprintf(text, sizeof text, "%d", (int)(100 * done / total));
    send_line(MESSAGE_PROGRESS, text);
}

void send_fatal(const char *message) {
    send_line(MESSAGE_FATAL, strcmp(message, "out of memory") == 0 ? OUT_OF_MEMORY : message);
    _exit(EXIT_COULD_NOT_RUN);
}

bool receive_request(worker_request *request) {
    exit_if_forked();
    for (size_t length = 0; length < sizeof *request;) {
        ssize_t got = read(WORKER_CHANNEL, (char *)request + length, sizeof *request - length);
        if (got == 0) {
            return false;
        }
        if (got < 0 && errno != EINTR) {
            exit_without_channel();
        }
        length += got > 0 ? (size_t)got : 0;
    }
    return true;
}
