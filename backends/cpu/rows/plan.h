/* How an operation on rows goes through its operands: a group of rows at a time, and each pass over
 * a group a block at a time. */
#ifndef DTCHECK_CPU_ROWS_PLAN_H
#define DTCHECK_CPU_ROWS_PLAN_H

#include "cursor.h"
#include "program.h"
#include "row_kernels.h"

enum { CPU_X, CPU_OUT, CPU_WEIGHT, CPU_BIAS }; /* the operands */

enum {
    CPU_BUFFER_BYTES = 16 << 10, /* the most of a block that does not lie where it is needed */
    CPU_GROUP_ROWS = 1024,       /* the most rows of a group; half as many of complex numbers */
    CPU_TOTALS = CPU_GROUP_ROWS + CPU_GRANULE, /* the length of an array with a value a row */
    CPU_GROUP_ELEMENTS = 4096, /* the most of several rows that stay in the cache for passes */
    CPU_LONG_GROUP = 1 << 18,  /* from this many elements, threads share a group */
    CPU_PIECES = 64,
    CPU_NARROW = 32 /* the most totals of a group whose lines are joined */
};

typedef struct cpu_row_operand {
    cpu_cursor firsts, along; /* over the first element of each row, and over the first row */
    int size;                 /* of an element as kernels see it */
    bool casts;
    bool is_direct;   /* whether kernels use its lines where they lie */
    int64_t pitch;    /* of those, in elements */
    cpu_program cast; /* from an input's dtype, or to the output's */
} cpu_row_operand;

/* It points into itself, so it is never copied. */
typedef struct cpu_row_plan {
    int64_t rows, length;
    int operands;
    int parts;       /* of an element: 2 for a complex number */
    bool one_pass;   /* so a group need not stay in the cache */
    bool reduces;    /* the output has one element for each row */
    bool across;     /* which kernels it takes */
    bool spans_runs; /* the rows of a group, or the elements of a block, are not evenly spaced */

    /* Where rows are few and interleaved, this many lines are joined to one, which so has as many
     * totals for each row. Otherwise it is 1. */
    int64_t joined;
    int64_t group_rows, block_length; /* the most */
    int64_t ahead;                    /* see cpu_pass */
    dt_loop firsts, along;
    cpu_row_operand operand[DT_LOOP_OPERANDS];
} cpu_row_plan;

/* The first half of a plan, up to `across`. A row without an axis is the whole of x: in the order
 * of its indices for a search, and otherwise in that of memory. */
void cpu_plan_rows(cpu_row_plan *plan, const dt_call *call);

/* The dtype in which a pass reads x: its own, or else one that holds its values. */
dt_dtype cpu_dtype_for_pass(const cpu_row_plan *plan, cpu_pass_kind kind, dt_dtype dtype);

/* The second half. Kernels read the inputs as `reads`, and write the output as `writes`. */
void cpu_plan_blocks(cpu_row_plan *plan, const dt_call *call, dt_dtype reads, dt_dtype writes);

/* Where no result belongs to a row as a whole, a buffer may hold the rows in any order. Whole short
 * runs are then transposed together, so that neighbours in it are from different runs. */
static inline bool cpu_reorders_rows(const cpu_row_plan *plan) {
    return plan->spans_runs && !plan->reduces && plan->firsts.rank == 2;
}

/* The elements [begin, begin + length) of the rows [first, first + rows). */
typedef struct cpu_row_block {
    int64_t first, rows, begin, length;
} cpu_row_block;

typedef struct cpu_buffer {
    cpu_row_block held; /* its rows are 0 to begin with */
    _Alignas(CPU_LINE) char data[CPU_BUFFER_BYTES];
} cpu_buffer;

/* The lines of a block of the operand `index`: where they lie, or else their place in `buffer`. */
cpu_lines cpu_place_block(const cpu_row_plan *plan, int index, const cpu_row_block *block,
                          cpu_buffer *buffer);

/* The same for an input, which it brings there. */
cpu_lines cpu_read_block(const cpu_row_plan *plan, int index, const cpu_row_block *block,
                         cpu_buffer *buffer);

/* Takes a block of the output from its place. */
void cpu_write_block(const cpu_row_plan *plan, const cpu_row_block *block, cpu_buffer *buffer);

/* Writes the output of a reduction for `count` rows. */
void cpu_write_results(const cpu_row_plan *plan, int64_t first, int64_t count, void *results);

typedef struct cpu_group {
    const cpu_row_plan *plan;
    int64_t first, rows;
    cpu_buffer x; /* a group of one block is gathered once for all passes */
} cpu_group;

/* A reduction puts a value for each row in `results`. Any task may use it for the totals of its
 * passes. */
typedef void (*cpu_group_task)(const void *context, cpu_group *group, void *results);

/* Runs `task` on every group. Large calls use threads: for the groups, or if `splits` and
 * cpu_has_long_groups, for the pieces of each. */
void cpu_each_group(const cpu_row_plan *plan, cpu_group_task task, const void *context,
                    bool splits);

bool cpu_has_long_groups(const cpu_row_plan *plan);

typedef void (*cpu_piece_task)(void *context, cpu_group *group, int piece, int64_t begin,
                               int64_t end);

/* How many pieces a long group has: 2 to CPU_PIECES, by its bytes alone. */
int cpu_count_pieces(const cpu_group *group);

/* Runs `task` on each of them. */
void cpu_each_piece(const cpu_group *group, cpu_piece_task task, void *context);

/* A pass over a whole group. */
typedef struct cpu_sweep {
    cpu_row_kernel kernel;

    /* What every block's pass starts from. Any `in` or `out` stands in for x or the output, with
     * the lines of the whole group and elements of `kept_size`. */
    cpu_pass pass;
    int kept_size;
    bool writes;

    /* The pass that merges several totals of a row, and their dtype; DT_NO_DTYPE if it has none. */
    cpu_pass_kind merge;
    dt_dtype totals_dtype;
} cpu_sweep;

/* Over the elements [begin, end) of each row, on this thread. */
void cpu_sweep_range(cpu_group *group, const cpu_sweep *sweep, int64_t begin, int64_t end);

/* Over all, in pieces if the group is long. */
void cpu_sweep_group(cpu_group *group, const cpu_sweep *sweep);

#endif
