# The backend and the reference in one program. ci/neon builds cpu_agreement without cmocka.
add_library(cpu_sample_call STATIC EXCLUDE_FROM_ALL sample_call.c sample_product.c ../backend.c)
target_sources(cpu_sample_call PRIVATE sample_blocks.c sample_block_products.c)
target_compile_definitions(cpu_sample_call PRIVATE DTCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(cpu_sample_call PUBLIC dt_cpu dt_judge dt_posix
                      $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)

add_executable(cpu_agreement agreement.c)
target_link_libraries(cpu_agreement PRIVATE cpu_sample_call)
set_target_properties(cpu_agreement PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${DTCHECK_TESTS}>>
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(NOT DTCHECK_TESTS)
  return()
endif()

foreach(isa IN LISTS isas)
  add_test(NAME cpu_agreement_${isa} COMMAND cpu_agreement)
  set_tests_properties(cpu_agreement_${isa} PROPERTIES ENVIRONMENT DTCHECK_CPU_ISA=${isa}
                       SKIP_RETURN_CODE 77)
endforeach()

find_package(Threads REQUIRED)
dt_add_test(cpu_functions SOURCES test_functions.c LIBRARIES cpu_sample_call Threads::Threads)
dt_add_test(cpu_blocks SOURCES test_blocks.c LIBRARIES cpu_sample_call)
dt_add_test(cpu_large SOURCES test_large.c LIBRARIES cpu_sample_call)
dt_add_test(cpu_rows SOURCES test_rows.c LIBRARIES cpu_sample_call)
dt_add_test(cpu_row_paths SOURCES test_row_paths.c LIBRARIES cpu_sample_call)
dt_add_test(cpu_layouts SOURCES test_layouts.c LIBRARIES cpu_sample_call)
dt_add_test(cpu_narrow SOURCES test_narrow.c LIBRARIES cpu_sample_call)
list(POP_BACK isas) # that one has run on the best instruction set
foreach(isa IN LISTS isas)
  add_test(NAME cpu_rows_${isa} COMMAND test_cpu_rows)
  add_test(NAME cpu_row_paths_${isa} COMMAND test_cpu_row_paths)
  set_tests_properties(cpu_rows_${isa} cpu_row_paths_${isa} PROPERTIES
                       ENVIRONMENT DTCHECK_CPU_ISA=${isa} SKIP_RETURN_CODE 77)
endforeach()
foreach(isa IN LISTS isas)
  add_test(NAME cpu_narrow_${isa} COMMAND test_cpu_narrow)
  set_tests_properties(cpu_narrow_${isa} PROPERTIES ENVIRONMENT DTCHECK_CPU_ISA=${isa}
                       SKIP_RETURN_CODE 77)
endforeach()
dt_add_test(cpu_elementwise SOURCES test_elementwise.c LIBRARIES cpu_sample_call)
foreach(isa IN LISTS isas)
  add_test(NAME cpu_elementwise_${isa} COMMAND test_cpu_elementwise)
  set_tests_properties(cpu_elementwise_${isa} PROPERTIES ENVIRONMENT DTCHECK_CPU_ISA=${isa}
                       SKIP_RETURN_CODE 77)
endforeach()
foreach(isa IN LISTS isas)
  add_test(NAME cpu_layouts_${isa} COMMAND test_cpu_layouts)
  set_tests_properties(cpu_layouts_${isa} PROPERTIES ENVIRONMENT DTCHECK_CPU_ISA=${isa}
                       SKIP_RETURN_CODE 77)
endforeach()
foreach(name affine products)
  dt_add_test(cpu_${name} SOURCES test_${name}.c LIBRARIES cpu_sample_call)
  foreach(isa IN LISTS isas)
    add_test(NAME cpu_${name}_${isa} COMMAND test_cpu_${name})
    set_tests_properties(cpu_${name}_${isa} PROPERTIES ENVIRONMENT DTCHECK_CPU_ISA=${isa}
                         SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
dt_add_test(cpu_refusals SOURCES test_refusals.c LIBRARIES cpu_sample_call)
dt_add_test(cpu_short_calls SOURCES test_short_calls.c LIBRARIES cpu_sample_call)
if(LINUX)
  dt_add_test(cpu_small SOURCES test_small.c LIBRARIES cpu_sample_call)
  target_link_options(test_cpu_small PRIVATE
                      LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
endif()
