# What the runner has in common with the benchmarks.
add_library(dt_shared STATIC shared/fatal.c shared/names.c shared/output_file.c shared/provenance.c
            shared/selector.c shared/words.c)
target_include_directories(dt_shared PUBLIC shared)
target_link_libraries(dt_shared PUBLIC dt_reference dt_posix)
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

file(GLOB sources CONFIGURE_DEPENDS worker/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(dt_worker STATIC ${sources})
target_include_directories(dt_worker PUBLIC worker)
target_link_libraries(dt_worker PUBLIC dt_files dt_plugin m)
dt_add_hosted(worker worker/main.c)
target_link_libraries(hosted_worker PRIVATE dt_worker)

foreach(folder runner output)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(dt_${folder} STATIC ${sources})
  target_include_directories(dt_${folder} PUBLIC ${folder})
  target_link_libraries(dt_${folder} PUBLIC dt_files)
endforeach()
target_link_libraries(dt_output PRIVATE dt_runner)
set_source_files_properties(runner/install_paths.c PROPERTIES
                            COMPILE_DEFINITIONS DTCHECK_PYTHON="${DTCHECK_PYTHON}")

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_executable(dtcheck ${sources})
target_link_libraries(dtcheck PRIVATE dt_runner dt_output dt_host)
add_dependencies(dtcheck hosted_worker)
set_target_properties(dtcheck PROPERTIES EXPORT_NAME program)
install(TARGETS dtcheck EXPORT dtcheck DESTINATION bin)

if(DTCHECK_TESTS)
  add_subdirectory(tests)
  add_subdirectory(fuzz)
  add_subdirectory(faults)
endif()
