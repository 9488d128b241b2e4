#include "check.h"

#include "fatal.h"
#include "long_rows.h"
#include "prepared.h"
#include "verify.h"

#include <inttypes.h>
#include <string.h>

/* The round of xxHash64. It is one to one in each argument, so one changed word always shows. */
static uint64_t mix(uint64_t state, uint64_t word) {
    state += word * 0xc2b2ae3d27d4eb4fu;
    return (state << 31 | state >> 33) * 0x9e3779b185ebca87u;
}

/* Takes whole pages. */
static uint64_t hash_of(const char *start, const char *end) {
    uint64_t a = 1, b = 2, c = 3, d = 4, words[4];
    for (; start < end; start += sizeof words) {
        memcpy(words, start, sizeof words);
        a = mix(a, words[0]);
        b = mix(b, words[1]);
        c = mix(c, words[2]);
        d = mix(d, words[3]);
    }
    return mix(mix(mix(mix(0, a), b), c), d);
}

static char *end_of(const dt_view *view) {
    return (char *)view->data + bench_view_bytes(view);
}

/* Never 0. It leaves out the margins, whose poison varies. */
static uint64_t hash_outputs(const dt_call *call) {
    uint64_t hash = 0;
    for (int i = 0; i < dt_operation_of(call->op)->outputs; i++) {
        const char *start = call->out[i].data, *end = end_of(&call->out[i]);
        const char *rest = end - (end - start) % BENCH_PAGE;
        for (hash = mix(hash, hash_of(start, rest)); rest < end; rest++) {
            hash = mix(hash, (unsigned char)*rest);
        }
    }
    return hash ? hash : 1;
}

static dt_status check_margins(const dt_call *call, int poison, dt_error *error) {
    for (int i = 0; i < dt_operation_of(call->op)->outputs; i++) {
        const char *end = bench_margin_end(call, i);
        for (const char *at = end_of(&call->out[i]); at < end; at++) {
            if ((unsigned char)*at != poison) {
                return dt_fail(error, DT_ERROR_VALUE, "it wrote past the end of output %d", i);
            }
        }
    }
    return DT_OK;
}

static dt_status check_inputs(const dt_call *call, bench_data set, dt_error *error) {
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        int64_t changed =
            bench_scalar_has_changed(&call->in[i]) ? 0 : bench_find_change(call, i, set);
        if (changed >= 0) {
            return dt_fail(error, DT_ERROR_VALUE, "it changed element %" PRId64 " of input %d",
                           changed, i);
        }
    }
    return DT_OK;
}

typedef struct occasion {
    bench_data set;
    int poison;
    const char *when;  /* follows a mismatch */
    bool keeps_output; /* so only the margins have the poison, from the call before */
    bool may_decline;
    bool timed; /* the inputs are then checked only if the judge is to read them */
} occasion;

static bench_verdict judge(const bench_check *check, occasion made, dt_error *error) {
    dt_call call = bench_on_host(check->stage, check->call);
    if (bench_fetch_outputs(check->stage, &call, error) != DT_OK) {
        return BENCH_FAILED;
    }
    uint64_t hash = hash_outputs(&call), *passed = &check->passed->hashes[made.set];
    dt_error found;
    dt_status status = check_margins(&call, made.poison, &found);
    if (status == DT_OK && (hash != *passed || !made.timed)) {
        if (bench_fetch_inputs(check->stage, &call, error) != DT_OK) {
            return BENCH_FAILED;
        }
        status = check_inputs(&call, made.set, &found);
    }
    if (status == DT_OK && hash != *passed) {
        status = bench_verify(&call, check->config, &found);
    }
    if (status == DT_OK) {
        *passed = hash;
        return BENCH_GOOD;
    }
    if (status != DT_ERROR_VALUE && status != DT_UNSUPPORTED) {
        fatal("cannot verify %s: %s; lower --elements or --shape", dt_operation_of(call.op)->name,
              found.message);
    }
    dt_fail(error, status, "%s%s", found.message, made.when);
    return status == DT_UNSUPPORTED ? BENCH_SKIPPED : BENCH_WRONG;
}

static bench_verdict call_and_judge(const bench_check *check, occasion made, dt_error *error) {
    int poison = made.keeps_output ? BENCH_NO_POISON : made.poison;
    dt_status status = bench_run_once(check->stage, check->call, made.set, poison, error);
    if (status != DT_OK) {
        return status == DT_UNSUPPORTED && made.may_decline ? BENCH_SKIPPED : BENCH_FAILED;
    }
    return judge(check, made, error);
}

/* The bound of a long sum in a narrow accumulator admits almost any number. */
static bool needs_exact_sums(const bench_check *check) {
    const dt_view *terms = &check->call->in[0];
    bool adds_floats = check->call->op == DT_OP_SCALED_MATMUL ||
                       (dt_is(terms->dtype, DT_FLOATS) && !dt_is(terms->dtype, DT_KIND_SCALE));
    int kind = dt_operation_of(check->call->op)->accuracy.kind;
    adds_floats = adds_floats && (kind == DT_ACCURACY_SUM || kind == DT_ACCURACY_MEAN);
    return adds_floats && bench_accumulates_narrowly(check->config);
}

static bench_verdict call_in_turn(const bench_check *check, const occasion calls[BENCH_DATA_SETS],
                                  dt_error *error) {
    const bool needed[BENCH_DATA_SETS] = {true, true, needs_exact_sums(check),
                                          bench_has_long_rows(check->call)};
    bench_verdict verdict = BENCH_GOOD;
    for (int i = 0; verdict == BENCH_GOOD && i < BENCH_DATA_SETS; i++) {
        verdict = needed[calls[i].set] ? call_and_judge(check, calls[i], error) : verdict;
    }
    return verdict;
}

#define SECOND_CALL ", in a second call with other values at the same addresses"

bench_verdict bench_check_before(const bench_check *check, dt_error *error) {
    static const occasion calls[] = {
        {BENCH_TIMED_DATA, BENCH_POISON, "", .may_decline = true},
        {BENCH_OTHER_DATA, BENCH_POISON, SECOND_CALL, .keeps_output = true},
        {BENCH_EXACT_DATA, BENCH_POISON, .when = ", with terms of 0 and 1"},
        {BENCH_LONG_ROW_DATA, BENCH_POISON, .when = ", with the values for long rows"}};
    return call_in_turn(check, calls, error);
}

bench_verdict bench_check_after(const bench_check *check, dt_error *error) {
    static const occasion calls[] = {
        {BENCH_OTHER_DATA, BENCH_OTHER_POISON, .when = ", after timing"},
        {BENCH_TIMED_DATA, BENCH_OTHER_POISON, SECOND_CALL " after timing", .keeps_output = true},
        {BENCH_EXACT_DATA, BENCH_POISON, .when = ", with terms of 0 and 1 after timing"},
        {BENCH_LONG_ROW_DATA, BENCH_POISON,
         .when = ", with the values for long rows after timing"}};
    bench_verdict verdict = call_in_turn(check, calls, error);
    bool is_suspect = false;
    if (verdict == BENCH_GOOD && bench_is_prepared() &&
        bench_audit_prepared(&is_suspect, error) != DT_OK) {
        return BENCH_FAILED;
    }
    return is_suspect ? BENCH_SUSPECT : verdict;
}

bench_verdict bench_check_batch(const bench_check *check, dt_error *error) {
    occasion made = {BENCH_TIMED_DATA, BENCH_POISON, ", while it was timed", .timed = true};
    return judge(check, made, error);
}
