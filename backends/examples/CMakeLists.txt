# Built here so that warnings and the linter reach them. The tests build them as a user does.
dt_add_module(example_plugin examples plugin plugin.c)
dt_add_module(example_own_format examples own_format own_format.c)
target_link_libraries(example_own_format PRIVATE m)

# Apple's framework has other header names, and is deprecated.
find_package(OpenCL QUIET)
if(OpenCL_FOUND AND NOT APPLE)
  dt_add_module(example_opencl examples opencl opencl.c)
  target_link_libraries(example_opencl PRIVATE OpenCL::OpenCL)
endif()

install(FILES plugin.c own_format.c plugin.rs opencl.c backend.py DESTINATION share/dtcheck/examples)

# Also in the build tree, where `dtcheck --prefix` then leads to them.
foreach(file f32_to_f8.v f32_to_f8_bench.v test_casts.py torch_functions.py triton_softmax.py)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/dtcheck/examples/${file} COPYONLY)
  install(FILES ${file} DESTINATION share/dtcheck/examples)
endforeach()
