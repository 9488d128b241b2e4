/* Finds what the machine can run, and fills the table of kernels for it. */
#include "by_scalar.h"
#include "functions/functions.h"
#include "products/few_rows.h"

#include <string.h>
#include <strings.h>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

cpu_kernels cpu;
cpu_kernel cpu_by_scalar[DT_OP_END][DT_DTYPE_END], cpu_scalar_first[DT_OP_END][DT_DTYPE_END];
cpu_kernel cpu_clip_by[DT_DTYPE_END][4], cpu_radicand[DT_DTYPE_END];

void cpu_fill_portable_baseline(cpu_kernels *table);
void cpu_fill_rows_baseline(void);
void cpu_fill_movers_baseline(cpu_kernels *table);
void cpu_fill_blocks_baseline(cpu_kernels *table);
void cpu_fill_block_floats_baseline(cpu_kernels *table);
void cpu_fill_wide_baseline(cpu_kernels *table);

#if defined(__x86_64__)

void cpu_fill_portable_avx2(cpu_kernels *table);
void cpu_fill_vector_avx2(cpu_kernels *table);
void cpu_fill_rows_avx2(void);
void cpu_fill_movers_avx2(cpu_kernels *table);
void cpu_fill_blocks_avx2(cpu_kernels *table);
void cpu_fill_block_floats_avx2(cpu_kernels *table);
void cpu_fill_own_f32_avx2(cpu_kernels *table);
void cpu_fill_own_f64_avx2(cpu_kernels *table);
void cpu_fill_affine_avx2(cpu_kernels *table);
void cpu_fill_f32_tiles_avx2(cpu_kernels *table);
void cpu_fill_i16_tiles_avx2(cpu_kernels *table);
void cpu_fill_wide_avx2(cpu_kernels *table);
void cpu_fill_by_floats_avx2(cpu_kernels *table);
void cpu_fill_few_rows_avx2(void);
void cpu_fill_wide_integers_avx2(cpu_kernels *table);
void cpu_fill_dot_avx2(cpu_kernels *table);
void cpu_fill_block_bytes_avx2(cpu_kernels *table);
void cpu_fill_portable_avx512(cpu_kernels *table);
void cpu_fill_vector_avx512(cpu_kernels *table);
void cpu_fill_rows_avx512(void);
void cpu_fill_movers_avx512(cpu_kernels *table);
void cpu_fill_blocks_avx512(cpu_kernels *table);
void cpu_fill_block_floats_avx512(cpu_kernels *table);
void cpu_fill_own_f32_avx512(cpu_kernels *table);
void cpu_fill_own_f64_avx512(cpu_kernels *table);
void cpu_fill_affine_avx512(cpu_kernels *table);
void cpu_fill_f32_tiles_avx512(cpu_kernels *table);
void cpu_fill_i16_tiles_avx512(cpu_kernels *table);
void cpu_fill_wide_avx512(cpu_kernels *table);
void cpu_fill_by_floats_avx512(cpu_kernels *table);
void cpu_fill_few_rows_avx512(void);
void cpu_fill_trunc_divide_avx512(cpu_kernels *table);
void cpu_fill_dot_avx512(cpu_kernels *table);
void cpu_fill_block_bytes_avx512(cpu_kernels *table);
void cpu_fill_bf16_tiles_avx512(cpu_kernels *table);
void cpu_fill_look_up_avx512(cpu_kernels *table);
void cpu_fill_by_table_avx512(cpu_kernels *table);
void cpu_fill_by_pairs_avx512(cpu_kernels *table);

static bool fill_avx2(cpu_kernels *table) {
    unsigned eax, ebx, ecx, edx; /* not every compiler's builtin knows F16C */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_F16C)) {
        return false;
    }
    cpu_fill_portable_avx2(table);
    cpu_fill_vector_avx2(table);
    cpu_fill_rows_avx2();
    cpu_fill_movers_avx2(table);
    cpu_fill_blocks_avx2(table);
    cpu_fill_block_floats_avx2(table);
    cpu_fill_own_f32_avx2(table);
    cpu_fill_own_f64_avx2(table);
    cpu_fill_affine_avx2(table);
    cpu_fill_f32_tiles_avx2(table);
    cpu_fill_i16_tiles_avx2(table);
    cpu_fill_wide_avx2(table);
    cpu_fill_by_floats_avx2(table);
    cpu_fill_few_rows_avx2();
    cpu_fill_wide_integers_avx2(table);
    cpu_fill_dot_avx2(table);
    cpu_fill_block_bytes_avx2(table);
    return true;
}

static bool fill_avx512(cpu_kernels *table) {
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl")) {
        return false;
    }
    cpu_fill_portable_avx512(table);
    cpu_fill_vector_avx512(table);
    cpu_fill_rows_avx512();
    cpu_fill_movers_avx512(table);
    cpu_fill_blocks_avx512(table);
    cpu_fill_block_floats_avx512(table);
    cpu_fill_own_f32_avx512(table);
    cpu_fill_own_f64_avx512(table);
    cpu_fill_affine_avx512(table);
    cpu_fill_f32_tiles_avx512(table);
    cpu_fill_i16_tiles_avx512(table);
    cpu_fill_wide_avx512(table);
    cpu_fill_by_floats_avx512(table);
    cpu_fill_few_rows_avx512();
    cpu_fill_trunc_divide_avx512(table);
    const bool has_vnni = __builtin_cpu_supports("avx512vnni");
    (has_vnni ? cpu_fill_dot_avx512 : cpu_fill_dot_avx2)(table);
    (has_vnni ? cpu_fill_block_bytes_avx512 : cpu_fill_block_bytes_avx2)(table);
    if (__builtin_cpu_supports("avx512bf16")) {
        cpu_fill_bf16_tiles_avx512(table);
    }
    if (__builtin_cpu_supports("avx512vbmi")) {
        cpu_fill_look_up_avx512(table);
        cpu_fill_by_table_avx512(table);
        if (table->packed_bf16) {
            cpu_fill_by_pairs_avx512(table);
        }
    }
    return true;
}

#define fill_neon NULL

#elif defined(__aarch64__)

void cpu_fill_vector_neon(cpu_kernels *table);
void cpu_fill_rows_neon(void);
void cpu_fill_movers_neon(cpu_kernels *table);
void cpu_fill_blocks_neon(cpu_kernels *table);
void cpu_fill_block_floats_neon(cpu_kernels *table);
void cpu_fill_own_f32_neon(cpu_kernels *table);
void cpu_fill_own_f64_neon(cpu_kernels *table);
void cpu_fill_affine_neon(cpu_kernels *table);
void cpu_fill_f32_tiles_neon(cpu_kernels *table);
void cpu_fill_wide_neon(cpu_kernels *table);
void cpu_fill_by_floats_neon(cpu_kernels *table);
void cpu_fill_few_rows_neon(void);
void cpu_fill_dot_neon(cpu_kernels *table);

static bool has_dot_product(void) {
#if defined(__linux__)
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#elif defined(__ARM_FEATURE_DOTPROD)
    return true;
#else
    return false;
#endif
}

/* NEON is part of the baseline, so the portable kernels are compiled only once. */
static bool fill_neon(cpu_kernels *table) {
    cpu_fill_portable_baseline(table);
    cpu_fill_vector_neon(table);
    cpu_fill_rows_neon();
    cpu_fill_movers_neon(table);
    cpu_fill_blocks_neon(table);
    cpu_fill_block_floats_neon(table);
    cpu_fill_own_f32_neon(table);
    cpu_fill_own_f64_neon(table);
    cpu_fill_affine_neon(table);
    cpu_fill_f32_tiles_neon(table);
    cpu_fill_wide_neon(table);
    cpu_fill_by_floats_neon(table);
    cpu_fill_few_rows_neon();
    if (has_dot_product()) {
        cpu_fill_dot_neon(table);
    }
    return true;
}

#define fill_avx2 NULL
#define fill_avx512 NULL

#else

#define fill_avx2 NULL
#define fill_avx512 NULL
#define fill_neon NULL

#endif

static bool fill_baseline(cpu_kernels *table) {
    cpu_fill_portable_baseline(table);
    cpu_fill_rows_baseline();
    cpu_fill_movers_baseline(table);
    cpu_fill_blocks_baseline(table);
    cpu_fill_block_floats_baseline(table);
    cpu_fill_wide_baseline(table);
    return true;
}

/* Best first. `fill` is NULL, or returns false, where the machine lacks the instruction set. */
static const struct {
    const char *name;
    bool (*fill)(cpu_kernels *table);
} isas[] = {
    {"avx512", fill_avx512},
    {"avx2", fill_avx2},
    {"neon", fill_neon},
    {"baseline", fill_baseline},
};

static const char *chosen = "none";

dt_status cpu_choose_isa(const char *name, dt_error *error) {
    bool forced = name && *name;
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        if (forced && strcasecmp(name, isas[i].name) != 0) {
            continue;
        }
        cpu_kernels table = {0};
        memset(cpu_by_scalar, 0, sizeof cpu_by_scalar);
        memset(cpu_scalar_first, 0, sizeof cpu_scalar_first);
        cpu_few_rows = (cpu_few_row_kernels){0};
        cpu_fill_plain_functions(&table);
        if (isas[i].fill && isas[i].fill(&table)) {
            cpu = table;
            chosen = isas[i].name;
            return DT_OK;
        }
        if (forced) {
            return dt_fail(error, DT_ERROR_DEVICE,
                           "DTCHECK_CPU_ISA: this machine lacks %s; unset it to use the best one",
                           isas[i].name);
        }
    }
    return dt_fail(error, DT_ERROR_VALUE,
                   "DTCHECK_CPU_ISA: unknown instruction set \"%s\"; "
                   "use baseline, avx2, avx512 or neon",
                   name);
}

const char *cpu_isa_name(void) {
    return chosen;
}
