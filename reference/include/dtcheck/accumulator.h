/* Models of how hardware adds up a product or a sum. docs/accumulators.md defines them. */
#ifndef DTCHECK_ACCUMULATOR_H
#define DTCHECK_ACCUMULATOR_H

#include <dtcheck/rules.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { DT_CUT_TOWARD_ZERO, DT_CUT_NEAREST_EVEN };
enum { DT_CUTS_TERMS, DT_CUTS_SUM, DT_CUTS_PRODUCTS };
enum { DT_ORDER_SEQUENTIAL, DT_ORDER_PAIRWISE, DT_ORDER_ODD_FIRST };
enum { DT_JOIN_NEIGHBOURS, DT_JOIN_HALVES, DT_JOIN_SEQUENTIAL };
enum { DT_MAX_BLOCK = 4096, DT_MAX_LANES = 4096, DT_MAX_FRACTION_BITS = 52 };

/* With `block` and `fraction_bits` alone it is a matrix unit. Flushing, TF32 operands and an f16
 * running sum are the rules `subnormals` and `accumulate`, which act beside it. */
typedef struct dt_accumulator {
    uint32_t promote_every; /* terms after which the running sum moves to f32; 0 for never */
    uint16_t block;         /* terms that join the running sum in one step */
    uint16_t lanes;         /* running sums that take the blocks in turn; 0 means 1 */
    int16_t least_exponent; /* to which terms are aligned; 0 for no limit */
    uint8_t fraction_bits;
    uint8_t rounding;  /* DT_CUT_... */
    uint8_t cuts;      /* DT_CUTS_...: what is cut beside the sum, if anything */
    uint8_t order;     /* DT_ORDER_...: of the promoted sums if there are any, else of the blocks */
    uint8_t join;      /* DT_JOIN_...: of the lanes */
    uint8_t f8_as_f16; /* 1: f8 is widened, and pairs of terms go to two blocks in turn */
} dt_accumulator;

/* Sets the rule `accumulator` to DT_ACCUMULATOR_CUSTOM, and stores the model in the rules. Fails
 * with DT_ERROR_VALUE, and changes nothing, if a field is out of range. */
DT_API dt_status dt_set_accumulator(dt_rules *rules, const dt_accumulator *model, dt_error *error);

/* Gives `to` the rule `accumulator` of `from`, with any custom model. */
DT_API void dt_copy_accumulator(dt_rules *to, const dt_rules *from);

/* The model by which the rules add up this call, whose first output has its dtype. Its `block` is 0
 * where the sum is exact: with no model, in integers and complex numbers, and in a reduction under
 * the name of a GPU. DT_UNSUPPORTED where the named GPU has no matrix unit for the operands. */
DT_API dt_status dt_accumulator_of(const dt_call *call, const dt_rules *rules,
                                   dt_accumulator *model, dt_error *error);

/* The dtype that `matmul_operands` has operand 0 or 1 of a product rounded to, after any scale;
 * DT_NO_DTYPE where it is left as it is. */
DT_API dt_dtype dt_narrowed_operand(const dt_call *call, const dt_rules *rules, int operand);

/* Sets the rule from a name such as "h100", or from keys such as "{block: 32, fraction_bits: 13}"
 * or "block:32/fraction_bits:13". Fails with DT_ERROR_VALUE, and changes nothing. */
DT_API dt_status dt_parse_accumulator(const char *text, dt_rules *rules, dt_error *error);

typedef struct dt_accumulator_text {
    char text[256];
} dt_accumulator_text;

/* The rule's value in the form with braces, which is YAML, or in the form with slashes. Keys that
 * have their default are left out. */
DT_API dt_accumulator_text dt_accumulator_yaml(const dt_rules *rules);
DT_API dt_accumulator_text dt_accumulator_word(const dt_rules *rules);

/* dt_compute for a `matmul` under a model, whose running sums start from `addend` as those of a
 * matrix instruction do. `addend` is a float with the output's shape, and does not overlap it. It
 * fails as dt_compute does, and with DT_ERROR_VALUE where the rules give the call no model. */
DT_API dt_status dt_multiply_add(const dt_call *call, const dt_view *addend, const dt_rules *rules,
                                 dt_error *error);

#ifdef __cplusplus
}
#endif

#endif
