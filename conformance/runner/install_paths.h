/* Where the program's other parts are, and the commands that start them. The caller frees what
 * is returned. What is missing is fatal. */
#ifndef DTCHECK_INSTALL_PATHS_H
#define DTCHECK_INSTALL_PATHS_H

#include "words.h"

/* The path of this program. */
char *program_path(void);

/* The folder that holds bin/, include/, lib/ and share/. */
char *installed_prefix(void);

/* The stock file NAME.KIND.yaml if `given` is such a name and no file, and else `given`. */
char *stock_or_given(const char *given, const char *kind);

/* Sets up the environment that the Python package needs, and starts a command that runs `module`
 * of the oracle or the reports. The interpreter is dtcheck's own; the one that DTCHECK_PYTHON names
 * for backends is taken only if that cannot run the module. */
words python_command(const char *module);

/* The command that hands `backend` to the hosted program `module`, up to its own arguments. */
words hosted_command(const char *module, const char *backend, const words *options);

/* Becomes the command. */
_Noreturn void become(const words *command);

#endif
