find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "No CUDA Toolkit 12 or later: leaving out cuda and cuda-emulated")
  return()
endif()

set(architectures 80-real 90-real 100)
if(CUDAToolkit_VERSION VERSION_LESS 12.8) # the first to know sm_100
  set(architectures 80-real 90)
endif()
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "The GPUs to compile for")
endif()
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CXX CUDA)

set(kernel_sources casts.cu elementwise.cu reductions.cu)
list(TRANSFORM kernel_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)

# The runtime is linked statically and finds the driver itself, so the plugin loads without one.
dt_add_backend(cuda ${kernel_sources} blas.c device.c)
target_link_libraries(backend_cuda PRIVATE dt_gpu CUDA::cudart_static ${CMAKE_DL_LIBS})
target_compile_definitions(backend_cuda PRIVATE CUDA_BACKEND_NAME="cuda" CUDA_EVIDENCE=DT_NATIVE
                           CUBLAS_LIBRARY="libcublas.so.${CUDAToolkit_VERSION_MAJOR}")
set_target_properties(backend_cuda PROPERTIES BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR}
                      INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
if(DTCHECK_ONE_GPU_ARCHITECTURE)
  list(GET CMAKE_CUDA_ARCHITECTURES -1 last) # the one whose PTX ships, and which the tests read
  set_target_properties(backend_cuda PROPERTIES CUDA_ARCHITECTURES ${last})
endif()

# The device code is left uncompressed, so that tests can read what ships without NVIDIA's tools.
set(flags -fmad=false -ftz=false -prec-div=true -prec-sqrt=true --no-compress
    -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
if(DTCHECK_WERROR)
  list(APPEND flags -Werror=all-warnings)
endif()
target_compile_options(backend_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")

if(DTCHECK_EMULATED)
  add_subdirectory(emulation)
  if(DTCHECK_TESTS)
    add_subdirectory(tests)
  endif()
endif()
