/* Each model gives the output of a wrong kernel. It is named if the results follow it where it
 * differs from the reference. */
#include "exact_faults.h"

#include "cast_view.h"
#include "fatal.h"
#include "mismatch_groups.h"
#include "operands.h"
#include "result_dtype.h"
#include "words.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct model {
    dt_op op; /* that it is a fault of */
    method_fault fault;
    /* Writes `out`, which holds the expected values. Returns false if it has none for the call. */
    bool (*predict)(const struct model *self, test_call *call, const dt_rules *rules, dt_view out);
    int32_t with;       /* another operation, or a dtype */
    const char *detail; /* may take the name of that */
} model;

static bool other_operation(const model *self, test_call *call, const dt_rules *rules,
                            dt_view out) {
    dt_call args = call->args;
    args.op = self->with;
    args.out[0] = out;
    return dt_compute(&args, rules, NULL) == DT_OK;
}

static bool through_wider_float(const model *self, test_call *call, const dt_rules *rules,
                                dt_view out) {
    dt_call args = call->args;
    args.out[0].dtype = self->with;
    args.out[0].data = allocate(bytes_of(&args.out[0]) + 1, 1);
    bool done = dt_format_of(out.dtype)->bits < dt_format_of(self->with)->bits &&
                dt_compute(&args, rules, NULL) == DT_OK &&
                cast_view(args.out[0], out, rules, NULL) == DT_OK;
    free(args.out[0].data);
    return done;
}

static bool unfused_in_wider_float(const model *self, test_call *call, const dt_rules *rules,
                                   dt_view out) {
    dt_rules unfused = *rules;
    unfused.value[DT_RULE_FMA] = DT_FMA_UNFUSED;
    return through_wider_float(self, call, &unfused, out);
}

static bool with_last_extreme(const model *self, test_call *call, const dt_rules *rules,
                              dt_view out) {
    (void)self;
    (void)rules;
    int64_t *indices = out.data;
    for (element_ref at = {call, 0, 0}; at.index < dt_view_count(&out); at.index++) {
        terms row = row_of(at);
        int64_t first = indices[at.index], last = row.count - 1;
        while (last > first &&
               !same_element(row.dtype, term_at(&row, last), term_at(&row, first), true)) {
            last--;
        }
        /* A row with a NaN may be wrong for another reason, and then counts for nothing. */
        bool has_nan = classify(row.dtype, term_at(&row, first)) & IS_NAN;
        if (!has_nan || memcmp(actual_at(at), &last, sizeof last) == 0) {
            indices[at.index] = last;
        }
    }
    return true;
}

/* An integer wraps and a float rounds. Past the range of a float, any index is as likely. */
static bool with_narrow_index(const model *self, test_call *call, const dt_rules *rules,
                              dt_view out) {
    (void)rules;
    dt_view narrow = out;
    narrow.dtype = self->with;
    narrow.data = allocate(bytes_of(&out) + 1, 1);
    bool done =
        cast_view(out, narrow, NULL, NULL) == DT_OK && cast_view(narrow, out, NULL, NULL) == DT_OK;
    const int64_t *expected = call->expected[0].values, *actual = call->args.out[0].data;
    for (int64_t i = 0; self->with == DT_F16 && i < dt_view_count(&out); i++) {
        if (isinf(rounded_to(DT_F16, (double)expected[i]))) {
            ((int64_t *)out.data)[i] = actual[i] == expected[i] ? -1 : actual[i];
        }
    }
    free(narrow.data);
    return done;
}

/* A counter stops where adding 1 no longer changes it. */
static bool with_stalled_index(const model *self, test_call *call, const dt_rules *rules,
                               dt_view out) {
    (void)call;
    (void)rules;
    const dt_format *counter = dt_format_of(self->with);
    int64_t *indices = out.data;
    int64_t most = dt_is(self->with, DT_FLOATS)
                       ? INT64_C(2) << counter->mantissa_bits
                       : (INT64_C(1) << (counter->bits - dt_is(self->with, DT_KIND_SIGNED))) - 1;
    for (int64_t i = 0; i < dt_view_count(&out); i++) {
        indices[i] = indices[i] < most ? indices[i] : most;
    }
    return true;
}

#define INDEX_IN(dtype)                                                                            \
    {DT_OP_ARGMAX, NARROW_INDEX, with_narrow_index, dtype, "It is as %s gives it."}, {             \
        DT_OP_ARGMAX, NARROW_INDEX, with_stalled_index, dtype,                                     \
            "It stops where counting in %s does."                                                  \
    }

static const char of_other[] = "The results are those of %s.";

/* Those of `argmax` are for `argmin` too. */
static const model models[] = {
    {DT_OP_FMA, DOUBLE_ROUNDING, through_wider_float, DT_F32, "It rounds to %s first."},
    {DT_OP_FMA, DOUBLE_ROUNDING, through_wider_float, DT_F64, "It rounds to %s first."},
    {DT_OP_FMA, DOUBLE_ROUNDING, unfused_in_wider_float, DT_F32,
     "It multiplies and adds in %s first."},
    {DT_OP_FMOD, SIGN_OF_DIVISOR, other_operation, DT_OP_REMAINDER, NULL},
    {DT_OP_TRUNC_DIVIDE, OTHER_FUNCTION, other_operation, DT_OP_FLOOR_DIVIDE, of_other},
    {DT_OP_TRUNC_DIVIDE, OTHER_FUNCTION, other_operation, DT_OP_DIVIDE, of_other},
    {DT_OP_RELU, OTHER_FUNCTION, other_operation, DT_OP_ABS, of_other},
    {DT_OP_ARGMAX, OTHER_FUNCTION, other_operation, DT_OP_ARGMAX, of_other},
    {DT_OP_ARGMAX, OTHER_FUNCTION, other_operation, DT_OP_ARGMIN, of_other},
    {DT_OP_ARGMAX, LAST_EXTREME, with_last_extreme, 0, NULL},
    INDEX_IN(DT_I8),
    INDEX_IN(DT_U8),
    INDEX_IN(DT_I16),
    INDEX_IN(DT_U16),
    INDEX_IN(DT_BF16),
    INDEX_IN(DT_F16),
    INDEX_IN(DT_F32),
};

typedef struct exact_search {
    const call_list *list;
    const rule_config *config;
    method_faults *faults;
} exact_search;

typedef struct support {
    int64_t following, contrary;
} support;

static void compare_call(const exact_search *search, const model *tried, test_call *call,
                         int64_t start, bool names, support *count) {
    const expectation *stored = &call->expected[0];
    dt_view out = call->args.out[0];
    out.data = memcpy(allocate(bytes_of(&out), 1), stored->values, bytes_of(&out));
    const mark_set open = open_marks(search->config);
    int64_t results =
        tried->predict(tried, call, &search->config->rules, out) ? dt_view_count(&out) : 0;
    for (element_ref at = {call, 0, 0}; at.index < results; at.index++) {
        const void *given = element_at(out.data, out.dtype, at.index);
        method_fault known = search->faults->at[start + at.index];
        if (known > UNNAMED || (stored->marks && (stored->marks[at.index] & open))) {
            continue;
        }
        bool differs =
            !same_element(out.dtype, given, element_at(stored->values, out.dtype, at.index), true);
        bool follows = same_element(out.dtype, given, actual_at(at), differs);
        count->following += differs && follows && known == UNNAMED;
        count->contrary += differs && !follows;
        if (names && follows) {
            name_place(search->faults, start + at.index, tried->fault);
        }
    }
    free(out.data);
}

static support compare_model(const exact_search *search, const model *tried, bool names) {
    support count = {0};
    int64_t start = 0;
    for (size_t i = 0; i < search->list->count; i++) {
        test_call *call = search->list->items[i];
        if (count_places_of_call(call) && call->args.out[0].dtype == call->expected[0].dtype) {
            compare_call(search, tried, call, start, names, &count);
        }
        start += count_places_of_call(call);
    }
    return count;
}

static bool find_model(const exact_search *search) {
    dt_op op = search->list->items[0]->args.op;
    const model *best = NULL;
    int64_t most = 0;
    for (const model *each = models; each < models + sizeof models / sizeof *models; each++) {
        bool applies = each->op == (op == DT_OP_ARGMIN ? DT_OP_ARGMAX : op) &&
                       !(each->predict == other_operation && each->with == op);
        support count = applies && !search->faults->found[each->fault]
                            ? compare_model(search, each, false)
                            : (support){0};
        if (count.following >= 4 * count.contrary && count.following - count.contrary > most) {
            most = count.following - count.contrary;
            best = each;
        }
    }
    if (best) {
        compare_model(search, best, true);
    }
    if (best && best->detail) {
        add_detail(search->faults, best->fault,
                   format(best->detail, best->predict == other_operation
                                            ? dt_operation_of(best->with)->name
                                            : dt_name(best->with)));
    }
    return best;
}

/* An index of an element that equals the first extreme. */
static bool is_later_extreme(const mismatch *found) {
    int64_t expected, actual;
    memcpy(&expected, found->expected, sizeof expected);
    memcpy(&actual, actual_at(found->at), sizeof actual);
    terms row = row_of(found->at);
    return actual > expected && actual < row.count &&
           same_element(row.dtype, term_at(&row, actual), term_at(&row, expected), true);
}

/* Only the sign is wrong, and it is to be taken from a NaN or given to one. */
static bool is_sign_of_nan(const mismatch *found) {
    element_ref at = found->at;
    unsigned inputs = 0;
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        inputs |= classify(at.call->args.in[i].dtype, input_of(at, i));
    }
    double actual = fabs(part_value(dtype_at(at), actual_at(at), 0));
    double expected = fabs(part_value(dtype_at(at), found->expected, 0));
    return (inputs & IS_NAN) &&
           (dtype_at(at) == DT_BOOL || actual == expected || (isnan(actual) && isnan(expected)));
}

/* A number of a narrower float that is near the expected result, which is not one. */
static bool is_narrower_number(const mismatch *found, dt_dtype narrow) {
    double actual = part_value(dtype_at(found->at), actual_at(found->at), 0);
    double expected = part_value(dtype_at(found->at), found->expected, 0);
    return rounded_to(narrow, actual) == actual && rounded_to(narrow, expected) != expected &&
           (fabs(actual - expected) < fabs(expected) / 16 ||
            actual == rounded_to(narrow, expected));
}

/* A kind of mismatch, which is named if most of the mismatches are of it. */
typedef struct kind_search {
    method_faults *faults;
    method_fault fault;
    dt_dtype narrow; /* of NARROWER_FLOAT, which gets every mismatch */
    bool names;
    int64_t unnamed, of_kind;
} kind_search;

static bool visit_kind(const placed_mismatch *each, void *context) {
    kind_search *search = context;
    const test_call *call = each->found->at.call;
    if (search->faults->at[each->place] == UNNAMED &&
        call->args.out[0].dtype == call->expected[0].dtype) {
        bool is_of_kind = search->fault == LATER_EXTREME ? is_later_extreme(each->found)
                          : search->fault == SIGN_OF_NAN
                              ? is_sign_of_nan(each->found)
                              : search->names || is_narrower_number(each->found, search->narrow);
        search->unnamed++;
        search->of_kind += is_of_kind;
        if (search->names && is_of_kind) {
            name_place(search->faults, each->place, search->fault);
        }
    }
    return true;
}

static bool find_kind(const exact_search *search, method_fault fault, dt_dtype narrow) {
    enum { LEAST_NUMBERS = 16 }; /* that would not all fit a narrower float by chance */
    kind_search kind = {.faults = search->faults, .fault = fault, .narrow = narrow};
    each_mismatch(search->list, search->config, visit_kind, &kind);
    kind.names = 3 * kind.of_kind > 2 * kind.unnamed &&
                 (fault != NARROWER_FLOAT || kind.of_kind >= LEAST_NUMBERS);
    if (kind.names) {
        each_mismatch(search->list, search->config, visit_kind, &kind);
    }
    return kind.names;
}

void find_exact_faults(const call_list *list, const rule_config *config, method_faults *faults) {
    const exact_search search = {list, config, faults};
    while (find_model(&search)) {
    }
    dt_op op = list->items[0]->args.op;
    if (dt_operation_of(op)->gives == DT_GIVES_INDEX) {
        find_kind(&search, LATER_EXTREME, DT_NO_DTYPE);
    } else if (op == DT_OP_COPYSIGN || op == DT_OP_SIGNBIT) {
        find_kind(&search, SIGN_OF_NAN, DT_NO_DTYPE);
    }
    dt_dtype dtype = list->items[0]->expected[0].dtype;
    for (const dt_dtype *narrow = narrower_floats(dtype);
         dtype == working_dtype(dtype) && *narrow != DT_NO_DTYPE; narrow++) {
        if (find_kind(&search, NARROWER_FLOAT, *narrow)) {
            add_detail(faults, NARROWER_FLOAT,
                       format("Its results are numbers of %s.", dt_name(*narrow)));
        }
    }
}
