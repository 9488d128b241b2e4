/* `sweep` cases: all 2^32 inputs, in constant memory. Where the pack has checksums, the reference
 * recomputes only the chunks that differ. Where it has none, as for a bounded operation, every
 * result is compared with the reference's. */
#include "checks.h"

#include "backend_query.h"
#include "compare.h"
#include "expect.h"
#include "fatal.h"
#include "fp_mode.h"
#include "names.h"
#include "rule_search.h"
#include "sweep_checksum.h"

#include <stdlib.h>
#include <string.h>

/* On the host a block stays in cache from its inputs to its checksum. A device needs more. */
enum { HOST_BLOCK = 1 << 16, DEVICE_BLOCK = CHUNK_ELEMENTS };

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
} sweep;

static dt_view poisoned_vector(dt_dtype dtype, int64_t count) {
    size_t bytes = (size_t)(count * dt_size(dtype));
    void *data = aligned_alloc(64, bytes);
    if (!data) {
        fatal("out of memory");
    }
    return dt_dense_view(memset(data, POISON, bytes), dtype, 1, &count);
}

static dt_call with_new_inputs(dt_call call, int64_t count) {
    for (int i = 0; i < dt_operation_of(call.op)->inputs; i++) {
        call.in[i] = poisoned_vector(call.in[i].dtype, count);
    }
    return call;
}

static const node *checksums_for(const node *sets, const rule_config *config) {
    const node *at = node_get(sets, "reference");
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        char *setting = setting_text(rule, config->rules.value[rule]);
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

/* Runs `count` inputs from `first` on, block by block, and gives the checksum of that part of a
 * chunk. Copies the output to `kept`, unless that is NULL. */
static dt_status run_range(sweep *plan, int64_t first, int64_t count, uint64_t *checksum,
                           void *kept, dt_error *error) {
    const dt_view *out = &plan->block.out[0];
    *checksum = 0;
    for (int64_t done = 0; done < count; done += out->shape[0]) {
        fill_sweep_inputs(&plan->block, (uint32_t)(first + done), &plan->domain);
        dt_status status = execute_unguarded(&plan->context->exec, &plan->block, error);
        if (status != DT_OK) {
            return status;
        }
        if (kept) {
            memcpy(element_at(kept, out->dtype, done), out->data, bytes_of(out));
        }
        *checksum += checksum_rows(out, (first + done) % CHUNK_ELEMENTS);
    }
    return DT_OK;
}

/* Runs the range as a call whose expectation is the reference's, and adds it to the hard values. */
static uint64_t add_range_call(sweep *plan, int64_t first, int64_t count) {
    test_call *call = add_call(plan->hard);
    call->args = with_new_inputs(plan->block, count);
    call->args.out[0] = dt_dense_view(NULL, plan->block.out[0].dtype, 1, &count);
    fill_sweep_inputs(&call->args, (uint32_t)first, &plan->domain);
    dt_error error;
    if (allocate_outputs(call, &error) != DT_OK || expect_values(call, &error) != DT_OK ||
        expect_bounds(call, &operation_of(call)->accuracy, &error) != DT_OK) {
        plan->context->abort_run(error.message);
    }
    uint64_t checksum;
    call->status = run_range(plan, first, count, &checksum, call->args.out[0].data, &error);
    if (call->status != DT_OK) {
        record_error(call, call->status, &error);
    }
    return checksum;
}

static test_call *last_range(const sweep *plan) {
    return plan->hard->items[plan->hard->count - 1];
}

/* Decides the case again, from the hard values and the range. The caller counts the range. */
static void decide_with_range(sweep *plan, outcome *result) {
    const test_call *range = last_range(plan);
    char *id = copy_text(result->id);
    outcome_free(result);
    result->id = id;
    if (range->status == DT_UNSUPPORTED) {
        result->status = CASE_SKIPPED;
        result->reason = copy_text(range->message);
        return;
    }
    rule_config config = plan->config;
    decide(plan->context, plan->hard, &config, result);
    result->checked -= range->status == DT_OK ? dt_view_count(&range->args.out[0]) : 0;
}

/* Whether the range fails, or is the first to need a declared departure. */
static bool changes_verdict(const sweep *plan, const outcome *result) {
    test_call *range = last_range(plan);
    rule_search search = {.list = &(call_list){&range, 1}};
    return range->status != DT_OK || !values_pass(range, &plan->config, NULL, NULL) ||
           (result->status == CASE_PASSED && departures_in_effect(&search, &plan->config));
}

/* Returns how many inputs it checked. */
static int64_t compare_with_reference(sweep *plan, outcome *result) {
    const int64_t block = plan->block.out[0].shape[0], all = (int64_t)CHUNK_COUNT * CHUNK_ELEMENTS;
    int64_t checked = 0;
    for (int64_t first = 0; first < all && outcome_passes(result); first += block) {
        add_range_call(plan, first, block);
        checked += last_range(plan)->status == DT_OK ? block : 0;
        if (changes_verdict(plan, result)) {
            decide_with_range(plan, result);
        }
        drop_last_call(plan->hard);
        if (first % CHUNK_ELEMENTS == 0) {
            plan->context->report_progress(first, all);
        }
    }
    return checked;
}

static void explain_checksum_mismatch(bool repeatable, int64_t chunk, outcome *result) {
    if (repeatable) {
        outcome_fail(result, "oracle_mismatch",
                     format("In chunk %d it agrees with the reference, but the oracle's checksum "
                            "does not. The pack is damaged, or dtcheck has a bug.",
                            (int)chunk));
    } else {
        outcome_fail(result, "not_repeatable",
                     format("Chunk %d was wrong, and then correct when it ran again.", (int)chunk));
    }
}

/* Returns how many inputs it checked. */
static int64_t compare_with_checksums(sweep *plan, outcome *result) {
    int64_t checked = 0;
    bool sampling = false, sampled = false, last_differed = false;
    for (int64_t chunk = 0; chunk < CHUNK_COUNT && outcome_passes(result); chunk++) {
        bool is_sample = chunk % SAMPLE_EVERY == 0;
        if (sampling && !is_sample) {
            continue;
        }
        int64_t first = chunk * CHUNK_ELEMENTS;
        uint64_t checksum;
        bool ran = run_range(plan, first, CHUNK_ELEMENTS, &checksum, NULL, NULL) == DT_OK;
        bool differs = !ran || checksum != plan->checksums[chunk];
        sampling = ran && differs && last_differed && !is_sample;
        last_differed = differs;
        sampled = sampled || sampling;
        checked += ran && !sampling ? CHUNK_ELEMENTS : 0;
        if (differs && !sampling) {
            uint64_t again = add_range_call(plan, first, CHUNK_ELEMENTS);
            decide_with_range(plan, result);
            drop_last_call(plan->hard);
            if (result->status == CASE_PASSED) {
                explain_checksum_mismatch(again == checksum, chunk, result);
            }
        }
        plan->context->report_progress(chunk + 1, CHUNK_COUNT);
    }
    result->sampled = sampled && outcome_passes(result);
    return checked;
}

void check_sweep(check_context *context, outcome *result) {
    call_list values = {0}, hard = {0};
    load_values(context, result->id, &values);
    const dt_call *first = &add_variant(&hard, pointwise_source(context, &values))->args;
    rule_config config = run_and_decide(context, &hard, result);
    if (outcome_passes(result)) {
        int64_t block = context->exec.backend->allocate ? DEVICE_BLOCK : HOST_BLOCK;
        sweep plan = {context, &hard, config, with_new_inputs(*first, block), {{0}, {0}, 0}, NULL};
        plan.block.out[0] = poisoned_vector(first->out[0].dtype, block);
        load_sweep(&plan, result->id);
        int64_t checked =
            (plan.checksums ? compare_with_checksums : compare_with_reference)(&plan, result);
        result->checked += result->status == CASE_SKIPPED ? 0 : checked;
        const char *change = restore_fp_mode();
        if (change && result->status != CASE_FAILED) {
            outcome_fail(result, "fp_mode", format("It returned with %s.", change));
        }
        free(plan.block.in[0].data);
        free(plan.block.in[1].data);
        free(plan.block.out[0].data);
        free(plan.checksums);
    }
    call_list_free(&hard);
    call_list_free(&values);
}
