/* The `sweep` case of a function. It goes on after a wrong result, so that its counts and its
 * largest error are those of all its inputs. The case is then decided from a sample. */
#include "sweep_function.h"

#include "error_search.h"
#include "fatal.h"
#include "fp_mode.h"
#include "function_screen.h"
#include "operands.h"
#include "own_function.h"
#include "own_screen.h"
#include "sweep_blocks.h"
#include "vectorised.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRESS_EVERY = 1 << 21 };

typedef struct function_sweep {
    check_context *context;
    dt_call block; /* owns its buffers */
    int blocks_run;
    dt_status status; /* of the last one */
    dt_error error;
    const char *mode_change;
    tally *totals;
    /* The same results by the specification alone, until one shows that a declared departure is
     * needed. NULL where that is known already. */
    tally *undeclared;
} function_sweep;

static bool has_few_inputs(const dt_call *call) {
    return dt_operation_of(call->op)->inputs == 1 && call->in[0].dtype == DT_F32;
}

bool is_function_sweep(const dt_call *call, const rule_config *config) {
    return dt_op_is_function(call->op) || call->op == DT_OP_RECIPROCAL ||
           (call->op == DT_OP_SQRT && config->accuracy.keys);
}

/* An output that is left unwritten must not keep the last block's, which may well be right. */
static bool run_block(function_sweep *sweep) {
    if (!sweep->context->exec.backend->allocate) {
        memset(sweep->block.out[0].data, POISON, bytes_of(&sweep->block.out[0]));
    }
    sweep->status = execute_repeatedly(&sweep->context->exec, &sweep->block, &sweep->error);
    const char *change = restore_fp_mode();
    sweep->mode_change = change ? change : sweep->mode_change;
    sweep->blocks_run++;
    return sweep->status == DT_OK;
}

static bool seeks_departure(const function_sweep *sweep) {
    return sweep->undeclared && !sweep->undeclared->wrong && !sweep->totals->wrong;
}

INLINE uint32_t count_up_loop(uint32_t *words, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        words[i] = first + i;
    }
    return count;
}

VECTORISED(uint32_t, count_up, (uint32_t * words, uint32_t first, uint32_t count),
           (words, first, count))

static void try_every_input(function_sweep *sweep) {
    function_screen *screen = new_screen(sweep->totals);
    function_screen *second = sweep->undeclared ? new_screen(sweep->undeclared) : NULL;
    const int64_t length = sweep->block.out[0].shape[0];
    for (int64_t first = 0; first < ALL_INPUTS; first += LONGEST_SPAN) {
        if (first % length == 0) {
            count_up(sweep->block.in[0].data, (uint32_t)first, (uint32_t)length);
            if (!run_block(sweep)) {
                break;
            }
        }
        span inputs = {(uint32_t)first, LONGEST_SPAN};
        const float *results = element_at(sweep->block.out[0].data, DT_F32, first % length);
        screen_span(screen, inputs, results);
        if (seeks_departure(sweep)) {
            screen_span(second, inputs, results);
        }
        if (first % PROGRESS_EVERY == 0) {
            sweep->context->report_progress(first, ALL_INPUTS);
        }
    }
    free(screen);
    free(second);
}

static void try_every_input_of_own(function_sweep *sweep) {
    own_screen *screen = new_own_screen(sweep->totals);
    const dt_view *out = &sweep->block.out[0];
    for (int64_t first = 0; first < ALL_INPUTS && !own_reference_failure(); first += LONGEST_SPAN) {
        if (first % out->shape[0] == 0) {
            count_up(sweep->block.in[0].data, (uint32_t)first, (uint32_t)out->shape[0]);
            if (!run_block(sweep)) {
                break;
            }
        }
        screen_own_span(screen, (span){(uint32_t)first, LONGEST_SPAN},
                        element_at(out->data, out->dtype, first % out->shape[0]));
        if (first % PROGRESS_EVERY == 0) {
            sweep->context->report_progress(first, ALL_INPUTS);
        }
    }
    free(screen);
}

/* Every call has the one length, for a backend that compiles a kernel for each. */
static bool run_points(void *context, point *points, int count) {
    function_sweep *sweep = context;
    const dt_call *block = &sweep->block;
    const dt_dtype dtype = block->out[0].dtype;
    for (int input = 0; input < dt_operation_of(block->op)->inputs; input++) {
        for (int i = 0; i < SEARCH_CALL; i++) {
            memcpy(element_at(block->in[input].data, dtype, i), &points[i % count].inputs[input],
                   (size_t)dt_size(dtype));
        }
    }
    if (!run_block(sweep)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        points[i].result = 0;
        memcpy(&points[i].result, element_at(block->out[0].data, dtype, i), (size_t)dt_size(dtype));
    }
    if (seeks_departure(sweep)) {
        judge_points(sweep->undeclared, points, count, NULL);
    }
    sweep->context->report_progress(sweep->blocks_run, SEARCH_ROUNDS);
    return true;
}

static void search_from(function_sweep *sweep, const call_list *hard) {
    point *starts = NULL;
    int count = 0;
    for (size_t i = 0; i < hard->count; i++) {
        test_call *call = hard->items[i];
        for (element_ref at = {call, 0, 0}; at.index < dt_view_count(&call->args.out[0]);
             at.index++) {
            starts = grow(starts, (size_t)count, sizeof *starts);
            starts[count] = (point){0};
            for (int input = 0; input < operation_of(call)->inputs; input++) {
                memcpy(&starts[count].inputs[input], input_of(at, input),
                       (size_t)dt_size(call->args.in[input].dtype));
            }
            count++;
        }
    }
    search_errors(sweep->totals, starts, count, SEARCH_ROUNDS, run_points, sweep);
    free(starts);
}

/* A rare class may be in the sample only as the end of an interval, so it stands for no others. */
static bool is_common(const fault_class *fault, const outcome *result) {
    enum { LEAST_SHARE = 64 };
    return !fault->counts_calls && fault->wrong * LEAST_SHARE >= result->wrong;
}

/* The classes have counted the sample. The common ones share the wrong results outside it. */
static void count_all_wrong(const tally *totals, outcome *result) {
    int64_t outside = totals->wrong - result->wrong, in_common = 0;
    char *note = NULL, *intervals = describe_wrong_inputs(totals);
    if (outside) {
        append(&note, "That is from a sample of %" PRId64 " wrong results%s. ", result->wrong,
               result->class_count > 1 ? ", so the count of each cause is an estimate" : "");
    }
    append(&note, "%s", intervals);
    free(intervals);
    append(&result->explanation, " %s", note);
    append(&result->classes[result->class_count - 1].explanation, " %s", note);
    free(note);
    for (size_t i = 0; i < result->class_count; i++) {
        in_common += is_common(&result->classes[i], result) ? result->classes[i].wrong : 0;
    }
    for (size_t i = 0; i < result->class_count && in_common; i++) {
        fault_class *fault = &result->classes[i];
        if (is_common(fault, result)) {
            int64_t share = outside * fault->wrong / in_common;
            outside -= share;
            in_common -= fault->wrong;
            fault->wrong += share;
        }
    }
    result->wrong = totals->wrong;
}

static void decide_from_samples(const function_sweep *sweep, call_list *hard, outcome *result) {
    const tally *totals = sweep->totals;
    call_list sample = {0};
    /* With no wrong result in the sweep, a wrong one among the hard values still fails the case. */
    call_list *calls = totals->wrong ? &sample : hard;
    add_sample_call(totals, calls);
    if (sweep->undeclared && !totals->wrong) {
        add_sample_call(sweep->undeclared, calls);
    }
    clear_outcome(result);
    rule_config config = totals->config;
    decide(sweep->context, calls, &config, result);
    if (totals->wrong) {
        if (result->status != CASE_FAILED) {
            outcome_fail(result, "wrong_values", copy_text("Some results are not allowed."));
        }
        count_all_wrong(totals, result);
    }
    call_list_free(&sample);
}

static void report_totals(const function_sweep *sweep, outcome *result) {
    const tally *totals = sweep->totals;
    bool is_skipped = result->status == CASE_SKIPPED;
    /* The hard values are among the inputs, so they count only if nothing else ran. */
    result->checked = is_skipped ? 0 : totals->checked ? totals->checked : result->checked;
    error_stats *of_sample = result->errors;
    result->errors = NULL;
    if (!is_skipped && (totals->errors.measured || totals->errors.not_finite)) {
        result->errors = allocate(1, sizeof *result->errors);
        *result->errors = totals->errors;
        result->errors->meets_ulp = of_sample ? of_sample->meets_ulp : 0;
        result->errors->meets_flushing = of_sample ? of_sample->meets_flushing : 0;
        result->errors->inputs = !has_few_inputs(&sweep->block)  ? INPUTS_SEARCH
                                 : totals->checked == ALL_INPUTS ? INPUTS_ALL
                                                                 : INPUTS_SOME;
    }
    free(of_sample);
    if (sweep->status != DT_OK && sweep->status != DT_UNSUPPORTED) {
        words_add(&result->unchecked, "the sweep stopped at a block that gave an error");
    }
}

/* Whether the hard values leave anything to measure. Otherwise the outcome is final. */
static bool can_go_on(const dt_call *hard, outcome *result) {
    bool has_faulty_call = false;
    for (size_t i = 0; i < result->class_count; i++) {
        has_faulty_call = has_faulty_call || result->classes[i].counts_calls;
    }
    if (has_faulty_call) {
        words_add(&result->unchecked, "the sweep stopped at its first failure");
        return false;
    }
    const char *reason = NULL;
    if (hard->out[0].dtype != hard->in[0].dtype && hard->op != DT_OP_OWN) {
        reason = "a sweep of a function needs results of the operands' dtype";
    } else if (hard->in[0].dtype == DT_F64 && LDBL_MANT_DIG <= DBL_MANT_DIG) {
        reason = "measuring errors in f64 needs a long double that is wider than a double";
        result->machine_limit = outcome_passes(result);
    }
    if (reason && outcome_passes(result)) {
        bool machine_limit = result->machine_limit;
        clear_outcome(result);
        result->status = CASE_SKIPPED;
        result->reason = copy_text(reason);
        result->machine_limit = machine_limit;
    } else if (reason && result->status != CASE_SKIPPED) {
        words_add(&result->unchecked, reason);
    }
    return !reason && result->status != CASE_SKIPPED;
}

static bool declares_departure(const rule_config *config) {
    return config->accuracy.keys || config->rules.value[DT_RULE_ROUNDING] ||
           config->rules.value[DT_RULE_SUBNORMALS];
}

void sweep_function(check_context *context, call_list *hard, outcome *result) {
    const dt_call *first = &hard->items[0]->args;
    const rule_config config = run_and_decide(context, hard, result);
    if (!can_go_on(first, result)) {
        return;
    }
    function_sweep sweep = {.context = context,
                            .totals = new_tally(first->op, first->in[0].dtype, &config)};
    if (result->status == CASE_PASSED && declares_departure(&config) && first->op != DT_OP_OWN) {
        sweep.undeclared = new_tally(first->op, first->in[0].dtype, &(rule_config){0});
    }
    if (has_few_inputs(first)) {
        sweep.block = new_block(first, block_length(&context->exec));
        (first->op == DT_OP_OWN ? try_every_input_of_own : try_every_input)(&sweep);
    } else {
        sweep.block = new_block(first, SEARCH_CALL);
        search_from(&sweep, hard);
    }
    decide_from_samples(&sweep, hard, result);
    stop_at_block(&sweep.block, sweep.status, &sweep.error, result);
    report_fp_mode(sweep.mode_change, result);
    report_totals(&sweep, result);
    block_free(&context->exec, &sweep.block);
    free(sweep.totals);
    free(sweep.undeclared);
}
