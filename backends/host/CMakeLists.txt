add_library(dt_host STATIC load.c older_calls.c)
target_include_directories(dt_host PUBLIC .)
target_link_libraries(dt_host PUBLIC dt_plugin PRIVATE dt_posix ${CMAKE_DL_LIBS})
