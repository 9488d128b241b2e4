#include "command.h"

#include "described_formats.h"
#include "install_paths.h"
#include "names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_help(const command *command) {
    printf("dtcheck %s: %s\n\nusage: dtcheck %s [FLAG...] %s\n\n", command->name, command->summary,
           command->name, command->operands);
    for (const flag *each = command->flags; each->name; each++) {
        char *head = format("%s %s", each->name, each->value ? each->value : "");
        printf("  %-20s %s\n", head, each->help);
        free(head);
    }
    printf("\n%s", command->details);
}

static const flag *find_flag(const command *command, const char *typed) {
    size_t length = strcspn(typed, "=");
    for (const flag *each = command->flags; each->name; each++) {
        if (strlen(each->name) == length && strncmp(each->name, typed, length) == 0) {
            return each;
        }
    }
    if (length == strlen("--formats") && starts_with(typed, "--formats")) {
        fatal("%s takes no --formats: results hold their own descriptions, and only the built-in "
              "dtypes have benchmarks; leave it out",
              command->name);
    }
    words names = {0};
    for (const flag *each = command->flags; each->name; each++) {
        words_add(&names, each->name);
    }
    dt_error error;
    char way_out[64];
    snprintf(way_out, sizeof way_out, "see `dtcheck %s --help`", command->name);
    fail_unknown(&error, "flag", typed, &names, way_out);
    words_free(&names);
    fatal("%s", error.message);
}

/* Returns the last argument that the flag used. */
static char **take_flag(const command *command, char **argv, words *flags) {
    const flag *found = find_flag(command, *argv);
    const char *equals = strchr(*argv, '='), *value = "";
    if (found->value) {
        value = equals ? equals + 1 : *++argv;
        if (!value || !*value || (!equals && starts_with(value, "--"))) {
            fatal("%s needs a value: %s %s", found->name, found->name, found->value);
        }
    } else if (equals) {
        fatal("%s takes no value", found->name);
    }
    words_add(flags, found->name);
    words_add(flags, value);
    return argv;
}

void use_formats(const char *source) {
    char *path = stock_or_given(source, "formats");
    dt_error error;
    dt_status status = formats_load(path, &error);
    free(path);
    require(status, &error);
}

int run_command(const command *command, const char *program, char **argv) {
    arguments given = {.program = program};
    bool help = false, flags_ended = false;
    for (; *argv && !help; argv++) {
        bool negative_number = (*argv)[0] == '-' && isdigit((unsigned char)(*argv)[1]);
        if (flags_ended || (*argv)[0] != '-' || negative_number) {
            words_add(&given.operands, *argv);
        } else if (strcmp(*argv, "--") == 0) {
            flags_ended = true;
        } else if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0) {
            help = true;
        } else {
            argv = take_flag(command, argv, &given.flags);
        }
    }
    int status = EXIT_PASSED;
    if (help) {
        print_help(command);
    } else {
        words files = flag_values(&given, "--formats");
        for (size_t i = 0; i < files.count; i++) {
            use_formats(files.items[i]);
        }
        words_free(&files);
        status = command->run(&given);
    }
    words_free(&given.flags);
    words_free(&given.operands);
    return status;
}

const char *flag_value(const arguments *given, const char *name) {
    for (size_t i = given->flags.count; i > 0; i -= 2) {
        if (strcmp(given->flags.items[i - 2], name) == 0) {
            return given->flags.items[i - 1];
        }
    }
    return NULL;
}

words flag_values(const arguments *given, const char *name) {
    words values = {0};
    for (size_t i = 0; i < given->flags.count; i += 2) {
        if (strcmp(given->flags.items[i], name) == 0) {
            words_add(&values, given->flags.items[i + 1]);
        }
    }
    return values;
}

int64_t flag_count(const arguments *given, const char *name, int64_t otherwise, int64_t most) {
    words values = flag_values(given, name);
    int64_t number = otherwise;
    for (size_t i = 0; i < values.count; i++) {
        char *end;
        number = strtoll(values.items[i], &end, 10);
        if (*end || number < 1 || number > most) {
            fatal("%s takes a whole number from 1 to %" PRId64 ", not \"%s\"", name, most,
                  values.items[i]);
        }
    }
    words_free(&values);
    return number;
}

double flag_seconds(const arguments *given, const char *name, double otherwise) {
    const char *text = flag_value(given, name);
    if (!text) {
        return otherwise;
    }
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= 1e6)) {
        fatal("%s takes seconds, above 0 and at most 1000000, not \"%s\"", name, text);
    }
    return seconds;
}

void require(dt_status status, const dt_error *error) {
    if (status != DT_OK) {
        fatal("%s", error->message);
    }
}
