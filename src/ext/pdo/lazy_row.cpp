// PDORow.
#include "ext/native_state.h"
#include "ext/pdo/statement.h"
#include "runtime/conversions.h"
#include "runtime/overloads.h"

namespace zou::pdo {

namespace {

struct LazyRow {
    Rc<Object> statement;

    void visit(ValueVisitor visitor) const { visit_if_set(visitor, statement); }
};

Statement& statement_of(Object* row) {
    const Rc<Object>& statement = row->native<LazyRow>().statement;
    if (!statement) throw_error("PDORow object is uninitialized");
    return statement->native<Statement>();
}

Owned read(Object* row, Value key, Access) {
    if (key.is_undef()) throw_error("Cannot append to PDORow offset");
    Statement& statement = statement_of(row);
    const Rc<String> name = to_string(key);
    if (name->view() == "queryString") return statement.sql;
    for (int64_t index = 0; index < std::ssize(statement.names); ++index) {
        if (Key(name).is_int() ? Key(name).as_int() == index : name->equals(statement.names[index]))
            return statement.column(index);
    }
    return {};
}

bool has(Object* row, Value key, bool non_empty) {
    const Owned value = read(row, key, Access::Quiet);
    return non_empty ? to_bool(value) : !value.is_null();
}

template <StringLiteral kind>
constexpr MemberOverloads read_only{
    read,
    [](Object*, Value key, Value) {
        throw_error("Cannot {} to PDORow {}", key.is_undef() ? "append" : "write", kind.bytes);
    },
    has,
    [](Object*, Value) { throw_error("Cannot unset PDORow {}", kind.bytes); },
};

ArrayRc view(Object* row) {
    Statement& statement = statement_of(row);
    ArrayRc columns;
    columns.set("queryString"_s, statement.sql);
    for (int64_t index = 0; index < std::ssize(statement.names); ++index)
        columns.set(Key::verbatim(statement.names[index]), statement.column(index));
    return columns;
}

constexpr Overloads
    overloads(handlers_for<LazyRow>({.refuses_new = "You may not create a PDORow manually", .debug_view = view}), {},
              read_only<"property">, read_only<"offset">);
constexpr const char* properties[] = {"string $queryString"};
constexpr BuiltinClass classes[] = {
    class_with_state<LazyRow>("final class PDORow", overloads).with(properties).with(modifier::not_serializable)};
ZOU_BUILTINS("PDO", .classes = classes);

} // namespace

Rc<Object> make_lazy_row(Object* statement) {
    Rc<Object> row = instantiate(builtin_class<"PDORow">());
    row->native<LazyRow>().statement = statement;
    return row;
}

} // namespace zou::pdo
