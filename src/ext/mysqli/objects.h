// What the classes of mysqli share. Most functions and methods are the same C++ function, whose first parameter is
// the object.
#pragma once

#include "ext/mysql/statement.h"
#include "ext/native_state.h"
#include "ext/read_only_property.h"
#include "runtime/overloads.h"

namespace zou::mysqli {

using mysql::Connection;
using mysql::Error;

constexpr int64_t report_errors = 1, report_strictly = 2, report_indexes = 4;
constexpr int64_t store_mode = 0, use_mode = 1, async_mode = 8;

/// What mysqli keeps for a request.
struct Driver {
    int64_t report_mode = report_errors | report_strictly;
    Error connect_error;
    int64_t open_links = 0;
};

inline constexpr RequestLocal<Driver> driver;

/// An exception or a warning, by the report mode.
void raise_error(const Error& error);
/// Gives `has_succeeded`, after raising the error of a failure if the report mode asks for that.
bool reported(bool has_succeeded, const Error& error);
void report_use_of_indexes(const Connection& connection, std::string_view sql);

/// How far an object has come.
enum class Stage : uint8_t { Closed, Initialized, Ready };

/// Throws PHP's error unless the object, which is at `stage`, has come as far as `needed`.
void require_stage(const Object* object, Stage stage, Stage needed);

/// The number of an argument, given its number in the procedural form.
inline uint32_t argument(uint32_t number) { return request.frame->function->scope ? number - 1 : number; }
void require_not_empty(std::string_view text, uint32_t procedural_number);

/// A string if it does not fit an int.
Owned count_value(uint64_t count);
ArrayRc error_list(const Error& error);
Rc<Object> object_with(std::initializer_list<std::pair<String*, Owned>> properties);
Value client_info();
int64_t client_version();

[[noreturn]] void refuse_property_read(const Object* object, Stage stage);

/// A read-only property of a class whose `State` has a `stage()`. It can be read from the stage `needed` on.
template <class State, StringLiteral declaration, auto get, Stage needed = Stage::Ready> consteval Accessor property() {
    return {.declaration = declaration.bytes,
            .get = [](Object* object) -> Owned {
                if (const Stage stage = object->native<State>().stage(); stage < needed)
                    refuse_property_read(object, stage);
                if constexpr (std::is_invocable_v<decltype(get)>) {
                    return get();
                } else {
                    return get(object);
                }
            },
            .set = refuse_to_write_property<declaration>,
            .is_available = [](Object* object) { return object->native<State>().stage() >= needed; }};
}

/// The properties that can be read now.
ArrayRc debug_view(Object* object);

/// The state of a `mysqli`.
struct Link {
    std::shared_ptr<Connection> connection;
    bool stores_answer = true; ///< Of the query that was sent with MYSQLI_ASYNC.

    Link() = default;
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link();

    Stage stage() const {
        return !connection ? Stage::Closed : connection->is_open() ? Stage::Ready : Stage::Initialized;
    }
};

Connection& connection_of(Object* link, Stage needed = Stage::Ready);

// In connecting.cpp.
void initialize_link(Object* link);
bool real_connect(Object* link, String* host, String* user, String* password, String* database,
                  std::optional<int64_t> port, String* socket, int64_t flags);
bool close_link(Object* link);
bool set_option(Object* link, int64_t option, Value value);
bool set_tls(Object* link, String* key, String* certificate, String* authority, String* authority_folder,
             String* ciphers);

// In transactions.cpp.
bool autocommit(Object* link, bool enable);
bool begin_transaction(Object* link, int64_t flags, String* name);
bool commit(Object* link, int64_t flags, String* name);
bool rollback(Object* link, int64_t flags, String* name);
bool savepoint(Object* link, std::string_view name);
bool release_savepoint(Object* link, std::string_view name);

// In polling.cpp.
std::optional<int64_t> poll_links(ByReference read, ByReference error, ByReference reject, int64_t seconds,
                                  int64_t microseconds);

// In statement_class.cpp.
Rc<Object> new_statement(Object* link);
Rc<Object> prepare_statement(Object* link, std::string_view sql);
Owned execute_query(Object* link, std::string_view sql, Array* parameters);

/// A `mysqli_result`, or null for null.
Rc<Object> result_object(std::unique_ptr<mysql::Result> rows);
/// A `mysqli_warning` for the latest command, or null.
Rc<Object> fetch_warnings(Connection& connection);

} // namespace zou::mysqli
