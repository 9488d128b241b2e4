add_library(dt_reference_objects OBJECT)
file(GLOB sources CONFIGURE_DEPENDS src/*.c)
target_sources(dt_reference_objects PRIVATE ${sources})
target_include_directories(dt_reference_objects PUBLIC include)
target_link_libraries(dt_reference_objects PUBLIC m)
target_compile_definitions(dt_reference_objects PUBLIC DT_LINKS_LIBRARY)

# The static library is what the project links; the shared one is for other languages.
add_library(dt_reference STATIC)
add_library(dtcheck_shared SHARED)
foreach(library dt_reference dtcheck_shared)
  target_link_libraries(${library} PUBLIC $<BUILD_INTERFACE:dt_reference_objects> m)
  target_compile_definitions(${library} INTERFACE DT_LINKS_LIBRARY)
  target_compile_features(${library} INTERFACE c_std_11)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME dtcheck
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
dt_limit_exports(dtcheck_shared)
if(NOT SKBUILD) # a wheel cannot hold the links that go with a version
  set_target_properties(dtcheck_shared PROPERTIES SOVERSION 1)
endif()
set_target_properties(dt_reference PROPERTIES EXPORT_NAME static)
set_target_properties(dtcheck_shared PROPERTIES EXPORT_NAME shared)
install(TARGETS dt_reference dtcheck_shared EXPORT dtcheck DESTINATION lib
        INCLUDES DESTINATION include)
install(DIRECTORY include/dtcheck DESTINATION include)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
