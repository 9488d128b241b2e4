#include "example.h"

#include <dtcheck/accumulator.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 1 << 15, UNWRITTEN = 0x5a };

typedef struct example {
    dt_call call;
    dt_rules rules;
    int inputs, outputs;
    _Alignas(16) char in[DT_MAX_INPUTS][ROOM];
    _Alignas(16) char out[DT_MAX_OUTPUTS][ROOM];
    _Alignas(16) char expected[DT_MAX_OUTPUTS][ROOM];
} example;

static example current;

/* Ends `text` at the first `mark`, and returns what follows; NULL if there is none. */
static char *cut(char *text, char mark) {
    char *found = strchr(text, mark);
    if (found) {
        *found++ = '\0';
    }
    return found;
}

static int64_t read_values(char *text, dt_dtype dtype, char *data) {
    int64_t count = 0;
    for (char *next; text && *text; text = next) {
        next = cut(text, ';');
        char *repeat = cut(text, '*');
        for (long i = repeat ? strtol(repeat, NULL, 10) : 1; i > 0; i--, count++) {
            dt_error error;
            assert_true((count + 1) * dt_size(dtype) <= ROOM);
            if (dt_parse_element(dtype, text, data + count * dt_size(dtype), &error) != DT_OK) {
                fail_msg("%s", error.message);
            }
        }
    }
    return count;
}

static dt_view read_array(char *text, char *data) {
    char *values = cut(text, ':'), *extents = cut(text, '[');
    bool scalar = cut(text, '!') != NULL;
    dt_dtype dtype = dt_find_dtype(text);
    int64_t count = read_values(values, dtype, data), shape[DT_MAX_RANK] = {count};
    int rank = !extents && !scalar;
    for (; extents && *extents != ']'; extents += *extents == ',') {
        shape[rank++] = strtol(extents, &extents, 10);
    }
    dt_view view = dt_dense_view(data, dtype, rank, shape);
    view.flags = scalar ? DT_HOST_SCALAR : 0;
    assert_int_equal(dt_view_count(&view), count);
    return view;
}

static void read_setting(char *key) {
    const char *value = cut(key, '=');
    long number = strtol(value, NULL, 10);
    if (strcmp(key, "axis") == 0) {
        current.call.axis = (int32_t)number;
    } else if (strcmp(key, "block_size") == 0) {
        current.call.block_size = number;
    } else if (strcmp(key, "count") == 0) {
        current.call.count = number;
    } else if (strcmp(key, "symmetric") == 0) {
        current.call.symmetric = (int32_t)number;
    } else if (strcmp(key, "dtype") == 0) {
        current.call.dtype = dt_find_dtype(value);
    } else if (strcmp(key, "accumulator") == 0) {
        assert_int_equal(dt_parse_accumulator(value, &current.rules, NULL), DT_OK);
    } else {
        int choice = dt_find_rule_value(dt_find_rule(key), value);
        assert_true(choice >= 0);
        current.rules.value[dt_find_rule(key)] = (uint8_t)choice;
    }
}

static void read_output(char *word) {
    int index = current.outputs++;
    dt_view *view = &current.call.out[index];
    *view = read_array(word, current.expected[index]);
    view->data = memset(current.out[index], UNWRITTEN, ROOM);
    current.call.dtype = current.call.dtype ? current.call.dtype : view->dtype;
}

static dt_status run_example(const char *line, dt_error *error) {
    char text[512];
    snprintf(text, sizeof text, "%s", line);
    current.call = dt_call_of(DT_NO_OP);
    current.rules = (dt_rules){{0}, DT_NO_DTYPE};
    current.inputs = current.outputs = 0;
    bool past_arrow = false;
    for (char *word = text, *next; word; word = next) {
        next = cut(word, ' ');
        if (strcmp(word, "->") == 0) {
            past_arrow = true;
        } else if (strchr(word, '=')) {
            read_setting(word);
        } else if (!strchr(word, ':')) {
            current.call.op = dt_find_op(word);
        } else if (past_arrow) {
            read_output(word);
        } else {
            current.call.in[current.inputs] = read_array(word, current.in[current.inputs]);
            current.inputs++;
        }
    }
    assert_true(current.outputs > 0);
    return dt_compute(&current.call, &current.rules, error);
}

static bool is_nan(dt_dtype dtype, const char *element) {
    return strcmp(dt_value_text(dtype, element).text, "nan") == 0;
}

static bool output_matches(const char *line, int index) {
    const dt_view *view = &current.call.out[index];
    dt_dtype part = dt_format_of(view->dtype)->part;
    int64_t bytes = dt_view_count(view) * dt_size(view->dtype);
    for (int64_t at = 0; at < bytes; at += dt_size(part)) {
        const char *actual = current.out[index] + at, *expected = current.expected[index] + at;
        if (memcmp(actual, expected, (size_t)dt_size(part)) != 0 &&
            !(is_nan(part, actual) && is_nan(part, expected))) {
            print_error("%s\n  output %d, part %d is %s\n", line, index, (int)(at / dt_size(part)),
                        dt_element_text(part, actual).text);
            return false;
        }
    }
    return current.out[index][bytes] == UNWRITTEN;
}

void check_example(const char *line) {
    dt_error error;
    if (run_example(line, &error) != DT_OK) {
        fail_msg("%s\n  %s", line, error.message);
    }
    for (int i = 0; i < current.outputs; i++) {
        assert_true(output_matches(line, i));
    }
}

void check_refusal(const char *line, dt_status status, const char *words) {
    dt_error error = {""};
    dt_status actual = run_example(line, &error);
    if (actual != status || !strstr(error.message, words)) {
        fail_msg("%s\n  gave status %d: %s", line, actual, error.message);
    }
    for (int i = 0; i < current.outputs; i++) {
        assert_int_equal(current.out[i][0], UNWRITTEN);
    }
    assert_int_equal(dt_compute(&current.call, &current.rules, NULL), status);
}

void compute(dt_op op, const dt_rules *rules, dt_view out, dt_view a, dt_view b) {
    dt_call call = dt_call_of(op);
    call.dtype = out.dtype;
    call.in[0] = a;
    call.in[1] = b;
    call.out[0] = out;
    dt_error error;
    if (dt_compute(&call, rules, &error) != DT_OK) {
        fail_msg("%s", error.message);
    }
}
