/* `dtcheck dtypes`: the fields, range and predicates of every dtype. */
#include "command.h"
#include "described_formats.h"

#include <dtcheck/dtcheck.h>

#include <inttypes.h>

static bool has_inf(dt_dtype dtype) {
    return dt_limits_of(dtype).has_inf;
}

static bool has_nan(dt_dtype dtype) {
    return dt_limits_of(dtype).has_nan;
}

static bool has_negative_zero(dt_dtype dtype) {
    return dt_limits_of(dtype).has_negative_zero;
}

static const struct {
    const char *key;
    const char *word;
    bool (*holds)(dt_dtype dtype);
} predicates[] = {
    {"is_float", "float", dt_is_float},
    {"is_int", "int", dt_is_int},
    {"is_complex", "complex", dt_is_complex},
    {"is_quantized", "quantized", dt_is_quantized},
    {"is_signed", "signed", dt_is_signed},
    {"is_numeric", "numeric", dt_is_numeric},
    {"has_inf", "inf", has_inf},
    {"has_nan", "nan", has_nan},
    {"has_negative_zero", "-0", has_negative_zero},
};
enum { PREDICATE_COUNT = sizeof predicates / sizeof predicates[0] };

static const dt_format *part_of(dt_dtype dtype) {
    return dt_format_of(dt_format_of(dtype)->part);
}

/* Integers are written in full, since a double rounds the largest of 64 bits. */
static dt_text limit_text(dt_dtype dtype, double limit, bool exact) {
    dt_text text;
    dt_limits limits = dt_limits_of(dtype);
    if (part_of(dtype)->kind & DT_FLOATS) {
        snprintf(text.text, sizeof text.text, "%g", limit);
        return exact ? dt_value_text(DT_F64, &limit) : text;
    }
    if (limit == limits.largest) {
        snprintf(text.text, sizeof text.text, "%" PRIu64, UINT64_MAX >> (64 - limits.digits));
    } else {
        snprintf(text.text, sizeof text.text, "%" PRId64, (int64_t)limit);
    }
    return text;
}

static void print_row(dt_dtype dtype) {
    const dt_format *part = part_of(dtype);
    dt_limits limits = dt_limits_of(dtype);
    printf("%-13s %4d ", dt_name(dtype), dt_dtype_bits(dtype));
    if (part->kind & DT_FLOATS) {
        printf("%3d %4d %4d", part->exponent_bits, part->mantissa_bits, part->bias);
    } else {
        printf("%3s %4s %4s", "-", "-", "-");
    }
    printf(" %20s %20s %12s", limit_text(dtype, limits.lowest, false).text,
           limit_text(dtype, limits.largest, false).text,
           limit_text(dtype, limits.least_positive, false).text);
    for (int i = 0; i < PREDICATE_COUNT; i++) {
        if (predicates[i].holds(dtype)) {
            printf(" %s", predicates[i].word);
        }
    }
    putchar('\n');
}

static void print_object(dt_dtype dtype) {
    const dt_format *row = dt_format_of(dtype), *part = part_of(dtype);
    dt_limits limits = dt_limits_of(dtype);
    printf("  {\"name\": \"%s\", \"id\": %d, \"numpy\": \"%s\", \"dlpack_code\": %d, "
           "\"bits\": %d, \"size\": %d, \"part\": \"%s\",\n",
           row->name, dtype, row->numpy_name, row->dlpack_code, row->bits, row->size, part->name);
    printf("   \"exponent_bits\": %d, \"mantissa_bits\": %d, \"bias\": %d,\n", part->exponent_bits,
           part->mantissa_bits, part->bias);
    printf("   \"lowest\": %s, \"largest\": %s, \"least_positive\": %s, \"least_normal\": %s, "
           "\"epsilon\": %s",
           limit_text(dtype, limits.lowest, true).text,
           limit_text(dtype, limits.largest, true).text,
           limit_text(dtype, limits.least_positive, true).text,
           limit_text(dtype, limits.least_normal, true).text,
           limit_text(dtype, limits.epsilon, true).text);
    for (int i = 0; i < PREDICATE_COUNT; i++) {
        printf(",%s\"%s\": %s", i == 0 ? "\n   " : " ", predicates[i].key,
               predicates[i].holds(dtype) ? "true" : "false");
    }
    puts(dt_next_dtype(dtype) ? "}," : "}\n]}");
}

static void print_block_formats(bool json) {
    if (json) {
        puts("{\"format\": \"dtcheck-block-formats\", \"version\": 1, \"block_formats\": [");
    } else {
        puts("name    elements bytes  bits ggml encoder choices");
    }
    for (dt_block_format id = DT_NO_BLOCK_FORMAT + 1; id < DT_BLOCK_FORMAT_END; id++) {
        const dt_block_info *row = dt_block_of(id);
        const char *encoder = row->encoder == DT_ENCODER_RULE ? "pinned" : "bounded";
        char ggml[16];
        snprintf(ggml, sizeof ggml, "%d", row->ggml_type);
        if (json) {
            printf("  {\"name\": \"%s\", \"id\": %d, \"elements\": %d, \"bytes\": %d, "
                   "\"ggml_type\": %s, \"encoder\": \"%s\"}%s\n",
                   row->name, id, row->elements, row->bytes, row->ggml_type < 0 ? "null" : ggml,
                   encoder, id + 1 < DT_BLOCK_FORMAT_END ? "," : "\n]}");
            continue;
        }
        printf("%-7s %8d %5d %5.2f %4s %s", row->name, row->elements, row->bytes,
               8.0 * row->bytes / row->elements, row->ggml_type < 0 ? "-" : ggml, encoder);
        for (dt_rule rule = 0, shown = 0; rule < DT_RULE_END; rule++) {
            if (row->rules >> rule & 1) {
                printf("%s%s", shown++ ? " " : "  ", dt_rule_of(rule)->name);
            }
        }
        putchar('\n');
    }
}

static int list_dtypes(const arguments *given) {
    if (given->operands.count > 0) {
        fatal("dtypes takes no operand, but got \"%s\"; it prints every dtype",
              given->operands.items[0]);
    }
    bool json = flag_value(given, "--json") != NULL;
    if (flag_value(given, "--blocks")) {
        print_block_formats(json);
        return EXIT_PASSED;
    }
    if (json) {
        fputs("{\"format\": \"dtcheck-dtypes\", \"version\": 1", stdout);
        write_formats_field(stdout);
        puts(", \"dtypes\": [");
    } else {
        printf("%-13s bits exp mant bias %20s %20s %12s properties\n", "name", "lowest", "largest",
               "least > 0");
    }
    for (dt_dtype dtype = dt_next_dtype(DT_NO_DTYPE); dtype; dtype = dt_next_dtype(dtype)) {
        (json ? print_object : print_row)(dtype);
    }
    return EXIT_PASSED;
}

const command dtypes_command = {
    .name = "dtypes",
    .summary = "print the fields, range and predicates of every dtype",
    .operands = "",
    .flags =
        (const flag[]){
            {"--json", NULL, "print JSON, with every digit"},
            {"--blocks", NULL, "print the block formats instead, such as q4_0"},
            FORMATS_FLAG,
            {NULL, NULL, NULL},
        },
    .details =
        "The fields and range of a complex dtype are those of its parts, and of a quantized dtype\n"
        "those of its codes.\n\n"
        "  dtcheck dtypes\n"
        "  dtcheck dtypes --blocks\n"
        "  dtcheck dtypes --json\n",
    .run = list_dtypes,
};
