#include "described_formats.h"

#include "fatal.h"
#include "json.h"
#include "names.h"

#include <dtcheck/describe.h>
#include <errno.h>
#include <stdlib.h>

#define VARIABLE "DTCHECK_DESCRIBED_FORMATS"
#define EXAMPLE "{name: chip8, exponent_bits: 4, mantissa_bits: 3, bias: 11, specials: fnuz}"

static const struct {
    const char *name;
    int value;
} specials[] = {{"ieee", DT_IEEE},
                {"nan_only", DT_NAN_ONLY},
                {"fnuz", DT_FNUZ},
                {"finite", DT_FINITE},
                {"p3109", DT_P3109}};

enum { SPECIALS_COUNT = sizeof specials / sizeof *specials };

const char *specials_name(int value) {
    int row = 0;
    while (row < SPECIALS_COUNT - 1 && specials[row].value != value) {
        row++;
    }
    return specials[row].name;
}

static dt_dtype first_described(void) {
    return dt_next_dtype(DT_DTYPE_END - 1);
}

/* The caller frees it. */
static char *formats_as_json(void) {
    char *text = NULL;
    for (dt_dtype dtype = first_described(); dtype; dtype = dt_next_dtype(dtype)) {
        const dt_description *each = dt_description_of(dtype);
        append(&text,
               "%s{\"name\":\"%s\",\"exponent_bits\":%d,\"mantissa_bits\":%d,\"bias\":%d,"
               "\"specials\":\"%s\",\"signed\":%s,\"zero\":%s}",
               text ? "," : "[", each->name, each->exponent_bits, each->mantissa_bits, each->bias,
               specials_name(each->specials), each->has_sign ? "true" : "false",
               each->has_zero ? "true" : "false");
    }
    append(&text, text ? "]" : "[]");
    return text;
}

void write_formats_field(FILE *stream) {
    if (first_described()) {
        char *list = formats_as_json();
        json_key(stream, "formats");
        fputs(list, stream);
        free(list);
    }
}

static dt_status fail_unknown_at(const node *typed, const char *what, const words *names,
                                 dt_error *error) {
    dt_error unknown;
    fail_unknown(&unknown, what, typed->text, names, NULL);
    return fail_at(typed, error, "%s", unknown.message);
}

/* `known` has the keys, between spaces. */
static dt_status check_keys(const node *map, const char *known, dt_error *error) {
    words names = words_split(known, ' ');
    dt_status status = DT_OK;
    for (size_t i = 0; i < map->count && status == DT_OK; i += 2) {
        const node *key = map->items[i];
        bool is_known = false;
        for (size_t k = 0; k < names.count; k++) {
            is_known = is_known || same_name(key->text, names.items[k]);
        }
        if (!is_known) {
            status = fail_unknown_at(key, "key", &names, error);
        }
        for (size_t earlier = 0; earlier < i && status == DT_OK; earlier += 2) {
            if (same_name(map->items[earlier]->text, key->text)) {
                status = fail_at(key, error, "%s is given twice; remove one", key->text);
            }
        }
    }
    words_free(&names);
    return status;
}

/* These two leave the value as it is if the key is absent. */
static dt_status read_whole(const node *map, const char *key, int32_t *value, dt_error *error) {
    const node *given = node_get(map, key);
    if (!given) {
        return DT_OK;
    }
    char *end;
    errno = 0;
    long long number = strtoll(given->text, &end, 10);
    if (end == given->text || *end) {
        return fail_at(given, error, "%s is a whole number, not \"%.40s\"", key, given->text);
    }
    if (errno || number < INT32_MIN || number > INT32_MAX) {
        return fail_at(given, error, "%s is past any limit at %.40s", key, given->text);
    }
    *value = (int32_t)number;
    return DT_OK;
}

static dt_status read_truth(const node *map, const char *key, int32_t *value, dt_error *error) {
    const node *given = node_get(map, key);
    if (!given) {
        return DT_OK;
    }
    *value = same_name(given->text, "true") || same_name(given->text, "yes");
    return *value || same_name(given->text, "false") || same_name(given->text, "no")
               ? DT_OK
               : fail_at(given, error, "%s is true or false, not \"%.40s\"", key, given->text);
}

static dt_status read_specials(const node *given, int32_t *value, dt_error *error) {
    for (int i = 0; i < SPECIALS_COUNT; i++) {
        if (same_name(given->text, specials[i].name)) {
            *value = specials[i].value;
            return DT_OK;
        }
    }
    words names = {0};
    for (int i = 0; i < SPECIALS_COUNT; i++) {
        words_add(&names, specials[i].name);
    }
    dt_status status = fail_unknown_at(given, "specials", &names, error);
    words_free(&names);
    return status;
}

static dt_status read_name(const node *given, dt_description *read, dt_error *error) {
    if (strlen(given->text) >= sizeof read->name) {
        return fail_at(given, error, "the name is past the limit of %zu characters; shorten it",
                       sizeof read->name - 1);
    }
    for (size_t i = 0; given->text[i]; i++) {
        read->name[i] = lower_case(given->text[i]);
    }
    words taken = words_split("values layout sweep huge scalar none", ' ');
    bool is_taken = words_have(&taken, read->name);
    words_free(&taken);
    return is_taken ? fail_at(given, error, "\"%s\" has a meaning in case ids; choose another name",
                              read->name)
                    : DT_OK;
}

static dt_status check_entry(const node *entry, dt_error *error) {
    static const char *const required[] = {"name", "exponent_bits", "mantissa_bits"};
    if (entry->kind != NODE_MAP) {
        return fail_at(entry, error, "a format is a map, such as " EXAMPLE);
    }
    dt_status status =
        check_keys(entry, "name exponent_bits mantissa_bits bias specials signed zero", error);
    for (size_t i = 0; i < sizeof required / sizeof *required && status == DT_OK; i++) {
        if (!node_get(entry, required[i])) {
            status =
                fail_at(entry, error, "this format lacks %s; a whole one is " EXAMPLE, required[i]);
        }
    }
    return status;
}

static dt_status read_description(const node *entry, dt_description *read, dt_error *error) {
    *read = (dt_description){.specials = DT_IEEE, .has_sign = true};
    const node *named_specials = node_get(entry, "specials");
    dt_status status = check_entry(entry, error);
    status = status ? status : read_name(node_get(entry, "name"), read, error);
    status = status ? status : read_whole(entry, "exponent_bits", &read->exponent_bits, error);
    status = status ? status : read_whole(entry, "mantissa_bits", &read->mantissa_bits, error);
    status = status ? status : read_truth(entry, "signed", &read->has_sign, error);
    if (status == DT_OK && named_specials) {
        status = read_specials(named_specials, &read->specials, error);
    }
    if (read->exponent_bits >= 1 && read->exponent_bits <= 31) {
        read->bias = (1 << (read->exponent_bits - 1)) - 1;
    }
    read->has_zero = read->mantissa_bits != 0 || read->has_sign || read->specials != DT_NAN_ONLY;
    status = status ? status : read_whole(entry, "bias", &read->bias, error);
    return status ? status : read_truth(entry, "zero", &read->has_zero, error);
}

static dt_status describe_entry(const node *list, size_t index, dt_error *error) {
    const node *entry = list->items[index];
    dt_description read;
    dt_status status = read_description(entry, &read, error);
    for (size_t earlier = 0; earlier < index && status == DT_OK; earlier++) {
        if (same_name(node_text(list->items[earlier], "name"), read.name)) {
            status = fail_at(entry, error, "%s is already described at line %d; rename one",
                             read.name, list->items[earlier]->line);
        }
    }
    dt_dtype dtype;
    dt_error cause;
    if (status == DT_OK && dt_describe(&read, &dtype, &cause) != DT_OK) {
        status = fail_at(entry, error, "%s", cause.message);
    }
    return status;
}

dt_status formats_adopt(const node *list, dt_error *error) {
    if (list && list->kind != NODE_LIST) {
        return fail_at(list, error, "formats is a list; start each with a dash, as in - " EXAMPLE);
    }
    dt_status status = DT_OK;
    for (size_t i = 0; list && i < list->count && status == DT_OK; i++) {
        status = describe_entry(list, i, error);
    }
    if (first_described()) {
        char *text = formats_as_json();
        setenv(VARIABLE, text, 1);
        free(text);
    }
    return status;
}

dt_status formats_read(const document *read, dt_error *error) {
    const node *root = read->root, *list = node_get(root, "formats");
    dt_status status = check_format(read, "dtcheck-formats", 1, false, error);
    if (status == DT_OK && root && root->kind == NODE_MAP) {
        status = check_keys(root, "format version formats", error);
    }
    if (status == DT_OK && (!list || (!list->count && !*list->text))) {
        const node start = {.line = 1, .source = read->name};
        return fail_at(list   ? list
                       : root ? root
                              : &start,
                       error, "no format is described; write formats: [" EXAMPLE "]");
    }
    return status == DT_OK ? formats_adopt(list, error) : status;
}

dt_status formats_load(const char *path, dt_error *error) {
    document read;
    dt_status status = document_load(&read, path, TYPED_FILE_MAX_BYTES, error);
    status = status == DT_OK ? formats_read(&read, error) : status;
    document_free(&read);
    return status;
}

void inherit_formats(void) {
    const char *text = getenv(VARIABLE);
    if (!text) {
        return;
    }
    document read;
    dt_error error;
    dt_status status = document_parse(&read, VARIABLE, text, strlen(text), &error);
    status = status == DT_OK ? formats_adopt(read.root, &error) : status;
    document_free(&read);
    if (status != DT_OK) {
        fatal("%s", error.message);
    }
}
