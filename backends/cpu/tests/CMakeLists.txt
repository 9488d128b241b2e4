# The backend and the reference in one program. ci/neon builds the first two without cmocka.
add_library(cpu_sample_call STATIC EXCLUDE_FROM_ALL sample_call.c sample_product.c ../backend.c)
target_sources(cpu_sample_call PRIVATE sample_blocks.c sample_block_products.c)
target_compile_definitions(cpu_sample_call PRIVATE DTCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(cpu_sample_call PUBLIC dt_cpu dt_judge dt_posix
                      $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)

foreach(name agreement random_calls)
  add_executable(cpu_${name} ${name}.c)
  target_link_libraries(cpu_${name} PRIVATE cpu_sample_call)
  set_target_properties(cpu_${name} PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${DTCHECK_TESTS}>>
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
if(NOT DTCHECK_TESTS)
  return()
endif()

function(cpu_add_test_on isa name)
  add_test(NAME cpu_${name}_${isa} COMMAND ${ARGN})
  set_tests_properties(cpu_${name}_${isa} PROPERTIES ENVIRONMENT DTCHECK_CPU_ISA=${isa}
                       SKIP_RETURN_CODE 77)
endfunction()

set(random_calls 1000)
if(DTCHECK_SANITIZE)
  set(random_calls 200)
endif()
foreach(isa IN LISTS isas)
  cpu_add_test_on(${isa} agreement cpu_agreement)
  cpu_add_test_on(${isa} random_calls cpu_random_calls ${random_calls})
endforeach()

find_package(Threads REQUIRED)
set(on_each_isa affine elementwise layouts narrow products row_paths rows)
foreach(name ${on_each_isa} blocks functions large refusals short_calls)
  dt_add_test(cpu_${name} SOURCES test_${name}.c LIBRARIES cpu_sample_call Threads::Threads)
endforeach()
list(POP_BACK isas) # those have run on the best instruction set
foreach(isa IN LISTS isas)
  foreach(name IN LISTS on_each_isa)
    cpu_add_test_on(${isa} ${name} test_cpu_${name})
  endforeach()
endforeach()
if(LINUX)
  dt_add_test(cpu_small SOURCES test_small.c LIBRARIES cpu_sample_call)
  target_link_options(test_cpu_small PRIVATE
                      LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
endif()
