dt_add_module(unruly tests unruly unruly.c)
target_link_libraries(unruly PRIVATE dt_posix)

dt_add_test(selectors SOURCES test_selectors.c LIBRARIES dt_shared)
dt_add_test(elements SOURCES test_elements.c LIBRARIES dt_checks)
