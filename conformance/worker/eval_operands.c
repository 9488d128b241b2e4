#include "eval_operands.h"

#include "fatal.h"
#include "names.h"
#include "test_call.h"

#include <dtcheck/text.h>
#include <string.h>

static dt_error failure;

static void require_read(dt_status status) {
    if (status != DT_OK) {
        fatal("%s", failure.message);
    }
}

dt_view new_view(dt_dtype dtype, int rank, const int64_t *shape) {
    dt_view view = dt_dense_view(NULL, dtype, rank, shape);
    view.data = allocate(bytes_of(&view), 1);
    return view;
}

dt_dtype take_dtype(const char **text) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the runner passes an operand */
    const char *colon = strchr(*text, ':');
    if (!colon) {
        fatal("\"%s\" is not DTYPE:VALUE, such as f32:1.5 or f16:0x3c00", *text);
    }
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(colon - *text), *text);
    dt_dtype dtype;
    require_read(read_dtype(name, &dtype, &failure));
    *text = colon + 1;
    return dtype;
}

dt_view read_operands(char **texts, int rank, const int64_t *shape) {
    const char *text = texts[0];
    dt_view view = new_view(take_dtype(&text), rank, shape);
    for (int64_t i = 0; i < dt_view_count(&view); i++) {
        text = texts[i];
        if (take_dtype(&text) != view.dtype) {
            fatal("\"%s\" is not %s, as the rest of its vector is", texts[i], dt_name(view.dtype));
        }
        require_read(
            dt_parse_element(view.dtype, text, element_at(view.data, view.dtype, i), &failure));
    }
    return view;
}

dt_view read_parameter(dt_dtype dtype, const char *text, const char *otherwise, int64_t count) {
    dt_view view = new_view(dtype, count > 0, &count);
    for (int64_t i = 0; i < dt_view_count(&view); i++) {
        require_read(dt_parse_element(dtype, *text ? text : otherwise,
                                      element_at(view.data, dtype, i), &failure));
    }
    return view;
}

void read_list(const words *each, const dt_view *view) {
    for (int64_t i = 0; i < dt_view_count(view); i++) {
        require_read(dt_parse_element(view->dtype, each->items[each->count == 1 ? 0 : i],
                                      element_at(view->data, view->dtype, i), &failure));
    }
}
