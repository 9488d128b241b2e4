/* What the runner and a worker say to each other, over a socket at WORKER_CHANNEL. The runner
 * sends a case id on a line. The worker's lines start with one of the letters below. */
#ifndef DTCHECK_PROTOCOL_H
#define DTCHECK_PROTOCOL_H

enum { WORKER_CHANNEL = 3 };

enum {
    MESSAGE_READY = 'H',    /* the backend, as JSON; once, at the start */
    MESSAGE_PROGRESS = 'P', /* a percentage of the current case; restarts the timeout */
    MESSAGE_CRASHING = 'C', /* "CAUSE SENTENCE", from a signal handler; CAUSE is - if unknown */
    MESSAGE_OUTCOME = 'R',  /* the outcome, as JSON */
    MESSAGE_WARNING = 'W',  /* a likely mistake that fails no case; at any time */
    MESSAGE_FATAL = 'F'     /* why the whole run cannot go on */
};

#endif
