// Pdo\Pgsql: COPY, large objects and notifications.
#include "ext/native_state.h"
#include "ext/pdo/handle.h"
#include "ext/pdo_pgsql/connection.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/conversions.h"

#include <postgresql/libpq/libpq-fs.h>

#include <algorithm>
#include <charconv>
#include <poll.h>

namespace zou::pdo {

namespace {

PgsqlConnection& start_call(Object* self) {
    PgsqlConnection& connection = connection_as<PgsqlConnection>(self, "PostgreSQL");
    clear(self->native<Handle>().status);
    return connection;
}

bool report(Object* self) { return self->native<Handle>().report(self->native<Handle>().status); }

bool refuse_file(Object* self, const char* message) {
    start_call(self).failure = {"HY000", PGRES_FATAL_ERROR, message};
    return report(self);
}

Rc<String> escape_identifier(Object* self, std::string_view name) {
    PgsqlConnection& connection = start_call(self);
    const std::unique_ptr<char, void (*)(void*)> escaped(
        PQescapeIdentifier(connection.handle, name.data(), name.size()), PQfreemem);
    if (escaped) return String::make(escaped.get());
    connection.fail(), report(self);
    throw_new("PDOException", connection.failure.message);
}

struct Table {
    std::string_view name, separator, null_text;
    String* fields;

    bool start_copy(PgsqlConnection& connection, const char* direction) const {
        return !!connection.run(fmt::format(
            "COPY {} {} {} WITH DELIMITER E'{}' NULL AS E'{}'", name, fields ? fmt::format("({})", fields->view()) : "",
            direction, separator.empty() ? '\t' : separator[0], null_text.empty() ? "\\\\N" : null_text));
    }
};

bool end_copy(PgsqlConnection& connection) {
    const bool has_succeeded = !!connection.accept(PQgetResult(connection.handle));
    // Only a copy that PHP code has started meanwhile could give results for ever.
    for (Answer more; (more = Answer(PQgetResult(connection.handle))) && PQresultStatus(more.get()) != PGRES_COPY_IN &&
                      PQresultStatus(more.get()) != PGRES_COPY_OUT;) {
    }
    return has_succeeded;
}

/// `next_line` gives null at the end. If it throws, nothing is copied.
bool copy_in(Object* self, const Table& table, FunctionRef<Rc<String>()> next_line) {
    PgsqlConnection& connection = start_call(self);
    if (!table.start_copy(connection, "FROM STDIN")) return report(self);
    try {
        while (Rc<String> line = next_line()) {
            if (!line->view().ends_with('\n')) line = String::concat(line->view(), "\n");
            if (line->size() > INT32_MAX ||
                PQputCopyData(connection.handle, line->data(), static_cast<int>(line->size())) != 1)
                return connection.fail(), report(self);
        }
    } catch (const Unwind&) {
        PQputCopyEnd(connection.handle, "the rows could not be read");
        throw;
    }
    PQputCopyEnd(connection.handle, nullptr);
    return end_copy(connection) || report(self);
}

bool copy_out(Object* self, const Table& table, FunctionRef<void(std::string_view)> take_line) {
    PgsqlConnection& connection = start_call(self);
    if (!table.start_copy(connection, "TO STDOUT")) return report(self);
    char* line = nullptr;
    for (int size = 0; (size = PQgetCopyData(connection.handle, &line, 0)) > 0;) {
        const std::unique_ptr<char, void (*)(void*)> owner(line, PQfreemem);
        take_line({line, static_cast<size_t>(size)});
    }
    return end_copy(connection) || report(self);
}

bool copy_from_array(Object* self, std::string_view name, Value rows, std::string_view separator,
                     std::string_view null_text, String* fields) {
    if (!rows.is_array() && !(rows.is_object() && rows.as_object()->klass->is_a(builtin_class<"Traversable">())))
        throw_argument_type_error(2, "Traversable|array", rows);
    const Rc<Object> source =
        rows.is_array() ? construct_object(builtin_class<"ArrayIterator">(), rows) : Rc(rows.as_object());
    const std::unique_ptr<ObjectIterator> iterator = make_iterator(source, false);
    bool has_started = false;
    return copy_in(self, {name, separator, null_text, fields}, [&] {
        std::exchange(has_started, true) ? iterator->next() : iterator->rewind();
        return iterator->valid() ? to_string(iterator->current()) : nullptr;
    });
}

bool copy_from_file(Object* self, std::string_view name, Path filename, std::string_view separator,
                    std::string_view null_text, String* fields) {
    const Rc<Resource> file = open_stream({.url = std::string(filename), .mode = "rb", .is_quiet = true});
    if (!file) return refuse_file(self, "Unable to open the file");
    return copy_in(self, {name, separator, null_text, fields}, [&] { return stream_argument(file).read_line(); });
}

Owned copy_to_array(Object* self, std::string_view name, std::string_view separator, std::string_view null_text,
                    String* fields) {
    ArrayRc lines;
    const auto take = [&](std::string_view line) { lines.append(String::make(line)); };
    return copy_out(self, {name, separator, null_text, fields}, take) ? Owned(lines) : Owned(false);
}

bool copy_to_file(Object* self, std::string_view name, Path filename, std::string_view separator,
                  std::string_view null_text, String* fields) {
    const Rc<Resource> file = open_stream({.url = std::string(filename), .mode = "wb", .is_quiet = true});
    if (!file) return refuse_file(self, "Unable to open the file for writing");
    bool is_whole = true;
    const auto take = [&](std::string_view line) { is_whole &= stream_argument(file).write(line) == line.size(); };
    return copy_out(self, {name, separator, null_text, fields}, take) &&
           (is_whole || refuse_file(self, "Unable to write to file"));
}

/// The server closes it when the transaction ends. Closing it after that would be an error, which could spoil the next.
class LargeObject final : public Stream {
public:
    LargeObject(std::shared_ptr<PgsqlConnection> connection, int number)
        : connection_(std::move(connection)), number_(number) {
        kind = "pdo_pgsql lob stream";
    }
    ~LargeObject() override { finish_unreferenced(); }

private:
    static Size as_size(int count) { return count < 0 ? Size() : Size(count); }

    Size read_raw(char* bytes, size_t size) override {
        const int count = lo_read(connection_->handle, number_, bytes, std::min<size_t>(size, 1 << 24));
        has_ended_ = count <= 0;
        return as_size(count);
    }
    Size write_raw(std::string_view bytes) override {
        return as_size(lo_write(connection_->handle, number_, bytes.data(), std::min<size_t>(bytes.size(), 1 << 24)));
    }
    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        const int64_t position = lo_lseek64(connection_->handle, number_, offset, whence);
        return position < 0 ? std::nullopt : std::optional(position);
    }

    std::shared_ptr<PgsqlConnection> connection_;
    int number_;
};

Oid oid_in(std::string_view text) {
    Oid oid = InvalidOid;
    return std::from_chars(text.begin(), text.end(), oid).ptr == text.end() ? oid : InvalidOid;
}

Rc<String> create_large_object(Object* self) {
    PgsqlConnection& connection = start_call(self);
    const Oid oid = lo_creat(connection.handle, INV_READ | INV_WRITE);
    return oid == InvalidOid ? (connection.fail(), report(self), nullptr) : String::from_int(oid);
}

Owned open_large_object(Object* self, std::string_view oid, std::string_view mode) {
    const Rc<Resource> stream = start_call(self).open_large_object(oid_in(oid), mode);
    return stream ? Owned(stream) : Owned(report(self));
}

bool unlink_large_object(Object* self, std::string_view oid) {
    PgsqlConnection& connection = start_call(self);
    return lo_unlink(connection.handle, oid_in(oid)) >= 0 || connection.fail() || report(self);
}

Owned get_notification(Object* self, int64_t mode, int64_t milliseconds) {
    PgsqlConnection& connection = start_call(self);
    if (mode == fetch_default) mode = self->native<Handle>().fetch_mode;
    if (mode != fetch_both && mode != fetch_by_name && mode != fetch_by_number)
        throw_argument_error(1, "must be one of PDO::FETCH_BOTH, PDO::FETCH_ASSOC, or PDO::FETCH_NUM");
    if (milliseconds < 0) throw_argument_error(2, "must be greater than or equal to 0");
    std::unique_ptr<PGnotify, void (*)(void*)> news(nullptr, PQfreemem);
    for (const int64_t wait : {int64_t{0}, std::min<int64_t>(milliseconds, INT32_MAX)}) {
        if (news) break;
        pollfd socket{PQsocket(connection.handle), POLLIN};
        poll(&socket, 1, static_cast<int>(wait));
        if (!PQconsumeInput(connection.handle)) return connection.fail(), report(self);
        news.reset(PQnotifies(connection.handle));
    }
    if (!news) return false;
    const Owned values[] = {String::make(news->relname), int64_t{news->be_pid}, String::make(news->extra)};
    String* const names[] = {"message"_s, "pid"_s, "payload"_s};
    const size_t count = *news->extra ? 3 : 2;
    ArrayRc row;
    for (size_t i = 0; mode != fetch_by_name && i < count; ++i) row.append(values[i]);
    for (size_t i = 0; mode != fetch_by_number && i < count; ++i) row.set(names[i], values[i]);
    return row;
}

int64_t get_pid(Object* self) { return PQbackendPID(start_call(self).handle); }
void set_notice_callback(Object* self, const Callable& callback) { start_call(self).on_notice = callback; }

#define ZOU_COPY_OPTIONS "string $separator = \"\\t\", string $nullAs = \"\\\\\\\\N\", ?string $fields = null): "
constexpr BuiltinFunction methods[] = {
    method<escape_identifier>("escapeIdentifier(string $input): string"),
    method<copy_from_array>("copyFromArray(string $tableName, #[Unchecked] array $rows, " ZOU_COPY_OPTIONS "bool"),
    method<copy_from_file>("copyFromFile(string $tableName, string $filename, " ZOU_COPY_OPTIONS "bool"),
    method<copy_to_array>("copyToArray(string $tableName, " ZOU_COPY_OPTIONS "array|false"),
    method<copy_to_file>("copyToFile(string $tableName, string $filename, " ZOU_COPY_OPTIONS "bool"),
    method<create_large_object>("lobCreate(): string|false"),
    method<open_large_object>("lobOpen(string $oid, string $mode = \"rb\")"),
    method<unlink_large_object>("lobUnlink(string $oid): bool"),
    method<get_notification>(
        "getNotify(int $fetchMode = PDO::FETCH_DEFAULT, int $timeoutMilliseconds = 0): array|false"),
    method<get_pid>("getPid(): int"),
    method<set_notice_callback>("setNoticeCallback(?callable $callback): void"),
};
#define TRANSACTION(name) constant("TRANSACTION_" #name, PQTRANS_##name).deprecated("8.5", "as it has no effect")
constexpr BuiltinConstant constants[] = {
    constant("ATTR_DISABLE_PREPARES", disabled_prepares),
    constant("ATTR_RESULT_MEMORY_SIZE", result_memory),
    TRANSACTION(IDLE),
    TRANSACTION(ACTIVE),
    TRANSACTION(INTRANS),
    TRANSACTION(INERROR),
    TRANSACTION(UNKNOWN),
};
constexpr BuiltinClass classes[] = {BuiltinClass("class Pdo\\Pgsql extends PDO").with(methods).with(constants)};
ZOU_BUILTINS("pdo_pgsql", .classes = classes);

} // namespace

Rc<Resource> PgsqlConnection::open_large_object(Oid oid, std::string_view mode) {
    const int number = lo_open(handle, oid, mode.find_first_of("w+") == mode.npos ? INV_READ : INV_READ | INV_WRITE);
    if (number < 0) return fail(), nullptr;
    auto stream = std::make_unique<LargeObject>(shared_from_this(), number);
    stream->mode = mode;
    return make_stream_resource(std::move(stream));
}

RenamedMethod renamed_pgsql_method(std::string_view name) {
    constexpr RenamedMethod renamed[] = {{"pgsqlCopyFromArray", "copyFromArray"},
                                         {"pgsqlCopyFromFile", "copyFromFile"},
                                         {"pgsqlCopyToArray", "copyToArray"},
                                         {"pgsqlCopyToFile", "copyToFile"},
                                         {"pgsqlLOBCreate", "lobCreate"},
                                         {"pgsqlLOBOpen", "lobOpen"},
                                         {"pgsqlLOBUnlink", "lobUnlink"},
                                         {"pgsqlGetNotify", "getNotify"},
                                         {"pgsqlGetPid", "getPid"}};
    return find_renamed(renamed, name);
}

} // namespace zou::pdo
