# What the CUDA and Metal backends share. It holds dt_backend_entry, which no other file refers to,
# so it is linked as objects.
add_library(dt_gpu OBJECT EXCLUDE_FROM_ALL
            backend.c blocks.c job.c matmul.c pointwise.c quantization.c reduction.c rows.c runs.c
            scaled_matmul.c)
target_include_directories(dt_gpu PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(dt_gpu PUBLIC dt_support)

add_library(dt_gpu_emulation STATIC EXCLUDE_FROM_ALL emulation/host.c emulation/warp.c)
target_include_directories(dt_gpu_emulation PUBLIC emulation)
target_link_libraries(dt_gpu_emulation PRIVATE dt_posix)

# For Metal source that the host's compiler builds. What the host would forgive and a GPU would
# not, or would answer differently, traps.
add_library(dt_gpu_emulated_kernels INTERFACE)
target_compile_options(dt_gpu_emulated_kernels INTERFACE -O1 -fno-strict-aliasing
                       -Wno-unknown-pragmas -fsanitize-undefined-trap-on-error
                       -fsanitize=alignment,shift-exponent,integer-divide-by-zero)
target_link_libraries(dt_gpu_emulated_kernels INTERFACE dt_gpu_emulation)

if(DTCHECK_TESTS)
  add_subdirectory(tests)
endif()
