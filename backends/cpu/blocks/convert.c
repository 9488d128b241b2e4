/* Takes operands through the kernels of the block formats. Rows are whole blocks, so in row-major
 * order an operand is one run of blocks. */
#include "cursor.h"
#include "operations.h"
#include "threads.h"

#include <stdatomic.h>
#include <string.h>

typedef struct operand {
    dt_loop loop;
    cpu_cursor cursor;
} operand;

static void open_operand(operand *opened, const dt_view *view) {
    opened->cursor = cpu_in_row_major_order(&opened->loop, view);
}

/* Where the elements lie, if they lie together. */
static void *in_place(const operand *of, int64_t index, int64_t count) {
    return cpu_stride(&of->cursor, index, count) == 1 ? cpu_address(&of->cursor, index) : NULL;
}

typedef struct conversion {
    operand values, bytes;
    dt_block_format format;
    dt_dtype dtype;
    int64_t blocks, per_batch;
    double moved; /* bytes */
    bool streams;
} conversion;

static void open_conversion(conversion *c, dt_block_format format, const dt_view *values,
                            const dt_view *bytes) {
    open_operand(&c->values, values);
    open_operand(&c->bytes, bytes);
    c->format = format;
    c->dtype = values->dtype;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the call has a format */
    c->per_batch = CPU_BATCH / dt_block_of(format)->elements;
    c->blocks = c->values.loop.count / dt_block_of(format)->elements;
    c->moved = (double)c->bytes.loop.count + 4.0 * (double)c->values.loop.count;
}

static void decode_range(void *context, int64_t begin, int64_t end) {
    const conversion *c = context;
    const dt_block_info *block = dt_block_of(c->format);
    _Alignas(CPU_LINE) float value_buffer[CPU_BATCH];
    _Alignas(CPU_LINE) uint8_t byte_buffer[2 * CPU_BATCH];
    bool flat = c->values.cursor.flat && c->bytes.cursor.flat;
    /* Streamed runs are short, so that decoding and the writes to memory overlap. */
    int64_t step = c->streams ? c->per_batch / 4 : flat ? end - begin : c->per_batch;
    for (int64_t first = begin; first < end; first += step) {
        int64_t blocks = cpu_min(step, end - first), count = blocks * block->elements;
        const uint8_t *bytes = in_place(&c->bytes, first * block->bytes, blocks * block->bytes);
        if (!bytes) {
            cpu_gather(&c->bytes.cursor, first * block->bytes, blocks * block->bytes, byte_buffer);
        }
        float *values = in_place(&c->values, first * block->elements, count);
        cpu.blocks.decode[c->format](values && !c->streams ? values : value_buffer,
                                     bytes ? bytes : byte_buffer, blocks);
        if (c->streams) {
            cpu.stream(values, value_buffer, count * (int64_t)sizeof *values);
        } else if (!values) {
            cpu_scatter(&c->values.cursor, first * block->elements, count, value_buffer);
        }
    }
    if (c->streams) {
        atomic_thread_fence(memory_order_seq_cst); /* streamed stores are weakly ordered */
    }
}

void cpu_block_dequantize(const dt_call *call) {
    conversion c;
    open_conversion(&c, dt_call_block_format(call), &call->out[0], &call->in[0]);
    c.streams = cpu.stream && c.moved >= CPU_STREAMING_BYTES && c.values.cursor.flat &&
                (uintptr_t)c.values.cursor.data % CPU_LINE == 0;
    cpu_parallel(decode_range, &c, c.blocks, c.per_batch, c.moved);
}

/* A batch that starts with `count` elements from `index`, and has zeros after them. It is the
 * operand's own memory or `buffer`. */
static const void *read_elements(const operand *values, int64_t index, int64_t count,
                                 void *buffer) {
    const void *own = count == CPU_BATCH ? in_place(values, index, count) : NULL;
    if (!own) {
        const int size = values->cursor.size;
        cpu_gather(&values->cursor, index, count, buffer);
        memset((char *)buffer + count * size, 0, (CPU_BATCH - count) * size);
    }
    return own ? own : buffer;
}

/* The same, as f32. */
static const float *read_batch(const operand *values, dt_dtype dtype, int64_t index, int64_t count,
                               float *buffer) {
    if (dtype == DT_F32) {
        return read_elements(values, index, count, buffer);
    }
    _Alignas(CPU_LINE) uint16_t halves[CPU_BATCH];
    const void *source = read_elements(values, index, count, halves);
    cpu.cast[dtype][DT_F32](
        &(cpu_work){buffer, {source}, cpu_format_of(dtype), cpu_format_of(DT_F32), CPU_BATCH});
    return buffer;
}

static void encode_range(void *context, int64_t begin, int64_t end) {
    const conversion *c = context;
    const dt_block_info *block = dt_block_of(c->format);
    _Alignas(CPU_LINE) float value_buffer[CPU_BATCH];
    _Alignas(CPU_LINE) uint8_t byte_buffer[2 * CPU_BATCH];
    const int64_t step = c->per_batch;
    for (int64_t first = begin; first < end; first += step) {
        int64_t blocks = cpu_min(step, end - first), count = blocks * block->bytes;
        uint8_t *bytes = blocks == step ? in_place(&c->bytes, first * block->bytes, count) : NULL;
        cpu.blocks.encode[c->format](bytes ? bytes : byte_buffer,
                                     read_batch(&c->values, c->dtype, first * block->elements,
                                                blocks * block->elements, value_buffer));
        if (!bytes) {
            cpu_scatter(&c->bytes.cursor, first * block->bytes, count, byte_buffer);
        }
    }
}

void cpu_block_quantize(const dt_call *call) {
    enum { SEARCH_COST = 16 }; /* a search takes about as long as moving its bytes so many times */
    conversion c;
    open_conversion(&c, dt_call_block_format(call), &call->in[0], &call->out[0]);
    bool searches = dt_block_of(c.format)->encoder == DT_ENCODER_SEARCH;
    cpu_parallel(encode_range, &c, c.blocks, c.per_batch,
                 searches ? SEARCH_COST * c.moved : c.moved);
}

typedef struct nvfp4_job {
    operand codes, values, scales;
    dt_dtype dtype;
    int64_t length; /* of each block */
    float tensor_scale;
} nvfp4_job;

/* Spreads blocks of `length` values over whole ones, whose other values are 0. */
static const float *pad_blocks(float *padded, const float *values, int64_t length) {
    memset(padded, 0, CPU_BATCH * sizeof *padded);
    for (int64_t block = 0; block < CPU_BATCH / DT_NVFP4_BLOCK; block++) {
        memcpy(padded + block * DT_NVFP4_BLOCK, values + block * length, length * sizeof *values);
    }
    return padded;
}

static void encode_nvfp4_range(void *context, int64_t begin, int64_t end) {
    enum { STEP = CPU_BATCH / DT_NVFP4_BLOCK };
    const nvfp4_job *job = context;
    const bool is_short = job->length < DT_NVFP4_BLOCK;
    _Alignas(CPU_LINE) float value_buffer[CPU_BATCH], padded[CPU_BATCH];
    _Alignas(CPU_LINE) uint8_t code_buffer[CPU_BATCH], scales[STEP];
    for (int64_t first = begin; first < end; first += STEP) {
        int64_t blocks = cpu_min(STEP, end - first);
        int64_t index = first * job->length, count = blocks * job->length;
        const float *x = read_batch(&job->values, job->dtype, index, count, value_buffer);
        uint8_t *codes = count == CPU_BATCH ? in_place(&job->codes, index, count) : NULL;
        cpu.blocks.encode_nvfp4(codes ? codes : code_buffer, scales,
                                is_short ? pad_blocks(padded, x, job->length) : x,
                                job->tensor_scale);
        for (int64_t block = 1; is_short && block < blocks; block++) {
            memmove(code_buffer + block * job->length, code_buffer + block * DT_NVFP4_BLOCK,
                    job->length);
        }
        if (!codes) {
            cpu_scatter(&job->codes.cursor, index, count, code_buffer);
        }
        cpu_scatter(&job->scales.cursor, first, blocks, scales);
    }
}

static void open_with_axis_last(operand *opened, dt_view view, int axis) {
    const int64_t length = view.shape[axis], stride = view.strides[axis];
    for (; axis + 1 < view.rank; axis++) {
        view.shape[axis] = view.shape[axis + 1];
        view.strides[axis] = view.strides[axis + 1];
    }
    view.shape[axis] = length;
    view.strides[axis] = stride;
    open_operand(opened, &view);
}

void cpu_encode_nvfp4_blocks(const dt_view *codes, const dt_view *x, const dt_view *scales,
                             int axis, float tensor_scale) {
    nvfp4_job job = {.dtype = x->dtype, .length = x->shape[axis], .tensor_scale = tensor_scale};
    open_with_axis_last(&job.codes, *codes, axis);
    open_with_axis_last(&job.values, *x, axis);
    open_with_axis_last(&job.scales, *scales, axis);
    cpu_parallel(encode_nvfp4_range, &job, job.scales.loop.count, CPU_BATCH / DT_NVFP4_BLOCK,
                 5.0 * (double)job.values.loop.count);
}
