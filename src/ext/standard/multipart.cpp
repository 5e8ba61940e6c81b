// multipart/form-data (RFC 7578), read as it arrives, so that an upload takes no memory.
#include "base/ascii.h"
#include "base/descriptor.h"
#include "ext/standard/request_body.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/builtin.h"
#include "runtime/exchange.h"
#include "runtime/settings.h"

#include <fcntl.h>

namespace zou {

namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_boundary = 5116, longest_head = 1 << 16;

enum UploadError : int64_t { Ok, TooLargeForSettings, TooLargeForForm, Partial, NoFile, NoFolder = 6, CannotWrite };

std::string_view without_leading_space(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    return text;
}

/// Takes a word or a quoted string from the start of `rest`.
std::string take_parameter_value(std::string_view& rest) {
    const char quote = rest.starts_with('"') || rest.starts_with('\'') ? rest.front() : '\0';
    std::string value;
    size_t at = quote != '\0';
    for (; at < rest.size() && (quote ? rest[at] != quote : rest[at] != ';' && !is_space(rest[at])); ++at) {
        // Old browsers send Windows paths with their backslashes as they are.
        if (rest[at] == '\\' && at + 1 < rest.size() && (rest[at + 1] == '\\' || (quote && rest[at + 1] == quote)))
            ++at;
        value += rest[at];
    }
    rest.remove_prefix(std::min(at + (quote != '\0'), rest.size()));
    return value;
}

struct PartHead {
    std::optional<std::string> name, file_name;
    std::string type;
    bool has_disposition = false;

    void read_header(std::string_view line) {
        const std::string_view field = line.substr(0, line.find(':'));
        std::string_view rest = without_leading_space(line.substr(std::min(field.size() + 1, line.size())));
        if (equals_ignoring_case(field, "Content-Type")) type = rest.substr(0, rest.find(';'));
        if (!equals_ignoring_case(field, "Content-Disposition") || std::exchange(has_disposition, true)) return;
        for (size_t end; (end = rest.find(';')) != npos;) {
            rest = without_leading_space(rest.substr(end + 1));
            const std::string_view key = rest.substr(0, rest.find_first_of("=;"));
            if (!rest.substr(key.size()).starts_with('=')) continue;
            rest = without_leading_space(rest.substr(key.size() + 1));
            std::string value = take_parameter_value(rest);
            if (equals_ignoring_case(key, "name"))
                name = std::move(value);
            else if (equals_ignoring_case(key, "filename"))
                file_name = std::move(value);
        }
    }
};

class PartReader {
public:
    PartReader(std::string_view boundary, int64_t most_bytes)
        : delimiter_("\n--" + std::string(boundary)), bytes_left_(most_bytes) {}

    /// Goes to the content of the next part, if there is one.
    std::optional<PartHead> next_part() {
        if (!is_at_delimiter_ && !read_content([](std::string_view) {})) return std::nullopt;
        is_at_delimiter_ = false;
        std::optional<std::string> line = read_line();
        if (!line || line->starts_with("--")) return std::nullopt;
        PartHead head;
        std::string header;
        for (size_t size = 0; (line = read_line()) && (size += line->size()) < longest_head;) {
            const bool goes_on = !line->empty() && (is_space(line->front()) || line->find(':') == npos);
            if (!goes_on) head.read_header(std::exchange(header, {}));
            if (line->empty()) return head;
            header += *line;
        }
        return std::nullopt;
    }

    /// Gives the content in pieces. False if the body ends before the next delimiter.
    bool read_content(FunctionRef<void(std::string_view)> take) {
        do {
            const std::string_view rest = unread();
            if (const void* found = memmem(rest.data(), rest.size(), delimiter_.data(), delimiter_.size())) {
                const std::string_view content(rest.data(), static_cast<const char*>(found));
                take(content.substr(0, content.size() - content.ends_with('\r')));
                position_ += content.size() + delimiter_.size();
                return is_at_delimiter_ = true;
            }
            // The end may be the start of a delimiter.
            const size_t sure = rest.size() - std::min(rest.size(), delimiter_.size());
            take(rest.substr(0, sure));
            position_ += sure;
        } while (fill());
        take(unread());
        position_ = buffer_.size();
        return false;
    }

    bool has_exceeded_limit() const { return bytes_left_ < 0; }

private:
    std::string_view unread() const { return std::string_view(buffer_).substr(position_); }

    bool fill() {
        char block[1 << 16];
        const size_t count = has_exceeded_limit() ? 0 : web_exchange->read_body(block);
        bytes_left_ -= static_cast<int64_t>(count);
        buffer_.erase(0, std::exchange(position_, 0)).append(block, count);
        return count != 0;
    }

    std::optional<std::string> read_line() {
        while (unread().find('\n') == npos)
            if (unread().size() > longest_head || !fill()) return std::nullopt;
        const std::string_view line = unread().substr(0, unread().find('\n'));
        position_ += line.size() + 1;
        return std::string(line.substr(0, line.size() - line.ends_with('\r')));
    }

    std::string delimiter_;
    std::string buffer_ = "\n"; ///< So that the first delimiter looks like the others.
    size_t position_ = 0;
    int64_t bytes_left_;
    bool is_at_delimiter_ = false;
};

/// Whether brackets come only in pairs, and nothing but another pair follows one.
bool has_plain_brackets(std::string_view name) {
    int depth = 0;
    for (size_t i = 0; i < name.size() && depth >= 0; ++i) {
        depth += (name[i] == '[') - (name[i] == ']');
        if (name[i] == ']' && i + 1 < name.size() && name[i + 1] != '[') return false;
    }
    return depth == 0;
}

class FormReader {
public:
    FormReader(std::string_view boundary, const BodyLimits& limits, std::string_view origin, BodyProblem report)
        : limits_(limits), report_(report),
          parts_(boundary, limits.post_max_size > 0 ? limits.post_max_size : INT64_MAX),
          fields_(limits.max_input_vars, origin), files_(INT64_MAX, origin) {}

    ParsedBody run() {
        const int64_t most_parts = limits_.max_multipart_body_parts < 0
                                       ? limits_.max_input_vars + limits_.max_file_uploads
                                       : limits_.max_multipart_body_parts;
        for (int64_t count = 1; const std::optional<PartHead> head = parts_.next_part();
             count += head->has_disposition) {
            if (!head->has_disposition) continue;
            if (count > most_parts) {
                report_(fmt::format("Multipart body parts limit exceeded {}. To increase the limit change "
                                    "max_multipart_body_parts in php.ini.",
                                    most_parts));
                break;
            }
            if (!head->name && !head->file_name) {
                report_("File Upload Mime headers garbled");
                break;
            }
            head->file_name ? read_file(*head, *head->file_name) : read_field(*head->name);
        }
        if (!parts_.has_exceeded_limit()) return {std::move(fields_.variables), std::move(files_.variables)};
        return report_(fmt::format("Actual POST length does not match Content-Length, and exceeds {} bytes",
                                   limits_.post_max_size)),
               ParsedBody();
    }

private:
    void read_field(const std::string& name) {
        StringBuilder content;
        parts_.read_content([&](std::string_view piece) { content += piece; });
        const Rc<String> value = content.finish();
        if (equals_ignoring_case(name, "MAX_FILE_SIZE")) form_limit_ = std::atoll(value->data());
        if (fields_.has_room()) fields_.set(name, value);
    }

    static Descriptor create_file(std::string& path) {
        for (const std::string_view folder : {setting_text("upload_tmp_dir"), temporary_directory()}) {
            path = fmt::format("{}/phpXXXXXX", folder);
            if (Descriptor file(folder.empty() ? -1 : mkostemp(path.data(), O_CLOEXEC)); file) return file;
        }
        return Descriptor();
    }

    UploadError store_content(std::string& path, int64_t& size) {
        const Descriptor file = create_file(path);
        if (!file) return report_("File upload error - unable to create a temporary file"), NoFolder;
        UploadError error = Ok;
        const bool is_whole = parts_.read_content([&](std::string_view piece) {
            size += static_cast<int64_t>(piece.size());
            if (error) return;
            if (limits_.upload_max_filesize > 0 && size > limits_.upload_max_filesize)
                error = TooLargeForSettings;
            else if (form_limit_ && size > form_limit_)
                error = TooLargeForForm;
            else if (write(file.number(), piece.data(), piece.size()) != static_cast<ssize_t>(piece.size()))
                error = CannotWrite;
        });
        if (!error && !is_whole) error = Partial;
        error ? void(unlink(path.c_str())) : note_uploaded_file(path);
        return error;
    }

    void read_file(const PartHead& head, const std::string& file_name) {
        const std::string name = head.name ? *head.name : std::to_string(unnamed_files_++);
        if (!setting_flag("file_uploads") || !has_plain_brackets(name) || uploads_ > limits_.max_file_uploads) return;
        if (uploads_ == limits_.max_file_uploads)
            return ++uploads_, report_("Maximum number of allowable file uploads has been exceeded");
        uploads_ += !file_name.empty();
        std::string path;
        int64_t size = 0;
        const UploadError error = file_name.empty() ? NoFile : store_content(path, size);

        // "a[b]" gives "a[name][b]" and its kin.
        const size_t open = std::min(name.find('['), name.size());
        const auto describe = [&](std::string_view key, Owned value) {
            files_.set(fmt::format("{}[{}]{}", name.substr(0, open), key, name.substr(open)), std::move(value));
        };
        describe("name", String::make(file_name.substr(file_name.find_last_of("/\\") + 1)));
        describe("full_path", String::make(file_name));
        describe("type", String::make(error ? "" : head.type));
        describe("tmp_name", String::make(error ? "" : path));
        describe("error", int64_t{error});
        describe("size", error ? 0 : size);
    }

    const BodyLimits& limits_;
    BodyProblem report_;
    PartReader parts_;
    FormData fields_, files_;
    int64_t form_limit_ = 0, uploads_ = 0, unnamed_files_ = 0;
};

} // namespace

ParsedBody parse_multipart_body(std::string_view content_type, const BodyLimits& limits, std::string_view origin,
                                BodyProblem report) {
    const size_t equals = content_type.find('=', to_lower(content_type).find("boundary"));
    if (equals == npos) return report("Missing boundary in multipart/form-data POST data"), ParsedBody();
    std::string_view boundary = content_type.substr(equals + 1);
    const bool is_quoted = boundary.starts_with('"');
    const size_t end = is_quoted ? boundary.find('"', 1) : boundary.find_first_of(",;");
    if (is_quoted && end == npos) return report("Invalid boundary in multipart/form-data POST data"), ParsedBody();
    boundary = boundary.substr(0, end).substr(is_quoted);
    if (boundary.size() > longest_boundary)
        return report("Boundary too large in multipart/form-data POST data"), ParsedBody();
    return FormReader(boundary, limits, origin, report).run();
}

} // namespace zou
