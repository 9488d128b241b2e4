#include "arithmetic.h"

#include "exact_values.h"
#include "operand_tests.h"

typedef struct visitor {
    hypothesis_visitor *visit;
    void *context;
} visitor;

static bool each_rounding(hypothesis tried, int cuts, int bits, visitor to) {
    tried.model.cuts = (uint8_t)cuts;
    tried.model.fraction_bits = (uint8_t)bits;
    /* Matrix units truncate, and all else rounds to nearest. */
    for (int i = 0; i < 2; i++) {
        tried.model.rounding = (uint8_t)((cuts != DT_CUTS_TERMS) ^ i);
        if (!to.visit(&tried, to.context)) {
            return false;
        }
    }
    return true;
}

/* `finest` is the most bits to which terms may be cut. */
static bool each_cut(const probe_site *site, hypothesis tried, int bits, int finest, visitor to) {
    bool is_unit = tried.model.block > 1;
    bool going = each_rounding(tried, is_unit ? DT_CUTS_TERMS : DT_CUTS_SUM, bits, to) &&
                 each_rounding(tried, is_unit ? DT_CUTS_SUM : DT_CUTS_TERMS, bits, to) &&
                 (site->op == DT_OP_SUM || each_rounding(tried, DT_CUTS_PRODUCTS, bits, to));
    for (int finer = bits + 1; going && finer <= finest; finer++) {
        going = each_rounding(tried, DT_CUTS_TERMS, finer, to);
    }
    return going;
}

void each_arithmetic(const probe_site *site, precision seen, hypothesis start, bool thorough,
                     hypothesis_visitor *visit, void *context) {
    enum { F32_BITS = 23, UNIT_BITS = 25 };
    visitor to = {visit, context};
    int finest = !thorough ? 0 : clamped(seen.visible, UNIT_BITS, DT_MAX_FRACTION_BITS);
    bool going = true;
    if (seen.kept == seen.visible) {
        int most = site->result == DT_F64 ? DT_MAX_FRACTION_BITS : F32_BITS;
        for (int bits = most; going && bits >= seen.kept; bits--) {
            going = each_cut(site, start, bits, bits == F32_BITS ? finest : 0, to);
        }
        return;
    }
    if (seen.may_be_narrow && seen.kept == dt_format_of(site->result)->mantissa_bits) {
        hypothesis narrow = start;
        narrow.rules.value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_NARROW;
        going = each_cut(site, narrow, seen.kept, finest, to);
    }
    bool is_f32 = seen.kept == F32_BITS && site->result != DT_F64;
    going = going && each_cut(site, start, seen.kept, is_f32 ? finest : 0, to);
    /* So few bits hide the cut of a lone operand. */
    if (going && seen.kept <= TF32_FRACTION_BITS && site->op == DT_OP_MATMUL &&
        (site->operands[0] == DT_F32 || site->operands[1] == DT_F32)) {
        start.rules.value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_TF32;
        each_cut(site, start, seen.kept, 0, to);
    }
}
