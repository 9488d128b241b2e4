#include "selection.h"

#include "fatal.h"
#include "layouts.h"
#include "names.h"
#include "products.h"
#include "selector.h"
#include "shape_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A kernel is selected by its own id, and by that of the case that checks its values. */
static bool is_selected_by(const char *selector, const bench_kernel *kernel) {
    char case_id[sizeof kernel->id + sizeof "/values"];
    snprintf(case_id, sizeof case_id, "%s/values", kernel->id);
    return selector_matches(selector, kernel->id) || selector_matches(selector, case_id);
}

static bool is_selected(const words *selectors, const bench_kernel *kernel) {
    for (size_t i = 0; i < selectors->count; i++) {
        if (is_selected_by(selectors->items[i], kernel)) {
            return true;
        }
    }
    return selectors->count == 0 && bench_is_default(kernel);
}

static void require_a_match(const char *selector) {
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        if (is_selected_by(selector, &kernel)) {
            return;
        }
    }
    fatal("\"%s\" matches no benchmark; `dtcheck bench --list '*'` lists them all", selector);
}

static words read_selectors(const words *given) {
    words selectors = {0};
    dt_error error;
    for (size_t i = 0; i < given->count; i++) {
        if (selectors_add(&selectors, given->items[i], &error) != DT_OK) {
            fatal("%s", error.message);
        }
    }
    for (size_t i = 0; i < selectors.count; i++) {
        require_a_match(selectors.items[i]);
    }
    return selectors;
}

/* The values that a flag gave, as a bit for each. */
typedef struct choice {
    unsigned chosen;
    unsigned named; /* and not by `all` alone */
} choice;

/* Without the spaces or brackets around it, and with _ for each - or space between two words. */
static char *cleaned(const char *typed) {
    char *text = copy_text(typed + strspn(typed, " \t(["));
    for (size_t length = strlen(text); length > 0 && strchr(" \t)]", text[length - 1]);) {
        text[--length] = '\0';
    }
    for (char *at = text; isalpha((unsigned char)*text) && *at; at++) {
        *at = *at == '-' || *at == ' ' ? (char)'_' : *at;
    }
    return text;
}

static void read_name(choice *values, const char *typed, const char *what,
                      const char *(*name_of)(int)) {
    words names = {0};
    while (name_of((int)names.count)) {
        words_add(&names, name_of((int)names.count));
    }
    unsigned all = (1u << names.count) - 1, bit = 0;
    for (size_t i = 0; i < names.count; i++) {
        bit |= (unsigned)same_name(names.items[i], typed) << i;
    }
    words_add(&names, "all");
    if (!bit && !same_name(typed, "all")) {
        dt_error error;
        fail_unknown(&error, what, typed, &names, NULL);
        fatal("%s", error.message);
    }
    values->named |= bit;
    values->chosen |= bit ? bit : all;
    words_free(&names);
}

static choice read_names(const words *given, const char *what, const char *(*name_of)(int)) {
    choice values = {0};
    for (size_t i = 0; i < given->count; i++) {
        char *typed = cleaned(given->items[i]);
        read_name(&values, typed, what, name_of);
        free(typed);
    }
    return values;
}

/* The kernels that one flag does not suit, for one reason. */
typedef struct omission {
    char *flag; /* with its value */
    char *reason;
    words ids;
} omission;

typedef struct request {
    words selectors;
    choice shapes;
    choice scales;
    choice layouts;
    bench_kernel *extents; /* each has nothing else */
    size_t extent_count;
    bool has_sizes;

    bench_selection found;
    words suited; /* the flags that suit a kernel */
    omission *omissions;
    size_t omission_count;
} request;

static void read_shapes(request *asked, const words *given) {
    words seen = {0};
    for (size_t i = 0; i < given->count; i++) {
        char *typed = cleaned(given->items[i]), *name = NULL;
        bench_kernel shaped = {0};
        dt_error error;
        if (isalpha((unsigned char)*typed) && !strpbrk(typed, "=(")) {
            read_name(&asked->shapes, typed, "shape", bench_shape_name);
        } else if (bench_read_extents(typed, &shaped, &error) != DT_OK) {
            join_lines(given->items[i]);
            fatal("--shape \"%s\": %s", given->items[i], error.message);
        } else {
            bench_append_shape(&name, &shaped);
        }
        if (name && !words_have(&seen, name)) {
            words_add(&seen, name);
            asked->extents = grow(asked->extents, asked->extent_count, sizeof shaped);
            asked->extents[asked->extent_count++] = shaped;
        }
        free(name);
        free(typed);
    }
    words_free(&seen);
}

static void omit(request *asked, const char *flag, const char *reason, const char *id) {
    size_t at = 0;
    while (at < asked->omission_count && (strcmp(asked->omissions[at].flag, flag) != 0 ||
                                          strcmp(asked->omissions[at].reason, reason) != 0)) {
        at++;
    }
    if (at == asked->omission_count) {
        asked->omissions = grow(asked->omissions, asked->omission_count++, sizeof(omission));
        asked->omissions[at] = (omission){copy_text(flag), copy_text(reason), {0}};
    }
    words *ids = &asked->omissions[at].ids;
    if (ids->count == 0 || strcmp(ids->items[ids->count - 1], id) != 0) {
        words_add(ids, id);
    }
}

/* Whether the flag suits the kernel. NULL stands for one that was not given by name. */
static bool suits(request *asked, const char *flag, const bench_kernel *kernel) {
    enum { ANY_SIZE = 1 << 16 };
    dt_call call;
    dt_error error;
    bool fits = bench_describe(kernel, ANY_SIZE, &call, &error) == DT_OK;
    if (flag && fits) {
        words_add_once(&asked->suited, flag);
    } else if (flag) {
        omit(asked, flag, error.message, kernel->id);
    }
    return fits;
}

static void add_layouts(request *asked, bench_kernel kernel) {
    unsigned chosen = asked->layouts.chosen ? asked->layouts.chosen : 1u << BENCH_DENSE;
    for (; kernel.layout < BENCH_LAYOUTS; kernel.layout++) {
        bool is_named = asked->layouts.named >> kernel.layout & 1;
        char *flag = is_named ? format("--layout %s", bench_layout_name(kernel.layout)) : NULL;
        if (chosen >> kernel.layout & 1 && suits(asked, flag, &kernel)) {
            bench_selection *found = &asked->found;
            found->kernels = grow(found->kernels, found->count, sizeof kernel);
            found->kernels[found->count++] = kernel;
        }
        free(flag);
    }
}

static void add_shape(request *asked, bench_kernel kernel, bool is_named) {
    char *flag = NULL;
    if (is_named) {
        append(&flag, "--shape ");
        bench_append_shape(&flag, &kernel);
    }
    if (suits(asked, flag, &kernel)) {
        add_layouts(asked, kernel);
    }
    free(flag);
}

/* Adds the kernel, with the scales that it has, in each shape that is asked for. */
static void add_shapes(request *asked, bench_kernel kernel, bool is_default) {
    unsigned shapes = bench_is_product(kernel.op) ? asked->shapes.chosen : 0;
    bool has_usual = asked->extent_count == 0 || asked->has_sizes;
    for (; kernel.shape < BENCH_SHAPES; kernel.shape++) {
        bool is_usual = is_default ? bench_is_default_variant(&kernel)
                                   : kernel.shape == bench_usual_shape(&kernel);
        if (shapes ? shapes >> kernel.shape & 1 : has_usual && is_usual) {
            add_shape(asked, kernel, (shapes & asked->shapes.named) >> kernel.shape & 1);
        }
    }
    for (size_t i = 0; i < asked->extent_count; i++) {
        kernel.shape = asked->extents[i].shape;
        kernel.rank = asked->extents[i].rank;
        memcpy(kernel.extents, asked->extents[i].extents, sizeof kernel.extents);
        add_shape(asked, kernel, true);
    }
}

static void add_variants(request *asked, bench_kernel kernel) {
    bool is_default = asked->selectors.count == 0 && !asked->shapes.chosen &&
                      !asked->scales.chosen && asked->extent_count == 0;
    unsigned scales = 1u << BENCH_TENSOR;
    if (kernel.op == DT_OP_SCALED_MATMUL && (is_default || asked->scales.chosen)) {
        scales = is_default ? ~0u : asked->scales.chosen;
    }
    for (; kernel.scales < BENCH_SCALES; kernel.scales++) {
        if (scales >> kernel.scales & 1) {
            add_shapes(asked, kernel, is_default);
        }
    }
}

static void report_omissions(const request *asked) {
    const omission *end = asked->omissions + asked->omission_count;
    for (const omission *each = asked->omissions; each < end; each++) {
        if (!words_have(&asked->suited, each->flag)) {
            fatal("%s suits none of the selected kernels (%s: %s); change it, or select others",
                  each->flag, each->ids.items[0], each->reason);
        }
    }
    for (const omission *each = asked->omissions; each < end; each++) {
        enum { SHOWN = 3 };
        words shown = {each->ids.items, each->ids.count < SHOWN ? each->ids.count : SHOWN};
        char *ids = words_join(&shown, ", ");
        if (each->ids.count > SHOWN) {
            append(&ids, " and %zu more", each->ids.count - SHOWN);
        }
        fprintf(stderr, "dtcheck: %s leaves out %s: %s\n", each->flag, ids, each->reason);
        free(ids);
    }
}

static void free_request(request *asked) {
    for (size_t i = 0; i < asked->omission_count; i++) {
        free(asked->omissions[i].flag);
        free(asked->omissions[i].reason);
        words_free(&asked->omissions[i].ids);
    }
    free(asked->omissions);
    free(asked->extents);
    words_free(&asked->suited);
    words_free(&asked->selectors);
}

bench_selection bench_select(const bench_plan *plan) {
    request asked = {.selectors = read_selectors(plan->selectors),
                     .has_sizes = plan->size_count > 0};
    read_shapes(&asked, &plan->shapes);
    asked.scales = read_names(&plan->scales, "kind of scales", bench_scales_name);
    asked.layouts = read_names(&plan->layouts, "layout", bench_layout_name);
    bool has_product = false;
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        if (is_selected(&asked.selectors, &kernel)) {
            add_variants(&asked, kernel);
            has_product |= bench_is_product(kernel.op);
        }
    }
    if (asked.omission_count > 0) {
        report_omissions(&asked);
    }
    if (asked.shapes.named && !has_product) {
        fputs("dtcheck: a named --shape is for products, and none is selected; a tensor takes "
              "extents, such as 512x768\n",
              stderr);
    }
    free_request(&asked);
    return asked.found;
}
