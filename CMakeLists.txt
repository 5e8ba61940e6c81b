cmake_minimum_required(VERSION 3.25)
project(zou VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ccache)

# Not position independent: constant tables need no relocation at start-up, and machine code names globals directly.
# The tuning that comes with x86-64-v2 rotates with `shld`, which is slow on most processors.
add_compile_options(-march=x86-64-v2 -mtune=generic -fno-pie -fno-strict-aliasing -fno-math-errno -ffp-contract=off
                    -ffunction-sections -fdata-sections -Wall -Wextra -Werror -Wno-invalid-offsetof
                    -Wno-missing-field-initializers)
add_link_options(-fuse-ld=lld -no-pie -Wl,--gc-sections -Wl,--build-id
                 -Wl,--thinlto-cache-dir=${PROJECT_BINARY_DIR}/lto-cache)
if(NOT ZOU_SANITIZE) # The sanitizers intercept `throw` in the shared libraries.
  add_link_options(-static-libstdc++ -static-libgcc)
endif()
include_directories(src)

include(cmake/profile.cmake)
include(cmake/sanitize.cmake)
include(cmake/layer.cmake)
foreach(folder base value syntax bytecode runtime compiler optimizer vm jit ext inspect sapi)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(tests)
add_subdirectory(packaging)
