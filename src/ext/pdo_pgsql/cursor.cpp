// Statements, and the values of their rows.
#include "ext/pdo/placeholders.h"
#include "ext/pdo_pgsql/connection.h"
#include "runtime/conversions.h"

#include <charconv>
#include <map>

namespace zou::pdo {

namespace {

// The numbers of built-in types never change.
enum TypeOid : uint16_t {
    bool_oid = 16,
    bytea_oid,
    int8_oid = 20,
    int2_oid,
    int4_oid = 23,
    oid_oid = 26,
    float4_oid = 700,
    float8_oid
};

ParameterType type_of(Oid type) {
    if (type == int2_oid || type == int4_oid || type == int8_oid) return int_type;
    return type == bool_oid ? bool_type : type == bytea_oid || type == oid_oid ? lob_type : string_type;
}

template <class Number> Number parse(std::string_view text) {
    Number number{};
    std::from_chars(text.begin(), text.end(), number);
    return number;
}

Rc<String> unescape_bytes(const char* text) {
    size_t size = 0;
    const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
        PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size), PQfreemem);
    return String::make({reinterpret_cast<const char*>(bytes.get()), size});
}

enum class Way : uint8_t {
    Prepared,
    Unnamed, ///< The values are sent beside the SQL, each time.
    Emulated,
    Scrolling, ///< A cursor of the server, which is asked for each row.
};

class PgsqlCursor final : public Cursor {
public:
    PgsqlCursor(std::shared_ptr<PgsqlConnection> connection, Placeholders placeholders, Way way, unsigned number)
        : connection_(std::move(connection)), placeholders_(std::move(placeholders)), way_(way),
          name_(fmt::format("pdo_{}_{:08x}", way == Way::Scrolling ? "crsr" : "stmt", number)) {
        if (way_ >= Way::Emulated) return;
        sql_ = placeholders_.replaced([this](size_t index) {
            const size_t position =
                placeholders_.has_names()
                    ? positions_.try_emplace(placeholders_.name(index), positions_.size()).first->second
                    : index;
            count_ = std::max(count_, position + 1);
            return fmt::format("${}", position + 1);
        });
    }
    ~PgsqlCursor() override { release(); }

    bool place(Parameter& parameter) override {
        if (way_ >= Way::Emulated) return true;
        if (parameter.name) {
            const auto found = positions_.find(parameter.name->view());
            if (found == positions_.end())
                return connection_->failure = invalid_parameter(parameter.name->data()), false;
            parameter.position = static_cast<int64_t>(found->second);
        }
        // With no placeholders of PDO's, the SQL may have PostgreSQL's own.
        return static_cast<size_t>(parameter.position) < (count_ ? count_ : UINT16_MAX) ||
               (connection_->failure = invalid_parameter("parameter was not defined"), false);
    }

    bool execute(std::span<const Parameter> parameters) override {
        rows_.reset();
        rows_ = way_ >= Way::Emulated ? run_filled(parameters) : run_with(parameters);
        row_ = -1;
        if (!rows_) return false;
        const bool is_command = PQresultStatus(rows_.get()) == PGRES_COMMAND_OK;
        changed_rows_ = is_command ? std::atoll(PQcmdTuples(rows_.get())) : PQntuples(rows_.get());
        return true;
    }

    std::optional<bool> next() override { return move(0, 0); }

    std::optional<bool> move(int64_t orientation, int64_t offset) override {
        constexpr const char* directions[] = {"NEXT", "BACKWARD", "FIRST", "LAST", "ABSOLUTE ", "RELATIVE "};
        if (way_ != Way::Scrolling) return step();
        if (orientation < 0 || orientation >= std::ssize(directions)) return false;
        rows_ = connection_->run(fmt::format("FETCH {}{} FROM {}", directions[orientation],
                                             orientation > 3 ? std::to_string(offset) : "", name_));
        row_ = -1;
        return rows_ ? std::optional(step()) : std::nullopt;
    }

    void close() override { row_ = INT32_MAX; }
    int column_count() override { return PQnfields(rows_.get()); }
    Rc<String> column_name(int index) override { return String::make(PQfname(rows_.get(), index)); }
    int64_t changed_rows() override { return changed_rows_; }
    Extent extent(int index) override { return {PQfsize(rows_.get(), index), PQfmod(rows_.get(), index)}; }
    Owned column(int index) override { return column_as(index, null_type); }

    Owned column_as(int index, ParameterType wanted) override {
        const PGresult* rows = rows_.get();
        if (index >= column_count() || row_ < 0 || row_ >= PQntuples(rows) || PQgetisnull(rows, row_, index)) return {};
        const std::string_view text(PQgetvalue(rows, row_, index), PQgetlength(rows, row_, index));
        switch (PQftype(rows, index)) {
        case bool_oid: return text == "t";
        case oid_oid:
            if (wanted == lob_type) {
                const Rc<Resource> stream = connection_->open_large_object(parse<Oid>(text), "rb");
                return stream ? Owned(stream) : Owned();
            }
            [[fallthrough]];
        case int2_oid:
        case int4_oid:
        case int8_oid: return parse<int64_t>(text);
        case float4_oid:
        case float8_oid: return parse<double>(text);
        case bytea_oid:
            return wanted == string_type ? Owned(unescape_bytes(text.data())) : to_stream(unescape_bytes(text.data()));
        default: return String::make(text);
        }
    }

    bool describe_column(int index, ArrayRc& description) override {
        if (index >= column_count()) return connection_->failure = {}, false;
        const Oid type = PQftype(rows_.get(), index), table = PQftable(rows_.get(), index);
        description.set("pgsql:oid"_s, int64_t{type});
        description.set("pgsql:table_oid"_s, int64_t{table});
        const auto look_up = [&](String* key, const std::string& sql) {
            const Answer answer(PQexec(connection_->handle, sql.c_str()));
            if (PQntuples(answer.get()) > 0) description.set(key, String::make(PQgetvalue(answer.get(), 0, 0)));
        };
        if (table) look_up("table"_s, fmt::format("SELECT relname FROM pg_catalog.pg_class WHERE oid = {}", table));
        if (Rc<String>& name = type_names_[type]; name) {
            description.set("native_type"_s, name);
        } else {
            look_up("native_type"_s, fmt::format("SELECT typname FROM pg_catalog.pg_type WHERE oid = {}", type));
            if (const Value found = description->get("native_type"_s); found.is_string()) name = found.as_string();
        }
        description.set("pdo_type"_s, int64_t{type_of(type)});
        return true;
    }

    Owned attribute(int64_t attribute) override {
        if (attribute == result_memory)
            return rows_ ? Owned(static_cast<int64_t>(PQresultMemorySize(rows_.get()))) : Owned();
        return attribute == emulated_prepares ? Value(way_ >= Way::Emulated) : Value::undef();
    }

private:
    bool step() { return row_ < PQntuples(rows_.get()) && ++row_ < PQntuples(rows_.get()); }

    /// Makes the server forget the statement or the cursor. A failure would spoil a running transaction, so that of a
    /// cursor, which a rollback may have ended, is ruled out first.
    void release() {
        if (!std::exchange(is_on_server_, false)) return;
        const auto ask = [this](const std::string& sql) { return Answer(PQexec(connection_->handle, sql.c_str())); };
        if (way_ == Way::Prepared) return void(ask("DEALLOCATE " + name_));
        if (PQntuples(ask(fmt::format("SELECT 1 FROM pg_cursors WHERE name = '{}'", name_)).get()) > 0)
            ask("CLOSE " + name_);
    }

    std::optional<std::string> literal_of(const Parameter& parameter) {
        const Owned value = plain_value(parameter);
        if (value.is_null()) return "NULL";
        if (parameter.plain_type() == bool_type) return to_bool(value) ? "'t'" : "'f'";
        // After a minus sign, another would start a comment.
        if (parameter.plain_type() == int_type) return fmt::format("{}{}", to_int(value) < 0 ? " " : "", to_int(value));
        const Rc<String> quoted = connection_->quote(to_string(value)->view(), parameter.type);
        return quoted ? std::optional<std::string>(quoted->view()) : (connection_->fail(), std::nullopt);
    }

    Answer run_filled(std::span<const Parameter> parameters) {
        const std::optional<std::string> sql = placeholders_.filled(
            parameters, connection_->failure, [this](const Parameter& parameter) { return literal_of(parameter); });
        if (!sql) return nullptr;
        sent_sql = parameters.empty() ? "" : *sql;
        if (way_ == Way::Emulated) return connection_->run(*sql);
        release();
        is_on_server_ = !!connection_->run(fmt::format("DECLARE {} SCROLL CURSOR WITH HOLD FOR {}", name_, *sql));
        return is_on_server_ ? connection_->run("FETCH FORWARD 0 FROM " + name_) : nullptr;
    }

    Answer run_with(std::span<const Parameter> parameters) {
        size_t count = 0;
        for (const Parameter& parameter : parameters) count = std::max<size_t>(count, parameter.position + 1);
        std::vector<Rc<String>> texts(count);
        std::vector<const char*> values(count);
        std::vector<int> sizes(count), are_binary(count);
        for (const Parameter& parameter : parameters) {
            const Owned value = plain_value(parameter);
            if (value.is_null()) continue;
            const bool is_flag = parameter.plain_type() == bool_type && !value.is_string();
            const auto at = static_cast<size_t>(parameter.position);
            texts[at] = is_flag           ? String::make(to_bool(value) ? "t" : "f")
                        : value.is_bool() ? String::from_int(value.is_true())
                                          : to_string(value);
            values[at] = texts[at]->data();
            sizes[at] = static_cast<int>(std::min<size_t>(texts[at]->size(), INT32_MAX));
            are_binary[at] = parameter.plain_type() == lob_type;
        }
        PGconn* handle = connection_->handle;
        const int given = static_cast<int>(std::min(count, parameters.size())); // A gap makes the server refuse.
        if (way_ == Way::Unnamed) {
            return connection_->accept(
                PQexecParams(handle, sql_.c_str(), given, nullptr, values.data(), sizes.data(), are_binary.data(), 0));
        }
        if (!is_on_server_ && !connection_->accept(PQprepare(handle, name_.c_str(), sql_.c_str(), 0, nullptr)))
            return nullptr;
        is_on_server_ = true;
        return connection_->accept(
            PQexecPrepared(handle, name_.c_str(), given, values.data(), sizes.data(), are_binary.data(), 0));
    }

    std::shared_ptr<PgsqlConnection> connection_;
    Placeholders placeholders_;
    Way way_;
    std::string name_, sql_;
    std::map<std::string, size_t, std::less<>> positions_;
    std::map<Oid, Rc<String>> type_names_;
    size_t count_ = 0; ///< Of parameters.
    Answer rows_;
    int row_ = -1;
    int64_t changed_rows_ = 0;
    bool is_on_server_ = false;
};

} // namespace

std::unique_ptr<Cursor> PgsqlConnection::prepare(String* sql, const Array* options) {
    const auto is_on = [options](int64_t attribute, bool usual) {
        return options->get(attribute).is_undef() ? usual : to_int(options->get(attribute)) != 0;
    };
    const Way way = is_on(cursor_kind, false)                      ? Way::Scrolling
                    : is_on(emulated_prepares, emulates_)          ? Way::Emulated
                    : is_on(disabled_prepares, disables_prepares_) ? Way::Unnamed
                                                                   : Way::Prepared;
    Placeholders placeholders(sql->view(), Dialect::PostgreSql);
    if (way < Way::Emulated && !placeholders.check(failure)) return nullptr;
    return std::make_unique<PgsqlCursor>(shared_from_this(), std::move(placeholders), way, ++statements_made_);
}

} // namespace zou::pdo
