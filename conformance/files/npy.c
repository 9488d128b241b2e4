#include "npy.h"

#include "fatal.h"
#include "words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { VERSION_AT = 6, LENGTH_AT = 8, MOST_ELEMENT_BYTES = 32 };

static const struct {
    char kind;
    dt_dtype dtype;
} numpy_dtypes[] = {{'b', DT_BOOL}, {'i', DT_I8},  {'i', DT_I16}, {'i', DT_I32}, {'i', DT_I64},
                    {'u', DT_U8},   {'u', DT_U16}, {'u', DT_U32}, {'u', DT_U64}, {'f', DT_F16},
                    {'f', DT_F32},  {'f', DT_F64}, {'c', DT_C64}, {'c', DT_C128}};
enum { NUMPY_DTYPE_COUNT = sizeof numpy_dtypes / sizeof *numpy_dtypes };

dt_dtype npy_dtype(const npy_array *array) {
    for (int i = 0; i < NUMPY_DTYPE_COUNT; i++) {
        if (numpy_dtypes[i].kind == array->kind && dt_size(numpy_dtypes[i].dtype) == array->size) {
            return numpy_dtypes[i].dtype;
        }
    }
    /* No other dtype of ml_dtypes is saved as one of these. */
    return array->kind == 'f' && array->size == 1   ? DT_F8E5M2
           : array->kind == 'V' && array->size == 2 ? DT_BF16
                                                    : DT_NO_DTYPE;
}

bool numpy_has(dt_dtype dtype) {
    for (int i = 0; i < NUMPY_DTYPE_COUNT; i++) {
        if (numpy_dtypes[i].dtype == dtype) {
            return true;
        }
    }
    return false;
}

static const char *after(const char *text, const char *skipped) {
    return text + strspn(text, skipped);
}

/* The header is a Python dict. Returns where the key's value starts, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? after(found + strlen(key), "'\": ") : "";
}

static bool read_shape(npy_array *read, const char *text) {
    if (*text != '(') {
        return false;
    }
    int64_t room = INT64_C(1) << 40;
    read->count = 1;
    for (text = after(text + 1, " "); *text != ')';) {
        char *end;
        int64_t extent = strtoll(text, &end, 10);
        if (end == text || extent < 0 || extent > room || read->rank == DT_MAX_RANK) {
            return false;
        }
        read->shape[read->rank++] = extent;
        read->count *= extent;
        room /= extent ? extent : 1;
        text = after(end, ", ");
    }
    return true;
}

typedef struct storage {
    bool big_endian, column_major;
} storage;

/* Returns what is wrong with it, or NULL. */
static const char *read_header(npy_array *read, const char *header, storage *stored) {
    const char *descr = value_of(header, "descr"), *order = value_of(header, "fortran_order");
    stored->big_endian = *descr == '>';
    stored->column_major = starts_with(order, "True");
    if (!*descr || !(stored->column_major || starts_with(order, "False")) ||
        !read_shape(read, value_of(header, "shape"))) {
        return "has a damaged header; write it again with numpy.save";
    }
    descr = after(descr, "<>|=");
    long size = *descr && strchr("biufcV", *descr) ? strtol(descr + 1, NULL, 10) : 0;
    if (size < 1 || size > MOST_ELEMENT_BYTES || (size & (size - 1))) {
        return "holds objects, text or records; save an array of numbers";
    }
    read->kind = *descr;
    read->size = (int)size;
    return NULL;
}

static void reverse_bytes(const npy_array *read) {
    size_t size = (size_t)(read->kind == 'c' && read->size > 1 ? read->size / 2 : read->size);
    char *bytes = read->data;
    for (size_t first = 0; first < (size_t)(read->count * read->size); first += size) {
        for (size_t low = first, high = first + size - 1; low < high; low++, high--) {
            char kept = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = kept;
        }
    }
}

static void copy_column_major(const npy_array *read, const char *from) {
    for (int64_t i = 0; i < read->count; i++) {
        int64_t at = 0, rest = i;
        for (int axis = 0; axis < read->rank; axis++) {
            at = at * read->shape[axis] + rest % read->shape[axis];
            rest /= read->shape[axis];
        }
        memcpy((char *)read->data + at * read->size, from + i * read->size, (size_t)read->size);
    }
}

dt_status npy_parse(npy_array *read, const char *name, const char *bytes, size_t size,
                    dt_error *error) {
    *read = (npy_array){0};
    if (size < LENGTH_AT + sizeof(uint32_t) || memcmp(bytes, MAGIC, VERSION_AT) != 0) {
        return dt_fail(error, DT_ERROR_VALUE, "%s is %s; write it with numpy.save", name,
                       size ? "not an npy file" : "empty");
    }
    int version = (uint8_t)bytes[VERSION_AT];
    if (version < 1 || version > 3) {
        return dt_fail(error, DT_ERROR_VALUE, "%s has npy version %d; save it in version 1, 2 or 3",
                       name, version);
    }
    uint32_t length = 0;
    size_t start = LENGTH_AT + (version == 1 ? 2 : 4);
    memcpy(&length, bytes + LENGTH_AT, start - LENGTH_AT);
    if (length > size - start) {
        return dt_fail(error, DT_ERROR_VALUE, "%s ends inside its header; write it again", name);
    }
    char *header = memcpy(allocate((size_t)length + 1, 1), bytes + start, length);
    storage stored;
    const char *problem = read_header(read, header, &stored);
    free(header);
    if (problem) {
        return dt_fail(error, DT_ERROR_VALUE, "%s %s", name, problem);
    }
    start += length;
    if (size - start != (uint64_t)(read->count * read->size)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s has %zu bytes of elements, and its header says %" PRId64
                       "; write it again, with one array",
                       name, size - start, read->count * read->size);
    }
    read->data = allocate((size_t)read->count, (size_t)read->size);
    if (stored.column_major) {
        copy_column_major(read, bytes + start);
    } else {
        memcpy(read->data, bytes + start, size - start);
    }
    if (stored.big_endian) {
        reverse_bytes(read);
    }
    return DT_OK;
}
