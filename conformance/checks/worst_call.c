#include "worst_call.h"

#include "call_faults.h"
#include "call_file.h"
#include "call_text.h"
#include "expected_values.h"
#include "fatal.h"
#include "operands.h"

#include <dtcheck/text.h>
#include <stdlib.h>
#include <string.h>

/* A longer vector, which is a chunk of a sweep, is cut to an excerpt. */
enum { LONGEST_WHOLE = 1 << 22, EXCERPT_LENGTH = 1 << 20 };

/* A call with a larger operand is a huge one, and is not written before it runs. */
enum { LARGEST_RUNNING = 1 << 24 };

static struct {
    char *folder;
    call_file worst;
    call_file running; /* if it outlasts the case, the call did not return, or gave an error */
    bool worst_is_faulty;
} kept;

static judged_call without_results(const dt_call *args, const expectation *stored) {
    judged_call call = {.args = *args};
    for (int i = 0; i < dt_operation_of(args->op)->outputs; i++) {
        call.expected[i] = args->out[i];
        call.expected[i].data = stored ? stored[i].values : NULL;
        call.expected[i].dtype = stored ? stored[i].dtype : DT_NO_DTYPE;
        call.args.out[i].dtype = DT_NO_DTYPE;
    }
    return call;
}

static void keep_running_call(const dt_call *args, const expectation *stored) {
    bool fits = args && kept.running.path;
    for (int i = 0; fits && i < dt_operation_of(args->op)->inputs; i++) {
        fits = (stored || dt_view_is_dense(&args->in[i])) &&
               dt_view_count(&args->in[i]) <= LARGEST_RUNNING;
    }
    if (fits && dt_view_count(&args->out[0]) <= LARGEST_RUNNING) {
        judged_call call = without_results(args, stored);
        call.is_faulty = true;
        call_file_write(&kept.running, &call);
    } else {
        call_file_clear(&kept.running);
    }
}

void start_keeping_calls(executor *exec) {
    const char *folder = getenv("DTCHECK_WORST_CALLS");
    free(kept.folder);
    kept.folder = folder && *folder && open_call_budget(folder) ? copy_text(folder) : NULL;
    exec->on_call = kept.folder ? keep_running_call : NULL;
}

void begin_keeping_case(const char *id) {
    if (kept.folder) {
        kept.worst.path = format("%s/%s", kept.folder, id);
        for (char *at = kept.worst.path + strlen(kept.folder) + 1; (at = strchr(at, '/'));) {
            *at = ',';
        }
        kept.running.path = format("%s.running", kept.worst.path);
        kept.running.is_running = true;
        kept.worst_is_faulty = false;
    }
}

void end_keeping_case(const outcome *result) {
    kept.worst.has_call &= result->status != CASE_SKIPPED;
    kept.running.has_call &= outcome_is_wrong(result) && !kept.worst_is_faulty;
    call_file_close(&kept.worst);
    call_file_close(&kept.running);
}

typedef struct call_score {
    const example *shown; /* the first of the diagnosis, if it is from a call like this one */
    int64_t shown_index;
    bool has_shown;
    int64_t mismatches;
} call_score;

static call_score blank_score(const test_call *call, const fault_class *first) {
    const example *shown = first && first->examples.count ? &first->examples.items[0] : NULL;
    if (!shown || !shown->where ||
        !ends_with(shown->where, describe_call(&call->args, call->views).text)) {
        return (call_score){0};
    }
    const char *index = shown->where + strcspn(shown->where, "0123456789");
    return (call_score){.shown = shown, .shown_index = strtoll(index, NULL, 10)};
}

static bool score_mismatch(const mismatch *found, void *context) {
    call_score *score = context;
    const element_ref at = found->at;
    score->mismatches++;
    score->has_shown |=
        score->shown && at.index == score->shown_index &&
        strcmp(score->shown->expected, dt_element_text(dtype_at(at), found->expected).text) == 0 &&
        strcmp(score->shown->actual, dt_element_text(dtype_at(at), actual_at(at)).text) == 0;
    return true;
}

static const char *fault_of_call(const test_call *call, const rule_config *config) {
    const char *cause = error_cause(call, config);
    return cause ? cause : dtype_cause(call, config);
}

/* A call of the worst class: one that it counts, or the one with its first example. Among equals,
 * the one with the most mismatches. */
static test_call *find_faulty_call(const call_list *list, const rule_config *config,
                                   const outcome *result) {
    const fault_class *first = result->class_count ? &result->classes[0] : NULL;
    test_call *worst = NULL;
    int worst_rank = 0;
    int64_t most = 0;
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        const char *cause = fault_of_call(call, config);
        call_score score = blank_score(call, first);
        int rank = !values_pass(call, config, score_mismatch, &score) || cause;
        rank += (score.shown && score.mismatches) + score.has_shown;
        if (cause && first && first->counts_calls) {
            rank += 1 + (strcmp(cause, first->cause) == 0);
        }
        /* A call with no results is wrong throughout, which an empty one would not show. */
        int64_t count =
            call->status == DT_OK ? score.mismatches : dt_view_count(&call->args.out[0]) > 0;
        if (rank > worst_rank || (rank && rank == worst_rank && count > most)) {
            worst = call;
            worst_rank = rank;
            most = count;
        }
    }
    return worst;
}

/* The one with the case's largest error, or else the first that has results. */
static test_call *find_passed_call(const call_list *list, const rule_config *config,
                                   const outcome *result) {
    test_call *first = NULL;
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        if (call->status != DT_OK || dt_view_count(&call->args.out[0]) == 0 ||
            dt_view_count(&call->args.in[0]) == 0) {
            continue;
        }
        if (!result->errors || result->errors->max_ulp == 0) {
            return call;
        }
        first = first ? first : call;
        error_stats errors = {0};
        measure_errors(&errors, call, config, config->accuracy.keys);
        if (errors.max_ulp >= result->errors->max_ulp) {
            return call;
        }
    }
    return first ? first : list->items[0];
}

/* A call that passes without the optional rules is judged without them. */
static rule_config rules_in_force(test_call *call, const rule_config *config) {
    rule_config plain = *config;
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        plain = config->optional & rule_bit(rule) ? with_rule(plain, rule, 0) : plain;
    }
    return config->optional && values_pass(call, &plain, NULL, NULL) ? plain : *config;
}

static bool mark_mismatch(const mismatch *found, void *context) {
    judged_call *call = context;
    const dt_view *expected = &call->expected[found->at.output];
    call->wrong[found->at.output][found->at.index] = true;
    memcpy(element_at(expected->data, expected->dtype, found->at.index), found->expected,
           (size_t)dt_size(expected->dtype));
    return true;
}

static void cut_vector(dt_view *view, int64_t first) {
    if (view->data && view->rank == 1 && view->shape[0] > LONGEST_WHOLE) {
        view->data = element_at(view->data, view->dtype, first);
        view->shape[0] = EXCERPT_LENGTH;
    }
}

/* Keeps the part of a long vector that has its first mismatch. */
static judged_call excerpt_of(judged_call call) {
    int64_t length = dt_view_count(&call.args.out[0]);
    if (!is_per_element(call.args.op) || call.args.out[0].rank != 1 || length <= LONGEST_WHOLE) {
        return call;
    }
    const bool *found = memchr(call.wrong[0], true, (size_t)length);
    int64_t first = found ? found - call.wrong[0] : 0;
    first = first < length - EXCERPT_LENGTH ? first : length - EXCERPT_LENGTH;
    for (int i = 0; i < dt_operation_of(call.args.op)->inputs; i++) {
        cut_vector(&call.args.in[i], first);
    }
    cut_vector(&call.args.out[0], first);
    cut_vector(&call.expected[0], first);
    call.wrong[0] += first;
    call.is_excerpt = true;
    return call;
}

static void keep_judged_call(test_call *call, const rule_config *given, bool is_faulty) {
    judged_call judged = without_results(&call->args, call->expected);
    judged.is_faulty = is_faulty;
    const rule_config config = rules_in_force(call, given);
    expected_values values =
        call->status == DT_OK ? expected_under(call, &config) : (expected_values){0};
    if (!values.of[0]) {
        judged.args = call->status == DT_OK ? call->args : judged.args;
        call_file_write(&kept.worst, &judged);
        return;
    }
    const int outputs = operation_of(call)->outputs;
    const dt_view in_required_dtype = judged.expected[0];
    judged.args = call->args;
    for (int i = 0; i < outputs; i++) {
        const dt_view *out = &call->args.out[i];
        judged.expected[i] = *out;
        judged.expected[i].data =
            memcpy(allocate(bytes_of(out) + 1, 1), values.of[i], bytes_of(out));
        judged.wrong[i] = allocate((size_t)dt_view_count(out) + 1, sizeof(bool));
    }
    bool passes = values_pass(call, &config, mark_mismatch, &judged);
    judged_call shown = excerpt_of(judged);
    if (passes && dtype_cause(call, &config) && in_required_dtype.data && !shown.is_excerpt) {
        shown.expected[0] = in_required_dtype;
    }
    call_file_write(&kept.worst, &shown);
    for (int i = 0; i < outputs; i++) {
        free(judged.expected[i].data);
        free(judged.wrong[i]);
    }
}

void keep_worst_call(const call_list *list, const rule_config *config, const outcome *result) {
    if (!kept.worst.path || result->status == CASE_SKIPPED || list->count == 0) {
        return;
    }
    call_file_clear(&kept.worst);
    kept.worst_is_faulty = outcome_is_wrong(result);
    if (call_file_has_room(&kept.worst, kept.worst_is_faulty)) {
        test_call *faulty = kept.worst_is_faulty ? find_faulty_call(list, config, result) : NULL;
        keep_judged_call(faulty ? faulty : find_passed_call(list, config, result), config, faulty);
    }
}

void keep_failed_block(const dt_call *block, dt_status status) {
    if (status != DT_OK && status != DT_UNSUPPORTED) {
        keep_running_call(block, NULL);
    }
}

void keep_wrong_product(const mismatch *found) {
    if (!kept.worst.path) {
        return;
    }
    const element_ref at = found->at;
    const int inputs = operation_of(at.call)->inputs;
    const int64_t one[] = {1, 1};
    judged_call call = {
        .args = at.call->args, .wrong = {&(bool){true}}, .is_faulty = true, .is_excerpt = true};
    call.args.out[0] = dt_dense_view((void *)actual_at(at), dtype_at(at), 2, one);
    call.expected[0] = dt_dense_view((void *)found->expected, dtype_at(at), 2, one);
    for (int i = 0; i < inputs; i++) {
        const terms all = terms_of(at, i);
        const size_t size = (size_t)dt_size(all.dtype);
        const int64_t row[] = {1, all.count}, column[] = {all.count, 1};
        void *data = allocate((size_t)all.count + 1, size);
        call.args.in[i] = dt_dense_view(data, all.dtype, 2, i % 2 ? column : row);
        for (int64_t k = 0; k < all.count; k++) {
            memcpy(element_at(data, all.dtype, k), term_at(&all, k), size);
        }
    }
    kept.worst_is_faulty = true;
    call_file_write(&kept.worst, &call);
    for (int i = 0; i < inputs; i++) {
        free(call.args.in[i].data);
    }
}
