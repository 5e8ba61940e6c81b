// Files, directories and descriptors of the operating system.
#include "ext/standard/streams/file_status.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/base_directories.h"
#include "runtime/builtin_errors.h"
#include "runtime/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace zou {

namespace {

class FileStream final : public Stream {
public:
    FileStream(int descriptor, std::string_view open_mode, bool is_temporary)
        : descriptor_(descriptor), is_temporary_(is_temporary) {
        mode = open_mode;
        struct stat about{};
        syscall(SYS_fstat, descriptor, &about); // The C library takes a slower way, through an empty path.
        is_regular_ = S_ISREG(about.st_mode);
        size_when_opened_ = is_regular_ ? about.st_size : 0;
        reads_fully_ = is_seekable = is_regular_ || lseek(descriptor, 0, SEEK_CUR) >= 0;
    }
    ~FileStream() override {
        finish_unreferenced();
        if (descriptor_ == STDOUT_FILENO) flush_output();
        if (descriptor_ > STDERR_FILENO || is_closed_by_script_) close(descriptor_);
        if (is_temporary_) unlink(uri.c_str());
    }

    void finish_raw() override { is_closed_by_script_ = resource != nullptr; }
    bool flush() override { return flush_output(), true; }
    bool can_truncate() override { return true; }
    bool truncate(size_t size) override { return ftruncate(descriptor_, static_cast<off_t>(size)) == 0; }
    bool status(struct stat& about) override { return fstat(descriptor_, &about) == 0; }
    bool lock(int operation) override { return operation == 0 || (flush_output(), flock(descriptor_, operation) == 0); }
    int descriptor() const override { return descriptor_; }
    void describe(ArrayRc& meta) override {
        Stream::describe(meta);
        meta.set("blocked"_s, !(fcntl(descriptor_, F_GETFL) & O_NONBLOCK));
    }

private:
    Size failure(const char* action, size_t size) {
        const CallingOut guard(*this);
        if (errno == EAGAIN) return 0;
        if (errno != EINTR)
            function_notice("{} of {} bytes failed with errno={} {}", action, size, errno + 0, std::strerror(errno));
        return {};
    }

    Size read_raw(char* bytes, size_t size) override {
        if (!reads_fully_) flush_output();
        forget_file_status();
        const ssize_t count = ::read(descriptor_, bytes, size);
        has_ended_ = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR && errno != EBADF);
        return count >= 0 ? count : failure("Read", chunk_size);
    }

    Size write_raw(std::string_view bytes) override {
        if (!is_regular_ || descriptor_ <= STDERR_FILENO || uri.starts_with("php:") || uri.starts_with("/dev/"))
            flush_output();
        forget_file_status();
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        return count >= 0 ? count : failure("Write", bytes.size());
    }

    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        const off_t reached = lseek(descriptor_, offset, whence);
        return reached < 0 ? std::nullopt : std::optional(reached);
    }

    size_t expected_rest() const override { return std::max<int64_t>(size_when_opened_ - position_, 0); }

    int descriptor_;
    int64_t size_when_opened_;
    bool is_temporary_, is_regular_;
    bool is_closed_by_script_ = false;
};

std::optional<int> flags_for(std::string_view mode) {
    constexpr int by_letter[] = {0, O_TRUNC | O_CREAT, O_CREAT | O_APPEND, O_CREAT | O_EXCL, O_CREAT};
    const size_t letter = mode.empty() ? mode.npos : std::string_view("rwaxc").find(mode[0]);
    if (letter == mode.npos) return {};
    const auto has = [&](char c) { return mode.find(c) != mode.npos; };
    return by_letter[letter] |
           (has('+') ? O_RDWR
            : letter ? O_WRONLY
                     : O_RDONLY) |
           (has('e') ? O_CLOEXEC : 0) | (has('n') ? O_NONBLOCK : 0);
}

/// PHP opens "a/b/../c" as "a/c" even if there is no "a/b".
std::string without_detours(std::string_view path) {
    std::vector<std::string_view> kept;
    for (size_t at = 0, end; at < path.size(); at = end + 1) {
        end = std::min(path.find('/', at), path.size());
        const std::string_view name = path.substr(at, end - at);
        if (name == ".." && !kept.empty() && kept.back() != "..") {
            kept.pop_back();
        } else if (!name.empty() && name != ".") {
            kept.push_back(name);
        }
    }
    std::string direct = path.starts_with('/') ? "" : ".";
    for (const std::string_view name : kept) (direct += '/') += name;
    return direct;
}

/// `times` is empty for now, or has those of the last change and the last access.
bool touch(const char* path, const Array* times) {
    const timespec stamps[] = {{times->get(1).as_int()}, {times->get(0).as_int()}};
    const auto stamp = [&] { return utimensat(AT_FDCWD, path, times->is_empty() ? nullptr : stamps, 0) == 0; };
    if (stamp()) return true;
    if (const int error = errno; error == ENOENT || access(path, F_OK) != 0) {
        const int descriptor = open(path, O_WRONLY | O_CREAT, 0666);
        if (descriptor < 0)
            return function_warning("Unable to create file {} because {}", path, std::strerror(errno)), false;
        close(descriptor);
        if (times->is_empty() || stamp()) return true;
    } else {
        errno = error;
    }
    return function_warning("Utime failed: {}", std::strerror(errno)), false;
}

bool has_removed(int outcome, const std::string& path) {
    return outcome == 0 ? (forget_file_names(), true) : warn_about(path, std::strerror(errno));
}

class PlainFiles final : public StreamWrapper {
public:
    constexpr PlainFiles() : StreamWrapper("plainfile") {}

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string& error) override {
        const std::optional<int> flags = flags_for(request.mode);
        if (!flags) return error = fmt::format("`{}' is not a valid mode for fopen", request.mode), nullptr;
        const auto open_path = [&](const std::string& path) {
            return may_use_path(path) ? ::open(path.c_str(), *flags, 0666) : -1;
        };
        int descriptor = open_path(request.url);
        if (descriptor < 0 && errno == ENOENT && request.url.find("/../") != std::string::npos)
            descriptor = open_path(without_detours(request.url));
        if (descriptor < 0) return error = std::strerror(errno), nullptr;
        forget_file_status();
        return stream_over_descriptor(descriptor, request.mode);
    }

    std::unique_ptr<Stream> open_directory(const OpenRequest& request, std::string& error) override;

    bool status(const std::string& path, struct stat& about, bool of_link, bool) override {
        if (path.find("://") != path.npos) return status(without_detours(path), about, of_link, true);
        return may_use_path(path) && (of_link ? lstat : stat)(path.c_str(), &about) == 0;
    }

    bool unlink(const std::string& path, Resource*) override {
        return may_use_path(path) && has_removed(::unlink(path.c_str()), path);
    }

    bool rename(const std::string& from, const std::string& to, Resource*) override {
        if (!may_use_path(from) || !may_use_path(to)) return false;
        if (::rename(from.c_str(), to.c_str()) == 0) return forget_file_names(), true;
        struct stat about{};
        if (errno != EXDEV || stat(from.c_str(), &about) != 0 || !S_ISREG(about.st_mode)) {
            return warn_about(from + ',' + to, std::strerror(errno));
        }
        const Rc<Resource> source = open_stream({from, "r"}), target = source ? open_stream({to, "w"}) : nullptr;
        return target && fchmod(stream_of(target).descriptor(), about.st_mode) == 0 &&
               copy_stream(stream_of(source), stream_of(target)) && unlink(from, nullptr);
    }

    bool make_directory(const std::string& path, int64_t mode, bool is_recursive, Resource*) override {
        if (!may_use_path(path)) return false;
        if (mkdir(path.c_str(), mode) == 0) return true;
        const size_t end = path.find_last_not_of('/');
        for (size_t slash = 0; is_recursive && end != path.npos && (slash = path.find('/', slash + 1)) < end;) {
            if (mkdir(path.substr(0, slash).c_str(), mode) != 0 && errno != EEXIST) return warn_unless(false);
        }
        return warn_unless(mkdir(path.c_str(), mode) == 0);
    }

    bool remove_directory(const std::string& path, Resource*) override {
        return may_use_path(path) && has_removed(rmdir(path.c_str()), path);
    }

    bool change_metadata(const std::string& path, Metadata what, Value value) override {
        if (!may_use_path(path)) return false;
        forget_file_status();
        if (what == Metadata::Touch) return touch(path.c_str(), value.as_array());
        if (what == Metadata::Access) return warn_unless(chmod(path.c_str(), value.as_int()) == 0);
        return change_file_owner(path.c_str(), what, value, false);
    }
};

class SystemDirectory final : public DirectoryStream {
public:
    explicit SystemDirectory(DIR* directory) : directory_(directory) {}
    ~SystemDirectory() override { closedir(directory_); }

    Rc<String> next_name() override {
        const dirent* entry = readdir(directory_);
        const bool tells_type = entry && (entry->d_type == DT_DIR || entry->d_type == DT_REG);
        is_at_directory = tells_type ? std::optional(entry->d_type == DT_DIR) : std::nullopt;
        return entry ? String::make(entry->d_name) : nullptr;
    }
    void rewind() override { rewinddir(directory_); }

private:
    DIR* directory_;
};

std::unique_ptr<Stream> PlainFiles::open_directory(const OpenRequest& request, std::string& error) {
    DIR* directory = may_use_path(request.url) ? opendir(request.url.c_str()) : nullptr;
    if (!directory) return error = std::strerror(errno), nullptr;
    return std::make_unique<SystemDirectory>(directory);
}

constinit PlainFiles plain;

} // namespace

StreamWrapper& plain_files() { return plain; }

bool change_file_owner(const char* path, Metadata what, Value owner, bool of_link) {
    if (of_link && !may_use_path(path)) return false;
    forget_file_status();
    const bool of_group = what == Metadata::Group || what == Metadata::GroupName;
    auto id = static_cast<uid_t>(owner.as_int());
    if (owner.is_string()) {
        const char* name = owner.as_string()->data();
        const group* found_group = of_group ? getgrnam(name) : nullptr;
        const passwd* found_user = of_group ? nullptr : getpwnam(name);
        if (!found_group && !found_user)
            return function_warning("Unable to find {} for {}", of_group ? "gid" : "uid", name), false;
        id = of_group ? found_group->gr_gid : found_user->pw_uid;
    }
    return warn_unless((of_link ? lchown : chown)(path, of_group ? -1 : id, of_group ? id : -1) == 0);
}

std::unique_ptr<Stream> stream_over_descriptor(int descriptor, std::string_view mode, bool is_temporary) {
    return std::make_unique<FileStream>(descriptor, mode, is_temporary);
}

} // namespace zou
