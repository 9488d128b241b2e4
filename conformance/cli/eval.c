/* dtcheck eval. The worker reads the operands; see worker/evaluate.c. */
#include "child.h"
#include "install_paths.h"
#include "names.h"
#include "run_cases.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The reference takes rule values as its options. */
static words eval_command_line(const arguments *given) {
    const char *backend = flag_value(given, "--backend");
    words rules = flag_values(given, "--rule"), options = flag_values(given, "--option");
    if (rules.count && backend && strcmp(backend, "reference") != 0) {
        fatal("--rule is for the reference, and %s follows its own; leave out --backend", backend);
    }
    for (size_t i = 0; i < rules.count; i++) {
        dt_rule rule;
        dt_rules set = {0};
        dt_error error;
        require(read_setting(rules.items[i], &rule, &set, &error), &error);
        if (set.value[DT_RULE_ROUNDING] == DT_ROUND_STOCHASTIC) {
            fatal("the reference has no generator for rounding=stochastic; use cast_stochastic");
        }
        words_take(&options, setting_in(&set, rule));
    }
    words line = hosted_command("worker", backend ? backend : "reference", &options);
    words_free(&rules);
    words_free(&options);
    return line;
}

static int eval(const arguments *given) {
    static const char *const passed[] = {"--to",      "--scale",   "--zero-point", "--tensor-scale",
                                         "--b-scale", "--rows",    "--axis",       "--weight",
                                         "--bias",    "--epsilon", "--block-size", "--bit-count"};
    if (given->operands.count < 2) {
        fatal("eval needs an operation and its operands, such as: eval add f16:1 f16:0x3c01");
    }
    words line = eval_command_line(given);
    words_add(&line, "eval");
    for (size_t i = 0; i < sizeof passed / sizeof *passed; i++) {
        const char *value = flag_value(given, passed[i]);
        words_add(&line, value ? value : "");
    }
    words_add(&line, flag_value(given, "--symmetric") ? "symmetric" : "");
    for (size_t i = 0; i < given->operands.count; i++) {
        words_add(&line, given->operands.items[i]);
    }
    pid_t worker = fork();
    if (worker == 0) {
        become(&line);
    }
    words_free(&line);
    int status = 0;
    if (worker < 0 || waitpid(worker, &status, 0) < 0) {
        fatal("cannot start a worker");
    }
    if (WIFSIGNALED(status)) {
        fprintf(stderr, "dtcheck: the backend died of %s\n", signal_name(WTERMSIG(status)));
        return EXIT_FAILED;
    }
    return WEXITSTATUS(status);
}

const command eval_command = {
    "eval",
    "compute one result and show its bits",
    "OP DTYPE:VALUE...",
    (const flag[]){FORMATS_FLAG,
                   BACKEND_FLAGS(" (default: reference)"),
                   {"--to", "DTYPE", "the dtype of codes, or of the result"},
                   {"--scale", "S", "the scale, of the tensor or of each block (default: 1)"},
                   {"--zero-point", "Z", "the zero point, likewise (default: 0)"},
                   {"--block-size", "N", "the elements in a block (default: all of them)"},
                   {"--tensor-scale", "S", "the second scale of NVFP4 (default: 1)"},
                   {"--b-scale", "S", "in scaled_matmul, the scale of b; --scale is that of a"},
                   {"--bit-count", "N", "the bits in the random value of cast_stochastic"},
                   {"--symmetric", NULL, "the symmetric form of choose_qparams"},
                   {"--rows", "N", "make the operands N rows of a matrix, not one vector"},
                   {"--axis", "A", "the axis of those rows to work along: 0 or 1 (default: 1)"},
                   {"--weight", "W,W,...", "a norm's weight, or one for all columns (default: 1)"},
                   {"--bias", "B,B,...", "the bias of layer_norm, likewise (default: 0)"},
                   {"--epsilon", "E", "the epsilon of a norm (default: 1e-5)"},
                   {"--rule", "NAME=VALUE", "a rule value for the reference; may be repeated"},
                   {0}},
    "A value is a number or 0x bits, and a complex one is re,im. scalar:VALUE is a host scalar.\n"
    "For a reduction, a row or a quantization the operands are one vector; for a product, two.\n"
    "block_dequantize takes FORMAT HEX..., and block_quantize DTYPE FORMAT VALUE...\n"
    "block_matmul takes FORMAT HEX... DTYPE:X,X,...: one row, and one column.\n"
    "A scale is [DTYPE:]S,S,... and a zero point Z,Z,..., with one for each block or one for "
    "all.\n\n"
    "examples:\n"
    "  dtcheck eval cast f64:0x3ff0100000001000 --to bf16\n"
    "  dtcheck eval cast f32:1000 --to f8e4m3fn --rule f8_overflow=saturate\n"
    "  dtcheck eval cast_stochastic f32:1.1 u32:200 --to f8e4m3fn --bit-count 8\n"
    "  dtcheck eval divide f16:169 scalar:13.0 --backend cpu\n"
    "  dtcheck eval rms_norm f16:3 f16:4 --weight 1,2 --epsilon 0\n"
    "  dtcheck eval quantize f32:0.25 f32:0.75 --to qint8 --scale 0.5\n"
    "  dtcheck eval dequantize_blocked u4:9 u4:7 --block-size 1 --scale f16:2,4 --zero-point 8\n"
    "  dtcheck eval block_dequantize q4_0 003c 000102030405060708090a0b0c0d0e0f\n"
    "  dtcheck eval scaled_matmul f8e5m2:4 f8e5m2:0.001 f8e5m2:4 f8e5m2:1 --to f32 \\\n"
    "      --rule accumulator=h100\n",
    eval};
