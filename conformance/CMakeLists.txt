# What the runner has in common with the benchmarks.
file(GLOB sources CONFIGURE_DEPENDS shared/*.c)
add_library(dt_shared STATIC ${sources})
target_include_directories(dt_shared PUBLIC shared)
target_link_libraries(dt_shared PUBLIC dt_judge dt_posix)
target_compile_definitions(dt_shared PUBLIC DTCHECK_VERSION="${PROJECT_VERSION}")

find_path(YAML_INCLUDE_DIR yaml.h PATHS $ENV{CONDA_PREFIX}/include)
find_library(YAML_LIBRARY yaml PATHS $ENV{CONDA_PREFIX}/lib)
if(NOT YAML_INCLUDE_DIR OR NOT YAML_LIBRARY)
  message(FATAL_ERROR "dtcheck needs libyaml and its header. Run one of these, and try again:\n"
          "  apt install libyaml-dev\n  dnf install libyaml-devel\n  brew install libyaml\n"
          "  conda install -c conda-forge yaml")
endif()

# The files that the program and its workers read and write.
file(GLOB sources CONFIGURE_DEPENDS files/*.c)
add_library(dt_files STATIC ${sources})
target_include_directories(dt_files PUBLIC files)
target_include_directories(dt_files SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
target_link_libraries(dt_files PUBLIC dt_shared PRIVATE ${YAML_LIBRARY})

# dt_add_layer(FOLDER LIBRARY...): the library dt_FOLDER, which may use only those named.
function(dt_add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(dt_${folder} STATIC ${sources})
  target_include_directories(dt_${folder} PUBLIC ${folder})
  target_link_libraries(dt_${folder} PUBLIC ${ARGN})
endfunction()

dt_add_layer(probe dt_files)
dt_add_layer(diagnose dt_probe)
target_include_directories(dt_diagnose PUBLIC diagnose/quantized diagnose/stochastic)
set_source_files_properties(diagnose/bias_fault.c PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/reference/src)
dt_add_layer(execute dt_files dt_plugin)
dt_add_layer(screen dt_shared)
# A comparison that may trap keeps a loop from being vectorised.
target_compile_options(dt_screen PRIVATE -fno-trapping-math)
dt_add_layer(checks dt_diagnose dt_execute dt_screen)
file(GLOB sources CONFIGURE_DEPENDS worker/*.c)
dt_add_hosted(worker ${sources})
find_package(Threads REQUIRED)
target_link_libraries(hosted_worker PRIVATE dt_checks Threads::Threads)

dt_add_layer(runner dt_files)
dt_add_layer(output dt_runner)
set_source_files_properties(runner/install_paths.c PROPERTIES
                            COMPILE_DEFINITIONS DTCHECK_PYTHON="${DTCHECK_PYTHON}")

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_executable(dtcheck ${sources})
target_link_libraries(dtcheck PRIVATE dt_output dt_checks dt_host)
add_dependencies(dtcheck hosted_worker)
set_target_properties(dtcheck PROPERTIES EXPORT_NAME program)
install(TARGETS dtcheck EXPORT dtcheck DESTINATION bin)
dt_add_profiles(profiles/*.yaml)

if(DTCHECK_TESTS)
  add_subdirectory(tests)
  add_subdirectory(fuzz)
  add_subdirectory(faults)
endif()
