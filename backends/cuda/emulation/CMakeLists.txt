# cuda-emulated is made of the objects of cuda itself. The PTX in them is translated to C, and the
# runtime and the libraries have stand-ins.
add_executable(ptx_to_c translator/forms.c translator/instruction.c translator/main.c
               translator/tokens.c)
set_target_properties(ptx_to_c PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ptx_to_c PRIVATE dt_posix)

set(translated "")
foreach(name IN LISTS kernel_files)
  set(object "$<FILTER:$<TARGET_OBJECTS:cuda_kernels>,INCLUDE,/${name}.cu.o>")
  add_custom_command(OUTPUT ${name}.c COMMAND ptx_to_c ${object} ${name}.c
                     DEPENDS ptx_to_c cuda_kernels ${object} VERBATIM)
  list(APPEND translated ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endforeach()
# The C reads the same bytes as several types, and cuts constants to the width of a register, as PTX
# does. It is not written for a reader, so warnings are off; a name that is missing fails the link.
set_source_files_properties(${translated} PROPERTIES COMPILE_OPTIONS
                            "-O1;-g0;-fno-strict-aliasing;-fno-math-errno;-w")

add_library(cuda_emulation OBJECT ${translated} cublas.c cublas_lt.c launch.c libraries.c memory.c
            numbers.c runtime.c tensor_core.c)
target_include_directories(cuda_emulation PRIVATE .)
target_link_libraries(cuda_emulation PUBLIC cuda_host dt_gpu_emulation m)

dt_add_backend(cuda-emulated ../device.c)
target_compile_definitions(backend_cuda-emulated PRIVATE CUDA_BACKEND_NAME="cuda-emulated"
                           CUDA_EVIDENCE=DT_EMULATED)
target_link_libraries(backend_cuda-emulated PRIVATE cuda_emulation cuda_host cuda_kernels dt_gpu)
target_link_options(backend_cuda-emulated PRIVATE LINKER:--no-undefined)
