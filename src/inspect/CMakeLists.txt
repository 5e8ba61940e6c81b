zou_layer(inspect)

# Each file of assets/ becomes a constant of assets.h: explorer.css is explorer_css.
file(GLOB assets CONFIGURE_DEPENDS assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(definitions "#include \"inspect/assets.h\"\n")
foreach(asset ${assets})
  cmake_path(GET asset FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${asset} content)
  string(APPEND definitions "constexpr std::string_view zou::inspect::assets::${name} = R\"asset(${content})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT assets.cpp CONTENT "@definitions@" @ONLY)
target_sources(zou_inspect PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
