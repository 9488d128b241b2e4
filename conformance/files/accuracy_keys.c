#include "accuracy_keys.h"

#include <dtcheck/text.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *accuracy_key_name(unsigned key) {
    return key == DECLARES_MAX_ULP      ? "max_ulp"
           : key == DECLARES_ULP_GROWTH ? "ulp_growth"
           : key == DECLARES_ABS_ERROR  ? "abs_error"
                                        : "domain";
}

/* dt_parse_element would take 0x as bits, and true as 1. */
static bool parse_decimal(const char *text, double *value) {
    return !text[strspn(text, "+-.0123456789eE")] &&
           dt_parse_element(DT_F64, text, value, NULL) == DT_OK;
}

/* Published bounds are written with powers of two, and their domains with pi. */
static bool parse_number(const char *text, double *value) {
    const double pi = 3.14159274101257324; /* that of f32, which is above those of f16 and f64 */
    const char *size = text + (*text == '-' || *text == '+');
    if (strcasecmp(size, "pi") == 0) {
        *value = pi;
    } else if (strcasecmp(size + (*size == '.'), "inf") == 0) {
        *value = INFINITY;
    } else if (starts_with(size, "2^") && parse_decimal(size + 2, value)) {
        *value = exp2(*value);
    } else {
        return parse_decimal(text, value);
    }
    *value = *text == '-' ? -*value : *value;
    return true;
}

static dt_status read_size(const node *entry, unsigned key, declared_accuracy *accuracy,
                           double *value, dt_error *error) {
    const char *name = accuracy_key_name(key);
    const node *given = node_get(entry, name);
    if (!given) {
        return DT_OK;
    }
    accuracy->keys |= key;
    if (!parse_number(given->text, value) || !isfinite(*value) || *value < 0) {
        return fail_at(given, error,
                       "%s takes a finite number of 0 or more, such as 2.5 or 2^-11, not \"%.40s\"",
                       name, given->text);
    }
    if (key == DECLARES_MAX_ULP && *value < CORRECTLY_ROUNDED) {
        return fail_at(given, error,
                       "no result can meet a max_ulp of %.40s, as errors count from the exact "
                       "value; 0.5 means correctly rounded",
                       given->text);
    }
    return DT_OK;
}

static dt_status read_interval(const node *given, const char *name, double interval[2],
                               dt_error *error) {
    interval[0] = -INFINITY;
    interval[1] = INFINITY;
    if (!given) {
        return DT_OK;
    }
    if (node_count(given, NODE_LIST) != 2 || !parse_number(given->items[0]->text, &interval[0]) ||
        !parse_number(given->items[1]->text, &interval[1])) {
        return fail_at(given, error, "%s takes two numbers, such as [-pi, pi] or [0.5, inf]", name);
    }
    if (interval[0] >= interval[1]) {
        return fail_at(given, error, "%s [%.40s, %.40s] is no interval; put the lower end first",
                       name, given->items[0]->text, given->items[1]->text);
    }
    return DT_OK;
}

unsigned accuracy_keys_of_case(const char *id) {
    char *name = format("%.*s", (int)strcspn(id, "/"), id);
    dt_op op = dt_find_op(name);
    free(name);
    return accuracy_keys_of(op == DT_NO_OP ? DT_OP_DIVIDE : op); /* a `promote` case divides */
}

/* What an entry's selectors reach, as far as their first two parts tell. */
typedef struct reach {
    bool any_operation;
    unsigned keys;     /* that some operation takes */
    int mantissa_bits; /* the most of any result */
} reach;

static void add_reach(const char *selector, reach *found) {
    words parts = words_split(selector, '/');
    found->any_operation |= fnmatch(parts.items[0], "promote", 0) == 0;
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        const dt_operation *operation = dt_operation_of(op);
        if (fnmatch(parts.items[0], operation->name, 0) != 0) {
            continue;
        }
        dt_dtype dtype = parts.count > 1 ? dt_find_dtype(parts.items[1]) : DT_NO_DTYPE;
        bool is_result = dt_is(dtype, DT_FLOATS) && operation->inputs == 1;
        int bits = dt_format_of(is_result ? dtype : DT_F64)->mantissa_bits;
        found->any_operation = true;
        found->keys |= accuracy_keys_of(op);
        found->mantissa_bits = bits > found->mantissa_bits ? bits : found->mantissa_bits;
    }
    words_free(&parts);
}

static dt_status check_reach(const node *entry, const words *selectors,
                             const declared_accuracy *accuracy, dt_error *error) {
    reach found = {0};
    for (size_t i = 0; i < (selectors->count ? selectors->count : 1); i++) {
        add_reach(selectors->count ? selectors->items[i] : "*", &found);
    }
    if (!found.any_operation) {
        return DT_OK; /* a run warns of that */
    }
    for (unsigned key = 1; key < DECLARES_END; key <<= 1) {
        if (accuracy->keys & ~found.keys & key) {
            return fail_at(node_get(entry, accuracy_key_name(key)), error,
                           "%s is for %s, divide, sqrt and reciprocal, and this entry selects none "
                           "of them",
                           accuracy_key_name(key),
                           key & accuracy_keys_of(DT_OP_SUM) ? "bounded operations" : "functions");
        }
    }
    const node *abs_domain = node_get(entry, "abs_error_domain");
    if (abs_domain && !(found.keys & DECLARES_DOMAIN)) {
        return fail_at(abs_domain, error,
                       "abs_error_domain is for functions, divide, sqrt and "
                       "reciprocal, and this entry selects none of them");
    }
    if ((accuracy->keys & DECLARES_MAX_ULP) && accuracy->max_ulp >= ldexp(2, found.mantissa_bits)) {
        return fail_at(node_get(entry, "max_ulp"), error,
                       "a max_ulp of 2^%d or more is as large as the results, so zeros would pass; "
                       "give an abs_error or a domain instead",
                       found.mantissa_bits + 1);
    }
    return DT_OK;
}

dt_status read_accuracy(const node *entry, const words *selectors, declared_accuracy *accuracy,
                        dt_error *error) {
    const node *domain = node_get(entry, "domain"),
               *abs_domain = node_get(entry, "abs_error_domain");
    *accuracy = (declared_accuracy){.keys = domain ? DECLARES_DOMAIN : 0};
    if (read_size(entry, DECLARES_MAX_ULP, accuracy, &accuracy->max_ulp, error) != DT_OK ||
        read_size(entry, DECLARES_ULP_GROWTH, accuracy, &accuracy->ulp_growth, error) != DT_OK ||
        read_size(entry, DECLARES_ABS_ERROR, accuracy, &accuracy->abs_error, error) != DT_OK ||
        read_interval(abs_domain, "abs_error_domain", accuracy->abs_error_domain, error) != DT_OK ||
        read_interval(domain, "domain", accuracy->domain, error) != DT_OK) {
        return DT_ERROR_VALUE;
    }
    if (abs_domain && !(accuracy->keys & DECLARES_ABS_ERROR)) {
        return fail_at(abs_domain, error, "abs_error_domain needs an abs_error in the same entry");
    }
    if (abs_domain && (accuracy->abs_error_domain[0] > accuracy->domain[1] ||
                       accuracy->abs_error_domain[1] < accuracy->domain[0])) {
        return fail_at(abs_domain, error, "abs_error_domain lies outside the domain");
    }
    return accuracy->keys ? check_reach(entry, selectors, accuracy, error) : DT_OK;
}

void add_accuracy_settings(words *settings, const declared_accuracy *accuracy, unsigned keys) {
    const double sizes[] = {accuracy->max_ulp, accuracy->ulp_growth, accuracy->abs_error};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (keys & 1U << i) {
            words_take(settings, format("%s=%.6g", accuracy_key_name(1U << i), sizes[i]));
        }
    }
    if (keys & DECLARES_DOMAIN) {
        words_take(settings, format("domain=%.6g..%.6g", accuracy->domain[0], accuracy->domain[1]));
    }
}

bool has_accuracy_setting(const words *settings) {
    bool found = false;
    for (size_t i = 0; i < settings->count; i++) {
        for (unsigned key = 1; key < DECLARES_END; key <<= 1) {
            found = found || starts_with(settings->items[i], accuracy_key_name(key));
        }
    }
    return found;
}
