#include "output_file.h"

#include "fatal.h"
#include "words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void cannot_write(const char *path, int cause) {
    bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    fatal("cannot write %s: %s%s", path, strerror(cause),
          full ? "; make room, or write elsewhere" : "");
}

/* The open stream that the path stands for, or NULL. /dev/stdout may lead to a log that a rename
 * would throw away. */
static FILE *standard_stream(const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        return stdout;
    }
    return strcmp(path, "/dev/stderr") == 0 ? stderr : NULL;
}

/* The file that a rename should replace; NULL for a pipe or device, which is written in place. */
static char *replaceable(const char *path) {
    struct stat status;
    if (standard_stream(path)) {
        return NULL;
    }
    if (stat(path, &status) != 0) {
        return copy_text(path);
    }
    if (S_ISDIR(status.st_mode)) {
        cannot_write(path, EISDIR);
    }
    return S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
}

static char *temporary_beside(const char *target) {
    return format("%s.%ld.tmp", target, (long)getpid());
}

void output_check(const char *path) {
    char *target = path ? replaceable(path) : NULL;
    if (target) {
        char *temporary = temporary_beside(target);
        FILE *stream = fopen(temporary, "w");
        if (!stream) {
            cannot_write(path, errno);
        }
        fclose(stream);
        unlink(temporary);
        free(temporary);
        free(target);
    }
}

void output_begin(output *file, const char *path) {
    *file = (output){.path = path};
    file->stream = open_memstream(&file->bytes, &file->size);
    if (!file->stream) {
        cannot_write(path, errno);
    }
}

static bool write_to(const char *path, const output *file) {
    FILE *stream = fopen(path, "w");
    if (!stream) {
        return false;
    }
    bool written = fwrite(file->bytes, 1, file->size, stream) == file->size;
    return fclose(stream) == 0 && written;
}

void output_finish(output *file) {
    if (fclose(file->stream) != 0) {
        cannot_write(file->path, errno);
    }
    char *target = replaceable(file->path);
    if (target) {
        char *temporary = temporary_beside(target);
        if (!write_to(temporary, file) || rename(temporary, target) != 0) {
            int cause = errno;
            unlink(temporary);
            cannot_write(file->path, cause);
        }
        free(temporary);
        free(target);
    } else if (standard_stream(file->path)) {
        fwrite(file->bytes, 1, file->size, standard_stream(file->path));
        flush_standard_output();
    } else if (!write_to(file->path, file)) {
        cannot_write(file->path, errno);
    }
    free(file->bytes);
}

void flush_standard_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cannot_write("standard output", errno);
    }
}
