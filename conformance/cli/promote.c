/* `dtcheck promote`: one result dtype, or a profile's whole table and its faults. */
#include "command.h"
#include "names.h"

#include <dtcheck/dtcheck.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct query {
    dt_rules rules;
    dt_op op; /* DT_NO_OP asks for the common dtype */
} query;

static query read_query(const arguments *given) {
    query asked = {.op = DT_NO_OP};
    dt_error error;
    const char *profile = flag_value(given, "--profile"), *op = flag_value(given, "--op");
    int value = DT_PROMOTION_REFERENCE;
    if (profile) {
        require(read_rule_value(DT_RULE_PROMOTION, profile, &value, &error), &error);
    }
    asked.rules.value[DT_RULE_PROMOTION] = (uint8_t)value;
    /* Of the nine, only the reference widens a product of bytes. */
    asked.rules.value[DT_RULE_INT_MATMUL] =
        value == DT_PROMOTION_REFERENCE ? DT_MATMUL_I32 : DT_MATMUL_OPERAND;
    if (op) {
        require(read_operation(op, &asked.op, &error), &error);
        int form = dt_operation_of(asked.op)->form;
        if (form != DT_FORM_ELEMENTWISE && form != DT_FORM_REDUCE && form != DT_FORM_MATMUL) {
            fatal("%s does not promote; give --op an elementwise operation, a reduction or matmul",
                  op);
        }
    }
    return asked;
}

/* The values alone: a condition takes no part. */
static size_t operand_count(const query *asked) {
    return asked->op == DT_NO_OP ? 2 : (size_t)dt_value_count(asked->op);
}

static dt_view tensor_of(dt_dtype dtype) {
    return (dt_view){.dtype = dtype, .rank = 2};
}

/* `values` has one view for each operand. */
static dt_status ask(const query *asked, const dt_view *values, dt_dtype *result, dt_error *error) {
    if (asked->op == DT_NO_OP && values[0].rank > 0 && values[1].rank > 0) {
        return dt_promote(values[0].dtype, values[1].dtype, &asked->rules, result, error);
    }
    dt_call call = dt_call_of(asked->op == DT_NO_OP ? DT_OP_ADD : asked->op);
    for (int input = 0; input < dt_operation_of(call.op)->inputs; input++) {
        bool is_value = dt_role_of(call.op, input) == DT_ROLE_VALUE;
        dt_call_set_input(&call, input, is_value ? *values++ : tensor_of(DT_BOOL));
    }
    return dt_result_dtype(&call, &asked->rules, result, error);
}

/* Reads a number as the host scalar that a language would make of it; else DT_NO_DTYPE. */
static dt_dtype read_scalar(const char *typed, double value[2]) {
    if (strcasecmp(typed, "true") == 0 || strcasecmp(typed, "false") == 0) {
        return dt_parse_element(DT_BOOL, typed, value, NULL) == DT_OK ? DT_BOOL : DT_NO_DTYPE;
    }
    if (!*typed || strpbrk(typed, "xX")) {
        return DT_NO_DTYPE; /* bits have no kind */
    }
    bool whole = typed[strspn(typed, "+-0123456789")] == '\0';
    const dt_dtype tried[] = {whole ? DT_I64 : DT_F64, whole ? DT_U64 : DT_C128};
    for (int i = 0; i < 2; i++) {
        if (dt_parse_element(tried[i], typed, value, NULL) == DT_OK) {
            return tried[i];
        }
    }
    if (whole) {
        fatal("\"%s\" is no 64-bit integer; give a dtype, a smaller integer or a float", typed);
    }
    return DT_NO_DTYPE;
}

/* The view of a host scalar points to `value`. */
static dt_view read_operand(const char *typed, double value[2]) {
    dt_dtype scalar = read_scalar(typed, value);
    if (scalar != DT_NO_DTYPE) {
        return (dt_view){.data = value, .dtype = scalar, .flags = DT_HOST_SCALAR};
    }
    const char *colon = strrchr(typed, ':');
    bool zero_d = colon && strcasecmp(colon, ":0d") == 0;
    char *name = format("%.*s", (int)(zero_d ? colon - typed : (long)strlen(typed)), typed);
    dt_view view = {.rank = zero_d ? 0 : 2};
    dt_error error;
    dt_status status = read_dtype(name, &view.dtype, &error);
    free(name);
    require(status, &error);
    return view;
}

static int print_result(const query *asked, const words *operands) {
    static const char *const counts[DT_INPUTS_END + 1] = {"no operand",    "one operand",
                                                          "two operands",  "three operands",
                                                          "four operands", "five operands"};
    if (operands->count != operand_count(asked)) {
        fatal("promote takes %s here, or none for the whole table; see `dtcheck promote --help`",
              counts[operand_count(asked)]);
    }
    double scalars[DT_INPUTS_END][2];
    dt_view values[DT_INPUTS_END] = {{0}};
    for (size_t i = 0; i < operands->count; i++) {
        values[i] = read_operand(operands->items[i], scalars[i]);
    }
    dt_dtype result;
    dt_error error;
    dt_status status = ask(asked, values, &result, &error);
    if (status != DT_OK) {
        fprintf(stderr, "dtcheck: %s\n", error.message);
        return status == DT_UNSUPPORTED ? EXIT_COULD_NOT_RUN : EXIT_FAILED;
    }
    puts(dt_name(result));
    return EXIT_PASSED;
}

/* Row and column DT_NO_DTYPE are blank, so a refusal passes through a chain of look-ups. */
typedef struct table {
    dt_dtype cell[DT_DTYPE_END][DT_DTYPE_END];
    dt_status status[DT_DTYPE_END][DT_DTYPE_END];
    dt_dtype shown[DT_DTYPE_END]; /* the dtypes that mix with some other */
    int count;
} table;

static void fill_table(const query *asked, table *all) {
    for (dt_dtype a = DT_NO_DTYPE + 1; a < DT_DTYPE_END; a++) {
        bool mixes = false;
        for (dt_dtype b = DT_NO_DTYPE + 1; b < DT_DTYPE_END; b++) {
            dt_view values[DT_INPUTS_END] = {tensor_of(a)};
            for (int i = 1; i < DT_INPUTS_END; i++) {
                values[i] = tensor_of(b); /* a column stands for every value after the first */
            }
            all->status[a][b] = ask(asked, values, &all->cell[a][b], NULL);
            mixes = mixes || (a != b && all->status[a][b] == DT_OK);
        }
        if (mixes) {
            all->shown[all->count++] = a;
        }
    }
}

static const char *cell_text(const table *all, dt_dtype a, dt_dtype b) {
    dt_status status = all->status[a][b];
    return status == DT_OK ? dt_name(all->cell[a][b]) : status == DT_UNSUPPORTED ? "?" : "-";
}

/* The heading is row -1, and the names of the rows are column -1. */
static const char *grid_text(const table *all, int row, int column) {
    if (row < 0 || column < 0) {
        return row == column ? "" : dt_name(all->shown[row < 0 ? column : row]);
    }
    return cell_text(all, all->shown[row], all->shown[column]);
}

static int column_width(const table *all, int column) {
    int width = 0;
    for (int row = -1; row < all->count; row++) {
        int length = (int)strlen(grid_text(all, row, column));
        width = length > width ? length : width;
    }
    return width;
}

static void print_grid(const table *all) {
    for (int row = -1; row < all->count; row++) {
        for (int column = -1; column < all->count - 1; column++) {
            printf("%-*s ", column_width(all, column), grid_text(all, row, column));
        }
        puts(grid_text(all, row, all->count - 1));
    }
    puts("\nThe row is the left operand. - is refused, and ? is not known.");
}

static void print_loners(const table *all) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1, next = 0; dtype < DT_DTYPE_END; dtype++) {
        if (all->shown[next] == dtype) {
            next++;
        } else if (all->status[dtype][dtype] == DT_OK) {
            printf("%s goes only with itself, and gives %s\n", dt_name(dtype),
                   cell_text(all, dtype, dtype));
        } else if (all->status[dtype][dtype] != DT_UNSUPPORTED) {
            printf("%s is refused\n", dt_name(dtype));
        }
    }
}

static void print_commutativity(const table *all) {
    for (dt_dtype a = DT_NO_DTYPE + 1; a < DT_DTYPE_END; a++) {
        for (dt_dtype b = a + 1; b < DT_DTYPE_END; b++) {
            if (all->cell[a][b] != all->cell[b][a]) {
                printf("commutative: no; %s with %s gives %s, and the other way round %s\n",
                       dt_name(a), dt_name(b), cell_text(all, a, b), cell_text(all, b, a));
                return;
            }
        }
    }
    puts("commutative: yes");
}

static void print_associativity(const table *all) {
    int different = 0, refused = 0;
    char *example = NULL;
    for (int index = 0; index < all->count * all->count * all->count; index++) {
        dt_dtype a = all->shown[index / all->count / all->count];
        dt_dtype b = all->shown[index / all->count % all->count],
                 c = all->shown[index % all->count];
        dt_dtype left = all->cell[all->cell[a][b]][c], right = all->cell[a][all->cell[b][c]];
        if (left == right) {
            continue;
        }
        ++*(left && right ? &different : &refused);
        if (!example) {
            example = format("(%s, %s), %s gives %s, but %s, (%s, %s) gives %s", dt_name(a),
                             dt_name(b), dt_name(c), dt_name(left), dt_name(a), dt_name(b),
                             dt_name(c), dt_name(right));
        }
    }
    if (!example) {
        puts("associative: yes");
        return;
    }
    printf("associative: no; %d triples give two dtypes, and %d give one in only one grouping\n"
           "  %s\n",
           different, refused, example);
    free(example);
}

/* What a quantized dtype holds depends on its scale, so no loss is claimed for it. */
static bool loses(dt_dtype result, dt_dtype operand) {
    return result != DT_NO_DTYPE && !dt_is_quantized(result) && !dt_is_quantized(operand) &&
           !dt_dtype_holds(result, operand);
}

static void print_losses(const table *all) {
    char *lines = NULL;
    int count = 0;
    for (dt_dtype a = DT_NO_DTYPE + 1; a < DT_DTYPE_END; a++) {
        for (dt_dtype b = DT_NO_DTYPE + 1; b < DT_DTYPE_END; b++) {
            dt_dtype result = all->cell[a][b];
            bool listed_in_reverse = b < a && all->cell[b][a] == result;
            if (!listed_in_reverse && (loses(result, a) || loses(result, b))) {
                append(&lines, "  %s with %s gives %s\n", dt_name(a), dt_name(b), dt_name(result));
                count++;
            }
        }
    }
    printf("pairs that lose values: %d\n%s", count, lines ? lines : "");
    free(lines);
}

/* These mix with nothing, so they need no place in the table. */
static void print_described(const query *asked) {
    for (dt_dtype dtype = dt_next_dtype(DT_DTYPE_END - 1); dtype; dtype = dt_next_dtype(dtype)) {
        dt_view values[DT_INPUTS_END];
        for (int i = 0; i < DT_INPUTS_END; i++) {
            values[i] = tensor_of(dtype);
        }
        dt_dtype result;
        bool is_taken = ask(asked, values, &result, NULL) == DT_OK;
        if (operand_count(asked) == 1) {
            printf("%-13s %s\n", dt_name(dtype), is_taken ? dt_name(result) : "-");
        } else if (is_taken) {
            printf("%s goes only with itself, and gives %s\n", dt_name(dtype), dt_name(result));
        } else {
            printf("%s is refused\n", dt_name(dtype));
        }
    }
}

static void print_table(const query *asked) {
    table all = {.count = 0};
    fill_table(asked, &all);
    if (operand_count(asked) == 1) {
        for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
            printf("%-13s %s\n", dt_name(dtype), cell_text(&all, dtype, dtype));
        }
        print_described(asked);
        return;
    }
    if (all.count > 0) {
        print_grid(&all);
    }
    print_loners(&all);
    print_described(asked);
    int gives = dt_operation_of(asked->op)->gives;
    if (all.count > 0 && gives != DT_GIVES_COMPARISON && gives != DT_GIVES_TRUTH) {
        putchar('\n');
        print_commutativity(&all);
        print_associativity(&all);
        print_losses(&all);
    }
}

static int promote(const arguments *given) {
    query asked = read_query(given);
    if (given->operands.count > 0) {
        return print_result(&asked, &given->operands);
    }
    print_table(&asked);
    return EXIT_PASSED;
}

const command promote_command = {
    .name = "promote",
    .summary = "print the dtype that operands promote to, or a whole table",
    .operands = "[OPERAND OPERAND]",
    .flags =
        (const flag[]){
            {"--profile", "P", "whose promotion: see below (default: reference)"},
            {"--op", "OP", "the result of this operation, not the common dtype"},
            FORMATS_FLAG,
            {NULL, NULL, NULL},
        },
    .details =
        "P is reference, numpy, array_api, torch, jax, maidenx, torsh, volta or mxnet.\n"
        "An operand is a tensor (f32), a 0-d tensor (f32:0d) or a host scalar (true, 3, 1.5, or\n"
        "0,1 for a complex one). With either of the last two, the operation is add unless given.\n"
        "The exit status is 1 if the profile refuses the operands, and 2 if it has no answer.\n\n"
        "  dtcheck promote i8 u8\n"
        "  dtcheck promote --profile torch f16 f64:0d\n"
        "  dtcheck promote --profile jax --op divide i32 2\n"
        "  dtcheck promote --profile maidenx\n",
    .run = promote,
};
