#include "draft.h"

#include "causes.h"
#include "entries.h"
#include "names.h"
#include "summary.h"

#include <stdlib.h>
#include <string.h>

void write_draft_head(FILE *stream, const record *run, const char *format_name, int version,
                      const char *key) {
    char *about = format("# Drafted by dtcheck for %s %s on %s.", run->texts[BACKEND_NAME],
                         run->texts[BACKEND_VERSION], run->texts[MACHINE_ARCH]);
    print_line_of(stream, about);
    fprintf(stream, "\nformat: %s\nversion: %d\n%s:\n", format_name, version, key);
    free(about);
}

void write_settings(FILE *stream, const char *cause) {
    words settings = words_split(cause, ',');
    for (size_t i = 0; i < settings.count; i++) {
        dt_rule rule;
        dt_rules set = {0};
        if (read_setting(settings.items[i], &rule, &set, NULL) == DT_OK) {
            fprintf(stream, "    %s: %s%s\n", dt_rule_of(rule)->name,
                    rule == DT_RULE_ACCUMULATOR ? dt_accumulator_yaml(&set).text
                                                : dt_rule_of(rule)->values[set.value[rule]],
                    warning_for(settings.items[i]));
        }
    }
    words_free(&settings);
}

bool write_selectors_for(FILE *stream, const record *run, const words *ids) {
    words others = {0};
    for (size_t i = 0, next = 0; i < run->count && ids->count; i++) {
        if (next < ids->count && strcmp(ids->items[next], run->cases[i].id) == 0) {
            next++;
        } else if (run->cases[i].status != CASE_SKIPPED) {
            words_add(&others, run->cases[i].id);
        }
    }
    if (ids->count) {
        write_selection(stream, ids, &others);
    }
    words_free(&others);
    return ids->count;
}
