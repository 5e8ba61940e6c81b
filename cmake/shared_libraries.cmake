# `kinds` are letters of nm.
function(zou_exported_functions result library kinds)
  execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${library} OUTPUT_VARIABLE symbols
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " [${kinds}] ([A-Za-z]|_ZNK?[0-9]+icu_)[A-Za-z0-9_]*" functions "${symbols}")
  list(TRANSFORM functions REPLACE " . " "")
  list(REMOVE_DUPLICATES functions)
  set(${result} ${functions} PARENT_SCOPE)
endfunction()

# Lets `target` call the C functions of the named shared libraries without linking them, as src/ext/shared_library.h
# describes. Every exported function gets a stub in a section of its own, so the linker keeps only those in use.
# Of C++ functions, only ICU's get one.
function(zou_load_on_first_use target)
  find_library(ZOU_SHARED_c libc.so.6 REQUIRED)
  zou_exported_functions(functions_of_libc ${ZOU_SHARED_c} TW)
  foreach(name ${ARGN})
    find_library(ZOU_SHARED_${name} lib${name}.so REQUIRED)
    set(library ${ZOU_SHARED_${name}})
    set_property(GLOBAL APPEND PROPERTY ZOU_LOADED_ON_FIRST_USE ${library}) # A package depends on these.
    execute_process(COMMAND ${CMAKE_READELF} --dynamic ${library} OUTPUT_VARIABLE header COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE ".*soname: \\[([^]]+)\\].*" "\\1" soname "${header}")
    zou_exported_functions(functions ${library} T)
    # Oniguruma has a `regcomp` of its own, which must not replace the one that libedit calls.
    list(REMOVE_ITEM functions ${functions_of_libc})
    list(TRANSFORM functions PREPEND "stub ")
    list(JOIN functions "\n" stubs)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}_stubs.cpp)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/stubs.cpp.in ${source} @ONLY)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -fno-lto)
    target_sources(${target} PRIVATE ${source})
  endforeach()
endfunction()
