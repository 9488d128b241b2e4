#include "channel.h"

#include "fatal.h"
#include "json.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void send_line(char kind, const char *text) {
    if (dprintf(WORKER_CHANNEL, "%c%s\n", kind, text) < 0) {
        _exit(EXIT_COULD_NOT_RUN);
    }
}

static void send_json(char kind, void (*write_json)(FILE *, const void *), const void *value) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) {
        fatal("out of memory");
    }
    write_json(stream, value);
    fclose(stream);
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
    send_line(MESSAGE_FATAL, message);
    _exit(EXIT_COULD_NOT_RUN);
}

/* The runner sends one id and waits, so a read never holds the start of a second. */
const char *receive_id(void) {
    static char id[512];
    for (size_t length = 0; length < sizeof id;) {
        ssize_t got = read(WORKER_CHANNEL, id + length, sizeof id - length);
        if (got < 0 && errno == EINTR) {
            continue;
        }
        if (got <= 0) {
            break;
        }
        length += (size_t)got;
        if (id[length - 1] == '\n') {
            id[length - 1] = '\0';
            return id;
        }
    }
    return NULL;
}
