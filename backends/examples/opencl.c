/* An OpenCL backend: the casts between f32 and f16, and f32 addition. Its memory is opaque, and its
 * operands are dense, so it has no code for strides or broadcasting.
 *
 *   cc -O2 -shared -fPIC -I "$(dtcheck --prefix)/include" opencl.c -lOpenCL -o opencl.so
 *   dtcheck run --backend ./opencl.so */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dtcheck/plugin.h>

/* Each operand is a buffer and an offset in elements. A launch has whole work-groups. */
static const char *source =
    "#define FOR_EACH size_t i = get_global_id(0); if (i < n)\n"
    "kernel void to_f16(ulong n, global half *y, ulong y0, global float *x, ulong x0) {\n"
    "    FOR_EACH vstore_half_rte(x[x0 + i], y0 + i, y);\n"
    "}\n"
    "kernel void to_f32(ulong n, global float *y, ulong y0, global half *x, ulong x0) {\n"
    "    FOR_EACH y[y0 + i] = vload_half(x0 + i, x);\n"
    "}\n"
    "kernel void add(ulong n, global float *y, ulong y0, global float *a, ulong a0,\n"
    "                global float *b, ulong b0) {\n"
    "    FOR_EACH y[y0 + i] = a[a0 + i] + b[b0 + i];\n"
    "}\n";

enum { TO_F16, TO_F32, ADD, KERNELS };
static const char *const kernel_names[KERNELS] = {"to_f16", "to_f32", "add"};
static const size_t work_group = 64;

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernels[KERNELS];
static char device_name[256];

static dt_status checked(cl_int code, const char *step, dt_error *error) {
    bool no_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_INVALID_BUFFER_SIZE ||
                     code == CL_OUT_OF_HOST_MEMORY;
    return code == CL_SUCCESS ? DT_OK
                              : dt_fail(error, no_memory ? DT_ERROR_MEMORY : DT_ERROR_DEVICE,
                                        "%s gave OpenCL error %d", step, code);
}

static cl_int build_kernels(cl_device_id device) {
    cl_int code;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    code = code ? code : clBuildProgram(program, 1, &device, "", NULL, NULL);
    for (int i = 0; !code && i < KERNELS; i++) {
        kernels[i] = clCreateKernel(program, kernel_names[i], &code);
    }
    return code;
}

static dt_status open_device(const char *const *options, dt_error *error) {
    if (options[0]) {
        return dt_fail(error, DT_ERROR_VALUE, "it takes no options, but got %s", options[0]);
    }
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        return dt_fail(error, DT_ERROR_DEVICE, "no OpenCL device; install a driver, such as PoCL");
    }
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name - 1, device_name, NULL);
    cl_int code;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    queue = code ? NULL : clCreateCommandQueue(context, device, 0, &code);
    return checked(code ? code : build_kernels(device), "building the kernels", error);
}

static const char *device(void) {
    return device_name;
}

/* NULL if there is none. A host scalar is never f32 or f16. */
static cl_kernel kernel_for(const dt_call *call) {
    dt_dtype from = call->in[0].dtype;
    if (call->op == DT_OP_CAST && from == DT_F32 && call->dtype == DT_F16) {
        return kernels[TO_F16];
    }
    if (call->op == DT_OP_CAST && from == DT_F16 && call->dtype == DT_F32) {
        return kernels[TO_F32];
    }
    bool adds = call->op == DT_OP_ADD && from == DT_F32 && call->in[1].dtype == DT_F32;
    return adds ? kernels[ADD] : NULL;
}

static dt_status supports(const dt_call *call, dt_error *error) {
    return kernel_for(call) ? dt_call_check(call, error)
                            : dt_fail(error, DT_UNSUPPORTED, "not in the example");
}

/* The view's `data` is the cl_mem that `allocate` gave, and the call has its offset in bytes. */
static cl_int set_operand(cl_kernel kernel, cl_uint index, const dt_view *view, uint64_t offset) {
    cl_mem buffer = view->data;
    cl_ulong first = offset / (view->dtype == DT_F16 ? sizeof(cl_half) : sizeof(cl_float));
    cl_int code = clSetKernelArg(kernel, 1 + 2 * index, sizeof(cl_mem), &buffer);
    return code ? code : clSetKernelArg(kernel, 2 + 2 * index, sizeof first, &first);
}

static dt_status run(const dt_call *call, dt_error *error) {
    cl_kernel kernel = kernel_for(call);
    cl_ulong count = dt_view_count(&call->out[0]);
    cl_int code = clSetKernelArg(kernel, 0, sizeof count, &count);
    code = code ? code : set_operand(kernel, 0, &call->out[0], call->out_offsets[0]);
    for (int i = 0; !code && i < dt_operation_of(call->op)->inputs; i++) {
        code = set_operand(kernel, 1 + i, &call->in[i], call->in_offsets[i]);
    }
    size_t items = (count + work_group - 1) / work_group * work_group;
    if (!code && items > 0) {
        code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &work_group, 0, NULL, NULL);
    }
    return checked(code, "the launch", error);
}

static dt_status allocate(uint64_t bytes, void **memory, dt_error *error) {
    cl_int code;
    *memory = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    return checked(code, "clCreateBuffer", error);
}

static void release(void *memory) {
    clReleaseMemObject(memory);
}

static dt_status upload_at(void *memory, uint64_t offset, const void *host, uint64_t bytes,
                           dt_error *error) {
    return checked(clEnqueueWriteBuffer(queue, memory, CL_TRUE, offset, bytes, host, 0, NULL, NULL),
                   "an upload", error);
}

static dt_status download_at(void *host, void *memory, uint64_t offset, uint64_t bytes,
                             dt_error *error) {
    return checked(clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, bytes, host, 0, NULL, NULL),
                   "a download", error);
}

static dt_status synchronise(dt_error *error) {
    return checked(clFinish(queue), "clFinish", error);
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {
        .size = sizeof backend,
        .abi_version = DT_ABI_VERSION,
        .name = "opencl",
        .version = "1.0",
        .flags = DT_DENSE_OPERANDS | DT_OPAQUE_MEMORY,
        .open = open_device,
        .device = device,
        .supports = supports,
        .run = run,
        .allocate = allocate,
        .release = release,
        .upload_at = upload_at,
        .download_at = download_at,
        .synchronise = synchronise,
    };
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
