/* The dtcheck program: finds the command, or hands over to the Python package. */
#include "command.h"
#include "described_formats.h"
#include "install_paths.h"
#include "load.h"
#include "match.h"
#include "names.h"
#include "output_file.h"
#include "python_commands.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {&run_cases_command, &judge_command,   &list_command,
                                          &eval_command,      &probe_command,   &merge_command,
                                          &bench_command,     &promote_command, &dtypes_command};

static const struct {
    const char *name;
    void (*run)(char **argv);
    const char *summary;
} python_commands[] = {
    {"oracle", run_oracle, "generate, copy or export the expected results"},
    {"report", run_reports, "turn result files into a page, Markdown or CSV"},
    {"compare", run_reports, "find the regressions between two runs"},
    {"history", run_reports, "keep runs in a database"},
    {"cluster", run_reports, "spread a run over a Dask cluster"},
};

enum {
    COMMAND_COUNT = sizeof commands / sizeof(command *),
    PYTHON_COMMAND_COUNT = sizeof python_commands / sizeof *python_commands
};

static void print_help(FILE *stream) {
    fputs("dtcheck checks a tensor backend's casts, promotion, quantization and arithmetic.\n\n"
          "usage: dtcheck COMMAND [--help]\n       dtcheck --version\n"
          "       dtcheck --prefix    the folder that holds include/, lib/ and share/\n\n",
          stream);
    for (int i = 0; i < COMMAND_COUNT; i++) {
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    }
    for (int i = 0; i < PYTHON_COMMAND_COUNT; i++) {
        fprintf(stream, "  %-8s %s\n", python_commands[i].name, python_commands[i].summary);
    }
    fputs("\nexamples:\n"
          "  dtcheck run --backend ./mine.py cast\n"
          "  dtcheck eval cast f32:3.14 --to bf16\n"
          "  dtcheck bench cast/f32\n",
          stream);
}

/* See backends/host/hosted.h. `argv` starts at MODULE. */
static int host(char **argv) {
    char **end = argv;
    while (*end && strcmp(*end, "--") != 0) {
        end++;
    }
    if (!*end || end - argv < 2) {
        fatal("host is how dtcheck starts its workers; see `dtcheck --help`");
    }
    *end++ = NULL;
    int argc = 0;
    while (end[argc]) {
        argc++;
    }
    static dt_backend backend;
    hosted_main *entry;
    dt_error error;
    require(load_hosted(argv[0], &entry, &error), &error);
    require(load_backend(argv[1], (const char *const *)argv + 2, &backend, &error), &error);
    return entry(&backend, argc, end);
}

static int dispatch(char **argv) {
    const char *name = argv[1];
    static words names;
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            return run_command(commands[i], argv[0], argv + 2);
        }
        words_add(&names, commands[i]->name);
    }
    for (int i = 0; i < PYTHON_COMMAND_COUNT; i++) {
        if (strcmp(name, python_commands[i].name) == 0) {
            python_commands[i].run(argv + 1);
        }
        words_add(&names, python_commands[i].name);
    }
    if (strcmp(name, "--version") == 0) {
        puts("dtcheck " DTCHECK_VERSION);
    } else if (strcmp(name, "--prefix") == 0) {
        char *prefix = installed_prefix();
        puts(prefix);
        free(prefix);
    } else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
               strcmp(name, "help") == 0) {
        print_help(stdout);
    } else {
        dt_error error;
        require(fail_unknown(&error, *name == '-' ? "flag" : "command", name, &names,
                             "see `dtcheck --help`"),
                &error);
    }
    return EXIT_PASSED;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_COULD_NOT_RUN;
    }
    /* A closed pipe or a limit on file size then gives a message, and nothing is left behind. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (strcmp(argv[1], "host") == 0) {
        return host(argv + 2);
    }
    inherit_formats();
    int status = strcmp(argv[1], "match") == 0 ? match_command(argv + 2) : dispatch(argv);
    flush_standard_output();
    return status;
}
