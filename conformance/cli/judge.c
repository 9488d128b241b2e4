/* dtcheck judge */
#include "run_cases.h"

static record judge_folder(const arguments *given, run_mode mode) {
    if (!given->operands.count) {
        fatal("judge needs the folder of an export; see `dtcheck judge --help`");
    }
    arguments rest = *given;
    rest.operands = (words){given->operands.items + 1, given->operands.count - 1};
    return judge_cases(&rest, given->operands.items[0], mode);
}

static int judge(const arguments *given) {
    return report_cases(given, judge_folder);
}

const command judge_command = {
    "judge",
    "check outputs that were made elsewhere, as by a simulator",
    "DIR [SELECTOR...]",
    (const flag[]){
        {"--profile", "P", "the departures that the design declares: a file, or a stock name"},
        {"--known", "F", "its known failures: a file, or a stock name"},
        FORMATS_FLAG,
        REPORT_FLAGS,
        {"--strict", NULL, "pass only if nothing is left unchecked"},
        {0}},
    "DIR is an export, or a folder inside one. Beside each expected output, such as 0.out0.hex,\n"
    "put 0.out0.actual.hex or 0.out0.actual.npy. Selectors choose the cases that the design has.\n"
    "Exit status: 0 all passed, 1 something failed or a file is missing or bad, 2 it could not "
    "run.\n\n"
    "examples:\n"
    "  dtcheck oracle export --to vectors --format hex cast/f32/bf16/values\n"
    "  dtcheck judge vectors\n"
    "  dtcheck judge --profile chip.yaml --junit results.xml vectors 'cast/f32/*'\n",
    judge};
