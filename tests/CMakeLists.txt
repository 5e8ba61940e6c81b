find_package(GTest REQUIRED)
get_property(layers GLOBAL PROPERTY ZOU_LAYERS)
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(unit_tests PRIVATE ${layers} GTest::gtest_main)
# Optimising the whole program a second time would only make the tests wait.
target_link_options(unit_tests PRIVATE -Wl,--lto-O0)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# It is of use only under the `sanitize` preset, but the lint needs to know its files.
file(GLOB sources CONFIGURE_DEPENDS fuzz/parsers/*.cpp)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzzer PRIVATE ${layers})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
