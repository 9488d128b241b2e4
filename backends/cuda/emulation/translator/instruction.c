#include "instruction.h"

#include "forms.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 8, MOST_OPERANDS = 5 };

/* A word alone; the words of `{a, b}` or of `d|p`; or the base and offset of `[a+4]`. */
typedef struct operand {
    token words[MOST_WORDS];
    int count;
} operand;

typedef struct instruction {
    token text;
    opcode code;
    const form *form;
    operand operands[MOST_OPERANDS];
    int count;
} instruction;

void print_word(token word) {
    if (word.start[0] == '0' && word.length > 2 &&
        is_among((token){word.start + 1, 1}, "f|F|d|D")) {
        printf("0x%.*sULL", word.length - 2, word.start + 2);
    } else if (isdigit((unsigned char)word.start[0]) || word.start[0] == '-') {
        printf("(%.*sULL)", word.length - (word.start[word.length - 1] == 'U'), word.start);
    } else {
        bool marked = word.start[0] == '%';
        fputs(marked ? "r_" : "v_", stdout);
        for (int i = marked; i < word.length; i++) {
            putchar(isalnum((unsigned char)word.start[i]) ? word.start[i] : '_');
        }
    }
}

static operand read_operand(void) {
    const char *close = accept("{") ? "}" : accept("[") ? "]" : NULL;
    const char *between = !close ? "|" : *close == '}' ? "," : "+";
    operand made = {.count = 0};
    do {
        if (made.count == MOST_WORDS) {
            fail("an operand has more than %d parts", MOST_WORDS);
        }
        made.words[made.count++] = take();
    } while (accept(between));
    if (close) {
        expect(close);
    }
    return made;
}

static token type_of(const instruction *it, int from_end) {
    return it->code.parts[it->code.count - 1 - from_end];
}

static int width_of(token type) {
    return (int)strtol(type.start + 1, NULL, 10);
}

static const token *find_part(const instruction *it, const char *words) {
    for (int i = 1; i < it->code.count; i++) {
        if (is_among(it->code.parts[i], words)) {
            return &it->code.parts[i];
        }
    }
    return NULL;
}

static token word_of(const instruction *it, int index) {
    if (!it->operands[index].words[0].start || (index > 0 && it->operands[index].count != 1)) {
        fail("%.*s has operands of an unknown form", TEXT(it->text));
    }
    return it->operands[index].words[0];
}

/* Opens a call of get_TYPE or put_TYPE. Only the two approximations flush f64. */
static void open_access(const instruction *it, const char *verb, token type) {
    bool flushes = find_part(it, "ftz") &&
                   (equals(type, "f32") || (equals(type, "f64") && find_part(it, "approx")));
    printf("%s_%s%.*s(", verb, flushes ? "flushed_" : "", TEXT(type));
}

static void print_rounding(const instruction *it) {
    const token *mode = find_part(it, "rz|rm|rp|rzi|rmi|rpi");
    printf("PTX_R%c", mode ? toupper(mode->start[1]) : 'N');
}

static void print_code(const instruction *it) {
    for (const char *at = it->form->code; *at; at++) {
        if (*at == '#') {
            print_word(word_of(it, *++at - '0'));
        } else if (*at != '$') {
            putchar(*at);
        } else if (*++at == 'R') {
            print_rounding(it);
        } else if (*at == 'W' || *at == 'D') {
            printf("%d", width_of(type_of(it, *at == 'D')));
        } else {
            open_access(it, "get", type_of(it, 0));
            print_word(word_of(it, *at - '0'));
            putchar(')');
        }
    }
}

/* Starts an assignment. `_` is a destination that keeps nothing. */
static void print_destination(token word) {
    if (equals(word, "_")) {
        fputs("(void)", stdout);
    } else {
        print_word(word);
        fputs(" = ", stdout);
    }
}

static void print_second_destination(const instruction *it, const char *value) {
    if (it->operands[0].count == 2) {
        print_destination(it->operands[0].words[1]);
        printf("(%s); ", value);
    }
}

static void print_move(const instruction *it) {
    const operand *to = &it->operands[0], *from = &it->operands[1];
    int width = width_of(type_of(it, 0));
    fputs("uint64_t all = 0", stdout);
    for (int i = 0; i < from->count; i++) {
        fputs(" | (uint64_t)(", stdout);
        print_word(from->words[i]);
        printf(" & UINT64_MAX >> %d) << %d", from->count > 1 ? 64 - width / from->count : 0,
               i * width / from->count);
    }
    fputs("; ", stdout);
    for (int i = 0; i < to->count; i++) {
        print_destination(to->words[i]);
        printf("(all >> %d); ", i * width / to->count);
    }
}

static void print_access(const instruction *it, bool stores) {
    const operand *values = &it->operands[stores], *place = &it->operands[!stores];
    token type = type_of(it, 0);
    fputs("uint64_t address = 0", stdout);
    for (int i = 0; i < place->count; i++) {
        fputs(" + ", stdout);
        print_word(place->words[i]);
    }
    printf(", bytes = %d; %sint%d_t *at = ", values->count * width_of(type) / 8,
           type.start[0] == 's' ? "" : "u", width_of(type));
    print_code(it);
    for (int i = 0; i < values->count; i++) {
        fputs("; ", stdout);
        if (stores) {
            printf("at[%d] = ", i);
            print_word(values->words[i]);
        } else {
            print_destination(values->words[i]);
            printf("at[%d]", i);
        }
    }
    fputs("; ", stdout);
}

static void print_shuffle(const instruction *it) {
    fputs("int lane = ", stdout);
    print_code(it);
    fputs("; ", stdout);
    print_destination(word_of(it, 0));
    fputs("ptx_shuffle(", stdout);
    print_word(word_of(it, 1));
    fputs(", lane, ", stdout);
    print_word(word_of(it, 4));
    fputs("); ", stdout);
    print_second_destination(it, "lane >= 0");
}

static void print_test(const instruction *it) {
    fputs("bool truth = ", stdout);
    print_code(it);
    fputs("; ", stdout);
    print_destination(word_of(it, 0));
    fputs("truth; ", stdout);
    print_second_destination(it, "!truth");
}

static void print_assignment(const instruction *it) {
    if (it->operands[0].count != 1) {
        fail("%.*s has a destination of an unknown form", TEXT(it->text));
    }
    print_destination(word_of(it, 0));
    if (it->form->kind == GIVES_BITS) {
        putchar('(');
    } else {
        open_access(it, "put", type_of(it, it->form->kind == GIVES_CONVERTED));
    }
    print_code(it);
    fputs("); ", stdout);
}

/* Parameters and results are variables in memory, so a function gets the address of each. */
static void translate_call(void) {
    token result = {"0", 1};
    if (accept("(")) {
        result = take();
        expect(")");
        expect(",");
    }
    print_word(take());
    putchar('(');
    print_word(result);
    for (token next = take(); !equals(next, ";"); next = take()) {
        if (!is_among(next, ",|(|)")) {
            fputs(", ", stdout);
            print_word(next);
        }
    }
    puts(");");
}

/* The count of operands that the form reads or writes. */
static int operands_of(const form *it) {
    if (it->kind == MOVES || it->kind == LOADS || it->kind == STORES) {
        return 2;
    }
    int count = it->kind == GIVES_SHUFFLED ? MOST_OPERANDS : 0;
    for (const char *at = strpbrk(it->code, "$#"); at; at = strpbrk(at + 1, "$#")) {
        count = isdigit((unsigned char)at[1]) && at[1] - '0' >= count ? at[1] - '0' + 1 : count;
    }
    return count;
}

void translate_instruction(token text) {
    if (equals(text, "call") || equals(text, "call.uni")) {
        translate_call();
        return;
    }
    instruction it = {.text = text, .code = split_opcode(text)};
    it.form = find_form(&it.code);
    if (!it.form) {
        fail("unknown instruction %.*s", TEXT(text));
    }
    if (!equals(peek(), ";")) {
        do {
            it.operands[it.count++] = read_operand();
        } while (it.count < MOST_OPERANDS && accept(","));
    }
    expect(";");
    if (it.count != operands_of(it.form)) {
        fail("%.*s has operands of an unknown form", TEXT(text));
    }
    fputs("{ ", stdout);
    switch (it.form->kind) {
    case MOVES:
        print_move(&it);
        break;
    case LOADS:
    case STORES:
        print_access(&it, it.form->kind == STORES);
        break;
    case GIVES_SHUFFLED:
        print_shuffle(&it);
        break;
    case GIVES_TRUTH:
        print_test(&it);
        break;
    case GIVES_NOTHING:
        print_code(&it);
        fputs("; ", stdout);
        break;
    default:
        print_assignment(&it);
    }
    puts("}");
}
