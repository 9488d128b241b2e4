/* The instructions that can be translated, and what each means in C. */
#ifndef DTCHECK_PTX_FORMS_H
#define DTCHECK_PTX_FORMS_H

#include "tokens.h"

/* What becomes of a form's code. */
enum {
    GIVES_VALUE,     /* an expression of the opcode's last type */
    GIVES_CONVERTED, /* an expression of the type before that */
    GIVES_BITS,      /* an expression whose bits are stored as they are */
    GIVES_TRUTH,     /* a condition; a second destination gets its opposite */
    GIVES_SHUFFLED,  /* a source lane; a second destination gets whether it was in range */
    GIVES_NOTHING,   /* a statement */
    MOVES,           /* `mov`, whose operands may be lists */
    LOADS,           /* an expression that makes a pointer of `address` and `bytes` */
    STORES
};

/* A pattern has a part for each part of the opcode. `|` separates what a part may be, and one that
 * starts with `?` may be absent. In the code,
 *
 *   $1 to $4   are operands as values of the opcode's last type; operand 0 is the destination
 *   #0 to #4   are their bits
 *   $W, $D     are the width of the last type, and of the type before it
 *   $R         is the rounding, such as PTX_RZ
 *
 * With `.ftz`, values are flushed as they are read and stored. The functions are in ptx.h. */
typedef struct form {
    const char *pattern;
    int kind;
    const char *code;
} form;

enum { MOST_PARTS = 8 };
typedef struct opcode {
    token parts[MOST_PARTS];
    int count;
} opcode;

opcode split_opcode(token text);

/* The first form that fits every part; NULL if none does. */
const form *find_form(const opcode *code);

#endif
