/* The default Metal device. Commands gather in one command buffer until the host waits. Metal
 * orders those that touch the same buffer, and retains the buffers that they use. */
#include "driver.h"

#import <Foundation/Foundation.h>
#import <Metal/Metal.h>
#import <MetalPerformanceShaders/MetalPerformanceShaders.h>

static_assert(sizeof(gpu_launch) < 4096, "the limit of setBytes:length:atIndex:");

static const unsigned char library_source[] = {
#include "library.bytes"
};

#define KERNEL_NAME(id, body, word) [GPU_##id] = "run_" #id,
static const char *const kernel_names[GPU_KERNEL_END] = {GPU_KERNELS(KERNEL_NAME)};

static id<MTLDevice> gpu;
static id<MTLCommandQueue> queue;
static id<MTLLibrary> library;
static id<MTLCommandBuffer> commands;
static NSMutableDictionary<NSString *, id<MTLComputePipelineState>> *pipelines;
static char name[256];

static dt_status failed(const char *step, NSError *cause, dt_error *error) {
    return dt_fail(error, DT_ERROR_DEVICE,
                   "Metal could not %s; set MTL_DEBUG_LAYER=1 for more than this: %s", step,
                   cause ? cause.localizedDescription.UTF8String : "it gave no reason");
}

API_AVAILABLE(macos(15.0))
static dt_status compile_library(dt_error *error) {
    MTLCompileOptions *options = [MTLCompileOptions new];
    options.languageVersion = MTLLanguageVersion3_2;
    options.mathMode = MTLMathModeSafe;
    options.mathFloatingPointFunctions = MTLMathFloatingPointFunctionsPrecise;
    NSError *cause = nil;
    library = [gpu newLibraryWithSource:[NSString stringWithUTF8String:(const char *)library_source]
                                options:options
                                  error:&cause];
    return library ? DT_OK : failed("compile the kernels", cause, error);
}

dt_status mps_open(const char *const *options, dt_error *error) {
    (void)options;
    @autoreleasepool {
        gpu = MTLCreateSystemDefaultDevice();
        if (!gpu || !gpu.hasUnifiedMemory) {
            return dt_fail(error, DT_ERROR_DEVICE,
                           "no Metal device with unified memory; use Apple silicon, or --backend "
                           "mps-emulated");
        }
        snprintf(name, sizeof name, "%s", gpu.name.UTF8String);
        pipelines = [NSMutableDictionary new];
        queue = [gpu newCommandQueue];
        if (!queue) {
            return failed("make a command queue", nil, error);
        }
        if (@available(macOS 15.0, *)) {
            return compile_library(error);
        }
        return dt_fail(
            error, DT_ERROR_DEVICE,
            "mps needs macOS 15 for safe math; update it, or use --backend mps-emulated");
    }
}

const char *mps_device_name(void) {
    return name;
}

dt_status mps_new_buffer(uint64_t bytes, mps_buffer *buffer, dt_error *error) {
    @autoreleasepool {
        id<MTLBuffer> made = nil;
        if (bytes <= gpu.maxBufferLength) {
            made = [gpu newBufferWithLength:bytes options:MTLResourceStorageModeShared];
        }
        if (!made) {
            return dt_fail(error, DT_ERROR_MEMORY,
                           "Metal has no buffer of %llu bytes; use smaller tensors or fewer jobs",
                           (unsigned long long)bytes);
        }
        *buffer = (mps_buffer){(__bridge_retained void *)made, [made contents], bytes};
        return DT_OK;
    }
}

void mps_free_buffer(void *handle) {
    (void)(__bridge_transfer id<MTLBuffer>)handle;
}

static id<MTLCommandBuffer> open_commands(void) {
    if (!commands) {
        commands = [queue commandBuffer];
    }
    return commands;
}

static id<MTLComputePipelineState> pipeline_for(const mps_dispatch *dispatch, NSError **cause) {
    NSString *function_name = [NSString stringWithUTF8String:kernel_names[dispatch->kernel_id]];
    NSString *key = function_name;
    for (int i = 0; i < MPS_CONSTANTS; i++) {
        key = [key stringByAppendingFormat:@" %d", dispatch->constants[i]];
    }
    id<MTLComputePipelineState> pipeline = [pipelines objectForKey:key];
    if (pipeline) {
        return pipeline;
    }
    MTLFunctionConstantValues *values = [MTLFunctionConstantValues new];
    for (NSUInteger i = 0; i < MPS_CONSTANTS; i++) {
        [values setConstantValue:&dispatch->constants[i] type:MTLDataTypeInt atIndex:i];
    }
    id<MTLFunction> function = [library newFunctionWithName:function_name
                                             constantValues:values
                                                      error:cause];
    pipeline = function ? [gpu newComputePipelineStateWithFunction:function error:cause] : nil;
    if (pipeline) {
        [pipelines setObject:pipeline forKey:key];
    }
    return pipeline;
}

dt_status mps_encode_kernel(const mps_dispatch *dispatch, dt_error *error) {
    @autoreleasepool {
        NSError *cause = nil;
        id<MTLComputePipelineState> pipeline = pipeline_for(dispatch, &cause);
        if (!pipeline) {
            return failed("make a pipeline", cause, error);
        }
        if (pipeline.threadExecutionWidth != GPU_WARP ||
            pipeline.maxTotalThreadsPerThreadgroup < GPU_GROUP) {
            return dt_fail(error, DT_ERROR_DEVICE,
                           "%s cannot run %d threads in SIMD-groups of %d; use Apple silicon", name,
                           GPU_GROUP, GPU_WARP);
        }
        id<MTLComputeCommandEncoder> encoder = [open_commands() computeCommandEncoder];
        if (!encoder) {
            return failed("start a compute pass", nil, error);
        }
        [encoder setComputePipelineState:pipeline];
        for (NSUInteger i = MPS_BUFFER_OUT; i <= MPS_BUFFER_PARTIALS; i++) {
            [encoder setBuffer:(__bridge id<MTLBuffer>)dispatch->buffers[i] offset:0 atIndex:i];
        }
        [encoder setBytes:&dispatch->offsets length:sizeof(mps_offsets) atIndex:MPS_BUFFER_OFFSETS];
        [encoder setBytes:dispatch->launch length:sizeof(gpu_launch) atIndex:MPS_BUFFER_LAUNCH];
        [encoder dispatchThreadgroups:MTLSizeMake(dispatch->groups, 1, 1)
                threadsPerThreadgroup:MTLSizeMake(GPU_GROUP, 1, 1)];
        [encoder endEncoding];
        return DT_OK;
    }
}

dt_status mps_encode_copy(mps_place to, mps_place from, uint64_t bytes, dt_error *error) {
    @autoreleasepool {
        id<MTLBlitCommandEncoder> encoder = [open_commands() blitCommandEncoder];
        if (!encoder) {
            return failed("start a blit pass", nil, error);
        }
        [encoder copyFromBuffer:(__bridge id<MTLBuffer>)from.handle
                   sourceOffset:from.offset
                       toBuffer:(__bridge id<MTLBuffer>)to.handle
              destinationOffset:to.offset
                           size:bytes];
        [encoder endEncoding];
        return DT_OK;
    }
}

/* The descriptor is of the matrix as it is stored, before any transposition. */
static MPSMatrix *matrix_at(mps_place place, const gpu_matrices *layout, int64_t rows,
                            int64_t columns) {
    MPSMatrixDescriptor *descriptor =
        [MPSMatrixDescriptor matrixDescriptorWithRows:layout->transposed ? columns : rows
                                              columns:layout->transposed ? rows : columns
                                             rowBytes:layout->pitch * sizeof(float)
                                             dataType:MPSDataTypeFloat32];
    return [[MPSMatrix alloc] initWithBuffer:(__bridge id<MTLBuffer>)place.handle
                                      offset:place.offset
                                  descriptor:descriptor];
}

dt_status mps_encode_product(const gpu_gemm *gemm, const mps_place *places, dt_error *error) {
    @autoreleasepool {
        MPSMatrix *y = matrix_at(places[0], &gemm->y, gemm->m, gemm->n);
        MPSMatrix *a = matrix_at(places[1], &gemm->a, gemm->m, gemm->k);
        MPSMatrix *b = matrix_at(places[2], &gemm->b, gemm->k, gemm->n);
        MPSMatrixMultiplication *product =
            [[MPSMatrixMultiplication alloc] initWithDevice:gpu
                                              transposeLeft:gemm->a.transposed
                                             transposeRight:gemm->b.transposed
                                                 resultRows:gemm->m
                                              resultColumns:gemm->n
                                            interiorColumns:gemm->k
                                                      alpha:1
                                                       beta:0];
        if (!y || !a || !b || !product || !open_commands()) {
            return failed("set up a matrix product", nil, error);
        }
        [product encodeToCommandBuffer:commands leftMatrix:a rightMatrix:b resultMatrix:y];
        return DT_OK;
    }
}

dt_status mps_finish(double *seconds, dt_error *error) {
    @autoreleasepool {
        id<MTLCommandBuffer> pending = commands;
        commands = nil;
        if (!pending) {
            return DT_OK;
        }
        [pending commit];
        [pending waitUntilCompleted];
        if (pending.status != MTLCommandBufferStatusCompleted) {
            return failed("finish its commands", pending.error, error);
        }
        *seconds += pending.GPUEndTime - pending.GPUStartTime;
        return DT_OK;
    }
}
