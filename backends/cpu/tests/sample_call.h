/* Calls on seeded inputs, whose outputs are compared with the reference's. */
#ifndef DTCHECK_CPU_TESTS_SAMPLE_CALL_H
#define DTCHECK_CPU_TESTS_SAMPLE_CALL_H

#include <dtcheck/plugin.h>

enum { SKIPPED = 77 }; /* the exit status where the machine lacks the instruction set */

typedef enum filling {
    HARD_VALUES,    /* any bits, with many ties, edges and specials */
    SMALL_INTEGERS, /* whose sums and products are exact in any order */
    SMALL_NATURALS,
    SCALES,
    SHORT_SCALES, /* of two bits */
    ZEROS
} filling;

typedef enum layout {
    DENSE,
    OFFSET,
    REVERSED,
    SPACED,
    TRANSPOSED,
    PADDED_ROWS,
    LAYOUTS,      /* the count of those */
    ANY_STRIDES,  /* a random order of axes, step, padding, directions and alignment */
    ANY_ALIGNMENT /* dense */
} layout;

/* A call, and the memory of its views. */
typedef struct sample_call {
    dt_call call;
    layout layout; /* of the output; each input added takes the next, unless it is DENSE */
    int inputs;
    int blocks;
    void *memory[DT_MAX_INPUTS + 2 * DT_MAX_OUTPUTS];
} sample_call;

/* The two arguments `rank` and `shape`. */
#define LENGTHS(...) ((int64_t[]){__VA_ARGS__})
#define SHAPE(...) (int)(sizeof LENGTHS(__VA_ARGS__) / sizeof(int64_t)), LENGTHS(__VA_ARGS__)

const dt_backend *backend(void);
void seed_random_bits(uint64_t seed);
uint64_t random_bits(void);
uint64_t bits_of(dt_dtype dtype, double value); /* saturated */

sample_call begin_sample(dt_op op, layout layout);
dt_view *add_input(sample_call *sample, dt_dtype dtype, filling filling, int rank,
                   const int64_t *shape);

dt_view *add_input_in(sample_call *sample, layout layout, dt_dtype dtype, filling filling, int rank,
                      const int64_t *shape);

/* Gives a norm, which has its x, the other inputs. It leaves any other call as it is. */
void add_norm_inputs(sample_call *sample);

/* Gives the call its outputs, or returns false if the reference refuses its dtypes. */
bool add_outputs(sample_call *sample);

/* Whether the backend's outputs, already written, match the reference's. Prints a mismatch. */
bool matches_reference(sample_call *sample);

void end_sample(sample_call *sample);

/* All three, around a run of the backend. Where the reference refuses, the backend must too. */
bool agrees(sample_call *sample);

#endif
