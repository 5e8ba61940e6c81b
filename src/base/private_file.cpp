#include "base/private_file.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>

namespace zou {

namespace {

/// Programs count on getting the lowest descriptors, such as those of the standard streams that they have closed.
constexpr int lowest_descriptor = 60;

void make_folder(const std::string& path, int missing_parents) {
    const size_t slash = path.rfind('/', path.find_last_not_of('/'));
    const std::string parent = slash == path.npos ? "." : path.substr(0, slash + 1);
    if (missing_parents > 0 && access(parent.c_str(), F_OK) != 0) make_folder(parent, missing_parents - 1);
    // Under sudo, a folder of root's would take the place of the user's own.
    struct stat status{};
    if (stat(parent.c_str(), &status) == 0 && (geteuid() != 0 || status.st_uid == 0)) mkdir(path.c_str(), S_IRWXU);
}

bool is_own(const Descriptor& descriptor, mode_t type, mode_t forbidden) {
    struct stat status{};
    return descriptor && fstat(descriptor.number(), &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & (S_IFMT | forbidden)) == type;
}

} // namespace

Descriptor open_private_file(const std::string& folder, const char* name) {
    const auto open_folder = [&] { return Descriptor(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)); };
    Descriptor parent = open_folder();
    if (!parent && errno == ENOENT) {
        make_folder(folder, 1);
        parent = open_folder();
    }
    if (!is_own(parent, S_IFDIR, S_IWGRP | S_IWOTH)) return Descriptor();

    constexpr int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOATIME;
    Descriptor file(openat(parent.number(), name, flags | O_RDWR | O_CREAT, S_IRUSR | S_IWUSR));
    if (!file) file = Descriptor(openat(parent.number(), name, flags | O_RDONLY));
    if (!is_own(file, S_IFREG, S_IWGRP | S_IWOTH)) return Descriptor();
    return Descriptor(fcntl(file.number(), F_DUPFD_CLOEXEC, lowest_descriptor));
}

} // namespace zou
