dt_add_module(misbehaving tests misbehaving misbehaving.c)
target_link_libraries(misbehaving PRIVATE dt_posix)

dt_add_test(selectors SOURCES test_selectors.c LIBRARIES dt_shared)
dt_add_test(elements SOURCES test_elements.c LIBRARIES dt_checks)
dt_add_test(accumulator_loss SOURCES test_accumulator_loss.c LIBRARIES dt_diagnose)
dt_add_test(probe SOURCES test_probe.c LIBRARIES dt_probe)
dt_add_test(judge SOURCES test_judge.c LIBRARIES dt_diagnose)

foreach(program bounds_agreement gross_faults)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE dt_files)
    set_target_properties(${program} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

dt_add_module(altered_reference tests altered_reference altered_reference.c)
target_link_libraries(altered_reference PRIVATE dt_reference dt_posix)
dt_add_module(flagged tests flagged flagged.c)
target_link_libraries(flagged PRIVATE dt_reference)

dt_add_module(faulty_format tests faulty_format faulty_format.c)
target_link_libraries(faulty_format PRIVATE m)

dt_add_test(screen SOURCES test_screen.c LIBRARIES dt_screen)
dt_add_module(c_library tests c_library c_library.c)
target_link_libraries(c_library PRIVATE m)
add_executable(plain_scan plain_scan.c)
target_link_libraries(plain_scan PRIVATE m)
set_target_properties(plain_scan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

dt_add_module(export_bench tests export_bench export_bench.c)
target_include_directories(export_bench PRIVATE ${PROJECT_SOURCE_DIR}/backends/host)
target_link_libraries(export_bench PRIVATE dt_execute)

dt_add_module(counting_device tests counting_device counting_device.c)
target_link_libraries(counting_device PRIVATE dt_reference)
