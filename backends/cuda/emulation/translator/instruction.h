/* One instruction of PTX, as one statement of C on standard output. */
#ifndef DTCHECK_PTX_INSTRUCTION_H
#define DTCHECK_PTX_INSTRUCTION_H

#include "tokens.h"

/* Prints a number, or the C name of a register, a variable, a label or a function. */
void print_word(token word);

/* Reads what follows the opcode, up to its semicolon. */
void translate_instruction(token text);

#endif
