/* dtcheck bench. It checks the flags, and hands them to the benchmarks' runner. */
#include "bench_plan.h"
#include "fatal.h"
#include "install_paths.h"
#include "load.h"
#include "run_cases.h"

#include <stdlib.h>

enum { CALL_TIMEOUT = 60, LOAD_TIMEOUT = 300 };

static void read_sizes(const arguments *given, bench_plan *plan) {
    flag_count(given, "--elements", 0, INT64_C(1) << 36);
    words sizes = flag_values(given, "--elements");
    plan->sizes = allocate(sizes.count, sizeof *plan->sizes);
    for (size_t i = 0; i < sizes.count; i++) {
        plan->sizes[plan->size_count++] = strtoll(sizes.items[i], NULL, 10);
    }
    words_free(&sizes);
}

static int run_plan(const bench_plan *plan) {
    char *path = installed_prefix();
    append(&path, "/lib/dtcheck/bench_runner.so");
    int (*entry)(const bench_plan *) = NULL;
    dt_error error;
    require(find_function(path, "dt_bench_main", &entry, &error), &error);
    free(path);
    return entry(plan);
}

static int bench(const arguments *given) {
    const char *declared = flag_value(given, "--profile");
    /* Many short repetitions tell more on a shared machine than a few long ones. */
    bench_plan plan = {.selectors = &given->operands,
                       .threads = (int)flag_count(given, "--threads", 1, 4096),
                       .repetitions = (int)flag_count(given, "--repetitions", 15, 10000),
                       .min_seconds = flag_seconds(given, "--min-time", 0.001),
                       .timeout = flag_seconds(given, "--timeout", CALL_TIMEOUT),
                       .load_timeout = flag_seconds(given, "--timeout", LOAD_TIMEOUT),
                       .shapes = flag_values(given, "--shape"),
                       .scales = flag_values(given, "--scales"),
                       .layouts = flag_values(given, "--layout"),
                       .json = flag_value(given, "--json"),
                       .profile = declared ? declared : "",
                       .list = flag_value(given, "--list")};
    read_sizes(given, &plan);
    plan.profile_source = declared ? stock_or_given(declared, "profile") : copy_text("");
    plan.command = backend_command(given, "bench", "cpu");
    words_take(&plan.command, format("%d", plan.threads));
    int status = run_plan(&plan);
    words_free(&plan.command);
    words_free(&plan.shapes);
    words_free(&plan.scales);
    words_free(&plan.layouts);
    free(plan.profile_source);
    free(plan.sizes);
    return status;
}

const command bench_command = {
    "bench",
    "measure throughput, beside a memory copy",
    "[SELECTOR...]",
    (const flag[]){
        BACKEND_FLAGS(" (default: cpu)"),
        {"--profile", "P", "the departures that it declares, as for `run`"},
        {"--threads", "N", "threads for the backend and the copy"},
        {"--elements", "N", "a size to measure; may be repeated (default: in and out of cache)"},
        {"--shape", "S", "extents, such as 512x768, or a shape of products; may be repeated"},
        {"--layout", "L", "how the inputs are stored, or the axis to work along; likewise"},
        {"--scales", "S", "of scaled_matmul: tensor, row, group, block, mx or nvfp4; likewise"},
        {"--repetitions", "N", "how many times to measure each"},
        {"--min-time", "S", "the least seconds for one repetition"},
        {"--timeout", "S", "allow S seconds for one call (default: 60), or the backend to load"},
        {"--json", "F", "write the results as Google Benchmark's JSON"},
        {"--list", NULL, "print the names and measure nothing"},
        {0}},
    "Each kernel's output is verified before, while and after it is timed. One that is wrong,\n"
    "crashes or hangs gives exit status 1, and the others go on.\n\n"
    "A tensor has 1 to 4 extents. A product has MxKxN or BxMxKxN, and with _nk after them its\n"
    "second operand is stored N by K. Its named shapes take their size from --elements: square,\n"
    "square_nk, vector (by a matrix), vector_nk, matrix_vector, batch4, batch8 and batched.\n"
    "The layouts are dense, transposed, permuted, interleaved, strided, broadcast_row,\n"
    "broadcast_column, first_axis, middle_axis, all_axes and short_rows.\n"
    "--shape, --layout and --scales also take `all`.\n\n"
    "examples:\n"
    "  dtcheck bench\n"
    "  dtcheck bench --threads 1 --elements 65536 'cast/f32/*'\n"
    "  dtcheck bench --shape 512x768 --layout transposed add/f16/f16\n"
    "  dtcheck bench --shape 4096x4096x1 --shape 1x4096x11008_nk matmul/bf16/bf16\n"
    "  dtcheck bench --shape vector_nk --scales group scaled_matmul/bf16/i4/bf16\n"
    "  dtcheck bench --backend ./mine.so --json speed.json\n",
    bench};
