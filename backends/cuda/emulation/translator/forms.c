/* The meanings are those of NVIDIA's "Parallel Thread Execution ISA". */
#include "forms.h"

#include <string.h>

#define SIGNED "s16|s32|s64"
#define UNSIGNED "u16|u32|u64"
#define INTEGER SIGNED "|" UNSIGNED
#define BITS "b16|b32|b64"
#define FLOAT "f32|f64"
#define IN_REGISTER INTEGER "|" BITS "|" FLOAT
#define IN_MEMORY "?v2|v4|v8.s8|u8|b8|" IN_REGISTER
#define ANY_SIGNED "s8|" SIGNED
#define ANY_UNSIGNED "u8|" UNSIGNED
#define ANY_INTEGER ANY_SIGNED "|" ANY_UNSIGNED
#define DIRECTED "rz|rm|rp"
#define TO_WHOLE "rni|rzi|rmi|rpi"

/* clang-format off */
static const form forms[] = {
    {"mov.pred|" IN_REGISTER,                    MOVES,           ""},
    {"cvta.?to.global|local|param|const.u64",    GIVES_BITS,      "#1"},
    {"selp." IN_REGISTER,                        GIVES_BITS,      "#3 ? #1 : #2"},
    {"ld.?volatile.global.?nc|ca|cg|cs." IN_MEMORY, LOADS,        "ptx_global(address, bytes)"},
    {"st.?volatile.global.?wb|cg|cs." IN_MEMORY, STORES,          "ptx_global(address, bytes)"},
    {"ld.param|local|const." IN_MEMORY,          LOADS,           "(void *)address"},
    {"st.param|local." IN_MEMORY,                STORES,          "(void *)address"},
    {"ld." IN_MEMORY,                            LOADS,           "ptx_generic(address, bytes)"},
    {"st." IN_MEMORY,                            STORES,          "ptx_generic(address, bytes)"},

    {"bra.?uni",                                 GIVES_NOTHING,   "goto #0"},
    {"ret|exit",                                 GIVES_NOTHING,   "return"},
    {"trap",                                     GIVES_NOTHING,   "ptx_trap()"},
    {"shfl.sync.down.b32",                       GIVES_SHUFFLED,  "ptx_lane_down(#2, #3)"},
    {"shfl.sync.up.b32",                         GIVES_SHUFFLED,  "ptx_lane_up(#2, #3)"},
    {"shfl.sync.bfly.b32",                       GIVES_SHUFFLED,  "ptx_lane_across(#2, #3)"},
    {"shfl.sync.idx.b32",                        GIVES_SHUFFLED,  "ptx_lane_at(#2, #3)"},

    {"and.pred|" BITS,                           GIVES_VALUE,     "$1 & $2"},
    {"or.pred|" BITS,                            GIVES_VALUE,     "$1 | $2"},
    {"xor.pred|" BITS,                           GIVES_VALUE,     "$1 ^ $2"},
    {"not.pred|" BITS,                           GIVES_VALUE,     "~(uint64_t)$1"},
    {"shl." BITS,                                GIVES_VALUE,     "get_u32(#2) < $W ? (uint64_t)$1 << (#2 & 63) : 0"},
    {"shr." BITS "|" UNSIGNED,                   GIVES_VALUE,     "get_u32(#2) < $W ? (uint64_t)$1 >> (#2 & 63) : 0"},
    {"shr." SIGNED,                              GIVES_VALUE,     "(int64_t)$1 >> (get_u32(#2) < $W ? #2 & 63 : 63)"},
    {"shf.l.wrap.b32",                           GIVES_VALUE,     "ptx_joined($1, $2) << ($3 & 31) >> 32"},
    {"shf.r.wrap.b32",                           GIVES_VALUE,     "ptx_joined($1, $2) >> ($3 & 31)"},
    {"shf.l.clamp.b32",                          GIVES_VALUE,     "ptx_joined($1, $2) << ($3 < 32 ? $3 : 32) >> 32"},
    {"shf.r.clamp.b32",                          GIVES_VALUE,     "ptx_joined($1, $2) >> ($3 < 32 ? $3 : 32)"},
    {"clz.b32|b64",                              GIVES_BITS,      "$1 ? __builtin_clzll($1) - (64 - $W) : $W"},
    {"popc.b32|b64",                             GIVES_BITS,      "__builtin_popcountll($1)"},
    {"brev.b32|b64",                             GIVES_VALUE,     "ptx_reversed($1) >> (64 - $W)"},
    {"bfe.u32|u64",                              GIVES_VALUE,     "ptx_field($1, #2, #3, false)"},
    {"bfe.s32|s64",                              GIVES_VALUE,     "ptx_field($1, #2, #3, true)"},
    {"bfi.b32|b64",                              GIVES_VALUE,     "ptx_with_field($1, $2, #3, #4)"},
    {"prmt.b32",                                 GIVES_VALUE,     "ptx_permuted(ptx_joined($1, $2), $3)"},

    {"add." INTEGER,                             GIVES_VALUE,     "#1 + #2"},
    {"sub." INTEGER,                             GIVES_VALUE,     "#1 - #2"},
    {"neg." SIGNED,                              GIVES_VALUE,     "-#1"},
    {"abs." SIGNED,                              GIVES_VALUE,     "$1 < 0 ? -#1 : #1"},
    {"min." INTEGER,                             GIVES_VALUE,     "$1 < $2 ? $1 : $2"},
    {"max." INTEGER,                             GIVES_VALUE,     "$1 > $2 ? $1 : $2"},
    {"mul.lo." INTEGER,                          GIVES_VALUE,     "(uint64_t)#1 * #2"},
    {"mad.lo." INTEGER,                          GIVES_VALUE,     "(uint64_t)#1 * #2 + #3"},
    {"mul.hi." INTEGER,                          GIVES_VALUE,     "(__uint128_t)$1 * $2 >> $W"},
    {"mad.hi." INTEGER,                          GIVES_VALUE,     "((__uint128_t)$1 * $2 >> $W) + #3"},
    {"mul.wide.s16|s32|u16|u32",                 GIVES_BITS,      "(uint64_t)$1 * $2"},
    {"mad.wide.s16|s32|u16|u32",                 GIVES_BITS,      "(uint64_t)$1 * $2 + #3"},
    /* The machine decides what a division by 0 gives, and does not fault. */
    {"div." UNSIGNED,                            GIVES_VALUE,     "$2 ? $1 / $2 : UINT64_MAX"},
    {"rem." UNSIGNED,                            GIVES_VALUE,     "$2 ? $1 % $2 : UINT64_MAX"},
    {"div." SIGNED,                              GIVES_VALUE,     "ptx_quotient($1, $2)"},
    {"rem." SIGNED,                              GIVES_VALUE,     "#1 - ptx_quotient($1, $2) * #2"},
    /* `carry` is the condition code, which a subtraction uses for its borrow. */
    {"add.cc.u32",                               GIVES_VALUE,     "ptx_carried((uint64_t)$1 + $2, &carry)"},
    {"addc.cc.u32",                              GIVES_VALUE,     "ptx_carried((uint64_t)$1 + $2 + carry, &carry)"},
    {"addc.u32",                                 GIVES_VALUE,     "$1 + $2 + carry"},
    {"sub.cc.u32",                               GIVES_VALUE,     "ptx_carried((uint64_t)$1 - $2, &carry)"},
    {"subc.cc.u32",                              GIVES_VALUE,     "ptx_carried((uint64_t)$1 - $2 - carry, &carry)"},
    {"subc.u32",                                 GIVES_VALUE,     "$1 - $2 - carry"},
    {"mad.lo.cc.u32",                            GIVES_VALUE,     "ptx_carried((uint64_t)($1 * $2) + $3, &carry)"},
    {"madc.lo.cc.u32",                           GIVES_VALUE,     "ptx_carried((uint64_t)($1 * $2) + $3 + carry, &carry)"},
    {"madc.hi.cc.u32",                           GIVES_VALUE,     "ptx_carried(((uint64_t)$1 * $2 >> 32) + $3 + carry, &carry)"},
    {"madc.hi.u32",                              GIVES_VALUE,     "((uint64_t)$1 * $2 >> 32) + $3 + carry"},

    {"setp.eq.?ftz." IN_REGISTER,                GIVES_TRUTH,     "$1 == $2"},
    {"setp.ne." INTEGER "|" BITS,                GIVES_TRUTH,     "$1 != $2"},
    {"setp.lt.?ftz." INTEGER "|" FLOAT,          GIVES_TRUTH,     "$1 < $2"},
    {"setp.le.?ftz." INTEGER "|" FLOAT,          GIVES_TRUTH,     "$1 <= $2"},
    {"setp.gt.?ftz." INTEGER "|" FLOAT,          GIVES_TRUTH,     "$1 > $2"},
    {"setp.ge.?ftz." INTEGER "|" FLOAT,          GIVES_TRUTH,     "$1 >= $2"},
    {"setp.ne.?ftz." FLOAT,                      GIVES_TRUTH,     "islessgreater($1, $2)"},
    {"setp.equ.?ftz." FLOAT,                     GIVES_TRUTH,     "!islessgreater($1, $2)"},
    {"setp.neu.?ftz." FLOAT,                     GIVES_TRUTH,     "$1 != $2"},
    {"setp.ltu.?ftz." FLOAT,                     GIVES_TRUTH,     "!($1 >= $2)"},
    {"setp.leu.?ftz." FLOAT,                     GIVES_TRUTH,     "!($1 > $2)"},
    {"setp.gtu.?ftz." FLOAT,                     GIVES_TRUTH,     "!($1 <= $2)"},
    {"setp.geu.?ftz." FLOAT,                     GIVES_TRUTH,     "!($1 < $2)"},
    {"setp.nan.?ftz." FLOAT,                     GIVES_TRUTH,     "isunordered($1, $2)"},
    {"setp.num.?ftz." FLOAT,                     GIVES_TRUTH,     "!isunordered($1, $2)"},

    {"add.?rn.?ftz." FLOAT,                      GIVES_VALUE,     "$1 + $2"},
    {"sub.?rn.?ftz." FLOAT,                      GIVES_VALUE,     "$1 - $2"},
    {"mul.?rn.?ftz." FLOAT,                      GIVES_VALUE,     "$1 * $2"},
    {"div.rn.?ftz." FLOAT,                       GIVES_VALUE,     "$1 / $2"},
    {"rcp.rn.?ftz." FLOAT,                       GIVES_VALUE,     "1 / $1"},
    {"sqrt.rn.?ftz." FLOAT,                      GIVES_VALUE,     "sqrt($1)"},
    {"fma.rn.?ftz.f32",                          GIVES_VALUE,     "fmaf($1, $2, $3)"},
    {"fma.rn.f64",                               GIVES_VALUE,     "fma($1, $2, $3)"},
    {"add." DIRECTED ".?ftz.f32",                GIVES_VALUE,     "ptx_directed_sum($1, $2, $R)"},
    {"sub." DIRECTED ".?ftz.f32",                GIVES_VALUE,     "ptx_directed_sum($1, -$2, $R)"},
    {"mul." DIRECTED ".?ftz.f32",                GIVES_VALUE,     "ptx_to_f32((double)$1 * $2, $R)"},
    {"fma." DIRECTED ".?ftz.f32",                GIVES_VALUE,     "ptx_directed_sum((double)$1 * $2, $3, $R)"},
    {"neg.?ftz." FLOAT,                          GIVES_VALUE,     "-$1"},
    {"abs.?ftz." FLOAT,                          GIVES_VALUE,     "fabs($1)"},
    {"min.?ftz." FLOAT,                          GIVES_VALUE,     "-ptx_greater(-$1, -$2)"},
    {"max.?ftz." FLOAT,                          GIVES_VALUE,     "ptx_greater($1, $2)"},
    {"copysign." FLOAT,                          GIVES_BITS,      "(#1 & 1ULL << ($W - 1)) | (#2 & ~(1ULL << ($W - 1)))"},

    /* NVIDIA bounds these, and does not give their bits. They are truncated here, which is within
     * the bounds, and fails a check of correct rounding as the hardware would. */
    {"rcp.approx.?ftz.f32",                      GIVES_VALUE,     "ptx_approximate(1.0 / $1)"},
    {"div.approx.?ftz.f32",                      GIVES_VALUE,     "fabsf($2) > 0x1p126F ? $1 * (0 / $2) : ptx_approximate((double)$1 / $2)"},
    {"div.full.?ftz.f32",                        GIVES_VALUE,     "ptx_approximate((double)$1 / $2)"},
    {"sqrt.approx.?ftz.f32",                     GIVES_VALUE,     "ptx_approximate(sqrt($1))"},
    {"rsqrt.approx.?ftz.f32",                    GIVES_VALUE,     "ptx_approximate(1 / sqrt($1))"},
    {"ex2.approx.?ftz.f32",                      GIVES_VALUE,     "ptx_approximate(exp2($1))"},
    {"lg2.approx.?ftz.f32",                      GIVES_VALUE,     "ptx_approximate(log2($1))"},
    {"rsqrt.approx.f64",                         GIVES_VALUE,     "1 / sqrtl($1)"},
    {"rcp.approx.ftz.f64",                       GIVES_VALUE,     "ptx_high_half(1 / ptx_high_half($1))"},
    {"rsqrt.approx.ftz.f64",                     GIVES_VALUE,     "ptx_high_half(1 / sqrt(ptx_high_half($1)))"},

    {"cvt." ANY_INTEGER "." ANY_INTEGER,         GIVES_CONVERTED, "$1"},
    {"cvt.rn." FLOAT "." ANY_INTEGER,            GIVES_CONVERTED, "$1"},
    {"cvt.?ftz.f64.f32",                         GIVES_CONVERTED, "$1"},
    {"cvt.rn|" DIRECTED ".?ftz.f32.f64",         GIVES_CONVERTED, "ptx_to_f32($1, $R)"},
    {"cvt.?ftz.sat.f32.f32",                     GIVES_CONVERTED, "$1 > 1 ? 1 : $1 > 0 ? $1 : 0"},
    {"cvt." TO_WHOLE ".?ftz." FLOAT "." FLOAT,   GIVES_CONVERTED, "ptx_whole($1, $R)"},
    {"cvt." TO_WHOLE ".?ftz." ANY_SIGNED "." FLOAT,   GIVES_CONVERTED, "ptx_to_integer(ptx_whole($1, $R), $W, $D, true)"},
    {"cvt." TO_WHOLE ".?ftz." ANY_UNSIGNED "." FLOAT, GIVES_CONVERTED, "ptx_to_integer(ptx_whole($1, $R), $W, $D, false)"},
    {"cvt." FLOAT ".f16",                        GIVES_CONVERTED, "ptx_decoded(#1, PTX_F16)"},
    {"cvt.f32.bf16",                             GIVES_BITS,      "(uint32_t)#1 << 16"},
    {"cvt.rn|" DIRECTED ".f16." FLOAT,           GIVES_BITS,      "ptx_encoded($1, PTX_F16, $R)"},
    {"cvt.rn|" DIRECTED ".bf16." FLOAT,          GIVES_BITS,      "ptx_encoded($1, PTX_BF16, $R)"},
    {"cvt.rn|rz.f16x2.f32",                      GIVES_BITS,      "ptx_encoded($1, PTX_F16, $R) << 16 | ptx_encoded($2, PTX_F16, $R)"},
    {"cvt.rn|rz.bf16x2.f32",                     GIVES_BITS,      "ptx_encoded($1, PTX_BF16, $R) << 16 | ptx_encoded($2, PTX_BF16, $R)"},
    {"cvt.rn.satfinite.e4m3x2.f32",              GIVES_BITS,      "ptx_encoded($1, PTX_E4M3, $R) << 8 | ptx_encoded($2, PTX_E4M3, $R)"},
    {"cvt.rn.satfinite.e5m2x2.f32",              GIVES_BITS,      "ptx_encoded($1, PTX_E5M2, $R) << 8 | ptx_encoded($2, PTX_E5M2, $R)"},
    {"cvt.rn.f16x2.e4m3x2",                      GIVES_BITS,      "ptx_f16_pair(#1, PTX_E4M3)"},
    {"cvt.rn.f16x2.e5m2x2",                      GIVES_BITS,      "ptx_f16_pair(#1, PTX_E5M2)"},
};
/* clang-format on */

opcode split_opcode(token text) {
    opcode code = {.count = 0};
    for (const char *at = text.start, *end = at + text.length; at < end; code.count++) {
        if (code.count == MOST_PARTS) {
            fail("unknown instruction %.*s", TEXT(text));
        }
        const char *dot = memchr(at, '.', end - at);
        code.parts[code.count] = (token){at, (int)((dot ? dot : end) - at)};
        at += code.parts[code.count].length + 1;
    }
    return code;
}

static bool fits(const char *pattern, const opcode *code) {
    int matched = 0;
    while (*pattern) {
        bool optional = *pattern == '?';
        if (matched < code->count && is_among(code->parts[matched], pattern + optional)) {
            matched++;
        } else if (!optional) {
            return false;
        }
        pattern += strcspn(pattern, ".");
        pattern += *pattern == '.';
    }
    return matched == code->count;
}

const form *find_form(const opcode *code) {
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (fits(forms[i].pattern, code)) {
            return &forms[i];
        }
    }
    return NULL;
}
