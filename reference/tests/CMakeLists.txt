if(NOT DTCHECK_TESTS)
  return()
endif()

add_library(dt_examples STATIC example.c)
target_link_libraries(dt_examples PUBLIC dt_reference PkgConfig::cmocka)

foreach(name casts described elementwise errors exact_operations hard_values hardware layout products
             quantization rows sums text)
  dt_add_test(reference_${name} SOURCES test_${name}.c LIBRARIES dt_examples)
endforeach()
# That test changes the rounding direction, which the compiler must not assume.
target_compile_options(test_reference_hardware PRIVATE -frounding-math)
