# The kinds of target that the folders add.

# dt_limit_exports(TARGET): the shared object exports nothing but dt_ symbols.
function(dt_limit_exports target)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_dt_*)
  else()
    set(script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
    target_link_options(${target} PRIVATE $<HOST_LINK:LINKER:--version-script=${script}>)
  endif()
endfunction()

# dt_add_module(TARGET FOLDER NAME SOURCE...): a library for dlopen, at FOLDER/NAME.so.
function(dt_add_module target folder name)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX .so OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  target_link_libraries(${target} PRIVATE dt_plugin)
endfunction()

# dt_add_backend(NAME SOURCE...): the target backend_NAME, which `--backend NAME` loads.
function(dt_add_backend name)
  dt_add_module(backend_${name} lib/dtcheck/backends ${name} ${ARGN})
  target_compile_definitions(backend_${name} PRIVATE DTCHECK_VERSION="${PROJECT_VERSION}")
  dt_limit_exports(backend_${name})
  install(TARGETS backend_${name} DESTINATION lib/dtcheck/backends)
endfunction()

# dt_add_hosted(NAME SOURCE...): the target hosted_NAME; see backends/host/hosted.h.
function(dt_add_hosted name)
  dt_add_module(hosted_${name} lib/dtcheck ${name} ${ARGN})
  target_include_directories(hosted_${name} PRIVATE ${PROJECT_SOURCE_DIR}/backends/host)
  dt_limit_exports(hosted_${name})
  install(TARGETS hosted_${name} DESTINATION lib/dtcheck)
endfunction()

# dt_add_test(NAME SOURCES ... LIBRARIES ...): a cmocka program, the target test_NAME.
function(dt_add_test name)
  if(NOT DTCHECK_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${test_SOURCES})
  set_target_properties(test_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE PkgConfig::cmocka ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# dt_add_profiles(GLOB): stock profiles and known lists, where `--profile NAME` and `--known NAME` look.
function(dt_add_profiles pattern)
  set(destination share/dtcheck/profiles)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/${destination}/${name} SYMBOLIC)
  endforeach()
  install(FILES ${files} DESTINATION ${destination})
endfunction()
