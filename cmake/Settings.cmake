# Options, and the compiler settings that every target shares.

option(DTCHECK_TESTS "Build the tests (needs cmocka)" OFF)
option(DTCHECK_WERROR "Treat warnings as errors" OFF)
option(DTCHECK_CUDA "Build the cuda backend, if the CUDA Toolkit is found" ON)
option(DTCHECK_ONE_GPU_ARCHITECTURE "Compile the cuda backend for the last architecture alone" OFF)
option(DTCHECK_EMULATED "Build cuda-emulated and mps-emulated, where their compilers are found" ON)
set(DTCHECK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(DTCHECK_BACKENDS "" CACHE STRING "The folders of backends/ to build; empty for all")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_C_COMPILER_LAUNCHER)
  foreach(language C CXX CUDA)
    set(CMAKE_${language}_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
  endforeach()
endif()

# The build tree is laid out as an installed one, so the program finds its parts the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A library from Homebrew or conda is still found once dtcheck is installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A fused multiply-add rounds once where the specification rounds twice.
set(flags -Wall -Wextra -ffp-contract=off)
if(DTCHECK_WERROR)
  list(APPEND flags -Werror)
endif()
if(DTCHECK_SANITIZE)
  list(APPEND flags -fsanitize=${DTCHECK_SANITIZE} -fno-sanitize-recover=all
       -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${DTCHECK_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,OBJC>:${flags}>")

# Strict C11 hides POSIX. Targets that need it link this; the reference does not.
add_library(dt_posix INTERFACE)
target_compile_definitions(dt_posix INTERFACE _GNU_SOURCE _DARWIN_C_SOURCE)

find_package(PkgConfig QUIET)
if(DTCHECK_TESTS)
  enable_testing()
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()
