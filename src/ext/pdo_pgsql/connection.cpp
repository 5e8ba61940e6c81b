#include "ext/pdo_pgsql/connection.h"

#include "runtime/conversions.h"
#include "value/upcalls.h"

#include <algorithm>

namespace zou::pdo {

namespace {

std::string latest_error(const PGconn* handle) {
    std::string message = PQerrorMessage(handle);
    while (message.ends_with('\n') || message.ends_with('\r')) message.pop_back();
    return message;
}

/// For a string of connection parameters, in which the last of a name counts.
std::string as_parameter(const char* name, std::string_view value) {
    std::string text = fmt::format(" {}='", name);
    for (const char c : value) (text += c == '\'' || c == '\\' ? "\\" : "") += c;
    return text + '\'';
}

std::shared_ptr<Connection> connect(std::string_view source, String* user, String* password, const Array* options) {
    const Value seconds = options->get(int64_t{timeout});
    std::string parameters = fmt::format("connect_timeout={}", seconds.is_undef() ? 30 : to_int(seconds));
    if (user) parameters += as_parameter("user", user->data());
    if (password) parameters += as_parameter("password", password->data());
    std::ranges::replace_copy(source, std::back_inserter(parameters += ' '), ';', ' ');
    const auto connection = std::make_shared<PgsqlConnection>(PQconnectdb(parameters.c_str()));
    if (PQstatus(connection->handle) != CONNECTION_OK)
        refuse_connection({"08006", PGRES_FATAL_ERROR, latest_error(connection->handle)});
    return connection;
}

} // namespace

const Driver pgsql_driver{"pgsql", "Pdo\\Pgsql", connect, renamed_pgsql_method};

PgsqlConnection::PgsqlConnection(PGconn* handle) : handle(handle) {
    // They wait until the library has returned, since the callback may use the connection.
    const auto keep = [](void* self, const char* message) {
        auto& connection = *static_cast<PgsqlConnection*>(self);
        if (connection.on_notice) connection.notices_.emplace_back(message);
    };
    PQsetNoticeProcessor(handle, keep, this);
}

bool PgsqlConnection::fail(const PGresult* result) {
    const char* state = result ? PQresultErrorField(result, PG_DIAG_SQLSTATE) : nullptr;
    failure = {state ? state : "HY000", PGRES_FATAL_ERROR, latest_error(handle)};
    return false;
}

Answer PgsqlConnection::accept(PGresult* result) {
    Answer answer(result);
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) fail(result), answer.reset();
    const Failure own = answer ? Failure() : failure;
    for (const std::string& notice : std::exchange(notices_, {})) {
        if (on_notice) call(Callable(on_notice), String::make(notice));
    }
    if (!answer) failure = own;
    return answer;
}

std::optional<int64_t> PgsqlConnection::execute(String* sql) {
    const Answer answer = run(sql->data());
    if (!answer) return {};
    return PQresultStatus(answer.get()) == PGRES_COMMAND_OK ? std::atoll(PQcmdTuples(answer.get())) : 0;
}

Rc<String> PgsqlConnection::quote(std::string_view text, int64_t type) {
    reserve_memory(4 * text.size());
    StringBuilder quoted;
    quoted += '\'';
    if ((type & 0xffff) == lob_type) {
        size_t size = 0;
        const std::unique_ptr<unsigned char, void (*)(void*)> escaped(
            PQescapeByteaConn(handle, reinterpret_cast<const unsigned char*>(text.data()), text.size(), &size),
            PQfreemem);
        if (!escaped) return fail(), nullptr;
        quoted += reinterpret_cast<const char*>(escaped.get());
    } else {
        int error = 0;
        quoted.truncate(
            1 + PQescapeStringConn(handle, quoted.extend(2 * text.size() + 1), text.data(), text.size(), &error));
        if (error) return failure = {}, nullptr;
    }
    return (quoted += '\'').finish();
}

Rc<String> PgsqlConnection::last_insert_id(String* sequence) {
    const char* name = sequence ? sequence->data() : nullptr;
    const Answer answer =
        name ? accept(PQexecParams(handle, "SELECT CURRVAL($1)", 1, nullptr, &name, nullptr, nullptr, 0))
             : run("SELECT LASTVAL()");
    return answer && PQntuples(answer.get()) > 0 ? String::make(PQgetvalue(answer.get(), 0, 0)) : nullptr;
}

bool PgsqlConnection::is_in_transaction() { return PQtransactionStatus(handle) > PQTRANS_IDLE; }

Owned PgsqlConnection::attribute(int64_t attribute) {
    const auto told = [this](const char* name) {
        const char* value = PQparameterStatus(handle, name);
        return value ? value : "";
    };
    switch (attribute) {
    case client_version: return String::make(fmt::format("{}.{}", PQlibVersion() / 10000, PQlibVersion() % 10000));
    case server_version: return String::make(told("server_version"));
    case connection_status:
        return String::make(PQstatus(handle) == CONNECTION_OK ? "Connection OK; waiting to send." : "Bad connection.");
    case server_information:
        return String::make(
            fmt::format("PID: {}; Client Encoding: {}; Is Superuser: {}; Session Authorization: {}; Date Style: {}",
                        PQbackendPID(handle), told("client_encoding"), told("is_superuser"),
                        told("session_authorization"), told("DateStyle")));
    case emulated_prepares: return emulates_;
    case disabled_prepares: return disables_prepares_;
    default: return Value::undef();
    }
}

bool PgsqlConnection::set_attribute(int64_t attribute, Value value) {
    if (attribute != emulated_prepares && attribute != disabled_prepares) return false;
    (attribute == emulated_prepares ? emulates_ : disables_prepares_) = bool_attribute(value);
    return true;
}

} // namespace zou::pdo
