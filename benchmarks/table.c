#include "table.h"

#include "json.h"

#include <inttypes.h>
#include <string.h>

static void print_time(double seconds) {
    static const char *const units[] = {"s ", "ms", "us", "ns"};
    int unit = 0;
    for (; unit < 3 && seconds < 1; unit++) {
        seconds *= 1000;
    }
    printf(" %7.2f %s", seconds, units[unit]);
}

/* A backend's words may hold anything, and must not control the terminal. */
static void print_plainly(const char *text) {
    while (*text) {
        const char *start = text;
        uint32_t character = next_character(&text);
        bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);
        if (is_control || character == 0xfffd) {
            putchar('?');
        } else {
            fwrite(start, 1, (size_t)(text - start), stdout);
        }
    }
}

static bool has_products(const bench_jobs *run) {
    for (int i = 0; i < run->count; i++) {
        if (bench_is_kernel(&run->jobs[i]) && bench_is_product(run->jobs[i].call.op)) {
            return true;
        }
    }
    return false;
}

static void print_figures(const bench_jobs *run, const bench_job *job) {
    print_time(job->seconds);
    printf(" %6.1f%% %9.2f", 100 * job->spread, (double)job->bytes / job->seconds / 1e9);
    if (!bench_is_kernel(job)) {
        return;
    }
    printf(" %10.2f", (double)bench_items(&job->call) / job->seconds / 1e9);
    double operations = (double)bench_operations(&job->call);
    if (operations > 0) {
        printf(" %9.2f", operations / job->seconds / 1e9);
    } else if (has_products(run)) {
        printf(" %9s", "-");
    }
    const bench_job *copy = bench_find_copy(run, job->bytes);
    if (copy && copy->seconds > 0) {
        printf(" %7.0f%%", 100 * copy->seconds / job->seconds);
    } else {
        printf(" %8s", "-");
    }
}

static bool is_timed_with_adapter(const bench_job *job) {
    return job->includes_adapter && job->verdict <= BENCH_WRONG;
}

static void print_job(const bench_jobs *run, const bench_job *job, int width) {
    printf("%-*s %11" PRId64, width, job->name,
           bench_is_kernel(job) ? bench_elements(&job->call) : job->bytes);
    if (job->seconds > 0 && job->verdict != BENCH_FAILED) {
        print_figures(run, job);
    }
    if (is_timed_with_adapter(job)) {
        printf("  includes adapter%s", job->verdict == BENCH_GOOD ? ": " : ";");
    }
    if (job->verdict != BENCH_GOOD) {
        printf("  %s: ", bench_verdict_name(job->verdict));
    }
    print_plainly(job->note);
    printf("\n");
}

void bench_print_table(const char *heading, const bench_jobs *run) {
    int width = (int)strlen("download"), counts[BENCH_VERDICTS] = {0}, adapted = 0;
    for (int i = 0; i < run->count; i++) {
        int length = (int)strlen(run->jobs[i].name);
        width = length > width ? length : width;
    }
    print_plainly(heading);
    printf("\n\n%-*s %11s %10s %7s %9s %10s%s %8s\n", width, "kernel", "elements", "median",
           "spread", "GB/s", "G items/s", has_products(run) ? "   G ops/s" : "", "of copy");
    for (int i = 0; i < run->count; i++) {
        const bench_job *job = &run->jobs[i];
        counts[job->verdict] += bench_is_kernel(job) || job->verdict == BENCH_FAILED;
        adapted += is_timed_with_adapter(job);
        if (!bench_is_kernel(job) && bench_is_kernel(job - 1)) {
            printf("\n%-*s %11s\n", width, "limit", "bytes");
        }
        print_job(run, job, width);
    }
    if (has_products(run)) {
        printf("\nA product's items are multiply-adds, and each is two operations.\n");
    }
    printf("\n%d verified, %d wrong, %d failed, %d skipped", counts[BENCH_GOOD],
           counts[BENCH_WRONG], counts[BENCH_FAILED], counts[BENCH_SKIPPED]);
    if (counts[BENCH_SUSPECT]) {
        printf(", %d suspect", counts[BENCH_SUSPECT]);
    }
    printf("\n");
    if (adapted) {
        printf(
            "A time that includes the adapter is not the library's own: each call also wraps the "
            "operands\nand copies the result. docs/prepared-calls.md says how to leave that "
            "out.\n");
    }
}
