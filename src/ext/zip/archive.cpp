#include "ext/zip/archive.h"

#include "ext/standard/streams/file_status.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/zip/wrapper.h"
#include "runtime/base_directories.h"

#include <filesystem>

namespace zou::zips {

std::string Status::text() const {
    zip_error_t error;
    zip_error_init(&error);
    zip_error_set(&error, code, system_code);
    std::string words = zip_error_strerror(&error);
    zip_error_fini(&error);
    return words;
}

std::string absolute_path(std::string_view path) {
    std::error_code ignored;
    return std::filesystem::absolute(path, ignored).lexically_normal();
}

std::shared_ptr<Archive> Archive::open(std::string_view path, int flags, int& error) {
    std::string absolute = absolute_path(path);
    zip_t* handle = zip_open(absolute.c_str(), flags, &error);
    return handle ? std::make_shared<Archive>(handle, std::move(absolute)) : nullptr;
}

Archive::~Archive() {
    const Status ending = handle_ ? close() : Status();
    try {
        if (ending.code && !request.has_failed) function_warning("Cannot destroy the zip context: {}", ending.text());
    } catch (const Unwind&) {
    }
}

Status Archive::status() const {
    const zip_error_t* error = zip_get_error(handle_);
    return {zip_error_code_zip(error), zip_error_code_system(error)};
}

Status Archive::close() {
    Status ending;
    if (zip_close(handle_) != 0) {
        ending = status();
        zip_discard(handle_);
    }
    handle_ = nullptr;
    contents_.clear();
    if (!request.has_failed) forget_file_names();
    return ending;
}

zip_source_t* Archive::source_of(String* content) {
    contents_.emplace_back(content);
    return zip_source_buffer(handle_, content->data(), content->size(), 0);
}

zip_t* ArchiveState::zip() const {
    if (!archive) throw_value_error("Invalid or uninitialized Zip object");
    return archive->handle();
}

void require_not_empty(std::string_view text, uint32_t number) {
    if (text.empty()) throw_argument_error(number, "must not be empty");
}

namespace {

class EntryStream final : public Stream {
public:
    EntryStream(std::shared_ptr<Archive> archive, zip_file_t* file, const zip_stat_t& about)
        : archive_(std::move(archive)), file_(file), size_(about.size), time_(about.mtime) {
        kind = "zip";
        mode = "rb";
        uri = about.name;
        is_seekable = about.comp_method == ZIP_CM_STORE && about.encryption_method == ZIP_EM_NONE;
    }
    ~EntryStream() override {
        finish_unreferenced();
        zip_fclose(file_);
    }

    void describe(ArrayRc& meta) override {
        meta.set("timed_out"_s, false);
        meta.set("blocked"_s, true);
        meta.set("eof"_s, is_at_end());
    }

    bool status(struct stat& about) override {
        about = {};
        about.st_mode = S_IFREG;
        about.st_nlink = 1;
        about.st_size = static_cast<off_t>(size_);
        about.st_atime = about.st_mtime = about.st_ctime = time_;
        return true;
    }

private:
    Size read_raw(char* bytes, size_t size) override {
        const int64_t count = zip_fread(file_, bytes, size);
        has_ended_ = count < static_cast<int64_t>(size);
        if (count >= 0) return count;
        const CallingOut calling(*this);
        return function_warning("Zip stream error: {}", zip_file_strerror(file_)), Size();
    }
    Size write_raw(std::string_view) override { return refuse_to_write(); }
    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        return zip_fseek(file_, offset, whence) == 0 ? std::optional(zip_ftell(file_)) : std::nullopt;
    }

    std::shared_ptr<Archive> archive_;
    zip_file_t* file_;
    uint64_t size_;
    time_t time_;
};

class ZipWrapper final : public StreamWrapper {
public:
    constexpr ZipWrapper() : StreamWrapper("zip wrapper") {}

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string&) override {
        const std::string_view url = std::string_view(request.url).substr(std::strlen("zip://"));
        const size_t split = url.find('#');
        if (split == std::string_view::npos || !request.mode.starts_with('r')) return nullptr;
        int error = 0;
        const std::string_view path = url.substr(0, split);
        const auto archive = may_use_path(path) ? Archive::open(path, ZIP_RDONLY, error) : nullptr;
        if (!archive) return nullptr;
        if (const Owned password = context_option(request.context, "zip", "password"); password.is_string())
            zip_set_default_password(archive->handle(), password.as_string()->data());
        std::unique_ptr<Stream> stream = open_entry(archive, zip_name_locate(archive->handle(), &url[split] + 1, 0), 0);
        if (stream) std::tie(stream->mode, stream->uri) = std::pair(request.mode, request.url);
        return stream;
    }
};

} // namespace

std::unique_ptr<Stream> open_entry(std::shared_ptr<Archive> archive, int64_t index, zip_flags_t flags) {
    zip_stat_t about;
    if (index < 0 || zip_stat_index(archive->handle(), index, flags, &about) != 0) return nullptr;
    zip_file_t* file = zip_fopen_index(archive->handle(), index, flags);
    return file ? std::make_unique<EntryStream>(std::move(archive), file, about) : nullptr;
}

} // namespace zou::zips

zou::StreamWrapper& zou::zip_wrapper() {
    static constinit zips::ZipWrapper wrapper;
    return wrapper;
}
