// The parts of what `phpinfo` prints that can be asked for alone.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace zou {

enum InfoPart : int64_t {
    INFO_GENERAL = 1,
    INFO_CREDITS = 2,
    INFO_CONFIGURATION = 4,
    INFO_MODULES = 8,
    INFO_ENVIRONMENT = 16,
    INFO_VARIABLES = 32,
    INFO_LICENSE = 64,
    INFO_ALL = 0xFFFFFFFF,
};

/// In alphabetical order. It needs no request.
std::vector<std::string_view> extension_names();

void print_information(int64_t parts);
void print_extension_information(std::string_view extension);
void print_settings_of(std::string_view extension);

} // namespace zou
