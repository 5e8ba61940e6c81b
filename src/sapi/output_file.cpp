#include "sapi/output_file.h"

#include "inspect/escaping.h"
#include "inspect/stage.h"

#include <cerrno>
#include <climits>
#include <cstring>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace zou::sapi {

OutputFile::OutputFile(std::string_view name, std::optional<std::string_view> script) : name_(name), path_(name) {
    if (char folder[PATH_MAX]; !name.starts_with('/') && getcwd(folder, sizeof folder))
        path_ = fmt::format("{}/{}", folder, name);
    struct stat own{}, other{};
    const bool exists = stat(path_.c_str(), &own) == 0;
    if (exists && S_ISDIR(own.st_mode)) fail(std::strerror(EISDIR));
    if (exists && script && stat(script->data(), &other) == 0 && own.st_dev == other.st_dev &&
        own.st_ino == other.st_ino)
        fail("It is the script");
    if (access(exists ? path_.c_str() : path_.substr(0, path_.rfind('/') + 1).c_str(), W_OK) != 0)
        fail(std::strerror(errno));
}

void OutputFile::write(std::string_view text) const {
    std::FILE* file = std::fopen(path_.c_str(), "we");
    if (!file) fail(std::strerror(errno));
    const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
    if (std::fclose(file) != 0 || !is_written) fail(std::strerror(errno));
}

void OutputFile::fail(std::string_view why) const {
    throw inspect::InspectionError{fmt::format("Could not write {}: {}", inspect::printable(name_), why)};
}

} // namespace zou::sapi
