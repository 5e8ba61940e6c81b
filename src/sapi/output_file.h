// A file that an option names for its result.
#pragma once

#include <optional>
#include <string>

namespace zou::sapi {

/// It is checked before the script runs, but left as it is until `write`. Both throw `InspectionError`.
class OutputFile {
public:
    /// It must not be the script.
    OutputFile(std::string_view name, std::optional<std::string_view> script);

    void write(std::string_view text) const;

private:
    [[noreturn]] void fail(std::string_view why) const;

    std::string name_;
    std::string path_; ///< Absolute, since the script may change directory.
};

} // namespace zou::sapi
