#include "ext/standard/request_body.h"

#include "base/ascii.h"
#include "base/descriptor.h"
#include "ext/standard/streams/file_status.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/exchange.h"
#include "runtime/settings.h"

#include <algorithm>
#include <fcntl.h>
#include <set>

namespace zou {

namespace {

/// What has been read of the body: its start in memory, and the rest in a nameless file.
class Spool {
public:
    size_t read(size_t offset, std::span<char> into) {
        while (offset >= size_ && take_more()) {
        }
        if (offset >= size_) return 0;
        if (offset < start_.size()) return start_.copy(into.data(), into.size(), offset);
        return static_cast<size_t>(std::max<ssize_t>(
            pread(rest_.number(), into.data(), into.size(), static_cast<off_t>(offset - start_.size())), 0));
    }

    /// Nothing if there is more than `limit`.
    std::optional<std::string> read_all(size_t limit) {
        std::string all;
        for (char block[1 << 14]; const size_t count = read(all.size(), block);)
            if (all.append(block, count).size() > limit) return std::nullopt;
        return all;
    }

    bool is_closed = !web_exchange;

private:
    static constexpr size_t most_in_memory = 2 << 20;

    bool take_more() {
        char block[1 << 16];
        const size_t count = is_closed ? 0 : web_exchange->read_body(block);
        if (size_ < most_in_memory) {
            start_.append(block, count);
        } else if (count) {
            if (!rest_)
                rest_ =
                    Descriptor(open(std::string(temporary_directory()).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
            if (write(rest_.number(), block, count) != static_cast<ssize_t>(count)) {
                is_closed = true;
                return warning("POST data can't be buffered; all data discarded"), size_ = 0, false;
            }
        }
        size_ += count;
        return count != 0;
    }

    std::string start_;
    Descriptor rest_;
    size_t size_ = 0;
};
constexpr RequestLocal<Spool> spool;

struct Uploads {
    std::set<std::string, std::less<>> paths;

    ~Uploads() {
        for (const std::string& path : paths) unlink(path.c_str());
    }
};
constexpr RequestLocal<Uploads> uploads;

enum class Encoding : uint8_t { Url, Multipart, Other };

Encoding encoding_of(std::string_view content_type) {
    const std::string type = to_lower(content_type.substr(0, content_type.find_first_of(";, ")));
    return type == "application/x-www-form-urlencoded" ? Encoding::Url
           : type == "multipart/form-data"             ? Encoding::Multipart
                                                       : Encoding::Other;
}

ParsedBody parse_body(const BodyLimits& limits, std::string_view origin, BodyProblem report) {
    const std::string_view type = web_exchange->variable("CONTENT_TYPE");
    const int64_t size = std::atoll(std::string(web_exchange->variable("CONTENT_LENGTH")).c_str());
    const int64_t limit = limits.post_max_size > 0 ? limits.post_max_size : INT64_MAX;
    if (size > limit) {
        spool->is_closed |= encoding_of(type) == Encoding::Multipart;
        return report(fmt::format("POST Content-Length of {} bytes exceeds the limit of {} bytes", size, limit)),
               ParsedBody();
    }
    if (encoding_of(type) == Encoding::Multipart) {
        return std::exchange(spool->is_closed, true) ? ParsedBody()
                                                     : parse_multipart_body(type, limits, origin, report);
    }
    if (encoding_of(type) == Encoding::Other) return {};
    const std::optional<std::string> text = spool->read_all(static_cast<size_t>(limit));
    if (!text)
        return report(fmt::format("Actual POST length does not match Content-Length, and exceeds {} bytes", limit)),
               ParsedBody();
    FormData form(limits.max_input_vars, origin);
    form.read_query(*text, "&");
    return {std::move(form.variables)};
}

void apply_option(BodyLimits& limits, Key key, Value value) {
    constexpr std::pair<std::string_view, int64_t BodyLimits::*> options[] = {
        {"max_file_uploads", &BodyLimits::max_file_uploads},
        {"max_input_vars", &BodyLimits::max_input_vars},
        {"max_multipart_body_parts", &BodyLimits::max_multipart_body_parts},
        {"post_max_size", &BodyLimits::post_max_size},
        {"upload_max_filesize", &BodyLimits::upload_max_filesize}};
    if (key.is_int()) throw_value_error("Invalid integer key in $options argument");
    const std::string_view name = key.as_string()->view();
    if (name.empty()) throw_value_error("Invalid empty string key in $options argument");
    const auto* option =
        std::ranges::find_if(options, [name](auto& each) { return equals_ignoring_case(each.first, name); });
    if (option == std::end(options)) throw_value_error("Invalid key \"{}\" in $options argument", name);
    if (!value.is_string() && !value.is_int())
        throw_value_error("Invalid {} value in $options argument", value_name(value));
    std::string problem;
    limits.*option->second = value.is_int() ? value.as_int() : parse_quantity(value.as_string()->view(), problem);
    if (!problem.empty()) warning("{}", problem);
}

ArrayRc request_parse_body(Array* options) {
    BodyLimits limits;
    for (const auto [key, value] : *(options ? options : Array::empty())) apply_option(limits, key, value.deref());
    const auto refuse = [](std::string_view message) { throw_new("RequestParseBodyException", message); };
    const std::string_view type = web_exchange ? web_exchange->variable("CONTENT_TYPE") : "";
    if (type.empty()) refuse("Request does not provide a content type");
    if (encoding_of(type) == Encoding::Other)
        refuse(fmt::format("Content-Type \"{}\" is not supported", type.substr(0, type.find_first_of(";, "))));
    const ParsedBody body = parse_body(limits, "request_parse_body(): ", refuse);
    const Value both[] = {body.fields, body.files};
    return ArrayRc::list_of(both);
}

bool copy_file_into(const std::string& path, Stream& target) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    char block[1 << 16];
    ssize_t count = 0;
    while ((count = read(file.number(), block, sizeof block)) > 0)
        if (target.write({block, static_cast<size_t>(count)}) != static_cast<size_t>(count)) return false;
    return count == 0;
}

bool is_uploaded_file(Path path) { return uploads->paths.contains(path); }

bool move_uploaded_file(String* from, Path to) {
    const auto upload = uploads->paths.find(from->view());
    if (upload == uploads->paths.end() || !may_use_path(to)) return false;
    forget_file_names();
    if (rename(from->data(), to.c_str()) == 0) {
        const mode_t mask = umask(0);
        umask(mask);
        chmod(to.c_str(), 0666 & ~mask);
    } else {
        // The other place may be on another disk, or behind a wrapper.
        const Rc<Resource> target = open_stream({.url = std::string(to), .mode = "wb"});
        if (!target || !copy_file_into(*upload, stream_of(target))) {
            return function_warning("Unable to move \"{}\" to \"{}\"", from->view(), std::string_view(to)), false;
        }
        unlink(from->data());
    }
    uploads->paths.erase(std::string(from->view()));
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<request_parse_body>("request_parse_body(?array $options = null): array"),
    function<is_uploaded_file>("is_uploaded_file(string $filename): bool"),
    function<move_uploaded_file>("move_uploaded_file(string $from, string $to): bool"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

BodyLimits::BodyLimits()
    : post_max_size(setting_number("post_max_size")), upload_max_filesize(setting_number("upload_max_filesize")),
      max_file_uploads(setting_number("max_file_uploads")), max_input_vars(setting_number("max_input_vars")),
      max_multipart_body_parts(setting_number("max_multipart_body_parts")) {}

size_t read_request_body(size_t offset, std::span<char> into) { return spool->read(offset, into); }
void note_uploaded_file(std::string path) { uploads->paths.insert(std::move(path)); }

ParsedBody parse_posted_body() {
    return parse_body({}, request_startup, [](std::string_view message) { warning("{}{}", request_startup, message); });
}

} // namespace zou
