/* Processes that a backend started, and that have left their worker's process group. Only Linux
 * can find them; elsewhere these do nothing. */
#ifndef DTCHECK_ORPHANS_H
#define DTCHECK_ORPHANS_H

/* Makes this process the parent of each descendant that loses its own. */
void adopt_orphans(void);

/* Kills the children that it has gained since, and theirs. No worker may be left to wait for. */
void kill_orphans(void);

#endif
