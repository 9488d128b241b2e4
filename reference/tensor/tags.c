/* Volta's and CJC's numbers for dtypes. */
#include "object.h"

/* A dtype's position is its tag. */
typedef struct tag_table {
    const char *system;
    const char *names;
    int count;
    dt_dtype dtypes[9];
} tag_table;

static const tag_table volta = {"Volta",
                                "f16, bf16, f32, f64, i32, i64, u8 or bool",
                                8,
                                {DT_F16, DT_BF16, DT_F32, DT_F64, DT_I32, DT_I64, DT_U8, DT_BOOL}};

static const tag_table snap = {
    "snap",
    "f64, f32, i64, i32, u8, bool, bf16, f16 or c128",
    9,
    {DT_F64, DT_F32, DT_I64, DT_I32, DT_U8, DT_BOOL, DT_BF16, DT_F16, DT_C128}};

static dt_status to_tag(const tag_table *table, dt_dtype dtype, uint8_t *tag, dt_error *error) {
    DT_TRY(dt_need(tag, "tag", error));
    for (int position = 0; position < table->count; position++) {
        if (table->dtypes[position] == dtype) {
            *tag = (uint8_t)position;
            return DT_OK;
        }
    }
    return dt_fail(error, DT_ERROR_DTYPE, "%s has no %s tag; cast it to %s", dt_name(dtype),
                   table->system, table->names);
}

static dt_status from_tag(const tag_table *table, uint8_t tag, dt_dtype *dtype, dt_error *error) {
    DT_TRY(dt_need(dtype, "dtype", error));
    if (tag >= table->count) {
        return dt_fail(error, DT_ERROR_VALUE, "%d is no %s dtype tag; they run from 0 to %d", tag,
                       table->system, table->count - 1);
    }
    *dtype = table->dtypes[tag];
    return DT_OK;
}

dt_status dt_to_volta_tag(dt_dtype dtype, uint8_t *tag, dt_error *error) {
    return to_tag(&volta, dtype, tag, error);
}

dt_status dt_from_volta_tag(uint8_t tag, dt_dtype *dtype, dt_error *error) {
    return from_tag(&volta, tag, dtype, error);
}

dt_status dt_to_snap_tag(dt_dtype dtype, uint8_t *tag, dt_error *error) {
    return to_tag(&snap, dtype, tag, error);
}

dt_status dt_from_snap_tag(uint8_t tag, dt_dtype *dtype, dt_error *error) {
    return from_tag(&snap, tag, dtype, error);
}
