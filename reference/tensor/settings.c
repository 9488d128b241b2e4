/* Devices, and what each thread has set: its default dtype, rules and allocator. */
#include "object.h"

#include <stdlib.h>

static _Thread_local dt_dtype default_dtype = DT_F32;
static _Thread_local dt_rules tensor_rules;
static _Thread_local dt_allocator thread_allocator;

const char *dt_device_name(dt_device device) {
    static const char *const names[DT_DEVICE_END] = {"cpu", "cuda", "mps"};
    return device >= 0 && device < DT_DEVICE_END ? names[device] : "unknown";
}

bool dt_device_supports(dt_device device, dt_dtype dtype) {
    int part_size = dt_size(dt_format_of(dtype)->part);
    return device >= 0 && device < DT_DEVICE_END && part_size > 0 &&
           (device != DT_DEVICE_MPS || part_size < 8);
}

dt_status dt_check_device(dt_device device, dt_dtype dtype, dt_error *error) {
    if (device < 0 || device >= DT_DEVICE_END) {
        return dt_fail(error, DT_ERROR_DEVICE, "%d is no device; use a DT_DEVICE_ constant",
                       device);
    }
    if (dt_size(dtype) == 0) {
        return dt_fail(error, DT_ERROR_DTYPE, "%d is no dtype; use a constant such as DT_F32",
                       dtype);
    }
    if (!dt_device_supports(device, dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "%s has no %s; cast to a 32-bit dtype, or use another device",
                       dt_device_name(device), dt_name(dtype));
    }
    return DT_OK;
}

dt_status dt_set_default_dtype(dt_dtype dtype, dt_error *error) {
    if (!dt_is(dtype, DT_UNQUANTIZED)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "the default dtype cannot be %s; choose one that needs no scale",
                       dt_name(dtype));
    }
    default_dtype = dtype;
    return DT_OK;
}

dt_dtype dt_default_dtype(void) {
    return default_dtype;
}

dt_status dt_set_tensor_rules(const dt_rules *rules, dt_error *error) {
    /* Every profile adds f32 tensors, so only the rules can make this fail. */
    dt_call trial = dt_call_of(DT_OP_ADD);
    trial.in[0].dtype = trial.in[1].dtype = DT_F32;
    DT_TRY(dt_prepare(&trial, rules, error));
    if (rules && rules->value[DT_RULE_ROUNDING] == DT_ROUND_STOCHASTIC) {
        return dt_fail(error, DT_UNSUPPORTED,
                       "the library has no generator for rounding=stochastic; apply "
                       "cast_stochastic, with random bits of your own");
    }
    tensor_rules = rules ? *rules : (dt_rules){{0}, DT_NO_DTYPE};
    return DT_OK;
}

dt_rules dt_thread_rules(void) {
    dt_rules rules = tensor_rules;
    if (rules.default_float == DT_NO_DTYPE && dt_is(default_dtype, DT_KIND_FLOAT)) {
        rules.default_float = default_dtype;
    }
    return rules;
}

void dt_set_allocator(const dt_allocator *allocator) {
    thread_allocator = allocator ? *allocator : (dt_allocator){NULL, NULL, NULL};
}

/* Stands before each block, as the thread that frees it may have another allocator by then. */
typedef union block_header {
    dt_allocator allocator;
    max_align_t alignment;
} block_header;

void *dt_allocate(size_t size, dt_error *error) {
    dt_allocator allocator = thread_allocator;
    size_t total = sizeof(block_header) + size;
    block_header *header =
        allocator.allocate ? allocator.allocate(allocator.context, total) : malloc(total);
    if (!header) {
        dt_fail(error, DT_ERROR_MEMORY,
                "cannot allocate %zu bytes for a tensor; release others, or use a smaller one",
                total);
        return NULL;
    }
    header->allocator = allocator;
    return header + 1;
}

void dt_deallocate(void *memory) {
    block_header *header = (block_header *)memory - 1;
    if (!header->allocator.allocate) {
        free(header);
    } else if (header->allocator.release) {
        header->allocator.release(header->allocator.context, header);
    }
}
