/* The plugin interface: a backend is a shared library that exports dt_backend_entry.
 *
 * The build joins this file and the header-only tables that it includes into one self-contained
 * include/dtcheck/plugin.h, which is all that a backend needs. There is nothing to link. */
#ifndef DTCHECK_PLUGIN_H
#define DTCHECK_PLUGIN_H

#include <dtcheck/call.h>

#include <assert.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Appending to dt_backend, dt_call or a table leaves this as it is: the size fields tell. */
#define DT_ABI_VERSION 1

/* What the results are evidence of: the hardware itself, or its kernels run on something else. */
enum { DT_NATIVE, DT_EMULATED };

/* What a backend asks of its calls. */
enum {
    /* Every operand is dense, aligned and in memory of its own, and the inputs of an elementwise
     * operation have the output's shape. The results say that other layouts went unchecked. */
    DT_DENSE_OPERANDS = 1 << 0,
    /* `allocate` gives a handle, such as a cl_mem or a VkBuffer, to which nothing may be added. A
     * view's `data` is then a handle, and the call has its offset. Set `upload_at` and
     * `download_at` in place of `upload` and `download`. */
    DT_OPAQUE_MEMORY = 1 << 1
};

/* The backend owns the table and its strings for the life of the process. One thread makes every
 * call. Only `name`, `supports` and `run` are required; leave the rest zero. */
typedef struct dt_backend {
    uint32_t size;        /* sizeof(dt_backend) */
    uint32_t abi_version; /* DT_ABI_VERSION */
    const char *name;
    const char *version;

    /* DT_OK, or DT_UNSUPPORTED with a reason to show. It judges by the operation, `dtype` and the
     * inputs' dtypes and flags, and never reads data. Ids that it does not know are unsupported,
     * and so is a call that fails dt_call_check. */
    dt_status (*supports)(const dt_call *call, dt_error *error);

    /* Writes the outputs and nothing else. DT_UNSUPPORTED skips this one call, such as a view
     * with strides that the backend lacks. */
    dt_status (*run)(const dt_call *call, dt_error *error);

    /* The dtype that the backend would give the first output, which is then what `run` gets;
     * DT_ERROR_DTYPE where it refuses to mix the operands. Of the data it may read host scalars
     * alone. Without it, outputs have the reference's dtype and `promote` cases are skipped. */
    dt_status (*result_dtype)(const dt_call *call, dt_dtype *result, dt_error *error);

    /* Called once, before all else, with the user's "KEY=VALUE" options, ended by NULL. An unknown
     * option is DT_ERROR_VALUE, and a missing device DT_ERROR_DEVICE. */
    dt_status (*open)(const char *const *options, dt_error *error);

    /* Names what does the work, such as "avx512" or a GPU. */
    const char *(*device)(void);

    /* The most threads that later calls may use. */
    void (*set_threads)(int32_t count);

    /* Device memory: all five, or none. With them, the data of every view but a host scalar points
     * into a block from `allocate`. `run` may return early; `download` and `synchronise` wait. */
    dt_status (*allocate)(uint64_t bytes, void **memory, dt_error *error);
    void (*release)(void *memory);
    dt_status (*upload)(void *device, const void *host, uint64_t bytes, dt_error *error);
    dt_status (*download)(void *host, const void *device, uint64_t bytes, dt_error *error);
    dt_status (*synchronise)(dt_error *error);

    /* A copy within the device, for benchmarks and sweeps, and its own clock. With opaque memory,
     * `copy` gets two handles. `stop_timer` waits, and gives the seconds that the device spent
     * since `start_timer`. */
    dt_status (*copy)(void *to, const void *from, uint64_t bytes, dt_error *error);
    dt_status (*start_timer)(dt_error *error);
    dt_status (*stop_timer)(double *seconds, dt_error *error);

    uint32_t evidence; /* DT_NATIVE or DT_EMULATED */
    uint32_t reserved; /* zero */

    /* Zero, or the size of dt_call that the backend knows. dtcheck then cuts longer calls to it,
     * and skips one that sets a later field. A table that ends before this has DT_CALL_FIRST_SIZE.
     */
    uint64_t call_size;

    uint64_t flags; /* DT_DENSE_OPERANDS, DT_OPAQUE_MEMORY */
    dt_status (*upload_at)(void *memory, uint64_t offset, const void *host, uint64_t bytes,
                           dt_error *error);
    dt_status (*download_at)(void *host, void *memory, uint64_t offset, uint64_t bytes,
                             dt_error *error);

    /* Both or neither. A sweep offers the host memory of its many transfers, which starts a page,
     * to be locked until `unpin`. If `pin` fails, the memory is used as it is. */
    dt_status (*pin)(void *host, uint64_t bytes, dt_error *error);
    void (*unpin)(void *host);
} dt_backend;

/* For a host: a plugin's table with every field of this header. Hooks that a shorter table lacks
 * are zero, and the rest of a longer one is left out, so an appended hook is always optional. */
static inline dt_backend dt_backend_copy(const dt_backend *table) {
    dt_backend copy;
    memset(&copy, 0, sizeof copy);
    memcpy(&copy, table, table->size < sizeof copy ? table->size : sizeof copy);
    copy.size = sizeof copy;
    if (table->size < offsetof(dt_backend, call_size) + sizeof copy.call_size) {
        copy.call_size = DT_CALL_FIRST_SIZE;
    }
    return copy;
}

/* Takes the host's DT_ABI_VERSION. Returns the table, or NULL if it cannot serve that version. */
DT_API const dt_backend *dt_backend_entry(uint32_t abi_version);

/* The layout is frozen. */
#define DT_FROZEN(type, field, offset)                                                             \
    static_assert(sizeof(void *) != 8 || offsetof(type, field) == (offset), #type "." #field)
DT_FROZEN(dt_view, dtype, 8);
DT_FROZEN(dt_view, rank, 12);
DT_FROZEN(dt_view, flags, 16);
DT_FROZEN(dt_view, shape, 24);
DT_FROZEN(dt_view, strides, 152);
DT_FROZEN(dt_call, op, 4);
DT_FROZEN(dt_call, dtype, 8);
DT_FROZEN(dt_call, axis, 12);
DT_FROZEN(dt_call, block_size, 16);
DT_FROZEN(dt_call, count, 24);
DT_FROZEN(dt_call, symmetric, 32);
DT_FROZEN(dt_call, in, 40);
DT_FROZEN(dt_call, out, 1160);
DT_FROZEN(dt_call, fifth_input, 1720);
DT_FROZEN(dt_call, block_format, 2000);
DT_FROZEN(dt_call, bit_count, 2004);
DT_FROZEN(dt_call, in_offsets, 2008);
DT_FROZEN(dt_call, out_offsets, 2048);
DT_FROZEN(dt_call, descriptions, 2064);
DT_FROZEN(dt_description, dtype, 32);
DT_FROZEN(dt_description, bits, 36);
DT_FROZEN(dt_description, size, 40);
DT_FROZEN(dt_description, exponent_bits, 44);
DT_FROZEN(dt_description, mantissa_bits, 48);
DT_FROZEN(dt_description, bias, 52);
DT_FROZEN(dt_description, specials, 56);
DT_FROZEN(dt_description, has_sign, 60);
DT_FROZEN(dt_description, has_zero, 64);
DT_FROZEN(dt_description, reserved, 68);
DT_FROZEN(dt_backend, abi_version, 4);
DT_FROZEN(dt_backend, name, 8);
DT_FROZEN(dt_backend, version, 16);
DT_FROZEN(dt_backend, supports, 24);
DT_FROZEN(dt_backend, run, 32);
DT_FROZEN(dt_backend, result_dtype, 40);
DT_FROZEN(dt_backend, open, 48);
DT_FROZEN(dt_backend, device, 56);
DT_FROZEN(dt_backend, set_threads, 64);
DT_FROZEN(dt_backend, allocate, 72);
DT_FROZEN(dt_backend, release, 80);
DT_FROZEN(dt_backend, upload, 88);
DT_FROZEN(dt_backend, download, 96);
DT_FROZEN(dt_backend, synchronise, 104);
DT_FROZEN(dt_backend, copy, 112);
DT_FROZEN(dt_backend, start_timer, 120);
DT_FROZEN(dt_backend, stop_timer, 128);
DT_FROZEN(dt_backend, evidence, 136);
DT_FROZEN(dt_backend, call_size, 144);
DT_FROZEN(dt_backend, flags, 152);
DT_FROZEN(dt_backend, upload_at, 160);
DT_FROZEN(dt_backend, download_at, 168);
DT_FROZEN(dt_backend, pin, 176);
DT_FROZEN(dt_backend, unpin, 184);
#undef DT_FROZEN
static_assert(DT_F32 == 14 && DT_QUINT8 == 27 && DT_OP_SUM == 39 && DT_OP_UNPACK == 53, "ids");

#ifdef __cplusplus
}
#endif

#endif
