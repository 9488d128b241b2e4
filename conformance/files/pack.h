/* Reading an oracle pack, or the cache's folder of parts, which reads as one pack. Every failure
 * is DT_ERROR_VALUE, and names the file. pack_checksums.h verifies the contents. */
#ifndef DTCHECK_PACK_H
#define DTCHECK_PACK_H

#include "document.h"
#include "words.h"

typedef struct pack_file {
    char *path;
    int descriptor;
    int64_t size;
    int64_t changed_at, opened_at; /* seconds of the clock; the first is st_ctime when it opened */
    bool of_export;
} pack_file;

typedef struct pack {
    char *folder;
    document manifest;
    const node *cases; /* a map from id to its place, in the order that cases run */
    const char *oracle_version;
    pack_file manifest_file;
    pack_file calls; /* in a folder of parts these two are not open, and have the folder's path */
    pack_file arrays;
    struct pack *part;          /* in a folder of parts, the one last opened; otherwise NULL */
    const node *case_checksums; /* of an export's case; see export_case */
} pack;

/* Close the pack whether or not it opened. */
dt_status pack_open(pack *opened, const char *folder, dt_error *error);
void pack_close(pack *opened);

/* Whether the part last opened has the case. A part may be a link to the whole pack. */
bool pack_part_has(const pack *parts, const char *id);

/* Makes `parts->part` the part that has the case, which shares it with the rest of its stem. */
dt_status pack_open_part(const pack *parts, const char *id, dt_error *error);

/* Parses the line of a case. Free the document whether or not this succeeds. */
dt_status pack_read_case(const pack *opened, const char *id, document *line, dt_error *error);

/* Reads `count` elements of `size` bytes from the offset that `at` holds, which is a node of the
 * case last read. The caller frees them. */
dt_status pack_read_array(const pack *opened, const node *at, int64_t count, int64_t size,
                          void **array, dt_error *error);

/* Whether there are cases, each with an id that is safe to print. */
bool ids_are_plain(const node *cases);

dt_status pack_damaged(const pack_file *file, const char *cause, dt_error *error);

#endif
