find_package(Threads REQUIRED)
set(workloads copy.c data.c fill.c kernels.c layouts.c long_rows.c moves.c periods.c products.c
    verify.c)
set(libraries dt_judge dt_posix Threads::Threads m)

# The peer comparison times the same calls on the same data, so it loads these sources too.
dt_add_module(workloads lib/dtcheck workloads repeat.c ${workloads})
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
set(conformance ${PROJECT_SOURCE_DIR}/conformance)

# The worker, which holds the backend.
dt_add_hosted(bench worker.c check.c prepared.c stage.c ${workloads} ${conformance}/worker/channel.c)
target_include_directories(hosted_bench PRIVATE ${conformance}/worker)
target_link_libraries(hosted_bench PRIVATE dt_execute ${libraries})

# The runner, which `dtcheck bench` loads.
dt_add_module(bench_runner lib/dtcheck bench_runner
              main.c jobs.c kernels.c layouts.c products.c selection.c shape_names.c
              speed_limit.c supervisor.c table.c shim.cc)
target_include_directories(bench_runner PRIVATE ${conformance}/cli)
target_link_libraries(bench_runner PRIVATE benchmark::benchmark dt_runner ${libraries})
target_compile_definitions(bench_runner PRIVATE
                           BENCHMARK_1_8=$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>)
dt_limit_exports(bench_runner)
add_dependencies(hosted_bench bench_runner)
install(TARGETS bench_runner DESTINATION lib/dtcheck)
