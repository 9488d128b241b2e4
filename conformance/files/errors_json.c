#include "errors_json.h"

#include "fatal.h"
#include "json.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const coverage_names[INPUTS_END] = {"some", "all", "search"};

/* JSON has no number for an infinity or a NaN. */
static void write_real(FILE *stream, const char *before, double value) {
    fprintf(stream, isfinite(value) ? "%s%s" : "%s\"%s\"", before,
            dt_value_text(DT_F64, &value).text);
}

/* Five digits, which are cut and not rounded, so that the largest double does not overflow. */
static void write_short(FILE *stream, const char *before, double value) {
    enum { DIGITS = 5 };
    char text[32];
    snprintf(text, sizeof text, "%.*e", 2 * DIGITS, value);
    char *cut = strchr(text, 'e');
    memmove(cut - DIGITS - 1, cut, strlen(cut) + 1);
    dt_parse_element(DT_F64, text, &value, NULL);
    fprintf(stream, "%s%.*g", before, DIGITS, value);
}

static void write_bins(FILE *stream, const error_stats *stats) {
    bool any = false;
    for (const error_bin *bin = stats->bins; bin < stats->bins + ERROR_BINS; bin++) {
        if (bin->is_used) {
            write_short(stream, any ? ",[" : ", \"bins\": [[", bin->low);
            write_short(stream, ",", bin->high);
            write_short(stream, ",", bin->max_ulp);
            write_short(stream, ",", bin->bound);
            fputc(']', stream);
            any = true;
        }
    }
    fputs(any ? "]" : "", stream);
}

void errors_write(FILE *stream, const error_stats *stats) {
    if (!stats) {
        return;
    }
    write_real(stream, ", \"max_ulp\": ", stats->max_ulp);
    for (int i = 0; i < stats->input_count; i++) {
        write_real(stream, i ? ", " : ", \"max_ulp_input\": [", stats->worst_inputs[i]);
    }
    fprintf(stream, "%s, \"accuracy\": {\"measured\": %" PRId64, stats->input_count ? "]" : "",
            stats->measured);
    json_number_field(stream, "correctly_rounded", stats->correctly_rounded);
    json_number_field(stream, "not_finite", stats->not_finite);
    write_short(stream, ", \"bound_used\": ", stats->bound_used);
    json_text_field(stream, "inputs", coverage_names[stats->inputs]);
    if (stats->meets_ulp) {
        write_real(stream, ", \"meets_ulp\": ", stats->meets_ulp);
        json_text_field(stream, "meets_subnormals",
                        dt_rule_of(DT_RULE_SUBNORMALS)->values[stats->meets_flushing]);
    }
    write_bins(stream, stats);
    fputc('}', stream);
}

/* 0 for what is no number. */
static double real_of(const node *number) {
    double value;
    return number && dt_parse_element(DT_F64, number->text, &value, NULL) == DT_OK ? value : 0;
}

static double finite_of(const node *number) {
    double value = real_of(number);
    return isfinite(value) ? value : 0;
}

error_stats *errors_read(const node *map) {
    const node *accuracy = node_get(map, "accuracy"), *inputs = node_get(map, "max_ulp_input");
    if (!accuracy) {
        return NULL;
    }
    error_stats *stats = allocate(1, sizeof *stats);
    stats->max_ulp = finite_of(node_get(map, "max_ulp"));
    for (size_t i = 0; i < node_count(inputs, NODE_LIST) && i < DT_MAX_INPUTS; i++) {
        stats->worst_inputs[stats->input_count++] = real_of(inputs->items[i]);
    }
    stats->measured = node_number(node_get(accuracy, "measured"), 0);
    stats->correctly_rounded = node_number(node_get(accuracy, "correctly_rounded"), 0);
    stats->not_finite = node_number(node_get(accuracy, "not_finite"), 0);
    stats->bound_used = finite_of(node_get(accuracy, "bound_used"));
    stats->meets_ulp = finite_of(node_get(accuracy, "meets_ulp"));
    const char *subnormals = node_text(accuracy, "meets_subnormals");
    int flushing = subnormals ? dt_find_rule_value(DT_RULE_SUBNORMALS, subnormals) : 0;
    stats->meets_flushing = flushing > 0 ? flushing : 0;
    const char *coverage = node_text(accuracy, "inputs");
    for (input_coverage each = 0; coverage && each < INPUTS_END; each++) {
        stats->inputs = strcmp(coverage, coverage_names[each]) == 0 ? each : stats->inputs;
    }
    const node *bins = node_get(accuracy, "bins");
    for (size_t i = 0; i < node_count(bins, NODE_LIST) && i < ERROR_BINS; i++) {
        if (node_count(bins->items[i], NODE_LIST) == 4) {
            const node **parts = bins->items[i]->items;
            stats->bins[i] = (error_bin){true, finite_of(parts[0]), finite_of(parts[1]),
                                         finite_of(parts[2]), finite_of(parts[3])};
        }
    }
    return stats;
}
