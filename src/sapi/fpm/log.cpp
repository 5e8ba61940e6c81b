#include "sapi/fpm/log.h"

#include "sapi/web/sockets.h"

#include <cstring>
#include <fcntl.h>
#include <fmt/chrono.h>

namespace zou::sapi::fpm {

Descriptor open_log(const std::string& path) {
    Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (!file) throw StartFailure(fmt::format("failed to open log '{}': {}", path, std::strerror(errno)));
    return file;
}

void Log::note(LogLevel level, std::string_view message) const {
    constexpr std::string_view names[] = {"DEBUG", "NOTICE", "WARNING", "ERROR", "ALERT"};
    if (level >= least)
        write(fmt::format("[{:%d-%b-%Y %H:%M:%S}] {}: {}\n", fmt::localtime(std::time(nullptr)),
                          names[static_cast<size_t>(level)], message));
}

void Log::write(std::string_view text) const {
    [[maybe_unused]] const ssize_t written = ::write(file ? file.number() : STDERR_FILENO, text.data(), text.size());
}

} // namespace zou::sapi::fpm
