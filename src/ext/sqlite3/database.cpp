#include "ext/sqlite3/database.h"

#include "ext/c_callbacks.h"
#include "ext/standard/streams/stream.h"
#include "runtime/base_directories.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

namespace zou::sqlite {

namespace {

Owned to_value(sqlite3_value* value) {
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return static_cast<int64_t>(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return sqlite3_value_double(value);
    default: break;
    }
    const void* bytes =
        sqlite3_value_type(value) == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
    const auto size = static_cast<size_t>(sqlite3_value_bytes(value));
    return size ? String::make({static_cast<const char*>(bytes), size}) : Rc(String::empty());
}

void set_result(sqlite3_context* context, Value value) {
    if (value.is_null()) return sqlite3_result_null(context);
    if (value.is_int()) return sqlite3_result_int64(context, value.as_int());
    if (value.is_float()) return sqlite3_result_double(context, value.as_float());
    const Rc<String> text = to_string(value);
    sqlite3_result_text64(context, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

Owned call_with_values(const Callable& callback, std::vector<Owned> arguments, std::span<sqlite3_value*> values) {
    for (sqlite3_value* value : values) arguments.push_back(to_value(value));
    const std::vector<Value> borrowed(arguments.begin(), arguments.end());
    return call(callback, std::span<const Value>(borrowed));
}

/// SQLite gives each group one, filled with zeros, which makes the value undef.
struct Accumulator {
    Value value;
    int64_t rows;

    Owned take() { return value.is_undef() ? Owned() : Owned::adopt(std::exchange(value, Value::undef())); }
};

Accumulator& accumulator_of(sqlite3_context* context) {
    return *static_cast<Accumulator*>(sqlite3_aggregate_context(context, sizeof(Accumulator)));
}

bool may_attach(std::string_view file) {
    if (file.empty() || file == ":memory:" || setting_text("open_basedir").empty()) return true;
    return !equals_ignoring_case(file.substr(0, 5), "file:") && may_use_path(file);
}

class BlobStream final : public Stream {
public:
    BlobStream(std::shared_ptr<Database> database, sqlite3_blob* blob, bool is_writable, const char* label)
        : database_(std::move(database)), blob_(blob), size_(sqlite3_blob_bytes(blob)), is_writable_(is_writable) {
        kind = label;
        mode = is_writable ? "r+b" : "rb";
    }
    ~BlobStream() override {
        finish_unreferenced();
        sqlite3_blob_close(blob_);
    }

    bool status(struct stat& status) override { return status = {.st_size = size_}, true; }

private:
    Size read_raw(char* bytes, size_t size) override {
        const int count = static_cast<int>(std::min<size_t>(size, size_ - offset_));
        if (count && sqlite3_blob_read(blob_, bytes, count, offset_) != SQLITE_OK) return {};
        has_ended_ = (offset_ += count) == size_;
        return count;
    }

    Size write_raw(std::string_view bytes) override {
        if (!is_writable_) return function_warning("Can't write to blob stream: is open as read only"), Size();
        if (bytes.size() > static_cast<size_t>(size_ - offset_))
            return function_warning("It is not possible to increase the size of a BLOB"), Size();
        if (sqlite3_blob_write(blob_, bytes.data(), static_cast<int>(bytes.size()), offset_) != SQLITE_OK) return {};
        offset_ += static_cast<int>(bytes.size());
        return bytes.size();
    }

    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        const int64_t base = whence == SEEK_END ? size_ : whence == SEEK_CUR ? offset_ : 0;
        if (offset < -base || offset > size_ - base) return {};
        return offset_ = static_cast<int>(base + offset);
    }

    std::shared_ptr<Database> database_;
    sqlite3_blob* blob_;
    int size_, offset_ = 0;
    bool is_writable_;
};

} // namespace

/// What SQLite calls.
struct Callbacks {
    using Routine = Database::Routine;

    static void guard(sqlite3_context* context, FunctionRef<void(const Routine&)> body) {
        if (!run_callback([&] { body(*static_cast<Routine*>(sqlite3_user_data(context))); }))
            sqlite3_result_error(context, "failed to invoke callback", -1);
    }

    static void function(sqlite3_context* context, int count, sqlite3_value** values) {
        guard(context, [&](const Routine& routine) {
            set_result(context, call_with_values(routine.callback, {}, {values, values + count}));
        });
    }

    static void step(sqlite3_context* context, int count, sqlite3_value** values) {
        guard(context, [&](const Routine& routine) {
            Accumulator& accumulator = accumulator_of(context);
            accumulator.value =
                call_with_values(routine.callback, {accumulator.take(), ++accumulator.rows}, {values, values + count})
                    .leak();
        });
    }

    static void finish(sqlite3_context* context) {
        Accumulator& accumulator = accumulator_of(context);
        const Owned total = accumulator.take();
        // A statement may be finalized in the middle of a group when no PHP code can run any more.
        if (request.has_failed && !request.frame) return;
        guard(context, [&](const Routine& routine) {
            set_result(context, call(routine.finish, total,
                                     routine.database->flavor_ == Flavor::Pdo ? accumulator.rows + 1 : 0));
        });
    }

    static int collate(void* data, int left_size, const void* left, int right_size, const void* right) {
        const Routine& routine = *static_cast<Routine*>(data);
        const auto text = [](const void* bytes, size_t size) {
            return String::make({static_cast<const char*>(bytes), size});
        };
        int order = 0;
        run_callback([&] {
            const Owned result = call(routine.callback, text(left, left_size), text(right, right_size));
            if (result.is_int()) return void(order = (result.as_int() > 0) - (result.as_int() < 0));
            if (routine.database->flavor_ == Flavor::Pdo) refuse_result("collation", result);
            function_warning("An error occurred while invoking the compare callback (invalid return type).  Collation "
                             "behaviour is undefined.");
        });
        return order;
    }

    [[noreturn]] static void refuse_result(const char* role, Value result) {
        throw_type_error("{}(): Return value of the {} callback must be of type int, {} returned",
                         request.frame->function->qualified_name(), role, value_name(result));
    }

    static int verdict_of(Value result, Flavor flavor) {
        if (result.is_int() && result.as_int() >= SQLITE_OK && result.as_int() <= SQLITE_IGNORE)
            return static_cast<int>(result.as_int());
        if (flavor == Flavor::Pdo && !result.is_int()) refuse_result("authorizer", result);
        if (flavor == Flavor::Pdo)
            throw_value_error("{}(): Return value of the authorizer callback must be one of Pdo\\Sqlite::OK, "
                              "Pdo\\Sqlite::DENY, or Pdo\\Sqlite::IGNORE",
                              request.frame->function->qualified_name());
        result.is_int() ? function_warning("The authorizer callback returned an invalid value: {}", result.as_int())
                        : function_warning("The authorizer callback returned an invalid type: expected int");
        return SQLITE_DENY;
    }

    static int authorize(void* data, int action, const char* first, const char* second, const char* schema,
                         const char* trigger) {
        const Database& database = *static_cast<Database*>(data);
        const auto text = [](const char* bytes) { return bytes ? Owned(String::make(bytes)) : Owned(); };
        int verdict = SQLITE_DENY;
        run_callback([&] {
            // SQLite names the file only if the statement has it as a literal.
            if (action == SQLITE_ATTACH && !(first ? may_attach(first) : setting_text("open_basedir").empty())) return;
            const Callable callback = database.authorizer_;
            verdict = callback
                          ? verdict_of(call(callback, action, text(first), text(second), text(schema), text(trigger)),
                                       database.flavor_)
                          : SQLITE_OK;
        });
        return verdict;
    }
};

int Database::open(const char* file, int flags) {
    // PHP code runs on one thread, so SQLite needs no locks, which its statistics of memory would take too.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    const int status = sqlite3_open_v2(file, &handle_, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    if (status == SQLITE_OK) install_authorizer();
    return status;
}

void Database::install_authorizer() { sqlite3_set_authorizer(handle_, Callbacks::authorize, this); }

bool Database::close() {
    if (running_) return false;
    while (!statements_.empty()) (*statements_.begin())->finalize();
    if (handle_) sqlite3_close_v2(std::exchange(handle_, nullptr));
    return true;
}

int Database::execute(const char* sql) {
    return run([&] { return sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr); });
}

bool Database::create_function(const char* name, const Callable& callback, int64_t arity, int64_t flags) {
    return sqlite3_create_function(handle_, name, static_cast<int>(arity), static_cast<int>(flags) | SQLITE_UTF8,
                                   &routines_.emplace_back(this, callback), Callbacks::function, nullptr,
                                   nullptr) == SQLITE_OK;
}

bool Database::create_aggregate(const char* name, const Callable& step, const Callable& finish, int64_t arity) {
    return sqlite3_create_function(handle_, name, static_cast<int>(arity), SQLITE_UTF8,
                                   &routines_.emplace_back(this, step, finish), nullptr, Callbacks::step,
                                   Callbacks::finish) == SQLITE_OK;
}

bool Database::create_collation(const char* name, const Callable& callback) {
    return sqlite3_create_collation(handle_, name, SQLITE_UTF8, &routines_.emplace_back(this, callback),
                                    Callbacks::collate) == SQLITE_OK;
}

std::string Database::load_extension(const char* path) {
    char* message = nullptr;
    sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1, nullptr);
    const int status = sqlite3_load_extension(handle_, path, nullptr, &message);
    sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
    std::string reason = status == SQLITE_OK ? "" : message ? message : sqlite3_errstr(status);
    sqlite3_free(message);
    return reason;
}

Rc<Resource> Database::open_blob(const char* schema, const char* table, const char* column, int64_t row,
                                 bool is_writable) {
    sqlite3_blob* blob = nullptr;
    if (sqlite3_blob_open(handle_, schema, table, column, row, is_writable, &blob) != SQLITE_OK) return nullptr;
    return make_stream_resource(std::make_unique<BlobStream>(shared_from_this(), blob, is_writable,
                                                             flavor_ == Flavor::Pdo ? "PDOSQLite" : "SQLite3"));
}

void Database::visit(ValueVisitor visitor) const {
    for (const Routine& routine : routines_) visitor(routine.callback.holder), visitor(routine.finish.holder);
    visitor(authorizer_.holder);
}

Statement::~Statement() { finalize(); }

int Statement::prepare(std::string_view sql) {
    database_->statements_.insert(this);
    return database_->run([&] {
        return sqlite3_prepare_v2(database_->handle_, sql.data(),
                                  static_cast<int>(std::min<size_t>(sql.size(), INT32_MAX)), &handle_, nullptr);
    });
}

sqlite3_stmt* Statement::handle() const {
    if (is_running_) throw_error("Cannot use an SQLite statement while it is running");
    return handle_;
}

int Statement::step() {
    sqlite3_stmt* statement = handle();
    return database_->run([&] {
        is_running_ = true;
        const int status = sqlite3_step(statement);
        is_running_ = false;
        return status;
    });
}

int Statement::reset() {
    sqlite3_stmt* statement = handle();
    return database_->run([&] { return sqlite3_reset(statement); });
}

void Statement::finalize() {
    database_->statements_.erase(this);
    if (handle_) sqlite3_finalize(std::exchange(handle_, nullptr));
}

int Statement::bind(int number, Value value, int type) {
    if (value.is_null() || type == SQLITE_NULL) return sqlite3_bind_null(handle(), number);
    // A conversion may run PHP code, so the handle is fetched after it.
    if (type == SQLITE_INTEGER) {
        const int64_t integer = to_int(value);
        return sqlite3_bind_int64(handle(), number, integer);
    }
    if (type == SQLITE_FLOAT) {
        const double real = to_float(value);
        return sqlite3_bind_double(handle(), number, real);
    }
    auto* stream =
        type == SQLITE_BLOB && value.is_resource() ? dynamic_cast<Stream*>(value.as_resource()->data) : nullptr;
    const Rc<String> text = stream ? stream->read_rest() : to_string(value);
    if (type == SQLITE_BLOB) return sqlite3_bind_blob64(handle(), number, text->data(), text->size(), SQLITE_TRANSIENT);
    return sqlite3_bind_text64(handle(), number, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

Owned Statement::column(int index) const { return to_value(sqlite3_column_value(handle(), index)); }

Rc<String> Statement::column_name(int index) const {
    const char* name = sqlite3_column_name(handle(), index);
    return name ? String::make(name) : nullptr;
}

} // namespace zou::sqlite
