# mps-emulated with the host code that feeds MetalPerformanceShaders, and a stand-in for that.
dt_add_module(mps_with_products tests mps_with_products ../device.c mock_product.c)
target_compile_definitions(mps_with_products PRIVATE DTCHECK_VERSION="${PROJECT_VERSION}"
                           MPS_BACKEND_NAME="mps-with-products" MPS_EVIDENCE=DT_EMULATED
                           MPS_HAS_PRODUCTS)
target_link_libraries(mps_with_products PRIVATE mps_emulation dt_gpu dt_gpu_emulation)
