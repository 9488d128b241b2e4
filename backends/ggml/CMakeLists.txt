# Only ggml-base is linked. ggml's own CMake package demands the libraries of every device.
set(prefixes $ENV{CONDA_PREFIX})
if(DTCHECK_TESTS)
  list(APPEND prefixes ${PROJECT_SOURCE_DIR}/.venv/ggml) # where ci/setup puts it
endif()
find_path(GGML_INCLUDE_DIR ggml-backend.h PATHS ${prefixes} PATH_SUFFIXES include)
find_library(GGML_BASE_LIBRARY ggml-base PATHS ${prefixes} PATH_SUFFIXES lib)
if(NOT GGML_INCLUDE_DIR OR NOT GGML_BASE_LIBRARY)
  message(STATUS "ggml not found: the ggml backend is left out")
  return()
endif()

file(STRINGS ${GGML_INCLUDE_DIR}/ggml.h has_nvfp4 REGEX "GGML_TYPE_NVFP4 +=")
if(NOT has_nvfp4)
  message(STATUS "ggml is older than its NVFP4 type: the ggml backend is left out")
  return()
endif()

cmake_path(GET GGML_BASE_LIBRARY PARENT_PATH folder)
set(GGML_LIBRARY_DIR ${folder} CACHE INTERNAL "For the scoreboard's reproducers")

dt_add_backend(ggml backend.c blocks.c devices.c elementwise.c job.c products.c rows.c)
target_include_directories(backend_ggml SYSTEM PRIVATE ${GGML_INCLUDE_DIR})
target_link_libraries(backend_ggml PRIVATE ${GGML_BASE_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(backend_ggml PRIVATE _GNU_SOURCE
                           LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}")
set_target_properties(backend_ggml PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
