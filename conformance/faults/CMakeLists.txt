dt_add_module(faults_plugin tests faults plugin/clean.c plugin/faults.c)
target_link_libraries(faults_plugin PRIVATE dt_posix m)

add_executable(trivial_answers trivial_answers.c)
target_link_libraries(trivial_answers PRIVATE dt_files)
set_target_properties(trivial_answers PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
