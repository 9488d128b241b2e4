#include "known.h"

#include "entries.h"
#include "fatal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A reason is copied into every case that its entry matches. */
enum { MAX_TEXT_BYTES = 10000, MAX_CLASSES = 100 };

static dt_status check_keys_among(const node *map, const char *keys, dt_error *error) {
    words allowed = words_split(keys, ' ');
    dt_status status = check_keys(map, "key", &allowed, error);
    words_free(&allowed);
    return status;
}

static char *without_spaces(const char *text) {
    char *copy = copy_text(text), *end = copy;
    for (; *text; text++) {
        *end = *text;
        end += !isspace((unsigned char)*text);
    }
    *end = '\0';
    return copy;
}

static dt_status read_count(const node *map, const char *key, int64_t *count, dt_error *error) {
    const node *given = node_get(map, key);
    *count = given ? node_number(given, -1) : 0;
    return *count < 0
               ? fail_at(given, error, "%s takes a whole number in plain digits, not \"%.40s\"",
                         key, given->text)
               : DT_OK;
}

static dt_status read_class(fault_class *fault, const node *map, dt_error *error) {
    dt_status status = check_keys_among(map, "cause wrong worst_ulps nans varies", error);
    const char *cause = node_text(map, "cause"), *varies = node_text(map, "varies");
    if (status == DT_OK && (!cause || !*cause || !node_get(map, "wrong"))) {
        return fail_at(map, error, "a class needs a cause and its count, wrong");
    }
    if (status == DT_OK && varies && !same_name(varies, "true") && !same_name(varies, "false")) {
        return fail_at(node_get(map, "varies"), error, "varies is true or false");
    }
    status = status == DT_OK ? read_count(map, "wrong", &fault->wrong, error) : status;
    status = status == DT_OK ? read_count(map, "worst_ulps", &fault->worst_ulps, error) : status;
    status = status == DT_OK ? read_count(map, "nans", &fault->nans, error) : status;
    fault->cause = status == DT_OK ? without_spaces(cause) : NULL;
    fault->varies = varies && same_name(varies, "true");
    return status;
}

static dt_status read_classes(known_entry *entry, const node *list, dt_error *error) {
    size_t count = node_count(list, NODE_LIST);
    if (list && (count == 0 || count > MAX_CLASSES)) {
        return fail_at(list, error, "\"classes\" is a list of 1 to %d classes; start each with -",
                       MAX_CLASSES);
    }
    dt_status status = DT_OK;
    entry->classes = count ? allocate(count, sizeof *entry->classes) : NULL;
    while (list && status == DT_OK && entry->class_count < count) {
        status =
            read_class(&entry->classes[entry->class_count], list->items[entry->class_count], error);
        entry->class_count++;
    }
    return status;
}

static dt_status read_entry(known_entry *entry, const node *map, size_t *selectors,
                            dt_error *error) {
    static const char *const needed[] = {"select", "cause", "reason"};
    dt_status status = check_keys_among(map, "select cause classes reason", error);
    for (size_t i = 0; i < sizeof needed / sizeof *needed && status == DT_OK; i++) {
        const node *value = node_get(map, needed[i]);
        if (!value || (!*value->text && i > 0)) {
            status = fail_at(map, error,
                             "this entry has no %s; `dtcheck run --write-known` writes whole ones",
                             needed[i]);
        } else if (strlen(value->text) > MAX_TEXT_BYTES) {
            status = fail_at(value, error, "this %s is past the limit of %d bytes; shorten it",
                             needed[i], MAX_TEXT_BYTES);
        }
    }
    if (status != DT_OK) {
        return status;
    }
    entry->cause = without_spaces(node_text(map, "cause"));
    entry->reason = copy_text(node_text(map, "reason"));
    status = read_classes(entry, node_get(map, "classes"), error);
    return status != DT_OK ? status : read_selectors(map, &entry->selectors, selectors, error);
}

dt_status known_read(known_list *known, const document *read, dt_error *error) {
    *known = (known_list){0};
    const node *entries = NULL;
    dt_status status = check_format(read, KNOWN_FORMAT, KNOWN_VERSION, false, error);
    if (status == DT_OK && read->root && read->root->kind != NODE_LIST) {
        status = check_keys_among(read->root, "format version known", error);
    }
    if (status == DT_OK) {
        status = find_entries(read, "known", &entries, error);
    }
    known->entries = allocate(node_count(entries, NODE_LIST), sizeof *known->entries);
    for (size_t i = 0, selectors = 0; status == DT_OK && entries && i < entries->count; i++) {
        status = read_entry(&known->entries[known->count++], entries->items[i], &selectors, error);
    }
    return status;
}

dt_status known_load(known_list *known, const char *path, dt_error *error) {
    *known = (known_list){0};
    document read;
    dt_status status = document_load(&read, path, TYPED_FILE_MAX_BYTES, error);
    if (status == DT_OK) {
        status = known_read(known, &read, error);
    }
    document_free(&read);
    return status;
}

void known_free(known_list *known) {
    for (size_t i = 0; i < known->count; i++) {
        words_free(&known->entries[i].selectors);
        free(known->entries[i].cause);
        free(known->entries[i].reason);
        for (size_t j = 0; j < known->entries[i].class_count; j++) {
            class_free(&known->entries[i].classes[j]);
        }
        free(known->entries[i].classes);
    }
    free(known->entries);
    *known = (known_list){0};
}
