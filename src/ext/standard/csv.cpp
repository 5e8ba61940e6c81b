#include "ext/standard/csv.h"

#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

std::string_view without_line_end(std::string_view line) {
    line.remove_suffix(line.ends_with("\r\n") ? 2 : line.ends_with('\n') || line.ends_with('\r'));
    return line;
}

class RecordReader {
public:
    RecordReader(std::string_view line, const CsvFormat& format, Stream* source) : format_(format), source_(source) {
        start(line);
    }

    ArrayRc read() {
        if (rest_.empty()) return to_array_of_one({});
        ArrayRc fields;
        for (;; rest_.remove_prefix(1)) {
            size_t first = 0;
            while (first < rest_.size() && rest_[first] != format_.separator && is_space(rest_[first])) ++first;
            if (first < rest_.size() && rest_[first] == format_.enclosure) {
                rest_.remove_prefix(first + 1);
                fields.append(read_enclosed());
            } else {
                fields.append(String::make(without_line_end(take_to_separator())));
            }
            if (rest_.empty()) return fields;
            check_memory_at(fields->size());
        }
    }

private:
    void start(std::string_view line) {
        rest_ = without_line_end(line);
        line_end_ = line.substr(rest_.size());
    }

    std::string_view take_to_separator() {
        const std::string_view text = rest_.substr(0, rest_.find(format_.separator));
        rest_.remove_prefix(text.size());
        return text;
    }

    /// An escape character stays in the field, and keeps the next one from closing it.
    Rc<String> read_enclosed() {
        StringBuilder field;
        for (;;) {
            for (size_t at = 0; at < rest_.size(); ++at) {
                const bool is_last = at + 1 == rest_.size();
                if (rest_[at] == format_.enclosure) {
                    if (is_last || rest_[at + 1] != format_.enclosure) {
                        rest_.remove_prefix(at + 1);
                        return (field += take_to_separator()).finish();
                    }
                    ++at;
                } else if (rest_[at] == format_.escape && !is_last) {
                    field += rest_[at++];
                }
                field += rest_[at];
            }
            field += line_end_;
            line_ = source_ ? source_->read_line() : nullptr;
            start(line_ ? line_->view() : "");
            if (!line_) return field.finish();
        }
    }

    const CsvFormat& format_;
    Stream* source_;
    Rc<String> line_;
    std::string_view rest_, line_end_;
};

/// The separator is argument number `first`.
CsvFormat format_arguments(uint32_t first, std::string_view separator, std::string_view enclosure,
                           std::string_view escape) {
    if (separator.size() != 1) throw_argument_error(first, "must be a single character");
    if (enclosure.size() != 1) throw_argument_error(first + 1, "must be a single character");
    if (escape.size() > 1) throw_argument_error(first + 2, "must be empty or a single character");
    if (passed_argument_count() < first + 2)
        function_deprecated("the $escape parameter must be provided as its default value will change");
    return {separator[0], enclosure[0], escape.empty() ? std::nullopt : std::optional(escape[0])};
}

ArrayRc str_getcsv(std::string_view text, std::string_view separator, std::string_view enclosure,
                   std::string_view escape) {
    return read_csv_record(text, format_arguments(2, separator, enclosure, escape), nullptr);
}

Owned fgetcsv(Resource* resource, std::optional<int64_t> length, std::string_view separator, std::string_view enclosure,
              std::string_view escape) {
    stream_argument(resource);
    const CsvFormat format = format_arguments(3, separator, enclosure, escape);
    if (length && (*length < 0 || *length == INT64_MAX))
        throw_argument_error(2, "must be between 0 and {}", INT64_MAX - 1);
    Stream& stream = stream_argument(resource);
    const Rc<String> line = stream.read_line(length > 0 ? *length : SIZE_MAX);
    return line ? Owned(read_csv_record(line->view(), format, &stream)) : false;
}

std::optional<int64_t> fputcsv(Resource* resource, Array* fields, std::string_view separator,
                               std::string_view enclosure, std::string_view escape, std::string_view line_end) {
    stream_argument(resource);
    StringBuilder out;
    write_csv_record(out, fields, format_arguments(3, separator, enclosure, escape));
    return stream_argument(resource).write((out += line_end).view());
}

constexpr BuiltinFunction functions[] = {
    function<str_getcsv>("str_getcsv(string $string, string $separator = ',', string $enclosure = \"\\\"\", string "
                         "$escape = \"\\\\\"): array"),
    function<fgetcsv>("fgetcsv($stream, ?int $length = null, string $separator = ',', string $enclosure = \"\\\"\", "
                      "string $escape = \"\\\\\"): array|false"),
    function<fputcsv>("fputcsv($stream, array $fields, string $separator = ',', string $enclosure = \"\\\"\", string "
                      "$escape = \"\\\\\", string $eol = \"\\n\"): int|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

ArrayRc read_csv_record(std::string_view line, const CsvFormat& format, Stream* source) {
    return RecordReader(line, format, source).read();
}

void write_csv_record(StringBuilder& out, const Array* fields, const CsvFormat& format) {
    ByteSet special("\n\r\t ");
    for (const char byte : {format.separator, format.enclosure, format.escape.value_or(' ')}) special.add(byte);
    bool is_first = true;
    for (const auto entry : *fields) {
        if (!std::exchange(is_first, false)) out += format.separator;
        const Rc<String> field = to_string(entry.value);
        if (special.span(field->view(), false) == field->size()) {
            out += field->view();
            continue;
        }
        out += format.enclosure;
        bool is_escaped = false;
        for (const char byte : field->view()) {
            if (byte == format.enclosure && byte != format.escape && !is_escaped) out += byte;
            is_escaped = byte == format.escape;
            out += byte;
        }
        out += format.enclosure;
    }
}

} // namespace zou
