# dt_find_openmp(): find_package(OpenMP), which also looks where Homebrew keeps libomp. That is not
# linked into Homebrew's prefix, and Apple's clang has no runtime of its own.
macro(dt_find_openmp)
  find_package(OpenMP COMPONENTS C QUIET)
  if(NOT OpenMP_C_FOUND)
    find_program(BREW_PROGRAM brew HINTS /opt/homebrew/bin /usr/local/bin)
    if(BREW_PROGRAM)
      execute_process(COMMAND ${BREW_PROGRAM} --prefix libomp OUTPUT_VARIABLE OpenMP_ROOT
                      OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
      find_package(OpenMP COMPONENTS C QUIET)
    endif()
  endif()
endmacro()
