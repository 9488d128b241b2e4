/* The worker: a hosted program that runs the cases that it is sent.
 *
 *   run   PACK PROFILE THREADS    checks each case; THREADS is 0 for the default
 *   probe PACK PROFILE THREADS    also probes each product and sum
 *   list  PACK PROFILE THREADS    only asks whether the backend has each
 *   eval  ...                     see evaluate.c */
#include "channel.h"
#include "checks.h"
#include "crash_report.h"
#include "described_formats.h"
#include "evaluate.h"
#include "fatal.h"
#include "fp_mode.h"
#include "hosted.h"
#include "own_function.h"
#include "watched_backend.h"
#include "worst_call.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* Each call of a probe has the whole timeout, and a death from here on is not the case's. */
static void report_probing(void) {
    shared_state->has_probed = true;
    send_progress(0, 1);
}

static own_reference *users_reference;

/* The time that the reference takes is not the kernel's. */
static dt_status ask_users_reference(const double *inputs, int64_t count, int32_t in_full,
                                     void *results, dt_error *error) {
    dt_status status = users_reference(inputs, count, in_full, results, error);
    if (in_full) {
        send_progress(0, 1);
    }
    return status;
}

/* For a Python host, before dt_hosted_main. */
DT_API void dt_hosted_describe_function(const char *name, int inputs, dt_dtype result,
                                        own_reference *reference);

void dt_hosted_describe_function(const char *name, int inputs, dt_dtype result,
                                 own_reference *reference) {
    inherit_formats(); /* the result may be one */
    users_reference = reference;
    describe_own_function(name, inputs, result, ask_users_reference);
}

int dt_hosted_main(const dt_backend *backend, int argc, char **argv) {
    exit_if_forked();
    inherit_formats();
    backend = watch_backend(backend);
    setlocale(LC_NUMERIC, "C"); /* the backend may have taken up the user's as it loaded */
    if (argc > 0 && strcmp(argv[0], "eval") == 0) {
        return evaluate(backend, argv + 1);
    }
    if (argc != 4) {
        return EXIT_COULD_NOT_RUN;
    }
    /* A library linked with -ffast-math changes the mode as it loads. */
    const char *changed_on_load = restore_fp_mode();
    static check_context context = {.report_probing = report_probing,
                                    .report_progress = send_progress,
                                    .abort_run = send_fatal};
    context.exec.backend = backend;
    context.probes_all = strcmp(argv[0], "probe") == 0;
    dt_error error;
    if (pack_open(&context.source, argv[1], &error) != DT_OK ||
        profile_load(&context.declared, argv[2], &error) != DT_OK) {
        send_fatal(error.message);
    }
    set_usual_threads(&context.exec, (int)strtol(argv[3], NULL, 10));
    report_crashes(&context.exec);
    start_keeping_calls(&context.exec);
    send_ready(backend);

    for (worker_request request; receive_request(&request);) {
        context.exec.backend = backend_for(&request);
        context.probe_died = request.probe_died || request.use_reference;
        outcome result = {.id = copy_text(request.id)};
        /* After a death, the call to keep is the one that it happened in. */
        if (!request.omission_count && !request.use_reference) {
            begin_keeping_case(request.id);
        }
        (strcmp(argv[0], "list") == 0 ? check_support : check_case)(&context, &result);
        if (own_reference_failure()) {
            send_fatal(own_reference_failure());
        }
        if (changed_on_load && result.status != CASE_SKIPPED && result.status != CASE_FAILED) {
            outcome_fail(&result, "fp_mode", format("Loading it left %s.", changed_on_load));
        }
        end_keeping_case(&result);
        fflush(NULL);
        send_outcome(&result);
        outcome_free(&result);
    }
    executor_free(&context.exec);
    profile_free(&context.declared);
    pack_close(&context.source);
    return EXIT_PASSED;
}
