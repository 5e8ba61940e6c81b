#include "ext/random/random.h"
#include "ext/session/storage.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/base_directories.h"
#include "runtime/settings.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace zou::session {

namespace {

constexpr std::string_view id_characters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ,-";
constexpr std::string_view file_prefix = "sess_";

class Files final : public Storage {
public:
    ~Files() override { close(); }

    /// The path is "DIRECTORY", "DEPTH;DIRECTORY" or "DEPTH;MODE;DIRECTORY".
    bool open(String* path, String*) override {
        close();
        std::string_view rest = path->size() ? path->view() : temporary_directory();
        if (!path->size() && !may_use_path(rest)) return false;
        const auto take_number = [&rest](int base, int64_t absent) {
            const size_t end = rest.find(';');
            return end == rest.npos ? absent
                                    : std::strtol(std::exchange(rest, rest.substr(end + 1)).data(), nullptr, base);
        };
        depth_ = take_number(10, 0);
        const int64_t mode = take_number(8, 0600);
        if (mode < 0 || mode > 07777) return warning("The second parameter in session.save_path is invalid"), false;
        mode_ = static_cast<mode_t>(mode);
        directory_ = rest;
        return true;
    }

    bool close() override {
        if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
        return true;
    }

    Rc<String> read(String* id) override {
        struct stat status{};
        if (!lock(id) || fstat(descriptor_, &status) != 0) return nullptr;
        StringBuilder data;
        const ssize_t count = status.st_size ? pread(descriptor_, data.extend(status.st_size), status.st_size, 0) : 0;
        if (count == status.st_size) return data.finish();
        count < 0 ? warn_of_failure("Read") : function_warning("Read returned less bytes than requested");
        return nullptr;
    }

    bool write(String* id, String* data) override {
        if (!lock(id)) return false;
        const ssize_t count = pwrite(descriptor_, data->data(), data->size(), 0);
        if (count == std::ssize(data->view())) return ftruncate(descriptor_, count) == 0;
        count < 0 ? warn_of_failure("Write") : function_warning("Write wrote less bytes than requested");
        return false;
    }

    bool touch(String* id, String* data) override {
        return utimensat(AT_FDCWD, path_of(id).c_str(), nullptr, 0) == 0 || write(id, data);
    }

    bool destroy(String* id) override {
        const std::string path = path_of(id);
        if (path.empty() || descriptor_ < 0) return !path.empty();
        close();
        return unlink(path.c_str()) == 0 || errno == ENOENT;
    }

    /// Files in subdirectories are left to the administrator.
    std::optional<int64_t> collect(int64_t lifetime) override {
        if (depth_ != 0) return {};
        const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(directory_.c_str()), closedir);
        if (!directory) {
            const int error = errno;
            return function_notice("ps_files_cleanup_dir: opendir({}) failed: {} ({})", directory_,
                                   std::strerror(error), error),
                   std::nullopt;
        }
        int64_t count = 0;
        const int descriptor = dirfd(directory.get());
        while (const dirent* entry = readdir(directory.get())) {
            struct stat status{};
            if (!std::string_view(entry->d_name).starts_with(file_prefix) ||
                fstatat(descriptor, entry->d_name, &status, 0) != 0)
                continue;
            if (time(nullptr) - status.st_mtime > lifetime) count += unlinkat(descriptor, entry->d_name, 0) == 0;
        }
        return count;
    }

    Rc<String> create_id() override { return random_id(); }
    bool has(String* id) override { return access(path_of(id).c_str(), F_OK) == 0; }

private:
    static void warn_of_failure(const char* action) {
        const int error = errno;
        function_warning("{} failed: {} ({})", action, std::strerror(error), error);
    }

    /// Empty if the id can have no file.
    std::string path_of(const String* id) const {
        if (!is_valid_id(id->view()) || id->size() <= static_cast<size_t>(depth_)) return {};
        std::string path = directory_ + '/';
        for (const char c : id->view().substr(0, depth_)) path += {c, '/'};
        return path.append(file_prefix).append(id->view());
    }

    bool lock(String* id) {
        if (descriptor_ >= 0 && id_ == id->view()) return true;
        close();
        const std::string path = path_of(id);
        if (path.empty()) {
            function_warning("{}", is_valid_id(id->view())
                                       ? "Failed to create session data file path. Too short session ID, invalid "
                                         "save_path or path length exceeds 4096 characters"
                                       : "Session ID is too long or contains illegal characters. Only the A-Z, a-z, "
                                         "0-9, \"-\", and \",\" characters are allowed");
            return false;
        }
        id_ = id->view();
        descriptor_ = ::open(path.c_str(), O_CREAT | O_RDWR | O_NOFOLLOW | O_CLOEXEC, mode_);
        if (const int error = errno; descriptor_ < 0)
            return function_warning("open({}, O_RDWR) failed: {} ({})", path, std::strerror(error), error), false;
        // Another user of a shared directory must not be able to plant a session.
        struct stat status{};
        if (fstat(descriptor_, &status) != 0 ||
            (status.st_uid != 0 && status.st_uid != getuid() && status.st_uid != geteuid() && getuid() != 0)) {
            close();
            return function_warning("Session data file is not created by your uid"), false;
        }
        while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
        }
        return true;
    }

    std::string directory_, id_;
    int64_t depth_ = 0;
    mode_t mode_ = 0600;
    int descriptor_ = -1;
};

} // namespace

std::unique_ptr<Storage> make_file_storage() { return std::make_unique<Files>(); }

Rc<String> random_id() {
    const int mask = (1 << setting_number("session.sid_bits_per_character")) - 1;
    std::string id(setting_number("session.sid_length"), '\0');
    fill_securely(id.data(), id.size());
    for (char& c : id) c = id_characters[c & mask];
    return String::make(id);
}

bool is_valid_id(std::string_view id) {
    return !id.empty() && id.size() <= 256 && id.find_first_not_of(id_characters) == id.npos;
}

} // namespace zou::session
