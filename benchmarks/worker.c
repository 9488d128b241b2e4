/* The benchmarks' worker: a hosted program that answers the requests of requests.h. Its one
 * argument is the count of threads for the backend. */
#include "channel.h"
#include "check.h"
#include "dense_operands.h"
#include "fatal.h"
#include "prepared.h"
#include "result_dtype.h"
#include "verify.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct worker {
    const dt_backend *backend;
    bench_stage stage;
    bench_passed *passed; /* by job */
    int job_count;
} worker;

/* A refusal that passes leaves nothing to time. */
static dt_status ask_result_dtype(const dt_backend *backend, const dt_call *call,
                                  const rule_config *config, dt_dtype *result, dt_error *error) {
    if (!backend->result_dtype || !op_promotes(call->op)) {
        return DT_OK;
    }
    dt_dtype actual = DT_NO_DTYPE;
    bench_enter_backend();
    dt_status status = bench_leave_backend(backend->result_dtype(call, &actual, error));
    if (status != DT_OK && status != DT_ERROR_DTYPE) {
        return status;
    }
    if (status == DT_ERROR_DTYPE || dt_size(actual) == 0) {
        bool allowed = bench_verify_dtype(call, DT_NO_DTYPE, config, NULL) == DT_OK;
        return allowed ? DT_UNSUPPORTED : DT_ERROR_DTYPE;
    }
    status = bench_verify_dtype(call, actual, config, error);
    *result = status == DT_OK ? actual : *result;
    return status;
}

static bench_verdict ask(const dt_backend *backend, const dt_call *call, const rule_config *config,
                         dt_dtype *result, dt_error *error) {
    *result = call->out[0].dtype;
    /* A dense copy would be another kernel's work, under this one's name. */
    if (wants_dense(backend) && needs_dense_copy(call)) {
        dt_fail(error, DT_UNSUPPORTED,
                "it has a strided operand, and the backend asks for dense ones");
        return BENCH_SKIPPED;
    }
    const dt_call asked = wants_dense(backend) ? with_dense_views(call) : *call;
    bench_enter_backend();
    dt_status status = bench_leave_backend(backend->supports(&asked, error));
    status = status == DT_OK ? ask_result_dtype(backend, &asked, config, result, error) : status;
    return status == DT_OK ? BENCH_GOOD : status == DT_UNSUPPORTED ? BENCH_SKIPPED : BENCH_FAILED;
}

static bench_passed *passed_of(worker *self, int job) {
    for (; self->job_count <= job; self->job_count++) {
        self->passed = grow(self->passed, self->job_count, sizeof *self->passed);
        self->passed[self->job_count] = (bench_passed){0};
    }
    return &self->passed[job];
}

static bench_verdict answer(worker *self, const bench_request *request, bench_reply *reply,
                            dt_error *error) {
    bench_work work = {request->action, request->size, request->threads, {0}};
    bool is_kernel = request->action == BENCH_KERNEL;
    if (is_kernel && bench_describe(&request->kernel, request->size, &work.call, error) != DT_OK) {
        fatal("%s: %s", request->kernel.id, error->message);
    }
    if (request->step == BENCH_ASK) {
        return ask(self->backend, &work.call, &request->config, &reply->result, error);
    }
    if (!self->stage.host) {
        bench_open_stage(&self->stage, self->backend, request->stage_bytes);
    }
    work.call.out[0].dtype = request->result;
    bench_check check = {&self->stage, &work.call, &request->config, passed_of(self, request->job)};
    if (request->step != BENCH_TIME) {
        return (request->step == BENCH_CHECK_BEFORE ? bench_check_before
                                                    : bench_check_after)(&check, error);
    }
    if (bench_time(&self->stage, &work, request->calls, &reply->seconds, error) != DT_OK) {
        return BENCH_FAILED;
    }
    return is_kernel && !request->known_wrong ? bench_check_batch(&check, error) : BENCH_GOOD;
}

/* Leaves a traceback out. The Python host puts the exception before one, and Python after it. */
static const char *without_traceback(char *message) {
    for (size_t length = strlen(message); length && strchr(" \r\n", message[length - 1]);) {
        message[--length] = '\0';
    }
    char *traceback = strstr(message, "\nTraceback");
    if (starts_with(message, "Traceback") && strchr(message, '\n')) {
        message = strrchr(message, '\n') + 1;
    } else if (traceback) {
        *traceback = '\0';
    }
    join_lines(message);
    return *message ? message : "no reason given";
}

/* False when there are no more. */
static bool receive(bench_request *request) {
    for (size_t length = 0; length < sizeof *request;) {
        ssize_t got = read(WORKER_CHANNEL, (char *)request + length, sizeof *request - length);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return false;
        }
        length += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static void introduce(const dt_backend *backend, int threads) {
    if (backend->evidence != DT_NATIVE) {
        fatal("%s is emulated, so its speed says nothing; time it on the hardware", backend->name);
    }
    if (backend->set_threads) {
        backend->set_threads(threads);
    }
    const dt_hosted_calls *python = bench_python_calls();
    char hooks[] = {backend->allocate ? HOOK_DEVICE_MEMORY : ' ', backend->copy ? HOOK_COPY : ' ',
                    python ? HOOK_PYTHON : ' ',
                    python && !python->limits_threads() ? HOOK_FREE_THREADS : ' ', 0};
    send_line(MESSAGE_HOOKS, hooks);
    send_ready(backend);
}

int dt_hosted_main(const dt_backend *backend, int argc, char **argv) {
    exit_if_forked();
    if (argc != 1) {
        fatal("this is the worker of `dtcheck bench`; run that instead");
    }
    setlocale(LC_NUMERIC, "C"); /* the backend may have taken up the user's as it loaded */
    introduce(backend, (int)strtol(argv[0], NULL, 10));
    worker self = {.backend = backend};
    for (bench_request request; receive(&request);) {
        bench_reply reply = {0};
        dt_error error = {""};
        bench_select_job(request.job);
        reply.verdict = answer(&self, &request, &reply, &error);
        if (reply.verdict == BENCH_GOOD && bench_why_adapted()) {
            dt_fail(&error, DT_UNSUPPORTED, "%s", bench_why_adapted());
        }
        error.message[sizeof error.message - 1] = '\0';
        setlocale(LC_NUMERIC, "C"); /* or in a call */
        char *line =
            format("%d %d %d %a %s", (int)reply.verdict, (int)reply.result,
                   bench_why_adapted() != NULL, reply.seconds, without_traceback(error.message));
        fflush(NULL);
        send_line(MESSAGE_OUTCOME, line);
        free(line);
    }
    bench_close_stage(&self.stage);
    free(self.passed);
    return EXIT_PASSED;
}
