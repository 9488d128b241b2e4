# mps-emulated with the host code that feeds MetalPerformanceShaders, and a stand-in for that. In the
# second, products of the usual cases are already too large to go whole.
foreach(name mps_with_products mps_with_panels)
  dt_add_module(${name} tests ${name} ../device.c mock_product.c)
  target_compile_definitions(${name} PRIVATE DTCHECK_VERSION="${PROJECT_VERSION}"
                             MPS_BACKEND_NAME="${name}" MPS_EVIDENCE=DT_EMULATED MPS_HAS_PRODUCTS)
  target_link_libraries(${name} PRIVATE mps_emulation dt_gpu dt_gpu_emulation)
endforeach()
target_compile_definitions(mps_with_panels PRIVATE MPS_MOST_PRODUCT_BYTES=65536)

dt_add_test(mps_device SOURCES test_device.c ../device.c LIBRARIES dt_gpu)
target_include_directories(test_mps_device PRIVATE ..)
target_compile_definitions(test_mps_device PRIVATE DTCHECK_VERSION="" MPS_BACKEND_NAME="mps"
                           MPS_EVIDENCE=DT_NATIVE MPS_HAS_PRODUCTS)
