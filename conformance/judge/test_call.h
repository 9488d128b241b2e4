/* One call under test: its operands, the expected outputs, how they are to lie in memory, and what
 * the backend did. Every array here is dense, whatever views the backend was given. */
#ifndef DTCHECK_TEST_CALL_H
#define DTCHECK_TEST_CALL_H

#include "rule_config.h"
#include "sorted_terms.h"

/* An element's marks are the rule_set of the rules that govern it, and these. */
typedef uint64_t mark_set;
/* Of `cast_stochastic`: the neighbour that the backend gave before, for the same operands. */
#define MARK_LOWER_SIDE (UINT64_C(1) << 60)
#define MARK_UPPER_SIDE (UINT64_C(1) << 61)
#define MARK_PINNED_SIDE (MARK_LOWER_SIDE | MARK_UPPER_SIDE)
#define MARK_OPEN (UINT64_C(1) << 62)
#define MARK_BOUNDED (UINT64_C(1) << 63)
_Static_assert(sizeof((dt_rules){0}.value) <= 60, "every rule that dt_rules can hold has a mark");

/* The judge and the worker index `in` directly. A row with more inputs needs dt_call_input there.
 */
#define ASSERT_INPUTS_FIT(id, name, form, inputs, ...)                                             \
    _Static_assert((inputs) <= DT_MAX_INPUTS, #name);
DT_OPS(ASSERT_INPUTS_FIT)
#undef ASSERT_INPUTS_FIT

/* Room for the values of one rule. */
enum { MAX_RULE_VALUES = 16 };

/* What is expected of one output under the reference's rules. Any of the arrays may be NULL. */
typedef struct expectation {
    dt_dtype dtype; /* DT_NO_DTYPE where the reference refuses the operands */
    void *values;
    mark_set *marks;
    double *exact;                   /* two for each element of a complex dtype */
    double *exact_rest;              /* what rounding `exact` took away, in its ulps */
    double *bounds[MAX_RULE_VALUES]; /* by value of `accumulate` */
} expectation;

/* Fills outputs before a call, and all memory around the operands. It is no NaN, bool or sub-byte
 * element, so an output that is left unwritten cannot pass for one. */
enum { POISON = 0xa5 };

/* How an operand is to lie in memory. With none of these it is dense and aligned. */
enum {
    PLACE_AT_END = 1 << 0,   /* against the guard page after it */
    PLACE_AT_START = 1 << 1, /* against the one before it */
    PLACE_OFFSET = 1 << 2,
    PLACE_STEPPED = 1 << 3,
    PLACE_PADDED = 1 << 4, /* gaps between rows */
    PLACE_REVERSED = 1 << 5,
    PLACE_TRANSPOSED = 1 << 6,
    PLACE_EXPANDED = 1 << 7,      /* an input that is already broadcast, with strides of 0 */
    PLACE_SHARED = 1 << 8,        /* an input in the memory of the output */
    PLACE_FLIPPED = 1 << 9,       /* axis 0 alone is reversed */
    PLACE_SWAPPED = 1 << 10,      /* the last two axes alone are transposed */
    PLACE_FIRST_OUTPUT = 1 << 11, /* in `place_out`: the other output is dense and aligned */
    PLACE_SECOND_OUTPUT = 1 << 12
};

/* An input that is constant along the axis, which gets stride 0. */
#define PLACE_REPEATED_ON(axis) (1U << (16 + (axis)))

/* What the views that the backend got were like. */
enum {
    VIEW_OVERLAP = 1 << 0,
    VIEW_IN_PLACE = 1 << 1,
    VIEW_BROADCAST = 1 << 2,
    VIEW_REVERSED = 1 << 3,
    VIEW_TRANSPOSED = 1 << 4,
    VIEW_STRIDED_OUTPUT = 1 << 5,
    VIEW_STRIDED = 1 << 6,
    VIEW_UNALIGNED = 1 << 7,
    VIEW_BITS = 8
};

/* A size that a small product is enlarged to. Each pair is for `a` and `b`. */
typedef struct product_size {
    int64_t lines[2]; /* the rows of `a` and the columns of `b` */
    int64_t terms;
    int64_t batches[2]; /* 0 for a single matrix, of rank 2 */
    int64_t block;      /* the lines that share a scale, where some of the small product's do */
    int64_t turn;       /* of the calls that have fewer lines than the small product */
    bool transposed[2];
} product_size;

typedef struct test_call {
    dt_call args; /* the outputs hold the actual values, in the dtype that the backend chose */
    expectation expected[DT_MAX_OUTPUTS];
    void *recomputed[DT_MAX_OUTPUTS]; /* room for the expected values under other rules */
    mark_set marks;                   /* those of all elements */
    bool may_refuse;
    bool borrows_inputs;
    bool borrows_expected;
    unsigned place_in[DT_MAX_INPUTS];
    unsigned place_out;
    int threads;         /* the count to run it with; 0 for the usual one */
    bool added_later;    /* release 0.1.0 did not make this call, so `former_cause` leaves it out */
    bool sweep_only;     /* of a `values` case in the pack, but only its `sweep` makes it */
    int64_t draws;       /* if set, each input of this `cast_stochastic` is to get that many */
    product_size *sizes; /* to enlarge it to; owned as `expected` is */
    size_t size_count;
    struct source_product *as_source; /* once it has been enlarged; owned likewise */
    struct enlargement *enlargement;  /* if set, `expected` has only a dtype; owned as that is */
    sorted_terms last_sorted;         /* of the result of a scan that accumulators.c judged last */

    unsigned views;
    void *initial;  /* what the first output held before the call; NULL if that was POISON */
    bool from_file; /* its outputs were read, so POISON in them is a value like any other */
    bool refused;   /* the backend gave no result dtype, so it was not run */
    dt_status status;
    const char *violation; /* a cause, if it damaged memory or the floating-point mode */
    char *message;         /* explains any of those three */
} test_call;

/* The calls of one case. */
typedef struct call_list {
    test_call **items;
    size_t count;
} call_list;

/* One element of one output. */
typedef struct element_ref {
    test_call *call;
    int output;
    int64_t index;
} element_ref;

static inline const dt_operation *operation_of(const test_call *call) {
    return dt_operation_of(call->args.op);
}

static inline void *element_at(const void *array, dt_dtype dtype, int64_t index) {
    return (char *)array + index * dt_size(dtype);
}

static inline size_t bytes_of(const dt_view *view) {
    return (size_t)dt_view_count(view) * (size_t)dt_size(view->dtype);
}

static inline dt_dtype dtype_at(element_ref at) {
    return at.call->args.out[at.output].dtype;
}

static inline const void *actual_at(element_ref at) {
    return element_at(at.call->args.out[at.output].data, dtype_at(at), at.index);
}

/* How many doubles hold one value of the dtype. */
static inline int parts_of(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_COMPLEX) ? 2 : 1;
}

/* Whether any element can be a call of its own. */
static inline bool is_per_element(dt_op op) {
    return dt_op_is_pointwise(op) || op == DT_OP_CAST_STOCHASTIC;
}

/* An input that every element shares, as opposed to the one element of a 0-d call. */
static inline bool is_shared_input(const dt_call *args, int input) {
    const dt_view *view = &args->in[input];
    return (view->flags & DT_HOST_SCALAR) || (view->rank == 0 && args->out[0].rank > 0);
}

/* Gives the outputs their memory, and the room to recompute them, so that comparing them needs no
 * more. Fails with DT_ERROR_MEMORY. */
dt_status allocate_outputs(test_call *call, dt_error *error);

/* Takes a call that has run, with any strides, and copies its outputs. Dense inputs are borrowed.
 * Fails with DT_ERROR_MEMORY. Free `call` whether or not this succeeds. */
dt_status capture_call(test_call *call, const dt_call *finished, dt_error *error);

/* Frees what the call owns. */
void test_call_free(test_call *call);

/* The rules of every call that the backend ran. */
rule_set rules_of_calls(const call_list *list);

#endif
