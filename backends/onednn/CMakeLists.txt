# oneDNN's own CMake package demands the OpenCL headers, which its CPU engine does not need.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h)
find_library(DNNL_LIBRARY dnnl)
if(NOT DNNL_INCLUDE_DIR OR NOT DNNL_LIBRARY)
  message(STATUS "oneDNN not found: the onednn backend is left out")
  return()
endif()

dt_add_backend(onednn backend.c primitives.c)
target_include_directories(backend_onednn SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_link_libraries(backend_onednn PRIVATE ${DNNL_LIBRARY})

dt_find_openmp()
if(OpenMP_C_FOUND)
  target_link_libraries(backend_onednn PRIVATE OpenMP::OpenMP_C)
endif()
