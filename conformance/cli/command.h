/* A command declares its flags and help as data, and is handed its arguments already sorted.
 * Whatever is wrong with them is fatal. */
#ifndef DTCHECK_COMMAND_H
#define DTCHECK_COMMAND_H

#include "fatal.h"
#include "words.h"

typedef struct flag {
    const char *name;  /* "--backend" */
    const char *value; /* its name in the help, or NULL for a switch */
    const char *help;
} flag;

typedef struct arguments {
    const char *program; /* as it was typed */
    words flags;         /* name, value, name, value, ...; the value of a switch is "" */
    words operands;
} arguments;

typedef struct command {
    const char *name;
    const char *summary;
    const char *operands; /* their names in the help */
    const flag *flags;    /* ended by one with no name */
    const char *details;  /* the end of the help: examples, at the least */
    int (*run)(const arguments *given);
} command;

/* run_command acts on this flag before it runs a command that declares it. */
#define FORMATS_FLAG                                                                               \
    { "--formats", "F", "float formats of your own: a file, or a stock name" }

/* Describes the formats of a file or a stock name, for this process and those that it starts. */
void use_formats(const char *source);

/* Parses `argv`, which holds what follows the command's name, and runs it or prints its help. */
int run_command(const command *command, const char *program, char **argv);

/* The last value given, or NULL. */
const char *flag_value(const arguments *given, const char *name);

/* Every value given. The caller frees the list. */
words flag_values(const arguments *given, const char *name);

/* A whole number from 1 to `most`. */
int64_t flag_count(const arguments *given, const char *name, int64_t otherwise, int64_t most);

/* A number of seconds above 0. */
double flag_seconds(const arguments *given, const char *name, double otherwise);

/* Fatal, with the error's message, unless `status` is DT_OK. */
void require(dt_status status, const dt_error *error);

/* main.c lists these. */
extern const command run_cases_command, list_command, eval_command, probe_command, merge_command,
    bench_command, promote_command, dtypes_command, judge_command;

#endif
