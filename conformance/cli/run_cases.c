#include "run_cases.h"

#include "catalog.h"
#include "child.h"
#include "described_formats.h"
#include "exported_run.h"
#include "install_paths.h"
#include "known.h"
#include "oracle_cache.h"
#include "output_file.h"
#include "pack_agreement.h"
#include "pack_checksums.h"
#include "pack_coverage.h"
#include "pool.h"
#include "profile_use.h"
#include "provenance.h"
#include "selector.h"
#include "summary.h"
#include "tap.h"
#include "unchecked.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_JOBS = 256, MOST_THREADS = 4096, DEFAULT_TIMEOUT = 60 };

/* Importing a framework from a cold disk can take far longer than any case. */
enum { DEFAULT_LOAD_TIMEOUT = 300 };

typedef struct run_state {
    const arguments *given;
    record run;
    known_list known;
    profile declared;
    pack source;
    words ids;
    bool tap;
    int64_t failed;
} run_state;

words backend_command(const arguments *given, const char *module, const char *otherwise) {
    const char *backend = flag_value(given, "--backend");
    words options = flag_values(given, "--option");
    words command = hosted_command(module, backend ? backend : otherwise, &options);
    words_free(&options);
    return command;
}

void write_record(const char *path, void (*write)(FILE *, const record *), const record *run) {
    if (path) {
        output file;
        output_begin(&file, path);
        write(file.stream, run);
        output_finish(&file);
    }
}

/* The start of a command line that repeats the given flags named in `names`. */
static char *command_line(const arguments *given, const char *name, const char *names) {
    words kept = words_split(names, ' ');
    char *line = NULL;
    append_shell_word(&line, given->program);
    append_shell_word(&line, name);
    if (!flag_value(given, "--backend") && strcmp(name, "judge") != 0) {
        append(&line, " --backend cpu");
    }
    for (size_t i = 0; i < given->flags.count; i += 2) {
        if (words_have(&kept, given->flags.items[i])) {
            append_shell_word(&line, given->flags.items[i]);
            append_shell_word(&line, given->flags.items[i + 1]);
        }
    }
    words_free(&kept);
    return line;
}

static void on_ready(void *context, const node *backend) {
    run_state *work = context;
    record_read_backend(&work->run, backend);
    if (work->tap) {
        tap_begin(work->ids.count);
    }
}

static void on_outcome(void *context, outcome *given) {
    run_state *work = context;
    outcome *result = record_add(&work->run, given);
    result->index = result->index * work->run.shard_count + work->run.shard - 1;
    if (result->eval) {
        char *line = command_line(work->given, "eval", "--backend --option --formats");
        append(&line, " %s", result->eval);
        free(result->eval);
        result->eval = line;
    }
    if (!has_file_fault(result)) {
        known_apply(&work->known, result);
    }
    if (work->run.strict) {
        fail_if_unchecked(result);
    }
    if (outcome_is_wrong(result)) {
        result->reproduce = format("%s%s %s", work->run.texts[RECORD_COMMAND],
                                   work->run.strict ? " --strict" : "", result->id);
    }
    work->failed += result->status == CASE_FAILED;
    if (work->tap) {
        tap_case(work->run.count, result);
        flush_standard_output();
    }
}

static void on_warning(void *context, const char *text) {
    run_state *work = context;
    words_add_once(&work->run.warnings, text);
}

static void on_progress(void *context, double done, const char *id) {
    const run_state *work = context;
    print_progress(done, work->ids.count, work->failed, id);
}

static void read_shard(const arguments *given, record *run) {
    const char *text = flag_value(given, "--shard");
    char *end = NULL;
    run->shard = text ? strtoll(text, &end, 10) : 1;
    run->shard_count = end && *end == '/' ? strtoll(end + 1, &end, 10) : !text;
    if ((end && *end) || run->shard < 1 || run->shard > run->shard_count) {
        fatal("--shard takes I/N with I from 1 to N, such as 2/4, not \"%s\"", text);
    }
}

static void describe_run(const arguments *given, record *run) {
    provenance found = find_provenance();
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    const char *texts[RECORD_TEXTS] = {[RECORD_DTCHECK] = DTCHECK_VERSION,
                                       [RECORD_COMMIT] = found.commit,
                                       [RECORD_STARTED] = started,
                                       [RECORD_PROFILE] = flag_value(given, "--profile"),
                                       [RECORD_KNOWN] = flag_value(given, "--known"),
                                       [MACHINE_NAME] = found.machine,
                                       [MACHINE_CPU] = found.cpu,
                                       [MACHINE_OS] = found.os,
                                       [MACHINE_ARCH] = found.arch};
    for (int i = 0; i < RECORD_TEXTS; i++) {
        run->texts[i] = copy_text(texts[i]);
    }
    run->texts[RECORD_COMMAND] = command_line(
        given, "run", "--backend --option --formats --profile --oracle --threads --timeout");
    run->options = flag_values(given, "--option");
    run->cores = count_cores();
    run->full = flag_value(given, "--full");
    run->strict = flag_value(given, "--strict");
    read_shard(given, run);
    dt_error error;
    for (size_t i = 0; i < given->operands.count; i++) {
        require(selectors_add(&run->selectors, given->operands.items[i], &error), &error);
    }
}

/* Workers open their files after the backend has loaded, and it may have changed directory. */
static char *resolved_path(const char *path) {
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : copy_text(path);
}

/* Each worker reads the profile again. From a pipe, or its own /dev/stdin, it would get nothing,
 * which is a valid profile. */
static void resolve_for_workers(char **source) {
    struct stat status;
    if (stat(*source, &status) != 0 || S_ISDIR(status.st_mode)) {
        return; /* it may be the name of a promotion profile */
    }
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
        fatal("the profile %s is a pipe, and each worker reads it; save it as a file", *source);
    }
    char *resolved = resolved_path(*source);
    free(*source);
    *source = resolved;
}

/* Returns the profile's source for the workers. It is read here so that a mistake shows at once. */
static char *load_lists(run_state *work) {
    const char *known = work->run.texts[RECORD_KNOWN], *named = work->run.texts[RECORD_PROFILE];
    dt_error error;
    if (known) {
        char *path = stock_or_given(known, "known");
        dt_status status = known_load(&work->known, path, &error);
        free(path);
        require(status, &error);
    }
    char *source = named ? stock_or_given(named, "profile") : copy_text("");
    resolve_for_workers(&source);
    require(profile_load(&work->declared, source, &error), &error);
    return source;
}

/* This comes first, since selectors and lists may name the pack's formats. */
static void open_copied_pack(run_state *work) {
    const char *copied = flag_value(work->given, "--oracle");
    dt_error error;
    if (copied) {
        require(pack_open(&work->source, copied, &error), &error);
        require(formats_adopt(node_get(work->source.manifest.root, "formats"), &error), &error);
    }
}

/* Selects the cases of the pack, and verifies it, so that the workers need not. */
static void open_cases(run_state *work, run_mode mode, words *ids) {
    const char *copied = flag_value(work->given, "--oracle");
    record *run = &work->run;
    if (!copied) {
        case_request request = {&run->selectors, run->full, .ids_only = mode == LIST_CASES};
        open_cached_cases(&request, &work->source, ids);
        return;
    }
    dt_error error, unmatched;
    /* Damage is reported first, since it may be why a selector matches nothing. */
    dt_status selected = select_cases(&work->source, &run->selectors, run->full, ids, &unmatched);
    require(pack_verify(&work->source, ids, &error), &error);
    run->partial_pack = pack_is_partial(&work->source);
    char *missing = describe_missing_cases(&work->source, &run->selectors);
    run->lacks_cases = missing;
    if (selected != DT_OK && missing) {
        fatal("%.*s in %s, which is a partial pack; make one that has those cases with `dtcheck "
              "oracle --out DIR`",
              (int)strcspn(unmatched.message, ";"), unmatched.message, copied);
    }
    require(selected, &unmatched);
    if (missing) {
        words_take(&run->warnings, missing);
    }
}

static void check_pack_without_checksums(run_state *work) {
    if (!pack_has_checksums(&work->source)) {
        dt_error error;
        require(pack_compare_with_reference(&work->source, &work->ids, &error), &error);
        words_add_once(&work->run.warnings,
                       "The pack has no checksums, so it is unverified, except that the reference "
                       "agrees with it. Make it again with `dtcheck oracle --out DIR`.");
    }
}

/* Shards take the cases in turn, so each gets its share of slow ones. */
static void choose_cases(run_state *work, run_mode mode) {
    static words all;
    open_cases(work, mode, &all);
    record *run = &work->run;
    run->texts[RECORD_ORACLE] = copy_text(work->source.oracle_version);
    run->total = (int64_t)all.count;
    if (run->shard_count > run->total) {
        fatal("%" PRId64 " cases are too few for %" PRId64 " shards", run->total, run->shard_count);
    }
    for (int64_t i = run->shard - 1; i < run->total; i += run->shard_count) {
        words_add(&work->ids, all.items[i]);
    }
    words_free(&all);
}

record run_cases(const arguments *given, run_mode mode) {
    static run_state work; /* static, so that a fatal error leaks nothing */
    static pool_plan plan;
    work = (run_state){.given = given, .tap = mode == RUN_WITH_TAP};
    open_copied_pack(&work);
    describe_run(given, &work.run);
    int64_t jobs =
        flag_count(given, "--jobs", mode == LIST_SUPPORTED ? 1 : work.run.cores, MOST_JOBS);
    int64_t threads = flag_count(given, "--threads", 0, MOST_THREADS);
    plan = (pool_plan){.ids = &work.ids,
                       .timeout = flag_seconds(given, "--timeout", DEFAULT_TIMEOUT),
                       .load_timeout = flag_seconds(given, "--timeout", DEFAULT_LOAD_TIMEOUT)};
    /* Callables import their libraries late, and many compile again for each shape. */
    if (getenv("DTCHECK_HOST")) {
        plan.times_each_call = true;
        plan.load_timeout = DEFAULT_LOAD_TIMEOUT;
    }
    char *profile_source = load_lists(&work);
    if (mode != LIST_CASES) {
        plan.command = backend_command(given, "worker", "cpu");
    }
    bool probes = mode == RUN_WITH_PROBES || flag_value(given, "--probe");
    words_add(&plan.command, mode == LIST_SUPPORTED ? "list" : probes ? "probe" : "run");
    choose_cases(&work, mode);
    warn_of_unused_entries(&work.declared, work.run.texts[RECORD_PROFILE], &work.source,
                           &work.run.warnings);
    profile_free(&work.declared);
    words_take(&plan.command, resolved_path(work.source.folder));
    words_take(&plan.command, profile_source);
    words_take(&plan.command, format("%" PRId64, threads));
    plan.jobs = (int)(jobs < (int64_t)work.ids.count ? jobs : (int64_t)work.ids.count);

    if (mode == LIST_CASES) {
        for (size_t i = 0; i < work.ids.count; i++) {
            record_add(&work.run, &(outcome){.id = copy_text(work.ids.items[i])});
        }
        work.run.complete = true;
    } else {
        check_pack_without_checksums(&work);
        bool watched = (mode == RUN_QUIETLY || mode == RUN_WITH_PROBES) && isatty(STDERR_FILENO);
        double started = seconds_now();
        work.run.complete =
            run_pool(&plan, &(pool_listener){&work, on_ready, on_outcome, on_warning,
                                             watched ? on_progress : NULL});
        work.run.seconds = seconds_now() - started;
        if (watched) {
            print_progress(0, 0, 0, NULL);
        }
        if (!work.run.texts[BACKEND_NAME]) {
            fatal("interrupted before the backend had loaded");
        }
        /* A pack that changed during the run proves nothing either way. */
        dt_error error;
        require(pack_verify_again(&work.source, &work.ids, &error), &error);
    }
    pack_close(&work.source);
    words_free(&plan.command);
    words_free(&work.ids);
    known_free(&work.known);
    return work.run;
}

record judge_cases(const arguments *given, const char *folder, run_mode mode) {
    static run_state work;
    work = (run_state){.given = given, .tap = mode == RUN_WITH_TAP};
    record *run = &work.run;
    char *inner = open_export(&work.source, folder);
    describe_run(given, run);
    free(run->texts[RECORD_COMMAND]);
    run->texts[RECORD_COMMAND] = command_line(given, "judge", "--profile");
    append_shell_word(&run->texts[RECORD_COMMAND], folder);
    free(load_lists(&work));
    work.ids = choose_exported_cases(&work.source, inner, run);
    warn_of_unused_entries(&work.declared, run->texts[RECORD_PROFILE], &work.source,
                           &run->warnings);
    if (work.tap) {
        tap_begin(work.ids.count);
    }
    bool watched = !work.tap && isatty(STDERR_FILENO);
    pool_listener listener = {&work, .outcome = on_outcome,
                              .progress = watched ? on_progress : NULL};
    double started = seconds_now();
    run->complete = judge_exported_cases(&work.source, &work.ids, &work.declared, &listener);
    run->seconds = seconds_now() - started;
    if (watched) {
        print_progress(0, 0, 0, NULL);
    }
    free(inner);
    profile_free(&work.declared);
    pack_close(&work.source);
    words_free(&work.ids);
    known_free(&work.known);
    return work.run;
}
