# Puts the Python parts under lib/dtcheck/python, where the program points any interpreter.

if(EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python AND NOT SKBUILD)
  set(python ${PROJECT_SOURCE_DIR}/.venv/bin/python)
else()
  set(python python3)
endif()
set(DTCHECK_PYTHON ${python} CACHE STRING "The interpreter that dtcheck runs by default")

set(package lib/dtcheck/python/dtcheck)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${package})
foreach(part oracle/dtcheck/oracle reports/dtcheck/reports backends/python/dtcheck/backends
             conformance/python/dtcheck/api)
  cmake_path(GET part FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${PROJECT_BINARY_DIR}/${package}/${name} SYMBOLIC)
  install(DIRECTORY ${part} DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
endforeach()
foreach(name __init__.py py.typed)
  set(file ${PROJECT_SOURCE_DIR}/conformance/python/dtcheck/${name})
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/${package}/${name} SYMBOLIC)
  install(FILES ${file} DESTINATION ${package})
endforeach()

# dtcheck.backends.abi gets the dtype and operation tables from the C preprocessor. No program is
# run, so a cross build has them too.
set(headers ${PROJECT_SOURCE_DIR}/reference/include)
set(template ${PROJECT_SOURCE_DIR}/cmake/tables.json.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${template} ${headers}/dtcheck/dtype.h ${headers}/dtcheck/op.h
             ${headers}/dtcheck/block.h)
separate_arguments(compiler_arguments NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}")
execute_process(COMMAND ${CMAKE_C_COMPILER} ${compiler_arguments} -E -P -ffreestanding -I ${headers}
                        -imacros ${headers}/dtcheck/block.h -x c ${template}
                OUTPUT_VARIABLE tables COMMAND_ERROR_IS_FATAL ANY)
string(STRIP "${tables}" tables)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${package}/tables.json CONTENT "@tables@\n" @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/${package}/tables.json DESTINATION ${package})
