zou_layer(base)
target_link_options(zou_base INTERFACE -Wl,-T,${CMAKE_CURRENT_SOURCE_DIR}/low_addresses.ld)
