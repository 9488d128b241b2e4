#include "names.h"

#include <dtcheck/describe.h>
#include <dtcheck/text.h>

static const char *const modules[] = {"torch.", "numpy.",     "np.", "jax.numpy.",
                                      "jnp.",   "ml_dtypes.", "tf."};

/* Beyond the two names in the dtype table. "int" and "float" are as in C and PyTorch. */
static const struct {
    const char *name;
    dt_dtype dtype;
} aliases[] = {
    {"boolean", DT_BOOL},       {"bool_", DT_BOOL},
    {"short", DT_I16},          {"int", DT_I32},
    {"long", DT_I64},           {"half", DT_F16},
    {"fp16", DT_F16},           {"bfloat", DT_BF16},
    {"float", DT_F32},          {"single", DT_F32},
    {"fp32", DT_F32},           {"double", DT_F64},
    {"fp64", DT_F64},           {"cfloat", DT_C64},
    {"cdouble", DT_C128},       {"float8_e8m0", DT_F8E8M0},
    {"float6_e2m3", DT_F6E2M3}, {"float6_e3m2", DT_F6E3M2},
    {"float4_e2m1", DT_F4E2M1},
};

static const char *without_module(const char *name) {
    for (size_t i = 0; name && i < sizeof modules / sizeof *modules; i++) {
        const char *rest = dt_after_prefix(name, modules[i]);
        if (rest) {
            return rest;
        }
    }
    return name;
}

dt_dtype dt_find_dtype(const char *name) {
    name = without_module(name);
    for (dt_dtype dtype = dt_next_dtype(DT_NO_DTYPE); dtype; dtype = dt_next_dtype(dtype)) {
        const dt_format *format = dt_format_of(dtype);
        if (dt_is_named(name, format->name) || dt_is_named(name, format->numpy_name)) {
            return dtype;
        }
    }
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++) {
        if (dt_is_named(name, aliases[i].name)) {
            return aliases[i].dtype;
        }
    }
    return DT_NO_DTYPE;
}

dt_op dt_find_op(const char *name) {
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        if (dt_is_named(name, dt_operation_of(op)->name)) {
            return op;
        }
    }
    return DT_NO_OP;
}

dt_block_format dt_find_block_format(const char *name) {
    for (dt_block_format format = DT_NO_BLOCK_FORMAT + 1; format < DT_BLOCK_FORMAT_END; format++) {
        if (dt_is_named(name, dt_block_of(format)->name)) {
            return format;
        }
    }
    return DT_NO_BLOCK_FORMAT;
}
