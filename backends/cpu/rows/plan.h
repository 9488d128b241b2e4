/* How an operation on rows goes through its operands: a group of rows at a time, and each pass over
 * a group a block at a time. */
#ifndef DTCHECK_CPU_ROWS_PLAN_H
#define DTCHECK_CPU_ROWS_PLAN_H

#include "cursor.h"
#include "program.h"

enum { CPU_X, CPU_OUT, CPU_WEIGHT, CPU_BIAS }; /* the operands */

enum {
    CPU_BUFFERED = 1024,    /* the most elements of a block that does not lie where it is needed */
    CPU_GROUP_ROWS = 1024,  /* the most rows of a group */
    CPU_LONG_ROW = 1 << 18, /* from here, threads share a row */
    CPU_PIECES = CPU_GRANULE,
    CPU_GROUP_ELEMENTS =
        4096 /* the most of several rows, padded, that stay in the cache for passes */
};

typedef struct cpu_row_operand {
    cpu_cursor firsts, along; /* over the first element of each row, and over the first row */
    int size;                 /* of an element as kernels see it */
    bool casts;
    cpu_program cast; /* from an input's dtype, or to the output's */
} cpu_row_operand;

/* It points into itself, so it is never copied. */
typedef struct cpu_row_plan {
    int64_t rows, length;
    bool across;
    bool direct;   /* whether kernels can use the lines of every operand where they lie */
    bool one_pass; /* so a group need not stay in the cache */
    bool reduces;  /* the output has one element for each row */
    dt_loop firsts, along;
    cpu_row_operand operand[DT_LOOP_OPERANDS];
} cpu_row_plan;

/* Kernels read the inputs as `reads`, and write the output as `writes`, which for a reduction is a
 * dtype of 8 bytes. A row without an axis is the whole of x, in the order of its indices. */
void cpu_plan_rows(cpu_row_plan *plan, const dt_call *call, dt_dtype reads, dt_dtype writes);

/* The elements [begin, begin + length) of the rows [first, first + rows). */
typedef struct cpu_row_block {
    int64_t first, rows, begin, length;
} cpu_row_block;

/* The block of the same rows that starts where `block` ends, and stops by `end`. */
cpu_row_block cpu_next_block(const cpu_row_plan *plan, cpu_row_block block, int64_t end);

typedef struct cpu_buffer {
    const cpu_row_operand *operand; /* whose block `held` it holds; NULL to begin with */
    cpu_row_block held;
    _Alignas(CPU_LINE) char data[CPU_BUFFERED * sizeof(double)];
} cpu_buffer;

/* A block of the operand `index`, where it lies or else in `buffer`, padded with zeros. */
cpu_lines cpu_read_block(const cpu_row_plan *plan, int index, cpu_row_block block,
                         cpu_buffer *buffer);

/* Where a kernel is to write a block of the output, and what finishes that afterward. */
cpu_lines cpu_place_block(const cpu_row_plan *plan, cpu_row_block block, cpu_buffer *buffer);
void cpu_write_block(const cpu_row_plan *plan, cpu_row_block block, cpu_buffer *buffer);

/* `group` is the empty block at the start of its rows. A reduction puts a value for each row in
 * `results`. */
typedef void (*cpu_group_task)(const void *context, cpu_row_block group, void *results);

/* Runs `task` on every group. Large calls use threads, unless `splits_rows` says that the task
 * does so itself where cpu_has_long_rows. */
void cpu_each_group(const cpu_row_plan *plan, cpu_group_task task, const void *context,
                    bool splits_rows);

/* Long rows are groups of their own, and may be worked on in CPU_PIECES pieces. */
static inline bool cpu_has_long_rows(const cpu_row_plan *plan) {
    return !plan->across && plan->length >= CPU_LONG_ROW;
}

typedef void (*cpu_piece_task)(void *context, int piece, int64_t begin, int64_t end);

/* Runs `task` on each piece of a long row, on threads. The pieces depend on the length alone. */
void cpu_each_piece(int64_t length, int size, cpu_piece_task task, void *context);

/* The view at index 0 of an axis. */
dt_view cpu_without_axis(const dt_view *view, int axis);

/* Whether to work across rows; operand 0 of each loop is x. */
bool cpu_goes_across(const dt_loop *firsts, const dt_loop *along);

#endif
