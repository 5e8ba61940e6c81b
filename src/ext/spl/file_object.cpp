// SplFileObject and SplTempFileObject: a stream, and an iterator over its lines or CSV records.
#include "ext/spl/file_info.h"
#include "ext/spl/warnings.h"
#include "ext/standard/csv.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/conversions.h"

namespace zou::spl {

namespace {

constexpr int64_t drop_new_line = 1, read_ahead = 2, skip_empty = 4, read_csv = 8;

std::string_view without_line_end(std::string_view line) {
    return line.substr(0, line.size() - (line.ends_with("\r\n") ? 2 : line.ends_with('\n')));
}

struct File {
    Rc<Resource> handle;
    Rc<String> mode;
    Owned current = Value::undef(); ///< The line or record that has been read.
    int64_t line_number = 0, flags = 0, max_line_size = 0;
    CsvFormat csv;
    bool has_default_escape = true;
    FileInfo info;

    void visit(ValueVisitor visitor) const { visitor(current); }
    bool has(int64_t flag) const { return (flags & flag) != 0; }
    bool has_current() const { return !current.is_undef(); }
    void forget() { current = Value::undef(); }

    Resource* resource() const {
        if (!handle || !handle->data) throw_error("Object not initialized");
        return handle;
    }
    Stream& stream() const { return stream_of(resource()); }

    /// Null at the end. A file that ends in a newline has one more, empty line.
    Rc<String> read_raw_line() {
        forget();
        if (stream().is_at_end()) return nullptr;
        Rc<String> line = stream().read_line(max_line_size > 0 ? static_cast<size_t>(max_line_size) : SIZE_MAX);
        return line ? line : Rc<String>(String::empty());
    }

    Rc<String> read_line() {
        const Rc<String> line = read_raw_line();
        if (!line) return nullptr;
        current = has(drop_new_line) ? String::make(without_line_end(line->view())) : line;
        return current.as_string();
    }

    bool read_record(const CsvFormat& format) {
        for (bool advances = has_current(); const Rc<String> line = read_raw_line(); advances = true) {
            line_number += advances;
            const std::string_view content =
                has(drop_new_line) && has(read_csv) ? without_line_end(line->view()) : line->view();
            if (has(skip_empty) && content.empty()) continue;
            current = read_csv_record(line->view(), format, &stream());
            return true;
        }
        return false;
    }

    bool read_next() {
        if (has(read_csv)) return read_record(csv);
        Function* own_reader = find_override(info.object(), "getcurrentline"_s);
        bool advances = has_current(); // Lines that are skipped do not count.
        do {
            if (own_reader) {
                forget();
                if (stream().is_at_end()) return false;
                const Owned line = call_method(info.object(), own_reader);
                if (!line.is_string())
                    throw_type_error("{}::getCurrentLine(): Return value must be of type string, {} returned",
                                     info.object()->klass->display_name(), type_name(line));
                current = line;
            } else if (!read_line()) {
                return false;
            }
            line_number += std::exchange(advances, false);
        } while (has(skip_empty) && current.is_string() && current.as_string()->size() == 0);
        return true;
    }
};

void describe(Object* object, ArrayRc& info) {
    const File& self = object->native<File>();
    add_private(info, "SplFileObject", "openMode", self.mode);
    add_private(info, "SplFileObject", "delimiter", String::make({&self.csv.separator, 1}));
    add_private(info, "SplFileObject", "enclosure", String::make({&self.csv.enclosure, 1}));
}

void construct(Object* self, Path path, String* mode, bool uses_include_path, Value context) {
    open_file_object(self, String::make(path), mode, uses_include_path, context);
}

void construct_temporary(File& self, int64_t max_memory) {
    const std::string url = max_memory < 0            ? "php://memory"
                            : passed_argument_count() ? fmt::format("php://temp/maxmemory:{}", max_memory)
                                                      : "php://temp";
    open_file_object(self.info.object(), String::make(url), "wb"_s, false, {});
    self.info.directory.clear();
}

void rewind(File& self) {
    if (!self.stream().seek(0, SEEK_SET))
        throw_as("RuntimeException", "Cannot rewind file {}", self.info.pathname->view());
    self.forget();
    self.line_number = 0;
    if (self.has(read_ahead)) self.read_next();
}

bool is_at_end(File& self) { return self.stream().is_at_end(); }
bool valid(File& self) { return self.has(read_ahead) ? self.has_current() : self.handle && !is_at_end(self); }
int64_t key(File& self) { return self.line_number; }

Owned current(File& self) {
    self.resource();
    return self.has_current() || self.read_next() ? self.current : Owned(false);
}

void next(File& self) {
    self.forget();
    if (self.has(read_ahead)) self.read_next();
    ++self.line_number;
}

Rc<String> checked_line(File& self) {
    Rc<String> line = self.read_line();
    if (!line) throw_as("RuntimeException", "Cannot read from file {}", self.info.pathname->view());
    return line;
}

Rc<String> get_line(File& self) {
    Rc<String> line = checked_line(self);
    ++self.line_number;
    return line;
}

Rc<String> as_string(File& self) {
    return self.current.is_string() ? Rc<String>(self.current.as_string()) : checked_line(self);
}

void seek(File& self, int64_t line) {
    self.resource();
    if (line < 0) throw_argument_error(1, "must be greater than or equal to 0");
    rewind(self);
    for (int64_t i = 0; i < line; ++i)
        if (!self.read_next()) return;
    if (line == 0 || self.has(read_ahead)) return;
    ++self.line_number;
    self.forget();
}

/// `format`, with those of the arguments from number `first` on that were passed.
CsvFormat format_arguments(CsvFormat format, uint32_t first, std::string_view separator, std::string_view enclosure,
                           std::string_view escape) {
    const uint32_t passed = passed_argument_count();
    if (separator.size() != 1) throw_argument_error(first, "must be a single character");
    if (enclosure.size() != 1) throw_argument_error(first + 1, "must be a single character");
    if (escape.size() > 1) throw_argument_error(first + 2, "must be empty or a single character");
    if (passed >= first) format.separator = separator[0];
    if (passed >= first + 1) format.enclosure = enclosure[0];
    if (passed >= first + 2) format.escape = escape.empty() ? std::nullopt : std::optional(escape[0]);
    return format;
}

void check_escape_argument(const File& self, uint32_t number) {
    if (passed_argument_count() < number && self.has_default_escape)
        function_deprecated("the $escape parameter must be provided, as its default value will change, either "
                            "explicitly or via SplFileObject::setCsvControl()");
}

Owned get_record(File& self, std::string_view separator, std::string_view enclosure, std::string_view escape) {
    self.resource();
    const CsvFormat format = format_arguments(self.csv, 1, separator, enclosure, escape);
    check_escape_argument(self, 3);
    return self.read_record(format) ? self.current : Owned(false);
}

std::optional<int64_t> put_record(File& self, Array* fields, std::string_view separator, std::string_view enclosure,
                                  std::string_view escape, std::string_view line_end) {
    StringBuilder record;
    write_csv_record(record, fields, format_arguments(self.csv, 2, separator, enclosure, escape));
    check_escape_argument(self, 4);
    record += line_end;
    return self.stream().write(record.view());
}

void set_csv_control(File& self, std::string_view separator, std::string_view enclosure, std::string_view escape) {
    self.csv = format_arguments({.escape = self.csv.escape}, 1, separator, enclosure, escape);
    if (passed_argument_count() < 3)
        function_deprecated("the $escape parameter must be provided as its default value will change");
    self.has_default_escape = self.has_default_escape && passed_argument_count() < 3;
}

ArrayRc get_csv_control(File& self) {
    const auto text = [](char c) { return String::of_byte(static_cast<unsigned char>(c)); };
    return list_of({text(self.csv.separator), text(self.csv.enclosure),
                    self.csv.escape ? text(*self.csv.escape) : String::empty()});
}

template <StringLiteral function> Owned on_stream(File& self) { return call_builtin(function.bytes, self.resource()); }

Owned read(File& self, int64_t size) {
    if (size <= 0) throw_argument_error(1, "must be greater than 0");
    return call_builtin("fread", self.resource(), size);
}

Owned lock(File& self, int64_t operation, ByReference would_block) {
    if (!(operation & 3)) throw_argument_error(1, "must be one of LOCK_SH, LOCK_EX, or LOCK_UN");
    return would_block ? call_builtin("flock", self.resource(), operation, would_block.reference())
                       : call_builtin("flock", self.resource(), operation);
}

Owned seek_byte(File& self, int64_t offset, int64_t whence) {
    self.forget();
    return call_builtin("fseek", self.resource(), offset, whence);
}

Owned get_byte(File& self) {
    self.forget();
    Owned byte = call_builtin("fgetc", self.resource());
    self.line_number += byte.is_string() && byte.as_string()->view() == "\n";
    return byte;
}

Owned scan(File& self, String* format, Arguments variables) {
    self.line_number += self.has_current();
    ArrayRc arguments = list_of({checked_line(self), format});
    for (const Value variable : variables) arguments.append(variable);
    return call_with_array({find_builtin_function("sscanf")}, arguments);
}

std::optional<int64_t> write(File& self, std::string_view bytes, std::optional<int64_t> size) {
    return self.stream().write(size ? bytes.substr(0, static_cast<size_t>(std::max<int64_t>(*size, 0))) : bytes);
}

bool truncate(File& self, int64_t size) {
    if (size < 0) throw_argument_error(1, "must be greater than or equal to 0");
    if (!self.stream().can_truncate()) throw_as("LogicException", "Can't truncate file {}", self.info.pathname->view());
    return self.stream().truncate(static_cast<size_t>(size));
}

void set_flags(File& self, int64_t flags) { self.flags = flags; }
int64_t get_flags(File& self) { return self.flags & (drop_new_line | read_ahead | skip_empty | read_csv); }
int64_t get_max_line_size(File& self) { return self.max_line_size; }
bool has_children(File&) { return false; }
void get_children(File&) {}

void set_max_line_size(File& self, int64_t size) {
    if (size < 0) throw_argument_error(1, "must be greater than or equal to 0");
    self.max_line_size = size;
}

constexpr BuiltinFunction methods[] = {
    method<construct>(
        R"(__construct(string $filename, string $mode = "r", bool $useIncludePath = false, $context = null))"),
    method<rewind>("rewind(): tentative void"),
    method<is_at_end>("eof(): tentative bool"),
    method<valid>("valid(): tentative bool"),
    method<get_line>("fgets(): tentative string"),
    method<read>("fread(int $length): tentative string|false"),
    method<get_record>(
        R"(fgetcsv(string $separator = ",", string $enclosure = "\"", string $escape = "\\"): tentative array|false)"),
    method<put_record>(R"(fputcsv(array $fields, string $separator = ",", string $enclosure = "\"", )"
                       R"(string $escape = "\\", string $eol = "\n"): tentative int|false)"),
    method<set_csv_control>(
        R"(setCsvControl(string $separator = ",", string $enclosure = "\"", string $escape = "\\"): tentative void)"),
    method<get_csv_control>("getCsvControl(): tentative array"),
    method<lock>("flock(int $operation, &$wouldBlock = null): tentative bool"),
    method<on_stream<"fflush">>("fflush(): tentative bool"),
    method<on_stream<"ftell">>("ftell(): tentative int|false"),
    method<seek_byte>("fseek(int $offset, int $whence = SEEK_SET): tentative int"),
    method<get_byte>("fgetc(): tentative string|false"),
    method<on_stream<"fpassthru">>("fpassthru(): tentative int"),
    method<scan>("fscanf(string $format, mixed &...$vars): tentative array|int|null"),
    method<write>("fwrite(string $data, ?int $length = null): tentative int|false"),
    method<on_stream<"fstat">>("fstat(): tentative array"),
    method<truncate>("ftruncate(int $size): tentative bool"),
    method<current>("current(): tentative array|string|false"),
    method<key>("key(): tentative int"),
    method<next>("next(): tentative void"),
    method<set_flags>("setFlags(int $flags): tentative void"),
    method<get_flags>("getFlags(): tentative int"),
    method<set_max_line_size>("setMaxLineLen(int $maxLength): tentative void"),
    method<get_max_line_size>("getMaxLineLen(): tentative int"),
    method<has_children>("hasChildren(): tentative false"),
    method<get_children>("getChildren(): tentative null"),
    method<seek>("seek(int $line): tentative void"),
    method<get_line>("getCurrentLine(): tentative string"),
    method<as_string>("__toString(): string"),
};
constexpr BuiltinFunction temporary_methods[] = {method<construct_temporary>("__construct(int $maxMemory = 2097152)")};
constexpr BuiltinConstant constants[] = {constant("DROP_NEW_LINE", drop_new_line), constant("READ_AHEAD", read_ahead),
                                         constant("SKIP_EMPTY", skip_empty), constant("READ_CSV", read_csv)};
constexpr BuiltinClass classes[] = {
    class_with_state<File>("class SplFileObject extends SplFileInfo implements RecursiveIterator, SeekableIterator")
        .with(methods)
        .with(constants),
    BuiltinClass("class SplTempFileObject extends SplFileObject").with(temporary_methods),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

void open_file_object(Object* file, String* path, String* mode, bool uses_include_path, Value context) {
    File& self = file->native<File>();
    if (self.handle) throw_error("Cannot call constructor twice");
    if (call_builtin("is_dir", path).is_true()) throw_as("LogicException", "Cannot use SplFileObject with directories");
    Resource* options = context_argument(context.is_resource() ? context.as_resource() : nullptr);
    with_warnings_as("RuntimeException", [&] {
        self.handle = open_stream({std::string(path->view()), mode->view(), options, uses_include_path});
    });
    if (!self.handle) throw_as("RuntimeException", "Cannot open file '{}'", path->view());
    self.mode = mode;
    self.info.set_pathname(path->view());
    self.info.describe = describe;
}

} // namespace zou::spl
