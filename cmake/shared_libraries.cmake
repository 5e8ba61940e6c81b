# Lets `target` call the C functions of the named shared libraries without linking them, as src/ext/shared_library.h
# describes. Every exported function gets a stub in a section of its own, so the linker keeps only those in use.
# Of C++ functions, only ICU's get one.
function(zou_load_on_first_use target)
  foreach(name ${ARGN})
    find_library(ZOU_SHARED_${name} lib${name}.so REQUIRED)
    set(library ${ZOU_SHARED_${name}})
    execute_process(COMMAND ${CMAKE_READELF} --dynamic ${library} OUTPUT_VARIABLE header COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE ".*soname: \\[([^]]+)\\].*" "\\1" soname "${header}")
    execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${library} OUTPUT_VARIABLE symbols
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL " T ([A-Za-z]|_ZNK?[0-9]+icu_)[A-Za-z0-9_]*" functions "${symbols}")
    list(REMOVE_DUPLICATES functions)
    list(TRANSFORM functions REPLACE " T " "stub ")
    list(JOIN functions "\n" stubs)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}_stubs.cpp)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/stubs.cpp.in ${source} @ONLY)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -fno-lto)
    target_sources(${target} PRIVATE ${source})
  endforeach()
endfunction()
