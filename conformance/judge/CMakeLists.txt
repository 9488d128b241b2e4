# The judge needs the reference and libc alone, so the backends' tests can use it in a cross build.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dt_judge STATIC ${sources})
target_include_directories(dt_judge PUBLIC .)
target_link_libraries(dt_judge PUBLIC dt_reference)
target_compile_definitions(dt_judge PUBLIC DT_LINKS_JUDGE)
