# What the optimised backends share. It holds no arithmetic, and nothing of the reference.
add_library(dt_support STATIC check.c hooks.c loop.c result_dtype.c shapes.c)
target_include_directories(dt_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(dt_support PUBLIC dt_plugin)

dt_add_test(support_check SOURCES tests/test_check.c LIBRARIES dt_support)
