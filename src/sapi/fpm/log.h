// The master's log, in php-fpm's format.
#pragma once

#include "base/descriptor.h"
#include "sapi/fpm/pool_file.h"

namespace zou::sapi::fpm {

/// Opens a log to append to. Throws `StartFailure`.
Descriptor open_log(const std::string& path);

struct Log {
    void note(LogLevel level, std::string_view message) const;
    void write(std::string_view text) const;

    Descriptor file; ///< Standard error while there is none.
    LogLevel least = LogLevel::Notice;
};

} // namespace zou::sapi::fpm
