# With ZOU_PRECOMPILE, the standard headers that most files need are compiled once, which halves the time of a build.
# So no single file may have options of its own for the processor or the language.
if(ZOU_PRECOMPILE)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(zou_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_precompile_headers(zou_headers PRIVATE <algorithm> <array> <charconv> <cmath> <cstring> <map> <memory> <optional>
                            <span> <string> <unordered_map> <vector> <fmt/core.h>)
  # For ccache.
  target_compile_options(zou_headers PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 1 CCACHE_SLOPPINESS=pch_defines,time_macros)
endif()

# Makes the sources below the current folder the library zou_<name>, linked with the given system libraries.
# The global property ZOU_LAYERS lists these libraries for the executables.
function(zou_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(zou_${name} OBJECT ${sources})
  target_link_libraries(zou_${name} PUBLIC ${ARGN})
  if(ZOU_PRECOMPILE)
    target_precompile_headers(zou_${name} REUSE_FROM zou_headers)
  endif()
  set_property(GLOBAL APPEND PROPERTY ZOU_LAYERS zou_${name})
endfunction()
