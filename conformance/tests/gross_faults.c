/* Shows that a declaration leaves no case, and no call, unable to fail.
 *
 *   gross_faults PACK STRIDE [PROFILE...] < CASES
 *
 * Each profile is declared in turn. With none, each value of each rule is, for the cases that the
 * rule touches. A declaration takes its first case, and one in STRIDE. The backend is the reference
 * under the declared rules, which must pass, and then the same with a gross fault, which must fail.
 * With no profile, each result dtype that a backend is free to choose is tried too.
 *
 * Prints each exception. Then, for each declaration, the count of cases that it was tried on. */
#include "call_list.h"
#include "described_formats.h"
#include "element.h"
#include "expected_values.h"
#include "fatal.h"
#include "names.h"
#include "operands.h"
#include "pack_calls.h"
#include "profile.h"
#include "result_dtype.h"
#include "rule_search.h"

#include <dtcheck/compute.h>
#include <dtcheck/promotion.h>
#include <stdlib.h>
#include <string.h>

enum { NEGATES, ZEROS, NANS, UNWRITTEN, FAULT_COUNT };
static const char *const fault_names[] = {"negation", "zeros", "NaN", "unwritten output"};

enum { LONG_SUM = 512, FIRST_ELEMENTS = 24 };

typedef struct declaration {
    char *name;
    profile loaded;
    dt_rule rule; /* -1 for a profile */
    int value;
    int touched, tried;
} declaration;

/* NaN stands for the largest value in a dtype that lacks it. A truth value is negated logically. */
static void apply_fault(int fault, dt_dtype dtype, uint8_t *element) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a dtype has bits */
    uint64_t word = 0, top = UINT64_C(1) << (part->bits - 1), ones = top | (top - 1);
    memcpy(&word, element, (size_t)part->size);
    if (fault == NEGATES) {
        word = dtype == DT_BOOL ? !word : part->kind & DT_FLOATS ? word ^ top : -word & ones;
    } else if (fault == NANS) {
        bool all_ones = part->kind & (DT_KIND_SCALE | DT_KIND_UNSIGNED);
        word = dtype == DT_BOOL ? 1 : part->specials == DT_FNUZ ? top : all_ones ? ones : top - 1;
    }
    memcpy(element, &word, (size_t)part->size);
    if (fault == ZEROS || fault == UNWRITTEN) {
        memset(element, fault == ZEROS ? 0 : POISON, (size_t)dt_size(dtype));
    }
}

/* Returns whether the fault changed a value that is not open. */
static bool spoil(test_call *call, int fault, const rule_config *config) {
    const dt_view *out = &call->args.out[0];
    const mark_set *marks = call->expected[0].marks, open = open_marks(config);
    bool changed = false;
    for (int64_t i = 0, count = dt_view_count(out); i < count; i++) {
        uint64_t before[2];
        void *element = element_at(out->data, out->dtype, i);
        memcpy(before, element, (size_t)dt_size(out->dtype));
        apply_fault(fault, out->dtype, element);
        changed |=
            !(marks && (marks[i] & open)) && !same_element(out->dtype, before, element, true);
    }
    return changed;
}

static bool passes(test_call *call, rule_config config) {
    call_list alone = {&call, 1};
    rule_search search = {.list = &alone};
    return resolve_choices(&search, &config);
}

/* What is known of each fault, over one call or over a case. */
typedef struct fault_sets {
    unsigned changed, caught;
} fault_sets;

/* Tries the faults of `needed`, and others until one is caught. */
static fault_sets try_faults(test_call *call, const rule_config *config, unsigned needed) {
    fault_sets seen = {0};
    dt_view *out = &call->args.out[0];
    void *honest = memcpy(allocate(bytes_of(out) + 1, 1), out->data, bytes_of(out));
    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        if ((!seen.caught || (needed >> fault & 1)) && spoil(call, fault, config)) {
            seen.changed |= 1U << fault;
            seen.caught |= passes(call, *config) ? 0 : 1U << fault;
        }
        memcpy(out->data, honest, bytes_of(out));
    }
    free(honest);
    return seen;
}

/* If the first elements of a vector can fail, so can all of it. */
static void shorten(dt_call *call) {
    for (int i = 0; i <= dt_operation_of(call->op)->inputs; i++) {
        dt_view *view = i ? &call->in[i - 1] : &call->out[0];
        view->shape[0] = view->shape[0] < FIRST_ELEMENTS ? view->shape[0] : FIRST_ELEMENTS;
    }
}

static void allocate_or_exit(test_call *call) {
    dt_error error;
    if (allocate_outputs(call, &error) != DT_OK) {
        fatal("%s", error.message);
    }
}

/* For a dtype that the reference cannot work in. False where no values are expected in it. */
static bool give_expected(test_call *call, const rule_config *config) {
    const void *expected = expected_under(call, config).of[0];
    if (expected) {
        memcpy(call->args.out[0].data, expected, bytes_of(&call->args.out[0]));
    }
    return expected;
}

/* Runs the reference as the backend. False where it refuses the operands. */
static bool run_reference(test_call *call, const rule_config *config) {
    dt_view *out = &call->args.out[0];
    if (op_promotes(call->args.op) &&
        dt_result_dtype(&call->args, &config->rules, &out->dtype, NULL) != DT_OK) {
        return false;
    }
    allocate_or_exit(call);
    return dt_compute(&call->args, &config->rules, NULL) == DT_OK || give_expected(call, config);
}

/* Whether the error of a narrow accumulator can pass the range of the dtype, in every element. */
static bool may_overflow(const test_call *call, const rule_config *config) {
    const double *bounds = call->expected[0].bounds[DT_ACCUMULATE_NARROW];
    bool all = bounds && config->rules.value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_NARROW;
    for (int64_t i = 0; all && i < dt_view_count(&call->args.out[0]); i++) {
        all = bounds[i] > largest_value(call->expected[0].dtype);
    }
    return all;
}

static bool is_long_sum(test_call *call) {
    return (has_many_terms(call->args.op) || keeps_rows(call->args.op)) &&
           dt_view_count(&call->args.out[0]) > 0 &&
           row_of((element_ref){call, 0, 0}).count > LONG_SUM;
}

static void report(const char *where, fault_sets seen, const char *calls) {
    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        if ((seen.changed & ~seen.caught) >> fault & 1) {
            printf("! %s: passes with %s in %s\n", where, fault_names[fault], calls);
        }
    }
}

static void check_case(const char *where, const call_list *list, const rule_config *config) {
    fault_sets all = {0}, long_sums = {0};
    for (size_t i = 0; i < list->count; i++) {
        const dt_call *args = &list->items[i]->args;
        bool is_long = is_long_sum(list->items[i]), honest_passes = true;
        unsigned needed = ~(is_long ? long_sums.caught : all.caught);
        fault_sets seen = {0};
        bool can_shorten = dt_op_is_pointwise(args->op) && args->out[0].rank == 1;
        for (int whole = !can_shorten; whole < 2; whole++) {
            call_list own = {0};
            test_call *call = add_variant(&own, list->items[i]);
            if (!whole) {
                shorten(&call->args);
            }
            if (run_reference(call, config)) {
                honest_passes &= passes(call, *config);
                seen = try_faults(call, config, needed);
            }
            call_list_free(&own);
            if (seen.caught && !(seen.changed & needed & ~seen.caught)) {
                break;
            }
        }
        if (!honest_passes ||
            (seen.changed && !seen.caught && !may_overflow(list->items[i], config))) {
            printf("! %s: call %zu %s\n", where, i,
                   honest_passes ? "cannot fail" : "fails the reference");
        }
        all = (fault_sets){all.changed | seen.changed, all.caught | seen.caught};
        if (is_long) {
            long_sums =
                (fault_sets){long_sums.changed | seen.changed, long_sums.caught | seen.caught};
        }
    }
    report(where, all, "every call");
    report(where, long_sums, "long sums");
}

static void check_declaration(declaration *each, const char *id, const call_list *list,
                              int stride) {
    rule_config config = each->rule < 0 ? profile_rules(&each->loaded, id)
                                        : with_rule((rule_config){0}, each->rule, each->value);
    rule_set touching = rules_of_calls(list);
    touching |= op_promotes(list->items[0]->args.op) ? DT_BY(PROMOTION) : 0;
    if (((config.declared & touching) || config.accuracy.keys) &&
        (each->touched++ % stride == each->value % stride || !each->tried)) {
        char *where = format("%s under %s", id, each->name);
        check_case(where, list, &config);
        each->tried++;
        free(where);
    }
}

/* Where the result dtype is the backend's own choice, every dtype that passes has expected values,
 * and can fail. Returns how many pairs of a call and a dtype it tried. */
static int check_result_dtypes(const char *id, const call_list *list) {
    const rule_config config = {0};
    int tried = 0;
    for (size_t i = 0; i < list->count && op_promotes(list->items[i]->args.op); i++) {
        for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
            test_call asked = *list->items[i];
            dt_dtype pinned;
            asked.args.out[0].dtype = dtype;
            if (dtype == asked.expected[0].dtype || !dtype_passes(&asked, &config, &pinned)) {
                continue;
            }
            call_list own = {0};
            test_call *call = add_variant(&own, list->items[i]);
            call->args.out[0].dtype = dtype;
            allocate_or_exit(call);
            if (!give_expected(call, &config)) {
                printf("! %s: call %zu has no expected values in %s\n", id, i, dt_name(dtype));
            } else {
                fault_sets seen = try_faults(call, &config, 0);
                if (seen.changed && !seen.caught) {
                    printf("! %s: call %zu cannot fail in %s\n", id, i, dt_name(dtype));
                }
            }
            call_list_free(&own);
            tried++;
        }
    }
    return tried;
}

static size_t list_declarations(char **paths, declaration *all) {
    size_t count = 0;
    for (dt_rule rule = 0; !paths[0] && rule < DT_RULE_END; rule++) {
        for (int value = 0; value < dt_rule_of(rule)->value_count; value++) {
            all[count++] =
                (declaration){.name = setting_text(rule, value), .rule = rule, .value = value};
        }
    }
    for (; *paths; paths++) {
        dt_error error;
        all[count] = (declaration){.name = copy_text(*paths), .rule = -1};
        if (profile_load(&all[count++].loaded, *paths, &error) != DT_OK) {
            fatal("%s", error.message);
        }
    }
    return count;
}

int main(int argc, char **argv) {
    pack source;
    dt_error error = {"usage: gross_faults PACK STRIDE [PROFILE...] < CASES"};
    int stride = argc < 3 ? 0 : (int)strtol(argv[2], NULL, 10);
    if (stride < 1 || pack_open(&source, argv[1], &error) != DT_OK ||
        formats_adopt(node_get(source.manifest.root, "formats"), &error) != DT_OK) {
        fatal("%s", error.message);
    }
    declaration *all = allocate((size_t)argc + (size_t)DT_RULE_END * MAX_RULE_VALUES, sizeof *all);
    size_t count = list_declarations(argv + 3, all);
    int cases = 0, other_dtypes = 0;
    for (char id[128]; scanf("%127s", id) == 1;) {
        call_list list = {0};
        if (load_calls(&list, &source, id, &error) != DT_OK) {
            fatal("%s", error.message);
        }
        for (size_t i = 0; list.count && i < count; i++) {
            check_declaration(&all[i], id, &list, stride);
        }
        if (argc == 3 && cases++ % stride == 0) {
            other_dtypes += check_result_dtypes(id, &list);
        }
        call_list_free(&list);
    }
    if (argc == 3) {
        printf("%d other result dtypes\n", other_dtypes);
    }
    for (size_t i = 0; i < count; i++) {
        printf("%d %s\n", all[i].tried, all[i].name);
        profile_free(&all[i].loaded);
        free(all[i].name);
    }
    free(all);
    pack_close(&source);
    return EXIT_PASSED;
}
