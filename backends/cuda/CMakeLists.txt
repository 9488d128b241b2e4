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

set(kernel_files blocks casts elementwise functions reductions rows)
list(TRANSFORM kernel_files APPEND .cu OUTPUT_VARIABLE kernel_sources)
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # each backend names its own
add_library(cuda_kernels OBJECT ${kernel_sources})
target_link_libraries(cuda_kernels PRIVATE dt_gpu)
if(DTCHECK_ONE_GPU_ARCHITECTURE)
  list(GET CMAKE_CUDA_ARCHITECTURES -1 last) # the one whose PTX ships, and which the tests read
  set_target_properties(cuda_kernels PROPERTIES CUDA_ARCHITECTURES ${last})
endif()

# The device code is left uncompressed, so that it can be read without NVIDIA's tools.
target_compile_options(cuda_kernels PRIVATE -fmad=false -ftz=false -prec-div=true -prec-sqrt=true
                       --no-compress -Xptxas=--warn-on-spills
                       $<$<BOOL:${DTCHECK_WERROR}>:-Werror=all-warnings>)

add_library(cuda_host OBJECT blas.c blas_lt.c)
target_include_directories(cuda_host PUBLIC .)
target_include_directories(cuda_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_host PUBLIC dt_gpu)

# The runtime is linked statically and finds the driver itself, so the plugin loads without one.
dt_add_backend(cuda device.c libraries.c)
target_link_libraries(backend_cuda PRIVATE cuda_host cuda_kernels dt_gpu dt_posix
                      CUDA::cudart_static ${CMAKE_DL_LIBS})
target_compile_definitions(backend_cuda PRIVATE CUDA_BACKEND_NAME="cuda" CUDA_EVIDENCE=DT_NATIVE)
set_target_properties(backend_cuda PROPERTIES BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR}
                      INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
dt_add_profiles(cuda.profile.yaml)

get_target_property(with_ptx cuda_kernels CUDA_ARCHITECTURES)
list(FILTER with_ptx EXCLUDE REGEX "-real$|^native$")
if(DTCHECK_EMULATED AND (CMAKE_CROSSCOMPILING OR NOT with_ptx))
  message(STATUS "A cross build, or no architecture keeps its PTX: leaving out cuda-emulated")
elseif(DTCHECK_EMULATED)
  add_subdirectory(emulation)
  if(DTCHECK_TESTS)
    add_subdirectory(tests)
  endif()
endif()
