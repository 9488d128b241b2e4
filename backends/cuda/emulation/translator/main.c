/* ptx_to_c FILE OUTPUT: translates the PTX in a file that nvcc made into C, a function for each
 * kernel. It fails on any directive or instruction that it does not know.
 *
 * A register becomes an unsigned variable that holds its bits. A variable in memory becomes an
 * array, and its name the address of that. */
#include "instruction.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MOST_KERNELS = 4096, MOST_PARAMETERS = 64 };

static token kernels[MOST_KERNELS];
static int kernel_count;

static long number(void) {
    return strtol(take().start, NULL, 0);
}

static void skip_statement(void) {
    while (!equals(take(), ";")) {
    }
}

static int width_of_type(token type) {
    if (type.start[0] != '.' ||
        !is_among((token){type.start + 1, type.length - 1},
                  "b8|s8|u8|b16|s16|u16|f16|b32|s32|u32|f32|b64|s64|u64|f64")) {
        fail("unknown type %.*s", TEXT(type));
    }
    return (int)strtol(type.start + 2, NULL, 10);
}

/* A register starts as rubbish, as it does on a GPU. */
static void declare_registers(void) {
    bool predicates = accept(".pred");
    int width = predicates ? 1 : width_of_type(take());
    do {
        token name = take();
        bool numbered = accept("<");
        for (long i = 0, count = numbered ? number() : 1; i < count; i++) {
            printf(predicates ? "bool " : "uint%d_t ", width);
            print_word(name);
            printf(numbered ? "%ld" : "", i);
            printf(" = PTX_RUBBISH(%d); ", width);
        }
        if (numbered) {
            expect(">");
        }
    } while (accept(","));
    expect(";");
    putchar('\n');
}

typedef struct variable {
    token name;
    int width;
    long alignment, count;
} variable;

/* What follows the state space. An alignment after `.ptr` is that of what is pointed to. */
static variable read_variable(void) {
    variable made = {.alignment = accept(".align") ? number() : 0, .count = 1};
    made.width = width_of_type(take());
    if (accept(".ptr")) {
        accept(".global");
        expect(".align");
        number();
    }
    made.name = take();
    if (accept("[")) {
        made.count = number();
        expect("]");
    }
    return made;
}

static void declare_variable(bool global) {
    variable it = read_variable();
    printf("%s_Alignas(%ld) uint%d_t of_", global ? "static " : "", it.alignment, it.width);
    print_word(it.name);
    printf("[%ld]", it.count);
    if (accept("=")) {
        fputs(" = {", stdout);
        accept("{");
        do {
            print_word(take());
            putchar(',');
        } while (accept(","));
        accept("}");
        putchar('}');
    }
    expect(";");
    printf("; %sconst uintptr_t ", global ? "static " : "");
    print_word(it.name);
    fputs(" = (uintptr_t)of_", stdout);
    print_word(it.name);
    puts(";");
    if (global) {
        fputs("PTX_GLOBAL(of_", stdout);
        print_word(it.name);
        puts(")");
    }
}

static void translate_statement(token first) {
    if (equals(first, ".reg")) {
        declare_registers();
    } else if (equals(first, ".local") || equals(first, ".param")) {
        declare_variable(false);
    } else if (equals(first, ".pragma")) {
        skip_statement();
    } else if (first.start[0] == '.') {
        fail("unknown directive %.*s", TEXT(first));
    } else if (equals(first, "@")) {
        fputs(accept("!") ? "if (!" : "if (", stdout);
        print_word(take());
        fputs(") ", stdout);
        translate_instruction(take());
    } else if (accept(":")) {
        print_word(first);
        puts(":;");
    } else {
        translate_instruction(first);
    }
}

/* From after the opening brace. Scopes nest as they do in C. */
static void translate_body(void) {
    puts("uint32_t carry = 0;");
    for (int depth = 1; depth > 0;) {
        token first = take();
        if (is_among(first, "{|}")) {
            depth += equals(first, "{") ? 1 : -1;
            printf("%.*s\n", TEXT(first));
        } else {
            translate_statement(first);
        }
    }
}

static int read_parameters(token *names) {
    int count = 0;
    if (accept("(")) {
        while (count < MOST_PARAMETERS && accept(".param")) {
            names[count++] = read_variable().name;
            accept(",");
        }
        expect(")");
    }
    return count;
}

static void translate_kernel(void) {
    token name = take(), parameters[MOST_PARAMETERS];
    int count = read_parameters(parameters);
    if (kernel_count == MOST_KERNELS) {
        fail("there are more than %d kernels", MOST_KERNELS);
    }
    kernels[kernel_count++] = name;
    while (accept(".maxntid") || accept(".minnctapersm")) { /* hints for the register allocator */
        do {
            number();
        } while (accept(","));
    }
    expect("{");
    fputs("static void ", stdout);
    print_word(name);
    puts("(void *const *parameters) {");
    for (int i = 0; i < count; i++) {
        fputs("const uintptr_t ", stdout);
        print_word(parameters[i]);
        printf(" = (uintptr_t)parameters[%d];\n", i);
    }
    translate_body();
}

static void translate_function(void) {
    token result[MOST_PARAMETERS] = {{"nothing", 7}}, parameters[MOST_PARAMETERS];
    read_parameters(result);
    fputs("static void ", stdout);
    print_word(take());
    fputs("(uintptr_t ", stdout);
    print_word(result[0]);
    for (int i = 0, count = read_parameters(parameters); i < count; i++) {
        fputs(", uintptr_t ", stdout);
        print_word(parameters[i]);
    }
    if (accept(";")) {
        puts(");");
        return;
    }
    expect("{");
    puts(") {");
    translate_body();
}

static void translate_module(void) {
    puts("#include \"ptx.h\"");
    while (peek().length > 0) {
        token first = take();
        if (equals(first, ".version") || equals(first, ".target")) {
            take();
        } else if (equals(first, ".address_size")) {
            expect("64");
        } else if (equals(first, ".global") || equals(first, ".const")) {
            declare_variable(true);
        } else if (equals(first, ".entry")) {
            translate_kernel();
        } else if (equals(first, ".func")) {
            translate_function();
        } else if (!equals(first, ".visible") && !equals(first, ".weak")) {
            fail("unknown directive %.*s", TEXT(first));
        }
    }
    puts("static ptx_kernel kernels[] = {");
    for (int i = 0; i < kernel_count; i++) {
        printf("{\"%.*s\", ", TEXT(kernels[i]));
        print_word(kernels[i]);
        puts(", NULL},");
    }
    puts("};\nPTX_MODULE(kernels)");
}

/* An object file has a text for each architecture that keeps its PTX. The last is the newest. */
static char *last_text(const char *bytes, size_t size) {
    static const char mark[] = "\n.version ";
    const char *found = NULL, *end = bytes + size;
    for (const char *at = bytes; (at = memmem(at, end - at, mark, strlen(mark))); at++) {
        found = at + 1;
    }
    return found ? strndup(found, end - found) : NULL;
}

int main(int count, char **arguments) {
    if (count != 3) {
        fputs("usage: ptx_to_c FILE OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    struct stat status;
    FILE *input = fopen(arguments[1], "rb");
    const char *bytes = input && fstat(fileno(input), &status) == 0
                            ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fileno(input), 0)
                            : MAP_FAILED;
    if (bytes == MAP_FAILED || !freopen(arguments[2], "w", stdout)) {
        perror(arguments[bytes == MAP_FAILED ? 1 : 2]);
        return EXIT_FAILURE;
    }
    char *text = last_text(bytes, status.st_size);
    if (!text) {
        fprintf(stderr,
                "%s has no PTX; compile it with --no-compress, for a virtual architecture\n",
                arguments[1]);
        return EXIT_FAILURE;
    }
    read_tokens(text, arguments[1]);
    translate_module();
    free(text);
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
