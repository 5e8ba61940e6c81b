// LOAD DATA LOCAL. A server can ask for any file in answer to any query, so each one is checked here.
#include "ext/mysql/connection.h"
#include "runtime/base_directories.h"
#include "runtime/real_paths.h"

#include <fmt/core.h>
#include <mariadb/errmsg.h>

#include <fcntl.h>
#include <unistd.h>

namespace zou::mysql {

namespace {

constexpr unsigned rejected = 2068, file_not_found = 7890;

struct Transfer {
    int descriptor = -1;
    Error error;
};

std::string real_path_or_empty(std::string_view path) {
    const RealPath* real = find_real_path(path);
    return real ? real->path : "";
}

Transfer open_if_allowed(std::string path, const Options& options) {
    const auto refuse = [](unsigned code, std::string why) { return Transfer{-1, Error::of_client(code, why)}; };
    if (!options.sends_any_file) {
        if (options.folder_of_sent_files.empty()) {
            return refuse(rejected, "LOAD DATA LOCAL INFILE is forbidden, check related settings like "
                                    "mysqli.allow_local_infile|mysqli.local_infile_directory or "
                                    "PDO::MYSQL_ATTR_LOCAL_INFILE|PDO::MYSQL_ATTR_LOCAL_INFILE_DIRECTORY");
        }
        const std::string folder = real_path_or_empty(options.folder_of_sent_files);
        if (folder.empty()) return refuse(rejected, "LOAD DATA LOCAL INFILE DIRECTORY is unavailable");
        path = real_path_or_empty(path);
        if (!path.starts_with(folder == "/" ? folder : folder + '/'))
            return refuse(rejected, "LOAD DATA LOCAL INFILE DIRECTORY restriction in effect. Unable to open file");
    }
    if (!may_use_path(path, true))
        return refuse(CR_UNKNOWN_ERROR, "open_basedir restriction in effect. Unable to open file");
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? refuse(file_not_found, fmt::format("Can't find file '{:.64}'.", path))
                          : Transfer{descriptor};
}

int start(void** state, const char* path, void* options) {
    auto* transfer = new Transfer(open_if_allowed(path, *static_cast<const Options*>(options)));
    *state = transfer;
    return transfer->descriptor < 0;
}

int read_part(void* state, char* bytes, unsigned size) {
    auto* transfer = static_cast<Transfer*>(state);
    const ssize_t count = ::read(transfer->descriptor, bytes, size);
    if (count < 0) transfer->error = Error::of_client(CR_UNKNOWN_ERROR, "Error reading file");
    return static_cast<int>(count);
}

void finish(void* state) {
    const std::unique_ptr<Transfer> transfer(static_cast<Transfer*>(state));
    if (transfer && transfer->descriptor >= 0) ::close(transfer->descriptor);
}

int describe_error(void* state, char* message, unsigned size) {
    const Error& error = static_cast<Transfer*>(state)->error;
    *fmt::format_to_n(message, size - 1, "{}", error.message).out = '\0';
    return static_cast<int>(error.code);
}

} // namespace

void guard_local_files(MYSQL* handle, const Options& options) {
    const unsigned is_on = 1;
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &is_on);
    mysql_set_local_infile_handler(handle, start, read_part, finish, describe_error, const_cast<Options*>(&options));
}

} // namespace zou::mysql
