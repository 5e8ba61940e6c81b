// What running code from an archive needs of Phar, which defines these.
#pragma once

#include <optional>
#include <string>

namespace zou {

/// The URL of the file that a relative name stands for in the archive of the running script, if it has one.
std::optional<std::string> resolve_in_running_phar(std::string_view name);

/// What runs in place of a file that is a compressed phar, or one in tar or zip format. Its path has ".phar".
std::optional<std::string> packed_phar_stub(std::string_view path, std::string_view content);

} // namespace zou
