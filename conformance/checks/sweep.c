/* `sweep` cases: all inputs, up to 2^32, in constant memory. Where the pack has checksums, the
 * reference recomputes only the chunks that differ. Where it has none, every result is compared
 * with the reference's. sweep_function.c has the sweeps of functions. */
#include "checks.h"

#include "cast_table.h"
#include "compare.h"
#include "expect.h"
#include "fp_mode.h"
#include "names.h"
#include "neighbours.h"
#include "rule_search.h"
#include "sweep_blocks.h"
#include "sweep_checksum.h"
#include "sweep_function.h"

#include <dtcheck/compute.h>
#include <stdlib.h>
#include <string.h>

/* The checksums do not cover a declared departure. Where one changes chunk after chunk, the
 * reference recomputes one chunk in this many. */
enum { SAMPLE_EVERY = 64 };

typedef struct sweep {
    check_context *context;
    call_list *hard;    /* the hard values, which passed and show the backend's choices */
    rule_config config; /* with those choices */
    dt_call block;      /* owns its buffers */
    sweep_domain domain;
    uint64_t *checksums; /* NULL where the pack has none */
    int64_t total;       /* of the inputs */
    int64_t reached;     /* the first input of the next range */
    int64_t checked;     /* without the repeats of the replacement */
    bool sampled;
} sweep;

static const node *checksums_for(const node *sets, const rule_config *config) {
    const node *at = node_get(sets, "reference");
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        char *setting = setting_in(&config->rules, rule);
        at = node_get(sets, setting) ? node_get(sets, setting) : at;
        free(setting);
    }
    return at;
}

static void load_sweep(sweep *plan, const char *id) {
    pack *source = &plan->context->source;
    document line;
    dt_error error;
    dt_status status = pack_read_case(source, id, &line, &error);
    const node *map = node_get(line.root, "sweep"), *keep = node_get(map, "keep");
    int inputs = dt_operation_of(plan->block.op)->inputs;
    bool valid = node_count(keep, NODE_LIST) > 0 && inputs * dt_size(plan->block.in[0].dtype) == 4;
    for (size_t i = 0; valid && i < 2; i++) {
        const node *range = keep->items[i < keep->count ? i : 0];
        valid = node_count(range, NODE_LIST) == 2;
        plan->domain.first[i] = valid ? (uint32_t)node_number(range->items[0], 0) : 0;
        plan->domain.last[i] = valid ? (uint32_t)node_number(range->items[1], 0) : 0;
    }
    plan->domain.replacement = (uint32_t)node_number(node_get(map, "replacement"), 0);
    if (status == DT_OK && !valid) {
        status = pack_damaged(&source->calls, "a sweep lacks its inputs", &error);
    }
    const node *sets = node_get(map, "checksums");
    void *checksums = NULL;
    if (status == DT_OK && sets) {
        status = pack_read_array(source, checksums_for(sets, &plan->config), CHUNK_COUNT,
                                 sizeof(uint64_t), &checksums, &error);
    }
    if (status != DT_OK) {
        plan->context->abort_run(error.message);
    }
    plan->checksums = checksums;
    document_free(&line);
}

/* Some neighbouring inputs, and what came of running them. */
typedef struct range {
    int64_t first;
    int64_t done;      /* the inputs before the block that gave `status` */
    int64_t distinct;  /* those of them that were not replaced */
    uint64_t checksum; /* of their part of a chunk */
    dt_status status;
    dt_error error;
} range;

/* Runs `count` inputs from `first` on, block by block. Copies the output to `kept`, unless that is
 * NULL. */
static range run_range(sweep *plan, int64_t first, int64_t count, void *kept) {
    const dt_view *out = &plan->block.out[0];
    range ran = {.first = first};
    for (; ran.done < count; ran.done += out->shape[0]) {
        int64_t at = first + ran.done;
        int64_t distinct = fill_sweep_inputs(&plan->block, (uint32_t)at, &plan->domain);
        ran.status = execute_repeatedly(&plan->context->exec, &plan->block, &ran.error);
        if (ran.status != DT_OK) {
            break;
        }
        if (kept) {
            memcpy(element_at(kept, out->dtype, ran.done), out->data, bytes_of(out));
        }
        ran.checksum += plan->checksums ? checksum_rows(out, at % CHUNK_ELEMENTS) : 0;
        ran.distinct += distinct;
    }
    return ran;
}

static test_call *last_range(const sweep *plan) {
    return plan->hard->items[plan->hard->count - 1];
}

/* Adds a call to the hard values. The caller fills its inputs, and then sets its expectation. */
static test_call *add_vectors(sweep *plan, int64_t count) {
    test_call *call = add_call(plan->hard);
    call->args = with_new_inputs(plan->block, count);
    call->args.out[0] = dt_dense_view(NULL, plan->block.out[0].dtype, 1, &count);
    return call;
}

static void expect_in_sweep(const sweep *plan, test_call *call) {
    dt_error error;
    if (allocate_outputs(call, &error) != DT_OK || expect_values(call, &error) != DT_OK ||
        expect_bounds(call, &operation_of(call)->accuracy, &error) != DT_OK ||
        (operation_of(call)->inputs == 2 && expect_open_without_code(call, &error) != DT_OK)) {
        plan->context->abort_run(error.message);
    }
}

/* Runs the range as a call whose expectation is the reference's, and adds it to the hard values.
 * Its output is cut to the blocks that ran. */
static range add_range_call(sweep *plan, int64_t first, int64_t count) {
    test_call *call = add_vectors(plan, count);
    fill_sweep_inputs(&call->args, (uint32_t)first, &plan->domain);
    expect_in_sweep(plan, call);
    range ran = run_range(plan, first, count, call->args.out[0].data);
    for (int i = 0; i < operation_of(call)->inputs; i++) {
        call->args.in[i].shape[0] = ran.done;
    }
    call->args.out[0].shape[0] = ran.done;
    return ran;
}

/* Decides the case again, from the hard values and the range. The caller counts the range. */
static void decide_with_range(sweep *plan, outcome *result) {
    clear_outcome(result);
    rule_config config = plan->config;
    decide(plan->context, plan->hard, &config, result);
    result->checked -= dt_view_count(&last_range(plan)->args.out[0]);
}

/* Whether the range fails, or is the first to need a declared departure. */
static bool changes_verdict(const sweep *plan, const outcome *result) {
    test_call *last = last_range(plan);
    rule_search search = {.list = &(call_list){&last, 1}};
    rule_config undeclared = plan->config;
    undeclared.accuracy.keys = 0;
    return !values_pass(last, &plan->config, NULL, NULL) ||
           (result->status == CASE_PASSED &&
            (departures_in_effect(&search, &plan->config) ||
             (plan->config.accuracy.keys && !values_pass(last, &undeclared, NULL, NULL))));
}

static range judge_range(sweep *plan, int64_t first, int64_t count, outcome *result) {
    range ran = add_range_call(plan, first, count);
    if (changes_verdict(plan, result)) {
        decide_with_range(plan, result);
    }
    drop_last_call(plan->hard);
    return ran;
}

/* Ends the sweep if a block did not run. What ran before it has been judged. */
static void stop_at_error(const sweep *plan, const range *ran, outcome *result) {
    if (ran->status != DT_OK) { /* judging the earlier blocks has replaced its inputs */
        fill_sweep_inputs(&plan->block, (uint32_t)(ran->first + ran->done), &plan->domain);
    }
    if (ran->status != DT_UNSUPPORTED || outcome_passes(result)) {
        stop_at_block(&plan->block, ran->status, &ran->error, result);
    }
}

/* Adds these elements of the block that has just run to the hard values. NULL stands for all. */
static void add_from_block(sweep *plan, const uint32_t *places, int64_t count) {
    test_call *call = add_vectors(plan, count);
    gather_places(&plan->block.in[0], places, count, call->args.in[0].data);
    expect_in_sweep(plan, call);
    gather_places(&plan->block.out[0], places, count, call->args.out[0].data);
}

/* The judge sees only the results that the table does not have, unless those change the verdict. */
static range screen_block(sweep *plan, cast_table *table, outcome *result) {
    const int64_t length = plan->block.out[0].shape[0];
    range ran = run_range(plan, plan->reached, length, NULL);
    int64_t count = ran.status == DT_OK ? find_doubtful(table, &plan->block) : 0;
    if (count == 0) {
        return ran;
    }
    add_from_block(plan, table->doubtful, count);
    bool changes = changes_verdict(plan, result);
    drop_last_call(plan->hard);
    if (changes) {
        add_from_block(plan, NULL, length);
        decide_with_range(plan, result);
        drop_last_call(plan->hard);
    }
    return ran;
}

static bool declares_departure(const sweep *plan) {
    rule_set declared = plan->config.declared & rules_of_call(&plan->block);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if ((declared & rules_that_are(DT_PINNED) & rule_bit(rule)) &&
            plan->config.rules.value[rule]) {
            return true;
        }
    }
    return plan->config.accuracy.keys;
}

static void compare_with_reference(sweep *plan, outcome *result) {
    const int64_t block = plan->block.out[0].shape[0];
    /* Only the judge can tell which result is the first to need a departure. */
    bool awaits_departure = result->status == CASE_PASSED && declares_departure(plan);
    cast_table table = {0};
    bool screens = !awaits_departure && make_cast_table(&table, &plan->block, &plan->config.rules);
    for (; plan->reached < plan->total && outcome_passes(result); plan->reached += block) {
        range ran = screens ? screen_block(plan, &table, result)
                            : judge_range(plan, plan->reached, block, result);
        plan->checked += ran.distinct;
        stop_at_error(plan, &ran, result);
        if (plan->reached % CHUNK_ELEMENTS == 0) {
            plan->context->report_progress(plan->reached, plan->total);
        }
    }
    cast_table_free(&table);
}

/* Random results have no checksum, and do not repeat. Their odds were tested with the hard values.
 */
static void compare_with_neighbours(sweep *plan, outcome *result) {
    const int64_t length = plan->total < CHUNK_ELEMENTS ? plan->total : CHUNK_ELEMENTS;
    const int64_t chunks = plan->total / length;
    plan->sampled = chunks > 1;
    for (int64_t chunk = 0; chunk < chunks && outcome_passes(result); chunk += SAMPLE_EVERY) {
        range ran = judge_range(plan, chunk * CHUNK_ELEMENTS, length, result);
        plan->checked += ran.distinct;
        plan->reached = (chunk + SAMPLE_EVERY) * CHUNK_ELEMENTS;
        stop_at_error(plan, &ran, result);
        plan->context->report_progress(chunk + 1, chunks);
    }
}

/* Whether the checksum alone shows that the range was wrong. Under a declared departure more than
 * one output may be right. */
static bool checksum_is_wrong(sweep *plan, const range *ran) {
    if (declares_departure(plan)) {
        return false;
    }
    const dt_view *out = &plan->block.out[0];
    uint64_t checksum = 0;
    for (int64_t at = ran->first; at < ran->first + ran->done; at += out->shape[0]) {
        fill_sweep_inputs(&plan->block, (uint32_t)at, &plan->domain);
        dt_error error;
        if (dt_compute(&plan->block, &plan->config.rules, &error) != DT_OK) {
            plan->context->abort_run(error.message);
        }
        checksum += checksum_rows(out, at % CHUNK_ELEMENTS);
    }
    return checksum != ran->checksum;
}

/* Only its checksum was kept, so what ran of a chunk runs again to be judged. */
static void judge_chunk(sweep *plan, const range *ran, outcome *result) {
    int chunk = (int)(ran->first / CHUNK_ELEMENTS);
    range again = judge_range(plan, ran->first, ran->done, result);
    bool passes = outcome_passes(result), whole = again.status == DT_OK;
    if (passes && !whole && checksum_is_wrong(plan, ran)) {
        outcome_fail(result, "wrong_values",
                     format("The checksum of chunk %d is wrong. The backend did not run it again, "
                            "so there is no example: %s",
                            chunk, again.error.message));
    } else if (passes && whole && again.checksum != ran->checksum) {
        outcome_fail(result, "not_repeatable",
                     format("Chunk %d was wrong, and then correct when it ran again.", chunk));
    } else if (result->status == CASE_PASSED && whole && ran->status == DT_OK) {
        outcome_fail(result, "oracle_mismatch",
                     format("In chunk %d it agrees with the reference, but the oracle's checksum "
                            "does not. The pack is damaged, or dtcheck has a bug.",
                            chunk));
    }
    plan->checked += again.distinct;
    if (ran->status == DT_OK || ran->status == DT_UNSUPPORTED) {
        stop_at_error(plan, &again, result);
    }
}

static void compare_with_checksums(sweep *plan, outcome *result) {
    bool sampling = false, last_differed = false;
    for (int64_t chunk = 0; chunk < CHUNK_COUNT && outcome_passes(result); chunk++) {
        bool is_sample = chunk % SAMPLE_EVERY == 0;
        plan->reached = (chunk + 1) * CHUNK_ELEMENTS;
        if (sampling && !is_sample) {
            continue;
        }
        range ran = run_range(plan, chunk * CHUNK_ELEMENTS, CHUNK_ELEMENTS, NULL);
        bool differs = ran.status != DT_OK || ran.checksum != plan->checksums[chunk];
        sampling = ran.status == DT_OK && differs && last_differed && !is_sample;
        last_differed = differs;
        plan->sampled = plan->sampled || sampling;
        if (!differs) {
            plan->checked += ran.distinct;
        } else if (!sampling && ran.done) {
            judge_chunk(plan, &ran, result);
        }
        stop_at_error(plan, &ran, result);
        plan->context->report_progress(chunk + 1, CHUNK_COUNT);
    }
}

static void report_coverage(const sweep *plan, outcome *result) {
    result->checked = result->status == CASE_SKIPPED ? 0 : result->checked + plan->checked;
    result->sampled = plan->sampled;
    if (plan->sampled) {
        words_take(&result->unchecked,
                   format("the sweep was sampled, one chunk in %d, because the checksums do not "
                          "cover a declared departure",
                          SAMPLE_EVERY));
    }
    if (outcome_is_wrong(result) && plan->reached < plan->total) {
        words_add(&result->unchecked, "the sweep stopped at its first failure");
    }
}

static void sweep_pinned(check_context *context, call_list *hard, outcome *result) {
    const dt_call *model = &hard->items[0]->args;
    int bits = dt_operation_of(model->op)->inputs * dt_format_of(model->in[0].dtype)->bits;
    sweep plan = {
        .context = context, .hard = hard, .total = bits < 32 ? INT64_C(1) << bits : ALL_INPUTS};
    plan.config = run_and_decide(context, hard, result);
    if (outcome_passes(result)) {
        int64_t length = block_length(&context->exec);
        plan.block = new_block(&hard->items[0]->args, length < plan.total ? length : plan.total);
        load_sweep(&plan, result->id);
        bool is_random =
            result->status == CASE_DECLARED && uses_own_generator(&plan.block, &plan.config);
        (is_random        ? compare_with_neighbours
         : plan.checksums ? compare_with_checksums
                          : compare_with_reference)(&plan, result);
        report_fp_mode(restore_fp_mode(), result);
        block_free(&context->exec, &plan.block);
        free(plan.checksums);
    }
    report_coverage(&plan, result);
}

void check_sweep(check_context *context, outcome *result) {
    call_list values = {0}, hard = {0};
    load_values(context, result->id, &values);
    const dt_call *first = &add_variant(&hard, pointwise_source(context, &values))->args;
    if (values.items[values.count - 1]->sweep_only && values.count > 1) {
        add_variant(&hard, values.items[values.count - 1]);
    }
    rule_config config = profile_rules(&context->declared, result->id);
    (is_function_sweep(first, &config) ? sweep_function : sweep_pinned)(context, &hard, result);
    call_list_free(&hard);
    call_list_free(&values);
}
