dt_add_module(faults_plugin tests faults plugin/clean.c plugin/faults.c)
target_link_libraries(faults_plugin PRIVATE dt_posix m)
