/* `dtcheck eval`: one call, from text. */
#include "evaluate.h"

#include "backend_query.h"
#include "eval_blocks.h"
#include "eval_operands.h"
#include "eval_scales.h"
#include "execute.h"
#include "fatal.h"
#include "names.h"
#include "output_file.h"

#include <dtcheck/compute.h>
#include <dtcheck/text.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static dt_error failure;

static void require(dt_status status) {
    if (status != DT_OK) {
        fatal("%s", failure.message);
    }
}

/* A number is the first of these that holds it, as in Python. */
static dt_view read_host_scalar(char *text) {
    static const dt_dtype kinds[] = {DT_BOOL, DT_I64, DT_U64, DT_F64, DT_C128};
    dt_view view;
    if (strchr(text, ':')) {
        view = read_operands(&text, 0, NULL);
    } else {
        bool truth = strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
        bool whole = !text[strspn(text, "+-0123456789")];
        size_t kind = truth ? 0 : whole ? 1 : 3;
        view = new_view(DT_C128, 0, NULL);
        while (dt_parse_element(kinds[kind], text, view.data, &failure) != DT_OK) {
            require(++kind < sizeof kinds / sizeof *kinds ? DT_OK : DT_ERROR_VALUE);
        }
        view.dtype = kinds[kind];
    }
    view.flags = DT_HOST_SCALAR;
    return view;
}

static void read_pointwise(dt_call *call, char **operands, int64_t count) {
    const dt_operation *operation = dt_operation_of(call->op);
    const int64_t one = 1;
    if (count != operation->inputs) {
        fatal("%s takes %d operand%s, not %d", operation->name, operation->inputs,
              operation->inputs > 1 ? "s" : "", (int)count);
    }
    for (int i = 0; i < count; i++) {
        call->in[i] = strncasecmp(operands[i], "scalar:", 7) == 0
                          ? read_host_scalar(operands[i] + 7)
                          : read_operands(&operands[i], 1, &one);
    }
}

/* "f8e8m0:1,4" is two scales along the inner axis of operand 0 or 1. One alone is 0-d. */
static dt_view read_product_scale(const char *text, int operand) {
    dt_dtype dtype = strchr(text, ':') ? take_dtype(&text) : DT_F32;
    words each = words_split(*text ? text : "1", ',');
    int64_t shape[] = {1, 1};
    shape[1 - operand] = (int64_t)each.count;
    dt_view view = new_view(dtype, each.count == 1 ? 0 : 2, shape);
    read_list(&each, &view);
    words_free(&each);
    return view;
}

static void read_dot_product(dt_call *call, char **argv, int64_t count) {
    char **operands = argv + OPERANDS;
    if (count % 2) {
        fatal("%s takes two vectors of one length, one after the other",
              dt_operation_of(call->op)->name);
    }
    if (call->op == DT_OP_SCALED_MATMUL) {
        call->in[2] = read_product_scale(argv[SCALE], 0);
        call->in[3] = read_product_scale(argv[B_SCALE], 1);
    }
    call->in[0] = read_operands(operands, 2, (int64_t[]){1, count / 2});
    call->in[1] = read_operands(operands + count / 2, 2, (int64_t[]){count / 2, 1});
}

/* The weight or the bias for the rows of `x`. */
static dt_view read_columns(const dt_view *x, const char *flag, const char *text) {
    dt_view view = new_view(x->dtype, 1, &x->shape[x->rank - 1]);
    words each = words_split(text, ',');
    if (each.count != 1 && (int64_t)each.count != view.shape[0]) {
        fatal("%s has %d values; give one, or one for each of the %d columns", flag,
              (int)each.count, (int)view.shape[0]);
    }
    read_list(&each, &view);
    words_free(&each);
    return view;
}

static int64_t read_row_count(const char *text, int64_t operands) {
    char *end;
    long long rows = strtoll(text, &end, 10);
    if (*end || rows < 1 || operands % rows) {
        fatal("--rows is \"%s\"; give a number that divides the %d operands", text, (int)operands);
    }
    return rows;
}

static void read_rows(dt_call *call, char **argv, int64_t count) {
    int form = dt_operation_of(call->op)->form, rank = *argv[ROWS] ? 2 : 1;
    int64_t rows = rank == 2 ? read_row_count(argv[ROWS], count) : 1;
    const int64_t shape[] = {rows, count / rows};
    call->in[0] = read_operands(argv + OPERANDS, rank, shape + 2 - rank);
    if (form == DT_FORM_NORM) {
        dt_view *epsilon = &call->in[dt_input_with_role(call->op, DT_ROLE_EPSILON)];
        *epsilon = read_parameter(DT_F64, argv[EPSILON], "1e-5", 0);
        epsilon->flags = DT_HOST_SCALAR;
        call->in[1] = read_columns(call->in, "--weight", *argv[WEIGHT] ? argv[WEIGHT] : "1");
        if (dt_role_of(call->op, 2) == DT_ROLE_BIAS) {
            call->in[2] = read_columns(call->in, "--bias", *argv[BIAS] ? argv[BIAS] : "0");
        }
    } else if (*argv[AXIS]) {
        if (strcmp(argv[AXIS], "0") != 0 && (rank == 1 || strcmp(argv[AXIS], "1") != 0)) {
            fatal("--axis is \"%s\"; give 0, or with --rows 0 or 1", argv[AXIS]);
        }
        call->axis = argv[AXIS][0] - '0';
    } else if (rank == 2 || form == DT_FORM_ALONG_AXIS) {
        call->axis = rank - 1;
    }
}

static void read_vector(dt_call *call, char **argv, int64_t count) {
    call->in[0] = read_operands(argv + OPERANDS, 1, &count);
    read_scales(call, argv);
    if (call->op == DT_OP_UNPACK) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): read_flags has set the dtype */
        call->count = count * 8 / dt_format_of(call->dtype)->bits;
    }
}

static int32_t read_bit_count(const char *text) {
    char *end;
    long bits = strtol(text, &end, 10);
    if (*end || bits < 1 || bits > 32) {
        fatal("cast_stochastic needs --bit-count N, from 1 to 32");
    }
    return (int32_t)bits;
}

static void refuse_unless(bool taken, const char *value, const char *flag, const char *op) {
    if (*value && !taken) {
        fatal("%s takes no %s", op, flag);
    }
}

static void read_flags(dt_call *call, char **argv) {
    const dt_operation *operation = dt_operation_of(call->op);
    int form = operation->form;
    bool affine = form == DT_FORM_QUANTIZE || form == DT_FORM_DEQUANTIZE;
    bool requested = operation->gives == DT_GIVES_REQUESTED || form == DT_FORM_QPARAMS;
    refuse_unless(requested || form == DT_FORM_DEQUANTIZE, argv[TO], "--to", operation->name);
    refuse_unless(dt_input_with_role(call->op, DT_ROLE_SCALE) >= 0, argv[SCALE], "--scale",
                  operation->name);
    refuse_unless(form == DT_FORM_SCALED_MATMUL, argv[B_SCALE], "--b-scale", operation->name);
    refuse_unless(affine, argv[ZERO_POINT], "--zero-point", operation->name);
    refuse_unless(call->op == DT_OP_QUANTIZE_BLOCKED || call->op == DT_OP_DEQUANTIZE_BLOCKED,
                  argv[BLOCK_SIZE], "--block-size", operation->name);
    refuse_unless(dt_input_with_role(call->op, DT_ROLE_TENSOR_SCALE) >= 0, argv[TENSOR_SCALE],
                  "--tensor-scale", operation->name);
    refuse_unless(form == DT_FORM_QPARAMS, argv[SYMMETRIC], "--symmetric", operation->name);
    refuse_unless(dt_op_has_rows(call->op), argv[ROWS], "--rows", operation->name);
    refuse_unless(dt_op_has_rows(call->op) && form != DT_FORM_NORM, argv[AXIS], "--axis",
                  operation->name);
    refuse_unless(form == DT_FORM_NORM, argv[WEIGHT], "--weight", operation->name);
    refuse_unless(dt_input_with_role(call->op, DT_ROLE_BIAS) >= 0, argv[BIAS], "--bias",
                  operation->name);
    refuse_unless(form == DT_FORM_NORM, argv[EPSILON], "--epsilon", operation->name);
    refuse_unless(form == DT_FORM_STOCHASTIC, argv[BIT_COUNT], "--bit-count", operation->name);
    call->bit_count = form == DT_FORM_STOCHASTIC ? read_bit_count(argv[BIT_COUNT]) : 0;
    if (requested && !*argv[TO]) {
        fatal("%s needs --to DTYPE", operation->name);
    }
    if (*argv[TO]) {
        require(read_dtype(argv[TO], &call->dtype, &failure));
    }
    if (form == DT_FORM_DEQUANTIZE && *argv[TO] && dt_call_float_result(call) != call->dtype) {
        fatal("%s cannot give %s; use f32, f16 or bf16", operation->name, dt_name(call->dtype));
    }
    call->symmetric = *argv[SYMMETRIC] != '\0';
}

/* The reference may refuse to mix dtypes that the backend mixes, so that is left to the backend. */
static void prepare(const dt_backend *backend, dt_call *call) {
    dt_status status = dt_prepare(call, NULL, &failure);
    if (status == DT_ERROR_DTYPE && backend->result_dtype &&
        dt_operation_of(call->op)->form == DT_FORM_ELEMENTWISE) {
        call->out[0] = dt_dense_view(NULL, DT_NO_DTYPE, 1, (int64_t[]){1});
    } else {
        require(status);
    }
    status = ask_backend(backend, call, &failure);
    if (cause_of_bug(status)) {
        fprintf(stderr, "dtcheck: %s\n", failure.message);
        exit(EXIT_FAILED);
    }
    if (status == DT_UNSUPPORTED) {
        fatal("%s lacks this %s: %s", backend->name, dt_operation_of(call->op)->name,
              failure.message);
    }
    require(status);
    for (int i = 0; i < dt_operation_of(call->op)->outputs; i++) {
        call->out[i] = new_view(call->out[i].dtype, call->out[i].rank, call->out[i].shape);
    }
}

static void print_outputs(const dt_call *call) {
    for (int output = 0; output < dt_operation_of(call->op)->outputs; output++) {
        const dt_view *out = &call->out[output];
        for (int64_t i = 0; i < dt_view_count(out); i++) {
            puts(dt_element_text(out->dtype, element_at(out->data, out->dtype, i)).text);
        }
    }
}

int evaluate(const dt_backend *backend, char **argv) {
    static dt_call call; /* it owns its buffers until the process ends */
    dt_op op;
    require(read_operation(argv[OP], &op, &failure));
    call = dt_call_of(op);
    read_flags(&call, argv);
    int64_t count = 0;
    while (argv[OPERANDS + count]) {
        count++;
    }
    if (is_per_element(op)) {
        read_pointwise(&call, argv + OPERANDS, count);
    } else if (dt_op_is_product(op)) {
        read_dot_product(&call, argv, count);
    } else if (op == DT_OP_BLOCK_QUANTIZE || op == DT_OP_BLOCK_DEQUANTIZE) {
        read_block_operands(&call, argv + OPERANDS, count);
    } else if (op == DT_OP_BLOCK_MATMUL) {
        read_block_product(&call, argv + OPERANDS, count);
    } else if (dt_op_has_rows(op)) {
        read_rows(&call, argv, count);
    } else {
        read_vector(&call, argv, count);
    }
    prepare(backend, &call);
    executor exec = {.backend = backend};
    dt_status status = execute_unguarded(&exec, &call, &failure);
    if (status != DT_OK) {
        fprintf(stderr, "dtcheck: %s\n", failure.message);
        bool bad_input = status == DT_UNSUPPORTED || status == DT_ERROR_VALUE;
        return bad_input ? EXIT_COULD_NOT_RUN : EXIT_FAILED;
    }
    (op == DT_OP_BLOCK_QUANTIZE ? print_encoded_blocks : print_outputs)(&call);
    flush_standard_output();
    return EXIT_PASSED;
}
