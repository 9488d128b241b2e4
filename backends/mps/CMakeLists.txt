include(JoinSource.cmake)
join_source(${CMAKE_CURRENT_SOURCE_DIR}/kernels.metal source)
file(CONFIGURE OUTPUT library.metal CONTENT "@source@" @ONLY)
string(HEX "${source}" bytes)
string(REGEX REPLACE ".." "0x\\0,\n" bytes "${bytes}")
file(CONFIGURE OUTPUT library.bytes CONTENT "@bytes@0\n" @ONLY)

dt_add_profiles(mps.profile.yaml)

# Safe math came with the macOS 15 SDK, which is Xcode 16 and Apple's clang 16.
if(APPLE AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
  enable_language(OBJC)
  dt_add_backend(mps device.c driver.m)
  set_target_properties(backend_mps PROPERTIES OBJC_STANDARD 11)
  target_include_directories(backend_mps PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(backend_mps PRIVATE $<$<COMPILE_LANGUAGE:OBJC>:-fobjc-arc>)
  target_compile_definitions(backend_mps PRIVATE MPS_BACKEND_NAME="mps" MPS_EVIDENCE=DT_NATIVE
                             MPS_HAS_PRODUCTS)
  # Without CoreGraphics, a command-line program gets no default device.
  target_link_libraries(backend_mps PRIVATE dt_gpu "-framework CoreGraphics" "-framework Foundation"
                        "-framework Metal" "-framework MetalPerformanceShaders")
endif()

if(NOT DTCHECK_EMULATED)
  return()
endif()
include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  message(STATUS "No C++ compiler: leaving out mps-emulated")
  return()
endif()
enable_language(CXX)

add_library(mps_emulation OBJECT emulation/driver.c emulation/library.cc)
set_target_properties(mps_emulation PROPERTIES CXX_STANDARD 14) # as Metal is
target_include_directories(mps_emulation PRIVATE emulation ${CMAKE_CURRENT_BINARY_DIR} PUBLIC .)
target_compile_options(mps_emulation PRIVATE -Wno-attributes -Wno-pass-failed)
target_link_libraries(mps_emulation PRIVATE dt_gpu dt_gpu_emulated_kernels)

dt_add_backend(mps-emulated device.c)
target_compile_definitions(backend_mps-emulated PRIVATE MPS_BACKEND_NAME="mps-emulated"
                           MPS_EVIDENCE=DT_EMULATED)
target_link_libraries(backend_mps-emulated PRIVATE mps_emulation dt_gpu)

if(DTCHECK_TESTS)
  add_subdirectory(tests)
endif()
