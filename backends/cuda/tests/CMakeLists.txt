# cuda-emulated, with the faults that CUDA_FAULT names.
dt_add_module(cuda_with_faults tests cuda_with_faults ../device.c faults.c)
target_compile_definitions(cuda_with_faults PRIVATE DTCHECK_VERSION="${PROJECT_VERSION}"
                           CUDA_BACKEND_NAME="cuda-with-faults" CUDA_EVIDENCE=DT_EMULATED)
target_link_libraries(cuda_with_faults PRIVATE cuda_emulation cuda_host cuda_kernels dt_gpu)
target_link_options(cuda_with_faults PRIVATE LINKER:--wrap=cuda_function,--wrap=cudaLaunchKernel)

# The search for NVIDIA's libraries, for ctypes.
dt_add_module(cuda_libraries tests cuda_libraries ../libraries.c)
set_target_properties(cuda_libraries PROPERTIES C_VISIBILITY_PRESET default
                      BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
target_include_directories(cuda_libraries SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_libraries PRIVATE dt_posix ${CMAKE_DL_LIBS})
