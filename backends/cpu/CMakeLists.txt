# Nothing reads errno or the exception flags, and saying so lets selects and roots be vectorised.
# Buffers hold one type after another.
add_library(cpu_settings INTERFACE)
target_include_directories(cpu_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(cpu_settings INTERFACE -fno-math-errno -fno-trapping-math
                       -fno-strict-aliasing)
# Conditions are joined with & and | on purpose: a branch would stop a loop being vectorised.
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  target_compile_options(cpu_settings INTERFACE -Wno-pass-failed -Wno-bitwise-instead-of-logical
                         -Wno-bitwise-conditional-parentheses)
endif()
target_link_libraries(cpu_settings INTERFACE dt_support m)

set(products blocks.c by_vector.c few_rows.c general.c packed.c panels.c parts.c plan.c)
list(TRANSFORM products PREPEND products/)
set(functions libraries.c narrow.c plain.c)
list(TRANSFORM functions PREPEND functions/)
set(rows blocks.c groups.c plan.c reduce.c scan.c search.c statistics.c sweep.c)
list(TRANSFORM rows PREPEND rows/)
add_library(dt_cpu STATIC casts.c cursor.c execute.c formats.c isa.c lookups.c pack.c pointwise.c
            program.c scaled.c stage.c threads.c ${functions} ${products} ${rows})
target_sources(dt_cpu PRIVATE moves/choose.c short_calls.c tiling.c unstaged.c walk.c walker.c)
target_sources(dt_cpu PRIVATE affine.c blocks/convert.c by_scalar.c steps.c)
target_sources(dt_cpu PRIVATE block_products/plan.c)
target_sources(dt_cpu PRIVATE described/codes.c described/widened.c)
target_link_libraries(dt_cpu PUBLIC cpu_settings PRIVATE dt_posix ${CMAKE_DL_LIBS})

# cpu_add_kernels(NAME ISA FLAGS ... SOURCES ...): compiles the sources for an instruction set.
function(cpu_add_kernels name isa)
  cmake_parse_arguments(PARSE_ARGV 2 kernels "" "" "FLAGS;SOURCES")
  add_library(cpu_${name} OBJECT ${kernels_SOURCES})
  target_compile_definitions(cpu_${name} PRIVATE CPU_ISA=${isa})
  target_compile_options(cpu_${name} PRIVATE ${kernels_FLAGS})
  if(DTCHECK_SANITIZE) # the tests spend their time in the reference, not here
    target_compile_options(cpu_${name} PRIVATE -O0)
  endif()
  target_include_directories(cpu_${name} PRIVATE ${isa})
  target_link_libraries(cpu_${name} PRIVATE cpu_settings)
  target_sources(dt_cpu PRIVATE $<TARGET_OBJECTS:cpu_${name}>)
endfunction()

set(portable complex.c float_casts.c float_codes.c float_math.c integer_casts.c
    integer_math.c moves.c scaling.c stochastic.c table.c)
list(TRANSFORM portable PREPEND portable/)
list(APPEND portable vector/integer_division.c vector/integer_powers.c vector/predicates.c
     vector/cheap_arithmetic.c vector/matrix_arithmetic.c)
set(passes row_extremes.c row_scans.c row_sums.c rows_f32.c rows_f64.c)
list(TRANSFORM passes PREPEND vector/)
set(blocks decoders.c nvfp4.c pinned_encoders.c search.c searching_encoders.c table.c)
list(TRANSFORM blocks PREPEND blocks/)
list(APPEND blocks block_products/by_floats.c)
list(APPEND portable vector/wide.c)
set(moves moves/rows.c moves/shuffles.c moves/transpose.c)
cpu_add_kernels(baseline baseline SOURCES ${portable} ${passes} ${blocks} ${moves})
set(vector vector/by_floats.c vector/few_rows.c vector/f32_tiles.c vector/fused.c ${passes})
list(APPEND vector vector/own_f32.c vector/own_f64.c ${blocks})
list(APPEND vector ${moves})
set(narrow arithmetic.c casts.c codes_16.c codes_8.c f8_arithmetic.c byte_casts.c)
list(TRANSFORM narrow PREPEND vector/)
list(APPEND vector ${narrow})
list(APPEND vector vector/affine.c)
set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND isas avx2 avx512)
  set(avx2 -mavx2 -mfma -mf16c)
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
  foreach(isa avx2 avx512)
    cpu_add_kernels(portable_${isa} ${isa} FLAGS ${${isa}} SOURCES ${portable})
    # The linter has seen these files as the baseline.
    set_target_properties(cpu_portable_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
  list(APPEND vector vector/i16_tiles.c)
  cpu_add_kernels(avx2 avx2 FLAGS ${avx2} SOURCES ${vector} vector/dot.c avx2/wide_integers.c
                  block_products/by_bytes.c)
  cpu_add_kernels(avx512 avx512 FLAGS ${avx512} SOURCES ${vector} avx512/trunc_divide.c)
  cpu_add_kernels(vnni avx512 FLAGS ${avx512} -mavx512vnni SOURCES vector/dot.c
                  block_products/by_bytes.c)
  cpu_add_kernels(bf16 avx512 FLAGS ${avx512} -mavx512bf16 SOURCES avx512/bf16_tiles.c)
  cpu_add_kernels(bf16_vbmi avx512 FLAGS ${avx512} -mavx512bf16 -mavx512vbmi
                  SOURCES avx512/by_pairs.c)
  cpu_add_kernels(vbmi avx512 FLAGS ${avx512} -mavx512vbmi SOURCES avx512/by_table.c
                  avx512/look_up.c)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND isas neon)
  cpu_add_kernels(neon neon SOURCES ${vector} vector/wide.c)
  cpu_add_kernels(dotprod neon FLAGS -march=armv8.2-a+dotprod SOURCES vector/dot.c)
endif()

dt_find_openmp()
if(OpenMP_C_FOUND)
  target_link_libraries(dt_cpu PRIVATE OpenMP::OpenMP_C)
elseif(NOT CMAKE_DISABLE_FIND_PACKAGE_OpenMP)
  message(WARNING "OpenMP was not found, so cpu will have one thread. Install libomp, or set "
                  "OpenMP_ROOT to its folder.")
endif()

if(APPLE)
  target_sources(dt_cpu PRIVATE products/by_library.c)
  target_compile_definitions(dt_cpu PRIVATE CPU_HAS_ACCELERATE ACCELERATE_NEW_LAPACK)
  target_link_libraries(dt_cpu PRIVATE "-framework Accelerate")
endif()

dt_add_backend(cpu backend.c)
target_link_libraries(backend_cpu PRIVATE dt_cpu)

add_subdirectory(tests)
