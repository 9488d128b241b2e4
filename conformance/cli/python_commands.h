/* The commands that are written in Python. `argv` starts at the command's name. */
#ifndef DTCHECK_PYTHON_COMMANDS_H
#define DTCHECK_PYTHON_COMMANDS_H

_Noreturn void run_oracle(char **argv);

/* `report`, `compare`, `history` or `cluster`. Exits with the command's status, or with
 * EXIT_COULD_NOT_RUN if the interpreter ended in any other way. */
_Noreturn void run_reports(char **argv);

#endif
