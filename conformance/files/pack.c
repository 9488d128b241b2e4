#include "pack.h"

#include "fatal.h"
#include "selector.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PACK_VERSION = 1 };

static const pack closed_pack = {
    .manifest_file.descriptor = -1, .calls.descriptor = -1, .arrays.descriptor = -1};

#define WAY_OUT "copy the pack again, or delete its folder and run `dtcheck oracle`"

dt_status pack_damaged(const pack_file *file, const char *cause, dt_error *error) {
    return dt_fail(error, DT_ERROR_VALUE, "%s is damaged: %s; %s", file->path, cause,
                   file->of_export ? "make the export again with `dtcheck oracle export`"
                                   : WAY_OUT);
}

/* The pack is not to blame for these, and making it again would not help. */
static void require_resources(const char *path) {
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) {
        fatal("cannot open %s: %s; raise the limits (ulimit -a)", path, strerror(errno));
    }
}

static dt_status open_file(pack_file *file, const char *folder, const char *name, dt_error *error) {
    file->path = format("%s/%s", folder, name);
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        require_resources(file->path);
        return pack_damaged(file, strerror(errno), error);
    }
    file->size = status.st_size;
    file->changed_at = status.st_ctime;
    file->opened_at = time(NULL);
    return DT_OK;
}

static dt_status open_data(pack_file *file, const char *folder, const char *name, const node *size,
                           dt_error *error) {
    dt_status status = open_file(file, folder, name, error);
    if (status == DT_OK && file->size != node_number(size, -1)) {
        char cause[96];
        snprintf(cause, sizeof cause, "it has %" PRId64 " bytes, and the manifest says %" PRId64,
                 file->size, node_number(size, -1));
        return pack_damaged(file, cause, error);
    }
    return status;
}

/* An id is written into TAP, commands and the workers' one-line requests. */
bool ids_are_plain(const node *cases) {
    for (size_t i = 0; i < node_count(cases, NODE_MAP); i += 2) {
        const char *id = cases->items[i]->text;
        if (!strchr(id, '/') || strlen(id) > SELECTOR_MAX_LENGTH ||
            id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789_/")]) {
            return false;
        }
    }
    return node_count(cases, NODE_MAP) > 0;
}

static dt_status read_manifest(pack *opened, const char *folder, dt_error *error) {
    opened->folder = copy_text(folder);
    char *path = format("%s/manifest.json", folder);
    dt_error cause;
    errno = 0;
    dt_status status = document_load(&opened->manifest, path, WRITTEN_FILE_MAX_BYTES, &cause);
    if (status != DT_OK) {
        require_resources(opened->folder);
    }
    free(path);
    if (status != DT_OK) {
        return dt_fail(error, status, "%s; " WAY_OUT, cause.message);
    }
    return open_file(&opened->manifest_file, folder, "manifest.json", error);
}

static dt_status read_cases(pack *opened, const char *format_name, dt_error *error) {
    dt_status status = check_format(&opened->manifest, format_name, PACK_VERSION, true, error);
    if (status != DT_OK) {
        return status;
    }
    const node *root = opened->manifest.root;
    opened->cases = node_get(root, "cases");
    opened->oracle_version = node_text(root, "oracle");
    if (!ids_are_plain(opened->cases) || !opened->oracle_version) {
        return fail_at(root, error, "the list of cases is damaged; " WAY_OUT);
    }
    return DT_OK;
}

/* What follows read_manifest for a pack of three files. */
static dt_status open_files(pack *opened, dt_error *error) {
    const node *root = opened->manifest.root;
    dt_status status = read_cases(opened, "dtcheck-pack", error);
    if (status == DT_OK) {
        status = open_data(&opened->calls, opened->folder, "calls.jsonl",
                           node_get(root, "calls_bytes"), error);
    }
    if (status == DT_OK) {
        status = open_data(&opened->arrays, opened->folder, "arrays.bin",
                           node_get(root, "arrays_bytes"), error);
    }
    return status;
}

dt_status pack_open(pack *opened, const char *folder, dt_error *error) {
    *opened = closed_pack;
    dt_status status = read_manifest(opened, folder, error);
    if (status != DT_OK) {
        return status;
    }
    const char *format_name = node_text(opened->manifest.root, "format");
    if (!format_name || strcmp(format_name, "dtcheck-parts") != 0) {
        return open_files(opened, error);
    }
    opened->part = allocate(1, sizeof *opened->part);
    *opened->part = closed_pack;
    opened->calls.path = copy_text(folder);
    opened->arrays.path = copy_text(folder);
    return read_cases(opened, "dtcheck-parts", error);
}

static void close_file(pack_file *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    free(file->path);
}

static void close_files(pack *opened) {
    free(opened->folder);
    document_free(&opened->manifest);
    close_file(&opened->manifest_file);
    close_file(&opened->calls);
    close_file(&opened->arrays);
    *opened = closed_pack;
}

void pack_close(pack *opened) {
    if (opened->part) {
        close_files(opened->part);
        free(opened->part);
    }
    close_files(opened);
}

/* "cast/f32/bf16/layout" is in cast.f32.bf16. */
static char *folder_of_part(const pack *parts, const char *id) {
    char *folder = format("%s/%.*s", parts->folder, (int)(strrchr(id, '/') - id), id);
    for (char *slash = folder + strlen(parts->folder) + 1; (slash = strchr(slash, '/'));) {
        *slash = '.';
    }
    return folder;
}

bool pack_part_has(const pack *parts, const char *id) {
    return parts->part->arrays.descriptor >= 0 && node_get(parts->part->cases, id);
}

dt_status pack_open_part(const pack *parts, const char *id, dt_error *error) {
    pack *part = parts->part;
    close_files(part);
    char *folder = folder_of_part(parts, id);
    dt_status status = read_manifest(part, folder, error);
    free(folder);
    status = status == DT_OK ? open_files(part, error) : status;
    if (status == DT_OK && strcmp(part->oracle_version, parts->oracle_version) != 0) {
        return pack_damaged(&part->manifest_file, "another version of the oracle made it", error);
    }
    return status;
}

static dt_status read_range(const pack_file *file, int64_t offset, int64_t count, int64_t size,
                            void **bytes, dt_error *error) {
    *bytes = NULL;
    if (offset < 0 || count < 0 || offset > file->size || count > (file->size - offset) / size) {
        return pack_damaged(file, "a case points outside it", error);
    }
    *bytes = reallocate(NULL, (size_t)count, (size_t)size);
    if (pread(file->descriptor, *bytes, (size_t)(count * size), offset) != count * size) {
        free(*bytes);
        *bytes = NULL;
        return pack_damaged(file, "it ends early", error);
    }
    return DT_OK;
}

dt_status pack_read_case(const pack *opened, const char *id, document *line, dt_error *error) {
    *line = (document){0};
    if (opened->part) {
        dt_status status = pack_part_has(opened, id) ? DT_OK : pack_open_part(opened, id, error);
        if (status != DT_OK) {
            return status;
        }
        opened = opened->part;
    }
    const node *place = node_get(opened->cases, id);
    if (node_count(place, NODE_LIST) != 2) {
        return dt_fail(error, DT_ERROR_VALUE, "%s lacks the case %s; " WAY_OUT,
                       opened->manifest.name, id);
    }
    int64_t length = node_number(place->items[1], -1);
    if (length > WRITTEN_FILE_MAX_BYTES) {
        return pack_damaged(&opened->calls, "a line is past the limit of its length", error);
    }
    void *bytes;
    dt_status status =
        read_range(&opened->calls, node_number(place->items[0], -1), length, 1, &bytes, error);
    if (status != DT_OK) {
        return status;
    }
    status = document_parse(line, opened->calls.path, bytes, (size_t)length, NULL);
    free(bytes);
    const char *found = node_text(line->root, "id");
    if (status != DT_OK || !found || strcmp(found, id) != 0) {
        return pack_damaged(&opened->calls, "a case is not where the manifest says", error);
    }
    return DT_OK;
}

dt_status pack_read_array(const pack *opened, const node *at, int64_t count, int64_t size,
                          void **array, dt_error *error) {
    const pack_file *arrays = opened->part ? &opened->part->arrays : &opened->arrays;
    return read_range(arrays, node_number(at, -1), count, size, array, error);
}
