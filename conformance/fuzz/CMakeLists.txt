# A file is a target. Other builds only compile them, so that warnings and the linter reach them.
file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM targets fuzz.c)

set_source_files_properties(formats.c PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/reference/src)

add_library(dt_fuzz STATIC fuzz.c)
target_link_libraries(dt_fuzz PUBLIC dt_output)

if(NOT DTCHECK_SANITIZE MATCHES fuzzer)
  target_sources(dt_fuzz PRIVATE ${targets})
  return()
endif()

add_custom_target(fuzzers)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE dt_fuzz)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
