#include "pack_checksums.h"

#include "crc32.h"
#include "fatal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 128 << 10,
    COARSEST_FILE_TIME = 2, /* seconds; two changes this close can leave the same time */
    SHORT_RUN = 2,          /* seconds; a longer run can spare the time to read the pack twice */
};

#define CALLS_START "{\"checksummed\""
#define MANIFEST_END(crc) ",\"manifest_crc32\":\"" crc "\"}\n"

static bool has_text_at(const pack_file *file, int64_t offset, const char *text) {
    char found[sizeof MANIFEST_END("00000000")] = "";
    return pread(file->descriptor, found, strlen(text), offset) >= 0 && strcmp(found, text) == 0;
}

/* Any one sign is enough, and they lie in two files, so that damage cannot turn the checks off. */
bool pack_has_checksums(const pack *opened) {
    const node *root = opened->manifest.root;
    return node_get(root, "manifest_crc32") || node_get(root, "calls_crc32") ||
           node_get(root, "arrays_crc32") || has_text_at(&opened->calls, 0, CALLS_START);
}

/* Of the file's first `size` bytes. */
static dt_status compute_crc(const pack_file *file, int64_t size, uint32_t *crc, dt_error *error) {
    void *buffer = reallocate(NULL, BUFFER_BYTES, 1);
    dt_status status = DT_OK;
    *crc = 0;
    for (int64_t done = 0; done < size && status == DT_OK;) {
        int64_t wanted = size - done < BUFFER_BYTES ? size - done : BUFFER_BYTES;
        ssize_t got = pread(file->descriptor, buffer, (size_t)wanted, done);
        if (got > 0) {
            *crc = crc32_update(*crc, buffer, (size_t)got);
            done += got;
        } else {
            status = pack_damaged(file, got < 0 ? strerror(errno) : "it ends early", error);
        }
    }
    free(buffer);
    return status;
}

static dt_status verify_manifest(const pack_file *file, dt_error *error) {
    char end[] = MANIFEST_END("00000000");
    int64_t covered = file->size - (int64_t)strlen(end);
    uint32_t crc;
    dt_status status = compute_crc(file, covered, &crc, error);
    snprintf(end, sizeof end, MANIFEST_END("%08" PRIx32), crc);
    if (status == DT_OK && !has_text_at(file, covered, end)) {
        return pack_damaged(file, "its checksum is wrong or missing", error);
    }
    return status;
}

static dt_status verify_data(const pack_file *file, const char *expected, dt_error *error) {
    uint32_t crc;
    dt_status status = compute_crc(file, file->size, &crc, error);
    char actual[sizeof "00000000"];
    snprintf(actual, sizeof actual, "%08" PRIx32, crc);
    if (status == DT_OK && (!expected || strcmp(actual, expected) != 0)) {
        return pack_damaged(file, "its checksum is not the one in the manifest", error);
    }
    return status;
}

static dt_status verify_files(const pack *opened, dt_error *error) {
    const node *root = opened->manifest.root;
    dt_status status = verify_manifest(&opened->manifest_file, error);
    if (status == DT_OK) {
        status = verify_data(&opened->calls, node_text(root, "calls_crc32"), error);
    }
    if (status == DT_OK) {
        status = verify_data(&opened->arrays, node_text(root, "arrays_crc32"), error);
    }
    return status;
}

dt_status pack_verify(const pack *opened, const words *ids, dt_error *error) {
    if (!opened->part) {
        return pack_has_checksums(opened) ? verify_files(opened, error) : DT_OK;
    }
    dt_status status = verify_manifest(&opened->manifest_file, error);
    for (size_t i = 0; i < ids->count && status == DT_OK; i++) {
        const char *id = ids->items[i];
        if (i == 0 || !pack_part_has(opened, id)) {
            status = pack_open_part(opened, id, error);
            status = status == DT_OK ? verify_files(opened->part, error) : status;
        }
    }
    return status;
}

static bool is_unchanged(const pack_file *file) {
    struct stat status;
    return time(NULL) - file->opened_at <= SHORT_RUN &&
           file->opened_at - file->changed_at > COARSEST_FILE_TIME &&
           fstat(file->descriptor, &status) == 0 && status.st_ctime == file->changed_at &&
           status.st_size == file->size;
}

dt_status pack_verify_again(const pack *opened, const words *ids, dt_error *error) {
    bool unchanged = !opened->part && is_unchanged(&opened->manifest_file) &&
                     is_unchanged(&opened->calls) && is_unchanged(&opened->arrays);
    return unchanged ? DT_OK : pack_verify(opened, ids, error);
}
