// Zip archives, on libzip.
#pragma once

#include "ext/standard/streams/stream.h"
#include "runtime/builtin.h"

#include <zip.h>

namespace zou::zips {

/// A flag for adding files that PHP has and the library lacks.
constexpr int64_t open_file_now = 1 << 30;

struct Status {
    int code = ZIP_ER_OK, system_code = 0;

    std::string text() const;
};

/// Streams of its entries keep it open. The changes to it are written when it is closed or destroyed.
class Archive {
public:
    Archive(zip_t* handle, std::string path) : handle_(handle), path_(std::move(path)) {}
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;
    ~Archive();

    /// Null, with libzip's code in `error`, if it cannot be opened.
    static std::shared_ptr<Archive> open(std::string_view path, int flags, int& error);
    Status close();

    /// Null once closed.
    zip_t* handle() const { return handle_; }
    const std::string& path() const { return path_; }
    Status status() const;
    /// The library reads the content only when it writes the archive.
    zip_source_t* source_of(String* content);

private:
    zip_t* handle_;
    std::string path_;
    std::vector<Rc<String>> contents_;
};

/// The library opens files late, when the working directory may be another.
std::string absolute_path(std::string_view path);

/// Null if the entry cannot be read.
std::unique_ptr<Stream> open_entry(std::shared_ptr<Archive> archive, int64_t index, zip_flags_t flags);

/// The state of a `ZipArchive`.
struct ArchiveState {
    std::shared_ptr<Archive> archive;
    Status status_of_closed;
    int64_t last_added = -1;
    Callable on_progress, on_cancel;
    double progress_step = 0;

    void visit(ValueVisitor visitor) const {
        visitor(on_progress.holder);
        visitor(on_cancel.holder);
    }
    /// Throws unless an archive is open. PHP code can close it, so ask again after any may have run.
    zip_t* zip() const;
};

void require_not_empty(std::string_view text, uint32_t number);

// The methods of ZipArchive that work with files, in files.cpp.
bool add_file(ArchiveState& self, Path path, std::string_view name, int64_t start, int64_t length, int64_t flags);
bool replace_file(ArchiveState& self, Path path, int64_t index, int64_t start, int64_t length, int64_t flags);
Owned add_glob(ArchiveState& self, Path pattern, int64_t flags, Array* options);
Owned add_pattern(ArchiveState& self, String* pattern, Path folder, Array* options);
bool extract_to(ArchiveState& self, Path folder, Value names);

} // namespace zou::zips
