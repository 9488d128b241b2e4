#include "match.h"

#include "catalog.h"
#include "command.h"
#include "selector.h"

#include <stdlib.h>
#include <string.h>

static void read_lines(words *lines) {
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        line[strcspn(line, "\r\n")] = '\0';
        words_add(lines, line);
    }
    free(line);
}

static void print_matches(const char *selector, const words *ids) {
    for (size_t i = 0; i < ids->count; i++) {
        if (selector_matches(selector, ids->items[i])) {
            printf("%s ", ids->items[i]);
        }
    }
    putchar('\n');
}

int match_command(char **argv) {
    bool each = *argv && strcmp(*argv, "each") == 0;
    if (!each && (!*argv || strcmp(*argv, "cases") != 0)) {
        fatal("match is how dtcheck's Python commands read selectors; use `dtcheck list`");
    }
    static words selectors, ids, selected; /* static, so that a fatal error leaks nothing */
    dt_error error;
    while (*++argv) {
        require(selectors_add(&selectors, *argv, &error), &error);
    }
    read_lines(&ids);
    if (each) {
        for (size_t i = 0; i < selectors.count; i++) {
            print_matches(selectors.items[i], &ids);
        }
    } else {
        require(select_among(&ids, &selectors, false, &selected, &error), &error);
        for (size_t i = 0; i < selected.count; i++) {
            puts(selected.items[i]);
        }
    }
    return EXIT_PASSED;
}
