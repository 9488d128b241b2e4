/* dtcheck merge */
#include "junit.h"
#include "output_file.h"
#include "run_cases.h"
#include "summary.h"
#include "totals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool same_words(const words *a, const words *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = strcmp(a->items[i], b->items[i]) == 0;
    }
    return same;
}

/* What sets two shards apart as different runs, or NULL. Their machines may differ. */
static const char *difference(const record *a, const record *b) {
    static const struct {
        int text;
        const char *name;
    } alike[] = {{BACKEND_NAME, "backend"},           {BACKEND_VERSION, "backend version"},
                 {BACKEND_EVIDENCE, "evidence"},      {RECORD_ORACLE, "oracle"},
                 {RECORD_COMMIT, "commit"},           {RECORD_PROFILE, "profile"},
                 {RECORD_KNOWN, "known-failure list"}};
    for (size_t i = 0; i < sizeof alike / sizeof *alike; i++) {
        if (strcmp(a->texts[alike[i].text], b->texts[alike[i].text]) != 0) {
            return alike[i].name;
        }
    }
    bool same_cases =
        a->total == b->total && a->full == b->full && same_words(&a->selectors, &b->selectors);
    return !same_words(&a->options, &b->options) ? "backend options"
           : a->shard_count != b->shard_count    ? "number of shards"
           : a->strict != b->strict              ? "use of --strict"
           : !same_cases                         ? "selection of cases"
                                                 : NULL;
}

static void check_shards(const record *shards, const words *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        const char *differing = difference(&shards[0], &shards[i]);
        if (differing) {
            fatal("%s and %s are not shards of one run: they differ in their %s", paths->items[0],
                  paths->items[i], differing);
        }
        if (!shards[i].complete) {
            fatal("%s is of an interrupted run; run that shard again", paths->items[i]);
        }
        for (size_t j = 0; j < i; j++) {
            if (shards[j].shard == shards[i].shard) {
                fatal("shard %" PRId64 "/%" PRId64 " is given twice: in %s and %s", shards[i].shard,
                      shards[i].shard_count, paths->items[j], paths->items[i]);
            }
        }
    }
    for (int64_t shard = 1; shard <= shards[0].shard_count; shard++) {
        size_t i = 0;
        while (i < paths->count && shards[i].shard != shard) {
            i++;
        }
        if (i == paths->count) {
            fatal("shard %" PRId64 "/%" PRId64 " is missing", shard, shards[0].shard_count);
        }
    }
}

static int by_shard(const void *a, const void *b) {
    return (int)(((const record *)a)->shard - ((const record *)b)->shard);
}

static int by_index(const void *a, const void *b) {
    int64_t x = ((const outcome *)a)->index, y = ((const outcome *)b)->index;
    return (x > y) - (x < y);
}

/* Moves every case into the first shard, which then describes the whole. */
static void join(record *shards, size_t count) {
    qsort(shards, count, sizeof *shards, by_shard);
    record *whole = &shards[0];
    for (size_t i = 1; i < count; i++) {
        for (size_t j = 0; j < shards[i].count; j++) {
            record_add(whole, &shards[i].cases[j]);
        }
        for (size_t j = 0; j < shards[i].warnings.count; j++) {
            words_add_once(&whole->warnings, shards[i].warnings.items[j]);
        }
        whole->partial_pack |= shards[i].partial_pack;
        whole->lacks_cases |= shards[i].lacks_cases;
        whole->seconds += shards[i].seconds;
        shards[i].count = 0;
        record_free(&shards[i]);
    }
    whole->shard_count = 1;
    if (whole->count) {
        qsort(whole->cases, whole->count, sizeof *whole->cases, by_index);
    }
    for (int64_t i = 0; i < whole->total || i < (int64_t)whole->count; i++) {
        if (i == (int64_t)whole->count || i == whole->total || whole->cases[i].index != i) {
            fatal("the shards do not hold each of their %" PRId64 " cases once", whole->total);
        }
    }
}

static int merge(const arguments *given) {
    const words *paths = &given->operands;
    if (paths->count == 0) {
        fatal("merge needs the result files of the shards; see `dtcheck merge --help`");
    }
    static record *shards; /* static, so that a fatal error leaks nothing */
    shards = allocate(paths->count, sizeof *shards);
    dt_error error;
    for (size_t i = 0; i < paths->count; i++) {
        require(record_load(&shards[i], paths->items[i], &error), &error);
    }
    check_shards(shards, paths);
    join(shards, paths->count);
    write_record(flag_value(given, "--json"), record_write, shards);
    write_record(flag_value(given, "--junit"), junit_write, shards);
    print_summary(shards, "");
    flush_standard_output();
    int status = report_exit_status(shards);
    record_free(shards);
    free(shards);
    return status;
}

const command merge_command = {
    "merge",
    "join the results of shards into those of one run",
    "FILE...",
    (const flag[]){{"--json", "F", "write the joined results as JSON"},
                   {"--junit", "F", "write them as JUnit XML"},
                   {0}},
    "The exit status is that of the whole run, or 2 if a shard is missing or given twice.\n\n"
    "examples:\n"
    "  dtcheck run --shard 1/2 --json 1.json\n"
    "  dtcheck run --shard 2/2 --json 2.json\n"
    "  dtcheck merge --json all.json 1.json 2.json\n",
    merge};
