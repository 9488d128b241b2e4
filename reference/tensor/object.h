/* What a tensor is inside, and what the files of this folder share. */
#ifndef DTCHECK_TENSOR_OBJECT_H
#define DTCHECK_TENSOR_OBJECT_H

#include <dtcheck/dtcheck.h>

#include <stdatomic.h>

/* Returns from the caller unless the status is DT_OK. */
#define DT_TRY(call)                                                                               \
    do {                                                                                           \
        dt_status tried = (call);                                                                  \
        if (tried != DT_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* How a tensor that gradients flow through was made. */
typedef struct dt_origin {
    /* DT_NO_OP for a window on inputs[0]. A broadcast or a copy counts as a cast. */
    dt_op op;
    int32_t axis;
    dt_operand inputs[DT_INPUTS_END]; /* with a reference to each tensor */
    /* Where a window's elements would lie if its input were row-major. */
    int64_t offset;
    int64_t strides[DT_MAX_RANK];
} dt_origin;

typedef struct dt_storage dt_storage;

struct dt_tensor {
    atomic_size_t references;
    dt_view view;
    dt_device device;
    dt_storage *storage;
    dt_quantization quantization; /* with a reference to each tensor, if it has a scale */

    bool tracked; /* it wants a gradient, or comes from a tensor that does */
    bool wants_grad;
    dt_tensor *grad;
    dt_origin origin;

    /* Scratch for walks over a graph, which then need neither recursion nor memory. */
    dt_tensor *next;
    dt_tensor *next_ready;
    dt_tensor *incoming;
    size_t consumers;
};

/* settings.c */

dt_rules dt_thread_rules(void);
void *dt_allocate(size_t size, dt_error *error);
void dt_deallocate(void *memory);
dt_status dt_check_device(dt_device device, dt_dtype dtype, dt_error *error);

/* lifetime.c */

/* A row-major tensor with the dtype and shape of `like`, whose elements are not yet written. */
dt_status dt_new_tensor(const dt_view *like, dt_device device, dt_tensor **result, dt_error *error);

/* A tensor over `view`, whose memory the caller owns until `release` is called. */
dt_status dt_new_borrower(const dt_view *view, void (*release)(void *), void *context,
                          dt_tensor **result, dt_error *error);

/* Another view of the memory of `base`, with its device and quantization, and untracked. */
dt_status dt_new_alias(const dt_tensor *base, const dt_view *view, dt_tensor **result,
                       dt_error *error);

/* A row-major copy of the bits, with the same device and quantization, and untracked. */
dt_status dt_new_copy(const dt_tensor *source, dt_tensor **result, dt_error *error);

/* Refuses a NULL argument. */
static inline dt_status dt_need(const void *argument, const char *name, dt_error *error) {
    if (!argument) {
        dt_fail(error, DT_ERROR_VALUE, "the argument `%s` is NULL; pass a valid pointer", name);
        return DT_ERROR_VALUE;
    }
    return DT_OK;
}

static inline dt_status dt_clear_result(dt_tensor **result, dt_error *error) {
    DT_TRY(dt_need(result, "result", error));
    *result = NULL;
    return DT_OK;
}

static inline dt_status dt_need_tensor(const dt_tensor *tensor, dt_error *error) {
    if (!tensor) {
        dt_fail(error, DT_ERROR_VALUE, "a tensor is NULL; check the call that was to make it");
        return DT_ERROR_VALUE;
    }
    return DT_OK;
}

/* Clears the result, and refuses a NULL tensor. */
static inline dt_status dt_begin(const dt_tensor *tensor, dt_tensor **result, dt_error *error) {
    DT_TRY(dt_clear_result(result, error));
    return dt_need_tensor(tensor, error);
}

/* Releases and clears the result unless the status is DT_OK, which it returns. */
dt_status dt_keep_if_ok(dt_status status, dt_tensor **result);

/* Copies bits between views of one shape and element size. */
void dt_copy_elements(const dt_view *to, const dt_view *from);

/* operations.c */

/* An operation of one output, with no regard to device support, quantization or gradients. */
dt_status dt_evaluate(const dt_call *parameters, const dt_operand *inputs, const dt_rules *rules,
                      dt_device device, dt_tensor **result, dt_error *error);

/* quantized.c */

/* Gives the codes their own copies of the scale and zero point among the call's inputs. */
dt_status dt_carry_quantization(dt_tensor *codes, const dt_call *call, const dt_operand *inputs,
                                dt_error *error);

/* autograd.c */

/* Records the origin if any of its inputs is tracked, and the result is a float. */
dt_status dt_track(dt_tensor *result, const dt_origin *origin, dt_error *error);

/* derivatives.c */

/* What the gradient of `tensor` adds to that of one input of its origin, in that input's dtype. */
dt_status dt_input_gradient(const dt_tensor *tensor, dt_tensor *gradient, int input,
                            dt_tensor **result, dt_error *error);

#endif
