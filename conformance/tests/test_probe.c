/* The probe recovers random models from the reference that runs them. An argument gives the count
 * of models, and a second one the first seed. */
#include "describe.h"
#include "fatal.h"

#include <dtcheck/compute.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
enum { USUAL_COUNT = 10 }; /* one for each site */
#else
enum { USUAL_COUNT = 100 };
#endif

static void run_reference(void *rules, const call_list *calls) {
    for (size_t i = 0; i < calls->count; i++) {
        test_call *call = calls->items[i];
        call->status = allocate_outputs(call, NULL);
        call->status = call->status == DT_OK ? dt_compute(&call->args, rules, NULL) : call->status;
    }
}

/* From `least` to `most`. */
static int draw(uint64_t *state, int least, int most) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return least + (int)((*state >> 33) % (uint64_t)(most - least + 1));
}

static bool one_in(uint64_t *state, int count) {
    return draw(state, 1, count) == 1;
}

/* Each with the most fraction bits that its dtypes can show. */
static const struct {
    probe_site site;
    int most_bits;
} sites[] = {
    {{DT_OP_SCALED_MATMUL, {DT_F8E4M3FN, DT_F8E4M3FN}, DT_F32, .m = 8, .n = 8}, 26},
    {{DT_OP_SCALED_MATMUL, {DT_F8E5M2, DT_F8E4M3FN}, DT_BF16, .m = 8, .n = 8}, 27},
    {{DT_OP_SCALED_MATMUL, {DT_F16, DT_F16}, DT_F32, .m = 4, .n = 16}, 30},
    {{DT_OP_SCALED_MATMUL, {DT_BF16, DT_I4}, DT_F32, .m = 16, .n = 4}, 30},
    {{DT_OP_MATMUL, {DT_F32, DT_F32}, DT_F32, .m = 8, .n = 8}, 30},
    {{DT_OP_MATMUL, {DT_F16, DT_F16}, DT_F16, .m = 8, .n = 8}, 27},
    {{DT_OP_MATMUL, {DT_F8E4M3FN, DT_F8E4M3FN}, DT_F8E4M3FN, .m = 8, .n = 8}, 20},
    {{DT_OP_MATMUL, {DT_F64, DT_F64}, DT_F64, .m = 8, .n = 8}, 45},
    {{DT_OP_SUM, {DT_F32}, DT_F32, .m = 8, .n = 8}, 30},
    {{DT_OP_SUM, {DT_BF16}, DT_BF16, .m = 8, .n = 8, .axis = ALONG_COLUMNS}, 27},
};

/* Some keys describe one sum in two ways, as a lane of one block and a pairwise order do. So every
 * lane has three blocks or more in each partial sum. */
static void draw_order(uint64_t *state, dt_accumulator *model) {
    if (one_in(state, 3)) {
        model->block = (uint16_t)draw(state, 1, 8);
        model->lanes = (uint16_t)draw(state, 2, 64 / model->block / 2);
        model->join = (uint8_t)draw(state, 0, model->lanes > 3 ? 2 : model->lanes - 2);
    }
    int round = model->block * (model->lanes ? model->lanes : 1);
    if (one_in(state, 3)) {
        int most = one_in(state, 8) ? 400 : 120;
        model->promote_every = (uint32_t)(round * draw(state, 3, 3 + most / round));
    }
    model->order = one_in(state, 4)                        ? DT_ORDER_PAIRWISE
                   : model->block == 1 && one_in(state, 3) ? DT_ORDER_ODD_FIRST
                                                           : DT_ORDER_SEQUENTIAL;
    model->f8_as_f16 = !model->lanes && !model->order && model->block % 4 == 0 && one_in(state, 4);
    model->promote_every *= model->f8_as_f16 ? 2 : 1;
}

static dt_rules draw_rules(uint64_t *state, const probe_site *site, int most_bits) {
    dt_accumulator model = {.block = (uint16_t)draw(state, 1, one_in(state, 2) ? 16 : 64),
                            .fraction_bits = (uint8_t)draw(state, 8, most_bits),
                            .rounding = one_in(state, 3)};
    draw_order(state, &model);
    bool is_f32 = site->result != DT_F64, has_long_products = site->operands[1] == DT_F32;
    if (is_f32 && model.fraction_bits > 23 && model.block < 3) {
        model.fraction_bits = 23;
    }
    bool is_pair = model.block == 2 && model.order == DT_ORDER_PAIRWISE; /* so like a block of 1 */
    if (!(is_f32 && model.fraction_bits > 23) && !is_pair && one_in(state, 3)) {
        model.cuts = has_long_products && one_in(state, 2) ? DT_CUTS_PRODUCTS : DT_CUTS_SUM;
    }
    dt_rules rules = {0};
    dt_error error;
    if (dt_set_accumulator(&rules, &model, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    /* To a sum in lanes, a subnormal term is a subnormal result as well. */
    if (site->result == site->operands[0] && !(site->op == DT_OP_SUM && model.lanes) &&
        one_in(state, 3)) {
        rules.value[DT_RULE_SUBNORMALS] = (uint8_t)draw(state, 1, DT_FLUSH_BOTH);
    }
    if (has_long_products && model.cuts != DT_CUTS_PRODUCTS && one_in(state, 2)) {
        rules.value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_TF32;
    }
    return rules;
}

static bool recovers(uint64_t seed) {
    uint64_t state = seed * UINT64_C(0x9e3779b97f4a7c15);
    size_t which = seed % (sizeof sites / sizeof *sites);
    const probe_site *site = &sites[which].site;
    dt_rules hidden = draw_rules(&state, site, sites[which].most_bits), found;
    probe_result result =
        probe_site_fully((call_runner){run_reference, &hidden}, site, &(dt_rules){0});
    if (result.fit == FITS_ALL && rules_of_hypothesis(&result.best, &found) &&
        memcmp(found.value, hidden.value, sizeof found.value) == 0) {
        return true;
    }
    accumulation described = describe_result(&result);
    printf("seed %d, %s of %s: %s, subnormals %d, accumulate %d\n  found %s: %s\n", (int)seed,
           dt_operation_of(site->op)->name, dt_name(site->operands[0]),
           dt_accumulator_yaml(&hidden).text, hidden.value[DT_RULE_SUBNORMALS],
           hidden.value[DT_RULE_ACCUMULATE], described.model ? described.model : "nothing",
           described.explanation);
    accumulation_free(&described);
    return false;
}

int main(int argc, char **argv) {
    uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : USUAL_COUNT, recovered = 0;
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    for (uint64_t i = 0; i < count; i++) {
        recovered += recovers(first + i);
    }
    printf("recovered %d of %d models\n", (int)recovered, (int)count);
    return recovered != count;
}
