#include "document.h"

#include "fatal.h"
#include "words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* No real file has this many, and a node takes far more memory than its text. */
enum { MAX_NODES = 4 << 20 };

/* Positions count the characters that the text would have with its aliases written out. */
typedef struct anchor {
    char *name;
    const node *named;
    size_t start;
    size_t end; /* 0 until its list or map closes */
} anchor;

typedef struct builder {
    document *read;
    node *open[DOCUMENT_MAX_DEPTH];
    anchor *open_anchors[DOCUMENT_MAX_DEPTH];
    int depth;
    anchor anchors[DOCUMENT_MAX_ALIASES];
    int anchor_count;
    int aliases;
    size_t repeated; /* the characters that the aliases so far stand for */
} builder;

dt_status fail_at(const node *place, dt_error *error, const char *format, ...) {
    dt_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    join_lines(cause.message);
    return dt_fail(error, DT_ERROR_VALUE, "%s:%d: %s", place->source, place->line, cause.message);
}

static node *new_node(builder *tree, const node *place, node_kind kind, const yaml_char_t *text) {
    node *made = allocate(1, sizeof *made);
    *made = *place;
    made->kind = kind;
    made->text = copy_text(text ? (const char *)text : "");
    document *read = tree->read;
    read->nodes = grow(read->nodes, read->count, sizeof(node *));
    read->nodes[read->count++] = made;
    return made;
}

static dt_status attach(builder *tree, const node *child, dt_error *error) {
    if (tree->depth == 0) {
        if (tree->read->root) {
            return fail_at(child, error, "a second document starts here; join it to the first");
        }
        tree->read->root = child;
        return DT_OK;
    }
    node *parent = tree->open[tree->depth - 1];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): libyaml's events nest */
    parent->items = grow(parent->items, parent->count, sizeof(node *));
    parent->items[parent->count++] = child;
    return DT_OK;
}

/* `name` is that of the node's anchor, or NULL. */
static dt_status add_node(builder *tree, node *made, const yaml_char_t *name,
                          const yaml_event_t *event, dt_error *error) {
    bool opens = made->kind != NODE_TEXT;
    if (opens && tree->depth == DOCUMENT_MAX_DEPTH) {
        return fail_at(made, error, "nested past the limit of %d levels", DOCUMENT_MAX_DEPTH);
    }
    if (name && tree->anchor_count == DOCUMENT_MAX_ALIASES) {
        return fail_at(made, error, "past the limit of %d anchors", DOCUMENT_MAX_ALIASES);
    }
    anchor *added = name ? &tree->anchors[tree->anchor_count++] : NULL;
    if (added) {
        *added =
            (anchor){copy_text((const char *)name), made, event->start_mark.index + tree->repeated,
                     opens ? 0 : event->end_mark.index + tree->repeated};
    }
    dt_status status = attach(tree, made, error);
    if (opens) {
        tree->open_anchors[tree->depth] = added;
        tree->open[tree->depth++] = made;
    }
    return status;
}

static void close_node(builder *tree, const yaml_event_t *event) {
    anchor *closed = tree->open_anchors[--tree->depth];
    if (closed) {
        closed->end = event->end_mark.index + tree->repeated;
    }
}

/* An alias shares its node, but readers copy what they find, so its whole size counts. */
static dt_status attach_alias(builder *tree, const node *place, const char *name, dt_error *error) {
    if (++tree->aliases > DOCUMENT_MAX_ALIASES) {
        return fail_at(place, error, "past the limit of %d aliases", DOCUMENT_MAX_ALIASES);
    }
    for (int i = tree->anchor_count; i-- > 0;) {
        const anchor *each = &tree->anchors[i];
        if (strcmp(each->name, name) != 0) {
            continue;
        }
        if (!each->end) {
            return fail_at(place, error, "*%s is inside its own anchor; move it out", name);
        }
        if ((tree->repeated += each->end - each->start) > TYPED_FILE_MAX_BYTES) {
            return fail_at(place, error, "what the aliases repeat is past the limit of %d MiB",
                           TYPED_FILE_MAX_BYTES >> 20);
        }
        return attach(tree, each->named, error);
    }
    return fail_at(place, error, "*%s is an alias with no anchor; quote a glob that starts with *",
                   name);
}

static dt_status take_event(builder *tree, const yaml_event_t *event, dt_error *error) {
    node place = {.line = (int)event->start_mark.line + 1, .source = tree->read->name};
    if (tree->read->count > MAX_NODES) {
        return fail_at(&place, error, "past the limit of %d values", MAX_NODES);
    }
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        if (tree->depth == 0 && event->data.scalar.length == 0) {
            return DT_OK; /* an empty document */
        }
        return add_node(tree, new_node(tree, &place, NODE_TEXT, event->data.scalar.value),
                        event->data.scalar.anchor, event, error);
    case YAML_SEQUENCE_START_EVENT:
        return add_node(tree, new_node(tree, &place, NODE_LIST, NULL),
                        event->data.sequence_start.anchor, event, error);
    case YAML_MAPPING_START_EVENT:
        return add_node(tree, new_node(tree, &place, NODE_MAP, NULL),
                        event->data.mapping_start.anchor, event, error);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        close_node(tree, event);
        return DT_OK;
    case YAML_ALIAS_EVENT:
        return attach_alias(tree, &place, (const char *)event->data.alias.anchor, error);
    default:
        return DT_OK;
    }
}

static dt_status fail_to_parse(const yaml_parser_t *parser, const char *name, const char *bytes,
                               size_t size, dt_error *error) {
    node place = {.line = (int)parser->problem_mark.line + 1, .source = name};
    const char *context = parser->context ? parser->context : "", *way_out = "";
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++) {
            place.line += bytes[i] == '\n';
        }
        way_out = "; save it as UTF-8 text";
    } else if (strstr(context, "alias")) {
        way_out = "; quote a glob that starts with *";
    } else if (strstr(context, "next token")) {
        way_out = memchr(bytes, '\t', size) ? "; indent with spaces, not tabs"
                                            : "; remove it, or quote the value";
    } else if (memmem(bytes, size, "\xc2\xa0", 2)) {
        way_out = "; the file has no-break spaces, so replace them with plain ones";
    }
    return fail_at(&place, error, "%s%s%s%s", parser->problem ? parser->problem : "out of memory",
                   *context ? " " : "", context, way_out);
}

dt_status document_parse(document *read, const char *name, const void *bytes, size_t size,
                         dt_error *error) {
    *read = (document){.name = copy_text(name)};
    builder tree = {.read = read};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        fatal("out of memory");
    }
    yaml_parser_set_input_string(&parser, bytes, size);
    dt_status status = DT_OK;
    for (bool ended = false; !ended && status == DT_OK;) {
        yaml_event_t event;
        if (yaml_parser_parse(&parser, &event)) {
            ended = event.type == YAML_STREAM_END_EVENT;
            status = take_event(&tree, &event, error);
            yaml_event_delete(&event);
        } else {
            status = fail_to_parse(&parser, name, bytes, size, error);
        }
    }
    yaml_parser_delete(&parser);
    for (int i = 0; i < tree.anchor_count; i++) {
        free(tree.anchors[i].name);
    }
    return status;
}

/* It may be a pipe, whose size is not known beforehand. */
static char *read_at_most(FILE *stream, size_t most, size_t *size) {
    char *bytes = NULL;
    for (size_t room = 0; *size == room && room < most;) {
        room = 4 * room + BUFSIZ < most ? 4 * room + BUFSIZ : most;
        bytes = reallocate(bytes, room, 1);
        *size += fread(bytes + *size, 1, room - *size, stream);
    }
    return bytes;
}

dt_status document_load(document *read, const char *path, size_t most_bytes, dt_error *error) {
    *read = (document){0};
    FILE *stream = fopen(path, "rb");
    size_t size = 0;
    char *bytes = stream ? read_at_most(stream, most_bytes + 1, &size) : NULL;
    dt_status status;
    if (!stream || ferror(stream)) {
        status = dt_fail(error, DT_ERROR_VALUE, "cannot read %s: %s", path, strerror(errno));
    } else if (size > most_bytes) {
        status = dt_fail(error, DT_ERROR_VALUE, "%s is past the limit of %zu MiB", path,
                         most_bytes >> 20);
    } else {
        status = document_parse(read, path, bytes, size, error);
    }
    if (stream) {
        fclose(stream);
    }
    free(bytes);
    return status;
}

void document_free(document *read) {
    for (size_t i = 0; i < read->count; i++) {
        free(read->nodes[i]->text);
        free(read->nodes[i]->items);
        free(read->nodes[i]);
    }
    free(read->nodes);
    free(read->name);
    *read = (document){0};
}

size_t node_count(const node *list, node_kind kind) {
    return list && list->kind == kind ? list->count : 0;
}

const node *node_get(const node *map, const char *key) {
    for (size_t i = 0; i < node_count(map, NODE_MAP); i += 2) {
        if (same_name(map->items[i]->text, key)) {
            return map->items[i + 1];
        }
    }
    return NULL;
}

const char *node_text(const node *map, const char *key) {
    const node *value = node_get(map, key);
    return value ? value->text : NULL;
}

bool node_is_true(const node *map, const char *key) {
    const char *text = node_text(map, key);
    return text && same_name(text, "true");
}

int64_t node_number(const node *number, int64_t otherwise) {
    if (!number) {
        return otherwise;
    }
    char *end;
    errno = 0;
    long long value = strtoll(number->text, &end, 10);
    return end == number->text || *end || errno || value < 0 ? otherwise : value;
}

dt_status check_format(const document *read, const char *format, int newest, bool required,
                       dt_error *error) {
    const node *named = node_get(read->root, "format"), *version = node_get(read->root, "version");
    if (required && (!named || !version)) {
        return dt_fail(error, DT_ERROR_VALUE, "%s is not a %s file", read->name, format);
    }
    if (named && !same_name(named->text, format)) {
        return fail_at(named, error, "this is a %.40s file, where a %s file is needed", named->text,
                       format);
    }
    if (version && node_number(version, 0) < 1) {
        return fail_at(version, error, "the version is a whole number, such as %d", newest);
    }
    if (version && node_number(version, 0) > newest) {
        return fail_at(version, error, "%s version %s is newer than %d; upgrade dtcheck", format,
                       version->text, newest);
    }
    return DT_OK;
}
