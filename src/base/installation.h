// Where zou is installed. It follows from the path of the executable, so an installation can be moved.
#pragma once

#include <string>
#include <string_view>

namespace zou {

/// Leads to the running executable, even after an upgrade has replaced the file.
constexpr const char* running_executable = "/proc/self/exe";

/// Absolute, with no symbolic links. After an upgrade it names the new file. Empty if /proc is not mounted.
const std::string& executable_path();
/// The folder that holds the executable.
std::string_view executable_folder();
/// The parent of that folder.
std::string_view installation_prefix();
/// `path`, such as "/share/man", in the installation. For one in /usr, "/etc" and "/var" are those of the root.
std::string installed_path(std::string_view path);

} // namespace zou
