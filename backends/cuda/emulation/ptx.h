/* What the C that ptx_to_c writes is compiled against. translator/forms.c uses these names. */
#ifndef DTCHECK_CUDA_PTX_H
#define DTCHECK_CUDA_PTX_H

#include "host.h"
#include "numbers.h"

#include <math.h>
#include <stddef.h>

typedef struct ptx_kernel {
    const char *name;
    void (*run)(void *const *parameters);
    struct ptx_kernel *next;
} ptx_kernel;

/* Makes the kernels known to the runtime, which keeps the array. */
void ptx_add_kernels(ptx_kernel *kernels, size_t count);
#define PTX_MODULE(kernels)                                                                        \
    __attribute__((constructor)) static void add_kernels(void) {                                   \
        ptx_add_kernels(kernels, sizeof(kernels) / sizeof *(kernels));                             \
    }

/* A variable of a module, such as a table of libdevice, is device memory too. */
typedef struct ptx_variable {
    uintptr_t start, bytes;
    struct ptx_variable *next;
} ptx_variable;
extern ptx_variable *ptx_variables;
#define PTX_GLOBAL(array)                                                                          \
    __attribute__((constructor)) static void add_##array(void) {                                   \
        static ptx_variable it;                                                                    \
        it = (ptx_variable){(uintptr_t)(array), sizeof(array), ptx_variables};                     \
        ptx_variables = &it;                                                                       \
    }

#define PTX_RUBBISH(width) (UINT64_C(0xa5a5a5a5a5a5a5a5) >> (64 - (width)))

/* The special registers of a launch with one dimension. */
extern uint32_t r_ntid_x, r_nctaid_x;
#define r_tid_x (gpu_emulated_thread % r_ntid_x)
#define r_ctaid_x (gpu_emulated_thread / r_ntid_x)
#define r_laneid (gpu_emulated_thread % 32)

/* These stop the launch with a fault of the device, unless the address is aligned to `bytes`. A
 * global one must also lie in a block from cudaMalloc, or in a variable. */
void *ptx_global(uint64_t address, uint64_t bytes);
void *ptx_generic(uint64_t address, uint64_t bytes);
_Noreturn void ptx_trap(void);

/* The lane that a shuffle reads, or -1 if that is out of range. `limits` has the clamp in its low
 * byte, and the mask of a segment in the next. */
int ptx_lane_down(uint32_t distance, uint32_t limits);
int ptx_lane_up(uint32_t distance, uint32_t limits);
int ptx_lane_across(uint32_t mask, uint32_t limits);
int ptx_lane_at(uint32_t lane, uint32_t limits);
uint32_t ptx_shuffle(uint32_t value, int lane, uint32_t members);

/* get_TYPE makes a value of a register's bits, and put_TYPE does the reverse. They are macros,
 * since there are some hundred thousand uses to compile. */
#define get_pred(x) ((bool)((x)&1))
#define get_s8(x) ((int8_t)(x))
#define get_s16(x) ((int16_t)(x))
#define get_s32(x) ((int32_t)(x))
#define get_s64(x) ((int64_t)(x))
#define get_u8(x) ((uint8_t)(x))
#define get_u16(x) ((uint16_t)(x))
#define get_u32(x) ((uint32_t)(x))
#define get_u64(x) ((uint64_t)(x))
#define get_b16 get_u16
#define get_b32 get_u32
#define get_b64 get_u64
#define get_f32(x) ((ptx_f32){.bits = (uint32_t)(x)}.value)
#define get_f64(x) ((ptx_f64){.bits = (x)}.value)
#define get_flushed_f32(x) ptx_flushed(get_f32(x))
#define get_flushed_f64(x) ptx_flushed_f64(get_f64(x))

#define put_pred get_pred
#define put_s8 get_s8
#define put_s16 get_s16
#define put_s32 get_s32
#define put_s64 get_s64
#define put_u8 get_u8
#define put_u16 get_u16
#define put_u32 get_u32
#define put_u64 get_u64
#define put_b16 get_u16
#define put_b32 get_u32
#define put_b64 get_u64
#define put_f64(x) ((ptx_f64){.value = (double)(x)}.bits)
#define put_flushed_f32(x) put_f32(ptx_flushed(x))
#define put_flushed_f64(x) put_f64(ptx_flushed_f64(x))

/* Arithmetic in f32 has one NaN, whatever its operands were. */
static inline uint32_t put_f32(float x) {
    return x == x ? (ptx_f32){.value = x}.bits : 0x7fffffff;
}

#define ptx_joined(low, high) ((uint64_t)(high) << 32 | (low))

static inline uint32_t ptx_carried(uint64_t sum, uint32_t *carry) {
    *carry = sum >> 32 & 1;
    return (uint32_t)sum;
}

#endif
