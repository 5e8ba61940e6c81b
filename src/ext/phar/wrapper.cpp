// The wrapper of phar:// URLs.
#include "ext/phar/wrapper.h"

#include "ext/phar/open_archives.h"
#include "ext/phar/running.h"
#include "ext/standard/serialization.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/builtin_errors.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

#include <cerrno>
#include <cstdio>

namespace zou::phar {

namespace {

constexpr const char* no_writing = "phar error: write operations disabled by the php.ini setting phar.readonly";

struct stat status_of(const Archive& archive, std::string_view name, const Entry* entry) {
    const mode_t permissions = (entry ? entry->permissions : 0777) & (archive.is_read_only() ? 0555 : 0777);
    struct stat about{.st_dev = 0xc,
                      .st_ino = std::hash<std::string>()(archive.url_of(name)) >> 1,
                      .st_nlink = 1,
                      .st_mode = (entry && !entry->is_directory ? S_IFREG : S_IFDIR) | permissions,
                      .st_rdev = ~dev_t{0},
                      .st_size = entry ? entry->size : 0,
                      .st_blksize = -1,
                      .st_blocks = -1};
    about.st_atime = about.st_mtime = about.st_ctime = entry ? entry->time : archive.time;
    return about;
}

/// False after a warning.
bool or_warn(FunctionRef<void()> action) {
    try {
        return action(), true;
    } catch (const Failure& failure) {
        return function_warning("{}", failure.message), false;
    }
}

/// What is written goes into the archive when the stream is flushed or closed.
class FileStream final : public Stream {
public:
    FileStream(Location location, std::string_view open_mode, Bytes content)
        : location_(std::move(location)), original_(std::move(content)) {
        kind = "phar stream";
        mode = open_mode;
        uri = location_.archive->url_of(location_.name);
        is_cheap_to_read_ = true;
    }
    ~FileStream() override { finish_unreferenced(); }

    void allow_writing(bool is_changed) { edited_.emplace(original_.view), is_changed_ = is_changed; }

    bool status(struct stat& about) override {
        about = status_of(*location_.archive, location_.name, location_.archive->find(location_.name));
        about.st_size = static_cast<off_t>(content().size());
        return true;
    }

    bool flush() override {
        return !std::exchange(is_changed_, false) || or_warn([this] {
            Archive& archive = *location_.archive;
            archive.put(location_.name, std::string(content())).metadata = metadata;
            if (archive.format != Format::Tar) archive.recompress(location_.name, compression);
            archive.save();
        });
    }

    std::string metadata;
    Compression compression = Compression::None;

private:
    std::string_view content() const { return edited_ ? *edited_ : original_.view; }
    size_t expected_rest() const override { return content().size(); }
    void finish_raw() override { flush(); }

    Size read_raw(char* bytes, size_t size) override {
        const size_t count = content().copy(bytes, size, at_);
        has_ended_ = (at_ += count) == content().size();
        return count;
    }

    Size write_raw(std::string_view bytes) override {
        if (!edited_) return refuse_to_write();
        if (at_ + bytes.size() > largest_size) return {};
        edited_->replace(at_, bytes.size(), bytes);
        at_ += bytes.size();
        is_changed_ = true;
        return bytes.size();
    }

    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        const size_t target = (whence == SEEK_END ? content().size() : 0) + offset;
        return target <= content().size() ? std::optional<int64_t>(at_ = target) : std::nullopt;
    }

    Location location_;
    Bytes original_;
    std::optional<std::string> edited_;
    size_t at_ = 0;
    bool is_changed_ = false;
};

class FolderStream final : public DirectoryStream {
public:
    explicit FolderStream(std::vector<std::string> names) : names_(std::move(names)) {}

    Rc<String> next_name() override { return next_ < names_.size() ? String::make(names_[next_++]) : nullptr; }
    void rewind() override { next_ = 0; }

private:
    std::vector<std::string> names_;
    size_t next_ = 0;
};

Location location_of(std::string_view url, bool may_create = false) {
    const std::string_view path = url.substr(scheme.size());
    if (Location location = locate(path, may_create); location.archive) return location;
    if (path.find('/') != path.npos) fail("phar error: invalid url or non-existent phar \"{}\"", url);
    fail("phar error: no directory in \"{0}\", must have at least {0}/ for root directory (always use full path to a "
         "new phar)",
         url);
}

Location writable_location(std::string_view url, std::string_view refusal = no_writing) {
    const bool may_create = !setting_flag("phar.readonly");
    const ArchivePointer archive = locate(url.substr(scheme.size())).archive;
    if (archive ? archive->is_read_only() : !may_create) throw Failure{std::string(refusal)};
    return location_of(url, may_create);
}

std::unique_ptr<Stream> open_for_writing(const OpenRequest& request) {
    const Location location = writable_location(request.url);
    const auto& [archive, name] = location;
    if (name.empty() || is_magic(name) || archive->is_folder(name))
        fail(R"(phar error: file "{}" in phar "{}" cannot be opened for writing)", name, archive->path);
    if (const char* flaw = flaw_of_name(name)) fail("phar error: invalid path \"{}\" contains {}", name, flaw);
    const bool keeps = request.mode[0] != 'w' && archive->find(name);
    auto stream = std::make_unique<FileStream>(location, request.mode, keeps ? archive->content(name) : Bytes());
    if (keeps) stream->metadata = archive->find(name)->metadata;
    if (const Owned metadata = context_option(request.context, "phar", "metadata"); !metadata.is_null())
        stream->metadata = serialize_value(metadata)->view();
    const int64_t compression = to_int(context_option(request.context, "phar", "compress"));
    if (compression == 0x1000 || compression == 0x2000) stream->compression = static_cast<Compression>(compression);
    stream->allow_writing(!keeps);
    return stream;
}

std::unique_ptr<Stream> open_file(const OpenRequest& request, std::string& error) {
    if (request.mode.starts_with('a')) fail("phar error: open mode append not supported");
    if (!request.mode.empty() && (request.mode[0] != 'r' || request.mode.find('+') != std::string::npos))
        return open_for_writing(request);
    Location location = location_of(request.url);
    const auto& [archive, name] = location;
    if (const std::optional<std::string> outside = archive->mounted_path(name)) {
        OpenRequest inner = request.inner(*outside);
        std::unique_ptr<Stream> stream = wrapper_for(inner.url).open(inner, error);
        if (stream) stream->uri = archive->url_of(name);
        return stream;
    }
    // Including an archive runs its stub.
    if (name.empty() && request.is_for_inclusion) {
        auto stream = std::make_unique<FileStream>(location, request.mode, Bytes::of(archive->stub));
        stream->uri = archive->path;
        return stream;
    }
    if (const Entry* entry = archive->find(name); entry && entry->is_directory)
        fail("phar error: path \"{}\" is a directory", name);
    Bytes content = archive->content(name);
    if (request.is_for_inclusion) note_inclusion(name);
    return std::make_unique<FileStream>(std::move(location), request.mode, std::move(content));
}

void rename_entries(Archive& archive, const std::string& from, const std::string& to) {
    decltype(archive.entries) moved;
    for (auto at = archive.entries.lower_bound(from); at != archive.entries.end() && at->first.starts_with(from);) {
        const std::string rest = at->first.substr(from.size());
        if (!rest.empty() && rest[0] != '/') {
            ++at;
            continue;
        }
        moved[to + rest] = std::move(at->second);
        at = archive.entries.erase(at);
    }
    for (auto& [name, entry] : moved) archive.entries[name] = std::move(entry);
}

class Wrapper final : public StreamWrapper {
public:
    constexpr Wrapper() : StreamWrapper("phar") {}

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string& error) override {
        try {
            return open_file(request, error);
        } catch (Failure& failure) {
            return error = std::move(failure.message), nullptr;
        }
    }

    std::unique_ptr<Stream> open_directory(const OpenRequest& request, std::string& error) override {
        try {
            const auto [archive, name] = location_of(request.url);
            if (const std::optional<std::string> outside = archive->mounted_path(name)) {
                OpenRequest inner = request;
                return wrapper_for(inner.url = *outside).open_directory(inner, error);
            }
            if (archive->is_folder(name)) return std::make_unique<FolderStream>(archive->children(name));
            error = "operation failed";
        } catch (const Failure& failure) {
            error = fmt::format("{}\nphar url \"{}\" is unknown", failure.message, request.url);
        }
        return errno = ENOENT, nullptr;
    }

    bool status(const std::string& url, struct stat& about, bool of_link, bool is_quiet) override {
        try {
            const auto [archive, name] = location_of(url);
            if (std::optional<std::string> outside = archive->mounted_path(name))
                return wrapper_for(*outside).status(*outside, about, of_link, is_quiet);
            const Entry* entry = archive->find(name);
            about = status_of(*archive, name, entry);
            return entry || archive->is_folder(name);
        } catch (const Failure&) {
            return false;
        }
    }

    bool change_metadata(const std::string& url, Metadata what, Value value) override {
        if (what != Metadata::Touch) return StreamWrapper::change_metadata(url, what, value);
        return !!open_stream({url, "c"});
    }

    bool unlink(const std::string& url, Resource*) override {
        return or_warn([&] {
            const auto [archive, name] = writable_location(url);
            if (archive->is_folder(name) || !archive->entries.erase(name))
                fail("unlink of \"{}\" failed, file does not exist", url);
            archive->save();
        });
    }

    bool rename(const std::string& from_url, const std::string& to_url, Resource*) override {
        return or_warn([&] {
            const Location from = writable_location(from_url), to = writable_location(to_url);
            const std::string start = fmt::format(R"(phar error: cannot rename "{}" to "{}")", from_url, to_url);
            if (from.archive != to.archive) fail("{}, not within the same phar archive", start);
            if (from.name.empty() || !(from.archive->find(from.name) || from.archive->has_children(from.name)))
                fail("{} from extracted phar archive, source does not exist", start);
            if (to.name.empty() || is_magic(to.name)) fail("{}: invalid url \"{}\"", start, to_url);
            rename_entries(*from.archive, from.name, to.name);
            from.archive->save();
        });
    }

    bool make_directory(const std::string& url, int64_t, bool, Resource*) override {
        return or_warn([&] {
            const auto [archive, name] = writable_location(
                url, fmt::format("phar error: cannot create directory \"{}\", write operations disabled", url));
            const std::string start =
                fmt::format(R"(phar error: cannot create directory "{}" in phar "{}")", name, archive->path);
            if (archive->is_folder(name)) fail("{}, directory already exists", start);
            if (archive->find(name)) fail("{}, phar error: path \"{}\" exists and is a not a directory", start, name);
            archive->entries[name] = Entry::of({}, true);
            archive->save();
        });
    }

    bool remove_directory(const std::string& url, Resource*) override {
        return or_warn([&] {
            const auto [archive, name] = writable_location(
                url, fmt::format("phar error: cannot rmdir directory \"{}\", write operations disabled", url));
            if (!archive->is_folder(name))
                fail(R"(phar error: cannot remove directory "{}" in phar "{}", directory does not exist)", name,
                     archive->path);
            if (archive->has_children(name)) fail("phar error: Directory not empty");
            archive->entries.erase(name);
            archive->save();
        });
    }
};
constinit Wrapper wrapper;

} // namespace

} // namespace zou::phar

zou::StreamWrapper& zou::phar_wrapper() { return phar::wrapper; }
