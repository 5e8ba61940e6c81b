zou_layer(syntax)

add_custom_command(OUTPUT patterns.cpp
                   COMMAND re2c --no-debug-info --no-generation-date --bit-vectors -o patterns.cpp
                           ${CMAKE_CURRENT_SOURCE_DIR}/patterns.re
                   DEPENDS patterns.re)
target_sources(zou_syntax PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/patterns.cpp)
