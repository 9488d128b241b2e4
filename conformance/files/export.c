#include "export.h"

#include "crc32.h"
#include "described_formats.h"
#include "fatal.h"
#include "pack_agreement.h"
#include "pack_calls.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXPORT_VERSION = 1, ARRAY_FILE_MAX_BYTES = 256 << 20 };

char *read_array_file(const char *path, size_t *size, dt_error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        dt_fail(error, DT_ERROR_VALUE, "%s is not a regular file; replace it with one", path);
        return NULL;
    }
    if (exists && status.st_size > ARRAY_FILE_MAX_BYTES) {
        dt_fail(error, DT_ERROR_VALUE, "%s is past the limit of %d MiB; write just the output",
                path, ARRAY_FILE_MAX_BYTES >> 20);
        return NULL;
    }
    FILE *stream = exists ? fopen(path, "rb") : NULL;
    char *bytes = stream ? allocate((size_t)status.st_size + 1, 1) : NULL;
    *size = stream ? fread(bytes, 1, (size_t)status.st_size, stream) : 0;
    if (!stream || ferror(stream)) {
        dt_fail(error, DT_ERROR_VALUE, "cannot read %s: %s", path, strerror(errno));
        free(bytes);
        bytes = NULL;
    }
    if (stream) {
        fclose(stream);
    }
    return bytes;
}

dt_status npy_load(npy_array *read, const char *path, dt_error *error) {
    *read = (npy_array){0};
    size_t size;
    char *bytes = read_array_file(path, &size, error);
    dt_status status = bytes ? npy_parse(read, path, bytes, size, error) : DT_ERROR_VALUE;
    free(bytes);
    return status;
}

dt_status hex_load(hex_elements *read, const char *path, dt_dtype dtype, int64_t count,
                   dt_error *error) {
    *read = (hex_elements){0};
    size_t size;
    char *text = read_array_file(path, &size, error);
    dt_status status =
        text ? hex_parse(read, path, text, size, dtype, count, error) : DT_ERROR_VALUE;
    free(text);
    return status;
}

static bool has_index(const char *folder) {
    char *path = format("%s/index.json", folder);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* The nearest folder above that has an index, or NULL. */
static char *find_export_above(const char *folder, char **inner) {
    enum { DEEPEST_CASE = 6 };
    char *whole = realpath(folder, NULL), *above = copy_text(whole), *slash;
    for (int depth = 0; above && depth < DEEPEST_CASE && (slash = strrchr(above, '/')); depth++) {
        *slash = '\0';
        if (has_index(above)) {
            *inner = copy_text(whole + strlen(above) + 1);
            free(whole);
            return above;
        }
    }
    free(whole);
    free(above);
    return NULL;
}

dt_status export_open(pack *opened, const char *folder, char **inner, dt_error *error) {
    *opened = (pack){.manifest_file.descriptor = -1,
                     .calls = {.descriptor = -1, .of_export = true},
                     .arrays = {.descriptor = -1, .of_export = true}};
    *inner = NULL;
    struct stat status;
    bool exists = stat(folder, &status) == 0;
    if (!exists || !S_ISDIR(status.st_mode)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s: %s; name the folder that `dtcheck oracle export --to` wrote", folder,
                       strerror(exists ? ENOTDIR : errno));
    }
    opened->folder = has_index(folder) ? copy_text(folder) : find_export_above(folder, inner);
    if (!opened->folder) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s has no index.json, so it is no export; name the folder that `dtcheck "
                       "oracle export --to` wrote",
                       folder);
    }
    for (size_t end = strlen(opened->folder); end > 1 && opened->folder[end - 1] == '/';) {
        opened->folder[--end] = '\0';
    }
    opened->calls.path = format("%s/index.json", opened->folder);
    opened->arrays.path = copy_text(opened->folder);
    dt_status loaded =
        document_load(&opened->manifest, opened->calls.path, WRITTEN_FILE_MAX_BYTES, error);
    if (loaded == DT_OK) {
        loaded = check_format(&opened->manifest, "dtcheck-export", EXPORT_VERSION, true, error);
    }
    opened->cases = node_get(opened->manifest.root, "cases");
    opened->oracle_version = node_text(opened->manifest.root, "oracle");
    if (loaded == DT_OK && (!ids_are_plain(opened->cases) || !opened->oracle_version)) {
        return pack_damaged(&opened->calls, "it has no list of cases", error);
    }
    return loaded == DT_OK ? formats_adopt(node_get(opened->manifest.root, "formats"), error)
                           : loaded;
}

bool export_has_checksums(const pack *opened) {
    return node_get(opened->manifest.root, "crc32");
}

pack export_case(const pack *opened, const char *id) {
    pack of_case = *opened;
    of_case.case_checksums = node_get(node_get(opened->manifest.root, "crc32"), id);
    return of_case;
}

/* Returns what is wrong with the file, or NULL. */
static const char *read_elements(const char *path, dt_dtype dtype, int64_t count, void **array,
                                 dt_error *error) {
    if (ends_with(path, ".hex")) {
        hex_elements read;
        dt_status status = hex_load(&read, path, dtype, count, error);
        bool has_unwritten = read.unwritten;
        free(read.unwritten);
        *array = read.data;
        return status != DT_OK ? error->message : has_unwritten ? "it has unwritten words" : NULL;
    }
    npy_array read;
    dt_status status = npy_load(&read, path, error);
    *array = read.data;
    return status != DT_OK ? error->message
           : read.count != count || read.size != dt_size(dtype)
               ? "its dtype or size is not that in index.json"
               : NULL;
}

static bool has_checksum(const pack *of_case, const char *name, const void *array, size_t size) {
    const char *stored = node_text(of_case->case_checksums, name);
    char found[sizeof "0123abcd"];
    snprintf(found, sizeof found, "%08" PRIx32, crc32_update(0, array, size));
    return stored ? strcmp(stored, found) == 0 : !export_has_checksums(of_case);
}

dt_status export_read_array(const pack *of_case, const node *at, dt_dtype dtype, int64_t count,
                            void **array, dt_error *error) {
    *array = NULL;
    const char *slash = at ? strrchr(at->text, '/') : NULL;
    if (!slash || strstr(at->text, "..")) {
        return pack_damaged(&of_case->calls, "an array has no path inside the export", error);
    }
    pack_file file = {.path = format("%s/%s", of_case->folder, at->text), .of_export = true};
    dt_error cause;
    const char *problem = read_elements(file.path, dtype, count, array, &cause);
    if (!problem && !has_checksum(of_case, slash + 1, *array, (size_t)(count * dt_size(dtype)))) {
        problem = "its elements have changed since they were exported";
    }
    dt_status status = DT_OK;
    if (problem == cause.message) {
        cause.message[strcspn(cause.message, ";")] = '\0'; /* whose advice is for an actual file */
        status = pack_damaged(&of_case->arrays, problem, error);
    } else if (problem) {
        status = pack_damaged(&file, problem, error);
    }
    if (problem) {
        free(*array);
        *array = NULL;
    }
    free(file.path);
    return status;
}

/* The name of each file starts with the number of its call. */
static bool lacks_a_call(const pack *opened, const char *id, size_t calls) {
    const node *checksums = export_case(opened, id).case_checksums;
    for (size_t i = 0; i < node_count(checksums, NODE_MAP); i += 2) {
        if (strtoull(checksums->items[i]->text, NULL, 10) >= calls) {
            return true;
        }
    }
    return calls == 0;
}

dt_status export_verify(const pack *opened, const char *id, dt_error *error) {
    call_list list = {0};
    dt_status status = export_has_checksums(opened)
                           ? load_calls(&list, opened, id, error)
                           : compare_case_with_reference(opened, id, error);
    call_list_free(&list);
    if (status == DT_OK &&
        lacks_a_call(opened, id, node_count(node_get(opened->cases, id), NODE_LIST))) {
        char *cause = format("%s lacks a call", id);
        status = pack_damaged(&opened->calls, cause, error);
        free(cause);
    }
    return status;
}
