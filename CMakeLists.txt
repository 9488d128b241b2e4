cmake_minimum_required(VERSION 3.25)
project(dtcheck VERSION 0.1.0 LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Settings)
include(Targets)
include(OpenMPRuntime)
include(PythonPackage)

set(DTCHECK_PARTS reference backends conformance benchmarks reports
    CACHE STRING "The folders to build; a cross build may lack the libraries of some")
add_subdirectory(conformance/judge EXCLUDE_FROM_ALL)
foreach(part IN LISTS DTCHECK_PARTS)
  add_subdirectory(${part})
endforeach()

include(Package)
