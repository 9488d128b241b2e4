/* Strided views, one call of an operation, and how a call fails. Header-only. */
#ifndef DTCHECK_CALL_H
#define DTCHECK_CALL_H

#include <dtcheck/block.h>
#include <dtcheck/dtype.h>
#include <dtcheck/op.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#if defined(__GNUC__)
#define DT_API __attribute__((visibility("default")))
#define DT_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define DT_API
#define DT_PRINTF(text, first)
#endif

typedef int32_t dt_status;
enum {
    DT_OK,
    DT_UNSUPPORTED,    /* not implemented here; the suite skips it */
    DT_ERROR_DTYPE,    /* the operation refuses these dtypes, or this mix of them */
    DT_ERROR_SHAPE,    /* shapes that do not fit, a bad axis, too many elements */
    DT_ERROR_VALUE,    /* a bad scale, a scalar out of range, text or bytes that do not parse */
    DT_ERROR_MEMORY,   /* an allocation failed */
    DT_ERROR_DEVICE,   /* no device, or it reported a fault */
    DT_ERROR_INTERNAL, /* anything else, such as an exception */
};

/* The caller owns it. A function that returns anything but DT_OK fills it, unless it is NULL. */
typedef struct dt_error {
    char message[2048];
} dt_error;

/* Writes the message and returns `status`. */
DT_PRINTF(3, 4)
static inline dt_status dt_fail(dt_error *error, dt_status status, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}

enum { DT_MAX_RANK = 16, DT_MAX_INPUTS = 4, DT_MAX_OUTPUTS = 2 };

/* The inputs that a call has room for: the DT_MAX_INPUTS of `in`, and those appended since. */
enum { DT_INPUTS_END = DT_MAX_INPUTS + 1 };

/* The view is a number of the host language: 0-d, always in host memory, weak in promotion, and
 * of dtype bool, i64, u64 (past the range of i64), f64 or c128. */
enum { DT_HOST_SCALAR = 1 };

/* Borrows its data. Strides count elements, and may be negative or, in an input, zero. */
typedef struct dt_view {
    void *data; /* the element at index 0, aligned to the size of the dtype's part */
    dt_dtype dtype;
    int32_t rank;
    uint32_t flags;
    uint32_t reserved; /* zero, or what dt_element_size gives for a described format */
    int64_t shape[DT_MAX_RANK];
    int64_t strides[DT_MAX_RANK];
} dt_view;

/* The bytes of an element. Unlike dt_size, it serves a plugin for a described format too. */
static inline int dt_element_size(const dt_view *view) {
    int size = dt_size(view->dtype);
    return size == 0 && dt_is_described(view->dtype) ? (int)view->reserved : size;
}

/* A float format of the user's own. An element is its bits, in the low bits of `size` bytes: the
 * sign if there is one, the exponent field, and the mantissa. */
typedef struct dt_description {
    char name[32]; /* ended by NUL */
    dt_dtype dtype;
    int32_t bits;
    int32_t size; /* 1, 2 or 4 */
    int32_t exponent_bits;
    int32_t mantissa_bits; /* those stored, without the leading one */
    int32_t bias;
    /* DT_FINITE, DT_IEEE, DT_NAN_ONLY, DT_FNUZ or DT_P3109. With no sign bit, the last two have
     * their NaN in all ones, and DT_P3109 its inf just below. */
    int32_t specials;
    int32_t has_sign;
    int32_t has_zero; /* if not, code 0 is 2^-bias, as in f8e8m0 */
    int32_t reserved; /* zero */
} dt_description;

enum { DT_CALL_DESCRIPTIONS = 2 };

/* Every axis of a reduction; per-tensor quantization. */
#define DT_NO_AXIS INT32_MIN

/* The operation's row says how many views are in use, and its form which parameters. An output
 * may be the very view of an input. Where it overlaps one in any other way, the result is as if
 * the input had been copied first, or an error.
 *
 * Fields are only ever appended, and leave no padding. Zero in one means what the call meant before
 * the field existed. The caller's struct may be shorter or longer than yours, so do not copy
 * `*call` or read a field after `out` directly: use the functions below. */
typedef struct dt_call {
    uint32_t size; /* sizeof(dt_call), as the caller knows it */
    dt_op op;
    dt_dtype dtype;
    int32_t axis; /* from 0, or DT_NO_AXIS */
    int64_t block_size;
    int64_t count;
    int32_t symmetric;
    uint32_t reserved; /* zero */
    dt_view in[DT_MAX_INPUTS];
    dt_view out[DT_MAX_OUTPUTS];
    dt_view fifth_input;
    dt_block_format block_format;
    int32_t bit_count; /* of each random value; 1 to 32 */
    /* For a backend with DT_OPAQUE_MEMORY, where each view's `data` is a handle: the bytes from the
     * start of that block to the view's element at index 0. */
    uint64_t in_offsets[DT_INPUTS_END];
    uint64_t out_offsets[DT_MAX_OUTPUTS];
    /* Each described format among the call's dtypes; see dt_call_description. */
    dt_description descriptions[DT_CALL_DESCRIPTIONS];
} dt_call;

/* The size in the first release, which every call has. */
#define DT_CALL_FIRST_SIZE offsetof(dt_call, fifth_input)

/* Whether the caller's struct has an appended field. */
#define DT_CALL_HAS(call, field)                                                                   \
    ((call)->size >= offsetof(dt_call, field) + sizeof(((dt_call *)0)->field))

/* A call with no operands and no axis. */
static inline dt_call dt_call_of(dt_op op) {
    static dt_call blank;
    dt_call call = blank;
    call.size = sizeof call;
    call.op = op;
    call.axis = DT_NO_AXIS;
    return call;
}

/* Whether this header covers all that the call says; ask before reading anything else. A longer
 * call passes if the bytes past sizeof(dt_call) are zero, and is otherwise DT_UNSUPPORTED. One
 * shorter than DT_CALL_FIRST_SIZE is DT_ERROR_VALUE, but a size left at 0 counts as that size. */
static inline dt_status dt_call_check(const dt_call *call, dt_error *error) {
    if (call->size != 0 && call->size < DT_CALL_FIRST_SIZE) {
        return dt_fail(error, DT_ERROR_VALUE, "the call's size is %u; start from dt_call_of()",
                       call->size);
    }
    for (size_t at = sizeof *call; at < call->size; at++) {
        if (((const unsigned char *)call)[at] != 0) {
            return dt_fail(error, DT_UNSUPPORTED,
                           "the call sets a newer field, at byte %zu; rebuild with a newer dtcheck",
                           at);
        }
    }
    return DT_OK;
}

/* A call that passed dt_call_check, at this header's size, with zero in the fields that the caller
 * lacks. It borrows the same data. */
static inline dt_call dt_call_copy(const dt_call *call) {
    dt_call copy = dt_call_of(DT_NO_OP);
    size_t size = call->size < DT_CALL_FIRST_SIZE ? DT_CALL_FIRST_SIZE : call->size;
    memcpy(&copy, call, size < sizeof copy ? size : sizeof copy);
    copy.size = sizeof copy;
    return copy;
}

/* Any input, borrowed from the call. One that the call has no room for is a view of zeros, in
 * static storage, whose dtype is DT_NO_DTYPE. */
static inline const dt_view *dt_call_input(const dt_call *call, int input) {
    static dt_view blank;
    if (input >= 0 && input < DT_MAX_INPUTS) {
        return &call->in[input];
    }
    return input == DT_MAX_INPUTS && DT_CALL_HAS(call, fifth_input) ? &call->fifth_input : &blank;
}

/* Sets any input. Returns false, and writes nothing, if the call has no room for it. */
static inline bool dt_call_set_input(dt_call *call, int input, dt_view view) {
    if (input >= 0 && input < DT_MAX_INPUTS) {
        call->in[input] = view;
    } else if (input == DT_MAX_INPUTS && DT_CALL_HAS(call, fifth_input)) {
        call->fifth_input = view;
    } else {
        return false;
    }
    return true;
}

/* The call's block format; DT_NO_BLOCK_FORMAT if it has no room for one. */
static inline dt_block_format dt_call_block_format(const dt_call *call) {
    return DT_CALL_HAS(call, block_format) ? call->block_format : DT_NO_BLOCK_FORMAT;
}

/* The call's count of random bits; 0 if it has no room for one. */
static inline int dt_call_bit_count(const dt_call *call) {
    return DT_CALL_HAS(call, bit_count) ? call->bit_count : 0;
}

/* What one of the call's dtypes stands for, borrowed from the call. NULL for a built-in one. */
static inline const dt_description *dt_call_description(const dt_call *call, dt_dtype dtype) {
    for (int i = 0; DT_CALL_HAS(call, descriptions) && i < DT_CALL_DESCRIPTIONS; i++) {
        if (dt_is_described(dtype) && call->descriptions[i].dtype == dtype) {
            return &call->descriptions[i];
        }
    }
    return NULL;
}

/* The dtype of the first output, where the operation's row says DT_GIVES_F32. */
static inline dt_dtype dt_call_float_result(const dt_call *call) {
    if (dt_operation_of(call->op)->form != DT_FORM_DEQUANTIZE) {
        return DT_F32;
    }
    bool is_asked = call->dtype == DT_F32 || call->dtype == DT_F16 || call->dtype == DT_BF16;
    return is_asked ? call->dtype : call->in[1].dtype;
}

/* The elements that share a scale along the call's axis; 0 where scales are not per block. */
static inline int64_t dt_call_block_size(const dt_call *call) {
    switch (call->op) {
    case DT_OP_QUANTIZE_BLOCKED:
    case DT_OP_DEQUANTIZE_BLOCKED:
        return call->block_size;
    case DT_OP_MX_QUANTIZE:
    case DT_OP_MX_DEQUANTIZE:
        return DT_MX_BLOCK;
    case DT_OP_NVFP4_QUANTIZE:
    case DT_OP_NVFP4_DEQUANTIZE:
        return DT_NVFP4_BLOCK;
    default:
        return 0;
    }
}

/* How many elements of operand 0 or 1 of a `scaled_matmul` share a scale along an axis; 1 or more.
 */
static inline int64_t dt_scale_span(const dt_call *call, int operand, int axis) {
    const dt_view *scale = &call->in[2 + operand];
    int64_t length = call->in[operand].shape[axis];
    return length == 0 ? 1 : scale->rank == 0 ? length : length / scale->shape[axis];
}

/* A row-major view. `rank` is at most DT_MAX_RANK, and the count of elements fits in 63 bits. */
static inline dt_view dt_dense_view(void *data, dt_dtype dtype, int rank, const int64_t *shape) {
    dt_view view = {data, dtype, rank, 0, 0, {0}, {0}};
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        view.shape[axis] = shape[axis];
        view.strides[axis] = stride;
        stride *= shape[axis] > 0 ? shape[axis] : 1;
    }
    return view;
}

static inline int64_t dt_view_count(const dt_view *view) {
    int64_t count = 1;
    for (int axis = 0; axis < view->rank; axis++) {
        count *= view->shape[axis];
    }
    return count;
}

static inline bool dt_view_is_dense(const dt_view *view) {
    int64_t stride = 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] > 1 && view->strides[axis] != stride) {
            return false;
        }
        stride *= view->shape[axis];
    }
    return true;
}

/* The element of `view` that is broadcast to row-major position `index` of `whole`. */
static inline void *dt_view_at(const dt_view *view, const dt_view *whole, int64_t index) {
    int64_t offset = 0;
    for (int axis = view->rank - 1, outer = whole->rank - 1; axis >= 0; axis--, outer--) {
        int64_t position = outer > 0 ? index % whole->shape[outer] : index;
        index = outer > 0 ? index / whole->shape[outer] : 0;
        offset += view->shape[axis] > 1 ? position * view->strides[axis] : 0;
    }
    return (char *)view->data + offset * dt_element_size(view);
}

/* The bytes that a view spans, as offsets from its data: from `first` up to `end`. */
typedef struct dt_span {
    int64_t first;
    int64_t end;
} dt_span;

static inline dt_span dt_view_span(const dt_view *view) {
    int64_t size = dt_view_count(view) > 0 ? dt_element_size(view) : 0;
    dt_span span = {0, size};
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t reach = (view->shape[axis] - 1) * view->strides[axis] * size;
        *(reach < 0 ? &span.first : &span.end) += reach;
    }
    return span;
}

/* Whether writing `out` element by element could change `in` before it is read. */
static inline bool dt_views_collide(const dt_view *out, const dt_view *in) {
    dt_span written = dt_view_span(out), read = dt_view_span(in);
    int64_t distance = (int64_t)((uintptr_t)in->data - (uintptr_t)out->data);
    if (written.end == 0 || read.end == 0 || distance + read.first >= written.end ||
        distance + read.end <= written.first) {
        return false;
    }
    bool same =
        distance == 0 && in->rank == out->rank && dt_element_size(in) == dt_element_size(out);
    for (int axis = 0; same && axis < in->rank; axis++) {
        same = in->shape[axis] == out->shape[axis] &&
               (in->shape[axis] == 1 || in->strides[axis] == out->strides[axis]);
    }
    return !same;
}

#endif
