#include "exported_case.h"

#include "actual_files.h"
#include "bench_mistakes.h"
#include "fatal.h"
#include "narrowing.h"
#include "observations.h"
#include "pack_calls.h"
#include "unwritten.h"
#include "verdict.h"

#include <stdlib.h>

static char *stem_of(const pack *exported, const char *id, size_t call) {
    return format("%s/%s/%zu", exported->folder, id, call);
}

bool has_actual_files(const pack *exported, const char *id) {
    size_t count = node_count(node_get(exported->cases, id), NODE_LIST);
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        char *stem = stem_of(exported, id, i);
        found = has_actual_file(stem);
        free(stem);
    }
    return found;
}

/* The lists borrow their calls. */
typedef struct read_case {
    call_list judged;
    call_list with_dtype; /* those of a promotion table whose files name their dtype */
    bool hides_dtypes, lacks_refusals;
    unwritten_tally unwritten;
} read_case;

static void borrow_call(call_list *list, test_call *call) {
    list->items = grow(list->items, list->count, sizeof(test_call *));
    list->items[list->count++] = call;
}

static void read_call(read_case *read, test_call *call, const char *stem, const rule_config *config,
                      bool is_promotion) {
    actual_files files = read_actual_files(call, stem, config, is_promotion);
    if (files.has_no_result) {
        read->lacks_refusals = true;
    } else if (call->status != DT_OK) {
        borrow_call(&read->judged, call);
    } else {
        if (set_unwritten_aside(&read->unwritten, call, &files)) {
            borrow_call(&read->judged, call);
        }
        if (files.outputs[0].names_dtype && !call->added_later) {
            borrow_call(&read->with_dtype, call);
        }
        read->hides_dtypes = read->hides_dtypes || !files.outputs[0].names_dtype;
    }
    actual_files_free(&files);
}

static void note_sample(outcome *result, bool applies, const char *reason) {
    if (applies) {
        result->sampled = true;
        words_add_once(&result->unchecked, reason);
    }
}

/* What `run` checks in the case besides its stored calls. */
static void note_unchecked(const call_list *list, const read_case *read, const rule_config *config,
                           outcome *result) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        note_sample(result, call->size_count,
                    "large products went unchecked: an export has only the small ones");
        note_sample(result, call->args.op == DT_OP_CAST_STOCHASTIC,
                    "whether the same input and random bits give the same result in another place "
                    "went unchecked");
    }
    note_sample(
        result,
        config->rules.value[DT_RULE_ROUNDING] == DT_ROUND_STOCHASTIC &&
            (rules_of_calls(&read->judged) & DT_BY(ROUNDING)),
        "under `rounding: stochastic`, the odds of single inputs went unchecked: files have "
        "one draw of each");
    note_sample(result, read->hides_dtypes && starts_with(result->id, "promote/"),
                "result dtypes went unchecked where a file holds bits, which do not name a dtype");
    note_sample(
        result, read->lacks_refusals,
        "calls that the reference refuses went unchecked: no file names their result dtype");
    if (ends_with(result->id, "/layout")) {
        result->layouts_unchecked = true;
        words_add(&result->unchecked, "layouts went unchecked: an export has dense operands, so no "
                                      "view was strided, unaligned or in place");
    }
}

void check_exported_case(const pack *exported, const profile *declared, outcome *result) {
    call_list list = {0};
    dt_error error;
    if (load_calls(&list, exported, result->id, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    const bool is_promotion = starts_with(result->id, "promote/");
    rule_config config = profile_rules(declared, result->id);
    read_case read = {0};
    for (size_t i = 0; i < list.count; i++) {
        char *stem = stem_of(exported, result->id, i);
        read_call(&read, list.items[i], stem, &config, is_promotion);
        free(stem);
    }
    if (is_promotion) {
        allow_narrowing(&read.judged, &config);
        observe_dtypes(&read.with_dtype, result);
    }
    if (read.judged.count) {
        decide_case(NULL, &read.judged, &config, result);
        note_bench_mistake(&read.judged, &config, result);
    } else if (!read.unwritten.fault.wrong) {
        result->status = CASE_SKIPPED;
        result->reason =
            copy_text("the reference refuses every call, so none has a result to check");
    }
    add_unwritten_class(&read.unwritten, result);
    if (result->status != CASE_SKIPPED) {
        note_unchecked(&list, &read, &config, result);
    }
    free(result->eval); /* there is no backend for it to call */
    result->eval = NULL;
    free(read.judged.items);
    free(read.with_dtype.items);
    call_list_free(&list);
}
