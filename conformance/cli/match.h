/* dtcheck match: how the Python commands use the program's selectors. It is not in the help. */
#ifndef DTCHECK_MATCH_H
#define DTCHECK_MATCH_H

/* `argv` is a mode and then selectors. Standard input has case ids, one a line.
 *
 *   cases   prints what `dtcheck list` would for a pack of those ids
 *   each    prints a line for each selector: the ids that it matches, as in a profile
 *
 * A bad selector is fatal. */
int match_command(char **argv);

#endif
