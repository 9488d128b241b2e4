find_package(Threads REQUIRED)
set(workloads copy.c data.c kernels.c verify.c)
set(libraries dt_judge dt_posix Threads::Threads m)

# The peer comparison times the same calls on the same data, so it loads these sources too.
dt_add_module(workloads lib/dtcheck workloads ${workloads})
set_target_properties(workloads PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(workloads PRIVATE ${libraries})

if(DTCHECK_TESTS)
  add_subdirectory(tests)
endif()

find_package(benchmark 1.7 CONFIG QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark was not found, so `dtcheck bench` is left out")
  return()
endif()

enable_language(CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
dt_add_hosted(bench main.c jobs.c stage.c table.c shim.cc ${workloads})
target_link_libraries(hosted_bench PRIVATE benchmark::benchmark dt_files ${libraries})

# From 1.8 a time must end in "s", which 1.7 refuses.
set(suffix $<$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>:s>)
target_compile_definitions(hosted_bench PRIVATE MIN_TIME_SUFFIX="${suffix}"
                           DTCHECK_VERSION="${PROJECT_VERSION}")
